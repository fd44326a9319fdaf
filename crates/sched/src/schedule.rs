//! A schedule is a value: an order for a graph's nodes, with the pressure that it leads to.
//!
//! A stage only proposes one. Keeping it is the single step [`Schedule::apply`], and reverting is
//! dropping it, so there is no half-changed block and nothing to repair.

use wavelift_mir::{Bank, Inst, Pressure};

use crate::graph::{Graph, Growth, NodeId, Value};

pub struct Schedule {
    pub order: Vec<NodeId>,
    /// Zero if it was proposed without counting registers.
    pub peak: Pressure,
}

impl Schedule {
    /// Measures `order`.
    pub fn new(graph: &Graph, order: Vec<NodeId>) -> Self {
        let mut tracker = PressureTracker::new(graph);
        for &node in &order {
            tracker.issue(node, |_| {});
        }
        Self { order, peak: tracker.peak }
    }

    /// Puts `insts`, from which `graph` was built, in this order.
    pub fn apply(&self, graph: &Graph, insts: &mut Vec<Inst>) {
        // Later passes add a few.
        let mut ordered = Vec::with_capacity(insts.len() + 4);
        ordered.extend_from_slice(&insts[..graph.movable.start]);
        for &node in &self.order {
            let run = &graph.nodes[node as usize].insts;
            match &insts[run.start as usize..run.end as usize] {
                [only] => ordered.push(*only),
                run => ordered.extend_from_slice(run),
            }
        }
        ordered.extend_from_slice(&insts[graph.movable.end..]);
        *insts = ordered;
    }
}

/// Counts cycles while nodes are issued one by one.
pub struct Clock<'a> {
    graph: &'a Graph,
    /// When each node's operands will be there.
    arrivals: Vec<u32>,
    now: u32,
    last_arrival: u32,
}

impl<'a> Clock<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, arrivals: vec![0; graph.nodes.len()], now: 0, last_arrival: 0 }
    }

    /// How long `node` would stall if it were issued next.
    pub fn wait(&self, node: usize) -> u32 {
        self.arrivals[node].saturating_sub(self.now)
    }

    pub fn issue(&mut self, node: NodeId) {
        let start = self.now.max(self.arrivals[node as usize]);
        let timing = self.graph.nodes[node as usize].timing;
        let done = start.saturating_add(timing.latency);
        self.now = start.saturating_add(timing.issue);
        if timing.is_load {
            self.last_arrival = self.last_arrival.max(done);
        }
        for edge in self.graph.succs(node).filter(|edge| edge.carries_value) {
            self.arrivals[edge.node as usize] = self.arrivals[edge.node as usize].max(done);
        }
    }

    /// How long it takes until the last node has issued and the last load has arrived.
    pub fn cycles(&self) -> u32 {
        self.now.max(self.last_arrival)
    }
}

/// Counts the live registers while nodes are issued one by one, like LLVM's `RegPressureTracker`.
pub struct PressureTracker<'a> {
    graph: &'a Graph,
    readers_left: Vec<u32>,
    pub live: Pressure,
    /// The most that has been live.
    pub peak: Pressure,
}

impl<'a> PressureTracker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let readers_left = graph.values.iter().map(|value| value.readers).collect();
        Self { graph, readers_left, live: graph.live_in, peak: graph.live_in }
    }

    /// The values that would die if `node` were issued next.
    pub fn deaths(&self, node: NodeId) -> impl Iterator<Item = usize> {
        self.graph.reads(node).filter(|&value| self.readers_left[value] == 1)
    }

    /// What issuing `node` next would add to each bank.
    pub fn growth(&self, node: NodeId) -> Growth {
        let mut growth = self.graph.nodes[node as usize].defined;
        for value in self.deaths(node) {
            growth[self.graph.values[value].bank as usize] -= 1;
        }
        growth
    }

    /// Issues `node`, and reports each value that dies.
    #[inline]
    pub fn issue(&mut self, node: NodeId, mut on_death: impl FnMut(&Value)) {
        let graph = self.graph;
        for value in graph.reads(node) {
            self.readers_left[value] -= 1;
            if self.readers_left[value] == 0 {
                let value = &graph.values[value];
                self.live[value.bank] -= 1;
                on_death(value);
            }
        }
        for (bank, defined) in Bank::ALL.into_iter().zip(graph.nodes[node as usize].defined) {
            if defined > 0 {
                self.live[bank] += defined as u32;
                self.peak[bank] = self.peak[bank].max(self.live[bank]);
            }
        }
    }
}
