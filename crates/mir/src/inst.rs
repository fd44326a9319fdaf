//! One instruction over virtual registers, and how it is made.

use std::ops::Range;

use wavelift_ir::Loc;
use wavelift_isa::{Encoding, Modifiers, Opcode, OperandType};

use crate::program::Note;
use crate::{Bank, Banks, Function, Reg, Word};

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

impl Function {
    /// Makes an instruction that is in no block yet. An empty source is an absent one.
    #[inline]
    pub fn create(&mut self, op: Op, defs: &[&[Word]], srcs: &[&[Word]], loc: Loc) -> Inst {
        let first_word = self.words.len();
        let mut ends = [0; MAX_DEFS + TIED_SOURCE + 1];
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
}
