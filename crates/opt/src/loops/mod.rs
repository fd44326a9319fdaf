//! Passes that change the shape of loops.

mod counter;
mod rotate;
mod unroll;

pub(crate) use counter::Counter;
pub use rotate::rotate_loops;
pub use unroll::unroll;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Function};

/// The only way into a loop and its only back edge, as (entry, latch).
fn entry_and_latch(func: &Function, cfg: &Cfg, id: Loop) -> Option<(Block, Block)> {
    match func.blocks[cfg.loops[id].header].preds[..] {
        [entry, latch] | [latch, entry] if !cfg.contains(id, entry) => Some((entry, latch)),
        _ => None,
    }
}

/// The blocks of a loop from which lanes can leave it.
pub(crate) fn exiting_blocks<'a>(
    func: &'a Function,
    cfg: &'a Cfg,
    id: Loop,
) -> impl Iterator<Item = Block> + 'a {
    let leaves = move |&block: &Block| func.blocks[block].succs.iter().any(|&succ| !cfg.contains(id, succ));
    cfg.blocks_of(id).iter().copied().filter(leaves)
}

/// How often the header of a loop runs, if a counter's test at the end of `block` fixes that.
fn trip_count(func: &Function, cfg: &Cfg, id: Loop, block: Block) -> Option<u64> {
    let counters = func.phis(cfg.loops[id].header).iter().filter_map(|&phi| Counter::of(func, cfg, id, phi));
    counters
        .filter(|counter| counter.test.is_some_and(|test| test.block == block))
        .find_map(|counter| counter.trips(func))
}
