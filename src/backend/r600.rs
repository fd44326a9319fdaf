//! The R600 back end: from IR to an object for Mesa's compute runtime.

use wavelift_emit::r600 as emit;
use wavelift_finalize::r600 as finalize;
use wavelift_ir::{Error, Function, Lines, Module};
use wavelift_isa::r600::{Chip, Kernel, limits};
use wavelift_isel::r600 as isel;
use wavelift_mir::r600 as mir;
use wavelift_opt::{self as opt, Context};
use wavelift_packetizer::r600::{Freedom, packetize};
use wavelift_regalloc::r600 as regalloc;

use super::Backend;
use crate::middle::{self, pass};
use crate::passes::{Passes, Subject};
use crate::{FileType, KernelStats};

/// What both arms of a branch may cost, to be run side by side. A branch ends a clause, which takes as
/// long as several full bundles, and short arms leave most slots empty.
const SPECULATION_LIMIT: u32 = 40;

impl Backend for &'static Chip {
    type Code = emit::Code;

    fn optimise(
        self,
        module: &Module,
        kernel: &mut Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<(), Error> {
        kernel.attributes.flush_f32 = true;
        kernel.attributes.short_pointer_params = true;
        middle::simplify(module, kernel, context, passes)?;
        // A loop is worth unrolling only if that may take an array out of the address register's hands.
        if opt::has_slots(kernel) {
            middle::unroll(module, kernel, context, passes)?;
        }
        pass!(passes, kernel, "lower-switches", opt::lower_switches(kernel));
        pass!(passes, kernel, "if-convert", opt::if_convert_up_to(kernel, context, SPECULATION_LIMIT));
        pass!(passes, kernel, "fix-irreducible", opt::fix_irreducible(kernel, context)?);
        pass!(
            passes,
            kernel,
            "expand",
            opt::expand_unless(kernel, context, Default::default(), isel::is_native)
        );
        pass!(passes, kernel, "mark-loads", opt::mark_loads(kernel, context));
        pass!(passes, kernel, "shape-addresses", opt::shape_addresses(kernel, context));
        if pass!(passes, kernel, "merge-accesses", opt::merge_accesses(kernel, context)) {
            pass!(passes, kernel, "simplify", opt::simplify(kernel, context));
        }
        pass!(passes, kernel, "place", opt::place(kernel, context));
        opt::check_live_ranges(kernel, context)?;
        pass!(passes, kernel, "check-legal", opt::check_legal_with(kernel, isel::is_native))
    }

    fn compile(
        self,
        module: &Module,
        kernel: Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<Self::Code, Error> {
        let code = generate(module, &kernel, context, self, passes)?;
        passes.record.iter_mut().for_each(|record| record.bundles(&code, self));
        let kernel = finalize::form_clauses(&code, self)?;
        passes.after("clauses", &(&kernel, self))?;
        let code = emit::encode(kernel, self)?;
        passes.timer.lap("encode");
        Ok(code)
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Self::Code>,
        file_type: FileType,
        _: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        let variables = isel::variables(module)?;
        let bytes = match file_type {
            FileType::Assembly => emit::listing(&kernels, &variables, self)?.into_bytes(),
            _ => emit::link(&kernels, &variables, self)?,
        };
        Ok((bytes, kernels.iter().map(emit::Code::statistics).collect()))
    }
}

/// Bundles, with registers. The first attempt nearly always succeeds, so each starts from the IR.
fn generate(
    module: &Module,
    func: &Function,
    context: &mut Context,
    chip: &Chip,
    passes: &mut Passes,
) -> Result<mir::Function, Error> {
    let cfg = context.cfg(func);
    let facts = context.facts(func);
    let gprs = passes.options.limits.vgprs.unwrap_or(u32::MAX).min(limits::GPRS.into()) as u8;
    let mut needed = u32::MAX;
    for (attempt, freedom) in Freedom::ATTEMPTS.into_iter().enumerate() {
        let mut code = isel::select(module, func, &cfg, facts, chip, attempt > 0)?;
        passes.after("select", &code)?;
        regalloc::leave_ssa(&mut code, &cfg);
        passes.after("leave-ssa", &code)?;
        regalloc::structure(&mut code, &cfg, func.blocks.len())?;
        passes.after("structure", &code)?;
        let liveness = mir::liveness(&code);
        packetize(&mut code, &liveness, freedom, gprs, chip);
        passes.after("packetize", &code)?;
        if regalloc::allocate(&mut code, &liveness, gprs) {
            passes.after("allocate", &Allocated(&code))?;
            return Ok(code);
        }
        needed = needed.min(regalloc::fewest_gprs(&code, &liveness));
    }
    let excess = needed.saturating_sub(gprs.into()).max(1);
    let message = format!(
        "this kernel needs at least {excess} more than the {gprs} registers that it may use, and R600 cannot spill"
    );
    Err(Error::new(func.loc, message))
}

impl Subject for mir::Function {
    fn text(&self, _: &Module) -> String {
        self.to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        regalloc::check(self, false)
    }
}

struct Allocated<'a>(&'a mir::Function);

impl Subject for Allocated<'_> {
    fn text(&self, _: &Module) -> String {
        self.0.to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        regalloc::check(self.0, true)
    }
}

impl Subject for (&Kernel, &Chip) {
    fn text(&self, _: &Module) -> String {
        self.0.listing(self.1).to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        emit::encode(self.0.clone(), self.1).map(drop)
    }
}
