//! The first pass: decodes the tables of the module, and finds the body of each function without decoding it.
//!
//! Nothing is lowered here. A type or a constant stays a record until something that is reached uses it.

use std::borrow::Cow;

use super::attributes::AttributeTable;
use super::block::{Block, BlockHeader, Record, bytes_of};
use super::codes::{blocks, identification, module, names, types};
use super::constant::Constants;
use super::damaged;
use super::metadata::Metadata;
use super::stream::{Stream, part};
use crate::collections::Lookup;
use crate::data_layout::space_named;
use crate::error::{Fallible, refuse};
use crate::lower::linkage::Linkage;
use crate::lower::symbols::too_many_symbols;
use crate::{Loc, limits};

/// The version of the module from which an operand is counted back from its instruction.
const RELATIVE_OPERANDS: u64 = 1;
/// The version from which the names of global values are in the string table, and not in a block of names.
const STRING_TABLE: u64 = 2;

pub(super) struct Outline<'a> {
    pub stream: Stream<'a>,
    /// How many operands a function's blocks may have.
    pub room: u64,
    /// The records of the module itself.
    module: Block,
    pub data_layout: Option<(Loc, Vec<u8>)>,
    /// The address space of an `alloca` that states none.
    pub stack_space: u64,
    /// One record for each type.
    pub types: Block,
    pub attributes: AttributeTable,
    /// The values that are numbered first.
    pub values: Vec<GlobalValue<'a>>,
    /// The values that are numbered next.
    pub constants: Constants,
    /// Where each body is, and the number of its function. They are in the order of the file.
    pub bodies: Vec<(BlockHeader, usize)>,
    pub metadata: Metadata<'a>,
    /// The name of each kind of attachment, by its number.
    pub kinds: Lookup<u64, Vec<u8>>,
    /// The name of each `syncscope`.
    pub scopes: Vec<Vec<u8>>,
}

/// A variable, a function or an alias.
pub(super) struct GlobalValue<'a> {
    pub loc: Loc,
    /// Its number among the nameless ones, if it has no name.
    pub name: Cow<'a, [u8]>,
    pub is_nameless: bool,
    pub linkage: Linkage,
    /// The number of the type of what it points to.
    pub ty: u64,
    pub space: u64,
    pub kind: GlobalKind,
}

