//! amdgcn's own passes, in the form that the pass manager calls.

use std::rc::Rc;

use wavelift_emit as emit;
use wavelift_finalize as finalize;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Error, Loc};
use wavelift_isa::{Target, Usage};
use wavelift_isel::amdgcn as isel;
use wavelift_mir::program::Kernel;
use wavelift_mir::text::{Draft, Form};
use wavelift_mir::{self as mir, Analysis, Bank, Body, Budget, Pressure};
use wavelift_opt::{self as opt, Uniformity};
use wavelift_regalloc::{self as regalloc, Allocation, Failure, Headroom, Hinting, OutOfRegisters};
use wavelift_sched as sched;

use super::leaves::{self, Clobbers};
use crate::pass_manager::{Outcome, PassResult};
use crate::{OptLevel, Options, Remark};

type Compilation<'a> = crate::pass_manager::Compilation<'a, Target>;

/// More would overflow the smallest stack, and each takes ten instructions to get there.
const MAX_SCALAR_SPILLS: u32 = 1 << 15;

/// A kernel's machine code, and what the passes hand on to each other.
#[derive(Default)]
pub(crate) struct Machine {
    /// What `structure` found out about the IR.
    shape: Option<(Rc<Cfg>, Uniformity)>,
    /// The machine IR that was the input, if any was. It takes the place of selection.
    input: Option<Form>,
    /// If that is a subroutine, the registers that its callers expect it to change.
    allowed_clobbers: Option<Clobbers>,
    form: Option<Form>,
    /// What the scheduler found out, for as long as it holds.
    analysis: Option<Analysis>,
    /// The registers that the last pass assigned, for the checker.
    allocation: Option<Allocation>,
    /// The registers that allocation must leave over. Each retry asks for more.
    headroom: Headroom,
    /// The registers that a subroutine names or clobbers, once it is lowered.
    pub usage: Usage,
    encoded: Option<emit::Code>,
}

impl Machine {
    /// The state in which a compilation resumes from machine IR.
    pub fn resuming(input: Form, allowed_clobbers: Option<Clobbers>) -> Self {
        Self { form: Some(input.clone()), input: Some(input), allowed_clobbers, ..Self::default() }
    }

    pub fn print(&self, target: Target) -> Option<String> {
        Some(match self.form.as_ref()? {
            Form::Virtual(draft) => draft.display(target).to_string(),
            Form::Hardware(kernel) => kernel.display(target).to_string(),
        })
    }

    pub fn verify(&self, target: Target) -> Option<Result<(), Error>> {
        Some(match self.form.as_ref()? {
            Form::Virtual(draft) => mir::verify(&draft.code, target).and_then(|()| match self.allocation {
                Some(allocation) => regalloc::check(&draft.code, allocation, target),
                None => Ok(()),
            }),
            Form::Hardware(kernel) => mir::verify_kernel(kernel, target),
        })
    }

    pub fn form(&self) -> &Form {
        self.form.as_ref().expect("`select` has run")
    }

    pub fn take_encoded(&mut self) -> (Kernel, emit::Code) {
        let (Some(Form::Hardware(kernel)), Some(code)) = (self.form.take(), self.encoded.take()) else {
            unreachable!("`encode` has run")
        };
        (kernel, code)
    }

    /// The code, for a pass to change. The last allocation may no longer describe it.
    fn draft(&mut self) -> &mut Draft {
        self.allocation = None;
        let Some(Form::Virtual(draft)) = &mut self.form else {
            unreachable!("this pass comes between `select` and `lower`")
        };
        draft
    }

    fn lowered(&mut self) -> &mut Kernel {
        let Some(Form::Hardware(kernel)) = &mut self.form else {
            unreachable!("this pass comes after `lower`")
        };
        kernel
    }
}

pub fn index_slots(c: &mut Compilation) -> PassResult {
    Ok(Outcome::from_changed(opt::amdgcn::widen_indexed_accesses(&mut c.kernel, &mut c.context)))
}

