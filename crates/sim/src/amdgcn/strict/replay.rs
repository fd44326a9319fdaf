//! With XNACK, a page fault makes the wave replay a whole run of memory instructions, so no instruction in the
//! run may destroy what another needs.

use wavelift_isa::{Generation, Target, Unit};

use super::hazard;
use super::usage::{RegSet, Usage};
use crate::amdgcn::Stop;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Scalar,
    Vector,
}

/// An unbroken run of memory instructions of one kind.
struct Run {
    kind: Kind,
    start: u64,
    reads: RegSet,
    writes: RegSet,
}

pub struct Replay {
    covers_vector_memory: bool,
    run: Option<Run>,
}

impl Replay {
    pub fn new(target: Target) -> Option<Self> {
        let covers_vector_memory = target.generation() == Generation::Gfx9;
        target.xnack.may_be_on().then_some(Self { covers_vector_memory, run: None })
    }

    #[inline]
    pub fn observe(&mut self, usage: &Usage) -> Result<(), Stop> {
        let kind = match usage.unit {
            Unit::Smem => Kind::Scalar,
            Unit::Vmem | Unit::Flat if self.covers_vector_memory => Kind::Vector,
            _ => {
                self.run = None;
                return Ok(());
            }
        };
        let Some(run) = self.run.as_mut().filter(|run| run.kind == kind) else {
            self.run = Some(Run { kind, start: usage.address, reads: usage.read_set, writes: usage.write_set });
            return Ok(());
        };
        let follows_load = run.writes != RegSet::default();
        run.reads |= &usage.read_set;
        run.writes |= &usage.write_set;
        let message = match () {
            _ if follows_load && usage.is_store() => "a store follows a load in a run that may be replayed",
            _ if follows_load && run.writes.meets(&run.reads) => "a run of loads that may be replayed overwrites its own source",
            _ => return Ok(()),
        };
        Err(Stop::after(run.start, hazard("xnack-replay", message, "break the run with `s_nop 0`, or compile for xnack-")))
    }
}
