//! Expands floating-point division, square roots, remainders and the other algebraic operations.
//!
//! The hardware's reciprocal and root of a `float` are good to one unit in the last place (ulp), and flush
//! denormals. Those of a `double` are only first estimates. Newton-Raphson iteration with fused multiply-adds
//! refines them, and scaling by a power of two keeps denormals away. Fast-math flags allow shorter sequences.

use wavelift_ir::{Flags, Function, Inst, Intrinsic, Op, Type, Value};

use super::Denormals;
use super::convert::power_of_two;
use crate::rewrite::Term;

/// LLVM's mask for the classes of both zeros and positive infinity.
const ZERO_OR_INFINITY: u32 = 0x260;

/// An equivalent of `term` that uses only simpler operations, unless it needs a loop or is a division.
pub(super) fn lower(term: Term, denormals: Denormals) -> Option<Term> {
    let emitter = term.emitter;
    let inst = term.inst();
    Some(match inst.op {
        Op::FMulAdd => emitter.emit(Inst::new(Op::Fma, term.ty).with_flags(inst.flags), &term.args()),
        Op::Sqrt => square_root(term.arg(0), inst.flags, denormals),
        Op::Minimum | Op::Maximum => extremum(inst, term.arg(0), term.arg(1)),
        Op::Ldexp => {
            let exponent = term.arg(1).binary(Op::SMax, i32::MIN).binary(Op::SMin, i32::MAX);
            term.arg(0).ldexp(exponent.resize(Type::I32))
        }
        Op::Round => {
            let x = term.arg(0);
            let whole = x.unary(Op::FTrunc);
            whole + (x - whole).abs().at_least(0.5).select(x.like(1.0), 0.0).binary(Op::CopySign, x)
        }
        _ => return None,
    })
}

/// Expands a division if its flags allow a cheaper one, or if selection's own sequence cannot do it.
pub(super) fn divide(term: Term, denormals: Denormals) -> Option<Term> {
    let flush = denormals == Denormals::Flush;
    let x = term.arg(0);
    let y = term.arg(1);
    let flags = term.inst().flags;
    let loose = flags.contains(Flags::LOOSE_ULP);
    let times = |factor| term.emitter.emit(Inst::new(Op::FMul, term.ty).with_flags(flags), &[x, factor]);
    if let Some(reciprocal) = constant_reciprocal(y, flags) {
        return Some(times(reciprocal));
    }
    let by_reciprocal = || {
        let from_root =
            y.op() == Op::Intrinsic(Intrinsic::Sqrt) && flags.contains(Flags::CONTRACT | Flags::AFN);
        let reciprocal =
            if from_root { y.arg(0).intrinsic(Intrinsic::Rsq) } else { y.intrinsic(Intrinsic::Rcp) };
        if x.as_float() == Some(1.0) { reciprocal } else { times(reciprocal) }
    };
    match term.ty {
        Type::F16 if flags.intersects(Flags::AFN | Flags::ARCP) => Some(by_reciprocal()),
        Type::F16 => Some(divide_halves(x, y)),
        Type::F32 if flags.contains(Flags::AFN) => Some(by_reciprocal()),
        Type::F32 if loose && flush && x.as_float() == Some(1.0) => Some(by_reciprocal()),
        Type::F32 if loose => Some(by_fractions(x, y, |x, y| x * y.intrinsic(Intrinsic::Rcp))),
        Type::F32 if flush => Some(divide_without_denormals(x, y)),
        Type::F64 if flags.contains(Flags::AFN) => {
            let first = y.intrinsic(Intrinsic::Rcp);
            let second = refined_reciprocal(y, first);
            Some(refined_quotient(x, y, refined_reciprocal(y, second), 1))
        }
        _ => None,
    }
}

/// Whether `division` may become a product with the hardware's reciprocal root.
pub(super) fn is_by_root(func: &Function, division: Value) -> bool {
    func[division].ty == Type::F32
        && func[division].flags.contains(Flags::CONTRACT | Flags::AFN)
        && func[func.arg(division, 1)].op == Op::Sqrt
}

/// `x / sqrt(y) => x * rsq(y)`. The root of a denormal is normal, so unless the root's own flags allow it, none
/// may be flushed.
pub(super) fn divide_by_root(term: Term, denormals: Denormals) -> Term {
    let flush = denormals == Denormals::Flush;
    let x = term.arg(0);
    let root = term.arg(1);
    let square = root.arg(0);
    let inverse = if flush || root.inst().flags.contains(Flags::AFN) || is_never_denormal(square) {
        square.intrinsic(Intrinsic::Rsq)
    } else {
        let small = square.below(f64::from(f32::MIN_POSITIVE));
        scaled_if(small, scaled_if(small, square, 24).intrinsic(Intrinsic::Rsq), 12)
    };
    let product = Inst::new(Op::FMul, term.ty).with_flags(term.inst().flags);
    if x.as_float() == Some(1.0) { inverse } else { term.emitter.emit(product, &[x, inverse]) }
}

