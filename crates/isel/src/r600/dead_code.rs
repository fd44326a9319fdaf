//! What [dead code elimination](crate::dead_code) must know about R600's instructions.

use cranelift_entity::EntityRef;
use wavelift_mir::r600::{Effect, Function, Inst, Op, Phi};

use crate::dead_code::{self, Block, Statement};

/// Also drops the results of a fetch that nothing reads.
pub fn eliminate(func: &mut Function) {
    let mut is_needed = vec![false; func.regs.len()];
    let blocks = func.blocks.values_mut().map(|data| Block { phis: &mut data.phis, insts: &mut data.insts });
    dead_code::eliminate(blocks.collect(), &(), &mut is_needed);
    for inst in func.blocks.values_mut().flat_map(|data| &mut data.insts) {
        if matches!(inst.op, Op::Fetch { .. }) && !inst.must_stay() {
            for result in &mut inst.tuple {
                *result = result.expand().filter(|reg| is_needed[reg.index()]).into();
            }
        }
    }
}

impl Statement<()> for Inst {
    fn must_stay(&self) -> bool {
        matches!(self.effect, Effect::Writes(_) | Effect::Barrier) || self.is_test()
    }

    fn visit_defs(&self, _: &(), mut visit: impl FnMut(usize)) {
        self.for_each_def(|reg| visit(reg.index()));
    }

    fn visit_uses(&self, _: &(), mut visit: impl FnMut(usize)) {
        self.for_each_use(|reg| visit(reg.index()));
    }
}

impl Statement<()> for Phi {
    fn visit_defs(&self, _: &(), mut visit: impl FnMut(usize)) {
        visit(self.def.index());
    }

    fn visit_uses(&self, _: &(), mut visit: impl FnMut(usize)) {
        for reg in self.inputs.iter().filter_map(|input| input.reg()) {
            visit(reg.index());
        }
    }
}
