//! The stage that saves registers: compute a value only when it is asked for, and use it up at once.
//!
//! Demanding a node issues what it needs first, the longest chain before the others, as Sethi and
//! Ullman do for trees (*The Generation of Optimal Code for Arithmetic Expressions*). A block is no
//! tree, so whenever that makes ready some other node that costs no register, it is issued too.

use std::cmp::Reverse;

use crate::graph::{Graph, Growth, NodeId};
use crate::schedule::{Schedule, Tracker};

/// Which nodes are demanded, and in what order. No choice wins on every block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Each node that frees registers, in the present order. This only sinks what came too early.
    Progress,
    /// Only the block's outcomes. This finishes one result before it starts the next.
    Outcomes,
    /// Each node that frees registers, the furthest from an outcome first. Sums that share their terms
    /// then advance together.
    Abreast,
}

pub fn propose(graph: &Graph, demand: Demand) -> Schedule {
    let nodes = 0..graph.nodes.len() as NodeId;
    let mut depths = Vec::with_capacity(graph.nodes.len());
    for node in nodes.clone() {
        depths.push(graph.preds(node).iter().map(|link| depths[link.node as usize] + 1).max().unwrap_or(0));
    }
    let mut stage = Frugal {
        graph,
        depths,
        tracker: Tracker::new(graph),
        unissued_preds: nodes.clone().map(|node| graph.preds(node).len() as u32).collect(),
        issued: vec![false; graph.nodes.len()],
        order: Vec::with_capacity(graph.nodes.len()),
        wanted: Vec::new(),
        free: Vec::new(),
    };
    let frees_registers = |node: NodeId| cost(graph.nodes[node as usize].growth) < 0;
    let mut candidates: Vec<_> = nodes.map(|node| (node, frees_registers(node))).collect();
    if demand == Demand::Abreast {
        let heights = heights(graph);
        candidates.sort_unstable_by_key(|&(node, _)| (Reverse(heights[node as usize]), node));
    }
    for (node, frees_registers) in candidates {
        let is_outcome = !graph.succs(node).iter().any(|link| link.carries_value);
        if is_outcome || demand != Demand::Outcomes && (frees_registers || stage.works_in_place(node)) {
            stage.demand(node);
        }
    }
    Schedule::new(graph, stage.order)
}

/// The longest chain of values that leads on from each node.
fn heights(graph: &Graph) -> Vec<u32> {
    let mut heights = vec![0; graph.nodes.len()];
    for node in (0..graph.nodes.len()).rev() {
        let users = graph.succs(node as NodeId).iter().filter(|link| link.carries_value);
        heights[node] = users.map(|link| heights[link.node as usize] + 1).max().unwrap_or(0);
    }
    heights
}

/// Vector registers decide occupancy, so scalar ones only break ties.
fn cost([scalar, vector, accumulator]: Growth) -> i32 {
    i32::from(vector + accumulator) * 64 + i32::from(scalar)
}

struct Frugal<'a> {
    graph: &'a Graph,
    /// The longest chain of nodes that leads to each.
    depths: Vec<u32>,
    tracker: Tracker<'a>,
    unissued_preds: Vec<u32>,
    issued: Vec<bool>,
    order: Vec<NodeId>,
    /// Demanded nodes; the last is issued first.
    wanted: Vec<NodeId>,
    /// Nodes that have just become ready.
    free: Vec<NodeId>,
}

impl Frugal<'_> {
    /// Whether `node` would replace values that are in registers already.
    fn works_in_place(&self, node: NodeId) -> bool {
        let mut growth = self.graph.nodes[node as usize].births;
        for local in self.tracker.deaths(node).map(|local| &self.graph.locals[local]) {
            growth[local.bank as usize] -= i16::from(local.def.is_none_or(|def| self.issued[def as usize]));
        }
        cost(growth) <= 0
    }

    fn demand(&mut self, root: NodeId) {
        self.wanted.push(root);
        while let Some(&node) = self.wanted.last() {
            if self.unissued_preds[node as usize] == 0 {
                self.wanted.pop();
                self.issue_with_followers(node);
                continue;
            }
            let start = self.wanted.len();
            let preds = self.graph.preds(node).iter().map(|link| link.node);
            self.wanted.extend(preds.filter(|&pred| !self.issued[pred as usize]));
            self.wanted[start..].sort_unstable_by_key(|&pred| (self.depths[pred as usize], !pred));
        }
    }

    fn issue_with_followers(&mut self, first: NodeId) {
        self.free.push(first);
        while let Some(node) = self.free.pop() {
            if self.issued[node as usize] || node != first && cost(self.tracker.growth(node)) > 0 {
                continue;
            }
            self.issued[node as usize] = true;
            self.order.push(node);
            self.tracker.issue(node, |_| {});
            for link in self.graph.succs(node).iter().rev() {
                self.unissued_preds[link.node as usize] -= 1;
                if self.unissued_preds[link.node as usize] == 0 {
                    self.free.push(link.node);
                }
            }
        }
    }
}
