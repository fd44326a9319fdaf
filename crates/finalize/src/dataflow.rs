//! Forward dataflow analysis for the passes that only insert instructions: waits and hazards.
//!
//! A [`Tracker`] is the transfer function. It follows what is in flight through a block, and asks for instructions
//! where one would be unsafe. The state at a branch is joined into the entry state of its target, and a block is
//! visited again whenever that grows, until a fixed point is reached.
//!
//! What a tracker inserts changes what is in flight, so the transfer function is not monotone: a block's exit state
//! may shrink as its entry state grows. But entry states never shrink, which keeps the result safe and ends the loop.

use wavelift_isa::{Encoding, Inst};
use wavelift_mir::program::{Block, Instruction, Kernel};

use crate::insert::insert;

/// A model of what is in flight, and of what must be done about it.
pub(crate) trait Tracker {
    /// What is in flight between blocks. The default is nothing.
    type State: Default;

    /// Starts a block.
    fn enter(&mut self, state: &Self::State);

    /// Appends to `out` whatever must come before `instruction`, and takes those additions into account.
    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>);

    /// Takes `instruction` into account.
    fn record(&mut self, instruction: &Instruction);

    /// Appends to `out` whatever must come before control falls out of `blocks[block]`.
    fn fall_through(&mut self, _blocks: &[Block], _block: usize, _out: &mut Vec<Inst>) {}

    /// Adds what is in flight to `state`, and says whether that grew.
    fn join(&self, state: &mut Self::State) -> bool;
}

/// Inserts into `kernel` what `tracker` asks for on the worst path to each instruction. It starts with `entry` in flight.
pub(crate) fn run<T: Tracker>(kernel: &mut Kernel, entry: T::State, tracker: &mut T) {
    let blocks = &kernel.blocks;
    let mut solver = Solver {
        entries: std::iter::once(entry).chain(blocks.iter().skip(1).map(|_| T::State::default())).collect(),
        is_pending: vec![true; blocks.len()],
        next: 0,
        insertions: Vec::with_capacity(16),
        asked: Vec::new(),
    };
    // For each block, the insertions that its latest visit made.
    let mut latest = vec![0..0; blocks.len()];
    while let Some(block) = solver.take_pending() {
        let first = solver.insertions.len();
        solver.visit(blocks, block, tracker);
        latest[block] = first..solver.insertions.len();
    }
    for (block, range) in kernel.blocks.iter_mut().zip(latest) {
        insert(&mut block.insts, &solver.insertions[range]);
    }
}

struct Solver<T: Tracker> {
    /// The state at the start of each block.
    entries: Vec<T::State>,
    /// The worklist: whether each block has to be visited.
    is_pending: Vec<bool>,
    /// No block before this one is pending.
    next: usize,
    /// New instructions with their positions, from all visits of all blocks.
    insertions: Vec<(usize, Inst)>,
    /// What the tracker has asked for at the current position.
    asked: Vec<Inst>,
}

impl<T: Tracker> Solver<T> {
    /// Removes the earliest block from the worklist.
    fn take_pending(&mut self) -> Option<usize> {
        let block = (self.next..self.is_pending.len()).find(|&block| self.is_pending[block])?;
        self.is_pending[block] = false;
        self.next = block + 1;
        Some(block)
    }

    fn visit(&mut self, blocks: &[Block], index: usize, tracker: &mut T) {
        let block = &blocks[index];
        tracker.enter(&self.entries[index]);
        for (position, instruction) in block.insts.iter().enumerate() {
            match instruction.inst.encoding {
                // Nothing may come between the halves of a pair, so both are protected before the first.
                Encoding::DualX => {
                    for half in block.insts[position..].iter().take(2) {
                        tracker.protect(half, &mut self.asked);
                    }
                }
                Encoding::DualY => {}
                _ => tracker.protect(instruction, &mut self.asked),
            }
            self.insert_asked(position);
            tracker.record(instruction);
            if let Some(successor) = instruction.target() {
                self.flow_into(successor, tracker);
            }
        }
        if block.falls_through() {
            tracker.fall_through(blocks, index, &mut self.asked);
            self.insert_asked(block.insts.len());
            self.flow_into(index + 1, tracker);
        }
    }

    #[inline]
    fn insert_asked(&mut self, position: usize) {
        if !self.asked.is_empty() {
            self.insertions.extend(self.asked.drain(..).map(|inst| (position, inst)));
        }
    }

    fn flow_into(&mut self, successor: usize, tracker: &T) {
        if let Some(entry) = self.entries.get_mut(successor)
            && tracker.join(entry)
        {
            self.is_pending[successor] = true;
            self.next = self.next.min(successor);
        }
    }
}
