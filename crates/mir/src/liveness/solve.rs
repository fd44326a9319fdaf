//! Solves for liveness: a backward dataflow analysis with a worklist, run on one chunk of 64 registers at a time.

use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;
use wavelift_ir::Block;
use wavelift_ir::cfg::Graph;
use wavelift_ir::collections::group_by;

use super::{CHUNK_BITS, Chunk, LOCAL, Liveness};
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
        Self {
            seen: vec![Seen { mentioned_in: NONE, defined_in: NONE }; register_count],
            events: Vec::with_capacity(register_count),
        }
    }

    pub fn read(&mut self, reg: VReg, block: Block) {
        let seen = &mut self.seen[reg.index()];
        if seen.mentioned_in != block.as_u32() {
            seen.mentioned_in = block.as_u32();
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
            let defined_in = self.seen[reg.index()].defined_in;
            if defined_in != NONE {
                self.events.push((reg, Event::Defined, Block::from_u32(defined_in)));
            }
        }
        let bit_of = |reg: VReg| liveness.bits[reg.index()] as usize;
        let chunk_count = liveness.banks.len();
        let (starts, events) = group_by(&self.events, chunk_count, |event| bit_of(event.0) / CHUNK_BITS);

        drop(self);

        let mut dataflow = Dataflow::new(graph.block_count());
        // One list for all chunks would be copied each time it doubled, and these can be the largest in a compile.
        let mut by_number = Vec::with_capacity(chunk_count);
        for (range, number) in starts.windows(2).zip(0..) {
            for &(reg, event, block) in &events[range[0] as usize..range[1] as usize] {
                dataflow.note(graph, block, event, 1 << (bit_of(reg) % CHUNK_BITS));
            }
            dataflow.propagate(graph);
            by_number.push(dataflow.take_chunks(number));
        }
        let (starts, chunks) =
            group_by(by_number.iter().flatten(), graph.block_count(), |chunk| chunk.block.index());
        liveness.starts = starts;
        liveness.chunks = chunks;
        liveness
    }

    /// Gives a bit to each register that has an event. A bank starts on a new chunk.
    fn number(&self, bank_of: impl Fn(VReg) -> Bank, only: Option<Bank>) -> Liveness {
        let mut bits = vec![LOCAL; self.seen.len()];
        for &(reg, ..) in &self.events {
            bits[reg.index()] = 0;
        }
        let mut crossing = Vec::with_capacity(self.events.len());
        for (index, _) in bits.iter().enumerate().filter(|&(_, &bit)| bit != LOCAL) {
            crossing.push((bank_of(VReg::new(index)), VReg::new(index)));
        }
        let mut regs = Vec::with_capacity(crossing.len() + 2 * CHUNK_BITS);
        let mut banks = Vec::new();
        for bank in Bank::ALL {
            let start = banks.len() * CHUNK_BITS;
            for (&(_, reg), bit) in crossing.iter().filter(|&&(own, _)| own == bank).zip(start..) {
                if bit % CHUNK_BITS == 0 {
                    regs.resize(bit, VReg::reserved_value());
                    banks.push(bank);
                }
                bits[reg.index()] = bit as u32;
                regs.push(reg);
            }
        }
        Liveness { regs, bits, banks, starts: Vec::new(), chunks: Vec::new(), only }
    }
}

/// What one block has to do with the registers of one chunk.
#[derive(Clone, Copy, Default)]
struct State {
    /// A mask for each [`Event`].
    masks: [u64; 3],
    is_queued: bool,
}

struct Dataflow {
    states: Vec<State>,
    touched: Vec<Block>,
    /// The queued blocks with several successors. Later ones go first, so that the registers gather there and
    /// travel up together.
    forks: BinaryHeap<Block>,
    /// The other queued blocks, which have nothing to wait for.
    stack: Vec<Block>,
}

impl Dataflow {
    fn new(block_count: usize) -> Self {
        Self {
            states: vec![State::default(); block_count],
            touched: Vec::with_capacity(block_count),
            forks: BinaryHeap::new(),
            stack: Vec::with_capacity(block_count),
        }
    }

    #[inline]
    fn note(&mut self, graph: &impl Graph, block: Block, event: Event, mask: u64) {
        let state = &mut self.states[block.index()];
        if mask & !state.masks[event as usize] == 0 {
            return;
        }
        if state.masks == [0; 3] {
            self.touched.push(block);
        }
        state.masks[event as usize] |= mask;
        // A definition makes nothing live.
        if !state.is_queued && !matches!(event, Event::Defined) {
            state.is_queued = true;
            if graph.succs(block).len() > 1 {
                self.forks.push(block);
            } else {
                self.stack.push(block);
            }
        }
    }

    /// Applies `live_in |= live_out - defined` until nothing changes.
    fn propagate(&mut self, graph: &impl Graph) {
        while let Some(block) = self.stack.pop().or_else(|| self.forks.pop()) {
            let State { masks: [defined, live_in, live_out], is_queued } = &mut self.states[block.index()];
            *live_in |= *live_out & !*defined;
            *is_queued = false;
            let needed = *live_in;
            for &pred in graph.preds(block) {
                self.note(graph, pred, Event::NeededAtExit, needed);
            }
        }
    }

    /// Takes the result, which leaves the dataflow ready for the next chunk.
    fn take_chunks(&mut self, number: u32) -> Vec<Chunk> {
        let chunk = |block: Block| {
            let [_, live_in, live_out] = std::mem::take(&mut self.states[block.index()]).masks;
            Chunk { block, number, masks: [live_in, live_out] }
        };
        self.touched.drain(..).map(chunk).collect()
    }
}
