//! What PTX's floating-point instructions compute, in `f64` and rounded as [`crate::float`] explains.
//!
//! So the `.approx` instructions are more exact here than on a GPU. Of the directed roundings, only those to a
//! whole number are known.

use std::cmp::Ordering;

use super::decode::Arithmetic;
use super::mnemonic::{Mnemonic, Type};
use super::program::Formula;
use crate::float::{Format, max_num, min_num};

/// A result that only remains to be rounded to the format.
type Exact = fn([f64; 3], Format) -> f64;

/// How one instruction reads and writes numbers.
#[derive(Clone, Copy)]
struct Mode {
    format: Format,
    flushes: bool,
    saturates: bool,
}

impl Mode {
    fn flushed(self, word: u64) -> u64 {
        let bits = word & Type::unsigned(self.format.bits()).mask();
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    fn read(self, word: u64) -> f64 {
        self.format.decode(self.flushed(word))
    }

    /// In all but `double`, a NaN result has every bit set but its sign.
    fn write(self, number: f64) -> u64 {
        let number = if self.saturates { min_num(max_num(number, 0.0), 1.0) } else { number };
        if number.is_nan() && self.format != Format::F64 {
            return self.format.sign() - 1;
        }
        self.flushed(self.format.encode(number))
    }
}

pub(super) fn arithmetic(mnemonic: &mut Mnemonic, ty: Type) -> Option<Arithmetic> {
    let format = ty.format?;
    let mode = Mode { format, flushes: mnemonic.take("ftz"), saturates: mnemonic.take("sat") };
    let rounding = mnemonic.take_one_of(&["rn", "approx", "full"]);
    let keeps_nan = matches!(mnemonic.name, "min" | "max") && mnemonic.take("NaN");
    let (count, function): (usize, Exact) = match (mnemonic.name, rounding) {
        ("add", None | Some("rn")) => (2, |[a, b, _], _| a + b),
        ("sub", None | Some("rn")) => (2, |[a, b, _], _| a - b),
        ("mul", None | Some("rn")) => (2, |[a, b, _], _| a * b),
        ("fma" | "mad", Some("rn")) => (3, |numbers, format| {
            let [a, b, c] = numbers.map(|number| format.encode(number));
            format.decode(format.fma(a, b, c))
        }),
        ("div", Some(_)) => (2, |[a, b, _], _| a / b),
        ("rcp", Some("rn" | "approx")) => (1, |[a, ..], _| 1.0 / a),
        ("sqrt", Some("rn" | "approx")) => (1, |[a, ..], _| libm::sqrt(a)),
        ("rsqrt", Some("approx")) => (1, |[a, ..], _| 1.0 / libm::sqrt(a)),
        ("ex2", Some("approx")) => (1, |[a, ..], _| libm::exp2(a)),
        ("lg2", Some("approx")) => (1, |[a, ..], _| libm::log2(a)),
        ("sin", Some("approx")) => (1, |[a, ..], _| libm::sin(a)),
        ("cos", Some("approx")) => (1, |[a, ..], _| libm::cos(a)),
        ("tanh", Some("approx")) => (1, |[a, ..], _| libm::tanh(a)),
        ("neg", None) => (1, |[a, ..], _| -a),
        ("abs", None) => (1, |[a, ..], _| a.abs()),
        ("min", None) => (2, |[a, b, _], _| min_num(a, b)),
        ("max", None) => (2, |[a, b, _], _| max_num(a, b)),
        ("copysign", None) => {
            let sign = format.sign();
            return Some(Arithmetic(Box::new(move |[signed, size, ..]| signed & sign | size & !sign), 2, ty));
        }
        _ => return None,
    };
    // A packed type such as `f16x2` has a second element at bit 16.
    let element = move |words: [u64; 4], start: u32| {
        let numbers = [0, 1, 2].map(|index| mode.read(words[index] >> start));
        let is_nan = keeps_nan && numbers.iter().any(|number| number.is_nan());
        mode.write(if is_nan { f64::NAN } else { function(numbers, format) }) << start
    };
    let is_pair = ty.bits != format.bits();
    let formula =
        move |words| if is_pair { element(words, 0) | element(words, 16) } else { element(words, 0) };
    Some(Arithmetic(Box::new(formula), count, ty))
}

/// The format of `ty`, if it is one float and not a pair.
fn single(ty: Type) -> Option<Format> {
    ty.format.filter(|format| format.bits() == ty.bits)
}

pub(super) fn comparison(mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    let mode = Mode { format: single(ty)?, flushes: mnemonic.take("ftz"), saturates: false };
    let name = mnemonic.take_first()?;
    let holds: fn(Ordering) -> bool = match name {
        "eq" | "equ" => Ordering::is_eq,
        "ne" | "neu" => Ordering::is_ne,
        "lt" | "ltu" => Ordering::is_lt,
        "le" | "leu" => Ordering::is_le,
        "gt" | "gtu" => Ordering::is_gt,
        "ge" | "geu" => Ordering::is_ge,
        "num" => |_| true,
        "nan" => |_| false,
        _ => return None,
    };
    let if_unordered = name == "nan" || name.ends_with('u');
    Some(Box::new(move |[a, b, ..]| {
        mode.read(a).partial_cmp(&mode.read(b)).map_or(if_unordered, holds).into()
    }))
}

/// A `cvt` from or to a floating-point type.
pub(super) fn conversion(mnemonic: &mut Mnemonic, to: Type, from: Type) -> Option<Arithmetic> {
    let flushes = mnemonic.take("ftz");
    let saturates = mnemonic.take("sat");
    let is_nearest = mnemonic.take("rn");
    let mode = |format| Mode { format, flushes: flushes && format == Format::F32, saturates };
    let to_whole = mnemonic.take_with::<fn(f64) -> f64>(|modifier| match modifier {
        "rni" => Some(libm::rint),
        "rzi" => Some(libm::trunc),
        "rmi" => Some(libm::floor),
        "rpi" => Some(libm::ceil),
        _ => None,
    });
    let formula: Formula = match (to.format.map(mode), single(from).map(mode)) {
        (Some(result), None) if is_nearest && from.format.is_none() && single(to).is_some() => {
            Box::new(move |[word, ..]| {
                let number = from.number(word);
                let rounded = result.format.of_integer(number < 0, number.unsigned_abs());
                result.write(result.format.decode(rounded))
            })
        }
        (None, Some(source)) => {
            let to_whole = to_whole?;
            let top_bit = to.extend(1 << (to.bits - 1));
            let of_nan = if from.bits == 64 || to.bits == 64 { top_bit } else { 0 };
            Box::new(move |[word, ..]| match to_whole(source.read(word)) {
                whole if whole.is_nan() => of_nan,
                whole => to.saturate(whole as i128),
            })
        }
        (Some(result), Some(source)) if single(to).is_none() => {
            let pair = move |[high, low, ..]: [u64; 4]| {
                result.write(source.read(high)) << 16 | result.write(source.read(low))
            };
            return if is_nearest { Some(Arithmetic(Box::new(pair), 2, from)) } else { None };
        }
        (Some(result), Some(source)) if is_nearest || to.bits >= from.bits => {
            let to_whole = to_whole.unwrap_or(|number| number);
            Box::new(move |[word, ..]| result.write(to_whole(source.read(word))))
        }
        _ => return None,
    };
    Some(Arithmetic(formula, 1, from))
}

/// `atom.add`. On a `float` in global memory it flushes denormals.
pub(super) fn atomic(mnemonic: &mut Mnemonic, ty: Type, sources: usize) -> Option<Formula> {
    let format = single(ty)?;
    if !mnemonic.take("add") || sources != 1 {
        return None;
    }
    mnemonic.take("noftz");
    Some(Box::new(move |[old, addend, _, is_global]| {
        let mode = Mode { format, flushes: format == Format::F32 && is_global != 0, saturates: false };
        mode.write(mode.read(old) + mode.read(addend))
    }))
}
