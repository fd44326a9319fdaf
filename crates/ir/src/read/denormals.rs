//! What a function says about denormal numbers.
//!
//! LLVM has one mode for results and one for operands. A result *may* be flushed, but an operand *must* be. The
//! compiler has two modes, to keep all denormals or to flush all, and takes the one that grants both wishes.

use super::cursor::{Cursor, Parsed, refuse, shown};
use crate::{Attributes, Loc};

/// What becomes of a denormal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// It stays. A kernel that leaves the choice open gets this too.
    Kept,
    SignedZero,
    PositiveZero,
}

#[derive(Clone, Copy)]
struct Mode {
    results: Treatment,
    operands: Treatment,
    loc: Loc,
}

/// A function's modes, as far as it states any.
#[derive(Default)]
pub(super) struct DenormalModes {
    general: Option<Mode>,
    /// The mode for `float` alone, which overrides the general one wherever it stands.
    f32: Option<Mode>,
}

fn treatment(word: &[u8]) -> Option<Treatment> {
    match word {
        b"" | b"ieee" | b"dynamic" => Some(Treatment::Kept),
        b"preserve-sign" | b"preservesign" => Some(Treatment::SignedZero),
        b"positive-zero" | b"positivezero" => Some(Treatment::PositiveZero),
        _ => None,
    }
}

/// `results,operands`, or one word for both.
fn quoted_mode(loc: Loc, value: &[u8]) -> Parsed<Mode> {
    let treatments: Option<Vec<_>> = value.split(|&byte| byte == b',').map(treatment).collect();
    match treatments.as_deref() {
        Some(&[both]) => Ok(Mode { results: both, operands: both, loc }),
        Some(&[results, operands]) => Ok(Mode { results, operands, loc }),
        _ => refuse(loc, format!("unknown denormal mode \"{}\"", shown(value))),
    }
}

/// `results|operands`, or one word for both.
fn keyword_mode(text: &mut Cursor) -> Parsed<Mode> {
    const WHAT: &str = "a denormal mode such as `ieee`";
    let loc = text.loc();
    let results = text.keyword(WHAT, treatment)?;
    let operands = if text.eat(b'|') { text.keyword(WHAT, treatment)? } else { results };
    Ok(Mode { results, operands, loc })
}

impl DenormalModes {
    /// Takes the value of `"denormal-fp-math"`.
    pub fn set_general(&mut self, loc: Loc, value: &[u8]) -> Parsed<()> {
        self.general = Some(quoted_mode(loc, value)?);
        Ok(())
    }

    /// Takes the value of `"denormal-fp-math-f32"`.
    pub fn set_f32(&mut self, loc: Loc, value: &[u8]) -> Parsed<()> {
        self.f32 = Some(quoted_mode(loc, value)?);
        Ok(())
    }

    /// Reads the newer form, such as `denormal_fpenv(ieee, float: preservesign)`.
    pub fn read_environment(&mut self, text: &mut Cursor) -> Parsed<()> {
        text.word();
        text.expect(b'(')?;
        loop {
            if text.eat_word("float") {
                text.expect(b':')?;
                self.f32 = Some(keyword_mode(text)?);
            } else {
                self.general = Some(keyword_mode(text)?);
            }
            if !text.eat(b',') {
                return text.expect(b')');
            }
        }
    }

    /// Sets the modes in `attributes`. Any other function runs in its kernel's mode, whatever it says.
    pub fn apply(&self, attributes: &mut Attributes) -> Parsed<()> {
        let flushes = |mode: Option<Mode>| match mode {
            None | Some(Mode { operands: Treatment::Kept, .. }) => Ok(false),
            Some(Mode { results: Treatment::SignedZero, operands: Treatment::SignedZero, .. }) => Ok(true),
            Some(_) if !attributes.kernel => Ok(false),
            Some(Mode { loc, .. }) => refuse(
                loc,
                "denormal operands can be flushed only together with results, and only to a signed zero",
            ),
        };
        let general = flushes(self.general)?;
        let f32 = flushes(self.f32.or(self.general))?;
        attributes.flush_f16_f64 = general;
        attributes.flush_f32 = f32;
        Ok(())
    }
}
