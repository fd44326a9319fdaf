//! The amdgcn back end: from optimised IR to the instructions that are emitted.

use wavelift_finalize as finalize;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Error, Function, Module};
use wavelift_isa::{Encoding, Inst, Opcode, Target, check_operands};
use wavelift_isel::amdgcn as isel;
use wavelift_mir::program::{Instruction, Interface, Kernel};
use wavelift_mir::{self as mir, Analysis, Bank, Budget};
use wavelift_opt::{self as opt, Uniformity};
use wavelift_regalloc::{self as regalloc, Allocation, Crowded};
use wavelift_sched as sched;

use crate::passes::{Passes, Subject};

/// The registers that spilling leaves free in each attempt. The first nearly always succeeds.
const HEADROOMS: [u32; 7] = [0, 2, 4, 8, 16, 32, 64];

/// Compiles `func`, which has been through the middle end.
pub(crate) fn compile(
    module: &Module,
    mut func: Function,
    target: Target,
    passes: &mut Passes,
) -> Result<Kernel, Error> {
    let (cfg, uniformity) = opt::structure(&mut func);
    passes.after("structure", &func)?;

    let source = Source { module, func: &func, cfg, uniformity, target };
    let attempt = HEADROOMS.into_iter().find_map(|headroom| match source.generate(headroom, passes) {
        Ok(kernel) => Some(Ok(kernel)),
        Err(Failure::Refused(error)) => Some(Err(error)),
        Err(Failure::Crowded) => None,
    });
    let mut kernel = attempt.unwrap_or_else(|| {
        Err(Error::new(func.loc, "this kernel's instructions do not fit in the registers that it may use"))
    })?;

    let steps: [(_, fn(&mut Kernel, Target)); _] = [
        ("tidy", finalize::tidy),
        ("shrink", finalize::shrink),
        ("errata", finalize::errata),
        ("waits", finalize::waits),
        ("hazards", finalize::hazards),
    ];
    for (name, step) in steps {
        step(&mut kernel, target);
        passes.after(name, &kernel)?;
    }
    finalize::relax(&mut kernel, target)?;
    passes.after("relax", &kernel)?;
    Ok(kernel)
}

/// A structured kernel, with what selection needs to know about it.
struct Source<'a> {
    module: &'a Module,
    func: &'a Function,
    cfg: Cfg,
    uniformity: Uniformity,
    target: Target,
}

impl Source<'_> {
    fn generate(&self, headroom: u32, passes: &mut Passes) -> Result<Kernel, Failure> {
        let (target, too_deep) = (self.target, |message| Error::new(self.func.loc, message));
        let (mut code, mut interface) =
            isel::select(self.module, self.func, &self.cfg, &self.uniformity, target)?;
        passes.after("select", &code)?;

        let (budget, mut analysis) = (self.budget(&interface, passes), Analysis::new(&code, None));
        sched::schedule(&mut code, &analysis.liveness, &budget, target);
        passes.after("schedule", &code)?;

        if code.banks.values().any(|&bank| bank == Bank::Accumulator) {
            let sums = regalloc::allocate(&mut code, analysis, Bank::Accumulator, &budget, headroom, target)?;
            passes.after("allocate-accumulators", &Allocated(&code, sums))?;
            regalloc::store_spills(&mut code, sums, &budget, &mut interface, target).map_err(too_deep)?;
            analysis = Analysis::new(&code, Some(Bank::Vector));
        }
        let vectors = regalloc::allocate(&mut code, analysis, Bank::Vector, &budget, headroom, target)?;
        passes.after("allocate-vectors", &Allocated(&code, vectors))?;
        regalloc::store_spills(&mut code, vectors, &budget, &mut interface, target).map_err(too_deep)?;

        regalloc::linearize(&mut code, &self.uniformity.plan, target);
        passes.after("linearize", &code)?;

        let analysis = Analysis::new(&code, Some(Bank::Scalar));
        let scalars = regalloc::allocate(
            &mut code,
            analysis,
            Bank::Scalar,
            &budget,
            headroom.min(budget.most[Bank::Scalar] / 3),
            target,
        )?;
        passes.after("allocate-scalars", &Allocated(&code, scalars))?;

        let kernel = regalloc::lower(&code, scalars, interface, &budget, target)?;
        passes.after("lower", &kernel)?;
        Ok(kernel)
    }

    fn budget(&self, interface: &Interface, passes: &Passes) -> Budget {
        let min_waves = self.func.attributes.waves_per_simd.map_or(1, |(least, _)| least);
        let mut budget = Budget::new(interface, min_waves, self.target);
        for (bank, limit) in
            [(Bank::Scalar, passes.options.limits.sgprs), (Bank::Vector, passes.options.limits.vgprs)]
        {
            budget.most[bank] = budget.most[bank].min(limit.unwrap_or(u32::MAX));
        }
        budget
    }
}

enum Failure {
    Crowded,
    Refused(Error),
}

impl From<Crowded> for Failure {
    fn from(_: Crowded) -> Self {
        Self::Crowded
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
