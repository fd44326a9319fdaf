//! Rules for integer sums, products, quotients and bounds.

use wavelift_ir::{Flags, Inst, IntPred, Op, Value};

use super::{Folder, NO_FLAGS, NO_WRAP};
use crate::facts::{Fact, low_mask};

impl Folder<'_> {
    /// The wrap flags that survive when `outer` and `inner` become one operation with the constant
    /// `exact`, which must itself not wrap.
    fn regrouped_flags(&self, outer: Inst, inner: Value, exact: i128) -> Flags {
        let any = Fact::any(outer.ty.bits());
        let fits = (any.min.into()..=any.max.into()).contains(&exact);
        if fits { outer.flags & self.func[inner].flags & Flags::NSW } else { NO_FLAGS }
    }

    /// `(x, c)`, if `value` is `x + c` in any spelling.
    pub(super) fn const_sum(&self, value: Value) -> Option<(Value, i64)> {
        let is_disjoint = self.func[value].flags.contains(NO_WRAP);
        self.const_operands(Op::Add, value)
            .or_else(|| self.const_operands(Op::Or, value).filter(|_| is_disjoint))
    }

    /// `(x, c)`, if `value` is `x * c` in any spelling.
    fn const_product(&self, value: Value) -> Option<(Value, i128)> {
        let shifted = || self.shift_operands(Op::Shl, value).map(|(x, count)| (x, 1 << count));
        self.const_operands(Op::Mul, value).map(|(x, factor)| (x, factor.into())).or_else(shifted)
    }

    pub(super) fn fold_add(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if let Some(number) = self.func.as_signed(b) {
            if number == 0 {
                return Some(a);
            }
            if let Some((minuend, x)) =
                self.operands(Op::Sub, a).filter(|&(minuend, _)| self.is_const(minuend))
            {
                let minuend = self.binary(Op::Add, NO_FLAGS, minuend, b);
                return Some(self.binary(Op::Sub, NO_FLAGS, minuend, x));
            }
            let (x, inner) = self.const_sum(a)?;
            let sum = i128::from(inner) + i128::from(number);
            return Some(self.with_const(Op::Add, self.regrouped_flags(inst, a, sum), x, sum as i64));
        }
        for (x, y) in [(a, b), (b, a)] {
            if let Some(subtrahend) = self.negated(y) {
                return Some(self.binary(
                    Op::Sub,
                    inst.flags & self.func[y].flags & Flags::NSW,
                    x,
                    subtrahend,
                ));
            }
            if let Some((minuend, _)) = self.operands(Op::Sub, y).filter(|&(_, subtrahend)| subtrahend == x) {
                return Some(minuend);
            }
        }
        self.join_fields(a, b)
    }

    pub(super) fn fold_sub(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.func.int(inst.ty, 0));
        }
        if let Some(number) = self.func.as_signed(b) {
            let negates_exactly = number != Fact::any(inst.ty.bits()).min;
            let flags = if negates_exactly { inst.flags & Flags::NSW } else { NO_FLAGS };
            return Some(self.with_const(Op::Add, flags, a, number.wrapping_neg()));
        }
        if let Some(addend) = self.negated(b) {
            return Some(self.binary(Op::Add, inst.flags & self.func[b].flags & Flags::NSW, a, addend));
        }
        match (self.operands(Op::Add, a), self.operands(Op::Sub, b)) {
            (Some((x, y)), _) if x == b => Some(y),
            (Some((x, y)), _) if y == b => Some(x),
            (_, Some((x, y))) if x == a => Some(y),
            (_, Some((x, y))) if self.func.as_const(a) == Some(0) && self.used_once(b) => {
                Some(self.binary(Op::Sub, NO_FLAGS, y, x))
            }
            _ => None,
        }
    }

    pub(super) fn fold_mul(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let zero = |folder: &mut Self| folder.func.int(inst.ty, 0);
        let Some(factor) = self.func.as_signed(b) else {
            let bit_and_other = |(x, y)| Some((self.widened_bit(Op::ZExt, x)?, y));
            let (condition, other) = [(a, b), (b, a)].into_iter().find_map(bit_and_other)?;
            let zero = zero(self);
            return Some(self.select(condition, other, zero));
        };
        if factor == -1 {
            let zero = zero(self);
            return Some(self.binary(Op::Sub, inst.flags & Flags::NSW, zero, a));
        }
        if factor > 0 && factor.count_ones() == 1 {
            return Some(self.with_const(Op::Shl, inst.flags, a, factor.trailing_zeros().into()));
        }
        self.fold_scaling(inst, a, factor.into())
    }

    /// Joins `a * factor` with a multiplication inside `a`.
    pub(super) fn fold_scaling(&mut self, inst: Inst, a: Value, factor: i128) -> Option<Value> {
        // A shift of a shared product is cheaper than a second product.
        let stays_cheap = inst.op == Op::Mul || self.func[a].op == Op::Shl || self.used_once(a);
        let (x, inner) = self.const_product(a).filter(|_| stays_cheap)?;
        let product = inner * factor;
        let mut flags = self.regrouped_flags(inst, a, product);
        if inner > 0 && factor > 0 && product <= Fact::any(inst.ty.bits()).max.into() {
            flags |= inst.flags & self.func[a].flags & Flags::NUW;
        }
        Some(self.with_const(Op::Mul, flags, x, product as i64))
    }

    pub(super) fn fold_division(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let dividend = self.fact(a);
        let divisor = self.fact(b);
        let power_of_two =
            self.func.as_const(b).filter(|bits| bits.is_power_of_two()).map(u128::trailing_zeros);
        let both_non_negative = dividend.is_non_negative() && divisor.is_non_negative();
        Some(match (inst.op, power_of_two) {
            (Op::SDiv, Some(0)) => a,
            (Op::SDiv, _) if both_non_negative => self.binary(Op::UDiv, inst.flags, a, b),
            (Op::SRem, _) if both_non_negative => self.binary(Op::URem, NO_FLAGS, a, b),
            (Op::UDiv, Some(count)) => self.with_const(Op::LShr, NO_FLAGS, a, count.into()),
            (Op::URem, Some(count)) => self.with_const(Op::And, NO_FLAGS, a, low_mask(count) as i64),
            (Op::URem, _) if dividend.unsigned_max() < divisor.unsigned_min() => a,
            _ => return None,
        })
    }

    pub(super) fn fold_min_max(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let first_wins = match inst.op {
            Op::SMin => IntPred::Sle,
            Op::SMax => IntPred::Sge,
            Op::UMin => IntPred::Ule,
            _ => IntPred::Uge,
        };
        let wins =
            |&(x, y): &(Value, Value)| x == y || self.fact(x).compare(first_wins, self.fact(y)) == Some(true);
        [(a, b), (b, a)].into_iter().find(wins).map(|(winner, _)| winner)
    }

    pub(super) fn fold_ptr_add(&mut self, inst: Inst, pointer: Value, offset: Value) -> Option<Value> {
        let offset = self.func.as_signed(offset)?;
        if offset == 0 {
            return Some(pointer);
        }
        let (base, inner) = self.const_operands(Op::PtrAdd, pointer)?;
        let sum = i128::from(inner) + i128::from(offset);
        Some(self.with_const(Op::PtrAdd, self.regrouped_flags(inst, pointer, sum), base, sum as i64))
    }
}
