//! Checks memory ordering within a workgroup: that a load does not rely on a store which it may not see.
//!
//! - A barrier does not wait for memory. Another wave is sure to see a store only if it was waited for before
//!   the barrier (`pending-store`).
//! - The scalar cache is not coherent with vector stores, so a scalar load must not read what the kernel has
//!   written (`stale-scalar-load`).

use std::ops::Range;

use wavelift_ir::collections::Lookup;
use wavelift_isa::{Flags, Generation, Inst, Operand, Target};

use super::counters::{Counter, Ticket};
use crate::amdgcn::WaveFault;
use crate::amdgcn::wave::Wave;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// No record of a store covers more bytes than all lanes of the widest one.
const LONGEST_STORE: u64 = 64 * 16;

/// Consecutive bytes that one instruction stored.
#[derive(Clone)]
pub struct Store {
    pub bytes: Range<u64>,
    wave: u32,
    pub instruction: u64,
    pub ticket: Ticket,
    /// It was in flight when the wave arrived at the current barrier.
    pub crosses_barrier: bool,
}

/// The latest store to a word of global memory.
#[derive(Clone, Copy)]
struct LatestStore {
    wave: u32,
    instruction: u64,
    barriers_before: u64,
}

/// What the waves of one workgroup have stored.
#[derive(Default)]
pub struct Visibility {
    /// The stores that were in flight at the last barrier, by address.
    pending: Vec<Store>,
    /// For each word of global memory that has been stored to, by its address divided by 4.
    latest_stores: Lookup<u64, LatestStore>,
    /// How many barriers the workgroup has passed.
    barriers: u64,
}

impl Visibility {
    /// Records that the instruction `inst`, at `at`, stored `size` bytes at each of `addresses`.
    pub fn note_store(
        &mut self,
        addresses: impl Iterator<Item = u64>,
        size: usize,
        at: u64,
        inst: &Inst,
        wave: &mut Wave,
        target: Target,
    ) {
        let is_load = inst.opcode.info().is(Flags::TO_LDS);
        let counters = &wave.monitor.counters;
        let stores = &mut wave.monitor.stores;
        // Dropping completed stores only when the list is full keeps the cost for each store constant.
        if stores.len() == stores.capacity() {
            stores.retain(|store| store.crosses_barrier || counters.may_be_pending(store.ticket));
            stores.reserve(stores.len());
        }
        for address in addresses {
            let bytes = address..address + size as u64;
            let counter = match Flat::of(address) {
                Flat::Scratch(_) => continue,
                Flat::Lds(_) if is_load => Counter::Load,
                Flat::Lds(_) => Counter::Lds,
                Flat::Global(_) => {
                    let latest =
                        LatestStore { wave: wave.number, instruction: at, barriers_before: self.barriers };
                    for word in bytes.start.div_ceil(4)..bytes.end / 4 {
                        self.latest_stores.insert(word, latest);
                    }
                    // On gfx9 the waves of a workgroup share one vector cache, which keeps their order.
                    if target.generation() == Generation::Gfx9 {
                        continue;
                    }
                    // An atomic that returns a value counts as a load.
                    if inst.defs[0] == Operand::None { Counter::Store } else { Counter::Load }
                }
            };
            let ticket = counters.latest(counter);
            match stores.last_mut() {
                Some(last)
                    if last.ticket == ticket
                        && last.bytes.end == address
                        && bytes.end - last.bytes.start <= LONGEST_STORE =>
                {
                    last.bytes.end = bytes.end;
                }
                _ => stores.push(Store {
                    bytes,
                    wave: wave.number,
                    instruction: at,
                    ticket,
                    crosses_barrier: false,
                }),
            }
        }
    }

    /// Collects the stores that were in flight when `waves` arrived at the barrier that they are leaving.
    pub fn pass_barrier(&mut self, waves: &mut [Wave]) {
        self.barriers += 1;
        self.pending.clear();
        for store in waves.iter_mut().flat_map(|wave| &mut wave.monitor.stores) {
            if std::mem::take(&mut store.crosses_barrier) {
                self.pending.push(store.clone());
            }
        }
        self.pending.sort_by_key(|store| store.bytes.start);
    }

    /// Checks loads of `size` bytes by `wave`, given as lanes and addresses.
    pub fn check_load(
        &self,
        loads: impl Iterator<Item = (usize, u64)> + Clone,
        size: usize,
        wave: &Wave,
        target: Target,
    ) -> Result<(), WaveFault> {
        wave.monitor.check_lds_read(loads.clone(), size)?;
        if self.pending.is_empty() {
            return Ok(());
        }
        for (lane, address) in loads {
            let first = self.pending.partition_point(|store| store.bytes.start + LONGEST_STORE <= address);
            let mut near = self.pending[first..]
                .iter()
                .take_while(|store| store.bytes.start < address.saturating_add(size as u64));
            if let Some(store) = near.find(|store| store.wave != wave.number && address < store.bytes.end) {
                let place = match Flat::of(address) {
                    Flat::Lds(offset) => format!("LDS offset {offset}"),
                    _ => format!("address {address:#x}"),
                };
                let message = format!(
                    "{place} is read, but wave {} passed the barrier with its store there still pending",
                    store.wave
                );
                let wait = store.ticket.counter.wait_text(0, target);
                let fault = Fault::new(Rule::PendingStore, message).in_lane(lane);
                return Err(WaveFault::after(
                    store.instruction,
                    fault.with_cure(format!("put `{wait}` before the barrier")),
                ));
            }
        }
        Ok(())
    }

    /// Checks that a scalar load reads nothing that was stored before it, by its wave or across a barrier.
    ///
    /// The last word of a wide load is exempt, since a compiler may have added it only to round the size up.
    pub fn check_scalar_load(&self, address: u64, size: usize, wave: u32) -> Result<(), WaveFault> {
        let words = size.div_ceil(4) as u64;
        let checked_words = if words > 2 { words - 1 } else { words };
        let mut earlier = (0..checked_words).filter_map(|n| self.latest_stores.get(&(address / 4 + n)));
        match earlier.find(|latest| latest.wave == wave || latest.barriers_before < self.barriers) {
            Some(latest) => {
                let message =
                    format!("a scalar load at {address:#x} reads memory that the kernel has changed");
                let fault = Fault::new(Rule::StaleScalarLoad, message);
                Err(WaveFault::after(
                    latest.instruction,
                    fault.with_cure("use a vector load; the scalar cache does not see stores"),
                ))
            }
            None => Ok(()),
        }
    }
}
