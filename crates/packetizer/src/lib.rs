//! Puts operations that can issue together into bundles.
//!
//! [`dfa`] turns a description of functional units into an automaton, and knows no machine.
//! [`machines`] holds the descriptions, and [`tables`] what the build makes of them.
//! [`r600`] forms that family's bundles with them.

pub mod amdgcn;
pub mod dfa;
pub mod machines;
pub mod r600;

/// The automata, as constants. Each is named after its description.
pub mod tables {
    use crate::dfa::Dfa;

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}
