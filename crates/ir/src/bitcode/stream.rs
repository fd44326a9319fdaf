//! The *bitstream*: the container of nested blocks and records that bitcode is stored in.
//!
//! A block states its length, so it can be skipped. A record is either plain, with every operand as a VBR number, or
//! follows an *abbreviation*, which gives each operand its own encoding. A block defines abbreviations as it goes, and
//! inherits those that the file's `BLOCKINFO` block has for its kind. LLVM's *Bitcode File Format* is the reference.
//!
//! The crates for this format cannot go back to a block that they have skipped, and reading only what is reached needs
//! that.

use super::bits::Bits;
use super::block::{Block, BlockHeader, Entry};
use super::{MAGIC, WRAPPER_MAGIC, damaged};
use crate::collections::Lookup;
use crate::error::{Fallible, refuse};
use crate::{Loc, limits};

// The numbers that start an entry. Higher ones name abbreviations.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The width of those numbers outside any block.
const TOP_LEVEL_WIDTH: u32 = 2;

/// The record of `BLOCKINFO` that says which kind of block the next abbreviations are for.
const SET_BLOCK_ID: u32 = 1;

/// What each value of a 6-bit character stands for.
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// What an entry takes of [`limits::BITCODE_OPERANDS`], beside its operands.
const ENTRY_COST: u64 = 2;

/// How one operand is encoded.
#[derive(Clone, Copy)]
enum Field {
    /// It has this value, and takes no bits.
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

/// What follows the fields of an abbreviation.
#[derive(Clone, Copy)]
enum Tail {
    None,
    /// A count, and then so many operands.
    Array(Field),
    /// A count, and then so many bytes. They become two operands: their offset in the stream, and that count.
    Blob,
}

#[derive(Clone)]
struct Abbreviation {
    /// The first is the record's code.
    fields: Vec<Field>,
    tail: Tail,
}

pub(super) struct Stream<'a> {
    bytes: &'a [u8],
    /// The offset of the [`Loc`] of its first byte.
    start: usize,
    /// The abbreviations of `BLOCKINFO`, by the id of the blocks that inherit them.
    inherited: Lookup<u64, Vec<Abbreviation>>,
}

impl<'a> Stream<'a> {
    /// The stream in `file`, which may have a wrapper around it. The file's first [`Loc`] is at `start`.
    pub fn new(file: &'a [u8], start: usize) -> Fallible<Self> {
        let mut offset = 0;
        let mut bytes = Some(file);
        if file.starts_with(&WRAPPER_MAGIC) {
            // The magic number and a version come first.
            let mut header = Bits::new(file, 8);
            offset = header.fixed(32) as usize;
            let length = header.fixed(32) as usize;
            bytes = file.get(offset..).and_then(|rest| rest.get(..length));
        }
        match bytes {
            Some(bytes) if bytes.starts_with(&MAGIC) => {
                Ok(Self { bytes, start: start + offset, inherited: Lookup::default() })
            }
            _ => damaged(Loc::at(start), "its wrapper does not hold bitcode"),
        }
    }

    /// The [`Loc`] of the byte at `offset`.
    pub fn loc(&self, offset: usize) -> Loc {
        Loc::at(self.start + offset.min(self.bytes.len()))
    }

