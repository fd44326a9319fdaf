//! Byte provider analysis, like LLVM's `calculateByteProvider`: finds where each byte of an `i32` comes from, when
//! shifts, masks and `or`s have only moved whole bytes about.
//!
//! ```text
//! (x >> 24) | (y << 8)    =>    [x.3, y.0, y.1, y.2]
//! ```

use wavelift_ir::{Function, Op, Type, Value};

use crate::facts::Facts;

/// How many operations deep a byte is followed. A word that is put together from four bytes takes five.
const DEPTH: u32 = 5;

/// The value that a byte comes from, and its number there. `None` stands for zero.
pub type Provider = Option<(Value, u32)>;

/// The providers of a word's bytes, lowest first, and the operations between them and the word.
pub struct Bytes<'a> {
    func: &'a Function,
    facts: &'a Facts,
    /// Each operation that was looked through, the word itself included. One may be there several times.
    pub passed: smallvec::SmallVec<[Value; 16]>,
    /// One for each byte.
    pub providers: [Provider; 4],
}

impl<'a> Bytes<'a> {
    /// Follows each byte of the `i32` `word`.
    pub fn of(func: &'a Function, facts: &'a Facts, word: Value) -> Self {
        let mut this = Self { func, facts, passed: Default::default(), providers: [None; 4] };
        this.providers = this.trace(word, DEPTH);
        this
    }

    /// The value that has every byte already in its place, if there is one.
    pub fn intact_word(&self) -> Option<Value> {
        let (word, _) = self.providers[0]?;
        (self.providers == self.own_bytes(word)).then_some(word)
    }

    fn own_bytes(&self, word: Value) -> [Provider; 4] {
        let ones = self.facts.of(self.func, word).ones;
        [0, 1, 2, 3].map(|byte| (ones >> (8 * byte) & 0xff != 0).then_some((word, byte)))
    }

    fn trace(&mut self, word: Value, depth: u32) -> [Provider; 4] {
        let length = self.passed.len();
        self.passed.push(word);
        self.look_through(word, depth).unwrap_or_else(|| {
            self.passed.truncate(length);
            self.own_bytes(word)
        })
    }

    fn look_through(&mut self, word: Value, depth: u32) -> Option<[Provider; 4]> {
        let depth = depth.checked_sub(1)?;
        let &[a, b] = self.func.args(word) else { return None };
        debug_assert_eq!(self.func[word].ty, Type::I32);
        let mut bytes = [None; 4];
        match (self.func[word].op, self.func.as_const(b)) {
            (Op::Shl, Some(count @ (8 | 16 | 24))) => {
                let count = count as usize / 8;
                bytes[count..].copy_from_slice(&self.trace(a, depth)[..4 - count]);
            }
            (Op::LShr, Some(count @ (8 | 16 | 24))) => {
                let count = count as usize / 8;
                bytes[..4 - count].copy_from_slice(&self.trace(a, depth)[count..]);
            }
            (Op::And, Some(mask)) => {
                let mask = (mask as u32).to_le_bytes();
                if mask.iter().any(|&bits| bits != 0 && bits != 0xff) {
                    return None;
                }
                let source = self.trace(a, depth);
                bytes = std::array::from_fn(|byte| source[byte].filter(|_| mask[byte] != 0));
            }
            (Op::Or, _) => {
                let first = self.trace(a, depth);
                let second = self.trace(b, depth);
                if first.iter().zip(&second).any(|(x, y)| x.is_some() && y.is_some()) {
                    return None;
                }
                bytes = std::array::from_fn(|byte| first[byte].or(second[byte]));
            }
            // Selection may have merged the halves of an inner one, so that they are in no register by themselves.
            (Op::Pack16, _) if depth + 1 == DEPTH => {
                bytes[..2].copy_from_slice(&self.trace(a, depth)[..2]);
                bytes[2..].copy_from_slice(&self.trace(b, depth)[..2]);
            }
            _ => return None,
        }
        Some(bytes)
    }
}
