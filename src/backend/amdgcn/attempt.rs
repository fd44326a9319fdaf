//! One try at giving a kernel its registers: the passes from scheduling to lowering.

use wavelift_ir::{Error, Module};
use wavelift_isa::Target;
use wavelift_mir::program::Kernel;
use wavelift_mir::text::Draft;
use wavelift_mir::{self as mir, Analysis, Bank, Budget};
use wavelift_regalloc::{self as regalloc, Allocation, Crowded, Headroom};
use wavelift_sched as sched;

use crate::passes::{Passes, Subject};
use crate::{Options, Remark};

/// More would overflow the smallest stack, and each takes ten instructions to get there.
const MAX_SCALAR_SPILLS: u32 = 1 << 15;

pub(super) struct Attempt {
    pub draft: Draft,
    /// What the scheduler found out, for as long as it holds.
    analysis: Option<Analysis>,
    budget: Budget,
    headroom: Headroom,
    target: Target,
}

pub(super) enum Failure {
    /// Another attempt, with more headroom, may succeed.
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

impl Attempt {
    pub fn new(draft: Draft, headroom: Headroom, target: Target, options: &Options) -> Self {
        let mut budget = Budget::new(&draft.interface, target);
        for (bank, limit) in [(Bank::Scalar, options.limits.sgprs), (Bank::Vector, options.limits.vgprs)] {
            budget.most[bank] = budget.most[bank].min(limit.unwrap_or(u32::MAX));
        }
        Self { draft, analysis: None, budget, headroom, target }
    }

    /// Says that the pass called `name` has just run.
    pub fn report(&self, name: &'static str, passes: &mut Passes) -> Result<(), Error> {
        passes.after(name, &Stage { attempt: self, allocation: None })
    }

    pub fn schedule(&mut self, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        let Draft { code, interface, .. } = &mut self.draft;
        let mut report = sched::Report::default();
        let analysis = self.analysis.insert(Analysis::new(code, None));
        let options = passes.options;
        let wanted = options.remarks.then_some(&mut report);
        sched::schedule(code, analysis, &self.budget, options.strategy, self.target, wanted);
        passes.record.iter_mut().for_each(|record| record.pressure(&report, &self.budget));
        let remark = |message| Remark { kernel: interface.name.clone(), pass: name, message };
        passes.remarks.extend(report.remarks.into_iter().map(remark));
        Ok(self.report(name, passes)?)
    }

    pub fn allocate_accumulators(&mut self, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        if self.draft.code.banks.values().all(|&bank| bank != Bank::Accumulator) {
            return Ok(self.report(name, passes)?);
        }
        self.allocate_lanes(Bank::Accumulator, name, passes)
    }

    pub fn allocate_vectors(&mut self, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        self.allocate_lanes(Bank::Vector, name, passes)
    }

    fn allocate_lanes(&mut self, bank: Bank, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        let analysis = self.analysis.take().unwrap_or_else(|| Analysis::new(&self.draft.code, None));
        let allocation = self.allocate(bank, analysis, name, passes)?;
        let Draft { code, interface, loc, .. } = &mut self.draft;
        let stored = regalloc::store_spills(code, allocation, &self.budget, interface, self.target);
        Ok(stored.map_err(|message| Error::new(*loc, message))?)
    }

    pub fn linearize(&mut self, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        regalloc::linearize(&mut self.draft.code, &std::mem::take(&mut self.draft.plan), self.target);
        Ok(self.report(name, passes)?)
    }

    pub fn allocate_scalars(&mut self, name: &'static str, passes: &mut Passes) -> Result<(), Failure> {
        let analysis = Analysis::new(&self.draft.code, Some(Bank::Scalar));
        if self.allocate(Bank::Scalar, analysis, name, passes)?.slots > MAX_SCALAR_SPILLS {
            let message =
                format!("more uniform values are spilled at once than the limit of {MAX_SCALAR_SPILLS}");
            return Err(Error::new(self.draft.loc, message).into());
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        bank: Bank,
        analysis: Analysis,
        name: &'static str,
        passes: &mut Passes,
    ) -> Result<Allocation, Failure> {
        let code = &mut self.draft.code;
        let allocation = regalloc::allocate(code, analysis, bank, &self.budget, self.headroom, self.target)?;
        passes.after(name, &Stage { attempt: self, allocation: Some(allocation) })?;
        Ok(allocation)
    }

    pub fn lower(&mut self) -> Result<Kernel, Crowded> {
        let kernel = regalloc::lower(&mut self.draft.code, &self.draft.interface, &self.budget, self.target)?;
        self.draft.code = mir::Function::default();
        Ok(kernel)
    }

    /// What the next attempt must leave over, unless there is nothing left to try.
    pub fn headroom_after(&self, crowded: Crowded) -> Option<Headroom> {
        self.headroom.after(crowded, &self.budget)
    }

    /// The refusal once nothing is left to try. It needs a whole draft, which a failed attempt does not leave.
    pub fn shortage(&self, crowded: Crowded) -> Error {
        let (bank, needed) = match crowded {
            Crowded::Lanes(count) => (Bank::Vector, count + self.widest_operand(Bank::Vector)),
            Crowded::Gaps(bank) => (bank, self.widest_operand(bank)),
        };
        let most = self.budget.most[bank];
        let letter = bank.letter().to_ascii_uppercase();
        let excess = needed.saturating_sub(most).max(1);
        let message = format!(
            "even with spills, this kernel needs at least {excess} more than the {most} {letter}GPRs that it may use"
        );
        Error::new(self.draft.loc, message)
    }

    /// The most registers of `bank` that one operand takes, which no spill can lessen.
    fn widest_operand(&self, bank: Bank) -> u32 {
        let code = &self.draft.code;
        let insts = code.blocks.values().flat_map(|data| &data.insts);
        let operands =
            insts.flat_map(|inst| (0..mir::MAX_DEFS + mir::TIED_SOURCE).map(|index| inst.operand(index)));
        operands.map(|words| code.regs_in(bank, words).count() as u32).max().unwrap_or(0)
    }
}

/// The draft after a pass, which may have allocated a bank.
struct Stage<'a> {
    attempt: &'a Attempt,
    allocation: Option<Allocation>,
}

impl Subject for Stage<'_> {
    fn text(&self, _: &Module) -> String {
        self.attempt.draft.display(self.attempt.target).to_string()
    }

    fn check(&self, _: &Module) -> Result<(), Error> {
        let code = &self.attempt.draft.code;
        let target = self.attempt.target;
        mir::verify(code, target)?;
        self.allocation.map_or(Ok(()), |allocation| regalloc::check(code, allocation, target))
    }
}
