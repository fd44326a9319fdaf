//! Wait-count insertion: waits for memory operations, as late and as loosely as is correct. This is LLVM's
//! `SIInsertWaitcnts` and ACO's `aco_insert_waitcnt.cpp`.
//!
//! The hardware counts operations in flight, and `s_waitcnt` stalls until a counter has fallen to a bound. This pass
//! keeps a *scoreboard*: it numbers the operations on each counter, and gives every register the number of the last one
//! that writes it, its *score*. If operations complete in order, a register is ready once no more are in flight than
//! were issued after its own. Between blocks the scores become such distances, and the least over all paths holds.
//!
//! Besides registers, each kind of operation has a score, which is what an [`Inst::drain`] waits for. The pass needs
//! the final registers, and leaves no such request behind.
//!
//! A load straight into LDS writes no register, so LDS as a whole has a score, which every access to it waits for. An
//! *asynchronous* one is left to the program, which sets *marks* and later waits for them. Each mark has a score too.

use cranelift_bitset::ScalarBitSet;
use wavelift_isa::{
    Counter, Counters, Features, Flags, Format, Generation, Hazards, Inst, Opcode, Reg, Target, Unit, Wait,
};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

use crate::dataflow::{self, Tracker};
use crate::table::GrowingTable;

// The scoreboard has these slots, and then one for each register.
/// The first of four slots, one for each kind of operation that can be drained.
const KINDS: usize = 0;
/// The slot for scalar loads of memory that the kernel may write.
const MUTABLE_SCALAR: usize = KINDS + 4;
/// The slot for operations that complete in any order, and so make every wait on their counter one for zero.
const UNORDERED: usize = MUTABLE_SCALAR + 1;
/// The slot for those of them that are flat. Until one has left both its counters, it makes both unordered.
const FLAT: usize = UNORDERED + 1;
/// The slot for volatile accesses, which the very next instruction waits for.
const VOLATILE: usize = FLAT + 1;
/// The slot for loads into LDS, but for the asynchronous ones, which have the next.
const LDS_CONTENTS: usize = VOLATILE + 1;
const ASYNC: usize = LDS_CONTENTS + 1;
/// The first of the slots for marks, which is that of the latest. The last stands for all older ones too.
const MARKS: usize = ASYNC + 1;
const OLDEST_MARK: usize = MARKS + 15;
/// The first of the slots for registers. The files take turns, so that low registers have low slots.
const REGISTERS: usize = OLDEST_MARK + 1;
const FILES: usize = 3;
const SLOTS: usize = REGISTERS + Reg::SLOTS;

/// No counter can be told to leave more than this many operations in flight.
const MAX_DISTANCE: u32 = 63;

/// The number of an operation, for each [`Counter`].
type Scores = [u32; 4];

/// Whether an operation completes in order with the others on its counter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Completion {
    InOrder,
    OutOfOrder,
}

/// Inserts the waits that `kernel` needs.
pub fn waits(kernel: &mut Kernel, target: Target) {
    let mut scoreboard = Scoreboard {
        target,
        loop_ends: innermost_loops(kernel),
        issued: [0; 4],
        complete: [0; 4],
        latest_result: [0; 4],
        scores: GrowingTable::with_capacity(SLOTS),
        scored: Default::default(),
        has_drains: false,
    };
    dataflow::run(kernel, Default::default(), &mut scoreboard);
    if scoreboard.has_drains {
        for block in &mut kernel.blocks {
            block.insts.retain(|instruction| instruction.inst.opcode != Opcode::Drain);
        }
    }
}

/// For the first block of each innermost loop, one more than the index of its last; otherwise zero.
fn innermost_loops(kernel: &Kernel) -> Vec<u32> {
    let mut ends = vec![0; kernel.blocks.len()];
    let mut latest: Option<(usize, usize)> = None;
    for block in 0..kernel.blocks.len() {
        for header in kernel.successors(block).filter(|&successor| successor <= block) {
            if latest.is_none_or(|(first, last)| first == header || last < header) {
                ends[header] = block as u32 + 1;
                latest = Some((header, block));
            }
        }
    }
    ends
}

/// An operation that is in flight between blocks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    slot: u16,
    counter: u8,
    /// How many operations were issued after it.
    distance: u8,
}

