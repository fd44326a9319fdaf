//! Fills one bundle, and keeps what lasts for a clause: forwarded results, AR and the LDS queue.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_isa::r600::{AluOp, Channel, Slot, Slots, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{Inst, Issue, Op, Operand, Src, Starts};

use super::bundle::{Bundle, Demand, WIDEST};
use super::ports::{Read, Reads};
use super::{Packer, Rank};
use crate::dfa::State;

/// After so many candidates whose operands do not fit, a bundle is left as it is.
const MISFIT_LIMIT: u32 = 12;

/// The most words in a bundle.
const BUNDLE_WORDS: usize = WIDEST + limits::LITERALS / 2;

/// What the hardware remembers from one bundle of a clause to the next.
#[derive(Default)]
pub(super) struct Clause {
    words: usize,
    /// The registers that the previous bundle wrote, and their slots.
    results: SmallVec<[(VReg, Slot); WIDEST]>,
    /// What AR holds.
    index: Option<Src>,
    /// Whether the previous bundle loaded that, so that it has had no chance to be used.
    index_is_new: bool,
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
struct Draft {
    bundle: Bundle,
    insts: SmallVec<[Inst; WIDEST]>,
    /// Whether the clause is about to end, so that nothing may be left on the LDS queue.
    is_closing: bool,
    /// Whether an instruction here loads AR, and whether one uses it. Never both.
    loads_index: bool,
    uses_index: bool,
    misfits: u32,
}

impl Packer<'_> {
    /// Issues one bundle, if anything can go, and tells whether that or another try can make progress.
    pub(super) fn fill_bundle(&mut self, is_closing: bool) -> bool {
        let is_long = self.clause.words + 2 * BUNDLE_WORDS > limits::ALU_CLAUSE_WORDS;
        if is_long && !self.clause.owes_pop() {
            self.clause = Clause::default();
        }
        let mut draft = Draft {
            bundle: Bundle::new(self.chip),
            insts: SmallVec::new(),
            is_closing: is_closing || is_long && self.clause.owes_pop(),
            loads_index: false,
            uses_index: false,
            misfits: 0,
        };
        if let Some(pop) = self.clause.pop.take() {
            let is_added = self.add(&mut draft, &pop);
            debug_assert!(is_added, "an empty bundle takes any instruction");
        }
        // What only had to wait for a read may join the bundle of that read.
        while self.offer_ready(&mut draft) {}
        if draft.insts.is_empty() {
            return std::mem::take(&mut self.clause.index_is_new);
        }
        self.finish(draft);
        true
    }

    /// Offers each ready instruction to the bundle, and tells whether there are new ones to offer.
    fn offer_ready(&mut self, draft: &mut Draft) -> bool {
        let mut place = 0;
        while let Some(&candidate) = self.ready.get(place) {
            let is_its_turn = self.progress[candidate.node as usize].earliest <= self.cycle
                && (candidate.rank != Rank::Last || self.is_last(candidate.node));
            if is_its_turn && self.offer(draft, candidate.node) {
                self.ready.remove(place);
                self.issue(candidate.node);
                if draft.bundle.is_full() {
                    return false;
                }
            } else if draft.misfits == MISFIT_LIMIT {
                return false;
            } else {
                place += 1;
            }
        }
        let any_new = self.released.iter().any(|new| self.progress[new.node as usize].earliest <= self.cycle);
        any_new && self.advance_horizon()
    }

    /// Whether all else in the block is done once the current bundle is.
    fn is_last(&self, node: u32) -> bool {
        self.clause.pop.is_none() && (self.oldest..node).all(|other| self.progress[other as usize].issued)
    }

    /// Adds `node` to the bundle if it can go there. If it needs AR first, that may be loaded instead.
    fn offer(&mut self, draft: &mut Draft, node: u32) -> bool {
        let inst = &self.insts[node as usize];
        let op = inst.alu_op().expect("only ALU instructions are ready");
        let demand = self.demand(inst, op);
        let Some(state) = draft.bundle.admit(demand) else { return false };
        if op.pushes_queue() && draft.is_closing || !self.can_afford(node, demand.channel) {
            return false;
        }
        if !inst.is_relative() && !op.pushes_queue() {
            return self.add_admitted(draft, inst, op, demand, state);
        }
        let mut inst = *inst;
        if inst.is_relative() {
            let index = std::mem::replace(&mut inst.srcs[1], Src::ZERO);
            if draft.loads_index || self.clause.index != Some(index) {
                let is_free = !draft.loads_index && !draft.uses_index && !self.clause.index_is_new;
                if is_free && self.add(draft, &Inst::new(Op::Alu(AluOp::MovaInt), &[index], inst.loc)) {
                    draft.loads_index = true;
                    self.clause.index = Some(index);
                    self.clause.uses_index = true;
                }
                return false;
            }
        }
        let result = if op.pushes_queue() { inst.def.take() } else { None };
        if !self.add(draft, &inst) {
            return false;
        }
        draft.uses_index |= inst.is_relative();
        if op.pushes_queue() {
            self.clause.pop = Some(Inst { def: result.into(), ..Inst::new(Op::Pop, &[], inst.loc) });
        }
        true
    }

    /// Adds `inst` if the automaton has a slot for it, and the bundle has ports and constants.
    fn add(&self, draft: &mut Draft, inst: &Inst) -> bool {
        let op = inst.alu_op().expect("only ALU instructions go into bundles");
        let demand = self.demand(inst, op);
        draft.bundle.admit(demand).is_some_and(|state| self.add_admitted(draft, inst, op, demand, state))
    }

    fn add_admitted(&self, draft: &mut Draft, inst: &Inst, op: AluOp, demand: Demand, state: State) -> bool {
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
                reads[0] = Read::Port(gpr.channel, !(u32::from(gpr.index) << 1 | u32::from(gpr.relative)))
            }
            _ => {}
        }
        let fits = draft.bundle.add(state, demand, &srcs[..count], reads);
        if fits {
            draft.insts.push(Inst { srcs, ..*inst });
        }
        draft.misfits += u32::from(!fits);
        fits
    }

    /// Gives out slots and channels, and writes the bundle in the order of its slots.
    fn finish(&mut self, draft: Draft) {
        let is_barrier = draft.insts[0].op == Op::Alu(AluOp::GroupBarrier);
        let is_first = self.clause.words == 0 || is_barrier && self.clause.uses_index;
        let mut starts = if is_first { Starts::Clause } else { Starts::Bundle };
        let seats = draft.bundle.seats(self.pressure.preferred_channels());
        let mut by_slot = [None; WIDEST];
        seats
            .iter()
            .zip(&draft.insts)
            .for_each(|(seat, inst)| by_slot[seat.slot.index()] = Some((seat, inst)));

        self.clause.results.clear();
        for (seat, inst) in by_slot.into_iter().flatten() {
            let starts = std::mem::replace(&mut starts, Starts::Nothing);
            self.packed.push(Inst {
                issue: Issue { starts, channel: seat.channel, swizzle: seat.swizzle },
                ..*inst
            });
            let Some(def) = inst.def.expand() else { continue };
            self.regs[def].channel = Some(seat.channel);
            self.pressure.define(def, seat.channel);
            self.clause.index.take_if(|index| index.reg() == Some(def));
            if self.forwards && inst.alu_op().is_some_and(|op| op.slots(self.chip) != Slots::Disputed) {
                self.clause.results.push((def, seat.slot));
            }
        }
        self.clause.words += draft.bundle.words();
        self.clause.index_is_new = draft.loads_index;
        self.cycle += 1;
        if is_barrier {
            self.clause = Clause::default();
        }
    }
}
