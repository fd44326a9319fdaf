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
use wavelift_mir::{Bank, BlockData, Function, Inst, Liveness, Op, Order, Pressure, Reg, VReg, Word};

use crate::edges::{Edge, Edges};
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
    reads: Range<u32>,
}

impl Node {
    pub fn pred_count(&self) -> u32 {
        self.preds.end - self.preds.start
    }
}

/// A register that the block reads or defines.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    reg: VReg,
    pub bank: Bank,
    /// The node that defines it, unless it is live on entry.
    pub def: Option<NodeId>,
    /// How many nodes read it, and one more if it is live at the end.
    pub readers: u32,
    /// The last node that reads it, or else the one that defines it.
    pub last_mention: NodeId,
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
    /// How many live registers all the nodes create.
    pub defined: Pressure,
    /// How long the present order takes.
    pub cycles: u32,
    /// How long it would take if nothing had to wait.
    pub issue_cycles: u32,
    /// Whether some node is a matrix instruction.
    pub has_matrix: bool,
    /// When its next node could issue.
    now: u32,
    pub nodes: Vec<Node>,
    pub values: Vec<Value>,
    /// The block's instructions that may move; inputs before them and the branch after them may not.
    pub movable: Range<usize>,
    /// Room for [`find_runs`].
    runs: Vec<Range<u32>>,
    edges: Edges,
    reads: Vec<Read>,
    /// For each register, its place in `values`. This is a sparse set: it counts only if that value names the register.
    value_of: Vec<u32>,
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
            defined: Pressure::default(),
            cycles: 0,
            issue_cycles: 0,
            has_matrix: false,
            now: 0,
            nodes: Vec::new(),
            values: Vec::new(),
            movable: 0..0,
            runs: Vec::new(),
            edges: Edges::default(),
            reads: Vec::new(),
            value_of: vec![0; func.banks.len()],
            feeds_phi,
            memory: MemoryOrder::default(),
            last_barrier: None,
            hints: None,
        }
    }

    pub fn preds(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        self.edges.sources(&self.nodes[node as usize].preds)
    }

    /// The successors of `node`, the latest first.
    pub fn succs(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        self.edges.out_of(node)
    }

    /// The values that `node` reads, each once.
    pub fn reads(&self, node: NodeId) -> impl Iterator<Item = usize> {
        let reads = &self.nodes[node as usize].reads;
        self.reads[reads.start as usize..reads.end as usize].iter().map(|read| read.value as usize)
    }

    /// Builds the dependence graph of `block`, without the numbers that [`Self::count_registers`] adds.
    pub fn build(&mut self, func: &Function, block: Block) {
        let insts = &func.blocks[block].insts;
        self.reset(insts.len());
        let first = insts.iter().take_while(|inst| inst.op == Op::Input).count();
        let mut runs = std::mem::take(&mut self.runs);
        find_runs(func, insts, first, &mut runs);
        let exit = runs.pop().expect("a block ends in a branch");
        self.movable = first..exit.start as usize;
        for run in runs.drain(..) {
            self.add_node(func, insts, run);
        }
        self.runs = runs;
    }

    /// Works out what is live on entry to `block`, and what each node adds to that in the present order.
    pub fn count_registers(&mut self, func: &Function, liveness: &Liveness, block: Block) {
        let BlockData { phis, insts, .. } = &func.blocks[block];
        let inputs = insts[..self.movable.start].iter().flat_map(|inst| func.regs(inst.defs()));
        self.live_in = liveness.live_in(block).pressure();
        for reg in inputs.chain(phis.iter().map(|phi| phi.def)) {
            self.live_in[reg.bank] += 1;
        }
        for reg in insts[self.movable.end..].iter().flat_map(|inst| func.regs(inst.srcs())) {
            if let Some(value) = self.find_value(reg.id) {
                self.values[value].is_read_by_branch = true;
            }
        }

        let live_out = liveness.live_out(block);
        self.defined = Pressure::default();
        for value in &mut self.values {
            let bank = value.bank as usize;
            if value.is_read_by_branch || live_out.contains(value.reg) {
                value.readers += 1;
            } else if value.readers > 0 {
                self.nodes[value.last_mention as usize].growth[bank] -= 1;
            }
            if value.readers > 0
                && let Some(def) = value.def
            {
                let node = &mut self.nodes[def as usize];
                node.defined[bank] += 1;
                node.growth[bank] += 1;
                self.defined[value.bank] += 1;
            }
        }
    }

    /// Empties the graph, and makes room for so many instructions. Each has about one result and two sources.
    fn reset(&mut self, insts: usize) {
        self.nodes.clear();
        self.nodes.reserve(insts);
        self.values.clear();
        self.values.reserve(2 * insts);
        self.reads.clear();
        self.reads.reserve(3 * insts);
        self.runs.reserve(insts);
        self.edges.reset(insts);
        self.memory.clear();
        self.last_barrier = None;
        self.hints = None;
        self.cycles = 0;
        self.issue_cycles = 0;
        self.has_matrix = false;
        self.now = 0;
    }

    fn add_node(&mut self, func: &Function, insts: &[Inst], run: Range<u32>) {
        let node = self.nodes.len() as NodeId;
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
                if let Word::Reg(src) = src {
                    self.add_read(node, src, index < awaited);
                }
            }
            for def in defs {
                if let Word::Reg(def) = def {
                    self.add_value(def, Some(node));
                    self.follow_readers_of_phi(node, def.id);
                }
            }
            if inst.order != Order::Free {
                self.memory.add(func, inst, node, |earlier| {
                    if earlier != node {
                        self.edges.add(earlier, false);
                    }
                });
            }
        }
        if meets_barrier {
            self.add_barrier_edges(func, &insts[run.start as usize..run.end as usize], node);
            self.add_hint_edges(insts, run.clone());
        }
        let preds = self.edges.finish_node();
        let reads = first_read..self.reads.len() as u32;
        let done = self.now.saturating_add(timing.latency);
        self.now = self.now.saturating_add(timing.issue);
        self.cycles = self.cycles.max(if timing.is_load { done.max(self.now) } else { self.now });
        self.issue_cycles += timing.issue;
        self.has_matrix |= timing.is_matrix;
        self.nodes.push(Node {
            insts: run,
            timing,
            defined: Growth::default(),
            growth: Growth::default(),
            done,
            preds,
            reads,
        });
    }

    /// Nothing crosses a barrier. Nor an instruction that clobbers registers, as nothing crosses a call in LLVM. A value that
    /// came to live across it might have to be spilled.
    #[cold]
    fn add_barrier_edges(&mut self, func: &Function, insts: &[Inst], node: NodeId) {
        if insts.iter().any(|inst| inst.order == Order::Barrier || func.has_clobbers(inst)) {
            for earlier in self.last_barrier.replace(node).unwrap_or(0)..node {
                self.edges.add(earlier, false);
            }
        } else if let Some(barrier) = self.last_barrier {
            self.edges.add(barrier, false);
        }
    }

    /// Keeps the instructions `run`, which make the next node, on their side of each scheduling barrier that holds them.
    #[cold]
    fn add_hint_edges(&mut self, insts: &[Inst], run: Range<u32>) {
        let follow = |node| self.edges.add(node, false);
        if let Note::SchedBarrier(may_cross) = insts[run.start as usize].note {
            self.hints.get_or_insert_default().add_barrier(may_cross, &self.nodes, insts, follow);
        } else if let Some(barrier) = self.hints.as_ref().and_then(|hints| hints.holding(&run, insts)) {
            self.edges.add(barrier, false);
        }
    }

    /// The place of `reg` among the block's values, if it has been mentioned.
    fn find_value(&self, reg: VReg) -> Option<usize> {
        let index = self.value_of[reg.index()] as usize;
        (self.values.get(index)?.reg == reg).then_some(index)
    }

    fn add_value(&mut self, reg: &Reg, def: Option<NodeId>) -> usize {
        let index = self.values.len();
        self.value_of[reg.id.index()] = index as u32;
        self.values.push(Value {
            reg: reg.id,
            bank: reg.bank,
            def,
            readers: 0,
            last_mention: def.unwrap_or(NONE),
            last_read: NONE,
            is_read_by_branch: false,
        });
        index
    }

    fn add_read(&mut self, node: NodeId, reg: &Reg, is_awaited: bool) {
        let index = self.find_value(reg.id).unwrap_or_else(|| self.add_value(reg, None));
        let value = &mut self.values[index];
        if value.last_mention == node {
            return;
        }
        value.last_mention = node;
        value.readers += 1;
        let previous = std::mem::replace(&mut value.last_read, self.reads.len() as u32);
        self.reads.push(Read { value: index as u32, node, previous });
        if let Some(def) = value.def {
            self.edges.add(def, is_awaited);
            if is_awaited {
                self.now = self.now.max(self.nodes[def as usize].done);
            }
        }
    }

    /// Adds anti-dependences. A phi's next value can have its register only if the present one has been
    /// read for the last time.
    fn follow_readers_of_phi(&mut self, node: NodeId, def: VReg) {
        let Some(phi) = self.feeds_phi[def.index()].and_then(|phi| self.find_value(phi)) else { return };
        let mut read = self.values[phi].last_read;
        while let Some(&Read { node: reader, previous, .. }) = self.reads.get(read as usize) {
            if reader != node {
                self.edges.add(reader, false);
            }
            read = previous;
        }
    }
}

/// Whether `inst` loads the second half of a register without waiting for the first. A load from LDS does wait.
fn completes_load(inst: &Inst) -> bool {
    let is_plain_load = |info: &Info| info.is_vmem() && !info.is(Flags::ATOMIC);
    !inst.tied_source().is_empty() && inst.opcode().is_some_and(|opcode| is_plain_load(opcode.info()))
}

/// Cuts `insts[first..]` into nodes. One that reads SCC joins all since the last that wrote it.
fn find_runs(func: &Function, insts: &[Inst], first: usize, runs: &mut Vec<Range<u32>>) {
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
}
