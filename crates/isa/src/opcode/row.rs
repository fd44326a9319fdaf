//! The words in which a row of the opcode table is written. Each sets a column or a flag of [`Info`].

use super::Opcode;
use super::info::{ABSENT, Flags, Format, Info, Unit};
use crate::operand::OperandType;
use crate::processor::{Generation, InstructionSet, MatrixCore};

const fn has_mask_or_half(types: &[OperandType]) -> bool {
    match types {
        [] => false,
        [ty, rest @ ..] => matches!(ty, OperandType::Mask) || ty.is_16_bit() || has_mask_or_half(rest),
    }
}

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
            Format::Scratch | Format::Global | Format::Buffer | Format::Image => Unit::Vmem,
        };
        let flags = if has_mask_or_half(defs) || has_mask_or_half(srcs) {
            Flags::MASK_OR_HALF
        } else {
            Flags::empty()
        };
        Info {
            name,
            format,
            unit,
            defs,
            srcs,
            flags,
            tied: None,
            commuted: None,
            access_bytes: 0,
            opcode,
            passes: [0; MatrixCore::COUNT],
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

    /// In `set` alone, it has another number.
    pub(super) const fn renumbered(mut self, set: InstructionSet, number: u16) -> Self {
        self.numbers[set as usize] = number;
        self
    }

    /// In `first` and its successors within its generation, it has another number.
    pub(super) const fn renumbered_since(mut self, first: InstructionSet, number: u16) -> Self {
        let mut set = first as usize;
        while set < InstructionSet::COUNT {
            if InstructionSet::ALL[set].generation() as u8 == first.generation() as u8 {
                self.numbers[set] = number;
            }
            set += 1;
        }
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

    /// From `first` up to and including `last`, the mnemonic is `name`.
    pub(super) const fn spelled(
        mut self,
        first: InstructionSet,
        last: InstructionSet,
        name: &'static str,
    ) -> Self {
        let free = if self.spellings[0].is_none() { 0 } else { 1 };
        assert!(self.spellings[free].is_none(), "a row has room for two other mnemonics");
        self.spellings[free] = Some((first, last, name));
        self
    }

    pub(super) const fn commutative(self) -> Self {
        Info { commuted: Some(self.opcode), ..self }
    }

    pub(super) const fn commutes_to(self, opcode: Opcode) -> Self {
        Info { commuted: Some(opcode), ..self }
    }

    /// A request that will become a vector instruction.
    pub(super) const fn in_vector_alu(self) -> Self {
        Self { unit: Unit::Valu, ..self }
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

    pub(super) const fn load_to_lds(self, access_bytes: u8) -> Self {
        self.load(access_bytes).with(Flags::TO_LDS)
    }

    pub(super) const fn formatted(self) -> Self {
        self.with(Flags::FORMATTED)
    }

    pub(super) const fn sample(self) -> Self {
        self.load(16).formatted().with(Flags::SAMPLER)
    }

    pub(super) const fn with_level(self) -> Self {
        self.with(Flags::LEVEL)
    }

    pub(super) const fn float(self) -> Self {
        self.with(Flags::FLOAT_ATOMIC)
    }

    pub(super) const fn float_add(self) -> Self {
        self.float().with(Flags::FLOAT_ADD)
    }

    pub(super) const fn compare_store(self) -> Self {
        self.with(Flags::COMPARE_STORE)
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

    pub(super) const fn permlane(self) -> Self {
        self.cross_lane().with(Flags::PERMLANE)
    }

    pub(super) const fn fp8_source(self) -> Self {
        self.with(Flags::FROM_FP8)
    }

    pub(super) const fn byte_source(self) -> Self {
        self.with(Flags::BYTE_SOURCE)
    }

    /// The last source is the old value of the result.
    pub(super) const fn byte_result(self) -> Self {
        let last = self.srcs.len() as u8 - 1;
        self.tied(last).with(Flags::BYTE_RESULT)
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

    /// `passes` has a column for each matrix core, with zero where that lacks the opcode.
    pub(super) const fn mfma(self, passes: [u8; MatrixCore::COUNT]) -> Self {
        Info { unit: Unit::Matrix, passes, ..self }.with(Flags::MFMA)
    }

    pub(super) const fn f32_factors(self) -> Self {
        self.with(Flags::F32_FACTORS)
    }

    pub(super) const fn scaled(self) -> Self {
        self.with(Flags::SCALED)
    }

    /// The sum is always added to the result's own registers.
    pub(super) const fn sparse(self) -> Self {
        self.tied(2).with(Flags::SPARSE)
    }

    pub(super) const fn wmma(self) -> Self {
        Info { unit: Unit::Matrix, ..self }.with(Flags::WMMA)
    }
}
