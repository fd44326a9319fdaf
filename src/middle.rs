//! The part of the middle end that every family shares.

use wavelift_ir::{Error, Function, Module};
use wavelift_opt::{self as opt, Context};

use crate::passes::Passes;

/// Runs a pass over `$kernel`, reports it to `$passes` by name, and gives what it returned.
macro_rules! pass {
    ($passes:ident, $kernel:ident, $name:literal, $run:expr) => {{
        let result = $run;
        $passes.after($name, &*$kernel)?;
        result
    }};
}
pub(crate) use pass;

/// Optimises `kernel`, which has been taken out of `module`. The result has no call, and only legal types.
pub(crate) fn optimise(
    module: &Module,
    kernel: &mut Function,
    context: &mut Context,
    passes: &mut Passes,
) -> Result<(), Error> {
    simplify(module, kernel, context, passes)?;
    unroll(module, kernel, context, passes)
}

/// All of [`optimise`] but the unrolling.
pub(crate) fn simplify(
    module: &Module,
    kernel: &mut Function,
    context: &mut Context,
    passes: &mut Passes,
) -> Result<(), Error> {
    let inlined = pass!(passes, kernel, "inline", opt::inline(module, kernel)?);
    pass!(passes, kernel, "lower-exits", opt::lower_exits(kernel));
    pass!(passes, kernel, "simplify-cfg", opt::simplify_cfg(kernel));
    opt::check_growth(module, kernel, inlined)?;
    opt::check_nesting(kernel, context)?;
    pass!(passes, kernel, "split-aggregates", opt::split_aggregates(module, kernel)?);
    pass!(passes, kernel, "promote", opt::promote(kernel));
    pass!(passes, kernel, "infer-spaces", opt::infer_spaces(module, kernel));
    pass!(passes, kernel, "legalise-types", opt::legalise_types(module, kernel)?);
    pass!(passes, kernel, "rotate", opt::rotate_loops(kernel, context));
    pass!(passes, kernel, "simplify", opt::simplify(kernel, context));
    pass!(passes, kernel, "if-convert", opt::if_convert(kernel, context));
    Ok(())
}

/// Unrolling turns the indices of small arrays into constants, so those are promoted after it.
pub(crate) fn unroll(
    module: &Module,
    kernel: &mut Function,
    context: &mut Context,
    passes: &mut Passes,
) -> Result<(), Error> {
    if pass!(passes, kernel, "unroll", opt::unroll(kernel, context))
        && pass!(passes, kernel, "promote", opt::promote(kernel))
    {
        pass!(passes, kernel, "infer-spaces", opt::infer_spaces(module, kernel));
        pass!(passes, kernel, "legalise-types", opt::legalise_types(module, kernel)?);
    }
    Ok(())
}
