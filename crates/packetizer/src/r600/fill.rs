//! Fills one bundle from the ready list, and tracks the hardware state that lasts for a *clause*: a run of bundles
//! that issues without a break.
//!
//! - The results of the previous bundle are forwarded as `PV` and `PS`, and need no read port.
//! - The address register AR holds the index for relative addressing. `MOVA_INT` loads it for later bundles.
//! - An LDS read puts its result on a queue, from which the next bundle pops it.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_isa::r600::{AluOp, Channel, Slot, Slots, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{Inst, Issue, Op, Operand, Src, Starts};

use super::bundle::{Bundle, Demand, MAX_SLOTS};
use super::ports::{Read, Reads};
use super::{Packetizer, Rank};
use crate::dfa::State;

/// After so many candidates whose operands do not fit, a bundle is left as it is.
const MISFIT_LIMIT: u32 = 12;

/// The most words in a bundle.
const BUNDLE_WORDS: usize = MAX_SLOTS + limits::LITERALS / 2;

/// What is to happen to the clause after the current bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClauseEnd {
    /// It may go on.
    Later,
    /// It ends, so nothing may be left on the LDS queue.
    Now,
}

/// What the hardware remembers from one bundle of a clause to the next.
#[derive(Default)]
pub(super) struct Clause {
    words: usize,
    /// The registers that the previous bundle wrote, and their slots.
    results: SmallVec<[(VReg, Slot); MAX_SLOTS]>,
    /// What AR holds.
    index: Option<Src>,
    /// Whether the previous bundle loaded AR, so that nothing has had a chance to use it.
    index_is_new: bool,
    /// Whether this clause has loaded AR.
    uses_index: bool,
    /// The instruction that must take the previous bundle's result off the LDS queue.
    pop: Option<Inst>,
}

impl Clause {
    pub fn owes_pop(&self) -> bool {
        self.pop.is_some()
    }
}

/// The bundle being filled.
struct OpenBundle {
    bundle: Bundle,
    insts: SmallVec<[Inst; MAX_SLOTS]>,
    end: ClauseEnd,
    /// Whether an instruction here loads AR, and whether one uses it. Never both.
    loads_index: bool,
    uses_index: bool,
    /// How many candidates had a slot, but found no room for their operands.
    misfits: u32,
}

