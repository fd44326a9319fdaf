//! PTX's four rounding modes.
//!
//! Rounding twice in one direction gives what rounding once does. So an operation is rounded to `f64` here, and
//! then to its own format. For the nearest value [`crate::float`] says when that is harmless.

use std::cmp::Ordering;

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use super::mnemonic::Mnemonic;
use crate::float::Format;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

fn soft(number: f64) -> Double {
    Double::from_bits(number.to_bits().into())
}

fn hard(number: Double) -> f64 {
    f64::from_bits(number.to_bits() as u64)
}

impl Rounding {
    /// Takes `.rn`, `.rz`, `.rm` or `.rp`.
    pub fn take(mnemonic: &mut Mnemonic) -> Option<Self> {
        mnemonic.take_with(Self::named)
    }

    /// Takes `.rni` or one of its like, which round to a whole number.
    pub fn take_to_whole(mnemonic: &mut Mnemonic) -> Option<Self> {
        mnemonic.take_with(|modifier| Self::named(modifier.strip_suffix('i')?))
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "rn" => Self::Nearest,
            "rz" => Self::Zero,
            "rm" => Self::Down,
            "rp" => Self::Up,
            _ => return None,
        })
    }

    /// The mode for arithmetic in software; `None` if the host's own will do.
    fn directed(self) -> Option<Round> {
        match self {
            Self::Nearest => None,
            Self::Zero => Some(Round::TowardZero),
            Self::Down => Some(Round::TowardNegative),
            Self::Up => Some(Round::TowardPositive),
        }
    }

    /// The right result, given the `nearest` one and how that compares with the exact one.
    fn correct(self, format: Format, nearest: u64, error: Option<Ordering>) -> u64 {
        let is_negative = nearest & format.sign() != 0;
        let is_too_large = error == Some(if is_negative { Ordering::Less } else { Ordering::Greater });
        let is_wrong = match self {
            Self::Nearest => false,
            Self::Zero => is_too_large,
            Self::Down => error == Some(Ordering::Greater),
            Self::Up => error == Some(Ordering::Less),
        };
        // Neighbouring magnitudes have neighbouring bits.
        match (is_wrong, is_too_large) {
            (false, _) => nearest,
            (true, true) => nearest - 1,
            (true, false) => nearest + 1,
        }
    }

    pub fn encode(self, format: Format, number: f64) -> u64 {
        let nearest = format.encode(number);
        self.correct(format, nearest, format.decode(nearest).partial_cmp(&number))
    }

    pub fn of_integer(self, format: Format, number: i128) -> u64 {
        let nearest = format.of_integer(number < 0, number.unsigned_abs());
        self.correct(format, nearest, Some((format.decode(nearest) as i128).cmp(&number)))
    }

    pub fn to_whole(self, number: f64) -> f64 {
        match self {
            Self::Nearest => libm::rint(number),
            Self::Zero => libm::trunc(number),
            Self::Down => libm::floor(number),
            Self::Up => libm::ceil(number),
        }
    }

    pub fn add(self, a: f64, b: f64) -> f64 {
        self.directed().map_or(a + b, |round| hard(soft(a).add_r(soft(b), round).value))
    }

    pub fn multiply(self, a: f64, b: f64) -> f64 {
        self.directed().map_or(a * b, |round| hard(soft(a).mul_r(soft(b), round).value))
    }

    pub fn divide(self, a: f64, b: f64) -> f64 {
        self.directed().map_or(a / b, |round| hard(soft(a).div_r(soft(b), round).value))
    }

    /// `a * b + c`, for numbers of `format`.
    pub fn fma(self, format: Format, [a, b, c]: [f64; 3]) -> f64 {
        match self.directed() {
            Some(round) => hard(soft(a).mul_add_r(soft(b), soft(c), round).value),
            None => format.decode(format.fma(format.encode(a), format.encode(b), format.encode(c))),
        }
    }

    pub fn sqrt(self, number: f64) -> f64 {
        let root = libm::sqrt(number);
        // Scaling keeps the error of a tiny root's square from underflowing.
        let scale = if number < 1.0 { 128 } else { 0 };
        let scaled = libm::scalbn(root, scale);
        let error = libm::fma(scaled, scaled, -libm::scalbn(number, 2 * scale));
        f64::from_bits(self.correct(Format::F64, root.to_bits(), error.partial_cmp(&0.0)))
    }
}
