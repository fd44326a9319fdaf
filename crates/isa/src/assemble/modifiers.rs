//! Reads what follows an instruction's operands: words such as `clamp`, and settings such as `offset:16`.

use super::cursor::{Cursor, Result};
use super::swizzle;
use crate::image::{Dimension, ImageControl};
use crate::inst::{Cache, Inst, Select, Unused};
use crate::layout::packed_sources;
use crate::opcode::{Flags, Format, Opcode};
use crate::processor::Generation;
use crate::syntax::{self, names};
use crate::target::Target;

/// What the text said that the instruction's fields do not show.
#[derive(Default)]
pub(super) struct Given {
    /// Any modifier of SDWA.
    pub sdwa: bool,
    pub dst_unused: bool,
    /// Which lanes DPP reads.
    pub dpp_control: bool,
    /// Any other modifier of DPP.
    pub dpp_option: bool,
}

/// Reads modifiers into `inst`, in any order, for as long as words follow.
pub(super) fn read(cursor: &mut Cursor, inst: &mut Inst, target: Target) -> Result<Given> {
    let mut reader = Reader { cursor, inst, target, given: Given::default() };
    let mut seen = Vec::new();
    loop {
        let start = reader.cursor.position();
        let Some(name) = reader.cursor.word() else { break };
        if seen.contains(&name) {
            return Err(reader.cursor.error(start, format!("`{name}` is given twice")));
        }
        seen.push(name);
        if !reader.modifier(name)? {
            let mnemonic = reader.inst.opcode.info().mnemonic(target);
            let message = format!("`{mnemonic}` cannot take `{name}` here on {}", target.name);
            return Err(reader.cursor.error(start, message));
        }
    }
    // Unless the text says otherwise, DPP writes every row and bank.
    let dpp = &mut reader.inst.mods.dpp;
    if reader.given.dpp_control && !dpp.eight_lanes {
        if !seen.contains(&"row_mask") {
            dpp.row_mask = 0xf;
        }
        if !seen.contains(&"bank_mask") {
            dpp.bank_mask = 0xf;
        }
    }
    Ok(reader.given)
}

/// Each method that takes a `name` reads the value after it, or returns `false` if the name is none of its own.
struct Reader<'r, 'a> {
    cursor: &'r mut Cursor<'a>,
    inst: &'r mut Inst,
    target: Target,
    given: Given,
}

