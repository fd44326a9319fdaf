//! Machine IR for R600.
//!
//! One form serves from selection to allocation, and each pass fills in more of it: phis go, the
//! [`Function::layout`] appears, instructions get their [`Issue`], and registers their [`Location`]. The graph
//! stays that of a single lane, which is all that liveness needs, since every register is a lane's own.

mod print;
mod ranges;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use wavelift_ir::cfg::{EdgeIndices, Graph};
use wavelift_ir::{Block, Loc};
use wavelift_isa::r600::{AluOp, Channel, FetchFormat, Gpr, RatOp, Slot, limits};

pub use ranges::{LiveRange, live_ranges, liveness};

use crate::VReg;

/// The dwords of parameters that a clause's two kcache locks reach. Later ones are fetched.
pub const CACHED_PARAMS: u32 = 2 * 2 * limits::KCACHE_LINE * 4;

/// What an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register.
    Reg(VReg),
    /// These bits, as an inline constant or a literal.
    Const(u32),
    /// This dword of the parameters.
    Param(u32),
    /// The place of constant data: a variable of the module, and a distance from its start.
    Address(u16, i32),
    /// What this slot of the previous bundle computed: PV or PS.
    Forwarded(Slot),
}

/// An operand, with the modifiers that act on a float's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    /// What is read.
    pub operand: Operand,
    /// Whether its sign is cleared.
    pub abs: bool,
    /// Whether its sign is then flipped.
    pub neg: bool,
}

impl Src {
    /// Zero, which also fills the sources that an instruction does not use.
    pub const ZERO: Self = Self { operand: Operand::Const(0), abs: false, neg: false };

    /// The register, if it reads one.
    pub fn reg(self) -> Option<VReg> {
        if let Operand::Reg(reg) = self.operand { Some(reg) } else { None }
    }

    /// The bits of a constant without modifiers.
    pub fn bits(self) -> Option<u32> {
        match self.operand {
            Operand::Const(bits) if self.is_plain() => Some(bits),
            _ => None,
        }
    }

    /// Whether it has no modifier.
    pub fn is_plain(self) -> bool {
        !self.abs && !self.neg
    }
}

impl From<Operand> for Src {
    fn from(operand: Operand) -> Self {
        Self { operand, ..Self::ZERO }
    }
}

impl From<VReg> for Src {
    fn from(reg: VReg) -> Self {
        Operand::Reg(reg).into()
    }
}

impl From<u32> for Src {
    fn from(bits: u32) -> Self {
        Operand::Const(bits).into()
    }
}

impl From<f32> for Src {
    fn from(number: f32) -> Self {
        number.to_bits().into()
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[repr(u8)] // A tag of its own is quicker to test than one hidden in a field.
pub enum Op {
    /// Until it is packed, an LDS operation stands for its [`Op::Pop`] too, and defines that result.
    Alu(AluOp),
    /// Takes the result of the LDS operation in the previous bundle.
    Pop,
    /// Reads a register of the [`Frame`]. Until it is packed, a relative access has its index as source 1.
    ReadFrame(Gpr),
    /// Writes source 0 to a register of the [`Frame`].
    WriteFrame(Gpr),
    /// Loads from the address in source 0, and defines the tuple's registers in the order of memory.
    Fetch { buffer: u8, format: FetchFormat, offset: u16 },
    /// Writes the tuple, whose registers are in the order of their channels, at the index in source 0.
    Rat { op: RatOp, mask: u8 },
    /// Waits until earlier stores to global memory are done.
    Fence,
}

/// Memory that a kernel can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Memory {
    Global,
    Local,
    Frame,
}

/// What an instruction must keep its place among, apart from its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    None,
    /// A load from global memory that only later stores can change.
    ReadsFirst,
    /// The writes to this memory.
    Reads(Memory),
    /// All accesses to this memory. It runs even if nothing uses its result.
    Writes(Memory),
    /// All accesses to global and local memory.
    Barrier,
}

/// What an instruction is the first of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Starts {
    /// Nothing: it joins the bundle before it.
    Nothing,
    /// A bundle.
    #[default]
    Bundle,
    /// A run of bundles that must lie in one clause.
    Clause,
}

