//! The pass manager: runs a list of passes over one kernel, and times, prints and verifies after each.

use std::ops::Range;
use std::time::Instant;

use wavelift_ir::{Error, Function, Module};
use wavelift_opt::Context;

use crate::backend::Backend;
use crate::explain::Record;
use crate::{OptLevel, Options, PassTime, Remark};

/// One entry of a family's list of passes.
pub(crate) struct Pass<B: Backend> {
    /// Its name, as in `--print-after`.
    pub name: &'static str,
    pub run: fn(&mut Compilation<B>) -> PassResult,
    when: When,
}

/// When a pass runs.
#[derive(Clone, Copy)]
enum When {
    Always,
    At(OptLevel),
    AfterChange,
}

/// A pass that correct code needs, and that runs at every level.
pub(crate) const fn pass<B: Backend>(
    name: &'static str,
    run: fn(&mut Compilation<B>) -> PassResult,
) -> Pass<B> {
    Pass { name, run, when: When::Always }
}

/// A pass that only improves the code, and that `-O0` leaves out.
pub(crate) const fn optimisation<B: Backend>(
    name: &'static str,
    run: fn(&mut Compilation<B>) -> PassResult,
) -> Pass<B> {
    Pass { name, run, when: When::At(OptLevel::Full) }
}

/// A pass for `-O0` alone. It does the one part of an optimisation that later passes rely on.
pub(crate) const fn stand_in<B: Backend>(
    name: &'static str,
    run: fn(&mut Compilation<B>) -> PassResult,
) -> Pass<B> {
    Pass { name, run, when: When::At(OptLevel::None) }
}

/// A pass that runs only if the one before it has changed the kernel.
pub(crate) const fn cleanup<B: Backend>(
    name: &'static str,
    run: fn(&mut Compilation<B>) -> PassResult,
) -> Pass<B> {
    Pass { name, run, when: When::AfterChange }
}

pub(crate) type PassResult = Result<Outcome, Error>;

/// How a pass ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It may have changed the kernel.
    Done,
    /// It found nothing to do, or left nothing for a [`cleanup`] to do.
    Unchanged,
    /// Registers ran short. The back end starts again from `select`, with other settings.
    Retry,
}

impl Outcome {
    pub fn from_changed(changed: bool) -> Self {
        if changed { Self::Done } else { Self::Unchanged }
    }
}

/// One kernel on its way through the passes.
pub(crate) struct Compilation<'a, B: Backend> {
    /// The rest of the kernel's module.
    pub module: &'a Module,
    pub options: &'a Options,
    pub level: OptLevel,
    pub target: B,
    pub kernel: Function,
    /// The analyses of `kernel`.
    pub context: Context<'a>,
    /// How many instructions inlining has added.
    pub inlined: u64,
    /// The machine code, in the form that it has reached.
    pub machine: B::Machine,
    pub report: Report,
}

/// What the passes tell about a kernel, beside its code.
pub(crate) struct Report {
    pub timer: Timer,
    pub remarks: Vec<Remark>,
    /// What `explain` will show, if it is running.
    pub record: Option<Record>,
}

impl<'a, B: Backend> Compilation<'a, B> {
    pub fn new(module: &'a Module, options: &'a Options, target: B, kernel: Function) -> Self {
        Self {
            module,
            options,
            level: options.opt_level,
            target,
            kernel,
            context: Context::new(&module.globals),
            inlined: 0,
            machine: B::Machine::default(),
            report: Report {
                timer: Timer::new(options),
                remarks: Vec::new(),
                record: options.record.then(Record::default),
            },
        }
    }

    /// Runs the passes at these positions of the family's list, with as many retries as it takes.
    pub fn run(&mut self, mut positions: Range<usize>) -> Result<(), Error> {
        while self.try_run(positions.clone())? == Outcome::Retry {
            positions.start = positions.start.max(B::position("select"));
        }
        Ok(())
    }

    /// The same, but stops at a pass that asks for a retry.
    pub fn try_run(&mut self, positions: Range<usize>) -> PassResult {
        let mut outcome = Outcome::Done;
        for pass in &B::PASSES[positions] {
            let is_due = match pass.when {
                When::Always => true,
                When::At(level) => level == self.level,
                When::AfterChange => outcome != Outcome::Unchanged,
            };
            if !is_due {
                outcome = Outcome::Unchanged;
                continue;
            }
            outcome = (pass.run)(self)?;
            self.report.timer.lap(pass.name);
            if outcome == Outcome::Retry {
                break;
            }
            self.print_after(pass.name)?;
            self.verify_after(pass.name)?;
        }
        Ok(outcome)
    }

    fn print_after(&mut self, name: &'static str) -> Result<(), Error> {
        let is_wanted = self.options.print_after.iter().any(|wanted| wanted == name || wanted == "all");
        let printer = if is_wanted { self.options.printer } else { None };
        if printer.is_none() && self.report.record.is_none() {
            return Ok(());
        }
        let text = B::print(self)?.unwrap_or_else(|| wavelift_ir::print_function(self.module, &self.kernel));
        if let Some(printer) = printer {
            printer(&format!("; after {name}\n{text}"));
        }
        if let Some(record) = &mut self.report.record {
            record.snapshot(name, text);
        }
        self.report.timer.restart();
        Ok(())
    }

    fn verify_after(&mut self, name: &'static str) -> Result<(), Error> {
        if !self.options.verify {
            return Ok(());
        }
        let verdict =
            B::verify(self).unwrap_or_else(|| wavelift_ir::verify_function(self.module, &self.kernel));
        self.report.timer.lap("verify");
        verdict.map_err(|error| {
            Error::internal(error.loc, format!("after the pass `{name}`: {}", error.message))
        })
    }
}

/// Sums the time in each pass. It never reads the clock unless asked to.
pub(crate) struct Timer {
    lap_start: Option<Instant>,
    pub totals: Vec<PassTime>,
}

impl Timer {
    pub fn new(options: &Options) -> Self {
        Self { lap_start: options.time_passes.then(Instant::now), totals: Vec::new() }
    }

    /// Charges `pass` with the time since the last lap.
    pub fn lap(&mut self, pass: &'static str) {
        if let Some(start) = self.lap_start {
            PassTime { pass, time: start.elapsed() }.add_to(&mut self.totals);
            self.restart();
        }
    }

    /// Charges nothing with the time since the last lap.
    pub fn restart(&mut self) {
        self.lap_start = self.lap_start.map(|_| Instant::now());
    }
}
