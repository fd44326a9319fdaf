//! The passes of `wavelift_opt` that several families run, in the form that the pass manager calls.

use wavelift_opt::{self as opt, Alignment, Merged};

use super::Backend;
use crate::pass_manager::{Compilation, Outcome, PassResult};

pub fn inline<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    c.inlined = opt::inline(c.module, &mut c.kernel)?;
    Ok(Outcome::Done)
}

pub fn lower_exits<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::lower_exits(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn simplify_cfg<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::simplify_cfg(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn check_limits<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::check_growth(c.module, &mut c.kernel, c.inlined)?;
    opt::check_nesting(&c.kernel, &mut c.context)?;
    Ok(Outcome::Done)
}

pub fn split_aggregates<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::split_aggregates(c.module, &mut c.kernel)?;
    Ok(Outcome::Done)
}

pub fn promote<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    let changed = opt::promote(&mut c.kernel);
    Ok(Outcome::from_changed(changed))
}

pub fn infer_spaces<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::infer_spaces(c.module, &mut c.kernel);
    Ok(Outcome::Done)
}

pub fn legalise_types<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::legalise_types(c.module, &mut c.kernel, c.target.vector_support())?;
    Ok(Outcome::Done)
}

pub fn rotate<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    let has_rotated = opt::rotate_loops(&mut c.kernel, &mut c.context);
    Ok(Outcome::from_changed(has_rotated && opt::has_illegal_phi(&c.kernel)))
}

pub fn simplify<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::simplify(&mut c.kernel, &mut c.context);
    Ok(Outcome::Done)
}

pub fn if_convert<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::if_convert(&mut c.kernel, &mut c.context, opt::DEFAULT_SPECULATION_LIMIT);
    Ok(Outcome::Done)
}

pub fn unroll<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    let changed = opt::unroll(&mut c.kernel, &mut c.context);
    Ok(Outcome::from_changed(changed))
}

pub fn dynamic_stack<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::find_dynamic_slots(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn lower_switches<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::lower_switches(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn fix_irreducible<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::fix_irreducible(&mut c.kernel, &mut c.context)?;
    Ok(Outcome::Done)
}

pub fn mark_loads<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::mark_loads(&mut c.kernel, &mut c.context);
    Ok(Outcome::Done)
}

pub fn pack_phis<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::pack_phis(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn shape_addresses<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::shape_addresses(&mut c.kernel, &mut c.context);
    Ok(Outcome::Done)
}

/// `needs_cleanup` is the least merging that leaves code for the simplifier to fold.
pub fn merge_accesses<B: Backend>(
    c: &mut Compilation<B>,
    alignment: Alignment,
    needs_cleanup: Merged,
) -> PassResult {
    let merged = opt::merge_accesses(&mut c.kernel, &mut c.context, alignment);
    Ok(Outcome::from_changed(merged >= needs_cleanup))
}

pub fn place<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::place(&mut c.kernel, &mut c.context);
    Ok(Outcome::Done)
}

pub fn dead_code<B: Backend>(c: &mut Compilation<B>) -> PassResult {
    opt::dead_code(&mut c.kernel);
    Ok(Outcome::Done)
}
