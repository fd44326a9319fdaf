//! The passes over machine IR, in order. A compilation can start or stop between any two.

use wavelift_emit as emit;
use wavelift_finalize as finalize;
use wavelift_ir::{Error, Loc, Module};
use wavelift_isa::Target;
use wavelift_mir::program::Kernel;
use wavelift_mir::text::{Draft, Form};
use wavelift_regalloc::Headroom;

use super::Compiled;
use super::attempt::{Attempt, Failure};
use crate::passes::{Passes, Subject};
use crate::{FileType, Options};

/// What a pass works on.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    /// Makes the draft.
    Select,
    /// Works on virtual registers, and reports to [`Passes`] under the name that it is given.
    Virtual(fn(&mut Attempt, &'static str, &mut Passes) -> Result<(), Failure>),
    /// Turns the draft into hardware instructions.
    Lower,
    Hardware(fn(&mut Kernel, Target)),
    /// Lays out the branches, which may fail.
    Relax,
}

pub(super) const PASSES: [(&str, Pass); 17] = [
    ("select", Pass::Select),
    ("schedule", Pass::Virtual(Attempt::schedule)),
    ("allocate-accumulators", Pass::Virtual(Attempt::allocate_accumulators)),
    ("allocate-vectors", Pass::Virtual(Attempt::allocate_vectors)),
    ("linearize", Pass::Virtual(Attempt::linearize)),
    ("allocate-scalars", Pass::Virtual(Attempt::allocate_scalars)),
    ("lower", Pass::Lower),
    ("tidy", Pass::Hardware(finalize::tidy)),
    ("shrink", Pass::Hardware(finalize::shrink)),
    ("pair", Pass::Hardware(wavelift_packetizer::amdgcn::pair)),
    ("errata", Pass::Hardware(finalize::errata)),
    ("waits", Pass::Hardware(finalize::waits)),
    ("merge-waits", Pass::Hardware(finalize::merge_waits)),
    ("hazards", Pass::Hardware(finalize::hazards)),
    ("clauses", Pass::Hardware(finalize::clauses)),
    ("delays", Pass::Hardware(finalize::delays)),
    ("relax", Pass::Relax),
];

/// Where the pass called `name` stands.
pub(super) fn position(name: &str, loc: Loc) -> Result<usize, Error> {
    PASSES.iter().position(|pass| pass.0 == name).ok_or_else(|| {
        let known = PASSES.map(|pass| pass.0).join(", ");
        Error::options(loc, format!("no pass over machine IR is called `{name}`; these are: {known}"))
    })
}

/// Which passes run, by position.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: usize,
    /// If there is a last, what it leaves is the output.
    pub last: Option<usize>,
}

impl Span {
    pub fn from_selection(options: &Options) -> Result<Self, Error> {
        Self::new(0, options)
    }

    pub fn new(first: usize, options: &Options) -> Result<Self, Error> {
        match options.stop_after.as_deref().map(|name| position(name, Loc::NONE)).transpose()? {
            Some(last) if last < first => Err(Error::options(
                Loc::NONE,
                format!("cannot stop after `{}`, which comes before the start", PASSES[last].0),
            )),
            last => Ok(Self { first, last }),
        }
    }

    fn passes(self) -> impl Iterator<Item = (usize, &'static str, Pass)> {
        PASSES.into_iter().enumerate().skip(self.first).map(|(position, (name, pass))| (position, name, pass))
    }
}

/// Compiles what `draft` gives. If registers run short, it starts again with a new draft, and spills more.
pub(super) fn from_draft(
    draft: impl Fn() -> Result<Draft, Error>,
    span: Span,
    target: Target,
    passes: &mut Passes,
) -> Result<Compiled, Error> {
    let mut headroom = Headroom::default();
    loop {
        passes.remarks.clear();
        let mut attempt = Attempt::new(draft()?, headroom, target, passes.options);
        match try_draft(&mut attempt, span, target, passes) {
            Ok(compiled) => return Ok(compiled),
            Err(Failure::Refused(error)) => return Err(error),
            Err(Failure::Crowded(crowded)) => match attempt.headroom_after(crowded) {
                Some(more) => headroom = more,
                None => {
                    return Err(Attempt::new(draft()?, headroom, target, passes.options).shortage(crowded));
                }
            },
        }
    }
}

/// A draft is worth showing only if its attempt succeeds, so even one that is the output goes on to be lowered.
fn try_draft(
    attempt: &mut Attempt,
    span: Span,
    target: Target,
    passes: &mut Passes,
) -> Result<Compiled, Failure> {
    let mut stopped = None;
    for (position, name, pass) in span.passes() {
        match pass {
            Pass::Select => attempt.report(name, passes)?,
            Pass::Virtual(run) => run(attempt, name, passes)?,
            _ => break,
        }
        if span.last == Some(position) {
            stopped = Some(Compiled::Stopped(name, Form::Virtual(attempt.draft.clone()).into()));
        }
    }
    let kernel = attempt.lower()?;
    Ok(stopped.map_or_else(|| from_kernel(kernel, span, target, passes), Ok)?)
}

/// Compiles a kernel that has been lowered.
pub(super) fn from_kernel(
    mut kernel: Kernel,
    span: Span,
    target: Target,
    passes: &mut Passes,
) -> Result<Compiled, Error> {
    for (position, name, pass) in span.passes() {
        match pass {
            Pass::Select | Pass::Virtual(_) => continue,
            Pass::Lower => {}
            Pass::Hardware(run) => run(&mut kernel, target),
            Pass::Relax => finalize::relax(&mut kernel, target)?,
        }
        passes.after(name, &(&kernel, target))?;
        if span.last == Some(position) {
            return Ok(Compiled::Stopped(name, Form::Hardware(kernel).into()));
        }
    }
    let code = emit::encode(&kernel, target)?;
    passes.timer.lap("encode");
    passes.record.iter_mut().for_each(|record| record.amdgcn(&kernel, target));
    // The instructions take twenty times the room of their bytes.
    let is_shown = passes.options.debug_info || passes.options.file_type == FileType::Assembly;
    Ok(Compiled::Encoded(is_shown.then(|| kernel.into()), code))
}

impl Subject for (&Kernel, Target) {
    fn text(&self, _: &Module) -> String {
        self.0.display(self.1).to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        wavelift_mir::verify_kernel(self.0, self.1)
    }
}
