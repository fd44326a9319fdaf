//! Finds the natural loops and how they nest, as LLVM's `LoopInfo` does, and orders the blocks by them.
//!
//! An edge to a block that dominates its source is a *back edge*, and that block is a loop's *header*. The loop is all
//! that reaches a back edge without passing the header. Both steps here need the dominator tree.

use cranelift_entity::EntityRef;

use super::{Cfg, Graph, Loop, LoopData};
use crate::Block;

impl Cfg {
    /// Walks backwards from each back edge, inner loops first, and steps over a finished loop to its header.
    /// Afterwards each loop's span starts at 0, and is as long as the loop.
    pub(super) fn find_loops(&mut self, graph: &impl Graph, back_edges: &[(Block, Block)]) {
        let mut work = Vec::new();
        for edges in back_edges.chunk_by(|a, b| a.1 == b.1).rev() {
            let header = edges[0].1;
            work.extend(edges.iter().map(|&(from, _)| from).filter(|&from| self.dominates(header, from)));
            if work.is_empty() {
                continue;
            }
            let id = self.loops.next_key();
            self.loops.push(LoopData {
                header,
                parent: None,
                outermost: id,
                depth: 1,
                innermost: true,
                span: 0..1,
            });
            self.nodes[header.index()].innermost = id.into();
            while let Some(block) = work.pop() {
                let entry = match self.loop_of(block).map(|inner| self.outermost_so_far(inner)) {
                    Some(outermost) if outermost == id => continue,
                    Some(inner) => {
                        self.loops[inner].parent = Some(id);
                        self.loops[inner].outermost = id;
                        self.loops[id].innermost = false;
                        self.loops[id].span.end += self.loops[inner].span.end;
                        self.loops[inner].header
                    }
                    None => {
                        self.nodes[block.index()].innermost = id.into();
                        self.loops[id].span.end += 1;
                        block
                    }
                };
                work.extend(graph.preds(entry).iter().filter(|&&pred| self.is_reachable(pred)));
            }
        }
    }

    /// The outermost loop found so far around `id`. This is the *find* of union-find, with path halving.
    fn outermost_so_far(&mut self, mut id: Loop) -> Loop {
        while self.loops[id].outermost != id {
            self.loops[id].outermost = self.loops[self.loops[id].outermost].outermost;
            id = self.loops[id].outermost;
        }
        id
    }

    /// Orders the blocks as in the dominator tree's preorder, except that each header reserves room for its whole loop.
    pub(super) fn make_loops_contiguous(&mut self) {
        let mut preorder = self.order.clone();
        for &block in &self.order {
            preorder[self.nodes[block.index()].preorder as usize] = block;
        }
        // The next free position in each loop, and last of all outside every loop.
        let mut cursors = vec![0; self.loops.len() + 1];
        let outside = self.loops.len();
        let cursor_of = |id: Option<Loop>| id.map_or(outside, Loop::index);
        for block in preorder {
            if let Some(id) = self.loop_headed_by(block) {
                let parent = self.loops[id].parent;
                let size = self.loops[id].span.end;
                let start = cursors[cursor_of(parent)];
                cursors[cursor_of(parent)] += size;
                cursors[id.index()] = start;
                self.loops[id].span = start..start + size;
                self.loops[id].depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
                self.loops[id].outermost = parent.map_or(id, |parent| self.loops[parent].outermost);
            }
            let cursor = &mut cursors[cursor_of(self.loop_of(block))];
            self.order[*cursor as usize] = block;
            *cursor += 1;
        }
    }
}
