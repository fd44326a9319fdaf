//! The conversions of `printf` for floats: `%f`, `%e`, `%g` and `%a`.

use super::Specification;

impl Specification {
    pub(super) fn float(mut self, value: f64) -> Vec<u8> {
        let mut prefix = if value.is_sign_negative() { "-" } else { self.positive_sign }.to_string();
        let magnitude = value.abs();
        let precision = self.precision.unwrap_or(6);
        self.pads_with_zeros &= value.is_finite();
        let (mut digits, exponent) = match self.conversion.to_ascii_lowercase() {
            _ if value.is_nan() => ("nan".into(), String::new()),
            _ if value.is_infinite() => ("inf".into(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => {
                let (digits, exponent) = scientific(magnitude, precision);
                (digits, format!("e{exponent:+03}"))
            }
            b'g' => self.general(magnitude, precision.max(1)),
            _ => {
                prefix.push_str("0x");
                hexadecimal(magnitude, self.precision)
            }
        };
        if self.alternate_form && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        let mut text = self.pad(&prefix, (digits + &exponent).as_bytes());
        if self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    /// The digits and the exponent of `%g`, which has one only for a number that is very large or very small.
    fn general(self, magnitude: f64, significant: usize) -> (String, String) {
        let (digits, exponent) = scientific(magnitude, significant - 1);
        let (digits, exponent) = match usize::try_from(significant as i32 - 1 - exponent) {
            Ok(decimals) if exponent >= -4 => (format!("{magnitude:.decimals$}"), String::new()),
            _ => (digits, format!("e{exponent:+03}")),
        };
        (if self.alternate_form { digits } else { without_trailing_zeros(&digits) }, exponent)
    }
}

/// The digits, one of them before the point, and the power of ten.
fn scientific(magnitude: f64, decimals: usize) -> (String, i32) {
    let text = format!("{magnitude:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, ""));
    (digits.into(), exponent.parse().unwrap_or(0))
}

/// The digits and the exponent of `%a`. With no precision they are exact.
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let exponent = if magnitude == 0.0 { 0 } else { libm::ilogb(magnitude).max(f64::MIN_EXP - 1) };
    let kept = precision.unwrap_or(FRACTION_DIGITS).min(FRACTION_DIGITS);
    let significand = libm::rint(libm::scalbn(magnitude, 4 * kept as i32 - exponent)) as u64;
    let all = format!("{significand:0width$x}", width = kept + 1);
    let (first, fraction) = all.split_at(1);
    let digits = match precision {
        Some(0) => first.into(),
        Some(precision) => format!("{first}.{fraction:0<precision$}"),
        None => without_trailing_zeros(&format!("{first}.{fraction}")),
    };
    (digits, format!("p{exponent:+}"))
}

fn without_trailing_zeros(digits: &str) -> String {
    if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        digits.into()
    }
}
