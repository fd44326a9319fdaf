//! The data layout: how wide pointers are in memory, and how each type is aligned.
//!
//! This is LLVM's `DataLayout`. Its string, such as `e-p:64:64-i64:64`, lists widths and alignments in bits.

use std::borrow::Cow;
use std::fmt;

use crate::{AddrSpace, Dialect, Kind, Type};

/// A width, and the alignment in bytes of the types that have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    bits: u32,
    align: u64,
}

impl Entry {
    /// Aligned to its size, rounded up to a power of two.
    const fn natural(bits: u32) -> Self {
        Self { bits, align: bits.div_ceil(8).next_power_of_two() as u64 }
    }

    /// From a layout's string, which counts the alignment in bits too.
    fn stated(bits: u32, align_bits: u32) -> Option<Self> {
        Some(Self { bits, align: align_in_bytes(align_bits)? })
    }
}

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

const LONG: Entry = Entry::natural(64);
const SHORT: Entry = Entry::natural(32);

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

const UP_TO_I64: &[Entry] = &[Entry::natural(8), Entry::natural(16), Entry::natural(32), Entry::natural(64)];
const UP_TO_I256: &[Entry] = &[
    Entry::natural(8),
    Entry::natural(16),
    Entry::natural(32),
    Entry::natural(64),
    Entry::natural(128),
    Entry::natural(256),
];
/// What LLVM assumes where a layout is silent.
const LLVM_INTEGERS: &[Entry] =
    &[Entry::natural(8), Entry::natural(16), Entry::natural(32), Entry { bits: 64, align: 4 }];

static AMDGCN: DataLayout = usual([LONG, LONG, LONG, SHORT, LONG, SHORT], UP_TO_I64);
static NVPTX: DataLayout = usual([LONG; 6], UP_TO_I256);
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
        let mut layout = usual([LONG; 6], LLVM_INTEGERS);
        // A pointer with no entry of its own is like a generic one, so that must be read first.
        let (generic, others): (Vec<_>, Vec<_>) = text
            .split('-')
            .partition(|part| PointerPart::parse(part).is_some_and(|pointer| pointer.space == 0));
        for part in generic.into_iter().chain(others) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    /// Takes one part, such as `i64:64`. `None` if it cannot be honoured.
    fn apply(&mut self, part: &str) -> Option<()> {
        if let Some(pointer) = PointerPart::parse(part) {
            return self.set_pointer(pointer);
        }
        let (letter, rest) = part.split_at_checked(1)?;
        // The first number of `a` may be left out.
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
        let numbers: Option<Vec<u32>> = rest.split(':').map(number).collect();
        match (letter, numbers.as_deref()) {
            // Little-endian; how symbols are spelt; what only optimisers ask; and default address spaces.
            ("e" | "m" | "n" | "S" | "F" | "A" | "G" | "P", _) => {}
            ("i", Some(&[1, 8, ..])) => {}
            ("i", Some(&[bits, align, ..])) => set(self.integers.to_mut(), Entry::stated(bits, align)?),
            ("f", Some(&[bits, align, ..])) => {
                set_unless_natural(self.floats.to_mut(), Entry::stated(bits, align)?)
            }
            ("v", Some(&[bits, align, ..])) => {
                set_unless_natural(self.vectors.to_mut(), Entry::stated(bits, align)?)
            }
            ("a", Some(&[0, align, ..])) => self.struct_align = align_in_bytes(align.max(8))?,
            _ => return None,
        }
        Some(())
    }

    fn set_pointer(&mut self, part: PointerPart) -> Option<()> {
        let numbers: Vec<u32> =
            part.numbers.split(':').map(|text| text.parse().ok()).collect::<Option<_>>()?;
        let [bits, align, ref more @ ..] = numbers[..] else { return None };
        let entry = Entry::stated(bits, align)?;
        let index_bits = more.get(1).copied().unwrap_or(bits);
        let space = part.space;
        if !AddrSpace::ALL.iter().any(|known| u32::from(known.0) == space) {
            return Some(());
        }
        if !matches!(bits, 32 | 64) || index_bits != bits || part.flags.contains('o') {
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
        self.pointer(space).bits
    }

    fn pointer(&self, space: AddrSpace) -> Entry {
        *self.pointers.get(usize::from(space.0)).unwrap_or(&self.pointers[0])
    }

    /// The alignment of an integer of any width.
    pub fn integer_align(&self, bits: u32) -> u64 {
        let entry = self.integers.iter().find(|entry| entry.bits >= bits).or(self.integers.last());
        entry.map_or(1, |entry| entry.align)
    }

    /// The alignment of a scalar or vector.
    pub fn align_of(&self, ty: Type) -> u64 {
        let listed = |entries: &[Entry], bits: u32| {
            entries
                .iter()
                .find(|entry| entry.bits == bits)
                .map_or(Entry::natural(bits).align, |entry| entry.align)
        };
        match ty.kind() {
            Kind::Ptr(space) if ty.is_vector() => {
                listed(&self.vectors, self.pointer_bits(space) * ty.lanes())
            }
            _ if ty.is_vector() => listed(&self.vectors, ty.bits()),
            Kind::Ptr(space) => self.pointer(space).align,
            Kind::Int(bits) => self.integer_align(bits),
            _ => listed(&self.floats, ty.bits()),
        }
    }
}

