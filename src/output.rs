//! What compiling gives.

use std::time::Duration;

use wavelift_isa::Target;

/// A compiled module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The code object, or text.
    pub bytes: Vec<u8>,
    /// What it was compiled for.
    pub target: Target,
    /// Its kernels, in the order of the input. Empty if the output is IR.
    pub kernels: Vec<KernelStats>,
    /// The time in each pass, in the order in which they first ran. Empty unless asked for.
    pub times: Vec<PassTime>,
}

/// What a kernel takes from the processor.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct KernelStats {
    /// The kernel's name.
    pub name: String,
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// Bytes of LDS in each workgroup, before any that the launch adds.
    pub lds_bytes: u32,
    /// Bytes of scratch for each work-item.
    pub scratch_bytes: u32,
    /// The waves that fit on one SIMD.
    pub occupancy: u32,
    /// Bytes of code.
    pub code_bytes: u32,
}

/// The time that one pass took, over all its runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassTime {
    /// Its name, as in [`Options::print_after`](crate::Options::print_after).
    pub pass: &'static str,
    /// The sum over all kernels, even if they ran side by side.
    pub time: Duration,
}

impl PassTime {
    /// Adds this time to the entry of its pass in `totals`, which gains one if it has none.
    pub fn add_to(self, totals: &mut Vec<PassTime>) {
        match totals.iter_mut().find(|total| total.pass == self.pass) {
            Some(total) => total.time += self.time,
            None => totals.push(self),
        }
    }
}
