//! The ready list of a top-down list scheduler, with the bookkeeping that keeps it within a register limit.
//!
//! The block's present order is known to fit, so it is the fallback at every step. A node may move ahead of
//! older ones only if its results fit under the limit all the way to its old place. So the limit holds by
//! construction, and a scheduler never has to backtrack.

use cranelift_bitset::ScalarBitSet;
use wavelift_mir::{Bank, Pressure};

use crate::graph::{Graph, Node, NodeId};
use crate::schedule::{PressureTracker, Schedule};

/// How far a node may move up, and how many candidates one step looks at. They keep scheduling linear.
pub const WINDOW: usize = 1024;
const CANDIDATES: usize = 12;

pub struct ReadyList<'a> {
    graph: &'a Graph,
    tracker: PressureTracker<'a>,
    limit: Pressure,
    /// For each bank, the registers that would be left after each node if the rest kept their present order.
    spare: [Vec<i16>; Bank::ALL.len()],
    unissued_preds: Vec<u32>,
    /// The nodes whose predecessors have all been issued.
    pub nodes: NodeSet,
    /// The first of them in the present order.
    pub oldest: usize,
    order: Vec<NodeId>,
    peak: Pressure,
}

impl<'a> ReadyList<'a> {
    /// Tells `on_ready` the nodes that are ready at the start.
    pub fn new(graph: &'a Graph, limit: Pressure, mut on_ready: impl FnMut(usize)) -> Self {
        let count = graph.nodes.len();
        let unissued_preds: Vec<_> =
            (0..count).map(|node| graph.preds(node as NodeId).len() as u32).collect();
        let mut nodes = NodeSet::new(count);
        for node in (0..count).filter(|&node| unissued_preds[node] == 0) {
            nodes.insert(node);
            on_ready(node);
        }
        Self {
            graph,
            tracker: PressureTracker::new(graph),
            limit,
            spare: spare_registers(graph, limit),
            unissued_preds,
            nodes,
            oldest: 0,
            order: Vec::with_capacity(count),
            peak: graph.live_in,
        }
    }

    /// If the present order exceeds the limit by more than `extra` vector registers, leaves every point so many to spare.
    pub fn allow_where_spilling(&mut self, extra: i16) {
        let spare = &mut self.spare[Bank::Vector as usize];
        let excess = spare.iter().map(|&spare| -i32::from(spare)).max().unwrap_or(0);
        if excess > i32::from(extra) {
            self.limit[Bank::Vector] += excess as u32 + extra as u32;
            for spare in spare {
                *spare = extra.max(*spare);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.count == 0
    }

    /// Whether the results of `node` fit now, and at every node that it would overtake.
    pub fn fits(&self, node: usize) -> bool {
        self.fits_leaving(node, 0)
    }

    /// The same, with `margin` registers to spare in each bank that grows.
    pub fn fits_leaving(&self, node: usize, margin: i16) -> bool {
        let growth = self.tracker.growth(node as NodeId);
        Bank::ALL.into_iter().zip(growth).filter(|&(_, growth)| growth > 0).all(|(bank, growth)| {
            let on_the_way = &self.spare[bank as usize][self.oldest..node];
            let fits_now = node == self.oldest || self.tracker.live[bank] + growth as u32 <= self.limit[bank];
            fits_now && growth + margin <= on_the_way.iter().fold(i16::MAX, |least, &spare| least.min(spare))
        })
    }

    /// Puts `node` next in the order, and tells `on_ready` the nodes that this makes ready.
    pub fn issue(&mut self, node: usize, mut on_ready: impl FnMut(usize)) {
        let graph = self.graph;
        let oldest = self.oldest;
        if node > oldest {
            let banks = self.spare.iter_mut().zip(graph.nodes[node].defined);
            for (spare, defined) in banks.filter(|&(_, defined)| defined > 0) {
                for spare in &mut spare[oldest..node] {
                    *spare -= defined;
                }
            }
        }
        let live = self.tracker.issue(node as NodeId, |value| {
            let early = oldest..graph.last_reader(value) as usize;
            if !early.is_empty() {
                for spare in &mut self.spare[graph.values[value].bank as usize][early] {
                    *spare += 1;
                }
            }
        });
        self.peak = self.peak.max(live);
        self.order.push(node as NodeId);
        self.nodes.remove(node);
        for edge in graph.succs(node as NodeId) {
            let succ = edge.node as usize;
            self.unissued_preds[succ] -= 1;
            if self.unissued_preds[succ] == 0 {
                self.nodes.insert(succ);
                on_ready(succ);
            }
        }
        self.oldest = self.nodes.first_from(oldest, graph.nodes.len()).unwrap_or(oldest);
    }

    /// The order in which the nodes were issued, which takes so many `cycles`.
    pub fn finish(self, cycles: u32) -> Schedule {
        Schedule { order: self.order, peak: self.peak, cycles }
    }
}

/// For each bank, how many registers are left after each node of the present order.
fn spare_registers(graph: &Graph, limit: Pressure) -> [Vec<i16>; Bank::ALL.len()] {
    Bank::ALL.map(|bank| {
        let mut spare = limit[bank] as i32 - graph.live_in[bank] as i32;
        let after = |node: &Node| {
            spare -= i32::from(node.growth[bank as usize]);
            spare.max(-0x4000) as i16
        };
        graph.nodes.iter().map(after).collect()
    })
}

/// A set of nodes that can be searched from any node on.
pub struct NodeSet {
    chunks: Vec<ScalarBitSet<u64>>,
    pub count: usize,
}

impl NodeSet {
    pub fn new(node_count: usize) -> Self {
        Self { chunks: vec![ScalarBitSet::new(); node_count.div_ceil(64)], count: 0 }
    }

    pub fn insert(&mut self, node: usize) {
        self.chunks[node / 64].insert((node % 64) as u8);
        self.count += 1;
    }

    pub fn remove(&mut self, node: usize) {
        self.chunks[node / 64].remove((node % 64) as u8);
        self.count -= 1;
    }

    /// The lowest member in `start..end`.
    pub fn first_from(&self, start: usize, end: usize) -> Option<usize> {
        let mut chunk = start / 64;
        let mut bits = self.chunks.get(chunk)?.0 & u64::MAX << (start % 64);
        while bits == 0 {
            chunk += 1;
            if chunk * 64 >= end {
                return None;
            }
            bits = self.chunks.get(chunk)?.0;
        }
        Some(chunk * 64 + bits.trailing_zeros() as usize).filter(|&node| node < end)
    }

    /// The first few members that are within the window of `oldest`.
    pub fn candidates(&self, oldest: usize) -> impl Iterator<Item = usize> {
        let mut from = oldest;
        let next = move || {
            let node = self.first_from(from, oldest + WINDOW)?;
            from = node + 1;
            Some(node)
        };
        std::iter::from_fn(next).take(CANDIDATES.min(self.count))
    }
}
