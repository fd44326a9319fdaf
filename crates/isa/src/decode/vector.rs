//! Decodes the vector ALU's formats: VOP1, VOP2 and VOPC with SDWA and DPP, VOP3, VOP3P and VOPD.

use super::{DecodeError, Decoder, Result};
use crate::inst::{Dpp, Encoding, Inst, Select, Unused};
use crate::layout::{Masks, code, dpp, dual, field_sources, long, sdwa, short};
use crate::opcode::{Flags, Format, Info, Opcode, VARIANT};
use crate::operand::{Operand, OperandType};
use crate::processor::Features;
use crate::register::{File, Reg};

impl Decoder {
    /// The first result of a vector instruction, from the number in its field.
    fn result(&self, info: &Info, number: u32) -> Result<Operand> {
        match info.defs {
            [] => Ok(Operand::None),
            _ if info.writes_only_exec(self.target) => Ok(Operand::None),
            [ty @ (OperandType::Mask | OperandType::Sgpr), ..] => {
                self.scalar_register(number, ty.words(self.target))
            }
            [ty, ..] => self.operand(code::FIRST_VGPR + number, *ty),
        }
    }

    /// Reads a 32-bit encoding. The table has its opcode under the number of the 64-bit one.
    pub(super) fn short(&mut self) -> Result<Inst> {
        let is_compare = short::VOPC.matches(&self.words);
        let number = if is_compare {
            self.get(short::VOPC.opcode)
        } else if short::VOP1.matches(&self.words) {
            self.get(short::VOP1.opcode) + u32::from(self.target.generation().first_vop1())
        } else {
            self.get(short::VOP2.opcode) + 0x100
        };
        let mut inst = Inst { encoding: Encoding::E32, ..self.blank(Format::Valu, number)? };
        let info = inst.opcode.info();
        info.short_form(self.target).ok_or(DecodeError::Unknown(self.words[0]))?;
        let mut result = if is_compare { Reg::VCC_LO.index.into() } else { self.get(short::DST) };
        let mut codes = [self.get(short::SRC[0]), code::FIRST_VGPR + self.get(short::SRC[1])];
        match codes[0] {
            code::SDWA => self.sdwa(&mut inst, &mut codes, is_compare.then_some(&mut result))?,
            code::DPP | code::DPP8 | code::DPP8_FETCH_INACTIVE => {
                self.dpp(&mut inst, &mut codes[0], Encoding::Dpp)
            }
            _ => {}
        }
        if self.target.supports(Features::TRUE16) {
            for (source, code) in field_sources(info, Masks::Implied).zip(&mut codes) {
                if info.srcs[source].is_16_bit() && *code >= code::FIRST_VGPR + code::HIGH_HALF {
                    *code -= code::HIGH_HALF;
                    inst.mods.op_sel |= 1 << source;
                }
            }
            if info.defs.first().is_some_and(|ty| ty.is_16_bit()) && result >= code::HIGH_HALF {
                result -= code::HIGH_HALF;
                inst.mods.op_sel |= 1 << Inst::OP_SEL_RESULT;
                if let Some(tied) = info.tied {
                    inst.mods.op_sel |= 1 << tied;
                }
            }
        }
        inst.defs[0] = self.result(info, result)?;
        if info.has_carry_out() {
            inst.defs[1] = self.target.vcc().into();
        }
        self.sources(&mut inst, &codes, Masks::Implied)?;
        Ok(inst)
    }

