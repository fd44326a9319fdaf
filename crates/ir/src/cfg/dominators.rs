//! Builds the dominator tree, by Cooper, Harvey and Kennedy, *A Simple, Fast Dominance Algorithm*.
//!
//! A block's immediate dominator is the nearest common ancestor of its predecessors in the tree so far. The paper
//! repeats that for all blocks until nothing changes. In a reducible graph, every back edge leads to a dominator and
//! changes nothing, so one round without them is enough. Only an irreducible graph takes more.
//!
//! The tree is then numbered in preorder, which answers whether one block dominates another in constant time.

use cranelift_entity::EntityRef;

use super::{Cfg, Graph, Node, UNREACHED};
use crate::Block;

/// What a round does with the edges that go backwards in reverse postorder.
enum BackEdges<'a> {
    /// It ignores them, and lists them here.
    Collect(&'a mut Vec<(Block, Block)>),
    Follow,
}

impl Cfg {
    /// Needs the blocks numbered in reverse postorder. Returns the edges that go backwards in that order, sorted by
    /// the positions of their targets.
    pub(super) fn find_dominators(&mut self, graph: &impl Graph) -> Vec<(Block, Block)> {
        let mut back_edges = Vec::new();
        self.update_idoms(graph, BackEdges::Collect(&mut back_edges));
        self.number_dominator_tree();
        self.reducible = back_edges.iter().all(|&(from, to)| self.dominates(to, from));
        if !self.reducible {
            while self.update_idoms(graph, BackEdges::Follow) {}
            self.number_dominator_tree();
        }
        back_edges
    }

    /// One round over all blocks. Tells whether anything changed.
    fn update_idoms(&mut self, graph: &impl Graph, mut back_edges: BackEdges) -> bool {
        for node in &mut self.nodes {
            node.visited_for = Block::ENTRY;
        }
        let mut changed = false;
        for position in 1..self.order.len() {
            let block = self.order[position];
            let mut idom = None;
            for &pred in graph.preds(block) {
                let pred_position = self.position(pred);
                if pred_position == UNREACHED {
                    continue;
                }
                if pred_position as usize >= position
                    && let BackEdges::Collect(list) = &mut back_edges
                {
                    list.push((pred, block));
                    continue;
                }
                idom = match idom {
                    Some(known) => Some(self.intersect(pred, known, block)),
                    None => Some(pred),
                };
            }
            let idom = idom.expect("reverse postorder puts a predecessor first");
            let node = &mut self.nodes[block.index()];
            changed |= node.idom != idom;
            node.idom = idom;
        }
        changed
    }

    /// The nearest common ancestor of `new`, a predecessor of `block`, and `known`, that of its earlier ones.
    ///
    /// `known` dominates every node that was visited for those, so the climb can stop at such a node. That keeps a
    /// join of many edges from taking quadratic time.
    fn intersect(&mut self, mut new: Block, mut known: Block, block: Block) -> Block {
        while new != known {
            let lower = if self.position(new) > self.position(known) { &mut new } else { &mut known };
            let node = &mut self.nodes[lower.index()];
            if node.visited_for == block {
                break;
            }
            node.visited_for = block;
            *lower = node.idom;
        }
        known
    }

    /// Numbers the dominator tree in preorder, with siblings in reverse postorder.
    fn number_dominator_tree(&mut self) {
        for node in &mut self.nodes {
            node.subtree = 1;
        }
        for &block in self.order[1..].iter().rev() {
            let Node { idom, subtree, .. } = self.nodes[block.index()];
            self.nodes[idom.index()].subtree += subtree;
        }
        // The number that each block's next child gets.
        let mut next_child = vec![1; self.nodes.len()];
        self.nodes[Block::ENTRY.index()].preorder = 0;
        for &block in &self.order[1..] {
            let node = &mut self.nodes[block.index()];
            node.preorder = next_child[node.idom.index()];
            next_child[node.idom.index()] += node.subtree;
            next_child[block.index()] = node.preorder + 1;
        }
    }
}
