//! Floating-point arithmetic that gives the same bits on every host.
//!
//! A value of any [`Format`] is exact as an `f64`, so most operations are "decode, compute in `f64`, encode".
//! For `+ - * /` and square root the second rounding is harmless, since `f64` has more than twice the
//! precision of the narrower formats (Figueroa, *When is double rounding innocuous?*). Where it is not, in
//! [`Format::fma`] and [`Format::of_integer`], the first rounding goes to odd (Boldo and Melquiond).
//!
//! Hosts disagree on NaN payloads, so every NaN result is the positive quiet NaN with none. Elementary
//! functions come from the pure-Rust `libm` crate, never from the host.

use crate::float8::Narrowing;

/// A binary floating-point format. Values are passed as their bits, in the low end of a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// IEEE half precision.
    F16,
    /// The upper half of an `F32`.
    Bf16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
}

impl Format {
    /// The width of a value.
    pub const fn bits(self) -> u32 {
        match self {
            Format::F16 | Format::Bf16 => 16,
            Format::F32 => 32,
            Format::F64 => 64,
        }
    }

    /// The width of the fraction field.
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Format::F16 => 10,
            Format::Bf16 => 7,
            Format::F32 => 23,
            Format::F64 => 52,
        }
    }

    /// The sign bit.
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Positive infinity, which is also the mask of the exponent field.
    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    /// The NaN that every operation returns.
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    /// The exponent field of 1.0.
    pub const fn bias(self) -> i32 {
        (self.infinity() >> self.fraction_bits() >> 1) as i32
    }

    /// The exponent field of `bits`.
    pub const fn exponent(self, bits: u64) -> i32 {
        ((bits & self.infinity()) >> self.fraction_bits()) as i32
    }

    /// The exact value of `bits`.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::F16 => decode_half(bits as u16).into(),
            Format::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Format::F32 => f32::from_bits(bits as u32).into(),
            Format::F64 => f64::from_bits(bits),
        }
    }

    /// `value` rounded to nearest, ties to even.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Format::F64 => value.to_bits(),
            Format::F32 => (value as f32).to_bits().into(),
            Format::F16 | Format::Bf16 => self.narrow(value),
        }
    }

    /// `value` rounded toward zero.
    pub fn encode_toward_zero(self, value: f64) -> u64 {
        let nearest = self.encode(value);
        let rounded_away = self.decode(nearest).abs() > value.abs();
        nearest - u64::from(rounded_away)
    }

    /// `value`, narrowed as `narrowing` says.
    pub(crate) fn encode_with(self, value: f64, narrowing: Narrowing) -> u64 {
        if !value.is_finite() {
            return self.encode(value);
        }
        let last_place = libm::ilogb(value).max(1 - self.bias()) - self.fraction_bits() as i32;
        let rounded = libm::scalbn(narrowing.round(libm::scalbn(value.abs(), -last_place)), last_place);
        let bits = self.encode(rounded.copysign(value));
        bits - u64::from(narrowing.saturates && self.decode(bits).is_infinite())
    }

    /// `bits`, or a zero of the same sign if it is subnormal.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// `a * b + c`, rounded once.
    pub fn fma(self, a: u64, b: u64, c: u64) -> u64 {
        let a = self.decode(a);
        let b = self.decode(b);
        let c = self.decode(c);
        let sum = if self == Format::F64 { libm::fma(a, b, c) } else { add_to_odd(a * b, c) };
        self.encode(sum)
    }

    /// The integer of this sign and magnitude, rounded once.
    pub fn of_integer(self, negative: bool, magnitude: u128) -> u64 {
        let excess = (u128::BITS - magnitude.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
        let inexact = magnitude.trailing_zeros() < excess;
        let odd = (magnitude >> excess | u128::from(inexact)) << excess;
        let value = if self == Format::F64 { magnitude as f64 } else { odd as f64 };
        self.encode(if negative && magnitude != 0 { -value } else { value })
    }

    /// The one bit that describes `bits` in the mask of `llvm.is.fpclass` and `v_cmp_class`.
    pub fn class(self, bits: u64) -> u32 {
        const SIGNALING_NAN: u32 = 1 << 0;
        const QUIET_NAN: u32 = 1 << 1;
        const NEGATIVE_ZERO: u32 = 1 << 5;
        const POSITIVE_ZERO: u32 = 1 << 6;
        let magnitude = bits & (self.sign() - 1);
        if magnitude > self.infinity() {
            return if magnitude >= self.nan() { QUIET_NAN } else { SIGNALING_NAN };
        }
        // The other classes are in the order of the number line: zero, subnormal, normal and infinite, each way.
        let distance_from_zero = if magnitude == 0 {
            0
        } else if self.exponent(bits) == 0 {
            1
        } else if magnitude < self.infinity() {
            2
        } else {
            3
        };
        if bits & self.sign() == 0 {
            POSITIVE_ZERO << distance_from_zero
        } else {
            NEGATIVE_ZERO >> distance_from_zero
        }
    }

    /// Rounds to a 16-bit format by letting the host's addition drop the bits that do not fit.
    fn narrow(self, value: f64) -> u64 {
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        let exponent = Format::F64.exponent(value.to_bits()) - Format::F64.bias();
        if exponent > self.bias() {
            return sign | self.infinity();
        }
        let exponent = exponent.max(1 - self.bias());
        let dropped = (Format::F64.fraction_bits() - self.fraction_bits()) as i32;
        let anchor = ((exponent + dropped + Format::F64.bias()) as u64) << Format::F64.fraction_bits();
        let significand = (f64::from_bits(anchor) + value.abs()).to_bits() - anchor;
        // The significand's leading one, or its carry, adds itself to the exponent field.
        sign | ((((exponent + self.bias() - 1) as u64) << self.fraction_bits()) + significand)
    }
}

