//! Decodes metadata, as far as lowering asks for it. [`lower::metadata`](crate::lower::metadata) says what it means.
//!
//! Strings, wrapped values and nodes are numbered together: first those of the module, and then those of the current
//! function. A node lists its members by one more than their numbers, so that 0 can stand for none.

use std::borrow::Cow;

use super::bits::Bits;
use super::block::{Block, Record, bytes_of};
use super::codes::{blocks, metadata};
use super::damaged;
use super::decoder::{Decoder, Meaning};
use super::operators::nth;
use super::stream::{Stream, part};
use crate::error::{Fallible, refuse};
use crate::lower::launch_bounds::check_annotation_key;
use crate::lower::metadata::Node;
use crate::lower::symbols::SymbolId;
use crate::{Loc, Type};

/// The metadata of the module, or of one function.
#[derive(Default)]
pub(super) struct Metadata<'a> {
    block: Block,
    items: Vec<Item<'a>>,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    String(&'a [u8]),
    /// The index of its record.
    Record(u64),
}

/// What a string takes of the limit on operands.
const STRING_COST: u64 = 2;

impl<'a> Metadata<'a> {
    /// Decodes the block of metadata in `parent`.
    pub fn new(stream: &Stream<'a>, parent: &Block, room: &mut u64) -> Fallible<Self> {
        let block = stream.read_child(parent, blocks::METADATA, room)?;
        let mut items = Vec::with_capacity(block.len());
        for (index, record) in (0..).zip(block.records()) {
            match record.code {
                metadata::STRINGS => {
                    if add_strings(stream, record, &mut items, room).is_none() {
                        return damaged(record.loc, "the strings of the metadata are invalid");
                    }
                }
                metadata::NAME
                | metadata::NAMED_NODE
                | metadata::KIND
                | metadata::GLOBAL_ATTACHMENT
                | metadata::INDEX_OFFSET
                | metadata::INDEX => {}
                _ => items.push(Item::Record(index)),
            }
        }
        Ok(Self { block, items })
    }

    /// The numbers of the nodes that `!name` lists.
    pub fn named(&self, name: &str) -> Option<&[u64]> {
        let is_name = |record: Record| {
            record.code == metadata::NAME && record.operands.iter().copied().eq(name.bytes().map(u64::from))
        };
        let position = self.block.records().position(is_name)?;
        Some(self.block.get(position as u64 + 1)?.operands)
    }
}

/// All the strings of a block are in one blob: their lengths as VBR numbers, and then their bytes.
fn add_strings<'a>(
    stream: &Stream<'a>,
    mut record: Record,
    items: &mut Vec<Item<'a>>,
    room: &mut u64,
) -> Option<()> {
    let [count, mut offset] = record.array().ok()?;
    let blob = stream.blob(record.array().ok()?)?;
    let mut lengths = Bits::new(part(blob, 0, offset)?, 0);
    *room = room.checked_sub(count.checked_mul(STRING_COST)?)?;
    for _ in 0..count {
        let length = lengths.variable(6);
        if lengths.has_failed() {
            return None;
        }
        items.push(Item::String(part(blob, offset, length)?));
        offset += length;
    }
    Some(())
}

/// Finds metadata by its number.
#[derive(Clone, Copy)]
pub(super) struct Numbering<'r> {
    pub module: &'r Metadata<'r>,
    pub function: &'r Metadata<'r>,
}

impl<'r> Numbering<'r> {
    /// The record of anything but a string.
    pub fn record(self, number: u64) -> Option<Record<'r>> {
        match self.item(number)? {
            (owner, Item::Record(index)) => owner.block.get(index),
            (_, Item::String(_)) => None,
        }
    }

    pub fn string(self, number: u64) -> Option<Cow<'r, [u8]>> {
        if let (_, Item::String(bytes)) = self.item(number)? {
            return Some(bytes.into());
        }
        let record = self.record(number).filter(|record| record.code == metadata::OLD_STRING)?;
        Some(bytes_of(record.operands).into())
    }

    fn item(self, number: u64) -> Option<(&'r Metadata<'r>, Item<'r>)> {
        match number.checked_sub(self.module.items.len() as u64) {
            None => Some((self.module, nth(&self.module.items, number)?)),
            Some(index) => Some((self.function, nth(&self.function.items, index)?)),
        }
    }
}

