//! Makes the registers at the end of each edge's source agree with those at the start of its target.

use wavelift_ir::Loc;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Bank, Function, Inst, Liveness, VReg};

use super::file::FILE_SIZE;
use super::{Boundaries, create_move, create_swap};

/// One of several copies that happen at the same instant.
#[derive(Clone, Copy)]
struct Copy {
    value: VReg,
    from: usize,
    to: usize,
}

/// Adds the copies of each edge to its source. An edge whose source has other edges needs none.
pub(super) fn reconcile(func: &mut Function, cfg: &Cfg, liveness: &Liveness, ends: &Boundaries, bank: Bank) {
    let mut copies = Vec::new();
    let copy =
        |value, from: u8, to: u8| (from != to).then_some(Copy { value, from: from.into(), to: to.into() });
    for &block in &cfg.order {
        for edge in 0..func.blocks[block].preds.len() {
            let pred = func.blocks[block].preds[edge];
            if func.blocks[pred].succs.len() > 1 || !cfg.is_reachable(pred) {
                continue;
            }
            if !ends.agree(pred, block) {
                let live = liveness.live_in(block);
                let mut exit = ends.at_exit(pred).iter().peekable();
                for &(value, to) in ends.at_entry(block) {
                    while exit.next_if(|place| place.0 < value).is_some() {}
                    let from = exit.next_if(|place| place.0 == value).map(|place| place.1);
                    copies
                        .extend(from.and_then(|from| copy(value, from, to)).filter(|_| live.contains(value)));
                }
            }
            for phi in &func.blocks[block].phis {
                if let Some(input) = phi.inputs[edge].in_bank(bank) {
                    copies.extend(copy(input.id, ends.exit_place(pred, input.id), phi.def.at));
                }
            }
            if !copies.is_empty() {
                let insts = sequence(func, bank, &mut copies);
                func.blocks[pred].insert_before_exit(insts);
            }
        }
    }
}

/// Orders simultaneous copies. One is safe when nothing still reads its destination; what is left
/// when none is safe forms cycles, which exchanges undo.
fn sequence(func: &mut Function, bank: Bank, copies: &mut Vec<Copy>) -> Vec<Inst> {
    let mut readers = [0_u16; FILE_SIZE];
    // For each register, the place in `copies` of the one that writes it.
    let mut writer = [None::<u8>; FILE_SIZE];
    for (index, copy) in copies.iter().enumerate() {
        readers[copy.from] += 1;
        writer[copy.to] = Some(index as u8);
    }
    let copy_at = |index: u8| copies[usize::from(index)];
    let mut insts = Vec::new();
    for copy in copies.iter() {
        let mut to = copy.to;
        while let Some(Copy { value, from, .. }) = writer[to].take_if(|_| readers[to] == 0).map(copy_at) {
            insts.push(create_move(func, bank, value, from, to, Loc::NONE));
            readers[from] -= 1;
            to = from;
        }
    }
    for start in copies.iter().map(|copy| copy.to) {
        // The value that was in `start` travels round the cycle until it reaches its own destination.
        let mut take = |reg: usize| writer[reg].take().map(copy_at);
        let cycle: Vec<_> = std::iter::successors(take(start), |copy| take(copy.from)).collect();
        let Some((last, others)) = cycle.split_last() else { continue };
        for copy in others {
            insts.push(create_swap(func, bank, (copy.value, copy.from), (last.value, copy.to), Loc::NONE));
        }
    }
    copies.clear();
    insts
}
