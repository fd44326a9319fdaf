//! The rules of memory instructions: offsets, cache bits, the files of the data, and the forms of an address.

use super::{Checker, Illegal, Result, require};
use crate::inst::Cache;
use crate::layout;
use crate::opcode::{Flags, Format};
use crate::operand::Operand;
use crate::processor::{Features, Hazards};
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
        let lacks_bit = |bit: usize| mods.cache.bits() >> bit & 1 == 1 && !layout.cache[bit].exists();
        let claims_result = info.is(Flags::ATOMIC) && mods.cache.contains(Cache::GLC);
        require(!(0..layout.cache.len()).any(lacks_bit) && !claims_result, Illegal::Modifier)?;
        if info.srcs.is_empty() || info.format == Format::Smem {
            return Ok(());
        }

        let second_data = if info.format == Format::Ds { inst.srcs[2] } else { Operand::None };
        let mut files =
            [inst.defs[0], inst.srcs[1], second_data].into_iter().filter_map(|data| Some(data.reg()?.file));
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
