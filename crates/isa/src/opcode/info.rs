//! The columns of the opcode table.

use bitflags::bitflags;

use super::Opcode;
use crate::operand::OperandType;
use crate::processor::{Generation, InstructionSet, MatrixCore};
use crate::target::Target;

/// Stands for the number of an opcode in an instruction set that lacks it.
pub(crate) const ABSENT: u16 = u16::MAX;

/// A family of bit layouts. Each numbers its opcodes from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Scalar, with one source.
    Sop1,
    /// Scalar, with two sources.
    Sop2,
    /// A scalar compare.
    Sopc,
    /// Scalar, with a 16-bit constant.
    Sopk,
    /// Program control.
    Sopp,
    /// VOP3, and for some opcodes also one of VOP1, VOP2 and VOPC.
    Valu,
    /// VOP3P: packed arithmetic and matrix instructions.
    Packed,
    /// Scalar memory.
    Smem,
    /// The local data share.
    Ds,
    /// Memory through a generic pointer.
    Flat,
    /// Memory private to a lane.
    Scratch,
    /// Global memory.
    Global,
    /// Memory through a buffer descriptor.
    Buffer,
    /// Not an instruction of the hardware.
    Pseudo,
}

/// The 32-bit layouts of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShortForm {
    /// One source.
    Vop1,
    /// Two sources, the second a VGPR.
    Vop2,
    /// A compare into VCC, the second source a VGPR.
    Vopc,
}

/// The part of the processor that executes an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The scalar ALU.
    Salu,
    /// The vector ALU.
    Valu,
    /// The transcendental part of the vector ALU.
    Trans,
    /// MFMA and WMMA.
    Matrix,
    /// Scalar memory.
    Smem,
    /// Global, scratch and buffer memory.
    Vmem,
    /// The local data share.
    Ds,
    /// Vector memory or the local data share, as the address decides.
    Flat,
    /// Whatever changes the program counter or ends the wave.
    Branch,
    /// The sequencer: waits, nops, barriers, messages and modes.
    Control,
}

bitflags! {
    /// Yes-or-no facts about an opcode.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Reads memory. Atomics do.
        const LOAD = 1 << 0;
        /// Writes memory. Atomics do.
        const STORE = 1 << 1;
        /// Reads and writes memory in one step.
        const ATOMIC = 1 << 2;
        /// Reaches two LDS addresses, whose offsets count elements.
        const TWO_ADDRESSES = 1 << 3;
        /// Jumps by the signed number of words in `imm`, counted from the next instruction.
        const BRANCH = 1 << 4;
        /// Uses `imm`.
        const IMMEDIATE = 1 << 5;
        /// Does something that its operands do not show, whatever EXEC holds.
        const EFFECTS = 1 << 6;
        /// Moves data between lanes, or between one lane and an SGPR.
        const CROSS_LANE = 1 << 7;
        /// Writes its result before it has read all its sources. See [`Target::is_early_clobber`].
        const EARLY_CLOBBER = 1 << 8;
        /// Has no 64-bit encoding.
        const SHORT_ONLY = 1 << 9;
        /// Writes both its registers: `defs` is `[a, b]` and `srcs` is `[b, a]`.
        const SWAP = 1 << 10;
        /// A dot product.
        const DOT = 1 << 11;
        /// A matrix instruction of CDNA.
        const MFMA = 1 << 12;
        /// A matrix instruction of RDNA.
        const WMMA = 1 << 13;
    }
}

