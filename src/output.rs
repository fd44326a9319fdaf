//! The result of compiling: the bytes, each kernel's statistics, and on request the passes' times and
//! optimization remarks.

use std::time::Duration;

pub use wavelift_emit::Statistics as KernelStats;

use crate::Target;
use crate::explain::Record;

/// A compiled module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The code object, or text.
    pub bytes: Vec<u8>,
    /// The assembly text of the same code. Empty unless asked for.
    pub listing: String,
    /// What it was compiled for.
    pub target: Target,
    /// Its kernels, in the order of the input. Empty if the output is IR.
    pub kernels: Vec<KernelStats>,
    /// The time in each pass, in the order in which they first ran. Empty unless asked for.
    pub times: Vec<PassTime>,
    /// What the passes tried, kept or reverted, in the order of the kernels. Empty unless asked for.
    pub remarks: Vec<Remark>,
    pub(crate) records: Vec<Record>,
}

/// One decision of a pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The kernel that it is about.
    pub kernel: String,
    /// The name of the pass.
    pub pass: &'static str,
    /// What it decided, and why. The wording is for people, and may change.
    pub message: String,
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
