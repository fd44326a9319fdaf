//! A set of the physical registers of one bank.

use cranelift_bitset::ScalarBitSet;

/// The most registers in a bank.
pub const BANK_SIZE: usize = 256;

const CHUNK_BITS: usize = u64::BITS as usize;

/// A set of register numbers below [`BANK_SIZE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([ScalarBitSet<u64>; BANK_SIZE / CHUNK_BITS]);

impl RegSet {
    /// Whether it holds `reg`.
    pub fn contains(&self, reg: usize) -> bool {
        self.0[reg / CHUNK_BITS].contains((reg % CHUNK_BITS) as u8)
    }

    /// Adds `reg`.
    pub fn insert(&mut self, reg: usize) {
        self.0[reg / CHUNK_BITS].insert((reg % CHUNK_BITS) as u8);
    }

    /// Takes `reg` out.
    pub fn remove(&mut self, reg: usize) {
        self.0[reg / CHUNK_BITS].remove((reg % CHUNK_BITS) as u8);
    }

    /// Whether it holds no register.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The registers that are in either set.
    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| ScalarBitSet(self.0[chunk].0 | other.0[chunk].0)))
    }

    /// The registers that are in this set and not in `other`.
    pub fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| ScalarBitSet(self.0[chunk].0 & !other.0[chunk].0)))
    }

    /// Its registers, lowest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = usize> {
        (0..BANK_SIZE).filter(move |&reg| self.contains(reg))
    }

    /// The registers below `limit` that are not in the set, lowest first.
    pub fn gaps(self, limit: usize) -> impl Iterator<Item = usize> {
        let mut chunk = 0;
        let mut absent = !self.0[0].0;
        std::iter::from_fn(move || {
            while absent == 0 {
                chunk += 1;
                absent = !self.0.get(chunk)?.0;
            }
            let reg = chunk * CHUNK_BITS + absent.trailing_zeros() as usize;
            absent &= absent - 1;
            (reg < limit).then_some(reg)
        })
    }
}

impl Extend<usize> for RegSet {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, regs: I) {
        for reg in regs {
            self.insert(reg);
        }
    }
}
