//! Checks a bundle for register port conflicts: whether its sources can all be read in time.
//!
//! A bundle reads its operands over three cycles. In each, the register file gives one GPR for each channel, and the
//! bank swizzle of an instruction says in which cycle each of its sources is due.

use wavelift_isa::r600::{Alu, Gpr, Lock, Slot, TRANS_CYCLES, VECTOR_CYCLES, Value, limits};

use super::Outcome;
use super::bundle::Placed;
use crate::Fault;
use crate::r600::report::violation;

pub fn check(placed: &Placed, locks: &[Option<Lock>; 2]) -> Outcome {
    // For each cycle and channel, the GPR that is read and the first slot that reads it.
    let mut ports: [[Option<(Gpr, Slot)>; 4]; 3] = Default::default();
    for &(inst, slot) in placed {
        let cycles = cycles(inst, slot)?;
        if slot == Slot::Trans {
            trans_constants(inst, cycles)?;
        }
        for (n, (source, cycle)) in inst.reads().iter().zip(cycles).enumerate() {
            let repeats_first = n == 1 && slot != Slot::Trans && source.value == inst.sources[0].value;
            match source.value {
                Value::Gpr(gpr) if !repeats_first => {
                    let &mut (other, reader) =
                        ports[usize::from(cycle)][gpr.channel as usize].get_or_insert((gpr, slot));
                    if other != gpr {
                        return violation(
                            "read-port",
                            format!(
                                "in cycle {cycle}, slot {reader} reads {other} and slot {slot} reads {gpr}"
                            ),
                            "a cycle reads one GPR for each channel: change a bank swizzle, use PV, or \
                             split the bundle",
                        );
                    }
                }
                Value::Pop if slot == Slot::Trans || cycle != 0 => {
                    let message = format!("slot {slot} reads the LDS queue in cycle {cycle}");
                    return violation("lds-queue", message, "read it in a vector slot, in cycle 0");
                }
                _ => {}
            }
        }
    }
    constants(placed, locks)
}

/// The cycle in which each source of `inst` is read.
fn cycles(inst: &Alu, slot: Slot) -> Result<[u8; 3], Fault> {
    let rows = if slot == Slot::Trans { &TRANS_CYCLES[..] } else { &VECTOR_CYCLES };
    match rows.get(usize::from(inst.swizzle)) {
        Some(&cycles) => Ok(cycles),
        None => violation(
            "read-port",
            format!("slot {slot} has no bank swizzle {}", inst.swizzle),
            format!("choose one below {}", rows.len()),
        ),
    }
}

/// Slot t spends its first cycles on its constants.
fn trans_constants(inst: &Alu, cycles: [u8; 3]) -> Outcome {
    let constants = inst.reads().iter().filter(|source| source.value.is_constant()).count();
    let mut others = inst.reads().iter().zip(cycles).filter(|(source, _)| !source.value.is_constant());
    if constants > limits::TRANS_CONSTANTS {
        return violation(
            "trans-constants",
            "slot t reads three constants",
            "use a vector slot, or a register for one",
        );
    }
    match others.find(|&(_, cycle)| usize::from(cycle) < constants) {
        Some((source, cycle)) => violation(
            "trans-constants",
            format!("slot t reads {} in cycle {cycle}, which one of its constants takes", source.value),
            format!("choose a bank swizzle that reads it in cycle {constants} or later"),
        ),
        None => Ok(()),
    }
}

/// Each kcache constant must be in a locked line, and a bundle can read only so many pairs of them.
fn constants(placed: &Placed, locks: &[Option<Lock>; 2]) -> Outcome {
    let mut halves = Vec::new();
    for source in placed.iter().flat_map(|(inst, _)| inst.reads()) {
        let Value::Kcache { window, index, channel } = source.value else { continue };
        let covers = |lock: &Lock| u32::from(index) < u32::from(lock.lines) * limits::KCACHE_LINE;
        let Some(lock) = locks[usize::from(window)].filter(covers).filter(|lock| lock.bank == 0) else {
            return violation(
                "kcache-lock",
                format!("{} is not in a line of the parameters that the clause has locked", source.value),
                "lock its line of bank 0 in the clause's control-flow instruction",
            );
        };
        let half = (u32::from(lock.line) * limits::KCACHE_LINE + u32::from(index), channel as u8 / 2);
        if !halves.contains(&half) {
            halves.push(half);
        }
    }
    if halves.len() > limits::CONSTANT_HALVES {
        return violation(
            "constant-port",
            format!("the bundle reads {} different halves (xy or zw) of kcache constants", halves.len()),
            format!("it may read {}: split it, or copy a constant to a GPR first", limits::CONSTANT_HALVES),
        );
    }
    Ok(())
}
