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

    pub fn place(&self, value: VReg) -> usize {
        usize::from(self.places[value.index()])
    }

    pub fn put(&mut self, value: VReg, reg: usize) {
        self.used.insert(reg);
        self.holders[reg] = value;
        self.places[value.index()] = reg as u8;
    }
}
