//! Puts operations that can issue together into bundles.
//!
//! [`dfa`] turns a description of functional units into an automaton, and knows no machine.
//! [`machines`] holds the descriptions, and [`tables`] what the build makes of them.

pub mod dfa;
pub mod machines;

/// The automata, as constants. Each is named after its description.
pub mod tables {
    use crate::dfa::Dfa;

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}
