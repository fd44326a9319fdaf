//! One instruction over virtual registers, and how it is made. LLVM's counterpart is `MachineInstr`.
//!
//! The operands of all instructions lie in one pool of [`Word`]s. A hardware instruction divides its words
//! among a few *slots*, which follow the operands of its opcode. One that needs more operands, or constraints
//! that no opcode implies, is [opaque](Op::Opaque).

use std::ops::Range;

use wavelift_ir::Loc;
use wavelift_isa::{Encoding, Flags, Modifiers, Opcode, OperandType, Target, Unit};

use crate::program::Note;
use crate::{Bank, Banks, Function, Reg, Signature, SignatureId, Word};

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A hardware instruction, without the operands that its opcode fixes (SCC, and EXEC as a result).
    Machine(Opcode),
    /// Names a register that the hardware or a caller has filled before the function starts.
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
    /// Combines each of up to three words across each row of 16 lanes, with an operation that ignores zeros. Its
    /// second source is a copy of EXEC. It gives each lane what the running lanes before it in its row come to, and
    /// then a tuple with each word's total for each row. The first result may be absent. On gfx9, the whole
    /// wave may count as one row.
    RowScan(Opcode),
    /// An instruction of which only the [`Signature`] is known, as with a call or inline assembly. It also
    /// clobbers SCC.
    Opaque(SignatureId),
    /// Gives the final size of the function's frame, as a multiple of the stack's alignment. If it has a source, it adds that.
    FrameSize,
    /// Raises the wave's high-water mark of the stack to its source, if that is higher, and gives the mark. The
    /// mark covers the slots that lanes have made at run time, whether those lanes are running or waiting.
    StackMark,
    /// Saves a register in this spill slot.
    Spill(u32),
    /// Fetches a register from this spill slot.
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
    /// Every instruction, since it changes what they do.
    Barrier,
}

/// The slots of the results, of the sources, and of the tied source.
const SLOTS: usize = Inst::DEF_SLOTS + Inst::SRC_SLOTS + 1;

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
    def_words: u16,
    all_words: u16,
    /// Where each slot ends, counted from the first word. Those of an opaque instruction are all empty.
    slot_ends: [u8; SLOTS],
    banks: Banks,
    has_tuple_source: bool,
}

impl Inst {
    /// How many results a hardware instruction can have.
    pub const DEF_SLOTS: usize = 2;
    /// How many sources a hardware instruction can have, apart from a tied one.
    pub const SRC_SLOTS: usize = 5;
    /// The most words in one operand.
    pub const MAX_TUPLE_WORDS: usize = 32;
    /// The most words in an opaque instruction, which is several times what all registers hold.
    pub const MAX_WORDS: usize = 4096;

    #[inline(always)]
    fn new(op: Op, loc: Loc, first_word: usize, slot_ends: [u8; SLOTS], banks: Banks) -> Self {
        Self {
            op,
            mods: Modifiers::default(),
            note: Note::None,
            encoding: None,
            order: Order::Free,
            loc,
            first_word: first_word as u32,
            def_words: slot_ends[Self::DEF_SLOTS - 1].into(),
            all_words: slot_ends[SLOTS - 1].into(),
            slot_ends,
            banks,
            has_tuple_source: false,
        }
    }

    /// The banks of its registers and clobbers. A pass over one bank skips the other instructions by this.
    #[inline]
    pub fn banks(&self) -> Banks {
        self.banks
    }

