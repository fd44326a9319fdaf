//! Decodes the memory formats: scalar loads, LDS, flat, scratch, global, buffer and image.

use super::{Decoder, Result};
use crate::field::Field;
use crate::image::{Dimension, ImageControl};
use crate::inst::{Cache, Inst};
use crate::layout;
use crate::opcode::{Flags, Format, VARIANT};
use crate::operand::{Operand, OperandType};
use crate::processor::Generation;
use crate::register::{File, Reg};

impl Decoder {
    pub(super) fn memory(&mut self, format: Format, layout: &layout::Memory) -> Result<Inst> {
        // Where scratch instructions flag their VGPR, that has taken over the `lds` bit.
        let lacks_lds_bit = format == Format::Scratch && layout::flags_scratch_address(self.target);
        let variant = if self.is_set(layout.to_lds) && !lacks_lds_bit { VARIANT } else { 0 };
        let mut inst = self.blank(format, self.get(layout.header.opcode) | u32::from(variant))?;
        let info = inst.opcode.info();
        self.len = layout.words.into();
        let mut words = self.words;
        if format == Format::Smem && self.target.generation() == Generation::Gfx9 {
            layout::SMEM_HAS_OFFSET.clear(&mut words);
            layout::SMEM_HAS_SGPR.clear(&mut words);
        }
        if layout.has_stray_bits(words) {
            return Err(self.bad_operand());
        }
        inst.mods.cache = self.cache_policy(&layout.cache);
        let mut has_result = true;
        if info.is(Flags::ATOMIC) && info.format != Format::Ds {
            has_result = inst.mods.cache.contains(Cache::GLC);
            inst.mods.cache -= Cache::GLC;
        }
        if info.srcs.is_empty() {
            if let Some(clock) = info.defs.first() {
                inst.defs[0] = self.scalar_register(self.get(layout.result), clock.words(self.target))?;
            }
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
            Some(OperandType::M0) => Ok(Reg::M0.into()),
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

    fn cache_policy(&self, fields: &[Field]) -> Cache {
        let bit = |(at, &field): (usize, &Field)| Cache::from_bits_retain((self.get(field) as u8) << at);
        fields.iter().enumerate().map(bit).collect()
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

    /// gfx9 does not encode the shape of the image, so there the address seems as short as it can be.
    pub(super) fn image(&mut self, layout: &layout::image::Image) -> Result<Inst> {
        let mut inst = self.blank(Format::Image, self.get(layout.header.opcode))?;
        let info = inst.opcode.info();
        let is_scattered = layout.always_scatters() || self.is_set(layout.is_scattered);
        self.len = 2 + usize::from(is_scattered);
        let is_in_place = inst.image_layout(self.target).header.matches(&self.words);
        if !is_in_place || layout.has_stray_bits(self.words, self.len) {
            return Err(self.bad_operand());
        }
        let dim = Dimension::ALL[self.get(layout.dim) as usize];
        let control = ImageControl {
            dmask: self.get(layout.dmask) as u8,
            dim: if self.is_set(layout.is_layered) { Dimension::D1Array } else { dim },
            unnormalised: self.is_set(layout.unnormalised),
            d16: self.is_set(layout.d16),
        };
        inst.mods.imm = control.pack();
        inst.mods.cache = self.cache_policy(&layout.cache);

        let data =
            self.vector_register(File::Vector, self.get(layout.data), control.data_words(inst.opcode))?;
        if info.is(Flags::STORE) {
            inst.srcs[1] = data;
        } else {
            inst.defs[0] = data;
        }
        inst.srcs[2] = self.scalar_register(self.get(layout.descriptor) << layout.scalar_shift, 8)?;
        if info.is(Flags::SAMPLER) {
            inst.srcs[1] = self.scalar_register(self.get(layout.sampler) << layout.scalar_shift, 4)?;
        }
        let fields = if is_scattered { layout.address } else { &layout.address[..1] };
        for word in 0..usize::from(control.address_words(inst.opcode)) {
            let field = word.min(fields.len() - 1);
            let index = self.get(fields[field]) as usize + (word - field);
            let index = u8::try_from(index).map_err(|_| self.bad_operand())?;
            inst.extend_image_address(Reg::vgpr(index.into())).ok_or(self.bad_operand())?;
        }
        Ok(inst)
    }
}