pub fn dynamic_stack(c: &mut Compilation) -> PassResult {
    if !opt::find_dynamic_slots(&mut c.kernel) {
        return Ok(Outcome::Unchanged);
    }
    opt::amdgcn::track_stack_top(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn read_sizes(c: &mut Compilation) -> PassResult {
    opt::amdgcn::read_sizes_from_packet(&mut c.kernel);
    Ok(Outcome::Done)
}

pub fn expand(c: &mut Compilation) -> PassResult {
    if c.level == OptLevel::Full {
        opt::amdgcn::shorten_divisions(&mut c.kernel, &mut c.context);
    }
    opt::amdgcn::expand(&mut c.kernel, &mut c.context, isel::atomic_support(c.target));
    Ok(Outcome::Done)
}

pub fn check_legal(c: &mut Compilation) -> PassResult {
    opt::check_live_ranges(&c.kernel, &mut c.context)?;
    opt::check_legal(&c.kernel, |_| false)?;
    Ok(Outcome::Done)
}

pub fn structure(c: &mut Compilation) -> PassResult {
    c.machine.shape = Some(opt::structure(&mut c.kernel, &mut c.context)?);
    Ok(Outcome::Done)
}

pub fn select(c: &mut Compilation) -> PassResult {
    let (cfg, uniformity) = c.machine.shape.as_ref().expect("`structure` has run");
    let caps = register_caps(c.options);
    let facts = c.context.facts(&c.kernel);
    let (code, mut interface) = isel::select(c.module, &c.kernel, cfg, facts, uniformity, caps, c.target)?;
    if interface.subroutine.is_none() {
        interface.dynamic_lds_bytes = c.options.dynamic_lds;
    }
    let draft = Draft { interface, code, plan: uniformity.plan.clone(), loc: c.kernel.loc };
    c.machine.form = Some(Form::Virtual(draft));
    Ok(Outcome::Done)
}

pub fn schedule(c: &mut Compilation) -> PassResult {
    let budget = budget(c);
    let Draft { code, interface, .. } = c.machine.draft();
    let mut analysis = Analysis::new(code, None);
    let mut report = sched::Report::default();
    let wanted = c.options.remarks.then_some(&mut report);
    sched::schedule(code, &mut analysis, &budget, c.options.strategy, c.target, wanted);
    if let Some(record) = &mut c.report.record {
        record.pressure(&report, &budget);
    }
    for message in report.remarks {
        c.report.remarks.push(Remark { kernel: interface.name.clone(), pass: "schedule", message });
    }
    c.machine.analysis = Some(analysis);
    Ok(Outcome::Done)
}

pub fn allocate_accumulators(c: &mut Compilation) -> PassResult {
    if c.machine.draft().code.banks.values().all(|&bank| bank != Bank::Accumulator) {
        return Ok(Outcome::Unchanged);
    }
    allocate_per_lane(c, Bank::Accumulator)
}

pub fn allocate_vectors(c: &mut Compilation) -> PassResult {
    allocate_per_lane(c, Bank::Vector)
}

/// Allocates a bank whose registers hold a value for each lane, and gives its spills their places.
fn allocate_per_lane(c: &mut Compilation, bank: Bank) -> PassResult {
    let budget = budget(c);
    let headroom = c.machine.headroom;
    let hinting = hinting(c.level);
    let analysis = c.machine.analysis.take();
    let Draft { code, loc, .. } = c.machine.draft();
    let analysis = analysis.unwrap_or_else(|| Analysis::new(code, None));
    let allocation = match regalloc::allocate(code, analysis, bank, &budget, headroom, hinting, c.target) {
        Ok(allocation) => allocation,
        Err(shortage) => return retry(c, shortage),
    };
    // The checker follows values through spill slots, so it must see them before they become memory.
    if c.options.verify {
        regalloc::check(code, allocation, c.target).map_err(|error| {
            Error::internal(error.loc, format!("after allocating the {bank:?} bank: {error}"))
        })?;
    }
    regalloc::store_spills(code, allocation, &budget, c.target)
        .map_err(|message| Error::new(*loc, message))?;
    Ok(Outcome::Done)
}

pub fn linearize(c: &mut Compilation) -> PassResult {
    let Draft { code, plan, .. } = c.machine.draft();
    regalloc::linearize(code, &std::mem::take(plan), c.target);
    Ok(Outcome::Done)
}

pub fn allocate_scalars(c: &mut Compilation) -> PassResult {
    let budget = budget(c);
    let headroom = c.machine.headroom;
    let hinting = hinting(c.level);
    let Draft { code, loc, .. } = c.machine.draft();
    let analysis = Analysis::new(code, Some(Bank::Scalar));
    let allocation =
        match regalloc::allocate(code, analysis, Bank::Scalar, &budget, headroom, hinting, c.target) {
            Ok(allocation) => allocation,
            Err(shortage) => return retry(c, shortage),
        };
    if allocation.slots > MAX_SCALAR_SPILLS {
        let message =
            format!("more uniform values are spilled at once than the limit of {MAX_SCALAR_SPILLS}");
        return Err(Error::new(*loc, message));
    }
    c.machine.allocation = Some(allocation);
    Ok(Outcome::Done)
}

pub fn lower(c: &mut Compilation) -> PassResult {
    let budget = budget(c);
    if let Some(allowed) = c.machine.allowed_clobbers {
        leaves::restrict(&mut c.machine.draft().code, allowed);
    }
    let Draft { code, interface, loc, .. } = c.machine.draft();
    let mut blocks = match regalloc::lower(code, &budget, c.target) {
        Ok(blocks) => blocks,
        Err(Failure::OutOfRegisters(shortage)) => return retry(c, shortage),
        Err(Failure::Refused(error)) if error.loc == Loc::NONE => {
            return Err(Error::new(*loc, error.message));
        }
        Err(Failure::Refused(error)) => return Err(error),
    };
    let interface = interface.with_frame(code.frame);
    let clobbered = code.registers_clobbered_within();
    let has_calls = code.signatures.values().any(|signature| matches!(signature.body, Body::Call(_)));
    if interface.subroutine.is_none() && (interface.uses_scratch() || has_calls) {
        blocks[0].insts.splice(0..0, regalloc::kernel_prologue(&interface, c.target));
    }
    let kernel = Kernel { interface, blocks };
    if kernel.interface.subroutine.is_some() {
        let mut usage = kernel.usage(c.target);
        usage.sgprs = usage.sgprs.max(clobbered[Bank::Scalar]);
        usage.vgprs = usage.vgprs.max(clobbered[Bank::Vector]);
        c.machine.usage = usage;
    }
    c.machine.form = Some(Form::Hardware(kernel));
    Ok(Outcome::Done)
}

pub fn tidy(c: &mut Compilation) -> PassResult {
    finalize::tidy(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn shrink(c: &mut Compilation) -> PassResult {
    if c.level == OptLevel::Full {
        finalize::shrink(c.machine.lowered(), c.target);
    } else {
        finalize::shrink_for_literals(c.machine.lowered(), c.target);
    }
    Ok(Outcome::Done)
}

pub fn pair(c: &mut Compilation) -> PassResult {
    wavelift_packetizer::amdgcn::pair(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn errata(c: &mut Compilation) -> PassResult {
    finalize::errata(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn waits(c: &mut Compilation) -> PassResult {
    finalize::waits(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn merge_waits(c: &mut Compilation) -> PassResult {
    finalize::merge_waits(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn hazards(c: &mut Compilation) -> PassResult {
    finalize::hazards(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn clauses(c: &mut Compilation) -> PassResult {
    finalize::clauses(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn delays(c: &mut Compilation) -> PassResult {
    finalize::delays(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn index_registers(c: &mut Compilation) -> PassResult {
    finalize::index_registers(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn relax(c: &mut Compilation) -> PassResult {
    finalize::relax(c.machine.lowered(), c.target)?;
    Ok(Outcome::Done)
}

pub fn preload(c: &mut Compilation) -> PassResult {
    finalize::preload(c.machine.lowered(), c.target);
    Ok(Outcome::Done)
}

pub fn encode(c: &mut Compilation) -> PassResult {
    c.machine.encoded = Some(emit::encode(c.machine.lowered(), c.target)?);
    Ok(Outcome::Done)
}

fn hinting(level: OptLevel) -> Hinting {
    if level == OptLevel::Full { Hinting::Full } else { Hinting::CopiesOnly }
}

/// The registers that the kernel may use.
fn budget(c: &mut Compilation) -> Budget {
    Budget::new(c.machine.draft().interface.occupancy_limits(), c.target).capped(register_caps(c.options))
}

/// The most registers that the options allow.
pub fn register_caps(options: &Options) -> Pressure {
    Pressure::from_fn(|bank| match bank {
        Bank::Scalar => options.limits.sgprs.unwrap_or(u32::MAX),
        Bank::Vector => options.limits.vgprs.unwrap_or(u32::MAX),
        Bank::Accumulator => u32::MAX,
    })
}

/// Prepares another attempt that spills more, or refuses the kernel if nothing is left to try. The first attempt
/// nearly always succeeds, so selecting again is cheaper than keeping a copy.
fn retry(c: &mut Compilation, shortage: OutOfRegisters) -> PassResult {
    let budget = budget(c);
    c.report.remarks.clear();
    c.machine.form = c.machine.input.clone();
    if let Some(more) = c.machine.headroom.after(shortage, &budget) {
        c.machine.headroom = more;
        return Ok(Outcome::Retry);
    }
    // The message needs the whole code, which a failed attempt does not leave.
    if c.machine.form.is_none() {
        select(c)?;
    }
    Err(out_of_registers(c.machine.draft(), shortage, &budget, c.target))
}

fn out_of_registers(draft: &Draft, shortage: OutOfRegisters, budget: &Budget, target: Target) -> Error {
    let (bank, whole_wave) = match shortage {
        OutOfRegisters::WholeWave(count) => (Bank::Vector, count),
        OutOfRegisters::Fragmented(bank) => (bank, 0),
    };
    let needed = whole_wave + widest_operand(&draft.code, bank, target);
    let most = budget.most[bank];
    let letter = bank.letter().to_ascii_uppercase();
    let excess = needed.saturating_sub(most).max(1);
    let message = format!(
        "even with spills, this kernel needs at least {excess} more than the {most} {letter}GPRs that it may use"
    );
    Error::new(draft.loc, message)
}

/// The most registers of `bank` that one operand takes, which no spill can lessen.
fn widest_operand(code: &mir::Function, bank: Bank, target: Target) -> u32 {
    let mut widest = 0;
    for inst in code.blocks.values().flat_map(|data| &data.insts) {
        for operand in code.constrained_operands(inst, target).operands() {
            widest = widest.max(code.regs_in(bank, operand.words.clone()).count() as u32);
        }
    }
    widest
}
