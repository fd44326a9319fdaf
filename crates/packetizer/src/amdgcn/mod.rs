//! Joins independent vector instructions in pairs: dual issue (VOPD) on RDNA, and packed arithmetic on CDNA.
//!
//! Needs registers allocated and encodings shrunk, and no waits yet. The search is greedy. Each instruction looks a
//! short way ahead for a partner, across arithmetic only. One of the two then moves next to the other, if it has no
//! dependence on what lies between. The scheduler has interleaved independent work and the allocator has picked
//! suitable registers, so a partner is usually near.

mod dual;
mod footprint;
mod packed;

use wavelift_isa::{Flags, Hazards, Inst, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel, Note};

use footprint::Footprint;

/// How many instructions apart the two may be.
const WINDOW: usize = 16;

/// A way for two instructions to take one issue slot.
trait Pairing {
    /// What the search needs to know about an instruction that could be half of a pair.
    type Half: Copy;

    /// `None` if `inst` can be part of no pair.
    fn half(&self, inst: &Inst) -> Option<Self::Half>;

    /// A quick test that two must pass before anything else is found out about them.
    fn may_join(&self, first: Self::Half, second: Self::Half) -> bool;

    /// What takes the place of two instructions: one, or two that belong together. The second does not need the
    /// first's result, but may overwrite one of its sources.
    fn join(&self, first: (&Inst, Self::Half), second: (&Inst, Self::Half)) -> Option<(Inst, Option<Inst>)>;
}

/// Forms the pairs of `kernel`.
pub fn pair(kernel: &mut Kernel, target: Target) {
    let blocks = kernel.blocks.iter_mut().map(|block| &mut block.insts);
    if target.has_dual_issue() {
        let mut search = Search::new(dual::Dual(target), target);
        // The nops between DPP and a pair that reads its result would cost far more than pairs gain.
        let needs_nops = |insts: &[Instruction]| {
            target.suffers(Hazards::VOPD_AFTER_DPP) && insts.iter().any(|other| other.inst.encoding.is_dpp())
        };
        for insts in blocks {
            if !needs_nops(insts) {
                search.run(insts);
            }
        }
    } else if target.has(wavelift_isa::Opcode::VPkFmaF32) {
        // Plain arithmetic runs in the shadow of a matrix instruction, and packed arithmetic does not.
        let has_matrix =
            |insts: &[Instruction]| insts.iter().any(|other| other.inst.opcode.info().is(Flags::MFMA));
        let mut search = Search::new(packed::Packed(target), target);
        for insts in blocks {
            if !has_matrix(insts) {
                search.run(insts);
            }
        }
    }
}

/// Which instruction of a pair moves next to the other.
#[derive(Clone, Copy)]
enum Motion {
    HoistSecond,
    SinkFirst,
}

/// One instruction of a run of arithmetic.
#[derive(Clone, Copy)]
struct Entry<H> {
    /// `None` once it is part of a pair, or if it never can be.
    half: Option<H>,
    fate: Fate,
}

/// What becomes of an instruction once its run is done. Until then, two that merge into one stay as they are, since
/// their registers tell what may move past them.
#[derive(Clone, Copy)]
enum Fate {
    Stays,
    /// It is replaced by this element of [`Search::merged`].
    Becomes(u32),
    /// It is deleted, because its partner does the work of both.
    Absorbed,
}

/// The search for pairs. It keeps its buffers from one block to the next.
struct Search<P: Pairing> {
    pairing: P,
    entries: Vec<Entry<P::Half>>,
    /// The instructions that each do the work of two in this run.
    merged: Vec<Inst>,
    target: Target,
}

impl<P: Pairing> Search<P> {
    fn new(pairing: P, target: Target) -> Self {
        Self { pairing, entries: Vec::with_capacity(64), merged: Vec::new(), target }
    }

