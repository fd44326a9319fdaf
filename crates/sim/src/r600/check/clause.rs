//! Checks the dependences between the bundles of an ALU clause: a bundle may read only state that an earlier
//! bundle of the same clause has set.
//!
//! That state is PV and PS, which forward the previous bundle's results; the address register AR; the
//! predicate; and the queue of LDS results. Other waves run between two clauses, so all of it starts afresh in
//! each.

use wavelift_isa::r600::{AluClause, AluOp, Predicate, Slot, Slots, Value, bundles};

use super::bundle::{Placed, registers};
use super::{Outcome, Rules, ports};
use crate::Fault;
use crate::r600::Strictness;
use crate::r600::report::violation;

/// What the bundles so far have done.
#[derive(Default)]
struct History {
    has_address: bool,
    has_predicate: bool,
    has_changed_lanes: bool,
    /// How many results are on the LDS queue.
    queued: usize,
    /// How many bundles of the clause follow the current one.
    bundles_left: usize,
}

impl Rules {
    /// A fault comes with the number of its bundle.
    pub(super) fn alu_clause(self, clause: &AluClause) -> Result<(), (usize, Fault)> {
        let mut history = History::default();
        let mut previous = Vec::new();
        let count = bundles(&clause.insts).count();
        for (n, bundle) in bundles(&clause.insts).enumerate() {
            let placed = self.place(bundle);
            history.bundles_left = count - n - 1;
            let mut check = || {
                self.bundle(&placed)?;
                ports::check(&placed, &clause.locks)?;
                self.forwarding(&placed, &previous)?;
                self.barrier(&placed, &history)?;
                history.address(&placed)?;
                history.predicate(&placed, self.strictness)?;
                history.queue(&placed)
            };
            check().map_err(|fault| (n, fault))?;
            previous = placed;
        }
        Ok(())
    }

    /// PV and PS must come from a slot that has a result in the previous bundle.
    fn forwarding(self, placed: &Placed, previous: &Placed) -> Outcome {
        for source in placed.iter().flat_map(|(inst, _)| inst.reads()) {
            let slot = match source.value {
                Value::Pv(channel) => Slot::Vector(channel),
                Value::Ps => Slot::Trans,
                _ => continue,
            };
            let why = match previous.iter().find(|other| other.1 == slot).map(|other| other.0) {
                None if previous.is_empty() => "this bundle is the first of its clause".into(),
                None => format!("the previous bundle left slot {slot} empty"),
                Some(inst) if inst.predicate != Predicate::Always => "its instruction was predicated".into(),
                Some(inst) if !inst.op.has_result() => format!("{} has no result", inst.op.info().mnemonic),
                Some(inst)
                    if inst.op.slots(self.chip) == Slots::Disputed
                        && self.strictness == Strictness::Pedantic =>
                {
                    format!("the sources disagree on which slot runs {}", inst.op.info().mnemonic)
                }
                Some(_) => continue,
            };
            let message = format!("{} is read, but {why}", source.value);
            return violation("forwarding", message, "write the value to a GPR, and read that");
        }
        Ok(())
    }

    /// A barrier must be alone in the last bundle of its clause.
    fn barrier(self, placed: &Placed, history: &History) -> Outcome {
        if placed.iter().all(|(inst, _)| inst.op != AluOp::GroupBarrier) {
            return Ok(());
        }
        let has_state = history.has_address || history.has_predicate || history.has_changed_lanes;
        let why = if placed.len() > 1 {
            "shares its bundle"
        } else if history.bundles_left > 0 {
            "is not the last of its clause"
        } else if placed[0].0.predicate != Predicate::Always {
            "is predicated"
        } else if has_state && self.strictness > Strictness::Lenient {
            "shares its clause with a PRED_SET or MOVA_INT"
        } else {
            return Ok(());
        };
        violation("barrier-clause", format!("GROUP_BARRIER {why}"), "give it a clause of its own")
    }
}

impl History {
    fn address(&mut self, placed: &Placed) -> Outcome {
        let loads = placed.iter().any(|(inst, _)| inst.op == AluOp::MovaInt);
        let relative = placed.iter().flat_map(|(inst, _)| registers(inst)).find(|gpr| gpr.relative);
        if let Some(gpr) = relative
            && (loads || !self.has_address)
        {
            let why = if loads { "the same bundle loads AR" } else { "this clause has not loaded AR" };
            let cure = "put MOVA_INT in an earlier bundle of the same clause";
            return violation("address-register", format!("{gpr} is used, but {why}"), cure);
        }
        self.has_address |= loads;
        Ok(())
    }

    fn predicate(&mut self, placed: &Placed, strictness: Strictness) -> Outcome {
        if !self.has_predicate && placed.iter().any(|(inst, _)| inst.predicate != Predicate::Always) {
            let cure = "put a PRED_SET that updates it in an earlier bundle of the same clause";
            return violation(
                "predicate",
                "an instruction is predicated, but this clause has not set the predicate",
                cure,
            );
        }
        if self.has_changed_lanes && strictness == Strictness::Pedantic {
            let message = "a bundle follows a change of the active lanes, which it may or may not see";
            return violation("predicate", message, "end the clause with the PRED_SET");
        }
        self.has_predicate |= placed.iter().any(|(inst, _)| inst.update_predicate);
        self.has_changed_lanes |= placed.iter().any(|(inst, _)| inst.update_exec);
        Ok(())
    }

    fn queue(&mut self, placed: &Placed) -> Outcome {
        let sources = placed.iter().flat_map(|(inst, _)| inst.reads());
        let pops = sources.filter(|source| source.value == Value::Pop).count();
        if pops > 1 {
            return violation(
                "lds-queue",
                "the bundle reads the LDS queue more than once",
                "read one result a bundle",
            );
        }
        if pops > self.queued {
            let cure = "put the LDS instruction in an earlier bundle of the same clause";
            return violation("lds-queue", "the LDS queue is read while it is empty", cure);
        }
        self.queued = self.queued - pops + placed.iter().filter(|(inst, _)| inst.op.pushes_queue()).count();
        if self.bundles_left == 0 && self.queued > 0 {
            return violation(
                "lds-queue",
                "the clause ends with a result on the LDS queue",
                "read it in this clause",
            );
        }
        Ok(())
    }
}
