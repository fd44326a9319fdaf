//! The rules that real hardware needs obeyed and does not enforce: wait counts, pipeline hazards and the
//! visibility of stores.
//!
//! Each is a check of the instructions that a wave actually executes. None shares code with the compiler's wait
//! and hazard passes, which reason about all paths at once, so that one mistake cannot hide in both.
//!
//! | Module | Checks |
//! |---|---|
//! | `counters` | that loads are waited for |
//! | `lds_loads` | the same, for loads straight into LDS |
//! | `single` | hazards within one instruction or VOPD pair |
//! | `pairs` | hazards between a producer and a consumer |
//! | `scalar_reuse` | hazards of reading, rewriting and reading an SGPR again |
//! | `replay` | clauses that XNACK may replay |
//! | `visibility` | stores that another wave or the scalar cache may not see |

mod counters;
mod lds_loads;
mod pairs;
mod reg_set;
mod replay;
mod scalar_reuse;
mod single;
mod usage;
mod visibility;

use std::collections::VecDeque;
use std::rc::Rc;

use wavelift_isa::Hazards;

use self::counters::Counters;
use self::pairs::OpenHazards;
use self::replay::Replay;
use self::scalar_reuse::ScalarReuse;
pub use self::usage::Usage;
pub use self::visibility::Visibility;
use super::WaveFault;
use super::object::descriptor::Descriptor;
use crate::{Fault, Rule};

/// The rules that are newer than LLVM 22, whose code may break them. A run can skip each by its name.
pub const SKIPPABLE_RULES: [(&str, Hazards); 8] = [
    ("vopd-parity", Hazards::VOPD_PARITY),
    ("vopd-after-dpp", Hazards::VOPD_AFTER_DPP),
    ("vopd-write-after-read", Hazards::VOPD_WRITE_AFTER_READ),
    ("packed-f32-op-sel", Hazards::PACKED_F32_OP_SEL),
    ("mfma-mixed-accumulator", Hazards::MIXED_ACCUMULATOR),
    ("shift64-high-register", Hazards::SHIFT64_HIGH_REGISTER),
    ("dpp-reversed", Hazards::DPP_REVERSED_SUBTRACTION.union(Hazards::DPP_REVERSED_SHIFT)),
    ("mask-rewrite", Hazards::MASK_REWRITE),
];

/// Runs every check over the instructions of one wave.
pub struct Monitor {
    counters: Counters,
    hazards: OpenHazards,
    replay: Option<Replay>,
    scalar_reuse: Option<ScalarReuse>,
    /// The stores that may still be in flight.
    stores: Vec<visibility::Store>,
    /// The reads of LDS that may be, oldest first. `None` until the wave loads into LDS.
    lds_reads: Option<VecDeque<lds_loads::LdsRead>>,
}

impl Monitor {
    pub fn new(descriptor: &Descriptor) -> Self {
        let target = descriptor.target;
        Self {
            counters: Counters::new(target),
            hazards: OpenHazards::new(descriptor),
            replay: Replay::new(target),
            scalar_reuse: ScalarReuse::new(descriptor),
            stores: Vec::new(),
            lds_reads: None,
        }
    }

    /// Checks the wave's next instruction against those before it.
    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), WaveFault> {
        self.counters.observe(usage)?;
        self.hazards.observe(usage)?;
        if let Some(replay) = &mut self.replay {
            replay.observe(usage)?;
        }
        if let Some(scalar_reuse) = &mut self.scalar_reuse {
            scalar_reuse.observe(usage)?;
        }
        if usage.signals_barrier {
            self.stores.retain(|store| !self.counters.has_retired(store.ticket));
            for store in &mut self.stores {
                store.crosses_barrier = true;
            }
        }
        Ok(())
    }
}

#[cold]
fn hazard(name: &'static str, message: impl Into<String>, cure: impl Into<String>) -> Fault {
    Fault::new(Rule::Hazard(name), message).with_cure(cure)
}
