//! What Mesa's compute runtime does before an R600 kernel starts: place the buffers in one pool of global
//! memory, and fill the constant buffer of parameters.
//!
//! An object does not describe its arguments, so their places follow from the sizes that the launch gives.

use wavelift_isa::r600::{Chip, Kernel, abi};

use crate::dispatch::LOCAL_ALIGN;
use crate::memory::Block;
use crate::{Arg, Error, Fault, Launch, Rule};

/// A constant buffer holds 4096 constants of 16 bytes.
const MAX_PARAMETERS: usize = 1 << 16;
/// The space around each buffer in which a stray access is reported as that buffer's.
const MARGIN: u64 = 1 << 20;
const FIRST_ADDRESS: u64 = 1 << 26;

/// Everything that a launch can read or write, besides registers.
pub struct Memory {
    pub pool: Pool,
    pub parameters: Block,
    pub text: Block,
    pub lds: Block,
}

/// Global memory: the buffers, in the order of their addresses.
#[derive(Default)]
pub struct Pool {
    buffers: Vec<Buffer>,
}

struct Buffer {
    argument: usize,
    address: u64,
    block: Block,
}

impl Buffer {
    fn end(&self) -> u64 {
        self.address + self.block.bytes().len() as u64
    }
}

impl Pool {
    fn map(&mut self, argument: usize, bytes: &[u8]) -> Result<u32, Error> {
        let address = match self.buffers.last() {
            Some(last) => last.end().next_multiple_of(MARGIN) + 2 * MARGIN,
            None => FIRST_ADDRESS,
        };
        if address + bytes.len() as u64 > u32::MAX.into() {
            return Err(Error::Launch(format!("argument {argument} does not fit in 32-bit addresses")));
        }
        let block = Block::holding(format!("argument {argument}"), bytes.to_vec());
        self.buffers.push(Buffer { argument, address, block });
        Ok(address as u32)
    }

    /// The buffer near `address`, and the address as an offset in it. The block checks its bounds.
    pub fn block(&mut self, address: u64) -> Result<(&mut Block, u64), Fault> {
        let at = self.buffers.partition_point(|buffer| buffer.end() + MARGIN <= address);
        match self.buffers.get_mut(at).filter(|buffer| buffer.address - MARGIN <= address) {
            Some(buffer) => Ok((&mut buffer.block, address.wrapping_sub(buffer.address))),
            None => {
                let message = format!("address {address:#x} is not in or near any buffer");
                let cure = "check how it is computed: a fetch takes a byte address, but a store or atomic \
                            counts dwords";
                Err(Fault::new(Rule::OutOfBounds, message).with_cure(cure))
            }
        }
    }

    /// Copies the buffers back into the launch that they came from.
    pub fn finish(&self, launch: &mut Launch) {
        for buffer in &self.buffers {
            launch.args[buffer.argument] = Arg::Buffer(buffer.block.bytes().to_vec());
        }
    }
}

impl Memory {
    pub fn new(launch: &Launch, kernel: &Kernel, text: &[u8], chip: &Chip) -> Result<Self, Error> {
        let grid = launch.grid();
        let workgroup = launch.workgroup();
        if (0..3).any(|axis| !grid[axis].is_multiple_of(workgroup[axis])) {
            let why = format!(
                "{} starts only whole workgroups, and {workgroup:?} does not divide {grid:?}",
                chip.name
            );
            return Err(Error::Launch(why));
        }
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
        let mut parameters = Block::unwritten("the parameters", MAX_PARAMETERS);
        let mut fill = |offset: usize, bytes: &[u8]| {
            let too_many = |_| Error::Launch(format!("the arguments take more than {MAX_PARAMETERS} bytes"));
            parameters.write(offset as u64, bytes).map_err(too_many)
        };
        fill(abi::GROUP_COUNT as usize, &words(&launch.workgroup_count()))?;
        fill(abi::GLOBAL_SIZE as usize, &words(&grid))?;
        fill(abi::LOCAL_SIZE as usize, &words(&workgroup))?;

        let mut pool = Pool::default();
        let mut lds = 4 * u64::from(kernel.resources.lds_dwords);
        let mut used = 0usize;
        for (index, arg) in launch.args.iter().enumerate() {
            let bytes = match arg {
                Arg::Buffer(contents) => words(&[pool.map(index, contents)?]),
                Arg::Bytes(bytes) => bytes.clone(),
                Arg::Texture(..) => return Err(Error::Launch("R600's textures are not simulated".into())),
                Arg::Local(size) => {
                    let start = lds.next_multiple_of(LOCAL_ALIGN);
                    lds = start + u64::from(*size);
                    words(&[start as u32])
                }
            };
            let (size, align) = size_and_alignment(bytes.len());
            used = used.next_multiple_of(align);
            fill(abi::ARGUMENTS as usize + used, &bytes)?;
            used += size;
        }
        let implicit = abi::ARGUMENTS as usize + used.next_multiple_of(4);
        let dimensions_and_offsets = words(&[launch.dimensions().into(), 0, 0, 0]);
        fill(implicit, &dimensions_and_offsets)?;
        parameters.resize(implicit + dimensions_and_offsets.len());

        if lds > chip.lds_bytes.into() {
            let kernel = &kernel.name;
            let name = chip.name;
            let most = chip.lds_bytes;
            return Err(Error::Launch(format!(
                "kernel {kernel} needs {lds} bytes of LDS, but {name} has {most}"
            )));
        }
        let text = Block::holding(".text".into(), text.to_vec());
        let lds = Block::unwritten("LDS", lds as usize);
        Ok(Memory { pool, parameters, text, lds })
    }
}

/// Scalars and vectors are aligned to their size, and three elements take the room of four.
fn size_and_alignment(bytes: usize) -> (usize, usize) {
    let is_triple = bytes.is_multiple_of(3) && (bytes / 3).is_power_of_two();
    let size = if is_triple { bytes / 3 * 4 } else { bytes };
    (size, 1 << size.max(1).trailing_zeros())
}
