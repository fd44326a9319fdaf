//! Expands exponentials, logarithms, powers and sines into the hardware's base-two instructions, with the accuracy
//! that LLVM's `AMDGPUISelLowering` gives them. There are none for `double`; a maths library has to supply those.
//!
//! The instructions for `float` flush denormals, so operands are scaled unless the kernel flushes too.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use wavelift_ir::{Flags, Intrinsic, Op, Type};

use super::Denormals;
use super::float::scaled_if;
use crate::rewrite::Term;

const QUIET_NAN: u32 = 0x7fc0_0000;

/// An equivalent of `term`, unless it is a `double`.
pub(super) fn lower(term: Term, denormals: Denormals) -> Option<Term> {
    use Op::{Cos, Exp, Exp2, Exp10, Log, Log2, Log10, Sin};
    let op = term.op();
    let x = term.arg(0);
    let is_half = match term.ty {
        Type::F16 => true,
        Type::F32 => false,
        _ => return None,
    };
    // Every `half` is a normal `float`, and needs far less than that type's accuracy.
    let denormals = if is_half { Denormals::Flush } else { denormals };
    let rough = is_half || term.inst().flags.contains(Flags::AFN);
    let wide = || x.convert(Type::F32);
    let result = match op {
        Exp2 => exp2(x, denormals),
        Log2 => log2(x, denormals),
        Exp | Exp10 => {
            let factor = if op == Exp { LOG2_E } else { LOG2_10 };
            if rough { exp2(wide() * factor, denormals) } else { accurate_exp(x, factor) }
        }
        Log | Log10 => {
            let log2 = log2(wide(), denormals);
            let factor = if op == Log { LN_2 } else { LOG10_2 };
            if rough { log2 * factor } else { accurate_product(log2, factor) }
        }
        // The instructions count in whole turns.
        Sin => (wide() * (1.0 / TAU)).intrinsic(Intrinsic::Sin),
        Cos => (wide() * (1.0 / TAU)).intrinsic(Intrinsic::Cos),
        _ => power(wide(), term.arg(1).convert(Type::F32), denormals),
    };
    Some(result.convert(term.ty))
}

fn exp2(x: Term, denormals: Denormals) -> Term {
    if denormals == Denormals::Flush {
        return x.intrinsic(Intrinsic::Exp2);
    }
    let small = x.below(-126.0);
    scaled_if(small, (x + small.select(x.like(64.0), 0.0)).intrinsic(Intrinsic::Exp2), -64)
}

fn log2(x: Term, denormals: Denormals) -> Term {
    if denormals == Denormals::Flush {
        return x.intrinsic(Intrinsic::Log2);
    }
    let small = x.below(f64::from(f32::MIN_POSITIVE));
    scaled_if(small, x, 32).intrinsic(Intrinsic::Log2) - small.select(x.like(32.0), 0.0)
}

/// `x * factor` as the sum of two `float`s: the rounded product, and the error of rounding it and the factor.
fn split_product(x: Term, factor: f64) -> (Term, Term) {
    let head = f64::from(factor as f32);
    let product = x * head;
    (product, x.fma(factor - head, x.fma(head, -product)))
}

fn accurate_product(x: Term, factor: f64) -> Term {
    let (product, tail) = split_product(x, factor);
    x.abs().below(f64::INFINITY).select(product + tail, x)
}

/// Two to the power of `x * factor`, by range reduction: the whole part goes to the exponent, so
/// the rest keeps its bits.
fn accurate_exp(x: Term, factor: f64) -> Term {
    /// Past this power of two the result is zero or infinite anyway.
    const RANGE: f64 = 256.0;
    let (product, tail) = split_product(x, factor);
    let whole = product.unary(Op::RoundEven);
    let result =
        (product - whole + tail).intrinsic(Intrinsic::Exp2).ldexp(whole.cast(Op::FPToSISat, Type::I32));
    product.above(RANGE).select(x.like(f64::INFINITY), product.below(-RANGE).select(x.like(0.0), result))
}

/// `exp2(y * log2 |x|)`, with C's rules for signs and special values.
fn power<'e>(x: Term<'e>, y: Term<'e>, denormals: Denormals) -> Term<'e> {
    let is_whole = |y: Term<'e>| y.unary(Op::FTrunc).equals(y);
    let is_one = y.equals(0.0) | x.equals(1.0) | (x.equals(-1.0) & y.abs().equals(f64::INFINITY));
    let magnitude = is_one.select(x.like(1.0), exp2(y * log2(x.abs(), denormals), denormals));
    let signed = (is_whole(y) & !is_whole(y * 0.5)).select(magnitude.binary(Op::CopySign, x), magnitude);
    let has_no_value = x.below(0.0) & x.above(f64::NEG_INFINITY) & !is_whole(y);
    has_no_value.select(x.like(QUIET_NAN), signed)
}