/// A member of a node.
enum Member<'r> {
    String(Cow<'r, [u8]>),
    /// The number of a value.
    Value(u64),
    /// The number of another node.
    Node(u64),
    Other,
}

/// The node with this number.
pub(super) struct NumberedNode<'d, 'r>(pub &'d mut Decoder<'r>, pub u64);

impl Node for NumberedNode<'_, '_> {
    fn loc(&self) -> Loc {
        self.0.loc
    }

    fn integers(self) -> Fallible<Vec<u128>> {
        let Self(decoder, number) = self;
        let mut integers = Vec::new();
        for member in decoder.members(number)? {
            match decoder.number_in(&member, Type::is_int)? {
                Some(integer) => integers.push(integer),
                None => return refuse(decoder.loc, "this metadata must be a list of integers"),
            }
        }
        Ok(integers)
    }

    fn float(self) -> Fallible<f32> {
        let Self(decoder, number) = self;
        if let [member] = &decoder.members(number)?[..]
            && let Some(bits) = decoder.number_in(member, |ty| ty == Type::F32)?
        {
            return Ok(f32::from_bits(bits as u32));
        }
        refuse(decoder.loc, "this metadata must be one `float`")
    }

    fn strings(self, mut visit: impl FnMut(Loc, &[u8]) -> Fallible<()>) -> Fallible<()> {
        let Self(decoder, number) = self;
        decoder.strings(number)?.iter().try_for_each(|string| visit(decoder.loc, string))
    }

    fn properties(self, mut visit: impl FnMut(&[u8], Option<u128>)) -> Fallible<()> {
        let Self(decoder, number) = self;
        for member in decoder.members(number)? {
            let Member::Node(property) = member else { continue };
            match &decoder.members(property)?[..] {
                [Member::String(name)] => visit(name, None),
                [Member::String(name), value] => visit(name, decoder.number_in(value, Type::is_int)?),
                _ => {}
            }
        }
        Ok(())
    }

    fn skip(self) -> Fallible<()> {
        Ok(())
    }
}

