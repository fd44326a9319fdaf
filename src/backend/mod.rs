//! What a family of processors must provide. Each one's file lists its passes in order.

pub(crate) mod amdgcn;
mod ptx;
mod r600;

use wavelift_ir::{Error, Function, Lines, Module};
use wavelift_opt::Context;

use crate::passes::Passes;
use crate::{FileType, KernelStats};

/// A target of one family.
pub(crate) trait Backend: Copy + Sync {
    /// One compiled kernel.
    type Code: Send;

    /// Takes `kernel` from IR as a front end writes it to IR that this family's selection accepts.
    fn optimise(
        self,
        module: &Module,
        kernel: &mut Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<(), Error>;

    /// Compiles a kernel that has been optimised.
    fn compile(
        self,
        module: &Module,
        kernel: Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<Self::Code, Error>;

    /// Joins a module's kernels into one object or text, and says what each one costs.
    fn link(
        self,
        module: &Module,
        kernels: Vec<Self::Code>,
        file_type: FileType,
        lines: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error>;
}
