//! Lowering: what LLVM's constructs mean, in terms of this IR.
//!
//! Reading has two halves. A *reader* decodes one format, [text](mod@crate::read) or [bitcode](crate::bitcode), and
//! calls this module for each construct as it meets it. No syntax tree lies between them. LLVM's `LLParser` and `BitcodeReader`
//! share the constructors of its IR in the same way.
//!
//! **The boundary.** This module is given decoded types, values, numbers and names, and a [`Loc`] that it only stores
//! and compares. It never sees the text or a position in it, and imports nothing from a reader. It makes every
//! instruction, and refuses the types, attributes, intrinsics and targets that are not supported.
//!
//! The IR is smaller than LLVM's, so some constructs change on the way in:
//!
//! | Construct | Becomes | In |
//! |---|---|---|
//! | `getelementptr` | Arithmetic on bytes | [`address`] |
//! | Casts and aggregate operations | The same, with one index each; some casts fold | [`operation`] |
//! | `alloca`, `cmpxchg` | A slot of bytes; the old value and a comparison | [`memory`] |
//! | An `elementwise` atomic | One for each element | [`elementwise`] |
//! | A call of an intrinsic | An operation, a few, or none | [`call`] |
//! | The address of a function; an indirect call | A number; a switch over direct calls | [`indirect`] |
//! | The arguments for `...` | A stack slot, and one more parameter | [`variadic`] |
//! | An integer of over 128 bits | Arithmetic on 64-bit limbs | [`wide`] |
//! | A function, global or alias | Part of the module, if it is reached | [`symbols`], [`linkage`], [`reach`] |
//! | An initialiser | Bytes and relocations | [`global`] |
//! | Attributes and metadata | Flags and modes, a refusal, or nothing | [`attributes`], [`metadata`] |

mod address;
pub(crate) mod arguments;
pub(crate) mod asm;
pub(crate) mod attributes;
pub(crate) mod blocks;
mod body;
pub(crate) mod call;
mod constant;
pub(crate) mod denormals;
mod elementwise;
pub(crate) mod function;
pub(crate) mod global;
mod indirect;
pub(crate) mod launch_bounds;
pub(crate) mod linkage;
pub(crate) mod memory;
pub(crate) mod metadata;
mod operation;
pub(crate) mod reach;
pub(crate) mod symbols;
pub(crate) mod target;
pub(crate) mod types;
pub(crate) mod variadic;
mod wide;

use std::fmt::Display;

use cranelift_entity::PrimaryMap;

use self::asm::AsmKey;
use self::body::Body;
use self::indirect::FunctionPointers;
use self::reach::Pending;
use self::symbols::{Symbol, SymbolId};
use crate::collections::Lookup;
use crate::data_layout::DataLayout;
use crate::error::{Fallible, refuse};
use crate::print::TypeText;
use crate::{FuncId, Loc, Module, Type, Value, limits};

/// A module under construction.
pub(crate) struct Lowering {
    pub module: Module,
    /// The function being lowered. Between functions, it is scratch space for the constants in initialisers.
    pub body: Body,
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    /// The length of their names.
    name_bytes: usize,
    /// The symbols that have been reached, and not read yet.
    worklist: Vec<(SymbolId, Pending)>,
    /// The functions whose addresses have been taken.
    address_taken: Vec<SymbolId>,
    units: Vec<UnitInfo>,
    /// The index of the unit that constructs are coming from.
    unit: usize,
    /// The functions that divide wide integers, by their number of limbs.
    dividers: Lookup<usize, FuncId>,
    pointers: FunctionPointers,
    /// Where each piece of inline assembly is in the module.
    assembly_indices: Lookup<AsmKey, usize>,
    named_nvvm: Vec<call::NamedNvvm>,
    /// The end of the last variable that has a fixed address in LDS.
    fixed_lds_bytes: u32,
    /// The size of the globals so far.
    data_bytes: u64,
    /// The size of those that have contents.
    stored_bytes: u64,
    /// The sum of [`Body::size`] over the finished functions.
    finished_size: usize,
}

/// What is known about a *unit*: one of the LLVM modules that are linked together. Unit 0 is the program, and the
/// others are its libraries.
#[derive(Clone, Default)]
struct UnitInfo {
    has_triple: bool,
    /// Its triple is `amdgcn` with no runtime, for which LLVM lays out the arguments as Mesa once did.
    lacks_runtime: bool,
    /// Its data layout, if it is a library and that differs from the module's.
    foreign_layout: Option<DataLayout>,
    /// The length of its `printf` formats so far.
    format_bytes: usize,
}

impl Lowering {
    /// An empty module, which `unit_count` units will fill.
    pub fn new(unit_count: usize) -> Self {
        Self {
            module: Module::default(),
            body: Body::default(),
            symbols: PrimaryMap::new(),
            name_bytes: 0,
            worklist: Vec::new(),
            address_taken: Vec::new(),
            units: vec![UnitInfo::default(); unit_count],
            unit: 0,
            dividers: Lookup::default(),
            pointers: FunctionPointers::default(),
            assembly_indices: Lookup::default(),
            named_nvvm: Vec::new(),
            fixed_lds_bytes: 0,
            data_bytes: 0,
            stored_bytes: 0,
            finished_size: 0,
        }
    }

    /// Says which unit the next constructs come from.
    pub fn enter_unit(&mut self, unit: usize) {
        self.unit = unit;
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.func[value].ty
    }

    /// Refuses a value of another type than is `wanted`. `what` names the value.
    pub fn check_type(&self, loc: Loc, what: impl Display, found: Type, wanted: Type) -> Fallible<()> {
        if found == wanted {
            return Ok(());
        }
        let found = TypeText(&self.module, found);
        let wanted = TypeText(&self.module, wanted);
        refuse(loc, format!("{what} has type `{found}`, but `{wanted}` is expected"))
    }

    /// Counts one more instruction, block or compound constant against [`limits::INSTRUCTIONS`].
    pub fn count_against_limit(&mut self, loc: Loc) -> Fallible<()> {
        self.body.size += 1;
        if self.finished_size + self.body.size > limits::INSTRUCTIONS {
            return too_many_instructions(loc);
        }
        Ok(())
    }
}

#[cold]
fn too_many_instructions(loc: Loc) -> Fallible<()> {
    let limit = limits::INSTRUCTIONS;
    refuse(
        loc,
        format!("there are more instructions, blocks and elements of constants than the limit of {limit}"),
    )
}
