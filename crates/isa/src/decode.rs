//! Bytes to instructions.

use std::fmt;

use crate::inst::{Cache, Dpp, Encoding, Inst, Select, Unused};
use crate::layout::{
    self, Field, Words, code, dpp, dual, field_sources, long, scalar, scalar_code, sdwa, short,
};
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::{File, Operand, OperandType, Reg};
use crate::processor::{Features, Generation, InstructionSet};
use crate::target::Target;

/// What [`decode`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// The instruction, or the first half of a VOPD pair.
    pub inst: Inst,
    /// The second half of a VOPD pair. Both halves read their sources before either writes.
    pub second: Option<Inst>,
    /// The length in bytes.
    pub size: usize,
}

impl Decoded {
    /// The assembly text, with both halves of a pair.
    pub fn display(&self, target: Target) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "{}", self.inst.display(target))?;
            self.second.iter().try_for_each(|second| write!(f, " :: {}", second.display(target)))
        })
    }
}

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end too soon.
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    /// No format and opcode in the table match this first word.
    #[error("unknown instruction {0:#010x}")]
    Unknown(u32),
    /// An operand or modifier of the instruction with this first word has no known meaning.
    #[error("instruction {0:#010x} has an operand or modifier that is reserved or not supported")]
    Operand(u32),
}

type Result<T> = std::result::Result<T, DecodeError>;

/// Decodes the instruction at the start of `bytes`.
pub fn decode(bytes: &[u8], target: Target) -> Result<Decoded> {
    let mut words = [0; 3];
    for (word, chunk) in words.iter_mut().zip(bytes.as_chunks().0) {
        *word = u32::from_le_bytes(*chunk);
    }
    let mut decoder = Decoder { words, target, len: 1, has_literal: false };
    let found = decoder.instruction();
    let size = 4 * (decoder.len + usize::from(decoder.has_literal));
    if size > bytes.len() {
        return Err(DecodeError::Truncated);
    }
    found.map(|(inst, second)| Decoded { inst, second, size })
}

/// The opcodes of each instruction set, by format and number. `Valu` takes up four rows.
static OPCODES: [[Option<Opcode>; 256 * 17]; InstructionSet::COUNT] = {
    let mut table = [[None; _]; _];
    let mut at = 0;
    while at < Opcode::ALL.len() * InstructionSet::COUNT {
        let opcode = Opcode::ALL[at / InstructionSet::COUNT];
        let set = at % InstructionSet::COUNT;
        if let Some(number) = opcode.info().number(InstructionSet::ALL[set]) {
            let slot = &mut table[set][position(opcode.info().format, number as u32)];
            assert!(slot.is_none(), "two opcodes share a number");
            *slot = Some(opcode);
        }
        at += 1;
    }
    table
};

const fn position(format: Format, number: u32) -> usize {
    let row = if format as usize > Format::Valu as usize { format as usize + 3 } else { format as usize };
    256 * row + number as usize
}

struct Decoder {
    words: Words,
    target: Target,
    /// The words before the literal.
    len: usize,
    has_literal: bool,
}

impl Decoder {
    fn get(&self, field: Field) -> u32 {
        field.get(&self.words)
    }

    fn is_set(&self, field: Field) -> bool {
        field.is_set(&self.words)
    }

    fn bad_operand(&self) -> DecodeError {
        DecodeError::Operand(self.words[0])
    }

    fn instruction(&mut self) -> Result<(Inst, Option<Inst>)> {
        let words = self.words;
        let generation = self.target.generation();
        if short::VOP2.matches(&words) {
            return Ok((self.short()?, None));
        }
        if let Some(&(format, header)) = scalar::FORMATS.iter().find(|row| row.1.matches(&words)) {
            return Ok((self.scalar(self.blank(format, self.get(header.opcode))?)?, None));
        }
        for format in [Format::Packed, Format::Valu] {
            let header = long::header_of(format, generation);
            if header.matches(&words) {
                return Ok((self.long(self.blank(format, self.get(header.opcode))?)?, None));
            }
        }
        if self.target.supports(Features::VOPD) && dual::HEADER.matches(&words) {
            return Ok((self.half(0)?, Some(self.half(1)?)));
        }
        let mut layouts =
            layout::MEMORY.iter().map(|(format, layouts)| (*format, &layouts[generation as usize]));
        let (format, layout) =
            layouts.find(|row| row.1.header.matches(&words)).ok_or(DecodeError::Unknown(words[0]))?;
        Ok((self.memory(self.blank(format, self.get(layout.header.opcode))?, layout)?, None))
    }

