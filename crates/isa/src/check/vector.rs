//! The rules that each encoding of the vector ALU has for operands and modifiers.

use super::{Checker, Illegal, Result, require};
use crate::inst::{Encoding, Inst};
use crate::layout::{self, Masks, SourcePlaces};
use crate::opcode::{Flags, Format, Opcode, ShortForm};
use crate::operand::{Operand, OperandType};
use crate::processor::{Features, Generation};
use crate::register::File;

impl Checker<'_> {
    pub(super) fn takes_literal(&self) -> bool {
        match self.inst.encoding {
            Encoding::E64 => {
                self.target.supports(Features::VOP3_LITERAL)
                    && self.info.srcs.first() != Some(&OperandType::Mix)
            }
            Encoding::Sdwa | Encoding::Dpp | Encoding::E64Dpp => false,
            Encoding::Only | Encoding::E32 | Encoding::DualX | Encoding::DualY => true,
        }
    }

    #[inline]
    pub(super) fn vector_operands(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        if inst.encoding.is_dpp() {
            require(inst.srcs[0].is_in(File::Vector), Illegal::Source(0))?;
            let is_vector = self.second_field_source().is_none_or(|at| inst.srcs[at].is_in(File::Vector));
            require(is_vector || target.supports(Features::DPP_SCALAR_SRC1), Illegal::Source(1))?;
        }
        if !matches!(inst.encoding, Encoding::E64 | Encoding::E64Dpp) {
            self.short_operands()?;
        }
        if info.is(Flags::MFMA) {
            self.mfma_operands()?;
        }
        if inst.opcode == Opcode::VAccvgprWriteB32 {
            let is_scalar = inst.srcs[0].is_in(File::Scalar);
            require(!is_scalar || target.supports(Features::UNIFIED_AGPRS), Illegal::Source(0))?;
        }
        if target.is_early_clobber(inst.opcode)
            && let Some(result) = inst.defs[0].reg()
        {
            let accumulates = info.is(Flags::MFMA | Flags::WMMA) && inst.srcs[2] == inst.defs[0];
            let third = match (inst.opcode, inst.srcs[2]) {
                _ if accumulates => Operand::None,
                // Where only the low half of the result matters, the addend's high half may be any register.
                (Opcode::VMadU64U32 | Opcode::VMadI64I32, Operand::Reg(addend)) => addend.word(0).into(),
                (_, third) => third,
            };
            let indices = if info.is(Flags::SPARSE) { inst.srcs[3] } else { Operand::None };
            let overlaps =
                [inst.srcs[0], inst.srcs[1], third, indices].iter().any(|src| src.overlaps(result));
            require(!overlaps, Illegal::EarlyClobber)?;
        }
        Ok(())
    }

    fn mfma_operands(&self) -> Result {
        let inst = self.inst;
        let is_unified = self.target.supports(Features::UNIFIED_AGPRS);
        let file = inst.defs[0].reg().map(|reg| reg.file);
        require(is_unified || file == Some(File::Accumulator), Illegal::Result(0))?;
        require(inst.srcs[2].reg().map_or(is_unified, |c| Some(c.file) == file), Illegal::Source(2))?;
        if self.info.srcs[0] == OperandType::F8F6F4 {
            let abid = inst.mods.imm >> 3 & 15;
            require(
                abid == 0 && inst.mods.factor_formats().iter().all(|&format| format <= 4),
                Illegal::Modifier,
            )?;
        }
        require(!self.info.is(Flags::SPARSE) || inst.mods.imm >> 7 == 0, Illegal::Modifier)
    }

    /// The rules of VOP1, VOP2 and VOPC, and of the encodings built on them.
    fn short_operands(&self) -> Result {
        if self.info.is(Flags::MASK_OR_HALF) {
            self.short_masks_and_halves()?;
        }
        let Some(second) = self.second_field_source() else { return Ok(()) };
        let is_sdwa = self.inst.encoding == Encoding::Sdwa;
        require(is_sdwa || self.inst.srcs[second].is_in(File::Vector), Illegal::Source(second))
    }

    fn second_field_source(&self) -> Option<usize> {
        SourcePlaces::of(self.info).in_field(1, Masks::Implied)
    }

    /// Those encodings imply VCC for a lane mask, and name only the halves of the lower VGPRs.
    fn short_masks_and_halves(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        let is_sdwa = inst.encoding == Encoding::Sdwa;
        let names_its_mask = is_sdwa && matches!(info.short_form(target), Some((ShortForm::Vopc, _)));
        let fits = |operand: Operand, ty: OperandType| match operand {
            Operand::Reg(reg) if ty == OperandType::Mask => reg == target.vcc() || names_its_mask,
            Operand::Reg(reg) if ty.is_16_bit() && target.supports(Features::TRUE16) => {
                reg.file != File::Vector || reg.index < 128
            }
            _ => true,
        };
        for (at, &ty) in info.defs.iter().enumerate() {
            require(fits(inst.defs[at], ty), Illegal::Result(at))?;
        }
        for (at, &ty) in info.srcs.iter().enumerate() {
            require(fits(inst.srcs[at], ty), Illegal::Source(at))?;
        }
        Ok(())
    }

    /// The rules for an instruction that has some modifier.
    pub(super) fn vector_modifiers(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let mods = &self.inst.mods;
        // A bit for each source that is a float, and for each operand that is half of a VGPR.
        let mut floats = 0;
        let mut halves = 0;
        for (at, ty) in info.srcs.iter().enumerate() {
            floats |= u8::from(ty.is_float() || inst.opcode == Opcode::VCndmaskB16) << at;
            halves |= u8::from(ty.is_16_bit() && inst.srcs[at].is_in(File::Vector)) << at;
        }
        halves |= u8::from(info.defs.first().is_some_and(|ty| ty.is_16_bit())) << Inst::OP_SEL_RESULT;
        // A tied source has no field, and so no modifiers of its own: it is the same half as the result.
        let tied = info.tied.map_or(0, |tied| 1 << tied) & 0b111;
        require((mods.neg | mods.abs | mods.neg_hi) & tied == 0, Illegal::Modifier)?;
        let follows_result = (mods.op_sel & tied != 0) == (mods.op_sel >> Inst::OP_SEL_RESULT != 0);
        require(follows_result || halves & tied == 0, Illegal::Modifier)?;
        let signs_fit = (mods.neg | mods.abs) & !floats == 0;
        let short_op_sel = if self.target.supports(Features::TRUE16) { halves } else { 0 };
        let op_sel_fits_short = mods.op_sel & !short_op_sel == 0;
        let result_is_plain = mods.omod == 0 && !mods.clamp;
        let fits = match inst.encoding {
            _ if info.is(Flags::MFMA) => {
                let bytes_fit = info.is(Flags::SCALED) && mods.op_sel | mods.op_sel_hi <= 0b11;
                bytes_fit && mods.neg | mods.abs | mods.neg_hi == 0 && result_is_plain
            }
            _ if info.format == Format::Packed => {
                let is_mix = info.srcs[0] == OperandType::Mix;
                // One field holds `abs` for mixed precision, and `neg_hi` for the rest.
                let without_field = if is_mix { mods.neg_hi } else { mods.abs };
                mods.omod == 0 && without_field == 0 && mods.op_sel & !self.op_sel_fields() == 0
            }
            _ if mods.neg_hi != 0 => false,
            Encoding::E64 | Encoding::E64Dpp => {
                let has_mask_result = info.has_carry_out();
                // On gfx9 only the opcodes that have no 32-bit form can select halves.
                let lacks_op_sel = self.target.generation() < Generation::Gfx11
                    && info.short_form(self.target).is_some()
                    && !info.is(Flags::CROSS_LANE);
                signs_fit
                    && mods.op_sel & !self.op_sel_fields() == 0
                    && !(has_mask_result && mods.abs | mods.op_sel != 0)
                    && !(lacks_op_sel && mods.op_sel != 0)
            }
            Encoding::Sdwa => signs_fit && mods.op_sel == 0,
            Encoding::Dpp if !mods.dpp.eight_lanes => signs_fit && op_sel_fits_short && result_is_plain,
            _ => mods.neg | mods.abs == 0 && op_sel_fits_short && result_is_plain,
        };
        require(fits, Illegal::Modifier)
    }

    /// The bits of `op_sel` that mean something in a 64-bit encoding.
    fn op_sel_fields(&self) -> u8 {
        let info = self.info;
        if info.is(Flags::SPARSE | Flags::PERMLANE) {
            return 0b11;
        }
        if info.format == Format::Packed {
            return layout::packed_sources(info);
        }
        let mut fields = 0;
        for (at, ty) in info.srcs.iter().enumerate() {
            fields |= u8::from(ty.is_16_bit()) << at;
        }
        fields |= u8::from(info.defs.first().is_some_and(|ty| ty.is_16_bit())) << Inst::OP_SEL_RESULT;
        if info.is(Flags::BYTE_SOURCE) || info.is(Flags::FROM_FP8) && !info.srcs[0].is_16_bit() {
            fields |= 0b11;
        }
        if info.is(Flags::BYTE_RESULT) {
            fields |= 0b1100;
        }
        fields
    }
}
