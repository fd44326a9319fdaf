//! The part of the lexer that reads numbers. It is lenient: an integer wraps to its type, and a decimal rounds to it.

use super::cursor::Cursor;
use crate::Type;
use crate::error::Fallible;
use crate::rounding::narrow;
use crate::spelling::is_word_byte;

impl<'a> Cursor<'a> {
    /// Whether an integer in digits comes next.
    pub fn at_integer(&self) -> bool {
        matches!(self.rest(), [b'0'..=b'9' | b'-', ..] | [b'u' | b's', b'0', b'x', ..])
    }

    /// The next number as it is written, with any sign in its exponent, and any payload of a NaN.
    pub fn peek_number(&self) -> &'a [u8] {
        let rest = self.rest();
        let mut length = rest.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'+').count();
        if rest[..length].ends_with(b"nan")
            && let [b'(', payload @ ..] = &rest[length..]
        {
            let digits = payload.iter().take_while(|&&byte| is_word_byte(byte)).count();
            length += 1 + digits + usize::from(payload.get(digits) == Some(&b')'));
        }
        &rest[..length]
    }

    /// An integer of so many bits, as 64-bit limbs in two's complement, lowest first.
    pub fn limbs(&mut self, bits: u32) -> Fallible<Vec<u64>> {
        self.keyword("an integer", |word| parse_limbs(word, bits.div_ceil(64) as usize))
    }

    /// The bits of an integer, in two's complement.
    pub fn integer(&mut self) -> Fallible<u128> {
        let sign = usize::from(self.peek() == b'-');
        if let (magnitude, digits @ 1..20) = self.peek_digits(sign)
            && !is_word_byte(self.peek_at(sign + digits))
        {
            self.advance(sign + digits);
            return Ok(if sign == 1 { u128::from(magnitude).wrapping_neg() } else { magnitude.into() });
        }
        self.keyword("an integer", |word| match word {
            b"true" => Some(1),
            b"false" => Some(0),
            _ => parse_limbs(word, 2).map(|limbs| u128::from(limbs[1]) << 64 | u128::from(limbs[0])),
        })
    }

    /// The bits of a floating-point number of type `ty`.
    pub fn float(&mut self, ty: Type) -> Fallible<u128> {
        let token = self.peek_number();
        let Some(bits) = parse_float(token, ty) else {
            return self.expected(format_args!("a `{ty}` constant"));
        };
        self.advance(token.len());
        Ok(bits.into())
    }
}

/// Whether `word` starts a floating-point number, although it starts with a letter.
pub(super) fn is_float_word(word: &[u8]) -> bool {
    matches!(word, b"inf" | b"nan" | b"qnan" | b"snan" | [b'f', b'0', b'x', ..])
}

fn parse_float(token: &[u8], ty: Type) -> Option<u64> {
    let sized = |digits, bits: u32| hexadecimal(digits).filter(|number| number.unbounded_shr(bits) == 0);
    match token {
        [b'f', b'0', b'x', digits @ ..] => sized(digits, ty.bits()),
        [b'0', b'x', b'H', digits @ ..] if ty == Type::F16 => sized(digits, 16),
        [b'0', b'x', b'R', digits @ ..] if ty == Type::BF16 => sized(digits, 16),
        // The bits of the `double` that has the same value.
        [b'0', b'x', digits @ ..] if !digits.contains(&b'.') => Some(narrow(sized(digits, 64)?, ty)),
        [b'-', magnitude @ ..] => Some(parse_magnitude(magnitude, ty)? | 1 << (ty.bits() - 1)),
        [b'+', magnitude @ ..] | magnitude => parse_magnitude(magnitude, ty),
    }
}

