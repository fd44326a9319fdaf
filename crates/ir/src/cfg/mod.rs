//! Control-flow analysis of any graph: its dominator tree, its natural loops, and an order for its blocks.
//!
//! [`Cfg`] does the work of LLVM's `DominatorTree` and `LoopInfo` together. The order is a reverse postorder with the
//! further properties that Moll and Hack need in *Partial Control-Flow Linearization*:
//!
//! - a block comes after its dominators and, back edges aside, after its predecessors;
//! - a loop is contiguous, header first;
//! - the blocks that one block dominates are contiguous, except where a loop has to end first.
//!
//! A cycle with several entries is *irreducible*, and not a loop here; [`Cfg::is_reducible`] tells if there is one.

mod dominators;
mod loops;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use crate::Block;

/// A control-flow graph that starts at [`Block::ENTRY`].
pub trait Graph {
    /// One more than the highest block number.
    fn block_count(&self) -> usize;
    /// The blocks that `block` leads to.
    fn succs(&self, block: Block) -> &[Block];
    /// The blocks that lead to `block`.
    fn preds(&self, block: Block) -> &[Block];
}

/// Where each edge stands among the predecessors of its target, and so among the inputs of each phi there.
/// Searching for that edge by edge would be quadratic at a wide join.
pub struct EdgeIndices(Vec<[OutEdge; 2]>);

#[derive(Clone, Copy)]
struct OutEdge {
    to: Block,
    /// The position of its source in the predecessors of `to`.
    index: u32,
}

impl EdgeIndices {
    /// No block of `graph` may have more than two edges out, or two to one target.
    pub fn new(graph: &impl Graph) -> Self {
        // No edge leads to the entry, so that marks an unused slot.
        let unused = OutEdge { to: Block::ENTRY, index: 0 };
        let mut edges = vec![[unused; 2]; graph.block_count()];
        for to in (0..graph.block_count()).map(Block::new) {
            for (from, index) in graph.preds(to).iter().zip(0..) {
                let [first, second] = &mut edges[from.index()];
                let slot = if first.to == unused.to { first } else { second };
                *slot = OutEdge { to, index };
            }
        }
        Self(edges)
    }

    /// The position of `from` in the predecessors of `to`. The graph must have had that edge.
    #[inline]
    pub fn of(&self, from: Block, to: Block) -> usize {
        let [first, second] = self.0[from.index()];
        let edge = if first.to == to { first } else { second };
        edge.index as usize
    }
}

/// Names a loop. An inner loop has a lower number than the loops around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// A natural loop.
#[derive(Clone, Debug)]
pub struct LoopData {
    /// Its only entry.
    pub header: Block,
    /// The loop around it.
    pub parent: Option<Loop>,
    /// The outermost loop around it, or itself.
    pub outermost: Loop,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether no loop lies inside it.
    pub innermost: bool,
    /// Its blocks, as positions in [`Cfg::order`].
    pub span: Range<u32>,
}

const UNREACHED: u32 = u32::MAX;

/// What is known about one block.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// In reverse postorder at first, and in the final order afterwards.
    position: u32,
    /// Its immediate dominator.
    idom: Block,
    /// The last block whose search for an immediate dominator went through this one.
    visited_for: Block,
    /// The node's subtree of the dominator tree is `preorder..preorder + subtree`.
    preorder: u32,
    subtree: u32,
    /// The innermost loop that holds it.
    innermost: PackedOption<Loop>,
}

/// The shape of a control-flow graph. Unreachable blocks have no part in it.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// The reachable blocks, in the order described for this module.
    pub order: Vec<Block>,
    /// The loops.
    pub loops: PrimaryMap<Loop, LoopData>,
    nodes: Vec<Node>,
    reducible: bool,
}

