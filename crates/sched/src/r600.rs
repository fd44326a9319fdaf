//! The dependence graph of an R600 block, from which the packetizer forms bundles.
//!
//! Registers may be written more than once. A bundle reads before it writes, so a write may share the
//! bundle of an earlier read: an anti-dependence has no latency. LLVM's counterpart is `ScheduleDAGInstrs`.

use cranelift_entity::EntityRef;
use wavelift_mir::r600::{Effect, Inst, Memory, Op};

/// How many bundles a fetch counts as. More than none, so that addresses are computed early and together.
const FETCH_WEIGHT: u32 = 2;

const NONE: u32 = u32::MAX;

/// That one instruction must follow another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The later instruction, by its place in the block.
    pub to: u32,
    /// How many bundles later it may issue at the earliest.
    pub latency: u32,
    /// The next edge from the same instruction.
    next: u32,
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// How many edges lead to it.
    pub preds: u32,
    /// The length in bundles of the critical path from it to the end of the block.
    pub height: u32,
    first_edge: u32,
}

/// The accesses of one register or one memory that a later access may have to follow.
#[derive(Clone, Copy)]
struct History {
    write: u32,
    /// The latest of the reads since then, as a place in [`Graph::reads`].
    read: u32,
}

impl History {
    const EMPTY: Self = Self { write: NONE, read: NONE };
}

/// The graph of one block after another, which keeps its memory.
pub struct Graph {
    /// A node for each instruction.
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// For each memory, and then for each register.
    histories: Vec<History>,
    /// A reader, and the read before it.
    reads: Vec<(u32, u32)>,
}

const MEMORIES: usize = 3;

impl Graph {
    /// A graph for the blocks of a function with so many virtual registers.
    pub fn new(registers: usize) -> Self {
        let histories = vec![History::EMPTY; MEMORIES + registers];
        Self { nodes: Vec::new(), edges: Vec::new(), histories, reads: Vec::new() }
    }

    /// Becomes the graph of `insts`.
    pub fn build(&mut self, insts: &[Inst]) {
        self.nodes.clear();
        self.nodes.resize(insts.len(), Node { preds: 0, height: 0, first_edge: NONE });
        self.edges.clear();
        self.reads.clear();
        for (inst, node) in insts.iter().zip(0..) {
            inst.for_each_use(|reg| self.read(MEMORIES + reg.index(), node, |write| latency(&insts[write])));
            inst.for_each_def(|reg| self.write(MEMORIES + reg.index(), node, |write| latency(&insts[write])));
            let in_order = |write: usize| u32::from(insts[write].alu_op().is_some());
            match inst.effect {
                Effect::None => {}
                Effect::ReadsFirst => self.note_read(Memory::Global as usize, node),
                Effect::Reads(memory) => self.read(memory as usize, node, in_order),
                Effect::Writes(memory) => self.write(memory as usize, node, in_order),
                Effect::Barrier => {
                    self.write(Memory::Global as usize, node, in_order);
                    self.write(Memory::Local as usize, node, in_order);
                }
            }
        }
        self.histories[..MEMORIES].fill(History::EMPTY);
        for (node, inst) in insts.iter().enumerate().rev() {
            let mut forget =
                |reg: wavelift_mir::VReg| self.histories[MEMORIES + reg.index()] = History::EMPTY;
            inst.for_each_use(&mut forget);
            inst.for_each_def(&mut forget);
            let edges = std::iter::successors(self.first_edge(node), |&edge| self.next_edge(edge));
            let after = edges.map(|edge| edge.latency + self.nodes[edge.to as usize].height);
            let weight = if matches!(inst.op, Op::Fetch { .. }) { FETCH_WEIGHT } else { 0 };
            self.nodes[node].height = after.fold(latency(inst), u32::max) + weight;
        }
    }

    /// The first of the edges that leave `node`.
    pub fn first_edge(&self, node: usize) -> Option<Edge> {
        self.edges.get(self.nodes[node].first_edge as usize).copied()
    }

    /// The next edge that leaves the same node.
    pub fn next_edge(&self, edge: Edge) -> Option<Edge> {
        self.edges.get(edge.next as usize).copied()
    }

    fn add_edge(&mut self, from: u32, to: u32, latency: u32) {
        if from != to {
            let next = std::mem::replace(&mut self.nodes[from as usize].first_edge, self.edges.len() as u32);
            self.edges.push(Edge { to, latency, next });
            self.nodes[to as usize].preds += 1;
        }
    }

    fn note_read(&mut self, place: usize, node: u32) {
        let earlier = std::mem::replace(&mut self.histories[place].read, self.reads.len() as u32);
        self.reads.push((node, earlier));
    }

    fn read(&mut self, place: usize, node: u32, latency: impl Fn(usize) -> u32) {
        let write = self.histories[place].write;
        if write != NONE {
            self.add_edge(write, node, latency(write as usize));
        }
        self.note_read(place, node);
    }

    fn write(&mut self, place: usize, node: u32, latency: impl Fn(usize) -> u32) {
        let History { write, mut read } =
            std::mem::replace(&mut self.histories[place], History { write: node, read: NONE });
        if write != NONE {
            self.add_edge(write, node, latency(write as usize));
        }
        while let Some(&(reader, earlier)) = self.reads.get(read as usize) {
            self.add_edge(reader, node, 0);
            read = earlier;
        }
    }
}

/// The bundles until the result of `inst` can be read. What is not in a bundle runs between two.
fn latency(inst: &Inst) -> u32 {
    inst.alu_op().map_or(0, |op| 1 + u32::from(op.pushes_queue()))
}
