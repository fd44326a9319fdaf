//! R600's own passes, in the form that the pass manager calls.

use std::mem::take;

use wavelift_emit::r600 as emit;
use wavelift_ir::Error;
use wavelift_isa::r600::{Chip, Kernel, limits};
use wavelift_isel::r600 as isel;
use wavelift_mir::{Liveness, r600 as mir};
use wavelift_opt as opt;
use wavelift_packetizer::r600::{self as packetizer, SchedulingLimits};
use wavelift_regalloc::r600 as regalloc;

use crate::backend::middle;
use crate::pass_manager::{Outcome, PassResult};

type Compilation<'a> = crate::pass_manager::Compilation<'a, &'static Chip>;

/// What both arms of a branch may cost, to be run side by side. A branch ends a clause, which takes as
/// long as several full bundles, and short arms leave most slots empty.
const SPECULATION_LIMIT: u32 = 40;

/// A kernel's machine code, and what earlier attempts at it have shown.
#[derive(Default)]
pub(crate) struct Machine {
    form: Form,
    /// Of the code as it was packetized.
    liveness: Option<Liveness>,
    /// The GPRs that each failed attempt would have needed.
    shortfalls: Vec<u32>,
}

#[derive(Default)]
enum Form {
    #[default]
    Unselected,
    Virtual(mir::Function),
    Allocated(mir::Function),
    Clauses(Kernel),
    Encoded(emit::Code),
}

impl Machine {
    pub fn print(&self, chip: &Chip) -> Option<String> {
        match &self.form {
            Form::Unselected => None,
            Form::Virtual(code) | Form::Allocated(code) => Some(code.to_string()),
            Form::Clauses(kernel) => Some(kernel.listing(chip).to_string()),
            Form::Encoded(code) => Some(code.kernel.listing(chip).to_string()),
        }
    }

    pub fn verify(&self, chip: &Chip) -> Option<Result<(), Error>> {
        match &self.form {
            Form::Unselected => None,
            Form::Virtual(code) => Some(regalloc::check_definitions(code)),
            Form::Allocated(code) => {
                Some(regalloc::check_definitions(code).and_then(|()| regalloc::check_allocation(code)))
            }
            Form::Clauses(kernel) => Some(emit::encode(kernel.clone(), chip).map(drop)),
            Form::Encoded(_) => Some(Ok(())),
        }
    }

    pub fn take_code(&mut self) -> emit::Code {
        let Form::Encoded(code) = take(&mut self.form) else { unreachable!("`encode` has run") };
        code
    }

    fn virtual_code(&mut self) -> &mut mir::Function {
        let Form::Virtual(code) = &mut self.form else {
            unreachable!("this pass comes between `select` and `allocate`")
        };
        code
    }
}

/// R600 always flushes `float` denormals, and its pointer arguments have 32 bits.
pub fn set_modes(c: &mut Compilation) -> PassResult {
    c.kernel.attributes.flush_f32 = true;
    c.kernel.attributes.short_pointer_params = true;
    Ok(Outcome::Done)
}

/// A loop is worth unrolling only if that may turn an indexed array into plain registers.
pub fn unroll(c: &mut Compilation) -> PassResult {
    if opt::has_slots(&c.kernel) { middle::unroll(c) } else { Ok(Outcome::Unchanged) }
}

pub fn if_convert(c: &mut Compilation) -> PassResult {
    opt::if_convert(&mut c.kernel, &mut c.context, SPECULATION_LIMIT);
    Ok(Outcome::Done)
}

pub fn expand(c: &mut Compilation) -> PassResult {
    opt::r600::expand(&mut c.kernel, &mut c.context, isel::is_native);
    Ok(Outcome::Done)
}

pub fn check_legal(c: &mut Compilation) -> PassResult {
    opt::check_live_ranges(&c.kernel, &mut c.context)?;
    opt::check_legal(&c.kernel, isel::is_native)?;
    Ok(Outcome::Done)
}

pub fn select(c: &mut Compilation) -> PassResult {
    let cfg = c.context.cfg(&c.kernel);
    let facts = c.context.facts(&c.kernel);
    let goal =
        if c.machine.shortfalls.is_empty() { isel::Goal::FewInstructions } else { isel::Goal::FewRegisters };
    c.machine.form = Form::Virtual(isel::select(c.module, &c.kernel, &cfg, facts, c.target, goal)?);
    Ok(Outcome::Done)
}

pub fn leave_ssa(c: &mut Compilation) -> PassResult {
    regalloc::leave_ssa(c.machine.virtual_code(), &c.context.cfg(&c.kernel));
    Ok(Outcome::Done)
}

pub fn structure(c: &mut Compilation) -> PassResult {
    isel::structurize(c.machine.virtual_code(), &c.context.cfg(&c.kernel), c.kernel.blocks.len())?;
    Ok(Outcome::Done)
}

pub fn packetize(c: &mut Compilation) -> PassResult {
    let gprs = gpr_limit(c);
    let limits = SchedulingLimits::ATTEMPTS[c.machine.shortfalls.len()];
    let code = c.machine.virtual_code();
    let liveness = mir::liveness(code);
    packetizer::packetize(code, &liveness, limits, gprs, c.target);
    c.machine.liveness = Some(liveness);
    Ok(Outcome::Done)
}

/// If the registers do not suffice, the next attempt gives the packetizer less freedom.
pub fn allocate(c: &mut Compilation) -> PassResult {
    let gprs = gpr_limit(c);
    let liveness = c.machine.liveness.take().expect("`packetize` has run");
    let mut code = take(c.machine.virtual_code());
    if regalloc::allocate(&mut code, &liveness, gprs) {
        c.machine.form = Form::Allocated(code);
        return Ok(Outcome::Done);
    }
    let shortfalls = &mut c.machine.shortfalls;
    shortfalls.push(regalloc::fewest_gprs(&code, &liveness));
    if shortfalls.len() < SchedulingLimits::ATTEMPTS.len() {
        return Ok(Outcome::Retry);
    }
    let needed = shortfalls.iter().copied().fold(u32::MAX, u32::min);
    let excess = needed.saturating_sub(gprs.into()).max(1);
    let message = format!(
        "this kernel needs at least {excess} more than the {gprs} registers that it may use, and R600 cannot spill"
    );
    Err(Error::new(c.kernel.loc, message))
}

pub fn clauses(c: &mut Compilation) -> PassResult {
    let Form::Allocated(code) = &c.machine.form else { unreachable!("`allocate` has run") };
    if let Some(record) = &mut c.report.record {
        record.bundles(code, c.target);
    }
    c.machine.form = Form::Clauses(wavelift_finalize::r600::form_clauses(code, c.target)?);
    Ok(Outcome::Done)
}

pub fn encode(c: &mut Compilation) -> PassResult {
    let Form::Clauses(kernel) = take(&mut c.machine.form) else { unreachable!("`clauses` has run") };
    c.machine.form = Form::Encoded(emit::encode(kernel, c.target)?);
    Ok(Outcome::Done)
}

fn gpr_limit(c: &Compilation) -> u8 {
    c.options.limits.vgprs.unwrap_or(u32::MAX).min(limits::GPRS.into()) as u8
}
