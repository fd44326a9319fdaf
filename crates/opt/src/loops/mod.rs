//! Loop transformations, and the analyses that they share.
//!
//! The terms are LLVM's. A loop is entered at its *header*, a *latch* has a back edge to that, and an *exit* is
//! an edge that leaves the loop. The *trip count* is how often the header runs.

mod induction;
mod rotate;
mod unroll;

use cranelift_entity::EntityRef;
pub(crate) use induction::InductionVariable;
pub use rotate::rotate_loops;
pub use unroll::unroll;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::collections::group_by;
use wavelift_ir::{Block, Function};

/// The only way into a loop and its only back edge, as (entry, latch).
pub(crate) fn entry_and_latch(func: &Function, cfg: &Cfg, id: Loop) -> Option<(Block, Block)> {
    match func.blocks[cfg.loops[id].header].preds[..] {
        [entry, latch] | [latch, entry] if !cfg.contains(id, entry) => Some((entry, latch)),
        _ => None,
    }
}

/// The exit edges of each loop.
pub(crate) struct Exits {
    /// Where each loop's edges start in `edges`, which is sorted by loop.
    starts: Vec<u32>,
    edges: Vec<(Loop, Block, Block)>,
}

impl Exits {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut edges = Vec::new();
        if cfg.loops.is_empty() {
            return Self { starts: Vec::new(), edges };
        }
        for &from in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
            for &to in &func.blocks[from].succs {
                let left = cfg.loops_left(from, to);
                edges.extend(left.map(|id| (id, from, to)));
            }
        }
        let (starts, edges) = group_by(&edges, cfg.loops.len(), |edge| edge.0.index());
        Self { starts, edges }
    }

    /// The exits of loop `id`, each as the block inside and the block outside.
    pub fn of(&self, id: Loop) -> impl Iterator<Item = (Block, Block)> {
        let range = self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize;
        self.edges[range].iter().map(|&(_, from, to)| (from, to))
    }

    /// Whether the loop can be left from `block`, and from no other.
    fn are_all_from(&self, id: Loop, block: Block) -> bool {
        self.of(id).next().is_some() && self.of(id).all(|(from, _)| from == block)
    }
}

/// The trip count of a loop, if the test of an induction variable at the end of `block` fixes it.
fn trip_count(func: &Function, cfg: &Cfg, id: Loop, block: Block) -> Option<u64> {
    for &phi in func.phis(cfg.loops[id].header) {
        if let Some(induction) = InductionVariable::of(func, cfg, id, phi)
            && induction.test.is_some_and(|test| test.block == block)
            && let Some(count) = induction.trip_count(func)
        {
            return Some(count);
        }
    }
    None
}
