//! Rules for comparisons.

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
        let (left, right) =
            if a == b { (Fact::exactly(1, 0), Fact::exactly(1, 0)) } else { (self.fact(a), self.fact(b)) };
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
        if is_equality
            && let (Some(x), Some(y)) = (self.widened_bit(Op::ZExt, a), self.widened_bit(Op::ZExt, b))
        {
            let differ = self.binary(Op::Xor, NO_FLAGS, x, y);
            return Some(if pred == IntPred::Ne { differ } else { self.not(differ) });
        }
        let bound = self.func.as_signed(b)?;
        if is_equality
            && bound == 0
            && self.used_once(a)
            && let Some((x, y)) = self.operands(Op::Sub, a).or_else(|| self.operands(Op::Xor, a))
        {
            return Some(self.icmp(pred, x, y));
        }
        // A loop's test keeps reading the incremented counter, so that the old one can die.
        let (x, addend) =
            self.const_sum(a).filter(|&(x, _)| self.used_once(a) || self.func[x].op != Op::Phi)?;
        let moved = i128::from(bound) - i128::from(addend);
        let any = Fact::any(left.bits);
        let is_exact =
            self.func[a].flags.contains(Flags::NSW) && (any.min.into()..=any.max.into()).contains(&moved);
        (is_equality || pred.is_signed() && is_exact).then(|| {
            let moved = self.func.int(self.ty(a), moved as i64);
            self.icmp(pred, x, moved)
        })
    }

    /// `0 <= x && x < bound` is one unsigned comparison, if the bound is not negative.
    pub(super) fn join_bounds(&mut self, lower: Value, upper: Value) -> Option<Value> {
        let (Op::ICmp(above), Op::ICmp(below @ (IntPred::Slt | IntPred::Sle))) =
            (self.func[lower].op, self.func[upper].op)
        else {
            return None;
        };
        let (x, least) = self.const_operands(Op::ICmp(above), lower)?;
        let (y, bound) = self.operands(Op::ICmp(below), upper)?;
        let starts_at_zero = matches!((above, least), (IntPred::Sge, 0) | (IntPred::Sgt, -1));
        (starts_at_zero && x == y && self.fact(bound).is_non_negative())
            .then(|| self.icmp(unsigned(below), x, bound))
    }

    pub(super) fn fold_fcmp(&mut self, inst: Inst, pred: FloatPred, a: Value, b: Value) -> Option<Value> {
        if pred.0 == 0 || pred.inverse().0 == 0 {
            return Some(self.boolean(pred.0 != 0));
        }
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
