//! How a selected IR value looks to the instructions that use it.

use std::ops::Deref;

use wavelift_mir::{Bank, Reg, Word};

/// One or two words, each a register of either bank or a constant. An `i1` is a lane mask, of which
/// only the bits of running lanes mean anything. Anything narrower than a word has undefined bits above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Val {
    words: [Word; 2],
    len: u8,
}

impl Val {
    /// An absent operand, or a value that has not been selected.
    pub const NONE: Self = Self { words: [Word::Undef; 2], len: 0 };

    pub fn pair(low: impl Into<Val>, high: impl Into<Val>) -> Self {
        Self { words: [low.into().low(), high.into().low()], len: 2 }
    }

    /// The value whose word number `index` is `word(index)`.
    pub fn from_fn(len: usize, mut word: impl FnMut(usize) -> Word) -> Self {
        Self { words: [word(0), if len > 1 { word(1) } else { Word::Undef }], len: len as u8 }
    }

    /// What stands for a tuple of new registers: its first two words. The others follow them in number.
    pub fn of_tuple(words: &[Word]) -> Self {
        if words.is_empty() { Self::NONE } else { Self::from_fn(words.len().min(2), |index| words[index]) }
    }

    pub fn constant(bits: u64, len: usize) -> Self {
        Self::from_fn(len, |index| Word::Const((bits >> (32 * index)) as u32))
    }

    pub fn low(self) -> Word {
        self.words[0]
    }

    pub fn high(self) -> Word {
        self.words[1]
    }

    /// Whether any part is in a vector register.
    pub fn is_vector(self) -> bool {
        self.words[0].is_vector() || self.words[1].is_vector()
    }

    /// Whether every part is in a register of `bank`.
    pub fn is_all_in(self, bank: Bank) -> bool {
        let is_in = |index: usize| index >= self.len.into() || self.words[index].in_bank(bank).is_some();
        is_in(0) && is_in(1)
    }

    pub fn as_const(self) -> Option<u64> {
        match *self {
            [Word::Const(low)] => Some(low.into()),
            [Word::Const(low), Word::Const(high)] => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }
}

impl Deref for Val {
    type Target = [Word];

    fn deref(&self) -> &[Word] {
        &self.words[..usize::from(self.len).min(2)]
    }
}

impl From<Word> for Val {
    fn from(word: Word) -> Self {
        Self { words: [word, Word::Undef], len: 1 }
    }
}

impl From<Reg> for Val {
    fn from(reg: Reg) -> Self {
        Word::Reg(reg).into()
    }
}

impl From<u32> for Val {
    fn from(bits: u32) -> Self {
        Word::Const(bits).into()
    }
}

/// A source of a vector instruction, with what the hardware can do to it for free.
#[derive(Clone, Copy, Debug)]
pub struct Src {
    pub val: Val,
    /// Negate it, after `abs`.
    pub neg: bool,
    pub abs: bool,
    /// It is the upper 16 bits of its word.
    pub high: bool,
    /// It is a constant that nothing else reads, so that a register for it would save nothing.
    pub is_lone_constant: bool,
}

impl Src {
    /// Whether it is one word, read as it is.
    pub fn is_plain_word(&self) -> bool {
        self.val.len == 1 && !self.neg && !self.abs && !self.high
    }

    pub fn negated(self) -> Self {
        Self { neg: !self.neg, ..self }
    }
}

impl<T: Into<Val>> From<T> for Src {
    fn from(val: T) -> Self {
        Self { val: val.into(), neg: false, abs: false, high: false, is_lone_constant: false }
    }
}

/// An array of [`Src`]s from anything that converts to one.
macro_rules! srcs {
    ($($src:expr),*) => { [$($crate::amdgcn::value::Src::from($src)),*] };
}
pub(super) use srcs;
