//! The scheduler's driver: runs the stages, and decides which of their proposals to keep.
//!
//! The aim is occupancy first, and then latency. LLVM's counterpart is `GCNScheduleDAGMILive`.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_isa::Target;
use wavelift_mir::{Analysis, Bank, Budget, DeathMarker, Function, Liveness, Pressure};

use crate::graph::Graph;
use crate::hints::groups;
use crate::min_pressure::{Demand, Proposer, rank};
use crate::schedule::Schedule;
use crate::timing::Model;
use crate::{latency, matrix, rematerialise};

/// Registers that the scheduler leaves alone, because gaps between tuples waste a few.
const SLACK: [(Bank, u32); 2] = [(Bank::Scalar, 12), (Bank::Vector, 4)];

/// With fewer instructions than this, the branch among them, order makes no difference.
const SMALLEST_REGION: usize = 4;

/// The most sync ids that are honoured between two full barriers. Each takes a walk over its block.
const MOST_PIPELINES: usize = 16;

/// The most waves that a matrix loop may give up.
const MOST_TRADED: u32 = 2;

/// What the scheduler spends registers on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Waves come first, and only the registers that they leave over hide latency.
    #[default]
    MaxOccupancy,
    /// Any register may hide latency, and independent arithmetic is interleaved.
    MaxIlp,
    /// Any register may hide latency, and all addresses are computed before the loads start together.
    MemoryClause,
}

/// What the stages did, for people.
#[derive(Debug, Default)]
pub struct Report {
    /// What each tried, and what became of it.
    pub remarks: Vec<String>,
    /// The pressure along the kernel as it came, and after each stage that ran.
    pub profiles: Vec<(&'static str, Vec<Pressure>)>,
}

/// Schedules every block of `func`, whose registers are each defined once, and keeps `analysis` true.
pub fn schedule(
    func: &mut Function,
    analysis: &mut Analysis,
    budget: &Budget,
    strategy: Strategy,
    target: Target,
    report: Option<&mut Report>,
) {
    let goal =
        budget.waves(if strategy == Strategy::MaxOccupancy { Pressure::default() } else { budget.most });
    let mut stages = Stages { budget, goal, model: Model::new(strategy, target), report };
    stages.record_pressure("select", func, &analysis.liveness);
    stages.remark(format_args!("aiming at {goal} waves, which leave {}", Registers(budget.registers(goal))));

    let limit = stages.limit(goal);
    let mut regions = Regions::new(func, stages.model);
    regions.measure_unless_within(limit, func, &analysis.liveness);
    stages.arrange_groups(&mut regions, func, &analysis.liveness);
    let (fitting, over_limit): (Vec<_>, Vec<_>) =
        func.blocks.keys().partition(|&block| regions.fits(block, limit));
    for &block in &fitting {
        stages.hide_latency("clustered", &mut regions, func, &analysis.liveness, block, limit);
    }
    stages.record_pressure("clustered", func, &analysis.liveness);
    if over_limit.is_empty() {
        return stages.trade_waves(&mut regions, func, analysis, goal);
    }

    regions.measure_all(func, &analysis.liveness);
    let mut needed = stages.save_registers("unclustered", &mut regions, func, &analysis.liveness);
    stages.record_pressure("unclustered", func, &analysis.liveness);
    if let Some(better) = stages.rematerialise(func, analysis, &regions, needed) {
        *func = better.func;
        analysis.liveness = better.liveness;
        regions = better.regions;
        needed = better.needed;
        stages.record_pressure("rematerialise", func, &analysis.liveness);
    }

    let waves = budget.waves(needed).min(goal);
    stages.remark(format_args!("settled for {waves} waves, with {}", Registers(needed)));
    let revisited = if waves < goal { &fitting[..] } else { &[] };
    for &block in over_limit.iter().chain(revisited) {
        stages.hide_latency("latency", &mut regions, func, &analysis.liveness, block, stages.limit(waves));
    }
    stages.record_pressure("latency", func, &analysis.liveness);
    stages.trade_waves(&mut regions, func, analysis, waves);
}

/// A copy of the function in which values are rematerialised, and what is known about it.
struct Rematerialised {
    func: Function,
    liveness: Liveness,
    regions: Regions,
    needed: Pressure,
}

/// The pressure of each region in its present order, and the dependence graph of the one being scheduled.
pub(crate) struct Regions {
    /// A region is measured only once its pressure can matter.
    peaks: Vec<Option<Pressure>>,
    deaths: DeathMarker,
    graph: Graph,
    /// Whether a region with matrix instructions has been scheduled for latency.
    has_matrix: bool,
}

impl Regions {
    pub fn new(func: &Function, model: Model) -> Self {
        let peaks = vec![None; func.blocks.len()];
        Self { peaks, deaths: DeathMarker::default(), graph: Graph::new(func, model), has_matrix: false }
    }

