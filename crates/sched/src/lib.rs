//! Instruction scheduling before register allocation: orders the instructions of each block.
//!
//! LLVM's counterpart is `GCNSchedStrategy`, whose stages these follow, and ACO's is `schedule_program`.
//!
//! A GPU hides latency in two ways: by switching to another wave, and by starting loads long before
//! their results are needed. Both cost registers, and the *region* (a block without its
//! branch) with the highest pressure decides how many waves the whole kernel gets. So scheduling goes in stages:
//!
//! | Stage | Regions | What it tries |
//! |---|---|---|
//! | `groups` | those with scheduling groups | The order that the kernel's author asks for |
//! | `clustered` | those that fit the occupancy aimed at | Starting loads early and together |
//! | `unclustered` | those that do not | Orders that need fewer registers |
//! | `rematerialise` | all, if a wave is still lost | Computing cheap values again where they are used |
//! | `latency` | those that have registers to spare now | As `clustered`, at the occupancy that is left |
//! | `trade` | the main matrix loop | As `clustered`, with the registers of fewer waves |
//!
//! A later stage than `groups` only ever proposes. What it proposes is a value, and is dropped unless it is better.

mod edges;
mod graph;
mod hints;
mod latency;
mod matrix;
mod memory;
mod min_pressure;
pub mod r600;
mod ready;
mod register_limit;
mod rematerialise;
mod schedule;
mod stages;
#[cfg(test)]
mod tests;
mod timing;

pub use stages::{Report, Strategy, schedule};
