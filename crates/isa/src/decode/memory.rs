//! Decodes the memory formats: scalar loads, LDS, flat, scratch, global and buffer.

use super::{Decoder, Result};
use crate::inst::{Cache, Inst};
use crate::layout;
use crate::opcode::{Flags, Format};
use crate::operand::{Operand, OperandType};
use crate::processor::Generation;
use crate::register::File;

impl Decoder {
    pub(super) fn memory(&mut self, mut inst: Inst, layout: &layout::Memory) -> Result<Inst> {
        let info = inst.opcode.info();
        self.len = layout.words.into();
        for (bit, &field) in layout.cache.iter().enumerate() {
            inst.mods.cache |= Cache::from_bits_retain((self.get(field) as u8) << bit);
        }
        let mut has_result = true;
        if info.is(Flags::ATOMIC) && info.format != Format::Ds {
            has_result = inst.mods.cache.contains(Cache::GLC);
            inst.mods.cache -= Cache::GLC;
        }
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
            Some(ty) => self.vector_register(file, self.get(field), ty.words(self.target)),
        };
        if has_result {
            inst.defs[0] = data(layout.result, info.defs.first())?;
        }
        inst.srcs[1] =
            if info.tied.is_some() { inst.defs[0] } else { data(layout.srcs[1], info.srcs.get(1))? };
        let address_words = if info.format == Format::Ds {
            inst.srcs[2] = data(layout.srcs[2], info.srcs.get(2))?;
            if layout::reverses_data(inst.opcode, self.target) {
                inst.srcs.swap(1, 2);
            }
            if info.is(Flags::TWO_ADDRESSES) {
                inst.mods.offset1 = (inst.mods.offset >> 8) as u8;
                inst.mods.offset &= 0xff;
            }
            info.srcs[0].words(self.target)
        } else {
            self.scalar_address(&mut inst, layout)?
        };
        if address_words > 0 {
            inst.srcs[0] = self.vector_register(File::Vector, self.get(layout.srcs[0]), address_words)?;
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
        let sgpr = self.get(layout.srcs[1]);
        let is_gfx9 = self.target.generation() == Generation::Gfx9;
        let has_sgpr = if is_gfx9 { self.is_set(layout::SMEM_HAS_SGPR) } else { sgpr != layout.no_scalar };
        if has_sgpr {
            inst.srcs[1] = self.scalar_register(sgpr, 1)?;
        }
        if is_gfx9 && !self.is_set(layout::SMEM_HAS_OFFSET) {
            // The field of the offset holds an SGPR instead.
            if !has_sgpr {
                inst.srcs[1] = self.scalar_register(inst.mods.offset as u32 & 0x7f, 1)?;
            }
            inst.mods.offset = 0;
        }
        Ok(inst)
    }
}
