//! The amdgcn back end: from IR to a code object.

use wavelift_emit as emit;
use wavelift_finalize as finalize;
use wavelift_ir::wave::WavePlan;
use wavelift_ir::{Error, Function, Loc, Module};
use wavelift_isa::{Encoding, Inst, Opcode, Target, check_operands};
use wavelift_isel::amdgcn as isel;
use wavelift_mir::program::{Instruction, Interface, Kernel};
use wavelift_mir::{self as mir, Analysis, Bank, Budget};
use wavelift_opt as opt;
use wavelift_regalloc::{self as regalloc, Allocation, Crowded, Headroom};
use wavelift_sched as sched;

use super::Backend;
use crate::middle::{self, pass};
use crate::passes::{Passes, Subject};
use crate::{FileType, KernelStats};

impl Backend for Target {
    type Code = (Kernel, emit::Code);

    /// The result is reducible, and has no switch, unreachable block or dead code.
    fn optimise(self, module: &Module, kernel: &mut Function, passes: &mut Passes) -> Result<(), Error> {
        let globals = &module.globals;
        middle::optimise(module, kernel, passes)?;
        pass!(passes, kernel, "read-sizes", opt::read_sizes_from_packet(kernel));
        pass!(passes, kernel, "lower-switches", opt::lower_switches(kernel));
        pass!(passes, kernel, "fix-irreducible", opt::fix_irreducible(kernel));
        pass!(passes, kernel, "expand", opt::expand(kernel, isel::atomic_support(self)));
        pass!(passes, kernel, "mark-loads", opt::mark_loads(kernel, globals));
        pass!(passes, kernel, "shape-addresses", opt::shape_addresses(kernel, globals));
        if pass!(passes, kernel, "merge-accesses", opt::merge_accesses(kernel, globals)) {
            pass!(passes, kernel, "simplify", opt::simplify(kernel, globals));
        }
        pass!(passes, kernel, "place", opt::place(kernel));
        pass!(passes, kernel, "check-legal", opt::check_legal(kernel))
    }

    fn compile(self, module: &Module, kernel: Function, passes: &mut Passes) -> Result<Self::Code, Error> {
        let kernel = generate(module, kernel, self, passes)?;
        let code = emit::encode(&kernel, self)?;
        passes.timer.lap("encode");
        Ok((kernel, code))
    }

    fn link(
        self,
        module: &Module,
        kernels: Vec<Self::Code>,
        file_type: FileType,
    ) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
        let (kernels, codes): (Vec<_>, Vec<_>) = kernels.into_iter().unzip();
        let variables = isel::variables(module)?;
        let bytes = match file_type {
            FileType::Assembly => emit::assembly(&kernels, &variables, self)?.into_bytes(),
            _ => emit::link(&codes, &variables, self)?,
        };
        Ok((bytes, codes.iter().map(|code| code.statistics(self)).collect()))
    }
}

fn generate(
    module: &Module,
    mut func: Function,
    target: Target,
    passes: &mut Passes,
) -> Result<Kernel, Error> {
    let (cfg, uniformity) = opt::structure(&mut func);
    passes.after("structure", &func)?;

    // The first attempt nearly always succeeds, so starting again is cheaper than keeping a copy.
    let mut headroom = Headroom::default();
    let mut kernel = loop {
        let (mut code, interface) = isel::select(module, &func, &cfg, &uniformity, target)?;
        passes.after("select", &(&code, target))?;

        let (budget, analysis) = (budget(&func, &interface, target, passes), Analysis::new(&code, None));
        sched::schedule(&mut code, &analysis.liveness, &budget, target);
        passes.after("schedule", &(&code, target))?;

        let attempt = Attempt { plan: &uniformity.plan, budget, headroom, target, loc: func.loc };
        match attempt.allocate(code, analysis, interface, passes) {
            Ok(kernel) => break kernel,
            Err(Failure::Refused(error)) => return Err(error),
            Err(Failure::Crowded(crowded)) => {
                headroom =
                    headroom.after(crowded, &budget).ok_or_else(|| too_few_registers(&func, &budget))?
            }
        }
    };

    for (name, pass) in [
        ("tidy", finalize::tidy as fn(&mut Kernel, Target)),
        ("shrink", finalize::shrink),
        ("errata", finalize::errata),
        ("waits", finalize::waits),
        ("hazards", finalize::hazards),
    ] {
        pass(&mut kernel, target);
        passes.after(name, &(&kernel, target))?;
    }
    finalize::relax(&mut kernel, target)?;
    passes.after("relax", &(&kernel, target))?;
    Ok(kernel)
}