struct Scoreboard {
    target: Target,
    /// See [`innermost_loops`].
    loop_ends: Vec<u32>,
    /// For each counter, the number of the latest operation. Numbers only grow, so scores need no clearing.
    issued: Scores,
    /// For each counter, the number up to which operations are known to be complete.
    complete: Scores,
    /// For each counter, the highest score of any register and of [`VOLATILE`]. Arithmetic waits for nothing else.
    latest_result: Scores,
    /// For each slot and counter, the number of the latest operation that concerns it.
    scores: GrowingTable<Scores>,
    /// The slots that were given a score in this block, 64 to an element.
    scored: [ScalarBitSet<u64>; SLOTS.div_ceil(64)],
    has_drains: bool,
}

impl Tracker for Scoreboard {
    /// Sorted, with one entry for a slot and counter.
    type State = Vec<Pending>;

    fn enter(&mut self, state: &Vec<Pending>) {
        self.complete = self.issued;
        self.scored = Default::default();
        for pending in state {
            let counter = usize::from(pending.counter);
            self.issued[counter] = self.complete[counter] + MAX_DISTANCE + 1;
            self.set_score(pending.slot.into(), counter, pending.distance.into());
        }
    }

    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>) {
        if self.issued == self.complete {
            return;
        }
        let is_arithmetic =
            matches!(instruction.inst.opcode.info().unit, Unit::Salu | Unit::Valu | Unit::Trans);
        if is_arithmetic && self.is_complete(self.latest_result) {
            return;
        }
        let mut latest = later(self.latest_in_registers(&instruction.inst), self.scores.get(VOLATILE));
        if !is_arithmetic {
            self.add_ordering(instruction, &mut latest);
        }
        self.wait_for(latest, out);
    }

    fn record(&mut self, instruction: &Instruction) {
        use Completion::*;
        let inst = &instruction.inst;
        let info = inst.opcode.info();
        match info.unit {
            Unit::Valu | Unit::Trans | Unit::Matrix | Unit::Branch => {}
            Unit::Smem => {
                self.issue(Counter::Scalar, instruction, OutOfOrder);
                if instruction.note != Note::Invariant {
                    self.set_score(MUTABLE_SCALAR, self.target.counter(Counter::Scalar) as usize, 0);
                }
            }
            Unit::Ds => self.issue(Counter::Lds, instruction, InOrder),
            // On gfx12 a sample has a counter of its own, and is followed by its wait.
            Unit::Vmem if info.is(Flags::SAMPLER) && self.target.supports(Features::SPLIT_COUNTERS) => {}
            Unit::Vmem if info.is(Flags::SAMPLER) => self.issue(Counter::Load, instruction, OutOfOrder),
            Unit::Vmem if info.is(Flags::LOAD | Flags::STORE) => {
                self.issue(vmem_counter(inst), instruction, InOrder);
                if info.is(Flags::TO_LDS) {
                    let slot = if instruction.note == Note::Async { ASYNC } else { LDS_CONTENTS };
                    self.set_score(slot, Counter::Load as usize, 0);
                }
            }
            // A flat access may go to either kind of memory, so it counts on both counters.
            Unit::Flat => {
                let completion =
                    if self.target.generation() > Generation::Gfx9 { InOrder } else { OutOfOrder };
                self.issue(vmem_counter(inst), instruction, completion);
                self.issue(Counter::Lds, instruction, completion);
                if completion == OutOfOrder {
                    self.set_score(FLAT, Counter::Load as usize, 0);
                    self.set_score(FLAT, Counter::Lds as usize, 0);
                }
            }
            Unit::Vmem | Unit::Salu | Unit::Control => match inst.opcode {
                Opcode::BufferWbl2 | Opcode::GlobalWb | Opcode::GlobalWbinv => {
                    self.issue(Counter::Store, instruction, OutOfOrder)
                }
                Opcode::SSendmsg | Opcode::SSendmsghalt | Opcode::SSendmsgRtnB32 | Opcode::SSendmsgRtnB64 => {
                    self.issue(Counter::Scalar, instruction, OutOfOrder)
                }
                Opcode::Drain => {
                    self.has_drains = true;
                    if instruction.note == Note::AsyncMark {
                        self.add_mark();
                    }
                }
                // An invalidation may count too. Leaving it out only makes later waits stricter than they need be.
                _ => {
                    if let Some(wait) = Wait::of(inst, self.target) {
                        self.retire(wait);
                    }
                }
            },
        }
    }

    /// What an innermost loop needs from before it is waited for once, outside, rather than on every trip.
    fn fall_through(&mut self, blocks: &[Block], block: usize, out: &mut Vec<Inst>) {
        let end = self.loop_ends.get(block + 1).map_or(0, |&end| end as usize);
        if end != 0 && self.issued != self.complete {
            let body = blocks[block + 1..end].iter().flat_map(|block| &block.insts);
            let latest =
                body.fold([0; 4], |latest, next| later(latest, self.latest_in_registers(&next.inst)));
            self.wait_for(latest, out);
        }
    }

    fn join(&self, state: &mut Vec<Pending>) -> bool {
        if self.issued == self.complete {
            return false;
        }
        let known = state.len();
        let mut grew = false;
        for slot in self.scored_slots() {
            for (counter, score) in self.scores.get(slot).into_iter().enumerate() {
                if score <= self.complete[counter] {
                    continue;
                }
                let distance = (self.issued[counter] - score).min(MAX_DISTANCE) as u8;
                let new = Pending { slot: slot as u16, counter: counter as u8, distance };
                let found = state[..known]
                    .binary_search_by_key(&(new.slot, new.counter), |old| (old.slot, old.counter));
                match found {
                    Ok(at) if state[at].distance <= distance => continue,
                    Ok(at) => state[at] = new,
                    Err(_) => state.push(new),
                }
                grew = true;
            }
        }
        if state.len() > known {
            state.sort_unstable();
        }
        grew
    }
}

