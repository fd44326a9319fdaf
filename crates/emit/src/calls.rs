//! Adds to each kernel the resources of the subroutines that it may reach, as LLVM's `AMDGPUMCResourceInfo` does.
//!
//! A kernel needs the most registers that any of them names, and the stack of the deepest chain of calls. If that
//! has no bound, each function counts once, and the runtime is told to add a *dynamic stack* of its own choice.

use wavelift_ir::{Error, Loc};
use wavelift_isa::Target;
use wavelift_mir::Convention;
use wavelift_mir::program::Place;

use crate::code::Code;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    OnThePath,
    Done,
}

/// How many of `codes` are kernels. The subroutines follow them.
pub(crate) fn kernel_count(codes: &[Code]) -> usize {
    codes.iter().take_while(|code| code.interface.subroutine.is_none()).count()
}

/// Completes the usage and the stack of each of `codes`, which are the kernels and then the subroutines in order.
///
/// # Errors
/// If a subroutine is missing, or a kernel now needs more than `target` has.
pub fn include_callees(codes: &mut [Code], target: Target) -> Result<(), Error> {
    let first = kernel_count(codes);
    let mut callees = Vec::new();
    for (index, code) in codes.iter().enumerate() {
        let mut own = Vec::new();
        for reference in &code.references {
            if let Place::Subroutine(number) = reference.place {
                own.push(first + number as usize);
            }
        }
        let number = index.checked_sub(first).map(|number| number as u32);
        if code.interface.subroutine != number || own.iter().any(|&callee| callee >= codes.len()) {
            return Err(Error::new(
                Loc::NONE,
                "the subroutines must follow the kernels, in order, with none missing",
            ));
        }
        callees.push(own);
    }
    if first == codes.len() {
        return Ok(());
    }
    add_stacks(codes, &callees);
    spread_registers(codes, &callees);
    for code in &mut codes[..first] {
        code.describe_again(target)?;
    }
    Ok(())
}

/// A depth-first search, which finishes each function after its callees. A call that closes a cycle is recursion.
fn add_stacks(codes: &mut [Code], callees: &[Vec<usize>]) {
    let mut visits = vec![Visit::NotYet; codes.len()];
    let mut stack: Vec<_> = (0..codes.len()).rev().map(|index| (index, Visit::OnThePath)).collect();
    while let Some((index, next)) = stack.pop() {
        if next == Visit::OnThePath && visits[index] == Visit::NotYet {
            visits[index] = Visit::OnThePath;
            stack.push((index, Visit::Done));
            stack.extend(callees[index].iter().map(|&callee| (callee, Visit::OnThePath)));
        } else if next == Visit::Done {
            let mut deepest = 0;
            for &callee in &callees[index] {
                if visits[callee] == Visit::Done {
                    deepest = deepest.max(codes[callee].interface.scratch_bytes);
                }
                let is_unbounded = visits[callee] != Visit::Done || codes[callee].interface.dynamic_stack;
                codes[index].interface.dynamic_stack |= is_unbounded;
            }
            let bytes = &mut codes[index].interface.scratch_bytes;
            if deepest > 0 {
                *bytes = bytes
                    .next_multiple_of(Convention::STACK_ALIGN)
                    .saturating_add(deepest)
                    .min(i32::MAX as u32);
            }
            visits[index] = Visit::Done;
        }
    }
}

/// Raises the register counts of callers to those of their callees, up to a fixed point.
fn spread_registers(codes: &mut [Code], callees: &[Vec<usize>]) {
    let mut callers = vec![Vec::new(); codes.len()];
    for (caller, callees) in callees.iter().enumerate() {
        for &callee in callees {
            callers[callee].push(caller);
        }
    }
    let mut work: Vec<usize> = (0..codes.len()).collect();
    while let Some(callee) = work.pop() {
        let needed = codes[callee].usage;
        for &caller in &callers[callee] {
            let usage = &mut codes[caller].usage;
            if needed.sgprs > usage.sgprs || needed.vgprs > usage.vgprs || needed.agprs > usage.agprs {
                usage.sgprs = usage.sgprs.max(needed.sgprs);
                usage.vgprs = usage.vgprs.max(needed.vgprs);
                usage.agprs = usage.agprs.max(needed.agprs);
                work.push(caller);
            }
        }
    }
}
