//! Instructions to assembly text, in the syntax of LLVM's assembler.

mod modifiers;

use std::fmt::{self, Display, Formatter, Write};

use crate::inst::{Encoding, Inst};
use crate::layout::{self, code};
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::{File, Operand, OperandType, Reg};
use crate::processor::{Features, Generation};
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

impl Reg {
    /// The name of these registers in assembly text.
    pub fn display(self, target: Target) -> impl Display {
        fmt::from_fn(move |f| {
            let is_gfx9 = target.generation() == Generation::Gfx9;
            let pair = |f: &mut Formatter, name| match (self.count, self.index % 2) {
                (1, 0) => write!(f, "{name}_lo"),
                (1, _) => write!(f, "{name}_hi"),
                _ => f.write_str(name),
            };
            let (prefix, first) = match (self.file, self.index) {
                (File::Vector, index) => ("v", index),
                (File::Accumulator, index) => ("a", index),
                (_, 102 | 103) if is_gfx9 => return pair(f, "flat_scratch"),
                (_, 104 | 105) if is_gfx9 => return pair(f, "xnack_mask"),
                (_, 106 | 107) => return pair(f, "vcc"),
                (_, 126 | 127) => return pair(f, "exec"),
                (_, index @ 108..124) => ("ttmp", index - 108),
                (_, index) => match NAMED.iter().find(|row| row.0.index == index) {
                    Some(row) => return f.write_str(row.1),
                    None => ("s", index),
                },
            };
            match self.count {
                0 | 1 => write!(f, "{prefix}{first}"),
                count => write!(f, "{prefix}[{first}:{}]", first + u16::from(count) - 1),
            }
        })
    }
}

const NAMED: [(Reg, &str); 7] = [
    (Reg::M0, "m0"),
    (Reg::NULL, "null"),
    (Reg::SHARED_BASE, "src_shared_base"),
    (Reg::SHARED_LIMIT, "src_shared_limit"),
    (Reg::PRIVATE_BASE, "src_private_base"),
    (Reg::PRIVATE_LIMIT, "src_private_limit"),
    (Reg::SCC, "src_scc"),
];

impl<'a> Assembly<'a> {
    /// Writes `symbol` in the place of the branch offset or the constant source.
    pub fn with_symbol(self, symbol: &'a dyn Display) -> Self {
        Assembly { symbol: Some(symbol), ..self }
    }
}

impl Display for Assembly<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.mnemonic(f)?;
        let mut list = List { f, is_empty: true };
        if self.info.is_memory() {
            self.memory_operands(&mut list)?;
            return self.memory_modifiers(f);
        }
        self.alu_operands(&mut list)?;
        if self.info.is_valu() {
            self.vector_modifiers(f)
        } else if self.info.is(Flags::IMMEDIATE) && !self.sets_register() {
            self.immediate(list.next()?)
        } else {
            Ok(())
        }
    }
}

/// Operands, parted by commas.
struct List<'a, 'f> {
    f: &'a mut Formatter<'f>,
    is_empty: bool,
}

impl<'f> List<'_, 'f> {
    fn next(&mut self) -> Result<&mut Formatter<'f>, fmt::Error> {
        self.f.write_str(if std::mem::take(&mut self.is_empty) { " " } else { ", " })?;
        Ok(self.f)
    }
}