/// The counter of a vector memory access. An atomic that returns a value counts as a load.
fn vmem_counter(inst: &Inst) -> Counter {
    let only_stores = inst.opcode.info().is(Flags::STORE) && inst.written().next().is_none();
    if only_stores { Counter::Store } else { Counter::Load }
}

/// The slot of the first register of `reg`.
fn slot_of(reg: Reg) -> usize {
    REGISTERS + FILES * usize::from(reg.index) + reg.file as usize
}

fn later(a: Scores, b: Scores) -> Scores {
    std::array::from_fn(|counter| a[counter].max(b[counter]))
}

impl Scoreboard {
    /// Gives `slot` the score of the operation that was issued `distance` before the latest.
    fn set_score(&mut self, slot: usize, counter: usize, distance: u32) {
        let score = self.issued[counter] - distance;
        self.scores.get_mut(slot)[counter] = score;
        if slot >= REGISTERS || slot == VOLATILE {
            self.latest_result[counter] = self.latest_result[counter].max(score);
        }
        self.scored[slot / 64].insert((slot % 64) as u8);
    }

    /// Makes each mark one older, and adds one for the asynchronous loads so far.
    fn add_mark(&mut self) {
        let oldest = self.scores.get(OLDEST_MARK);
        for slot in (MARKS..=OLDEST_MARK).rev() {
            let younger = self.scores.get(if slot == MARKS { ASYNC } else { slot - 1 });
            *self.scores.get_mut(slot) = if slot == OLDEST_MARK { later(younger, oldest) } else { younger };
            self.scored[slot / 64].insert((slot % 64) as u8);
        }
    }

    fn scored_slots(&self) -> impl Iterator<Item = usize> {
        let words = self.scored.iter().enumerate();
        words.flat_map(|(word, bits)| bits.iter().map(move |bit| 64 * word + usize::from(bit)))
    }

    /// Counts `instruction` as an operation of this `kind`.
    fn issue(&mut self, kind: Counter, instruction: &Instruction, completion: Completion) {
        let counter = self.target.counter(kind) as usize;
        self.issued[counter] += 1;
        for reg in instruction.inst.written() {
            for word in 0..reg.count {
                self.set_score(slot_of(reg.word(word)), counter, 0);
            }
        }
        self.set_score(KINDS + kind as usize, counter, 0);
        if completion == Completion::OutOfOrder {
            self.set_score(UNORDERED, counter, 0);
        }
        if instruction.note == Note::Volatile {
            self.set_score(VOLATILE, counter, 0);
        }
    }

