//! The plan of divergence and reconvergence: in what order a wave runs the blocks when its lanes disagree.
//!
//! A wave has one program counter. When its lanes want different blocks, it goes to the earliest in
//! [`Cfg::order`](crate::cfg::Cfg::order), and the other lanes *wait* at theirs, where they *reconverge* with those
//! that come later. So the wave never passes a block at which lanes may be waiting, and a branch on which all lanes
//! agree stays a real branch. This is Moll and Hack's *Partial Control-Flow Linearization*. LLVM gets the same effect
//! from `StructurizeCFG` and `SIAnnotateControlFlow`.
//!
//! This file has only the plan's types. The optimiser makes a plan, and instruction selection follows it.
//! Blocks are named here by their position in that order.

use smallvec::SmallVec;

/// Positions of blocks, in rising order.
pub type Waiting = SmallVec<[u32; 4]>;

/// Adds `position` to a set.
pub fn add_waiting(set: &mut Waiting, position: u32) {
    if let Err(place) = set.binary_search(&position) {
        set.insert(place, position);
    }
}

/// How a block gets its execution mask: the set of lanes that run it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// The lanes of one predecessor come straight here. Only such a block can have uniform phis.
    #[default]
    Direct,
    /// Each edge that leads here adds its lanes to a mask. There may be none at all.
    Reconverge,
    /// Every lane that ran the block at this position comes here, and no other.
    Restore(u32),
}

/// The wave's state at one block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stop {
    /// How the block gets its execution mask.
    pub arrival: Arrival,
    /// The later blocks at which lanes may be waiting while this one runs.
    pub waiting: Waiting,
    /// Where the wave goes if a gathering block turns out to have no lanes.
    pub skip_to: Option<u32>,
    /// Whether lanes may disagree about the block's branch.
    pub diverges: bool,
}

impl Stop {
    /// The block that the wave runs next when its lanes leave for the later block `target`.
    pub fn next(&self, target: u32) -> u32 {
        self.waiting.first().map_or(target, |&first| first.min(target))
    }
}

/// A [`Stop`] for each block, in order. The last block is the only one that returns.
pub type WavePlan = Vec<Stop>;
