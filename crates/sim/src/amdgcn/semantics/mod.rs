//! What instructions compute, apart from where their operands live.
//!
//! The tables are keyed by gfx11 mnemonic, like the manuals. They use none of the facts that the compiler
//! reads from the opcode table, so that a mistake there shows up as a wrong result here.

mod compare;
mod division;
mod integer;
pub mod lane;
pub mod matrix;
mod real;
pub mod scalar;
pub mod shuffle;

use lane::Operation;

/// What an instruction's meaning depends on besides its name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Integer results saturate.
    pub clamp: bool,
    /// A signaling NaN makes a minimum or maximum NaN.
    pub ieee: bool,
    /// The function that `v_bitop3` applies.
    pub truth_table: u8,
    /// Which factors of a mixed-sign dot product are signed.
    pub signed: [bool; 2],
    /// The 8-bit floats are the FNUZ ones.
    pub fnuz: bool,
}

/// The lane-wise operation called `name`, which lacks its `v_`.
pub fn vector_operation(name: &str, options: Options) -> Option<Operation> {
    let Options { clamp, signed, .. } = options;
    if let Some(test) = name.strip_prefix("cmp_").or_else(|| name.strip_prefix("cmpx_")) {
        return compare::operation(test);
    }
    Some(match name {
        "fma_mix_f32" => real::mixed_fma(false, true),
        "mad_mix_f32" => real::mixed_fma(false, false),
        "fma_mixlo_f16" | "fma_mixhi_f16" => real::mixed_fma(true, true),
        "mad_mixlo_f16" | "mad_mixhi_f16" => real::mixed_fma(true, false),
        "dot2_i32_i16" | "dot2c_i32_i16" => integer::dot::<i32>(16, [true; 2], clamp),
        "dot4_i32_i8" | "dot4c_i32_i8" => integer::dot::<i32>(8, [true; 2], clamp),
        "dot8_i32_i4" | "dot8c_i32_i4" => integer::dot::<i32>(4, [true; 2], clamp),
        "dot4_i32_iu8" => integer::dot::<i32>(8, signed, clamp),
        "dot8_i32_iu4" => integer::dot::<i32>(4, signed, clamp),
        "dot2_u32_u16" => integer::dot::<u32>(16, [false; 2], clamp),
        "dot4_u32_u8" => integer::dot::<u32>(8, [false; 2], clamp),
        "dot8_u32_u4" => integer::dot::<u32>(4, [false; 2], clamp),
        _ => return integer::operation(name, options).or_else(|| real::operation(name, options)),
    })
}
