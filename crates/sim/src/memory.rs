//! The memory that a kernel sees: allocations with bounds, and a shadow memory of the bits that nothing has
//! written.
//!
//! Each byte travels with an *unwritten* mask, in which a set bit says that no store or argument ever gave that
//! bit a value. Such bits may be copied freely; the executors decide where using them is a fault.
//!
//! A *flat* (or generic) address can point into global memory, LDS or scratch. The last two each have an
//! *aperture*, a range of flat addresses that stands for them.

use crate::{Fault, Rule};

/// What unwritten memory and registers hold, chosen to be conspicuous as an integer, float or address.
pub const POISON: u8 = 0xdb;

/// The upper half of every flat address that points into LDS.
pub const LDS_APERTURE: u32 = 0x1_0000;
/// The upper half of every flat address that points into scratch.
pub const SCRATCH_APERTURE: u32 = 0x2_0000;

/// Where a flat address points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flat {
    /// To this global address.
    Global(u64),
    /// To this offset in the workgroup's LDS.
    Lds(u32),
    /// To this offset in the work-item's scratch.
    Scratch(u32),
}

impl Flat {
    /// Where `address` points, by its aperture.
    pub fn of(address: u64) -> Self {
        match (address >> 32) as u32 {
            LDS_APERTURE => Flat::Lds(address as u32),
            SCRATCH_APERTURE => Flat::Scratch(address as u32),
            _ => Flat::Global(address),
        }
    }

    /// The inverse of [`Flat::of`].
    pub fn address(self) -> u64 {
        match self {
            Flat::Global(address) => address,
            Flat::Lds(offset) => u64::from(LDS_APERTURE) << 32 | u64::from(offset),
            Flat::Scratch(offset) => u64::from(SCRATCH_APERTURE) << 32 | u64::from(offset),
        }
    }
}

/// `size` bytes that are zero after `start`. The host gives those zeros memory only once they are touched.
pub(crate) fn zero_padded(start: &[u8], size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    let given = start.len().min(size);
    bytes[..given].copy_from_slice(&start[..given]);
    bytes
}

/// One allocation, with bounds: a buffer, a workgroup's LDS or a work-item's scratch.
#[derive(Clone, Debug)]
pub struct Block {
    name: std::borrow::Cow<'static, str>,
    bytes: Vec<u8>,
    unwritten: Vec<u8>,
}

impl Block {
    /// A block of `size` bytes that nothing has written. Reports call it `name`.
    pub fn unwritten(name: &'static str, size: usize) -> Self {
        Self { name: name.into(), bytes: vec![POISON; size], unwritten: vec![0xff; size] }
    }

    /// A block that holds `bytes`.
    pub fn holding(name: String, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), unwritten: vec![0; bytes.len()], bytes }
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The unwritten mask of each byte.
    pub(crate) fn unwritten_masks(&self) -> &[u8] {
        &self.unwritten
    }

    /// Grows or shrinks the block. New bytes are unwritten.
    pub fn resize(&mut self, size: usize) {
        self.bytes.resize(size, POISON);
        self.unwritten.resize(size, 0xff);
    }

    /// Makes every byte unwritten again.
    pub fn forget(&mut self) {
        self.bytes.fill(POISON);
        self.unwritten.fill(0xff);
    }

    /// Fills `bytes` and `unwritten`, which are equally long, from `offset`.
    ///
    /// Compilers widen loads, so one that starts inside the block may run past its end. The excess reads
    /// as unwritten.
    pub fn load(&self, offset: u64, bytes: &mut [u8], unwritten: &mut [u8]) -> Result<(), Fault> {
        let Some(range) = self.range(offset, bytes.len()) else {
            return self.load_past_end(offset, bytes, unwritten);
        };
        bytes.copy_from_slice(&self.bytes[range.clone()]);
        unwritten.copy_from_slice(&self.unwritten[range]);
        Ok(())
    }

    /// Stores `bytes` and their `unwritten` mask, which is as long, at `offset`.
    pub fn store(&mut self, offset: u64, bytes: &[u8], unwritten: &[u8]) -> Result<(), Fault> {
        let Some(range) = self.range(offset, bytes.len()) else {
            return Err(self.outside("store", offset, bytes.len()));
        };
        self.bytes[range.clone()].copy_from_slice(bytes);
        self.unwritten[range].copy_from_slice(unwritten);
        Ok(())
    }

    /// Stores `bytes`, all of them written, at `offset`.
    pub fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Fault> {
        let Some(range) = self.range(offset, bytes.len()) else {
            return Err(self.outside("store", offset, bytes.len()));
        };
        self.bytes[range.clone()].copy_from_slice(bytes);
        self.unwritten[range].fill(0);
        Ok(())
    }

    fn range(&self, offset: u64, size: usize) -> Option<std::ops::Range<usize>> {
        let start = usize::try_from(offset).ok()?;
        let end = start.checked_add(size)?;
        (end <= self.bytes.len()).then_some(start..end)
    }

    #[cold]
    fn load_past_end(&self, offset: u64, bytes: &mut [u8], unwritten: &mut [u8]) -> Result<(), Fault> {
        let Some(first) = self.range(offset, 1) else {
            return Err(self.outside("load", offset, bytes.len()));
        };
        let inside = self.bytes.len() - first.start;
        bytes.fill(POISON);
        unwritten.fill(0xff);
        bytes[..inside].copy_from_slice(&self.bytes[first.start..]);
        unwritten[..inside].copy_from_slice(&self.unwritten[first.start..]);
        Ok(())
    }

    #[cold]
    fn outside(&self, access: &str, offset: u64, size: usize) -> Fault {
        let offset = offset as i64;
        let name = &self.name;
        let length = self.bytes.len();
        let message = format!(
            "a {size}-byte {access} at offset {offset} falls outside {name}, which has {length} bytes"
        );
        Fault::new(Rule::OutOfBounds, message).with_cure("check the index, the grid and the size allocated")
    }
}

