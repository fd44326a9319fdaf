//! Constant folding: evaluates operations whose operands are all constants, like LLVM's `ConstantFolding`.
//!
//! Floating point is done in software, so that the result is the same on every host. What the
//! hardware might do differently is left to it: anything with a NaN, or with a denormal that it flushes.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wavelift_ir::{Attributes, FloatPred, Function, Op, Type, Value};

use crate::facts::{Fact, low_mask, sign_extend};

/// The constant that `value` computes, if all its operands are constants.
pub(crate) fn evaluate(func: &mut Function, value: Value) -> Option<Value> {
    let mut operands = [0; 3];
    let args = func.args(value);
    let source = func[*args.first()?].ty;
    for (position, &arg) in args.iter().enumerate() {
        *operands.get_mut(position)? = func.as_const(arg)?;
    }
    let op = func[value].op;
    let ty = func[value].ty;
    if [source, ty].iter().any(|ty| ty.is_vector() || !(1..=64).contains(&ty.bits())) {
        return None;
    }
    let sign = 1 << (source.bits() - 1);
    let bits = match op {
        Op::Bitcast | Op::Freeze => operands[0],
        Op::FNeg => operands[0] ^ sign,
        Op::FAbs => operands[0] & !sign,
        Op::CopySign => (operands[0] & !sign) | (operands[1] & sign),
        _ if source.is_float() || ty.is_float() => float(&func.attributes, op, source, ty, operands)?,
        _ if source.is_int() && ty.is_int() => {
            integer(op, source.bits(), operands.map(|bits| bits as u64))?.into()
        }
        _ => return None,
    };
    Some(func.constant(ty, bits))
}

/// Folds an operation on integers of so many `bits`. The caller drops the bits above the result's width.
fn integer(op: Op, bits: u32, [a, b, c]: [u64; 3]) -> Option<u64> {
    let x = sign_extend(a, bits);
    let y = sign_extend(b, bits);
    let count = (b < bits.into()).then_some(b);
    let joined = u128::from(a) << bits | u128::from(b);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::SDiv => x.checked_div(y)? as u64,
        Op::SRem => x.checked_rem(y)? as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << count?,
        Op::LShr => a >> count?,
        Op::AShr => (x >> count?) as u64,
        Op::SMin => x.min(y) as u64,
        Op::SMax => x.max(y) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::UMulHi => ((u128::from(a) * u128::from(b)) >> bits) as u64,
        Op::SMulHi => ((i128::from(x) * i128::from(y)) >> bits) as u64,
        Op::UAddSat => a.saturating_add(b).min(low_mask(bits)),
        Op::USubSat => a.saturating_sub(b),
        Op::FShl => (joined << (c % u64::from(bits)) >> bits) as u64,
        Op::FShr => (joined >> (c % u64::from(bits))) as u64,
        Op::Abs => x.unsigned_abs(),
        Op::CtPop => a.count_ones().into(),
        Op::Ctlz => (a.leading_zeros() - (64 - bits)).into(),
        Op::Cttz => a.trailing_zeros().min(bits).into(),
        Op::BSwap => a.swap_bytes() >> (64 - bits),
        Op::BitReverse => a.reverse_bits() >> (64 - bits),
        Op::ICmp(pred) => Fact::exactly(bits, a).compare(pred, Fact::exactly(bits, b))?.into(),
        Op::Trunc | Op::ZExt => a,
        Op::SExt => x as u64,
        Op::Pack16 => (a & 0xffff) | (b << 16),
        Op::Pack32 => a | (b << 32),
        _ => return None,
    })
}

/// Runs `$body` with `$format` naming the software type for `$ty`.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Type::F16 => {
                type $format = Half;
                $body
            }
            Type::F32 => {
                type $format = Single;
                $body
            }
            Type::F64 => {
                type $format = Double;
                $body
            }
            _ => None,
        }
    };
}

/// Folds an operation from type `source` to type `ty`, of which at least one is floating-point.
fn float(attributes: &Attributes, op: Op, source: Type, ty: Type, operands: [u128; 3]) -> Option<u128> {
    let is_portable = |ty: Type, bits: u128| {
        let flushes = if ty == Type::F32 { attributes.flush_f32 } else { attributes.flush_f16_f64 };
        let is_target_dependent = in_format!(ty, F => {
            let number = F::from_bits(bits);
            Some(number.is_nan() || flushes && number.is_denormal())
        });
        is_target_dependent != Some(true)
    };
    if !operands.iter().all(|&bits| is_portable(source, bits)) {
        return None;
    }
    let a = operands[0];
    let result = match op {
        Op::UIToFP => in_format!(ty, F => Some(F::from_u128(a).value.to_bits())),
        Op::SIToFP => {
            in_format!(ty, F => Some(F::from_i128(sign_extend(a as u64, source.bits()).into()).value.to_bits()))
        }
        Op::FPExt | Op::FPTrunc => convert(source, ty, a).map(|(bits, _)| bits),
        _ => in_format!(source, F => arithmetic(op, ty, operands.map(F::from_bits))),
    };
    result.filter(|&bits| is_portable(ty, bits))
}

fn arithmetic<F: Float>(op: Op, ty: Type, [a, b, c]: [F; 3]) -> Option<u128> {
    let result = match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::Fma => a.mul_add(b, c),
        Op::Floor => a.round_to_integral(Round::TowardNegative),
        Op::Ceil => a.round_to_integral(Round::TowardPositive),
        Op::FTrunc => a.round_to_integral(Round::TowardZero),
        Op::RoundEven => a.round_to_integral(Round::NearestTiesToEven),
        Op::Canonicalize => Status::OK.and(a),
        Op::MinNum => Status::OK.and(a.minimum(b)),
        Op::MaxNum => Status::OK.and(a.maximum(b)),
        Op::FPToUI | Op::FPToUISat => return Some(a.to_u128(ty.bits() as usize).value),
        Op::FPToSI | Op::FPToSISat => return Some(a.to_i128(ty.bits() as usize).value as u128),
        Op::FCmp(pred) => {
            let outcome = match a.partial_cmp(&b)? {
                Ordering::Less => FloatPred::LESS,
                Ordering::Equal => FloatPred::EQUAL,
                Ordering::Greater => FloatPred::GREATER,
            };
            return Some((pred.0 & outcome != 0).into());
        }
        _ => return None,
    };
    Some(result.value.to_bits())
}

/// The nearest number of type `to`, and whether it differs.
fn convert(from: Type, to: Type, bits: u128) -> Option<(u128, bool)> {
    let mut differs = false;
    let wide: Quad = in_format!(from, F => Some(F::from_bits(bits).convert(&mut differs).value))?;
    let bits = in_format!(to, F => Some(FloatConvert::<F>::convert(wide, &mut differs).value.to_bits()))?;
    Some((bits, differs))
}

/// The same number in type `to`, if it has one.
pub(super) fn exact_conversion(from: Type, to: Type, bits: u128) -> Option<u128> {
    let (converted, differs) = convert(from, to, bits)?;
    if differs || is_nan(from, bits) { None } else { Some(converted) }
}

pub(super) fn is_nan(ty: Type, bits: u128) -> bool {
    in_format!(ty, F => Some(F::from_bits(bits).is_nan())).unwrap_or(true)
}

/// The bits of 1.0: the exponent's bias, and no fraction.
pub(super) fn one(ty: Type) -> Option<u128> {
    in_format!(ty, F => Some((F::MAX_EXP as u128) << (F::PRECISION - 1)))
}
