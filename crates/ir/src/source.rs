//! The inputs that a module is read from, and locations in them.

use crate::bitcode::{self, BitcodeLines};

/// One input of LLVM IR, as text or as bitcode.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What messages and line tables call it.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a [u8],
}

impl Source<'_> {
    /// Whether it is bitcode, and so has no lines of its own.
    pub fn is_bitcode(&self) -> bool {
        bitcode::is_bitcode(self.text)
    }

    /// For bitcode, what stands at `offset`, such as ``in `@saxpy`, instruction 7 (`load`), at saxpy.cl:3:12``.
    pub fn describe(&self, offset: usize) -> String {
        let described = BitcodeLines::new(self.text, 0).describe(Loc::at(offset));
        described.unwrap_or_else(|| format!("at byte {offset}"))
    }
}

/// Where an instruction came from: an id that its reader hands out, and that every pass only copies.
///
/// Each source owns a range of ids: one for each of its bytes, and one more for its end. A reader uses the offset of a
/// token or a record, which costs nothing to make. A [`LineTable`](crate::LineTable) turns an id into a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loc(u32);

impl Loc {
    /// For what comes from no source.
    pub const NONE: Self = Self(0);

    /// The id at `offset` from the start of the first source's range.
    pub fn at(offset: usize) -> Self {
        u32::try_from(offset + 1).map_or(Self::NONE, Self)
    }

    /// The inverse of [`Loc::at`]; `None` for [`Loc::NONE`].
    pub fn offset(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }

    /// The index of the source that owns this id, and the offset into that source's range.
    pub fn within(self, sources: &[Source]) -> Option<(usize, usize)> {
        let offset = self.offset()?;
        for (index, (source, start)) in sources.iter().zip(starts(sources)).enumerate() {
            if offset <= start + source.text.len() {
                return Some((index, offset - start));
            }
        }
        None
    }
}

/// The offset at which each source's range of ids starts.
pub(crate) fn starts(sources: &[Source]) -> impl Iterator<Item = usize> {
    let mut next = 0;
    sources.iter().map(move |source| {
        let start = next;
        next += source.text.len() + 1;
        start
    })
}