    /// The bytes of a blob, given the two operands that it became.
    pub fn blob(&self, [offset, length]: [u64; 2]) -> Option<&'a [u8]> {
        part(self.bytes, offset, length)
    }

    /// The blocks outside any other. Padding may follow them.
    pub fn top_level(&self) -> Fallible<Block> {
        let mut top = Block::default();
        let mut bits = Bits::new(self.bytes, MAGIC.len());
        while bits.bits_left() > 64 && bits.fixed(TOP_LEVEL_WIDTH) == ENTER_BLOCK {
            top.children.push(self.skip_block(&mut bits)?);
        }
        Ok(top)
    }

    /// Takes the abbreviations of a `BLOCKINFO` block.
    pub fn read_block_info(&mut self, header: BlockHeader, room: &mut u64) -> Fallible<()> {
        let mut reader = BlockReader::new(self, header, room);
        let mut inherited = Lookup::<u64, Vec<Abbreviation>>::default();
        let mut id = None;
        while reader.entry()? {
            if let Some(mut record) = reader.block.records().next().filter(|first| first.code == SET_BLOCK_ID)
            {
                id = Some(record.next()?);
            }
            reader.block.entries.clear();
            if let (Some(abbreviation), Some(id)) = (reader.own.pop(), id) {
                inherited.get_or_insert_with(id, Vec::new).push(abbreviation);
            }
        }
        self.inherited = inherited;
        Ok(())
    }

    /// Decodes a block, except for those within it. `room` is how many more operands may be held in memory.
    pub fn read(&self, header: BlockHeader, room: &mut u64) -> Fallible<Block> {
        let mut reader = BlockReader::new(self, header, room);
        // Most blocks have about one operand in each byte, and one record in four.
        let length = (header.end - header.start).min(*reader.room as usize);
        reader.block.operands.reserve(length);
        reader.block.entries.reserve(length / 4);
        while reader.entry()? {}
        Ok(reader.block)
    }

    /// The same for the block in `parent` that has this id. It is empty if there is none.
    pub fn read_child(&self, parent: &Block, id: u64, room: &mut u64) -> Fallible<Block> {
        parent.child(id).map_or(Ok(Block::default()), |header| self.read(header, room))
    }

    /// Reads the header of a block, and goes to its end.
    fn skip_block(&self, bits: &mut Bits) -> Fallible<BlockHeader> {
        let loc = self.loc(bits.offset());
        let id = bits.variable(8);
        let width = bits.variable(4);
        bits.align();
        let words = bits.fixed(32);
        let start = bits.offset();
        bits.skip_bytes(4 * words);
        if bits.has_failed() {
            return damaged(loc, "a block is cut short");
        }
        if !(1..=Bits::MAX_WIDTH).contains(&width) {
            return damaged(loc, "a block's header is invalid");
        }
        Ok(BlockHeader { id, width: width as u32, start, end: bits.offset() })
    }
}

/// So many bytes from `offset` on.
pub(super) fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// Decodes one block.
struct BlockReader<'r> {
    stream: &'r Stream<'r>,
    header: BlockHeader,
    bits: Bits<'r>,
    inherited: &'r [Abbreviation],
    own: Vec<Abbreviation>,
    block: Block,
    room: &'r mut u64,
    /// How many more operands the block's length allows. A literal takes no bits, so its end alone is no bound.
    allowance: u64,
    /// The least offset that the [`Loc`] of the next record may have. Two records can start in one byte.
    next_offset: usize,
}

impl<'r> BlockReader<'r> {
    fn new(stream: &'r Stream, header: BlockHeader, room: &'r mut u64) -> Self {
        let length = header.end - header.start;
        Self {
            stream,
            header,
            bits: Bits::new(&stream.bytes[..header.end], header.start),
            inherited: stream.inherited.get(&header.id).map_or(&[], Vec::as_slice),
            own: Vec::new(),
            block: Block::default(),
            room,
            allowance: 16 * length as u64,
            next_offset: header.start,
        }
    }

    /// Decodes the next entry. Returns whether another follows.
    #[inline(always)]
    fn entry(&mut self) -> Fallible<bool> {
        let offset = self.bits.offset().max(self.next_offset);
        let loc = self.stream.loc(offset.min(self.header.end));
        let kind = self.bits.fixed(self.header.width);
        match kind {
            END_BLOCK => {}
            ENTER_BLOCK => self.block.children.push(self.stream.skip_block(&mut self.bits)?),
            DEFINE_ABBREVIATION => self.define_abbreviation(loc)?,
            PLAIN_RECORD => self.plain_record(loc)?,
            _ => self.abbreviated_record(loc, (kind - FIRST_ABBREVIATION) as usize)?,
        }
        self.next_offset = offset + 1;
        if self.bits.has_failed() {
            return damaged(loc, "a record runs past the end of its block");
        }
        Ok(kind != END_BLOCK)
    }

    fn plain_record(&mut self, loc: Loc) -> Fallible<()> {
        let code = self.bits.variable(6);
        let count = self.bits.variable(6);
        self.reserve(loc, count.saturating_add(ENTRY_COST))?;
        let start = self.block.operands.len();
        self.block.operands.extend((0..count).map(|_| self.bits.variable(6)));
        self.end_record(loc, code, start);
        Ok(())
    }

