//! Bit fields of an instruction word, in which the layouts of both amdgcn and R600 are written.

/// A run of bits in an instruction, within one 32-bit word. One of no width is absent, and reads as zero.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    word: u8,
    shift: u8,
    mask: u32,
}

/// The words of an instruction.
pub(crate) type Words = [u32; 3];

pub(crate) const ABSENT: Field = Field { word: 0, shift: 0, mask: 0 };

/// Bits `high` down to `low`, counted from the start of the instruction as in AMD's manuals.
pub(crate) const fn bits(high: u8, low: u8) -> Field {
    assert!(high / 32 == low / 32);
    Field { word: low / 32, shift: low % 32, mask: (2 << (high - low)) - 1 }
}

pub(crate) const fn bit(at: u8) -> Field {
    bits(at, at)
}

impl Field {
    /// Fills the field, which must be empty, with as many low bits of `value` as it holds.
    pub fn put(self, words: &mut Words, value: impl Into<u32>) {
        words[usize::from(self.word)] |= (value.into() & self.mask) << self.shift;
    }

    pub fn clear(self, words: &mut Words) {
        words[usize::from(self.word)] &= !(self.mask << self.shift);
    }

    pub fn get(self, words: &Words) -> u32 {
        words[usize::from(self.word)] >> self.shift & self.mask
    }

    /// Whether `value` is narrow enough for the field.
    pub fn holds(self, value: u32) -> bool {
        value <= self.mask
    }

    pub fn is_set(self, words: &Words) -> bool {
        self.get(words) != 0
    }

    pub fn get_signed(self, words: &Words) -> i32 {
        let unused = self.mask.leading_zeros();
        (self.get(words) << unused) as i32 >> unused
    }

    pub fn exists(self) -> bool {
        self.mask != 0
    }

    /// The same field, `words` further on.
    pub fn after(self, words: u8) -> Field {
        Field { word: self.word + words, ..self }
    }
}

/// The bits of the first word that tell a format from the others, and the field that holds its opcode.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub bits: u32,
    mask: u32,
    pub opcode: Field,
}

/// The header of a format whose first word starts with these `width` bits.
pub(crate) const fn header(top_bits: u32, width: u32, opcode: Field) -> Header {
    Header { bits: top_bits << (32 - width), mask: !0 << (32 - width), opcode }
}

impl Header {
    pub fn matches(self, words: &Words) -> bool {
        words[0] & self.mask == self.bits
    }

    pub fn with_opcode(self, number: u16) -> Words {
        let mut words = [self.bits, 0, 0];
        self.opcode.put(&mut words, number);
        words
    }

    /// Empties the header's bits and the opcode.
    pub fn clear(self, words: &mut Words) {
        words[0] &= !self.mask;
        self.opcode.clear(words);
    }

    /// The same, with `field` fixed at `value` too.
    pub const fn and(self, field: Field, value: u32) -> Header {
        Header { bits: self.bits | value << field.shift, mask: self.mask | field.mask << field.shift, ..self }
    }
}
