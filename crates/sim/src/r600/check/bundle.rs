//! Checks the structural hazards within one VLIW bundle: which slot may run which operation, and that no two
//! instructions need the same register or unit.

use wavelift_isa::r600::{Alu, AluOp, Channel, Gpr, Slot, Slots, Value, slots};

use super::{Outcome, Rules};
use crate::r600::Strictness;
use crate::r600::report::{violation, write_conflict};

/// A bundle's instructions, each with the slot that the hardware gives it.
pub type Placed<'a> = [(&'a Alu, Slot)];

impl Rules {
    pub(super) fn place(self, bundle: &[Alu]) -> Vec<(&Alu, Slot)> {
        bundle.iter().zip(slots(bundle, self.chip)).collect()
    }

    pub(super) fn bundle(self, placed: &Placed) -> Outcome {
        self.slots(placed)?;
        for &(inst, _) in placed {
            self.replication(inst, placed)?;
            self.settings(inst)?;
        }
        self.registers(placed)?;
        single_units(placed)
    }

    /// Slots must be filled in order, each once, and by an operation that they can run.
    fn slots(self, placed: &Placed) -> Outcome {
        if let Some(pair) = placed.windows(2).find(|pair| pair[0].1 >= pair[1].1) {
            let (_, before) = pair[0];
            let (inst, slot) = pair[1];
            return violation(
                "slot",
                format!("{} falls in slot {slot}, after slot {before} is filled", inst.op.info().mnemonic),
                "use each slot once, in the order x, y, z, w, t; an instruction takes the slot of its destination's \
                 channel, and on cypress t if that one is filled",
            );
        }
        for &(inst, slot) in placed {
            let why = match inst.op.slots(self.chip) {
                Slots::Vector if slot == Slot::Trans => {
                    "cannot run in slot t, where it falls because its own is filled"
                }
                Slots::First if slot != Slot::Vector(Channel::X) => "must be in slot x",
                Slots::Disputed if self.strictness == Strictness::Pedantic && placed.len() > 1 => {
                    "shares its bundle, though the sources disagree on which slot runs it"
                }
                _ => continue,
            };
            let message = format!("{} {why}", inst.op.info().mnemonic);
            return violation("slot", message, "give it another destination channel, or a bundle of its own");
        }
        Ok(())
    }

    /// Cayman has no slot t. An operation that needs it elsewhere must be repeated in three or four vector slots.
    fn replication(self, inst: &Alu, placed: &Placed) -> Outcome {
        let (needed, names) = match inst.op.slots(self.chip) {
            Slots::Three => (3, "x, y and z"),
            Slots::Four => (4, "x, y, z and w"),
            _ => return Ok(()),
        };
        let is_copy = |other: &Alu| {
            (other.op, other.reads(), other.predicate) == (inst.op, inst.reads(), inst.predicate)
        };
        if placed.iter().filter(|&&(other, slot)| slot.index() < needed && is_copy(other)).count() == needed {
            return Ok(());
        }
        violation(
            "replication",
            format!("on {}, {} needs slots {names}", self.chip.name, inst.op.info().mnemonic),
            "repeat it in each of them with the same sources, and let one copy write",
        )
    }

    /// An instruction may have only the flags and modifiers that its operation honours.
    fn settings(self, inst: &Alu) -> Outcome {
        let name = inst.op.info().mnemonic;
        let is_integer = name.contains("INT") && !name.starts_with("FLT_");
        let has_sign = inst.reads().iter().any(|source| source.abs || source.neg);
        let why = if (inst.update_exec || inst.update_predicate) && !inst.op.is_pred_set() {
            "is no PRED_SET, and so cannot update the predicate or the active lanes"
        } else if inst.lds_offset != 0 && inst.op != AluOp::LdsWriteRel {
            "takes no offset"
        } else if inst.op == AluOp::MovaInt && inst.dst.index != 0 && !self.chip.has_trans {
            "loads AR only if its destination is number 0"
        } else if is_integer && has_sign && self.strictness == Strictness::Pedantic {
            "reads integers, on which the hardware may ignore `neg` and `abs`"
        } else {
            return Ok(());
        };
        violation("setting", format!("{name} {why}"), "clear the setting")
    }

    /// Every GPR must exist, and no two slots may write the same one.
    fn registers(self, placed: &Placed) -> Outcome {
        for (n, &(inst, _)) in placed.iter().enumerate() {
            for gpr in registers(inst).filter(|gpr| !gpr.relative) {
                self.register(gpr.index.into())?;
            }
            if let Some(gpr) = inst.written()
                && placed[..n].iter().any(|(other, _)| other.written() == Some(gpr))
            {
                return write_conflict(gpr);
            }
        }
        Ok(())
    }
}

/// The registers that `inst` reads or writes.
pub fn registers(inst: &Alu) -> impl Iterator<Item = Gpr> {
    let read = inst.reads().iter().filter_map(|source| match source.value {
        Value::Gpr(gpr) => Some(gpr),
        _ => None,
    });
    read.chain(inst.written())
}

/// A wave has one predicate and one address register (AR), so one instruction of a bundle may write each. The
/// single port to LDS needs no check here, since only slot x reaches it.
fn single_units(placed: &Placed) -> Outcome {
    let count = |is: fn(AluOp) -> bool| placed.iter().filter(|(inst, _)| is(inst.op)).count();
    let what = if count(AluOp::is_pred_set) > 1 {
        "PRED_SET"
    } else if count(|op| op == AluOp::MovaInt) > 1 {
        "MOVA_INT"
    } else {
        return Ok(());
    };
    violation("one-per-bundle", format!("the bundle has more than one {what}"), "move one to another bundle")
}
