//! Workarounds for errata: rewrites single instructions that a processor gets wrong, whatever surrounds them. LLVM
//! spreads these over selection, pseudo-instruction expansion and its hazard recognizer.
//!
//! It runs after shrinking, which could undo its choices, and before waits and hazards, since the
//! instructions that it adds may need those. `docs/hazards.md` describes each case.

use wavelift_ir::Loc;
use wavelift_isa::{Encoding, File, Hazards, Inst, Opcode, Operand, Reg, Select, Target, with_safe_op_sel};
use wavelift_mir::program::{Block, Instruction, Kernel};

use Opcode::*;

/// Works around the faults of `target` that waiting does not avoid.
pub fn errata(kernel: &mut Kernel, target: Target) {
    if target.suffers(Hazards::PACKED_F32_OP_SEL | Hazards::FP8_NEEDS_SDWA) {
        for instruction in kernel.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            change_form(&mut instruction.inst, target);
        }
    }
    if target.suffers(Hazards::TRAP_IS_NOP) {
        follow_traps_by_interrupt(kernel, target);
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

/// Picks another form of the same instruction, where the processor gets this one wrong.
fn change_form(inst: &mut Inst, target: Target) {
    match inst.opcode {
        VPkAddF32 | VPkMulF32 | VPkFmaF32 => *inst = with_safe_op_sel(inst, target).unwrap_or(*inst),
        VCvtF32Fp8 | VCvtF32Bf8
            if inst.encoding != Encoding::Sdwa && target.suffers(Hazards::FP8_NEEDS_SDWA) =>
        {
            inst.encoding = Encoding::Sdwa;
            inst.mods.sdwa.src[0] = Select::Byte0;
        }
        _ => {}
    }
}

/// Where `s_trap 2` may do nothing, the wave goes on to abort its queue itself, and then halts for good.
fn follow_traps_by_interrupt(kernel: &mut Kernel, target: Target) {
    const ABORT: u16 = 2;
    let interrupt_block = kernel.blocks.len() as u32;
    let is_trap =
        |instruction: &Instruction| instruction.inst.opcode == STrap && instruction.inst.mods.imm == ABORT;
    let mut trap_loc = None;
    for block in &mut kernel.blocks {
        let Some(position) = block.insts.iter().position(is_trap) else { continue };
        let loc = block.insts[position].loc;
        block.insts.truncate(position + 1);
        block.insts.push(Instruction::branch(SBranch, interrupt_block, loc, target));
        trap_loc = Some(loc);
    }
    if let Some(loc) = trap_loc {
        kernel.blocks.push(interrupt_queue(loc, target));
        kernel.blocks.push(halt_for_ever(interrupt_block + 1, loc, target));
    }
}

/// Sends the interrupt that a trap handler would. The wave never runs on, so any register is free.
fn interrupt_queue(loc: Loc, target: Target) -> Block {
    const GET_DOORBELL: u16 = 128;
    const DOORBELL_ID: u64 = 0x3ff;
    const ABORT_QUEUE: u64 = 1 << 10;
    const INTERRUPT: u16 = 1;
    let message = Reg::sgpr(0).into();
    let mut ask = Inst::new(SSendmsgRtnB32, &[message], &[], target);
    ask.mods.imm = GET_DOORBELL;
    let insts = [
        ask,
        Inst::new(SAndB32, &[message], &[message, Operand::Const(DOORBELL_ID)], target),
        Inst::new(SOrB32, &[Reg::M0.into()], &[message, Operand::Const(ABORT_QUEUE)], target),
        Inst::with_imm(SSendmsg, INTERRUPT, target),
    ];
    Block { insts: insts.map(|inst| Instruction::new(inst, loc)).into() }
}

/// The block at `index`, which halts again if the wave is ever resumed.
fn halt_for_ever(index: u32, loc: Loc, target: Target) -> Block {
    const FATAL_HALT: u16 = 5;
    let halt = Instruction::new(Inst::with_imm(SSethalt, FATAL_HALT, target), loc);
    Block { insts: vec![halt, Instruction::branch(SBranch, index, loc, target)] }
}

/// Replaces each instruction that `applies` to by its `expansion`.
fn expand(kernel: &mut Kernel, applies: impl Fn(&Inst) -> bool, expansion: impl Fn(Inst) -> Vec<Inst>) {
    for block in &mut kernel.blocks {
        if !block.insts.iter().any(|instruction| applies(&instruction.inst)) {
            continue;
        }
        for instruction in std::mem::take(&mut block.insts) {
            if applies(&instruction.inst) {
                for inst in expansion(instruction.inst) {
                    block.insts.push(Instruction { inst, ..instruction });
                }
            } else {
                block.insts.push(instruction);
            }
        }
    }
}

/// Follows `s_getpc_b64` by the sign extension of its 48 bits.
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
    let swap = |word: u16| {
        let a = Reg::vgpr(low + word).into();
        let b = Reg::vgpr(high + word).into();
        Inst::new(VSwapB32, &[a, b], &[b, a], target)
    };
    vec![swap(0), swap(1), shift, swap(0), swap(1)]
}
