//! R600's packetizer: a list scheduler that fills one bundle at a time.
//!
//! Needs structured code without phis. Afterwards every ALU instruction has its bundle, slot and swizzle,
//! every register its channel, and whatever can be read from PV or PS is. Fetches and stores go between
//! bundles, where they end the clause, so they gather until the ALU has run out of work.

mod bundle;
mod fill;
mod ports;
mod pressure;

use std::cmp::Reverse;

use cranelift_entity::PrimaryMap;
use wavelift_isa::r600::{AluOp, Channel, Chip, Slots};
use wavelift_mir::r600::{Function, Home, Inst, Op};
use wavelift_mir::{LiveSet, Liveness, VReg};
use wavelift_sched::r600::Graph;

use crate::dfa::{Dfa, State};
use bundle::{Automaton, WIDEST};
use fill::Clause;
use pressure::Pressure;

/// The automaton that forms the bundles of `chip`.
pub fn automaton(chip: &Chip) -> Dfa<'static> {
    Automaton::of(chip).dfa
}

/// How far the packetizer may stray from the order of the source, which tends to need the fewest registers.
#[derive(Clone, Copy, Debug)]
pub struct Freedom {
    /// How far past the oldest waiting instruction it looks.
    window: u32,
    /// How far, for one that takes a register when they are short.
    near: u32,
    /// How many registers of a channel a block may add before they count as short.
    spare: u32,
}

impl Freedom {
    /// What to try, until the registers suffice.
    pub const ATTEMPTS: [Self; 3] = [
        Self { window: 512, near: 24, spare: 24 },
        Self { window: 64, near: 8, spare: 0 },
        Self { window: 1, near: 1, spare: 0 },
    ];
}

/// Forms the bundles of every block, for a kernel that may have so many GPRs.
pub fn packetize(func: &mut Function, liveness: &Liveness, freedom: Freedom, gprs: u8, chip: &Chip) {
    let order: Vec<_> = func.laid_out().collect();
    let mut packer = Packer {
        chip,
        freedom,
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
        horizon: 0,
        cycle: 0,
        crowded_from: 0,
        forwards: true,
        clause: Clause::default(),
    };
    for block in order {
        let data = &mut func.blocks[block];
        packer.insts = std::mem::take(&mut data.insts);
        packer.forwards = !data.is_predicable;
        data.insts = packer.pack(liveness.live_in(block), liveness.live_out(block));
    }
}

/// What the packetizer keeps for each instruction.
#[derive(Clone, Copy)]
struct Progress {
    /// How many of those that it follows have not issued. Lying past the horizon counts as one.
    awaited: u32,
    /// The first cycle in which it may issue.
    earliest: u32,
    issued: bool,
}

/// Of the instructions that could issue, the least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    rank: Rank,
    height: Reverse<u32>,
    node: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// It takes a bundle whenever it goes, and meanwhile more of the others become ready.
    Whole,
    /// It has only one slot to go to, which should not be left empty.
    Narrow,
    Ordinary,
    /// The test of a branch.
    Last,
}

struct Packer<'a> {
    chip: &'a Chip,
    freedom: Freedom,
    gprs: u8,
    regs: &'a mut PrimaryMap<VReg, Home>,
    graph: Graph,
    pressure: Pressure,
    /// The block as it was, and as it becomes.
    insts: Vec<Inst>,
    packed: Vec<Inst>,
    progress: Vec<Progress>,
    /// The ALU instructions that await nothing, sorted, and those that have yet to be sorted in.
    ready: Vec<Candidate>,
    released: Vec<Candidate>,
    /// The fetches, stores and fences that await nothing.
    accesses: Vec<u32>,
    /// The first instruction that has not issued, and the first that is too far from it.
    oldest: u32,
    horizon: u32,
    /// The number of the bundle being filled.
    cycle: u32,
    /// The pressure in a channel from which registers are short.
    crowded_from: u32,
    /// Whether PV and PS may be used.
    forwards: bool,
    clause: Clause,
}

