//! Reads one operand: a register, a constant or a symbol, with the source modifiers around it.
//!
//! The bits of a constant depend on the operand's type, which a later `op_sel_hi` can change. So an operand is first
//! kept as it was [`Written`], and placed in its instruction once the modifiers are known.

use half::{bf16, f16};

use super::cursor::{AssemblyError, Cursor, Number, Result};
use crate::inst::Inst;
use crate::opcode::Format;
use crate::operand::{Operand, OperandType, inline, is_inline};
use crate::register::{File, Reg};
use crate::syntax::names::INLINE_FLOATS;
use crate::target::Target;

#[derive(Clone, Copy)]
enum Value<'a> {
    Off,
    Reg(Reg),
    Number(Number, &'a str),
    Symbol(&'a str),
}

/// The half of a VGPR that `.l` or `.h` names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Low,
    High,
}

/// An operand as the text has it.
pub(super) struct Written<'a> {
    value: Value<'a>,
    half: Option<Half>,
    neg: bool,
    abs: bool,
    sext: bool,
    /// `lit(..)`: the constant takes a literal even if it could be inline.
    is_literal: bool,
    /// Where it starts, and the cursor just after it, for errors.
    start: usize,
    end: Cursor<'a>,
}

/// Reads `sext(-|x|)` or any part of it. `neg(x)` and `abs(x)` are other ways to write `-x` and `|x|`.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>, target: Target) -> Result<Written<'a>> {
    let start = cursor.position();
    let sext = cursor.eat_call("sext");
    let neg_call = cursor.eat_call("neg");
    let neg = neg_call || !cursor.is_at_number() && cursor.eat("-");
    let abs_call = cursor.eat_call("abs");
    let abs_bars = !abs_call && cursor.eat("|");
    let is_literal = cursor.eat_call("lit");
    let (value, half) = value(cursor, target)?;
    for (is_open, closer) in
        [(is_literal, ")"), (abs_bars, "|"), (abs_call, ")"), (neg_call, ")"), (sext, ")")]
    {
        if is_open {
            cursor.expect(closer)?;
        }
    }
    Ok(Written { value, half, neg, abs: abs_call || abs_bars, sext, is_literal, start, end: *cursor })
}

fn value<'a>(cursor: &mut Cursor<'a>, target: Target) -> Result<(Value<'a>, Option<Half>)> {
    let start = cursor.position();
    if cursor.is_at_number() {
        let number = cursor.number()?;
        return Ok((Value::Number(number, cursor.since(start)), None));
    }
    let word = cursor.word().ok_or_else(|| cursor.expected("an operand"))?;
    if word == "off" {
        return Ok((Value::Off, None));
    }
    // Without a relocation such as `@rel32@lo`, a misspelt register is far likelier than a symbol.
    if word.contains('@') {
        if cursor.eat("+") || cursor.is_at("-") {
            cursor.integer(i64::MIN..=i64::MAX)?;
        }
        return Ok((Value::Symbol(cursor.since(start)), None));
    }
    let mut spelling = word.to_string();
    if cursor.eat("[") {
        let first = cursor.integer(0..=u16::MAX)?;
        let last = if cursor.eat(":") { cursor.integer(0..=u16::MAX)? } else { first };
        cursor.expect("]")?;
        spelling = format!("{word}[{first}:{last}]");
    }
    let text = cursor.since(start);
    let (name, half) = match spelling.rsplit_once('.') {
        Some((name, "l")) => (name, Some(Half::Low)),
        Some((name, "h")) => (name, Some(Half::High)),
        _ => (spelling.as_str(), None),
    };
    let Some(reg) = Reg::parse(name, target) else {
        return Err(cursor.error(start, format!("expected a register or a constant, found `{text}`")));
    };
    // The numbers above the SGPRs are those of VCC and its kin, which go by their names.
    if name.starts_with('s') && !name.starts_with("src_") && u32::from(reg.end()) > target.sgprs {
        return Err(
            cursor.error(start, format!("`{name}` is beyond the {} SGPRs of {}", target.sgprs, target.name))
        );
    }
    Ok((Value::Reg(reg), half))
}

