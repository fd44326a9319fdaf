//! Register allocation for R600.
//!
//! A slot fixes the channel of its result, so the usual order is turned round: phis become copies
//! first, then the packetizer chooses channels, and last each register gets a GPR within its channel.

mod assign;
mod check;
mod out_of_ssa;

pub use assign::{allocate, fewest_gprs};
pub use check::{check_allocation, check_definitions};
pub use out_of_ssa::leave_ssa;
