//! Next-use distances: how far away the next use of each value is, which decides the order of eviction.
//!
//! Distances are measured along the order of the blocks. Going round a loop again is near, and
//! leaving it is far, so that a value which a loop does not use is the first to be evicted.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::Block;
use wavelift_ir::cfg::{Cfg, EdgeIndices, Loop};
use wavelift_ir::collections::group_by;
use wavelift_mir::{Bank, Function, VReg};

/// Added for each loop that must end before the use.
const LOOP_EXIT: u64 = 1 << 32;

pub struct NextUse<'a> {
    cfg: &'a Cfg,
    /// The times of the uses, sorted by value and then by time.
    times: Vec<u32>,
    /// For each value, where its uses start in `times`.
    first_use: Vec<u32>,
    /// The time of each block's first instruction, and the time after its last.
    spans: SecondaryMap<Block, (u32, u32)>,
}

impl<'a> NextUse<'a> {
    pub fn new(func: &Function, cfg: &'a Cfg, bank: Bank) -> Self {
        let mut uses = Vec::with_capacity(func.words.len());
        let mut spans = SecondaryMap::new();
        let mut now = 0;
        let edges = EdgeIndices::new(func);
        for &block in &cfg.order {
            let start = now;
            for inst in &func.blocks[block].insts {
                if inst.banks().has(bank) {
                    for src in func.regs_in(bank, inst.srcs()) {
                        uses.push((src.id, now));
                    }
                }
                now += 1;
            }
            for &succ in &func.blocks[block].succs {
                let inputs = func.blocks[succ].phis.iter().map(|phi| phi.inputs[edges.of(block, succ)]);
                uses.extend(inputs.filter_map(|input| input.in_bank(bank)).map(|src| (src.id, now)));
            }
            now += 1;
            spans[block] = (start, now);
        }
        let (first_use, uses) = group_by(&uses, func.banks.len(), |(value, _)| value.index());
        Self { cfg, times: uses.into_iter().map(|(_, time)| time).collect(), first_use, spans }
    }

    /// The time of the first instruction of `block`.
    pub fn start_of(&self, block: Block) -> u32 {
        self.spans[block].0
    }

    fn times_of(&self, value: VReg) -> &[u32] {
        &self.times[self.first_use[value.index()] as usize..self.first_use[value.index() + 1] as usize]
    }

    fn first_from(&self, value: VReg, now: u32) -> Option<u32> {
        let times = self.times_of(value);
        times.get(times.partition_point(|&time| time < now)).copied()
    }

    fn span_of(&self, id: Loop) -> (u32, u32) {
        let blocks = self.cfg.blocks_of(id);
        (self.spans[blocks[0]].0, self.spans[blocks[blocks.len() - 1]].1)
    }

    /// Whether an instruction of the loop reads `value`.
    pub fn is_used_in(&self, value: VReg, id: Loop) -> bool {
        let (start, end) = self.span_of(id);
        self.first_from(value, start).is_some_and(|time| time < end)
    }

    /// Greater for a later next use of `value`, seen from the time `now` in `block`.
    pub fn rank(&self, value: VReg, block: Block, now: u32) -> u64 {
        let ahead = self.first_from(value, now);
        let mut exits = 0;
        for id in self.cfg.loops_around(block) {
            let (start, end) = self.span_of(id);
            if ahead.is_some_and(|time| time < end) {
                break;
            }
            if let Some(time) = self.first_from(value, start).filter(|&time| time < end) {
                return exits + u64::from(end + time - start);
            }
            exits += LOOP_EXIT;
        }
        ahead.map_or(u64::MAX, |time| exits + u64::from(time))
    }
}
