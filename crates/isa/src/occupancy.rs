//! Occupancy: how many waves fit on a SIMD, and how many registers each may have if a given number are to fit.
//!
//! The waves of a SIMD share its registers, and the workgroups of a compute unit its LDS. The more waves fit, the more
//! can run while others wait for memory. LLVM has the same arithmetic in `AMDGPUBaseInfo.cpp`.

use crate::processor::{Features, Generation};
use crate::target::Target;

/// The VGPRs, and likewise the AGPRs, that an instruction can name.
const ADDRESSABLE_VGPRS: u32 = 256;

/// On gfx9: the most SGPRs, reserved ones included, that still allow so many waves.
const SGPR_STEPS: [(u32, u32); 3] = [(80, 10), (88, 9), (100, 8)];
const WAVES_PAST_SGPR_STEPS: u32 = 7;

/// The resources of a kernel that limit its occupancy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// One more than the highest VGPR.
    pub vgprs: u32,
    /// One more than the highest AGPR.
    pub agprs: u32,
    /// One more than the highest SGPR, leaving out VCC and the other reserved ones.
    pub sgprs: u32,
    /// Bytes of LDS in a workgroup.
    pub lds_bytes: u32,
    /// Work-items in the largest workgroup.
    pub workgroup_size: u32,
}

impl Target {
    /// Waves per SIMD of a kernel with this `usage`.
    pub fn occupancy(self, usage: Usage) -> u32 {
        self.waves_for_vgprs(self.charged_vgprs(usage.vgprs, usage.agprs))
            .min(self.waves_for_sgprs(usage.sgprs))
            .min(self.waves_for_workgroup(usage.workgroup_size, usage.lds_bytes))
    }

    /// What a wave with so many VGPRs and AGPRs takes from the register file.
    pub fn charged_vgprs(self, vgprs: u32, agprs: u32) -> u32 {
        if self.supports(Features::UNIFIED_AGPRS) && agprs > 0 {
            vgprs.next_multiple_of(4) + agprs
        } else {
            vgprs.max(agprs)
        }
    }

    /// The SGPRs that a wave is charged beyond its own: VCC, and on gfx9 the xnack mask and the scratch base.
    pub fn reserved_sgprs(self) -> u32 {
        match self.generation() {
            Generation::Gfx9 => 6,
            Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12 => 2,
        }
    }

    /// Waves per SIMD that fit with this [charge](Self::charged_vgprs) of vector registers.
    pub fn waves_for_vgprs(self, vgprs: u32) -> u32 {
        let granted = vgprs.max(1).next_multiple_of(self.at_wave_size(self.vgpr_granule));
        self.max_waves.min(self.at_wave_size(self.vgpr_file) / granted)
    }

    /// Waves per SIMD that fit with so many SGPRs, the reserved ones not counted.
    pub fn waves_for_sgprs(self, sgprs: u32) -> u32 {
        if self.generation() != Generation::Gfx9 {
            return self.max_waves;
        }
        let step = SGPR_STEPS.iter().find(|&&(most, _)| sgprs + self.reserved_sgprs() <= most);
        self.max_waves.min(step.map_or(WAVES_PAST_SGPR_STEPS, |&(_, waves)| waves))
    }

    /// Waves per SIMD that fit when they come in whole workgroups of this size, each with its own LDS.
    pub fn waves_for_workgroup(self, workgroup_size: u32, lds_bytes: u32) -> u32 {
        let compute_units = if self.cu_mode { 1 } else { 2 };
        let waves = workgroup_size.max(1).div_ceil(self.wave_size());
        let mut workgroups = self.max_waves * self.simds() / waves;
        if waves > 1 {
            // Each takes one of the compute unit's barriers.
            workgroups = workgroups.min(16 * compute_units);
        }
        if lds_bytes > 0 {
            let granules = self.lds_bytes * compute_units / self.lds_granule;
            workgroups = workgroups.min(granules / lds_bytes.div_ceil(self.lds_granule));
        }
        (workgroups * waves).div_ceil(self.simds())
    }

    /// Waves per SIMD that must fit for one workgroup of this size to run at all.
    pub fn min_waves(self, workgroup_size: u32) -> u32 {
        workgroup_size.max(1).div_ceil(self.wave_size()).div_ceil(self.simds())
    }

    /// The highest [charge](Self::charged_vgprs) of vector registers that leaves room for `waves` per SIMD.
    pub fn charged_vgpr_budget(self, waves: u32) -> u32 {
        let granule = self.at_wave_size(self.vgpr_granule);
        let share = self.at_wave_size(self.vgpr_file) / waves.clamp(1, self.max_waves) / granule * granule;
        let files = if self.supports(Features::UNIFIED_AGPRS) { 2 } else { 1 };
        share.min(files * ADDRESSABLE_VGPRS)
    }

    /// The most VGPRs that leave room for `waves` per SIMD, in a kernel without AGPRs.
    pub fn vgpr_budget(self, waves: u32) -> u32 {
        self.charged_vgpr_budget(waves).min(ADDRESSABLE_VGPRS)
    }

    /// The most SGPRs that leave room for `waves` per SIMD, the reserved ones not counted.
    pub fn sgpr_budget(self, waves: u32) -> u32 {
        let waves = waves.min(self.max_waves);
        if self.waves_for_sgprs(self.sgprs) >= waves {
            return self.sgprs;
        }
        let step = SGPR_STEPS.iter().rfind(|&&(_, fitting)| fitting >= waves).unwrap_or(&SGPR_STEPS[0]);
        step.0 - self.reserved_sgprs()
    }

    /// The unit in which a kernel descriptor counts vector registers.
    pub fn descriptor_vgpr_granule(self) -> u32 {
        self.at_wave_size(self.vgpr_encoding_granule)
    }

    /// The most bytes of scratch that one lane can have.
    pub fn max_scratch_bytes(self) -> u32 {
        self.wave_scratch_bytes / self.wave_size()
    }

    /// The SIMDs over which one workgroup spreads.
    fn simds(self) -> u32 {
        if self.supports(Features::WAVE32) && self.cu_mode { 2 } else { 4 }
    }

    /// Waves twice as wide as the default find half as many registers.
    fn at_wave_size(self, registers: u32) -> u32 {
        if self.wave64 && self.supports(Features::WAVE32) { registers / 2 } else { registers }
    }
}
