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
            let exit = ends.at_exit(pred);
            for phi in &func.blocks[block].phis {
                let Some(input) = phi.inputs[edge].in_bank(bank) else { continue };
                let to = usize::from(phi.def.at);
                if !exit.holds(to, input.id) {
                    moves.extend(exit.place(input.id).map(|from| Move { value: input.id, from, to }));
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
    let entry = ends.at_entry(block);
    let exit = ends.at_exit(pred);
    entry.used.for_each(|to| {
        let value = entry.holders[to];
        if !exit.holds(to, value) && live.contains(value) {
            moves.extend(exit.place(value).map(|from| Move { value, from, to }));
        }
    });
    moves.sort_unstable_by_key(|step| step.value);
}
