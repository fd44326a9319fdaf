//! Peephole rules for integer sums, products, quotients, minima and maxima.
//!
//! A *wrap flag* is `nsw` or `nuw`. A rule that reassociates keeps one only if it still holds.

use wavelift_ir::{Flags, Inst, IntPred, Op, Value};

use super::{Folder, NO_FLAGS, NO_WRAP};
use crate::facts::{Fact, low_mask};

impl Folder<'_> {
    /// The wrap flags that survive when `outer` and `inner` become one operation with the constant
    /// `exact`, which must itself not wrap.
    fn reassociated_flags(&self, outer: Inst, inner: Value, exact: i128) -> Flags {
        let any = Fact::any(outer.ty.bits());
        let fits = (any.min.into()..=any.max.into()).contains(&exact);
        if fits { outer.flags & self.func[inner].flags & Flags::NSW } else { NO_FLAGS }
    }

    /// `(x, c)`, if `value` is `x + c`, or `x | c` with no bit in common.
    pub(super) fn const_sum(&self, value: Value) -> Option<(Value, i64)> {
        let is_disjoint_or = self.func[value].op == Op::Or && self.func[value].flags.contains(NO_WRAP);
        self.const_operands(if is_disjoint_or { Op::Or } else { Op::Add }, value)
    }

    /// `(x, c)`, if `value` is `x * c`, or the equivalent left shift.
    fn const_product(&self, value: Value) -> Option<(Value, i128)> {
        let shifted = || self.shift_operands(Op::Shl, value).map(|(x, count)| (x, 1 << count));
        self.const_operands(Op::Mul, value).map(|(x, factor)| (x, factor.into())).or_else(shifted)
    }

    pub(super) fn fold_add(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if let Some(number) = self.func.as_signed(b) {
            if number == 0 {
                return Some(a);
            }
            // (c - x) + d => (c + d) - x
            if let Some((minuend, x)) = self.operands(Op::Sub, a)
                && self.is_const(minuend)
            {
                let minuend = self.binary(Op::Add, NO_FLAGS, minuend, b);
                return Some(self.binary(Op::Sub, NO_FLAGS, minuend, x));
            }
            // (x + c) + d => x + (c + d)
            let (x, inner) = self.const_sum(a)?;
            let sum = i128::from(inner) + i128::from(number);
            return Some(self.with_const(Op::Add, self.reassociated_flags(inst, a, sum), x, sum as i64));
        }
        for (x, y) in [(a, b), (b, a)] {
            // x + (0 - z) => x - z
            if let Some(subtrahend) = self.negated(y) {
                let flags = inst.flags & self.func[y].flags & Flags::NSW;
                return Some(self.binary(Op::Sub, flags, x, subtrahend));
            }
            // x + (z - x) => z
            if let Some((minuend, subtrahend)) = self.operands(Op::Sub, y)
                && subtrahend == x
            {
                return Some(minuend);
            }
        }
        self.fold_disjoint_sum(a, b)
    }

    pub(super) fn fold_sub(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.func.int(inst.ty, 0));
        }
        // a - c => a + -c, so that other rules need to know only sums.
        if let Some(number) = self.func.as_signed(b) {
            let negates_exactly = number != Fact::any(inst.ty.bits()).min;
            let flags = if negates_exactly { inst.flags & Flags::NSW } else { NO_FLAGS };
            return Some(self.with_const(Op::Add, flags, a, number.wrapping_neg()));
        }
        // a - (0 - x) => a + x
        if let Some(addend) = self.negated(b) {
            return Some(self.binary(Op::Add, inst.flags & self.func[b].flags & Flags::NSW, a, addend));
        }
        match (self.operands(Op::Add, a), self.operands(Op::Sub, b)) {
            // (x + y) - x => y
            (Some((x, y)), _) if x == b => Some(y),
            (Some((x, y)), _) if y == b => Some(x),
            // x - (x - y) => y
            (_, Some((x, y))) if x == a => Some(y),
            // 0 - (x - y) => y - x
            (_, Some((x, y))) if self.func.as_const(a) == Some(0) && self.has_one_use(b) => {
                Some(self.binary(Op::Sub, NO_FLAGS, y, x))
            }
            _ => None,
        }
    }

    pub(super) fn fold_mul(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let Some(factor) = self.func.as_signed(b) else {
            // zext(bit) * y => select bit, y, 0
            let bit_and_other = |(x, y)| Some((self.extended_bool(Op::ZExt, x)?, y));
            let (condition, other) = [(a, b), (b, a)].into_iter().find_map(bit_and_other)?;
            let zero = self.func.int(inst.ty, 0);
            return Some(self.select(condition, other, zero));
        };
        if factor == -1 {
            let zero = self.func.int(inst.ty, 0);
            return Some(self.binary(Op::Sub, inst.flags & Flags::NSW, zero, a));
        }
        if factor > 0 && factor.count_ones() == 1 {
            return Some(self.with_const(Op::Shl, inst.flags, a, factor.trailing_zeros().into()));
        }
        self.fold_scaling(inst, a, factor.into())
    }

    /// `(x * c) * factor => x * (c * factor)`, where `a` is the inner product and either may be a shift.
    pub(super) fn fold_scaling(&mut self, inst: Inst, a: Value, factor: i128) -> Option<Value> {
        // A shift of a shared product is cheaper than a second product.
        let stays_cheap = inst.op == Op::Mul || self.func[a].op == Op::Shl || self.has_one_use(a);
        if !stays_cheap {
            return None;
        }
        let (x, inner) = self.const_product(a)?;
        let product = inner * factor;
        let mut flags = self.reassociated_flags(inst, a, product);
        if inner > 0 && factor > 0 && product <= Fact::any(inst.ty.bits()).max.into() {
            flags |= inst.flags & self.func[a].flags & Flags::NUW;
        }
        Some(self.with_const(Op::Mul, flags, x, product as i64))
    }

    /// Strength reduction: signed division to unsigned, and that by a power of two to a shift or a mask.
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

    /// Picks an operand if the ranges show that it always wins.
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

    /// `p + 0 => p`, and `(p + c) + d => p + (c + d)`.
    pub(super) fn fold_ptr_add(&mut self, inst: Inst, pointer: Value, offset: Value) -> Option<Value> {
        let offset = self.func.as_signed(offset)?;
        if offset == 0 {
            return Some(pointer);
        }
        let (base, inner) = self.const_operands(Op::PtrAdd, pointer)?;
        let sum = i128::from(inner) + i128::from(offset);
        Some(self.with_const(Op::PtrAdd, self.reassociated_flags(inst, pointer, sum), base, sum as i64))
    }
}
