//! The reader of LLVM IR text: a recursive-descent parser, like LLVM's `LLParser`.
//!
//! **The boundary.** This module only decodes. It knows the grammar, finds what each name refers to, and passes
//! types, values and a [`Loc`](crate::Loc) for each construct to [`lower`](crate::lower), which decides what they mean
//! and makes the instructions. There are no tokens and no syntax tree. A construct for which lowering has no entry at
//! all, such as `invoke`, is refused here.
//!
//! It goes over the text twice. The [outline] finds where each function, global, type, attribute group and metadata
//! node starts, and skips their contents at the speed of a search. Several texts, or *units*, are then
//! [linked](mod@link). The second pass parses the globals, the kernels, and whatever those reach.
//!
//! The files build on each other in this order:
//!
//! 1. [`cursor`], [`literal`] and [`skip`] are the lexer.
//! 2. [`index`] and [`locals`] are the symbol tables, and [`reader`] is the state that holds them.
//! 3. Each other file adds the methods for one part of the grammar to [`Reader`].

mod attributes;
mod body;
mod call;
mod constant;
mod cursor;
mod global;
mod header;
mod index;
mod instruction;
mod lines;
mod link;
mod literal;
mod locals;
mod memory;
mod metadata;
mod names;
mod outline;
mod reader;
mod skip;
mod types;

use self::index::Pending;
use self::link::Roots;
use self::reader::Reader;
use crate::error::Fallible;
use crate::{Error, Module, Source, verify};

/// Reads and verifies a module.
///
/// Only the kernels and the functions that they reach get a body. If there is no kernel, all do.
pub fn read(text: impl AsRef<[u8]>) -> Result<Module, Error> {
    read_and_verify(&[Source { name: "", text: text.as_ref() }], Roots::KernelsOrAll, verify)
}

/// Reads several texts into one verified module: the globals of the first, the kernels of all, and whatever
/// those reach.
pub fn link(sources: &[Source]) -> Result<Module, Error> {
    read_and_verify(sources, Roots::Kernels, verify)
}

/// The same, but verifies the functions on the threads of the current `rayon` pool.
pub fn link_in_parallel(sources: &[Source]) -> Result<Module, Error> {
    read_and_verify(sources, Roots::Kernels, verify::verify_in_parallel)
}

fn read_and_verify(
    sources: &[Source],
    roots: Roots,
    verify: fn(&Module) -> Result<(), Error>,
) -> Result<Module, Error> {
    let module = parse(sources, roots).map_err(|error| error.of_input())?;
    verify(&module).map_err(Error::of_input)?;
    Ok(module)
}

fn parse(sources: &[Source], roots: Roots) -> Fallible<Module> {
    let mut reader = Reader::outlined(sources)?;
    reader.resolve_symbols()?;
    reader.fix_lds_addresses()?;
    reader.request_roots(roots)?;
    while let Some(pending) = reader.next_pending() {
        match pending {
            Pending::Initializer { id, ty, unit, offset } => {
                reader.enter_unit(unit);
                reader.text.seek(offset);
                reader.global_initializer(id, ty)?;
            }
            Pending::Body { id, index } => reader.lower.module.functions[id] = reader.function(index)?,
        }
    }
    reader.lower.finish_indirect_calls()?;
    Ok(reader.lower.module)
}
