//! Executes R600 code, one control-flow instruction of one wave at a time.
//!
//! An R600 program has two levels. A control-flow instruction changes the active lanes, jumps, stores, or
//! starts a *clause*: a run of ALU bundles or of fetches.

mod alu;
mod global;
mod lds;

use std::fmt::Display;

use wavelift_isa::r600::{Cf, FlowOp, StackAction};

use super::check::Rules;
use super::ordering::PendingStores;
use super::report::Place;
use super::setup::Memory;
use super::wave::{Status, Wave};
use super::{Counts, Options};
use crate::memory::Block;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// What the waves of a launch share.
pub struct Executor<'a, 'b> {
    pub rules: Rules,
    pub options: &'a mut Options<'b>,
    pub memory: Memory,
    /// Kept only by a pedantic run.
    pub pending: Option<PendingStores>,
    pub counts: Counts,
    /// The running workgroup.
    pub group: [u32; 3],
    /// What is being executed.
    pub place: Place,
}

impl Executor<'_, '_> {
    pub fn step(&mut self, wave: &mut Wave, inst: &Cf) -> Result<(), Fault> {
        let Counts { control, fetches, slots, .. } = self.counts;
        let at = wave.next;
        let steps = control + fetches + slots;
        self.place = Place::of(at);
        if steps >= self.options.step_limit {
            let fault =
                Fault::new(Rule::StepLimit, format!("the launch has not ended after {steps} instructions"));
            return Err(fault.with_cure("look for an endless loop, or raise --step-limit"));
        }
        self.counts.control += 1;
        self.trace(wave, || (inst, format!("active={:016x}", wave.stack.active)));
        wave.next += 1;
        match inst {
            Cf::Alu(clause) => {
                if clause.stack == StackAction::PushBefore {
                    wave.stack.push();
                }
                self.alu_clause(wave, clause)?;
                match clause.stack {
                    StackAction::PopAfter => wave.stack.pop(1),
                    StackAction::PopTwiceAfter => wave.stack.pop(2),
                    StackAction::None | StackAction::PushBefore => {}
                }
            }
            Cf::Fetch(fetches) => {
                for (item, fetch) in fetches.iter().enumerate() {
                    self.place.item = Some(item);
                    self.fetch(wave, fetch)?;
                }
            }
            Cf::Rat(rat) => {
                self.rat(wave, rat)?;
                if rat.ends {
                    wave.status = Status::Ended(at);
                }
            }
            Cf::Flow { op: FlowOp::WaitAck, .. } => {
                if let Some(stores) = &mut self.pending {
                    stores.wait(wave.number);
                }
            }
            &Cf::Flow { op, target, pops } => {
                if wave.stack.flow(op, pops) {
                    wave.next = target as usize;
                }
            }
            Cf::End => wave.status = Status::Ended(at),
        }
        Ok(())
    }

    /// Adds an instruction and its results to the trace, if there is one.
    fn trace<T: Display>(&mut self, wave: &Wave, line: impl FnOnce() -> (T, String)) {
        if let Some(sink) = &mut self.options.trace {
            let [x, y, z] = self.group;
            let (inst, results) = line();
            let text = format!("({x},{y},{z}) wave {}  {:<7} {inst}", wave.number, self.place.to_string());
            let line = if results.is_empty() { text } else { format!("{text:<80} ; {results}") };
            sink(&line);
        }
    }
}

/// Loads up to four bytes.
fn load(block: &Block, offset: u64, size: usize) -> Result<Bits, Fault> {
    let mut value = [0; 8];
    let mut unwritten = [0; 8];
    block.load(offset, &mut value[..size], &mut unwritten[..size])?;
    Ok(Bits { value: u64::from_le_bytes(value), unwritten: u64::from_le_bytes(unwritten) })
}

/// Stores the lowest `size` bytes of `bits`.
fn store(block: &mut Block, offset: u64, size: usize, bits: Bits) -> Result<(), Fault> {
    block.store(offset, &bits.value.to_le_bytes()[..size], &bits.unwritten.to_le_bytes()[..size])
}
