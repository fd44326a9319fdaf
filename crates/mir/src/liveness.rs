//! Which registers are live where, and how many at once.
//!
//! Each register is traced backwards from its uses to its definitions (Brandner and others,
//! *Computing Liveness Sets for SSA-Form Programs*). The work and the memory are those of the answer,
//! so a register that never leaves its block costs nothing.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_ir::cfg::{Cfg, Graph};

use crate::{Bank, Function, VReg, Word};

/// A count of registers in each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure([u32; Bank::ALL.len()]);

impl Pressure {
    /// The count that `count` gives for each bank.
    #[inline]
    pub fn from_fn(count: impl FnMut(Bank) -> u32) -> Self {
        Self(Bank::ALL.map(count))
    }

    /// The greater count in each bank.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::from_fn(|bank| self[bank].max(other[bank]))
    }

    /// The lesser count in each bank.
    pub fn min(self, other: Self) -> Self {
        Self::from_fn(|bank| self[bank].min(other[bank]))
    }

    /// Whether no bank is above `limit`.
    pub fn fits(self, limit: Self) -> bool {
        self.max(limit) == limit
    }
}

impl Index<Bank> for Pressure {
    type Output = u32;

    #[inline]
    fn index(&self, bank: Bank) -> &u32 {
        &self.0[bank as usize]
    }
}

impl IndexMut<Bank> for Pressure {
    #[inline]
    fn index_mut(&mut self, bank: Bank) -> &mut u32 {
        &mut self.0[bank as usize]
    }
}

/// A sorted list of registers for each block, in one array.
#[derive(Clone, Debug, PartialEq, Eq)]
struct BlockSets {
    starts: Vec<u32>,
    members: Vec<VReg>,
}

impl BlockSets {
    fn new(block_count: usize, pairs: &[(Block, VReg)]) -> Self {
        let mut starts = vec![0; block_count + 1];
        pairs.iter().for_each(|(block, _)| starts[block.index()] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut members = vec![VReg::new(0); pairs.len()];
        for &(block, reg) in pairs.iter().rev() {
            starts[block.index()] -= 1;
            members[starts[block.index()] as usize] = reg;
        }
        Self { starts, members }
    }

    fn of(&self, block: Block) -> &[VReg] {
        &self.members[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

/// Why a register matters to a block. Definitions sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    Defined,
    NeededAtEntry,
    NeededAtExit,
}

/// What stays true of a function for as long as passes only reorder the inside of its blocks.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Its dominators, loops and order.
    pub cfg: Cfg,
    /// What is live between its blocks.
    pub liveness: Liveness,
}

impl Analysis {
    /// Analyses `func`: one bank of it, or all.
    pub fn new(func: &Function, only: Option<Bank>) -> Self {
        Self { cfg: Cfg::new(func), liveness: Liveness::new(func, only) }
    }
}

/// The registers that are live at the ends of each block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Liveness {
    live_in: BlockSets,
    live_out: BlockSets,
    only: Option<Bank>,
}

impl Liveness {
    /// Analyses `func`: one bank of it, or all.
    pub fn new(func: &Function, only: Option<Bank>) -> Self {
        Self::from_events(func, &find_events(func, only), only)
    }

    /// Traces sorted `events` through `graph`.
    pub(crate) fn from_events(
        graph: &impl Graph,
        events: &[(VReg, Event, Block)],
        only: Option<Bank>,
    ) -> Self {
        let count = graph.block_count();
        // For each block, the last register that was found to be defined, live in and live out there.
        let mut marks = vec![[None; 3]; count];
        let (mut live_in, mut live_out, mut work) = (Vec::new(), Vec::new(), Vec::new());
        for &(reg, event, block) in events {
            work.push((event, block));
            while let Some((event, block)) = work.pop() {
                let marks = &mut marks[block.index()];
                if marks[event as usize].replace(reg) == Some(reg) {
                    continue;
                }
                match event {
                    Event::Defined => {}
                    Event::NeededAtEntry => {
                        live_in.push((block, reg));
                        work.extend(graph.preds(block).iter().map(|&pred| (Event::NeededAtExit, pred)));
                    }
                    Event::NeededAtExit => {
                        live_out.push((block, reg));
                        if marks[Event::Defined as usize] != Some(reg) {
                            work.push((Event::NeededAtEntry, block));
                        }
                    }
                }
            }
        }
        Self { live_in: BlockSets::new(count, &live_in), live_out: BlockSets::new(count, &live_out), only }
    }

    /// What is live before the phis of `block`, without their inputs. Sorted.
    pub fn live_in(&self, block: Block) -> &[VReg] {
        self.live_in.of(block)
    }

