//! Scheduling for minimum register pressure: compute a value only when it is demanded, and use it up at once.
//!
//! Demanding a node issues what it needs first, the longest chain before the others, as Sethi and
//! Ullman do for trees (*The Generation of Optimal Code for Arithmetic Expressions*). A block is no
//! tree, so whenever that makes ready some other node that costs no register, it is issued too. LLVM's counterpart
//! is `GCNMinRegStrategy`.

use std::cmp::Reverse;

use crate::graph::{Graph, Growth, NodeId};
use crate::schedule::{PressureTracker, Schedule};

/// Which nodes are demanded, and in what order. No choice wins on every block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Each node that frees registers, in the present order. This only sinks what came too early.
    SourceOrder,
    /// Only the roots, whose results no other node reads. This finishes one result before it starts the next.
    Roots,
    /// Each node that frees registers, the one with the longest critical path first. Sums that share their terms
    /// then advance together.
    CriticalPath,
}

pub fn propose(graph: &Graph, demand: Demand) -> Schedule {
    let nodes = 0..graph.nodes.len() as NodeId;
    let mut depths = Vec::with_capacity(graph.nodes.len());
    for node in nodes.clone() {
        depths.push(graph.preds(node).iter().map(|edge| depths[edge.node as usize] + 1).max().unwrap_or(0));
    }
    let mut scheduler = Scheduler {
        graph,
        depths,
        tracker: PressureTracker::new(graph),
        unissued_preds: nodes.clone().map(|node| graph.preds(node).len() as u32).collect(),
        issued: vec![false; graph.nodes.len()],
        order: Vec::with_capacity(graph.nodes.len()),
        demanded: Vec::new(),
        newly_ready: Vec::new(),
    };
    let frees_registers = |node: NodeId| cost(graph.nodes[node as usize].growth) < 0;
    let mut candidates: Vec<_> = nodes.map(|node| (node, frees_registers(node))).collect();
    if demand == Demand::CriticalPath {
        let heights = heights(graph);
        candidates.sort_unstable_by_key(|&(node, _)| (Reverse(heights[node as usize]), node));
    }
    for (node, frees_registers) in candidates {
        let is_root = !graph.succs(node).iter().any(|edge| edge.carries_value);
        if is_root || demand != Demand::Roots && (frees_registers || scheduler.works_in_place(node)) {
            scheduler.demand(node);
        }
    }
    Schedule::new(graph, scheduler.order)
}

/// The length of the critical path from each node: the longest chain of values that leads on from it.
fn heights(graph: &Graph) -> Vec<u32> {
    let mut heights = vec![0; graph.nodes.len()];
    for node in (0..graph.nodes.len()).rev() {
        let users = graph.succs(node as NodeId).iter().filter(|edge| edge.carries_value);
        heights[node] = users.map(|edge| heights[edge.node as usize] + 1).max().unwrap_or(0);
    }
    heights
}

/// Vector registers decide occupancy, so scalar ones only break ties.
fn cost([scalar, vector, accumulator]: Growth) -> i32 {
    i32::from(vector + accumulator) * 64 + i32::from(scalar)
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// The longest chain of nodes that leads to each.
    depths: Vec<u32>,
    tracker: PressureTracker<'a>,
    unissued_preds: Vec<u32>,
    issued: Vec<bool>,
    order: Vec<NodeId>,
    /// Demanded nodes; the last is issued first.
    demanded: Vec<NodeId>,
    /// Nodes that have just become ready.
    newly_ready: Vec<NodeId>,
}

impl Scheduler<'_> {
    /// Whether `node` would replace values that are in registers already.
    fn works_in_place(&self, node: NodeId) -> bool {
        let mut growth = self.graph.nodes[node as usize].defined;
        for value in self.tracker.deaths(node).map(|value| &self.graph.values[value]) {
            if value.def.is_none_or(|def| self.issued[def as usize]) {
                growth[value.bank as usize] -= 1;
            }
        }
        cost(growth) <= 0
    }

    /// Issues `root` after all that it depends on, depth first.
    fn demand(&mut self, root: NodeId) {
        self.demanded.push(root);
        while let Some(&node) = self.demanded.last() {
            if self.unissued_preds[node as usize] == 0 {
                self.demanded.pop();
                self.issue_with_followers(node);
                continue;
            }
            let start = self.demanded.len();
            let preds = self.graph.preds(node).iter().map(|edge| edge.node);
            self.demanded.extend(preds.filter(|&pred| !self.issued[pred as usize]));
            self.demanded[start..].sort_unstable_by_key(|&pred| (self.depths[pred as usize], Reverse(pred)));
        }
    }

    /// Issues `first`, and every node that this makes ready and that adds no pressure.
    fn issue_with_followers(&mut self, first: NodeId) {
        self.newly_ready.push(first);
        while let Some(node) = self.newly_ready.pop() {
            if self.issued[node as usize] || node != first && cost(self.tracker.growth(node)) > 0 {
                continue;
            }
            self.issued[node as usize] = true;
            self.order.push(node);
            self.tracker.issue(node, |_| {});
            for edge in self.graph.succs(node).iter().rev() {
                self.unissued_preds[edge.node as usize] -= 1;
                if self.unissued_preds[edge.node as usize] == 0 {
                    self.newly_ready.push(edge.node);
                }
            }
        }
    }
}
