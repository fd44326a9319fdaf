//! The registers that instructions read and write, from which follows whether one may move past others.

use cranelift_bitset::ScalarBitSet;
use wavelift_isa::{File, Inst, Reg};

/// A set of registers. An AGPR shares its bit with a VGPR, which can only make the two conflict needlessly.
#[derive(Default)]
struct Registers([ScalarBitSet<u64>; 8]);

/// Visits the element and the bit of each register of `reg`.
#[inline]
fn for_each_bit(reg: Reg, mut visit: impl FnMut(usize, u8)) {
    let file = reg.file.min(File::Vector);
    Reg { file, ..reg }.for_each_slot(|slot| visit(slot / 64 % 8, (slot % 64) as u8));
}

impl Registers {
    #[inline]
    fn add(&mut self, reg: Reg) {
        for_each_bit(reg, |element, bit| {
            self.0[element].insert(bit);
        });
    }

    #[inline]
    fn overlaps(&self, reg: Reg) -> bool {
        let mut is_found = false;
        for_each_bit(reg, |element, bit| is_found |= self.0[element].contains(bit));
        is_found
    }
}

/// What some instructions read and write.
#[derive(Default)]
pub(super) struct Footprint {
    read: Registers,
    written: Registers,
}

impl Footprint {
    pub fn add(&mut self, inst: &Inst) {
        inst.written().for_each(|reg| self.written.add(reg));
        inst.read().for_each(|reg| self.read.add(reg));
    }

    /// Whether there is a dependence of any kind between these and `inst`, so that they must keep their order.
    pub fn conflicts(&self, inst: &Inst) -> bool {
        inst.read().any(|reg| self.written.overlaps(reg))
            || inst.written().any(|reg| self.read.overlaps(reg) || self.written.overlaps(reg))
    }
}
