//! Dynamic instruction counts: how many instructions each execution unit ran in a launch.

use std::fmt;

use wavelift_isa::Unit;

/// How many instructions a launch executed, counting each once for a whole wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The waves that were started.
    pub waves: u64,
    /// Scalar ALU instructions.
    pub scalar: u64,
    /// Vector ALU instructions. A VOPD pair is one.
    pub vector: u64,
    /// WMMA and MFMA instructions.
    pub matrix: u64,
    /// Scalar loads.
    pub scalar_memory: u64,
    /// Global, scratch, flat and buffer instructions.
    pub vector_memory: u64,
    /// LDS instructions.
    pub lds: u64,
    /// Branches, calls and ends.
    pub branch: u64,
    /// Waits, nops, barriers and hints.
    pub control: u64,
}

impl Counts {
    /// All instructions.
    pub fn instructions(&self) -> u64 {
        self.by_unit().iter().map(|&(_, count)| count).sum()
    }

    fn by_unit(&self) -> [(&'static str, u64); 8] {
        [
            ("scalar", self.scalar),
            ("vector", self.vector),
            ("matrix", self.matrix),
            ("scalar memory", self.scalar_memory),
            ("vector memory", self.vector_memory),
            ("LDS", self.lds),
            ("branch", self.branch),
            ("control", self.control),
        ]
    }

    pub(super) fn count(&mut self, unit: Unit) {
        let count = match unit {
            Unit::Salu => &mut self.scalar,
            Unit::Valu | Unit::Trans => &mut self.vector,
            Unit::Matrix => &mut self.matrix,
            Unit::Smem => &mut self.scalar_memory,
            Unit::Vmem | Unit::Flat => &mut self.vector_memory,
            Unit::Ds => &mut self.lds,
            Unit::Branch => &mut self.branch,
            Unit::Control => &mut self.control,
        };
        *count += 1;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let used = self.by_unit().into_iter().filter(|&(_, count)| count > 0);
        let parts: Vec<_> = used.map(|(unit, count)| format!("{count} {unit}")).collect();
        let plural = if self.waves == 1 { "" } else { "s" };
        write!(
            out,
            "{} instructions in {} wave{plural}: {}",
            self.instructions(),
            self.waves,
            parts.join(", ")
        )
    }
}
