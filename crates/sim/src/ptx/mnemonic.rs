//! The parts of a PTX mnemonic, such as `ld.global.v2.f32`: a name, and modifiers among which are its types.
//!
//! Decoding takes the modifiers that it understands. If any is left, the instruction is not known.

use super::lex::Literal;
use crate::float::Format;

/// A type suffix.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub bits: u32,
    pub is_signed: bool,
    /// For floating point. The type is a pair if it is twice as wide as this.
    pub format: Option<Format>,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        let float = |format, bits| Self { bits, is_signed: false, format: Some(format) };
        Some(match name {
            "pred" => Self::unsigned(1),
            "f16" => float(Format::F16, 16),
            "f16x2" => float(Format::F16, 32),
            "bf16" => float(Format::Bf16, 16),
            "bf16x2" => float(Format::Bf16, 32),
            "f32" => float(Format::F32, 32),
            "f32x2" => float(Format::F32, 64),
            "f64" => float(Format::F64, 64),
            _ => {
                let bits = name.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
                if !matches!(bits, 8 | 16 | 32 | 64) {
                    return None;
                }
                Self { is_signed: name.starts_with('s'), ..Self::unsigned(bits) }
            }
        })
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, is_signed: false, format: None }
    }

    /// The format, if this is one float and not a pair.
    pub fn single_format(self) -> Option<Format> {
        self.format.filter(|format| format.bits() == self.bits)
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The low bits of `word`, extended as a register that is wider than the type receives them.
    pub fn extend(self, word: u64) -> u64 {
        let unused = 64 - self.bits;
        if self.is_signed { ((word << unused) as i64 >> unused) as u64 } else { word << unused >> unused }
    }

    /// The integer that the low bits of `word` are.
    pub fn number(self, word: u64) -> i128 {
        if self.is_signed { (self.extend(word) as i64).into() } else { self.extend(word).into() }
    }

    /// The integer of this type that is nearest to `number`.
    pub fn saturate(self, number: i128) -> u64 {
        let most = i128::from(self.mask() >> u32::from(self.is_signed));
        number.clamp(if self.is_signed { -most - 1 } else { 0 }, most) as u64
    }

    /// The bits of `literal` as an operand of this type.
    pub fn constant(self, literal: Literal) -> u64 {
        match (literal, self.format) {
            (Literal::Int(number), _) if self.bits == 1 => (number != 0).into(),
            (Literal::Int(number), _) => number,
            (Literal::F32(bits), None | Some(Format::F32)) => bits.into(),
            (Literal::F64(number), None | Some(Format::F64)) => number.to_bits(),
            (Literal::F32(bits), Some(format)) => format.encode(f32::from_bits(bits).into()),
            (Literal::F64(number), Some(format)) => format.encode(number),
        }
    }
}

pub(super) struct Mnemonic<'a> {
    pub name: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Mnemonic<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        Self { name: parts.next().unwrap_or_default(), modifiers: parts.collect() }
    }

    /// Takes the first modifier to which `meaning` gives one.
    pub fn take_with<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut meanings = self.modifiers.iter().enumerate();
        let (index, found) = meanings.find_map(|(index, &modifier)| Some((index, meaning(modifier)?)))?;
        self.modifiers.remove(index);
        Some(found)
    }

    /// Takes one of the `choices`.
    pub fn take_one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        self.take_with(|modifier| choices.contains(&modifier).then_some(modifier))
    }

    /// Takes `modifier`, and says whether it was there.
    pub fn take(&mut self, modifier: &str) -> bool {
        self.take_one_of(&[modifier]).is_some()
    }

    /// Takes the first type.
    pub fn take_type(&mut self) -> Option<Type> {
        self.take_with(Type::named)
    }

    /// Takes the first modifier, whatever it is.
    pub fn take_first(&mut self) -> Option<&'a str> {
        self.take_with(Some)
    }

    /// Takes `.v2`, `.v4` or `.v8`, and gives the number of elements, which is 1 if there is none.
    pub fn take_vector(&mut self) -> usize {
        let count =
            |modifier| [("v2", 2), ("v4", 4), ("v8", 8)].into_iter().find(|&(name, _)| name == modifier);
        self.take_with(count).map_or(1, |(_, count)| count)
    }

    /// Takes the type of what is moved, and gives its element and their number. `.b128` is two of `.b64`.
    pub fn take_moved_type(&mut self) -> Option<(Type, usize)> {
        if self.take("b128") {
            return Some((Type::unsigned(64), 2));
        }
        Some((self.take_type()?, self.take_vector()))
    }

    pub fn is_used_up(&self) -> bool {
        self.modifiers.is_empty()
    }
}
