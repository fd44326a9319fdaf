//! Liveness inside a block, from a walk backwards: where each value dies, and the register pressure.

use cranelift_entity::EntityRef;
use wavelift_ir::Block;

use super::{CHUNK_BITS, Liveness};
use crate::{Bank, Function, Pressure, Reg, VReg};

/// Sets [`Reg::dies`] in one block at a time.
#[derive(Default)]
pub struct DeathMarker {
    /// For each register, the stamp of the walk that last met it, and one more if it is live at that point.
    marks: Vec<u32>,
    /// Two more for each walk, so that the marks need no clearing.
    stamp: u32,
    /// What is live after the present block, as a dense bit set. It is empty between walks.
    live_out: Vec<u64>,
}

impl DeathMarker {
    /// Marks the deaths in `block`, for the banks that `liveness` covers, and returns the most that it needs at once.
    pub fn mark(&mut self, func: &mut Function, liveness: &Liveness, block: Block) -> Pressure {
        self.marks.resize(func.banks.len(), 0);
        self.stamp += 2;
        let marks = &mut self.marks[..];
        let is_dead = self.stamp;
        let is_live = self.stamp + 1;
        let wanted = Bank::set_of(liveness.only);
        let live_out = liveness.live_out(block);
        self.live_out.resize(liveness.banks.len(), 0);
        for (number, mask) in live_out.masks() {
            self.live_out[number] = mask;
        }
        let is_live_out = |reg: VReg| {
            let bit = liveness.bit_of(reg) as usize;
            self.live_out.get(bit / CHUNK_BITS).is_some_and(|mask| mask >> (bit % CHUNK_BITS) & 1 != 0)
        };
        // Sets `dies` and gives it. `before` is the register's mark above this mention.
        let mut dies = |reg: &mut Reg, before: u32| {
            let after = std::mem::replace(&mut marks[reg.id.index()], before);
            reg.dies = after != is_live && (after == is_dead || !is_live_out(reg.id));
            reg.dies
        };
        let data = &mut func.blocks[block];
        let words = &mut func.words[..];
        let mut live = live_out.pressure();
        let mut peak = live;
        for inst in data.insts.iter().rev().filter(|inst| inst.banks().intersects(wanted)) {
            let (defs, srcs) = words[inst.words()].split_at_mut(inst.defs().len());
            // A result that nobody reads still takes a register for a moment.
            let mut during = live;
            for word in defs {
                let Some(def) = word.among_mut(wanted) else { continue };
                if dies(def, is_dead) {
                    during[def.bank] += 1;
                    peak[def.bank] = peak[def.bank].max(during[def.bank]);
                } else {
                    live[def.bank] -= 1;
                }
            }
            for word in srcs {
                let Some(src) = word.among_mut(wanted) else { continue };
                if dies(src, is_live) {
                    live[src.bank] += 1;
                    peak[src.bank] = peak[src.bank].max(live[src.bank]);
                }
            }
        }
        for phi in data.phis.iter_mut().filter(|phi| wanted.has(phi.def.bank)) {
            live[phi.def.bank] += u32::from(dies(&mut phi.def, is_dead));
        }
        for (number, _) in live_out.masks() {
            self.live_out[number] = 0;
        }
        peak.max(live)
    }
}

impl Liveness {
    /// Sets [`Reg::dies`] everywhere, and returns the most that each block needs at once.
    pub fn mark_deaths(&self, func: &mut Function) -> Vec<Pressure> {
        let mut marker = DeathMarker::default();
        func.blocks.keys().map(|block| marker.mark(func, self, block)).collect()
    }

    /// How many registers are live before each instruction, block after block.
    pub fn profile(&self, func: &Function) -> Vec<Pressure> {
        let mut live_in_block = vec![None; func.banks.len()];
        let mut profile = Vec::new();
        for (block, data) in func.blocks.iter() {
            let start = profile.len();
            let mut live = Pressure::default();
            for id in self.live_out(block).iter() {
                live_in_block[id.index()] = Some(block);
                live[func.banks[id]] += 1;
            }
            for inst in data.insts.iter().rev() {
                for def in func.regs(inst.defs()) {
                    if live_in_block[def.id.index()].take() == Some(block) {
                        live[def.bank] -= 1;
                    }
                }
                for src in func.regs(inst.srcs()) {
                    if live_in_block[src.id.index()].replace(block) != Some(block) {
                        live[src.bank] += 1;
                    }
                }
                profile.push(live);
            }
            profile[start..].reverse();
        }
        profile
    }
}
