//! Keeps a top-down list scheduler within a register limit.
//!
//! The block's present order is known to fit, so it is the fallback at every step. A node may move ahead of
//! older ones only if its results fit under the limit all the way to its old place. So the limit holds by
//! construction, and a scheduler never has to backtrack.

use wavelift_mir::{Bank, Pressure};

use crate::graph::{Graph, Node, NodeId};
use crate::schedule::PressureTracker;

/// The registers that a node leaves over if it yields to others.
const MARGIN: i16 = 8;

/// In its methods, `oldest` is the first node of the present order that has not been issued.
pub struct RegisterLimit<'a> {
    graph: &'a Graph,
    tracker: PressureTracker<'a>,
    limit: Pressure,
    /// For each bank, the registers that would be left after each node if the rest kept their present order.
    /// Empty for a bank that no order can fill.
    spare: [Vec<i16>; Bank::ALL.len()],
}

impl<'a> RegisterLimit<'a> {
    pub fn new(graph: &'a Graph, limit: Pressure) -> Self {
        let spare = Bank::ALL.map(|bank| spare_registers(graph, bank, limit[bank]));
        Self { graph, tracker: PressureTracker::new(graph), limit, spare }
    }

    /// The most that has been live so far.
    pub fn peak(&self) -> Pressure {
        self.tracker.peak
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

    /// Whether the results of `node` fit now, and at every node that it would overtake.
    pub fn fits(&self, node: usize, oldest: usize) -> bool {
        self.fits_leaving(node, oldest, 0)
    }

    /// The same, with a few registers to spare in each bank that grows.
    pub fn fits_with_margin(&self, node: usize, oldest: usize) -> bool {
        self.fits_leaving(node, oldest, MARGIN)
    }

    fn fits_leaving(&self, node: usize, oldest: usize, margin: i16) -> bool {
        if node == oldest {
            return true;
        }
        let growth = self.tracker.growth(node as NodeId);
        Bank::ALL.into_iter().zip(growth).filter(|&(_, growth)| growth > 0).all(|(bank, growth)| {
            let Some(on_the_way) = self.spare[bank as usize].get(oldest..node) else { return true };
            let fits_now = self.tracker.live[bank] + growth as u32 <= self.limit[bank];
            fits_now && growth + margin <= on_the_way.iter().fold(i16::MAX, |least, &spare| least.min(spare))
        })
    }

    /// Notes that `node` comes next: its results are born early, and its sources may die early.
    pub fn issue(&mut self, node: usize, oldest: usize) {
        let graph = self.graph;
        if node > oldest {
            let banks = self.spare.iter_mut().zip(graph.nodes[node].defined);
            for (spare, defined) in banks.filter(|&(_, defined)| defined > 0) {
                for spare in spare.get_mut(oldest..node).unwrap_or_default() {
                    *spare -= defined;
                }
            }
        }
        self.tracker.issue(node as NodeId, |value| {
            let early = oldest..value.last_mention as usize;
            if !early.is_empty() {
                for spare in self.spare[value.bank as usize].get_mut(early).unwrap_or_default() {
                    *spare += 1;
                }
            }
        });
    }
}

/// How many of `limit` registers are left after each node of the present order, unless no order can run out.
fn spare_registers(graph: &Graph, bank: Bank, limit: u32) -> Vec<i16> {
    let defined = graph.defined[bank];
    if defined == 0 || graph.live_in[bank] + defined + MARGIN as u32 <= limit {
        return Vec::new();
    }
    let mut spare = limit as i32 - graph.live_in[bank] as i32;
    let after = |node: &Node| {
        spare -= i32::from(node.growth[bank as usize]);
        spare.max(-0x4000) as i16
    };
    graph.nodes.iter().map(after).collect()
}
