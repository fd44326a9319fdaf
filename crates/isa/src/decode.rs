//! The instruction decoder: machine code to instructions, as LLVM's `AMDGPUDisassembler` does.
//!
//! The top bits of the first word tell the format, its number gives the opcode, and the opcode's
//! signature says how to read each field. The scalar formats are here, the rest in [`vector`] and [`memory`].
//!
//! A bit that an [`Inst`] has no place for, such as `gds` or `tfe`, is an error.

mod memory;
mod vector;

use std::fmt;

use crate::field::{Field, Words};
use crate::inst::Inst;
use crate::layout::{self, Masks, code, dual, field_sources, long, scalar, scalar_code, short};
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{Operand, OperandType};
use crate::processor::Features;
use crate::register::{File, Reg};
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
            if let Some(second) = &self.second {
                write!(f, " :: {}", second.display(target))?;
            }
            Ok(())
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
    let mut decoder = Decoder::new(bytes, target);
    let found = if decoder.is_at_scales() {
        decoder.scaled_mfma(bytes.get(8..).unwrap_or_default()).map(|inst| (inst, None))
    } else {
        decoder.instruction()
    };
    let size = 4 * (decoder.len + usize::from(decoder.has_literal));
    if size > bytes.len() {
        return Err(DecodeError::Truncated);
    }
    found.map(|(inst, second)| Decoded { inst, second, size })
}

struct Decoder {
    words: Words,
    target: Target,
    /// The words before the literal.
    len: usize,
    has_literal: bool,
}

impl Decoder {
    fn new(bytes: &[u8], target: Target) -> Self {
        let mut words = [0; 3];
        for (word, chunk) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = u32::from_le_bytes(*chunk);
        }
        Decoder { words, target, len: 1, has_literal: false }
    }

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
        if let Some(&(format, header)) = scalar::FORMATS.iter().find(|(_, header)| header.matches(&words)) {
            let blank = self.blank(format, self.get(header.opcode))?;
            return Ok((self.scalar(blank)?, None));
        }
        for format in [Format::Packed, Format::Valu] {
            let header = long::header_of(format, generation);
            if header.matches(&words) {
                let blank = self.blank(format, self.get(header.opcode))?;
                return Ok((self.long(blank)?, None));
            }
        }
        if self.target.supports(Features::VOPD) && dual::HEADER.matches(&words) {
            return Ok((self.half(0)?, Some(self.half(1)?)));
        }
        for (format, layouts) in &layout::MEMORY {
            let layout = &layouts[generation as usize];
            if layout.header.matches(&words) {
                return Ok((self.memory(*format, layout)?, None));
            }
        }
        for layout in [false, true].map(|has_sampler| layout::image::of(has_sampler, self.target)) {
            if layout.header.matches(&words) {
                return Ok((self.image(layout)?, None));
            }
        }
        Err(DecodeError::Unknown(words[0]))
    }

    /// The instruction with this number, and only its fixed operands.
    fn blank(&self, format: Format, number: u32) -> Result<Inst> {
        let opcode = Opcode::with_number(format, number as u16, self.target);
        Ok(Inst::new(opcode.ok_or(DecodeError::Unknown(self.words[0]))?, &[], &[], self.target))
    }

    fn vector_register(&self, file: File, index: u32, count: u8) -> Result<Operand> {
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
            code::FIRST_VGPR.. if ty == OperandType::Agpr => {
                self.vector_register(File::Accumulator, code, count)
            }
            code::FIRST_VGPR.. => self.vector_register(File::Vector, code, count),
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
    fn sources(&mut self, inst: &mut Inst, codes: &[u32], masks: Masks) -> Result<()> {
        let info = inst.opcode.info();
        for (source, &code) in field_sources(info, masks).zip(codes) {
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
                OperandType::Mask if masks == Masks::Implied => inst.srcs[source] = self.target.vcc().into(),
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
        if let Some(ty) = info.defs.first()
            && ty.fixed(self.target).is_none()
        {
            inst.defs[0] = self.scalar_register(self.get(scalar::DST), ty.words(self.target))?;
        }
        if info.is(Flags::IMMEDIATE) {
            inst.mods.imm = self.get(imm) as u16;
        }
        let codes = [0, 1].map(|at| fields.get(at).map_or(0, |&field| self.get(field)));
        self.sources(&mut inst, &codes, Masks::InField)?;
        Ok(inst)
    }
}
