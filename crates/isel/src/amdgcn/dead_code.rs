//! What [dead code elimination](crate::dead_code) must know about amdgcn's instructions.

use cranelift_entity::EntityRef;
use wavelift_isa::{Flags, Opcode, Unit};
use wavelift_mir::{Function, Inst, Op, Order, Phi, Word};

use crate::dead_code::{self, Block, Statement};

/// Needs blocks numbered so that only a loop's back edge leads to a lower number. What a back edge gives to a
/// phi always counts as needed.
pub fn eliminate(func: &mut Function) {
    let mut is_needed = vec![false; func.banks.len()];
    for (block, data) in func.blocks.iter() {
        for (edge, _) in data.preds.iter().enumerate().filter(|&(_, &pred)| pred >= block) {
            for input in data.phis.iter().filter_map(|phi| phi.inputs[edge].reg()) {
                is_needed[input.id.index()] = true;
            }
        }
    }
    let blocks = func.blocks.values_mut().map(|data| Block { phis: &mut data.phis, insts: &mut data.insts });
    dead_code::eliminate(blocks.collect(), &func.words[..], &mut is_needed);
}

fn visit_registers(words: &[Word], mut visit: impl FnMut(usize)) {
    for reg in words.iter().filter_map(|word| word.reg()) {
        visit(reg.id.index());
    }
}

impl Statement<[Word]> for Inst {
    fn must_stay(&self) -> bool {
        let has_effect = match self.op {
            Op::Machine(Opcode::Drain) => true,
            Op::Machine(opcode) => opcode.info().unit == Unit::Branch || opcode.info().is(Flags::EFFECTS),
            op => matches!(op, Op::Diverge { .. }),
        };
        has_effect || matches!(self.order, Order::Writes(_) | Order::Fence | Order::Barrier)
    }

    fn visit_defs(&self, pool: &[Word], visit: impl FnMut(usize)) {
        visit_registers(&pool[self.defs()], visit);
    }

    fn visit_uses(&self, pool: &[Word], visit: impl FnMut(usize)) {
        visit_registers(&pool[self.srcs()], visit);
    }

    fn reads_flag(&self) -> bool {
        self.reads_scc()
    }

    fn writes_flag(&self) -> bool {
        self.writes_scc()
    }
}

impl Statement<[Word]> for Phi {
    fn visit_defs(&self, _: &[Word], mut visit: impl FnMut(usize)) {
        visit(self.def.id.index());
    }

    fn visit_uses(&self, _: &[Word], visit: impl FnMut(usize)) {
        visit_registers(&self.inputs, visit);
    }
}
