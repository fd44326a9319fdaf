//! Hand-written machine code on the simulator: right values, and a case that trips each rule.

mod assemble;
mod fast_kernels;
mod hazards;
mod launches;
mod loading;
mod rules;
mod textures;
mod values;
