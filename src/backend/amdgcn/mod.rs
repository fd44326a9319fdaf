//! The amdgcn back end: from IR to a code object.

mod leaves;
mod link;
mod passes;
mod resume;
mod span;

use wavelift_ir::{Attributes, Error, Function, Lines, Module};
use wavelift_isa::Target;
use wavelift_isel::amdgcn::occupancy_limits;
use wavelift_mir::{Budget, Convention};
use wavelift_opt::{self as opt, Alignment, Merged};

use self::link::Compiled;
use self::passes::Machine;
pub(crate) use self::resume::resume;
use self::span::Span;
use super::{Backend, middle};
use crate::pass_manager::{Compilation, Pass, cleanup, optimisation, pass, stand_in};
use crate::{FileType, KernelStats, OptLevel, Options};

const PASSES: &[Pass<Target>] = &[
    // On the IR.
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
    optimisation("unroll", middle::unroll),
    cleanup("promote", middle::promote),
    cleanup("infer-spaces", middle::infer_spaces),
    cleanup("legalise-types", middle::legalise_types),
    optimisation("index-slots", passes::index_slots),
    cleanup("promote", middle::promote),
    cleanup("legalise-types", middle::legalise_types),
    pass("dynamic-stack", passes::dynamic_stack),
    cleanup("promote", middle::promote),
    cleanup("legalise-types", middle::legalise_types),
    pass("read-sizes", passes::read_sizes),
    pass("lower-switches", middle::lower_switches),
    pass("fix-irreducible", middle::fix_irreducible),
    pass("expand", passes::expand),
    optimisation("pack-phis", middle::pack_phis),
    optimisation("mark-loads", middle::mark_loads),
    optimisation("shape-addresses", middle::shape_addresses),
    // Regrouping whole words costs no instruction, so that needs no cleanup.
    optimisation("merge-accesses", |c| middle::merge_accesses(c, Alignment::Word, Merged::Anything)),
    cleanup("simplify", middle::simplify),
    optimisation("place", middle::place),
    stand_in("dead-code", middle::dead_code),
    pass("check-legal", passes::check_legal),
    pass("structure", passes::structure),
    // On virtual registers.
    pass("select", passes::select),
    optimisation("schedule", passes::schedule),
    pass("allocate-accumulators", passes::allocate_accumulators),
    pass("allocate-vectors", passes::allocate_vectors),
    pass("linearize", passes::linearize),
    pass("allocate-scalars", passes::allocate_scalars),
    // On the hardware's own instructions.
    pass("lower", passes::lower),
    optimisation("tidy", passes::tidy),
    pass("shrink", passes::shrink),
    optimisation("pair", passes::pair),
    pass("errata", passes::errata),
    pass("waits", passes::waits),
    optimisation("merge-waits", passes::merge_waits),
    pass("hazards", passes::hazards),
    optimisation("clauses", passes::clauses),
    optimisation("delays", passes::delays),
    pass("index-registers", passes::index_registers),
    pass("relax", passes::relax),
    pass("preload", passes::preload),
    pass("encode", passes::encode),
];

impl Backend for Target {
    const PASSES: &[Pass<Self>] = PASSES;
    const FIRST_BACK_END_PASS: &str = "structure";

    type Machine = Machine;
    type Code = Compiled;

    fn prepare(self, module: &mut Module, _: &mut [Function]) -> Result<(), Error> {
        wavelift_isel::amdgcn::number_variables(module);
        Ok(())
    }

    /// Every subroutine has at least the budget of the kernel that has the least.
    fn convention(self, kernels: &[Function], options: &Options) -> Option<opt::Convention> {
        let caps = passes::register_caps(options);
        let budget = |kernel: &Function| Budget::new(occupancy_limits(&kernel.attributes), self).capped(caps);
        let register_words =
            kernels.iter().map(|kernel| Convention::new(&budget(kernel)).argument_words()).min()?;
        Some(opt::Convention { register_words, passes_launch_values: true })
    }

    fn goes_before_callers(self, subroutine: &mut Function, options: &Options) -> bool {
        options.opt_level == OptLevel::Full && leaves::set_free(subroutine)
    }

    fn inform_callers(self, subroutine: &Compiled, declaration: &mut Attributes) {
        leaves::publish(subroutine.usage, declaration);
    }

    fn vector_support(self) -> opt::VectorSupport {
        wavelift_isel::amdgcn::vector_support(self)
    }

    fn print(c: &Compilation<Self>) -> Result<Option<String>, Error> {
        Ok(c.machine.print(c.target))
    }

    fn verify(c: &Compilation<Self>) -> Option<Result<(), Error>> {
        c.machine.verify(c.target)
    }

    fn generate(c: &mut Compilation<Self>) -> Result<Compiled, Error> {
        let select = Self::position("select");
        c.run(Self::position(Self::FIRST_BACK_END_PASS)..select)?;
        Span::new(select, c.options)?.run(c)
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Compiled>,
        file_type: FileType,
        lines: Option<&mut Lines>,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        link::link(kernels, wavelift_isel::amdgcn::data(module)?, file_type, lines, self)
    }
}