    /// The instruction with this number, and only its fixed operands.
    fn blank(&self, format: Format, number: u32) -> Result<Inst> {
        let opcode = OPCODES[self.target.instruction_set as usize][position(format, number)];
        Ok(Inst::new(opcode.ok_or(DecodeError::Unknown(self.words[0]))?, &[], &[], self.target))
    }

    fn vector(&self, file: File, index: u32, count: u8) -> Result<Operand> {
        let reg = Reg::new(file, index as u16 & 0xff, count);
        if reg.end() <= 256 { Ok(reg.into()) } else { Err(self.bad_operand()) }
    }

    fn scalar_register(&self, code: u32, count: u8) -> Result<Operand> {
        let reg = Reg::sgprs(scalar_code(code, self.target) as u16, count);
        let is_aperture = (Reg::SHARED_BASE.index..=Reg::PRIVATE_LIMIT.index).contains(&reg.index);
        if reg.word(0) == Reg::NULL || reg.word(0) == Reg::SCC || is_aperture {
            Ok(reg.word(0).into())
        } else if reg.end() <= Reg::EXEC_HI.end() {
            Ok(reg.into())
        } else {
            Err(self.bad_operand())
        }
    }

    /// What `code` stands for in a source field, or in a result field once a VGPR's number is marked as such.
    fn operand(&self, code: u32, ty: OperandType) -> Result<Operand> {
        let count = ty.words(self.target);
        match code {
            code::FIRST_VGPR.. if ty == OperandType::Agpr => self.vector(File::Accumulator, code, count),
            code::FIRST_VGPR.. => self.vector(File::Vector, code, count),
            _ => match ty.inline_value(code, self.target) {
                Some(bits) => Ok(Operand::Const(bits)),
                None => self.scalar_register(code, count),
            },
        }
    }

    fn source(&mut self, inst: &mut Inst, source: usize, code: u32) -> Result<()> {
        let ty = inst.src_type(source);
        inst.srcs[source] = if code == code::LITERAL {
            self.has_literal = true;
            let bits = ty.literal_value(*self.words.get(self.len).ok_or(self.bad_operand())?, self.target);
            inst.mods.force_literal |= ty.inline_code(bits, self.target).is_some();
            Operand::Const(bits)
        } else {
            self.operand(code, ty)?
        };
        Ok(())
    }

    /// Reads the sources from their `codes`, and completes the operands that have no field.
    fn sources(&mut self, inst: &mut Inst, codes: &[u32], short: bool) -> Result<()> {
        let info = inst.opcode.info();
        for (source, &code) in field_sources(info, short).zip(codes) {
            self.source(inst, source, code)?;
        }
        for (source, ty) in info.srcs.iter().enumerate() {
            match ty {
                OperandType::Literal16 | OperandType::Literal32 => {
                    self.source(inst, source, code::LITERAL)?
                }
                OperandType::Simm16 => {
                    inst.srcs[source] = Operand::Const((scalar::IMM.get_signed(&self.words) as u32).into());
                }
                OperandType::Uimm16 => inst.srcs[source] = Operand::Const(self.get(scalar::IMM).into()),
                OperandType::Mask if short => inst.srcs[source] = self.target.vcc().into(),
                _ => {}
            }
        }
        if let Some(tied) = info.tied {
            inst.srcs[usize::from(tied)] = inst.defs[0];
        }
        if info.is(Flags::SWAP) {
            inst.defs[1] = inst.srcs[0];
        }
        Ok(())
    }

    fn scalar(&mut self, mut inst: Inst) -> Result<Inst> {
        let info = inst.opcode.info();
        let (fields, imm) = scalar::fields(info);
        if let Some(ty) = info.defs.first().filter(|ty| ty.fixed(self.target).is_none()) {
            inst.defs[0] = self.scalar_register(self.get(scalar::DST), ty.words(self.target))?;
        }
        if info.is(Flags::IMMEDIATE) {
            inst.mods.imm = self.get(imm) as u16;
        }
        let codes = [0, 1].map(|at| fields.get(at).map_or(0, |&field| self.get(field)));
        self.sources(&mut inst, &codes, false)?;
        Ok(inst)
    }

    /// The first result of a vector instruction, from the number in its field.
    fn result(&self, info: &Info, number: u32) -> Result<Operand> {
        match info.defs {
            [] => Ok(Operand::None),
            [_, OperandType::Exec] if self.target.generation() > Generation::Gfx9 => Ok(Operand::None),
            [ty @ (OperandType::Mask | OperandType::Sgpr), ..] => {
                self.scalar_register(number, ty.words(self.target))
            }
            [ty, ..] => self.operand(code::FIRST_VGPR + number, *ty),
        }
    }

