//! The texts that a module is read from.
//!
//! A [`Loc`] counts bytes as if they lay end to end, with one byte between each two.

use crate::Loc;

/// One text of LLVM IR.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What messages and line tables call it.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a [u8],
}

/// The offset at which each source starts.
pub(crate) fn starts(sources: &[Source]) -> impl Iterator<Item = usize> {
    sources.iter().scan(0, |next, source| Some(std::mem::replace(next, *next + source.text.len() + 1)))
}

impl Loc {
    /// The index of the source that this lies in, and the offset into that.
    pub fn within(self, sources: &[Source]) -> Option<(usize, usize)> {
        let offset = self.offset()?;
        let (index, start) = starts(sources).enumerate().take_while(|&(_, start)| start <= offset).last()?;
        (offset - start <= sources[index].text.len()).then_some((index, offset - start))
    }
}
