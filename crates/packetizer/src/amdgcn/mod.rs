//! Joins independent vector instructions in pairs: VOPD on RDNA, packed arithmetic on CDNA.
//!
//! Needs registers allocated and encodings shrunk, and no waits yet. Each instruction looks a short way
//! ahead for a partner, across arithmetic only, and one of the two moves next to the other. The scheduler has
//! interleaved independent work and the allocator has picked suitable registers, so one is usually near.

mod dual;
mod packed;

use std::ops::BitOrAssign;

use wavelift_isa::{Encoding, File, Flags, Hazards, Inst, Operand, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel};

/// How many instructions apart the two may be.
const REACH: usize = 16;

/// A way for two instructions to take one issue slot.
trait Pairing {
    /// What the search needs to know about an instruction that could be half of a pair.
    type Half: Copy;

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
            target.suffers(Hazards::VOPD_AFTER_DPP)
                && insts.iter().any(|other| other.inst.encoding == Encoding::Dpp)
        };
        blocks.filter(|insts| !needs_nops(insts)).for_each(|insts| search.run(insts));
    } else if target.has(wavelift_isa::Opcode::VPkFmaF32) {
        // Plain arithmetic runs in the shadow of a matrix instruction, and packed arithmetic does not.
        let has_matrix =
            |insts: &[Instruction]| insts.iter().any(|other| other.inst.opcode.info().is(Flags::MFMA));
        let mut search = Search::new(packed::Packed(target), target);
        blocks.filter(|insts| !has_matrix(insts)).for_each(|insts| search.run(insts));
    }
}

/// A set of registers. An AGPR shares its bit with a VGPR, which can only make two sets meet needlessly.
#[derive(Clone, Copy, Default)]
struct Registers([u64; 8]);

impl Registers {
    fn add(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.reg()) {
            let first = usize::from(reg.index) + if reg.file == File::Scalar { 0 } else { 256 };
            self.0[first / 64 % 8] |= 1 << (first % 64);
            for bit in first + 1..first + usize::from(reg.count) {
                self.0[bit / 64 % 8] |= 1 << (bit % 64);
            }
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }
}

/// What some instructions read and write.
#[derive(Clone, Copy, Default)]
struct Footprint {
    touched: Registers,
    written: Registers,
}

impl Footprint {
    fn of(inst: &Inst) -> Self {
        let mut this = Self::default();
        this.written.add(&inst.defs);
        this.touched = this.written;
        this.touched.add(&inst.srcs);
        this
    }

    fn conflicts(&self, other: &Self) -> bool {
        self.written.meets(&other.touched) || other.written.meets(&self.touched)
    }
}

impl BitOrAssign<&Footprint> for Footprint {
    fn bitor_assign(&mut self, other: &Self) {
        for (own, more) in [(&mut self.touched, &other.touched), (&mut self.written, &other.written)] {
            own.0.iter_mut().zip(more.0).for_each(|(bits, more)| *bits |= more);
        }
    }
}

/// One instruction of a run of arithmetic.
#[derive(Clone, Copy)]
struct Entry<H> {
    /// `None` once it is part of a pair, or if it never can be.
    half: Option<H>,
    /// Whether its partner does its work.
    is_absorbed: bool,
}

struct Search<P: Pairing> {
    pairing: P,
    entries: Vec<Entry<P::Half>>,
    /// The footprints of a stretch of the entries, from `first_measured` on. Few are ever needed.
    footprints: Vec<Footprint>,
    first_measured: usize,
    target: Target,
}

impl<P: Pairing> Search<P> {
    fn new(pairing: P, target: Target) -> Self {
        Self { pairing, entries: Vec::new(), footprints: Vec::new(), first_measured: 0, target }
    }