/// Reads the address of an image instruction into `inst`: a tuple, or a list such as `[v4, v9, v[2:3]]`.
pub(super) fn read_image_address(cursor: &mut Cursor, inst: &mut Inst, target: Target) -> Result<()> {
    let is_list = cursor.eat("[");
    loop {
        let start = cursor.position();
        let (Value::Reg(reg), None) = value(cursor, target)? else {
            return Err(cursor.error(start, "the address of an image is in whole VGPRs"));
        };
        if inst.extend_image_address(reg).is_none() {
            return Err(cursor.error(start, "an address can be at most three runs of consecutive VGPRs"));
        }
        if !is_list || !cursor.eat(",") {
            return if is_list { cursor.expect("]") } else { Ok(()) };
        }
    }
}

impl<'a> Written<'a> {
    pub fn symbol(&self) -> Option<&'a str> {
        match self.value {
            Value::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn fault(&self, why: &str) -> AssemblyError {
        self.end.error(self.start, format!("`{}` {why}", self.end.since(self.start)))
    }

    fn has_modifiers(&self) -> bool {
        self.neg || self.abs || self.sext
    }

    /// Makes this result number `result` of `inst`.
    pub fn place_result(&self, inst: &mut Inst, result: usize) -> Result<()> {
        match self.value {
            Value::Reg(reg) if !self.has_modifiers() && !self.is_literal => inst.defs[result] = reg.into(),
            _ => return Err(self.fault("cannot be a result, which is a plain register")),
        }
        self.place_half(inst, inst.opcode.info().defs[result], Inst::OP_SEL_RESULT)
    }

    /// Makes this source number `source` of `inst`.
    pub fn place_source(&self, inst: &mut Inst, source: usize, target: Target) -> Result<()> {
        let info = inst.opcode.info();
        let ty = inst.src_type(source);
        inst.srcs[source] = match self.value {
            Value::Off => Operand::None,
            Value::Reg(_) if self.is_literal => return Err(self.fault("is not a constant")),
            Value::Reg(reg) => reg.into(),
            Value::Number(Number::Integer(value), _) => Operand::Const(self.integer_bits(value, ty, target)?),
            Value::Number(Number::Float(value), text) => {
                Operand::Const(self.float_bits(value, text, ty, target)?)
            }
            Value::Symbol(_) => Operand::Const(0),
        };
        if let Operand::Const(bits) = inst.srcs[source]
            && (self.is_literal || self.symbol().is_some())
        {
            inst.mods.force_literal |= is_inline(bits, ty, target);
        }
        // To LLVM the f16 source of these has 32 bits, so the bits of 1.0 are not the inline constant.
        if matches!(info.format, Format::Sop1 | Format::Sopc)
            && ty == OperandType::F16
            && let Value::Number(Number::Integer(value), _) = self.value
        {
            let bits = self.integer_bits(value, ty, target)?;
            inst.mods.force_literal |= !(-16..=64).contains(&value) && is_inline(bits, ty, target);
        }
        if self.has_modifiers() && info.format != Format::Valu && info.srcs[source] != OperandType::Mix {
            return Err(self.fault("has a modifier that this instruction's sources cannot have"));
        }
        inst.mods.neg |= u8::from(self.neg) << source;
        inst.mods.abs |= u8::from(self.abs) << source;
        inst.mods.sdwa.sext |= u8::from(self.sext) << source;
        self.place_half(inst, ty, source)
    }

    /// Makes this what follows the base of a scalar load: an SGPR, or an offset in bytes.
    pub fn place_scalar_offset(&self, inst: &mut Inst, target: Target) -> Result<()> {
        match self.value {
            _ if self.has_modifiers() || self.half.is_some() => return Err(self.fault("cannot be an offset")),
            Value::Number(Number::Integer(_), _) if inst.mods.offset != 0 => {
                return Err(self.fault("is a second constant offset"));
            }
            Value::Number(Number::Integer(bytes), _) => {
                inst.mods.offset =
                    bytes.try_into().map_err(|_| self.fault("is out of range for an offset"))?;
            }
            Value::Reg(Reg::NULL) if target.has_null() => {}
            Value::Reg(reg) => inst.srcs[1] = reg.into(),
            _ => return Err(self.fault("cannot be an offset")),
        }
        Ok(())
    }

    fn place_half(&self, inst: &mut Inst, ty: OperandType, op_sel_bit: usize) -> Result<()> {
        let Some(half) = self.half else { return Ok(()) };
        let is_vgpr = matches!(self.value, Value::Reg(reg) if reg.file == File::Vector);
        if !is_vgpr || !ty.is_16_bit() {
            return Err(self.fault("names a half, which only a 16-bit operand in a VGPR can"));
        }
        if half == Half::Low && inst.mods.op_sel >> op_sel_bit & 1 == 1 {
            return Err(self.fault("contradicts `op_sel`"));
        }
        inst.mods.op_sel |= u8::from(half == Half::High) << op_sel_bit;
        Ok(())
    }

    /// An integer may be written signed or unsigned. Where the operand has 64 bits, one that needs a literal is that
    /// literal's word: for an f64, the high half.
    fn integer_bits(&self, value: i128, ty: OperandType, target: Target) -> Result<u64> {
        let fits = |width: u32| (-(1 << (width - 1))..1 << width).contains(&value);
        let width = match ty {
            OperandType::Simm16 | OperandType::Uimm16 => 16,
            _ => ty.constant_bits(target),
        };
        if !fits(width) || ty == OperandType::Uimm16 && value < 0 {
            return Err(self.fault(&format!("does not fit the operand's {width} bits")));
        }
        let bits = value as u64 & u64::MAX >> (64 - width);
        let is_literal_word = fits(32) && (self.is_literal || !is_inline(bits, ty, target));
        Ok(match ty {
            OperandType::Simm16 => u64::from(bits as i16 as u32),
            // A small integer is the inline constant, whatever that does to the high half.
            _ if ty.repeats_constants(target) && !self.is_literal && (-16..=64).contains(&value) => {
                (bits & 0xffff) * 0x1_0001
            }
            OperandType::F64 | OperandType::I64 if is_literal_word => ty.literal_value(value as u32, target),
            _ => bits,
        })
    }

    fn float_bits(&self, value: f64, text: &str, ty: OperandType, target: Target) -> Result<u64> {
        use OperandType::*;
        if let Some(index) = INLINE_FLOATS.iter().position(|&name| name == text)
            && ty != Literal16
            && !ty.repeats_constants(target)
            && let Some(bits) = ty.inline_value(inline::FIRST_FLOAT + index as u32, target)
        {
            return Ok(bits);
        }
        let (bits, is_finite) = match ty {
            B16 | Simm16 | Uimm16 => {
                return Err(self.fault("is a float, and the operand is a 16-bit integer"));
            }
            F16 | PkF16 | SplatF16 | WmmaF16 | Literal16 => {
                let rounded = f16::from_f64(value);
                (rounded.to_bits().into(), rounded.is_finite())
            }
            Bf16 | PkBf16 | WmmaBf16 => {
                let rounded = bf16::from_f64(value);
                (rounded.to_bits().into(), rounded.is_finite())
            }
            _ if ty.constant_bits(target) == 64 => (value.to_bits(), value.is_finite()),
            _ => ((value as f32).to_bits().into(), (value as f32).is_finite()),
        };
        if is_finite { Ok(bits) } else { Err(self.fault("is too large for the operand's type")) }
    }
}
