//! Expands integer division and remainder, for which the hardware has no instruction. LLVM's counterparts are
//! `BuildUDIV` and `BuildSDIV` for constants, and `amdgpu-codegenprepare` for the rest.
//!
//! A constant divisor becomes a multiplication (Granlund and Montgomery, *Division by Invariant
//! Integers using Multiplication*). Any other starts from the floating-point reciprocal (Rodeheffer,
//! *Software Integer Division*). Bounds on the operands pick the shortest sequence that is exact.
//! A quotient and a remainder of the same operands emit the same instructions, which value
//! numbering then shares. Dividing by zero gives some number; nothing traps.

use wavelift_ir::{Flags, Inst, Intrinsic, Op, Type};

use super::Signedness;
use super::convert::power_of_two;
use crate::facts::Fact;
use crate::rewrite::Term;

/// Dividends below this are divided exactly in `float`.
const FLOAT_LIMIT: u64 = 1 << 21;
/// Factors below this can use the hardware's fast 24-bit multiplier.
const QUICK_FACTOR_LIMIT: u128 = 1 << 24;

/// Which result of a division is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Quotient,
    Remainder,
}

impl Wanted {
    pub fn of(op: Op) -> Self {
        if matches!(op, Op::UDiv | Op::SDiv) { Self::Quotient } else { Self::Remainder }
    }

    /// The wanted one of the two.
    pub fn pick<T>(self, quotient: T, remainder: T) -> T {
        match self {
            Self::Quotient => quotient,
            Self::Remainder => remainder,
        }
    }
}

/// Expands a division or remainder of `i32`s or `i64`s. `bounds` is what is known about its operands.
pub(super) fn lower(term: Term, bounds: [Fact; 2]) -> Term {
    let inst = term.inst();
    let x = term.arg(0);
    let y = term.arg(1);
    let wanted = Wanted::of(inst.op);
    let signed = Signedness::of(inst.op) == Signedness::Signed;
    let is_exact = inst.flags.contains(Flags::EXACT);
    let negative = bounds.map(|bound| signed && !bound.is_non_negative());

    if signed
        && let Some(divisor) = y.as_signed()
        && divisor != 0
    {
        if is_exact {
            return exact(x, Op::AShr, divisor as u64);
        }
        if negative[0] {
            let quotient = signed_by_constant(x, divisor.unsigned_abs());
            return match wanted {
                Wanted::Remainder => x - quotient * divisor.unsigned_abs(),
                Wanted::Quotient if divisor < 0 => -quotient,
                Wanted::Quotient => quotient,
            };
        }
    } else if is_exact && let Some(divisor @ 1..) = y.as_const() {
        return exact(x, Op::LShr, divisor as u64);
    }

    // Divide the magnitudes, and then restore the sign.
    let sign = |index: usize| if negative[index] { term.arg(index).sign_mask() } else { x.like(0) };
    let magnitude = |index: usize| match term.arg(index).as_signed() {
        _ if !negative[index] => term.arg(index),
        Some(number) => x.like(number.unsigned_abs()),
        None => term.arg(index).abs(),
    };
    let greatest = bounds.map(|bound| {
        if signed { bound.min.unsigned_abs().max(bound.max.unsigned_abs()) } else { bound.unsigned_max() }
    });
    let result = unsigned(magnitude(0), magnitude(1), greatest, wanted);
    let result_sign = match wanted {
        Wanted::Quotient => sign(0) ^ sign(1),
        Wanted::Remainder => sign(0),
    };
    result.negated_by(result_sign)
}

/// The quotient or remainder of operands that are at most `greatest`.
fn unsigned<'e>(x: Term<'e>, y: Term<'e>, greatest: [u64; 2], wanted: Wanted) -> Term<'e> {
    let wants_quotient = wanted == Wanted::Quotient;
    let divisor = y.as_const().map(|divisor| divisor as u64);
    if x.ty == Type::I64 && (greatest[0] | divisor.unwrap_or(greatest[1])) >> 32 == 0 {
        return unsigned(x.resize(Type::I32), y.resize(Type::I32), greatest, wanted).resize(Type::I64);
    }
    if x.ty == Type::I64 && greatest[0] >> 32 == 0 && divisor.is_none() {
        // A divisor with an upper half exceeds the dividend.
        let dividend = x.resize(Type::I32);
        let (low, high) = y.halves();
        let result = unsigned(dividend, low, [greatest[0], u32::MAX.into()], wanted);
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
            return wanted.pick(quotient, remainder);
        }
    };
    if wants_quotient { quotient } else { x - without_wrap(Op::Mul, quotient, y) }
}

fn without_wrap<'e>(op: Op, a: Term<'e>, b: Term<'e>) -> Term<'e> {
    a.emitter.emit(Inst::new(op, a.ty).with_flags(Flags::NUW), &[a, b])
}

/// A division that leaves no remainder: shifts out the divisor's factors of two, and multiplies by the inverse of
/// its odd part modulo 2^64.
fn exact(x: Term, shift: Op, divisor: u64) -> Term {
    let zeros = divisor.trailing_zeros();
    let odd = if shift == Op::AShr { (divisor as i64 >> zeros) as u64 } else { divisor >> zeros };
    // Each of Newton's steps doubles the number of good bits, of which `odd` has three.
    let mut inverse = odd;
    for _ in 0..5 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    x.binary(shift, zeros) * inverse
}