/// The address space that the text of a layout calls `name`. `A`, `G` and `P` are those of stack slots, globals and
/// functions. Any other name stands in a pointer's part, as in `p1(global):64:64`.
pub(crate) fn space_named(layout: &[u8], name: &[u8]) -> Option<u64> {
    let name = str::from_utf8(name).ok()?;
    let mut parts = str::from_utf8(layout).ok()?.split('-');
    if matches!(name, "A" | "G" | "P") {
        return parts.find_map(|part| part.strip_prefix(name)).map_or(Some(0), |number| number.parse().ok());
    }
    let pointer = parts.filter_map(PointerPart::parse).find(|pointer| pointer.name == Some(name))?;
    Some(pointer.space.into())
}

/// The part of a layout that is about one address space, such as `pu7(fat):160:256`.
struct PointerPart<'a> {
    /// Letters: `o` if null has all bits set, `z` if it has none, and others that only optimisers ask about.
    flags: &'a str,
    space: u32,
    name: Option<&'a str>,
    /// What follows the first colon.
    numbers: &'a str,
}

impl<'a> PointerPart<'a> {
    fn parse(part: &'a str) -> Option<Self> {
        let (head, numbers) = part.strip_prefix('p')?.split_once(':')?;
        let (head, name) = match head.split_once('(') {
            Some((head, name)) => (head, Some(name.strip_suffix(')')?)),
            None => (head, None),
        };
        let digits = head.trim_start_matches(['e', 'u', 'o', 'z']);
        let space = if digits.is_empty() { 0 } else { digits.parse().ok()? };
        Some(Self { flags: &head[..head.len() - digits.len()], space, name, numbers })
    }
}

/// An alignment in bits, as one in bytes.
fn align_in_bytes(bits: u32) -> Option<u64> {
    if bits >= 8 && bits.is_power_of_two() { Some(u64::from(bits / 8)) } else { None }
}

/// Adds or replaces an entry of a list that is sorted by width.
fn set(entries: &mut Vec<Entry>, entry: Entry) {
    match entries.binary_search_by_key(&entry.bits, |other| other.bits) {
        Ok(index) => entries[index] = entry,
        Err(index) => entries.insert(index, entry),
    }
}

fn set_unless_natural(entries: &mut Vec<Entry>, entry: Entry) {
    entries.retain(|other| other.bits != entry.bits);
    if entry != Entry::natural(entry.bits) {
        set(entries, entry);
    }
}

/// Writes the text that [`DataLayout::parse`] reads.
impl fmt::Display for DataLayout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("e")?;
        for space in AddrSpace::ALL {
            let Entry { bits, align } = self.pointer(space);
            write!(out, "-p{}:{bits}:{}", space.0, 8 * align)?;
        }
        for (letter, entries) in [('i', &self.integers), ('f', &self.floats), ('v', &self.vectors)] {
            for Entry { bits, align } in entries.iter() {
                write!(out, "-{letter}{bits}:{}", 8 * align)?;
            }
        }
        write!(out, "-a:{}", 8 * self.struct_align)
    }
}
