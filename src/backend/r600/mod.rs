//! The R600 back end: from IR to an object for Mesa's compute runtime.

mod passes;

use wavelift_emit::r600 as emit;
use wavelift_ir::{Error, Function, Lines, Module};
use wavelift_isa::r600::Chip;
use wavelift_opt::{Alignment, Merged};

use self::passes::Machine;
use super::{Backend, middle};
use crate::pass_manager::{Compilation, Pass, cleanup, optimisation, pass, stand_in};
use crate::{FileType, KernelStats};

/// A slot fixes the channel of its result, so bundles are formed before registers are allocated.
const PASSES: &[Pass<&Chip>] = &[
    pass("set-modes", passes::set_modes),
    pass("inline", middle::inline),
    pass("lower-exits", middle::lower_exits),
    pass("simplify-cfg", middle::simplify_cfg),
    pass("check-limits", middle::check_limits),
    pass("split-aggregates", middle::split_aggregates),
    pass("promote", middle::promote),
    pass("infer-spaces", middle::infer_spaces),
    pass("legalise-types", middle::legalise_types),
    optimisation("rotate", middle::rotate),
    cleanup("legalise-types", middle::legalise_types),
    optimisation("simplify", middle::simplify),
    optimisation("if-convert", middle::if_convert),
    optimisation("unroll", passes::unroll),
    cleanup("promote", middle::promote),
    cleanup("infer-spaces", middle::infer_spaces),
    cleanup("legalise-types", middle::legalise_types),
    pass("dynamic-stack", middle::dynamic_stack),
    pass("lower-switches", middle::lower_switches),
    optimisation("if-convert", passes::if_convert),
    pass("fix-irreducible", middle::fix_irreducible),
    pass("expand", passes::expand),
    optimisation("mark-loads", middle::mark_loads),
    optimisation("shape-addresses", middle::shape_addresses),
    optimisation("merge-accesses", |c| middle::merge_accesses(c, Alignment::Word, Merged::Words)),
    cleanup("simplify", middle::simplify),
    optimisation("place", middle::place),
    stand_in("dead-code", middle::dead_code),
    pass("check-legal", passes::check_legal),
    pass("select", passes::select),
    pass("leave-ssa", passes::leave_ssa),
    pass("structure", passes::structure),
    pass("packetize", passes::packetize),
    pass("allocate", passes::allocate),
    pass("clauses", passes::clauses),
    pass("encode", passes::encode),
];

impl Backend for &'static Chip {
    const PASSES: &'static [Pass<Self>] = PASSES;
    const FIRST_BACK_END_PASS: &'static str = "select";

    type Machine = Machine;
    type Code = emit::Code;

    fn prepare(self, module: &mut Module, _: &mut [Function]) -> Result<(), Error> {
        wavelift_isel::r600::number_variables(module);
        Ok(())
    }

    fn print(c: &Compilation<Self>) -> Result<Option<String>, Error> {
        Ok(c.machine.print(c.target))
    }

    fn verify(c: &Compilation<Self>) -> Option<Result<(), Error>> {
        c.machine.verify(c.target)
    }

    fn generate(c: &mut Compilation<Self>) -> Result<emit::Code, Error> {
        c.run(Self::position(Self::FIRST_BACK_END_PASS)..PASSES.len())?;
        Ok(c.machine.take_code())
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Self::Code>,
        file_type: FileType,
        _: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        let variables = wavelift_isel::r600::variables(module)?;
        let bytes = match file_type {
            FileType::Assembly => emit::listing(&kernels, &variables, self)?.into_bytes(),
            _ => emit::link(&kernels, &variables, self)?,
        };
        Ok((bytes, kernels.iter().map(emit::Code::statistics).collect()))
    }
}
