//! Runs the stages, and decides which of their proposals to keep.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_isa::Target;
use wavelift_mir::{Analysis, Bank, Budget, Function, Liveness, Pressure};

use crate::frugal::{self, Demand};
use crate::graph::Graph;
use crate::schedule::Schedule;
use crate::timing::Model;
use crate::{latency, rematerialise};

/// Registers that the scheduler leaves alone, because gaps between tuples waste a few.
const SLACK: [(Bank, u32); 2] = [(Bank::Scalar, 12), (Bank::Vector, 4)];

/// With fewer instructions than this, the branch among them, order makes no difference.
const SMALLEST_REGION: usize = 4;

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
    stages.plot("select", func, &analysis.liveness);
    stages.remark(format_args!("aiming at {goal} waves, which leave {}", Registers(budget.registers(goal))));

    let mut regions = Regions::new(func, &analysis.liveness, stages.model);
    let room = stages.room(goal);
    let (roomy, crowded): (Vec<_>, Vec<_>) =
        func.blocks.keys().partition(|&block| regions.peak(block).fits(room));
    for &block in &roomy {
        stages.hide_latency("clustered", &mut regions, func, &analysis.liveness, block, room);
    }
    stages.plot("clustered", func, &analysis.liveness);
    if crowded.is_empty() {
        return;
    }

    let mut needed = stages.save_registers("unclustered", &mut regions, func, &analysis.liveness);
    stages.plot("unclustered", func, &analysis.liveness);
    if let Some(better) = stages.rematerialise(func, analysis, &regions, needed) {
        (*func, analysis.liveness, regions, needed) = better;
        stages.plot("rematerialise", func, &analysis.liveness);
    }

    let waves = budget.waves(needed).min(goal);
    stages.remark(format_args!("settled for {waves} waves, with {}", Registers(needed)));
    let also_roomy = if waves < goal { &roomy[..] } else { &[] };
    for &block in crowded.iter().chain(also_roomy) {
        stages.hide_latency("latency", &mut regions, func, &analysis.liveness, block, stages.room(waves));
    }
    stages.plot("latency", func, &analysis.liveness);
}

/// The pressure of each region in its present order, and the graph of the one in hand.
pub(crate) struct Regions {
    peaks: Vec<Pressure>,
    graph: Graph,
}

impl Regions {
    pub fn new(func: &mut Function, liveness: &Liveness, model: Model) -> Self {
        Self { peaks: liveness.mark_deaths(func), graph: Graph::new(func, model) }
    }

    pub fn peak(&self, block: Block) -> Pressure {
        self.peaks[block.index()]
    }

    /// Takes `block` in hand.
    pub fn open(&mut self, func: &Function, liveness: &Liveness, block: Block) -> &Graph {
        self.graph.build(func, liveness, block);
        &self.graph
    }

    /// The one step that changes a region: the block in hand takes the order of `schedule`.
    pub fn keep(&mut self, schedule: &Schedule, func: &mut Function, block: Block) {
        schedule.apply(&self.graph, &mut func.blocks[block].insts);
        self.peaks[block.index()] = schedule.peak;
    }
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

    fn plot(&mut self, stage: &'static str, func: &Function, liveness: &Liveness) {
        if let Some(report) = &mut self.report {
            report.profiles.push((stage, liveness.profile(func)));
        }
    }

    /// The registers that a schedule may fill, if so many waves are to fit.
    fn room(&self, waves: u32) -> Pressure {
        let mut room = self.budget.registers(waves);
        SLACK.into_iter().for_each(|(bank, slack)| room[bank] = room[bank].saturating_sub(slack));
        room
    }

    fn hide_latency(
        &mut self,
        stage: &str,
        regions: &mut Regions,
        func: &mut Function,
        liveness: &Liveness,
        block: Block,
        room: Pressure,
    ) {
        let insts = &func.blocks[block].insts;
        if insts.len() < SMALLEST_REGION || !insts.iter().any(|inst| self.model.timing(inst).is_slow()) {
            return;
        }
        let graph = regions.open(func, liveness, block);
        let before = graph.cycles;
        let proposal = latency::propose(graph, room);
        let cycles = proposal.cycles;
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
            let enough = self.room(self.budget.waves(needed).min(self.goal));
            if !before.fits(enough) && func.blocks[block].insts.len() >= SMALLEST_REGION {
                let proposal = most_frugal(regions.open(func, liveness, block), enough);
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
    ) -> Option<(Function, Liveness, Regions, Pressure)> {
        let waves = self.budget.waves(needed);
        let vectors = needed[Bank::Vector];
        let spills = vectors > self.budget.most[Bank::Vector];
        let wanted = if spills { waves } else { Some(waves + 1).filter(|&more| more <= self.goal)? };
        let excess = vectors.saturating_sub(self.budget.registers(wanted)[Bank::Vector]);
        let fullest =
            func.blocks.keys().max_by_key(|&block| (regions.peak(block)[Bank::Vector], Reverse(block)))?;
        let plan = rematerialise::plan(
            func,
            analysis,
            fullest,
            vectors.saturating_sub(self.room(wanted)[Bank::Vector]),
        );
        let count = plan.values.len();
        let freed = plan.freed;
        if freed == 0 || excess == 0 || freed < excess && !spills {
            self.remark(format_args!("rematerialise: not tried: it could free {freed} VGPRs in {fullest}, and {wanted} waves need {excess}"));
            return None;
        }

        let mut trial = plan.carry_out(func);
        let liveness = Liveness::new(&trial, None);
        let mut regions = Regions::new(&mut trial, &liveness, self.model);
        let after = self.save_registers("rematerialise", &mut regions, &mut trial, &liveness);
        let is_better = if spills { after[Bank::Vector] < vectors } else { self.budget.waves(after) > waves };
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
        is_better.then_some((trial, liveness, regions, after))
    }
}

/// Vector registers decide occupancy, so scalar ones only break ties.
fn rank(peak: Pressure) -> (u32, u32, u32) {
    (peak[Bank::Vector].max(peak[Bank::Accumulator]), peak[Bank::Vector], peak[Bank::Scalar])
}

/// Tries orders until one fits `enough`.
fn most_frugal(graph: &Graph, enough: Pressure) -> Schedule {
    let mut best = frugal::propose(graph, Demand::Progress);
    for demand in [Demand::Abreast, Demand::Outcomes] {
        if best.peak.fits(enough) {
            break;
        }
        best = std::cmp::min_by_key(best, frugal::propose(graph, demand), |schedule| rank(schedule.peak));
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