    fn short(&mut self) -> Result<Inst> {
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
            for (source, code) in field_sources(info, true).zip(&mut codes) {
                if info.srcs[source].is_16_bit() && *code >= code::FIRST_VGPR + code::HIGH_HALF {
                    *code -= code::HIGH_HALF;
                    inst.mods.op_sel |= 1 << source;
                }
            }
            if info.defs.first().is_some_and(|ty| ty.is_16_bit()) && result >= code::HIGH_HALF {
                result -= code::HIGH_HALF;
                inst.mods.op_sel |= 8 | info.tied.map_or(0, |tied| 1 << tied);
            }
        }
        inst.defs[0] = self.result(info, result)?;
        if info.defs.get(1) == Some(&OperandType::Mask) {
            inst.defs[1] = self.target.vcc().into();
        }
        self.sources(&mut inst, &codes, true)?;
        Ok(inst)
    }

    fn sdwa(&mut self, inst: &mut Inst, codes: &mut [u32; 2], mask: Option<&mut u32>) -> Result<()> {
        let select = |number: u32| Select::ALL.get(number as usize).copied();
        self.len = 2;
        inst.encoding = Encoding::Sdwa;
        codes[0] = code::FIRST_VGPR + self.get(sdwa::SRC0);
        let mods = &mut inst.mods;
        let count = field_sources(inst.opcode.info(), true).count();
        for (source, code) in codes.iter_mut().enumerate().take(count) {
            mods.sdwa.src[source] = select(self.get(sdwa::SEL[source])).ok_or(self.bad_operand())?;
            mods.sdwa.sext |= (self.get(sdwa::SEXT[source]) as u8) << source;
            mods.neg |= (self.get(sdwa::NEG[source]) as u8) << source;
            mods.abs |= (self.get(sdwa::ABS[source]) as u8) << source;
            *code -= self.get(sdwa::IS_SCALAR[source]) * code::FIRST_VGPR;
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

    fn long(&mut self, mut inst: Inst) -> Result<Inst> {
        let info = inst.opcode.info();
        self.len = 2;
        inst.encoding = Encoding::E64;
        inst.defs[0] = self.result(info, self.get(long::DST))?;
        if info.defs.get(1) == Some(&OperandType::Mask) {
            inst.defs[1] = self.scalar_register(self.get(long::MASK_DST), self.target.mask_words())?;
        }
        self.long_modifiers(&mut inst);
        let mut codes = long::SRC.map(|field| self.get(field));
        if matches!(codes[0], code::DPP | code::DPP8 | code::DPP8_FETCH_INACTIVE) {
            self.dpp(&mut inst, &mut codes[0], Encoding::E64Dpp);
        }
        self.sources(&mut inst, &codes, false)?;
        if info.is(Flags::MFMA) {
            let [a, b, c] = long::IS_AGPR.map(|field| self.is_set(field));
            let c = c || !self.target.supports(Features::UNIFIED_AGPRS);
            for (operand, is_agpr) in inst.srcs[..3].iter_mut().chain(&mut inst.defs[..1]).zip([a, b, c, c]) {
                if let Operand::Reg(Reg { file: file @ File::Vector, .. }) = operand
                    && is_agpr
                {
                    *file = File::Accumulator;
                }
            }
        }
        Ok(inst)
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
            let is_mix = info.srcs[0] == OperandType::Mix;
            *(if is_mix { &mut mods.abs } else { &mut mods.neg_hi }) = get(long::NEG_HI);
            mods.op_sel = get(long::PACKED_OP_SEL);
            mods.op_sel_hi = get(long::OP_SEL_HI) | get(long::OP_SEL_HI_2) << 2;
        } else {
            mods.omod = get(long::OMOD);
            if info.defs.get(1) != Some(&OperandType::Mask) {
                mods.abs = get(long::ABS);
                mods.op_sel = get(long::OP_SEL);
            }
        }
    }

    fn half(&mut self, half: usize) -> Result<Inst> {
        self.len = 2;
        let row = dual::OPCODES.iter().find(|row| row.1 == self.get(dual::OPCODE[half]));
        let &(opcode, _) = row.ok_or(DecodeError::Unknown(self.words[0]))?;
        let first = self.get(dual::DST[0]);
        let result = [first, self.get(dual::DST[1]) << 1 | !first & 1][half];
        let mut inst = Inst::new(opcode, &[Reg::vgpr(result as u16).into()], &[], self.target);
        inst.encoding = [Encoding::DualX, Encoding::DualY][half];
        let [first, second] = dual::SRC[half].map(|field| self.get(field));
        self.sources(&mut inst, &[first, code::FIRST_VGPR + second], true)?;
        Ok(inst)
    }

    fn memory(&mut self, mut inst: Inst, layout: &layout::Memory) -> Result<Inst> {
        let info = inst.opcode.info();
        self.len = layout.words.into();
        let cache = layout.cache.iter().rev().fold(0, |bits, &field| bits << 1 | self.get(field) as u8);
        let is_optional = info.is(Flags::ATOMIC) && info.format != Format::Ds;
        inst.mods.cache = Cache::from_bits_retain(cache & !u8::from(is_optional));
        if info.srcs.is_empty() {
            return Ok(inst);
        }
        let is_signed = *self.target.offsets(inst.opcode).start() < 0;
        inst.mods.offset =
            if is_signed { layout.offset.get_signed(&self.words) } else { self.get(layout.offset) as i32 };
        if info.format == Format::Smem {
            return self.scalar_load(inst, layout);
        }

        let file = if self.is_set(layout.is_agpr) { File::Accumulator } else { File::Vector };
        let data = |field, ty: Option<&OperandType>| match ty {
            None | Some(OperandType::Off) => Ok(Operand::None),
            Some(ty) => self.vector(file, self.get(field), ty.words(self.target)),
        };
        inst.defs[0] = data(layout.result, info.defs.first().filter(|_| !is_optional || cache & 1 == 1))?;
        inst.srcs[1] =
            if info.tied.is_some() { inst.defs[0] } else { data(layout.srcs[1], info.srcs.get(1))? };
        let address_words = if info.format == Format::Ds {
            inst.srcs[2] = data(layout.srcs[2], info.srcs.get(2))?;
            if layout::reverses_data(inst.opcode, self.target) {
                inst.srcs.swap(1, 2);
            }
            if info.is(Flags::TWO_ADDRESSES) {
                (inst.mods.offset, inst.mods.offset1) =
                    (inst.mods.offset & 0xff, (inst.mods.offset >> 8) as u8);
            }
            info.srcs[0].words(self.target)
        } else {
            self.scalar_address(&mut inst, layout)?
        };
        if address_words > 0 {
            inst.srcs[0] = self.vector(File::Vector, self.get(layout.srcs[0]), address_words)?;
        }
        Ok(inst)
    }

    /// Reads the scalar part of a vector memory address, and returns how many VGPRs make up the rest.
    fn scalar_address(&self, inst: &mut Inst, layout: &layout::Memory) -> Result<u8> {
        let format = inst.opcode.info().format;
        let base = self.get(layout.srcs[2]);
        if format == Format::Buffer {
            inst.srcs[2] = self.scalar_register(base << layout.base_shift, 4)?;
            inst.srcs[3] = self.operand(self.get(layout.srcs[3]), OperandType::B32)?;
            inst.mods.offen = self.is_set(layout.has_address);
            inst.mods.idxen = self.is_set(layout.has_index);
            return Ok(u8::from(inst.mods.offen) + u8::from(inst.mods.idxen));
        }
        let has_base = format != Format::Flat && base != layout.no_scalar && base != layout::SCRATCH_NO_BASE;
        if has_base {
            inst.srcs[2] = self.scalar_register(base, if format == Format::Scratch { 1 } else { 2 })?;
        }
        Ok(match format {
            Format::Scratch if layout::flags_scratch_address(self.target) => {
                self.is_set(layout.has_address).into()
            }
            Format::Scratch => (base == layout.no_scalar).into(),
            _ => 2 - u8::from(has_base),
        })
    }

    fn scalar_load(&self, mut inst: Inst, layout: &layout::Memory) -> Result<Inst> {
        let info = inst.opcode.info();
        inst.defs[0] = self.scalar_register(self.get(layout.result), info.defs[0].words(self.target))?;
        inst.srcs[0] = self.scalar_register(
            self.get(layout.srcs[0]) << layout.base_shift,
            info.srcs[0].words(self.target),
        )?;
        let mut sgpr = Some(self.get(layout.srcs[1]));
        if self.target.generation() == Generation::Gfx9 {
            sgpr = sgpr.filter(|_| self.is_set(layout::SMEM_HAS_SGPR));
            if !self.is_set(layout::SMEM_HAS_OFFSET) {
                sgpr = sgpr.or(Some(std::mem::take(&mut inst.mods.offset) as u32 & 0x7f));
            }
        } else {
            sgpr = sgpr.filter(|&code| code != layout.no_scalar);
        }
        if let Some(code) = sgpr {
            inst.srcs[1] = self.scalar_register(code, 1)?;
        }
        Ok(inst)
    }
}
