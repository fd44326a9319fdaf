//! Integer division and remainder.
//!
//! A constant divisor becomes a multiplication (Granlund and Montgomery, *Division by Invariant
//! Integers using Multiplication*). Any other starts from the floating-point reciprocal (Rodeheffer,
//! *Software Integer Division*). Bounds on the operands pick the shortest sequence that is exact.
//! A quotient and a remainder of the same operands emit the same instructions, which value
//! numbering then shares. Dividing by zero gives some number; nothing traps.

use wavelift_ir::{Flags, Inst, Intrinsic, Op, Type};

use super::convert::power_of_two;
use crate::facts::Fact;
use crate::rewrite::Term;

/// Dividends below this are divided exactly in `float`.
const FLOAT_LIMIT: u64 = 1 << 21;
/// Factors below this take the hardware's quick multiplier.
const QUICK_FACTOR_LIMIT: u128 = 1 << 24;

/// Expands a division or remainder of `i32`s or `i64`s.
pub(super) fn lower(term: Term, bounds: [Fact; 2]) -> Term {
    let inst = term.inst();
    let x = term.arg(0);
    let y = term.arg(1);
    let wants_quotient = matches!(inst.op, Op::UDiv | Op::SDiv);
    let signed = matches!(inst.op, Op::SDiv | Op::SRem);
    let negative = bounds.map(|bound| signed && !bound.is_non_negative());

    if let Some(divisor) = y.as_signed().filter(|&divisor| signed && divisor != 0) {
        if inst.flags.contains(Flags::EXACT) {
            return exact(x, Op::AShr, divisor as u64);
        }
        if negative[0] {
            let quotient = signed_by_constant(x, divisor.unsigned_abs());
            let remainder = || x - quotient * divisor.unsigned_abs();
            return if !wants_quotient {
                remainder()
            } else if divisor < 0 {
                -quotient
            } else {
                quotient
            };
        }
    } else if let Some(divisor @ 1..) = y.as_const().filter(|_| inst.flags.contains(Flags::EXACT)) {
        return exact(x, Op::LShr, divisor as u64);
    }

    let sign = |index: usize| if negative[index] { term.arg(index).sign_mask() } else { x.like(0) };
    let magnitude = |index: usize| match term.arg(index).as_signed() {
        _ if !negative[index] => term.arg(index),
        Some(number) => x.like(number.unsigned_abs()),
        None => term.arg(index).abs(),
    };
    let greatest = bounds.map(|bound| {
        if signed { bound.min.unsigned_abs().max(bound.max.unsigned_abs()) } else { bound.unsigned_max() }
    });
    let result = unsigned(magnitude(0), magnitude(1), greatest, wants_quotient);
    result.negated_by(if wants_quotient { sign(0) ^ sign(1) } else { sign(0) })
}

/// The quotient or remainder of operands that are at most `greatest`.
fn unsigned<'e>(x: Term<'e>, y: Term<'e>, greatest: [u64; 2], wants_quotient: bool) -> Term<'e> {
    let divisor = y.as_const().map(|divisor| divisor as u64);
    if x.ty == Type::I64 && (greatest[0] | divisor.unwrap_or(greatest[1])) >> 32 == 0 {
        return unsigned(x.resize(Type::I32), y.resize(Type::I32), greatest, wants_quotient)
            .resize(Type::I64);
    }
    if x.ty == Type::I64 && greatest[0] >> 32 == 0 && divisor.is_none() {
        // A divisor with an upper half exceeds the dividend.
        let dividend = x.resize(Type::I32);
        let (low, high) = y.halves();
        let result = unsigned(dividend, low, [greatest[0], u32::MAX.into()], wants_quotient);
        let otherwise = if wants_quotient { dividend.like(0) } else { dividend };
        return high.equals(0).select(result, otherwise).resize(Type::I64);
    }
    let quotient = match divisor {
        Some(0) => x.like(0),
        Some(divisor) if divisor.is_power_of_two() => {
            return if wants_quotient { x >> divisor.ilog2() } else { x & (divisor - 1) };
        }
        Some(divisor) => by_constant(x, divisor, greatest[0]),
        None if x.ty == Type::I32 && greatest[0] < FLOAT_LIMIT => in_float(x, y),
        None => {
            let reciprocal = if x.ty == Type::I32 { reciprocal_32(y) } else { reciprocal_64(y) };
            let (quotient, remainder) = correct(x, y, x.binary(Op::UMulHi, reciprocal));
            return if wants_quotient { quotient } else { remainder };
        }
    };
    if wants_quotient { quotient } else { x - without_wrap(Op::Mul, quotient, y) }
}

fn without_wrap<'e>(op: Op, a: Term<'e>, b: Term<'e>) -> Term<'e> {
    a.emitter.emit(Inst::new(op, a.ty).with_flags(Flags::NUW), &[a, b])
}

/// With nothing left over, dividing by an odd number is multiplying by its inverse modulo 2^64.
fn exact(x: Term, shift: Op, divisor: u64) -> Term {
    let zeros = divisor.trailing_zeros();
    let odd = if shift == Op::AShr { (divisor as i64 >> zeros) as u64 } else { divisor >> zeros };
    // Each of Newton's steps doubles the number of good bits, of which `odd` has three.
    let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
    x.binary(shift, zeros) * inverse
}

