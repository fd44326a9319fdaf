//! The machines that have bundles. The build script reads this folder too, so it may use nothing
//! but [`crate::dfa`].

mod r600;
mod rdna;

use crate::dfa::Description;

/// Every description. Each becomes a constant of the module `tables`.
pub const ALL: &[Description] = &[r600::CYPRESS, r600::CAYMAN, rdna::VOPD];