impl Assembly<'_> {
    fn mnemonic(&self, f: &mut Formatter) -> fmt::Result {
        let name = self.info.mnemonic(self.target);
        let has_both = self.info.short_form(self.target).is_some() && !self.info.is(Flags::SHORT_ONLY);
        let suffix = match self.inst.encoding {
            Encoding::DualX | Encoding::DualY => return write!(f, "v_dual_{}", &name[2..]),
            Encoding::E32 if has_both && !self.info.srcs.is_empty() => "_e32",
            Encoding::E64 if has_both => "_e64",
            Encoding::Sdwa => "_sdwa",
            Encoding::Dpp => "_dpp",
            Encoding::E64Dpp => "_e64_dpp",
            _ => "",
        };
        write!(f, "{name}{suffix}")
    }

    /// `s_setreg` names the hardware register before its source.
    fn sets_register(&self) -> bool {
        matches!(self.inst.opcode, Opcode::SSetregB32 | Opcode::SSetregImm32B32)
    }

    fn alu_operands(&self, list: &mut List) -> fmt::Result {
        let inst = self.inst;
        let info = self.info;
        let results = if info.is(Flags::SWAP) { &info.defs[..1] } else { info.defs };
        for (ty, def) in results.iter().zip(inst.defs) {
            if let (None, Operand::Reg(reg)) = (ty.fixed(self.target), def) {
                self.register(list.next()?, reg, *ty, 3)?;
            }
        }
        if self.sets_register() {
            self.immediate(list.next()?)?;
        }
        let is_dual = matches!(inst.encoding, Encoding::DualX | Encoding::DualY);
        for (source, &ty) in info.srcs.iter().enumerate() {
            let is_implied = ty.fixed(self.target).is_some() || is_dual && ty == OperandType::Mask;
            if !is_implied && info.tied != Some(source as u8) {
                self.modified_source(list.next()?, source)?;
            }
        }
        Ok(())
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

    fn modified_source(&self, f: &mut Formatter, source: usize) -> fmt::Result {
        let mods = &self.inst.mods;
        let is_in_place = self.info.format == Format::Valu || self.info.srcs[source] == OperandType::Mix;
        let is_set = |mask: u8| is_in_place && mask >> source & 1 == 1;
        // `-1` would be read as another constant.
        let is_constant = matches!(self.inst.srcs[source], Operand::Const(_));
        let wrappers = [
            (is_set(mods.sdwa.sext), "sext(", ")"),
            if is_constant { (is_set(mods.neg), "neg(", ")") } else { (is_set(mods.neg), "-", "") },
            (is_set(mods.abs), "|", "|"),
        ];
        wrappers.iter().filter(|row| row.0).try_for_each(|row| f.write_str(row.1))?;
        self.source(f, source)?;
        wrappers.iter().rev().filter(|row| row.0).try_for_each(|row| f.write_str(row.2))
    }

    fn source(&self, f: &mut Formatter, source: usize) -> fmt::Result {
        let ty = self.inst.src_type(source);
        match (self.inst.srcs[source], self.symbol) {
            (Operand::None, _) => f.write_str("off"),
            (Operand::Reg(reg), _) => self.register(f, reg, ty, source),
            (Operand::Const(_), Some(symbol)) => symbol.fmt(f),
            (Operand::Const(bits), None) => self.constant(f, bits, ty),
        }
    }

    fn constant(&self, f: &mut Formatter, bits: u64, ty: OperandType) -> fmt::Result {
        const FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
        let inline = ty.inline_code(bits, self.target);
        match inline.filter(|_| !self.inst.mods.force_literal).unwrap_or(code::LITERAL) {
            code @ 128..=192 => write!(f, "{}", code - 128),
            code @ 193..=208 => write!(f, "-{}", code - 192),
            248 if ty.constant_bits(self.target) == 64 => f.write_str("0.15915494309189532"),
            code @ 240..=248 => f.write_str(FLOATS[code as usize - 240]),
            _ if ty == OperandType::Simm16 => write!(f, "{:#x}", bits as u16),
            _ => match ty.literal_word(bits, self.target) {
                // Left bare, the assembler would make these inline.
                Some(word) if inline.is_some() || ty == OperandType::F64 && word <= 64 => {
                    write!(f, "lit({word:#x})")
                }
                Some(word) => write!(f, "{word:#x}"),
                None => write!(f, "{bits:#x}"),
            },
        }
    }

    fn memory_operands(&self, list: &mut List) -> fmt::Result {
        let inst = self.inst;
        let info = self.info;
        if info.srcs.is_empty() {
            return Ok(());
        }
        let has_data = inst.srcs[1] != Operand::None && info.tied.is_none();
        if let Some(result) = inst.defs[0].reg().filter(|_| !(info.format == Format::Buffer && has_data)) {
            result.display(self.target).fmt(list.next()?)?;
        }
        let order: &[usize] = match info.format {
            Format::Smem if inst.srcs[1] == Operand::None => &[0],
            Format::Smem | Format::Flat => &[0, 1],
            Format::Buffer => &[1, 0, 2, 3],
            Format::Ds if layout::reverses_data(inst.opcode, self.target) => &[0, 2, 1],
            _ => &[0, 1, 2],
        };
        for &source in order {
            let is_absent = inst.src_type(source) == OperandType::Off || source == 1 && !has_data;
            if !is_absent {
                self.source(list.next()?, source)?;
            }
        }
        if info.format == Format::Smem && inst.srcs[1] == Operand::None {
            signed_hex(list.next()?, inst.mods.offset)?;
        }
        Ok(())
    }
}

fn signed_hex(f: &mut Formatter, value: i32) -> fmt::Result {
    if value < 0 {
        f.write_char('-')?;
    }
    write!(f, "{:#x}", value.unsigned_abs())
}
