//! How many registers a kernel may use, and how many it can use for free.

use wavelift_isa::{Features, Target};

use crate::program::Interface;
use crate::{Bank, Pressure};

/// A kernel's register limits.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Beyond this, values are spilled.
    pub most: Pressure,
    target: Target,
    /// The occupancy that the kernel's LDS and workgroup size allow.
    best_waves: u32,
}

impl Budget {
    /// The budget of a kernel that wants at least `min_waves` on each SIMD. A whole workgroup always fits.
    pub fn new(interface: &Interface, min_waves: u32, target: Target) -> Self {
        let best_waves = target.waves_for_workgroup(interface.max_workgroup_size, interface.lds_bytes).max(1);
        let waves = min_waves.min(best_waves).max(target.min_waves(interface.max_workgroup_size));
        Self { most: registers_for(waves, target), target, best_waves }
    }

    /// The most registers that leave as many waves as `needed` does.
    pub fn at_same_occupancy(&self, needed: Pressure) -> Pressure {
        let needed = needed.min(self.most);
        let by_vectors = self
            .target
            .waves_for_vgprs(self.target.charged_vgprs(needed[Bank::Vector], needed[Bank::Accumulator]));
        let by_scalars = self.target.waves_for_sgprs(needed[Bank::Scalar] + RESERVED_SGPRS);
        registers_for(self.best_waves.min(by_vectors).min(by_scalars).max(1), self.target).min(self.most)
    }
}

/// Exchanging two scalar registers takes a third.
const RESERVED_SGPRS: u32 = 1;

fn registers_for(waves: u32, target: Target) -> Pressure {
    let vectors = target.vgpr_budget(waves);
    Pressure::from_fn(|bank| match bank {
        Bank::Scalar => target.sgpr_budget(waves) - RESERVED_SGPRS,
        Bank::Vector => vectors,
        // In one file with the vector registers, accumulators get what those cannot name.
        Bank::Accumulator if target.supports(Features::UNIFIED_AGPRS) => {
            target.charged_vgpr_budget(waves) - vectors
        }
        Bank::Accumulator if target.supports(Features::AGPRS) => vectors,
        Bank::Accumulator => 0,
    })
}
