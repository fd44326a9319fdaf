//! A kernel as machine instructions over virtual registers.
//!
//! Every virtual register is one 32-bit word. A wider operand is a *tuple* of them, and it is the
//! allocator's job to make its words neighbours. So there is no instruction to build or split a
//! tuple, and liveness and pressure are exact to the word.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;
use wavelift_ir::cfg::Graph;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Encoding, Modifiers, Opcode, OperandType};

use crate::Pressure;
use crate::program::Note;

/// Names a virtual register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// A register file that values are allocated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// One word for the whole wave.
    Scalar,
    /// One word for each lane.
    Vector,
    /// One word for each lane, which little but a matrix instruction can reach: an AGPR.
    Accumulator,
}

impl Bank {
    /// Every bank.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Vector, Self::Accumulator];

    /// What the names of its registers start with.
    pub fn letter(self) -> char {
        ['s', 'v', 'a'][self as usize]
    }

    /// The set of one bank, or of all.
    #[inline]
    pub fn set_of(only: Option<Self>) -> Banks {
        Banks(only.map_or(0b111, |bank| 1 << bank as u8))
    }
}

/// A set of banks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Banks(u8);

impl Banks {
    /// Whether it holds `bank`.
    #[inline]
    pub fn has(self, bank: Bank) -> bool {
        self.0 >> bank as u8 & 1 != 0
    }

    /// Whether the two have a bank in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    fn with(self, word: Word) -> Self {
        Self(self.0 | word.reg().map_or(0, |reg| 1 << reg.bank as u8))
    }
}

/// One mention of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    /// Which one.
    pub id: VReg,
    /// Its register file.
    pub bank: Bank,
    /// Whether it is dead after this instruction. [`Liveness`](crate::Liveness) sets this.
    pub dies: bool,
    /// The register that holds it here. The allocator sets this.
    pub at: u8,
}

impl Reg {
    /// The number under which VCC is allocated, like any other scalar register.
    pub const VCC: u8 = 106;
}

/// A 32-bit part of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// A virtual register.
    Reg(Reg),
    /// These bits.
    Const(u32),
    /// A register that is never allocated, such as EXEC. It stands for its whole operand.
    Fixed(wavelift_isa::Reg),
    /// Any bits; only as a phi's input.
    Undef,
}

impl Word {
    /// The virtual register, if it is one.
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// The virtual register, if it is one of `bank`.
    #[inline]
    pub fn in_bank(self, bank: Bank) -> Option<Reg> {
        self.reg().filter(|reg| reg.bank == bank)
    }

    /// The virtual register, if it is in one of `banks`.
    #[inline]
    pub fn among(self, banks: Banks) -> Option<Reg> {
        self.reg().filter(|reg| banks.has(reg.bank))
    }

    /// The same, to change.
    #[inline]
    pub fn among_mut(&mut self, banks: Banks) -> Option<&mut Reg> {
        match self {
            Self::Reg(reg) if banks.has(reg.bank) => Some(reg),
            _ => None,
        }
    }

    /// Whether it is a register with a word for each lane.
    #[inline]
    pub fn is_vector(self) -> bool {
        self.reg().is_some_and(|reg| reg.bank != Bank::Scalar)
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A hardware instruction, without the operands that its opcode fixes (SCC, and EXEC as a result).
    Machine(Opcode),
    /// Names a register that the hardware has filled before the kernel starts.
    Input,
    /// The address of the module's variable with this index.
    VariableAddress(u32),
    /// Sends the lanes set in its mask to successor number `taken`, and the rest to the other.
    Diverge {
        /// 0 or 1.
        taken: u8,
    },
    /// A hardware instruction that leaves out the running lanes that are set in its fourth source.
    Masked(Opcode),
    /// Combines a word across each row of 16 lanes with an operation that ignores zeros. Its second
    /// source is a copy of EXEC. It gives each lane what the running lanes before it in its row come
    /// to, and then a tuple with the total of each row.
    RowScan(Opcode),
    /// Saves a register in this slot.
    Spill(u32),
    /// Fetches a register from this slot.
    Reload(u32),
    /// Copies one physical register to another, for the allocator.
    Move,
    /// Exchanges two physical registers, for the allocator.
    Swap,
}

/// Which other instructions this one must stay in order with, apart from those it exchanges values with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// None.
    #[default]
    Free,
    /// Those that write this class of memory. Different classes never overlap.
    Reads(u8),
    /// Those that read or write this class of memory.
    Writes(u8),
    /// Every instruction that is not free.
    Fence,
}

