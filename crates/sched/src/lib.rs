//! Orders the instructions of each block, before registers are allocated.
//!
//! A GPU hides latency in two ways: by switching to another wave, and by starting loads long before
//! their results are needed. Both cost registers. Waves come first, so there are two stages:
//!
//! 1. Where a block's pressure would cost a wave, `frugal` looks for an order that needs less.
//! 2. The worst block then fixes the kernel's occupancy. In every block, `latency` spends the
//!    registers that this occupancy leaves free on starting loads early.
//!
//! No instruction leaves its block, so liveness between blocks does not change.

mod frugal;
mod graph;
mod latency;
pub mod r600;
mod schedule;
mod timing;

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_isa::Target;
use wavelift_mir::{Bank, Budget, Function, Inst, Liveness, Op, Pressure};

use self::frugal::Demand;
use self::graph::Graph;
use self::timing::Timing;

/// Registers that the scheduler leaves alone, because gaps between tuples waste a few.
const SLACK: [(Bank, u32); 2] = [(Bank::Scalar, 12), (Bank::Vector, 4)];

/// Schedules every block of `func`, whose registers are each defined once.
pub fn schedule(func: &mut Function, liveness: &Liveness, budget: &Budget, target: Target) {
    let peaks = liveness.mark_deaths(func);
    let mut scheduler = Scheduler { graph: Graph::new(func), func, liveness, target, scratch: Vec::new() };

    // The fullest blocks go first: the others need only come down to where those end up.
    let mut blocks: Vec<_> = scheduler.func.blocks.keys().collect();
    blocks.sort_by_key(|block| std::cmp::Reverse(peaks[block.index()][Bank::Vector]));
    let mut needed = Pressure::default();
    for &block in &blocks {
        let enough = without_slack(budget.at_same_occupancy(needed));
        needed = needed.max(scheduler.save_registers(block, peaks[block.index()], enough));
    }

    let limit = without_slack(budget.at_same_occupancy(needed));
    for block in blocks {
        scheduler.hide_latency(block, limit);
    }
}

fn without_slack(mut limit: Pressure) -> Pressure {
    SLACK.into_iter().for_each(|(bank, slack)| limit[bank] = limit[bank].saturating_sub(slack));
    limit
}

struct Scheduler<'a> {
    func: &'a mut Function,
    liveness: &'a Liveness,
    target: Target,
    graph: Graph,
    scratch: Vec<Inst>,
}

impl Scheduler<'_> {
    /// Builds the graph of `block`, and returns what is live before its first node.
    fn load(&mut self, block: Block) -> Pressure {
        let data = &self.func.blocks[block];
        self.graph.build(self.func, &data.insts, self.liveness.live_out(block), self.target);
        let inputs = data
            .insts
            .iter()
            .take_while(|inst| inst.op == Op::Input)
            .flat_map(|inst| self.func.regs(inst.defs()));
        let born = inputs.chain(data.phis.iter().map(|phi| phi.def)).map(|reg| reg.id);
        let mut live = Pressure::default();
        born.chain(self.liveness.live_in(block).iter().copied())
            .for_each(|reg| live[self.func.banks[reg]] += 1);
        live
    }

    /// Tries orders for `block` until one fits `enough`, keeps the best, and returns its pressure.
    fn save_registers(&mut self, block: Block, peak: Pressure, enough: Pressure) -> Pressure {
        if peak.fits(enough) || self.func.blocks[block].insts.len() < 4 {
            return peak;
        }
        let live = self.load(block);
        let rank = |peak: Pressure| (peak[Bank::Vector].max(peak[Bank::Accumulator]), peak[Bank::Scalar]);
        let mut best = None;
        let mut least = peak;
        for demand in [Demand::Progress, Demand::Abreast, Demand::Outcomes] {
            let proposal = frugal::propose(&self.graph, live, demand);
            if rank(proposal.peak) < rank(least) {
                least = proposal.peak;
                best = Some(proposal);
            }
            if least.fits(enough) {
                break;
            }
        }
        if let Some(best) = best {
            best.apply(&self.graph, &mut self.func.blocks[block].insts, &mut self.scratch);
        }
        least
    }

    fn hide_latency(&mut self, block: Block, limit: Pressure) {
        let insts = &self.func.blocks[block].insts;
        if insts.len() > 3 && insts.iter().any(|inst| Timing::of(inst, self.target).is_slow()) {
            let live = self.load(block);
            let schedule = latency::propose(&self.graph, live, limit);
            schedule.apply(&self.graph, &mut self.func.blocks[block].insts, &mut self.scratch);
        }
    }
}
