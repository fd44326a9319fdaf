//! The amdgcn back end: from optimised IR to the instructions that are emitted.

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

use crate::passes::{Passes, Subject};

/// Compiles `func`, which has been through the middle end.
pub(crate) fn compile(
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
        passes.after("select", &code)?;

        let (budget, analysis) = (budget(&func, &interface, target, passes), Analysis::new(&code, None));
        sched::schedule(&mut code, &analysis.liveness, &budget, target);
        passes.after("schedule", &code)?;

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
        passes.after(name, &kernel)?;
    }
    finalize::relax(&mut kernel, target)?;
    passes.after("relax", &kernel)?;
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
            passes.after("allocate-accumulators", &Allocated(&code, sums))?;
            regalloc::store_spills(&mut code, sums, &budget, &mut interface, target).map_err(too_deep)?;
            analysis = Analysis::new(&code, Some(Bank::Vector));
        }
        let vectors = regalloc::allocate(&mut code, analysis, Bank::Vector, &budget, headroom, target)?;
        passes.after("allocate-vectors", &Allocated(&code, vectors))?;
        regalloc::store_spills(&mut code, vectors, &budget, &mut interface, target).map_err(too_deep)?;

        regalloc::linearize(&mut code, plan, target);
        passes.after("linearize", &code)?;

        let analysis = Analysis::new(&code, Some(Bank::Scalar));
        let scalars = regalloc::allocate(&mut code, analysis, Bank::Scalar, &budget, headroom, target)?;
        passes.after("allocate-scalars", &Allocated(&code, scalars))?;

        let kernel = regalloc::lower(&code, scalars, interface, &budget, target)?;
        passes.after("lower", &kernel)?;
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

impl Subject for mir::Function {
    fn text(&self, _: &Module, target: Target) -> String {
        self.display(target).to_string()
    }

    fn check(&self, _: &Module, target: Target) -> Result<(), Error> {
        mir::verify(self, target)
    }
}

/// Machine IR of which one bank has just been allocated.
struct Allocated<'a>(&'a mir::Function, Allocation);

impl Subject for Allocated<'_> {
    fn text(&self, module: &Module, target: Target) -> String {
        self.0.text(module, target)
    }

    fn check(&self, module: &Module, target: Target) -> Result<(), Error> {
        self.0.check(module, target)?;
        regalloc::check(self.0, self.1, target)
    }
}

impl Subject for Kernel {
    fn text(&self, _: &Module, target: Target) -> String {
        self.display(target).to_string()
    }

    /// Until `shrink`, an instruction may be legal only in the encoding that it will get there.
    fn check(&self, _: &Module, target: Target) -> Result<(), Error> {
        let mut real = self.instructions().filter(|instruction| instruction.inst.opcode != Opcode::Drain);
        real.try_for_each(|Instruction { inst, loc, .. }| {
            let short = Inst { encoding: Encoding::E32, ..*inst };
            check_operands(inst, target)
                .or_else(|fault| check_operands(&short, target).map_err(|_| fault))
                .map_err(|fault| Error::new(*loc, format!("in `{}`, {fault}", inst.display(target))))
        })
    }
}
