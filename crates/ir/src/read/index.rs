//! The tables that the first pass fills: where each thing at the top level of a text starts.
//!
//! An *offset* counts bytes into the text.

use std::ops::Range;

use super::cursor::Name;
use crate::collections::Lookup;
use crate::lower::call::Callee;
use crate::lower::symbols::SymbolId;
use crate::{Loc, Type};

/// The names that one text defines.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub symbols: Lookup<Name<'a>, Meaning>,
    /// The offsets of each symbol's statement. For an alias, they start at what it stands for.
    pub extents: Vec<Range<usize>>,
    /// Each alias of another name, and that name.
    pub aliases: Vec<(SymbolId, Name<'a>)>,
    /// Each global that has an `!absolute_symbol`, and the offset at which the node of that is named.
    pub absolute_symbols: Vec<(SymbolId, usize)>,
    pub types: Lookup<Name<'a>, NamedType>,
    /// The offset of the `{` of each attribute group.
    pub attribute_groups: Lookup<u64, usize>,
    /// The offset of the contents of each metadata node.
    pub metadata: Lookup<Name<'a>, usize>,
    /// The string of its `target datalayout`.
    pub data_layout: Option<(Loc, &'a [u8])>,
}

/// What a name that starts with `@` means.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Symbol(SymbolId),
    /// Entered at the first call, so that its name is looked up only once.
    Intrinsic(Callee),
}

/// A type that has a name. It is parsed when it is first used.
#[derive(Clone, Copy)]
pub(super) enum NamedType {
    Unread {
        offset: usize,
    },
    Reading,
    /// `levels` is how deeply its definition nests.
    Read {
        ty: Type,
        levels: u32,
    },
}
