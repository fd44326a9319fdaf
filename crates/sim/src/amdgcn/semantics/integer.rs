//! What the vector integer and bit instructions compute, as tables from a mnemonic to the function of one lane.
//!
//! Sums and products are taken exactly in `i64`, and then wrapped or, under the `clamp` modifier, saturated.

use super::Options;
use super::lane::{Flag, Integer, LaneId, Operation, op1, op2, op3};

/// The operation called `name`, which lacks its `v_`.
pub fn operation(name: &str, options: Options) -> Option<Operation> {
    let by_type = || match name.rsplit_once('_')? {
        (stem, "u16") => of_any_type::<u16>(stem, options),
        (stem, "i16") => of_any_type::<i16>(stem, options),
        (stem, "u32") => of_any_type::<u32>(stem, options),
        (stem, "i32") => of_any_type::<i32>(stem, options),
        _ => None,
    };
    bitwise(name, options)
        .or_else(|| shift(name))
        .or_else(|| arithmetic(name))
        .or_else(|| saturating(name, options.clamp).map(Operation::saturating))
        .or_else(by_type)
}

/// The operations that exist for both widths and both signs.
fn of_any_type<T: Integer>(stem: &str, options: Options) -> Option<Operation> {
    let clamp = options.clamp;
    Some(match stem {
        "add" | "add_nc" => exact2(clamp, |a: T, b: T| a.into() + b.into()),
        "sub" | "sub_nc" => exact2(clamp, |a: T, b: T| a.into() - b.into()),
        "subrev_nc" => exact2(clamp, |a: T, b: T| b.into() - a.into()),
        "mad" | "mad_legacy" => {
            op3(move |a: T, b: T, c: T| fit::<T>(a.into() * b.into() + c.into(), clamp)).saturating()
        }
        "min" => op2(T::min),
        "max" => op2(T::max),
        "min3" => op3(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => op3(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => op3(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        "minmax" => op3(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => op3(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => return None,
    })
}

/// `value` wrapped to fit `T`, or saturated under the `clamp` modifier.
fn fit<T: Integer>(value: i64, clamp: bool) -> T {
    let value = if clamp { value.clamp(T::MIN, T::MAX) } else { value };
    T::of_bits(value as u64)
}

/// An operation of two sources whose exact result `f` is then wrapped or saturated.
fn exact2<T: Integer>(clamp: bool, f: impl Fn(T, T) -> i64 + 'static) -> Operation {
    op2(move |a, b| fit::<T>(f(a, b), clamp)).saturating()
}

fn unsigned24(a: u32) -> i64 {
    i64::from(a & 0xff_ffff)
}

fn signed24(a: i32) -> i64 {
    i64::from(a << 8 >> 8)
}

/// The arithmetic that the `clamp` modifier saturates.
fn saturating(name: &str, clamp: bool) -> Option<Operation> {
    let carried = move |sum: i64| (fit::<u32>(sum, clamp), sum >> 32 != 0);
    let wide = i64::from;
    Some(match name {
        "add_co_u32" => op2(move |a: u32, b: u32| carried(wide(a) + wide(b))),
        "sub_co_u32" => op2(move |a: u32, b: u32| carried(wide(a) - wide(b))),
        "subrev_co_u32" => op2(move |a: u32, b: u32| carried(wide(b) - wide(a))),
        "add_co_ci_u32" => op3(move |a: u32, b: u32, c: Flag| carried(wide(a) + wide(b) + i64::from(c.0))),
        "sub_co_ci_u32" => op3(move |a: u32, b: u32, c: Flag| carried(wide(a) - wide(b) - i64::from(c.0))),
        "subrev_co_ci_u32" => op3(move |a: u32, b: u32, c: Flag| carried(wide(b) - wide(a) - i64::from(c.0))),
        "mul_u32_u24" => exact2(clamp, move |a, b| unsigned24(a) * unsigned24(b)),
        "mul_i32_i24" => exact2(clamp, move |a, b| signed24(a) * signed24(b)),
        "mad_u32_u24" => op3(move |a, b, c: u32| fit::<u32>(unsigned24(a) * unsigned24(b) + wide(c), clamp)),
        "mad_i32_i24" => op3(move |a, b, c: i32| fit::<i32>(signed24(a) * signed24(b) + i64::from(c), clamp)),
        "mad_u32_u16" => {
            op3(move |a: u16, b: u16, c: u32| fit::<u32>(i64::from(a) * i64::from(b) + wide(c), clamp))
        }
        "mad_i32_i16" => {
            op3(move |a: i16, b: i16, c: i32| fit::<i32>(i64::from(a) * i64::from(b) + i64::from(c), clamp))
        }
        "mad_u64_u32" => op3(move |a: u32, b: u32, c: u64| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        "mad_i64_i32" => op3(move |a: i32, b: i32, c: i64| {
            let product = i64::from(a) * i64::from(b);
            let sum = if clamp { product.saturating_add(c) } else { product.wrapping_add(c) };
            (sum, i128::from(product) + i128::from(c) < 0)
        }),
        "sad_u32" => op3(move |a: u32, b: u32, c: u32| fit::<u32>(wide(a.abs_diff(b)) + wide(c), clamp)),
        "sad_u16" => {
            op3(move |a, b, c: u32| fit::<u32>(pairwise(a, b, 16, |a, b| (a - b).abs()) + wide(c), clamp))
        }
        "sad_u8" => {
            op3(move |a, b, c: u32| fit::<u32>(pairwise(a, b, 8, |a, b| (a - b).abs()) + wide(c), clamp))
        }
        "sad_hi_u8" => op3(move |a, b, c: u32| {
            fit::<u32>(pairwise(a, b, 8, |a, b| (a - b).abs() << 16) + wide(c), clamp)
        }),
        "msad_u8" => op3(move |a, b, c: u32| fit::<u32>(pairwise(a, b, 8, masked_distance) + wide(c), clamp)),
        _ => return None,
    })
}

/// The rest of the arithmetic.
fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add3_u32" => op3(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => op3(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "mul_lo_u16" => op2(u16::wrapping_mul),
        "mul_lo_u32" => op2(u32::wrapping_mul),
        "mul_hi_u32" => op2(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => op2(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_hi_u32_u24" => op2(move |a, b| ((unsigned24(a) * unsigned24(b)) >> 32) as u32),
        "mul_hi_i32_i24" => op2(move |a, b| ((signed24(a) * signed24(b)) >> 32) as i32),
        "qsad_pk_u16_u8" => op3(|a, b, c| sliding(a, b, c, |a, b| (a - b).abs())),
        "mqsad_pk_u16_u8" => op3(|a, b, c| sliding(a, b, c, masked_distance)),
        "lerp_u8" => op3(|a: u32, b: u32, c: u32| {
            let mean = |at: u32| ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) >> 1 << at;
            mean(0) | mean(8) | mean(16) | mean(24)
        }),
        "cvt_pk_u16_u32" => op2(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        "cvt_pk_i16_i32" => {
            op2(|a: i32, b: i32| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16)
        }
        "cvt_i32_i16" => op1(|a: i16| i32::from(a)),
        "cvt_u32_u16" => op1(|a: u16| u32::from(a)),
        "sat_pk_u8_i16" => {
            op1(|a: i32| ((a << 16 >> 16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8) as u16)
        }
        "prng_b32" => op1(next_random),
        _ => return None,
    })
}

/// One step of the linear-feedback shift register behind `v_prng_b32` and stochastic rounding.
pub fn next_random(state: u32) -> u32 {
    state << 1 ^ if state >> 31 == 1 { 197 } else { 0 }
}

/// `v_msad_u8` of the four bytes of a 64-bit source that start at byte `window`.
pub fn windowed_sad(window: u32, clamp: bool) -> Operation {
    op3(move |a: u64, b: u32, c: u32| {
        fit::<u32>(pairwise((a >> (8 * window)) as u32, b, 8, masked_distance) + i64::from(c), clamp)
    })
}

/// A reference byte of zero is left out of a masked sum of absolute differences.
fn masked_distance(a: i64, reference: i64) -> i64 {
    if reference == 0 { 0 } else { (a - reference).abs() }
}

/// The sum of `f` over the unsigned `width`-bit fields of `a` and `b`.
fn pairwise(a: u32, b: u32, width: u32, f: impl Fn(i64, i64) -> i64) -> i64 {
    let field = |word: u32, n: u32| i64::from(word >> (n * width) & ((1 << width) - 1));
    (0..32 / width).map(|n| f(field(a, n), field(b, n))).sum()
}

/// Four 16-bit sums of `f`, with `b` slid along `a` a byte at a time, each added to its part of `c`.
fn sliding(a: u64, b: u32, c: u64, f: fn(i64, i64) -> i64) -> u64 {
    let sum = |n: u32| (pairwise((a >> (8 * n)) as u32, b, 8, f) as u16).wrapping_add((c >> (16 * n)) as u16);
    (0..4).fold(0, |all, n| all | u64::from(sum(n)) << (16 * n))
}

/// A dot product of `width`-bit fields, added to a 32-bit accumulator of type `T`.
pub fn dot<T: Integer>(width: u32, [a_signed, b_signed]: [bool; 2], options: Options) -> Operation {
    let clamp = options.clamp;
    let extend = move |field: i64, signed| if signed { field << (64 - width) >> (64 - width) } else { field };
    op3(move |a, b, c: T| {
        fit::<T>(pairwise(a, b, width, |a, b| extend(a, a_signed) * extend(b, b_signed)) + c.into(), clamp)
    })
    .saturating()
}

fn bitwise(name: &str, options: Options) -> Option<Operation> {
    let position = |count: u32| if count == 32 { u32::MAX } else { count };
    let ones_below = |mask: u32, lanes: u32| (u64::from(mask) & ((1 << lanes.min(32)) - 1)).count_ones();
    let table = options.truth_table;
    Some(match name {
        "mov_b16" => op1(|a: u16| a),
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => op1(|a: u32| a),
        "mov_b64" => op1(|a: u64| a),
        "cndmask_b16" => op3(|a: u16, b: u16, pick: Flag| if pick.0 { b } else { a }),
        "cndmask_b32" => op3(|a: u32, b: u32, pick: Flag| if pick.0 { b } else { a }),
        "not_b16" => op1(|a: u16| !a),
        "and_b16" => op2(|a: u16, b: u16| a & b),
        "or_b16" => op2(|a: u16, b: u16| a | b),
        "xor_b16" => op2(|a: u16, b: u16| a ^ b),
        "not_b32" => op1(|a: u32| !a),
        "and_b32" => op2(|a: u32, b: u32| a & b),
        "or_b32" => op2(|a: u32, b: u32| a | b),
        "xor_b32" => op2(|a: u32, b: u32| a ^ b),
        "xnor_b32" => op2(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => op3(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => op3(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => op3(|a: u32, b: u32, c: u32| a & b | c),
        "bfi_b32" => op3(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        "bitop3_b16" => {
            op3(move |a: u16, b: u16, c: u16| apply_truth_table(table, a.into(), b.into(), c.into()) as u16)
        }
        "bitop3_b32" => op3(move |a, b, c| apply_truth_table(table, a, b, c)),
        "bfrev_b32" => op1(u32::reverse_bits),
        "bcnt_u32_b32" => op2(|a: u32, b: u32| b.wrapping_add(a.count_ones())),
        "clz_i32_u32" => op1(move |a: u32| position(a.leading_zeros())),
        "ctz_i32_b32" => op1(move |a: u32| position(a.trailing_zeros())),
        "cls_i32" => op1(move |a: i32| position((a ^ a >> 31).leading_zeros())),
        "mbcnt_lo_u32_b32" => op3(move |a: u32, b: u32, lane: LaneId| b.wrapping_add(ones_below(a, lane.0))),
        "mbcnt_hi_u32_b32" => {
            op3(move |a: u32, b: u32, lane: LaneId| b.wrapping_add(ones_below(a, lane.0.saturating_sub(32))))
        }
        "perm_b32" => op3(|high, low, selectors: u32| {
            u32::from_le_bytes(selectors.to_le_bytes().map(|selector| select_byte(join(high, low), selector)))
        }),
        _ => return None,
    })
}

fn shift(name: &str) -> Option<Operation> {
    let ones = |count: u32| (1u32 << (count & 31)) - 1;
    Some(match name {
        "lshlrev_b16" => op2(|by: u16, a: u16| a << (by & 15)),
        "lshrrev_b16" => op2(|by: u16, a: u16| a >> (by & 15)),
        "ashrrev_i16" => op2(|by: u16, a: i16| a >> (by & 15)),
        "lshlrev_b32" => op2(|by: u32, a: u32| a << (by & 31)),
        "lshrrev_b32" => op2(|by: u32, a: u32| a >> (by & 31)),
        "ashrrev_i32" => op2(|by: u32, a: i32| a >> (by & 31)),
        "lshlrev_b64" => op2(|by: u32, a: u64| a << (by & 63)),
        "lshrrev_b64" => op2(|by: u32, a: u64| a >> (by & 63)),
        "ashrrev_i64" => op2(|by: u32, a: i64| a >> (by & 63)),
        "lshl_or_b32" => op3(|a: u32, by: u32, c: u32| a << (by & 31) | c),
        "lshl_add_u32" => op3(|a: u32, by: u32, c: u32| c.wrapping_add(a << (by & 31))),
        "add_lshl_u32" => op3(|a: u32, b: u32, by: u32| a.wrapping_add(b) << (by & 31)),
        // The hardware shifts by 0 to 4, and takes larger amounts as 0.
        "lshl_add_u64" => {
            op3(|a: u64, by: u32, c: u64| c.wrapping_add(if by & 7 > 4 { a } else { a << (by & 7) }))
        }
        "alignbit_b32" => op3(|high, low, by: u32| (join(high, low) >> (by & 31)) as u32),
        "alignbyte_b32" => op3(|high, low, by: u32| (join(high, low) >> (8 * (by & 3))) as u32),
        "bfm_b32" => op2(move |width, at: u32| ones(width) << (at & 31)),
        "bfe_u32" => op3(move |a: u32, at: u32, width| a >> (at & 31) & ones(width)),
        "bfe_i32" => op3(|a: i32, at: u32, width: u32| match 32 - (width & 31) {
            32 => 0,
            unused => a >> (at & 31) << unused >> unused,
        }),
        "ashr_pk_i8_i32" => op3(|a: i32, b: i32, by: u32| {
            u16::from_le_bytes([a, b].map(|x| (x >> (by & 31)).clamp(-128, 127) as u8))
        }),
        "ashr_pk_u8_i32" => op3(|a: i32, b: i32, by: u32| {
            u16::from_le_bytes([a, b].map(|x| (x >> (by & 31)).clamp(0, 255) as u8))
        }),
        _ => return None,
    })
}

fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The function of three bits whose truth table is `table`, applied to each bit position.
fn apply_truth_table(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let literal = |word: u32, wanted: u8| if wanted != 0 { word } else { !word };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |sum, row| sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
}

/// One byte of `v_perm_b32`: a byte of `bytes`, the sign of one of its halfwords, or a constant.
fn select_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    }
}
