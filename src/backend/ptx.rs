//! The PTX back end: from IR to text. `ptxas` does the rest, when the driver loads it.

use wavelift_ir::{Error, Function, Lines, Module, Type};
use wavelift_isa::ptx::{DriverFunction, Processor, Version};
use wavelift_mir::ptx::Kernel;
use wavelift_opt::{self as opt, Alignment, Convention, Merged};

use super::{Backend, middle};
use crate::pass_manager::{Compilation, Outcome, Pass, PassResult, cleanup, optimisation, pass, stand_in};
use crate::{FileType, KernelStats, Options};

/// Expansion comes last in the middle end, so that no later pass can bring back what PTX lacks.
const PASSES: &[Pass<Processor>] = &[
    pass("load-params", load_params),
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
    pass("dynamic-stack", middle::dynamic_stack),
    pass("zero-lds", zero_lds),
    pass("lower-switches", middle::lower_switches),
    pass("fix-irreducible", middle::fix_irreducible),
    optimisation("shape-addresses", middle::shape_addresses),
    optimisation("merge-accesses", |c| middle::merge_accesses(c, Alignment::Natural, Merged::Words)),
    cleanup("simplify", middle::simplify),
    optimisation("mark-loads", middle::mark_loads),
    optimisation("place", middle::place),
    stand_in("dead-code", middle::dead_code),
    pass("expand", expand),
    pass("select", select),
];

/// How many words a call passes as parameters. `ptxas` decides which of them go in registers.
const PARAM_WORDS: usize = 64;

fn load_params(c: &mut Compilation<Processor>) -> PassResult {
    opt::ptx::load_params_separately(c.module, &mut c.kernel);
    Ok(Outcome::Done)
}

fn zero_lds(c: &mut Compilation<Processor>) -> PassResult {
    opt::ptx::zero_lds(&mut c.kernel, &c.module.globals);
    Ok(Outcome::Done)
}

fn expand(c: &mut Compilation<Processor>) -> PassResult {
    opt::ptx::expand(&mut c.kernel);
    Ok(Outcome::Done)
}

fn select(c: &mut Compilation<Processor>) -> PassResult {
    let cfg = c.context.cfg(&c.kernel);
    let features =
        [c.options.given_modes.as_deref().unwrap_or_default(), &c.kernel.attributes.target_features];
    let assembly_version = features.into_iter().find_map(Version::among).unwrap_or(Version::NEWEST);
    let mut code = wavelift_isel::ptx::select(c.module, &c.kernel, &cfg, c.target, assembly_version)?;
    let limits = [code.attributes.max_registers, c.options.limits.vgprs];
    code.attributes.max_registers = limits.into_iter().flatten().min();
    c.machine = Some(code);
    Ok(Outcome::Done)
}

/// Whether `declared` has the name and the types of one of the driver's functions.
fn is_in_driver(declared: &Function) -> bool {
    let Some(known) = DriverFunction::named(&declared.name) else { return false };
    let fits = |ty: Type, bytes: u32| ty.bytes() == bytes && !ty.is_vector() && !ty.is_aggregate();
    declared.params.len() == known.params.len()
        && declared.params.iter().zip(known.params).all(|(param, &bytes)| fits(param.ty, bytes))
        && fits(declared.result, known.result)
}

impl Backend for Processor {
    const PASSES: &[Pass<Self>] = PASSES;
    const FIRST_BACK_END_PASS: &str = "select";

    type Machine = Option<Kernel>;
    type Code = Kernel;

    fn prepare(self, module: &mut Module, kernels: &mut [Function]) -> Result<(), Error> {
        for func in module.functions.values_mut().filter(|func| func.blocks.is_empty()) {
            func.attributes.is_subroutine |= is_in_driver(func);
        }
        opt::ptx::answer_reflection(module, kernels, self.architecture())
    }

    fn convention(self, _: &[Function], _: &Options) -> Option<Convention> {
        Some(Convention { register_words: PARAM_WORDS, passes_launch_values: false })
    }

    fn print(c: &Compilation<Self>) -> Result<Option<String>, Error> {
        let Some(code) = &c.machine else { return Ok(None) };
        let (text, _) = wavelift_emit::ptx::link(c.module, std::slice::from_ref(code), c.target, None)?;
        Ok(Some(text))
    }

    /// Checking PTX is left to `ptxas`.
    fn verify(c: &Compilation<Self>) -> Option<Result<(), Error>> {
        c.machine.as_ref().map(|_| Ok(()))
    }

    fn generate(c: &mut Compilation<Self>) -> Result<Kernel, Error> {
        c.run(Self::position(Self::FIRST_BACK_END_PASS)..PASSES.len())?;
        let code = c.machine.take().expect("selection has run");
        if let Some(record) = &mut c.report.record {
            record.ptx(c.module, &code);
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