    /// For each counter, the latest operation that writes a register which `inst` reads or writes.
    fn latest_in_registers(&self, inst: &Inst) -> Scores {
        let latest_in = |mut latest, reg: Reg| {
            latest = later(latest, self.scores.get(slot_of(reg)));
            for word in 1..reg.count {
                latest = later(latest, self.scores.get(slot_of(reg.word(word))));
            }
            latest
        };
        let mut overwritten = inst.written().fold([0; 4], latest_in);
        let load = Counter::Load as usize;
        if inst.opcode.info().unit == Unit::Vmem
            && !inst.opcode.info().is(Flags::SAMPLER | Flags::ATOMIC)
            && self.target.supports(Features::ORDERED_LOAD_WRITES)
            && !self.is_unordered(load)
        {
            // This load will write after the earlier ones, so it need not wait for them.
            overwritten[load] = 0;
            // A load into half a register only names the rest as a source.
            if inst.opcode.info().tied.is_some() {
                let addresses = inst.srcs.iter().enumerate().filter(|&(at, _)| at != 1);
                return addresses.filter_map(|(_, src)| src.reg()).fold(overwritten, latest_in);
            }
        }
        inst.read().fold(overwritten, latest_in)
    }

    /// Adds to `latest` what the order of memory, rather than a register, has `instruction` wait for.
    fn add_ordering(&self, instruction: &Instruction, latest: &mut Scores) {
        let inst = &instruction.inst;
        let info = instruction.inst.opcode.info();
        let mut drained = Counters::empty();
        if inst.opcode == Opcode::Drain {
            drained = Counters::from_bits_truncate(inst.mods.imm);
            if let Note::AwaitMarks(left) = instruction.note {
                let awaited = (MARKS + usize::from(left)).min(OLDEST_MARK)..=OLDEST_MARK;
                *latest = awaited.map(|mark| self.scores.get(mark)).fold(*latest, later);
            }
        } else if info.is(Flags::TO_LDS) {
            // It could overtake an earlier access to the same bytes of LDS.
            *latest = later(*latest, self.scores.get(KINDS + Counter::Lds as usize));
        } else if inst.opcode == Opcode::SBarrier && self.target.suffers(Hazards::DRAIN_BEFORE_BARRIER) {
            drained = Counters::all();
        } else if info.is(Flags::STORE) && info.is_vmem() && info.format != Format::Scratch {
            // A store must not overtake a scalar load of the same memory.
            *latest = later(*latest, self.scores.get(MUTABLE_SCALAR));
            let is_system_store = instruction.note == Note::Volatile && !info.is(Flags::ATOMIC);
            if is_system_store && self.target.supports(Features::SPLIT_COUNTERS) {
                drained = Counters::all();
            }
        }
        let may_access_lds =
            matches!(info.unit, Unit::Ds | Unit::Flat) && info.is(Flags::LOAD | Flags::STORE);
        if may_access_lds || drained.contains(Counters::LDS) {
            *latest = later(*latest, self.scores.get(LDS_CONTENTS));
        }
        for kind in ScalarBitSet(drained.bits()).iter() {
            *latest = later(*latest, self.scores.get(KINDS + usize::from(kind)));
        }
    }

    /// Whether the operations with these numbers are all known to be complete.
    fn is_complete(&self, scores: Scores) -> bool {
        let is_in_flight: [bool; 4] = std::array::from_fn(|counter| scores[counter] > self.complete[counter]);
        is_in_flight == [false; 4]
    }

    /// Whether an operation that completes out of order may be in flight on `counter`.
    fn is_unordered(&self, counter: usize) -> bool {
        self.scores.get(UNORDERED)[counter] > self.complete[counter]
            || !self.is_complete(self.scores.get(FLAT))
    }

    /// Waits until the operations with these numbers are complete.
    #[inline]
    fn wait_for(&mut self, latest: Scores, out: &mut Vec<Inst>) {
        if !self.is_complete(latest) {
            self.insert_wait(latest, out);
        }
    }

    #[inline(never)]
    fn insert_wait(&mut self, latest: Scores, out: &mut Vec<Inst>) {
        let mut wait = Wait::NONE;
        for (at, counter) in Counter::ALL.into_iter().enumerate() {
            if latest[at] > self.complete[at] {
                let distance = if self.is_unordered(at) { 0 } else { self.issued[at] - latest[at] };
                let loosest = u32::from(self.target.counter_limit(counter)) - 1;
                wait.require(counter, distance.min(loosest) as u8);
            }
        }
        wait.instructions(self.target, |inst| out.push(inst));
        self.retire(wait);
    }

    /// Marks as complete the operations that `wait` proves to be.
    fn retire(&mut self, wait: Wait) {
        for (at, counter) in Counter::ALL.into_iter().enumerate() {
            if let Some(bound) = wait.get(counter)
                && (bound == 0 || !self.is_unordered(at))
            {
                self.complete[at] = self.complete[at].max(self.issued[at].saturating_sub(bound.into()));
            }
        }
    }
}