#[derive(Clone, Copy)]
pub(super) enum GlobalKind {
    Variable(Variable),
    Function(Prototype),
    /// With the number of the value that it stands for.
    Alias(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// The number of its first value.
    pub initializer: Option<u64>,
    /// As [`Decoder::alignment`](super::decoder::Decoder::alignment) takes it.
    pub align: u64,
    pub is_constant: bool,
    pub is_thread_local: bool,
    pub is_externally_initialized: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Prototype {
    pub convention: u64,
    /// The number of its list of attributes.
    pub attributes: u64,
    pub body: Option<BlockHeader>,
    /// The keyword of a property that it has, and that is not supported.
    pub unsupported: Option<&'static str>,
}

impl<'a> Outline<'a> {
    /// The outline of `file`, whose first [`Loc`] is at `start`.
    pub fn new(file: &'a [u8], start: usize) -> Fallible<Self> {
        let mut room = limits::BITCODE_OPERANDS;
        let mut stream = Stream::new(file, start)?;
        let top = stream.top_level()?;
        let module = only_module(&stream, &top, &mut room)?;
        if let Some(header) = module.child(blocks::INFO).or(top.child(blocks::INFO)) {
            stream.read_block_info(header, &mut room)?;
        }

        let mut child = |id| stream.read_child(&module, id, &mut room);
        let mut types = child(blocks::TYPES)?;
        types.entries.retain(|entry| !matches!(entry.code, types::COUNT | types::STRUCT_NAME));
        let attributes =
            AttributeTable::new(child(blocks::ATTRIBUTE_GROUPS)?, &child(blocks::ATTRIBUTE_LISTS)?)?;
        let constants = Constants::new(child(blocks::CONSTANTS)?);
        let mut kinds = Lookup::default();
        for mut record in child(blocks::METADATA_KINDS)?.records() {
            kinds.insert(record.next()?, bytes_of(record.operands));
        }
        let mut scopes: Vec<_> =
            child(blocks::SCOPES)?.records().map(|name| bytes_of(name.operands)).collect();
        if scopes.is_empty() {
            scopes = vec![b"singlethread".to_vec(), Vec::new()];
        }
        let metadata = Metadata::new(&stream, &module, &mut room)?;
        let data_layout = string_record(&module, module::DATA_LAYOUT);
        let stack_space = data_layout.as_ref().and_then(|(_, layout)| space_named(layout, b"A")).unwrap_or(0);

        let values = global_values(&stream, &top, &module, &mut room)?;
        let bodies = values.iter().enumerate().filter_map(|(number, value)| match value.kind {
            GlobalKind::Function(function) => Some((function.body?, number)),
            _ => None,
        });
        let bodies = bodies.collect();
        Ok(Self {
            stream,
            room,
            module,
            data_layout,
            stack_space,
            types,
            attributes,
            values,
            constants,
            bodies,
            metadata,
            kinds,
            scopes,
        })
    }

    /// The string in the module's record with this code, unless there is none or it is empty.
    pub fn string(&self, code: u32) -> Option<(Loc, Vec<u8>)> {
        string_record(&self.module, code)
    }
}

fn string_record(block: &Block, code: u32) -> Option<(Loc, Vec<u8>)> {
    let record = block.records().find(|record| record.code == code && !record.is_done())?;
    Some((record.loc, bytes_of(record.operands)))
}

/// The first operand of the record with this code; 0 if there is none.
fn number_record(block: &Block, code: u32) -> u64 {
    block.records().find(|record| record.code == code).map_or(0, |mut record| record.next_or_zero())
}

/// Decodes the records of the module, and refuses a file that has several modules or is of another age.
fn only_module(stream: &Stream, top: &Block, room: &mut u64) -> Fallible<Block> {
    let loc = stream.loc(0);
    let mut modules = top.children.iter().filter(|child| child.id == blocks::MODULE);
    let Some(&header) = modules.next() else { return damaged(loc, "it has no module") };
    if modules.next().is_some() {
        return refuse(loc, "this bitcode has several modules; take them apart with `llvm-modextract`");
    }
    // LLVM has promised to raise the epoch if it ever changes the meaning of a record.
    let epoch = number_record(&stream.read_child(top, blocks::IDENTIFICATION, room)?, identification::EPOCH);
    let module = stream.read(header, room)?;
    let version = number_record(&module, module::VERSION);
    if epoch != 0 || !matches!(version, RELATIVE_OPERANDS | STRING_TABLE) {
        return refuse(loc, format!("bitcode of epoch {epoch} and version {version} is not supported"));
    }
    Ok(module)
}

fn global_values<'a>(
    stream: &Stream<'a>,
    top: &Block,
    module: &Block,
    room: &mut u64,
) -> Fallible<Vec<GlobalValue<'a>>> {
    let has_string_table = number_record(module, module::VERSION) == STRING_TABLE;
    let table = stream.read_child(top, blocks::STRING_TABLE, room)?;
    let strings = table.get(0).and_then(|mut record| stream.blob(record.array().ok()?));
    let mut bodies = module.children.iter().filter(|child| child.id == blocks::FUNCTION).copied();

    let mut values = Vec::new();
    for mut record in module.records() {
        match record.code {
            module::VARIABLE | module::FUNCTION | module::ALIAS => {}
            module::IFUNC => return refuse(record.loc, "an `ifunc` is not supported"),
            module::OLD_ALIAS => return too_old(record.loc),
            _ => continue,
        }
        if values.len() > limits::SYMBOLS {
            return too_many_symbols(record.loc);
        }
        let mut name = &[][..];
        if has_string_table {
            let [offset, length] = record.array()?;
            let Some(found) = strings.and_then(|strings| part(strings, offset, length)) else {
                return damaged(record.loc, "a name is not in the string table");
            };
            name = found;
        }
        values.push(global_value(record, name, &mut bodies)?);
    }

