//! What the vector floating-point instructions compute, as tables from a mnemonic to the function of one lane.
//!
//! Each is computed in `f64` and rounded to its format, as [`crate::float`] explains. So the approximate
//! instructions, such as `v_rcp` and `v_sin`, are more exact here than on a GPU.

use super::lane::{Denormals, F16, F32, F64, Float, Operation, op1, op2, op3, op4};
use super::{Options, division};
use crate::float::{Format, add_to_odd, cos_turns, max_num, min_num, sin_turns};
use crate::float8::{Format8, Narrowing, Variant};

/// The operation called `name`, which lacks its `v_`.
pub fn operation(name: &str, options: Options) -> Option<Operation> {
    let by_type = || match name.rsplit_once('_')? {
        (stem, "f16") => arithmetic::<16>(stem, options),
        (stem, "f32") => arithmetic::<32>(stem, options),
        (stem, "f64") => arithmetic::<64>(stem, options),
        _ => None,
    };
    let narrowing = Narrowing { random: None, saturates: options.mode.saturates() };
    conversion(name)
        .or_else(|| packing(name, narrowing))
        .or_else(|| dot(name))
        .or_else(|| float8_dot(name, options.float8))
        .or_else(by_type)
        .or_else(|| float8_conversion(name, options.float8, narrowing))
}

/// The operations that exist for every width.
fn arithmetic<const B: u32>(stem: &str, options: Options) -> Option<Operation> {
    let format = Float::<B>::FORMAT;
    let fma = |a: Float<B>, b: Float<B>, c: Float<B>| Float::<B>(Float::<B>::FORMAT.fma(a.0, b.0, c.0));
    Some(match stem {
        "add" => op2(|a: Float<B>, b: Float<B>| Float::<B>::of(a.get() + b.get())),
        "sub" => op2(|a: Float<B>, b: Float<B>| Float::<B>::of(a.get() - b.get())),
        "subrev" => op2(|a: Float<B>, b: Float<B>| Float::<B>::of(b.get() - a.get())),
        "mul" => op2(|a: Float<B>, b: Float<B>| Float::<B>::of(a.get() * b.get())),
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy" => op3(fma),
        "mad" | "mac" | "madak" | "madmk" | "mad_legacy" => {
            // In single precision `legacy` is DirectX 9's rule, by which zero times anything is zero.
            let zero_wins = stem == "mad_legacy" && B == 32;
            op3(move |a: Float<B>, b: Float<B>, c: Float<B>| {
                let is_zero = zero_wins && (a.get() == 0.0 || b.get() == 0.0);
                let product = if is_zero { 0 } else { format.flush(format.encode(a.get() * b.get())) };
                Float::<B>::of(format.decode(product) + c.get())
            })
            .with(Denormals::Flushed)
        }
        "mul_dx9_zero" => op2(|a: Float<B>, b: Float<B>| {
            Float::<B>::of(if a.get() == 0.0 || b.get() == 0.0 { 0.0 } else { a.get() * b.get() })
        }),
        "fma_dx9_zero" | "fmac_dx9_zero" => {
            op3(
                move |a: Float<B>, b: Float<B>, c| {
                    if a.get() == 0.0 || b.get() == 0.0 { c } else { fma(a, b, c) }
                },
            )
        }

        "floor" => unary::<B>(libm::floor),
        "ceil" => unary::<B>(libm::ceil),
        "trunc" => unary::<B>(libm::trunc),
        "rndne" => unary::<B>(libm::rint),
        "fract" => op1(move |a: Float<B>| {
            let fraction = Float::<B>::of(a.get() - libm::floor(a.get()));
            // The fraction of a tiny negative number rounds up to 1, and must stay just below.
            if fraction.get() == 1.0 { Float::<B>(fraction.0 - 1) } else { fraction }
        }),
        "frexp_mant" => unary::<B>(|a| libm::frexp(a).0),
        "frexp_exp_i32" => op1(|a: Float<B>| libm::frexp(a.get()).1),
        "frexp_exp_i16" => op1(|a: Float<B>| libm::frexp(a.get()).1 as i16),
        "ldexp" if B == 16 => op2(|a: F16, by: i16| F16::of(libm::scalbn(a.get(), by.into()))),
        "ldexp" => op2(|a: Float<B>, by: i32| Float::<B>::of(libm::scalbn(a.get(), by))),

        "rcp" | "rcp_iflag" => transcendental::<B>(|a| 1.0 / a),
        "rsq" => transcendental::<B>(|a| 1.0 / a.sqrt()),
        "sqrt" => transcendental::<B>(f64::sqrt),
        "exp" => transcendental::<B>(libm::exp2),
        "log" => transcendental::<B>(libm::log2),
        "sin" => unary::<B>(sin_turns),
        "cos" => unary::<B>(cos_turns),
        "trig_preop" => op2(division::two_over_pi_segment),

        "cubeid" => op3(|x: F32, y: F32, z: F32| F32::of(cube([x, y, z])[0])),
        "cubesc" => op3(|x: F32, y: F32, z: F32| F32::of(cube([x, y, z])[1])),
        "cubetc" => op3(|x: F32, y: F32, z: F32| F32::of(cube([x, y, z])[2])),
        "cubema" => op3(|x: F32, y: F32, z: F32| F32::of(cube([x, y, z])[3])),

        "div_scale" => op3(division::scale::<B>),
        "div_fmas" => op4(division::fmas::<B>).with(Denormals::Kept),
        "div_fixup" => op3(division::fixup::<B>).with_pole(),
        _ => return extremum::<B>(stem, options),
    })
}

