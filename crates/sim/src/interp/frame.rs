//! One call of a function by some lanes of a wave: their values, and where each lane has got to.
//!
//! The blocks are in an order where every edge but a loop's back edge leads forward, and each loop is
//! contiguous. Of the lanes that wait, those at the earliest block run next. So lanes meet at the
//! first block that they share, and leave a loop together. Lanes that take a back edge wait as if
//! at the end of their loop, so that every lane of a turn finishes it before the next one starts.

use std::cmp::Reverse;

use wavelift_ir::{Block, Value};

use super::cell::Cell;
use super::each_lane;
use super::plan::Plan;

/// The least goes first: a place in the order of blocks, and then the inner loop before the outer.
type Turn = (u32, Reverse<u32>);

pub(super) struct Frame<'a> {
    pub plan: &'a Plan<'a>,
    /// For each value, for each lane, its cells.
    pub cells: Vec<Cell>,
    lanes: usize,
    /// Where the stack slots start in each lane's scratch.
    pub stack_base: u64,
    /// The lanes that are running.
    pub active: u64,
    pub block: Block,
    /// How many of the block's instructions they have started.
    pub started: usize,
    waiting: Vec<(Turn, Block, u64)>,
}

impl<'a> Frame<'a> {
    pub fn new(plan: &'a Plan, active: u64, stack_base: u64, mut cells: Vec<Cell>) -> Self {
        let lanes = (u64::BITS - active.leading_zeros()) as usize;
        cells.clear();
        cells.resize(plan.cells_per_lane * lanes, Cell::UNDEFINED);
        Self { plan, cells, lanes, stack_base, active, block: Block::ENTRY, started: 0, waiting: Vec::new() }
    }

    /// The instruction that was started last.
    pub fn current(&self) -> Value {
        self.plan.func.blocks[self.block].insts[self.started.saturating_sub(1)]
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 == 1
    }

    /// `lane` must be one that entered the function.
    pub fn get(&self, value: Value, lane: usize) -> &[Cell] {
        let slot = self.plan.slot(value);
        if slot.is_constant {
            &self.plan.constants[slot.start..][..slot.cells]
        } else {
            &self.cells[slot.start * self.lanes + lane * slot.cells..][..slot.cells]
        }
    }

    pub fn scalar(&self, value: Value, lane: usize) -> Cell {
        self.get(value, lane)[0]
    }

    /// Gives `value` to `lanes`, each taking its cells from the front of `cells`. Returns the rest.
    pub fn set<'c>(&mut self, value: Value, lanes: u64, mut cells: &'c [Cell]) -> &'c [Cell] {
        let slot = self.plan.slot(value);
        for lane in each_lane(lanes) {
            let (own, rest) = cells.split_at(slot.cells);
            self.cells[slot.start * self.lanes + lane * slot.cells..][..slot.cells].copy_from_slice(own);
            cells = rest;
        }
        cells
    }

    /// Takes `lanes` along the edge to `target`, where they wait for their turn.
    pub fn send(&mut self, lanes: u64, target: Block, buffer: &mut Vec<Cell>) {
        let Plan { func, cfg, .. } = self.plan;
        if let phis @ [_, ..] = func.phis(target) {
            let edge = func.blocks[target].preds.iter().position(|&pred| pred == self.block);
            let edge = edge.expect("the verifier checks edges");
            // All phis read before any writes.
            buffer.clear();
            for &phi in phis {
                each_lane(lanes)
                    .for_each(|lane| buffer.extend_from_slice(self.get(func.arg(phi, edge), lane)));
            }
            phis.iter().fold(&buffer[..], |cells, &phi| self.set(phi, lanes, cells));
        }

        let place = match cfg.loop_headed_by(target) {
            Some(id) if cfg.contains(id, self.block) => 2 * cfg.loops[id].span.end,
            _ => 2 * cfg.position(target) + 1,
        };
        let turn = (place, Reverse(cfg.position(target)));
        match self.waiting.iter_mut().find(|(other, ..)| *other == turn) {
            Some((.., others)) => *others |= lanes,
            None => self.waiting.push((turn, target, lanes)),
        }
    }

    /// Starts the lanes whose turn it is. There are none once all have returned.
    pub fn resume(&mut self) -> bool {
        let Some(next) = (0..self.waiting.len()).min_by_key(|&index| self.waiting[index].0) else {
            return false;
        };
        (_, self.block, self.active) = self.waiting.swap_remove(next);
        self.started = self.plan.func.phis(self.block).len();
        true
    }
}
