//! Rounds a `double` to a narrower floating-point type, in software, so that every host gives the same bits.

use crate::Type;

/// Rounds the bits of a `double` to `ty`, ties to even. A NaN keeps the top of its payload.
pub(crate) fn narrow(double: u64, ty: Type) -> u64 {
    let fraction_bits = match ty {
        Type::F16 => 10,
        Type::BF16 => 7,
        Type::F32 => 23,
        _ => return double,
    };
    let sign = double >> 63 << (ty.bits() - 1);
    let infinity = (1 << (ty.bits() - 1)) - (1 << fraction_bits);
    let exponent = (double >> 52 & 0x7ff) as i64;
    let fraction = double & ((1 << 52) - 1);
    if exponent == 0x7ff && fraction != 0 {
        let payload = fraction >> (52 - fraction_bits);
        let quiet_bit = 1 << (fraction_bits - 1);
        let payload = if payload == 0 { quiet_bit } else { payload };
        return sign | infinity | payload;
    }

    let bias = (infinity >> fraction_bits >> 1) as i64;
    let new_exponent = exponent - 1023 + bias;
    // A denormal result keeps fewer bits.
    let dropped = (52 - fraction_bits + (1 - new_exponent).max(0)).min(63);
    let significand = fraction | 1 << 52;
    let half = 1 << (dropped - 1);
    let is_odd = significand >> dropped & 1;
    let rounded = (significand + half - 1 + is_odd) >> dropped;
    // The significand's leading one, or its carry, adds itself to the exponent field.
    let exponent_field = ((new_exponent.max(1) - 1) as u64) << fraction_bits;
    sign | (exponent_field + rounded).min(infinity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_rounds_to_nearest_even() {
        for double in
            [0.0, -0.0, 0.1, -1.5, 1e-45, 7e-46, 1e-40, 16777217.0, 3.4028235e38, 1e39, f64::INFINITY]
        {
            assert_eq!(narrow(f64::to_bits(double), Type::F32), u64::from((double as f32).to_bits()));
        }
        let half = |double: f64| narrow(double.to_bits(), Type::F16);
        assert_eq!(
            [1.0, 2049.0, 2051.0, 65519.0, 65520.0, 6e-8].map(half),
            [0x3c00, 0x6800, 0x6802, 0x7bff, 0x7c00, 1]
        );
        assert_eq!(narrow(0xfff4_0000_0000_0000, Type::F32), 0xffa0_0000);
        assert_eq!(narrow(1f64.to_bits(), Type::BF16), 0x3f80);
    }
}
