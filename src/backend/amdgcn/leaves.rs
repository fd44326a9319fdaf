//! Interprocedural register allocation (IPRA), for the subroutines that call nothing.
//!
//! A large one would save and restore dozens of registers in every call, though its callers may keep nothing in them.
//! So it is compiled once on trial, and the registers that it then uses become caller-saved. That is only a guess about
//! its real compilation, which saves any other register as usual.

use wavelift_ir::{Function, Module, Op};
use wavelift_isa::Target;

use super::link::Compiled;
use crate::Options;
use crate::backend::Backend;
use crate::pass_manager::Compilation;

/// A subroutine with fewer instructions seldom needs more than the registers that are caller-saved anyway.
const LARGE: usize = 100;

/// Notes in `subroutine` which registers it uses, if it is a large leaf.
pub(super) fn measure(module: &Module, subroutine: &mut Function, options: &Options, target: Target) {
    let insts = subroutine.blocks.values().flat_map(|block| &block.insts);
    if insts.clone().count() < LARGE || insts.clone().any(|&value| subroutine[value].op == Op::Call) {
        return;
    }
    let quiet = Options { limits: options.limits, strategy: options.strategy, ..Options::default() };
    let mut trial = Compilation::new(module, &quiet, target, subroutine.clone());
    let optimised = trial.run(0..Target::position(Target::FIRST_BACK_END_PASS));
    // The real compilation reports any error.
    if let Ok(Compiled::Encoded(_, code)) = optimised.and_then(|()| Target::generate(&mut trial)) {
        let usage = code.usage();
        subroutine.attributes.used_sgprs = usage.sgprs;
        subroutine.attributes.used_vgprs = usage.vgprs;
    }
}
