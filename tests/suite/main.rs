//! Tests of the whole compiler.

mod buffers;
mod built_ins;
mod checker;
mod command_line;
mod differential;
mod everywhere;
mod front_ends;
mod intrinsics;
mod machine_ir;
mod memory_model;
mod operations;
mod pairs;
mod passes;
mod ptx;
mod r600;
mod random;
mod regressions;
mod scheduler;
mod shrinking;
mod wave_atomics;
