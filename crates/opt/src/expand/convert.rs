//! Expands the conversions that the hardware lacks: those of 64- and 128-bit integers, and those between `half`
//! and anything but `float`. Each result is correctly rounded, so a sequence of two steps must avoid *double rounding*.

use wavelift_ir::{Op, Type};

use super::Signedness;
use crate::rewrite::Term;

/// An equivalent of the conversion `term` that uses only simpler ones.
pub(crate) fn lower(term: Term) -> Option<Term> {
    use Op::*;
    let op = term.op();
    let ty = term.ty;
    let from = || term.arg(0);
    Some(match op {
        FPExt => from().convert(Type::F32).convert(ty),
        FPTrunc => float_rounded_to_odd(from()).convert(ty),
        FPToSI | FPToUI if from().ty == Type::F16 && ty.bits() > 32 => {
            from().convert(Type::F32).cast(FPToSI, Type::I32).resize_signed(ty)
        }
        // `float` holds every `half`, and every integer that does not overflow `half`.
        FPToSI | FPToUI | FPToSISat | FPToUISat if from().ty == Type::F16 => {
            from().convert(Type::F32).cast(op, ty)
        }
        SIToFP | UIToFP if ty == Type::F16 => from().cast(op, Type::F32).convert(ty),
        FPToSI | FPToUI => to_wide_integer(from(), ty, Signedness::of(op)),
        FPToSISat | FPToUISat => to_wide_integer_saturating(from(), ty, Signedness::of(op)),
        SIToFP | UIToFP => from_wide_integer(from(), ty, op),
        _ => return None,
    })
}

/// Two to the power of `exponent`.
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// A `double` as a `float` that is cut towards zero, with its last bit set if anything was cut.
/// Rounding that again, to a type at least two bits shorter, is as good as rounding once (Boldo and
/// Melquiond, *Emulation of a FMA and Correctly-Rounded Sums*).
pub(crate) fn float_rounded_to_odd(number: Term) -> Term {
    let nearest = number.convert(Type::F32);
    let back = nearest.convert(Type::F64);
    let too_large = back.abs().above(number.abs());
    let inexact = back.differs(number);
    ((nearest.to_dword() - too_large.resize(Type::I32)) | inexact.resize(Type::I32)).bitcast(Type::F32)
}

/// Converts in two halves: the high one is `floor(number / 2^bits)`, and the low one is the exact remainder.
fn to_wide_integer(number: Term, ty: Type, signedness: Signedness) -> Term {
    let signed = signedness == Signedness::Signed;
    let half = Type::int(ty.bits() / 2);
    let bits = ty.bits() as i32 / 2;
    // The remainder of a negative number needs every bit of the low half. If the significand is too short for
    // that, convert the magnitude.
    let by_magnitude = signed && (number.ty, half) != (Type::F64, Type::I32);
    let whole = number.unary(Op::FTrunc);
    let whole = if by_magnitude { whole.abs() } else { whole };
    let high = (whole * power_of_two(-bits)).unary(Op::Floor);
    let low = high.fma(-power_of_two(bits), whole).cast(Op::FPToUI, half);
    let result = low.join(high.cast(if signed && !by_magnitude { Op::FPToSI } else { Op::FPToUI }, half));
    if by_magnitude { result.negated_by(number.to_int().sign_mask().resize_signed(ty)) } else { result }
}

/// Clamps to the range of `ty`, and gives zero for a NaN.
fn to_wide_integer_saturating(number: Term, ty: Type, signedness: Signedness) -> Term {
    let signed = signedness == Signedness::Signed;
    let bits = ty.bits() - u32::from(signed);
    let bound = power_of_two(bits as i32);
    let greatest = u128::MAX >> (128 - bits);
    let result = number.cast(if signed { Op::FPToSI } else { Op::FPToUI }, ty);
    let result = number.at_least(bound).select(result.like(greatest), result);
    if !signed {
        return number.above(0.0).select(result, 0);
    }
    let result = number.below(-bound).select(result.like(!greatest), result);
    number.unordered(number).select(result.like(0), result)
}

/// The saturating conversion `term`, done in the wider integer type `ty`.
pub(crate) fn saturate_in(term: Term, ty: Type) -> Term {
    let result = term.arg(0).cast(term.op(), ty);
    let greatest = (1u128 << term.width()) - 1;
    match term.op() {
        Op::FPToUISat => result.binary(Op::UMin, greatest),
        _ => result.binary(Op::SMax, !(greatest / 2)).binary(Op::SMin, greatest / 2),
    }
}

fn from_wide_integer(number: Term, ty: Type, op: Op) -> Term {
    if (number.ty, ty) == (Type::I64, Type::F64) {
        let (low, high) = number.halves();
        return high.cast(op, ty).fma(power_of_two(32), low.cast(Op::UIToFP, ty));
    }
    scaled_from_top_bits(number, Signedness::of(op), Type::int(number.width() / 2), ty)
}

/// An integer of any width as a `double` that rounds to a 16-bit type as the integer does.
pub(crate) fn int_to_double_with_sticky(number: Term, signedness: Signedness) -> Term {
    let signed = signedness == Signedness::Signed;
    if number.width() <= 53 {
        return number.cast(if signed { Op::SIToFP } else { Op::UIToFP }, Type::F64);
    }
    let ty = Type::int(number.width().next_power_of_two());
    let extended = if signed { number.resize_signed(ty) } else { number.resize(ty) };
    scaled_from_top_bits(extended, signedness, Type::I32, Type::F64)
}

/// Normalises the magnitude and shortens it to `kept`, with a *sticky* last bit that says whether anything was
/// lost. Then converts that, and scales it back.
fn scaled_from_top_bits(number: Term, signedness: Signedness, kept: Type, ty: Type) -> Term {
    let signed = signedness == Signedness::Signed;
    let mut top = if signed { number.abs() } else { number };
    let mut exponent = number.emitter.int(Type::I32, 0);
    while top.ty != kept {
        let zeros = top.halves().1.unary(Op::Ctlz);
        let (low, high) = (top << zeros.resize(top.ty)).halves();
        exponent = exponent + (exponent.like(high.width()) - zeros.resize(Type::I32));
        top = high | low.binary(Op::UMin, 1);
    }
    let magnitude = top.cast(Op::UIToFP, ty).ldexp(exponent);
    if !signed {
        return magnitude;
    }
    let sign = (number >> (number.width() - ty.bits())).resize(Type::int(ty.bits()));
    magnitude.binary(Op::CopySign, sign.bitcast(ty))
}
