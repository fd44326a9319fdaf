//! Checks the soft clauses that XNACK may replay.
//!
//! With XNACK, a page fault makes the wave execute a whole run of consecutive memory instructions again. So no
//! instruction in the run may overwrite a register that one of them reads.

use std::collections::VecDeque;
use std::rc::Rc;

use wavelift_isa::{Generation, Target, Unit};

use super::hazard;
use super::usage::Usage;
use crate::amdgcn::WaveFault;

/// How far back in a run the check looks. LLVM keeps the rule only this far, and its code must pass.
const WINDOW: usize = 5;

pub struct Replay {
    covers_vector_memory: bool,
    /// The end of the current unbroken run of scalar or of vector memory instructions.
    run: VecDeque<Rc<Usage>>,
}

impl Replay {
    /// `None` if XNACK is off.
    pub fn new(target: Target) -> Option<Self> {
        if !target.xnack.may_be_on() {
            return None;
        }
        Some(Self { covers_vector_memory: target.generation() == Generation::Gfx9, run: VecDeque::new() })
    }

    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), WaveFault> {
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

    fn check(&self, usage: &Usage) -> Result<(), WaveFault> {
        let Some(load) = self.run.iter().rfind(|earlier| !earlier.writes.is_empty()) else { return Ok(()) };
        let loses_a_source = |reader: &Usage| {
            let mut writers = self.run.iter().map(Rc::as_ref).chain([usage]);
            writers.any(|writer| writer.write_set.intersects(&reader.read_set))
        };
        let overwritten = "a run of loads that may be replayed overwrites its own source";
        let (earlier, message) = if usage.is_store() {
            (load, "a store follows a load in a run that may be replayed")
        } else if let Some(earlier) = self.run.iter().rfind(|earlier| loses_a_source(earlier)) {
            (earlier, overwritten)
        } else if loses_a_source(usage) {
            (load, overwritten)
        } else {
            return Ok(());
        };
        let cure = "break the run with `s_nop 0`, or compile for xnack-";
        Err(WaveFault::after(earlier.address, hazard("xnack-replay", message, cure)))
    }
}