    fn abbreviated_record(&mut self, loc: Loc, index: usize) -> Fallible<()> {
        let abbreviation = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let Some(&Abbreviation { ref fields, tail }) = abbreviation else {
            return damaged(loc, "a record names an abbreviation that is not defined");
        };
        let code = fields[0].read(&mut self.bits);
        let start = self.block.operands.len();
        self.block.operands.extend(fields[1..].iter().map(|field| field.read(&mut self.bits)));
        self.reserve(loc, fields.len() as u64 + ENTRY_COST)?;
        match tail {
            Tail::None => {}
            Tail::Array(element) => {
                let count = self.bits.variable(6);
                self.reserve(loc, count)?;
                self.block.operands.extend((0..count).map(|_| element.read(&mut self.bits)));
            }
            Tail::Blob => {
                let length = self.bits.variable(6);
                self.bits.align();
                self.block.operands.extend([self.bits.offset() as u64, length]);
                self.bits.skip_bytes(length);
                self.bits.align();
            }
        }
        self.end_record(loc, code, start);
        Ok(())
    }

    /// Adds the record whose operands are those from number `start` on.
    fn end_record(&mut self, loc: Loc, code: u64, start: usize) {
        let code = u32::try_from(code).unwrap_or(u32::MAX);
        let end = self.block.operands.len() as u32;
        self.block.entries.push(Entry { code, loc, start: start as u32, end });
    }

    fn define_abbreviation(&mut self, loc: Loc) -> Fallible<()> {
        let count = self.bits.variable(5);
        self.reserve(loc, count.saturating_mul(ENTRY_COST))?;
        match read_abbreviation(&mut self.bits, count) {
            Some(abbreviation) => self.own.push(abbreviation),
            None => return damaged(loc, "an abbreviation is invalid"),
        }
        Ok(())
    }

    /// Counts operands, before memory is taken for them.
    fn reserve(&mut self, loc: Loc, count: u64) -> Fallible<()> {
        if count > self.allowance {
            return damaged(loc, "a block has more operands than its length allows");
        }
        if count > *self.room {
            let limit = limits::BITCODE_OPERANDS;
            return refuse(loc, format!("the records have more operands than the limit of {limit}"));
        }
        self.allowance -= count;
        *self.room -= count;
        Ok(())
    }
}

impl Field {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        match self {
            Field::Literal(value) => value,
            Field::Fixed(width) => bits.fixed(width),
            Field::Variable(width) => bits.variable(width),
            Field::Char6 => CHAR6[bits.fixed(6) as usize].into(),
        }
    }
}

/// One of the parts that the definition of an abbreviation lists.
enum Part {
    Field(Field),
    /// The last part gives the encoding of its elements.
    Array,
    Blob,
}

fn read_abbreviation(bits: &mut Bits, count: u64) -> Option<Abbreviation> {
    let mut fields = Vec::new();
    let mut tail = Tail::None;
    for parts_left in (0..count).rev() {
        match (read_part(bits)?, parts_left) {
            (Part::Field(field), _) => fields.push(field),
            (Part::Blob, 0) => tail = Tail::Blob,
            (Part::Array, 1) => {
                let Part::Field(element) = read_part(bits)? else { return None };
                tail = Tail::Array(element);
                break;
            }
            _ => return None,
        }
    }
    if fields.is_empty() { None } else { Some(Abbreviation { fields, tail }) }
}

fn read_part(bits: &mut Bits) -> Option<Part> {
    let is_literal = bits.fixed(1) == 1;
    if is_literal {
        return Some(Part::Field(Field::Literal(bits.variable(8))));
    }
    let field = match bits.fixed(3) {
        encoding @ (1 | 2) => match (encoding, bits.variable(5)) {
            (_, 0) => Field::Literal(0),
            (1, width @ ..=Bits::MAX_WIDTH) => Field::Fixed(width as u32),
            (2, width @ 2..=Bits::MAX_WIDTH) => Field::Variable(width as u32),
            _ => return None,
        },
        3 => return Some(Part::Array),
        4 => Field::Char6,
        5 => return Some(Part::Blob),
        _ => return None,
    };
    Some(Part::Field(field))
}
