//! The registers that instructions read and write, from which follows whether one may move past another.

use std::ops::BitOrAssign;

use cranelift_bitset::ScalarBitSet;
use wavelift_isa::{File, Inst, Operand};

/// The number of the first vector register. Scalar registers come before it.
const FIRST_VECTOR: usize = 256;

/// A set of registers. An AGPR shares its bit with a VGPR, which can only make two sets intersect needlessly.
#[derive(Clone, Copy, Default)]
struct Registers([ScalarBitSet<u64>; 8]);

impl Registers {
    fn insert(&mut self, number: usize) {
        self.0[number / 64 % 8].insert((number % 64) as u8);
    }

    fn add(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.reg()) {
            let first = usize::from(reg.index) + if reg.file == File::Scalar { 0 } else { FIRST_VECTOR };
            self.insert(first);
            for number in first + 1..first + usize::from(reg.count) {
                self.insert(number);
            }
        }
    }

    fn union_with(&mut self, other: &Self) {
        for (word, more) in self.0.iter_mut().zip(other.0) {
            word.0 |= more.0;
        }
    }

    fn intersects(&self, other: &Self) -> bool {
        let mut common = 0;
        for (a, b) in self.0.iter().zip(other.0) {
            common |= a.0 & b.0;
        }
        common != 0
    }
}

/// What some instructions read and write.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    /// Read or written.
    touched: Registers,
    written: Registers,
}

impl Footprint {
    pub fn of(inst: &Inst) -> Self {
        let mut this = Self::default();
        this.written.add(&inst.defs);
        this.touched = this.written;
        this.touched.add(&inst.srcs);
        this
    }

    /// Whether these write a register that `other` reads or writes.
    pub fn writes_operand_of(&self, other: &Self) -> bool {
        self.written.intersects(&other.touched)
    }

    /// Whether there is a dependence of any kind between the two, so that they must keep their order.
    pub fn conflicts(&self, other: &Self) -> bool {
        self.writes_operand_of(other) || other.writes_operand_of(self)
    }
}

impl BitOrAssign<&Footprint> for Footprint {
    fn bitor_assign(&mut self, other: &Self) {
        self.touched.union_with(&other.touched);
        self.written.union_with(&other.written);
    }
}
