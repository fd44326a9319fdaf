//! Waits for memory operations, as late and as loosely as is correct.
//!
//! The hardware counts operations in flight, and `s_waitcnt` stalls until a counter has fallen to a bound. This
//! pass numbers the operations on each counter, and stamps every register with the number of the last one that
//! writes it. If operations complete in order, a register is ready once no more are in flight than were issued
//! after its own. Between blocks the stamps become such distances, and the least over all paths holds.
//!
//! Besides registers, each kind of operation has a stamp, which is what an [`Inst::drain`] waits for. The pass
//! removes those requests.

use wavelift_isa::{
    Counter, Counters, Features, Flags, Format, Generation, Hazards, Inst, Opcode, Reg, Target, Unit, Wait,
};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

use crate::flow::{self, Guard};

/// The first of four slots, one for each kind of operation that can be drained.
const KINDS: usize = Reg::SLOTS;
/// The slot for scalar loads of memory that the kernel may write.
const MUTABLE_SCALAR: usize = KINDS + 4;
/// The slot for operations that complete in any order, and so make every wait on their counter one for zero.
const UNORDERED: usize = MUTABLE_SCALAR + 1;
/// The slot for volatile accesses, which the very next instruction waits for.
const VOLATILE: usize = UNORDERED + 1;
const SLOTS: usize = VOLATILE + 1;

/// No counter can be told to leave more than this many operations in flight.
const MAX_DISTANCE: u32 = 63;

