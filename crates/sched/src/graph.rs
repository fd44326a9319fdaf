//! The dependence graph of one block. LLVM's counterpart is `ScheduleDAGInstrs`.
//!
//! A node is one instruction, or a run that must stay together: one that passes a value through SCC, of which there
//! is only one, or two loads into the halves of one register. An edge is a true dependence, along which a value
//! flows, or only keeps two nodes in order. Nodes are numbered in the block's present order, and every edge points
//! forwards.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_ir::Block;
use wavelift_isa::{Flags, Info};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Function, Inst, LiveSet, Liveness, Op, Order, Pressure, Reg, VReg};

use crate::hints;
use crate::memory::MemoryOrder;
use crate::timing::{Model, Timing};

/// A node's number.
pub type NodeId = u32;

/// A change in the number of live registers of each bank.
pub type Growth = [i16; Bank::ALL.len()];

const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Node {
    /// Its instructions, in the block.
    pub insts: Range<u32>,
    pub timing: Timing,
    /// How many live registers it creates in each bank.
    pub defined: Growth,
    /// What it adds to each bank in the present order: those that it defines, less what it is the last to read.
    pub growth: Growth,
    /// When its results are there, in the present order.
    done: u32,
    preds: Range<u32>,
    succs: Range<u32>,
    reads: Range<u32>,
}

/// One end of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub node: NodeId,
    /// Whether a value flows along the edge, so that the later node must wait for it.
    pub carries_value: bool,
}

/// A register that the block reads or defines.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub bank: Bank,
    /// The node that defines it, unless it is live on entry.
    pub def: Option<NodeId>,
    /// How many nodes read it, and one more if it is live at the end.
    pub readers: u32,
    /// Its last entry in the graph's list of reads.
    last_read: u32,
    /// Whether the block's branch reads it.
    is_read_by_branch: bool,
}

#[derive(Clone, Copy)]
struct Read {
    value: u32,
    node: NodeId,
    previous: u32,
}

/// The graph. One is kept for a whole kernel, so that its memory is allocated once.
pub struct Graph {
    pub model: Model,
    /// What is live before the first node.
    pub live_in: Pressure,
    /// How long the present order takes.
    pub cycles: u32,
    /// Whether some node is a matrix instruction.
    pub has_matrix: bool,
    /// When its next node could issue.
    now: u32,
    pub nodes: Vec<Node>,
    pub values: Vec<Value>,
    /// The block's instructions that may move; inputs before them and the branch after them may not.
    pub movable: Range<usize>,
    pred_edges: Vec<Edge>,
    succ_edges: Vec<Edge>,
    reads: Vec<Read>,
    value_of: Vec<u32>,
    value_regs: Vec<VReg>,
    /// For each input of a phi, the phi.
    feeds_phi: Vec<Option<VReg>>,
    memory: MemoryOrder,
    /// The latest node that nothing may cross.
    last_barrier: Option<NodeId>,
    /// What the block's scheduling barriers hold back, once it has had one.
    hints: Option<hints::Barriers>,
}

impl Graph {
    pub fn new(func: &Function, model: Model) -> Self {
        let mut feeds_phi = vec![None; func.banks.len()];
        for phi in func.blocks.values().flat_map(|data| &data.phis) {
            for input in phi.inputs.iter().filter_map(|input| input.reg()) {
                feeds_phi[input.id.index()] = Some(phi.def.id);
            }
        }
        Self {
            model,
            live_in: Pressure::default(),
            cycles: 0,
            has_matrix: false,
            now: 0,
            nodes: Vec::new(),
            values: Vec::new(),
            movable: 0..0,
            pred_edges: Vec::new(),
            succ_edges: Vec::new(),
            reads: Vec::new(),
            value_of: vec![NONE; func.banks.len()],
            value_regs: Vec::new(),
            feeds_phi,
            memory: MemoryOrder::default(),
            last_barrier: None,
            hints: None,
        }
    }

    pub fn preds(&self, node: NodeId) -> &[Edge] {
        let edges = &self.nodes[node as usize].preds;
        &self.pred_edges[edges.start as usize..edges.end as usize]
    }

    pub fn succs(&self, node: NodeId) -> &[Edge] {
        let edges = &self.nodes[node as usize].succs;
        &self.succ_edges[edges.start as usize..edges.end as usize]
    }

    /// The values that `node` reads, each once.
    pub fn reads(&self, node: NodeId) -> impl Iterator<Item = usize> {
        let reads = &self.nodes[node as usize].reads;
        self.reads[reads.start as usize..reads.end as usize].iter().map(|read| read.value as usize)
    }

    /// The last node that reads `value`.
    pub fn last_reader(&self, value: usize) -> NodeId {
        self.reads[self.values[value].last_read as usize].node
    }

