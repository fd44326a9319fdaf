//! The prologue of a kernel whose first arguments are preloaded into SGPRs.
//!
//! Firmware that preloads them starts the kernel 256 bytes past its entry. Older firmware starts at the entry, so
//! those bytes hold code that loads the same registers and jumps there. LLVM's counterpart is
//! `AMDGPUPreloadKernArgProlog`. This runs last, since no other pass would keep the padding.

use wavelift_ir::Loc;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Counter, Inst, Reg, Target, Wait};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

const PROLOGUE_BYTES: u32 = 256;

/// Puts the prologue in front of `kernel`, if that has preloaded arguments.
pub fn preload(kernel: &mut Kernel, target: Target) {
    let registers = kernel.interface.inputs.registers(target);
    let (Some(segment), Some(preloaded)) = (registers.kernarg_ptr, registers.preloaded) else { return };
    let mut insts = Vec::new();
    let mut next = preloaded.index;
    while next < preloaded.end() {
        let fits =
            |&(_, words): &(_, u16)| next.is_multiple_of(words.min(4)) && next + words <= preloaded.end();
        let (opcode, words) =
            [(SLoadB256, 8), (SLoadB128, 4), (SLoadB64, 2)].into_iter().find(fits).unwrap_or((SLoadB32, 1));
        let mut load = Inst::new(opcode, &[Reg::sgprs(next, words as u8).into()], &[segment.into()], target);
        load.mods.offset = 4 * i32::from(next - preloaded.index);
        insts.push(Instruction::new(load, Loc::NONE));
        next += words;
    }
    let mut wait = Wait::NONE;
    wait.require(target.counter(Counter::Scalar), 0);
    wait.instructions(target, |inst| insts.push(Instruction::new(inst, Loc::NONE)));
    insts.push(Instruction::branch(SBranch, 2, Loc::NONE, target));

    let bytes: u32 = insts.iter().map(|instruction| instruction.inst.size(target)).sum();
    let nop = Instruction::new(Inst::with_imm(SNop, 0, target), Loc::NONE);
    let padding = vec![nop; (PROLOGUE_BYTES - bytes) as usize / 4];
    for instruction in kernel.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Note::Target(block) = &mut instruction.note {
            *block += 2;
        }
    }
    kernel.blocks.splice(0..0, [Block { insts }, Block { insts: padding }]);
}
