//! What PTX's floating-point instructions compute, in `f64` and then rounded to their format.
//!
//! So the `.approx` instructions are more exact here than on a GPU, except where their definition says what is lost.

use std::cmp::Ordering;

use super::decode::Arithmetic;
use super::mnemonic::{Mnemonic, Type};
use super::program::Formula;
use super::rounding::Rounding;
use crate::float::{Format, max_num, min_num};

/// A result that only remains to be rounded to the format.
type Exact = fn([f64; 3], Mode) -> f64;

/// How one instruction reads and writes numbers.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    /// `.ftz`
    pub flushes: bool,
    pub clamp: Clamp,
}

/// The range to which a result is limited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clamp {
    None,
    /// `.sat`: from 0 to 1, and a NaN becomes 0.
    Unit,
    /// `.relu`: from 0 on, and a NaN stays.
    Positive,
}

impl Clamp {
    pub fn take(mnemonic: &mut Mnemonic) -> Self {
        match mnemonic.take_one_of(&["sat", "relu"]) {
            Some("sat") => Self::Unit,
            Some(_) => Self::Positive,
            None => Self::None,
        }
    }

    pub fn apply(self, number: f64) -> f64 {
        match self {
            Self::Unit => min_num(max_num(number, 0.0), 1.0),
            Self::Positive if !number.is_nan() => max_num(number, 0.0),
            _ => number,
        }
    }
}

impl Mode {
    pub fn plain(format: Format) -> Self {
        Self { format, rounding: Rounding::Nearest, flushes: false, clamp: Clamp::None }
    }

