//! The host's side of ROCm's *hostcall*, through which a wave asks for `printf` or for more heap.
//!
//! A buffer holds packets, on two linked stacks. A wave pops a packet off the *free* stack, fills in eight words for
//! each active lane, pushes it on the *ready* stack, and sleeps until the host has cleared the packet's flag.
//!
//! A `printf` takes several packets. The first word of each tells which *message* the other seven continue.

use std::collections::BTreeMap;

use super::{malformed, map};
use crate::Fault;
use crate::mask::lanes_of;
use crate::memory::{Access, Block, Global};
use crate::printf::{self, Arguments, Printed, Stream};

/// A wave holds one packet at a time, and no workgroup has as many waves.
const PACKETS: u64 = 64;

/// Offsets in the buffer. It starts with six words: the addresses of the headers, of the payloads and of the doorbell,
/// the tops of the two stacks, and the mask that takes a packet's number from a link.
const READY_STACK: u64 = 32;
const DOORBELL: u64 = 64;
const HEADERS: u64 = 128;
const PAYLOADS: u64 = HEADERS + PACKETS * HEADER_BYTES;

/// A header has a link, the mask of active lanes, and a word with the service below the flag.
const HEADER_BYTES: u64 = 24;
const READY_FLAG: u64 = 1 << 32;
const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;

/// The numbers of the services.
const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;

/// The allocator asks for slabs of this size, and needs them aligned to it.
const SLAB_BYTES: u64 = 2 << 20;
/// Past this, `malloc` gives a null pointer.
const MAX_HEAP_BYTES: u64 = 512 << 20;

/// The hostcall buffer of one launch.
#[derive(Debug)]
pub struct Hostcall {
    pub address: u64,
    /// The messages that have begun and not ended, by their number.
    messages: BTreeMap<u64, Vec<u8>>,
    messages_begun: u64,
    /// The size of each allocation, by its address.
    allocations: BTreeMap<u64, u64>,
}

impl Hostcall {
    pub fn new(global: &mut Global) -> Self {
        let address = global.next_address();
        let mut bytes = vec![0; (PAYLOADS + PACKETS * PAYLOAD_BYTES) as usize];
        let mut put =
            |offset: u64, word: u64| bytes[offset as usize..][..8].copy_from_slice(&word.to_le_bytes());
        // A link of zero ends a stack, so every other has a bit above the packet's number.
        let link = |packet: u64| PACKETS | packet;
        let fields =
            [address + HEADERS, address + PAYLOADS, address + DOORBELL, link(PACKETS - 1), 0, PACKETS - 1];
        for (index, field) in (0..).zip(fields) {
            put(8 * index, field);
        }
        for packet in 1..PACKETS {
            put(HEADERS + packet * HEADER_BYTES, link(packet - 1));
        }
        map("the hostcall buffer", bytes, global);
        Self { address, messages: BTreeMap::new(), messages_begun: 0, allocations: BTreeMap::new() }
    }

    /// Answers every packet on the ready stack, the oldest first. Says whether there was any.
    pub fn serve(&mut self, global: &mut Global, printed: &mut Printed) -> Result<bool, Fault> {
        let mut ready = Vec::new();
        let mut link = self.read(READY_STACK, global)?;
        while link != 0 {
            if ready.len() as u64 == PACKETS {
                return Err(malformed("the stack of packets has a cycle"));
            }
            ready.push(link % PACKETS);
            link = self.read(HEADERS + link % PACKETS * HEADER_BYTES, global)?;
        }
        self.write(READY_STACK, 0, global)?;
        for &packet in ready.iter().rev() {
            self.answer(packet, global, printed)?;
        }
        Ok(!ready.is_empty())
    }

    fn answer(&mut self, packet: u64, global: &mut Global, printed: &mut Printed) -> Result<(), Fault> {
        let header = HEADERS + packet * HEADER_BYTES;
        let control = self.read(header + 16, global)?;
        for lane in lanes_of(self.read(header + 8, global)?) {
            let slot = PAYLOADS + packet * PAYLOAD_BYTES + lane as u64 * LANE_BYTES;
            let mut words = [0; 8];
            for (index, word) in (0..).zip(&mut words) {
                *word = self.read(slot + 8 * index, global)?;
            }
            let answer = match control as u32 {
                PRINTF => self.continue_message(words, printed),
                DEVICE_MEMORY => self.manage_memory(words[0], words[1], global),
                other => Err(malformed(&format!("service {other} is not simulated"))),
            };
            self.write(slot, answer.map_err(|fault| fault.in_lane(lane))?, global)?;
        }
        self.write(header + 16, control & !READY_FLAG, global)
    }

