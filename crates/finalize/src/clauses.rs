//! Hard clause formation: marks each run of memory instructions of one kind with an `s_clause`, on RDNA. This is LLVM's
//! `SIInsertHardClauses` and ACO's `aco_form_hard_clauses.cpp`.
//!
//! The hardware then issues the run without letting another wave in between, so that neighbouring
//! addresses meet in the cache. It is a hint: the code means the same without it. Needs waits and nops in
//! place, since nothing may stand inside a clause.

use wavelift_isa::{Flags, Generation, Inst, Opcode, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel, Note};

use crate::insert::insert;

/// Adds the clauses of `kernel`.
pub fn clauses(kernel: &mut Kernel, target: Target) {
    if target.longest_clause == 0 {
        return;
    }
    let are_alike = |a: &Instruction, b: &Instruction| {
        kind(&a.inst, target).is_some_and(|first| kind(&b.inst, target) == Some(first))
            && a.note != Note::Verbatim
            && b.note != Note::Verbatim
    };
    let mut insertions = Vec::new();
    for block in &mut kernel.blocks {
        let mut position = 0;
        for run in block.insts.chunk_by(are_alike) {
            if run.len() == 1 {
                position += 1;
                continue;
            }
            for clause in run.chunks(target.longest_clause) {
                if clause.len() > 1 {
                    insertions
                        .push((position, Inst::with_imm(Opcode::SClause, clause.len() as u16 - 1, target)));
                }
                position += clause.len();
            }
        }
        insert(&mut block.insts, &insertions);
        insertions.clear();
    }
}

/// What the instructions of one clause have in common.
#[derive(PartialEq, Eq)]
enum Kind {
    Loads(Unit),
    Stores(Unit),
}

/// The kind of clause that `inst` can be in, if any.
fn kind(inst: &Inst, target: Target) -> Option<Kind> {
    let info = inst.opcode.info();
    if !matches!(info.unit, Unit::Smem | Unit::Vmem | Unit::Flat)
        || info.is(Flags::ATOMIC | Flags::FORMATTED | Flags::TO_LDS)
    {
        None
    } else if info.is(Flags::LOAD) {
        Some(Kind::Loads(info.unit))
    } else if info.is(Flags::STORE) && target.generation() >= Generation::Gfx11 {
        Some(Kind::Stores(info.unit))
    } else {
        None
    }
}