/// Whether `x` cannot be denormal. A sum with a constant that is not tiny, such as `variance + epsilon`, is a
/// multiple of a normal number. That holds even if the other term is a product of 48 bits.
fn is_never_denormal(x: Term) -> bool {
    let is_large = |term: Term| term.as_float().is_some_and(|number| number.abs() >= power_of_two(-70));
    match x.op() {
        Op::FAdd | Op::FSub => is_large(x.arg(0)) || is_large(x.arg(1)),
        Op::Fma | Op::FMulAdd => is_large(x.arg(2)),
        Op::FPExt => x.arg(0).ty == Type::F16,
        op => matches!(op, Op::SIToFP | Op::UIToFP),
    }
}

/// The reciprocal of a constant, if it is a normal number that is exact or may be rounded.
fn constant_reciprocal(y: Term, flags: Flags) -> Option<Term> {
    let divisor = y.as_float().filter(|divisor| divisor.is_normal())?;
    let is_power_of_two = divisor.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    let min_exp = match y.ty {
        Type::F16 => half::f16::MIN_EXP,
        Type::F32 => f32::MIN_EXP,
        _ => f64::MIN_EXP,
    };
    let least_exponent = min_exp - 1;
    let in_range = (power_of_two(least_exponent)..=power_of_two(-least_exponent)).contains(&divisor.abs());
    let is_allowed = is_power_of_two || flags.intersects(Flags::ARCP | Flags::AFN);
    if in_range && is_allowed { Some(y.like(1.0 / divisor)) } else { None }
}

/// One Newton-Raphson step towards `1 / y`.
fn refined_reciprocal<'e>(y: Term<'e>, estimate: Term<'e>) -> Term<'e> {
    let error = (-y).fma(estimate, 1.0);
    error.fma(estimate, estimate)
}

/// The product with the reciprocal, corrected so many times by its exact remainder.
fn refined_quotient<'e>(x: Term<'e>, y: Term<'e>, reciprocal: Term<'e>, times: u32) -> Term<'e> {
    let mut quotient = x * reciprocal;
    for _ in 0..times {
        let remainder = (-y).fma(quotient, x);
        quotient = remainder.fma(reciprocal, quotient);
    }
    quotient
}

/// A quotient of `half`s is either exact in `float` or further from a tie than that type's error.
/// The fix-up supplies the results for zeros, infinities and NaNs.
fn divide_halves<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    let wide_x = x.convert(Type::F32);
    let wide_y = y.convert(Type::F32);
    let quotient = refined_quotient(wide_x, wide_y, wide_y.intrinsic(Intrinsic::Rcp), 1).convert(Type::F16);
    x.emitter.intrinsic(Intrinsic::DivFixup, Type::F16, &[quotient, y, x])
}

/// The hardware's own sequence needs denormal remainders. Those of two fractions are all normal.
fn divide_without_denormals<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    let quotient = by_fractions(x, y, |x, y| {
        refined_quotient(x, y, refined_reciprocal(y, y.intrinsic(Intrinsic::Rcp)), 2)
    });
    x.emitter.intrinsic(Intrinsic::DivFixup, x.ty, &[quotient, y, x])
}

/// Divides the significands and subtracts the exponents, so that `divide` only meets numbers from a half to one.
fn by_fractions<'e>(x: Term<'e>, y: Term<'e>, divide: impl Fn(Term<'e>, Term<'e>) -> Term<'e>) -> Term<'e> {
    let fraction = divide(x.intrinsic(Intrinsic::FrexpMant), y.intrinsic(Intrinsic::FrexpMant));
    fraction.ldexp(exponent_of(x) - exponent_of(y))
}

fn exponent_of(x: Term) -> Term {
    x.emitter.intrinsic(Intrinsic::FrexpExp, Type::I32, &[x])
}

/// `x` times two to the power of `exponent`, if `condition` holds.
pub(super) fn scaled_if<'e>(condition: Term<'e>, x: Term<'e>, exponent: i32) -> Term<'e> {
    x.ldexp(condition.select(x.emitter.int(Type::I32, exponent.into()), 0))
}

fn square_root<'e>(x: Term<'e>, flags: Flags, denormals: Denormals) -> Term<'e> {
    let flush = denormals == Denormals::Flush;
    let loose = flags.contains(Flags::LOOSE_ULP);
    let (exponent, root): (i32, fn(Term<'e>) -> Term<'e>) = match x.ty {
        Type::F64 => (768, double_root),
        _ if x.ty == Type::F16 || flags.contains(Flags::AFN) || (loose && flush) => {
            return x.intrinsic(Intrinsic::Sqrt);
        }
        _ if loose => (64, |x| x.intrinsic(Intrinsic::Sqrt)),
        _ => (64, float_root),
    };
    // Small numbers are scaled up, so that neither they nor a remainder is denormal.
    let small = x.below(power_of_two(-exponent));
    scaled_if(small, root(scaled_if(small, x, exponent)), -exponent / 2)
}

