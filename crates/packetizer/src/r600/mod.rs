//! R600's packetizer: a top-down list scheduler that fills one VLIW bundle at a time. It does the work of LLVM's
//! `R600MachineScheduler` and `R600Packetizer` together.
//!
//! Each block's dependence graph gives the instructions that are *ready*. They are offered to the current bundle
//! by priority, which is mostly their *height*: the length of the critical path from them to the block's end.
//! `fill` makes the offers, `bundle` and `ports` say what fits, and `pressure` holds back what would need too many
//! registers. Only a window of instructions past the oldest unissued one is considered.
//!
//! Needs structured code without phis. Afterwards every ALU instruction has its bundle, slot and bank swizzle, and
//! every register its channel. A result of the previous bundle is read from `PV` or `PS` where it can be. Fetches and
//! stores go between bundles, where they end the clause, so they gather until the ALU has run out of work.

mod bundle;
mod fill;
mod ports;
mod pressure;

use std::cmp::Reverse;

use cranelift_entity::PrimaryMap;
use wavelift_isa::r600::{AluOp, Channel, Chip, Slots};
use wavelift_mir::r600::{Function, Inst, Location, Op};
use wavelift_mir::{LiveSet, Liveness, VReg};
use wavelift_sched::r600::Graph;

use crate::dfa::{Dfa, State};
use bundle::{Automaton, MAX_SLOTS};
use fill::{Clause, ClauseEnd};
use pressure::Pressure;

/// The automaton that forms the bundles of `chip`.
pub fn automaton(chip: &Chip) -> Dfa<'static> {
    Automaton::of(chip).dfa
}

/// How far the packetizer may stray from the order of the source, which tends to need the fewest registers.
#[derive(Clone, Copy, Debug)]
pub struct SchedulingLimits {
    /// How many instructions, from the oldest unissued one, it considers.
    window: u32,
    /// The smaller window for an instruction that takes a register while pressure is high.
    near: u32,
    /// How many registers of a channel a block may add before pressure counts as high.
    spare: u32,
}

impl SchedulingLimits {
    /// What to try, until the registers suffice.
    pub const ATTEMPTS: [Self; 3] = [
        Self { window: 512, near: 24, spare: 24 },
        Self { window: 64, near: 8, spare: 0 },
        Self { window: 1, near: 1, spare: 0 },
    ];
}

/// Forms the bundles of every block, for a kernel that may have so many GPRs.
pub fn packetize(func: &mut Function, liveness: &Liveness, limits: SchedulingLimits, gprs: u8, chip: &Chip) {
    let order: Vec<_> = func.laid_out().collect();
    let mut packetizer = Packetizer {
        chip,
        limits,
        gprs,
        graph: Graph::new(func.regs.len()),
        pressure: Pressure::new(func.regs.len(), func.frame),
        regs: &mut func.regs,
        insts: Vec::new(),
        packed: Vec::new(),
        progress: Vec::new(),
        ready: Vec::new(),
        released: Vec::new(),
        accesses: Vec::new(),
        oldest: 0,
        window_end: 0,
        cycle: 0,
        pressure_limit: 0,
        forwards: true,
        clause: Clause::default(),
    };
    for block in order {
        let data = &mut func.blocks[block];
        packetizer.insts = std::mem::take(&mut data.insts);
        packetizer.forwards = !data.is_predicable;
        data.insts = packetizer.pack(liveness.live_in(block), liveness.live_out(block));
    }
}

/// What the packetizer keeps for each instruction.
#[derive(Clone, Copy)]
struct Progress {
    /// How many of its predecessors in the dependence graph have not issued. Lying past the window counts as one.
    unissued_preds: u32,
    /// The first cycle in which it may issue.
    earliest: u32,
    issued: bool,
}

/// An entry of the ready list. The order is its priority: the least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    rank: Rank,
    height: Reverse<u32>,
    node: u32,
}

/// What counts for more than height, most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// It takes a bundle whenever it goes, and meanwhile more of the others become ready.
    Whole,
    /// It has only one slot to go to, which should not be left empty.
    Narrow,
    Ordinary,
    /// The test of a branch, which must be in the block's last bundle.
    Last,
}

