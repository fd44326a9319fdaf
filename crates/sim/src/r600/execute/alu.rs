//! Runs an ALU clause, one VLIW bundle at a time. In each bundle, every slot reads before any slot writes.
//!
//! PV and PS forward the results of the previous bundle. AR is the address register, which indexes GPRs.

use std::collections::VecDeque;

use wavelift_isa::r600::{
    Alu, AluClause, AluOp, Gpr, Lock, Predicate, Slot, Source, Value, bundles, limits, slots,
};

use super::{Executor, load};
use crate::Fault;
use crate::mask::lanes_of;
use crate::r600::report::write_conflict;
use crate::r600::semantics::{Semantics, clamp, semantics};
use crate::r600::wave::{Row, Status, Wave};
use crate::unwritten::{Bits, evaluate};

const SLOTS: usize = 5;

/// What lasts from one bundle to the next, but not beyond the clause.
struct State {
    locks: [Option<Lock>; 2],
    /// PV and PS.
    previous: [Row; SLOTS],
    /// AR.
    address: Row,
    predicate: u64,
    /// The results of LDS instructions that have yet to be read.
    queue: VecDeque<Row>,
    /// The lanes that are active after the clause.
    remaining: u64,
}

impl Executor<'_, '_> {
    pub(super) fn alu_clause(&mut self, wave: &mut Wave, clause: &AluClause) -> Result<(), Fault> {
        let mut state = State {
            locks: clause.locks,
            previous: [Row::UNWRITTEN; SLOTS],
            address: Row::UNWRITTEN,
            predicate: 0,
            queue: VecDeque::new(),
            remaining: wave.stack.active,
        };
        let mut results = [Row::UNWRITTEN; SLOTS];
        for (item, bundle) in bundles(&clause.insts).enumerate() {
            self.place.item = Some(item);
            self.counts.bundles += 1;
            self.counts.slots += bundle.len() as u64;
            self.bundle(wave, bundle, &mut state, &mut results)?;
            if bundle[0].op == AluOp::GroupBarrier {
                wave.status = Status::AtBarrier(self.place.cf);
            }
        }
        wave.stack.active = state.remaining;
        Ok(())
    }

    fn bundle(
        &mut self,
        wave: &mut Wave,
        bundle: &[Alu],
        state: &mut State,
        results: &mut [Row; SLOTS],
    ) -> Result<(), Fault> {
        let active = wave.stack.active;
        let predicate = state.predicate;
        let chip = self.rules.chip;
        let lanes = |inst: &Alu| match inst.predicate {
            Predicate::Always => active,
            Predicate::IfTrue => active & predicate,
            Predicate::IfFalse => active & !predicate,
        };
        let placed = || bundle.iter().zip(slots(bundle, chip));
        for (inst, slot) in placed() {
            let mut sources = [const { Row::ZERO }; 3];
            for (row, &source) in sources.iter_mut().zip(inst.reads()) {
                self.read(wave, source, lanes(inst), state, row)?;
            }
            let result = &mut results[slot.index()];
            if inst.op.is_lds() {
                *result = self.lds(inst, &sources, lanes(inst))?;
            } else {
                compute(inst, &sources, lanes(inst), result);
            }
        }
        for (inst, slot) in placed() {
            let result = &mut results[slot.index()];
            self.trace(wave, || (inst.display(slot), shown(inst, result, lanes(inst))));
            state.update(inst, result, lanes(inst))?;
            if let Some(gpr) = inst.written() {
                // Only slot t can write the same channel as another.
                if slot == Slot::Trans
                    && let Some((other, _)) = placed().find(|&(_, other)| other == Slot::Vector(gpr.channel))
                    && let Some(other_gpr) = other.written()
                {
                    self.check_apart([gpr, other_gpr], lanes(inst) & lanes(other), state)?;
                }
                self.write(wave, gpr, result, lanes(inst), state)?;
            }
            state.previous[slot.index()].clone_from(result);
        }
        Ok(())
    }

    /// The number of the register that `gpr` means in `lane`.
    fn index(&self, gpr: Gpr, lane: usize, state: &State) -> Result<u8, Fault> {
        if !gpr.relative {
            return Ok(gpr.index);
        }
        let checked = |address: u64| {
            let index = i64::from(gpr.index) + i64::from(address as i32);
            self.rules.register(index).map(|()| index as u8)
        };
        state.address.get(lane).require("AR").and_then(checked).map_err(|fault| fault.in_lane(lane))
    }

