//! The machine model of a block with matrix instructions.
//!
//! A matrix instruction takes one slot to issue, and then keeps the *matrix pipe* busy for many cycles. The next one
//! must wait for the pipe, but other instructions issue meanwhile, in its *shadow*. The model also knows that the
//! wait before a barrier lasts until the accesses in flight are complete.

use wavelift_isa::{Counters, Flags, Opcode, Unit};
use wavelift_mir::Inst;
use wavelift_mir::program::Note;

use crate::edges::Edge;
use crate::graph::{Graph, NodeId};

/// The slots between arithmetic and a matrix instruction that reads its result.
const OPERAND_DELAY: u32 = 3;

/// What a node means to the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It keeps the pipe busy for so many cycles.
    Matrix(u32),
    /// It accesses LDS.
    Lds,
    /// It loads from device memory.
    Fetch,
    /// It loads from device memory into LDS, once the earlier accesses to LDS are complete.
    Transfer,
    /// It waits for the accesses of these kinds.
    Drain(Counters),
    Other,
}

impl Role {
    /// The role of each node of `graph`, which was built from `insts`.
    pub fn of_nodes(graph: &Graph, insts: &[Inst]) -> Vec<Self> {
        graph.nodes.iter().map(|node| Self::of(graph, &insts[node.insts.start as usize])).collect()
    }

    fn of(graph: &Graph, inst: &Inst) -> Self {
        let Some(opcode) = inst.opcode() else { return Self::Other };
        match opcode.info().unit {
            Unit::Matrix => Self::Matrix(graph.model.pipe_cycles(opcode)),
            Unit::Ds => Self::Lds,
            Unit::Vmem | Unit::Flat if opcode.info().is(Flags::TO_LDS) => Self::Transfer,
            Unit::Vmem | Unit::Flat if opcode.info().is(Flags::LOAD) => Self::Fetch,
            _ if inst.note == Note::AwaitMarks(0) => Self::Drain(Counters::LOAD),
            _ if opcode == Opcode::Drain => Self::Drain(Counters::from_bits_truncate(inst.mods.imm)),
            _ => Self::Other,
        }
    }

    /// How long it keeps the pipe busy.
    pub fn pipe_cycles(self) -> u32 {
        if let Self::Matrix(cycles) = self { cycles } else { 0 }
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix(_))
    }

    pub fn fetches(self) -> bool {
        matches!(self, Self::Fetch | Self::Transfer)
    }

    /// Whether it waits until an earlier node in the role `access` is complete.
    pub fn drains(self, access: Self) -> bool {
        match (self, access) {
            (Self::Drain(kinds), Self::Lds) => kinds.contains(Counters::LDS),
            (Self::Drain(kinds), Self::Fetch | Self::Transfer) => kinds.contains(Counters::LOAD),
            (Self::Transfer, Self::Lds) => true,
            _ => false,
        }
    }
}

/// The cycles from the issue of `node` until the successor at the end of `edge` can issue.
pub fn distance(graph: &Graph, roles: &[Role], node: usize, edge: Edge) -> u32 {
    let timing = graph.nodes[node].timing;
    let user = roles[edge.node as usize];
    match roles[node] {
        role if user.drains(role) => timing.latency,
        _ if !edge.carries_value => timing.issue,
        Role::Matrix(cycles) => cycles,
        _ if user.is_matrix() => timing.latency.max(OPERAND_DELAY),
        _ => timing.latency,
    }
}

/// Counts cycles while nodes are issued one by one.
pub struct Clock<'a> {
    graph: &'a Graph,
    roles: &'a [Role],
    /// When each node's operands will be there.
    arrivals: Vec<u32>,
    now: u32,
    pipe_free: u32,
    /// When the latest access of each kind will be complete.
    in_flight: [(Role, u32); 3],
}

impl<'a> Clock<'a> {
    pub fn new(graph: &'a Graph, roles: &'a [Role]) -> Self {
        let in_flight = [(Role::Lds, 0), (Role::Fetch, 0), (Role::Transfer, 0)];
        Self { graph, roles, arrivals: vec![0; roles.len()], now: 0, pipe_free: 0, in_flight }
    }

    /// How long `node` would stall if it were issued next.
    pub fn wait(&self, node: usize) -> u32 {
        let role = self.roles[node];
        let resource = match role {
            Role::Matrix(_) => self.pipe_free,
            Role::Drain(_) | Role::Transfer => {
                let drained = self.in_flight.iter().filter(|&&(access, _)| role.drains(access));
                drained.map(|&(_, done)| done).max().unwrap_or(0)
            }
            _ => 0,
        };
        self.arrivals[node].max(resource).saturating_sub(self.now)
    }

    pub fn issue(&mut self, node: usize) {
        let start = self.now.saturating_add(self.wait(node));
        let timing = self.graph.nodes[node].timing;
        let role = self.roles[node];
        self.now = start.saturating_add(timing.issue);
        self.pipe_free = self.pipe_free.max(start.saturating_add(role.pipe_cycles()));
        if role != Role::Other
            && let Some((_, done)) = self.in_flight.iter_mut().find(|(access, _)| *access == role)
        {
            *done = start.saturating_add(timing.latency);
        }
        for edge in self.graph.succs(node as NodeId) {
            let arrival = start.saturating_add(distance(self.graph, self.roles, node, edge));
            self.arrivals[edge.node as usize] = self.arrivals[edge.node as usize].max(arrival);
        }
    }

    /// How long it takes until the last node has issued, the pipe is idle and every access is complete.
    pub fn cycles(&self) -> u32 {
        self.in_flight.iter().map(|&(_, done)| done).fold(self.now.max(self.pipe_free), u32::max)
    }
}
