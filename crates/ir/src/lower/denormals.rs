//! The denormal modes that a function asks for: whether tiny floating-point numbers are flushed to zero.
//!
//! LLVM has one mode for results and one for operands. A result *may* be flushed, but an operand *must* be. The
//! compiler has two modes, to keep all denormals or to flush all, and takes the one that satisfies both.

use crate::error::{Fallible, refuse, shown};
use crate::{Attributes, Loc};

/// What becomes of a denormal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// It stays. A kernel that leaves the choice open gets this too.
    Kept,
    SignedZero,
    PositiveZero,
}

impl Treatment {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"" | b"ieee" | b"dynamic" => Some(Self::Kept),
            b"preserve-sign" | b"preservesign" => Some(Self::SignedZero),
            b"positive-zero" | b"positivezero" => Some(Self::PositiveZero),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DenormalMode {
    pub results: Treatment,
    pub operands: Treatment,
    pub loc: Loc,
}

impl DenormalMode {
    /// The value of a string attribute: `results,operands`, or one name for both.
    pub(super) fn from_string(loc: Loc, value: &[u8]) -> Fallible<Self> {
        let treatments: Option<Vec<_>> = value.split(|&byte| byte == b',').map(Treatment::named).collect();
        match treatments.as_deref() {
            Some(&[both]) => Ok(Self { results: both, operands: both, loc }),
            Some(&[results, operands]) => Ok(Self { results, operands, loc }),
            _ => refuse(loc, format!("unknown denormal mode \"{}\"", shown(value))),
        }
    }
}

/// A function's modes, as far as it states any.
#[derive(Default)]
pub(crate) struct DenormalModes {
    pub general: Option<DenormalMode>,
    /// The mode for `float` alone, which overrides the general one whichever is stated first.
    pub f32: Option<DenormalMode>,
}

impl DenormalModes {
    /// Sets the modes in `attributes`.
    pub(super) fn apply(&self, attributes: &mut Attributes) -> Fallible<()> {
        attributes.flush_f16_f64 = flushes(self.general, attributes)?;
        attributes.flush_f32 = flushes(self.f32.or(self.general), attributes)?;
        Ok(())
    }
}

/// Whether a function with these `attributes` needs denormals flushed to satisfy `mode`.
fn flushes(mode: Option<DenormalMode>, attributes: &Attributes) -> Fallible<bool> {
    let Some(mode) = mode else { return Ok(false) };
    match (mode.results, mode.operands) {
        (_, Treatment::Kept) => Ok(false),
        (Treatment::SignedZero, Treatment::SignedZero) => Ok(true),
        // Any other function runs in its kernel's mode, whatever it says.
        _ if !attributes.kernel => Ok(false),
        _ => refuse(
            mode.loc,
            "denormal operands can be flushed only together with results, and only to a signed zero",
        ),
    }
}