/// The most results of an instruction.
pub const MAX_DEFS: usize = 2;
/// The source that shares its registers with the first result, which is its new value.
pub const TIED_SOURCE: usize = 4;

/// An instruction. Its operands are words in the function's pool: results first, then sources. A pass may
/// put another register in a word's place, but only one of the same bank.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Its modifiers and immediates.
    pub mods: Modifiers,
    /// What the passes after allocation need to know about it.
    pub note: Note,
    /// Its encoding, if its meaning depends on that: SDWA or DPP.
    pub encoding: Option<Encoding>,
    /// Its place among memory accesses.
    pub order: Order,
    /// Where it came from.
    pub loc: Loc,
    first_word: u32,
    /// Where each operand ends, counted from the first word.
    ends: [u8; MAX_DEFS + TIED_SOURCE + 1],
    banks: Banks,
    has_tuple_source: bool,
}

impl Inst {
    /// The banks of its registers. A pass over one bank skips the other instructions by this.
    #[inline]
    pub fn banks(&self) -> Banks {
        self.banks
    }

    /// Its opcode, if it is a hardware instruction.
    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        if let Op::Machine(opcode) | Op::Masked(opcode) = self.op { Some(opcode) } else { None }
    }

    #[inline]
    fn span(&self, start: u8, end: u8) -> Range<usize> {
        self.first_word as usize + usize::from(start)..self.first_word as usize + usize::from(end)
    }

    /// Whether it reads SCC.
    #[inline]
    pub fn reads_scc(&self) -> bool {
        self.opcode().is_some_and(|opcode| opcode.info().srcs.last() == Some(&OperandType::Scc))
    }

    /// Whether it writes SCC.
    #[inline]
    pub fn writes_scc(&self) -> bool {
        match self.op {
            Op::Machine(opcode) => opcode.info().defs.last() == Some(&OperandType::Scc),
            op => matches!(op, Op::VariableAddress(_) | Op::Masked(_)),
        }
    }

    /// The words of operand number `index`, in the pool. Results count first.
    #[inline]
    pub fn operand(&self, index: usize) -> Range<usize> {
        self.span(if index == 0 { 0 } else { self.ends[index - 1] }, self.ends[index])
    }

    /// The words of result number `index`, in the pool.
    #[inline]
    pub fn def(&self, index: usize) -> Range<usize> {
        self.operand(index)
    }

    /// The words of source number `index`, in the pool.
    #[inline]
    pub fn src(&self, index: usize) -> Range<usize> {
        self.operand(MAX_DEFS + index)
    }

    /// The words of all its results.
    #[inline]
    pub fn defs(&self) -> Range<usize> {
        self.span(0, self.ends[MAX_DEFS - 1])
    }

    /// The words of all its sources.
    #[inline]
    pub fn srcs(&self) -> Range<usize> {
        self.span(self.ends[MAX_DEFS - 1], self.ends[MAX_DEFS + TIED_SOURCE])
    }

    /// The words of all its operands.
    #[inline]
    pub fn words(&self) -> Range<usize> {
        self.span(0, self.ends[MAX_DEFS + TIED_SOURCE])
    }

    /// Whether some source has more than one word.
    #[inline]
    pub fn has_tuple_source(&self) -> bool {
        self.has_tuple_source
    }
}

