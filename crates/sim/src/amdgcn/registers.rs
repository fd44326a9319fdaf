//! The register files of one wave. Each register has a shadow mask of the bits that nothing has written; see
//! [`crate::unwritten`].

use wavelift_isa::{File, Operand, Reg};

use super::semantics::lane::{MAX_LANES, Plane};
use crate::mask::lanes_of;
use crate::memory::{LDS_APERTURE, POISON, SCRATCH_APERTURE};
use crate::unwritten::Bits;

const POISON_WORD: u32 = u32::from_ne_bytes([POISON; 4]);
/// The scalar file, counting the special registers above the SGPRs.
const SCALARS: usize = 256;

/// One VGPR or AGPR.
#[derive(Clone)]
pub struct Vector {
    pub value: Plane,
    unwritten: Plane,
    /// The lanes in which `unwritten` is not zero. If no active lane is among them, `unwritten` need not be read.
    tainted: u64,
}

impl Vector {
    const FRESH: Self = Self { value: [POISON_WORD; MAX_LANES], unwritten: [!0; MAX_LANES], tainted: !0 };

    pub fn unwritten(&self) -> &Plane {
        &self.unwritten
    }

    /// The lanes that have an unwritten bit.
    pub fn tainted(&self) -> u64 {
        self.tainted
    }

    pub fn lane(&self, lane: usize) -> Bits {
        Bits { value: self.value[lane].into(), unwritten: self.unwritten[lane].into() }
    }

    pub fn set_lane(&mut self, lane: usize, bits: Bits) {
        self.value[lane] = bits.value as u32;
        self.unwritten[lane] = bits.unwritten as u32;
        self.tainted = self.tainted & !(1 << lane) | u64::from(self.unwritten[lane] != 0) << lane;
    }

    /// Writes whole, fully written values to `lanes`.
    pub fn write(&mut self, value: &Plane, lanes: u64) {
        const WAVE32: u64 = u32::MAX as u64;
        match lanes {
            u64::MAX => self.value = *value,
            WAVE32 => self.value[..32].copy_from_slice(&value[..32]),
            _ => {
                for lane in lanes_of(lanes) {
                    self.value[lane] = value[lane];
                }
            }
        }
        match self.tainted & lanes {
            u64::MAX => self.unwritten = [0; MAX_LANES],
            cleared => {
                for lane in lanes_of(cleared) {
                    self.unwritten[lane] = 0;
                }
            }
        }
        self.tainted &= !lanes;
    }

    /// Writes the bits `field` of `lanes`, and keeps the others.
    pub fn merge(&mut self, value: &Plane, unwritten: Option<&Plane>, lanes: u64, field: u32) {
        for lane in lanes_of(lanes) {
            let mix = |old: u32, new: u32| u64::from(old & !field | new & field);
            let unwritten = mix(self.unwritten[lane], unwritten.map_or(0, |plane| plane[lane]));
            self.set_lane(lane, Bits { value: mix(self.value[lane], value[lane]), unwritten });
        }
    }
}

/// The scalar and vector registers of one wave.
pub struct Registers {
    scalar: [u32; SCALARS],
    scalar_unwritten: [u32; SCALARS],
    /// The VGPRs, and from 256 on the AGPRs. See [`vector_index`].
    pub vector: Vec<Vector>,
    /// The lanes in a wave.
    pub lanes: usize,
}

/// Where a VGPR or AGPR is in [`Registers::vector`].
pub fn vector_index(reg: Reg) -> usize {
    reg.slots().start - SCALARS
}

impl Registers {
    /// Registers that nothing has written.
    pub fn new(vgprs: usize, agprs: usize, lanes: usize) -> Self {
        let count = if agprs > 0 { 256 + agprs } else { vgprs };
        let vector = vec![Vector::FRESH; count];
        Self { scalar: [POISON_WORD; SCALARS], scalar_unwritten: [!0; SCALARS], vector, lanes }
    }