    /// Builds the dependence graph of `block`.
    pub fn build(&mut self, func: &Function, liveness: &Liveness, block: Block) {
        let phis = &func.blocks[block].phis;
        let insts = &func.blocks[block].insts;
        for reg in self.value_regs.drain(..) {
            self.value_of[reg.index()] = NONE;
        }
        self.nodes.clear();
        self.values.clear();
        self.pred_edges.clear();
        self.reads.clear();
        self.memory.clear();
        self.last_barrier = None;
        self.hints = None;
        self.cycles = 0;
        self.has_matrix = false;
        self.now = 0;
        self.reserve(insts.len());

        let first = insts.iter().take_while(|inst| inst.op == Op::Input).count();
        let inputs = insts[..first].iter().flat_map(|inst| func.regs(inst.defs()));
        self.live_in = liveness.live_in(block).pressure();
        for reg in inputs.chain(phis.iter().map(|phi| phi.def)) {
            self.live_in[reg.bank] += 1;
        }

        let runs = runs_of(func, insts, first);
        let (exit, runs) = runs.split_last().expect("a block ends in a branch");
        self.movable = first..exit.start as usize;
        for run in runs {
            self.add_node(func, insts, run.clone());
        }
        let read_by_exit = insts[self.movable.end..].iter().flat_map(|inst| func.regs(inst.srcs()));
        for reg in read_by_exit {
            if let Some(value) = self.values.get_mut(self.value_of[reg.id.index()] as usize) {
                value.is_read_by_branch = true;
            }
        }
        self.count_growth(liveness.live_out(block));
        self.find_successors();
    }

    /// Works out what each node adds to the pressure, in the present order.
    fn count_growth(&mut self, live_out: LiveSet) {
        for (value, &reg) in self.values.iter_mut().zip(&self.value_regs) {
            let bank = value.bank as usize;
            if value.is_read_by_branch || live_out.contains(reg) {
                value.readers += 1;
            } else if let Some(last) = self.reads.get(value.last_read as usize) {
                self.nodes[last.node as usize].growth[bank] -= 1;
            }
            if value.readers > 0
                && let Some(def) = value.def
            {
                let node = &mut self.nodes[def as usize];
                node.defined[bank] += 1;
                node.growth[bank] += 1;
            }
        }
    }

    /// Saves growing the lists step by step: an instruction has about one result and two sources.
    fn reserve(&mut self, insts: usize) {
        self.nodes.reserve(insts);
        self.values.reserve(2 * insts);
        self.value_regs.reserve(2 * insts);
        self.pred_edges.reserve(3 * insts);
        self.reads.reserve(3 * insts);
    }

    fn add_node(&mut self, func: &Function, insts: &[Inst], run: Range<u32>) {
        let node = self.nodes.len() as NodeId;
        let first_pred = self.pred_edges.len() as u32;
        let first_read = self.reads.len() as u32;
        let mut timing = Timing::default();
        let mut meets_barrier =
            self.last_barrier.is_some() || self.hints.is_some() || !func.signatures.is_empty();
        for inst in &insts[run.start as usize..run.end as usize] {
            timing = timing.then(self.model.timing(inst));
            meets_barrier |= inst.order == Order::Barrier || matches!(inst.note, Note::SchedBarrier(_));
            let (defs, srcs) = func.operands(inst);
            // The other half of such a load's register need not have arrived.
            let awaited = srcs.len() - if completes_load(inst) { inst.tied_source().len() } else { 0 };
            for (index, src) in srcs.iter().enumerate() {
                if let Some(src) = src.reg() {
                    self.add_read(node, src, index < awaited);
                }
            }
            for def in defs.iter().filter_map(|word| word.reg()) {
                let value = self.value(def.id, def.bank);
                self.values[value].def = Some(node);
                self.follow_readers_of_phi(node, def.id);
            }
            self.memory.add(func, inst, node, |earlier| {
                if earlier != node {
                    self.pred_edges.push(Edge { node: earlier, carries_value: false });
                }
            });
        }
        if meets_barrier {
            self.add_barrier_edges(func, &insts[run.start as usize..run.end as usize], node);
            self.add_hint_edges(insts, run.clone());
        }
        let preds = first_pred..self.pred_edges.len() as u32;
        let reads = first_read..self.reads.len() as u32;
        let done = self.now.saturating_add(timing.latency);
        self.now = self.now.saturating_add(timing.issue);
        self.cycles = self.cycles.max(if timing.is_load { done.max(self.now) } else { self.now });
        self.has_matrix |= timing.is_matrix;
        self.nodes.push(Node {
            insts: run,
            timing,
            defined: Growth::default(),
            growth: Growth::default(),
            done,
            preds,
            succs: 0..0,
            reads,
        });
    }

    /// Nothing crosses a barrier. Nor an instruction that clobbers registers, as nothing crosses a call in LLVM. A value that
    /// came to live across it might have to be spilled.
    #[cold]
    fn add_barrier_edges(&mut self, func: &Function, insts: &[Inst], node: NodeId) {
        let ordering = |node| Edge { node, carries_value: false };
        if insts.iter().any(|inst| inst.order == Order::Barrier || func.has_clobbers(inst)) {
            self.pred_edges.extend((self.last_barrier.unwrap_or(0)..node).map(ordering));
            self.last_barrier = Some(node);
        } else {
            self.pred_edges.extend(self.last_barrier.map(ordering));
        }
    }

