//! Inserts many instructions into a block at once, in linear time.

use wavelift_isa::Inst;
use wavelift_mir::program::Instruction;

/// Puts each of `new` before the instruction at its position, moving every instruction at most once.
/// The positions must be in ascending order. A new instruction gets the source location of the one after it.
pub(crate) fn insert(insts: &mut Vec<Instruction>, new: &[(usize, Inst)]) {
    if new.is_empty() {
        return;
    }
    let mut end = insts.len();
    let last_loc = insts.last().map(|last| last.loc).unwrap_or_default();
    insts.extend(new.iter().map(|&(_, inst)| Instruction::new(inst, last_loc)));
    // From the back, each run of old instructions moves up by the number of new ones before it.
    for (before, &(position, ref inst)) in new.iter().enumerate().rev() {
        insts.copy_within(position..end, position + before + 1);
        let loc = insts.get(position + before + 1).map_or(last_loc, |protected| protected.loc);
        insts[position + before] = Instruction::new(*inst, loc);
        end = position;
    }
}
