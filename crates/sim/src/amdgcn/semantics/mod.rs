//! What instructions compute, apart from where their operands live.
//!
//! The tables are keyed by gfx11 mnemonic, like the manuals. They use none of the facts that the compiler
//! reads from the opcode table, so that a mistake there shows up as a wrong result here.

mod compare;
mod directed;
mod division;
mod fp;
mod integer;
pub mod lane;
pub mod matrix;
pub mod scalar;
pub mod shuffle;

use self::fp::Rounding;
pub use self::integer::{next_random, windowed_sad};
use self::lane::{F16, F32, Operation};
use super::mode::Mode;
use crate::float8::Variant;

/// What an instruction's meaning depends on besides its name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Integer results saturate.
    pub clamp: bool,
    /// How floats are rounded, and what becomes of NaN and of overflow.
    pub mode: Mode,
    /// The function that `v_bitop3` applies.
    pub truth_table: u8,
    /// Which factors of a mixed-sign dot product are signed.
    pub signed: [bool; 2],
    /// The encoding of 8-bit floats.
    pub float8: Variant,
}

/// The lane-wise operation called `name`, which lacks its `v_`.
pub fn vector_operation(name: &str, options: Options) -> Option<Operation> {
    // Whether each of the two factors of a dot product is signed.
    const SIGNED: [bool; 2] = [true; 2];
    const UNSIGNED: [bool; 2] = [false; 2];
    if let Some(test) = name.strip_prefix("cmp_").or_else(|| name.strip_prefix("cmpx_")) {
        return compare::operation(test);
    }
    if directed::applies(name, options.mode) {
        return directed::operation(name, options.mode);
    }
    Some(match name {
        "fma_mix_f32" => fp::mixed_fma(Rounding::Fused, F32::of),
        "mad_mix_f32" => fp::mixed_fma(Rounding::Twice, F32::of),
        "fma_mixlo_f16" | "fma_mixhi_f16" => fp::mixed_fma(Rounding::Fused, F16::of),
        "mad_mixlo_f16" | "mad_mixhi_f16" => fp::mixed_fma(Rounding::Twice, F16::of),
        "dot2_i32_i16" | "dot2c_i32_i16" => integer::dot::<i32>(16, SIGNED, options),
        "dot4_i32_i8" | "dot4c_i32_i8" => integer::dot::<i32>(8, SIGNED, options),
        "dot8_i32_i4" | "dot8c_i32_i4" => integer::dot::<i32>(4, SIGNED, options),
        "dot4_i32_iu8" => integer::dot::<i32>(8, options.signed, options),
        "dot8_i32_iu4" => integer::dot::<i32>(4, options.signed, options),
        "dot2_u32_u16" => integer::dot::<u32>(16, UNSIGNED, options),
        "dot4_u32_u8" => integer::dot::<u32>(8, UNSIGNED, options),
        "dot8_u32_u4" => integer::dot::<u32>(4, UNSIGNED, options),
        _ => return integer::operation(name, options).or_else(|| fp::operation(name, options)),
    })
}