    /// Reads the SDWA word, and corrects the `codes` of the sources and the `mask` that a compare writes.
    fn sdwa(&mut self, inst: &mut Inst, codes: &mut [u32; 2], mask: Option<&mut u32>) -> Result<()> {
        let select = |number: u32| Select::ALL.get(number as usize).copied();
        self.len = 2;
        inst.encoding = Encoding::Sdwa;
        codes[0] = code::FIRST_VGPR + self.get(sdwa::SRC0);
        let mods = &mut inst.mods;
        let count = field_sources(inst.opcode.info(), Masks::Implied).count();
        for (source, code) in codes.iter_mut().enumerate().take(count) {
            mods.sdwa.src[source] = select(self.get(sdwa::SEL[source])).ok_or(self.bad_operand())?;
            mods.sdwa.sext |= (self.get(sdwa::SEXT[source]) as u8) << source;
            mods.neg |= (self.get(sdwa::NEG[source]) as u8) << source;
            mods.abs |= (self.get(sdwa::ABS[source]) as u8) << source;
            if self.is_set(sdwa::IS_SCALAR[source]) {
                *code -= code::FIRST_VGPR;
            }
        }
        match mask {
            Some(mask) if self.is_set(sdwa::HAS_MASK_DST) => *mask = self.get(sdwa::MASK_DST),
            Some(_) => {}
            None => {
                let unused = Unused::ALL.get(self.get(sdwa::UNUSED) as usize);
                mods.sdwa.unused = *unused.ok_or(self.bad_operand())?;
                mods.sdwa.dst = select(self.get(sdwa::DST_SEL)).ok_or(self.bad_operand())?;
                mods.clamp = self.is_set(sdwa::CLAMP);
                mods.omod = self.get(sdwa::OMOD) as u8;
            }
        }
        Ok(())
    }

    /// Reads the DPP word that `first` announces, and replaces that code by the true first source's.
    fn dpp(&mut self, inst: &mut Inst, first: &mut u32, encoding: Encoding) {
        let word = [self.words[self.len], 0, 0];
        self.len += 1;
        inst.encoding = encoding;
        inst.mods.dpp = if *first == code::DPP {
            Dpp {
                control: dpp::CONTROL.get(&word),
                eight_lanes: false,
                row_mask: dpp::ROW_MASK.get(&word) as u8,
                bank_mask: dpp::BANK_MASK.get(&word) as u8,
                bound_ctrl: dpp::BOUND_CTRL.is_set(&word),
                fetch_inactive: dpp::FETCH_INACTIVE.is_set(&word),
            }
        } else {
            let fetch_inactive = *first == code::DPP8_FETCH_INACTIVE;
            Dpp { control: dpp::EIGHT_LANES.get(&word), eight_lanes: true, fetch_inactive, ..Dpp::default() }
        };
        if *first == code::DPP && encoding == Encoding::Dpp {
            inst.mods.neg = (dpp::NEG[0].get(&word) | dpp::NEG[1].get(&word) << 1) as u8;
            inst.mods.abs = (dpp::ABS[0].get(&word) | dpp::ABS[1].get(&word) << 1) as u8;
        }
        *first = code::FIRST_VGPR + dpp::SRC0.get(&word);
    }

    pub(super) fn long(&mut self, mut inst: Inst) -> Result<Inst> {
        let info = inst.opcode.info();
        self.len = 2;
        inst.encoding = Encoding::E64;
        inst.defs[0] = self.result(info, self.get(long::DST))?;
        if info.has_carry_out() {
            inst.defs[1] = self.scalar_register(self.get(long::MASK_DST), self.target.mask_words())?;
        }
        self.long_modifiers(&mut inst);
        let mut codes = long::SRC.map(|field| self.get(field));
        if matches!(codes[0], code::DPP | code::DPP8 | code::DPP8_FETCH_INACTIVE) {
            self.dpp(&mut inst, &mut codes[0], Encoding::E64Dpp);
        }
        self.sources(&mut inst, &codes, Masks::InField)?;
        if info.is(Flags::MFMA) {
            self.mark_agprs(&mut inst);
        }
        Ok(inst)
    }

    /// Whether the words are the prefix of a scaled MFMA.
    pub(super) fn is_at_scales(&self) -> bool {
        let header = long::header_of(Format::Packed, self.target.generation());
        header.matches(&self.words)
            && self.get(header.opcode) == long::SCALE_PREFIX.into()
            && self.target.has(Opcode::VMfmaScaleF32_16x16x128F8f6f4)
    }