/// A floating-point number without its sign.
fn parse_magnitude(token: &[u8], ty: Type) -> Option<u64> {
    let infinity = narrow(f64::INFINITY.to_bits(), ty);
    let quiet_bit = 1 << (infinity.trailing_zeros() - 1);
    let payload = |digits| hexadecimal(digits).filter(|&bits| bits < quiet_bit);
    match token {
        b"inf" => Some(infinity),
        b"nan" | b"qnan" => Some(infinity | quiet_bit),
        b"snan" => Some(infinity | quiet_bit >> 1),
        [b'n', b'a', b'n', b'(', b'0', b'x', digits @ .., b')'] => {
            Some(infinity | quiet_bit | payload(digits)?)
        }
        [b's', b'n', b'a', b'n', b'(', b'0', b'x', digits @ .., b')'] => match payload(digits)? {
            0 => Some(infinity | quiet_bit >> 1),
            payload => Some(infinity | payload),
        },
        [b'0', b'x', rest @ ..] => Some(narrow(parse_hexadecimal(str::from_utf8(rest).ok()?)?.to_bits(), ty)),
        [b'0'..=b'9', ..] if ty == Type::F32 => {
            Some(str::from_utf8(token).ok()?.parse::<f32>().ok()?.to_bits().into())
        }
        [b'0'..=b'9', ..] => Some(narrow(str::from_utf8(token).ok()?.parse::<f64>().ok()?.to_bits(), ty)),
        _ => None,
    }
}

/// What follows the `0x` of C's `0x1.8p-3`.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.')?;
    let significand = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    // In two steps, since a `double` has no power of two for every exponent.
    let power_of_two = |exponent: i64| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
    Some(significand as f64 * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2))
}

/// The lowest `count` limbs of the integer that `word` spells.
fn parse_limbs(word: &[u8], count: usize) -> Option<Vec<u64>> {
    let (digits, radix) = match word {
        [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
        [b'-', digits @ ..] | digits => (digits, 10),
    };
    if digits.is_empty() {
        return None;
    }
    let mut limbs = vec![0; count];
    for &digit in digits {
        let mut carry = u128::from(char::from(digit).to_digit(radix)?);
        for limb in &mut limbs {
            let sum = u128::from(*limb) * u128::from(radix) + carry;
            *limb = sum as u64;
            carry = sum >> 64;
        }
    }
    match word[0] {
        b'-' => negate(&mut limbs),
        b's' => extend_highest_one(&mut limbs),
        _ => {}
    }
    Some(limbs)
}

fn negate(limbs: &mut [u64]) {
    let mut carry = true;
    for limb in limbs {
        (*limb, carry) = (!*limb).overflowing_add(carry.into());
    }
}

/// LLVM takes the highest one of an `s0x` number for its sign.
fn extend_highest_one(limbs: &mut [u64]) {
    if let Some(top) = limbs.iter().rposition(|&limb| limb != 0) {
        limbs[top] |= u64::MAX << limbs[top].ilog2();
        limbs[top + 1..].fill(u64::MAX);
    }
}

/// The number that these hexadecimal digits spell, if it fits.
fn hexadecimal(digits: &[u8]) -> Option<u64> {
    if digits.is_empty() {
        return None;
    }
    let mut number = 0u64;
    for &digit in digits {
        number = number.checked_mul(16)? | u64::from(char::from(digit).to_digit(16)?);
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_float() {
        let cases: [(&str, Type, u64); 13] = [
            ("f0x3FB8AA3B", Type::F32, 0x3fb8_aa3b),
            ("0x3FF8000000000000", Type::F32, 0x3fc0_0000),
            ("0xH3C00", Type::F16, 0x3c00),
            ("-inf", Type::F16, 0xfc00),
            ("+inf", Type::F64, 0x7ff0 << 48),
            ("+qnan", Type::F32, 0x7fc0_0000),
            ("+nan(0x3F)", Type::BF16, 0x7fff),
            ("-snan(0x1)", Type::F32, 0xff80_0001),
            ("0x1.8p1", Type::F32, 0x4040_0000),
            ("-0x1.p-1074", Type::F64, 1 << 63 | 1),
            ("-0.0", Type::F16, 0x8000),
            ("1.000000e-01", Type::F32, 0x3dcc_cccd),
            // Just over a tie, which rounding to a `double` first would miss.
            ("16777217.0000000001", Type::F32, 0x4b80_0001),
        ];
        for (text, ty, bits) in cases {
            assert_eq!(parse_float(text.as_bytes(), ty), Some(bits), "{text}");
        }
        for text in ["f0x12345", "+nan(0x200)", "--1.0", "0x1.8"] {
            assert_eq!(parse_float(text.as_bytes(), Type::F16), None, "{text}");
        }
    }
}
