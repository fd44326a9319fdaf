//! The rules that real hardware needs obeyed and does not enforce.
//!
//! Each is a check of the instructions that a wave actually executes. None shares code with the compiler's wait
//! and hazard passes, which reason about all paths at once, so that one mistake cannot hide in both.

mod counters;
mod pairs;
mod replay;
mod scalar_reuse;
mod single;
mod usage;
mod visibility;

use std::rc::Rc;

use wavelift_isa::Target;

use self::counters::Counters;
use self::pairs::OpenHazards;
use self::replay::Replay;
use self::scalar_reuse::ScalarReuse;
pub use self::usage::Usage;
pub use self::visibility::Visibility;
use super::Stop;
use crate::{Fault, Rule};

/// Watches one wave.
pub struct Monitor {
    counters: Counters,
    hazards: OpenHazards,
    replay: Option<Replay>,
    scalar_reuse: Option<ScalarReuse>,
    /// The stores that may still be in flight.
    stores: Vec<visibility::Store>,
}

impl Monitor {
    pub fn new(target: Target) -> Self {
        Self {
            counters: Counters::new(target),
            hazards: OpenHazards::new(target),
            replay: Replay::new(target),
            scalar_reuse: ScalarReuse::new(target),
            stores: Vec::new(),
        }
    }

    /// Checks the wave's next instruction against those before it.
    #[inline]
    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), Stop> {
        self.counters.observe(usage)?;
        self.hazards.observe(usage)?;
        self.replay.iter_mut().try_for_each(|replay| replay.observe(usage))?;
        self.scalar_reuse.iter_mut().try_for_each(|reuse| reuse.observe(usage))?;
        if usage.signals_barrier {
            self.stores.retain(|store| !self.counters.has_retired(store.ticket));
            self.stores.iter_mut().for_each(|store| store.crosses_barrier = true);
        }
        Ok(())
    }
}

#[cold]
fn hazard(name: &'static str, message: impl Into<String>, cure: impl Into<String>) -> Fault {
    Fault::new(Rule::Hazard(name), message).with_cure(cure)
}