/// Gives one word the value that belongs to the edge by which its block was entered.
#[derive(Clone, Debug)]
pub struct Phi {
    /// The result.
    pub def: Reg,
    /// For each predecessor, a register of the same bank or [`Word::Undef`].
    pub inputs: SmallVec<[Word; 2]>,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its phis.
    pub phis: Vec<Phi>,
    /// Its instructions. The last is a branch or ends the program.
    pub insts: Vec<Inst>,
    /// A conditional branch goes to the first, and otherwise to the second.
    pub succs: SmallVec<[Block; 2]>,
    /// The blocks that lead here.
    pub preds: SmallVec<[Block; 4]>,
}

impl BlockData {
    /// Adds `insts` just before the last instruction.
    pub fn insert_before_exit(&mut self, insts: impl IntoIterator<Item = Inst>) {
        let exit = self.insts.pop();
        self.insts.extend(insts.into_iter().chain(exit));
    }

    /// Whether it names no register of `bank`.
    #[inline]
    pub fn ignores(&self, bank: Bank) -> bool {
        !self.insts.iter().any(|inst| inst.banks.has(bank))
            && self.phis.iter().all(|phi| phi.def.bank != bank)
    }

    /// Where `pred` stands among the predecessors, and so among each phi's inputs. This is a search; to
    /// visit every edge, use [`Function::edge_indices`].
    pub fn pred_index(&self, pred: Block) -> usize {
        self.preds.iter().position(|&other| other == pred).expect("the edge exists")
    }
}

/// A kernel's code.
///
/// Selection defines each register once. Lane masks and reloaded values are later defined in several
/// places; the allocator only asks that every path to a use passes a definition.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its blocks.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The operands of all its instructions.
    pub words: Vec<Word>,
    /// The register file of each virtual register.
    pub banks: PrimaryMap<VReg, Bank>,
    /// For each bank, whether it has been allocated.
    pub allocated: [bool; Bank::ALL.len()],
}

impl Function {
    /// A new virtual register.
    #[inline]
    pub fn new_reg(&mut self, bank: Bank) -> Reg {
        Reg { id: self.banks.push(bank), bank, dies: false, at: 0 }
    }

    /// Makes an instruction that is in no block yet. An empty source is an absent one.
    #[inline]
    pub fn create(&mut self, op: Op, defs: &[&[Word]], srcs: &[&[Word]], loc: Loc) -> Inst {
        let (first_word, mut ends) = (self.words.len(), [0; MAX_DEFS + TIED_SOURCE + 1]);
        let (def_ends, src_ends) = ends.split_at_mut(MAX_DEFS);
        let mut banks = Banks::default();
        for (operands, ends) in [(defs, def_ends), (srcs, src_ends)] {
            for (index, end) in ends.iter_mut().enumerate() {
                match operands.get(index) {
                    None | Some([]) => {}
                    Some(&&[word]) => {
                        self.words.push(word);
                        banks = banks.with(word);
                    }
                    Some(words) => banks = self.push_tuple(words, banks),
                }
                *end = (self.words.len() - first_word) as u8;
            }
        }
        Inst {
            op,
            mods: Modifiers::default(),
            note: Note::None,
            encoding: None,
            order: Order::Free,
            loc,
            first_word: first_word as u32,
            ends,
            banks,
            has_tuple_source: srcs.iter().any(|src| src.len() > 1),
        }
    }

    #[inline(never)]
    fn push_tuple(&mut self, words: &[Word], banks: Banks) -> Banks {
        self.words.extend_from_slice(words);
        words.iter().fold(banks, |banks, &word| banks.with(word))
    }

    /// Makes an instruction like `inst`, with operands of its own.
    pub fn duplicate(&mut self, inst: &Inst) -> Inst {
        let first_word = self.words.len() as u32;
        self.words.extend_from_within(inst.words());
        Inst { first_word, ..*inst }
    }

    /// Makes an instruction like `inst` whose one-word result takes the place of `old`, which must die there.
    pub fn tie(&mut self, inst: &Inst, old: Word) -> Inst {
        let mut tied = self.duplicate(inst);
        self.words.push(old);
        tied.ends[MAX_DEFS + TIED_SOURCE] += 1;
        tied.banks = tied.banks.with(old);
        tied
    }

