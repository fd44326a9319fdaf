//! Hand-written R600 code on the simulator: right values, and a case that trips each rule.

mod assemble;
mod encoding;
mod loading;
mod rules;
mod values;