struct Packetizer<'a> {
    chip: &'a Chip,
    limits: SchedulingLimits,
    gprs: u8,
    regs: &'a mut PrimaryMap<VReg, Location>,
    graph: Graph,
    pressure: Pressure,
    /// The block as it was, and as it becomes.
    insts: Vec<Inst>,
    packed: Vec<Inst>,
    progress: Vec<Progress>,
    /// The ready list of ALU instructions, sorted, and those that have yet to be sorted in.
    ready: Vec<Candidate>,
    released: Vec<Candidate>,
    /// The fetches, stores and fences that are ready.
    accesses: Vec<u32>,
    /// The window: the first instruction that has not issued, and the first that is too far from it.
    oldest: u32,
    window_end: u32,
    /// The number of the bundle being filled.
    cycle: u32,
    /// The number of live registers in a channel from which pressure is high.
    pressure_limit: u32,
    /// Whether PV and PS may be used.
    forwards: bool,
    clause: Clause,
}

impl Packetizer<'_> {
    /// Schedules the block in `insts`, and returns its new instructions.
    fn pack(&mut self, live_in: LiveSet, live_out: LiveSet) -> Vec<Inst> {
        self.graph.build(&self.insts);
        self.progress.clear();
        let nodes = self.graph.nodes.iter();
        self.progress.extend(nodes.map(|node| Progress {
            unissued_preds: node.preds + 1,
            earliest: 0,
            issued: false,
        }));
        for reg in live_out.iter() {
            self.pressure.expect(reg);
        }
        for inst in &self.insts {
            inst.for_each_use(|reg| self.pressure.expect(reg));
        }
        for reg in live_in.iter() {
            self.define(reg);
        }
        let most = u32::from(self.gprs) * 3 / 4;
        self.pressure_limit = most.min(self.pressure.in_channel(None) + self.limits.spare);
        self.oldest = 0;
        self.window_end = 0;
        self.cycle = 0;
        self.clause = Clause::default();
        self.packed.reserve(self.insts.len());

        while self.advance_window() || self.clause.owes_pop() {
            let end = if self.wants_memory() { ClauseEnd::Now } else { ClauseEnd::Later };
            if end == ClauseEnd::Now && !self.clause.owes_pop() {
                self.issue_accesses();
                continue;
            }
            let made_progress = self.fill_bundle(end);
            if !made_progress {
                self.issue_accesses();
            }
        }
        for reg in live_out.iter() {
            self.pressure.read(reg);
        }
        // The block's old buffer serves the next block.
        self.insts.clear();
        std::mem::swap(&mut self.packed, &mut self.insts);
        std::mem::take(&mut self.insts)
    }

    /// Moves the window on, and tells whether anything is left to issue.
    fn advance_window(&mut self) -> bool {
        let count = self.insts.len() as u32;
        while self.oldest < count && self.progress[self.oldest as usize].issued {
            self.oldest += 1;
        }
        while self.window_end < count.min(self.oldest + self.limits.window) {
            self.release(self.window_end, 0);
            self.window_end += 1;
        }
        for candidate in self.released.drain(..) {
            let position = self.ready.partition_point(|other| *other < candidate);
            self.ready.insert(position, candidate);
        }
        self.oldest < count
    }

    /// Satisfies one dependence of `node`, which lets it issue from `cycle` on.
    fn release(&mut self, node: u32, cycle: u32) {
        let progress = &mut self.progress[node as usize];
        progress.earliest = progress.earliest.max(cycle);
        progress.unissued_preds -= 1;
        if progress.unissued_preds == 0 {
            self.enqueue(node);
        }
    }

    /// Makes `node` ready.
    fn enqueue(&mut self, node: u32) {
        let inst = &self.insts[node as usize];
        let Some(op) = inst.alu_op() else {
            self.accesses.push(node);
            return;
        };
        let demand = self.demand(inst, op);
        let rank = match demand.slots {
            _ if op.is_pred_set() => Rank::Last,
            Slots::Four | Slots::Three | Slots::Disputed => Rank::Whole,
            Slots::Trans | Slots::First => Rank::Narrow,
            _ => Rank::Ordinary,
        };
        self.released.push(Candidate { rank, height: Reverse(self.graph.nodes[node as usize].height), node });
    }

    /// Marks `node` as issued in the current cycle.
    fn issue(&mut self, node: u32) {
        self.progress[node as usize].issued = true;
        self.insts[node as usize].for_each_use(|reg| self.pressure.read(reg));
        let mut next = self.graph.first_edge(node as usize);
        while let Some(edge) = next {
            self.release(edge.to, self.cycle + edge.latency);
            next = self.graph.next_edge(edge);
        }
    }

    /// Counts `reg` as live, in the emptiest channel if it has none yet.
    fn define(&mut self, reg: VReg) {
        let channel = *self.regs[reg].channel.get_or_insert_with(|| self.pressure.preferred_channels()[0]);
        self.pressure.define(reg, channel);
    }

    /// Whether there are registers to spare for `node`, which writes `channel`.
    fn can_afford(&self, node: u32, channel: Option<Channel>) -> bool {
        self.pressure.in_channel(channel) < self.pressure_limit
            || node < self.oldest + self.limits.near
            || self.pressure.is_neutral(&self.insts[node as usize])
    }

    /// Whether it is time to end the clause for the sake of an access that something waits for.
    fn wants_memory(&self) -> bool {
        let heights = self.accesses.iter().filter(|&&node| self.can_afford(node, None)).map(|&node| {
            let holds_window_back = node == self.oldest && (self.window_end as usize) < self.insts.len();
            self.graph.nodes[node as usize].height.max(holds_window_back.into())
        });
        let Some(height @ 1..) = heights.max() else { return false };
        self.ready.len() < MAX_SLOTS || self.ready.iter().all(|candidate| candidate.height.0 < height)
    }

    /// Issues every fetch and store that can go, and those that can then. Fetches come first, to share a clause.
    fn issue_accesses(&mut self) {
        loop {
            let is_fetch = |node: u32| matches!(self.insts[node as usize].op, Op::Fetch { .. });
            let urgency = |node: u32| (Reverse(is_fetch(node)), node);
            let affordable =
                self.accesses.iter().enumerate().filter(|&(_, &node)| self.can_afford(node, None));
            let Some((position, _)) = affordable.min_by_key(|&(_, &node)| urgency(node)) else { return };
            let node = self.accesses.swap_remove(position);
            let inst = self.insts[node as usize];
            self.issue(node);
            inst.for_each_def(|reg| self.define(reg));
            self.packed.push(inst);
            self.clause = Clause::default();
        }
    }

    fn demand(&self, inst: &Inst, op: AluOp) -> bundle::Demand {
        demand(inst, op, self.regs, self.chip)
    }
}

