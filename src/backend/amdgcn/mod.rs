//! The amdgcn back end: from IR to a code object.

mod attempt;
mod machine;
mod resume;

pub(crate) use resume::resume;
use wavelift_emit as emit;
use wavelift_ir::{Error, Function, Lines, Loc, Module};
use wavelift_isa::Target;
use wavelift_isel::amdgcn as isel;
use wavelift_mir::program::{Data, Kernel};
use wavelift_mir::text::{self, Draft, Form};
use wavelift_opt::{self as opt, Context};

use self::machine::Span;
use super::Backend;
use crate::middle::{self, pass};
use crate::passes::Passes;
use crate::{FileType, KernelStats};

/// A kernel that has gone as far as it was to go.
pub(crate) enum Compiled {
    /// Its instructions, if text or a line table needs them, and its bytes.
    Encoded(Option<Box<Kernel>>, emit::Code),
    /// As the pass with this name left it.
    Stopped(&'static str, Box<Form>),
}

impl Backend for Target {
    type Code = Compiled;

    /// The result is reducible, and has no switch, unreachable block or dead code.
    fn optimise(
        self,
        module: &Module,
        kernel: &mut Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<(), Error> {
        middle::optimise(module, kernel, context, passes)?;
        pass!(passes, kernel, "read-sizes", opt::read_sizes_from_packet(kernel));
        pass!(passes, kernel, "lower-switches", opt::lower_switches(kernel));
        pass!(passes, kernel, "fix-irreducible", opt::fix_irreducible(kernel, context)?);
        pass!(passes, kernel, "expand", opt::expand(kernel, context, isel::atomic_support(self)));
        pass!(passes, kernel, "mark-loads", opt::mark_loads(kernel, context));
        pass!(passes, kernel, "shape-addresses", opt::shape_addresses(kernel, context));
        if pass!(passes, kernel, "merge-accesses", opt::merge_accesses(kernel, context)) {
            pass!(passes, kernel, "simplify", opt::simplify(kernel, context));
        }
        pass!(passes, kernel, "place", opt::place(kernel, context));
        opt::check_live_ranges(kernel, context)?;
        pass!(passes, kernel, "check-legal", opt::check_legal(kernel))
    }

    fn compile(
        self,
        module: &Module,
        mut kernel: Function,
        context: &mut Context,
        passes: &mut Passes,
    ) -> Result<Compiled, Error> {
        let (cfg, uniformity) = opt::structure(&mut kernel, context)?;
        passes.after("structure", &kernel)?;
        let facts = context.facts(&kernel);
        // The first attempt nearly always succeeds, so selecting again is cheaper than keeping a copy.
        let select = || {
            let (code, interface) = isel::select(module, &kernel, &cfg, facts, &uniformity, self)?;
            Ok(Draft { interface, code, plan: uniformity.plan.clone(), loc: kernel.loc })
        };
        machine::from_draft(select, Span::from_selection(passes.options)?, self, passes)
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Compiled>,
        file_type: FileType,
        lines: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        link(kernels, isel::data(module)?, file_type, lines, self)
    }
}

fn link(
    compiled: Vec<Compiled>,
    data: Data,
    file_type: FileType,
    lines: Option<&mut Lines>,
    target: Target,
) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
    let mut kernels = Vec::new();
    let mut stopped = Vec::new();
    let mut last_pass = None;
    let sort_out = |compiled| match compiled {
        Compiled::Encoded(kernel, code) => {
            kernels.extend(kernel.map(|kernel| *kernel));
            Some(code)
        }
        Compiled::Stopped(pass, form) => {
            last_pass = Some((pass.into(), Loc::NONE));
            stopped.push(*form);
            None
        }
    };
    let codes: Vec<_> = compiled.into_iter().filter_map(sort_out).collect();
    let bytes = match (last_pass, file_type) {
        (Some(after), _) => text::Module { target, after, data, kernels: stopped }.to_string().into_bytes(),
        (None, FileType::Assembly) => emit::assembly_with_lines(&kernels, &data, target, lines)?.into_bytes(),
        (None, _) => {
            let table = lines.map(|lines| emit::LineTable::new(&kernels, lines, target));
            emit::link_with_lines(&codes, &data, target, table.as_ref())?
        }
    };
    Ok((bytes, codes.iter().map(|code| code.statistics(target)).collect()))
}