    /// Reads that prefix, and the MFMA with which `rest` starts.
    pub(super) fn scaled_mfma(&mut self, rest: &[u8]) -> Result<Inst> {
        self.len = 4;
        let header = long::header_of(Format::Packed, self.target.generation());
        let mut mfma = Decoder::new(rest, self.target);
        let has_modifiers = [long::NEG, long::NEG_HI, long::CLAMP].iter().any(|&field| self.is_set(field));
        if has_modifiers || !header.matches(&mfma.words) || !mfma.is_set(long::IS_SCALED) {
            return Err(self.bad_operand());
        }
        long::IS_SCALED.clear(&mut mfma.words);
        let blank = mfma.blank(Format::Packed, mfma.get(header.opcode) | u32::from(VARIANT))?;
        let mut inst = mfma.long(blank)?;
        for scale in 0..2 {
            inst.srcs[3 + scale] = self.operand(self.get(long::SRC[scale]), OperandType::B32)?;
        }
        inst.mods.op_sel = self.get(long::PACKED_OP_SEL) as u8;
        inst.mods.op_sel_hi = self.get(long::OP_SEL_HI) as u8;
        Ok(inst)
    }

    /// An MFMA names AGPRs by the numbers of VGPRs, and has bits to tell which are meant.
    fn mark_agprs(&self, inst: &mut Inst) {
        let move_to_agprs = |operand: &mut Operand| {
            if let Operand::Reg(reg) = operand
                && reg.file == File::Vector
            {
                reg.file = File::Accumulator;
            }
        };
        for factor in 0..2 {
            if self.is_set(long::IS_AGPR[factor]) {
                move_to_agprs(&mut inst.srcs[factor]);
            }
        }
        if self.is_set(long::IS_AGPR[2]) || !self.target.supports(Features::UNIFIED_AGPRS) {
            move_to_agprs(&mut inst.srcs[2]);
            move_to_agprs(&mut inst.defs[0]);
        }
    }

    fn long_modifiers(&self, inst: &mut Inst) {
        let info = inst.opcode.info();
        let mods = &mut inst.mods;
        let get = |field| self.get(field) as u8;
        if info.is(Flags::MFMA) {
            mods.imm = (self.get(long::CBSZ_ABID) | self.get(long::BLGP) << 7) as u16;
            return;
        }
        mods.clamp = self.is_set(long::CLAMP);
        if info.is(Flags::IMMEDIATE) {
            mods.imm = (get(long::NEG) | get(long::ABS) << 3 | get(long::OMOD) << 6).into();
            mods.op_sel = get(long::OP_SEL);
            return;
        }
        mods.neg = get(long::NEG);
        if info.format == Format::Packed {
            if info.srcs[0] == OperandType::Mix {
                mods.abs = get(long::NEG_HI);
            } else {
                mods.neg_hi = get(long::NEG_HI);
            }
            mods.op_sel = get(long::PACKED_OP_SEL);
            mods.op_sel_hi = get(long::OP_SEL_HI) | get(long::OP_SEL_HI_2) << 2;
        } else {
            mods.omod = get(long::OMOD);
            if !info.has_carry_out() {
                mods.abs = get(long::ABS);
                mods.op_sel = get(long::OP_SEL);
            }
        }
    }

    /// Reads half 0 or half 1 of a VOPD pair.
    pub(super) fn half(&mut self, half: usize) -> Result<Inst> {
        self.len = 2;
        let row = dual::OPCODES.iter().find(|row| row.1 == self.get(dual::OPCODE[half]));
        let &(opcode, _) = row.ok_or(DecodeError::Unknown(self.words[0]))?;
        let first = self.get(dual::DST[0]);
        let result = if half == 0 { first } else { self.get(dual::DST[1]) << 1 | !first & 1 };
        let mut inst = Inst::new(opcode, &[Reg::vgpr(result as u16).into()], &[], self.target);
        inst.encoding = if half == 0 { Encoding::DualX } else { Encoding::DualY };
        let codes = [self.get(dual::SRC[half][0]), code::FIRST_VGPR + self.get(dual::SRC[half][1])];
        self.sources(&mut inst, &codes, Masks::Implied)?;
        Ok(inst)
    }
}
