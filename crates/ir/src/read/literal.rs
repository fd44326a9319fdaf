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

    /// The next number as it is written, with any sign in its exponent.
    pub fn peek_number(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'+').count()]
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
        let sized = |digits, bits: u32| unsigned(digits, 16).filter(|number| number >> bits == 0);
        let bits = match token {
            [b'0', b'x', b'H', digits @ ..] if ty == Type::F16 => sized(digits, 16),
            [b'0', b'x', b'R', digits @ ..] if ty == Type::BF16 => sized(digits, 16),
            [b'0', b'x', digits @ ..] => sized(digits, 64).map(|double| narrow(double as u64, ty).into()),
            _ => {
                let decimal = str::from_utf8(token).ok().and_then(|token| token.parse::<f64>().ok());
                decimal.map(|double| narrow(double.to_bits(), ty).into())
            }
        };
        let Some(bits) = bits else { return self.expected(format_args!("a `{ty}` constant")) };
        self.advance(token.len());
        Ok(bits)
    }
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

fn unsigned(digits: &[u8], radix: u32) -> Option<u128> {
    u128::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
