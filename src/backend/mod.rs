//! What a family of processors must provide. The file of each family opens with its list of passes.

pub(crate) mod amdgcn;
mod middle;
mod ptx;
mod r600;

use wavelift_ir::{Attributes, Error, Function, Lines, Module};
use wavelift_opt::{Convention, VectorSupport};

use crate::pass_manager::{Compilation, Pass};
use crate::{FileType, KernelStats, Options};

/// A target of one family.
pub(crate) trait Backend: Copy + Sync + 'static {
    /// Every pass from the reader's IR to finished code, in order.
    const PASSES: &'static [Pass<Self>];
    /// The first pass that `--filetype=ir` leaves out.
    const FIRST_BACK_END_PASS: &'static str;

    /// A kernel's machine code while passes work on it.
    type Machine: Default;
    /// One compiled kernel.
    type Code: Clone + Send;

    /// Where the first pass of this name stands in the list.
    fn position(name: &str) -> usize {
        Self::PASSES.iter().position(|pass| pass.name == name).expect("the family has this pass")
    }

    /// Does what concerns the whole module, before its calls are planned.
    fn prepare(self, module: &mut Module, kernels: &mut [Function]) -> Result<(), Error>;

    /// How the calls of `kernels` pass their values; `None` if every call must be inlined.
    fn convention(self, _kernels: &[Function], _options: &Options) -> Option<Convention> {
        None
    }

    /// Whether `subroutine` is to be compiled before its callers. If so, prepares it for that.
    fn goes_before_callers(self, _subroutine: &mut Function, _options: &Options) -> bool {
        false
    }

    /// Notes in the `declaration` of such a subroutine what its callers should know about its code.
    fn inform_callers(self, _subroutine: &Self::Code, _declaration: &mut Attributes) {}

    /// What it does to vectors in one instruction.
    fn vector_support(self) -> VectorSupport {
        VectorSupport::default()
    }

    /// The machine code as text, once there is some.
    fn print(compilation: &Compilation<Self>) -> Result<Option<String>, Error>;

    /// The verdict of the machine code's checkers, once there is some.
    fn verify(compilation: &Compilation<Self>) -> Option<Result<(), Error>>;

    /// Runs the back end's passes, and takes their result.
    fn generate(compilation: &mut Compilation<Self>) -> Result<Self::Code, Error>;

    /// Joins a module's kernels, and the subroutines that follow them, into one object or text. Says what each
    /// kernel costs.
    fn link(
        self,
        module: &Module,
        kernels: Vec<Self::Code>,
        file_type: FileType,
        lines: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error>;
}
