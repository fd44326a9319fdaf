//! The reader of LLVM IR text: a recursive-descent parser, like LLVM's `LLParser`.
//!
//! **The boundary.** This module only decodes. It knows the grammar, finds what each name refers to, and passes
//! types, values and a [`Loc`](crate::Loc) for each construct to [`lower`](crate::lower), which decides what they mean
//! and makes the instructions. There are no tokens and no syntax tree. A construct for which lowering has no entry at
//! all, such as `invoke`, is refused here.
//!
//! It goes over the text twice. The [outline] finds where each function, global, type, attribute group and metadata
//! node starts, and skips their contents at the speed of a search. The second pass parses each global and function that
//! the [linker](mod@crate::link) asks for.
//!
//! The files build on each other in this order:
//!
//! 1. [`search`], [`cursor`], [`literal`] and [`skip`] are the lexer.
//! 2. [`index`] and [`locals`] are the symbol tables, and [`reader`] is the state that holds them.
//! 3. Each other file adds the methods for one part of the grammar to [`Reader`].

mod attributes;
mod body;
mod call;
mod common_types;
mod constant;
mod cursor;
mod global;
mod header;
mod index;
mod instruction;
mod lines;
mod literal;
mod locals;
mod memory;
mod metadata;
mod names;
mod outline;
mod reader;
mod search;
mod skip;
mod types;

use self::cursor::Cursor;
use self::index::Outline;
pub(crate) use self::lines::TextLines;
use self::reader::Reader;
use crate::error::Fallible;
use crate::link::Unit;
use crate::lower::Lowering;
use crate::lower::symbols::SymbolId;
use crate::{Function, GlobalId, Loc, Type};

/// One text. The position of each of its symbols is an index into [`Outline::extents`].
pub(crate) struct TextUnit<'a> {
    start: Cursor<'a>,
    outline: Outline<'a>,
}

impl<'a> TextUnit<'a> {
    /// Makes the first pass over `text`, whose first [`Loc`] is at `start`.
    pub fn new(lower: &mut Lowering, text: &'a [u8], start: usize) -> Fallible<Self> {
        let mut unit = Self { start: Cursor::new(text, start), outline: Outline::default() };
        let mut reader = unit.reader(lower);
        reader.outline_unit()?;
        reader.nvvm_annotations()?;
        reader.printf_formats()?;
        Ok(unit)
    }

    fn reader<'r>(&'r mut self, lower: &'r mut Lowering) -> Reader<'r, 'a> {
        Reader::new(lower, &mut self.outline, self.start)
    }

    /// A reader at the start of the statement that makes `symbol`.
    fn reader_at<'r>(&'r mut self, lower: &'r mut Lowering, symbol: SymbolId) -> Reader<'r, 'a> {
        let offset = self.outline.extents[lower.symbols[symbol].position].start;
        let mut reader = self.reader(lower);
        reader.text.seek(offset);
        reader
    }
}

impl Unit for TextUnit<'_> {
    fn data_layout(&self) -> Option<(Loc, &[u8])> {
        self.outline.data_layout
    }

    fn module_flag(&mut self, lower: &mut Lowering, key: &[u8]) -> Fallible<Option<u64>> {
        self.reader(lower).module_flag(&[key])
    }

    fn absolute_symbols(&mut self, lower: &mut Lowering) -> Fallible<Vec<(SymbolId, Vec<u128>)>> {
        self.reader(lower).absolute_symbols()
    }

    fn global_type(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Type> {
        Ok(self.reader_at(lower, symbol).global_header(symbol)?.ty)
    }

    fn global(&mut self, lower: &mut Lowering, symbol: SymbolId, id: GlobalId) -> Fallible<()> {
        self.reader_at(lower, symbol).global(symbol, id)
    }

    fn function(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Function> {
        self.reader_at(lower, symbol).function(symbol)
    }
}
