//! Scheduling for minimum register pressure: compute a value only when it is demanded, and use it up at once.
//!
//! Demanding a node issues what it needs first, the longest chain before the others, as Sethi and
//! Ullman do for trees (*The Generation of Optimal Code for Arithmetic Expressions*). A block is no
//! tree, so whenever that makes ready some other node that costs no register, it is issued too. LLVM's counterpart
//! is `GCNMinRegStrategy`.

use std::cmp::Reverse;

use wavelift_ir::collections::group_by;
use wavelift_mir::{Bank, Pressure};

use crate::graph::{Graph, Growth, Node, NodeId};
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

/// What is the same for every [`Demand`] on one graph.
pub struct Proposer<'a> {
    graph: &'a Graph,
    /// The longest chain of nodes that leads to each.
    depths: Vec<u32>,
    /// The length of the critical path from each node: the longest chain of values that leads on from it.
    heights: Vec<u32>,
}

impl<'a> Proposer<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let count = graph.nodes.len();
        let mut depths = vec![0; count];
        for node in 0..count {
            depths[node] =
                graph.preds(node as NodeId).fold(0, |most, edge| most.max(depths[edge.node as usize] + 1));
        }
        let mut heights = vec![0; count];
        for node in (0..count).rev() {
            let users = graph.succs(node as NodeId).filter(|edge| edge.carries_value);
            heights[node] = users.fold(0, |most, edge| most.max(heights[edge.node as usize] + 1));
        }
        Self { graph, depths, heights }
    }

    /// The order for `demand`. Gives up as soon as it cannot need fewer registers than `to_beat`.
    pub fn propose(&self, demand: Demand, to_beat: Option<Pressure>) -> Option<Schedule> {
        let graph = self.graph;
        let mut scheduler = Scheduler {
            graph,
            depths: &self.depths,
            tracker: PressureTracker::new(graph),
            unissued_preds: graph.nodes.iter().map(Node::pred_count).collect(),
            issued: vec![false; graph.nodes.len()],
            order: Vec::with_capacity(graph.nodes.len()),
            demanded: Vec::new(),
            newly_ready: Vec::new(),
        };
        let mut candidates: Vec<_> = (0..graph.nodes.len() as NodeId).collect();
        if demand == Demand::CriticalPath {
            let highest = self.heights.iter().copied().max().unwrap_or(0);
            let fall = |&node: &NodeId| (highest - self.heights[node as usize]) as usize;
            candidates = group_by(&candidates, highest as usize + 1, fall).1;
        }
        let frees_registers = |node: NodeId| cost(graph.nodes[node as usize].growth) < 0;
        for node in candidates {
            if scheduler.issued[node as usize] {
                continue;
            }
            let is_root = self.heights[node as usize] == 0;
            if is_root || demand != Demand::Roots && (frees_registers(node) || scheduler.works_in_place(node))
            {
                scheduler.demand(node);
                if to_beat.is_some_and(|other| rank(scheduler.tracker.peak) >= rank(other)) {
                    return None;
                }
            }
        }
        Some(Schedule { order: scheduler.order, peak: scheduler.tracker.peak })
    }
}

/// Orders pressures. Vector registers decide occupancy, so scalar ones only break ties.
pub fn rank(peak: Pressure) -> (u32, u32, u32) {
    (peak[Bank::Vector].max(peak[Bank::Accumulator]), peak[Bank::Vector], peak[Bank::Scalar])
}

/// Weighs a change of pressure, in which scalar registers again count for little.
fn cost([scalar, vector, accumulator]: Growth) -> i32 {
    i32::from(vector + accumulator) * 64 + i32::from(scalar)
}

struct Scheduler<'a> {
    graph: &'a Graph,
    depths: &'a [u32],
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
            for pred in self.graph.preds(node).filter(|pred| !self.issued[pred.node as usize]) {
                self.demanded.push(pred.node);
            }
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
            for edge in self.graph.succs(node) {
                self.unissued_preds[edge.node as usize] -= 1;
                if self.unissued_preds[edge.node as usize] == 0 {
                    self.newly_ready.push(edge.node);
                }
            }
        }
    }
}
