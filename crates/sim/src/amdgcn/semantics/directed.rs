//! The instructions that round, when MODE asks for a direction other than to nearest.
//!
//! The basic operations and conversions are computed by `rustc_apfloat`. The others are not simulated in such a mode.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{self as apfloat, FloatConvert, Round, StatusAnd};

use super::lane::{F16, F32, F64, Float, Integer, Operation, op1, op2, op3};
use crate::amdgcn::mode::Mode;
use crate::float::Format;

/// How the names of the instructions that follow the rounding mode start.
const ROUNDED: [&str; 17] = [
    "add",
    "sub",
    "mul",
    "fma",
    "mad",
    "mac",
    "dot",
    "ldexp",
    "fract",
    "div_fmas",
    "div_fixup",
    "cvt_f16_",
    "cvt_f32_f64",
    "cvt_f32_i32",
    "cvt_f32_u32",
    "cvt_pk_f16",
    "cvt_pk_bf16",
];

/// The first float format in `name`, which is that of the result.
fn result_format(name: &str) -> Option<Format> {
    name.split('_').find_map(|part| match part {
        "f16" => Some(Format::F16),
        "bf16" => Some(Format::Bf16),
        "f32" => Some(Format::F32),
        "f64" => Some(Format::F64),
        _ => None,
    })
}

/// Whether the operation called `name` rounds, and in `mode` not to nearest.
pub fn applies(name: &str, mode: Mode) -> bool {
    result_format(name).is_some_and(|format| mode.rounding(format) != Round::NearestTiesToEven)
        && ROUNDED.iter().any(|start| name.starts_with(start))
}

/// Such an operation.
pub fn operation(name: &str, mode: Mode) -> Option<Operation> {
    let round = mode.rounding(result_format(name)?);
    Some(match name.rsplit_once('_')? {
        ("cvt_f16", "f32") => op1(move |a: F32| -> F16 { narrow::<_, _, Single, Half>(a, round) }),
        ("cvt_f32", "f64") => op1(move |a: F64| -> F32 { narrow::<_, _, Double, Single>(a, round) }),
        ("cvt_f16", "i16") => from_integer::<16, Half, i16>(round),
        ("cvt_f16", "u16") => from_integer::<16, Half, u16>(round),
        ("cvt_f32", "i32") => from_integer::<32, Single, i32>(round),
        ("cvt_f32", "u32") => from_integer::<32, Single, u32>(round),
        (stem, "f16") => arithmetic::<16, Half>(stem, round)?,
        (stem, "f32") => arithmetic::<32, Single>(stem, round)?,
        (stem, "f64") => arithmetic::<64, Double>(stem, round)?,
        _ => return None,
    })
}

/// The bits of a result, with every NaN made the usual one.
fn result<const B: u32, T: apfloat::Float>(outcome: StatusAnd<T>) -> Float<B> {
    Float::of(Float::<B>(outcome.value.to_bits() as u64).get())
}

fn arithmetic<const B: u32, T: apfloat::Float + 'static>(stem: &str, round: Round) -> Option<Operation> {
    let exact = |a: Float<B>| T::from_bits(a.0.into());
    Some(match stem {
        "add" => op2(move |a, b| result::<B, T>(exact(a).add_r(exact(b), round))),
        "sub" => op2(move |a, b| result::<B, T>(exact(a).sub_r(exact(b), round))),
        "subrev" => op2(move |a, b| result::<B, T>(exact(b).sub_r(exact(a), round))),
        "mul" => op2(move |a, b| result::<B, T>(exact(a).mul_r(exact(b), round))),
        "fma" | "fmac" | "fmaak" | "fmamk" => {
            op3(move |a, b, c| result::<B, T>(exact(a).mul_add_r(exact(b), exact(c), round)))
        }
        _ => return None,
    })
}

fn narrow<const FROM: u32, const TO: u32, Wide: FloatConvert<Narrow>, Narrow: apfloat::Float>(
    a: Float<FROM>,
    round: Round,
) -> Float<TO> {
    result(Wide::from_bits(a.0.into()).convert_r(round, &mut false))
}

fn from_integer<const B: u32, T: apfloat::Float, I: Integer>(round: Round) -> Operation {
    op1(move |a: I| result::<B, T>(T::from_i128_r(i128::from(a.into()), round)))
}
