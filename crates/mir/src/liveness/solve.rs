//! Traces registers backwards from their uses to their definitions, a word of them at a time.

use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;
use wavelift_ir::Block;
use wavelift_ir::cfg::Graph;
use wavelift_ir::collections::group_by;

use super::{Chunk, LOCAL, Liveness, WIDTH};
use crate::{Bank, VReg};

const NONE: u32 = u32::MAX;

/// Why a register matters to a block.
#[derive(Clone, Copy)]
enum Event {
    Defined,
    NeededAtEntry,
    NeededAtExit,
}

/// The blocks that last mentioned and last defined a register.
#[derive(Clone, Copy)]
struct Seen {
    mentioned_in: u32,
    defined_in: u32,
}

/// What the blocks read and write. Each block's mentions must come together, and in order.
pub(crate) struct Mentions {
    seen: Vec<Seen>,
    /// Each register's last definition is left out, since most never matter to another block.
    events: Vec<(VReg, Event, Block)>,
}

impl Mentions {
    pub fn new(register_count: usize) -> Self {
        Self { seen: vec![Seen { mentioned_in: NONE, defined_in: NONE }; register_count], events: Vec::new() }
    }

    pub fn read(&mut self, reg: VReg, block: Block) {
        if std::mem::replace(&mut self.seen[reg.index()].mentioned_in, block.as_u32()) != block.as_u32() {
            self.events.push((reg, Event::NeededAtEntry, block));
        }
    }

    /// A phi reads its input at the end of `pred`. This may come at any time.
    pub fn read_at_exit(&mut self, reg: VReg, pred: Block) {
        self.events.push((reg, Event::NeededAtExit, pred));
    }

    pub fn write(&mut self, reg: VReg, block: Block) {
        let here = Seen { mentioned_in: block.as_u32(), defined_in: block.as_u32() };
        let earlier = std::mem::replace(&mut self.seen[reg.index()], here).defined_in;
        if earlier != NONE && earlier != block.as_u32() {
            self.events.push((reg, Event::Defined, Block::from_u32(earlier)));
        }
    }

    /// Follows the mentions through `graph`. `only` is the bank that they were limited to.
    pub fn solve(
        mut self,
        graph: &impl Graph,
        bank_of: impl Fn(VReg) -> Bank,
        only: Option<Bank>,
    ) -> Liveness {
        let mut liveness = self.number(bank_of, only);
        for &reg in liveness.regs.iter().filter(|reg| !reg.is_reserved_value()) {
            let home = self.seen[reg.index()].defined_in;
            self.events.extend((home != NONE).then(|| (reg, Event::Defined, Block::from_u32(home))));
        }
        let bit_of = |reg: VReg| liveness.bits[reg.index()] as usize;
        let word_count = liveness.banks.len();
        let (starts, events) = group_by(&self.events, word_count, |event| bit_of(event.0) / WIDTH);

        drop(self);

        let mut tracer = Tracer::new(graph.block_count());
        let trace = |(word, range): (usize, &[u32])| {
            for &(reg, event, block) in &events[range[0] as usize..range[1] as usize] {
                tracer.note(block, event, 1 << (bit_of(reg) % WIDTH));
            }
            tracer.trace(graph);
            tracer.harvest(word as u32)
        };
        // One list for all words would be copied each time it doubled, and these can be the largest in a compile.
        let by_word: Vec<_> = starts.windows(2).enumerate().map(trace).collect();
        (liveness.starts, liveness.chunks) =
            group_by(by_word.iter().flatten(), graph.block_count(), |chunk| chunk.block.index());
        liveness
    }

    /// Gives a bit to each register that has an event. A bank starts on a new word.
    fn number(&self, bank_of: impl Fn(VReg) -> Bank, only: Option<Bank>) -> Liveness {
        let mut bits = vec![LOCAL; self.seen.len()];
        let mut crossing = Vec::with_capacity(self.events.len());
        for &(reg, ..) in &self.events {
            if std::mem::take(&mut bits[reg.index()]) == LOCAL {
                crossing.push((bank_of(reg) as u64) << 32 | u64::from(reg.as_u32()));
            }
        }
        crossing.sort_unstable();
        let mut regs = Vec::with_capacity(crossing.len() + 2 * WIDTH);
        let mut banks = Vec::new();
        for reg in crossing.into_iter().map(|key| VReg::from_u32(key as u32)) {
            if banks.last() != Some(&bank_of(reg)) || regs.len() % WIDTH == 0 {
                regs.resize(banks.len() * WIDTH, VReg::reserved_value());
                banks.push(bank_of(reg));
            }
            bits[reg.index()] = regs.len() as u32;
            regs.push(reg);
        }
        Liveness { regs, bits, banks, starts: Vec::new(), chunks: Vec::new(), only }
    }
}

/// What one block has to do with the registers of one word.
#[derive(Clone, Copy, Default)]
struct State {
    /// A mask for each [`Event`].
    masks: [u64; 3],
    is_queued: bool,
}

struct Tracer {
    states: Vec<State>,
    touched: Vec<Block>,
    /// Later blocks go first, so that the registers gather and travel up together.
    queue: BinaryHeap<Block>,
}

impl Tracer {
    fn new(block_count: usize) -> Self {
        Self { states: vec![State::default(); block_count], touched: Vec::new(), queue: BinaryHeap::new() }
    }

    fn note(&mut self, block: Block, event: Event, mask: u64) {
        let state = &mut self.states[block.index()];
        if mask & !state.masks[event as usize] == 0 {
            return;
        }
        if state.masks == [0; 3] {
            self.touched.push(block);
        }
        state.masks[event as usize] |= mask;
        if !std::mem::replace(&mut state.is_queued, true) {
            self.queue.push(block);
        }
    }

    fn trace(&mut self, graph: &impl Graph) {
        while let Some(block) = self.queue.pop() {
            let State { masks: [defined, live_in, live_out], is_queued } = &mut self.states[block.index()];
            *live_in |= *live_out & !*defined;
            *is_queued = false;
            let needed = *live_in;
            graph.preds(block).iter().for_each(|&pred| self.note(pred, Event::NeededAtExit, needed));
        }
    }

    /// Takes the result, which leaves the tracer ready for the next word.
    fn harvest(&mut self, word: u32) -> Vec<Chunk> {
        let chunk = |block: Block| {
            let [_, live_in, live_out] = std::mem::take(&mut self.states[block.index()]).masks;
            Chunk { block, word, masks: [live_in, live_out] }
        };
        self.touched.drain(..).map(chunk).collect()
    }
}
