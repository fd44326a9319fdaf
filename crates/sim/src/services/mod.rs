//! What the ROCm runtime does for a kernel while it runs: `printf`, `assert`, `malloc` and `grid.sync()`.
//!
//! The kernel's side of each is ordinary code from the device libraries, which finds a structure in global memory
//! through a hidden argument. This module sets those structures up, and plays the host's part.

mod hostcall;
mod printf_buffer;

use self::hostcall::Hostcall;
use crate::memory::{Access, Block, Global, LDS_APERTURE, SCRATCH_APERTURE};
use crate::printf::Printed;
use crate::{Fault, Launch, Rule};

/// The size of the state of the device library's allocator. All zeros is a heap that has no memory yet.
const HEAP_BYTES: usize = 128 << 10;

/// A structure that a hidden argument points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// Where `printf` leaves records, for the host to format afterwards.
    PrintfBuffer,
    /// Where a wave leaves a request, and waits for the host to answer it.
    Hostcall,
    /// The barrier of a cooperative launch.
    GridSync,
    /// The state of `malloc`.
    Heap,
    /// The HSA queue.
    Queue,
}

/// The host's side of the services that one launch uses.
#[derive(Debug, Default)]
pub(crate) struct Services {
    hostcall: Option<Hostcall>,
    /// The address of the buffer.
    printf_buffer: Option<u64>,
    printed: Printed,
}

impl Services {
    /// Sets up the structure of `service`, and gives its address.
    pub fn start(&mut self, service: Service, launch: &Launch, global: &mut Global) -> u64 {
        match service {
            Service::PrintfBuffer => *self.printf_buffer.insert(printf_buffer::start(global)),
            Service::Hostcall => self.hostcall.insert(Hostcall::new(global)).address,
            Service::GridSync => map("the grid's barrier", grid_barrier(launch), global),
            Service::Heap => map("the state of the heap", vec![0; HEAP_BYTES], global),
            Service::Queue => queue(global),
        }
    }

    /// Answers the requests that are waiting, and says whether there were any.
    pub fn serve(&mut self, global: &mut Global) -> Result<bool, Fault> {
        match &mut self.hostcall {
            Some(hostcall) => hostcall.serve(global, &mut self.printed),
            None => Ok(false),
        }
    }

    /// All that the kernel has printed, in either way.
    pub fn printed(&self, global: &Global, formats: &[String]) -> Printed {
        let mut printed = self.printed.clone();
        if let Some(Ok((buffer, _))) = self.printf_buffer.map(|address| global.block(address)) {
            printf_buffer::print(buffer.bytes(), formats, &mut printed);
        }
        printed
    }
}

fn map(name: &str, bytes: Vec<u8>, global: &mut Global) -> u64 {
    global.map(Block::holding(name.into(), bytes), Access::ReadWrite)
}

/// The device library's `mg_info`, for a launch on one device.
fn grid_barrier(launch: &Launch) -> Vec<u8> {
    const GRIDS: usize = 12;
    const ALL_ITEMS: usize = 24;
    const WORKGROUPS: usize = 40;
    let product = |sizes: [u32; 3]| sizes.into_iter().fold(1, |all: u64, size| all.wrapping_mul(size.into()));
    let mut bytes = vec![0; 48];
    bytes[GRIDS] = 1;
    bytes[ALL_ITEMS..][..8].copy_from_slice(&product(launch.grid()).to_le_bytes());
    bytes[WORKGROUPS..][..4].copy_from_slice(&(product(launch.workgroup_count()) as u32).to_le_bytes());
    bytes
}

/// Maps an `amd_queue_t` in which only the apertures are filled in, and gives its address.
pub(crate) fn queue(global: &mut Global) -> u64 {
    const APERTURES: u64 = 64;
    let mut queue = Block::unwritten("the queue", 256);
    let apertures = [LDS_APERTURE, SCRATCH_APERTURE].map(u32::to_le_bytes);
    queue.write(APERTURES, apertures.as_flattened()).expect("the apertures lie inside the queue");
    global.map(queue, Access::ReadOnly)
}

/// A request that the real runtime would abort on.
fn malformed(what: &str) -> Fault {
    Fault::new(Rule::Hostcall, format!("the host cannot answer a request: {what}"))
}
