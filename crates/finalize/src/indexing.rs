//! Spells out relative addressing: `v_movrels_b32` and `v_movreld_b32`, or on gfx9 a move while indexing is switched on.
//!
//! Such an instruction names only the first register of its tuple, though it may touch any. So the passes for waits
//! and hazards see `read_indexed` and `write_indexed`, which name them all, and this runs after those.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Encoding, Inst, Operand, Reg, Target};
use wavelift_mir::program::{Instruction, Kernel};

/// The operands that `s_set_gpr_idx_on` can make relative.
const FIRST_SOURCE: u16 = 1;
const RESULT: u16 = 8;

/// Replaces each `read_indexed` and `write_indexed`.
pub fn index_registers(kernel: &mut Kernel, target: Target) {
    let is_request =
        |instruction: &Instruction| matches!(instruction.inst.opcode, ReadIndexed | WriteIndexed);
    for block in kernel.blocks.iter_mut().filter(|block| block.insts.iter().any(is_request)) {
        for instruction in std::mem::take(&mut block.insts) {
            if is_request(&instruction) {
                let insts = spell_out(&instruction.inst, target);
                block.insts.extend(insts.into_iter().map(|inst| Instruction { inst, ..instruction }));
            } else {
                block.insts.push(instruction);
            }
        }
    }
}

fn spell_out(request: &Inst, target: Target) -> Vec<Inst> {
    let first_of = |operand: Operand| operand.reg().map_or(operand, |tuple| tuple.word(0).into());
    let result = first_of(request.defs[0]);
    let source = first_of(request.srcs[0]);
    let index = Reg::M0.into();
    let short = |opcode, srcs: &[Operand]| Inst {
        encoding: Encoding::E32,
        ..Inst::new(opcode, &[result], srcs, target)
    };
    let is_read = request.opcode == ReadIndexed;
    if target.has(VMovrelsB32) {
        return vec![if is_read {
            short(VMovrelsB32, &[source, index])
        } else {
            short(VMovreldB32, &[source, result, index])
        }];
    }
    let mut switch_on = Inst::new(SSetGprIdxOn, &[index], &[index, index], target);
    switch_on.mods.imm = if is_read { FIRST_SOURCE } else { RESULT };
    vec![switch_on, short(VMovB32, &[source]), Inst::bare(SSetGprIdxOff)]
}
