//! The priorities of the nodes in a block with matrix instructions, and the ready nodes in order of them.

use std::cmp::Reverse;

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
        };
        for &edge in graph.succs(node as NodeId) {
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
    node_of_rank: Vec<usize>,
    pub matrix: NodeSet,
    pub towards_fetch: NodeSet,
    /// The ranks of all but the matrix instructions.
    ranks: NodeSet,
}

impl Queues {
    pub fn new(graph: &Graph, roles: &[Role]) -> Self {
        let count = roles.len();
        let mut priorities = priorities(graph, roles);
        let mut node_of_rank: Vec<_> = (0..count).collect();
        node_of_rank.sort_unstable_by_key(|&node| (Reverse(priorities[node].height), node));
        for (rank, &node) in node_of_rank.iter().enumerate() {
            priorities[node].rank = rank;
        }
        let [matrix, towards_fetch, ranks] = std::array::from_fn(|_| NodeSet::new(count));
        Self { priorities, node_of_rank, matrix, towards_fetch, ranks }
    }

    pub fn insert(&mut self, node: usize) {
        self.update(node, NodeSet::insert);
    }

    pub fn remove(&mut self, node: usize) {
        self.update(node, NodeSet::remove);
    }

    /// Applies `change` to each set in which `node` belongs.
    fn update(&mut self, node: usize, change: fn(&mut NodeSet, usize)) {
        let priority = self.priorities[node];
        if priority.is_matrix {
            return change(&mut self.matrix, node);
        }
        change(&mut self.ranks, priority.rank);
        if priority.leads_to_fetch {
            change(&mut self.towards_fetch, node);
        }
    }

    /// The few nodes with the longest critical paths, other than matrix instructions.
    pub fn highest(&self) -> impl Iterator<Item = usize> {
        let first = self.ranks.first_from(0, self.node_of_rank.len());
        first.into_iter().flat_map(|first| self.ranks.candidates(first)).map(|rank| self.node_of_rank[rank])
    }
}
