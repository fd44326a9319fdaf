//! Selects integer arithmetic and comparisons. A boolean is a word of ones or of zeros, an `i64` is two words, and
//! whatever lies above the bits of an `i8` or `i16` is undefined.

use wavelift_ir::{IntPred, Op, Type, Value};
use wavelift_isa::r600::AluOp::{self, *};
use wavelift_isa::r600::Slots;
use wavelift_mir::r600::Src;

use super::Selector;
use super::builder::SIGN;
use super::fold::low_bits;
use crate::Extension;

/// The low and the high word.
type Pair = [Src; 2];

impl Selector<'_> {
    /// An operation whose result is one word.
    pub(super) fn integer(&self, op: Op, args: &[Value]) -> Option<Src> {
        let b = &self.b;
        let x = self.word(args[0]);
        let y = args.get(1).map_or(Src::ZERO, |&arg| self.word(arg));
        Some(match op {
            Op::Mul => self.product_of(args[0], args[1]),
            Op::UMulHi => self.high_product(x, y),
            Op::Abs => b.binary(MaxInt, x, b.sub(0u32, x)),
            // Without a set bit these give all ones.
            Op::Ctlz => b.binary(MinUint, b.unary(FfbhUint, x), 32u32),
            Op::Cttz => b.binary(MinUint, b.unary(FfblInt, x), 32u32),
            Op::BSwap => {
                let rotated = |count: u32| b.ternary(BitAlignInt, x, x, count);
                b.ternary(BfiInt, 0xff00_ff00u32, rotated(8), rotated(24))
            }
            Op::FShr => b.ternary(BitAlignInt, x, y, self.word(args[2])),
            Op::Pack16 => b.or(b.and(x, 0xffffu32), b.shl(y, 16u32)),
            Op::UAddSat => b.add(b.binary(MinUint, x, b.not(y)), y),
            Op::USubSat => b.sub(b.binary(MaxUint, x, y), y),
            Op::SAddSat | Op::SSubSat => {
                let result = if op == Op::SAddSat { b.add(x, y) } else { b.sub(x, y) };
                let could_wrap = b.xor(y, if op == Op::SAddSat { result } else { x });
                let wrapped = b.and(b.xor(result, x), could_wrap);
                b.ternary(CndgeInt, wrapped, result, b.ternary(CndgeInt, x, !SIGN, SIGN))
            }
            _ => b.binary(instruction(op)?, x, y),
        })
    }

    /// The full multiplier is slot t, or all of cayman's bundle. Every vector slot has one of 24 bits.
    fn product_of(&self, first: Value, second: Value) -> Src {
        let x = self.word(first);
        let y = self.word(second);
        let facts = [first, second].map(|arg| self.fact(arg));
        if facts.iter().all(|fact| fact.fits_unsigned(24)) {
            self.b.binary(MulUint24, x, y)
        } else if facts.iter().all(|fact| fact.fits_signed(24)) && MulInt24.slots(self.chip) != Slots::Absent
        {
            self.b.binary(MulInt24, x, y)
        } else {
            self.product(x, y)
        }
    }

    /// The low word of a product, with strength reduction for a constant factor.
    fn product(&self, x: Src, y: Src) -> Src {
        let b = &self.b;
        let (x, y) = if x.bits().is_some() { (y, x) } else { (x, y) };
        let (None, Some(factor)) = (x.bits(), y.bits()) else {
            return b.binary(if b.fits(x, 24) && b.fits(y, 24) { MulUint24 } else { MulloInt }, x, y);
        };
        let lowest = factor & factor.wrapping_neg();
        let times = |power: u32| if power == 0 { Src::ZERO } else { b.shl(x, power.ilog2()) };
        let is_expensive = MulloInt.slots(self.chip) == Slots::Four;
        match (factor - lowest, factor.wrapping_add(lowest)) {
            (0, _) => times(factor),
            _ if b.fits(x, 24) && b.fits(y, 24) => b.binary(MulUint24, x, y),
            (_, 0) => b.sub(0u32, times(lowest)),
            (rest, _) if is_expensive && rest.is_power_of_two() => b.add(times(rest), times(lowest)),
            (_, more) if is_expensive && more.is_power_of_two() => b.sub(times(more), times(lowest)),
            _ => b.binary(MulloInt, x, y),
        }
    }

    fn high_product(&self, x: Src, y: Src) -> Src {
        self.b.binary(if self.b.fits(x, 24) && self.b.fits(y, 24) { MulhiUint24 } else { MulhiUint }, x, y)
    }

    /// An operation on two `i64`s.
    pub(super) fn wide(&self, op: Op, [x0, x1]: Pair, [y0, y1]: Pair) -> Option<Pair> {
        let b = &self.b;
        Some(match op {
            Op::And | Op::Or | Op::Xor => {
                [b.binary(instruction(op)?, x0, y0), b.binary(instruction(op)?, x1, y1)]
            }
            Op::Add => [b.add(x0, y0), b.add(b.add(x1, y1), b.binary(AddcUint, x0, y0))],
            Op::Sub => [b.sub(x0, y0), b.sub(b.sub(x1, y1), b.binary(SubbUint, x0, y0))],
            Op::Mul if x1 != Src::ZERO && self.is_extended([x0, x1]) && self.is_extended([y0, y1]) => {
                [self.product(x0, y0), b.binary(MulhiInt, x0, y0)]
            }
            Op::Mul => {
                let crosswise = b.add(self.product(x0, y1), self.product(x1, y0));
                [self.product(x0, y0), b.add(crosswise, self.high_product(x0, y0))]
            }
            Op::Shl | Op::LShr | Op::AShr => self.wide_shift(op, [x0, x1], y0),
            _ => return None,
        })
    }

    /// Whether the high word only repeats the sign of the low one.
    fn is_extended(&self, [low, high]: Pair) -> bool {
        high == self.b.ashr(low, 31u32)
    }

    /// Shifts by the count's low five bits, and then by a word if its sixth is set.
    fn wide_shift(&self, op: Op, [low, high]: Pair, count: Src) -> Pair {
        let b = &self.b;
        let is_far = b.and(count, 32u32);
        if op == Op::Shl {
            let upper = match count.bits().map(|count| count & 31) {
                Some(0) => high,
                Some(count) => b.ternary(BitAlignInt, high, low, 32 - count),
                None => b.ternary(
                    BitAlignInt,
                    b.lshr(high, 1u32),
                    b.ternary(BitAlignInt, high, low, 1u32),
                    b.not(count),
                ),
            };
            let lower = b.shl(low, count);
            return [b.select(is_far, 0u32, lower), b.select(is_far, lower, upper)];
        }
        let (upper, fill) = if op == Op::AShr {
            (b.ashr(high, count), b.ashr(high, 31u32))
        } else {
            (b.lshr(high, count), Src::ZERO)
        };
        [b.select(is_far, upper, b.ternary(BitAlignInt, high, low, count)), b.select(is_far, fill, upper)]
    }

    /// The word of a boolean, a byte, a short or a word, with zeros or its sign above its bits.
    pub(super) fn extended(&self, value: Value, extension: Extension) -> Src {
        let is_signed = extension == Extension::Sign;
        let word = self.word(value);
        let ty = self.func[value].ty;
        match ty.bits() {
            32 => word,
            1 if is_signed => word,
            width if is_signed => self.b.signed_field(word, 0, width),
            width => self.b.and(word, low_bits(width)),
        }
    }

    pub(super) fn compare_integers(&self, predicate: IntPred, left: Value, right: Value) -> Src {
        use IntPred::*;
        let b = &self.b;
        let compare = |predicate, x, y| match predicate {
            Eq => b.equal(x, y),
            Ne => b.binary(SetneInt, x, y),
            Ugt => b.above(x, y),
            Uge => b.binary(SetgeUint, x, y),
            Sgt => b.binary(SetgtInt, x, y),
            Sge => b.binary(SetgeInt, x, y),
            Ult | Ule | Slt | Sle => unreachable!("the operands have been exchanged"),
        };
        if matches!(predicate, Ult | Ule | Slt | Sle) {
            return self.compare_integers(predicate.swapped(), right, left);
        } else if self.func[left].ty.bits() <= Type::I32.bits() {
            return compare(predicate, self.word(left), self.word(right));
        }
        let [x0, x1] = self.pair(left);
        let [y0, y1] = self.pair(right);
        let (strict, loose) = if predicate.is_signed() { (Sgt, Sge) } else { (Ugt, Uge) };
        let low = match predicate {
            Eq | Ne if [y0, y1] == [Src::ZERO; 2] => return compare(predicate, b.or(x0, x1), Src::ZERO),
            Eq => return b.and(b.equal(x0, y0), b.equal(x1, y1)),
            Ne => return b.or(compare(Ne, x0, y0), compare(Ne, x1, y1)),
            _ => compare(if predicate == strict { Ugt } else { Uge }, x0, y0),
        };
        match low.bits() {
            Some(bits) => compare(if bits == 0 { strict } else { loose }, x1, y1),
            None => b.select(b.equal(x1, y1), low, compare(strict, x1, y1)),
        }
    }
}

/// The instruction that does exactly `op` to words.
fn instruction(op: Op) -> Option<AluOp> {
    Some(match op {
        Op::Add => AddInt,
        Op::Sub => SubInt,
        Op::And => AndInt,
        Op::Or => OrInt,
        Op::Xor => XorInt,
        Op::Shl => LshlInt,
        Op::LShr => LshrInt,
        Op::AShr => AshrInt,
        Op::SMin => MinInt,
        Op::SMax => MaxInt,
        Op::UMin => MinUint,
        Op::UMax => MaxUint,
        Op::SMulHi => MulhiInt,
        Op::CtPop => BcntInt,
        Op::BitReverse => BfrevInt,
        _ => return None,
    })
}