/// The face of a cube map that a direction hits, the two coordinates on it, and twice the major axis.
fn cube(direction: [F32; 3]) -> [f64; 4] {
    let [x, y, z] = direction.map(F32::get);
    let toward = |axis: f64, positive: f64, negative: f64| if axis < 0.0 { negative } else { positive };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        [toward(z, 4.0, 5.0), toward(z, x, -x), -y, 2.0 * z]
    } else if y.abs() >= x.abs() {
        [toward(y, 2.0, 3.0), x, toward(y, z, -z), 2.0 * y]
    } else {
        [toward(x, 0.0, 1.0), toward(x, -z, z), -y, 2.0 * x]
    }
}

fn unary<const B: u32>(f: fn(f64) -> f64) -> Operation {
    op1(move |a: Float<B>| Float::<B>::of(f(a.get())))
}

/// The single-precision forms know no subnormals, whatever the mode.
fn transcendental<const B: u32>(f: fn(f64) -> f64) -> Operation {
    unary::<B>(f).with(if B == 32 { Denormals::Flushed } else { Denormals::ByMode }).with_pole()
}

/// The minimum, maximum and median instructions.
fn extremum<const B: u32>(stem: &str, options: Options) -> Option<Operation> {
    const SIGNALING: u32 = 0b01;
    const ANY_NAN: u32 = 0b11;
    // The classes of input that make the result a NaN instead of losing to the other input.
    let propagated = if stem.contains("imum") {
        ANY_NAN
    } else if options.mode.ieee() {
        SIGNALING
    } else {
        0
    };
    let picking = |pick: fn(f64, f64) -> f64| {
        move |a: Float<B>, b: Float<B>| {
            let classes = Float::<B>::FORMAT.class(a.0) | Float::<B>::FORMAT.class(b.0);
            Float::<B>::of(if classes & propagated != 0 { f64::NAN } else { pick(a.get(), b.get()) })
        }
    };
    let min = picking(min_num);
    let max = picking(max_num);
    let (first, second) = match stem {
        "min" | "minimum" => return Some(op2(min)),
        "max" | "maximum" => return Some(op2(max)),
        "med3" => {
            return Some(op3(move |a: Float<B>, b: Float<B>, c: Float<B>| {
                let has_nan = [a, b, c].iter().any(|x| x.get().is_nan());
                if has_nan { min(min(a, b), c) } else { max(min(a, b), min(max(a, b), c)) }
            }));
        }
        "min3" | "minimum3" => (min, min),
        "max3" | "maximum3" => (max, max),
        "minmax" | "minimummaximum" => (min, max),
        "maxmin" | "maximumminimum" => (max, min),
        _ => return None,
    };
    Some(op3(move |a, b, c| second(first(a, b), c)))
}

