//! The 8-bit floats, E4M3 (`fp8`) and E5M2 (`bf8`), each in two encodings: that of the Open Compute Project
//! (OCP), and gfx942's FNUZ, which has no infinities and no negative zero. With them are OCP's 6- and 4-bit floats,
//! which have only finite values.
//!
//! They are not among the [`Format`](crate::float::Format)s, since only one of them has IEEE's special values.

use wavelift_ir::Float8;
use wavelift_isa::{Features, Target};

const SIGN: u8 = 0x80;

/// How a byte, or its low bits, stands for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format8 {
    /// The width of a value.
    pub bits: u32,
    fraction_bits: i32,
    bias: i32,
    /// The bits of the largest finite value.
    largest: u8,
    infinity: Option<u8>,
    /// The NaN that a conversion gives. In the FNUZ formats it takes the place of -0.
    nan: Option<u8>,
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

/// How a number that a format cannot hold is narrowed.
#[derive(Clone, Copy, Default)]
pub struct Narrowing {
    /// For stochastic rounding, a random fraction of the last place, in units of 2^-32. It is added, and the sum is
    /// truncated. Without one, rounding is to nearest, ties to even.
    pub random: Option<u32>,
    /// A finite number that is too large becomes the largest value.
    pub saturates: bool,
}

impl Narrowing {
    /// Rounds `magnitude` to an integer.
    pub fn round(self, magnitude: f64) -> f64 {
        match self.random {
            Some(random) => libm::floor(magnitude + libm::scalbn(random.into(), -32)),
            None => libm::rint(magnitude),
        }
    }
}

impl Format8 {
    /// `fp6`
    pub const E2M3: Self = Self::finite(6, 3, 1);
    /// `bf6`
    pub const E3M2: Self = Self::finite(6, 2, 3);
    /// `fp4`
    pub const E2M1: Self = Self::finite(4, 1, 1);

    const fn finite(bits: u32, fraction_bits: i32, bias: i32) -> Self {
        Self { bits, fraction_bits, bias, largest: (1 << (bits - 1)) - 1, infinity: None, nan: None }
    }

    fn sign(self) -> u8 {
        1 << (self.bits - 1)
    }

    pub fn new(kind: Float8, variant: Variant) -> Self {
        #[rustfmt::skip]
        let (fraction_bits, bias, largest, infinity, nan) = match (kind, variant) {
            (Float8::Fp8, Variant::Ocp)  => (3,  7, 0x7e, None,       0x7f),
            (Float8::Bf8, Variant::Ocp)  => (2, 15, 0x7b, Some(0x7c), 0x7e),
            (Float8::Fp8, Variant::Fnuz) => (3,  8, 0x7f, None,       SIGN),
            (Float8::Bf8, Variant::Fnuz) => (2, 16, 0x7f, None,       SIGN),
        };
        Self { bits: 8, fraction_bits, bias, largest, infinity, nan: Some(nan) }
    }

    /// The format that a mnemonic calls `name`.
    pub fn named(name: &str, variant: Variant) -> Option<Self> {
        match name {
            "fp8" => Some(Self::new(Float8::Fp8, variant)),
            "bf8" => Some(Self::new(Float8::Bf8, variant)),
            "fp6" => Some(Self::E2M3),
            "bf6" => Some(Self::E3M2),
            "fp4" => Some(Self::E2M1),
            _ => None,
        }
    }

    /// The exact value of `bits`.
    pub fn decode(self, bits: u8) -> f64 {
        let field = bits & (self.sign() - 1);
        let magnitude = if Some(field) == self.infinity {
            f64::INFINITY
        } else if Some(bits) == self.nan || field > self.largest {
            return f64::NAN;
        } else {
            let exponent = (i32::from(field) >> self.fraction_bits).max(1);
            let significand = i32::from(field) - ((exponent - 1) << self.fraction_bits);
            libm::scalbn(significand.into(), exponent - self.bias - self.fraction_bits)
        };
        if bits & self.sign() == 0 { magnitude } else { -magnitude }
    }

    /// `value` rounded to nearest, ties to even. One that is too large becomes infinity, or failing that NaN.
    pub fn encode(self, value: f64) -> u8 {
        self.encode_with(value, Narrowing::default())
    }

    /// `value`, narrowed as `narrowing` says. A format with no NaN gives its largest value in place of one.
    pub fn encode_with(self, value: f64, narrowing: Narrowing) -> u8 {
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        let exponent = libm::ilogb(value).clamp(1 - self.bias, self.bias + 2);
        let significand = narrowing.round(libm::scalbn(value.abs(), self.fraction_bits - exponent));
        // The significand's leading one, or its carry, adds itself to the exponent field.
        let field = f64::from((exponent + self.bias - 1) << self.fraction_bits) + significand;
        let largest = sign | self.largest;
        if value.is_nan() {
            self.nan.unwrap_or(self.largest)
        } else if field > self.largest.into() && narrowing.saturates && value.is_finite() {
            largest
        } else if field > self.largest.into() {
            self.infinity.map(|infinity| sign | infinity).or(self.nan).unwrap_or(largest)
        } else if field == 0.0 && self.nan == Some(SIGN) {
            // FNUZ has no negative zero.
            0
        } else {
            sign | field as u8
        }
    }
}
