//! The values that are in registers at one point, which Braun and Hack call *W*, and which of them to evict first.
//!
//! It is a sparse set: adding, removing and looking up a value take constant time.

use cranelift_entity::EntityRef;
use wavelift_mir::VReg;

const ABSENT: u32 = u32::MAX;

pub struct Residents {
    values: Vec<VReg>,
    /// For each of those, its rank: the highest is evicted first. Empty until the block's first eviction.
    ranks: Vec<u64>,
    /// For each value, its place in the lists.
    places: Vec<u32>,
}

impl Residents {
    pub fn new(value_count: usize) -> Self {
        Self { values: Vec::new(), ranks: Vec::new(), places: vec![ABSENT; value_count] }
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn contains(&self, value: VReg) -> bool {
        self.places[value.index()] != ABSENT
    }

    /// Starts again with `values`.
    pub fn reset(&mut self, values: &[VReg]) {
        for value in self.values.drain(..) {
            self.places[value.index()] = ABSENT;
        }
        self.ranks.clear();
        self.values.extend_from_slice(values);
        for (value, place) in values.iter().zip(0..) {
            self.places[value.index()] = place;
        }
    }

    pub fn sorted(&self) -> Vec<VReg> {
        let mut values = self.values.clone();
        values.sort();
        values
    }

    /// Makes sure that `value` is there, with this rank.
    pub fn put(&mut self, value: VReg, rank: impl FnOnce() -> u64) {
        let is_ranked = !self.ranks.is_empty();
        if !self.contains(value) {
            self.places[value.index()] = self.values.len() as u32;
            self.values.push(value);
            if is_ranked {
                self.ranks.push(0);
            }
        }
        if is_ranked {
            self.ranks[self.places[value.index()] as usize] = rank();
        }
    }

    pub fn remove(&mut self, value: VReg) {
        let place = std::mem::replace(&mut self.places[value.index()], ABSENT);
        if place == ABSENT {
            return;
        }
        self.values.swap_remove(place as usize);
        if !self.ranks.is_empty() {
            self.ranks.swap_remove(place as usize);
        }
        if let Some(moved) = self.values.get(place as usize) {
            self.places[moved.index()] = place;
        }
    }

    /// The value of the highest rank that is not needed.
    pub fn victim(&mut self, is_needed: impl Fn(VReg) -> bool, rank: impl Fn(VReg) -> u64) -> Option<VReg> {
        if self.ranks.is_empty() {
            self.ranks.extend(self.values.iter().map(|&value| rank(value)));
        }
        let mut best = None;
        let mut highest = 0;
        for (&rank, &value) in self.ranks.iter().zip(&self.values) {
            if rank >= highest && Some((rank, value)) > best && !is_needed(value) {
                best = Some((rank, value));
                highest = rank;
            }
        }
        best.map(|(_, value)| value)
    }
}
