//! A functional simulator of R600 machine code, for `cypress` and `cayman`, that is stricter than the hardware.
//!
//! It starts from the bytes of an object, from any compiler. The hardware never checks a bundle: one that asks for
//! too many ports just reads the wrong register. Here every bundle, clause and jump of a kernel is checked before it
//! starts, whether or not the launch reaches it, by code that shares nothing with the packetizer.
//!
//! | Module | Job |
//! |---|---|
//! | `object` | load the ELF file and its config section |
//! | `check` | the rules of bundles, clauses and control flow |
//! | `setup` | lay out the buffers and parameters |
//! | `machine` | start workgroups, schedule waves round-robin, release barriers |
//! | `wave`, `stack` | registers, and which lanes are active |
//! | `execute` | move operands to and from registers and memory |
//! | `semantics` | what each operation computes |
//! | `ordering` | which stores a load may rely on |

mod check;
mod execute;
mod machine;
mod object;
mod ordering;
mod report;
mod semantics;
mod setup;
mod stack;
mod wave;

use std::fmt;

pub use self::object::Object;
use crate::{DEFAULT_STEP_LIMIT, Error, Launch};

/// Which rules apply. What is written about this hardware does not all agree, and LLVM's code breaks some of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    /// Overlooks too low a count of GPRs or stack entries, misalignment, and what shares a clause with a barrier.
    Lenient,
    /// Every rule that the driver or LLVM states.
    #[default]
    Normal,
    /// Also refuses what LLVM relies on but the hardware may not grant, such as a load that follows a store to its
    /// address with no wait between them.
    Pedantic,
}

/// How to simulate.
#[non_exhaustive]
pub struct Options<'a> {
    /// How many ALU, fetch and control-flow instructions the waves may execute, all together.
    pub step_limit: u64,
    /// Whether storing unwritten bits to global memory is a fault.
    pub defined_stores: bool,
    /// Which rules apply.
    pub strictness: Strictness,
    /// Receives a line for each executed instruction, with what it wrote.
    pub trace: Option<&'a mut dyn FnMut(&str)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            step_limit: DEFAULT_STEP_LIMIT,
            defined_stores: true,
            strictness: Strictness::Normal,
            trace: None,
        }
    }
}

/// What a launch executed, counting each thing once for a whole wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The waves that were started.
    pub waves: u64,
    /// Control-flow instructions, stores among them.
    pub control: u64,
    /// Fetches.
    pub fetches: u64,
    /// ALU bundles.
    pub bundles: u64,
    /// The slots that those bundles filled.
    pub slots: u64,
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Counts { waves, control, fetches, bundles, slots } = self;
        write!(out, "waves: {waves}, bundles: {bundles}, filled slots: {slots}, fetches: {fetches}, ")?;
        write!(out, "control-flow instructions: {control}")
    }
}

impl Object {
    /// Runs `launch` and leaves the results in its buffers, which a fault leaves as they were.
    pub fn run(&self, launch: &mut Launch, options: &mut Options) -> Result<Counts, Error> {
        machine::run(self, launch, options)
    }
}
