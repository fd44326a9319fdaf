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
    /// The occupancy that the kernel's LDS, its workgroup size and its own wish allow.
    pub most_waves: u32,
}

impl Budget {
    /// The budget of a kernel. A whole workgroup always fits.
    pub fn new(interface: &Interface, target: Target) -> Self {
        let (least, most) = interface.waves_per_simd.unwrap_or((1, u32::MAX));
        let possible = target.waves_for_workgroup(interface.max_workgroup_size, interface.lds_bytes).max(1);
        let waves = least.min(possible).max(target.min_waves(interface.max_workgroup_size));
        Self { most: registers_for(waves, target), target, most_waves: possible.min(most.max(waves)) }
    }

    /// The waves on each SIMD if a kernel has this pressure, and spills what it must.
    pub fn waves(&self, needed: Pressure) -> u32 {
        let needed = needed.min(self.most);
        let by_vectors = self
            .target
            .waves_for_vgprs(self.target.charged_vgprs(needed[Bank::Vector], needed[Bank::Accumulator]));
        let by_scalars = self.target.waves_for_sgprs(needed[Bank::Scalar] + RESERVED_SGPRS);
        self.most_waves.min(by_vectors).min(by_scalars).max(1)
    }

    /// The most registers that leave room for so many waves.
    pub fn registers(&self, waves: u32) -> Pressure {
        registers_for(waves, self.target).min(self.most)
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
