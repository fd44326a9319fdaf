//! The calling convention of subroutines. It is LLVM's (*User Guide for AMDGPU Backend*, "Non-Kernel Functions"),
//! made simpler by knowing every caller:
//!
//! | Registers | Role |
//! |---|---|
//! | v0 to v31 | Arguments and results |
//! | s30 and s31 | The return address |
//! | s32 | The stack pointer: where the callee's frame starts in each lane's scratch. The stack grows upwards |
//! | Up to v39 and s32, VCC and the AGPRs | *Caller-saved*: a call may change them, in the lanes that make it |
//! | All others | *Callee-saved*: a subroutine that changes one puts it back |
//!
//! Under a small budget these ranges shrink, so that half of each bank is still callee-saved. For a subroutine that is
//! known to use more registers they grow, so that it need not save what its callers may not even use.

use crate::{Bank, Budget, Pressure, Reg, RegSet};

const ARGUMENT_VGPRS: u32 = 32;
const CALLER_SAVED_VGPRS: u32 = 40;
const STACK_POINTER: u32 = 32;
/// Leaves a prologue three registers below the return address.
const LOWEST_STACK_POINTER: u32 = 6;
/// Widening leaves so many registers, for a caller's scans and spilled scalars.
const FEWEST_CALLEE_SAVED: u32 = 12;

/// How one subroutine is called.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// In each bank, how many registers from the first on are caller-saved.
    caller_saved: Pressure,
    /// How many a call may destroy. A leaf can have more of those, but its arguments stay where they were.
    clobbered: Pressure,
}

impl Convention {
    /// What the stack pointer is always a multiple of.
    pub const STACK_ALIGN: u32 = 16;

    /// The convention of a subroutine with this budget.
    pub fn new(budget: &Budget) -> Self {
        let caller_saved = Pressure::from_fn(|bank| match bank {
            Bank::Scalar => (budget.most[bank] / 4 * 2).clamp(LOWEST_STACK_POINTER, STACK_POINTER) + 1,
            Bank::Vector => (budget.most[bank] / 2).clamp(2, CALLER_SAVED_VGPRS),
            Bank::Accumulator => budget.most[bank],
        });
        Self { caller_saved, clobbered: caller_saved }
    }

    /// The same, with at least so many registers caller-saved, as long as enough of the budget is not.
    pub fn widened(mut self, sgprs: u32, vgprs: u32, budget: &Budget) -> Self {
        for (bank, used) in [(Bank::Scalar, sgprs), (Bank::Vector, vgprs)] {
            let most = budget.most[bank].saturating_sub((budget.most[bank] / 4).max(FEWEST_CALLEE_SAVED));
            self.clobbered[bank] = self.clobbered[bank].max(used.min(most));
        }
        self
    }

    /// How many words of arguments, and of results, fit the registers.
    pub fn argument_words(self) -> usize {
        self.caller_saved[Bank::Vector].min(ARGUMENT_VGPRS) as usize
    }

    /// The SGPR that holds the stack pointer.
    pub fn stack_pointer(self) -> u8 {
        self.caller_saved[Bank::Scalar] as u8 - 1
    }

    /// The first of the two SGPRs that hold the return address. They come just before the stack pointer.
    pub fn return_address(self) -> u8 {
        self.stack_pointer() - 2
    }

    /// The caller-saved registers of each bank.
    pub fn clobbers(self) -> [RegSet; Bank::ALL.len()] {
        let mut clobbers = [RegSet::default(); Bank::ALL.len()];
        for bank in Bank::ALL {
            clobbers[bank as usize].extend(0..self.clobbered[bank] as usize);
        }
        clobbers[Bank::Scalar as usize].extend(Reg::VCC_PAIR);
        clobbers
    }
}