/// Where the packetizer has put an ALU instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Issue {
    /// What it is the first of.
    pub starts: Starts,
    /// The channel of its destination, even if it writes none.
    pub channel: Channel,
    /// Its bank swizzle.
    pub swizzle: u8,
}

/// An instruction.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The result of an ALU instruction.
    pub def: PackedOption<VReg>,
    /// Its sources.
    pub srcs: [Src; 3],
    /// The data of a fetch or a store, which shares one GPR.
    pub tuple: [PackedOption<VReg>; 4],
    /// Which memory accesses it must stay in order with.
    pub effect: Effect,
    /// Its place in a bundle.
    pub issue: Issue,
    /// Where it came from.
    pub loc: Loc,
}

impl Inst {
    /// An instruction without results or effects.
    pub fn new(op: Op, srcs: &[Src], loc: Loc) -> Self {
        let srcs = std::array::from_fn(|index| *srcs.get(index).unwrap_or(&Src::ZERO));
        Self {
            op,
            def: None.into(),
            srcs,
            tuple: [None.into(); 4],
            effect: Effect::None,
            issue: Issue::default(),
            loc,
        }
    }

    /// A copy.
    pub fn copy(def: VReg, src: Src, loc: Loc) -> Self {
        Self { def: def.into(), ..Self::new(Op::Alu(AluOp::Mov), &[src], loc) }
    }

    /// The hardware's operation, if this goes into a bundle.
    pub fn alu_op(&self) -> Option<AluOp> {
        match self.op {
            Op::Alu(op) => Some(op),
            Op::Pop | Op::ReadFrame(_) | Op::WriteFrame(_) => Some(AluOp::Mov),
            Op::Fetch { .. } | Op::Rat { .. } | Op::Fence => None,
        }
    }

    /// Whether this is the comparison that decides a branch.
    pub fn is_test(&self) -> bool {
        matches!(self.op, Op::Alu(op) if op.is_pred_set())
    }

    /// Whether it reaches the frame through AR.
    pub fn is_relative(&self) -> bool {
        matches!(self.op, Op::ReadFrame(gpr) | Op::WriteFrame(gpr) if gpr.relative)
    }

    /// Visits the registers that it reads.
    pub fn for_each_use(&self, mut visit: impl FnMut(VReg)) {
        for reg in self.srcs.iter().filter_map(|src| src.reg()) {
            visit(reg);
        }
        if matches!(self.op, Op::Rat { .. }) {
            self.for_each_in_tuple(visit);
        }
    }

    fn for_each_in_tuple(&self, mut visit: impl FnMut(VReg)) {
        for reg in self.tuple.iter().filter_map(|reg| reg.expand()) {
            visit(reg);
        }
    }

    /// Visits the registers that it writes.
    pub fn for_each_def(&self, mut visit: impl FnMut(VReg)) {
        if let Some(def) = self.def.expand() {
            visit(def);
        } else if matches!(self.op, Op::Fetch { .. }) {
            self.for_each_in_tuple(visit);
        }
    }
}

/// A register that takes its value from the edge by which its block is entered.
#[derive(Clone, Debug)]
pub struct Phi {
    /// The register.
    pub def: VReg,
    /// A value without modifiers for each predecessor.
    pub inputs: SmallVec<[Src; 2]>,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its phis.
    pub phis: Vec<Phi>,
    /// Its instructions. With two successors the last is a [test](Inst::is_test), which holds for the first.
    pub insts: Vec<Inst>,
    /// The blocks that lead here.
    pub preds: SmallVec<[Block; 4]>,
    /// Where it leads; no block appears twice.
    pub succs: SmallVec<[Block; 4]>,
    /// Whether it may run under the predicate, where results cannot be forwarded.
    pub is_predicable: bool,
}

impl BlockData {
    /// Its bundles. An instruction that is in none, or not packed yet, counts as one.
    pub fn bundles(&self) -> impl DoubleEndedIterator<Item = &[Inst]> {
        self.insts.chunk_by(|_, next| next.issue.starts == Starts::Nothing)
    }