/// Rust's `as` converts to an integer as the hardware does: toward zero, saturating, and NaN to 0.
fn conversion(name: &str) -> Option<Operation> {
    let byte = |n: u32| op1(move |a: u32| F32::of((a >> (8 * n) & 0xff).into()));
    Some(match name.strip_prefix("cvt_")? {
        "f16_f32" => op1(|a: F32| F16::of(a.get())),
        "f32_f16" => op1(|a: F16| F32::of(a.get())),
        "f32_f64" => op1(|a: F64| F32::of(a.get())),
        "f64_f32" => op1(|a: F32| F64::of(a.get())),
        "f32_bf16" => op1(|a: u16| u32::from(a) << 16),
        "f16_i16" => op1(|a: i16| F16::of(a.into())),
        "f16_u16" => op1(|a: u16| F16::of(a.into())),
        "f32_i32" => op1(|a: i32| F32::of(a.into())),
        "f32_u32" => op1(|a: u32| F32::of(a.into())),
        "f64_i32" => op1(|a: i32| F64::of(a.into())),
        "f64_u32" => op1(|a: u32| F64::of(a.into())),
        "i16_f16" => op1(|a: F16| a.get() as i16),
        "u16_f16" => op1(|a: F16| a.get() as u16),
        "i32_f32" => op1(|a: F32| a.get() as i32),
        "u32_f32" => op1(|a: F32| a.get() as u32),
        "i32_f64" => op1(|a: F64| a.get() as i32),
        "u32_f64" => op1(|a: F64| a.get() as u32),
        "floor_i32_f32" => op1(|a: F32| libm::floor(a.get()) as i32),
        "nearest_i32_f32" => op1(|a: F32| libm::floor(a.get() + 0.5) as i32),
        "norm_i16_f16" => op1(|a: F16| signed_norm(a.get()) as u16),
        "norm_u16_f16" => op1(|a: F16| unsigned_norm(a.get()) as u16),
        "off_f32_i4" => op1(|a: i32| F32::of(f64::from(a << 28 >> 28) / 16.0)),
        "f32_ubyte0" => byte(0),
        "f32_ubyte1" => byte(1),
        "f32_ubyte2" => byte(2),
        "f32_ubyte3" => byte(3),
        _ => return None,
    })
}

fn float8_conversion(name: &str, variant: Variant, narrowing: Narrowing) -> Option<Operation> {
    let (stem, from) = name.rsplit_once('_')?;
    let (stem, to) = stem.rsplit_once('_')?;
    let format = Format8::named(from, variant).or(Format8::named(to, variant))?;
    let widen = move |byte: u16| F32::of(format.decode(byte as u8));
    let narrow = move |a: F32| u16::from(format.encode_with(a.get(), narrowing));
    Some(match (stem, to, from) {
        ("cvt", "f32", _) => op1(widen),
        ("cvt_pk", "f32", _) => op1(move |pair: u16| widen(pair).0 | widen(pair >> 8).0 << 32),
        ("cvt_pk", _, "f32") => op2(move |low, high| narrow(low) | narrow(high) << 8),
        _ => return None,
    })
}

fn signed_norm(value: f64) -> u64 {
    u64::from(libm::rint(value.clamp(-1.0, 1.0) * 32767.0) as i16 as u16)
}

fn unsigned_norm(value: f64) -> u64 {
    u64::from(libm::rint(value * 65535.0) as u16)
}

