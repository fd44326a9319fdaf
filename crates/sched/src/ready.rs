//! The ready list of a top-down list scheduler: the nodes whose predecessors have all been issued.

use cranelift_bitset::ScalarBitSet;

use crate::graph::{Graph, Node, NodeId};

/// How far a node may move up, and how many candidates one step looks at. They keep scheduling linear.
pub const WINDOW: usize = 1024;
const CANDIDATES: usize = 12;

pub struct ReadyList<'a> {
    graph: &'a Graph,
    unissued_preds: Vec<u32>,
    /// The nodes that are ready.
    pub nodes: NodeSet,
    /// The first of them in the present order.
    pub oldest: usize,
    /// The nodes that have been issued.
    pub order: Vec<NodeId>,
}

impl<'a> ReadyList<'a> {
    /// Tells `on_ready` the nodes that are ready at the start.
    pub fn new(graph: &'a Graph, mut on_ready: impl FnMut(usize)) -> Self {
        let count = graph.nodes.len();
        let unissued_preds: Vec<_> = graph.nodes.iter().map(Node::pred_count).collect();
        let mut nodes = NodeSet::new(count);
        for node in (0..count).filter(|&node| unissued_preds[node] == 0) {
            nodes.insert(node);
            on_ready(node);
        }
        Self { graph, unissued_preds, nodes, oldest: 0, order: Vec::with_capacity(count) }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.count == 0
    }

    /// Puts `node` next in the order, and tells `on_ready` the nodes that this makes ready.
    pub fn issue(&mut self, node: usize, mut on_ready: impl FnMut(usize)) {
        self.order.push(node as NodeId);
        self.nodes.remove(node);
        for edge in self.graph.succs(node as NodeId) {
            let succ = edge.node as usize;
            self.unissued_preds[succ] -= 1;
            if self.unissued_preds[succ] == 0 {
                self.nodes.insert(succ);
                on_ready(succ);
            }
        }
        if node == self.oldest {
            self.oldest = self.nodes.first_from(node).unwrap_or(node);
        }
    }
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

    /// The lowest member from `start` on.
    pub fn first_from(&self, start: usize) -> Option<usize> {
        if self.count == 0 {
            return None;
        }
        let mut chunk = start / 64;
        let mut bits = self.chunks.get(chunk)?.0 & u64::MAX << (start % 64);
        while bits == 0 {
            chunk += 1;
            bits = self.chunks.get(chunk)?.0;
        }
        Some(chunk * 64 + bits.trailing_zeros() as usize)
    }

    /// The first few members that are within the window of `oldest`.
    pub fn candidates(&self, oldest: usize) -> impl Iterator<Item = usize> {
        let end = oldest + WINDOW;
        let mut chunk = oldest / 64;
        let mut bits = self.chunks.get(chunk).map_or(0, |bits| bits.0 & u64::MAX << (oldest % 64));
        let next = move || {
            while bits == 0 {
                chunk += 1;
                bits = self.chunks.get(chunk).filter(|_| chunk * 64 < end)?.0;
            }
            let node = chunk * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            (node < end).then_some(node)
        };
        std::iter::from_fn(next).take(CANDIDATES.min(self.count))
    }
}
