//! VLIW packetization, or bundling: puts operations that can issue together into *bundles*. LLVM's counterpart is
//! `DFAPacketizer`.
//!
//! - [`dfa`] turns a description of functional units into a deterministic finite automaton, and knows no machine.
//! - [`machines`] holds the descriptions, and [`tables`] the automata that the build makes of them.
//! - [`r600`] schedules that family's instructions into bundles.
//! - [`amdgcn`] joins pairs of vector instructions.

pub mod amdgcn;
pub mod dfa;
pub mod machines;
pub mod r600;

/// The automata, as constants. Each is named after its description.
pub mod tables {
    use crate::dfa::Dfa;

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}
