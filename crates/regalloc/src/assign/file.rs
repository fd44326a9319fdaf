//! The state of one register file at one point of the program.

use cranelift_entity::EntityRef;
use wavelift_mir::VReg;

/// The most registers in a file.
pub const FILE_SIZE: usize = 256;

/// A set of register numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([u64; FILE_SIZE / 64]);

impl RegSet {
    pub fn contains(&self, reg: usize) -> bool {
        self.0[reg / 64] >> (reg % 64) & 1 != 0
    }

    pub fn insert(&mut self, reg: usize) {
        self.0[reg / 64] |= 1 << (reg % 64);
    }

    pub fn remove(&mut self, reg: usize) {
        self.0[reg / 64] &= !(1 << (reg % 64));
    }

    pub fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| self.0[chunk] | other.0[chunk]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|chunk| self.0[chunk] & !other.0[chunk]))
    }

    /// The registers below `limit` that are not in the set, lowest first.
    pub fn gaps(self, limit: usize) -> impl Iterator<Item = usize> {
        let mut chunk = 0;
        let mut bits = !self.0[0];
        std::iter::from_fn(move || {
            while bits == 0 {
                chunk += 1;
                bits = !*self.0.get(chunk)?;
            }
            let reg = chunk * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            (reg < limit).then_some(reg)
        })
    }
}

/// Which value each register holds, and the reverse.
pub struct RegFile {
    pub used: RegSet,
    holders: [VReg; FILE_SIZE],
    /// Meaningful only for a value that is live.
    places: Vec<u8>,
}

impl RegFile {
    pub fn new(value_count: usize) -> Self {
        Self { used: RegSet::default(), holders: [VReg::new(0); FILE_SIZE], places: vec![0; value_count] }
    }

    pub fn holder(&self, reg: usize) -> Option<VReg> {
        self.used.contains(reg).then(|| self.holders[reg])
    }

    pub fn place(&self, value: VReg) -> usize {
        usize::from(self.places[value.index()])
    }

    pub fn put(&mut self, value: VReg, reg: usize) {
        self.used.insert(reg);
        self.holders[reg] = value;
        self.places[value.index()] = reg as u8;
    }
}