impl<'a> Reader<'_, 'a> {
    /// The cursor, after the colon that precedes a value.
    fn value(&mut self) -> Result<&mut Cursor<'a>> {
        self.cursor.expect(":")?;
        Ok(self.cursor)
    }

    /// A list of exactly `length` elements of `width` bits.
    fn list(&mut self, width: u32, length: u32) -> Result<u32> {
        Ok(self.value()?.packed_list(width, length..=length)?.0)
    }

    fn modifier(&mut self, name: &str) -> Result<bool> {
        let info = self.inst.opcode.info();
        if info.format == Format::Image {
            Ok(self.image(name)? || self.cache_policy(name)?)
        } else if info.is_memory() {
            Ok(self.address(name)? || self.cache_policy(name)?)
        } else if info.is(Flags::MFMA) {
            self.matrix(name)
        } else if info.format == Format::Packed {
            Ok(self.packed(name)? || self.output(name)? || self.dpp(name)?)
        } else if info.format == Format::Valu {
            Ok(self.vop3(name)? || self.output(name)? || self.sdwa(name)? || self.dpp(name)?)
        } else {
            Ok(false)
        }
    }

    fn address(&mut self, name: &str) -> Result<bool> {
        let opcode = self.inst.opcode;
        let is_buffer = opcode.info().format == Format::Buffer;
        let has_two = opcode.info().is(Flags::TWO_ADDRESSES);
        let offsets = self.target.offsets(opcode);
        match name {
            "lds" if opcode.info().is(Flags::TO_LDS) => {}
            "offen" if is_buffer => self.inst.mods.offen = true,
            "idxen" if is_buffer => self.inst.mods.idxen = true,
            "offset" if opcode == Opcode::DsSwizzleB32 => {
                self.inst.mods.offset = swizzle::read(self.value()?)?.into()
            }
            "offset" if !has_two => self.inst.mods.offset = self.value()?.integer(offsets)?,
            "offset0" if has_two => self.inst.mods.offset = self.value()?.integer(offsets)?,
            "offset1" if has_two => self.inst.mods.offset1 = self.value()?.integer(0..=u8::MAX)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn image(&mut self, name: &str) -> Result<bool> {
        let has_dim = self.inst.image_layout(self.target).dim.exists();
        let mut control = ImageControl::unpack(self.inst.mods.imm);
        match name {
            "dmask" => control.dmask = self.value()?.integer(0..=15)?,
            "dim" if has_dim => control.dim = self.dimension()?,
            "da" if !has_dim => control.dim = Dimension::D1Array,
            "unorm" => control.unnormalised = true,
            "d16" => control.d16 = true,
            _ => return Ok(false),
        }
        self.inst.mods.imm = control.pack();
        Ok(true)
    }

    fn dimension(&mut self) -> Result<Dimension> {
        let before = *self.value()?;
        let word = self.cursor.token().trim_start_matches(names::DIMENSION_PREFIX);
        let index = names::DIMENSIONS.iter().position(|&name| name == word);
        Ok(Dimension::ALL[index.ok_or_else(|| before.expected("a shape such as `SQ_RSRC_IMG_2D`"))?])
    }

    fn cache_policy(&mut self, name: &str) -> Result<bool> {
        let bits = if self.target.generation() < Generation::Gfx12 {
            let known = names::cache_bits(self.inst.opcode.info(), self.target);
            let Some(&(bit, _)) = known.iter().find(|(_, known)| *known == name) else { return Ok(false) };
            bit.bits()
        } else {
            match name {
                "th" => self.temporal_hint()?,
                "scope" => (self.value()?.choice(&names::SCOPES)? as u8) << Cache::SCOPE_SHIFT,
                _ => return Ok(false),
            }
        };
        self.inst.mods.cache |= Cache::from_bits_retain(bits);
        Ok(true)
    }

    fn temporal_hint(&mut self) -> Result<u8> {
        let info = self.inst.opcode.info();
        let (prefix, hints) = names::temporal_hints(info);
        let cursor = self.value()?;
        if cursor.is_at_number() {
            return cursor.integer(0..=Cache::TH.bits());
        }
        let before = *cursor;
        let hint = match cursor.word().and_then(|word| word.strip_prefix(prefix)) {
            Some("BYPASS") if !info.is(Flags::ATOMIC) => Some(names::BYPASS_HINT),
            name => hints.iter().position(|&hint| Some(hint) == name),
        };
        hint.map(|hint| hint as u8).ok_or_else(|| before.expected(&format!("a hint such as `{prefix}NT`")))
    }

    fn matrix(&mut self, name: &str) -> Result<bool> {
        let is_scaled = self.inst.opcode.info().is(Flags::SCALED);
        match name {
            "op_sel" if is_scaled => self.inst.mods.op_sel = self.value()?.packed_list(1, 2..=3)?.0 as u8,
            "op_sel_hi" if is_scaled => {
                self.inst.mods.op_sel_hi = self.value()?.packed_list(1, 2..=3)?.0 as u8
            }
            _ => return self.broadcast(name),
        }
        Ok(true)
    }

    /// The fields with which an MFMA shares a factor between blocks, or that it has put to another use.
    fn broadcast(&mut self, name: &str) -> Result<bool> {
        self.inst.mods.imm |= match name {
            "cbsz" => self.value()?.integer(0..=7)?,
            "abid" => self.value()?.integer(0..=15)? << 3,
            "blgp" if !syntax::blgp_negates(self.inst.opcode, self.target) => {
                self.value()?.integer(0..=7)? << 7
            }
            "neg" if syntax::blgp_negates(self.inst.opcode, self.target) => (self.list(1, 3)? as u16) << 7,
            _ => return Ok(false),
        };
        Ok(true)
    }

    fn packed(&mut self, name: &str) -> Result<bool> {
        let sources = packed_sources(self.inst.opcode.info());
        let length = sources.count_ones();
        match name {
            _ if length == 0 => return Ok(false),
            "index_key" if self.inst.opcode.info().is(Flags::SPARSE) => {
                self.inst.mods.op_sel = self.value()?.integer(0..=3)?
            }
            "op_sel" => self.inst.mods.op_sel = self.list(1, length)? as u8,
            "op_sel_hi" => self.inst.mods.op_sel_hi = self.list(1, length)? as u8 | 0b111 & !sources,
            "neg_lo" => self.inst.mods.neg = self.list(1, length)? as u8,
            "neg_hi" => self.inst.mods.neg_hi = self.list(1, length)? as u8,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// `op_sel`, and the modifiers that some opcodes keep in its bits or in `imm`.
    fn vop3(&mut self, name: &str) -> Result<bool> {
        let info = self.inst.opcode.info();
        match name {
            "op_sel" => self.inst.mods.op_sel = self.op_sel()?,
            "byte_sel" if info.is(Flags::FROM_FP8) => {
                let byte: u8 = self.value()?.integer(0..=3)?;
                self.inst.mods.op_sel = byte >> 1 | (byte & 1) << 1;
            }
            "byte_sel" if info.is(Flags::BYTE_RESULT) => {
                self.inst.mods.op_sel = self.value()?.integer(0..=3)? << 2
            }
            "fi" if info.is(Flags::SWAP) => self.inst.mods.op_sel |= self.value()?.integer(0..=1)?,
            "bound_ctrl" if info.is(Flags::SWAP) => {
                self.inst.mods.op_sel |= self.value()?.integer(0..=1)? << 1
            }
            "bitop3" if info.is(Flags::IMMEDIATE) => self.inst.mods.imm = self.value()?.integer(0..=0xff)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The list may stop early, or have an element for each of the four bits.
    fn op_sel(&mut self) -> Result<u8> {
        let bits = syntax::op_sel_bits(self.inst.opcode);
        let (list, length) = self.value()?.packed_list(1, 1..=bits.len().max(4) as u32)?;
        if length as usize > bits.len() {
            return Ok(list as u8);
        }
        let mut op_sel = 0;
        for (element, bit) in bits.into_iter().enumerate() {
            op_sel |= (list as u8 >> element & 1) << bit;
        }
        Ok(op_sel)
    }

    fn output(&mut self, name: &str) -> Result<bool> {
        match name {
            "clamp" => self.inst.mods.clamp = true,
            "mul" | "div" if self.inst.mods.omod == 0 => {
                let before = *self.value()?;
                let factor = self.cursor.integer(1..=4)?;
                self.inst.mods.omod =
                    match names::OUTPUT_MODIFIERS.iter().position(|&known| known == (name, factor)) {
                        Some(index) => index as u8 + 1,
                        None if factor == 1 => 0,
                        None => return Err(before.expected("`mul:2`, `mul:4` or `div:2`")),
                    };
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn sdwa(&mut self, name: &str) -> Result<bool> {
        match name {
            "dst_sel" => self.inst.mods.sdwa.dst = self.select()?,
            "src0_sel" => self.inst.mods.sdwa.src[0] = self.select()?,
            "src1_sel" => self.inst.mods.sdwa.src[1] = self.select()?,
            "dst_unused" => {
                self.inst.mods.sdwa.unused = Unused::ALL[self.value()?.choice(&names::UNUSED)?];
                self.given.dst_unused = true;
            }
            _ => return Ok(false),
        }
        self.given.sdwa = true;
        Ok(true)
    }

    fn select(&mut self) -> Result<Select> {
        Ok(Select::ALL[self.value()?.choice(&names::SELECTS)?])
    }

    fn dpp(&mut self, name: &str) -> Result<bool> {
        if !self.given.dpp_control
            && let Some(control) = self.dpp_control(name)?
        {
            self.inst.mods.dpp.control = control;
            self.inst.mods.dpp.eight_lanes = name == "dpp8";
            self.given.dpp_control = true;
            return Ok(true);
        }
        match name {
            "row_mask" => self.inst.mods.dpp.row_mask = self.value()?.integer(0..=0xf)?,
            "bank_mask" => self.inst.mods.dpp.bank_mask = self.value()?.integer(0..=0xf)?,
            "fi" => self.inst.mods.dpp.fetch_inactive = self.value()?.integer(0..=1)? == 1,
            "bound_ctrl" => {
                // LLVM sets the bit for either value: AMD's own assembler spells it `bound_ctrl:0`.
                self.value()?.integer(0..=1)?;
                self.inst.mods.dpp.bound_ctrl = true;
            }
            _ => return Ok(false),
        }
        self.given.dpp_option = true;
        Ok(true)
    }

    fn dpp_control(&mut self, name: &str) -> Result<Option<u32>> {
        if let Some(&(first, _)) = names::dpp_rows(self.target).iter().find(|(_, row)| *row == name) {
            return Ok(Some(first + self.value()?.integer(0..=15)?));
        }
        match name {
            "quad_perm" => self.list(2, 4).map(Some),
            "dpp8" => self.list(3, 8).map(Some),
            "dpp_ctrl" => self.value()?.integer(0..=0x1ff).map(Some),
            _ if names::DPP_PATTERNS.iter().any(|&(_, pattern, _)| pattern == name) => {
                self.dpp_pattern(name).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn dpp_pattern(&mut self, name: &str) -> Result<u32> {
        let start = self.cursor.position();
        let amount = if self.cursor.eat(":") { Some(self.cursor.integer(0..=u8::MAX)?) } else { None };
        match names::DPP_PATTERNS.iter().find(|&&(_, pattern, number)| pattern == name && number == amount) {
            Some(&(control, ..)) => Ok(control),
            None => Err(self
                .cursor
                .error(start, format!("DPP has no control `{name}{}`", self.cursor.since(start)))),
        }
    }
}