    fn run(&mut self, insts: &mut Vec<Instruction>) {
        let mut start = 0;
        let mut absorbed = Vec::new();
        let exec = self.target.exec();
        let is_arithmetic = |Instruction { inst, .. }: &Instruction| {
            let info = inst.opcode.info();
            matches!(info.unit, Unit::Valu | Unit::Trans | Unit::Salu)
                && !info.is(Flags::EFFECTS)
                && !inst.writes(exec)
        };
        for run in insts.split_mut(|instruction| !is_arithmetic(instruction)) {
            if self.pair_within(run) {
                absorbed.extend(
                    (start..).zip(&self.entries).filter(|(_, entry)| entry.is_absorbed).map(|(at, _)| at),
                );
            }
            start += run.len() + 1;
        }
        if !absorbed.is_empty() {
            let mut absorbed = absorbed.into_iter().peekable();
            let mut places = 0..;
            insts.retain(|_| absorbed.next_if_eq(&places.next().unwrap_or_default()).is_none());
        }
    }

    /// Tells whether there was anything to try.
    fn pair_within(&mut self, run: &mut [Instruction]) -> bool {
        if run.len() < 2 {
            return false;
        }
        self.entries.clear();
        let entry = |Instruction { inst, .. }: &Instruction| Entry {
            half: self.pairing.half(inst),
            is_absorbed: false,
        };
        self.entries.extend(run.iter().map(entry));
        self.footprints.clear();
        self.first_measured = 0;
        let mut first = 0;
        while first < run.len() {
            // If the instruction has sunk to its partner, another now stands in its place.
            if self.find_partner(run, first).is_none() {
                first += 1;
            }
        }
        true
    }

    fn find_partner(&mut self, run: &mut [Instruction], first: usize) -> Option<()> {
        let own = self.entries[first].half?;
        // What lies between the two, gathered only as far as a likely partner asks for it.
        let mut passed = Footprint::default();
        let mut gathered = 1;
        for second in first + 1..run.len().min(first + REACH) {
            let half = self.entries[second].half.filter(|&other| self.pairing.may_join(own, other));
            let Some(other) = half else { continue };
            let footprints = self.measure(run, first, second);
            let early = &footprints[0];
            let late = &footprints[second - first];
            // A pair reads before it writes, so the later may overwrite a source of the earlier.
            if early.written.meets(&late.touched) {
                continue;
            }
            footprints[gathered..second - first].iter().for_each(|between| passed |= between);
            gathered = second - first;
            let rises = !late.conflicts(&passed);
            if (rises || !early.conflicts(&passed))
                && let Some(joined) = self.pairing.join((&run[first].inst, own), (&run[second].inst, other))
            {
                self.bring_together(run, first, second, rises, joined);
                return Some(());
            }
        }
        None
    }

    /// The footprints from `first` to `last`.
    fn measure(&mut self, run: &[Instruction], first: usize, last: usize) -> &mut [Footprint] {
        let mut end = self.first_measured + self.footprints.len();
        if end <= first {
            self.footprints.clear();
            self.first_measured = first;
            end = first;
        }
        self.footprints.extend(run[..=last].iter().skip(end).map(|other| Footprint::of(&other.inst)));
        &mut self.footprints[first - self.first_measured..=last - self.first_measured]
    }

    fn bring_together(
        &mut self,
        run: &mut [Instruction],
        first: usize,
        second: usize,
        rises: bool,
        (x, y): (Inst, Option<Inst>),
    ) {
        let footprints = &mut self.footprints[first - self.first_measured..=second - self.first_measured];
        let distance = second - first;
        let at = if rises {
            run[first + 1..=second].rotate_right(1);
            self.entries[first + 1..=second].rotate_right(1);
            footprints[1..].rotate_right(1);
            first
        } else {
            run[first..second].rotate_left(1);
            self.entries[first..second].rotate_left(1);
            footprints[..distance].rotate_left(1);
            second - 1
        };
        // The two may have changed places, so each stands for both from now on.
        let mut both = footprints[at - first];
        both |= &footprints[at - first + 1];
        footprints[at - first..][..2].fill(both);
        self.entries[at] = Entry { half: None, is_absorbed: false };
        self.entries[at + 1] = Entry { half: None, is_absorbed: y.is_none() };
        run[at].inst = x;
        run[at + 1].inst = y.unwrap_or(x);
    }
}