impl Cfg {
    /// Analyses `graph`.
    pub fn new(graph: &impl Graph) -> Self {
        let blank = Node {
            position: UNREACHED,
            idom: Block::ENTRY,
            visited_for: Block::ENTRY,
            preorder: UNREACHED,
            subtree: 1,
            innermost: None.into(),
        };
        let nodes = vec![blank; graph.block_count()];
        let mut cfg =
            Self { order: reverse_postorder(graph), loops: PrimaryMap::new(), nodes, reducible: true };
        cfg.number_positions();
        if let [only] = cfg.order[..]
            && graph.succs(only).is_empty()
        {
            cfg.nodes[only.index()].preorder = 0;
            return cfg;
        }
        let back_edges = cfg.find_dominators(graph);
        cfg.find_loops(graph, &back_edges);
        cfg.make_loops_contiguous();
        cfg.number_positions();
        cfg
    }

    /// Whether some path from the entry leads to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block) != UNREACHED
    }

    /// Whether every cycle has one entry.
    pub fn is_reducible(&self) -> bool {
        self.reducible
    }

    /// Where `block` stands in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block.index()].position
    }

    /// The immediate dominator: the nearest other block on every path to `block`. The entry is its own.
    #[inline]
    pub fn idom(&self, block: Block) -> Block {
        self.nodes[block.index()].idom
    }

    /// Whether every path to the reachable block `lower` passes `upper`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let upper = &self.nodes[upper.index()];
        // One comparison tests both ends of the subtree's range.
        self.nodes[lower.index()].preorder.wrapping_sub(upper.preorder) < upper.subtree
    }

    /// How many blocks `block` dominates, itself included.
    pub fn dominated_count(&self, block: Block) -> u32 {
        self.nodes[block.index()].subtree
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        // Climb from the earlier block, which is likely to be nearer to the answer.
        let is_swapped = self.position(second) < self.position(first);
        let (mut first, second) = if is_swapped { (second, first) } else { (first, second) };
        while !self.dominates(first, second) {
            first = self.idom(first);
        }
        first
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.nodes[block.index()].innermost.expand()
    }

    /// The loop whose header is `block`.
    pub fn loop_headed_by(&self, block: Block) -> Option<Loop> {
        self.loop_of(block).filter(|&id| self.loops[id].header == block)
    }

    /// The loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.loop_of(block), |&id| self.loops[id].parent)
    }

    /// The loops that hold `from` but not `to`, innermost first.
    #[inline]
    pub fn loops_left(&self, from: Block, to: Block) -> impl Iterator<Item = Loop> {
        self.loops_around(from).take_while(move |&id| !self.contains(id, to))
    }

    /// The outermost loop that holds `block`.
    pub fn outermost_loop(&self, block: Block) -> Option<Loop> {
        self.loop_of(block).map(|id| self.loops[id].outermost)
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self.loops[id].depth)
    }

    /// Whether `block` is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.loops[id].span.contains(&self.position(block))
    }

    /// The blocks of a loop, header first.
    pub fn blocks_of(&self, id: Loop) -> &[Block] {
        let span = &self.loops[id].span;
        &self.order[span.start as usize..span.end as usize]
    }

    fn number_positions(&mut self) {
        for (block, position) in self.order.iter().zip(0..) {
            self.nodes[block.index()].position = position;
        }
    }
}

/// The reachable blocks in reverse postorder. Successors are visited last to first, so that the first one comes
/// first in the result.
pub fn reverse_postorder(graph: &impl Graph) -> Vec<Block> {
    if graph.succs(Block::ENTRY).is_empty() {
        return vec![Block::ENTRY];
    }
    let mut order = Vec::with_capacity(graph.block_count());
    let mut seen = vec![false; graph.block_count()];
    seen[Block::ENTRY.index()] = true;
    let mut stack = Vec::with_capacity(graph.block_count());
    stack.push((Block::ENTRY, graph.succs(Block::ENTRY)));
    while let Some((block, unvisited)) = stack.last_mut() {
        match unvisited.split_off_last() {
            Some(&next) if !seen[next.index()] => {
                seen[next.index()] = true;
                stack.push((next, graph.succs(next)));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
