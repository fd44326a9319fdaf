//! List scheduling for latency: a top-down scheduler that spends spare registers on starting loads early.
//!
//! The block's present order is known to fit, so it is the fallback at every step. A node may move ahead of
//! older ones only if its results fit under the limit all the way to its old place. So the limit holds by
//! construction, and the scheduler never has to backtrack. LLVM's counterpart is `GenericScheduler`.

use cranelift_bitset::ScalarBitSet;
use wavelift_mir::{Bank, Pressure};

use crate::Strategy;
use crate::graph::{Graph, Node, NodeId};
use crate::schedule::{Clock, PressureTracker, Schedule};

/// How far a node may move up, and how many candidates one step looks at. They keep the stage linear.
const WINDOW: usize = 1024;
const CANDIDATES: usize = 12;

/// An order whose pressure is within `limit` wherever the present one's is.
pub fn propose(graph: &Graph, limit: Pressure) -> Schedule {
    let count = graph.nodes.len();
    let mut scheduler = ListScheduler {
        graph,
        tracker: PressureTracker::new(graph),
        limit,
        spare: spare_registers(graph, limit),
        leads_to_load: leads_to_load(graph),
        unissued_preds: (0..count).map(|node| graph.preds(node as NodeId).len() as u32).collect(),
        ready: NodeSet::new(count),
        urgent: NodeSet::new(count),
        clock: Clock::new(graph),
        after_load: false,
    };
    for node in 0..count {
        if graph.preds(node as NodeId).is_empty() {
            scheduler.make_ready(node);
        }
    }
    let mut order = Vec::with_capacity(count);
    let mut oldest = 0;
    let mut peak = graph.live_in;
    while let Some(next) = scheduler.ready.first_from(oldest, count) {
        oldest = next;
        let node = scheduler.pick(oldest);
        peak = peak.max(scheduler.issue(node, oldest));
        order.push(node as NodeId);
    }
    Schedule { order, peak, cycles: scheduler.clock.cycles() }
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

/// A ready list, as a set that can be searched from any node on.
struct NodeSet {
    chunks: Vec<ScalarBitSet<u64>>,
    count: usize,
}

impl NodeSet {
    fn new(node_count: usize) -> Self {
        Self { chunks: vec![ScalarBitSet::new(); node_count.div_ceil(64)], count: 0 }
    }

    fn insert(&mut self, node: usize) {
        self.chunks[node / 64].insert((node % 64) as u8);
        self.count += 1;
    }

    fn remove(&mut self, node: usize) {
        self.chunks[node / 64].remove((node % 64) as u8);
        self.count -= 1;
    }

    /// The lowest member in `start..end`.
    fn first_from(&self, start: usize, end: usize) -> Option<usize> {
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
    fn candidates(&self, oldest: usize) -> impl Iterator<Item = usize> {
        let mut from = oldest;
        let next = move || {
            let node = self.first_from(from, oldest + WINDOW)?;
            from = node + 1;
            Some(node)
        };
        std::iter::from_fn(next).take(CANDIDATES.min(self.count))
    }
}

struct ListScheduler<'a> {
    graph: &'a Graph,
    tracker: PressureTracker<'a>,
    limit: Pressure,
    /// For each bank, the registers that would be left after each node if the rest kept their present order.
    spare: [Vec<i16>; Bank::ALL.len()],
    leads_to_load: Vec<bool>,
    unissued_preds: Vec<u32>,
    ready: NodeSet,
    /// The ready nodes that lead to a load.
    urgent: NodeSet,
    clock: Clock<'a>,
    /// Whether the last node issued is a load.
    after_load: bool,
}

impl ListScheduler<'_> {
    fn make_ready(&mut self, node: usize) {
        self.ready.insert(node);
        if self.leads_to_load[node] {
            self.urgent.insert(node);
        }
    }

    /// Work towards a load; else the oldest node; else any that need not wait; else the shortest wait.
    fn pick(&self, oldest: usize) -> usize {
        let wait = |node: usize| self.clock.wait(node);
        if self.ready.count == 1 || self.urgent.count == 0 && wait(oldest) == 0 {
            return oldest;
        }
        // If the first does not fit, a later one would only take the registers that it is waiting for.
        if let Some(node) = self.towards_load(oldest).filter(|&node| self.fits(node, oldest)) {
            return node;
        }
        let mut best = oldest;
        for node in self.ready.candidates(oldest).chain(self.urgent.candidates(oldest)) {
            if wait(best) == 0 {
                break;
            }
            if wait(node) < wait(best) && self.fits(node, oldest) {
                best = node;
            }
        }
        best
    }

    /// An urgent node that need not wait. One load is best followed by another, so that they form a clause.
    fn towards_load(&self, oldest: usize) -> Option<usize> {
        let mut prompt = self.urgent.candidates(oldest).filter(|&node| self.clock.wait(node) == 0);
        let first = prompt.next()?;
        let has_preference = self.after_load || self.graph.model.strategy == Strategy::MemoryClause;
        let is_preferred = |&node: &usize| self.graph.nodes[node].timing.is_load == self.after_load;
        if !has_preference || is_preferred(&first) {
            return Some(first);
        }
        Some(prompt.find(is_preferred).filter(|&node| self.fits(node, oldest)).unwrap_or(first))
    }

    /// Whether the results of `node` fit now, and at every node that it would overtake.
    fn fits(&self, node: usize, oldest: usize) -> bool {
        let growth = self.tracker.growth(node as NodeId);
        Bank::ALL.into_iter().zip(growth).filter(|&(_, growth)| growth > 0).all(|(bank, growth)| {
            let on_the_way = &self.spare[bank as usize][oldest..node];
            let fits_now = node == oldest || self.tracker.live[bank] + growth as u32 <= self.limit[bank];
            fits_now && growth <= on_the_way.iter().fold(i16::MAX, |least, &spare| least.min(spare))
        })
    }

    /// Returns what is live afterwards.
    fn issue(&mut self, node: usize, oldest: usize) -> Pressure {
        let graph = self.graph;
        let data = &self.graph.nodes[node];
        if node > oldest {
            for (spare, defined) in
                self.spare.iter_mut().zip(data.defined).filter(|&(_, defined)| defined > 0)
            {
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
        self.ready.remove(node);
        if self.leads_to_load[node] {
            self.urgent.remove(node);
        }

        self.clock.issue(node as NodeId);
        self.after_load = data.timing.is_load;
        for edge in graph.succs(node as NodeId) {
            let succ = edge.node as usize;
            self.unissued_preds[succ] -= 1;
            if self.unissued_preds[succ] == 0 {
                self.make_ready(succ);
            }
        }
        live
    }
}
