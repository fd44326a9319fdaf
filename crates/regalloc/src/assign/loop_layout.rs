//! Plans where the values that live through the main matrix loop go, before any register is assigned.
//!
//! Such a loop needs most of the registers, in wide tuples. Addresses that are computed long before it would otherwise
//! lie scattered among the temporaries of that time, and the loop would have to move them aside on every trip. The plan
//! packs single words at the bottom of the file and tuples above them, which leaves one free range for the loop's own
//! values. It is made of hints alone.

use cranelift_entity::SecondaryMap;
use wavelift_ir::Block;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Liveness, Op, VReg};

use super::Assigner;
use super::affinity::NEVER;
use super::choose::{members, natural_alignment};

impl Assigner<'_> {
    /// Plans for the innermost loop around `block`, if there is one.
    pub(super) fn plan_loop_around(&mut self, block: Block, cfg: &Cfg, liveness: &Liveness) {
        let Some(header) = cfg.loop_of(block).map(|id| cfg.loops[id].header) else { return };
        let phis =
            self.func.blocks[header].phis.iter().map(|phi| phi.def).filter(|def| def.bank == self.bank);
        let live = liveness.live_in(header).only(self.bank);
        let webs: Vec<_> =
            live.iter().chain(phis.map(|def| def.id)).map(|value| self.affinity[value].web).collect();
        let mut is_unplanned = SecondaryMap::<VReg, bool>::new();
        for &web in &webs {
            is_unplanned[web] = self.affinity[web].preferred_reg.is_none();
        }
        let mut next = 0;
        let inputs = self.func.blocks[Block::ENTRY].insts.iter().take_while(|inst| inst.op == Op::Input);
        for input in inputs.flat_map(|inst| self.func.regs_in(self.bank, inst.defs())) {
            if std::mem::take(&mut is_unplanned[self.affinity[input.id].web]) {
                next = next.max(usize::from(input.at) + 1);
            }
        }

        let starts = self.web_starts();
        let mut tuples: Vec<_> =
            webs.iter().filter_map(|&web| self.take_tuple(web, &mut is_unplanned)).collect();
        // The inputs and the first temporaries are in the lowest registers, so those go to the latest values.
        tuples.sort_by_key(|tuple| (tuple.len(), std::cmp::Reverse(starts[tuple[0]])));
        for tuple in tuples {
            let base = next.next_multiple_of(natural_alignment(tuple.len()));
            next = base + tuple.len();
            if next > self.limit {
                return;
            }

            for (web, reg) in tuple.into_iter().zip(base..) {
                self.affinity[web].preferred_reg = Some(reg as u8);
                self.planned_from[reg] = starts[web];
            }
        }
    }

    /// When the first value of each web is defined.
    fn web_starts(&self) -> SecondaryMap<VReg, u32> {
        let mut starts = SecondaryMap::with_default(NEVER);
        starts.resize(self.func.banks.len());
        for hints in
            self.func.banks.keys().map(|value| &self.affinity[value]).filter(|hints| hints.start != NEVER)
        {
            starts[hints.web] = hints.start.min(starts[hints.web]);
        }
        starts
    }

    /// The webs that must be neighbours of `web`, with itself, if all of them are still to be planned.
    fn take_tuple(&self, web: VReg, is_unplanned: &mut SecondaryMap<VReg, bool>) -> Option<Vec<VReg>> {
        let words = self.affinity[web].tuple.words();
        let mut webs: Vec<_> =
            members(&self.func.words[words]).map(|value| self.affinity[value].web).collect();
        if webs.is_empty() {
            webs.push(web);
        }
        if !webs.iter().all(|&web| is_unplanned[web]) {
            return None;
        }
        for &web in &webs {
            is_unplanned[web] = false;
        }
        Some(webs)
    }
}
