//! List scheduling for latency: a top-down scheduler that spends spare registers on starting loads early.
//!
//! LLVM's counterpart is `GenericScheduler`.

use wavelift_mir::Pressure;

use crate::Strategy;
use crate::graph::{Graph, NodeId};
use crate::ready::{NodeSet, ReadyList};
use crate::register_limit::RegisterLimit;
use crate::schedule::{Clock, Schedule};

/// An order whose pressure is within `limit`, if there is one, wherever the present order's is. Also gives its cycles.
pub fn propose(graph: &Graph, limit: Option<Pressure>) -> (Schedule, u32) {
    let leads_to_load = leads_to_load(graph);
    let mut urgent = NodeSet::new(graph.nodes.len());
    let ready = ReadyList::new(graph, |node| {
        if leads_to_load[node] {
            urgent.insert(node);
        }
    });
    let clock = Clock::new(graph);
    let limit = limit.map(|limit| RegisterLimit::new(graph, limit));
    let mut scheduler =
        ListScheduler { graph, ready, limit, leads_to_load, urgent, clock, after_load: false };
    while !scheduler.ready.is_empty() {
        scheduler.issue(scheduler.pick());
    }
    let peak = scheduler.limit.map(|limit| limit.peak()).unwrap_or_default();
    (Schedule { order: scheduler.ready.order, peak }, scheduler.clock.cycles())
}

/// For each node, whether it is a load or some load depends on it.
fn leads_to_load(graph: &Graph) -> Vec<bool> {
    let mut leads = vec![false; graph.nodes.len()];
    for (node, data) in graph.nodes.iter().enumerate().rev() {
        if data.timing.is_load || leads[node] {
            leads[node] = true;
            for edge in graph.preds(node as NodeId) {
                leads[edge.node as usize] = true;
            }
        }
    }
    leads
}

struct ListScheduler<'a> {
    graph: &'a Graph,
    ready: ReadyList<'a>,
    limit: Option<RegisterLimit<'a>>,
    leads_to_load: Vec<bool>,
    /// The ready nodes that lead to a load.
    urgent: NodeSet,
    clock: Clock<'a>,
    /// Whether the last node issued is a load.
    after_load: bool,
}

impl ListScheduler<'_> {
    /// Work towards a load; else the oldest node; else any that need not wait; else the shortest wait.
    fn pick(&self) -> usize {
        let oldest = self.ready.oldest;
        let wait = |node: usize| self.clock.wait(node);
        if self.ready.nodes.count == 1 || self.urgent.count == 0 && wait(oldest) == 0 {
            return oldest;
        }
        // If the first does not fit, a later one would only take the registers that it is waiting for.
        if let Some(node) = self.towards_load().filter(|&node| self.fits(node)) {
            return node;
        }
        let mut best = oldest;
        for node in self.ready.nodes.candidates(oldest).chain(self.urgent.candidates(oldest)) {
            if wait(best) == 0 {
                break;
            }
            if wait(node) < wait(best) && self.fits(node) {
                best = node;
            }
        }
        best
    }

    /// An urgent node that need not wait. One load is best followed by another, so that they form a clause.
    fn towards_load(&self) -> Option<usize> {
        let mut prompt = self.urgent.candidates(self.ready.oldest).filter(|&node| self.clock.wait(node) == 0);
        let first = prompt.next()?;
        let has_preference = self.after_load || self.graph.model.strategy == Strategy::MemoryClause;
        let is_preferred = |&node: &usize| self.graph.nodes[node].timing.is_load == self.after_load;
        if !has_preference || is_preferred(&first) {
            return Some(first);
        }
        Some(prompt.find(is_preferred).filter(|&node| self.fits(node)).unwrap_or(first))
    }

    fn fits(&self, node: usize) -> bool {
        self.limit.as_ref().is_none_or(|limit| limit.fits(node, self.ready.oldest))
    }

    fn issue(&mut self, node: usize) {
        if let Some(limit) = &mut self.limit {
            limit.issue(node, self.ready.oldest);
        }
        if self.leads_to_load[node] {
            self.urgent.remove(node);
        }
        self.ready.issue(node, |succ| {
            if self.leads_to_load[succ] {
                self.urgent.insert(succ);
            }
        });
        self.clock.issue(node as NodeId);
        self.after_load = self.graph.nodes[node].timing.is_load;
    }
}