impl Packer<'_> {
    fn pack(&mut self, live_in: LiveSet, live_out: LiveSet) -> Vec<Inst> {
        self.graph.build(&self.insts);
        self.progress.clear();
        let nodes = self.graph.nodes.iter();
        self.progress.extend(nodes.map(|node| Progress {
            awaited: node.preds + 1,
            earliest: 0,
            issued: false,
        }));
        live_out.iter().for_each(|reg| self.pressure.expect(reg));
        self.insts.iter().for_each(|inst| inst.for_each_use(|reg| self.pressure.expect(reg)));
        live_in.iter().for_each(|reg| self.define(reg));
        let most = u32::from(self.gprs) * 3 / 4;
        self.crowded_from = most.min(self.pressure.in_channel(None) + self.freedom.spare);
        self.oldest = 0;
        self.horizon = 0;
        self.cycle = 0;
        self.clause = Clause::default();
        self.packed.reserve(self.insts.len());

        while self.advance_horizon() || self.clause.owes_pop() {
            let wants_memory = self.wants_memory();
            let owes_pop = self.clause.owes_pop();
            if wants_memory && !owes_pop || !self.fill_bundle(wants_memory) {
                self.issue_accesses();
            }
        }
        live_out.iter().for_each(|reg| self.pressure.read(reg));
        self.insts.clear();
        std::mem::replace(&mut self.packed, std::mem::take(&mut self.insts))
    }

    /// Moves the window on, and tells whether anything is left to issue.
    fn advance_horizon(&mut self) -> bool {
        let count = self.insts.len() as u32;
        while self.oldest < count && self.progress[self.oldest as usize].issued {
            self.oldest += 1;
        }
        while self.horizon < count.min(self.oldest + self.freedom.window) {
            self.release(self.horizon, 0);
            self.horizon += 1;
        }
        for candidate in self.released.drain(..) {
            let place = self.ready.partition_point(|other| *other < candidate);
            self.ready.insert(place, candidate);
        }
        self.oldest < count
    }

    /// One thing that `node` awaited has happened, and lets it issue from `cycle` on.
    fn release(&mut self, node: u32, cycle: u32) {
        let progress = &mut self.progress[node as usize];
        progress.earliest = progress.earliest.max(cycle);
        progress.awaited -= 1;
        if progress.awaited == 0 {
            self.enqueue(node);
        }
    }

    fn enqueue(&mut self, node: u32) {
        let inst = &self.insts[node as usize];
        let Some(op) = inst.alu_op() else { return self.accesses.push(node) };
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
        self.pressure.in_channel(channel) < self.crowded_from
            || node < self.oldest + self.freedom.near
            || self.pressure.is_neutral(&self.insts[node as usize])
    }

    /// Whether it is time to end the clause for the sake of an access that something waits for.
    fn wants_memory(&self) -> bool {
        let heights = self.accesses.iter().filter(|&&node| self.can_afford(node, None)).map(|&node| {
            let holds_window_back = node == self.oldest && (self.horizon as usize) < self.insts.len();
            self.graph.nodes[node as usize].height.max(holds_window_back.into())
        });
        let Some(height @ 1..) = heights.max() else { return false };
        self.ready.len() < WIDEST || self.ready.iter().all(|candidate| candidate.height.0 < height)
    }

    /// Issues every fetch and store that can go, and those that can then. Fetches come first, to share a clause.
    fn issue_accesses(&mut self) {
        loop {
            let urgency = |node: u32| (!matches!(self.insts[node as usize].op, Op::Fetch { .. }), node);
            let affordable =
                self.accesses.iter().enumerate().filter(|&(_, &node)| self.can_afford(node, None));
            let Some((place, _)) = affordable.min_by_key(|&(_, &node)| urgency(node)) else { return };
            let node = self.accesses.swap_remove(place);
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
fn demand(inst: &Inst, op: AluOp, regs: &PrimaryMap<VReg, Home>, chip: &Chip) -> bundle::Demand {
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
    let step = |state: &mut State, inst: &Inst| {
        let class = automaton.class(demand(inst, inst.alu_op()?, &func.regs, chip));
        *state = automaton.dfa.step(*state, class)?;
        Some(*state)
    };
    bundle.iter().scan(State::EMPTY, step).collect()
}
