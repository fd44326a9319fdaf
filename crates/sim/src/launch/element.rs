//! The types in which a launch's arguments are written and its results are printed, such as `f32` or `u8`:
//! their names, and the conversion between text and bytes.

use crate::float::Format;

/// The type of a scalar argument, or of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// A signed integer of this many bytes.
    Signed(u8),
    /// An unsigned integer of this many bytes.
    Unsigned(u8),
    /// A floating-point number.
    Float(Format),
}

const NAMES: [(&str, Element); 12] = [
    ("i8", Element::Signed(1)),
    ("i16", Element::Signed(2)),
    ("i32", Element::Signed(4)),
    ("i64", Element::Signed(8)),
    ("u8", Element::Unsigned(1)),
    ("u16", Element::Unsigned(2)),
    ("u32", Element::Unsigned(4)),
    ("u64", Element::Unsigned(8)),
    ("f16", Element::Float(Format::F16)),
    ("bf16", Element::Float(Format::Bf16)),
    ("f32", Element::Float(Format::F32)),
    ("f64", Element::Float(Format::F64)),
];

impl Element {
    /// The type called `name`, such as `f32` or `u8`.
    pub fn named(name: &str) -> Result<Self, String> {
        if let Some(&(_, element)) = NAMES.iter().find(|&&(known, _)| known == name) {
            return Ok(element);
        }
        let known = NAMES.map(|(known, _)| known).join(", ");
        Err(format!("`{name}` is not a type; the types are {known}"))
    }

    /// The inverse of [`Element::named`].
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|&&(_, element)| element == self).map_or("?", |&(name, _)| name)
    }

    /// The size in bytes.
    pub fn size(self) -> usize {
        match self {
            Element::Signed(size) | Element::Unsigned(size) => size.into(),
            Element::Float(format) => format.bits() as usize / 8,
        }
    }

    /// Appends the number written in `text` to `bytes`.
    pub(super) fn parse_into(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
        let text = text.trim();
        let width = 8 * self.size() as u32;
        let integer = |range: std::ops::Range<i128>| {
            let value = match text.strip_prefix("0x") {
                Some(digits) => i128::from_str_radix(digits, 16).ok().filter(|&n| n >> width == 0),
                None => text.parse().ok().filter(|n| range.contains(n)),
            };
            value.map(|n| n as u64)
        };
        let bits = match self {
            Element::Signed(_) => integer(-(1 << (width - 1))..1 << (width - 1)),
            Element::Unsigned(_) => integer(0..1 << width),
            Element::Float(Format::F32) => text.parse::<f32>().ok().map(|x| Format::F32.encode(x.into())),
            Element::Float(format) => text.parse().ok().map(|x| format.encode(x)),
        };
        let bits = bits.ok_or_else(|| format!("`{text}` is not a value of type {}", self.name()))?;
        bytes.extend_from_slice(&bits.to_le_bytes()[..self.size()]);
        Ok(())
    }

    /// The text of each whole element in `bytes`.
    pub fn show(self, bytes: &[u8]) -> impl Iterator<Item = String> {
        bytes.chunks_exact(self.size()).map(move |element| {
            let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let unused = 64 - 8 * self.size();
            match self {
                Element::Signed(_) => ((bits << unused) as i64 >> unused).to_string(),
                Element::Unsigned(_) => bits.to_string(),
                Element::Float(Format::F64) => format!("{:?}", f64::from_bits(bits)),
                Element::Float(format) => format!("{:?}", format.decode(bits) as f32),
            }
        })
    }
}
