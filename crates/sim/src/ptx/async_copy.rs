//! `cp.async`, which copies from global to shared memory while its thread goes on.
//!
//! The hardware may write the bytes at any time until the thread waits for their group. Here they are written at
//! once, and are *in flight* until that wait. Any access to bytes in flight is a fault, so a missing wait shows
//! however the threads are scheduled.

use std::collections::VecDeque;
use std::ops::Range;

use super::machine::Machine;
use super::program::{Address, Instruction, Operand};
use super::thread::Thread;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// Every copy is made of aligned words.
const WORD_BYTES: usize = 4;
const MAX_BYTES: usize = 16;

/// For each word of shared memory, how many copies into it are in flight, and the latest of them.
#[derive(Default)]
pub(super) struct InFlight<'a>(Vec<(u32, Option<&'a Instruction>)>);

impl InFlight<'_> {
    /// Checks an access of `size` bytes, `offset` bytes past `place`.
    pub fn check(&self, place: Flat, offset: u32, size: u32) -> Result<(), Fault> {
        let Flat::Lds(start) = place else { return Ok(()) };
        let Some(copy) = self.latest(words(start as usize + offset as usize, size as usize)) else {
            return Ok(());
        };
        let mut fault =
            Fault::new(Rule::PendingLoad, "an asynchronous copy into these bytes may be in flight")
                .with_cure(
                    "let the copying thread wait for its group with `cp.async.wait_group`, before a barrier",
                );
        fault.site_mut().earlier = Some(copy.describe());
        Err(fault)
    }

    fn latest(&self, words: Range<usize>) -> Option<&Instruction> {
        words.filter_map(|word| self.0.get(word)).find(|(count, _)| *count > 0)?.1
    }
}

fn words(start: usize, size: usize) -> Range<usize> {
    start / WORD_BYTES..(start + size).div_ceil(WORD_BYTES)
}

/// The copies of one thread that are in flight, each as the words that it writes.
#[derive(Default)]
pub(super) struct Copies {
    /// Oldest first.
    groups: VecDeque<Vec<Range<usize>>>,
    uncommitted: Vec<Range<usize>>,
}

impl Copies {
    /// Makes a group, even an empty one.
    pub fn commit(&mut self) {
        self.groups.push_back(std::mem::take(&mut self.uncommitted));
    }

    /// Completes every copy. The groups stay, and are empty.
    pub fn complete(&mut self, in_flight: &mut InFlight) {
        let lists = self.groups.iter_mut().chain([&mut self.uncommitted]);
        for word in lists.flat_map(std::mem::take).flatten() {
            in_flight.0[word].0 -= 1;
        }
    }

    /// Completes all but the newest `left` groups, or with `None` every copy.
    pub fn wait(&mut self, left: Option<usize>, in_flight: &mut InFlight) {
        if left.is_none() {
            self.commit();
        }
        let completed = self.groups.len().saturating_sub(left.unwrap_or(0));
        for word in self.groups.drain(..completed).flatten().flatten() {
            in_flight.0[word].0 -= 1;
        }
    }
}

impl<'a> Thread<'a> {
    pub fn start_copy(
        &mut self,
        to: Address,
        from: Address,
        size: u32,
        machine: &mut Machine<'a, '_>,
    ) -> Result<(), Fault> {
        let instruction = self.instruction();
        let read = self.bytes_to_read(instruction.sources[0], size, machine)?;
        let bytes = &mut [0; MAX_BYTES][..size as usize];
        let unwritten = &mut [0; MAX_BYTES][..size as usize];
        // A copy that reads nothing may have any address.
        if read > 0 {
            let (block, start) = machine.global.block(self.resolve(from, size, machine)?.address())?;
            block.load(start, &mut bytes[..read], &mut unwritten[..read])?;
        }
        let start = self.resolve(to, size, machine)?.address() as u32 as usize;
        let words = words(start, bytes.len());
        // Copies have no order among them, so where two in flight disagree, the result is not defined.
        for (index, &byte) in bytes.iter().enumerate() {
            let is_contested = machine.in_flight.latest(self::words(start + index, 1)).is_some();
            if is_contested && machine.shared.bytes()[start + index] != byte {
                unwritten[index] = 0xff;
            }
        }
        machine.shared.store(start as u64, bytes, unwritten)?;
        let in_flight = &mut machine.in_flight.0;
        in_flight.resize(in_flight.len().max(words.end), (0, None));
        for (count, latest) in &mut in_flight[words.clone()] {
            *count += 1;
            *latest = Some(instruction);
        }
        self.copies.uncommitted.push(words);
        Ok(())
    }

    /// The last operand of a copy is either this number, or a predicate that says to read nothing.
    fn bytes_to_read(&self, operand: Operand, size: u32, machine: &Machine) -> Result<usize, Fault> {
        let value = self.read(operand, machine).require("the size of a copy")?;
        let read = match operand {
            Operand::Register(register) | Operand::Not(register)
                if self.frame.function.registers[register] == 1 =>
            {
                if value == 0 {
                    size.into()
                } else {
                    0
                }
            }
            _ => value,
        };
        if read > size.into() {
            return Err(Fault::new(
                Rule::UndefinedBehavior,
                format!("a copy of {size} bytes cannot read {read}"),
            ));
        }
        Ok(read as usize)
    }
}