/// A row of the opcode table.
#[derive(Debug)]
pub struct Info {
    /// The gfx11 mnemonic, or failing that the opcode's own.
    pub name: &'static str,
    /// How it is encoded.
    pub format: Format,
    /// What executes it.
    pub unit: Unit,
    /// The types of its results.
    pub defs: &'static [OperandType],
    /// The types of its sources.
    pub srcs: &'static [OperandType],
    /// Yes-or-no facts.
    pub flags: Flags,
    /// The source that must be the same register as the first result.
    pub tied: Option<u8>,
    /// The opcode that gives the same results once the first two sources change places.
    pub commuted: Option<Opcode>,
    /// The bytes that a lane moves to or from each address.
    pub access_bytes: u8,
    opcode: Opcode,
    passes: u8,
    numbers: [u16; InstructionSet::COUNT],
    /// Other mnemonics, each with the first and the last instruction set to use it.
    spellings: [Option<(InstructionSet, InstructionSet, &'static str)>; 2],
}

impl Info {
    /// Whether any of `flags` is set.
    #[inline]
    pub const fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether the vector ALU executes it, transcendental and matrix instructions included.
    #[inline]
    pub const fn is_valu(&self) -> bool {
        matches!(self.format, Format::Valu | Format::Packed)
    }

    /// Whether it is a global, scratch, flat or buffer instruction.
    #[inline]
    pub const fn is_vmem(&self) -> bool {
        matches!(self.unit, Unit::Vmem | Unit::Flat)
    }

    /// Whether it works lane by lane, and so reads EXEC without naming it.
    #[inline]
    pub const fn is_vector(&self) -> bool {
        self.is_valu() || self.is_vmem() || matches!(self.unit, Unit::Ds)
    }

    /// Whether it is in a memory format, as cache control and lane permutes also are.
    #[inline]
    pub const fn is_memory(&self) -> bool {
        matches!(self.unit, Unit::Smem | Unit::Vmem | Unit::Ds | Unit::Flat)
    }

    /// Its number within its format, if `set` has it.
    #[inline]
    pub const fn number(&self, set: InstructionSet) -> Option<u16> {
        match self.numbers[set as usize] {
            ABSENT => None,
            number => Some(number),
        }
    }

    /// The 32-bit encoding of a vector instruction and its number there, if it has one on `target`.
    #[inline]
    pub fn short_form(&self, target: Target) -> Option<(ShortForm, u16)> {
        if self.format != Format::Valu {
            return None;
        }
        let vop1 = target.generation().first_vop1();
        match self.number(target.instruction_set)? {
            number @ 0..0x100 => Some((ShortForm::Vopc, number)),
            number @ 0x100..0x140 => Some((ShortForm::Vop2, number - 0x100)),
            number if (vop1..vop1 + 0x80).contains(&number) => Some((ShortForm::Vop1, number - vop1)),
            _ => None,
        }
    }

    /// The mnemonic that an assembler for `target` expects.
    pub fn mnemonic(&self, target: Target) -> &'static str {
        let mut spellings = self.spellings.into_iter().flatten();
        let spelling = spellings.find(|&(first, last, _)| (first..=last).contains(&target.instruction_set));
        spelling.map_or(self.name, |(.., name)| name)
    }

    /// How many passes an MFMA makes through the matrix core; zero for any other instruction.
    pub fn passes(&self, target: Target) -> u32 {
        match (self.defs, target.matrix_core) {
            _ if !self.is(Flags::MFMA) => 0,
            ([OperandType::F64x4], Some(MatrixCore::Cdna4)) => 16,
            ([OperandType::F64 | OperandType::F64x4], _) => self.passes.into(),
            // Before gfx942 the shape alone decides; the table holds the later, often halved, count.
            (_, Some(MatrixCore::Cdna1 | MatrixCore::Cdna2)) if self.passes > 2 => {
                if self.name.contains("32x32") { 16 } else { 8 }
            }
            _ => self.passes.into(),
        }
    }
}

/// The vocabulary of the table's rows.
impl Info {
    pub(super) const fn new(
        opcode: Opcode,
        name: &'static str,
        format: Format,
        by_generation: [u16; 4],
        defs: &'static [OperandType],
        srcs: &'static [OperandType],
    ) -> Self {
        let mut numbers = [ABSENT; InstructionSet::COUNT];
        let mut set = 0;
        while set < numbers.len() {
            numbers[set] = by_generation[InstructionSet::ALL[set].generation() as usize];
            set += 1;
        }
        let unit = match format {
            Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk => Unit::Salu,
            Format::Sopp | Format::Pseudo => Unit::Control,
            Format::Smem => Unit::Smem,
            Format::Valu | Format::Packed => Unit::Valu,
            Format::Ds => Unit::Ds,
            Format::Flat => Unit::Flat,
            Format::Scratch | Format::Global | Format::Buffer => Unit::Vmem,
        };
        Info {
            name,
            format,
            unit,
            defs,
            srcs,
            flags: Flags::empty(),
            tied: None,
            commuted: None,
            access_bytes: 0,
            opcode,
            passes: 0,
            numbers,
            spellings: [None; 2],
        }
    }

