//! The activation record of one call by some lanes of a wave: their values, and where each lane has got to.
//! This is where divergent lanes reconverge.
//!
//! The blocks are in an order where every edge but a loop's back edge leads forward, and each loop is
//! contiguous. Of the lanes that wait, those at the earliest block run next. This is known as *min-PC*
//! scheduling, and needs no post-dominators: lanes reconverge at the first block that they share, and leave a
//! loop together. Lanes that take a back edge wait as if at the end of their loop, so that every lane finishes
//! an iteration before the next one starts.

use std::cmp::Reverse;

use wavelift_ir::{Block, Value};

use super::cell::Cell;
use super::layout::Layout;
use super::mode::ModeRegister;
use crate::mask::lanes_of;

/// The least runs first: a place in the order of blocks, and then the inner loop before the outer.
type Priority = (u32, Reverse<u32>);

/// Lanes that wait to run a block.
struct Waiting {
    priority: Priority,
    block: Block,
    lanes: u64,
}

pub(super) struct Frame<'a> {
    pub layout: &'a Layout<'a>,
    /// For each value, for each lane, its cells.
    pub cells: Vec<Cell>,
    lanes: usize,
    /// Where the stack slots start in each lane's scratch.
    pub stack_base: u64,
    /// It belongs to the wave, so a callee starts with it and hands it back.
    pub mode: ModeRegister,
    /// The lanes that are running.
    pub active: u64,
    pub block: Block,
    /// How many of the block's instructions they have started.
    pub started: usize,
    waiting: Vec<Waiting>,
}

impl<'a> Frame<'a> {
    pub fn new(
        layout: &'a Layout,
        active: u64,
        stack_base: u64,
        mode: ModeRegister,
        mut cells: Vec<Cell>,
    ) -> Self {
        let lanes = (u64::BITS - active.leading_zeros()) as usize;
        cells.clear();
        cells.resize(layout.cells_per_lane * lanes, Cell::UNDEFINED);
        Self {
            layout,
            cells,
            lanes,
            stack_base,
            mode,
            active,
            block: Block::ENTRY,
            started: 0,
            waiting: Vec::new(),
        }
    }

    /// The instruction that was started last.
    pub fn current(&self) -> Value {
        self.layout.func.blocks[self.block].insts[self.started.saturating_sub(1)]
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 == 1
    }

    /// `lane` must be one that entered the function.
    pub fn get(&self, value: Value, lane: usize) -> &[Cell] {
        let slot = self.layout.slot(value);
        if slot.is_constant {
            &self.layout.constants[slot.start..][..slot.cells]
        } else {
            &self.cells[slot.start * self.lanes + lane * slot.cells..][..slot.cells]
        }
    }

    pub fn scalar(&self, value: Value, lane: usize) -> Cell {
        self.get(value, lane)[0]
    }

    /// Gives `value` to `lanes`, each taking its cells from the front of `cells`. Returns the rest.
    pub fn set<'c>(&mut self, value: Value, lanes: u64, mut cells: &'c [Cell]) -> &'c [Cell] {
        let slot = self.layout.slot(value);
        for lane in lanes_of(lanes) {
            let (own, rest) = cells.split_at(slot.cells);
            self.cells[slot.start * self.lanes + lane * slot.cells..][..slot.cells].copy_from_slice(own);
            cells = rest;
        }
        cells
    }

    /// Takes `lanes` along the edge to `target`, where they wait. `buffer` is temporary storage.
    pub fn send(&mut self, lanes: u64, target: Block, buffer: &mut Vec<Cell>) {
        let Layout { func, cfg, .. } = self.layout;
        let phis = func.phis(target);
        if !phis.is_empty() {
            let edge = func.blocks[target].preds.iter().position(|&pred| pred == self.block);
            let edge = edge.expect("the verifier checks edges");
            // The phis are a parallel copy: all read before any writes.
            buffer.clear();
            for &phi in phis {
                for lane in lanes_of(lanes) {
                    buffer.extend_from_slice(self.get(func.arg(phi, edge), lane));
                }
            }
            let mut cells = &buffer[..];
            for &phi in phis {
                cells = self.set(phi, lanes, cells);
            }
        }

        // Blocks have the odd places, which leaves an even one just past the last block of each loop.
        let place = match cfg.loop_headed_by(target) {
            Some(id) if cfg.contains(id, self.block) => 2 * cfg.loops[id].span.end,
            _ => 2 * cfg.position(target) + 1,
        };
        let priority = (place, Reverse(cfg.position(target)));
        match self.waiting.iter_mut().find(|others| others.priority == priority) {
            Some(others) => others.lanes |= lanes,
            None => self.waiting.push(Waiting { priority, block: target, lanes }),
        }
    }

    /// Starts the waiting lanes that come first. False if there are none, since all have returned.
    pub fn resume(&mut self) -> bool {
        let Some(next) = (0..self.waiting.len()).min_by_key(|&index| self.waiting[index].priority) else {
            return false;
        };
        let Waiting { block, lanes, .. } = self.waiting.swap_remove(next);
        self.block = block;
        self.active = lanes;
        self.started = self.layout.func.phis(self.block).len();
        true
    }
}
