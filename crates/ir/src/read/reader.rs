//! The state of the parser, and the helpers that every part of the grammar uses.

use super::cursor::{Cursor, Name};
use super::index::{Meaning, Outline};
use super::locals::Locals;
use crate::error::Fallible;
use crate::lower::Lowering;
use crate::lower::symbols::SymbolId;
use crate::lower::types::too_deep;
use crate::{Type, limits};

/// Parses part of a text, which lives for `'a`.
pub(super) struct Reader<'r, 'a> {
    /// Takes each construct once it is decoded, and holds the module.
    pub lower: &'r mut Lowering,
    pub outline: &'r mut Outline<'a>,
    /// The position in the text.
    pub text: Cursor<'a>,
    /// The names in the current function.
    pub locals: Locals<'a>,
    /// How many types and constants enclose the position.
    pub depth: u32,
    /// The greatest `depth` so far in the named type that is being read.
    pub deepest: u32,
    /// How the last type that starts as a struct or an array was spelt, and which it was.
    pub last_aggregate: Option<(&'a [u8], Type)>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(lower: &'r mut Lowering, outline: &'r mut Outline<'a>, text: Cursor<'a>) -> Self {
        Self { lower, outline, text, locals: Locals::default(), depth: 0, deepest: 0, last_aggregate: None }
    }

    /// Parses something at `offset`, and comes back.
    pub fn at_offset<T>(
        &mut self,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let here = self.text;
        self.text.seek(offset);
        let parsed = parse(self);
        self.text = here;
        parsed
    }

    /// Parses something one level deeper. Every recursion goes through this, so no input can overflow the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.check_depth(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Records that nesting has reached `depth`, and refuses that if it is too deep.
    pub fn check_depth(&mut self, depth: u32) -> Fallible<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::NESTING { too_deep(self.text.loc()) } else { Ok(()) }
    }

    /// Counts the instruction, block or compound constant that comes next.
    pub fn count_against_limit(&mut self) -> Fallible<()> {
        self.lower.count_against_limit(self.text.loc())
    }

    /// Parses items with commas between them, and then `close`.
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        if self.text.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.text.eat(b',') {
                return self.text.expect(close);
            }
        }
    }

    /// The symbol that `@name` is, if the text has one.
    pub fn symbol(&self, name: Name<'a>) -> Option<SymbolId> {
        match *self.outline.symbols.get(&name)? {
            Meaning::Symbol(symbol) => Some(symbol),
            Meaning::Intrinsic(_) => None,
        }
    }
}
