//! A kernel's prologue: the one part of lowering that depends on how a function is launched.
//!
//! LLVM's counterpart is `SIFrameLowering::emitEntryFunctionPrologue`.

use wavelift_ir::Loc;
use wavelift_isa::Opcode::{SAddU32, SAddcU32, SSetregB32};
use wavelift_isa::{Generation, Inst, Operand, Reg, Target};
use wavelift_mir::program::{Instruction, Interface};

/// All 32 bits of `HW_REG_FLAT_SCR_LO`; the next register is its upper half.
const FLAT_SCRATCH_LOW: u16 = 31 << 11 | 20;

/// The instructions that tell the hardware where this wave's scratch memory is. There are none if the hardware
/// knows already.
pub fn kernel_prologue(interface: &Interface, target: Target) -> Vec<Instruction> {
    let inputs = interface.inputs.registers(target);
    let (Some(base), Some(offset)) = (inputs.flat_scratch_init, inputs.scratch_wave_offset) else {
        return Vec::new();
    };
    // After gfx9, only `s_setreg` reaches the register.
    let is_operand = target.generation() == Generation::Gfx9;
    let sum = if is_operand { Reg::FLAT_SCRATCH } else { base };
    let mut insts = vec![
        Inst::new(SAddU32, &[sum.word(0).into()], &[base.word(0).into(), offset.into()], target),
        Inst::new(SAddcU32, &[sum.word(1).into()], &[base.word(1).into(), Operand::Const(0)], target),
    ];
    if !is_operand {
        for word in 0..2 {
            let mut set = Inst::new(SSetregB32, &[], &[sum.word(word).into()], target);
            set.mods.imm = FLAT_SCRATCH_LOW + u16::from(word);
            insts.push(set);
        }
    }
    insts.into_iter().map(|inst| Instruction::new(inst, Loc::NONE)).collect()
}
