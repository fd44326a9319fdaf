//! Puts scheduling groups in order.
//!
//! A *group* asks for so many instructions of some kinds, from those before its marker. The groups with one sync id
//! form a *pipeline*, and follow each other as their markers do. A pipeline does not reach across a full barrier.
//!
//! This is bottom-up list scheduling. Each group, from the last to the first, takes the latest ready instructions of its
//! kinds. If none is ready, it makes way by issuing one that no group has a place for. If there is none of those either,
//! the group stays short. So dependences always win, and the work is linear, where LLVM searches for the best fit.
//!
//! Each marker then becomes a scheduling barrier for all the kinds in its pipeline.

use std::collections::BinaryHeap;
use std::ops::Range;

use wavelift_mir::program::Note;
use wavelift_mir::{Inst, Order};

use super::Kind;
use crate::graph::{Graph, Node, NodeId};
use crate::schedule::Schedule;

/// One for each kind, and one for the nodes without any.
const QUEUES: usize = Kind::ALL.len() + 1;

#[derive(Clone, Copy)]
struct Group {
    marker: usize,
    mask: u16,
    size: u32,
}

pub fn is_marker(inst: &Inst) -> bool {
    matches!(inst.note, Note::SchedGroup { .. })
}

/// An order for the first pipeline between each two full barriers. Turns its markers in `insts` into barriers.
pub fn propose(graph: &Graph, insts: &mut [Inst]) -> Schedule {
    let mut order = Vec::with_capacity(graph.nodes.len());
    let is_barrier = |node: &Node| insts[node.insts.start as usize].order == Order::Barrier;
    let lengths: Vec<_> = graph.nodes.split_inclusive(is_barrier).map(<[Node]>::len).collect();
    for length in lengths {
        let nodes = order.len()..order.len() + length;
        let groups = take_pipeline(graph, insts, nodes.clone());
        if let Some(last) = groups.last() {
            let arranged =
                Arranger::new(graph, insts, nodes.start..last.marker + 1, &groups).arrange(&groups);
            order.extend(arranged.into_iter().rev());
        }
        order.extend(order.len() as NodeId..nodes.end as NodeId);
    }
    Schedule::new(graph, order)
}

/// The groups among `nodes` that have the sync id of the first. Their markers become barriers.
fn take_pipeline(graph: &Graph, insts: &mut [Inst], nodes: Range<usize>) -> Vec<Group> {
    let place = |node: usize| graph.nodes[node].insts.start as usize;
    let mut groups = Vec::new();
    let mut pipeline = None;
    for marker in nodes {
        if let Note::SchedGroup { mask, size, sync_id } = insts[place(marker)].note
            && *pipeline.get_or_insert(sync_id) == sync_id
        {
            groups.push(Group { marker, mask, size: size.into() });
        }
    }
    let held = groups.iter().fold(0, |held, group| held | group.mask);
    let free_kinds = Kind::ALL.into_iter().filter(|kind| !kind.is_in(held));
    let may_cross = free_kinds.fold(0, |mask, kind| mask | kind.bits().0);
    for group in &groups {
        insts[place(group.marker)].note = Note::SchedBarrier(may_cross);
    }
    groups
}

/// Orders a stretch of nodes, from its end to its start. The lists are indexed from its start.
struct Arranger<'a> {
    graph: &'a Graph,
    start: usize,
    /// The queue of each node. A marker is in none.
    queue_of: Vec<Option<usize>>,
    unissued_succs: Vec<u32>,
    ready: [BinaryHeap<usize>; QUEUES],
    /// For each queue, its unissued nodes, and the places that the remaining groups have for them.
    unissued: [u32; QUEUES],
    places: [u32; QUEUES],
    order: Vec<NodeId>,
}

impl<'a> Arranger<'a> {
    fn new(graph: &'a Graph, insts: &[Inst], nodes: Range<usize>, groups: &[Group]) -> Self {
        let start = nodes.start;
        let queue = |node: usize| {
            Some(Kind::of(&graph.nodes[node].insts, insts).map_or(QUEUES - 1, |kind| kind as usize))
        };
        let succs =
            |node: usize| graph.succs(node as NodeId).filter(|edge| nodes.contains(&(edge.node as usize)));
        let mut this = Self {
            graph,
            start,
            queue_of: nodes.clone().map(queue).collect(),
            unissued_succs: nodes.clone().map(|node| succs(node).count() as u32).collect(),
            ready: Default::default(),
            unissued: [0; QUEUES],
            places: [0; QUEUES],
            order: Vec::with_capacity(nodes.len()),
        };
        for group in groups {
            this.queue_of[group.marker - start] = None;
            for kind in Kind::in_mask(group.mask) {
                this.places[kind as usize] = this.places[kind as usize].saturating_add(group.size);
            }
        }
        for index in 0..nodes.len() {
            let Some(queue) = this.queue_of[index] else { continue };
            this.unissued[queue] += 1;
            if this.unissued_succs[index] == 0 {
                this.ready[queue].push(index);
            }
        }
        this
    }

    /// The nodes and the markers of `groups`, from the last to the first.
    fn arrange(mut self, groups: &[Group]) -> Vec<NodeId> {
        for group in groups.iter().rev() {
            self.issue_from(group.marker - self.start);
            self.append(group.marker as NodeId);
            self.fill(group);
            for kind in Kind::in_mask(group.mask) {
                self.places[kind as usize] = self.places[kind as usize].saturating_sub(group.size);
            }
        }
        self.issue_from(0);
        self.order
    }

    /// Issues every node from `index` on, since no remaining group can take it.
    fn issue_from(&mut self, index: usize) {
        while let Some(queue) =
            self.latest(0..QUEUES).filter(|&queue| self.ready[queue].peek() >= Some(&index))
        {
            self.issue(queue);
        }
    }

    fn fill(&mut self, group: &Group) {
        let own_queues = || Kind::in_mask(group.mask).map(|kind| kind as usize);
        let mut missing = group.size;
        while missing > 0 && own_queues().any(|queue| self.unissued[queue] > 0) {
            if let Some(queue) = self.latest(own_queues()) {
                missing -= 1;
                self.issue(queue);
            } else if let Some(queue) =
                self.latest((0..QUEUES).filter(|&queue| self.unissued[queue] > self.places[queue]))
            {
                self.issue(queue);
            } else {
                return;
            }
        }
    }

    /// Of `queues`, the one with the latest ready node.
    fn latest(&self, queues: impl Iterator<Item = usize>) -> Option<usize> {
        queues.filter_map(|queue| Some((self.ready[queue].peek()?, queue))).max().map(|(_, queue)| queue)
    }

    /// Issues the latest ready node of `queue`.
    fn issue(&mut self, queue: usize) {
        let Some(index) = self.ready[queue].pop() else { return };
        self.unissued[queue] -= 1;
        self.append((self.start + index) as NodeId);
    }

    /// Puts `node` next in the order, which may make its predecessors ready.
    fn append(&mut self, node: NodeId) {
        self.order.push(node);
        for pred in self.graph.preds(node).filter_map(|edge| (edge.node as usize).checked_sub(self.start)) {
            self.unissued_succs[pred] -= 1;
            if let (0, Some(queue)) = (self.unissued_succs[pred], self.queue_of[pred]) {
                self.ready[queue].push(pred);
            }
        }
    }
}
