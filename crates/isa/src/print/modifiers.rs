//! Prints what follows an instruction's operands, such as `clamp` and `offset:16`, and the fields of control instructions.

use std::fmt::{self, Formatter};

use super::{Assembly, signed_hex};
use crate::image::ImageControl;
use crate::inst::{Cache, Encoding, Inst};
use crate::layout::{Masks, field_sources, packed_sources};
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{Operand, OperandType};
use crate::processor::Generation;
use crate::register::File;
use crate::syntax::{self, names};
use crate::wait::{Counter, Counters, Wait};

/// Writes ` name:[a,b,c]`.
fn list(f: &mut Formatter, name: &str, values: impl Iterator<Item = u32>) -> fmt::Result {
    write!(f, " {name}:")?;
    for (at, value) in values.enumerate() {
        write!(f, "{}{value}", if at == 0 { '[' } else { ',' })?;
    }
    f.write_str("]")
}

/// Writes ` name:value`, unless the value is zero, the default.
fn number(f: &mut Formatter, name: &str, value: impl Into<i64>) -> fmt::Result {
    match value.into() {
        0 => Ok(()),
        value => write!(f, " {name}:{value}"),
    }
}

impl Assembly<'_> {
    pub(super) fn immediate(&self, f: &mut Formatter) -> fmt::Result {
        let imm = self.inst.mods.imm;
        match self.inst.opcode {
            _ if self.info.is(Flags::BRANCH) => match self.symbol {
                Some(symbol) => symbol.fmt(f),
                None => write!(f, "{}", imm as i16),
            },
            Opcode::SWaitcnt => self.counters(f),
            Opcode::Drain => bitflags::parser::to_writer(&Counters::from_bits_truncate(imm), f),
            Opcode::SGetregB32 | Opcode::SSetregB32 | Opcode::SSetregImm32B32 => {
                write!(f, "hwreg({}, {}, {})", imm & 63, imm >> 6 & 31, (imm >> 11) + 1)
            }
            Opcode::SBarrierWait => write!(f, "{}", imm as i16),
            _ if imm < 64 => write!(f, "{imm}"),
            _ => write!(f, "{imm:#x}"),
        }
    }

    /// Names the counters of `s_waitcnt`, if that says all there is in its field.
    fn counters(&self, f: &mut Formatter) -> fmt::Result {
        let wait = Wait::of(self.inst, self.target).unwrap_or(Wait::NONE);
        let mut is_exact = false;
        wait.instructions(self.target, |inst| is_exact = inst == *self.inst);
        match (wait.get(Counter::Load), wait.get(Counter::Lds)) {
            (Some(vm), Some(lgkm)) if is_exact => write!(f, "vmcnt({vm}) lgkmcnt({lgkm})"),
            (Some(vm), None) if is_exact => write!(f, "vmcnt({vm})"),
            (None, Some(lgkm)) if is_exact => write!(f, "lgkmcnt({lgkm})"),
            _ => write!(f, "{:#x}", self.inst.mods.imm),
        }
    }

    pub(super) fn vector_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let mods = &self.inst.mods;
        if self.info.is(Flags::MFMA) {
            if self.info.is(Flags::SCALED) {
                let bytes = |mask: u8| (0..3).map(move |bit| u32::from(mask >> bit & 1));
                if mods.op_sel != 0 {
                    list(f, "op_sel", bytes(mods.op_sel))?;
                }
                list(f, "op_sel_hi", bytes(mods.op_sel_hi))?;
            }
            number(f, "cbsz", mods.imm & 7)?;
            number(f, "abid", mods.imm >> 3 & 15)?;
            let negates = syntax::blgp_negates(self.inst.opcode, self.target);
            return match mods.imm >> 7 {
                blgp @ 1.. if negates => list(f, "neg", (0..3).map(|bit| u32::from(blgp >> bit & 1))),
                blgp => number(f, "blgp", blgp),
            };
        }
        if mods.imm != 0 {
            write!(f, " bitop3:{:#x}", mods.imm)?;
        }
        if self.info.format == Format::Packed {
            self.packed_masks(f)?;
        } else {
            self.op_sel(f)?;
        }
        if mods.clamp {
            f.write_str(" clamp")?;
        }
        if let Some(index) = (mods.omod & 3).checked_sub(1) {
            let (name, factor) = names::OUTPUT_MODIFIERS[usize::from(index)];
            write!(f, " {name}:{factor}")?;
        }
        match self.inst.encoding {
            Encoding::Sdwa => self.sdwa(f),
            Encoding::Dpp | Encoding::E64Dpp => self.dpp(f),
            _ => Ok(()),
        }
    }

    fn packed_masks(&self, f: &mut Formatter) -> fmt::Result {
        let mods = &self.inst.mods;
        let all = packed_sources(self.info);
        let is_mix = self.info.srcs[0] == OperandType::Mix;
        let index_key = if self.info.is(Flags::SPARSE) { mods.op_sel } else { 0 };
        number(f, "index_key", index_key)?;
        let masks = [
            ("op_sel", mods.op_sel & !index_key, 0),
            ("op_sel_hi", mods.op_sel_hi, if is_mix { 0 } else { all }),
            ("neg_lo", if is_mix { 0 } else { mods.neg }, 0),
            ("neg_hi", mods.neg_hi, 0),
        ];
        for (name, mask, default) in masks {
            if mask & all != default {
                list(f, name, (0..all.count_ones()).map(|bit| u32::from(mask >> bit & 1)))?;
            }
        }
        Ok(())
    }

    fn op_sel(&self, f: &mut Formatter) -> fmt::Result {
        let op_sel = self.inst.mods.op_sel;
        let bit = |at: usize| u32::from(op_sel >> at & 1);
        if op_sel == 0 || self.names_halves() && op_sel & !self.halves_with_names() == 0 {
            return Ok(());
        }
        if matches!(self.inst.opcode, Opcode::VCvtF32Fp8 | Opcode::VCvtF32Bf8) {
            number(f, "byte_sel", bit(0) << 1 | bit(1))
        } else if self.info.is(Flags::BYTE_RESULT) && self.target.generation() >= Generation::Gfx12 {
            number(f, "byte_sel", op_sel >> 2)
        } else if self.info.is(Flags::SWAP) {
            number(f, "bound_ctrl", bit(1))?;
            number(f, "fi", bit(0))
        } else {
            list(f, "op_sel", syntax::op_sel_bits(self.inst.opcode).into_iter().map(bit))
        }
    }

    /// The bits of `op_sel` that `.l` and `.h` on the registers can show.
    fn halves_with_names(&self) -> u8 {
        let mut bits = 1 << Inst::OP_SEL_RESULT;
        for (source, operand) in self.inst.srcs.iter().enumerate() {
            if operand.is_in(File::Vector) && self.inst.src_type(source).is_16_bit() {
                bits |= 1 << source;
            }
        }
        bits
    }

    fn sdwa(&self, f: &mut Formatter) -> fmt::Result {
        let sdwa = self.inst.mods.sdwa;
        if syntax::selects_result(self.inst) {
            write!(f, " dst_sel:{}", names::SELECTS[sdwa.dst as usize])?;
            write!(f, " dst_unused:{}", names::UNUSED[sdwa.unused as usize])?;
        }
        let sources = field_sources(self.info, Masks::Implied).count();
        for (source, select) in sdwa.src.into_iter().enumerate().take(sources) {
            write!(f, " src{source}_sel:{}", names::SELECTS[select as usize])?;
        }
        Ok(())
    }

    fn dpp(&self, f: &mut Formatter) -> fmt::Result {
        let dpp = self.inst.mods.dpp;
        if dpp.eight_lanes {
            list(f, "dpp8", (0..8).map(|lane| dpp.control >> (3 * lane) & 7))?;
        } else {
            self.dpp_control(f, dpp.control)?;
            write!(f, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
            number(f, "bound_ctrl", dpp.bound_ctrl)?;
        }
        number(f, "fi", dpp.fetch_inactive)
    }

    fn dpp_control(&self, f: &mut Formatter, control: u32) -> fmt::Result {
        if control < 0x100 {
            return list(f, "quad_perm", (0..4).map(|lane| control >> (2 * lane) & 3));
        }
        if let Some((_, name)) =
            names::dpp_rows(self.target).iter().find(|&&(first, _)| first == control & !15)
        {
            return write!(f, " {name}:{}", control & 15);
        }
        match names::DPP_PATTERNS.iter().find(|&&(pattern, ..)| pattern == control) {
            Some((_, name, Some(amount))) => write!(f, " {name}:{amount}"),
            Some((_, name, None)) => write!(f, " {name}"),
            None => write!(f, " dpp_ctrl:{control:#x}"),
        }
    }

    pub(super) fn memory_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        if self.info.format == Format::Image {
            return self.image_modifiers(f);
        }
        self.address_modifiers(f)?;
        self.cache_policy(f)?;
        if self.info.has_lds_bit(self.target) { f.write_str(" lds") } else { Ok(()) }
    }

    fn image_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let control = ImageControl::unpack(self.inst.mods.imm);
        let has_dim = self.inst.image_layout(self.target).dim.exists();
        write!(f, " dmask:{:#x}", control.dmask)?;
        if has_dim {
            write!(f, " dim:{}{}", names::DIMENSION_PREFIX, names::DIMENSIONS[control.dim as usize])?;
        }
        if control.unnormalised {
            f.write_str(" unorm")?;
        }
        self.cache_policy(f)?;
        if !has_dim && control.dim.is_layered() {
            f.write_str(" da")?;
        }
        if control.d16 { f.write_str(" d16") } else { Ok(()) }
    }

    fn address_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let mods = &self.inst.mods;
        if mods.idxen {
            f.write_str(" idxen")?;
        }
        if mods.offen {
            f.write_str(" offen")?;
        }
        if self.info.is(Flags::TWO_ADDRESSES) {
            number(f, "offset0", mods.offset)?;
            number(f, "offset1", mods.offset1)?;
        } else if self.info.format != Format::Smem {
            number(f, "offset", mods.offset)?;
        } else if self.inst.srcs[1] != Operand::None {
            // Without even a zero offset, an assembler for gfx9 would choose another encoding.
            f.write_str(" offset:")?;
            signed_hex(f, mods.offset)?;
        }
        Ok(())
    }

    fn cache_policy(&self, f: &mut Formatter) -> fmt::Result {
        let mods = &self.inst.mods;
        let returns =
            self.info.is(Flags::ATOMIC) && self.info.is_vmem() && self.inst.defs[0] != Operand::None;
        let cache = if returns { mods.cache | Cache::GLC } else { mods.cache };
        if self.target.generation() >= Generation::Gfx12 {
            return self.hint_and_scope(f, cache);
        }
        for (bit, name) in names::cache_bits(self.info, self.target) {
            if cache.contains(bit) {
                write!(f, " {name}")?;
            }
        }
        Ok(())
    }

    fn hint_and_scope(&self, f: &mut Formatter, cache: Cache) -> fmt::Result {
        let hint = usize::from((cache & Cache::TH).bits());
        if hint != 0 {
            let (prefix, hints) = names::temporal_hints(self.info);
            let bypasses = hint == names::BYPASS_HINT
                && cache.contains(Cache::SCOPE_SYS)
                && !self.info.is(Flags::ATOMIC);
            write!(f, " th:{prefix}{}", if bypasses { "BYPASS" } else { hints[hint] })?;
        }
        let scope = usize::from(cache.bits() >> Cache::SCOPE_SHIFT & 3);
        if scope != 0 {
            write!(f, " scope:{}", names::SCOPES[scope])?;
        }
        Ok(())
    }
}