    /// Measures the regions that could exceed `limit` in some order.
    fn measure_unless_within(&mut self, limit: Pressure, func: &mut Function, liveness: &Liveness) {
        for block in func.blocks.keys() {
            if !fits_in_any_order(func, liveness, block, limit) {
                self.measure(func, liveness, block);
            }
        }
    }

    pub fn measure_all(&mut self, func: &mut Function, liveness: &Liveness) {
        for block in func.blocks.keys() {
            self.measure(func, liveness, block);
        }
    }

    fn measure(&mut self, func: &mut Function, liveness: &Liveness, block: Block) {
        self.peaks[block.index()].get_or_insert_with(|| self.deaths.mark(func, liveness, block));
    }

    fn fits(&self, block: Block, limit: Pressure) -> bool {
        self.peaks[block.index()].is_none_or(|peak| peak.fits(limit))
    }

    pub fn peak(&self, block: Block) -> Pressure {
        self.peaks[block.index()].expect("the region has been measured")
    }

    fn highest_peak(&self) -> Pressure {
        Pressure::highest(self.peaks.iter().flatten())
    }

    /// Builds the dependence graph of `block`, with its registers counted.
    pub fn build_graph(&mut self, func: &Function, liveness: &Liveness, block: Block) -> &Graph {
        self.graph.build(func, block);
        self.graph.count_registers(func, liveness, block);
        &self.graph
    }

    /// The one step that changes a region: `block`, whose graph was built last, takes the order of `schedule`.
    pub fn keep(&mut self, schedule: &Schedule, func: &mut Function, block: Block) {
        schedule.apply(&self.graph, &mut func.blocks[block].insts);
        if let Some(peak) = &mut self.peaks[block.index()] {
            *peak = schedule.peak;
        }
    }
}

/// Whether `block` would stay within `limit` even if no value died in it.
fn fits_in_any_order(func: &Function, liveness: &Liveness, block: Block, limit: Pressure) -> bool {
    let data = &func.blocks[block];
    // A longer block is not worth counting.
    if data.insts.len() > (limit[Bank::Scalar] + limit[Bank::Vector]) as usize {
        return false;
    }
    let mut most = liveness.live_in(block).pressure();
    for phi in &data.phis {
        most[phi.def.bank] += 1;
    }
    for inst in &data.insts {
        for def in func.regs(inst.defs()) {
            most[def.bank] += 1;
        }
    }
    most.fits(limit)
}

struct Stages<'a> {
    budget: &'a Budget,
    /// The waves on each SIMD that the strategy wants.
    goal: u32,
    model: Model,
    report: Option<&'a mut Report>,
}