    /// Keeps the instructions `run`, which make the next node, on their side of each scheduling barrier that holds them.
    #[cold]
    fn add_hint_edges(&mut self, insts: &[Inst], run: Range<u32>) {
        let follow = |node| self.pred_edges.push(Edge { node, carries_value: false });
        if let Note::SchedBarrier(may_cross) = insts[run.start as usize].note {
            self.hints.get_or_insert_default().add_barrier(may_cross, &self.nodes, insts, follow);
        } else if let Some(barrier) = self.hints.as_ref().and_then(|hints| hints.holding(&run, insts)) {
            self.pred_edges.push(Edge { node: barrier, carries_value: false });
        }
    }

    /// The index of `reg` among the block's values, to which it is added if it is new.
    fn value(&mut self, reg: VReg, bank: Bank) -> usize {
        if self.value_of[reg.index()] == NONE {
            self.value_of[reg.index()] = self.values.len() as u32;
            self.values.push(Value {
                bank,
                def: None,
                readers: 0,
                last_read: NONE,
                is_read_by_branch: false,
            });
            self.value_regs.push(reg);
        }
        self.value_of[reg.index()] as usize
    }

    fn add_read(&mut self, node: NodeId, reg: Reg, is_awaited: bool) {
        let index = self.value(reg.id, reg.bank);
        let value = &mut self.values[index];
        let read_already = self.reads.get(value.last_read as usize).is_some_and(|read| read.node == node);
        if read_already || value.def == Some(node) {
            return;
        }
        value.readers += 1;
        let previous = std::mem::replace(&mut value.last_read, self.reads.len() as u32);
        self.reads.push(Read { value: index as u32, node, previous });
        if let Some(def) = value.def {
            self.pred_edges.push(Edge { node: def, carries_value: is_awaited });
            if is_awaited {
                self.now = self.now.max(self.nodes[def as usize].done);
            }
        }
    }

    /// Adds anti-dependences. A phi's next value can have its register only if the present one has been
    /// read for the last time.
    fn follow_readers_of_phi(&mut self, node: NodeId, def: VReg) {
        let Some(phi) = self.feeds_phi[def.index()] else { return };
        let mut read =
            self.values.get(self.value_of[phi.index()] as usize).map_or(NONE, |value| value.last_read);
        while let Some(&Read { node: reader, previous, .. }) = self.reads.get(read as usize) {
            if reader != node {
                self.pred_edges.push(Edge { node: reader, carries_value: false });
            }
            read = previous;
        }
    }

    /// Lists each edge at its source too, by a counting sort.
    fn find_successors(&mut self) {
        for edge in &self.pred_edges {
            self.nodes[edge.node as usize].succs.end += 1;
        }
        let mut start = 0;
        for node in &mut self.nodes {
            let count = node.succs.end;
            node.succs = start..start;
            start += count;
        }
        self.succ_edges.resize(self.pred_edges.len(), Edge::default());
        for node in 0..self.nodes.len() {
            for index in self.nodes[node].preds.clone() {
                let edge = self.pred_edges[index as usize];
                let succs = &mut self.nodes[edge.node as usize].succs;
                self.succ_edges[succs.end as usize] = Edge { node: node as NodeId, ..edge };
                succs.end += 1;
            }
        }
    }
}

/// Whether `inst` loads the second half of a register without waiting for the first. A load from LDS does wait.
fn completes_load(inst: &Inst) -> bool {
    let is_plain_load = |info: &Info| info.is_vmem() && !info.is(Flags::ATOMIC);
    !inst.tied_source().is_empty() && inst.opcode().is_some_and(|opcode| is_plain_load(opcode.info()))
}

/// Cuts `insts[first..]` into nodes. One that reads SCC joins all since the last that wrote it.
fn runs_of(func: &Function, insts: &[Inst], first: usize) -> Vec<Range<u32>> {
    let mut runs: Vec<Range<u32>> = Vec::with_capacity(insts.len());
    let mut run_of_scc = 0;
    for (inst, index) in insts.iter().zip(0..).skip(first) {
        if inst.reads_scc() && run_of_scc < runs.len() {
            runs.truncate(run_of_scc + 1);
            runs[run_of_scc].end = index + 1;
        } else if completes_load(inst)
            && let Some(last) = runs.last_mut()
            && func
                .regs(inst.tied_source())
                .all(|half| func.regs(insts[index as usize - 1].defs()).any(|def| def.id == half.id))
        {
            last.end = index + 1;
        } else {
            runs.push(index..index + 1);
        }
        if inst.writes_scc() {
            run_of_scc = runs.len() - 1;
        }
    }
    runs
}
