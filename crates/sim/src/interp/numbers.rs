//! The values of the [`Number`]s that matrices and conversions hold.
//!
//! The amdgcn simulator has rules of its own for scales, stochastic rounding and the floats of under eight bits, so that
//! each checks the other.

use wavelift_ir::{Float8, Number};

use super::cell::{Cell, sign_extend};
use super::fp::Mode;
use crate::float8::{Format8, Variant};

/// The power of two that a scale's eight bits stand for.
pub(super) fn scale_factor(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { libm::scalbn(1.0, i32::from(exponent) - 127) }
}

/// One step of the linear-feedback shift register of `v_prng_b32`.
pub(super) fn next_random(bits: u32) -> u32 {
    const TAPS: u32 = 197;
    if bits >> 31 == 1 { bits << 1 ^ TAPS } else { bits << 1 }
}

/// Reads and writes numbers of one format.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    number: Number,
    variant: Variant,
}

impl Codec {
    pub fn new(number: Number, variant: Variant) -> Self {
        Self { number, variant }
    }

    fn float8(self) -> Option<Format8> {
        match self.number {
            Number::Fp8 => Some(Format8::new(Float8::Fp8, self.variant)),
            Number::Bf8 => Some(Format8::new(Float8::Bf8, self.variant)),
            _ => None,
        }
    }

    /// The exact value of `bits`. An integer is signed.
    pub fn decode(self, bits: u64) -> f64 {
        /// The bits of a `float` that an `xf32` ignores.
        const UNUSED: u64 = (1 << 13) - 1;
        let width = self.number.bits();
        match self.number {
            _ if let Some(format) = self.float8() => format.decode(bits as u8),
            Number::I32 | Number::I8 | Number::I4 => sign_extend(bits.into(), width) as f64,
            // These have no infinity and no NaN.
            Number::Fp6 | Number::Bf6 | Number::Fp4 => {
                let (mantissa_bits, least_exponent) = self.precision();
                let field = bits as i32 & ((1 << (width - 1)) - 1);
                let step = (field >> mantissa_bits).max(1) - 1;
                let significand = field - (step << mantissa_bits);
                let magnitude = libm::scalbn(significand.into(), least_exponent + step - mantissa_bits);
                if bits >> (width - 1) & 1 == 1 { -magnitude } else { magnitude }
            }
            Number::Xf32 => Mode::of(self.number.ty()).decode(Cell::of(bits & !UNUSED)),
            _ => Mode::of(self.number.ty()).decode(Cell::of(bits)),
        }
    }

    /// The bits of mantissa, and the exponent of the least normal number, of a format that conversions round to.
    fn precision(self) -> (i32, i32) {
        let extra_bias = i32::from(self.variant == Variant::Fnuz);
        match self.number {
            Number::Fp4 => (1, 0),
            Number::Fp6 => (3, 0),
            Number::Bf6 => (2, -2),
            Number::Fp8 => (3, -6 - extra_bias),
            Number::Bf8 => (2, -14 - extra_bias),
            Number::F16 => (10, -14),
            _ => (7, -126),
        }
    }

    /// The distance between the numbers of this format that are near `value`.
    fn spacing(self, value: f64) -> f64 {
        let (mantissa_bits, least_exponent) = self.precision();
        libm::scalbn(1.0, libm::ilogb(value).max(least_exponent) - mantissa_bits)
    }

    /// `value` with a `random` fraction of the spacing added to its magnitude, and then truncated.
    pub fn round_stochastically(self, value: f64, random: u32) -> f64 {
        if !value.is_finite() {
            return value;
        }
        let spacing = self.spacing(value);
        let steps = libm::floor(value.abs() / spacing + libm::scalbn(random.into(), -32));
        (steps * spacing).copysign(value)
    }

    /// The float of at most eight bits that is nearest to `value`. One of under eight bits always `saturates`.
    pub fn narrow(self, value: f64, saturates: bool) -> u8 {
        let sign = 1 << (self.number.bits() - 1);
        let magnitudes = (0..sign).map(|bits| (bits, self.decode(bits.into())));
        let finite = magnitudes.filter(|(_, magnitude)| magnitude.is_finite());
        let (largest_bits, largest) = finite.clone().next_back().unwrap_or_default();
        if let Some(format) = self.float8() {
            let is_clamped = saturates && value.is_finite();
            return format.encode(if is_clamped { value.clamp(-largest, largest) } else { value });
        }
        let spacing = self.spacing(value.abs().min(largest));
        let rounded = libm::rint(value.abs() / spacing) * spacing;
        let field = finite
            .clone()
            .find(|&(_, magnitude)| magnitude == rounded)
            .map_or(largest_bits, |(bits, _)| bits);
        if value.is_sign_negative() { sign | field } else { field }
    }
}
