//! The columns of the opcode table: an opcode's format, unit, signature and flags. LLVM's counterpart is `MCInstrDesc`
//! with its `TSFlags`.

use bitflags::bitflags;

use super::Opcode;
use crate::operand::OperandType;
use crate::processor::{Generation, InstructionSet, MatrixCore};
use crate::target::Target;

/// Stands for the number of an opcode in an instruction set that lacks it.
pub(crate) const ABSENT: u16 = u16::MAX;

/// Outside the vector ALU's own format, this bit of an opcode's number is not in the opcode field. It stands for the
/// `lds` bit of a load, and for the prefix that gives an MFMA its scales.
pub(crate) const VARIANT: u16 = 0x100;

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
    /// Memory through an image descriptor: MIMG, or on gfx12 VIMAGE and VSAMPLE.
    Image,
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
    /// Global, scratch, buffer and image memory.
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
    pub struct Flags: u32 {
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
        /// One of the `v_permlane` family, which permutes lanes within the vector ALU.
        const PERMLANE = 1 << 14;
        /// An atomic on floats.
        const FLOAT_ATOMIC = 1 << 15;
        /// An atomic addition of floats. Not every processor can return the old value from vector memory.
        const FLOAT_ADD = 1 << 16;
        /// A compare-and-store in LDS. Before gfx11 its two data sources are encoded in reverse.
        const COMPARE_STORE = 1 << 17;
        /// Converts from an 8-bit float. SDWA then selects a part of the source, but not of the result.
        const FROM_FP8 = 1 << 18;
        /// An MFMA whose factors are f32, which AMD's manuals call SGEMM. It has wait states of its own.
        const F32_FACTORS = 1 << 19;
        /// A matrix instruction whose A has only two of every four elements. Its last source says which.
        const SPARSE = 1 << 20;
        /// An MFMA with a scale for A and one for B. Bit `n` of `op_sel` and of `op_sel_hi` pick the byte of scale `n`.
        const SCALED = 1 << 21;
        /// A load that writes LDS, at the address in M0 plus its offset plus a step for each lane, and no register.
        const TO_LDS = 1 << 22;
        /// Writes the byte of its result that bits 3:2 of `op_sel` number. The rest comes from its tied source.
        const BYTE_RESULT = 1 << 23;
        /// Reads the byte of its first source that bits 1:0 of `op_sel` number.
        const BYTE_SOURCE = 1 << 24;
        /// Converts between registers and the data format that its descriptor names.
        const FORMATTED = 1 << 25;
        /// An image instruction that goes through a sampler. On gfx12 it counts in `samplecnt`.
        const SAMPLER = 1 << 26;
        /// An image instruction whose address ends in a mipmap level.
        const LEVEL = 1 << 27;
        /// Has a lane mask or a 16-bit value among its operands. A 32-bit encoding has less room for either.
        const MASK_OR_HALF = 1 << 28;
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
    pub(crate) opcode: Opcode,
    /// For an MFMA, its passes through each [`MatrixCore`].
    pub(super) passes: [u8; MatrixCore::COUNT],
    /// Its number in each [`InstructionSet`].
    pub(super) numbers: [u16; InstructionSet::COUNT],
    /// Other mnemonics, each with the first and the last instruction set to use it.
    pub(super) spellings: [Option<(InstructionSet, InstructionSet, &'static str)>; 2],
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
        matches!(self.unit, Unit::Valu | Unit::Trans | Unit::Matrix)
    }

    /// Whether it is a global, scratch, flat, buffer or image instruction.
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

    /// Whether on `target` it is a load that only the `lds` bit tells from an ordinary one.
    pub(crate) fn has_lds_bit(&self, target: Target) -> bool {
        self.is(Flags::TO_LDS) && self.number(target.instruction_set).is_some_and(|number| number >= VARIANT)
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

    /// Every mnemonic that it has, on any processor.
    pub(crate) fn all_mnemonics(&self) -> impl Iterator<Item = &'static str> {
        let others = self.spellings.into_iter().flatten().map(|(.., name)| name);
        others.chain([self.name])
    }

    /// How many passes an MFMA makes through the matrix core of `target`, at most; zero for any other instruction.
    pub fn passes(&self, target: Target) -> u32 {
        target.matrix_core.map_or(0, |core| self.passes[core.column()].into())
    }

    /// Roughly how many cycles it keeps the matrix pipe busy: four for each pass of an MFMA, and 16 for a WMMA.
    pub fn pipe_cycles(&self, target: Target) -> u32 {
        if self.is(Flags::WMMA) { 16 } else { 4 * self.passes(target) }
    }

    /// Whether it is an MFMA on doubles, which AMD's manuals call DGEMM.
    pub const fn is_f64_mfma(&self) -> bool {
        self.is(Flags::MFMA) && matches!(self.defs, [OperandType::F64 | OperandType::F64x4])
    }

    /// Whether it has a lane mask, such as a carry, as its second result.
    #[inline]
    pub(crate) fn has_carry_out(&self) -> bool {
        self.defs.get(1) == Some(&OperandType::Mask)
    }

    /// Whether it is a `v_cmpx` that writes no mask beside EXEC, as from gfx10 on.
    #[inline]
    pub(crate) fn writes_only_exec(&self, target: Target) -> bool {
        matches!(self.defs, [OperandType::Mask, OperandType::Exec]) && target.generation() > Generation::Gfx9
    }
}