/// The least shift from `first` on, with its multiplier, such that `x * multiplier >> shift` is
/// `x / divisor` for every `x` up to `greatest`. The divisor is no power of two.
fn magic(divisor: u64, greatest: u64, first: u32) -> Option<(u128, u32)> {
    (first..128).find_map(|shift| {
        let power = 1u128 << shift;
        let divisor = u128::from(divisor);
        let excess = divisor - power % divisor;
        (excess * u128::from(greatest) < power).then(|| (power / divisor + 1, shift))
    })
}

fn by_constant(x: Term, divisor: u64, greatest: u64) -> Term {
    let width = x.width();
    if greatest / 2 < divisor {
        return x.at_least(divisor).resize(x.ty);
    }
    if let Some((multiplier, shift)) =
        magic(divisor, greatest, 0).filter(|_| u128::from(greatest) < QUICK_FACTOR_LIMIT)
        && multiplier < QUICK_FACTOR_LIMIT
        && (multiplier * u128::from(greatest)) >> width == 0
    {
        return without_wrap(Op::Mul, x, x.like(multiplier)) >> shift;
    }
    if let Some((multiplier, shift)) = magic(divisor, greatest, width).filter(|magic| magic.0 >> width == 0) {
        return x.binary(Op::UMulHi, multiplier) >> (shift - width);
    }
    if let zeros @ 1.. = divisor.trailing_zeros() {
        return by_constant(x >> zeros, divisor >> zeros, greatest >> zeros);
    }
    // The multiplier needs one bit more than the word has. That bit's product is `x` itself.
    let shift = divisor.ilog2();
    let high = x.binary(Op::UMulHi, (1u128 << (width + shift + 1)) / u128::from(divisor) + 1);
    (((x - high) >> 1) + high) >> shift
}

/// Rounds towards zero by adding to a negative dividend before the shift, or one after it.
fn signed_by_constant(x: Term, divisor: u64) -> Term {
    let width = x.width();
    match magic(divisor, 1 << (width - 1), width) {
        _ if divisor == 1 => x,
        Some((multiplier, shift)) if !divisor.is_power_of_two() => {
            let high = x.binary(Op::SMulHi, multiplier);
            let high = if multiplier >> (width - 1) == 0 { high } else { high + x };
            high.ashr(shift - width) + (high >> (width - 1))
        }
        _ => (x + (x.sign_mask() >> (width - divisor.ilog2()))).ashr(divisor.ilog2()),
    }
}

fn to_float(x: Term) -> Term {
    x.cast(Op::UIToFP, Type::F32)
}

fn to_dword(x: Term) -> Term {
    x.cast(Op::FPToUISat, Type::I32)
}

/// The added half puts the quotient further from a whole number than the reciprocal's error reaches.
fn in_float<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    to_dword((to_float(x) + 0.5) * to_float(y).hardware(Intrinsic::Rcp))
}

/// One of Newton's steps towards 2^width / y, from below.
fn refine<'e>(estimate: Term<'e>, y: Term<'e>) -> Term<'e> {
    estimate + estimate.binary(Op::UMulHi, -y * estimate)
}

/// `2^bits / y`, made too small by more than all roundings can make up for.
fn first_estimate(y: Term, bits: i32) -> Term {
    y.hardware(Intrinsic::Rcp) * (power_of_two(bits) - power_of_two(bits - 20))
}

fn reciprocal_32(y: Term) -> Term {
    refine(to_dword(first_estimate(to_float(y), 32)), y)
}

fn reciprocal_64(y: Term) -> Term {
    let (low, high) = y.halves();
    let estimate = first_estimate(to_float(high).fma(power_of_two(32), to_float(low)), 64);
    let high = (estimate * power_of_two(-32)).unary(Op::FTrunc);
    refine(refine(to_dword(high.fma(-power_of_two(32), estimate)).join(to_dword(high)), y), y)
}

/// The estimate is at most two short.
fn correct<'e>(x: Term<'e>, y: Term<'e>, estimate: Term<'e>) -> (Term<'e>, Term<'e>) {
    (0..2).fold((estimate, x - estimate * y), |(quotient, remainder), _| {
        let short = remainder.at_least(y);
        (quotient + short.resize(x.ty), short.select(remainder - y, remainder))
    })
}

/// Expands a division or remainder of more than 64 bits, into a loop that finds one bit a trip.
pub(crate) fn long_division(term: Term) -> Option<Term> {
    let emitter = term.emitter;
    let op = term.op();
    let width = term.width();
    if width <= 64 || !matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem) {
        return None;
    }
    let signed = matches!(op, Op::SDiv | Op::SRem);
    let signs = [0, 1].map(|index| if signed { term.arg(index).sign_mask() } else { term.like(0) });
    let [x, y] = [0, 1].map(|index| term.arg(index).negated_by(signs[index]));
    // The dividend leaves `bits` at the top as the quotient enters at the bottom.
    let first = [x, x.like(0), emitter.int(Type::I32, width.into())];
    let [quotient, remainder, _] = emitter.repeat(first, |[bits, remainder, trips]| {
        let remainder = remainder << 1 | bits >> (width - 1);
        let trips = trips - 1;
        let fits = remainder.at_least(y);
        ([bits << 1 | fits.resize(x.ty), fits.select(remainder - y, remainder), trips], trips.differs(0))
    });
    Some(match op {
        Op::UDiv | Op::SDiv => quotient.negated_by(signs[0] ^ signs[1]),
        _ => remainder.negated_by(signs[0]),
    })
}
