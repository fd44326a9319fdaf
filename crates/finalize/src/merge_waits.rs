//! Wait merging: a peephole pass that lets one wait do for several.
//!
//! A wait takes an issue slot even if it does not stall. So an earlier wait on the same counter, its *leader*, takes over
//! its work in two cases:
//!
//! - the loads were issued together and are used together, so that their data arrives nearly at once;
//! - by a rough clock, the data has arrived before the leader is over, or before the matrix pipe runs dry there.
//!
//! The pass runs after wait-count insertion, within each block. Waiting for more, or sooner, is always correct.

use wavelift_isa::{Counter, Flags, Inst, Target, Unit, Wait};
use wavelift_mir::program::{Instruction, Kernel};

/// How many instructions apart two loads may be issued, and still count as together.
const BURST: usize = 7;
/// How many instructions apart two waits may be, and still count as together.
const GAP: usize = 5;

/// The cycles that it takes to issue an access, and until one to LDS or to device memory is complete.
const ACCESS_CYCLES: u32 = 4;
const LDS_CYCLES: u32 = 40;
const MEMORY_CYCLES: u32 = 240;
/// Device memory may take much longer, so its clock is trusted only for accesses that are at most this far apart.
const MEMORY_SPREAD: u32 = 128;

/// An access that a counter counts.
#[derive(Clone, Copy)]
struct Access {
    position: usize,
    /// When it is expected to be complete.
    done: u32,
}

/// The latest wait on one counter that was kept.
#[derive(Clone, Copy)]
struct Leader {
    position: usize,
    /// The latest access that it waited for before any merging.
    awaited: Option<Access>,
    /// How many accesses the counter had counted by then.
    counted: usize,
    /// Until when it could last at no cost.
    idle_until: u32,
    /// Where the latest wait that it stands for was, if nothing but arithmetic has followed.
    latest: Option<usize>,
}

/// Merges the waits of `kernel`.
pub fn merge_waits(kernel: &mut Kernel, target: Target) {
    let mut merger =
        Merger { target, accesses: Default::default(), leaders: [None; 4], now: 0, pipe_free: 0 };
    for block in &mut kernel.blocks {
        merger.merge_in(&mut block.insts);
    }
}

struct Merger {
    target: Target,
    /// For each counter, what the block has issued so far. Positions count the instructions that are kept.
    accesses: [Vec<Access>; 4],
    leaders: [Option<Leader>; 4],
    now: u32,
    /// When the matrix pipe will have done its work.
    pipe_free: u32,
}

impl Merger {
    /// Compacts `insts` in place.
    fn merge_in(&mut self, insts: &mut Vec<Instruction>) {
        self.forget();
        self.now = 0;
        self.pipe_free = 0;
        let mut kept = 0;
        for index in 0..insts.len() {
            let inst = &insts[index].inst;
            let info = inst.opcode.info();
            match info.unit {
                Unit::Valu | Unit::Trans => self.now += 1,
                Unit::Matrix => {
                    self.now = self.now.max(self.pipe_free) + 1;
                    self.pipe_free = self.now + info.pipe_cycles(self.target);
                }
                _ => match Wait::of(inst, self.target) {
                    Some(wait) if self.merge(wait, &mut insts[..kept]) => continue,
                    Some(wait) => self.lead(wait, kept),
                    None => self.issue(&insts[index].inst, kept),
                },
            }
            if kept != index {
                insts[kept] = insts[index];
            }
            kept += 1;
        }
        insts.truncate(kept);
    }

    fn forget(&mut self) {
        self.leaders = [None; 4];
        self.accesses.iter_mut().for_each(Vec::clear);
    }

