//! Rewrites single instructions that a processor gets wrong, whatever surrounds them.
//!
//! It runs after shrinking, which could undo its choices, and before waits and hazards, which what it adds may
//! need. `docs/hazards.md` describes each case.

use wavelift_isa::{Encoding, File, Hazards, Inst, Opcode, Operand, Reg, Select, Target};
use wavelift_mir::program::{Instruction, Kernel};

use Opcode::*;

/// Works around the faults of `target` that no amount of waiting cures.
pub fn errata(kernel: &mut Kernel, target: Target) {
    if target.suffers(Hazards::PACKED_F32_OP_SEL | Hazards::FP8_NEEDS_SDWA) {
        for instruction in kernel.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            change_form(&mut instruction.inst, target);
        }
    }
    if target.suffers(Hazards::GETPC_ZERO_EXTENDS) {
        expand(kernel, |inst| inst.opcode == SGetpcB64, |inst| extend_program_counter(inst, target));
    }
    if target.suffers(Hazards::SHIFT64_HIGH_REGISTER) {
        let vgprs = kernel.usage(target).vgprs;
        let last = Operand::Reg(Reg::vgpr(vgprs.saturating_sub(1) as u16));
        if vgprs.is_multiple_of(target.vgpr_granule) {
            let is_shift = |inst: &Inst| matches!(inst.opcode, VLshlrevB64 | VLshrrevB64 | VAshrrevI64);
            expand(
                kernel,
                |inst| is_shift(inst) && inst.srcs[0] == last,
                |inst| move_shift_amount(inst, target),
            );
        }
    }
}

fn change_form(inst: &mut Inst, target: Target) {
    match inst.opcode {
        VPkAddF32 | VPkMulF32 | VPkFmaF32
            if inst.mods.op_sel & 3 == 0b10 && target.suffers(Hazards::PACKED_F32_OP_SEL) =>
        {
            *inst = inst.commuted(target).unwrap_or(*inst);
        }
        VCvtF32Fp8 | VCvtF32Bf8
            if inst.encoding != Encoding::Sdwa && target.suffers(Hazards::FP8_NEEDS_SDWA) =>
        {
            inst.encoding = Encoding::Sdwa;
            inst.mods.sdwa.src[0] = Select::Byte0;
        }
        _ => {}
    }
}

/// Replaces each instruction that `applies` to by its `expansion`.
fn expand(kernel: &mut Kernel, applies: impl Fn(&Inst) -> bool, expansion: impl Fn(Inst) -> Vec<Inst>) {
    for block in &mut kernel.blocks {
        if block.insts.iter().any(|instruction| applies(&instruction.inst)) {
            for instruction in std::mem::take(&mut block.insts) {
                if applies(&instruction.inst) {
                    block.insts.extend(
                        expansion(instruction.inst)
                            .into_iter()
                            .map(|inst| Instruction { inst, ..instruction }),
                    );
                } else {
                    block.insts.push(instruction);
                }
            }
        }
    }
}

fn extend_program_counter(getpc: Inst, target: Target) -> Vec<Inst> {
    let high = [getpc.defs[0].reg().map_or(Operand::None, |pc| pc.word(1).into())];
    vec![getpc, Inst::new(SSextI32I16, &high, &high, target)]
}

/// Runs the shift with the pair that holds its amount exchanged for a lower one. Moving the whole pair keeps
/// the shift right when the amount is also half of its input or its result.
fn move_shift_amount(mut shift: Inst, target: Target) -> Vec<Inst> {
    let high = shift.srcs[0].reg().map_or(0, |amount| amount.index & !1);
    let is_free = |&index: &u16| !shift.reads(Reg::vgprs(index, 2)) && !shift.writes(Reg::vgprs(index, 2));
    let low = [0, 2].into_iter().find(is_free).unwrap_or(4);
    for operand in shift.defs.iter_mut().chain(&mut shift.srcs) {
        if let Operand::Reg(Reg { file: File::Vector, index, .. }) = operand
            && *index >= high
        {
            *index -= high - low;
        }
    }
    let [first, second] = [0, 1].map(|word| {
        let (a, b) = (Reg::vgpr(low + word).into(), Reg::vgpr(high + word).into());
        Inst::new(VSwapB32, &[a, b], &[b, a], target)
    });
    vec![first, second, shift, first, second]
}