/// Inserts the waits that `kernel` needs.
pub fn waits(kernel: &mut Kernel, target: Target) {
    let mut scoreboard = Scoreboard {
        target,
        loop_ends: innermost_loops(kernel),
        issued: [0; 4],
        complete: [0; 4],
        stamps: [[0; 4]; SLOTS],
        stamped: [0; _],
        has_drains: false,
    };
    flow::run(kernel, &mut scoreboard);
    for block in kernel.blocks.iter_mut().filter(|_| scoreboard.has_drains) {
        block.insts.retain(|instruction| instruction.inst.opcode != Opcode::Drain);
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
    loop_ends: Vec<u32>,
    /// For each counter, the number of the latest operation. Numbers only grow, so stamps need no clearing.
    issued: [u32; 4],
    /// For each counter, the number up to which operations are known to be complete.
    complete: [u32; 4],
    /// For each slot and counter, the number of the latest operation that concerns it.
    stamps: [[u32; 4]; SLOTS],
    /// A bit for each slot that was stamped in this block.
    stamped: [u64; SLOTS.div_ceil(64)],
    has_drains: bool,
}

impl Guard for Scoreboard {
    /// Sorted, with one entry for a slot and counter.
    type State = Vec<Pending>;

    fn enter(&mut self, state: &Vec<Pending>) {
        self.complete = self.issued;
        self.stamped = [0; _];
        for pending in state {
            let counter = usize::from(pending.counter);
            self.issued[counter] = self.complete[counter] + MAX_DISTANCE + 1;
            self.stamp(pending.slot.into(), counter, pending.distance.into());
        }
    }

    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>) {
        if self.issued != self.complete {
            let mut latest = self.latest_in_registers(&instruction.inst);
            self.add_ordering(instruction, &mut latest);
            self.wait_for(latest, out);
        }
    }

    fn record(&mut self, instruction: &Instruction) {
        let inst = &instruction.inst;
        let info = instruction.inst.opcode.info();
        let only_stores = || info.is(Flags::STORE) && inst.written().next().is_none();
        let kind = || if only_stores() { Counter::Store } else { Counter::Load };
        match info.unit {
            Unit::Valu | Unit::Trans | Unit::Matrix | Unit::Branch => {}
            Unit::Smem => {
                let counter = self.issue(Counter::Scalar, instruction, false);
                if instruction.note != Note::Invariant {
                    self.stamp(MUTABLE_SCALAR, counter, 0);
                }
            }
            Unit::Ds => _ = self.issue(Counter::Lds, instruction, true),
            Unit::Vmem if info.is(Flags::LOAD | Flags::STORE) => _ = self.issue(kind(), instruction, true),
            Unit::Flat => {
                let is_ordered = self.target.generation() > Generation::Gfx9;
                self.issue(kind(), instruction, is_ordered);
                self.issue(Counter::Lds, instruction, is_ordered);
            }
            _ => match inst.opcode {
                Opcode::BufferWbl2 | Opcode::GlobalWb | Opcode::GlobalWbinv => {
                    _ = self.issue(Counter::Store, instruction, false)
                }
                Opcode::SSendmsg | Opcode::SSendmsgRtnB32 | Opcode::SSendmsgRtnB64 => {
                    self.issue(Counter::Scalar, instruction, false);
                }
                Opcode::Drain => self.has_drains = true,
                // An invalidation may count too. Leaving it out only makes later waits stricter than they need be.
                _ => Wait::of(inst, self.target).into_iter().for_each(|wait| self.retire(wait)),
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
        let known = state.len();
        let mut grew = false;
        for slot in self.stamped_slots() {
            for counter in (0..4).filter(|&counter| self.stamps[slot][counter] > self.complete[counter]) {
                let distance = (self.issued[counter] - self.stamps[slot][counter]).min(MAX_DISTANCE) as u8;
                let new = Pending { slot: slot as u16, counter: counter as u8, distance };
                match state[..known]
                    .binary_search_by_key(&(new.slot, new.counter), |old| (old.slot, old.counter))
                {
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

fn later(a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
    std::array::from_fn(|counter| a[counter].max(b[counter]))
}

impl Scoreboard {
    fn stamp(&mut self, slot: usize, counter: usize, distance: u32) {
        self.stamps[slot][counter] = self.issued[counter] - distance;
        self.stamped[slot / 64] |= 1 << (slot % 64);
    }

    fn stamped_slots(&self) -> impl Iterator<Item = usize> {
        self.stamped.iter().enumerate().flat_map(|(word, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * word + rest.trailing_zeros() as usize)
        })
    }

    /// Counts `instruction` as an operation of this `kind`, and returns the counter that it went to.
    fn issue(&mut self, kind: Counter, instruction: &Instruction, is_ordered: bool) -> usize {
        let counter = self.target.counter(kind) as usize;
        self.issued[counter] += 1;
        let marks = [
            (KINDS + kind as usize, true),
            (UNORDERED, !is_ordered),
            (VOLATILE, instruction.note == Note::Volatile),
        ];
        let marks = marks.into_iter().filter_map(|(slot, applies)| applies.then_some(slot));
        for slot in instruction.inst.written().flat_map(Reg::slots).chain(marks) {
            self.stamp(slot, counter, 0);
        }
        counter
    }

    /// For each counter, the latest operation that writes a register which `inst` reads or writes.
    fn latest_in_registers(&self, inst: &Inst) -> [u32; 4] {
        let latest_in = |mut latest, reg: Reg| {
            reg.for_each_slot(|slot| latest = later(latest, self.stamps[slot]));
            latest
        };
        let mut overwritten = inst.written().fold([0; 4], latest_in);
        let load = Counter::Load as usize;
        if inst.opcode.info().unit == Unit::Vmem
            && self.target.supports(Features::ORDERED_LOAD_WRITES)
            && !self.is_unordered(load)
        {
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
    fn add_ordering(&self, instruction: &Instruction, latest: &mut [u32; 4]) {
        let inst = &instruction.inst;
        let info = instruction.inst.opcode.info();
        *latest = later(*latest, self.stamps[VOLATILE]);
        let drained = match inst.opcode {
            Opcode::Drain => Counters::from_bits_truncate(inst.mods.imm),
            Opcode::SBarrier if self.target.suffers(Hazards::DRAIN_BEFORE_BARRIER) => Counters::all(),
            _ if info.is(Flags::STORE) && info.is_vmem() && info.format != Format::Scratch => {
                *latest = later(*latest, self.stamps[MUTABLE_SCALAR]);
                let is_system_store = instruction.note == Note::Volatile && !info.is(Flags::ATOMIC);
                if is_system_store && self.target.supports(Features::SPLIT_COUNTERS) {
                    Counters::all()
                } else {
                    return;
                }
            }
            _ => return,
        };
        for kind in (0..4).filter(|kind| drained.bits() >> kind & 1 == 1) {
            *latest = later(*latest, self.stamps[KINDS + kind]);
        }
    }

    fn is_unordered(&self, counter: usize) -> bool {
        self.stamps[UNORDERED][counter] > self.complete[counter]
    }

    /// Waits until the operations with these numbers are complete.
    fn wait_for(&mut self, latest: [u32; 4], out: &mut Vec<Inst>) {
        if latest.iter().zip(self.complete).fold(false, |any, (&latest, complete)| any | (latest > complete))
        {
            self.stall(latest, out);
        }
    }

    fn stall(&mut self, latest: [u32; 4], out: &mut Vec<Inst>) {
        let mut wait = Wait::NONE;
        for (at, counter) in
            Counter::ALL.into_iter().enumerate().filter(|&(at, _)| latest[at] > self.complete[at])
        {
            let distance = if self.is_unordered(at) { 0 } else { self.issued[at] - latest[at] };
            wait.require(counter, distance.min(u32::from(self.target.counter_limit(counter)) - 1) as u8);
        }
        wait.instructions(self.target, |inst| out.push(inst));
        self.retire(wait);
    }

    fn retire(&mut self, wait: Wait) {
        for (at, counter) in Counter::ALL.into_iter().enumerate() {
            if let Some(bound) = wait.get(counter).filter(|&bound| bound == 0 || !self.is_unordered(at)) {
                self.complete[at] = self.complete[at].max(self.issued[at].saturating_sub(bound.into()));
            }
        }
    }
}