    /// Forms the pairs of one block.
    fn run(&mut self, insts: &mut Vec<Instruction>) {
        let mut start = 0;
        let mut absorbed = Vec::new();
        let exec = self.target.exec();
        let is_arithmetic = |Instruction { inst, note, .. }: &Instruction| {
            let info = inst.opcode.info();
            matches!(info.unit, Unit::Valu | Unit::Trans | Unit::Salu)
                && *note != Note::Verbatim
                && !info.is(Flags::EFFECTS)
                && !inst.writes(exec)
        };
        for run in insts.split_mut(|instruction| !is_arithmetic(instruction)) {
            if run.len() > 1 {
                self.pair_within(run);
            }
            if !self.merged.is_empty() {
                for (index, entry) in self.entries.iter().enumerate() {
                    match entry.fate {
                        Fate::Stays => {}
                        Fate::Becomes(merged) => run[index].inst = self.merged[merged as usize],
                        Fate::Absorbed => absorbed.push(start + index),
                    }
                }
                self.merged.clear();
            }
            start += run.len() + 1;
        }
        if !absorbed.is_empty() {
            let mut absorbed = absorbed.into_iter().peekable();
            let mut index = 0;
            insts.retain(|_| {
                let is_absorbed = absorbed.next_if_eq(&index).is_some();
                index += 1;
                !is_absorbed
            });
        }
    }

    /// Forms the pairs of one run of arithmetic.
    fn pair_within(&mut self, run: &mut [Instruction]) {
        self.entries.clear();
        let entry = |Instruction { inst, .. }: &Instruction| Entry {
            half: self.pairing.half(inst),
            fate: Fate::Stays,
        };
        self.entries.extend(run.iter().map(entry));
        let mut first = 0;
        while first < run.len() {
            // If the instruction has sunk to its partner, another stands in its place.
            if !self.pair_with_later(run, first) {
                first += 1;
            }
        }
    }

    /// Pairs the instruction at `first` with the nearest later one that will do, and tells whether there was one.
    fn pair_with_later(&mut self, run: &mut [Instruction], first: usize) -> bool {
        let Some(own) = self.entries[first].half else { return false };
        let early = &run[first].inst;
        // A half has just one result.
        let Some(result) = early.defs[0].reg() else { return false };
        // What lies between the two, gathered only as far as a likely partner asks for it.
        let mut passed = Footprint::default();
        let mut gathered = first + 1;
        let window = &self.entries[first + 1..run.len().min(first + WINDOW)];
        for (second, entry) in (first + 1..).zip(window) {
            let Some(other) = entry.half else { continue };
            let late = &run[second].inst;
            // A pair reads before it writes, so the later may overwrite a source of the earlier.
            if !self.pairing.may_join(own, other) || late.reads(result) || late.writes(result) {
                continue;
            }
            for between in &run[gathered..second] {
                passed.add(&between.inst);
            }
            gathered = second;
            let motion = if second == first + 1 || !passed.conflicts(late) {
                Motion::HoistSecond
            } else if !passed.conflicts(early) {
                Motion::SinkFirst
            } else {
                continue;
            };
            if let Some(joined) = self.pairing.join((early, own), (late, other)) {
                self.bring_together(run, first, second, motion, joined);
                return true;
            }
        }
        false
    }

    /// Makes `first` and `second` neighbours, and replaces them by `x` and `y`.
    fn bring_together(
        &mut self,
        run: &mut [Instruction],
        first: usize,
        second: usize,
        motion: Motion,
        (x, y): (Inst, Option<Inst>),
    ) {
        let at = match motion {
            Motion::HoistSecond => {
                run[first + 1..=second].rotate_right(1);
                self.entries[first + 1..=second].rotate_right(1);
                first
            }
            Motion::SinkFirst => {
                run[first..second].rotate_left(1);
                self.entries[first..second].rotate_left(1);
                second - 1
            }
        };
        self.entries[at].half = None;
        self.entries[at + 1].half = None;
        if let Some(y) = y {
            run[at].inst = x;
            run[at + 1].inst = y;
        } else {
            self.entries[at].fate = Fate::Becomes(self.merged.len() as u32);
            self.entries[at + 1].fate = Fate::Absorbed;
            self.merged.push(x);
        }
    }
}
