//! What PTX's `cvt` computes, between integers, floats, pairs of floats, `tf32` and the 8-bit floats.

use wavelift_ir::Float8;

use super::decode::{Arithmetic, WORD};
use super::fp::{Clamp, Mode};
use super::mnemonic::{Mnemonic, Type};
use super::program::Formula;
use super::rounding::Rounding;
use crate::float::Format;
use crate::float8::{Format8, Variant};

/// The low bits of a `float` that a `tf32` lacks.
pub(super) const TF32_UNUSED: u64 = 0x1fff;

const FLOAT: Type = Type { bits: 32, is_signed: false, format: Some(Format::F32) };

/// The 8-bit format of this name, and its largest finite value.
pub(super) fn float8(name: &str) -> Option<(Format8, f64)> {
    match name {
        "e4m3" => Some((Format8::new(Float8::Fp8, Variant::Ocp), 448.0)),
        "e5m2" => Some((Format8::new(Float8::Bf8, Variant::Ocp), 57344.0)),
        _ => None,
    }
}

pub(super) fn decode(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    if mnemonic.take("pack") {
        return pack(mnemonic);
    }
    if mnemonic.take("tf32") {
        return Some(Arithmetic(to_tf32(mnemonic)?, 1, FLOAT));
    }
    if let Some((format, largest)) = mnemonic.take_with(|modifier| float8(modifier.strip_suffix("x2")?)) {
        return float8_pair(mnemonic, format, largest);
    }
    let to = mnemonic.take_type()?;
    let from = mnemonic.take_type()?;
    let formula: Formula = match (to.format, from.format) {
        (Some(_), Some(_)) => return between_floats(mnemonic, to, from),
        (Some(_), None) => {
            let rounding = Rounding::take(mnemonic)?;
            let mode = mode(mnemonic, to.single_format()?, rounding);
            Box::new(move |[word, ..]| {
                mode.write(mode.format.decode(rounding.of_integer(mode.format, from.number(word))))
            })
        }
        (None, Some(_)) => {
            let rounding = Rounding::take_to_whole(mnemonic)?;
            // It always saturates.
            mnemonic.take("sat");
            let source = flushing(from.single_format()?, mnemonic.take("ftz"));
            let of_nan = if from.bits == 64 || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
            Box::new(move |[word, ..]| match rounding.to_whole(source.read(word)) {
                whole if whole.is_nan() => of_nan,
                whole => to.saturate(whole as i128),
            })
        }
        // The registers may be wider than the types.
        (None, None) if mnemonic.take("sat") => Box::new(move |[word, ..]| to.saturate(from.number(word))),
        (None, None) => Box::new(move |[word, ..]| to.extend(from.extend(word))),
    };
    Some(Arithmetic(formula, 1, from))
}

/// In a conversion, `.ftz` concerns only `float`.
fn flushing(format: Format, has_ftz: bool) -> Mode {
    Mode { flushes: has_ftz && format == Format::F32, ..Mode::plain(format) }
}

fn mode(mnemonic: &mut Mnemonic, format: Format, rounding: Rounding) -> Mode {
    Mode { rounding, clamp: Clamp::take(mnemonic), ..flushing(format, mnemonic.take("ftz")) }
}

fn between_floats(mnemonic: &mut Mnemonic, to: Type, from: Type) -> Option<Arithmetic> {
    let format = to.format?;
    let has_ftz = mnemonic.take("ftz");
    let source = flushing(from.single_format()?, has_ftz);
    let to_whole = if format == source.format { Rounding::take_to_whole(mnemonic) } else { None };
    let is_narrowing = format.bits() < from.bits;
    let rounding = Rounding::take(mnemonic).or((!is_narrowing).then_some(Rounding::Nearest))?;
    let result = Mode { rounding, clamp: Clamp::take(mnemonic), ..flushing(format, has_ftz) };
    let limit = if mnemonic.take("satfinite") { format.decode(format.infinity() - 1) } else { f64::INFINITY };
    let element = move |word| {
        let number = source.read(word).clamp(-limit, limit);
        result.write(to_whole.map_or(number, |rounding| rounding.to_whole(number)))
    };
    Some(match to.single_format() {
        Some(_) => Arithmetic(Box::new(move |[word, ..]| element(word)), 1, from),
        None if to.bits == 32 => {
            Arithmetic(Box::new(move |[high, low, ..]| element(high) << 16 | element(low)), 2, from)
        }
        None => return None,
    })
}

