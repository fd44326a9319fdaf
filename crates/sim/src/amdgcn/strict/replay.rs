//! With XNACK, a page fault makes the wave replay a whole run of memory instructions, so no instruction in the
//! run may destroy what another needs.

use std::collections::VecDeque;
use std::rc::Rc;

use wavelift_isa::{Generation, Target, Unit};

use super::hazard;
use super::usage::{RegSet, Usage};
use crate::amdgcn::Stop;

/// How far back in a run the check looks. LLVM keeps the rule only this far, and its code must pass.
const WINDOW: usize = 5;

pub struct Replay {
    covers_vector_memory: bool,
    /// The end of the current unbroken run of scalar or of vector memory instructions.
    run: VecDeque<Rc<Usage>>,
}

impl Replay {
    pub fn new(target: Target) -> Option<Self> {
        let covers_vector_memory = target.generation() == Generation::Gfx9;
        target.xnack.may_be_on().then_some(Self { covers_vector_memory, run: VecDeque::new() })
    }

    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), Stop> {
        let is_replayed = usage.unit == Unit::Smem || self.covers_vector_memory && usage.is_vmem();
        if self.run.back().is_some_and(|last| !is_replayed || last.is_vmem() != usage.is_vmem()) {
            self.run.clear();
        }
        if is_replayed {
            self.check(usage)?;
            if self.run.len() == WINDOW {
                self.run.pop_front();
            }
            self.run.push_back(usage.clone());
        }
        Ok(())
    }

    fn check(&self, usage: &Usage) -> Result<(), Stop> {
        let Some(load) = self.run.iter().rfind(|earlier| !earlier.writes.is_empty()) else { return Ok(()) };
        let writes: RegSet =
            self.run.iter().fold(usage.write_set, |writes, earlier| writes | earlier.write_set);
        let spoiled = self.run.iter().rfind(|earlier| earlier.read_set.meets(&writes));
        let (earlier, message) = match spoiled.or(usage.read_set.meets(&writes).then_some(load)) {
            _ if usage.is_store() => (load, "a store follows a load in a run that may be replayed"),
            Some(earlier) => (earlier, "a run of loads that may be replayed overwrites its own source"),
            None => return Ok(()),
        };
        let cure = "break the run with `s_nop 0`, or compile for xnack-";
        Err(Stop::after(earlier.address, hazard("xnack-replay", message, cure)))
    }
}
