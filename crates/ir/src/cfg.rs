//! Dominators, loops and a good order for the blocks of any control-flow graph.
//!
//! Dominators follow Cooper, Harvey and Kennedy, *A Simple, Fast Dominance Algorithm*. The order is
//! the one that Moll and Hack need in *Partial Control-Flow Linearization*:
//!
//! - a block comes after its dominators and, back edges aside, after its predecessors;
//! - a loop is contiguous, header first;
//! - the blocks that one block dominates are contiguous, except where a loop has to end first.
//!
//! A cycle with several entries is not a loop here; [`Cfg::is_reducible`] tells if there is one.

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
pub struct EdgeIndices(Vec<[(Block, u32); 2]>);

impl EdgeIndices {
    /// No block of `graph` may have more than two edges out, or two to one target.
    pub fn new(graph: &impl Graph) -> Self {
        // No edge leads to the entry, so it marks a place that is still free.
        let mut edges = vec![[(Block::ENTRY, 0); 2]; graph.block_count()];
        for to in (0..graph.block_count()).map(Block::new) {
            for (from, index) in graph.preds(to).iter().zip(0..) {
                let own = &mut edges[from.index()];
                own[usize::from(own[0].0 != Block::ENTRY)] = (to, index);
            }
        }
        Self(edges)
    }

    /// The place of an edge that the graph had.
    #[inline]
    pub fn of(&self, from: Block, to: Block) -> usize {
        let [first, second] = self.0[from.index()];
        (if first.0 == to { first.1 } else { second.1 }) as usize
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

#[derive(Clone, Copy, Debug)]
struct Node {
    /// In reverse postorder at first, and in the final order afterwards.
    position: u32,
    idom: Block,
    /// The last block in the search for whose dominator this one was passed.
    climbed_for: Block,
    /// The node's subtree of the dominator tree is `preorder..preorder + subtree`.
    preorder: u32,
    subtree: u32,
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
            climbed_for: Block::ENTRY,
            preorder: UNREACHED,
            subtree: 1,
            innermost: None.into(),
        };
        let nodes = vec![blank; graph.block_count()];
        let mut cfg =
            Self { order: reverse_postorder(graph), loops: PrimaryMap::new(), nodes, reducible: true };
        cfg.number_positions();
        cfg.find_dominators(graph);
        cfg.find_loops(graph);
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

    /// The nearest other block on every path to `block`. The entry is its own.
    #[inline]
    pub fn idom(&self, block: Block) -> Block {
        self.nodes[block.index()].idom
    }

    /// Whether every path to the reachable block `lower` passes `upper`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let upper = &self.nodes[upper.index()];
        self.nodes[lower.index()].preorder.wrapping_sub(upper.preorder) < upper.subtree
    }

    /// How many blocks `block` dominates, itself included.
    pub fn dominated_count(&self, block: Block) -> u32 {
        self.nodes[block.index()].subtree
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        // The earlier is likely to be the nearer.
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

    /// Back edges change nothing if each leads to a dominator, so most graphs take one round without them.
    fn find_dominators(&mut self, graph: &impl Graph) {
        let mut back_edges = Vec::new();
        self.meet_predecessors(graph, Some(&mut back_edges));
        self.number_dominator_tree();
        self.reducible = back_edges.iter().all(|&(from, to)| self.dominates(to, from));
        if !self.reducible {
            while self.meet_predecessors(graph, None) {}
            self.number_dominator_tree();
        }
    }

    /// One round, which sets back edges aside if given a list. Tells whether anything changed.
    fn meet_predecessors(&mut self, graph: &impl Graph, mut aside: Option<&mut Vec<(Block, Block)>>) -> bool {
        self.nodes.iter_mut().for_each(|node| node.climbed_for = Block::ENTRY);
        let mut changed = false;
        for position in 1..self.order.len() {
            let block = self.order[position];
            let mut idom = None;
            for &pred in graph.preds(block) {
                match (self.position(pred), &mut aside) {
                    (UNREACHED, _) => {}
                    (from, Some(aside)) if from as usize >= position => aside.push((pred, block)),
                    _ => idom = Some(idom.map_or(pred, |other| self.intersect(pred, other, block))),
                }
            }
            let idom = idom.expect("reverse postorder puts a predecessor first");
            changed |= std::mem::replace(&mut self.nodes[block.index()].idom, idom) != idom;
        }
        changed
    }

    /// `known` dominates all that was climbed for `block` before, so no stretch need be climbed twice.
    fn intersect(&mut self, mut new: Block, mut known: Block, block: Block) -> Block {
        while new != known {
            let lower = if self.position(new) > self.position(known) { &mut new } else { &mut known };
            let node = &mut self.nodes[lower.index()];
            if std::mem::replace(&mut node.climbed_for, block) == block {
                break;
            }
            *lower = node.idom;
        }
        known
    }

    /// Numbers the dominator tree in preorder, with siblings in reverse postorder.
    fn number_dominator_tree(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.subtree = 1);
        for &block in self.order[1..].iter().rev() {
            let Node { idom, subtree, .. } = self.nodes[block.index()];
            self.nodes[idom.index()].subtree += subtree;
        }
        let mut next_child = vec![1; self.nodes.len()];
        self.nodes[Block::ENTRY.index()].preorder = 0;
        for &block in &self.order[1..] {
            let node = &mut self.nodes[block.index()];
            node.preorder = next_child[node.idom.index()];
            next_child[node.idom.index()] += node.subtree;
            next_child[block.index()] = node.preorder + 1;
        }
    }