/// A `tf32` is a `float` with a shorter fraction, so rounding is a sum on its bits.
fn to_tf32(mnemonic: &mut Mnemonic) -> Option<Formula> {
    mnemonic.take_one_of(&["f32"])?;
    let half = TF32_UNUSED.div_ceil(2);
    let [if_even, if_odd] = match mnemonic.take_one_of(&["rna", "rn", "rz"])? {
        "rna" => [half, half],
        "rn" => [half - 1, half],
        _ => [0, 0],
    };
    let clamp = if mnemonic.take("relu") { Clamp::Positive } else { Clamp::None };
    let mode = Mode { clamp, ..Mode::plain(Format::F32) };
    let limit = Format::F32.infinity() - u64::from(mnemonic.take("satfinite"));
    Some(Box::new(move |[word, ..]| {
        let number = mode.read(word);
        let bits = mode.write(number);
        if number.is_nan() {
            return bits & !TF32_UNUSED;
        }
        let sign = bits & Format::F32.sign();
        let bias = if bits & (TF32_UNUSED + 1) == 0 { if_even } else { if_odd };
        sign | (bits - sign + bias).min(limit) & !TF32_UNUSED
    }))
}

/// To or from a pair of 8-bit floats. Only the conversions to them have `.satfinite`, which they must.
fn float8_pair(mnemonic: &mut Mnemonic, format: Format8, largest: f64) -> Option<Arithmetic> {
    const NAN: u64 = 0x7f;
    mnemonic.take_one_of(&["rn"])?;
    let clamp = if mnemonic.take("relu") { Clamp::Positive } else { Clamp::None };
    let half = Mode { clamp, ..Mode::plain(Format::F16) };
    let is_narrowing = mnemonic.take("satfinite");
    let narrow = move |number: f64| match clamp.apply(number).clamp(-largest, largest) {
        number if number.is_nan() => NAN,
        number => format.encode(number).into(),
    };
    Some(match (mnemonic.take_one_of(&["f32", "f16x2"])?, is_narrowing) {
        ("f32", true) => {
            let element = move |word| narrow(Format::F32.decode(word));
            Arithmetic(Box::new(move |[high, low, ..]| element(high) << 8 | element(low)), 2, FLOAT)
        }
        ("f16x2", true) => {
            let element = move |word| narrow(half.read(word));
            Arithmetic(Box::new(move |[pair, ..]| element(pair >> 16) << 8 | element(pair)), 1, WORD)
        }
        ("f16x2", false) => {
            let element = move |word: u64| half.write(format.decode(word as u8));
            Arithmetic(Box::new(move |[pair, ..]| element(pair >> 8) << 16 | element(pair)), 1, WORD)
        }
        _ => return None,
    })
}

/// `cvt.pack`, which saturates two integers. If they do not fill the word, its third source stands above them.
fn pack(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    mnemonic.take_one_of(&["sat"])?;
    let name = mnemonic.take_one_of(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
    let to = Type { is_signed: name.starts_with('s'), ..Type::unsigned(name[1..].parse().ok()?) };
    mnemonic.take_one_of(&["s32"])?;
    let count = if to.bits == 16 { 2 } else { mnemonic.take_one_of(&["b32"]).map(|_| 3)? };
    let element = move |word: u64| to.saturate((word as i32).into()) & to.mask();
    let formula =
        move |[high, low, rest, _]: [u64; 4]| (rest << to.bits | element(high)) << to.bits | element(low);
    Some(Arithmetic(Box::new(formula), count, WORD))
}
