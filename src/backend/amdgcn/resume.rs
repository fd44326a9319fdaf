//! Resumes a compilation from machine IR text, after checking all that the passes would take for granted.

use wavelift_ir::{Block, Error, Lines, Loc, Module};
use wavelift_isa::Target;
use wavelift_mir::program::{Instruction, Kernel};
use wavelift_mir::text::{self, Draft, Form};
use wavelift_mir::{Bank, Function, Liveness, Op};

use super::span::{self, Span};
use super::{PASSES, leaves};
use crate::backend::Backend;
use crate::pass_manager::{Compilation, Timer};
use crate::pipeline::Job;
use crate::target::Machine;
use crate::{FileType, Options, Output};

/// The pass that allocates each bank, in the order of [`Bank::ALL`].
const ALLOCATORS: [&str; Bank::ALL.len()] = ["allocate-scalars", "allocate-vectors", "allocate-accumulators"];

pub(crate) fn resume(
    module: text::Module,
    options: &Options,
    timer: Timer,
    lines: Option<Lines>,
) -> Result<Output, Error> {
    let text::Module { target: machine, after: (after, loc), data, kernels } = module;
    let target = crate::Target(Machine::Amdgcn(machine));
    let done = Done(span::position(&after, loc)?);
    if let Some(wanted) = options.target.filter(|wanted| wanted.name() != target.name()) {
        return Err(Error::options(
            Loc::NONE,
            format!("this machine IR is for {target}, and not for {wanted}"),
        ));
    } else if options.file_type == FileType::Ir {
        return Err(Error::options(Loc::NONE, "machine IR cannot be turned back into IR"));
    }
    let first =
        options.start_before.as_deref().map_or(Ok(done.0 + 1), |name| span::position(name, Loc::NONE))?;
    if !done.can_precede(first) {
        return Err(Error::options(
            loc,
            format!("`{}` cannot take what `{after}` leaves", PASSES[first].name),
        ));
    }
    let span = Span::new(first, options)?;

    // A person may have written the text, so nothing that follows from it goes unchecked.
    let options = &Options { verify: true, ..options.clone() };
    let no_ir = Module::default();
    let allowed_clobbers = leaves::allowed_clobbers(&kernels);
    let compile = |mut kernel| {
        let (Form::Virtual(Draft { interface, .. }) | Form::Hardware(Kernel { interface, .. })) = &mut kernel;
        if options.dynamic_lds > 0 {
            interface.dynamic_lds_bytes = options.dynamic_lds;
        }
        let allowed = interface.subroutine.and_then(|number| allowed_clobbers.get(&number).copied());
        let input = match (kernel, done.includes("lower")) {
            (Form::Virtual(draft), false) => prepare(draft, done, machine).map(Form::Virtual),
            (Form::Hardware(kernel), true) => {
                check_lowered(&kernel, span, machine).map(|()| Form::Hardware(kernel))
            }
            _ => Err(Error::new(loc, "a kernel must be `lowered` exactly if `lower` has run")),
        };
        let no_kernel = wavelift_ir::Function::default();
        let mut compilation = Compilation::new(&no_ir, options, machine, no_kernel);
        compilation.machine = super::Machine::resuming(input.map_err(Error::of_input)?, allowed);
        Ok((span.run(&mut compilation)?, compilation.report))
    };
    let mut job = Job::new(options, timer, lines);
    let compiled = job.for_each_kernel(kernels, compile).map_err(as_input_error)?;
    let linked = super::link::link(compiled, data, options.file_type, job.lines.as_mut(), machine)?;
    Ok(job.finish(linked, target))
}

/// Some faults of a text show late: those of the wave plan once it is linearized, and those of an operand once it
/// is lowered or encoded. They are errors in the input, and not in the pass that finds them.
fn as_input_error(error: Error) -> Error {
    let message = error.message.trim_start_matches("internal error: ");
    let fault = if let Some(fault) = message.strip_prefix("after the pass `linearize`: ") {
        &format!("the words after the labels do not fit the branches: once they are written out, {fault}")
    } else if let Some(fault) = message.strip_prefix("after the pass `lower`: ") {
        fault
    } else if message.contains("` is illegal on ") {
        message
    } else {
        return error;
    };
    Error::new(error.loc, fault).of_input()
}

