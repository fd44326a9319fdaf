//! The edges of a dependence graph, which can be followed in both directions.
//!
//! All edges into one node are added together, so they are neighbours in one list. The edges out of a node are
//! chained through the same list. Two nodes have at most one edge.

use std::ops::Range;

use crate::graph::NodeId;

/// Ends a chain.
const NONE: u32 = u32::MAX;

/// One end of an edge.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub node: NodeId,
    /// Whether a value flows along the edge, so that the later node must wait for it.
    pub carries_value: bool,
}

#[derive(Clone, Copy)]
struct Link {
    from: NodeId,
    to: NodeId,
    /// The previous edge out of `from`.
    previous: u32,
    carries_value: bool,
}

#[derive(Default)]
pub struct Edges {
    links: Vec<Link>,
    /// For each finished node, the latest edge out of it.
    last_out: Vec<u32>,
    /// The first edge into the node that is not finished yet.
    first_in: u32,
}

impl Edges {
    /// Starts again, with room for about so many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.links.clear();
        self.links.reserve(3 * nodes);
        self.last_out.clear();
        self.last_out.reserve(nodes);
        self.first_in = 0;
    }

    /// Adds an edge from a finished node to the next one.
    #[inline]
    pub fn add(&mut self, from: NodeId, carries_value: bool) {
        let to = self.last_out.len() as NodeId;
        let last_out = &mut self.last_out[from as usize];
        match self.links.get_mut(*last_out as usize) {
            Some(link) if link.to == to => link.carries_value |= carries_value,
            _ => {
                let previous = std::mem::replace(last_out, self.links.len() as u32);
                self.links.push(Link { from, to, previous, carries_value });
            }
        }
    }

    /// Finishes the next node, and gives the places of the edges into it.
    pub fn finish_node(&mut self) -> Range<u32> {
        self.last_out.push(NONE);
        let end = self.links.len() as u32;
        std::mem::replace(&mut self.first_in, end)..end
    }

    /// The sources of the edges at `places`.
    pub fn sources(&self, places: &Range<u32>) -> impl Iterator<Item = Edge> {
        let links = &self.links[places.start as usize..places.end as usize];
        links.iter().map(|link| Edge { node: link.from, carries_value: link.carries_value })
    }

    /// The edges out of `node`, to the latest successor first.
    pub fn out_of(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        let mut next = self.last_out[node as usize];
        std::iter::from_fn(move || {
            let link = self.links.get(next as usize)?;
            next = link.previous;
            Some(Edge { node: link.to, carries_value: link.carries_value })
        })
    }
}
