//! Which passes over machine IR run. A compilation can start or stop between any two, as `llc`'s can.

use wavelift_ir::{Error, Loc};
use wavelift_isa::Target;

use super::PASSES;
use super::link::{Compiled, Product};
use crate::backend::Backend;
use crate::pass_manager::{Compilation, Outcome};
use crate::{FileType, Options};

/// Where the pass called `name` stands, if it leaves machine IR.
pub(super) fn position(name: &str, loc: Loc) -> Result<usize, Error> {
    let mut positions = Target::position("select")..Target::position("encode");
    let names = &PASSES[positions.clone()];
    positions.find(|&position| PASSES[position].name == name).ok_or_else(|| {
        let known = names.iter().map(|pass| pass.name).collect::<Vec<_>>().join(", ");
        Error::options(loc, format!("no pass over machine IR is called `{name}`; these are: {known}"))
    })
}

/// The positions of the first and the last pass to run.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: usize,
    /// If there is a last, the machine IR that it leaves is the output.
    last: Option<usize>,
}

impl Span {
    pub fn new(first: usize, options: &Options) -> Result<Self, Error> {
        let Some(name) = &options.stop_after else { return Ok(Self { first, last: None }) };
        let last = position(name, Loc::NONE)?;
        if last < first {
            return Err(Error::options(
                Loc::NONE,
                format!("cannot stop after `{name}`, which comes before the start"),
            ));
        }
        Ok(Self { first, last: Some(last) })
    }

    pub fn run(self, c: &mut Compilation<Target>) -> Result<Compiled, Error> {
        let product = match self.last {
            Some(last) => self.run_to_machine_ir(last, c)?,
            None => self.run_to_bytes(c)?,
        };
        Ok(Compiled { product, usage: c.machine.usage })
    }

    fn run_to_bytes(self, c: &mut Compilation<Target>) -> Result<Product, Error> {
        c.run(self.first..PASSES.len())?;
        let (kernel, code) = c.machine.take_encoded();
        if let Some(record) = &mut c.report.record {
            record.amdgcn(&kernel, c.target);
        }
        // The instructions take twenty times the room of their bytes.
        let is_shown = c.options.debug_info || c.options.listing || c.options.file_type == FileType::Assembly;
        let kernel = if is_shown { Some(Box::new(kernel)) } else { None };
        Ok(Product::Encoded(kernel, Box::new(code)))
    }

    /// Only the text of an attempt that succeeds can be resumed, so each goes on until registers cannot run short.
    fn run_to_machine_ir(self, last: usize, c: &mut Compilation<Target>) -> Result<Product, Error> {
        let safe = last.max(Target::position("lower"));
        loop {
            if c.try_run(self.first..last + 1)? == Outcome::Retry {
                continue;
            }
            let form = c.machine.form().clone();
            if c.try_run(last + 1..safe + 1)? != Outcome::Retry {
                return Ok(Product::Stopped(PASSES[last].name, form.into()));
            }
        }
    }
}
