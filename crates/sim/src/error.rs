//! The errors of a run. A [`Fault`] is a broken [`Rule`], with the [`Site`] where the kernel broke it.

use std::fmt;

/// Why a run did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The launch is malformed, or does not fit the kernel.
    #[error("{0}")]
    Launch(String),
    /// The program cannot be loaded.
    #[error("{0}")]
    Program(String),
    /// The kernel started and broke a rule.
    #[error("{0}")]
    Fault(#[from] Fault),
}

/// The kind of mistake that stops a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// A register was read or overwritten while a load into it might be in flight.
    PendingLoad,
    /// A wave read what another had stored before a barrier, without waiting for that store.
    PendingStore,
    /// A scalar load read memory that the kernel had changed, which the scalar cache does not notice.
    StaleScalarLoad,
    /// Two instructions were closer than the hardware allows. The text is the hazard's name.
    Hazard(&'static str),
    /// An R600 bundle, clause or control-flow program is malformed. The text is the rule's name.
    Vliw(&'static str),
    /// The operands can be encoded, but the hardware does not support them together.
    IllegalOperands,
    /// A value that nothing wrote reached global memory, an address or a branch.
    Unwritten,
    /// An access fell outside its buffer, LDS or scratch, or wrote to read-only memory.
    OutOfBounds,
    /// An address lacks the alignment that its instruction needs.
    Misaligned,
    /// A register lies beyond the count in the kernel descriptor.
    RegisterCount,
    /// Some waves wait at a barrier that others can never reach.
    Barrier,
    /// The launch executed more instructions than its limit.
    StepLimit,
    /// The executor does not know the instruction.
    UnknownInstruction,
    /// The kernel trapped.
    Trap,
    /// The kernel asked the host for something that the runtime would refuse.
    Hostcall,
    /// The IR did something that has no defined meaning, such as dividing by zero.
    UndefinedBehavior,
}

impl Rule {
    /// The name under which reports and the documentation list the rule.
    pub fn name(self) -> &'static str {
        match self {
            Rule::PendingLoad => "pending-load",
            Rule::PendingStore => "pending-store",
            Rule::StaleScalarLoad => "stale-scalar-load",
            Rule::Hazard(name) | Rule::Vliw(name) => name,
            Rule::IllegalOperands => "illegal-operands",
            Rule::Unwritten => "unwritten-value",
            Rule::OutOfBounds => "out-of-bounds",
            Rule::Misaligned => "misaligned",
            Rule::RegisterCount => "register-count",
            Rule::Barrier => "barrier",
            Rule::StepLimit => "step-limit",
            Rule::UnknownInstruction => "unknown-instruction",
            Rule::Trap => "trap",
            Rule::Hostcall => "hostcall",
            Rule::UndefinedBehavior => "undefined-behavior",
        }
    }
}

/// Where in a launch something happened. Each layer of an executor fills in what it knows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Site {
    /// The kernel's name.
    pub kernel: String,
    /// The workgroup's id.
    pub workgroup: [u32; 3],
    /// The wave's number within its workgroup.
    pub wave: u32,
    /// The first lane at fault, unless the whole wave is.
    pub lane: Option<u32>,
    /// The instruction, after its address or line.
    pub instruction: String,
    /// The earlier instruction that is involved, such as a load that is still pending, in the same form.
    pub earlier: Option<String>,
    /// Where the instruction came from, if the code object has line tables.
    pub source: Option<SourceLine>,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file, as the compiler named it.
    pub path: std::path::PathBuf,
    /// Counted from 1.
    pub line: u64,
    /// Counted from 1; 0 if it is not known.
    pub column: u64,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.path.display(), self.line)?;
        if self.column != 0 {
            write!(out, ":{}", self.column)?;
        }
        Ok(())
    }
}

/// A broken rule, with all that is needed to find and mend the mistake.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    rule: Rule,
    message: String,
    cure: Option<String>,
    site: Site,
}

impl Fault {
    /// A fault whose site is yet to be filled in.
    #[cold]
    #[doc(hidden)]
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self(Box::new(Details { rule, message: message.into(), cure: None, site: Site::default() }))
    }

    /// Adds advice on how to mend the program.
    #[doc(hidden)]
    pub fn with_cure(mut self, cure: impl Into<String>) -> Self {
        self.0.cure = Some(cure.into());
        self
    }

    /// Names the lane at fault.
    #[doc(hidden)]
    pub fn in_lane(mut self, lane: usize) -> Self {
        self.0.site.lane = Some(lane as u32);
        self
    }

    /// The rule that was broken.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// Where it was broken.
    pub fn site(&self) -> &Site {
        &self.0.site
    }

    pub(crate) fn site_mut(&mut self) -> &mut Site {
        &mut self.0.site
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Details { rule, message, cure, site } = &*self.0;
        let [x, y, z] = site.workgroup;
        writeln!(out, "{message} [{}]", rule.name())?;
        write!(out, "       at: {}", site.instruction)?;
        if let Some(earlier) = &site.earlier {
            write!(out, "\n    after: {earlier}")?;
        }
        write!(out, "\n       in: kernel {}, workgroup ({x}, {y}, {z}), wave {}", site.kernel, site.wave)?;
        if let Some(lane) = site.lane {
            write!(out, ", lane {lane}")?;
        }
        if let Some(cure) = cure {
            write!(out, "\n     cure: {cure}")?;
        }
        if let Some(source) = &site.source {
            write!(out, "\n   source: {source}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}
