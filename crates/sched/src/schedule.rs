//! A schedule is a value: an order for a graph's nodes, with the pressure that it leads to.
//!
//! A stage only proposes one. Keeping it is the single step [`Schedule::apply`], and reverting is
//! dropping it, so there is no half-changed block and nothing to repair.

use wavelift_mir::{Inst, Pressure};

use crate::graph::{Graph, Growth, NodeId};

pub struct Schedule {
    pub order: Vec<NodeId>,
    pub peak: Pressure,
}

impl Schedule {
    /// Measures `order`, before which `live` registers are live.
    pub fn new(graph: &Graph, order: Vec<NodeId>, live: Pressure) -> Self {
        let mut tracker = Tracker::new(graph, live);
        let peak = order.iter().fold(live, |peak, &node| peak.max(tracker.issue(node, |_| {})));
        Self { order, peak }
    }

    /// Puts `insts`, from which `graph` was built, in this order.
    pub fn apply(&self, graph: &Graph, insts: &mut [Inst], scratch: &mut Vec<Inst>) {
        scratch.clear();
        for &node in &self.order {
            let run = &graph.nodes[node as usize].insts;
            scratch.extend_from_slice(&insts[run.start as usize..run.end as usize]);
        }
        insts[graph.movable.clone()].copy_from_slice(scratch);
    }
}

/// Counts the live registers while nodes are issued one by one.
pub struct Tracker<'a> {
    graph: &'a Graph,
    readers_left: Vec<u32>,
    live: Pressure,
}

impl<'a> Tracker<'a> {
    pub fn new(graph: &'a Graph, live: Pressure) -> Self {
        let readers_left = graph.locals.iter().map(|local| local.readers).collect();
        Self { graph, readers_left, live }
    }

    /// The locals that would die if `node` were issued next.
    #[inline]
    pub fn deaths(&self, node: NodeId) -> impl Iterator<Item = usize> {
        self.graph.reads(node).filter(|&local| self.readers_left[local] == 1)
    }

    /// What issuing `node` next would add to each bank.
    #[inline]
    pub fn growth(&self, node: NodeId) -> Growth {
        let mut growth = self.graph.nodes[node as usize].births;
        self.deaths(node).for_each(|local| growth[self.graph.locals[local].bank as usize] -= 1);
        growth
    }

    /// Issues `node`, reports each local that dies, and returns what is live afterwards.
    #[inline]
    pub fn issue(&mut self, node: NodeId, mut on_death: impl FnMut(usize)) -> Pressure {
        for local in self.graph.reads(node) {
            self.readers_left[local] -= 1;
            if self.readers_left[local] == 0 {
                self.live[self.graph.locals[local].bank] -= 1;
                on_death(local);
            }
        }
        let births = self.graph.nodes[node as usize].births;
        self.live = Pressure::from_fn(|bank| self.live[bank] + births[bank as usize] as u32);
        self.live
    }
}
