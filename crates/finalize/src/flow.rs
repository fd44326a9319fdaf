//! Forward dataflow for the passes that only insert instructions.
//!
//! A [`Guard`] follows what is in flight through a block and asks for instructions where one is in danger.
//! What is in flight at a jump is joined into its target's entry state, and a block is walked again whenever
//! that state grows. What a guard inserts changes what is in flight, so a block's exit state may shrink as its
//! entry state grows; entry states never shrink, which keeps the result safe and makes the walk end.

use std::ops::Range;

use wavelift_isa::{Encoding, Inst};
use wavelift_mir::program::{Block, Instruction, Kernel};

use crate::insert::insert;

/// A model of what is in flight, and of what must be done about it.
pub(crate) trait Guard {
    /// What is in flight between blocks. The default is nothing.
    type State: Default;

    /// Starts a block.
    fn enter(&mut self, state: &Self::State);

    /// Appends to `out` whatever must come before `instruction`, and takes it into account.
    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>);

    /// Takes `instruction` into account.
    fn record(&mut self, instruction: &Instruction);

    /// Appends to `out` whatever must come before control falls out of `blocks[block]`.
    fn fall_through(&mut self, _blocks: &[Block], _block: usize, _out: &mut Vec<Inst>) {}

    /// Adds what is in flight to `state`, and says whether that grew.
    fn join(&self, state: &mut Self::State) -> bool;
}

/// Inserts into `kernel` what `guard` asks for on the worst path to each instruction.
pub(crate) fn run<G: Guard>(kernel: &mut Kernel, guard: &mut G) {
    let blocks = &kernel.blocks;
    let mut entries: Vec<G::State> = blocks.iter().map(|_| G::State::default()).collect();
    let mut is_stale = vec![true; blocks.len()];
    // Each walk of a block appends to `inserted`, and the last one counts.
    let mut inserted = Vec::new();
    let mut asked = Vec::new();
    let mut plans: Vec<Range<usize>> = vec![0..0; blocks.len()];

    let mut index = 0;
    while let Some(block) = blocks.get(index) {
        let mut next = index + 1;
        if std::mem::take(&mut is_stale[index]) {
            let first = inserted.len();
            guard.enter(&entries[index]);
            let mut flow_into = |guard: &G, successor: usize| {
                if entries.get_mut(successor).is_some_and(|entry| guard.join(entry)) {
                    is_stale[successor] = true;
                    next = next.min(successor);
                }
            };
            for (position, instruction) in block.insts.iter().enumerate() {
                // Nothing may come between the halves of a pair.
                match instruction.inst.encoding {
                    Encoding::DualX => block.insts[position..]
                        .iter()
                        .take(2)
                        .for_each(|half| guard.protect(half, &mut asked)),
                    Encoding::DualY => {}
                    _ => guard.protect(instruction, &mut asked),
                }
                if !asked.is_empty() {
                    inserted.extend(asked.drain(..).map(|inst| (position, inst)));
                }
                guard.record(instruction);
                if let Some(successor) = instruction.target() {
                    flow_into(guard, successor);
                }
            }
            if block.falls_through() {
                guard.fall_through(blocks, index, &mut asked);
                inserted.extend(asked.drain(..).map(|inst| (block.insts.len(), inst)));
                flow_into(guard, index + 1);
            }
            plans[index] = first..inserted.len();
        }
        index = next;
    }

    for (block, plan) in kernel.blocks.iter_mut().zip(plans) {
        insert(&mut block.insts, &inserted[plan]);
    }
}
