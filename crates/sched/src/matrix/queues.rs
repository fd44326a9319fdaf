//! The priorities of the nodes in a block with matrix instructions, and the ready nodes in order of them.

use super::pipe::{self, Role};
use crate::graph::{Graph, NodeId};
use crate::ready::NodeSet;

/// What decides a node's priority.
#[derive(Clone, Copy, Default)]
pub struct Priority {
    /// The cycles from its issue to the end of the block, along the critical path.
    pub height: u32,
    /// Its place among the nodes, by falling height.
    pub rank: usize,
    pub is_matrix: bool,
    /// Whether it is a fetch, or computes an operand of one.
    pub leads_to_fetch: bool,
    pub awaits_fetch: bool,
    drains_lds: bool,
}

/// The priority of each node, but for its rank.
fn priorities(graph: &Graph, roles: &[Role]) -> Vec<Priority> {
    let mut priorities = vec![Priority::default(); roles.len()];
    // The matrix instructions share one pipe, so they count as a chain.
    let mut next_matrix_height = 0;
    // A wait for accesses need not be a direct successor of each.
    let mut next_drains = [Role::Lds, Role::Fetch, Role::Transfer].map(|access| (access, 0));
    // All nodes share the issue port, so each is also at least as high as the rest of the present order is long.
    let mut issue_after = 0;
    for (node, &role) in roles.iter().enumerate().rev() {
        let timing = graph.nodes[node].timing;
        issue_after += timing.issue;
        let mut own = Priority {
            height: timing.latency.max(issue_after),
            rank: 0,
            is_matrix: role.is_matrix(),
            leads_to_fetch: role.fetches(),
            awaits_fetch: role.drains(Role::Fetch),
            drains_lds: role.drains(Role::Lds),
        };
        for edge in graph.succs(node as NodeId) {
            let succ = &mut priorities[edge.node as usize];
            own.height = own.height.max(succ.height.saturating_add(pipe::distance(graph, roles, node, edge)));
            own.leads_to_fetch |= edge.carries_value && succ.leads_to_fetch;
            succ.awaits_fetch |= edge.carries_value && role == Role::Fetch;
        }
        if own.is_matrix {
            own.height = own.height.max(role.pipe_cycles().saturating_add(next_matrix_height));
            next_matrix_height = own.height;
        }
        if let Some((_, drain_height)) = next_drains.iter().find(|&&(access, _)| access == role) {
            own.height = own.height.max(timing.latency.saturating_add(*drain_height));
        }
        for (_, drain_height) in next_drains.iter_mut().filter(|(access, _)| role.drains(*access)) {
            *drain_height = own.height;
        }
        priorities[node] = own;
    }
    priorities
}

/// The ready nodes, sorted in the ways that the scheduler asks for them.
pub struct Queues {
    pub priorities: Vec<Priority>,
    node_of_rank: Vec<NodeId>,
    pub matrix: NodeSet,
    pub towards_fetch: NodeSet,
    /// The ranks of all but the matrix instructions.
    ranks: NodeSet,
    /// The lowest of those ranks.
    first_rank: usize,
    /// How many of the nodes wait for accesses to LDS.
    drains: usize,
}

impl Queues {
    pub fn new(graph: &Graph, roles: &[Role]) -> Self {
        let count = roles.len();
        let mut priorities = priorities(graph, roles);
        let heights = priorities.iter().map(|priority| priority.height);
        let node_of_rank = by_falling_height(heights);
        for (rank, &node) in node_of_rank.iter().enumerate() {
            priorities[node as usize].rank = rank;
        }
        let [matrix, towards_fetch, ranks] = std::array::from_fn(|_| NodeSet::new(count));
        Self { priorities, node_of_rank, matrix, towards_fetch, ranks, first_rank: count, drains: 0 }
    }

    pub fn insert(&mut self, node: usize) {
        let priority = self.priorities[node];
        if priority.is_matrix {
            return self.matrix.insert(node);
        }
        self.ranks.insert(priority.rank);
        self.first_rank = self.first_rank.min(priority.rank);
        self.drains += usize::from(priority.drains_lds);
        if priority.leads_to_fetch {
            self.towards_fetch.insert(node);
        }
    }

    pub fn remove(&mut self, node: usize) {
        let priority = self.priorities[node];
        if priority.is_matrix {
            return self.matrix.remove(node);
        }
        self.ranks.remove(priority.rank);
        if priority.rank == self.first_rank {
            self.first_rank = self.ranks.first_from(priority.rank).unwrap_or(self.priorities.len());
        }
        self.drains -= usize::from(priority.drains_lds);
        if priority.leads_to_fetch {
            self.towards_fetch.remove(node);
        }
    }

    /// The few nodes with the longest critical paths, other than matrix instructions.
    pub fn highest(&self) -> impl Iterator<Item = usize> {
        self.ranks.candidates(self.first_rank).map(|rank| self.node_of_rank[rank] as usize)
    }

    /// The first of those that waits for accesses to LDS.
    pub fn highest_drain(&self) -> Option<usize> {
        if self.drains == 0 { None } else { self.highest().find(|&node| self.priorities[node].drains_lds) }
    }
}

/// The nodes that have these heights, the highest first, and otherwise in their present order.
fn by_falling_height(heights: impl Iterator<Item = u32>) -> Vec<NodeId> {
    // One integer sorts faster than a pair. Heights mostly fall already, and the stable sort makes use of such runs.
    let key = |(height, node): (u32, u64)| u64::from(u32::MAX - height) << 32 | node;
    let mut keys: Vec<_> = heights.zip(0..).map(key).collect();
    keys.sort();
    keys.into_iter().map(|key| key as NodeId).collect()
}
