//! The reader of LLVM bitcode, like LLVM's `BitcodeReader`.
//!
//! **The boundary** is that of the [reader of text](mod@crate::read): this module only decodes, and
//! [`lower`](crate::lower) decides what each construct means. It calls lowering in the order in which the same module's
//! text would, so the two give the same module.
//!
//! Bitcode is a tree of *blocks* that hold *records*, and a record is a list of numbers. Where text has a name, bitcode
//! has the place of a type, a value or a node in a table. The first pass decodes those tables. The second decodes each
//! variable and function that the [linker](mod@crate::link) asks for, and never looks at the others.
//!
//! The files build on each other in this order:
//!
//! 1. [`bits`], [`stream`] and [`block`] decode the container, and [`codes`] and [`operators`] name its numbers.
//! 2. [`outline`] is the first pass, and [`decoder`] is the state of the second.
//! 3. [`place`] finds source lines, and says where an error is.
//! 4. Each other file adds the methods for one kind of record to [`Decoder`].

mod attributes;
mod bits;
mod block;
mod call;
mod codes;
mod constant;
mod decoder;
mod function;
mod global;
mod instruction;
mod memory;
mod metadata;
mod operand;
mod operators;
mod outline;
mod place;
mod stream;
mod types;

use std::fmt::Display;

use self::decoder::{Decoder, Progress};
use self::function::Body;
use self::operand::Locals;
use self::outline::{GlobalKind, GlobalValue, Outline};
pub(crate) use self::place::BitcodeLines;
use crate::error::{Fallible, refuse};
use crate::link::Unit;
use crate::lower::Lowering;
use crate::lower::symbols::{Symbol, SymbolId};
use crate::{Function, GlobalId, Loc, Type};

const MAGIC: [u8; 4] = *b"BC\xc0\xde";
/// How the header starts that some tools put before the bitcode, to give its offset and its length.
const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();

pub(crate) fn is_bitcode(file: &[u8]) -> bool {
    file.starts_with(&MAGIC) || file.starts_with(&WRAPPER_MAGIC)
}

/// Refuses what no writer of bitcode makes.
#[cold]
fn damaged<T>(loc: Loc, problem: impl Display) -> Fallible<T> {
    refuse(loc, format!("the bitcode is damaged: {problem}"))
}

/// One file of bitcode. The position of each of its symbols is the number of that global value.
pub(crate) struct BitcodeUnit<'a> {
    outline: Outline<'a>,
    progress: Progress,
}

impl<'a> BitcodeUnit<'a> {
    /// Makes the first pass over `file`, whose first [`Loc`] is at `start`.
    pub fn new(lower: &mut Lowering, file: &'a [u8], start: usize) -> Fallible<Self> {
        let outline = Outline::new(file, start)?;
        let progress = Progress { types: vec![None; outline.types.len()], ..Progress::default() };
        let mut unit = Self { outline, progress };
        unit.decoder(lower, &Body::default(), Loc::at(start)).declare_unit()?;
        Ok(unit)
    }

    fn decoder<'r>(&'r mut self, lower: &'r mut Lowering, body: &'r Body, loc: Loc) -> Decoder<'r> {
        let Self { outline, progress } = self;
        Decoder { lower, outline, progress, body, locals: Locals::default(), loc, depth: 0 }
    }
}

impl Unit for BitcodeUnit<'_> {
    fn data_layout(&self) -> Option<(Loc, &[u8])> {
        self.outline.data_layout.as_ref().map(|(loc, layout)| (*loc, &layout[..]))
    }

    fn module_flag(&mut self, lower: &mut Lowering, key: &[u8]) -> Fallible<Option<u64>> {
        let loc = self.outline.stream.loc(0);
        self.decoder(lower, &Body::default(), loc).module_flag(&[key])
    }

    fn absolute_symbols(&mut self, lower: &mut Lowering) -> Fallible<Vec<(SymbolId, Vec<u128>)>> {
        let loc = self.outline.stream.loc(0);
        self.decoder(lower, &Body::default(), loc).absolute_symbols()
    }

    fn global_type(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Type> {
        let Symbol { loc, position, .. } = lower.symbols[symbol];
        self.decoder(lower, &Body::default(), loc).variable_type(position)
    }

    fn global(&mut self, lower: &mut Lowering, symbol: SymbolId, id: GlobalId) -> Fallible<()> {
        let Symbol { loc, position, .. } = lower.symbols[symbol];
        let GlobalKind::Variable(variable) = self.outline.values[position].kind else {
            unreachable!("only a variable is entered as a global")
        };
        self.decoder(lower, &Body::default(), loc).variable(id, position, variable)
    }

    fn function(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Function> {
        let value = &self.outline.values[lower.symbols[symbol].position];
        let &GlobalValue { loc, ty, .. } = value;
        let GlobalKind::Function(prototype) = value.kind else {
            unreachable!("only a function is entered as one")
        };
        let body = prototype.body.map_or(Ok(Body::default()), |header| Body::new(&self.outline, header))?;
        self.decoder(lower, &body, loc).function(symbol, ty, prototype)
    }
}
