//! Source locations, and the error that every stage of the compiler reports.

/// Where an instruction came from: the byte offset of its text, so that carrying one costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loc(u32);

impl Loc {
    /// For what has no text.
    pub const NONE: Self = Self(0);

    /// The location `offset` bytes into the source.
    pub fn at(offset: usize) -> Self {
        u32::try_from(offset + 1).map_or(Self::NONE, Self)
    }

    /// The byte offset into the source, if there is one.
    pub fn offset(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// Why a program was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Names the construct at fault.
    pub message: String,
    /// Where it stands.
    pub loc: Loc,
}

impl Error {
    /// A refusal of the construct at `loc`.
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self { message: message.into(), loc }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
