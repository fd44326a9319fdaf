//! Reports of R600's faults: a position in a kernel, how it is shown, and the faults that several checks share.

use std::fmt;

use wavelift_isa::r600::{Cf, Chip, Gpr, Kernel, bundles, slots};

use crate::{Fault, Rule};

/// A control-flow instruction, or one bundle or fetch of its clause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub cf: usize,
    pub item: Option<usize>,
}

impl Place {
    pub fn of(cf: usize) -> Self {
        Place { cf, item: None }
    }

    pub fn within(cf: usize, item: usize) -> Self {
        Place { cf, item: Some(item) }
    }

    /// The number that the listing gives it, and what stands there. A bundle has a line for each slot.
    pub fn text(self, kernel: &Kernel, chip: &Chip) -> String {
        /// Where a report's text starts, after `at: `.
        const MARGIN: usize = 11;
        let label = format!("{self}  ");
        let lines: Vec<String> = match (&kernel.code[self.cf], self.item) {
            (Cf::Alu(clause), Some(item)) => {
                let bundle = bundles(&clause.insts).nth(item).unwrap_or_default();
                bundle
                    .iter()
                    .zip(slots(bundle, chip))
                    .map(|(inst, slot)| inst.display(slot).to_string())
                    .collect()
            }
            (Cf::Fetch(fetches), Some(item)) => vec![fetches[item].to_string()],
            (inst, _) => vec![inst.to_string()],
        };
        let line_break = format!("\n{}", " ".repeat(MARGIN + label.len()));
        format!("{label}{}", lines.join(&line_break))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.cf)?;
        if let Some(item) = self.item {
            write!(out, ".{item}")?;
        }
        Ok(())
    }
}

/// A violation of the rule called `name`.
#[cold]
pub fn violation<T>(
    name: &'static str,
    message: impl Into<String>,
    cure: impl Into<String>,
) -> Result<T, Fault> {
    Err(Fault::new(Rule::Vliw(name), message).with_cure(cure))
}

/// Two slots write `gpr`. With a relative destination, that shows only when the bundle runs.
pub fn write_conflict<T>(gpr: Gpr) -> Result<T, Fault> {
    violation("write-conflict", format!("two slots write {gpr}"), "put the later write in a later bundle")
}
