//! When a store is sure to be seen: by another wave after a barrier, and by the scalar cache, which is never.

use std::ops::Range;

use wavelift_ir::collections::Lookup;
use wavelift_isa::{Generation, Inst, Operand, Target};

use super::counters::{Counter, Ticket};
use crate::amdgcn::Stop;
use crate::amdgcn::wave::Wave;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// No counter holds more operations than this, so older ones are complete.
const COUNTER_CAPACITY: u64 = 64;
/// No record of a store covers more bytes than all lanes of the widest one.
const LONGEST_STORE: u64 = 64 * 16;

/// Consecutive bytes that one instruction stored.
#[derive(Clone)]
pub struct Store {
    bytes: Range<u64>,
    wave: u32,
    instruction: u64,
    pub ticket: Ticket,
    /// It was in flight when the wave arrived at the current barrier.
    pub crosses_barrier: bool,
}

/// The latest store to a word of global memory.
#[derive(Clone, Copy)]
struct Change {
    wave: u32,
    instruction: u64,
    barriers_before: u64,
}

/// What the waves of one workgroup have stored.
#[derive(Default)]
pub struct Visibility {
    /// The stores that were in flight at the last barrier, by address.
    unsettled: Vec<Store>,
    /// By address, over 4.
    changes: Lookup<u64, Change>,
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
        let counters = &wave.monitor.counters;
        let stores = &mut wave.monitor.stores;
        if stores.len() == stores.capacity() {
            stores.retain(|store| {
                store.crosses_barrier
                    || !counters.has_retired(store.ticket)
                        && counters.issued_since(store.ticket) < COUNTER_CAPACITY
            });
            stores.reserve(stores.len());
        }
        for address in addresses {
            let bytes = address..address + size as u64;
            let counter = match Flat::of(address) {
                Flat::Scratch(_) => continue,
                Flat::Lds(_) => Counter::Lds,
                Flat::Global(_) => {
                    for word in bytes.start.div_ceil(4)..bytes.end / 4 {
                        self.changes.insert(
                            word,
                            Change { wave: wave.number, instruction: at, barriers_before: self.barriers },
                        );
                    }
                    // On gfx9 the waves of a workgroup share one vector cache, which keeps their order.
                    match inst.defs[0] {
                        _ if target.generation() == Generation::Gfx9 => continue,
                        Operand::None => Counter::Store,
                        _ => Counter::Load,
                    }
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

    pub fn pass_barrier(&mut self, waves: &mut [Wave]) {
        self.barriers += 1;
        self.unsettled.clear();
        for store in waves.iter_mut().flat_map(|wave| &mut wave.monitor.stores) {
            if std::mem::take(&mut store.crosses_barrier) {
                self.unsettled.push(store.clone());
            }
        }
        self.unsettled.sort_by_key(|store| store.bytes.start);
    }

    /// Checks loads of `size` bytes by `wave`, given as lanes and addresses.
    pub fn check_load(
        &self,
        loads: impl Iterator<Item = (usize, u64)>,
        size: usize,
        wave: u32,
        target: Target,
    ) -> Result<(), Stop> {
        if self.unsettled.is_empty() {
            return Ok(());
        }
        for (lane, address) in loads {
            let first = self.unsettled.partition_point(|store| store.bytes.start + LONGEST_STORE <= address);
            let mut near = self.unsettled[first..]
                .iter()
                .take_while(|store| store.bytes.start < address.saturating_add(size as u64));
            if let Some(store) = near.find(|store| store.wave != wave && address < store.bytes.end) {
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
                return Err(Stop::after(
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
    pub fn check_scalar_load(&self, address: u64, size: usize, wave: u32) -> Result<(), Stop> {
        let words = size.div_ceil(4) as u64;
        let mut changes =
            (0..words - u64::from(words > 2)).filter_map(|n| self.changes.get(&(address / 4 + n)));
        match changes.find(|change| change.wave == wave || change.barriers_before < self.barriers) {
            Some(change) => {
                let message =
                    format!("a scalar load at {address:#x} reads memory that the kernel has changed");
                let fault = Fault::new(Rule::StaleScalarLoad, message);
                Err(Stop::after(
                    change.instruction,
                    fault.with_cure("use a vector load; the scalar cache does not see stores"),
                ))
            }
            None => Ok(()),
        }
    }
}