    /// Takes note of an instruction that is neither a wait nor vector arithmetic.
    fn issue(&mut self, inst: &Inst, position: usize) {
        let info = inst.opcode.info();
        let loads = inst.written().next().is_some() || info.is(Flags::TO_LDS);
        let (kind, cycles) = match info.unit {
            Unit::Salu if !info.is(Flags::EFFECTS) => return self.now += 1,
            Unit::Ds => (Counter::Lds, LDS_CYCLES),
            Unit::Smem => (Counter::Scalar, MEMORY_CYCLES),
            Unit::Vmem | Unit::Flat if loads => (Counter::Load, MEMORY_CYCLES),
            Unit::Vmem | Unit::Flat => (Counter::Store, MEMORY_CYCLES),
            _ => return self.leaders = [None; 4],
        };
        self.now += ACCESS_CYCLES;
        self.accesses[self.target.counter(kind) as usize].push(Access { position, done: self.now + cycles });
        // A wait can move up past an access only if it is certain which counter counts that.
        let is_plain =
            info.unit == Unit::Ds || info.unit == Unit::Vmem && info.is(Flags::LOAD | Flags::STORE);
        if !is_plain {
            self.leaders = [None; 4];
        }
        for leader in self.leaders.iter_mut().flatten() {
            leader.latest = None;
        }
    }

    /// The latest access that a wait for `count` covers, if it is in this block.
    fn awaited(&self, counter: Counter, count: u8) -> Option<Access> {
        self.accesses[counter as usize].iter().rev().nth(count.into()).copied()
    }

    /// Makes the wait at `position` the leader of its counters.
    fn lead(&mut self, wait: Wait, position: usize) {
        let done = bounds(wait).filter_map(|(counter, count)| Some(self.awaited(counter, count)?.done));
        self.now = done.fold(self.now + 1, u32::max);
        for (counter, count) in bounds(wait) {
            self.leaders[counter as usize] = Some(Leader {
                position,
                awaited: self.awaited(counter, count),
                counted: self.accesses[counter as usize].len(),
                idle_until: self.now.max(self.pipe_free),
                latest: Some(position),
            });
        }
    }

    /// Hands `wait`, which follows `earlier`, to the leaders there. Tells whether they have taken all of it.
    fn merge(&mut self, wait: Wait, earlier: &mut [Instruction]) -> bool {
        let position = earlier.len();
        let pays = |(counter, count)| self.count_at_leader(counter, count, position).is_some();
        if wait == Wait::NONE || !bounds(wait).all(pays) {
            return false;
        }
        bounds(wait).all(|(counter, count)| {
            let count = self.count_at_leader(counter, count, position);
            let Some((leader, count)) = self.leaders[counter as usize].as_mut().zip(count) else {
                return false;
            };
            leader.latest = leader.latest.and(Some(position));
            tighten(&mut earlier[leader.position].inst, counter, count, self.target)
        })
    }

    /// What the leader must wait for in place of a wait for `count` at `position`, if that pays.
    fn count_at_leader(&self, counter: Counter, count: u8, position: usize) -> Option<u8> {
        let leader = self.leaders[counter as usize]?;
        let first = leader.awaited?;
        let second = self.awaited(counter, count)?;
        let is_together = second.position <= first.position + BURST
            && leader.latest.is_some_and(|latest| position - latest <= GAP);
        let has_arrived = second.done <= leader.idle_until
            && (counter == Counter::Lds || second.done <= first.done + MEMORY_SPREAD);
        let issued_since = self.accesses[counter as usize].len() - leader.counted;
        count.checked_sub(u8::try_from(issued_since).ok()?).filter(|_| is_together || has_arrived)
    }
}

/// The counters that `wait` bounds, each with its bound.
fn bounds(wait: Wait) -> impl Iterator<Item = (Counter, u8)> {
    Counter::ALL.into_iter().filter_map(move |counter| Some((counter, wait.get(counter)?)))
}

/// Makes the wait `leader` bound `counter` by `count` too, if that stays one instruction.
fn tighten(leader: &mut Inst, counter: Counter, count: u8, target: Target) -> bool {
    let Some(mut wait) = Wait::of(leader, target) else { return false };
    wait.require(counter, count);
    let mut merged = *leader;
    let mut instructions = 0;
    wait.instructions(target, |inst| {
        merged = inst;
        instructions += 1;
    });
    if instructions == 1 {
        *leader = merged;
    }
    instructions == 1
}
