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
pub mod r600;
mod spill;
mod storage;

pub use check::check;
pub use linearize::linearize;
pub use lower::lower;
pub use storage::store_spills;
use wavelift_isa::Target;
use wavelift_mir::{Analysis, Bank, Budget, Function, Liveness, Pressure};

use self::assign::Room;

/// There were registers enough for the live values, but not for what else is needed.
#[derive(Clone, Copy, Debug)]
pub enum Crowded {
    /// The tuples of this bank do not fit the gaps.
    Gaps(Bank),
    /// Spilled scalar values and scans need all the lanes of so many vector registers.
    Lanes(u32),
}

/// Registers that allocation must leave over. None at first; a [`Crowded`] attempt asks for more.
#[derive(Clone, Copy, Debug, Default)]
pub struct Headroom {
    /// Left over by spilling, so that there are gaps.
    gaps: Pressure,
    /// Vector registers that are not assigned at all.
    lanes: u32,
}

impl Headroom {
    /// What to try after `crowded`, unless `budget` leaves nothing to try.
    pub fn after(mut self, crowded: Crowded, budget: &Budget) -> Option<Self> {
        let bank = match crowded {
            Crowded::Gaps(bank) => {
                self.gaps[bank] = (2 * self.gaps[bank]).max(2);
                bank
            }
            Crowded::Lanes(count) => {
                self.lanes = count.max(self.lanes + 1);
                Bank::Vector
            }
        };
        (self.gaps[bank] + self.unassigned(bank) < budget.most[bank]).then_some(self)
    }

    fn unassigned(self, bank: Bank) -> u32 {
        if bank == Bank::Vector { self.lanes } else { 0 }
    }
}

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

/// Gives every value of `bank` a register, after spilling if there are too many. Needs split critical edges.
pub fn allocate(
    func: &mut Function,
    Analysis { cfg, mut liveness }: Analysis,
    bank: Bank,
    budget: &Budget,
    headroom: Headroom,
    target: Target,
) -> Result<Allocation, Crowded> {
    let most = budget.most[bank] - headroom.unassigned(bank);
    let gaps = headroom.gaps[bank];
    let highest =
        |peaks: &[Pressure]| peaks.iter().fold(Pressure::default(), |highest, &peak| highest.max(peak));
    let mut peaks = liveness.mark_deaths(func);
    let mut slots = 0;
    if highest(&peaks)[bank] + gaps > most {
        if spill::untangle_phis(func, bank) {
            liveness = Liveness::new(func, Some(bank));
            peaks = liveness.mark_deaths(func);
        }
        // A phi that lives in memory passes through one more register on its way there.
        let registers = most.saturating_sub(gaps + 1);
        slots = spill::spill(func, &cfg, &liveness, &peaks, bank, registers, target)?;
        liveness = Liveness::new(func, Some(bank));
        peaks = liveness.mark_deaths(func);
    }
    let wanted = budget.registers(budget.waves(highest(&peaks)))[bank].min(most);
    assign::assign(func, &cfg, &liveness, bank, Room { wanted, most }, target)?;
    func.allocated[bank as usize] = true;
    Ok(Allocation { bank, limit: most, slots })
}
