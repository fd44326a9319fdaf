//! Removes the instructions that their users have taken in, and the labels that nothing leads to.

use wavelift_mir::ptx::{Inst, Kernel, Operand, Prefix, Reg};

/// One walk backwards is enough: only a phi's register is read before it is written, and no phi is dead.
pub(super) fn sweep(kernel: &mut Kernel, labels: u32) {
    let mut reads = vec![0u32; kernel.registers.len()];
    let mut is_target = vec![false; labels as usize];
    for inst in &kernel.insts {
        for_each_read(kernel, inst, |reg| reads[reg.0 as usize] += 1);
        if let [Operand::Label(label)] = *kernel.operands_of(inst) {
            is_target[label as usize] = true;
        }
    }
    let mut is_kept = vec![true; kernel.insts.len()];
    for (inst, is_kept) in kernel.insts.iter().zip(&mut is_kept).rev() {
        let is_read = |result: &Operand| matches!(result, Operand::Reg(reg) if reads[reg.0 as usize] > 0);
        *is_kept = match inst.prefix {
            Prefix::Label(label) => is_target[label as usize],
            _ => inst.has_effect || kernel.operands_of(inst)[..inst.results.into()].iter().any(is_read),
        };
        if !*is_kept {
            for_each_read(kernel, inst, |reg| reads[reg.0 as usize] -= 1);
        }
    }
    let mut is_kept = is_kept.into_iter();
    kernel.insts.retain(|_| is_kept.next() == Some(true));
}

fn for_each_read(kernel: &Kernel, inst: &Inst, mut visit: impl FnMut(Reg)) {
    if let Prefix::Guard(reg, _) = inst.prefix {
        visit(reg);
    }
    for operand in &kernel.operands_of(inst)[inst.results.into()..] {
        if let Operand::Reg(reg) = *operand {
            visit(reg);
        }
    }
}