impl Packetizer<'_> {
    /// Issues one bundle, if anything can go, and tells whether that or another try can make progress.
    pub(super) fn fill_bundle(&mut self, end: ClauseEnd) -> bool {
        let is_long = self.clause.words + 2 * BUNDLE_WORDS > limits::ALU_CLAUSE_WORDS;
        if is_long && !self.clause.owes_pop() {
            self.clause = Clause::default();
        }
        let mut open = OpenBundle {
            bundle: Bundle::new(self.chip),
            insts: SmallVec::new(),
            end: if is_long && self.clause.owes_pop() { ClauseEnd::Now } else { end },
            loads_index: false,
            uses_index: false,
            misfits: 0,
        };
        if let Some(pop) = self.clause.pop.take() {
            let is_added = self.add(&mut open, &pop);
            debug_assert!(is_added, "an empty bundle takes any instruction");
        }
        // An anti-dependence has no latency, so issuing a read may make a write ready for the same bundle.
        while self.offer_ready(&mut open) {}
        if open.insts.is_empty() {
            return std::mem::take(&mut self.clause.index_is_new);
        }
        self.finish(open);
        true
    }

    /// Offers each ready instruction to the bundle, and tells whether there are new ones to offer.
    fn offer_ready(&mut self, open: &mut OpenBundle) -> bool {
        let mut position = 0;
        while let Some(&candidate) = self.ready.get(position) {
            let is_its_turn = self.progress[candidate.node as usize].earliest <= self.cycle
                && (candidate.rank != Rank::Last || self.is_last(candidate.node));
            if is_its_turn && self.offer(open, candidate.node) {
                self.ready.remove(position);
                self.issue(candidate.node);
                if open.bundle.is_full() {
                    return false;
                }
            } else if open.misfits == MISFIT_LIMIT {
                return false;
            } else {
                position += 1;
            }
        }
        let any_new = self.released.iter().any(|new| self.progress[new.node as usize].earliest <= self.cycle);
        any_new && self.advance_window()
    }

    /// Whether all else in the block is done once the current bundle is.
    fn is_last(&self, node: u32) -> bool {
        self.clause.pop.is_none() && (self.oldest..node).all(|other| self.progress[other as usize].issued)
    }

    /// Adds `node` to the bundle if it can go there. If it needs AR first, that may be loaded instead.
    fn offer(&mut self, open: &mut OpenBundle, node: u32) -> bool {
        let inst = &self.insts[node as usize];
        let op = inst.alu_op().expect("only ALU instructions are ready");
        let demand = self.demand(inst, op);
        let Some(state) = open.bundle.admit(demand) else { return false };
        if op.pushes_queue() && open.end == ClauseEnd::Now {
            return false;
        }
        if !self.can_afford(node, demand.channel) {
            return false;
        }
        if !inst.is_relative() && !op.pushes_queue() {
            return self.add_admitted(open, inst, op, demand, state);
        }
        let mut inst = *inst;
        if inst.is_relative() {
            let index = std::mem::replace(&mut inst.srcs[1], Src::ZERO);
            if open.loads_index || self.clause.index != Some(index) {
                let is_free = !open.loads_index && !open.uses_index && !self.clause.index_is_new;
                if is_free && self.add(open, &Inst::new(Op::Alu(AluOp::MovaInt), &[index], inst.loc)) {
                    open.loads_index = true;
                    self.clause.index = Some(index);
                    self.clause.uses_index = true;
                }
                return false;
            }
        }
        let result = if op.pushes_queue() { inst.def.take() } else { None };
        if !self.add(open, &inst) {
            return false;
        }
        open.uses_index |= inst.is_relative();
        if op.pushes_queue() {
            self.clause.pop = Some(Inst { def: result.into(), ..Inst::new(Op::Pop, &[], inst.loc) });
        }
        true
    }

    /// Adds `inst` if the automaton has a slot for it, and the bundle has ports and constants.
    fn add(&self, open: &mut OpenBundle, inst: &Inst) -> bool {
        let op = inst.alu_op().expect("only ALU instructions go into bundles");
        let demand = self.demand(inst, op);
        open.bundle.admit(demand).is_some_and(|state| self.add_admitted(open, inst, op, demand, state))
    }

    /// Adds `inst`, for which the automaton has a slot, if its operands fit. Sources are forwarded where they can be.
    fn add_admitted(
        &self,
        open: &mut OpenBundle,
        inst: &Inst,
        op: AluOp,
        demand: Demand,
        state: State,
    ) -> bool {
        let mut srcs = inst.srcs;
        let mut reads = Reads::default();
        let count = op.info().sources;
        for (src, read) in srcs.iter_mut().zip(&mut reads).take(count) {
            let result = |reg| self.clause.results.iter().find(|result| result.0 == reg);
            if let Some(&(_, slot)) = src.reg().and_then(result) {
                src.operand = Operand::Forwarded(slot);
            }
            *read = match src.reg() {
                Some(reg) => Read::Port(self.regs[reg].channel.unwrap_or(Channel::X), reg.index() as u32),
                None => Read::without_port(*src),
            };
        }
        match inst.op {
            Op::Pop => reads[0] = Read::Nothing,
            Op::ReadFrame(gpr) => {
                // Counting down from the top keeps these numbers apart from those of virtual registers.
                let register = !((u32::from(gpr.index) << 1) | u32::from(gpr.relative));
                reads[0] = Read::Port(gpr.channel, register);
            }
            _ => {}
        }
        let fits = open.bundle.add(state, demand, &srcs[..count], reads);
        if fits {
            open.insts.push(Inst { srcs, ..*inst });
        }
        open.misfits += u32::from(!fits);
        fits
    }

    /// Assigns slots and channels, and writes the bundle in the order of its slots.
    fn finish(&mut self, open: OpenBundle) {
        let is_barrier = open.insts[0].op == Op::Alu(AluOp::GroupBarrier);
        let is_first = self.clause.words == 0 || (is_barrier && self.clause.uses_index);
        let mut starts = if is_first { Starts::Clause } else { Starts::Bundle };
        let assignments = open.bundle.assignments(self.pressure.preferred_channels());
        let mut by_slot = [None; MAX_SLOTS];
        for (assignment, inst) in assignments.iter().zip(&open.insts) {
            by_slot[assignment.slot.index()] = Some((assignment, inst));
        }

        self.clause.results.clear();
        for (assignment, inst) in by_slot.into_iter().flatten() {
            let issue = Issue { starts, channel: assignment.channel, swizzle: assignment.swizzle };
            self.packed.push(Inst { issue, ..*inst });
            starts = Starts::Nothing;
            let Some(def) = inst.def.expand() else { continue };
            self.regs[def].channel = Some(assignment.channel);
            self.pressure.define(def, assignment.channel);
            // AR no longer matches a register that is overwritten.
            if self.clause.index.is_some_and(|index| index.reg() == Some(def)) {
                self.clause.index = None;
            }
            if self.forwards && inst.alu_op().is_some_and(|op| op.slots(self.chip) != Slots::Disputed) {
                self.clause.results.push((def, assignment.slot));
            }
        }
        self.clause.words += open.bundle.words();
        self.clause.index_is_new = open.loads_index;
        self.cycle += 1;
        if is_barrier {
            self.clause = Clause::default();
        }
    }
}