    /// Gives the descriptor for the next packet, or after the last one what `printf` returns.
    fn continue_message(
        &mut self,
        [descriptor, data @ ..]: [u64; 8],
        printed: &mut Printed,
    ) -> Result<u64, Fault> {
        const BEGIN: u64 = 1;
        const END: u64 = 2;
        let length = (descriptor >> 5 & 7) as usize;
        let mut number = descriptor >> 8;
        if descriptor & BEGIN != 0 {
            number = self.messages_begun;
            self.messages_begun += 1;
            self.messages.insert(number, Vec::new());
        }
        let mut message =
            self.messages.remove(&number).ok_or_else(|| malformed("its message has not begun"))?;
        message.extend(data[..length].iter().flat_map(|word| word.to_le_bytes()));
        if descriptor & END == 0 {
            self.messages.insert(number, message);
            return Ok(number << 8 | descriptor & 0xff & !BEGIN);
        }
        let mut words = Words(&message);
        let (Some(control), Some(template)) = (words.integer(8), words.string()) else {
            return Err(malformed("its message has no format"));
        };
        let text = printf::format(&template, &mut words);
        printed.push(if control & 1 == 0 { Stream::Stdout } else { Stream::Stderr }, &text);
        Ok(text.len() as u64)
    }

    /// Frees the allocation at `address`, or if that is null gives the address of `size` new bytes.
    fn manage_memory(&mut self, address: u64, size: u64, global: &mut Global) -> Result<u64, Fault> {
        if address != 0 {
            self.allocations.remove(&address).ok_or_else(|| malformed("it frees what was not allocated"))?;
            *global.block_mut(address)?.0 = Block::unwritten("freed memory", 0);
            return Ok(0);
        }
        if size > MAX_HEAP_BYTES - self.allocations.values().sum::<u64>() {
            return Ok(0);
        }
        let block = Block::unwritten("the heap", size as usize);
        let address = global.map_aligned(block, Access::ReadWrite, SLAB_BYTES);
        self.allocations.insert(address, size);
        Ok(address)
    }

    fn read(&self, offset: u64, global: &Global) -> Result<u64, Fault> {
        let (block, offset) = global.block(self.address + offset)?;
        let mut word = [0; 8];
        block.load(offset, &mut word, &mut [0; 8])?;
        Ok(u64::from_le_bytes(word))
    }

    fn write(&self, offset: u64, word: u64, global: &mut Global) -> Result<(), Fault> {
        global.initialize(self.address + offset, &word.to_le_bytes())
    }
}

/// The arguments of HIP's `printf`. A number takes eight bytes, and a string lies in place, padded to a multiple of eight.
pub struct Words<'a>(pub &'a [u8]);

impl Arguments for Words<'_> {
    fn integer(&mut self, _: usize) -> Option<u64> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*word))
    }

    fn string(&mut self) -> Option<Vec<u8>> {
        let length = self.0.iter().position(|&byte| byte == 0)?;
        let string = self.0[..length].to_vec();
        self.0 = self.0.get((length + 1).next_multiple_of(8)..).unwrap_or_default();
        Some(string)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends one lane's `words` to `service` as a wave would, and gives the answer.
    fn call(
        service: u32,
        words: &[u64],
        host: &mut Hostcall,
        global: &mut Global,
        printed: &mut Printed,
    ) -> u64 {
        let link = host.read(24, global).unwrap();
        let header = HEADERS + link % PACKETS * HEADER_BYTES;
        let slot = PAYLOADS + link % PACKETS * PAYLOAD_BYTES + 5 * LANE_BYTES;
        let control = READY_FLAG | u64::from(service);
        let fields = [(header, 0), (header + 8, 1 << 5), (header + 16, control), (READY_STACK, link)];
        for (offset, word) in fields.into_iter().chain((slot..).step_by(8).zip(words.iter().copied())) {
            host.write(offset, word, global).unwrap();
        }
        assert!(host.serve(global, printed).unwrap());
        assert_eq!(host.read(header + 16, global).unwrap() & READY_FLAG, 0);
        host.read(slot, global).unwrap()
    }

    #[test]
    fn a_message_of_two_packets_is_printed_and_a_slab_is_aligned() {
        let mut global = Global::default();
        let mut printed = Printed::default();
        let mut host = Hostcall::new(&mut global);
        let mut call = |service, words: &[u64]| call(service, words, &mut host, &mut global, &mut printed);
        let text = u64::from_le_bytes;
        let descriptor = call(PRINTF, &[1 | 2 << 5, 0, text(*b"%s=%d\n\0\0")]);
        assert_eq!(call(PRINTF, &[descriptor | 2, text(*b"n\0\0\0\0\0\0\0"), 42]), 5);
        let slab = call(DEVICE_MEMORY, &[0, SLAB_BYTES]);
        assert!(slab != 0 && slab.is_multiple_of(SLAB_BYTES));
        assert_eq!(call(DEVICE_MEMORY, &[0, MAX_HEAP_BYTES]), 0);
        assert_eq!(printed.stdout, "n=42\n");
    }
}