/// The position of the last pass that has run.
#[derive(Clone, Copy)]
struct Done(usize);

impl Done {
    fn includes(self, name: &str) -> bool {
        Target::position(name) <= self.0
    }

    /// Scheduling may be left out or done twice, and so may any pass over hardware instructions.
    fn can_precede(self, next: usize) -> bool {
        match PASSES[next].name {
            _ if next > Target::position("lower") => self.includes("lower"),
            "schedule" | "allocate-accumulators" => !self.includes("allocate-accumulators"),
            _ => next == self.0 + 1,
        }
    }
}

/// Checks a draft, and gives it what the text leaves to be inferred.
fn prepare(mut draft: Draft, done: Done, target: Target) -> Result<Draft, Error> {
    draft.code.allocated = ALLOCATORS.map(|pass| done.includes(pass));
    wavelift_mir::verify(&draft.code, target)?;
    let fault = |message| Err(Error::new(draft.loc, message));
    let blocks = || draft.code.blocks.values();
    check_inputs(&draft.code)?;
    if !done.includes("allocate-vectors") {
        check_ties(draft.code.clone())?;
    }
    if done.includes("linearize") {
        if blocks().flat_map(|data| &data.insts).any(|inst| matches!(inst.op, Op::Diverge { .. })) {
            return fault("after `linearize`, no branch may diverge");
        }
        draft.plan.clear();
    } else {
        let is_edge = |data: &wavelift_mir::BlockData| {
            let ends = data.preds.iter().chain(&data.succs);
            data.preds.len() == 1
                && data.succs.len() == 1
                && ends.into_iter().all(|end| (end.as_u32() as usize) < draft.plan.len())
        };
        if !blocks().skip(draft.plan.len()).all(is_edge) {
            return fault("a block on an edge must lead from one ordinary block to another");
        }
    }
    draft.code.split_critical_edges();
    Ok(draft)
}

/// The allocator leaves inputs where the hardware put them.
fn check_inputs(code: &Function) -> Result<(), Error> {
    let mut is_taken = [[false; wavelift_mir::BANK_SIZE]; Bank::ALL.len()];
    for inst in code.blocks[Block::ENTRY].insts.iter().filter(|inst| inst.op == Op::Input) {
        for reg in code.regs(inst.defs()) {
            let is_taken = &mut is_taken[reg.bank as usize][usize::from(reg.at)];
            if *is_taken {
                return Err(Error::new(inst.loc, "two inputs are in one register"));
            }
            *is_taken = true;
        }
    }
    Ok(())
}

/// A result overwrites its tied source, so that must not be needed again.
fn check_ties(mut code: Function) -> Result<(), Error> {
    Liveness::new(&code, None).mark_deaths(&mut code);
    let mut insts = code.blocks.values().flat_map(|data| &data.insts);
    match insts.find(|inst| code.regs(inst.tied_source()).any(|reg| !reg.dies)) {
        Some(inst) => Err(Error::new(inst.loc, "a tied source is read again later; tie a copy of it")),
        None => Ok(()),
    }
}

fn check_lowered(kernel: &Kernel, span: Span, target: Target) -> Result<(), Error> {
    wavelift_mir::verify_kernel(kernel, target)?;
    if PASSES[span.first].name != "tidy" {
        return Ok(());
    }
    let is_misplaced = |pair: &&[Instruction]| pair[0].target().is_some() && pair[1].target().is_none();
    let misplaced = kernel.blocks.iter().flat_map(|block| block.insts.windows(2)).find(is_misplaced);
    match misplaced {
        Some(pair) => Err(Error::new(pair[0].loc, "`tidy` needs branches to come last in their blocks")),
        None => Ok(()),
    }
}
