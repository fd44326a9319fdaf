//! Register allocation, decoupled as SSA form allows: first spill until the values fit, then assign registers.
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
mod opaque;
pub mod r600;
mod spill;
mod stack_mark;
mod storage;

pub use check::check;
pub use linearize::linearize;
pub use lower::{Failure, kernel_prologue, lower};
pub use storage::store_spills;
use wavelift_isa::Target;
use wavelift_mir::{Analysis, Bank, Budget, Function, Liveness, Pressure};

/// How many registers of one bank a pass may use.
#[derive(Clone, Copy)]
struct Limits {
    /// It adds spills or moves rather than use more than this.
    wanted: u32,
    /// It fails rather than use more than this.
    most: u32,
}

/// Why an attempt at allocation failed. Another, with more [`Headroom`], may succeed.
#[derive(Clone, Copy, Debug)]
pub enum OutOfRegisters {
    /// In this bank, the free registers are not where some instruction's operands need them.
    Fragmented(Bank),
    /// Spilled scalar values and scans need all the lanes of so many vector registers.
    WholeWave(u32),
}

/// Registers that allocation must leave over. None at first; each failed attempt asks for more.
#[derive(Clone, Copy, Debug, Default)]
pub struct Headroom {
    /// Left over by spilling, so that there are gaps.
    gaps: Pressure,
    /// Vector registers that are not assigned at all.
    whole_wave: u32,
}

impl Headroom {
    /// What to try after `shortage`, unless `budget` leaves nothing to try.
    pub fn after(mut self, shortage: OutOfRegisters, budget: &Budget) -> Option<Self> {
        let bank = match shortage {
            OutOfRegisters::Fragmented(bank) => {
                self.gaps[bank] = (2 * self.gaps[bank]).max(2);
                bank
            }
            OutOfRegisters::WholeWave(count) => {
                self.whole_wave = count.max(self.whole_wave + 1);
                Bank::Vector
            }
        };
        (self.gaps[bank] + self.unassigned(bank) < budget.most[bank]).then_some(self)
    }

    fn unassigned(self, bank: Bank) -> u32 {
        if bank == Bank::Vector { self.whole_wave } else { 0 }
    }
}

/// Which hints guide the choice of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hinting {
    /// Only those that avoid copies. Each copy would cost the later passes more time than its hint does.
    CopiesOnly,
    /// Also those that lead to shorter encodings and to dual issue.
    Full,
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
    hinting: Hinting,
    target: Target,
) -> Result<Allocation, OutOfRegisters> {
    let most = budget.most[bank] - headroom.unassigned(bank);
    let gaps = headroom.gaps[bank];
    let has_opaque = !func.signatures.is_empty();
    if has_opaque {
        opaque::isolate_sources(func, &liveness, bank, target);
    }
    // Marks the deaths, and gives the peak pressure of each block.
    let measure = |func: &mut Function, liveness: &Liveness| {
        let mut peaks = liveness.mark_deaths(func);
        if has_opaque {
            opaque::raise_peaks(&mut peaks, func, liveness, bank, most, target);
        }
        peaks
    };
    let mut peaks = measure(func, &liveness);
    let mut slots = 0;
    if Pressure::highest(&peaks)[bank] + gaps > most {
        if spill::isolate_phi_inputs(func, bank) {
            liveness = Liveness::new(func, Some(bank));
            peaks = measure(func, &liveness);
        }
        // A phi that lives in memory passes through one more register on its way there.
        let limits = Limits { wanted: most.saturating_sub(gaps + 1), most };
        slots = spill::spill(func, &cfg, &liveness, &peaks, bank, limits, target)?;
        liveness = Liveness::new(func, Some(bank));
        peaks = measure(func, &liveness);
    }
    let wanted = budget.registers(budget.waves(Pressure::highest(&peaks)))[bank].min(most);
    assign::assign(func, &cfg, &liveness, bank, Limits { wanted, most }, hinting, target)?;
    func.allocated[bank as usize] = true;
    Ok(Allocation { bank, limit: most, slots })
}
