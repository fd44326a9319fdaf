//! The PTX back end: from IR to text. `ptxas` does the rest, when the driver loads it.

use wavelift_ir::{Error, Function, Lines, Module};
use wavelift_isa::ptx::Processor;
use wavelift_mir::ptx::Kernel;
use wavelift_opt::{self as opt, Context};

use super::Backend;
use crate::middle::{self, pass};
use crate::passes::Passes;
use crate::{FileType, KernelStats};

impl Backend for Processor {
    type Code = Kernel;

    /// Expansion comes last, so that no later pass can bring back what PTX lacks.
    fn optimise(
        self,
        module: &Module,
        kernel: &mut Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<(), Error> {
        pass!(passes, kernel, "load-params", opt::load_params_apart(module, kernel));
        middle::optimise(module, kernel, context, passes)?;
        pass!(passes, kernel, "zero-lds", opt::zero_lds(kernel, &module.globals));
        pass!(passes, kernel, "lower-switches", opt::lower_switches(kernel));
        pass!(passes, kernel, "fix-irreducible", opt::fix_irreducible(kernel, context)?);
        pass!(passes, kernel, "shape-addresses", opt::shape_addresses(kernel, context));
        if pass!(passes, kernel, "merge-accesses", opt::merge_aligned_accesses(kernel, context)) {
            pass!(passes, kernel, "simplify", opt::simplify(kernel, context));
        }
        pass!(passes, kernel, "mark-loads", opt::mark_loads(kernel, context));
        pass!(passes, kernel, "place", opt::place(kernel, context));
        pass!(passes, kernel, "expand", opt::expand_for_ptx(kernel));
        Ok(())
    }

    fn compile(
        self,
        module: &Module,
        kernel: Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<Kernel, Error> {
        let mut code = wavelift_isel::ptx::select(module, &kernel, &context.cfg(&kernel), self)?;
        let limits = [code.attributes.max_registers, passes.options.limits.vgprs];
        code.attributes.max_registers = limits.into_iter().flatten().min();
        passes.timer.lap("select");
        if let Some(record) = &mut passes.record {
            record.ptx(module, &code, self)?;
        }
        Ok(code)
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Kernel>,
        _: FileType,
        lines: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        let (text, statistics) = wavelift_emit::ptx::link(module, &kernels, self, lines)?;
        Ok((text.into_bytes(), statistics))
    }
}