    fn flushed(self, word: u64) -> u64 {
        let bits = word & Type::unsigned(self.format.bits()).mask();
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    pub fn read(self, word: u64) -> f64 {
        self.format.decode(self.flushed(word))
    }

    /// In all but `double`, a NaN result has every bit set but its sign.
    pub fn write(self, number: f64) -> u64 {
        let number = self.clamp.apply(number);
        if number.is_nan() && self.format != Format::F64 {
            return self.format.sign() - 1;
        }
        self.flushed(self.rounding.encode(self.format, number))
    }

    /// The formula that applies `function` to each element of `ty`, which is this format or a pair of it.
    fn each_element(self, ty: Type, function: impl Fn([f64; 3]) -> f64 + Send + Sync + 'static) -> Formula {
        let element = move |words: [u64; 4], start: u32| {
            self.write(function([0, 1, 2].map(|index| self.read(words[index] >> start)))) << start
        };
        if ty.single_format().is_some() {
            Box::new(move |words| element(words, 0))
        } else {
            Box::new(move |words| element(words, 0) | element(words, self.format.bits()))
        }
    }
}

pub(super) fn arithmetic(mnemonic: &mut Mnemonic, ty: Type) -> Option<Arithmetic> {
    let format = ty.format?;
    let sign = format.sign();
    match mnemonic.name {
        "copysign" => {
            return Some(Arithmetic(Box::new(move |[signed, size, ..]| signed & sign | size & !sign), 2, ty));
        }
        "testp" => return Some(Arithmetic(class_test(mnemonic, ty.single_format()?)?, 1, ty)),
        "min" | "max" => return Some(Arithmetic(extremum(mnemonic, ty)?, 2, ty)),
        _ => {}
    }
    let mut mode = Mode { flushes: mnemonic.take("ftz"), ..Mode::plain(format) };
    let (count, function) = if mnemonic.take("approx") {
        approximation(mnemonic.name, mode)?
    } else if mnemonic.name == "div" && mnemonic.take("full") {
        (2, (|[a, b, _], _| a / b) as Exact)
    } else {
        let rounding = Rounding::take(mnemonic);
        mode.rounding = rounding.unwrap_or(Rounding::Nearest);
        if matches!(mnemonic.name, "add" | "sub" | "mul" | "fma" | "mad") {
            mode.clamp = Clamp::take(mnemonic);
        }
        rounded(mnemonic.name, rounding)?
    };
    Some(Arithmetic(mode.each_element(ty, move |numbers| function(numbers, mode)), count, ty))
}

/// The number of sources and the result of an instruction that IEEE 754 defines.
fn rounded(name: &str, rounding: Option<Rounding>) -> Option<(usize, Exact)> {
    Some(match (name, rounding) {
        ("add", _) => (2, |[a, b, _], mode| mode.rounding.add(a, b)),
        ("sub", _) => (2, |[a, b, _], mode| mode.rounding.add(a, -b)),
        ("mul", _) => (2, |[a, b, _], mode| mode.rounding.multiply(a, b)),
        ("fma" | "mad", Some(_)) => (3, |numbers, mode| mode.rounding.fma(mode.format, numbers)),
        ("div", Some(_)) => (2, |[a, b, _], mode| mode.rounding.divide(a, b)),
        ("rcp", Some(_)) => (1, |[a, ..], mode| mode.rounding.divide(1.0, a)),
        ("sqrt", Some(_)) => (1, |[a, ..], mode| mode.rounding.sqrt(a)),
        ("neg", None) => (1, |[a, ..], _| -a),
        ("abs", None) => (1, |[a, ..], _| a.abs()),
        _ => return None,
    })
}

/// The same for an instruction with `.approx`.
fn approximation(name: &str, mode: Mode) -> Option<(usize, Exact)> {
    // With `.ftz`, those for `double` read and write only its upper word.
    let is_gross = mode.format == Format::F64 && mode.flushes;
    fn upper_word(number: f64) -> f64 {
        f64::from_bits(number.to_bits() & u64::MAX << 32)
    }
    Some(match name {
        "rcp" if is_gross => (1, |[a, ..], _| if a.is_nan() { a } else { upper_word(1.0 / upper_word(a)) }),
        "rsqrt" if is_gross => {
            (1, |[a, ..], _| if a.is_nan() { a } else { upper_word(1.0 / libm::sqrt(upper_word(a))) })
        }
        // It multiplies by a reciprocal, which is zero if it would be denormal.
        "div" => {
            (2, |[a, b, _], _| if b.abs() > libm::scalbn(1.0, 126) { a * (0.0 / b.signum()) } else { a / b })
        }
        "rcp" => (1, |[a, ..], _| 1.0 / a),
        "sqrt" => (1, |[a, ..], _| libm::sqrt(a)),
        "rsqrt" => (1, |[a, ..], _| 1.0 / libm::sqrt(a)),
        "ex2" => (1, |[a, ..], _| libm::exp2(a)),
        "lg2" => (1, |[a, ..], _| libm::log2(a)),
        "sin" => (1, |[a, ..], _| libm::sin(a)),
        "cos" => (1, |[a, ..], _| libm::cos(a)),
        "tanh" => (1, |[a, ..], _| libm::tanh(a)),
        _ => return None,
    })
}

/// `min` and `max`. With `.xorsign.abs` they compare magnitudes, and give the sign that a product would have.
fn extremum(mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    let mode = Mode { flushes: mnemonic.take("ftz"), ..Mode::plain(ty.format?) };
    let pick = if mnemonic.name == "min" { min_num } else { max_num };
    let keeps_nan = mnemonic.take("NaN");
    let of_magnitudes = mnemonic.take("xorsign");
    if of_magnitudes && !mnemonic.take("abs") {
        return None;
    }
    Some(mode.each_element(ty, move |[a, b, _]| {
        if keeps_nan && (a.is_nan() || b.is_nan()) {
            f64::NAN
        } else if !of_magnitudes {
            pick(a, b)
        } else if a.is_sign_negative() == b.is_sign_negative() {
            pick(a.abs(), b.abs())
        } else {
            -pick(a.abs(), b.abs())
        }
    }))
}

/// `testp`, for which a zero is normal.
fn class_test(mnemonic: &mut Mnemonic, format: Format) -> Option<Formula> {
    // The bits are those of `Format::class`.
    let classes = match mnemonic.take_first()? {
        "notanumber" => 0b00_0000_0011,
        "number" => 0b11_1111_1100,
        "infinite" => 0b10_0000_0100,
        "finite" => 0b01_1111_1000,
        "normal" => 0b01_0110_1000,
        "subnormal" => 0b00_1001_0000,
        _ => return None,
    };
    Some(Box::new(move |[bits, ..]| (format.class(bits) & classes != 0).into()))
}

/// Gives one bit for each element of `ty`.
pub(super) fn comparison(name: &str, mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    let mode = Mode { flushes: mnemonic.take("ftz"), ..Mode::plain(ty.format?) };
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
    let element = move |a, b| u64::from(mode.read(a).partial_cmp(&mode.read(b)).map_or(if_unordered, holds));
    let width = mode.format.bits();
    Some(match ty.single_format() {
        Some(_) => Box::new(move |[a, b, ..]| element(a, b)),
        None => Box::new(move |[a, b, ..]| element(a, b) | element(a >> width, b >> width) << 1),
    })
}

/// What `atom` leaves in memory. On a `float` in global memory it flushes denormals.
pub(super) fn atomic(mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    let format = ty.format?;
    let is_narrow = format.bits() == 16;
    let update = match mnemonic.take_one_of(&["add", "min", "max"])? {
        "add" => |a, b| a + b,
        "min" if is_narrow => min_num,
        "max" if is_narrow => max_num,
        _ => return None,
    };
    if is_narrow {
        mnemonic.take_one_of(&["noftz"])?;
    }
    let [elsewhere, in_global] = [false, format == Format::F32].map(|flushes| {
        Mode { flushes, ..Mode::plain(format) }.each_element(ty, move |[old, b, _]| update(old, b))
    });
    Some(Box::new(move |words| if words[3] == 0 { elsewhere(words) } else { in_global(words) }))
}
