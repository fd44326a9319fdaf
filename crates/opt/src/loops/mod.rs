//! Passes that change the shape of loops.

mod counter;
mod rotate;
mod unroll;

pub(crate) use counter::Counter;
use cranelift_entity::EntityRef;
pub use rotate::rotate_loops;
pub use unroll::unroll;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::collections::group_by;
use wavelift_ir::{Block, Function};

/// The only way into a loop and its only back edge, as (entry, latch).
fn entry_and_latch(func: &Function, cfg: &Cfg, id: Loop) -> Option<(Block, Block)> {
    match func.blocks[cfg.loops[id].header].preds[..] {
        [entry, latch] | [latch, entry] if !cfg.contains(id, entry) => Some((entry, latch)),
        _ => None,
    }
}

/// The edges by which lanes can leave each loop.
pub(crate) struct Exits {
    starts: Vec<u32>,
    edges: Vec<(Loop, Block, Block)>,
}

impl Exits {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut edges = Vec::new();
        for &from in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
            for &to in &func.blocks[from].succs {
                let left = cfg.loops_left(from, to);
                edges.extend(left.map(|id| (id, from, to)));
            }
        }
        let (starts, edges) = group_by(&edges, cfg.loops.len(), |edge| edge.0.index());
        Self { starts, edges }
    }

    /// Each as the block inside and the block outside.
    pub fn of(&self, id: Loop) -> impl Iterator<Item = (Block, Block)> {
        let range = self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize;
        self.edges[range].iter().map(|&(_, from, to)| (from, to))
    }

    /// Whether the loop can be left from `block`, and from no other.
    fn are_all_from(&self, id: Loop, block: Block) -> bool {
        self.of(id).next().is_some() && self.of(id).all(|(from, _)| from == block)
    }
}

/// How often the header of a loop runs, if a counter's test at the end of `block` fixes that.
fn trip_count(func: &Function, cfg: &Cfg, id: Loop, block: Block) -> Option<u64> {
    let counters = func.phis(cfg.loops[id].header).iter().filter_map(|&phi| Counter::of(func, cfg, id, phi));
    counters
        .filter(|counter| counter.test.is_some_and(|test| test.block == block))
        .find_map(|counter| counter.trips(func))
}