fn packing(name: &str, narrowing: Narrowing) -> Option<Operation> {
    fn pair<const B: u32>(half: impl Fn(f64) -> u64 + 'static) -> Operation {
        op2(move |low: Float<B>, high: Float<B>| (half(low.get()) | half(high.get()) << 16) as u32)
    }
    Some(match name {
        "pack_b32_f16" => op2(|low: F16, high: F16| (low.0 | high.0 << 16) as u32),
        "cvt_pk_f16_f32" => pair::<32>(move |a| Format::F16.encode_with(a, narrowing)),
        "cvt_pk_bf16_f32" => pair::<32>(move |a| Format::Bf16.encode_with(a, narrowing)),
        "cvt_pk_rtz_f16_f32" => pair::<32>(|a| Format::F16.encode_toward_zero(a)),
        "cvt_pk_i16_f32" => pair::<32>(|a| (a as i16 as u16).into()),
        "cvt_pk_u16_f32" => pair::<32>(|a| (a as u16).into()),
        "cvt_pk_norm_i16_f32" => pair::<32>(signed_norm),
        "cvt_pk_norm_u16_f32" => pair::<32>(unsigned_norm),
        "cvt_pk_norm_i16_f16" => pair::<16>(signed_norm),
        "cvt_pk_norm_u16_f16" => pair::<16>(unsigned_norm),
        "cvt_pk_u8_f32" => op3(|a: F32, byte: u32, word: u32| {
            let at = 8 * (byte & 3);
            word & !(0xff << at) | u32::from(libm::rint(a.get()) as u8) << at
        }),
        _ => return None,
    })
}

fn dot(name: &str) -> Option<Operation> {
    fn sum(format: Format, a: u32, b: u32, c: f64) -> f64 {
        let product = |at: u32| format.decode((a >> at).into()) * format.decode((b >> at).into());
        add_to_odd(product(0) + product(16), c)
    }
    Some(match name {
        "dot2_f32_f16" | "dot2acc_f32_f16" => op3(|a, b, c: F32| F32::of(sum(Format::F16, a, b, c.get()))),
        "dot2_f32_bf16" | "dot2c_f32_bf16" => op3(|a, b, c: F32| F32::of(sum(Format::Bf16, a, b, c.get()))),
        "dot2_f16_f16" => op3(|a, b, c: F16| F16::of(sum(Format::F16, a, b, c.get()))),
        "dot2_bf16_bf16" => op3(|a, b, c: u16| {
            Format::Bf16.encode(sum(Format::Bf16, a, b, Format::Bf16.decode(c.into()))) as u16
        }),
        _ => return None,
    })
}

fn float8_dot(name: &str, variant: Variant) -> Option<Operation> {
    let (first, second) = name.strip_prefix("dot4_f32_")?.split_once('_')?;
    let first = Format8::named(first, variant)?;
    let second = Format8::named(second, variant)?;
    Some(op3(move |a: u32, b: u32, c: F32| {
        let product = |at: u32| first.decode((a >> at) as u8) * second.decode((b >> at) as u8);
        F32::of(add_to_odd(product(0) + product(8) + product(16) + product(24), c.get()))
    }))
}

/// How a multiply-add rounds.
#[derive(Clone, Copy)]
pub enum Rounding {
    /// Only the sum.
    Fused,
    /// The product, and then the sum.
    Twice,
}

/// `v_fma_mix*` and `v_mad_mix*`, once every input has been widened to single precision. The sum is rounded to
/// single precision even if `to_result` then makes a half of it.
pub fn mixed_fma<const B: u32>(
    rounding: Rounding,
    to_result: impl Fn(f64) -> Float<B> + 'static,
) -> Operation {
    let operation = op3(move |a: F32, b: F32, c: F32| {
        let product = a.get() * b.get();
        let sum = match rounding {
            Rounding::Fused => add_to_odd(product, c.get()),
            Rounding::Twice => F32::of(product).get() + c.get(),
        };
        to_result(F32::of(sum).get())
    });
    match rounding {
        Rounding::Fused => operation,
        Rounding::Twice => operation.with(Denormals::Flushed),
    }
}