    /// Every lane of the wave.
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (MAX_LANES - self.lanes)
    }

    /// The active lanes.
    pub fn exec(&self) -> u64 {
        self.scalar(Reg { count: 2, ..Reg::EXEC_LO }).value & self.all_lanes()
    }

    /// The lanes whose bit of EXEC is unwritten.
    pub fn unwritten_exec(&self) -> u64 {
        self.scalar(Reg { count: 2, ..Reg::EXEC_LO }).unwritten & self.all_lanes()
    }

    /// The first one or two of the scalar registers `reg`.
    pub fn scalar(&self, reg: Reg) -> Bits {
        let aperture = |high: u32, low: u32| Bits::known(u64::from(high) << 32 | u64::from(low));
        let at = usize::from(reg.index) % SCALARS;
        let join = |words: &[u32; SCALARS]| {
            let high = if reg.count > 1 { words[(at + 1) % SCALARS] } else { 0 };
            u64::from(words[at]) | u64::from(high) << 32
        };
        match reg.word(0) {
            Reg::NULL => Bits::known(0),
            Reg::SHARED_BASE => aperture(LDS_APERTURE, 0),
            Reg::SHARED_LIMIT => aperture(LDS_APERTURE, u32::MAX),
            Reg::PRIVATE_BASE => aperture(SCRATCH_APERTURE, 0),
            Reg::PRIVATE_LIMIT => aperture(SCRATCH_APERTURE, u32::MAX),
            _ => Bits { value: join(&self.scalar), unwritten: join(&self.scalar_unwritten) },
        }
    }

    /// A constant or scalar registers. An absent operand is zero.
    pub fn uniform(&self, operand: Operand) -> Bits {
        match operand {
            Operand::None => Bits::known(0),
            Operand::Const(value) => Bits::known(value),
            Operand::Reg(reg) => self.scalar(reg),
        }
    }

    /// Up to 64 bits of any operand, as `lane` sees them.
    pub fn in_lane(&self, operand: Operand, lane: usize) -> Bits {
        match operand {
            Operand::Reg(reg) if reg.file != File::Scalar => {
                let word = |n: usize| self.vector[vector_index(reg) + n].lane(lane);
                if reg.count > 1 { word(0).join(word(1)) } else { word(0) }
            }
            _ => self.uniform(operand),
        }
    }

    /// `width` bits of any operand, from bit `at` on, as `lane` sees them. A constant fills every element.
    pub fn field(&self, operand: Operand, lane: usize, at: usize, width: u32) -> Bits {
        let bits = match operand {
            Operand::Reg(reg) if reg.file != File::Scalar => {
                let word = |n: usize| self.vector[vector_index(reg) + at / 32 + n].lane(lane);
                let spans_two = at % 32 + width as usize > 32;
                if spans_two { word(0).join(word(1)) } else { word(0) }.map(|bits| bits >> (at % 32))
            }
            Operand::Reg(reg) => self.scalar(reg).map(|bits| bits >> (at % 64)),
            _ => self.uniform(operand),
        };
        bits.map(|bits| bits & u64::MAX >> (64 - width))
    }

    /// Writes `width` bits of the vector registers `reg`, from bit `at` on, in one lane.
    pub fn set_field(&mut self, reg: Reg, lane: usize, at: usize, width: u32, bits: Bits) {
        let shift = at % 32;
        let field = u64::MAX >> (64 - width) << shift;
        for n in 0..(shift + width as usize).div_ceil(32) {
            let register = &mut self.vector[vector_index(reg) + at / 32 + n];
            let old = register.lane(lane).map(|old| old & !(field >> (32 * n)));
            let new = bits.map(|new| (new << shift & field) >> (32 * n));
            register.set_lane(
                lane,
                Bits { value: old.value | new.value, unwritten: old.unwritten | new.unwritten },
            );
        }
    }

    /// Writes one or two scalar registers, unless `operand` is absent or null.
    pub fn set_scalar(&mut self, operand: impl Into<Operand>, bits: Bits) {
        let Some(reg) = operand.into().reg().filter(|reg| reg.index != Reg::NULL.index) else { return };
        for word in 0..usize::from(reg.count.min(2)) {
            let at = (usize::from(reg.index) + word) % SCALARS;
            self.scalar[at] = (bits.value >> (32 * word)) as u32;
            self.scalar_unwritten[at] = (bits.unwritten >> (32 * word)) as u32;
        }
    }
}
