//! Checks a wave's loads straight into LDS against its own accesses of LDS.
//!
//! Such a load counts in `vmcnt` and the others in `lgkmcnt`, and nothing orders the two. So the wave must wait before
//! it reads what it has loaded, and before it loads over what it may still be reading or storing. What other waves
//! may see is a matter for `visibility`.

use std::ops::Range;

use super::Monitor;
use super::counters::{Counter, Ticket};
use crate::amdgcn::WaveFault;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// One lane's read of LDS.
pub struct LdsRead {
    bytes: Range<u64>,
    instruction: u64,
    ticket: Ticket,
}

fn overlaps(bytes: &Range<u64>, address: u64, size: usize) -> bool {
    bytes.start < address.saturating_add(size as u64) && address < bytes.end
}

fn is_in_lds(address: u64) -> bool {
    matches!(Flat::of(address), Flat::Lds(_))
}

impl Monitor {
    /// Checks reads of `size` bytes, given as lanes and addresses, against the loads into LDS that are in flight.
    pub fn check_lds_read(
        &self,
        reads: impl Iterator<Item = (usize, u64)> + Clone,
        size: usize,
    ) -> Result<(), WaveFault> {
        if self.lds_reads.is_none() {
            return Ok(());
        }
        let into_lds = self
            .stores
            .iter()
            .filter(|store| store.ticket.counter == Counter::Load && is_in_lds(store.bytes.start));
        for load in into_lds.filter(|load| self.counters.may_be_pending(load.ticket)) {
            if let Some((lane, address)) =
                reads.clone().find(|&(_, address)| overlaps(&load.bytes, address, size))
            {
                let message =
                    format!("LDS offset {} is read while a load into it may be pending", address as u32);
                let fault = Fault::new(Rule::PendingLoad, message).in_lane(lane);
                return Err(WaveFault::after(
                    load.instruction,
                    fault.with_cure(self.counters.cure(load.ticket)),
                ));
            }
        }
        Ok(())
    }

    /// Records that the instruction at `at` has made those reads. That costs time, so it begins only with the wave's
    /// first load into LDS.
    pub fn note_lds_read(&mut self, reads: impl Iterator<Item = (usize, u64)>, size: usize, at: u64) {
        let Some(recorded) = &mut self.lds_reads else { return };
        let complete = recorded.partition_point(|read| !self.counters.may_be_pending(read.ticket));
        recorded.drain(..complete);
        let ticket = self.counters.latest(Counter::Lds);
        for (_, address) in reads.filter(|&(_, address)| is_in_lds(address)) {
            recorded.push_back(LdsRead { bytes: address..address + size as u64, instruction: at, ticket });
        }
    }

    /// Checks a load of `size` bytes into each of `addresses` against the LDS instructions that are in flight.
    pub fn check_load_to_lds(
        &mut self,
        addresses: impl Iterator<Item = u64> + Clone,
        size: usize,
    ) -> Result<(), WaveFault> {
        let reads = self
            .lds_reads
            .get_or_insert_default()
            .iter()
            .map(|read| (&read.bytes, read.instruction, read.ticket));
        let stores = self.stores.iter().map(|store| (&store.bytes, store.instruction, store.ticket));
        for (bytes, instruction, ticket) in reads.chain(stores) {
            let is_in_flight = ticket.counter == Counter::Lds && self.counters.may_be_pending(ticket);
            if is_in_flight && addresses.clone().any(|address| overlaps(bytes, address, size)) {
                let problem = "a load into LDS may overtake an earlier access of the same bytes";
                let fault = super::hazard("lds-then-load-to-lds", problem, self.counters.cure(ticket));
                return Err(WaveFault::after(instruction, fault));
            }
        }
        Ok(())
    }
}
