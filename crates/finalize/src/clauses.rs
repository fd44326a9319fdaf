//! Marks each run of like memory instructions with an `s_clause`, on RDNA.
//!
//! The hardware then issues the run without letting another wave in between, so that neighbouring
//! addresses meet in the cache. It is a hint: the code means the same without it. Needs waits and nops in
//! place, since nothing may stand inside a clause.

use wavelift_isa::{Flags, Generation, Inst, Opcode, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel};

use crate::insert::insert;

/// Adds the clauses of `kernel`.
pub fn clauses(kernel: &mut Kernel, target: Target) {
    if target.longest_clause == 0 {
        return;
    }
    let are_alike = |a: &Instruction, b: &Instruction| {
        kind(&a.inst, target).is_some_and(|first| kind(&b.inst, target) == Some(first))
    };
    let mut marks = Vec::new();
    for block in &mut kernel.blocks {
        let mut position = 0;
        for run in block.insts.chunk_by(are_alike) {
            if run.len() > 1 {
                let clauses =
                    (position..).step_by(target.longest_clause).zip(run.chunks(target.longest_clause));
                marks.extend(clauses.filter(|(_, clause)| clause.len() > 1).map(|(start, clause)| {
                    (start, Inst::with_imm(Opcode::SClause, clause.len() as u16 - 1, target))
                }));
            }
            position += run.len();
        }
        insert(&mut block.insts, &marks);
        marks.clear();
    }
}

/// What the instructions of one clause have in common: their unit, and whether they store.
fn kind(inst: &Inst, target: Target) -> Option<(Unit, bool)> {
    let info = inst.opcode.info();
    let stores = info.is(Flags::STORE);
    let qualifies = matches!(info.unit, Unit::Smem | Unit::Vmem | Unit::Flat)
        && info.is(Flags::LOAD) != stores
        && (!stores || target.generation() >= Generation::Gfx11);
    qualifies.then_some((info.unit, stores))
}
