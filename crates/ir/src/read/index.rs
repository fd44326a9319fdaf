//! The tables that the first pass fills: where each thing at the top level of a text starts.
//!
//! A *unit* is one of the texts that are linked together, and an *offset* counts bytes into one.

use super::cursor::{Cursor, Name};
use crate::collections::Lookup;
use crate::lower::call::Callee;
use crate::lower::launch_bounds::LaunchBounds;
use crate::lower::linkage::Linkage;
use crate::{FuncId, GlobalId, Loc, Type};

pub(super) struct Unit<'a> {
    pub text: Cursor<'a>,
    pub outline: Outline<'a>,
}

/// The names that one unit defines.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub symbols: Lookup<Name<'a>, Symbol<'a>>,
    /// The symbols that other units can refer to, in order. Empty if there is only one unit.
    pub exports: Vec<Export<'a>>,
    /// The aliases that code outside the module can name, in order.
    pub exported_aliases: Vec<Export<'a>>,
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
pub(super) enum Symbol<'a> {
    /// The index of a [`GlobalEntry`].
    Global(usize),
    /// The index of a [`FunctionEntry`].
    Function(usize),
    /// Entered at the first call, so that its name is looked up only once.
    Intrinsic(Callee),
    Alias(Name<'a>),
    /// An alias of the constant expression that starts at `offset`.
    Expression {
        unit: usize,
        offset: usize,
    },
}

/// A symbol as the other units see it.
#[derive(Clone, Copy)]
pub(super) struct Export<'a> {
    pub loc: Loc,
    pub name: Name<'a>,
    pub linkage: Linkage,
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

pub(super) struct GlobalEntry {
    pub unit: usize,
    /// The offset of its name.
    pub start: usize,
    /// Whether linking has given its name to a definition in another unit.
    pub superseded: bool,
    /// What the module calls it, once it is reached.
    pub id: Option<GlobalId>,
    /// The offset at which the node of its `!absolute_symbol` is named.
    pub absolute_symbol: Option<usize>,
    /// The address in LDS that this node gives.
    pub fixed_address: Option<u32>,
}

#[derive(Clone)]
pub(super) struct FunctionEntry<'a> {
    pub unit: usize,
    pub name: Name<'a>,
    pub linkage: Linkage,
    /// Whether linking has given its name to a definition in another unit.
    pub superseded: bool,
    /// What the module calls it, once it is there.
    pub id: Option<FuncId>,
    /// The offset of `define` or `declare`.
    pub start: usize,
    /// The bytes of its body; 0 for a declaration.
    pub body_length: usize,
    pub kernel: bool,
    /// Whether it has been put on the worklist.
    pub reached: bool,
    /// What `!nvvm.annotations` says about it.
    pub bounds: LaunchBounds,
}

/// What has been reached, and the second pass has yet to read.
pub(super) enum Pending {
    Initializer {
        id: GlobalId,
        ty: Type,
        unit: usize,
        offset: usize,
    },
    /// `index` is that of a [`FunctionEntry`].
    Body {
        id: FuncId,
        index: usize,
    },
}