    fn read(
        &self,
        wave: &Wave,
        source: Source,
        lanes: u64,
        state: &mut State,
        row: &mut Row,
    ) -> Result<(), Fault> {
        match source.value {
            Value::Gpr(gpr) if gpr.relative => {
                for lane in lanes_of(lanes) {
                    row.set(lane, wave.row(self.index(gpr, lane, state)?, gpr.channel).get(lane));
                }
            }
            Value::Gpr(gpr) => row.clone_from(wave.row(gpr.index, gpr.channel)),
            Value::Kcache { window, index, channel } => {
                let line = state.locks[usize::from(window)].map_or(0, |lock| u32::from(lock.line));
                let dword = 4 * (line * limits::KCACHE_LINE + u32::from(index)) + channel as u32;
                let constant = load(&self.memory.parameters, 4 * u64::from(dword), 4);
                *row = Row::splat(
                    constant.map_err(|fault| fault.with_cure("check that no argument is missing"))?,
                );
            }
            Value::Inline(inline) => *row = Row::splat(Bits::known(inline.bits().into())),
            Value::Literal(bits) => *row = Row::splat(Bits::known(bits.into())),
            Value::Address { .. } => unreachable!("a decoded address is a literal"),
            Value::Pv(channel) => row.clone_from(&state.previous[Slot::Vector(channel).index()]),
            Value::Ps => row.clone_from(&state.previous[Slot::Trans.index()]),
            Value::Pop => *row = state.queue.pop_front().expect("a checked clause"),
        }
        if source.abs {
            row.clear_signs();
        }
        if source.neg {
            row.flip_signs();
        }
        Ok(())
    }

    /// Checks that two destinations differ in each of `lanes`. If neither uses AR, that was checked before the
    /// run.
    fn check_apart(&self, [first, second]: [Gpr; 2], lanes: u64, state: &State) -> Result<(), Fault> {
        if !first.relative && !second.relative {
            return Ok(());
        }
        for lane in lanes_of(lanes) {
            let index = self.index(first, lane, state)?;
            if index == self.index(second, lane, state)? {
                return write_conflict(Gpr::new(index, first.channel)).map_err(|fault| fault.in_lane(lane));
            }
        }
        Ok(())
    }

    fn write(&self, wave: &mut Wave, gpr: Gpr, result: &Row, lanes: u64, state: &State) -> Result<(), Fault> {
        for lane in lanes_of(lanes) {
            wave.row_mut(self.index(gpr, lane, state)?, gpr.channel).set(lane, result.get(lane));
        }
        Ok(())
    }
}

impl State {
    /// Takes the effects of `inst` on AR, the queue, the predicate and the active lanes.
    fn update(&mut self, inst: &Alu, result: &mut Row, lanes: u64) -> Result<(), Fault> {
        if inst.op == AluOp::MovaInt {
            for lane in lanes_of(lanes) {
                self.address.set(lane, result.get(lane));
            }
        } else if inst.op.pushes_queue() {
            self.queue.push_back(result.clone());
        } else if inst.update_exec || inst.update_predicate {
            let mut holds = 0;
            for lane in lanes_of(lanes) {
                let outcome =
                    result.get(lane).require("a branch or predicate").map_err(|fault| fault.in_lane(lane))?;
                holds |= (outcome & 1) << lane;
            }
            if inst.update_predicate {
                self.predicate = self.predicate & !lanes | holds;
            }
            if inst.update_exec {
                self.remaining = self.remaining & !lanes | holds;
            }
        }
        if !inst.op.has_result() {
            // It is not documented what such an instruction writes to a register.
            *result = Row::UNWRITTEN;
        }
        Ok(())
    }
}

fn compute(inst: &Alu, sources: &[Row; 3], lanes: u64, result: &mut Row) {
    let semantics = semantics(inst.op);
    for lane in lanes_of(lanes) {
        let inputs = [sources[0].get(lane), sources[1].get(lane), sources[2].get(lane)];
        let [mut bits] = match semantics {
            Semantics::Value(function) => {
                evaluate(inputs, |inputs| [function(inputs.map(|n| n as u32)).into()])
            }
            Semantics::Test(holds, truth) => {
                let [a, b, _] = inputs;
                let truth_if = |condition: bool| if condition { truth.into() } else { 0 };
                let value = truth_if(holds(a.value as u32, b.value as u32));
                [Bits { value, unwritten: truth_if(a.unwritten | b.unwritten != 0) }]
            }
            _ => return,
        };
        if inst.clamp {
            [bits] = evaluate([bits], |[bits]| [clamp(bits as u32).into()]);
        }
        result.set(lane, bits);
    }
}

/// The result of `inst` as a trace shows it.
fn shown(inst: &Alu, result: &Row, lanes: u64) -> String {
    let op = inst.op;
    let computes = op.has_result() || op.is_pred_set() || op.pushes_queue() || op == AluOp::MovaInt;
    if computes { result.show(lanes) } else { String::new() }
}