    /// Makes an instruction that sets `def` to `source`. Only a vector register is sure to reach, and be
    /// reached from, an accumulator. For a scalar `def`, all lanes must agree.
    pub fn create_copy(&mut self, def: Reg, source: Word, loc: Loc) -> Inst {
        let opcode = match (def.bank, source.reg().map(|reg| reg.bank)) {
            (Bank::Scalar, Some(Bank::Vector)) => Opcode::VReadfirstlaneB32,
            (Bank::Scalar, _) => Opcode::SMovB32,
            (Bank::Vector, Some(Bank::Accumulator)) => Opcode::VAccvgprReadB32,
            (Bank::Vector, _) => Opcode::VMovB32,
            (Bank::Accumulator, _) => Opcode::VAccvgprWriteB32,
        };
        self.create(Op::Machine(opcode), &[&[Word::Reg(def)]], &[&[source]], loc)
    }

    /// The words of the results of `inst`, and those of its sources.
    #[inline]
    pub fn operands(&self, inst: &Inst) -> (&[Word], &[Word]) {
        self.words[inst.words()].split_at(inst.defs().len())
    }

    /// The virtual registers among these words of the pool.
    #[inline]
    pub fn regs(&self, words: Range<usize>) -> impl DoubleEndedIterator<Item = Reg> {
        self.words[words].iter().filter_map(|word| word.reg())
    }

    /// The virtual registers of one bank among these words of the pool.
    #[inline]
    pub fn regs_in(&self, bank: Bank, words: Range<usize>) -> impl DoubleEndedIterator<Item = Reg> {
        self.words[words].iter().filter_map(move |word| word.in_bank(bank))
    }

    /// For each bank, one more than the highest register that an instruction names, VCC aside.
    pub fn registers_used(&self) -> Pressure {
        let mut used = Pressure::default();
        let insts = self.blocks.values().flat_map(|data| &data.insts);
        let regs = insts.flat_map(|inst| self.regs(inst.words()));
        regs.filter(|reg| reg.bank != Bank::Scalar || reg.at < Reg::VCC)
            .for_each(|reg| used[reg.bank] = used[reg.bank].max(u32::from(reg.at) + 1));
        used
    }

    /// Gives `from` one more successor.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        self.blocks[from].succs.push(to);
        self.blocks[to].preds.push(from);
    }

    /// For each block and each of its successors, where it stands among that one's predecessors.
    pub fn edge_indices(&self) -> Vec<[u32; 2]> {
        let mut indices = vec![[0; 2]; self.blocks.len()];
        for (block, data) in self.blocks.iter() {
            for (index, &pred) in data.preds.iter().enumerate() {
                indices[pred.index()][usize::from(self.blocks[pred].succs[0] != block)] = index as u32;
            }
        }
        indices
    }

    /// Puts a new block on every edge whose copies could stand at neither of its ends.
    pub fn split_critical_edges(&mut self) {
        for (from, places) in self.blocks.keys().zip(self.edge_indices()) {
            for (index, place) in places.into_iter().enumerate().take(self.blocks[from].succs.len()) {
                let to = self.blocks[from].succs[index];
                let needs_copies = self.blocks[to].preds.len() > 1 || !self.blocks[to].phis.is_empty();
                if self.blocks[from].succs.len() > 1 && needs_copies {
                    let jump = self.create(Op::Machine(Opcode::SBranch), &[], &[], Loc::NONE);
                    let (succs, preds) = (SmallVec::from_slice(&[to]), SmallVec::from_slice(&[from]));
                    let edge =
                        self.blocks.push(BlockData { phis: Vec::new(), insts: vec![jump], succs, preds });
                    self.blocks[from].succs[index] = edge;
                    self.blocks[to].preds[place as usize] = edge;
                }
            }
        }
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