/// What `inst`, whose operation is `op`, asks of the slots.
fn demand(inst: &Inst, op: AluOp, regs: &PrimaryMap<VReg, Location>, chip: &Chip) -> bundle::Demand {
    let written = || inst.def.expand().and_then(|def| regs[def].channel);
    let (slots, channel) = match inst.op {
        Op::Alu(AluOp::GroupBarrier) => (Slots::Disputed, Some(Channel::X)),
        Op::Alu(AluOp::MovaInt) => (Slots::First, Some(Channel::X)),
        Op::Alu(op) if op.is_lds() => (Slots::First, Some(Channel::X)),
        Op::Pop => (Slots::Vector, written()),
        Op::WriteFrame(gpr) => (Slots::Any, Some(gpr.channel)),
        _ => (op.slots(chip), written()),
    };
    bundle::Demand { slots, channel }
}

/// The automaton's state after each instruction of a finished bundle of `func`, for showing it.
pub fn replay(func: &Function, bundle: &[Inst], chip: &Chip) -> Vec<State> {
    let automaton = Automaton::of(chip);
    let mut states = Vec::new();
    let mut state = State::EMPTY;
    for inst in bundle {
        let Some(op) = inst.alu_op() else { break };
        let class = automaton.class(demand(inst, op, &func.regs, chip));
        let Some(next) = automaton.dfa.step(state, class) else { break };
        state = next;
        states.push(state);
    }
    states
}
