//! What [dead code elimination](crate::dead_code) must know about PTX instructions.

use wavelift_mir::ptx::{Inst, Kernel, Operand, Prefix};

use crate::dead_code::{self, Block, Statement};

/// Also removes those of the kernel's `labels` that no branch leads to.
pub fn eliminate(kernel: &mut Kernel, labels: u32) {
    let pool = &kernel.operands[..];
    let mut is_target = vec![false; labels as usize];
    for inst in &kernel.insts {
        if let [Operand::Label(label)] = *kernel.operands_of(inst) {
            is_target[label as usize] = true;
        }
    }
    let mut was_read = vec![false; kernel.registers.len()];
    for inst in &mut kernel.insts {
        inst.visit_uses(pool, |reg| was_read[reg] = true);
        // A copy to a phi's register on a back edge is read further up.
        let mut is_loop_carried = false;
        inst.visit_defs(pool, |reg| is_loop_carried |= was_read[reg]);
        inst.has_effect = match inst.prefix {
            Prefix::Label(label) => is_target[label as usize],
            _ => inst.has_effect || is_loop_carried,
        };
    }
    // Phis are copies already, so the whole kernel can pass for one block.
    let whole = Block { phis: &mut Vec::<Inst>::new(), insts: &mut kernel.insts };
    dead_code::eliminate(vec![whole], pool, &mut vec![false; kernel.registers.len()]);
}

fn visit_registers(operands: &[Operand], mut visit: impl FnMut(usize)) {
    for operand in operands {
        if let Operand::Reg(reg) = operand {
            visit(reg.0 as usize);
        }
    }
}

impl Statement<[Operand]> for Inst {
    fn must_stay(&self) -> bool {
        self.has_effect
    }

    fn visit_defs(&self, pool: &[Operand], visit: impl FnMut(usize)) {
        visit_registers(&pool[self.operands.start as usize..][..self.results.into()], visit);
    }

    fn visit_uses(&self, pool: &[Operand], mut visit: impl FnMut(usize)) {
        if let Prefix::Guard(predicate, _) = self.prefix {
            visit(predicate.0 as usize);
        }
        let first = self.operands.start as usize + usize::from(self.results);
        visit_registers(&pool[first..self.operands.end as usize], visit);
    }
}
