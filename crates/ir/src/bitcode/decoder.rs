//! The state of the second pass, and the helpers that every part of it uses.

use std::fmt::Display;

use super::damaged;
use super::function::Body;
use super::operand::Locals;
use super::outline::Outline;
use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::lower::call::Callee;
use crate::lower::memory::check_alignment;
use crate::lower::symbols::SymbolId;
use crate::lower::types::too_deep;
use crate::{Loc, Type, limits};

/// What a global value means.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Symbol(SymbolId),
    /// An intrinsic that has not been called yet, or a variable such as `llvm.used`.
    Reserved,
    /// Entered at the first call, so that its name is looked up only once.
    Intrinsic(Callee),
}

/// What decoding one unit has found so far.
#[derive(Default)]
pub(super) struct Progress {
    /// By the number of the global value.
    pub meanings: Vec<Meaning>,
    /// By the number of the type, once it has been lowered.
    pub types: Vec<Option<Type>>,
    /// See [`Decoder::count_expansion`].
    pub expansion: usize,
}

/// Decodes one function or variable.
pub(super) struct Decoder<'r> {
    pub lower: &'r mut Lowering,
    pub outline: &'r Outline<'r>,
    pub progress: &'r mut Progress,
    /// The blocks of the current function. They are empty outside one.
    pub body: &'r Body<'r>,
    pub locals: Locals,
    /// The instruction, function or variable that is being decoded. It is blamed for the types and constants it uses.
    pub loc: Loc,
    /// How many types and constants enclose the current one.
    pub depth: u32,
}

impl Decoder<'_> {
    /// Decodes something one level deeper. Every recursion goes through this, so no input can overflow the stack.
    pub fn nested<T>(&mut self, decode: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth == limits::NESTING {
            return too_deep(self.loc);
        }
        self.depth += 1;
        let decoded = decode(self);
        self.depth -= 1;
        decoded
    }

    /// Counts the operands of a record that may be used any number of times, such as a constant's. Text spells such a
    /// thing out at each use, so the limit on text bounds this work too.
    pub fn count_expansion(&mut self, operands: usize) -> Fallible<()> {
        self.progress.expansion += operands + 1;
        if self.progress.expansion > limits::TEXT_BYTES {
            let limit = limits::TEXT_BYTES >> 20;
            return refuse(self.loc, format!("as text, this would be longer than the limit of {limit} MiB"));
        }
        Ok(())
    }

    /// The entry that a table has for `number`, which is that of `what`.
    #[inline]
    pub fn known<T>(&self, what: &str, number: impl Display, entry: Option<T>) -> Fallible<T> {
        match entry {
            Some(entry) => Ok(entry),
            None => damaged(self.loc, format_args!("there is no {what} with the number {number}")),
        }
    }

    /// An alignment is stored as one more than its logarithm, or as 0 if none is stated.
    pub fn alignment(&self, stored: u64) -> Fallible<Option<u64>> {
        let Some(logarithm) = stored.checked_sub(1) else { return Ok(None) };
        let align = 1 << logarithm.min(63);
        check_alignment(self.loc, align)?;
        Ok(Some(align))
    }
}
