//! A set of registers, so that the checks can ask quickly whether two instructions touch the same one.

use fixedbitset::FixedBitSet;
use wavelift_isa::Reg;

/// A set of registers of all files. SCC has no hazards, and null and the apertures hold nothing, so those are
/// never in it.
#[derive(Default)]
pub struct RegSet {
    /// A bit for each of [`Reg::slots`].
    slots: FixedBitSet,
    /// The first 128 of those again, which many rules use as a mask.
    scalars: u128,
}

impl RegSet {
    pub fn of(regs: impl IntoIterator<Item = Reg>) -> Self {
        let mut set = Self::default();
        for slot in regs.into_iter().filter(|reg| !reg.has_any_width()).flat_map(Reg::slots) {
            set.slots.grow_and_insert(slot);
            if slot < u128::BITS as usize {
                set.scalars |= 1 << slot;
            }
        }
        set
    }

    /// Adds the registers of `other`.
    pub fn add(&mut self, other: &RegSet) {
        self.slots.union_with(&other.slots);
        self.scalars |= other.scalars;
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.scalars = 0;
    }

    pub fn intersects(&self, other: &RegSet) -> bool {
        !self.slots.is_disjoint(&other.slots)
    }

    /// A bit for each SGPR and for VCC, M0 and EXEC.
    pub fn scalars(&self) -> u128 {
        self.scalars
    }
}
