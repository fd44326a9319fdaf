//! The state of one register file at one point of the program.

use cranelift_entity::EntityRef;
use wavelift_mir::{BANK_SIZE, RegSet, VReg};

/// Which value each register holds, and the reverse.
pub struct RegFile {
    pub used: RegSet,
    holders: [VReg; BANK_SIZE],
    /// Meaningful only for a value that is live.
    places: Vec<u8>,
}

impl RegFile {
    pub fn new(value_count: usize) -> Self {
        Self { used: RegSet::default(), holders: [VReg::new(0); BANK_SIZE], places: vec![0; value_count] }
    }

    pub fn holder(&self, reg: usize) -> Option<VReg> {
        if self.used.contains(reg) { Some(self.holders[reg]) } else { None }
    }

    /// By register, as far as the last that is used. The entry of a free register means nothing.
    pub fn holders(&self) -> &[VReg] {
        &self.holders[..self.used.end()]
    }

    /// Goes back to a state in which the `used` registers had these `holders`.
    pub fn restore(&mut self, used: RegSet, holders: &[VReg]) {
        self.used = used;
        self.holders[..holders.len()].copy_from_slice(holders);
        used.for_each(|reg| self.places[holders[reg].index()] = reg as u8);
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
