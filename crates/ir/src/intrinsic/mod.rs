//! Intrinsics: the GPU's own operations. Those that LLVM has take its operands, in its order.
//!
//! All that is known about one stands in its row of `table.rs`, as it does in LLVM's `IntrinsicsAMDGPU.td`.

mod conversion_rows;
mod matrix_rows;
mod nvvm;
mod signature;
mod table;

pub(crate) use self::signature::Pattern;
pub use self::table::Intrinsic;
use crate::{Conversion, Effect, Product};

/// Whether a result differs between the lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Divergence {
    /// Only if an operand does.
    Inherited,
    /// Never.
    Uniform,
    /// It may, whatever the operands.
    Divergent,
}

/// How an intrinsic becomes amdgcn code. A processor that lacks the instruction refuses the intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The vector instruction with this mnemonic, which takes the same operands.
    One(&'static str),
    /// The same, by whether the first operand is a `half`, a `float` or a `double`. An empty name means none.
    ByType([&'static str; 3]),
    /// The scalar instruction with this mnemonic. A constant operand becomes its field, and any other its source.
    Scalar(&'static str),
    /// The matrix instruction with this mnemonic.
    Multiply(&'static str, Product),
    /// The conversion with this mnemonic.
    Convert(&'static str, Conversion),
    /// The memory instruction with this mnemonic, which takes the same address.
    Memory(&'static str),
    /// Selection has code for it, or refuses it.
    Custom,
}

struct Row {
    name: &'static str,
    effect: Effect,
    divergence: Divergence,
    result: Pattern,
    operands: &'static [Pattern],
    selection: Selection,
}

impl Intrinsic {
    const fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    /// Its name, without `llvm.` in front or types behind.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// How freely it may be moved.
    pub fn effect(self) -> Effect {
        self.row().effect
    }

    /// Whether its result differs between lanes.
    pub fn divergence(self) -> Divergence {
        self.row().divergence
    }

    /// How it becomes amdgcn code.
    pub const fn selection(self) -> Selection {
        self.row().selection
    }

    /// The size of a full workgroup along each axis.
    pub const WORKGROUP_SIZES: [Self; 3] = [Self::WorkgroupSizeX, Self::WorkgroupSizeY, Self::WorkgroupSizeZ];
    /// The number of workgroups along each axis, a partial one included.
    pub const WORKGROUP_COUNTS: [Self; 3] =
        [Self::WorkgroupCountX, Self::WorkgroupCountY, Self::WorkgroupCountZ];

    /// Whether it may write device memory.
    pub fn writes_device_memory(self) -> bool {
        self.effect() == Effect::Writes
            && self != Self::BufferLoadToLds
            && (self.is_buffer_access() || self.is_image_access())
    }

    /// Whether it changes no value, and speaks only to a scheduler, a profiler or a debugger.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::Sleep | Self::SetPriority | Self::Nop | Self::DebugTrap)
            || matches!(self, Self::SchedBarrier | Self::SchedGroupBarrier)
            || matches!(self, Self::RaisePerfLevel | Self::LowerPerfLevel | Self::TraceData | Self::SleepFor)
    }
}
