//! The instruction printer: instructions to assembly text, in the syntax of LLVM's assembler. It is the counterpart of
//! LLVM's `AMDGPUInstPrinter`, and [`Assembler`](crate::Assembler) is its inverse.

mod modifiers;

use std::fmt::{self, Display, Formatter, Write};

use crate::inst::{Encoding, Inst};
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::{Operand, OperandType, inline};
use crate::processor::Features;
use crate::register::{File, Reg};
use crate::syntax::{self, Slot, names};
use crate::target::Target;

/// An instruction as text. The halves of a VOPD pair are printed one by one, to be joined by ` :: `.
#[derive(Clone, Copy)]
pub struct Assembly<'a> {
    inst: &'a Inst,
    info: &'static Info,
    target: Target,
    symbol: Option<&'a dyn Display>,
}

impl Inst {
    /// The assembly text of this instruction.
    pub fn display(&self, target: Target) -> Assembly<'_> {
        Assembly { inst: self, info: self.opcode.info(), target, symbol: None }
    }
}

impl<'a> Assembly<'a> {
    /// Writes `symbol` in the place of the branch offset or the constant source.
    pub fn with_symbol(self, symbol: &'a dyn Display) -> Self {
        Assembly { symbol: Some(symbol), ..self }
    }
}

impl Display for Assembly<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.mnemonic(f)?;
        self.operands(f)?;
        if self.info.is_memory() {
            self.memory_modifiers(f)
        } else if self.info.is_valu() {
            self.vector_modifiers(f)
        } else {
            Ok(())
        }
    }
}

