//! The abstract domain of the analysis, and its transfer functions for arithmetic. A [`Fact`] is LLVM's
//! `ConstantRange` and the zero half of its `KnownBits` in one.

use wavelift_ir::{Flags, IntPred};

/// A signed interval and a set of bits that are zero, for an integer of 1 to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact {
    /// The least value, read as signed.
    pub min: i64,
    /// The greatest value, read as signed.
    pub max: i64,
    /// The bits that may be one. None lies above the width.
    pub ones: u64,
    /// The width.
    pub bits: u32,
}

/// The lowest `bits` bits, from none to 64.
pub(crate) fn low_mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// The lowest `bits` bits of `number`, read as signed.
pub(crate) fn sign_extend(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

impl Fact {
    /// Nothing is known.
    pub fn any(bits: u32) -> Self {
        let ones = u64::MAX >> (64 - bits);
        Self { min: !(ones >> 1) as i64, max: (ones >> 1) as i64, ones, bits }
    }

    /// The integer is the low bits of `number`.
    pub fn exactly(bits: u32, number: u64) -> Self {
        let signed = sign_extend(number, bits);
        Self { min: signed, max: signed, ones: number & low_mask(bits), bits }
    }

    /// The integer lies between these signed bounds. Bounds outside its type say nothing.
    pub(crate) fn between(bits: u32, min: i128, max: i128) -> Self {
        let any = Self::any(bits);
        if min < any.min.into() || max > any.max.into() {
            return any;
        }
        any.bounded(min as i64, max as i64)
    }

    /// Adds bounds, which lie inside the type, to a fact that says nothing yet.
    fn bounded(self, min: i64, max: i64) -> Self {
        if min > max {
            // Only poison has contradictory facts.
            return self;
        }
        let ones = if min >= 0 { low_mask(64 - max.leading_zeros()) } else { self.ones };
        Self { min, max, ones, bits: self.bits }
    }

    /// The integer is at most `limit`, read as unsigned.
    pub(crate) fn at_most(bits: u32, limit: u64) -> Self {
        Self::between(bits, 0, limit.into())
    }

    /// Adds the knowledge that no bit outside `ones` is set. The interval and the bits then refine each other.
    pub(crate) fn within(mut self, ones: u64) -> Self {
        self.ones &= ones;
        if self.ones >> (self.bits - 1) == 0 {
            self.min = self.min.max(0);
            self.max = self.max.min(self.ones as i64);
        }
        if self.min > self.max {
            // Only poison has contradictory facts.
            return Self::any(self.bits);
        }
        if self.min >= 0 {
            self.ones &= low_mask(64 - self.max.leading_zeros());
        }
        self
    }

    /// Adds the knowledge that the lowest `zeros` bits are zero.
    pub(crate) fn aligned(self, zeros: u32) -> Self {
        self.within(!low_mask(zeros.min(64)))
    }

    /// The lattice's join: what holds for a value that is one of the two.
    pub(crate) fn union(self, other: Self) -> Self {
        let min = self.min.min(other.min);
        let max = self.max.max(other.max);
        Self { min, max, ones: self.ones | other.ones, bits: self.bits }
    }

    /// How many of the lowest bits are certainly zero.
    pub fn trailing_zeros(self) -> u32 {
        self.ones.trailing_zeros().min(self.bits)
    }

    /// Whether the sign bit is clear.
    pub fn is_non_negative(self) -> bool {
        self.min >= 0
    }

    /// The least value, read as unsigned.
    pub fn unsigned_min(self) -> u64 {
        if self.min >= 0 || self.max < 0 { self.min as u64 & low_mask(self.bits) } else { 0 }
    }

    /// The greatest value, read as unsigned.
    pub fn unsigned_max(self) -> u64 {
        if self.min >= 0 || self.max < 0 { self.max as u64 & low_mask(self.bits) } else { self.ones }
    }

    /// Whether the value is the zero extension of its lowest `bits` bits.
    pub fn fits_unsigned(self, bits: u32) -> bool {
        self.ones & !low_mask(bits) == 0
    }

    /// Whether the value is the sign extension of its lowest `bits` bits.
    pub fn fits_signed(self, bits: u32) -> bool {
        let any = Self::any(bits);
        any.min <= self.min && self.max <= any.max
    }

    /// The outcome of a comparison, if these facts decide it.
    pub fn compare(self, pred: IntPred, other: Self) -> Option<bool> {
        let bounds = |fact: Self| if pred.is_signed() { fact.signed() } else { fact.unsigned() };
        let (min, max) = bounds(self);
        let (other_min, other_max) = bounds(other);
        match pred {
            IntPred::Eq if self.min == self.max && other.min == other.max => Some(min == other_min),
            IntPred::Eq => {
                let stray_bit = other.min == other.max && other_min as u64 & !self.ones != 0;
                (self.max < other.min || other.max < self.min || stray_bit).then_some(false)
            }
            IntPred::Ult | IntPred::Slt if max < other_min => Some(true),
            IntPred::Ult | IntPred::Slt => (min >= other_max).then_some(false),
            IntPred::Ugt | IntPred::Sgt => other.compare(pred.swapped(), self),
            _ => self.compare(pred.inverse(), other).map(|outcome| !outcome),
        }
    }

    fn signed(self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    fn unsigned(self) -> (i128, i128) {
        (self.unsigned_min().into(), self.unsigned_max().into())
    }

    /// The fact for a result whose exact value lies in `min..=max`, and `flags` with `nsw` if that cannot overflow.
    fn wrapped(self, (min, max): (i128, i128), flags: Flags) -> (Self, Flags) {
        let any = Self::any(self.bits);
        let (least, greatest) = any.signed();
        if least <= min && max <= greatest {
            (any.bounded(min as i64, max as i64), flags | Flags::NSW)
        } else if flags.contains(Flags::NSW) {
            (any.bounded(min.max(least) as i64, max.min(greatest) as i64), flags)
        } else {
            (any, flags)
        }
    }

    /// The fact for a sum, and `flags` with the wrap flags that the operands prove. So too for `sub`, `mul` and `shl`.
    pub(super) fn add(self, other: Self, mut flags: Flags) -> (Self, Flags) {
        let a = self.signed();
        let b = other.signed();
        if self.unsigned().1 + other.unsigned().1 <= low_mask(self.bits).into() {
            flags |= Flags::NUW;
        }
        let (sum, flags) = self.wrapped((a.0 + b.0, a.1 + b.1), flags);
        // Carries are most plentiful when every bit that may be one is one.
        let reach = self.ones | other.ones | self.ones.wrapping_add(other.ones);
        (sum.within(reach), flags)
    }

    pub(super) fn sub(self, other: Self, mut flags: Flags) -> (Self, Flags) {
        let a = self.signed();
        let b = other.signed();
        if self.unsigned_min() >= other.unsigned_max() {
            flags |= Flags::NUW;
        }
        let (difference, flags) = self.wrapped((a.0 - b.1, a.1 - b.0), flags);
        (difference.aligned((self.ones | other.ones).trailing_zeros()), flags)
    }

    pub(super) fn mul(self, other: Self, mut flags: Flags) -> (Self, Flags) {
        let a = self.signed();
        let b = other.signed();
        let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
        let bounds = corners.iter().fold((i128::MAX, i128::MIN), |(min, max), &x| (min.min(x), max.max(x)));
        let greatest = self.unsigned_max().checked_mul(other.unsigned_max());
        if greatest.is_some_and(|x| x <= low_mask(self.bits)) {
            flags |= Flags::NUW;
        }
        let (product, flags) = self.wrapped(bounds, flags);
        (product.aligned(self.trailing_zeros() + other.trailing_zeros()), flags)
    }

    pub(super) fn shl(self, count: u32, mut flags: Flags) -> (Self, Flags) {
        let (min, max) = self.signed();
        if self.fits_unsigned(self.bits - count) {
            flags |= Flags::NUW;
        }
        let (shifted, flags) = self.wrapped((min << count, max << count), flags);
        (shifted.within(self.ones << count), flags)
    }

    pub(super) fn lshr(self, count: u32) -> Self {
        let (min, max) = self.unsigned();
        Self::between(self.bits, min >> count, max >> count).within(self.ones >> count)
    }

    pub(super) fn ashr(self, count: u32) -> Self {
        let (min, max) = self.signed();
        let ones = sign_extend(self.ones, self.bits) >> count;
        Self::between(self.bits, min >> count, max >> count).within(ones as u64)
    }

    /// The fact for a bitwise operation's result, which has at least as many sign bits as both operands.
    pub(super) fn bitwise(self, other: Self, ones: u64) -> Self {
        let both = self.union(other);
        let magnitude = low_mask(64 - (both.max.max(!both.min)).leading_zeros());
        Self::between(self.bits, !i128::from(magnitude), magnitude.into()).within(ones)
    }

    pub(super) fn zero_extend(self, bits: u32) -> Self {
        let (min, max) = self.unsigned();
        Self::between(bits, min, max).within(self.ones)
    }

    /// Sign-extends or truncates.
    pub(super) fn resize(self, bits: u32) -> Self {
        let (min, max) = self.signed();
        Self::between(bits, min, max).within(sign_extend(self.ones, self.bits) as u64)
    }
}