/// Whether a kernel may store to a block of global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Loads only.
    ReadOnly,
    /// Loads and stores.
    ReadWrite,
}

/// Global memory: blocks at addresses so far apart that a stray access never lands in a neighbour.
#[derive(Debug, Default)]
pub struct Global {
    blocks: Vec<(Block, Access)>,
    /// Where each block starts in its slot.
    starts: Vec<u64>,
}

impl Global {
    const FIRST_SLOT: u64 = 1 << 44;
    const SLOT_BITS: u32 = 34;
    /// Each block straddles a 4 GiB boundary, so that address arithmetic which drops a carry faults.
    const BOUNDARY: u64 = 1 << 33;
    /// What every block's address is a multiple of.
    const LEAST_ALIGN: u64 = 256;

    /// Maps `block` and returns its address, which is a multiple of 256.
    pub fn map(&mut self, block: Block, access: Access) -> u64 {
        self.map_aligned(block, access, Self::LEAST_ALIGN)
    }

    /// As [`Global::map`], at a multiple of `align`, which is at most 4 GiB.
    pub fn map_aligned(&mut self, block: Block, access: Access, align: u64) -> u64 {
        let start = Self::BOUNDARY - align.max(Self::LEAST_ALIGN);
        let address = self.next_slot() + start;
        self.blocks.push((block, access));
        self.starts.push(start);
        address
    }

    /// The address that [`Global::map`] will give next.
    pub fn next_address(&self) -> u64 {
        self.next_slot() + Self::BOUNDARY - Self::LEAST_ALIGN
    }

    fn next_slot(&self) -> u64 {
        Self::FIRST_SLOT + ((self.blocks.len() as u64) << Self::SLOT_BITS)
    }

    /// The block nearest to `address`, and the address as an offset in it. The block checks its bounds.
    pub fn block(&self, address: u64) -> Result<(&Block, u64), Fault> {
        let (slot, offset) = self.locate(address)?;
        Ok((&self.blocks[slot].0, offset))
    }

    /// Like [`Global::block`], for a kernel's store.
    pub fn block_mut(&mut self, address: u64) -> Result<(&mut Block, u64), Fault> {
        let (slot, offset) = self.locate(address)?;
        match &mut self.blocks[slot] {
            (block, Access::ReadWrite) => Ok((block, offset)),
            (block, Access::ReadOnly) => Err(Fault::new(
                Rule::OutOfBounds,
                format!("a store to address {address:#x} in {}, which is read-only", block.name),
            )),
        }
    }

    /// Writes `bytes` as the host would before a launch, read-only block or not.
    pub fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let (slot, offset) = self.locate(address)?;
        self.blocks[slot].0.write(offset, bytes)
    }

    /// The number of the block in whose slot `address` lies, and the offset from that block's start, which may
    /// have wrapped.
    fn locate(&self, address: u64) -> Result<(usize, u64), Fault> {
        let slot = address.wrapping_sub(Self::FIRST_SLOT) >> Self::SLOT_BITS;
        if slot >= self.blocks.len() as u64 {
            return Err(unmapped(address));
        }
        let slot = slot as usize;
        let within_slot = address % (1 << Self::SLOT_BITS);
        Ok((slot, within_slot.wrapping_sub(self.starts[slot])))
    }
}

#[cold]
fn unmapped(address: u64) -> Fault {
    Fault::new(Rule::OutOfBounds, format!("address {address:#x} is not in or near any buffer"))
        .with_cure("check how the address is computed, and that the argument was passed as a buffer")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_widened_load_reads_unwritten_bytes_past_the_end() {
        let block = Block::holding("b".into(), vec![1, 2, 3]);
        let mut bytes = [0; 4];
        let mut unwritten = [0; 4];
        block.load(1, &mut bytes, &mut unwritten).unwrap();
        assert_eq!((bytes, unwritten), ([2, 3, POISON, POISON], [0, 0, 0xff, 0xff]));
        assert!(block.load(3, &mut bytes, &mut unwritten).is_err());
    }

    #[test]
    fn an_access_before_a_buffer_names_that_buffer() {
        let mut global = Global::default();
        let address = global.map(Block::holding("argument 0".into(), vec![0; 8]), Access::ReadWrite);
        let (block, offset) = global.block_mut(address - 4).unwrap();
        let report = block.write(offset, &[0; 4]).unwrap_err().to_string();
        assert!(report.contains("offset -4 falls outside argument 0"), "{report}");
    }
}