    /// What is live after `block`, with the inputs that it gives to phis. Sorted.
    pub fn live_out(&self, block: Block) -> &[VReg] {
        self.live_out.of(block)
    }

    /// Sets [`Reg::dies`](crate::Reg::dies) everywhere, and returns the most that each block needs at once.
    pub fn mark_deaths(&self, func: &mut Function) -> Vec<Pressure> {
        let mut live_in_block = vec![u32::MAX; func.banks.len()];
        let wanted = |bank| self.only.is_none_or(|only| only == bank);
        let mut peaks = Vec::with_capacity(func.blocks.len());
        for (block, data) in func.blocks.iter_mut() {
            let (stamp, mut live) = (block.as_u32(), Pressure::default());
            for &id in self.live_out(block) {
                live_in_block[id.index()] = stamp;
                live[func.banks[id]] += 1;
            }
            let mut peak = live;
            for inst in data.insts.iter().rev() {
                let mut during = live;
                for word in &mut func.words[inst.defs()] {
                    let Word::Reg(def) = word else { continue };
                    if wanted(def.bank) {
                        def.dies = std::mem::replace(&mut live_in_block[def.id.index()], u32::MAX) != stamp;
                        during[def.bank] += u32::from(def.dies);
                        live[def.bank] -= u32::from(!def.dies);
                    }
                }
                for word in &mut func.words[inst.srcs()] {
                    let Word::Reg(src) = word else { continue };
                    if wanted(src.bank) {
                        src.dies = std::mem::replace(&mut live_in_block[src.id.index()], stamp) != stamp;
                        live[src.bank] += u32::from(src.dies);
                    }
                }
                peak = peak.max(during).max(live);
            }
            for phi in data.phis.iter_mut().filter(|phi| wanted(phi.def.bank)) {
                phi.def.dies = live_in_block[phi.def.id.index()] != stamp;
                live[phi.def.bank] += u32::from(phi.def.dies);
            }
            peaks.push(peak.max(live));
        }
        peaks
    }

    /// How many registers are live before each instruction, block after block.
    pub fn profile(&self, func: &Function) -> Vec<Pressure> {
        let (mut live_in_block, mut profile) = (vec![None; func.banks.len()], Vec::new());
        for (block, data) in func.blocks.iter() {
            let (start, mut live) = (profile.len(), Pressure::default());
            for &id in self.live_out(block) {
                live_in_block[id.index()] = Some(block);
                live[func.banks[id]] += 1;
            }
            for inst in data.insts.iter().rev() {
                for def in func.regs(inst.defs()) {
                    live[def.bank] -= u32::from(live_in_block[def.id.index()].take() == Some(block));
                }
                for src in func.regs(inst.srcs()) {
                    live[src.bank] += u32::from(live_in_block[src.id.index()].replace(block) != Some(block));
                }
                profile.push(live);
            }
            profile[start..].reverse();
        }
        profile
    }
}

/// The events of every register that crosses a block's boundary, sorted.
fn find_events(func: &Function, only: Option<Bank>) -> Vec<(VReg, Event, Block)> {
    let wanted = |bank| only.is_none_or(|only| only == bank);
    let (mut events, mut defs) = (Vec::new(), Vec::with_capacity(func.banks.len()));
    let mut seen_in = vec![u32::MAX; func.banks.len()];
    let mut crosses = vec![false; func.banks.len()];
    for (block, data) in func.blocks.iter() {
        let stamp = block.as_u32();
        for phi in data.phis.iter().filter(|phi| wanted(phi.def.bank)) {
            seen_in[phi.def.id.index()] = stamp;
            defs.push((phi.def.id, Event::Defined, block));
            for (input, &pred) in phi.inputs.iter().zip(&data.preds) {
                events.extend(input.reg().map(|input| (input.id, Event::NeededAtExit, pred)));
            }
        }
        for inst in &data.insts {
            for src in func.regs(inst.srcs()).filter(|src| wanted(src.bank)) {
                if std::mem::replace(&mut seen_in[src.id.index()], stamp) != stamp {
                    events.push((src.id, Event::NeededAtEntry, block));
                }
            }
            for def in func.regs(inst.defs()).filter(|def| wanted(def.bank)) {
                seen_in[def.id.index()] = stamp;
                defs.push((def.id, Event::Defined, block));
            }
        }
    }
    events.iter().for_each(|(reg, ..)| crosses[reg.index()] = true);
    events.extend(defs.into_iter().filter(|(reg, ..)| crosses[reg.index()]));
    events.sort_unstable();
    events
}