    /// Adds `inst` at the end, but before the test.
    pub fn append(&mut self, inst: Inst) {
        let place = self.insts.len() - usize::from(self.insts.last().is_some_and(Inst::is_test));
        self.insts.insert(place, inst);
    }
}

/// As much as is settled about where a virtual register lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// Its channel. What selection leaves open, the packetizer chooses.
    pub channel: Option<Channel>,
    /// Registers that name the same one here share a GPR.
    pub group: PackedOption<VReg>,
    /// Its GPR. A result that is only read through PV or PS never gets one.
    pub gpr: Option<u8>,
}

/// The GPRs that hold a work-item's private memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// How many GPRs.
    pub rows: u8,
    /// How many channels of each.
    pub width: u8,
}

impl Frame {
    /// The first GPR. Those before it hold the launch's ids.
    pub const START: u8 = 2;
    /// The channels in the order of their use. Loading AR takes slot x, so that comes last.
    pub const CHANNELS: [Channel; 4] = [Channel::W, Channel::Z, Channel::Y, Channel::X];
}

/// A piece of the structured program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The instructions of a block.
    Block(Block),
    /// What follows runs in the lanes that pass the test which ends the previous block.
    If,
    /// What follows runs in the lanes that failed it.
    Else,
    /// Those lanes meet again.
    EndIf,
    /// What follows repeats until every lane has left.
    Loop,
    /// The active lanes leave the innermost loop.
    Break,
    /// The end of the loop's body.
    EndLoop,
}

/// A kernel.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Where it is defined.
    pub loc: Loc,
    /// Its blocks: first those of the IR, under the same numbers.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Its virtual registers.
    pub regs: PrimaryMap<VReg, Location>,
    /// Its private memory.
    pub frame: Frame,
    /// The size of its own LDS.
    pub lds_bytes: u32,
    /// The order in which a wave runs the blocks.
    pub layout: Vec<Step>,
    /// The register in which a lane that is skipping code says where it is going. It is live everywhere.
    pub destination: Option<VReg>,
}

impl Function {
    /// The blocks of the layout, in order.
    pub fn laid_out(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.layout.iter().filter_map(|step| if let Step::Block(block) = *step { Some(block) } else { None })
    }

    /// Puts a new block on the edge from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block, edges: &EdgeIndices) -> Block {
        let preds = SmallVec::from_slice(&[from]);
        let succs = SmallVec::from_slice(&[to]);
        let middle = self.blocks.push(BlockData { preds, succs, ..BlockData::default() });
        for succ in &mut self.blocks[from].succs {
            if *succ == to {
                *succ = middle;
            }
        }
        self.blocks[to].preds[edges.of(from, to)] = middle;
        middle
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn succs(&self, block: Block) -> &[Block] {
        &self.blocks[block].succs
    }

    fn preds(&self, block: Block) -> &[Block] {
        &self.blocks[block].preds
    }
}

/// Each comparison of integers that gives a mask, and the one that decides a branch in the same way.
pub const TESTS: [(AluOp, AluOp); 6] = [
    (AluOp::SeteInt, AluOp::PredSeteInt),
    (AluOp::SetneInt, AluOp::PredSetneInt),
    (AluOp::SetgtInt, AluOp::PredSetgtInt),
    (AluOp::SetgeInt, AluOp::PredSetgeInt),
    (AluOp::SetgtUint, AluOp::PredSetgtUint),
    (AluOp::SetgeUint, AluOp::PredSetgeUint),
];

/// If `op` is one of [`TESTS`], the comparison and the operands that give the opposite answer.
pub fn opposite(op: AluOp, a: Src, b: Src) -> Option<(AluOp, Src, Src)> {
    let row = TESTS.iter().position(|&(mask, test)| op == mask || op == test)?;
    // The rows come in pairs. Each is the opposite of the other, the orderings once their operands are exchanged.
    let (mask, test) = TESTS[row ^ 1];
    let op = if op.is_pred_set() { test } else { mask };
    Some(if row < 2 { (op, a, b) } else { (op, b, a) })
}
