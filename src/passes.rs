//! What happens after every pass: it is timed, and its result is printed and checked.

use std::time::Instant;

use wavelift_ir::{Error, Function, Module};

use crate::explain::Record;
use crate::{Options, PassTime, Remark};

/// A form of a kernel that passes work on.
pub(crate) trait Subject {
    fn text(&self, module: &Module) -> String;
    fn check(&self, module: &Module) -> Result<(), Error>;
}

impl Subject for Function {
    fn text(&self, module: &Module) -> String {
        wavelift_ir::print_function(module, self)
    }

    fn check(&self, module: &Module) -> Result<(), Error> {
        wavelift_ir::verify_function(module, self)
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

/// Watches the passes of one kernel.
pub(crate) struct Passes<'a> {
    module: &'a Module,
    pub options: &'a Options,
    pub timer: Timer,
    pub remarks: Vec<Remark>,
    /// What `explain` will show, if it is running.
    pub record: Option<Record>,
}

impl<'a> Passes<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Self {
        let record = options.record.then(Record::default);
        Self { module, options, timer: Timer::new(options), remarks: Vec::new(), record }
    }

    /// Says that the pass called `name` has just run, and left `subject`.
    pub fn after(&mut self, name: &'static str, subject: &impl Subject) -> Result<(), Error> {
        let &mut Self { module, options, .. } = self;
        self.timer.lap(name);
        if let Some(record) = &mut self.record {
            record.snapshot(name, subject.text(module));
        }
        if let Some(printer) = options.printer
            && options.print_after.iter().any(|wanted| wanted == name || wanted == "all")
        {
            printer(&format!("; after {name}\n{}", subject.text(module)));
            self.timer.restart();
        }
        if options.verify {
            subject.check(module).map_err(|error| {
                Error::internal(error.loc, format!("after the pass `{name}`: {}", error.message))
            })?;
            self.timer.lap("verify");
        }
        Ok(())
    }
}
