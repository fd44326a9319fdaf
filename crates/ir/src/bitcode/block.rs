//! A block once it is decoded, and its records.

use super::damaged;
use crate::Loc;
use crate::error::Fallible;

/// A block that has not been decoded: what it is, and which bytes it takes.
#[derive(Clone, Copy)]
pub(super) struct BlockHeader {
    pub id: u64,
    /// The bits of the number that starts each of its entries.
    pub width: u32,
    pub start: usize,
    pub end: usize,
}

/// A record without its operands.
pub(super) struct Entry {
    pub code: u32,
    pub loc: Loc,
    /// Its part of [`Block::operands`].
    pub start: u32,
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Block {
    pub entries: Vec<Entry>,
    /// Those of all records, end to end.
    pub operands: Vec<u64>,
    /// The blocks within it.
    pub children: Vec<BlockHeader>,
}

impl Block {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, index: u64) -> Option<Record<'_>> {
        self.entries.get(usize::try_from(index).ok()?).map(|entry| self.record(entry))
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.entries.iter().map(|entry| self.record(entry))
    }

    /// The first block within it that has this id.
    pub fn child(&self, id: u64) -> Option<BlockHeader> {
        self.children.iter().find(|child| child.id == id).copied()
    }

    fn record(&self, entry: &Entry) -> Record<'_> {
        let operands = &self.operands[entry.start as usize..entry.end as usize];
        Record { code: entry.code, loc: entry.loc, operands }
    }
}

/// A code that says what the record is, and a list of numbers.
#[derive(Clone, Copy)]
pub(super) struct Record<'r> {
    pub code: u32,
    pub loc: Loc,
    /// Those that have not been taken yet.
    pub operands: &'r [u64],
}

impl<'r> Record<'r> {
    pub fn is_done(&self) -> bool {
        self.operands.is_empty()
    }

    /// Takes the next operand.
    #[inline]
    pub fn next(&mut self) -> Fallible<u64> {
        match self.operands.split_off_first() {
            Some(&operand) => Ok(operand),
            None => self.too_short(),
        }
    }

    /// Takes an operand that may be left out if it is 0, or that older versions of LLVM lack.
    pub fn next_or_zero(&mut self) -> u64 {
        self.operands.split_off_first().copied().unwrap_or(0)
    }

    /// Takes the next `N` operands.
    pub fn array<const N: usize>(&mut self) -> Fallible<[u64; N]> {
        let Some((&first, rest)) = self.operands.split_first_chunk() else { return self.too_short() };
        self.operands = rest;
        Ok(first)
    }

    /// Takes the next `count` operands.
    pub fn take(&mut self, count: u64) -> Fallible<&'r [u64]> {
        match usize::try_from(count).ok().and_then(|count| self.operands.split_off(..count)) {
            Some(taken) => Ok(taken),
            None => self.too_short(),
        }
    }

    /// Skips a range of integers of so many bits, which LLVM calls a `ConstantRange`.
    pub fn skip_range(&mut self, bits: u64) -> Fallible<()> {
        let mut count = 2;
        if bits > 64 {
            let limb_counts = self.next()?;
            count = (limb_counts >> 32) + (limb_counts & u64::from(u32::MAX));
        }
        self.take(count)?;
        Ok(())
    }

    #[cold]
    fn too_short<T>(&self) -> Fallible<T> {
        damaged(self.loc, "a record has too few operands")
    }
}

/// The string that has one of `operands` for each byte.
pub(super) fn bytes_of(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&operand| operand as u8).collect()
}