    /// Walks backwards from each back edge, inner loops first. Each span ends up as long as its loop.
    fn find_loops(&mut self, graph: &impl Graph) {
        let mut work = Vec::new();
        for position in (0..self.order.len()).rev() {
            let header = self.order[position];
            work.extend(graph.preds(header).iter().filter(|&&pred| self.dominates(header, pred)));
            if work.is_empty() {
                continue;
            }
            let id = self.loops.next_key();
            self.loops.push(LoopData {
                header,
                parent: None,
                outermost: id,
                depth: 1,
                innermost: true,
                span: 0..1,
            });
            self.nodes[header.index()].innermost = id.into();
            while let Some(block) = work.pop() {
                let entry = match self.loop_of(block).map(|inner| self.outermost_so_far(inner)) {
                    Some(outermost) if outermost == id => continue,
                    Some(inner) => {
                        self.loops[inner].parent = Some(id);
                        self.loops[inner].outermost = id;
                        self.loops[id].innermost = false;
                        self.loops[id].span.end += self.loops[inner].span.end;
                        self.loops[inner].header
                    }
                    None => {
                        self.nodes[block.index()].innermost = id.into();
                        self.loops[id].span.end += 1;
                        block
                    }
                };
                work.extend(graph.preds(entry).iter().filter(|&&pred| self.is_reachable(pred)));
            }
        }
    }

    /// Follows [`LoopData::outermost`], and halves the way for the next time.
    fn outermost_so_far(&mut self, mut id: Loop) -> Loop {
        while self.loops[id].outermost != id {
            self.loops[id].outermost = self.loops[self.loops[id].outermost].outermost;
            id = self.loops[id].outermost;
        }
        id
    }

    /// Takes the blocks in preorder, but each header reserves room for its whole loop.
    fn make_loops_contiguous(&mut self) {
        let mut preorder = self.order.clone();
        for &block in &self.order {
            preorder[self.nodes[block.index()].preorder as usize] = block;
        }
        // The next free position in each loop, and last of all outside every loop.
        let mut cursors = vec![0; self.loops.len() + 1];
        let outside = self.loops.len();
        let cursor_of = |id: Option<Loop>| id.map_or(outside, Loop::index);
        for block in preorder {
            if let Some(id) = self.loop_headed_by(block) {
                let parent = self.loops[id].parent;
                let size = self.loops[id].span.end;
                let start = cursors[cursor_of(parent)];
                cursors[cursor_of(parent)] += size;
                cursors[id.index()] = start;
                self.loops[id].span = start..start + size;
                self.loops[id].depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
                self.loops[id].outermost = parent.map_or(id, |parent| self.loops[parent].outermost);
            }
            let cursor = &mut cursors[cursor_of(self.loop_of(block))];
            self.order[*cursor as usize] = block;
            *cursor += 1;
        }
    }
}

/// The reachable blocks. Successors are visited last to first, so that the first one comes first in the result.
pub fn reverse_postorder(graph: &impl Graph) -> Vec<Block> {
    let mut order = Vec::with_capacity(graph.block_count());
    let mut seen = vec![false; graph.block_count()];
    seen[Block::ENTRY.index()] = true;
    let mut stack = vec![(Block::ENTRY, graph.succs(Block::ENTRY))];
    while let Some((block, unvisited)) = stack.last_mut() {
        match unvisited.split_off_last() {
            Some(&next) if !std::mem::replace(&mut seen[next.index()], true) => {
                stack.push((next, graph.succs(next)))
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
