//! Which register holds each live value at the entry and the exit of each block.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_mir::{LiveSet, VReg};

use super::register_file::RegFile;

/// Values and their registers, sorted by value. Some of the values may have died.
pub type Places<'a> = &'a [(VReg, u8)];

/// The places at both ends of each block. A block shares its lists wherever it changes nothing.
pub struct Boundaries {
    places: Vec<(VReg, u8)>,
    entries: Vec<Range<u32>>,
    exits: Vec<Range<u32>>,
}

impl Boundaries {
    pub fn new(block_count: usize) -> Self {
        Self { places: Vec::new(), entries: vec![0..0; block_count], exits: vec![0..0; block_count] }
    }

    /// Lets `block` start as `leader` ends, and end that way too unless it is changed.
    pub fn inherit(&mut self, block: Block, leader: Option<Block>) {
        let list = leader.map_or(0..0, |leader| self.exits[leader.index()].clone());
        self.entries[block.index()] = list.clone();
        self.exits[block.index()] = list;
    }

    pub fn record_exit(&mut self, block: Block, live: LiveSet, file: &RegFile) {
        let start = self.places.len() as u32;
        for value in live.iter() {
            self.places.push((value, file.place(value) as u8));
        }
        self.exits[block.index()] = start..self.places.len() as u32;
    }

    /// Whether `block` is known to start as `pred` ends, phis aside.
    pub fn agree(&self, pred: Block, block: Block) -> bool {
        self.exits[pred.index()] == self.entries[block.index()]
    }

    pub fn at_entry(&self, block: Block) -> Places<'_> {
        self.list(&self.entries[block.index()])
    }

    pub fn at_exit(&self, block: Block) -> Places<'_> {
        self.list(&self.exits[block.index()])
    }

    pub fn exit_place(&self, block: Block, value: VReg) -> u8 {
        let places = self.at_exit(block);
        places[places.partition_point(|&(other, _)| other < value)].1
    }

    fn list(&self, range: &Range<u32>) -> Places<'_> {
        &self.places[range.start as usize..range.end as usize]
    }
}
