//! A functional simulator of amdgcn machine code that is stricter than the hardware.
//!
//! It starts from the bytes of a code object, from any compiler. What a GPU gets wrong only now and then, such as
//! reading a register before its load has arrived, is a [`Fault`] here every time.
//!
//! | Module | Job |
//! |---|---|
//! | `object` | load the ELF file, descriptors and metadata |
//! | `program` | decode and plan each instruction once |
//! | `machine` | start workgroups, schedule waves round-robin, release barriers, call on the host |
//! | `wave`, `registers`, `mode` | the state of one wave |
//! | `execute` | move operands to and from registers and memory |
//! | `semantics` | what each instruction computes |
//! | `strict` | wait counters, hazards and visibility, as checks of the executed trace |

mod counts;
mod disassemble;
mod execute;
mod machine;
mod mode;
mod object;
mod program;
mod registers;
pub(crate) mod semantics;
mod strict;
mod trace;
mod wave;

use wavelift_isa::{Opcode, Target};

pub use self::counts::Counts;
pub use self::object::CodeObject;
pub use self::strict::SKIPPABLE_RULES;
use crate::{DEFAULT_STEP_LIMIT, Error, Fault, Launch};

/// The default of [`Options::stack_bytes`].
pub const DEFAULT_STACK_BYTES: u32 = 16 << 10;

/// How to simulate.
#[non_exhaustive]
pub struct Options<'a> {
    /// How many instructions the waves may execute, all together.
    pub step_limit: u64,
    /// Whether storing unwritten bits to global memory is a fault. Turn it off for a kernel that stores
    /// padding, such as the fourth element of an OpenCL `float3`. The bits then stay unwritten in memory.
    pub defined_stores: bool,
    /// The scratch that each work-item gets beyond its fixed size, if the kernel says that it uses a dynamic stack.
    pub stack_bytes: u32,
    /// The names of those of the [`SKIPPABLE_RULES`] that are not checked.
    pub skipped_rules: &'a [String],
    /// Receives a line for each executed instruction, with what it wrote.
    pub trace: Option<&'a mut dyn FnMut(&str)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            step_limit: DEFAULT_STEP_LIMIT,
            defined_stores: true,
            stack_bytes: DEFAULT_STACK_BYTES,
            skipped_rules: &[],
            trace: None,
        }
    }
}

impl CodeObject {
    /// Runs `launch` and leaves the results in its buffers, which a fault leaves as they were.
    ///
    /// Every launch starts from a freshly loaded copy of the code object.
    pub fn run(&self, launch: &mut Launch, options: &mut Options) -> Result<Counts, Error> {
        machine::run(self, launch, options)
    }
}

/// Whether the simulator knows what `opcode` does on `target`.
pub fn simulates(opcode: Opcode, target: Target) -> bool {
    program::is_known(opcode, target)
}

/// A fault on its way out of a wave, with the address of the earlier instruction that it involves.
struct WaveFault {
    fault: Fault,
    earlier: Option<u64>,
}

impl WaveFault {
    fn after(earlier: u64, fault: Fault) -> Self {
        Self { fault, earlier: Some(earlier) }
    }
}

impl From<Fault> for WaveFault {
    fn from(fault: Fault) -> Self {
        Self { fault, earlier: None }
    }
}
