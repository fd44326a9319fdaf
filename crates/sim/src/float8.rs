//! The 8-bit floats, E4M3 (`fp8`) and E5M2 (`bf8`), each in two encodings: that of the Open Compute Project
//! (OCP), and gfx942's FNUZ, which has no infinities and no negative zero.
//!
//! They are not among the [`Format`](crate::float::Format)s, since only one of them has IEEE's special values.

use wavelift_ir::Float8;
use wavelift_isa::{Features, Target};

const SIGN: u8 = 0x80;

/// How a byte stands for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format8 {
    fraction_bits: i32,
    bias: i32,
    /// The bits of the largest finite value.
    largest: u8,
    infinity: Option<u8>,
    /// The NaN that a conversion gives. In the FNUZ formats it takes the place of -0.
    nan: u8,
}

/// Which pair of 8-bit formats a processor has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Ocp,
    Fnuz,
}

impl Variant {
    pub fn of(target: Target) -> Self {
        if target.supports(Features::FP8_FNUZ) { Variant::Fnuz } else { Variant::Ocp }
    }
}

impl Format8 {
    pub fn new(kind: Float8, variant: Variant) -> Self {
        #[rustfmt::skip]
        let (fraction_bits, bias, largest, infinity, nan) = match (kind, variant) {
            (Float8::Fp8, Variant::Ocp)  => (3,  7, 0x7e, None,       0x7f),
            (Float8::Bf8, Variant::Ocp)  => (2, 15, 0x7b, Some(0x7c), 0x7e),
            (Float8::Fp8, Variant::Fnuz) => (3,  8, 0x7f, None,       SIGN),
            (Float8::Bf8, Variant::Fnuz) => (2, 16, 0x7f, None,       SIGN),
        };
        Self { fraction_bits, bias, largest, infinity, nan }
    }

    /// The format that a mnemonic calls `name`.
    pub fn named(name: &str, variant: Variant) -> Option<Self> {
        match name {
            "fp8" => Some(Self::new(Float8::Fp8, variant)),
            "bf8" => Some(Self::new(Float8::Bf8, variant)),
            _ => None,
        }
    }

    /// The exact value of `bits`.
    pub fn decode(self, bits: u8) -> f64 {
        let field = bits & !SIGN;
        let magnitude = if Some(field) == self.infinity {
            f64::INFINITY
        } else if bits == self.nan || field > self.largest {
            return f64::NAN;
        } else {
            let exponent = (i32::from(field) >> self.fraction_bits).max(1);
            let significand = i32::from(field) - ((exponent - 1) << self.fraction_bits);
            libm::scalbn(significand.into(), exponent - self.bias - self.fraction_bits)
        };
        if bits & SIGN == 0 { magnitude } else { -magnitude }
    }

    /// `value` rounded to nearest, ties to even. One that is too large becomes infinity, or failing that NaN.
    pub fn encode(self, value: f64) -> u8 {
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        let exponent = libm::ilogb(value).clamp(1 - self.bias, self.bias + 2);
        let significand = libm::rint(libm::scalbn(value.abs(), self.fraction_bits - exponent));
        // The significand's leading one, or its carry, adds itself to the exponent field.
        let field = f64::from((exponent + self.bias - 1) << self.fraction_bits) + significand;
        if value.is_nan() {
            self.nan
        } else if field > self.largest.into() {
            self.infinity.map_or(self.nan, |infinity| sign | infinity)
        } else if field == 0.0 && self.nan == SIGN {
            // FNUZ has no negative zero.
            0
        } else {
            sign | field as u8
        }
    }
}