fn decode_half(bits: u16) -> f32 {
    const REBIAS: f32 = (1u128 << (127 - 15)) as f32;
    const SMALLEST: f32 = 1.0 / (1 << 24) as f32;
    let field = u32::from(bits & 0x7fff);
    let magnitude = match field {
        0..0x400 => field as f32 * SMALLEST,
        0x400..0x7c00 => f32::from_bits(field << 13) * REBIAS,
        _ => f32::from_bits(field << 13 | 0x7f80_0000),
    };
    f32::from_bits(magnitude.to_bits() | u32::from(bits & 0x8000) << 16)
}

/// `a + b`, rounded to odd: the last bit is set if the sum is inexact, so that it can be rounded again without
/// harm. The error of the sum comes from Knuth's TwoSum.
pub fn add_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    // The error of an infinite sum is NaN, which fails this comparison as it should.
    let inexact = u64::from(error.abs() > 0.0);
    let rounded_away = (error.to_bits() ^ sum.to_bits()) >> 63 & inexact;
    f64::from_bits((sum.to_bits() - rounded_away) | inexact)
}

/// The smaller of two values. A NaN loses to a number, and -0 is below +0.
pub fn min_num(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b }
}

/// The larger of two values. A NaN loses to a number, and +0 is above -0.
pub fn max_num(a: f64, b: f64) -> f64 {
    if b.is_nan() || a > b || (a == b && b.is_sign_negative()) { a } else { b }
}

/// The sine of an angle given in whole turns, as the hardware takes it. Exact at each quarter turn.
pub fn sin_turns(turns: f64) -> f64 {
    let halves = libm::rint(2.0 * turns);
    let sine = libm::sin((turns - halves / 2.0) * std::f64::consts::TAU);
    if turns == 0.0 {
        turns
    } else if libm::fmod(halves, 2.0) == 0.0 {
        sine
    } else {
        // Unlike a negation, this leaves a zero positive.
        0.0 - sine
    }
}

/// The cosine of an angle given in whole turns. Exact at each quarter turn.
pub fn cos_turns(turns: f64) -> f64 {
    sin_turns(0.25 - (turns - libm::rint(turns)).abs())
}

/// The first 1216 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// 53 bits of 2/π, starting where they matter for an angle whose `f64` bits these are. This is the table lookup
/// of Payne and Hanek's range reduction.
pub fn two_over_pi_segment(angle: u64, segment: u32) -> f64 {
    const KNOWN_BITS: i32 = 1201;
    let exponent = Format::F64.exponent(angle);
    let skipped = 53 * (segment & 31) as i32 + (exponent - 1077).max(0);
    let bit = |n: i32| if n < KNOWN_BITS { TWO_OVER_PI[n as usize / 64] >> (63 - n % 64) & 1 } else { 0 };
    let bits = (skipped..skipped + 53).fold(0, |bits, n| bits << 1 | bit(n));
    // For the largest angles the result is scaled up, so that it does not underflow.
    let scale = if exponent >= 1968 { 128 } else { 0 };
    libm::scalbn(bits as f64, scale - 53 - skipped)
}

#[cfg(test)]
mod tests {
    use super::Format::*;
    use super::*;

    #[test]
    fn every_16_bit_value_survives_a_round_trip_and_ties_go_to_even() {
        for format in [F16, Bf16] {
            for bits in 0..format.infinity() - 1 {
                let value = format.decode(bits);
                let next = format.decode(bits + 1);
                assert_eq!(format.encode(-value), bits | format.sign());
                assert_eq!(format.encode((value + next) / 2.0), bits + bits % 2);
                assert_eq!(format.encode_toward_zero(next.next_down()), bits);
            }
        }
        assert_eq!(F16.decode(0x3c00), 1.0);
        assert_eq!([65519.0, 65520.0, 1e300].map(|x| F16.encode(x)), [0x7bff, 0x7c00, 0x7c00]);
    }

    #[test]
    fn fma_rounds_once() {
        // The product is exactly halfway between two values, and the addend is too small for an f64 sum.
        let factor = F32.encode(1.0 + 1.0 / 4096.0);
        assert_eq!(F32.fma(factor, factor, F32.encode(1e-30)), 0x3f80_1001);
        assert_eq!(F32.fma(factor, factor, F32.encode(-1e-30)), 0x3f80_1000);
        assert_eq!(F32.fma(F32.infinity(), 0, factor), F32.nan());
    }

    #[test]
    fn integers_round_once() {
        assert_eq!(F32.of_integer(false, (1 << 63) + (1 << 39) + 1), 0x5f00_0001);
        assert_eq!(F16.of_integer(true, 3), 0xc200);
    }

    #[test]
    fn quarter_turns_are_exact() {
        assert_eq!([0.25, 0.5, 0.75, -3.25].map(sin_turns), [1.0, 0.0, -1.0, -1.0]);
        assert_eq!([0.0, 0.25, 0.5, 7.0].map(cos_turns), [1.0, 0.0, -1.0, 1.0]);
    }
}
