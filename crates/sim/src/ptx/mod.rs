//! An interpreter of PTX text, from any compiler, written from the definitions in NVIDIA's *PTX ISA*.
//!
//! Threads run one at a time, as the *independent thread scheduling* of Volta and later allows, and synchronize only
//! where an instruction says that they must. Warp-synchronous code, which counts on a warp running in lockstep,
//! therefore goes wrong here.
//!
//! | Module | Job |
//! |---|---|
//! | `lex`, `parse`, `body` | read declarations, and resolve the names in a function |
//! | `decode`, `access` | turn a mnemonic and its operands into an operation; refuse what is not known |
//! | `integer`, `video`, `fp`, `convert`, `rounding` | what each arithmetic instruction computes |
//! | `machine` | lay out a launch, and run its threads round-robin |
//! | `thread`, `memory`, `call` | run one thread: registers and branches, accesses, and its stack |
//! | `driver` | `printf`, `assert` and the heap |
//! | `async_copy` | `cp.async` and its groups |
//! | `sync`, `mbarrier` | shuffles, votes and barriers |
//! | `mma`, `wmma`, `fragment` | the matrix instructions, and which thread holds which element |

mod access;
mod async_copy;
mod body;
mod call;
mod convert;
mod decode;
mod driver;
mod fp;
mod fragment;
mod integer;
mod lex;
mod machine;
mod mbarrier;
mod memory;
mod mma;
mod mnemonic;
mod parse;
mod program;
mod rounding;
mod special;
mod sync;
mod thread;
mod video;
mod wmma;

pub use self::program::Program;
use crate::{DEFAULT_STEP_LIMIT, Error, Launch};

/// How to interpret.
#[non_exhaustive]
pub struct Options<'a> {
    /// How many instructions the threads may execute, all together.
    pub step_limit: u64,
    /// Whether storing unwritten bits to global memory is a fault.
    pub defined_stores: bool,
    /// Receives a line for each instruction that a thread executes, with what it wrote.
    pub trace: Option<&'a mut dyn FnMut(&str)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { step_limit: DEFAULT_STEP_LIMIT, defined_stores: true, trace: None }
    }
}

impl Program {
    /// Whether `contents` start as PTX must.
    pub fn is_ptx(contents: &[u8]) -> bool {
        lex::Tokens::new(&String::from_utf8_lossy(contents)).peek() == ".version"
    }

    /// Reads a module. An instruction that is not known is an error here, whether or not it would run.
    pub fn parse(contents: &[u8]) -> Result<Self, Error> {
        parse::module(&String::from_utf8_lossy(contents))
    }

    /// The name in its `.target`.
    pub fn processor(&self) -> &str {
        &self.target
    }

    /// Its kernels, in order.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(|function| function.is_kernel).map(|kernel| kernel.name.as_str())
    }

    /// Runs `launch` and leaves the results in its buffers, which a fault leaves as they were. Every launch
    /// starts from the variables' initial contents. Returns how many instructions the threads executed.
    pub fn run(&self, launch: &mut Launch, options: &mut Options) -> Result<u64, Error> {
        machine::run(self, launch, options)
    }
}