    /// Within the generation of `first`, only it and its successors have the opcode.
    pub(super) const fn since(self, first: InstructionSet) -> Self {
        self.without(first.generation(), 0, first as usize)
    }

    /// Within the generation of `last`, its successors lack the opcode.
    pub(super) const fn until(self, last: InstructionSet) -> Self {
        self.without(last.generation(), last as usize + 1, InstructionSet::COUNT)
    }

    const fn without(mut self, generation: Generation, mut set: usize, end: usize) -> Self {
        while set < end {
            if InstructionSet::ALL[set].generation() as u8 == generation as u8 {
                self.numbers[set] = ABSENT;
            }
            set += 1;
        }
        self
    }

    pub(super) const fn renumbered(mut self, set: InstructionSet, number: u16) -> Self {
        self.numbers[set as usize] = number;
        self
    }

    /// Up to and including `last`, the mnemonic is `name`.
    pub(super) const fn formerly(self, last: InstructionSet, name: &'static str) -> Self {
        self.spelled(InstructionSet::ALL[0], last, name)
    }

    /// From `first` on, the mnemonic is `name`.
    pub(super) const fn renamed(self, first: InstructionSet, name: &'static str) -> Self {
        self.spelled(first, InstructionSet::ALL[InstructionSet::COUNT - 1], name)
    }

    pub(super) const fn spelled(
        mut self,
        first: InstructionSet,
        last: InstructionSet,
        name: &'static str,
    ) -> Self {
        self.spellings[self.spellings[0].is_some() as usize] = Some((first, last, name));
        self
    }

    pub(super) const fn commutative(self) -> Self {
        Info { commuted: Some(self.opcode), ..self }
    }

    pub(super) const fn commutes_to(self, opcode: Opcode) -> Self {
        Info { commuted: Some(opcode), ..self }
    }

    pub(super) const fn tied(self, source: u8) -> Self {
        Info { tied: Some(source), ..self }
    }

    const fn with(self, flags: Flags) -> Self {
        Info { flags: self.flags.union(flags), ..self }
    }

    pub(super) const fn load(self, access_bytes: u8) -> Self {
        Info { access_bytes, ..self }.with(Flags::LOAD)
    }

    pub(super) const fn store(self, access_bytes: u8) -> Self {
        Info { access_bytes, ..self }.with(Flags::STORE)
    }

    pub(super) const fn atomic(self, access_bytes: u8) -> Self {
        self.load(access_bytes).store(access_bytes).with(Flags::ATOMIC)
    }

    pub(super) const fn two_addresses(self) -> Self {
        self.with(Flags::TWO_ADDRESSES)
    }

    pub(super) const fn control(self) -> Self {
        Info { unit: Unit::Branch, ..self }
    }

    pub(super) const fn branch(self) -> Self {
        self.control().immediate().with(Flags::BRANCH)
    }

    pub(super) const fn immediate(self) -> Self {
        self.with(Flags::IMMEDIATE)
    }

    pub(super) const fn effects(self) -> Self {
        self.with(Flags::EFFECTS)
    }

    pub(super) const fn cross_lane(self) -> Self {
        self.with(Flags::CROSS_LANE)
    }

    pub(super) const fn early_clobber(self) -> Self {
        self.with(Flags::EARLY_CLOBBER)
    }

    pub(super) const fn short_only(self) -> Self {
        self.with(Flags::SHORT_ONLY)
    }

    pub(super) const fn swap(self) -> Self {
        self.tied(1).with(Flags::SWAP)
    }

    pub(super) const fn dot(self) -> Self {
        self.with(Flags::DOT)
    }

    pub(super) const fn trans(self) -> Self {
        Info { unit: Unit::Trans, ..self }
    }

    pub(super) const fn mfma(self, passes: u8) -> Self {
        Info { unit: Unit::Matrix, passes, ..self }.with(Flags::MFMA)
    }

    pub(super) const fn wmma(self) -> Self {
        Info { unit: Unit::Matrix, ..self }.with(Flags::WMMA)
    }
}
