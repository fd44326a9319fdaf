//! Numbers in a stream of bits, lowest bit first.
//!
//! A number has a fixed width, or a *variable bit rate* (VBR): chunks whose top bit says that another follows.

/// A position in some bytes. Past their end it reads zeros, so a caller need not check after every number.
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// Counted in bits.
    position: usize,
}

impl<'a> Bits<'a> {
    /// The widest fixed number, and the widest chunk.
    pub const MAX_WIDTH: u64 = 32;

    /// Starts at the byte with this offset.
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, position: 8 * offset }
    }

    /// The offset of the byte that holds the next bit.
    pub fn offset(&self) -> usize {
        self.position / 8
    }

    pub fn bits_left(&self) -> usize {
        (8 * self.bytes.len()).saturating_sub(self.position)
    }

    /// Whether something has been read that is not there.
    pub fn has_failed(&self) -> bool {
        self.position > 8 * self.bytes.len()
    }

    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get(self.offset()..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let number = (word >> (self.position % 8)) & ((1 << width) - 1);
        self.position += width as usize;
        number
    }

    /// A number in chunks of `width` bits, which must be at least 2.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let continues = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let mut number = chunk & !continues;
        let mut shift = 0;
        while chunk & continues != 0 {
            shift += width - 1;
            if shift >= u64::BITS {
                self.fail();
                break;
            }
            chunk = self.fixed(width);
            number |= (chunk & !continues) << shift;
        }
        number
    }

    /// Goes on to a multiple of 32 bits.
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub fn skip_bytes(&mut self, count: u64) {
        if count > self.bits_left() as u64 / 8 {
            self.fail();
        } else {
            self.position += 8 * count as usize;
        }
    }

    fn fail(&mut self) {
        self.position = 8 * self.bytes.len() + 1;
    }
}

/// Undoes LLVM's encoding of a signed number, which has the sign in the lowest bit and then the magnitude.
pub(super) fn signed(number: u64) -> i64 {
    let magnitude = (number >> 1) as i64;
    match number {
        1 => i64::MIN,
        _ if number & 1 == 1 => -magnitude,
        _ => magnitude,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_cross_bytes() {
        // 5 in three bits, and then 27 in chunks of four: 0b1011 and 0b0011.
        let mut bits = Bits::new(&[0b1101_1101, 0b0000_0001], 0);
        assert_eq!([bits.fixed(3), bits.variable(4), bits.fixed(5)], [5, 27, 0]);
        assert!(!bits.has_failed());
        assert_eq!(bits.fixed(1), 0);
        assert!(bits.has_failed());
        assert_eq!([0, 2, 3, 1].map(signed), [0, 1, -1, i64::MIN]);
    }

    #[test]
    fn a_number_of_over_64_bits_fails() {
        let mut bits = Bits::new(&[0xff; 32], 0);
        bits.variable(6);
        assert!(bits.has_failed());
    }
}
