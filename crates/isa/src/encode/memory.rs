//! Encodes the memory formats: scalar loads, LDS, flat, scratch, global, buffer and image.

use super::Encoder;
use crate::field::Field;
use crate::image::ImageControl;
use crate::inst::Inst;
use crate::layout;
use crate::opcode::{Flags, Format, VARIANT};
use crate::operand::Operand;
use crate::processor::Generation;
use crate::register::File;

impl Encoder<'_> {
    pub(super) fn memory(&mut self, number: u16) -> u8 {
        let Inst { opcode, defs, srcs, mods, .. } = self.inst;
        let format = self.info.format;
        let layout = layout::memory(self.info.format, self.target);
        self.words = layout.header.with_opcode(number);
        self.put(layout.to_lds, number >= VARIANT);
        // The lowest bit of the cache policy asks an atomic for the old value.
        let returns = self.info.is(Flags::ATOMIC) && defs[0] != Operand::None;
        self.cache_policy(&layout.cache, mods.cache.bits() | u8::from(returns));
        self.put(layout.result, self.register(defs[0]));
        if self.info.srcs.is_empty() && format != Format::Global {
            return layout.words;
        }

        let mut srcs = [srcs[0], srcs[1], srcs[2]];
        if layout::reverses_data(*opcode, self.target) {
            srcs.swap(1, 2);
        }
        if self.info.tied.is_some() || self.info.is(Flags::TO_LDS) {
            srcs[1] = Operand::None;
        }
        self.put(layout.offset, mods.offset as u32 | u32::from(mods.offset1) << 8);
        self.put(layout.is_agpr, defs[0].is_in(File::Accumulator) || srcs[1].is_in(File::Accumulator));
        self.put(layout.always, true);
        if format == Format::Smem {
            self.scalar_address(layout);
            return layout.words;
        }
        self.put(layout.srcs[0], self.register(srcs[0]));
        self.put(layout.srcs[1], self.register(srcs[1]));
        match format {
            Format::Ds => self.put(layout.srcs[2], self.register(srcs[2])),
            Format::Buffer => {
                let offset = self.source(3);
                self.put(layout.srcs[2], self.register(srcs[2]) >> layout.base_shift);
                self.put(layout.srcs[3], offset);
                self.put(layout.has_address, mods.offen);
                self.put(layout.has_index, mods.idxen);
            }
            _ => self.vector_base(layout),
        }
        layout.words
    }

    fn scalar_address(&mut self, layout: &layout::Memory) {
        let [base, sgpr, ..] = self.inst.srcs;
        let has_sgpr = sgpr != Operand::None;
        self.put(layout.srcs[0], self.register(base) >> layout.base_shift);
        if self.target.generation() != Generation::Gfx9 {
            self.put(layout.srcs[1], if has_sgpr { self.register(sgpr) } else { layout.no_scalar });
        } else {
            self.put(layout::SMEM_HAS_OFFSET, true);
            self.put(layout::SMEM_HAS_SGPR, has_sgpr);
            self.put(layout.srcs[1], self.register(sgpr));
        }
    }

    fn vector_base(&mut self, layout: &layout::Memory) {
        let [address, _, base, ..] = self.inst.srcs;
        let is_scratch = self.info.format == Format::Scratch;
        let has_address = address != Operand::None;
        let flags_address = layout::flags_scratch_address(self.target);
        let base = match base {
            Operand::None if is_scratch && !has_address && !flags_address => layout::SCRATCH_NO_BASE,
            Operand::None => layout.no_scalar,
            _ => self.register(base),
        };
        self.put(layout.srcs[2], base);
        self.put(layout.has_address, is_scratch && has_address && flags_address);
    }

    fn cache_policy(&mut self, fields: &[Field], bits: u8) {
        if bits != 0 {
            for (bit, &field) in fields.iter().enumerate() {
                self.put(field, bits >> bit);
            }
        }
    }

    pub(super) fn image(&mut self, number: u16) -> u8 {
        let inst = self.inst;
        let layout = inst.image_layout(self.target);
        self.words = layout.header.with_opcode(number);
        let control = ImageControl::unpack(inst.mods.imm);
        self.put(layout.dmask, control.dmask);
        self.put(layout.dim, control.dim as u8);
        self.put(layout.is_layered, control.dim.is_layered());
        self.put(layout.unnormalised, control.unnormalised);
        self.put(layout.d16, control.d16);
        self.cache_policy(&layout.cache, inst.mods.cache.bits());

        let data = if self.info.is(Flags::STORE) { inst.srcs[1] } else { inst.defs[0] };
        self.put(layout.data, self.register(data));
        self.put(layout.descriptor, self.register(inst.srcs[2]) >> layout.scalar_shift);
        if self.info.is(Flags::SAMPLER) {
            self.put(layout.sampler, self.register(inst.srcs[1]) >> layout.scalar_shift);
        }
        let is_scattered = inst.scatters_address(self.target);
        self.put(layout.is_scattered, is_scattered);
        let fields = if is_scattered { layout.address } else { &layout.address[..1] };
        for (&field, reg) in fields.iter().zip(inst.image_address()) {
            self.put(field, reg.index);
        }
        2 + u8::from(is_scattered)
    }
}
