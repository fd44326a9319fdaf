//! Peephole rules for comparisons.

use wavelift_ir::{Flags, FloatPred, Inst, IntPred, Op, Type, Value};

use super::{Folder, NO_FLAGS};
use crate::facts::Fact;

impl Folder<'_> {
    fn icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Value {
        self.emit(Inst::new(Op::ICmp(pred), Type::I1), &[a, b])
    }

    fn boolean(&mut self, truth: bool) -> Value {
        self.func.int(Type::I1, truth.into())
    }

    pub(super) fn fold_icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Option<Value> {
        if a == b {
            // Any number compares with itself as zero does.
            let zero = Fact::exactly(1, 0);
            return zero.compare(pred, zero).map(|outcome| self.boolean(outcome));
        }
        let left = self.fact(a);
        let right = self.fact(b);
        if let Some(outcome) = left.compare(pred, right) {
            return Some(self.boolean(outcome));
        }
        if self.ty(a) == Type::I64 {
            let both = left.union(right);
            if both.fits_signed(32) || both.fits_unsigned(32) {
                let a = self.low_half(a);
                let b = self.low_half(b);
                return Some(self.icmp(if both.fits_signed(32) { pred } else { unsigned(pred) }, a, b));
            }
        }
        let is_equality = matches!(pred, IntPred::Eq | IntPred::Ne);
        // zext(x) != zext(y) => x ^ y, for `i1`s.
        if is_equality
            && let (Some(x), Some(y)) = (self.extended_bool(Op::ZExt, a), self.extended_bool(Op::ZExt, b))
        {
            let differ = self.binary(Op::Xor, NO_FLAGS, x, y);
            return Some(if pred == IntPred::Ne { differ } else { self.not(differ) });
        }
        let bound = self.func.as_signed(b)?;
        // x - y == 0 => x == y
        if is_equality
            && bound == 0
            && self.has_one_use(a)
            && let Some((x, y)) = self.operands(Op::Sub, a).or_else(|| self.operands(Op::Xor, a))
        {
            return Some(self.icmp(pred, x, y));
        }
        // x + c < bound => x < bound - c
        let (x, addend) = self.const_sum(a)?;
        // A loop's test keeps reading the incremented induction variable, so that the old value can die.
        if !self.has_one_use(a) && self.func[x].op == Op::Phi {
            return None;
        }
        let moved = i128::from(bound) - i128::from(addend);
        let any = Fact::any(left.bits);
        let is_exact =
            self.func[a].flags.contains(Flags::NSW) && (any.min.into()..=any.max.into()).contains(&moved);
        if is_equality || (pred.is_signed() && is_exact) {
            let moved = self.func.int(self.ty(a), moved as i64);
            return Some(self.icmp(pred, x, moved));
        }
        None
    }

    /// `0 <= x && x < bound` is one unsigned comparison, if the bound is not negative.
    pub(super) fn fold_range_check(&mut self, lower: Value, upper: Value) -> Option<Value> {
        let (Op::ICmp(above), Op::ICmp(below @ (IntPred::Slt | IntPred::Sle))) =
            (self.func[lower].op, self.func[upper].op)
        else {
            return None;
        };
        let (x, least) = self.const_operands(Op::ICmp(above), lower)?;
        let (y, bound) = self.operands(Op::ICmp(below), upper)?;
        let starts_at_zero = matches!((above, least), (IntPred::Sge, 0) | (IntPred::Sgt, -1));
        if starts_at_zero && x == y && self.fact(bound).is_non_negative() {
            return Some(self.icmp(unsigned(below), x, bound));
        }
        None
    }

    /// `isnan(x) | isnan(y)` is one comparison, and so is its opposite.
    pub(super) fn fold_nan_tests(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let compare = Op::FCmp(if op == Op::Or { FloatPred::UNO } else { FloatPred::ORD });
        let tested =
            |test| self.operands(compare, test).filter(|&(x, y)| x == y || self.func.as_const(y) == Some(0));
        let (x, _) = tested(a)?;
        let (y, _) = tested(b)?;
        (self.ty(x) == self.ty(y)).then(|| self.emit(Inst::new(compare, Type::I1), &[x, y]))
    }

    pub(super) fn fold_fcmp(&mut self, inst: Inst, pred: FloatPred, a: Value, b: Value) -> Option<Value> {
        // The predicates `false` and `true`.
        if pred.0 == 0 || pred.inverse().0 == 0 {
            return Some(self.boolean(pred.0 != 0));
        }
        // -x < -y => x > y
        let x = self.operand(Op::FNeg, a)?;
        let y = self.free_negation(b)?;
        Some(self.emit(Inst::new(Op::FCmp(pred.swapped()), Type::I1).with_flags(inst.flags), &[x, y]))
    }
}

fn unsigned(pred: IntPred) -> IntPred {
    match pred {
        IntPred::Slt => IntPred::Ult,
        IntPred::Sle => IntPred::Ule,
        IntPred::Sgt => IntPred::Ugt,
        IntPred::Sge => IntPred::Uge,
        other => other,
    }
}
