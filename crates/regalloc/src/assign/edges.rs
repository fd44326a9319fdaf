//! Makes the registers at the end of each edge's source agree with those at the start of its target.

use wavelift_ir::Loc;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Bank, Function, Inst, VReg};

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
pub(super) fn reconcile(func: &mut Function, cfg: &Cfg, ends: &Boundaries, bank: Bank) {
    let mut copies = Vec::new();
    for &pred in &cfg.order {
        let [block] = func.blocks[pred].succs[..] else { continue };
        let mut exit = ends.at_exit(pred).iter();
        for &(value, to) in ends.at_entry(block) {
            let &(_, from) = exit.find(|&&(other, _)| other == value).expect("what is live in is live out");
            copies.extend((from != to).then_some(Copy { value, from: from.into(), to: to.into() }));
        }
        let edge = func.blocks[block].pred_index(pred);
        for phi in &func.blocks[block].phis {
            if let Some(input) = phi.inputs[edge].in_bank(bank) {
                let (from, to) = (ends.exit_place(pred, input.id), phi.def.at);
                copies.extend((from != to).then_some(Copy {
                    value: input.id,
                    from: from.into(),
                    to: to.into(),
                }));
            }
        }
        if !copies.is_empty() {
            let insts = sequence(func, bank, &mut copies);
            func.blocks[pred].insert_before_exit(insts);
        }
    }
}

/// Orders simultaneous copies. One is safe when nothing still reads its destination; what is left
/// when none is safe forms cycles, which exchanges undo.
fn sequence(func: &mut Function, bank: Bank, copies: &mut Vec<Copy>) -> Vec<Inst> {
    let mut readers = [0_u16; FILE_SIZE];
    let mut writer = [None; FILE_SIZE];
    for &copy in copies.iter() {
        readers[copy.from] += 1;
        writer[copy.to] = Some(copy);
    }
    let mut insts = Vec::new();
    for copy in copies.iter() {
        let mut to = copy.to;
        while let Some(Copy { value, from, .. }) = writer[to].take_if(|_| readers[to] == 0) {
            insts.push(create_move(func, bank, value, from, to, Loc::NONE));
            readers[from] -= 1;
            to = from;
        }
    }
    for start in copies.drain(..).map(|copy| copy.to) {
        // The value that was in `start` travels round the cycle until it reaches its own destination.
        let cycle: Vec<_> =
            std::iter::successors(writer[start].take(), |copy| writer[copy.from].take()).collect();
        let Some((last, others)) = cycle.split_last() else { continue };
        for copy in others {
            insts.push(create_swap(func, bank, (copy.value, copy.from), (last.value, copy.to), Loc::NONE));
        }
    }
    insts
}
