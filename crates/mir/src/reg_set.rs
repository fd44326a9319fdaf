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

    /// The registers that are in both sets.
    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| ScalarBitSet(self.0[chunk].0 & other.0[chunk].0)))
    }

    /// The registers that are in this set and not in `other`.
    pub fn difference(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| ScalarBitSet(self.0[chunk].0 & !other.0[chunk].0)))
    }

    /// Its registers, lowest first.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = usize> {
        let chunks = self.0.into_iter().zip((0..BANK_SIZE).step_by(CHUNK_BITS));
        chunks.flat_map(|(chunk, first)| chunk.iter().map(move |bit| first + usize::from(bit)))
    }

    /// Calls `visit` with each of its registers, lowest first.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (index, chunk) in self.0.iter().enumerate() {
            set_bits(chunk.0).for_each(|bit| visit(index * CHUNK_BITS + bit));
        }
    }

    /// One more than its highest register.
    #[inline]
    pub fn end(&self) -> usize {
        let Some(chunk) = self.0.iter().rposition(|chunk| chunk.0 != 0) else { return 0 };
        (chunk + 1) * CHUNK_BITS - self.0[chunk].0.leading_zeros() as usize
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

/// The numbers of the bits that are set in `mask`, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

impl Extend<usize> for RegSet {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, regs: I) {
        for reg in regs {
            self.insert(reg);
        }
    }
}
