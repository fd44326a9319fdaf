//! The functions that NVIDIA's driver gives to every module: `vprintf`, `__assertfail`, `malloc` and `free`.

use wavelift_ir::collections::Lookup;
use wavelift_isa::ptx::DriverFunction;

use super::call::mismatch;
use super::machine::Machine;
use super::mnemonic::Type;
use super::program::Slot;
use super::thread::Thread;
use crate::memory::{Access, Block, Flat};
use crate::printf::{self, Arguments, Stream};
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// The size that the driver gives the heap unless it is told otherwise.
const HEAP_BYTES: u64 = 8 << 20;
/// What `malloc` rounds a size up to.
const HEAP_UNIT: u64 = 16;

/// The allocations of `malloc`. Each is a block of its own, so that an access past its end is a fault.
#[derive(Default)]
pub(super) struct Heap {
    /// What each takes of the heap, by its address.
    sizes: Lookup<u64, u64>,
    used: u64,
}

impl Machine<'_, '_> {
    /// Gives null if the heap is full.
    fn allocate(&mut self, size: u64) -> u64 {
        let taken = size.clamp(1, HEAP_BYTES + 1).next_multiple_of(HEAP_UNIT);
        if self.heap.used + taken > HEAP_BYTES {
            return 0;
        }
        let address =
            self.global.map(Block::unwritten("memory from `malloc`", size as usize), Access::ReadWrite);
        self.heap.used += taken;
        self.heap.sizes.insert(address, taken);
        address
    }

    fn free(&mut self, address: u64) -> Result<(), Fault> {
        let Some(taken) = self.heap.sizes.remove(&address) else {
            let message =
                format!("`free` is given {address:#x}, which is not from `malloc` or has been freed");
            return Err(Fault::new(Rule::UndefinedBehavior, message));
        };
        self.heap.used -= taken;
        *self.global.block_mut(address)?.0 = Block::unwritten("memory that has been freed", 0);
        Ok(())
    }
}

impl Thread<'_> {
    pub fn call_driver(
        &mut self,
        function: DriverFunction,
        arguments: &[Slot],
        results: &[Slot],
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        let result_bytes: u32 = results.iter().map(|slot| slot.size).sum();
        if !arguments.iter().map(|slot| &slot.size).eq(function.params) || result_bytes != function.result {
            return Err(mismatch());
        }
        let base = self.frame.base as u32;
        let place = |slot: &Slot| Flat::Scratch(base + slot.offset);
        let read = |slot: &Slot| {
            self.load(place(slot), 0, Type::unsigned(8 * slot.size), machine)?.require("an argument")
        };
        let values = arguments.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let result = match (function.name, &values[..]) {
            ("vprintf", &[0, _]) => u64::MAX,
            ("vprintf", &[template, list]) => self.print(template, list, machine)?,
            ("__assertfail", &[message, file, line, function, _]) => {
                return Err(self.fail_assertion([message, file, function], line, machine)?);
            }
            ("malloc", &[size]) => machine.allocate(size),
            ("free", &[0]) => 0,
            ("free", &[address]) => machine.free(address).map(|()| 0)?,
            _ => return Err(mismatch()),
        };
        match results {
            [slot] => self.store(place(slot), 0, Type::unsigned(8 * slot.size), Bits::known(result), machine),
            _ => Ok(()),
        }
    }

    /// Unlike C's `printf`, it gives the number of arguments that it has taken.
    fn print(&self, template: u64, list: u64, machine: &mut Machine) -> Result<u64, Fault> {
        let template = self.string_at(template, machine)?;
        let mut arguments = List { thread: self, machine, next: list, count: 0, fault: None };
        let text = printf::format(&template, &mut arguments);
        let List { count, fault, .. } = arguments;
        machine.printed.push(Stream::Stdout, &text);
        fault.map_or(Ok(count), Err)
    }

    /// Prints what the driver would, and gives the fault that ends the launch.
    fn fail_assertion(&self, strings: [u64; 3], line: u64, machine: &mut Machine) -> Result<Fault, Fault> {
        let [message, file, function] = strings.map(|address| {
            self.string_at(address, machine).map(|text| String::from_utf8_lossy(&text).into_owned())
        });
        let [block, thread] = [machine.workgroup.id, machine.workgroup.item_id(self.index)]
            .map(|[x, y, z]| format!("[{x},{y},{z}]"));
        let report = format!(
            "{}:{line}: {}: block: {block}, thread: {thread} Assertion `{}` failed.\n",
            file?, function?, message?
        );
        machine.printed.push(Stream::Stderr, report.as_bytes());
        Ok(Fault::new(Rule::Trap, "an assertion failed"))
    }

    fn string_at(&self, address: u64, machine: &Machine) -> Result<Vec<u8>, Fault> {
        let mut text = Vec::new();
        loop {
            let place = Flat::of(address.wrapping_add(text.len() as u64));
            match self.load(place, 0, Type::unsigned(8), machine)?.require("a string")? {
                0 => return Ok(text),
                byte => text.push(byte as u8),
            }
        }
    }
}

/// The arguments of `vprintf`, each of which is aligned to its size.
struct List<'a, 'm, 'o> {
    thread: &'a Thread<'a>,
    machine: &'a Machine<'m, 'o>,
    next: u64,
    count: u64,
    /// The first argument that could not be read.
    fault: Option<Fault>,
}

impl List<'_, '_, '_> {
    fn checked<T>(&mut self, outcome: Result<T, Fault>) -> Option<T> {
        outcome.map_err(|fault| self.fault.get_or_insert(fault)).ok()
    }
}

impl Arguments for List<'_, '_, '_> {
    fn integer(&mut self, bytes: usize) -> Option<u64> {
        let address = self.next.checked_next_multiple_of(bytes as u64)?;
        self.next = address.wrapping_add(bytes as u64);
        self.count += 1;
        let loaded = self.thread.load(Flat::of(address), 0, Type::unsigned(8 * bytes as u32), self.machine);
        self.checked(loaded.and_then(|bits| bits.require("an argument of `printf`")))
    }

    fn string(&mut self) -> Option<Vec<u8>> {
        match self.integer(8)? {
            0 => Some(b"(null)".to_vec()),
            address => self.checked(self.thread.string_at(address, self.machine)),
        }
    }
}
