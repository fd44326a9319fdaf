//! What an opcode may do on a given target: the facts that need both the opcode's row and the processor's.

use std::ops::RangeInclusive;

use super::{Flags, Format, Opcode};
use crate::processor::Hazards;
use crate::target::Target;

impl Target {
    /// Whether the processor has `opcode`.
    #[inline]
    pub fn has(self, opcode: Opcode) -> bool {
        opcode.info().number(self.instruction_set).is_some()
    }

    /// Of the 32-bit and the 64-bit form of a scalar operation, the one that works on a lane mask.
    #[inline]
    pub fn mask_opcode(self, narrow: Opcode, wide: Opcode) -> Opcode {
        if self.mask_words() == 1 { narrow } else { wide }
    }

    /// How many distinct scalar registers and literals the vector instruction `opcode` may read.
    #[inline]
    pub fn constant_bus_limit(self, opcode: Opcode) -> u32 {
        match opcode {
            Opcode::VLshlrevB64 | Opcode::VLshrrevB64 | Opcode::VAshrrevI64 => 1,
            _ => self.constant_bus,
        }
    }

    /// Whether the first result of `opcode` must be disjoint from its sources.
    ///
    /// The accumulator of a matrix instruction is exempt: it may be the very same registers as the result.
    pub fn is_early_clobber(self, opcode: Opcode) -> bool {
        let info = opcode.info();
        match opcode {
            Opcode::VMadU64U32 | Opcode::VMadI64I32 => self.suffers(Hazards::MAD64_EARLY_CLOBBER),
            _ if info.is(Flags::MFMA) => info.defs[0].words(self) > 4,
            _ => info.is(Flags::EARLY_CLOBBER | Flags::WMMA),
        }
    }

    /// The values that the memory instruction `opcode` can hold in its `offset`.
    pub fn offsets(self, opcode: Opcode) -> RangeInclusive<i32> {
        let info = opcode.info();
        match info.format {
            Format::Global | Format::Scratch => self.global_offsets.clone(),
            Format::Flat => self.flat_offsets.clone(),
            Format::Buffer => self.buffer_offsets.clone(),
            Format::Smem => self.scalar_offsets.clone(),
            Format::Ds if info.is(Flags::TWO_ADDRESSES) => 0..=0xff,
            Format::Ds => 0..=0xffff,
            _ => 0..=0,
        }
    }
}
