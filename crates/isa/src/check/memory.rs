//! The rules of memory instructions: offsets, cache bits, the files of the data, and the forms of an address.

use super::{Checker, Illegal, Result, require};
use crate::field::Field;
use crate::image::ImageControl;
use crate::inst::{Cache, Inst};
use crate::layout;
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::Operand;
use crate::processor::{Features, Generation, Hazards};
use crate::register::File;

impl Checker<'_> {
    pub(super) fn memory(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        let mods = &self.inst.mods;
        let layout = layout::memory(info.format, target);
        require(target.offsets(inst.opcode).contains(&mods.offset), Illegal::Offset)?;
        require(mods.offset1 == 0 || info.is(Flags::TWO_ADDRESSES), Illegal::Offset)?;
        let claims_result = info.is(Flags::ATOMIC) && mods.cache.contains(Cache::GLC);
        require(self.cache_policy_fits(&layout.cache) && !claims_result, Illegal::Modifier)?;
        if info.format == Format::Smem {
            require(!info.srcs.is_empty() || mods.cache.is_empty(), Illegal::Modifier)?;
        }
        if info.srcs.is_empty() || info.format == Format::Smem {
            return Ok(());
        }

        let second_data = if info.format == Format::Ds { inst.srcs[2] } else { Operand::None };
        let first_data = if info.is(Flags::TO_LDS) { Operand::None } else { inst.srcs[1] };
        let mut files =
            [inst.defs[0], first_data, second_data].into_iter().filter_map(|data| Some(data.reg()?.file));
        let file = files.next().unwrap_or(File::Vector);
        require(file != File::Scalar && files.all(|other| other == file), Illegal::Source(1))?;
        let is_float_add = info.is(Flags::FLOAT_ADD) && info.is_vmem();
        let can_return = !is_float_add || target.supports(Features::RETURNING_FLOAT_ATOMICS);
        require(inst.defs[0] == Operand::None || can_return, Illegal::Result(0))?;
        require(self.address_fits(), Illegal::Address)?;
        if info.format == Format::Buffer {
            let first = |operand: Operand| operand.reg().map(|reg| reg.index);
            let shares_field =
                first(inst.defs[0]).zip(first(inst.srcs[1])).is_none_or(|(def, data)| def == data);
            require(shares_field, Illegal::Tied)?;
        }
        Ok(())
    }

    fn cache_policy_fits(&self, fields: &[Field]) -> bool {
        let bits = self.inst.mods.cache.bits();
        fields.iter().enumerate().all(|(bit, field)| bits >> bit & 1 == 0 || field.exists())
    }

    pub(super) fn image(&self) -> Result {
        let inst = self.inst;
        let layout = inst.image_layout(self.target);
        let control = ImageControl::unpack(inst.mods.imm);
        require(inst.mods.offset == 0 && inst.mods.offset1 == 0, Illegal::Offset)?;
        require(control.pack() == inst.mods.imm && self.cache_policy_fits(&layout.cache), Illegal::Modifier)?;
        require(!control.unnormalised || layout.unnormalised.exists(), Illegal::Modifier)?;
        require(inst.opcode != Opcode::ImageGather4Lz || control.dmask.is_power_of_two(), Illegal::Modifier)?;
        let holds_texel =
            |data: Operand| data.reg().is_some_and(|reg| reg.count == control.data_words(inst.opcode));
        if self.info.is(Flags::STORE) {
            require(holds_texel(inst.srcs[1]), Illegal::Source(1))?;
        } else {
            require(holds_texel(inst.defs[0]), Illegal::Result(0))?;
        }
        require(!self.info.is(Flags::SAMPLER) || inst.srcs[1].is_in(File::Scalar), Illegal::Source(1))?;
        require(inst.srcs[2].is_in(File::Scalar), Illegal::Source(2))?;
        require(self.image_address_fits(control), Illegal::Address)
    }

    fn image_address_fits(&self, control: ImageControl) -> bool {
        let inst = self.inst;
        let [first, second, third] = Inst::IMAGE_ADDRESS.map(|source| inst.srcs[source].reg());
        if first.is_none() || second.is_none() && third.is_some() {
            return false;
        }
        let words = inst.image_address().count();
        let needed = usize::from(control.address_words(inst.opcode));
        let fields = inst.image_layout(self.target).address.len();
        match (self.target.generation(), third.or(second)) {
            // Here the descriptor alone knows the shape of the image.
            (Generation::Gfx9, last) => last.is_none(),
            (_, None) => words == needed,
            (Generation::Gfx10, Some(_)) => words == needed && words <= fields,
            // The last field stands for all that remain.
            (_, Some(last)) => words == needed && words - usize::from(last.count) < fields,
        }
    }

    fn address_fits(&self) -> bool {
        let target = self.target;
        let mods = &self.inst.mods;
        let srcs = &self.inst.srcs;
        let vgprs = srcs[0].reg().map_or(0, |reg| reg.count);
        let sgprs = srcs[2].reg().map_or(0, |reg| reg.count);
        match (self.info.format, vgprs, sgprs) {
            (Format::Ds, ..) => srcs[0].reg().is_none_or(|reg| reg.file == File::Vector),
            (Format::Buffer, ..) => {
                let offset_is_scalar = srcs[3].reg().is_none_or(|reg| reg.file == File::Scalar);
                vgprs == u8::from(mods.offen) + u8::from(mods.idxen)
                    && srcs[2].is_in(File::Scalar)
                    && offset_is_scalar
            }
            (Format::Flat | Format::Global, 2, 0) | (Format::Global, 1, 2) => true,
            (Format::Scratch, 0, 0) => target.supports(Features::SCRATCH_NO_BASE),
            (Format::Scratch, 1, 1) if !target.supports(Features::SCRATCH_BOTH_BASES) => false,
            (Format::Scratch, 0 | 1, 1) => {
                mods.offset >= 0 || !target.suffers(Hazards::NEGATIVE_SCRATCH_OFFSET)
            }
            (Format::Scratch, 1, 0) => {
                mods.offset >= 0
                    || mods.offset % 4 == 0
                    || !target.suffers(Hazards::NEGATIVE_UNALIGNED_SCRATCH_OFFSET)
            }
            _ => false,
        }
    }
}