impl<'r> Decoder<'r> {
    /// The name of the kind of attachment with this number.
    pub fn kind_name(&self, kind: u64) -> Fallible<&'r [u8]> {
        self.known("kind of metadata", kind, self.outline.kinds.get(&kind).map(Vec::as_slice))
    }

    /// Reads `!llvm.printf.fmts`, where each node holds a format.
    pub fn printf_formats(&mut self) -> Fallible<()> {
        for &node in self.outline.metadata.named("llvm.printf.fmts").unwrap_or_default() {
            for format in self.strings(node)? {
                self.lower.add_printf_format(self.loc, format.into_owned())?;
            }
        }
        Ok(())
    }

    /// Reads `!nvvm.annotations`, where each node holds a function, and then pairs of a key and a number.
    pub fn nvvm_annotations(&mut self) -> Fallible<()> {
        let Some(nodes) = self.outline.metadata.named("nvvm.annotations") else { return Ok(()) };
        self.lower.note_nvvm_annotations();
        for &node in nodes {
            let members = self.members(node)?;
            let subject = match members.first() {
                Some(&Member::Value(number)) => self.symbol_behind_bitcasts(number),
                _ => None,
            };
            for pair in members.windows(2) {
                let Member::String(key) = &pair[0] else { continue };
                check_annotation_key(self.loc, key)?;
                if let (Some(symbol), Some(number)) = (subject, self.number_in(&pair[1], Type::is_int)?) {
                    self.lower.annotate(self.loc, symbol, key, number as u64)?;
                }
            }
        }
        Ok(())
    }

    /// The number in the module flag that has one of these keys.
    pub fn module_flag(&mut self, keys: &[&[u8]]) -> Fallible<Option<u64>> {
        // Finding the list takes a look at each record.
        self.count_expansion(self.outline.metadata.block.len())?;
        let mut number = None;
        for &node in self.outline.metadata.named("llvm.module.flags").unwrap_or_default() {
            if let [_, Member::String(key), value] = &self.members(node)?[..]
                && keys.contains(&&key[..])
            {
                number = self.number_in(value, Type::is_int)?.map(|bits| bits as u64);
            }
        }
        Ok(number)
    }

    /// Each variable that has an `!absolute_symbol`, and the range in that.
    pub fn absolute_symbols(&mut self) -> Fallible<Vec<(SymbolId, Vec<u128>)>> {
        let mut found = Vec::new();
        let records = self.outline.metadata.block.records();
        for mut record in records.filter(|record| record.code == metadata::GLOBAL_ATTACHMENT) {
            let Some(Meaning::Symbol(symbol)) = nth(&self.progress.meanings, record.next()?) else {
                continue;
            };
            self.loc = self.lower.symbols[symbol].loc;
            for &[kind, node] in record.operands.as_chunks().0 {
                if self.kind_name(kind)? == b"absolute_symbol" {
                    found.push((symbol, NumberedNode(self, node).integers()?));
                }
            }
        }
        Ok(found)
    }

    /// The string that an argument of type `metadata` is, or that is its only member.
    pub fn metadata_argument(&mut self, number: u64) -> Fallible<Cow<'r, [u8]>> {
        if let Some(string) = self.numbering().string(number) {
            self.count_expansion(string.len())?;
            return Ok(string);
        }
        match <[_; 1]>::try_from(self.strings(number)?) {
            Ok([string]) => Ok(string),
            Err(_) => refuse(self.loc, "an argument of type `metadata` must be one string"),
        }
    }

    fn numbering(&self) -> Numbering<'r> {
        Numbering { module: &self.outline.metadata, function: &self.body.metadata }
    }

    fn members(&mut self, number: u64) -> Fallible<Vec<Member<'r>>> {
        let numbering = self.numbering();
        let is_node = |record: &Record| matches!(record.code, metadata::NODE | metadata::DISTINCT_NODE);
        let node = self.known("node of metadata", number, numbering.record(number).filter(is_node))?;
        let mut members = Vec::new();
        for &operand in node.operands {
            let number = operand.wrapping_sub(1);
            let member = match (numbering.string(number), numbering.record(number)) {
                (Some(string), _) => Member::String(string),
                (_, Some(Record { code: metadata::VALUE, operands: &[_type, value], .. })) => {
                    Member::Value(value)
                }
                (_, Some(record)) if is_node(&record) => Member::Node(number),
                _ => Member::Other,
            };
            let length = if let Member::String(string) = &member { string.len() } else { 0 };
            // As text, a member has at least `!0, `.
            self.count_expansion(length + 3)?;
            members.push(member);
        }
        Ok(members)
    }

    /// The members of a node that has only strings.
    fn strings(&mut self, number: u64) -> Fallible<Vec<Cow<'r, [u8]>>> {
        let string = |member| if let Member::String(string) = member { Some(string) } else { None };
        match self.members(number)?.into_iter().map(string).collect() {
            Some(strings) => Ok(strings),
            None => refuse(self.loc, "this metadata must be a list of strings"),
        }
    }

    /// The bits of `member`, if it is a number whose type is wanted.
    fn number_in(&mut self, member: &Member, is_wanted: fn(Type) -> bool) -> Fallible<Option<u128>> {
        let &Member::Value(number) = member else { return Ok(None) };
        let Some(constant) = self.find_constant(number) else { return Ok(None) };
        let Some(bits) = constant.bits() else { return Ok(None) };
        Ok(is_wanted(self.ty(constant.ty)?).then_some(bits))
    }
}