    if !has_string_table {
        for record in stream.read_child(module, blocks::NAMES, room)?.records() {
            if let Some((number, name)) = named_value(record)?
                && let Some(value) = values.get_mut(number)
            {
                value.name = bytes_of(name).into();
            }
        }
    }
    number_the_nameless(&mut values);
    Ok(values)
}

/// The number and the name of the value that a record in a block of names is for, if it is for a value.
pub(super) fn named_value<'r>(mut record: Record<'r>) -> Fallible<Option<(usize, &'r [u64])>> {
    if !matches!(record.code, names::VALUE | names::FUNCTION) {
        return Ok(None);
    }
    let number = record.next()?;
    if record.code == names::FUNCTION {
        // The offset of its body.
        record.next()?;
    }
    Ok(usize::try_from(number).ok().map(|number| (number, record.operands)))
}

/// Decodes what follows the name in `record`. A function that is defined takes the next of `bodies`.
///
/// | Kind | Operands |
/// |---|---|
/// | Variable | Type, flags, initialiser, linkage; alignment, section, visibility, thread, unnamed, external contents |
/// | Function | Type, convention, whether it is only declared, linkage; attributes, eleven more, address space |
/// | Alias | Type, address space, aliasee, linkage |
fn global_value<'a>(
    mut record: Record,
    name: &'a [u8],
    bodies: &mut impl Iterator<Item = BlockHeader>,
) -> Fallible<GlobalValue<'a>> {
    let loc = record.loc;
    let [ty, second, third, linkage] = record.array()?;
    let later = |index: usize| record.operands.get(index).copied().unwrap_or(0);
    let (kind, space, is_defined) = match record.code {
        module::VARIABLE => {
            let is_constant = second & 1 != 0;
            let states_its_type = second & 2 != 0;
            let space = second >> 2;
            if !states_its_type {
                return too_old(loc);
            }
            let variable = Variable {
                initializer: third.checked_sub(1),
                align: later(0),
                is_constant,
                is_thread_local: later(3) != 0,
                is_externally_initialized: later(5) != 0,
            };
            (GlobalKind::Variable(variable), space, variable.initializer.is_some())
        }
        module::FUNCTION => {
            let is_defined = third == 0;
            let body = if is_defined { bodies.next() } else { None };
            if is_defined && body.is_none() {
                return damaged(loc, "the body of a function is missing");
            }
            let properties = [(4, "gc"), (6, "prologue"), (9, "prefix")];
            let unsupported = properties.iter().find(|(index, _)| later(*index) != 0).map(|&(_, word)| word);
            let function = Prototype { convention: second, attributes: later(0), body, unsupported };
            (GlobalKind::Function(function), later(12), is_defined)
        }
        _ => (GlobalKind::Alias(third), second, true),
    };
    let linkage = if is_defined { linkage_numbered(linkage) } else { Linkage::Declared };
    Ok(GlobalValue { loc, name: name.into(), is_nameless: false, linkage, ty, space, kind })
}

/// The linkage of a definition. Some have had several numbers.
fn linkage_numbered(number: u64) -> Linkage {
    match number {
        3 | 9 | 13 | 14 => Linkage::Local,
        12 => Linkage::AvailableExternally,
        4 | 11 | 18 | 19 => Linkage::LinkOnce,
        1 | 10 | 16 | 17 => Linkage::Weak,
        8 => Linkage::Common,
        _ => Linkage::Strong,
    }
}

/// Gives each value without a name the number that it has in text: variables first, then aliases, then functions.
fn number_the_nameless(values: &mut [GlobalValue]) {
    let mut nameless: Vec<_> = values.iter_mut().filter(|value| value.name.is_empty()).collect();
    nameless.sort_by_key(|value| match value.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::Function(_) => 2,
    });
    for (number, value) in nameless.into_iter().enumerate() {
        value.name = number.to_string().into_bytes().into();
        value.is_nameless = true;
    }
}

/// Refuses a record that leaves a type for a typed pointer to imply.
pub(super) fn too_old<T>(loc: Loc) -> Fallible<T> {
    refuse(loc, "this record is in a form that is too old; rewrite the bitcode with a newer `opt`")
}