impl Assembly<'_> {
    fn mnemonic(&self, f: &mut Formatter) -> fmt::Result {
        // A load into LDS may be written as an ordinary one, with `lds` at the end.
        let ordinary =
            self.inst.opcode.with_other_lds_bit(self.target).filter(|_| self.info.is(Flags::TO_LDS));
        let name = ordinary.map_or(self.info, Opcode::info).mnemonic(self.target);
        let encoding = self.inst.encoding;
        if encoding.is_dual() {
            return write!(f, "v_dual_{}", name.trim_start_matches("v_"));
        }
        f.write_str(name)?;
        // A suffix is written only where there is a choice.
        let has_both_sizes = self.info.short_form(self.target).is_some() && !self.info.is(Flags::SHORT_ONLY);
        let has_suffix = match encoding {
            Encoding::E32 => has_both_sizes && !self.info.srcs.is_empty(),
            Encoding::E64 => has_both_sizes,
            _ => true,
        };
        match names::ENCODING_SUFFIXES.iter().find(|&&(named, _)| named == encoding) {
            Some((_, suffix)) if has_suffix => f.write_str(suffix),
            _ => Ok(()),
        }
    }

    fn operands(&self, f: &mut Formatter) -> fmt::Result {
        let inst = self.inst;
        let mut separator = " ";
        for slot in syntax::operand_order(inst.opcode, inst.encoding, self.target) {
            match slot {
                Slot::Result(result) => {
                    // An atomic may have none.
                    let Some(reg) = inst.defs[result].reg() else { continue };
                    f.write_str(separator)?;
                    self.register(f, reg, self.info.defs[result], Inst::OP_SEL_RESULT)?;
                }
                Slot::Source(source) => {
                    f.write_str(separator)?;
                    self.modified_source(f, source)?;
                }
                Slot::Immediate => {
                    f.write_str(separator)?;
                    self.immediate(f)?;
                }
                Slot::ImageAddress => {
                    f.write_str(separator)?;
                    self.image_address(f)?;
                }
            }
            separator = ", ";
        }
        Ok(())
    }

    /// Writes a tuple, or a list of what each field of a scattered address holds.
    fn image_address(&self, f: &mut Formatter) -> fmt::Result {
        let words = self.inst.image_address().count();
        if words <= 1 || !self.inst.scatters_address(self.target) {
            return self.source(f, 0);
        }
        let fields = self.inst.image_layout(self.target).address.len().min(words);
        for (field, reg) in self.inst.image_address().take(fields).enumerate() {
            let count = if field + 1 == fields { words - field } else { 1 };
            f.write_str(if field == 0 { "[" } else { ", " })?;
            Reg { count: count as u8, ..reg }.display(self.target).fmt(f)?;
        }
        f.write_char(']')
    }

    /// Whether 16-bit operands are written as halves of VGPRs, such as `v0.l`.
    fn names_halves(&self) -> bool {
        // A 32-bit encoding has no other way to say that it uses a high half.
        let must = matches!(self.inst.encoding, Encoding::E32 | Encoding::Dpp) && self.inst.mods.op_sel != 0;
        self.info.format == Format::Valu && (must || self.target.supports(Features::HALF_REGISTER_NAMES))
    }

    fn register(&self, f: &mut Formatter, reg: Reg, ty: OperandType, op_sel_bit: usize) -> fmt::Result {
        reg.display(self.target).fmt(f)?;
        if ty.is_16_bit() && reg.file == File::Vector && self.names_halves() {
            f.write_str(if self.inst.mods.op_sel >> op_sel_bit & 1 == 1 { ".h" } else { ".l" })?;
        }
        Ok(())
    }

    /// Writes a source with its modifiers, as in `-|v0|`. Those of a packed source follow the operands instead.
    fn modified_source(&self, f: &mut Formatter, source: usize) -> fmt::Result {
        let mods = &self.inst.mods;
        let is_in_place = self.info.format == Format::Valu || self.info.srcs[source] == OperandType::Mix;
        let around = |mask: u8, marks| if is_in_place && mask >> source & 1 == 1 { marks } else { ("", "") };
        // `-1` would be read as another constant.
        let is_constant = matches!(self.inst.srcs[source], Operand::Const(_));
        let sext = around(mods.sdwa.sext, ("sext(", ")"));
        let neg = around(mods.neg, if is_constant { ("neg(", ")") } else { ("-", "") });
        let abs = around(mods.abs, ("|", "|"));
        write!(f, "{}{}{}", sext.0, neg.0, abs.0)?;
        self.source(f, source)?;
        write!(f, "{}{}{}", abs.1, neg.1, sext.1)
    }

    fn source(&self, f: &mut Formatter, source: usize) -> fmt::Result {
        let ty = self.inst.src_type(source);
        match (self.inst.srcs[source], self.symbol) {
            // A scalar load without an SGPR offset has its constant offset here.
            (Operand::None, _) if self.info.format == Format::Smem && source == 1 => {
                signed_hex(f, self.inst.mods.offset)
            }
            (Operand::None, _) => f.write_str("off"),
            (Operand::Reg(reg), _) => self.register(f, reg, ty, source),
            (Operand::Const(_), Some(symbol)) => symbol.fmt(f),
            (Operand::Const(bits), None) => self.constant(f, bits, ty),
        }
    }

    fn constant(&self, f: &mut Formatter, bits: u64, ty: OperandType) -> fmt::Result {
        let inline_code = ty.inline_code(bits, self.target);
        if let Some(code) = inline_code
            && !self.inst.mods.force_literal
        {
            return match code {
                // An assembler would take a float for the low half alone.
                _ if ty.repeats_constants(self.target) => write!(f, "{bits:#x}"),
                ..=inline::SIXTY_FOUR => write!(f, "{}", code - inline::ZERO),
                inline::MINUS_ONE..=inline::MINUS_SIXTEEN => write!(f, "-{}", code - inline::SIXTY_FOUR),
                inline::LAST_FLOAT if ty.constant_bits(self.target) == 64 => {
                    f.write_str("0.15915494309189532")
                }
                _ => f.write_str(names::INLINE_FLOATS[(code - inline::FIRST_FLOAT) as usize]),
            };
        }
        if ty == OperandType::Simm16 {
            return write!(f, "{:#x}", bits as u16);
        }
        let is_small =
            |word: u32| (ty == OperandType::F64 || ty.repeats_constants(self.target)) && word <= 64;
        match ty.literal_word(bits, self.target) {
            // Left bare, the assembler would make these inline.
            Some(word) if inline_code.is_some() || is_small(word) => {
                write!(f, "lit({word:#x})")
            }
            Some(word) => write!(f, "{word:#x}"),
            None => write!(f, "{bits:#x}"),
        }
    }
}

fn signed_hex(f: &mut Formatter, value: i32) -> fmt::Result {
    if value < 0 {
        f.write_char('-')?;
    }
    write!(f, "{:#x}", value.unsigned_abs())
}
