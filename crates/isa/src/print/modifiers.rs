//! What follows an instruction's operands in assembly text.

use std::fmt::{self, Formatter};

use super::{Assembly, signed_hex};
use crate::inst::{Cache, Encoding};
use crate::layout::{field_sources, packed_sources};
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{File, Operand, OperandType};
use crate::processor::{Features, Generation};
use crate::wait::{Counter, Counters, Wait};

/// Writes ` name:[a,b,c]`.
fn list(f: &mut Formatter, name: &str, values: impl Iterator<Item = u32>) -> fmt::Result {
    write!(f, " {name}:")?;
    for (at, value) in values.enumerate() {
        write!(f, "{}{value}", if at == 0 { '[' } else { ',' })?;
    }
    f.write_str("]")
}

/// Writes ` name:value`, unless that is the zero which goes without saying.
fn number(f: &mut Formatter, name: &str, value: impl Into<i64>) -> fmt::Result {
    match value.into() {
        0 => Ok(()),
        value => write!(f, " {name}:{value}"),
    }
}

fn word(f: &mut Formatter, name: &str, is_set: bool) -> fmt::Result {
    if is_set { write!(f, " {name}") } else { Ok(()) }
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
            number(f, "cbsz", mods.imm & 7)?;
            number(f, "abid", mods.imm >> 3 & 15)?;
            let negates = matches!(self.info.defs[0], OperandType::F64 | OperandType::F64x4)
                && self.target.supports(Features::SCOPE_BITS);
            return match mods.imm >> 7 {
                blgp @ 1.. if negates => list(f, "neg", (0..3).map(|bit| u32::from(blgp >> bit & 1))),
                blgp => number(f, "blgp", blgp),
            };
        }
        if mods.imm != 0 {
            write!(f, " bitop3:{:#x}", mods.imm)?;
        }
        if self.info.format == Format::Packed { self.packed_masks(f) } else { self.op_sel(f) }?;
        word(f, "clamp", mods.clamp)?;
        f.write_str(["", " mul:2", " mul:4", " div:2"][usize::from(mods.omod & 3)])?;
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
        let masks = [
            ("op_sel", mods.op_sel, 0),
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
        let halves = self.inst.srcs.iter().enumerate().filter(|(_, src)| src.is_in(File::Vector));
        let named = halves
            .fold(8, |mask, (source, _)| mask | u8::from(self.inst.src_type(source).is_16_bit()) << source);
        if op_sel == 0 || self.names_halves() && op_sel & !named == 0 {
            return Ok(());
        }
        match self.inst.opcode {
            Opcode::VCvtF32Fp8 | Opcode::VCvtF32Bf8 => number(f, "byte_sel", bit(0) << 1 | bit(1)),
            _ if self.info.is(Flags::SWAP) => number(f, "bound_ctrl", bit(1)).and(number(f, "fi", bit(0))),
            _ if self.info.is(Flags::CROSS_LANE) => list(f, "op_sel", (0..2).map(bit)),
            _ => {
                let sources =
                    (0..self.info.srcs.len()).filter(|&source| self.info.srcs[source] != OperandType::Mask);
                list(f, "op_sel", sources.chain([3]).map(bit))
            }
        }
    }

    fn sdwa(&self, f: &mut Formatter) -> fmt::Result {
        const SELECTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
        let sdwa = self.inst.mods.sdwa;
        if self.inst.defs[0].is_in(File::Vector) && !self.info.name.ends_with("8") {
            let unused = ["PAD", "SEXT", "PRESERVE"][sdwa.unused as usize];
            write!(f, " dst_sel:{} dst_unused:UNUSED_{unused}", SELECTS[sdwa.dst as usize])?;
        }
        for (at, (_, select)) in field_sources(self.info, true).zip(sdwa.src).enumerate() {
            write!(f, " src{at}_sel:{}", SELECTS[select as usize])?;
        }
        Ok(())
    }

    fn dpp(&self, f: &mut Formatter) -> fmt::Result {
        let dpp = self.inst.mods.dpp;
        let control = dpp.control;
        let amount = dpp.control & 15;
        if dpp.eight_lanes {
            list(f, "dpp8", (0..8).map(|lane| control >> (3 * lane) & 7))?;
            return number(f, "fi", dpp.fetch_inactive);
        }
        match control {
            0..0x100 => list(f, "quad_perm", (0..4).map(|lane| control >> (2 * lane) & 3)),
            0x100..0x110 => write!(f, " row_shl:{amount}"),
            0x110..0x120 => write!(f, " row_shr:{amount}"),
            0x120..0x130 => write!(f, " row_ror:{amount}"),
            0x130 => f.write_str(" wave_shl:1"),
            0x134 => f.write_str(" wave_rol:1"),
            0x138 => f.write_str(" wave_shr:1"),
            0x13c => f.write_str(" wave_ror:1"),
            0x140 => f.write_str(" row_mirror"),
            0x141 => f.write_str(" row_half_mirror"),
            0x142 => f.write_str(" row_bcast:15"),
            0x143 => f.write_str(" row_bcast:31"),
            0x150..0x160 if self.target.generation() == Generation::Gfx9 => {
                write!(f, " row_newbcast:{amount}")
            }
            0x150..0x160 => write!(f, " row_share:{amount}"),
            0x160..0x170 => write!(f, " row_xmask:{amount}"),
            _ => write!(f, " dpp_ctrl:{control:#x}"),
        }?;
        write!(f, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        number(f, "bound_ctrl", dpp.bound_ctrl)?;
        number(f, "fi", dpp.fetch_inactive)
    }

    pub(super) fn memory_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let mods = &self.inst.mods;
        word(f, "idxen", mods.idxen)?;
        word(f, "offen", mods.offen)?;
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
        let returns =
            self.info.is(Flags::ATOMIC) && self.info.is_vmem() && self.inst.defs[0] != Operand::None;
        let cache = mods.cache | Cache::from_bits_retain(returns.into());
        if self.target.generation() == Generation::Gfx12 {
            return self.hint_and_scope(f, cache);
        }
        let has_scopes = self.target.supports(Features::SCOPE_BITS) && self.info.format != Format::Smem;
        let names = if has_scopes { ["sc0", "nt", "dlc", "sc1"] } else { ["glc", "slc", "dlc", "scc"] };
        let bits = [Cache::GLC, Cache::SLC, Cache::DLC, Cache::SC1];
        names.into_iter().zip(bits).try_for_each(|(name, bit)| word(f, name, cache.contains(bit)))
    }

    fn hint_and_scope(&self, f: &mut Formatter, cache: Cache) -> fmt::Result {
        let hint = usize::from((cache & Cache::TH).bits());
        let scope = usize::from(cache.bits() >> 3 & 3);
        let (kind, hints) = if self.info.is(Flags::ATOMIC) {
            ("ATOMIC", ["", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"])
        } else if self.info.is(Flags::STORE) {
            ("STORE", ["", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"])
        } else {
            ("LOAD", ["", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"])
        };
        if hint != 0 {
            let bypasses = hint == 3 && cache.contains(Cache::SCOPE_SYS) && kind != "ATOMIC";
            write!(f, " th:TH_{kind}_{}", if bypasses { "BYPASS" } else { hints[hint] })?;
        }
        f.write_str(["", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"][scope])
    }
}
