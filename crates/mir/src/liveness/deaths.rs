//! Liveness inside a block, from a walk backwards: where each value dies, and the register pressure.

use cranelift_entity::EntityRef;

use super::Liveness;
use crate::{Bank, Function, Pressure, Reg};

impl Liveness {
    /// Sets [`Reg::dies`] everywhere, and returns the most that each block needs at once.
    pub fn mark_deaths(&self, func: &mut Function) -> Vec<Pressure> {
        let wanted = Bank::set_of(self.only);
        // Twice the number of the block in which a register was last met, and one more if it is live there.
        let mut marks = vec![u32::MAX; func.banks.len()];
        let mut peaks = Vec::with_capacity(func.blocks.len());
        for (block, data) in func.blocks.iter_mut() {
            let live_out = self.live_out(block);
            let stamp = 2 * block.as_u32();
            // Sets `dies`, and gives 1 if it does.
            let mut mark = |reg: &mut Reg, is_live_before: bool| {
                let old = std::mem::replace(&mut marks[reg.id.index()], stamp + u32::from(is_live_before));
                let is_met_already = old & !1 == stamp;
                reg.dies = if is_met_already { old == stamp } else { !live_out.contains(reg.id) };
                u32::from(reg.dies)
            };
            let mut live = live_out.pressure();
            let mut peak = live;
            for inst in data.insts.iter().rev().filter(|inst| inst.banks().intersects(wanted)) {
                let (defs, srcs) = func.words[inst.words()].split_at_mut(inst.defs().len());
                // A result that nobody reads still takes a register for a moment.
                let mut during = live;
                for def in defs.iter_mut().filter_map(|word| word.among_mut(wanted)) {
                    let dies = mark(def, false);
                    during[def.bank] += dies;
                    live[def.bank] -= 1 - dies;
                    peak[def.bank] = peak[def.bank].max(during[def.bank]);
                }
                for src in srcs.iter_mut().filter_map(|word| word.among_mut(wanted)) {
                    live[src.bank] += mark(src, true);
                    peak[src.bank] = peak[src.bank].max(live[src.bank]);
                }
            }
            for phi in data.phis.iter_mut().filter(|phi| wanted.has(phi.def.bank)) {
                live[phi.def.bank] += mark(&mut phi.def, false);
            }
            peaks.push(peak.max(live));
        }
        peaks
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
