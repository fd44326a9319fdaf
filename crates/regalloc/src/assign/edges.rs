//! Edge resolution: makes the registers at the end of each predecessor agree with those at the start of its
//! successor. This also takes the function out of SSA form, since a phi's input is copied to the phi's register.

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Loc};
use wavelift_mir::{Bank, Function, Liveness};

use super::Boundaries;
use super::parallel_copy::{self, Move};

/// Adds the parallel copy of each edge to the end of its predecessor. A predecessor with several successors
/// needs none: critical edges are split, so those all start from its state.
pub(super) fn resolve(func: &mut Function, cfg: &Cfg, liveness: &Liveness, ends: &Boundaries, bank: Bank) {
    let mut moves = Vec::new();
    for &block in &cfg.order {
        for edge in 0..func.blocks[block].preds.len() {
            let pred = func.blocks[block].preds[edge];
            if func.blocks[pred].succs.len() > 1 || !cfg.is_reachable(pred) {
                continue;
            }
            if !ends.agree(pred, block) {
                move_live_values(pred, block, liveness, ends, &mut moves);
            }
            for phi in &func.blocks[block].phis {
                let Some(input) = phi.inputs[edge].in_bank(bank) else { continue };
                let from = ends.exit_place(pred, input.id);
                if from != phi.def.at {
                    moves.push(Move { value: input.id, from: from.into(), to: phi.def.at.into() });
                }
            }
            if !moves.is_empty() {
                let insts = parallel_copy::sequentialize(func, bank, &moves, Loc::NONE);
                func.blocks[pred].insert_before_exit(insts);
                moves.clear();
            }
        }
    }
}

/// Adds a move for each value that `block` expects in another register than `pred` leaves it in.
fn move_live_values(
    pred: Block,
    block: Block,
    liveness: &Liveness,
    ends: &Boundaries,
    moves: &mut Vec<Move>,
) {
    let live = liveness.live_in(block);
    // Both lists are sorted by value.
    let mut at_exit = ends.at_exit(pred).iter().peekable();
    for &(value, to) in ends.at_entry(block) {
        while at_exit.next_if(|&&(other, _)| other < value).is_some() {}
        if let Some(&(_, from)) = at_exit.next_if(|&&(other, _)| other == value)
            && from != to
            && live.contains(value)
        {
            moves.push(Move { value, from: from.into(), to: to.into() });
        }
    }
}
