//! Register allocation.
//!
//! A kernel has two control-flow graphs. A vector value follows the edges that one lane takes: a copy
//! or a spill moves only the lanes that run it, and two values may share a register if no lane needs
//! both. A scalar value follows the edges that the wave takes, through both sides of a branch.
//!
//! The allocator never sees both graphs at once, so it can be an ordinary one for a single graph:
//!
//! 1. [`allocate`] the accumulator and then the vector bank, on the lanes' graph, and [`store_spills`];
//! 2. [`linearize`] that graph into the wave's, which brings new scalar values, the lane masks;
//! 3. [`allocate`] the scalar bank, on the wave's graph;
//! 4. [`lower`] the result to hardware instructions.
//!
//! [`check`] proves either allocation right, without trusting anything that the allocator worked out.

mod assign;
mod check;
mod constraints;
mod linearize;
mod lower;
mod spill;
mod storage;

pub use check::check;
pub use linearize::linearize;
pub use lower::lower;
pub use storage::store_spills;
use wavelift_isa::Target;
use wavelift_mir::{Analysis, Bank, Budget, Function, Liveness, Pressure};

use self::assign::Room;

/// There were registers enough for the live values, but not for what else is needed: tuples that do
/// not fit the gaps, or lanes to spill scalar values to. Trying again with more headroom spills more.
#[derive(Clone, Copy, Debug)]
pub struct Crowded;

/// What the allocation of one bank used.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    /// The bank.
    pub bank: Bank,
    /// The most registers that it was allowed.
    pub limit: u32,
    /// How many words of memory its spills take.
    pub slots: u32,
}

/// Gives every value of `bank` a register, after spilling until `headroom` registers are left over.
/// Needs split critical edges.
pub fn allocate(
    func: &mut Function,
    Analysis { cfg, mut liveness }: Analysis,
    bank: Bank,
    budget: &Budget,
    headroom: u32,
    target: Target,
) -> Result<Allocation, Crowded> {
    // Half of the vector headroom is never assigned, so that scalar values can be spilled to its lanes.
    let reserved = if bank == Bank::Vector { headroom / 2 } else { 0 };
    let (most, headroom) = (budget.most[bank].checked_sub(reserved).ok_or(Crowded)?, headroom - reserved);
    let highest =
        |peaks: &[Pressure]| peaks.iter().fold(Pressure::default(), |highest, &peak| highest.max(peak));
    let mut peaks = liveness.mark_deaths(func);
    let mut slots = 0;
    if highest(&peaks)[bank] + headroom > most {
        spill::untangle_phis(func, bank);
        liveness = Liveness::new(func, Some(bank));
        peaks = liveness.mark_deaths(func);
        // A phi that lives in memory passes through one more register on its way there.
        let registers = most.checked_sub(headroom + 1).ok_or(Crowded)?;
        slots = spill::spill(func, &cfg, &liveness, &peaks, bank, registers, target)?;
        liveness = Liveness::new(func, Some(bank));
        peaks = liveness.mark_deaths(func);
    }
    let wanted = budget.at_same_occupancy(highest(&peaks))[bank].min(most);
    assign::assign(func, &cfg, &liveness, bank, Room { wanted, most }, target)?;
    func.allocated[bank as usize] = true;
    Ok(Allocation { bank, limit: most, slots })
}
