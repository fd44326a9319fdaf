//! Which value each register holds at the entry and the exit of each block.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_mir::{RegSet, VReg};

use super::register_file::RegFile;

/// The register file as it was at the end of `block`.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub block: Block,
    pub used: RegSet,
    /// By register, as far as the last that is used.
    pub holders: &'a [VReg],
}

impl Snapshot<'_> {
    pub fn holds(&self, reg: usize, value: VReg) -> bool {
        self.holders.get(reg) == Some(&value) && self.used.contains(reg)
    }

    /// Searches for the register of `value`.
    pub fn place(&self, value: VReg) -> Option<usize> {
        (0..self.holders.len()).find(|&reg| self.holds(reg, value))
    }
}

/// A snapshot for both ends of each block. A block shares them wherever it changes nothing, so some of a
/// snapshot's values may have died.
pub struct Boundaries {
    /// Each with its part of `holders`. The first is empty.
    snapshots: Vec<(Block, RegSet, Range<usize>)>,
    holders: Vec<VReg>,
    /// For each block, the numbers of its snapshots.
    entries: Vec<usize>,
    exits: Vec<usize>,
}

impl Boundaries {
    pub fn new(block_count: usize) -> Self {
        let mut snapshots = Vec::with_capacity(block_count + 1);
        snapshots.push((Block::ENTRY, RegSet::default(), 0..0));
        // Most kernels use few registers.
        let holders = Vec::with_capacity(32 * block_count);
        Self { snapshots, holders, entries: vec![0; block_count], exits: vec![0; block_count] }
    }

    /// Lets `block` start as `leader` ends, and end that way too unless it is changed.
    pub fn inherit(&mut self, block: Block, leader: Option<Block>) {
        let snapshot = leader.map_or(0, |leader| self.exits[leader.index()]);
        self.entries[block.index()] = snapshot;
        self.exits[block.index()] = snapshot;
    }

    pub fn record_exit(&mut self, block: Block, file: &RegFile) {
        let start = self.holders.len();
        self.holders.extend_from_slice(file.holders());
        self.exits[block.index()] = self.snapshots.len();
        self.snapshots.push((block, file.used, start..self.holders.len()));
    }

    /// Whether `block` starts from the exit that was recorded last.
    pub fn starts_from_latest(&self, block: Block) -> bool {
        self.entries[block.index()] + 1 == self.snapshots.len()
    }

    /// Whether `block` is known to start as `pred` ends, phis aside.
    pub fn agree(&self, pred: Block, block: Block) -> bool {
        self.exits[pred.index()] == self.entries[block.index()]
    }

    pub fn at_entry(&self, block: Block) -> Snapshot<'_> {
        self.snapshot(self.entries[block.index()])
    }

    pub fn at_exit(&self, block: Block) -> Snapshot<'_> {
        self.snapshot(self.exits[block.index()])
    }

    fn snapshot(&self, number: usize) -> Snapshot<'_> {
        let (block, used, ref holders) = self.snapshots[number];
        Snapshot { block, used, holders: &self.holders[holders.clone()] }
    }
}