impl Stages<'_> {
    fn remark(&mut self, text: fmt::Arguments) {
        if let Some(report) = &mut self.report {
            report.remarks.push(text.to_string());
        }
    }

    fn record_pressure(&mut self, stage: &'static str, func: &Function, liveness: &Liveness) {
        if let Some(report) = &mut self.report {
            report.profiles.push((stage, liveness.profile(func)));
        }
    }

    /// The registers that a schedule may fill, if so many waves are to fit.
    fn limit(&self, waves: u32) -> Pressure {
        let mut limit = self.budget.registers(waves);
        for (bank, slack) in SLACK {
            limit[bank] = limit[bank].saturating_sub(slack);
        }
        limit
    }

    /// Puts the groups that the kernel asks for in order, whatever that costs.
    fn arrange_groups(&mut self, regions: &mut Regions, func: &mut Function, liveness: &Liveness) {
        for block in func.blocks.keys() {
            for _ in 0..MOST_PIPELINES {
                if !func.blocks[block].insts.iter().any(groups::is_marker) {
                    break;
                }
                let graph = regions.build_graph(func, liveness, block);
                let arranged = groups::propose(graph, &mut func.blocks[block].insts);
                self.remark(format_args!("groups: {block}: arranged, with {}", Registers(arranged.peak)));
                regions.keep(&arranged, func, block);
            }
        }
    }

    /// Keeps the list scheduler's order for `block` if it is faster.
    fn hide_latency(
        &mut self,
        stage: &str,
        regions: &mut Regions,
        func: &mut Function,
        liveness: &Liveness,
        block: Block,
        limit: Pressure,
    ) {
        let insts = &func.blocks[block].insts;
        if insts.len() < SMALLEST_REGION || !insts.iter().any(|inst| self.model.timing(inst).is_slow()) {
            return;
        }
        let graph = &mut regions.graph;
        graph.build(func, block);
        if !graph.has_matrix && graph.cycles == graph.issue_cycles {
            return self.remark(format_args!("{stage}: {block}: not tried: nothing waits"));
        }
        // A remark gives the pressure even where the limit is out of reach.
        let counts_registers = regions.peaks[block.index()].is_some() || self.report.is_some();
        if counts_registers || graph.has_matrix {
            graph.count_registers(func, liveness, block);
        }
        let (before, (proposal, cycles)) = if graph.has_matrix {
            (matrix::cycles(graph, insts), matrix::propose(graph, insts, limit))
        } else {
            (graph.cycles, latency::propose(graph, counts_registers.then_some(limit)))
        };
        regions.has_matrix |= graph.has_matrix;
        let registers = Registers(proposal.peak);
        if cycles < before {
            self.remark(format_args!(
                "{stage}: {block}: kept: {cycles} cycles for {before}, with {registers}"
            ));
            regions.keep(&proposal, func, block);
        } else {
            self.remark(format_args!(
                "{stage}: {block}: reverted: {cycles} cycles are no fewer than {before}"
            ));
        }
    }

    /// Gives up waves if that makes the main matrix loop enough faster. Waves share the issue port and the matrix pipe,
    /// so their throughput is taken to grow as the square root of their number.
    fn trade_waves(
        &mut self,
        regions: &mut Regions,
        func: &mut Function,
        analysis: &Analysis,
        mut waves: u32,
    ) {
        let main_loop =
            if regions.has_matrix { matrix::main_block(func, &analysis.cfg, self.model) } else { None };
        let Some(block) = main_loop else { return };
        let least = waves.saturating_sub(MOST_TRADED).max(self.budget.waves(self.budget.most));
        for fewer in (least..waves).rev() {
            let insts = &func.blocks[block].insts;
            let graph = regions.build_graph(func, &analysis.liveness, block);
            let before = matrix::cycles(graph, insts);
            let pays = |cycles: u32, left: u32| {
                u128::from(cycles).pow(2) * u128::from(waves) < u128::from(before).pow(2) * u128::from(left)
            };
            if !pays(matrix::fewest_cycles(graph, insts), fewer) {
                return;
            }
            let (proposal, cycles) = matrix::propose(graph, insts, self.limit(fewer));
            let left = self.budget.waves(proposal.peak).min(waves);
            let is_better = pays(cycles, left);
            let verdict = if is_better { "kept" } else { "reverted" };
            self.remark(format_args!(
                "trade: {block}: {verdict}: {left} waves of {cycles} cycles for {waves} of {before}"
            ));
            if is_better {
                regions.keep(&proposal, func, block);
                waves = left;
            }
        }
    }

    /// Gives what the kernel needs afterwards. The fullest regions go first, since the others need only
    /// come down to where those end up.
    fn save_registers(
        &mut self,
        stage: &str,
        regions: &mut Regions,
        func: &mut Function,
        liveness: &Liveness,
    ) -> Pressure {
        let mut blocks: Vec<_> = func.blocks.keys().collect();
        blocks.sort_by_key(|&block| Reverse(rank(regions.peak(block))));
        let mut needed = Pressure::default();
        for block in blocks {
            let before = regions.peak(block);
            let enough = self.limit(self.budget.waves(needed).min(self.goal));
            if !before.fits(enough) && func.blocks[block].insts.len() >= SMALLEST_REGION {
                let proposal = lowest_pressure(regions.build_graph(func, liveness, block), before, enough);
                let old = Registers(before);
                let new = Registers(proposal.peak);
                if rank(proposal.peak) < rank(before) {
                    self.remark(format_args!("{stage}: {block}: kept: {new} for {old}"));
                    regions.keep(&proposal, func, block);
                } else {
                    self.remark(format_args!("{stage}: {block}: reverted: {new} are no fewer than {old}"));
                }
            }
            needed = needed.max(regions.peak(block));
        }
        needed
    }

    /// Works on a copy of the kernel, so that rolling everything back is dropping the copy.
    fn rematerialise(
        &mut self,
        func: &Function,
        analysis: &Analysis,
        regions: &Regions,
        needed: Pressure,
    ) -> Option<Rematerialised> {
        let waves = self.budget.waves(needed);
        let vectors = needed[Bank::Vector];
        let spills = vectors > self.budget.most[Bank::Vector];
        if !spills && waves >= self.goal {
            return None;
        }
        let wanted = if spills { waves } else { waves + 1 };
        let excess = vectors.saturating_sub(self.budget.registers(wanted)[Bank::Vector]);
        let fullest =
            func.blocks.keys().max_by_key(|&block| (regions.peak(block)[Bank::Vector], Reverse(block)))?;
        let plan = rematerialise::plan(
            func,
            analysis,
            fullest,
            vectors.saturating_sub(self.limit(wanted)[Bank::Vector]),
        );
        let count = plan.values.len();
        let freed = plan.freed;
        if freed == 0 || excess == 0 || freed < excess && !spills {
            self.remark(format_args!("rematerialise: not tried: it could free {freed} VGPRs in {fullest}, and {wanted} waves need {excess}"));
            return None;
        }

        let mut trial = plan.apply(func);
        let liveness = Liveness::new(&trial, None);
        let mut regions = Regions::new(&trial, self.model);
        regions.measure_all(&mut trial, &liveness);
        let budget = self.budget;
        let gains = |after: Pressure| {
            if spills { after[Bank::Vector] < vectors } else { budget.waves(after) > waves }
        };
        let mut after = regions.highest_peak();
        // The regions have had their turn. Another is worth it only to finish what the plan has begun.
        if after[Bank::Vector] < vectors && !gains(after) {
            after = self.save_registers("rematerialise", &mut regions, &mut trial, &liveness);
        }
        let is_better = gains(after);
        let (verdict, aim) = match (is_better, spills) {
            (true, true) => ("kept", "which spills less"),
            (true, false) => ("kept", "which gains a wave"),
            (false, true) => ("rolled back", "which spills no less"),
            (false, false) => ("rolled back", "which gains no wave"),
        };
        let old = Registers(needed);
        let new = Registers(after);
        self.remark(format_args!(
            "rematerialise: {verdict}: moving {count} values gives {new} for {old}, {aim}"
        ));
        is_better.then_some(Rematerialised { func: trial, liveness, regions, needed: after })
    }
}

/// Tries orders until one fits `enough`. Any but the first must need less than `present`.
fn lowest_pressure(graph: &Graph, present: Pressure, enough: Pressure) -> Schedule {
    let proposer = Proposer::new(graph);
    let mut best = proposer.propose(Demand::SourceOrder, None).expect("there is nothing to beat");
    for demand in [Demand::CriticalPath, Demand::Roots] {
        if best.peak.fits(enough) {
            break;
        }
        let to_beat = std::cmp::min_by_key(best.peak, present, |&peak| rank(peak));
        best = proposer.propose(demand, Some(to_beat)).unwrap_or(best);
    }
    best
}

/// A pressure in words.
struct Registers(Pressure);

impl Display for Registers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} VGPRs", self.0[Bank::Vector])?;
        if self.0[Bank::Accumulator] > 0 {
            write!(out, ", {} AGPRs", self.0[Bank::Accumulator])?;
        }
        write!(out, " and {} SGPRs", self.0[Bank::Scalar])
    }
}
