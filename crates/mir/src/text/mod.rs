//! Machine IR as text, so that a compilation can be stopped, read, edited and resumed.
//!
//! `docs/machine-ir.md` describes the format. Writing and then reading loses nothing but source locations,
//! which become those of the new text.

mod attributes;
mod constraints;
mod line;
mod read;
mod read_hardware;
mod read_virtual;
mod write;

pub use read::{is_machine_ir, read};
use wavelift_ir::Loc;
use wavelift_ir::wave::WavePlan;
use wavelift_isa::Target;

use crate::Function;
use crate::program::{Data, Interface, Kernel};

/// The first word of the text, which the version of the format follows.
const MAGIC: &str = "machine-ir";
const VERSION: u32 = 1;

/// Kernels, and all else that it takes to finish their compilation.
#[derive(Clone, Debug)]
pub struct Module {
    /// What they are for.
    pub target: Target,
    /// The name of the last pass that ran, and where the text says so.
    pub after: (String, Loc),
    /// The data that they share.
    pub data: Data,
    /// The kernels.
    pub kernels: Vec<Form>,
}

/// A kernel before or after it is lowered.
#[derive(Clone, Debug)]
pub enum Form {
    /// With virtual registers.
    Virtual(Draft),
    /// With the hardware's own instructions.
    Hardware(Kernel),
}

/// A kernel with virtual registers.
#[derive(Clone, Debug)]
pub struct Draft {
    /// What the runtime must know to launch it.
    pub interface: Interface,
    /// Its code.
    pub code: Function,
    /// How the wave visits its blocks and where lanes reconverge. It leaves out the blocks on split edges, and
    /// is empty after `linearize`.
    pub plan: WavePlan,
    /// Where it came from.
    pub loc: Loc,
}