/// One try at giving a kernel its registers.
struct Attempt<'a> {
    plan: &'a WavePlan,
    budget: Budget,
    headroom: Headroom,
    target: Target,
    loc: Loc,
}

impl Attempt<'_> {
    fn allocate(
        self,
        mut code: mir::Function,
        mut analysis: Analysis,
        mut interface: Interface,
        passes: &mut Passes,
    ) -> Result<Kernel, Failure> {
        let Self { plan, budget, headroom, target, loc } = self;
        let too_deep = |message| Error::new(loc, message);

        if code.banks.values().any(|&bank| bank == Bank::Accumulator) {
            let sums = regalloc::allocate(&mut code, analysis, Bank::Accumulator, &budget, headroom, target)?;
            passes.after("allocate-accumulators", &Allocated(&code, sums, target))?;
            regalloc::store_spills(&mut code, sums, &budget, &mut interface, target).map_err(too_deep)?;
            analysis = Analysis::new(&code, Some(Bank::Vector));
        }
        let vectors = regalloc::allocate(&mut code, analysis, Bank::Vector, &budget, headroom, target)?;
        passes.after("allocate-vectors", &Allocated(&code, vectors, target))?;
        regalloc::store_spills(&mut code, vectors, &budget, &mut interface, target).map_err(too_deep)?;

        regalloc::linearize(&mut code, plan, target);
        passes.after("linearize", &(&code, target))?;

        let analysis = Analysis::new(&code, Some(Bank::Scalar));
        let scalars = regalloc::allocate(&mut code, analysis, Bank::Scalar, &budget, headroom, target)?;
        passes.after("allocate-scalars", &Allocated(&code, scalars, target))?;

        let kernel = regalloc::lower(&code, scalars, interface, &budget, target)?;
        passes.after("lower", &(&kernel, target))?;
        Ok(kernel)
    }
}

fn budget(func: &Function, interface: &Interface, target: Target, passes: &Passes) -> Budget {
    let min_waves = func.attributes.waves_per_simd.map_or(1, |(least, _)| least);
    let (mut budget, limits) = (Budget::new(interface, min_waves, target), passes.options.limits);
    for (bank, limit) in [(Bank::Scalar, limits.sgprs), (Bank::Vector, limits.vgprs)] {
        budget.most[bank] = budget.most[bank].min(limit.unwrap_or(u32::MAX));
    }
    budget
}

fn too_few_registers(func: &Function, budget: &Budget) -> Error {
    let (vgprs, sgprs) = (budget.most[Bank::Vector], budget.most[Bank::Scalar]);
    Error::new(
        func.loc,
        format!(
            "even with spills, this kernel needs more than the {vgprs} VGPRs and {sgprs} SGPRs that it may use"
        ),
    )
}

enum Failure {
    Crowded(Crowded),
    Refused(Error),
}

impl From<Crowded> for Failure {
    fn from(crowded: Crowded) -> Self {
        Self::Crowded(crowded)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Subject for (&mir::Function, Target) {
    fn text(&self, _: &Module) -> String {
        self.0.display(self.1).to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        mir::verify(self.0, self.1)
    }
}

/// Machine IR of which one bank has just been allocated.
struct Allocated<'a>(&'a mir::Function, Allocation, Target);

impl Subject for Allocated<'_> {
    fn text(&self, module: &Module) -> String {
        (self.0, self.2).text(module)
    }

    fn check(&self, module: &Module) -> Result<(), Error> {
        let &Self(code, allocation, target) = self;
        (code, target).check(module)?;
        regalloc::check(code, allocation, target)
    }
}

impl Subject for (&Kernel, Target) {
    fn text(&self, _: &Module) -> String {
        self.0.display(self.1).to_string()
    }

    /// Until `shrink`, an instruction may be legal only in the encoding that it will get there.
    fn check(&self, _: &Module) -> Result<(), Error> {
        let &(kernel, target) = self;
        let mut real = kernel.instructions().filter(|instruction| instruction.inst.opcode != Opcode::Drain);
        real.try_for_each(|Instruction { inst, loc, .. }| {
            let short = Inst { encoding: Encoding::E32, ..*inst };
            check_operands(inst, target)
                .or_else(|fault| check_operands(&short, target).map_err(|_| fault))
                .map_err(|fault| Error::new(*loc, format!("in `{}`, {fault}", inst.display(target))))
        })
    }
}
