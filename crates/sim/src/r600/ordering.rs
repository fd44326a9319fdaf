//! Checks R600's memory ordering: that a load does not rely on a store which may not have arrived.
//!
//! Stores and fetches take different paths to memory. A fetch is sure to see a store only if that asked for an
//! acknowledgement and its wave has since waited for it. LLVM does neither, so only a pedantic run checks this.

use std::collections::BTreeMap;

use wavelift_isa::r600::Rat;

use crate::{Fault, Rule};

/// The stores of one workgroup that may not have arrived.
#[derive(Default)]
pub struct PendingStores {
    /// For each byte, the latest store to it.
    bytes: BTreeMap<u64, Store>,
    /// For each wave, how often it has waited.
    waits: BTreeMap<u32, u64>,
}

#[derive(Clone, Copy)]
struct Store {
    wave: u32,
    /// The wave's waits before the store, unless no wait covers it.
    waits: Option<u64>,
    cf: usize,
}

impl PendingStores {
    fn waits(&self, wave: u32) -> u64 {
        self.waits.get(&wave).copied().unwrap_or(0)
    }

    /// Records that `rat`, which is control-flow instruction `cf`, stores to the byte at `address`.
    pub fn store(&mut self, address: u64, wave: u32, rat: &Rat, cf: usize) {
        let waits = if rat.acknowledged { Some(self.waits(wave)) } else { None };
        self.bytes.insert(address, Store { wave, waits, cf });
    }

    /// Records a `WAIT_ACK`.
    pub fn wait(&mut self, wave: u32) {
        *self.waits.entry(wave).or_default() += 1;
    }

    /// Checks a load of `size` bytes.
    pub fn load(&self, address: u64, size: usize) -> Result<(), Fault> {
        let has_arrived = |store: &Store| store.waits.is_some_and(|before| before < self.waits(store.wave));
        match self.bytes.range(address..address + size as u64).find(|(_, store)| !has_arrived(store)) {
            Some((address, Store { wave, cf, .. })) => {
                let message = format!(
                    "address {address:#x} is loaded while wave {wave}'s store at {cf} may be pending"
                );
                Err(Fault::new(Rule::PendingStore, message).with_cure(
                    "have the store acknowledged, and put WAIT_ACK before the load or the barrier",
                ))
            }
            None => Ok(()),
        }
    }
}
