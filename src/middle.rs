//! The middle end: from IR as a front end writes it to IR that selection accepts.

use wavelift_ir::{Error, Function, Module};
use wavelift_opt as opt;

/// Is shown the name of each pass that has just run, and its result.
pub type Observer<'a> = dyn FnMut(&'static str, &Function) -> Result<(), Error> + 'a;

/// Optimises and legalises `kernel`, a copy of one of `module`'s functions. The result is reducible,
/// and has no switch, unreachable block or dead code.
pub fn optimise(
    module: &Module,
    kernel: &mut Function,
    atomics: opt::AtomicSupport,
    observer: &mut Observer,
) -> Result<(), Error> {
    macro_rules! pass {
        ($name:literal, $run:expr) => {{
            let result = $run;
            observer($name, kernel)?;
            result
        }};
    }
    let globals = &module.globals;

    pass!("inline", opt::inline(module, kernel)?);
    pass!("simplify-cfg", opt::simplify_cfg(kernel));
    pass!("split-aggregates", opt::split_aggregates(module, kernel)?);
    pass!("promote", opt::promote(kernel));
    pass!("infer-spaces", opt::infer_spaces(module, kernel));
    pass!("legalise-types", opt::legalise_types(module, kernel)?);
    pass!("rotate", opt::rotate_loops(kernel));
    pass!("simplify", opt::simplify(kernel, globals));
    pass!("if-convert", opt::if_convert(kernel));
    // Unrolling turns the indices of small arrays into constants.
    if pass!("unroll", opt::unroll(kernel, globals)) && pass!("promote", opt::promote(kernel)) {
        pass!("infer-spaces", opt::infer_spaces(module, kernel));
        pass!("legalise-types", opt::legalise_types(module, kernel)?);
    }

    pass!("lower-switches", opt::lower_switches(kernel));
    pass!("fix-irreducible", opt::fix_irreducible(kernel));
    pass!("expand", opt::expand(kernel, atomics));
    pass!("mark-loads", opt::mark_loads(kernel, globals));
    pass!("shape-addresses", opt::shape_addresses(kernel, globals));
    if pass!("merge-accesses", opt::merge_accesses(kernel, globals)) {
        pass!("simplify", opt::simplify(kernel, globals));
    }
    pass!("place", opt::place(kernel));
    pass!("check-legal", opt::check_legal(kernel))
}
