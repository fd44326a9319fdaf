//! The data layout: how wide pointers are in memory, and how each type is aligned.

use std::borrow::Cow;
use std::fmt;

use crate::{AddrSpace, Dialect, Kind, Type};

/// A width in bits, and the alignment in bytes of the types that have it.
type Entry = (u32, u64);

/// The address spaces that the IR has.
const SPACES: [AddrSpace; 5] =
    [AddrSpace::GENERIC, AddrSpace::GLOBAL, AddrSpace::LOCAL, AddrSpace::CONSTANT, AddrSpace::PRIVATE];

/// What LLVM's `target datalayout` says about the types that the IR has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DataLayout {
    /// By the number of the address space.
    pointers: [Entry; 6],
    /// By width. An integer is aligned as the first that is at least as wide, or else as the last.
    integers: Cow<'static, [Entry]>,
    /// Only those that are not aligned to their size, rounded up to a power of two.
    floats: Cow<'static, [Entry]>,
    /// Likewise.
    vectors: Cow<'static, [Entry]>,
    /// The least alignment of a struct that is not packed.
    pub struct_align: u64,
}

const LONG: Entry = (64, 8);
const SHORT: Entry = (32, 4);

const fn usual(pointers: [Entry; 6], integers: &'static [Entry]) -> DataLayout {
    let integers = Cow::Borrowed(integers);
    DataLayout {
        pointers,
        integers,
        floats: Cow::Borrowed(&[]),
        vectors: Cow::Borrowed(&[]),
        struct_align: 1,
    }
}

const UP_TO_I64: &[Entry] = &[(8, 1), (16, 2), (32, 4), (64, 8)];
static AMDGCN: DataLayout = usual([LONG, LONG, LONG, SHORT, LONG, SHORT], UP_TO_I64);
static NVPTX: DataLayout = usual([LONG; 6], &[(8, 1), (16, 2), (32, 4), (64, 8), (128, 16), (256, 32)]);
static R600: DataLayout = usual([SHORT; 6], UP_TO_I64);

impl DataLayout {
    /// The layout of a module that states none.
    pub fn of(dialect: Dialect) -> &'static Self {
        match dialect {
            Dialect::Amdgcn => &AMDGCN,
            Dialect::Nvptx => &NVPTX,
            Dialect::R600 => &R600,
        }
    }

    /// Reads the text of a layout, or gives the part of it that cannot be honoured.
    pub fn parse(text: &str) -> Result<Self, &str> {
        // LLVM's defaults, for all that the text leaves out.
        let mut layout = usual([LONG; 6], &[(8, 1), (16, 2), (32, 4), (64, 4)]);
        // A pointer with no entry of its own is like a generic one, so that must be read first.
        let (generic, others): (Vec<_>, Vec<_>) =
            text.split('-').partition(|part| part.starts_with("p:") || part.starts_with("p0:"));
        for part in generic.into_iter().chain(others) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        // The first number of `p` and `a` may be left out.
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
        let numbers: Option<Vec<u32>> = rest.split(':').map(number).collect();
        match (letter, numbers.as_deref()) {
            // Little-endian; how symbols are spelt; what only optimisers ask; and default address spaces.
            ("e" | "m" | "n" | "S" | "F" | "A" | "G" | "P", _) => {}
            ("p", Some(&[space, bits, align, ref more @ ..])) => {
                let index_bits = more.get(1).copied().unwrap_or(bits);
                self.set_pointer(space, (bits, bytes(align)?), index_bits)?;
            }
            ("i", Some(&[1, 8, ..])) => {}
            ("i", Some(&[bits, align, ..])) => set(self.integers.to_mut(), (bits, bytes(align)?)),
            ("f", Some(&[bits, align, ..])) => {
                set_unless_natural(self.floats.to_mut(), (bits, bytes(align)?))
            }
            ("v", Some(&[bits, align, ..])) => {
                set_unless_natural(self.vectors.to_mut(), (bits, bytes(align)?))
            }
            ("a", Some(&[0, align, ..])) => self.struct_align = bytes(align.max(8))?,
            _ => return None,
        }
        Some(())
    }

    fn set_pointer(&mut self, space: u32, entry: Entry, index_bits: u32) -> Option<()> {
        if !SPACES.iter().any(|known| u32::from(known.0) == space) {
            return Some(());
        }
        if !matches!(entry.0, 32 | 64) || index_bits != entry.0 {
            return None;
        }
        match space {
            0 => self.pointers.fill(entry),
            _ => self.pointers[space as usize] = entry,
        }
        Some(())
    }

    /// The bits of memory that a pointer into `space` takes.
    pub fn pointer_bits(&self, space: AddrSpace) -> u32 {
        self.pointer(space).0
    }

    fn pointer(&self, space: AddrSpace) -> Entry {
        *self.pointers.get(usize::from(space.0)).unwrap_or(&self.pointers[0])
    }

    /// The alignment of an integer of any width.
    pub fn integer_align(&self, bits: u32) -> u64 {
        let entry = self.integers.iter().find(|entry| entry.0 >= bits).or(self.integers.last());
        entry.map_or(1, |entry| entry.1)
    }

    /// The alignment of a scalar or vector.
    pub fn align_of(&self, ty: Type) -> u64 {
        let listed = |entries: &[Entry], bits: u32| {
            entries.iter().find(|entry| entry.0 == bits).map_or(natural_align(bits), |entry| entry.1)
        };
        match ty.kind() {
            Kind::Ptr(space) if ty.is_vector() => {
                listed(&self.vectors, self.pointer_bits(space) * ty.lanes())
            }
            _ if ty.is_vector() => listed(&self.vectors, ty.bits()),
            Kind::Ptr(space) => self.pointer(space).1,
            Kind::Int(bits) => self.integer_align(bits),
            _ => listed(&self.floats, ty.bits()),
        }
    }
}

/// An alignment in bits, as one in bytes.
fn bytes(bits: u32) -> Option<u64> {
    (bits >= 8 && bits.is_power_of_two()).then_some(u64::from(bits / 8))
}

fn natural_align(bits: u32) -> u64 {
    bits.div_ceil(8).next_power_of_two().into()
}

fn set(entries: &mut Vec<Entry>, entry: Entry) {
    match entries.binary_search_by_key(&entry.0, |other| other.0) {
        Ok(index) => entries[index] = entry,
        Err(index) => entries.insert(index, entry),
    }
}

fn set_unless_natural(entries: &mut Vec<Entry>, entry: Entry) {
    entries.retain(|other| other.0 != entry.0);
    if entry.1 != natural_align(entry.0) {
        set(entries, entry);
    }
}

/// Writes the text that [`DataLayout::parse`] reads.
impl fmt::Display for DataLayout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("e")?;
        for space in SPACES {
            let (bits, align) = self.pointer(space);
            write!(out, "-p{}:{bits}:{}", space.0, 8 * align)?;
        }
        for (letter, entries) in [('i', &self.integers), ('f', &self.floats), ('v', &self.vectors)] {
            for (bits, align) in entries.iter() {
                write!(out, "-{letter}{bits}:{}", 8 * align)?;
            }
        }
        write!(out, "-a:{}", 8 * self.struct_align)
    }
}