/// The magic number: the least shift from `first` on, with its multiplier, such that `x * multiplier >> shift` is
/// `x / divisor` for every `x` up to `greatest`. The divisor is no power of two.
fn magic(divisor: u64, greatest: u64, first: u32) -> Option<(u128, u32)> {
    let divisor = u128::from(divisor);
    for shift in first..128 {
        let power = 1u128 << shift;
        let excess = divisor - power % divisor;
        if excess * u128::from(greatest) < power {
            return Some((power / divisor + 1, shift));
        }
    }
    None
}

/// The unsigned quotient by a constant that is no power of two, in the cheapest way that is exact up to `greatest`.
fn by_constant(x: Term, divisor: u64, greatest: u64) -> Term {
    let width = x.width();
    // The quotient is 0 or 1.
    if greatest / 2 < divisor {
        return x.at_least(divisor).resize(x.ty);
    }
    if u128::from(greatest) < QUICK_FACTOR_LIMIT
        && let Some((multiplier, shift)) = magic(divisor, greatest, 0)
        && multiplier < QUICK_FACTOR_LIMIT
        && (multiplier * u128::from(greatest)) >> width == 0
    {
        return without_wrap(Op::Mul, x, x.like(multiplier)) >> shift;
    }
    if let Some((multiplier, shift)) = magic(divisor, greatest, width)
        && multiplier >> width == 0
    {
        return x.binary(Op::UMulHi, multiplier) >> (shift - width);
    }
    // An even divisor: shifting first makes the dividend smaller, and so the multiplier too.
    if let zeros @ 1.. = divisor.trailing_zeros() {
        return by_constant(x >> zeros, divisor >> zeros, greatest >> zeros);
    }
    // The multiplier needs one bit more than the word has. That bit's product is `x` itself.
    let shift = divisor.ilog2();
    let high = x.binary(Op::UMulHi, (1u128 << (width + shift + 1)) / u128::from(divisor) + 1);
    (((x - high) >> 1) + high) >> shift
}

/// The signed quotient by a positive constant. Rounds towards zero by adding to a negative dividend before the
/// shift, or by adding one after it.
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

/// The quotient of a small dividend, in `float`. The added half keeps it further from a whole number than the
/// reciprocal's error reaches.
fn in_float<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    to_dword((to_float(x) + 0.5) * to_float(y).intrinsic(Intrinsic::Rcp))
}

/// One of Newton's steps towards 2^width / y, from below.
fn refine<'e>(estimate: Term<'e>, y: Term<'e>) -> Term<'e> {
    estimate + estimate.binary(Op::UMulHi, -y * estimate)
}

/// An underestimate of `2^bits / y`, by a margin that rounding cannot undo.
fn first_estimate(y: Term, bits: i32) -> Term {
    y.intrinsic(Intrinsic::Rcp) * (power_of_two(bits) - power_of_two(bits - 20))
}

fn reciprocal_32(y: Term) -> Term {
    refine(to_dword(first_estimate(to_float(y), 32)), y)
}

fn reciprocal_64(y: Term) -> Term {
    let (low, high) = y.halves();
    let estimate = first_estimate(to_float(high).fma(power_of_two(32), to_float(low)), 64);
    let high = (estimate * power_of_two(-32)).unary(Op::FTrunc);
    let estimate = to_dword(high.fma(-power_of_two(32), estimate)).join(to_dword(high));
    refine(refine(estimate, y), y)
}

/// The quotient and remainder, from an estimate of the quotient that is at most two too small.
fn correct<'e>(x: Term<'e>, y: Term<'e>, estimate: Term<'e>) -> (Term<'e>, Term<'e>) {
    let mut quotient = estimate;
    let mut remainder = x - estimate * y;
    for _ in 0..2 {
        let is_too_small = remainder.at_least(y);
        quotient = quotient + is_too_small.resize(x.ty);
        remainder = is_too_small.select(remainder - y, remainder);
    }
    (quotient, remainder)
}

/// Expands a division or remainder of more than 64 bits into restoring division, which finds one bit in each iteration.
pub(crate) fn long_division(term: Term) -> Option<Term> {
    let emitter = term.emitter;
    let op = term.op();
    let width = term.width();
    if width <= 64 || !matches!(op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem) {
        return None;
    }
    let signed = Signedness::of(op) == Signedness::Signed;
    let sign_of = |operand| if signed { Term::sign_mask(operand) } else { term.like(0) };
    let x_sign = sign_of(term.arg(0));
    let y_sign = sign_of(term.arg(1));
    let x = term.arg(0).negated_by(x_sign);
    let y = term.arg(1).negated_by(y_sign);
    // The dividend leaves `bits` at the top as the quotient enters at the bottom.
    let first = [x, x.like(0), emitter.int(Type::I32, width.into())];
    let [quotient, remainder, _] = emitter.do_while(first, |[bits, remainder, left]| {
        let remainder = (remainder << 1) | (bits >> (width - 1));
        let left = left - 1;
        let fits = remainder.at_least(y);
        let bits = (bits << 1) | fits.resize(x.ty);
        let remainder = fits.select(remainder - y, remainder);
        ([bits, remainder, left], left.differs(0))
    });
    Some(match Wanted::of(op) {
        Wanted::Quotient => quotient.negated_by(x_sign ^ y_sign),
        Wanted::Remainder => remainder.negated_by(x_sign),
    })
}
