//! A PTX thread's stack, which is its local memory. Arguments and results are copied between the two frames.

use wavelift_isa::ptx::{DriverFunction, LOCAL_BYTES};

use super::machine::Machine;
use super::program::{Operation, Slot};
use super::thread::{Frame, Thread};
use crate::{Fault, Rule};

const MAX_CALL_DEPTH: usize = 1024;

/// The address of the first function. No data lies near it.
const FIRST_FUNCTION: u64 = 1 << 40;
/// The distance from one function to the next. C++ needs the lowest bit of a function's address to be clear.
const FUNCTION_STRIDE: u64 = 256;

pub(super) fn address_of(function: usize) -> u64 {
    FIRST_FUNCTION + FUNCTION_STRIDE * function as u64
}

/// The inverse of [`address_of`].
pub(super) fn function_at(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FIRST_FUNCTION)?;
    offset.is_multiple_of(FUNCTION_STRIDE).then_some((offset / FUNCTION_STRIDE) as usize)
}

pub(super) fn mismatch() -> Fault {
    Fault::new(Rule::IllegalOperands, "the call does not match the function's parameters")
}

impl<'a> Thread<'a> {
    pub fn call(
        &mut self,
        address: u64,
        arguments: &[Slot],
        results: &[Slot],
        machine: &mut Machine<'a, '_>,
    ) -> Result<(), Fault> {
        let callee = function_at(address).and_then(|index| machine.program.functions.get(index));
        let Some(callee) = callee.filter(|callee| !callee.is_kernel) else {
            return Err(Fault::new(
                Rule::OutOfBounds,
                format!("there is no function at address {address:#x}"),
            ));
        };
        if callee.instructions.is_empty() {
            if let Some(function) = DriverFunction::named(&callee.name) {
                return self.call_driver(function, arguments, results, machine);
            }
            return Err(Fault::new(
                Rule::UnknownInstruction,
                format!("`{}` has no body to call", callee.name),
            ));
        }
        let frame = Frame::new(callee, self.frame.top.next_multiple_of(callee.frame_align.into()));
        if self.callers.len() == MAX_CALL_DEPTH || frame.top > LOCAL_BYTES {
            return Err(Fault::new(Rule::OutOfBounds, "the calls nest too deeply"));
        }
        self.local.resize(frame.top as usize);
        self.pass((self.frame.base, arguments), (frame.base, &callee.params))?;
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    pub fn leave(&mut self) -> Result<(), Fault> {
        let caller = self.callers.pop().expect("the thread is in a call");
        let callee = std::mem::replace(&mut self.frame, caller);
        if let Operation::Call { results, .. } = &self.instruction().operation {
            self.pass((callee.base, &callee.function.results), (self.frame.base, results))?;
        }
        self.local.resize(self.frame.top as usize);
        Ok(())
    }

    /// Grows or shrinks the part of the stack that lies above the function's own variables.
    pub fn move_top(&mut self, top: u64) -> Result<(), Fault> {
        let least = self.frame.base + u64::from(self.frame.function.frame_size);
        if !(least..=LOCAL_BYTES).contains(&top) {
            let message =
                format!("the stack would end at {top}, and must end between {least} and {LOCAL_BYTES}");
            return Err(Fault::new(Rule::OutOfBounds, message));
        }
        self.frame.top = top;
        self.local.resize(top as usize);
        Ok(())
    }

    /// Copies arguments or results. Each side is the base of a frame, and slots in it.
    fn pass(&mut self, (from, sources): (u64, &[Slot]), (to, targets): (u64, &[Slot])) -> Result<(), Fault> {
        if !sources.iter().map(|slot| slot.size).eq(targets.iter().map(|slot| slot.size)) {
            return Err(mismatch());
        }
        for (source, target) in sources.iter().zip(targets) {
            let mut bytes = vec![0; source.size as usize];
            let mut unwritten = vec![0; source.size as usize];
            self.local.load(from + u64::from(source.offset), &mut bytes, &mut unwritten)?;
            self.local.store(to + u64::from(target.offset), &bytes, &unwritten)?;
        }
        Ok(())
    }
}