    /// Its opcode, if it is a hardware instruction.
    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        if let Op::Machine(opcode) | Op::Masked(opcode) = self.op { Some(opcode) } else { None }
    }

    fn span(&self, start: impl Into<usize>, end: impl Into<usize>) -> Range<usize> {
        self.first_word as usize + start.into()..self.first_word as usize + end.into()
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
            Op::FrameSize => !self.srcs().is_empty(),
            op => matches!(op, Op::VariableAddress(_) | Op::Masked(_) | Op::Opaque(_) | Op::StackMark),
        }
    }

    /// Whether this hardware instruction may write its results before it has read its sources.
    pub fn is_early_clobber(&self, target: Target) -> bool {
        self.opcode().is_some_and(|opcode| {
            // A scalar load that is replayed after a page fault reads its address again.
            let may_replay = opcode.info().unit == Unit::Smem && target.xnack.may_be_on();
            // Lowering copies the addend of a sparse product to its result, before the factors are read.
            may_replay || opcode.info().is(Flags::SPARSE) || target.is_early_clobber(opcode)
        })
    }

    /// The slot of the source that can only be VCC, if there is one.
    pub fn vcc_source(&self) -> Option<usize> {
        let types = self.opcode()?.info().srcs;
        if types.last() == Some(&OperandType::Vcc) { Some(types.len() - 1) } else { None }
    }

    fn slot(&self, index: usize) -> Range<usize> {
        let start = if index == 0 { 0 } else { self.slot_ends[index - 1] };
        self.span(start, self.slot_ends[index])
    }

    /// The words in each slot: the results, the sources and the tied source.
    pub fn slots(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        (0..SLOTS).map(|index| self.slot(index))
    }

    /// The words in each slot of a source, with the tied source last.
    pub fn source_slots(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        (Self::DEF_SLOTS..SLOTS).map(|index| self.slot(index))
    }

    /// The words of the result in slot number `index`, in the pool.
    pub fn def(&self, index: usize) -> Range<usize> {
        self.slot(index)
    }

    /// The words of the source in slot number `index`, in the pool. The tied source follows the others.
    pub fn src(&self, index: usize) -> Range<usize> {
        self.slot(Self::DEF_SLOTS + index)
    }

    /// The words of the source that shares its registers with the first result. Empty if there is none.
    pub fn tied_source(&self) -> Range<usize> {
        self.src(Self::SRC_SLOTS)
    }

    /// The words of all its results.
    pub fn defs(&self) -> Range<usize> {
        self.span(0_u16, self.def_words)
    }

    /// The words of all its sources.
    pub fn srcs(&self) -> Range<usize> {
        self.span(self.def_words, self.all_words)
    }

    /// The words of all its operands.
    pub fn words(&self) -> Range<usize> {
        self.span(0_u16, self.all_words)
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
        self.create_from(op, defs.iter().copied(), srcs.iter().copied(), loc)
    }

    /// The same, for operands that are not in slices.
    #[inline(always)]
    pub fn create_from<'a>(
        &mut self,
        op: Op,
        defs: impl Iterator<Item = &'a [Word]>,
        srcs: impl Iterator<Item = &'a [Word]>,
        loc: Loc,
    ) -> Inst {
        let first_word = self.words.len();
        let mut lengths = [0; SLOTS];
        let (def_lengths, src_lengths) = lengths.split_at_mut(Inst::DEF_SLOTS);
        let mut banks = Banks::default();
        for (words, length) in defs.zip(def_lengths) {
            banks = self.push_operand(words, banks);
            *length = words.len() as u8;
        }
        let mut has_tuple_source = false;
        for (words, length) in srcs.zip(src_lengths) {
            banks = self.push_operand(words, banks);
            *length = words.len() as u8;
            has_tuple_source |= words.len() > 1;
        }
        let mut end = 0;
        let slot_ends = lengths.map(|length| {
            end += length;
            end
        });
        Inst { has_tuple_source, ..Inst::new(op, loc, first_word, slot_ends, banks) }
    }

    /// The same for the commonest kind, which has one result and a few sources, of one word each.
    #[inline]
    pub fn create_plain(&mut self, op: Op, def: Word, srcs: impl Iterator<Item = Word>, loc: Loc) -> Inst {
        let first_word = self.words.len();
        let mut banks = Banks::default().with(def);
        self.words.push(def);
        for src in srcs {
            banks = banks.with(src);
            self.words.push(src);
        }
        let count = (self.words.len() - first_word) as u8;
        // The second result is absent, and so are the last sources.
        let slot_ends = [1, 1, 2, 3, 4, 5, 6, 6].map(|end| count.min(end));
        Inst::new(op, loc, first_word, slot_ends, banks)
    }

    /// Makes an opaque instruction that is in no block yet. `words` holds its results and then its sources,
    /// as `signature` divides them, and is no longer than [`Inst::MAX_WORDS`].
    pub fn create_opaque(&mut self, signature: Signature, words: &[Word], loc: Loc) -> Inst {
        let mut inst = self.create(Op::Opaque(self.signatures.next_key()), &[], &[], loc);
        inst.def_words = signature.defs.last().map_or(0, |last| last.words.end as u16);
        inst.all_words = words.len() as u16;
        inst.has_tuple_source = signature.srcs.iter().any(|src| src.words.len() > 1);
        inst.banks = self.push_tuple(words, inst.banks);
        for bank in Bank::ALL {
            if !signature.clobbers[bank as usize].is_empty() {
                inst.banks = inst.banks.with_bank(bank);
            }
        }
        self.signatures.push(signature);
        inst
    }

    /// Adds `words` to the pool, and their banks to `banks`.
    #[inline(always)]
    fn push_operand(&mut self, words: &[Word], banks: Banks) -> Banks {
        match *words {
            [] => banks,
            [word] => {
                self.words.push(word);
                banks.with(word)
            }
            _ => self.push_tuple(words, banks),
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

    /// Makes a hardware instruction like `inst` whose result is tied to `old`, which must die there.
    pub fn tie(&mut self, inst: &Inst, old: &[Word]) -> Inst {
        let mut tied = self.duplicate(inst);
        tied.banks = self.push_tuple(old, tied.banks);
        tied.slot_ends[SLOTS - 1] += old.len() as u8;
        tied.all_words += old.len() as u16;
        tied.has_tuple_source |= old.len() > 1;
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
        self.create_plain(Op::Machine(opcode), Word::Reg(def), std::iter::once(source), loc)
    }
}