/// The correctly rounded root of a `float`. Moves to a neighbour of the hardware's root if the remainder says that
/// it is nearer. For zeros, infinities and NaNs no remainder does.
fn float_root(x: Term) -> Term {
    let root = x.intrinsic(Intrinsic::Sqrt);
    let down = (root.to_dword() + -1).bitcast(Type::F32);
    let up = (root.to_dword() + 1).bitcast(Type::F32);
    let lowered = (-down).fma(root, x).at_most(0.0).select(down, root);
    (-up).fma(root, x).above(0.0).select(up, lowered)
}

/// The root of a `double`: one step of Goldschmidt's iteration, and two corrections by the remainder.
fn double_root(x: Term) -> Term {
    let inverse = x.intrinsic(Intrinsic::Rsq);
    let root = x * inverse;
    let half_inverse = inverse * 0.5;
    let error = (-half_inverse).fma(root, 0.5);
    let mut root = root.fma(error, root);
    let half_inverse = half_inverse.fma(error, half_inverse);
    for _ in 0..2 {
        let remainder = (-root).fma(root, x);
        root = remainder.fma(half_inverse, root);
    }
    let is_its_own = Inst::new(Op::IsFpClass, Type::I1).with_imm(ZERO_OR_INFINITY);
    x.emitter.emit(is_its_own, &[x]).select(x, root)
}

/// `minimum` or `maximum`. Unlike `minnum` and `maxnum`, these pass a NaN on and order the zeros.
fn extremum<'e>(inst: Inst, x: Term<'e>, y: Term<'e>) -> Term<'e> {
    let (ordinary, signs) = if inst.op == Op::Minimum { (Op::MinNum, Op::Or) } else { (Op::MaxNum, Op::And) };
    let mut result = x.binary(ordinary, y);
    if !inst.flags.contains(Flags::NSZ) {
        let merged = match x.ty {
            Type::F16 => x.to_dword().binary(signs, y.to_dword()).dword_to(x.ty),
            _ => x.to_int().binary(signs, y.to_int()).bitcast(x.ty),
        };
        result = x.equals(y).select(merged, result);
    }
    if inst.flags.contains(Flags::NNAN) { result } else { x.unordered(y).select(x + y, result) }
}

/// The exact remainder, by long division in digits that fit the significand. A digit may come out one
/// too large, which a negative remainder shows. Each step works on numbers near one, so that no mode can flush
/// that remainder to zero.
pub(super) fn remainder<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    if x.ty == Type::F16 {
        return remainder(x.convert(Type::F32), y.convert(Type::F32)).convert(Type::F16);
    }
    let significand_bits = if x.ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let digit_bits = significand_bits - 3;
    let divisor = y.abs();
    let least_exponent = exponent_of(divisor) + digit_bits;
    // An infinite dividend, a zero divisor or a NaN gives a NaN at once, which ends the loop.
    let [rest] = x.emitter.do_while([x.abs()], |[rest]| {
        let exponent = exponent_of(rest);
        let fraction = rest.ldexp(exponent.like(0) - exponent);
        let step = divisor.ldexp((exponent - least_exponent).binary(Op::SMax, 0) - exponent);
        let fraction = (-(fraction / step).unary(Op::Floor)).fma(step, fraction);
        let rest = fraction.below(0.0).select(fraction + step, fraction).ldexp(exponent);
        ([rest], rest.at_least(divisor))
    });
    x.abs().below(divisor).select(x, rest.binary(Op::CopySign, x))
}

/// `powi`, by square-and-multiply. That is straight-line code for a constant exponent, and otherwise a loop.
pub(super) fn integer_power<'e>(x: Term<'e>, exponent: Term<'e>) -> Term<'e> {
    let one = x.like(1.0);
    if let Some(exponent) = exponent.as_signed() {
        let bits = exponent.unsigned_abs();
        let Some(top) = bits.checked_ilog2() else { return one };
        let mut power = x;
        for bit in (0..top).rev() {
            power = power * power;
            if (bits >> bit) & 1 == 1 {
                power = power * x;
            }
        }
        return if exponent < 0 { one / power } else { power };
    }
    let [power, ..] = x.emitter.do_while([one, x, exponent.abs()], |[power, square, bits]| {
        let power = (bits & 1).differs(0).select(power * square, power);
        let bits = bits >> 1;
        ([power, square * square, bits], bits.differs(0))
    });
    exponent.signed_below(0).select(one / power, power)
}
