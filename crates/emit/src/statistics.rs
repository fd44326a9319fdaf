//! The resources that a compiled kernel uses, as they are reported for every family of target.

/// What a kernel costs.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The kernel's name.
    pub name: String,
    /// VGPRs.
    pub vgprs: u32,
    /// AGPRs.
    pub agprs: u32,
    /// SGPRs, with VCC and the other reserved ones.
    pub sgprs: u32,
    /// How many VGPRs were spilled.
    pub vgpr_spills: u32,
    /// How many SGPRs were spilled.
    pub sgpr_spills: u32,
    /// Bytes of LDS in a workgroup, before any that the launch adds.
    pub lds_bytes: u32,
    /// Bytes of scratch for each lane.
    pub scratch_bytes: u32,
    /// Waves per SIMD.
    pub occupancy: u32,
    /// Bytes of machine code.
    pub code_bytes: u32,
}
