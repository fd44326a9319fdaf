//! The error that every stage of the compiler reports.

use crate::Loc;

/// The result of reading or lowering. The error is boxed, so that results stay in registers.
pub(crate) type Fallible<T> = Result<T, Box<Error>>;

#[cold]
pub(crate) fn refuse<T>(loc: Loc, message: impl Into<String>) -> Fallible<T> {
    Err(Box::new(Error::new(loc, message)))
}

/// A name or string from the input, cut to a length that suits a message.
pub(crate) fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(120)]).into_owned()
}

/// Whose fault a refusal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input cannot be read: it is malformed, past a limit, or has a construct that no target takes.
    Input,
    /// The options name no target, or do not suit the input or each other.
    Options,
    /// The input is sound, but the target lacks an operation or a resource that it needs.
    Target,
    /// A bug in the compiler.
    Internal,
}

/// Why a program was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Names the construct at fault.
    pub message: String,
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// Where it stands.
    #[doc(hidden)]
    pub loc: Loc,
}

#[doc(hidden)]
impl Error {
    /// A refusal of the construct at `loc`.
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self { message: message.into(), kind: ErrorKind::Target, loc }
    }

    /// A refusal of the options.
    pub fn options(loc: Loc, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Options, ..Self::new(loc, message) }
    }

    /// A broken rule of the compiler's own.
    pub fn internal(loc: Loc, message: impl std::fmt::Display) -> Self {
        Self { kind: ErrorKind::Internal, ..Self::new(loc, format!("internal error: {message}")) }
    }

    /// The same, as a fault of the input.
    pub fn of_input(self) -> Self {
        Self { kind: ErrorKind::Input, ..self }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
