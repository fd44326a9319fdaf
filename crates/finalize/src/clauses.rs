//! Marks each run of like memory instructions with an `s_clause`, on RDNA.
//!
//! The hardware then issues the run without letting another wave in between, so that neighbouring
//! addresses meet in the cache. It is a hint: the code means the same without it. Needs waits and nops in
//! place, since nothing may stand inside a clause.

use wavelift_isa::{Flags, Generation, Inst, Opcode, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel};

/// Adds the clauses of `kernel`.
pub fn clauses(kernel: &mut Kernel, target: Target) {
    if target.longest_clause == 0 {
        return;
    }
    let are_alike = |a: &Instruction, b: &Instruction| {
        kind(&a.inst, target).is_some_and(|first| kind(&b.inst, target) == Some(first))
    };
    for block in &mut kernel.blocks {
        if !block.insts.windows(2).any(|pair| are_alike(&pair[0], &pair[1])) {
            continue;
        }
        let mut marked = Vec::with_capacity(block.insts.len() + block.insts.len() / 8);
        for run in block.insts.chunk_by(are_alike).flat_map(|run| run.chunks(target.longest_clause)) {
            if let [first, _, ..] = run {
                marked.push(Instruction::new(
                    Inst::with_imm(Opcode::SClause, run.len() as u16 - 1, target),
                    first.loc,
                ));
            }
            marked.extend_from_slice(run);
        }
        block.insts = marked;
    }
}

/// What the instructions of one clause have in common: their unit, and whether they store.
#[inline]
fn kind(inst: &Inst, target: Target) -> Option<(Unit, bool)> {
    let info = inst.opcode.info();
    let stores = info.is(Flags::STORE);
    let qualifies = matches!(info.unit, Unit::Smem | Unit::Vmem | Unit::Flat)
        && info.is(Flags::LOAD) != stores
        && (!stores || target.generation() >= Generation::Gfx11);
    qualifies.then_some((info.unit, stores))
}
