//! The register budget: how many registers a function may use, and what each number costs in occupancy.
//!
//! *Occupancy* is the number of waves that fit on a SIMD at once. They share its registers, so the fewer a wave
//! needs, the more waves can hide each other's latency.

use wavelift_isa::{Features, Target};

use crate::{Bank, Pressure};

/// What bounds a function's occupancy, apart from its registers.
#[derive(Clone, Copy, Debug)]
pub struct OccupancyLimits {
    /// The fewest and the most waves that it wants on a SIMD, if it says.
    pub waves_per_simd: Option<(u32, u32)>,
    /// The most work-items in a workgroup that runs it.
    pub workgroup_size: u32,
    /// The bytes of LDS that such a workgroup takes.
    pub lds_bytes: u32,
}

/// A function's register limits.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Beyond this, values are spilled.
    pub most: Pressure,
    target: Target,
    /// The occupancy that its [`OccupancyLimits`] allow.
    pub most_waves: u32,
}

impl Budget {
    /// The budget of a function with these limits. A whole workgroup always fits.
    pub fn new(limits: OccupancyLimits, target: Target) -> Self {
        let (least, most) = limits.waves_per_simd.unwrap_or((1, u32::MAX));
        let possible = target.waves_for_workgroup(limits.workgroup_size, limits.lds_bytes).max(1);
        let waves = least.min(possible).max(target.min_waves(limits.workgroup_size));
        Self { most: registers_for(waves, target), target, most_waves: possible.min(most.max(waves)) }
    }

    /// The same, with at most so many registers of each bank.
    pub fn capped(self, caps: Pressure) -> Self {
        Self { most: self.most.min(caps), ..self }
    }

    /// The waves on each SIMD if the function has this pressure, and spills what it must.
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
