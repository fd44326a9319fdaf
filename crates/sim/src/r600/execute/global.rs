//! Runs R600's accesses to global memory. Loads are *fetches*, through the vertex cache. Stores and atomics are
//! *RAT* (random access target) instructions, and take their address in dwords.

use wavelift_isa::r600::{Channel, Fetch, Rat, RatOp, abi};

use super::{Executor, load, store};
use crate::Fault;
use crate::mask::lanes_of;
use crate::r600::semantics::atomic;
use crate::r600::wave::{Row, Wave};
use crate::unwritten::{Bits, evaluate};

impl Executor<'_, '_> {
    pub(super) fn fetch(&mut self, wave: &mut Wave, fetch: &Fetch) -> Result<(), Fault> {
        self.counts.fetches += 1;
        let lanes = wave.stack.active;
        let written =
            || Channel::ALL.into_iter().zip(fetch.selects).filter_map(|(to, from)| Some((to, from?)));
        for lane in lanes_of(lanes) {
            let address = wave.row(fetch.address, fetch.address_channel).get(lane);
            let elements = self.elements(fetch, address).map_err(|fault| fault.in_lane(lane))?;
            for (to, from) in written() {
                wave.row_mut(fetch.dst, to).set(lane, elements[from as usize]);
            }
        }
        let results = || written().map(|(to, _)| wave.row(fetch.dst, to).show(lanes)).collect::<Vec<_>>();
        self.trace(wave, || (fetch, results().join(" ")));
        Ok(())
    }

    /// What one lane loads. The elements beyond the format's are unwritten.
    fn elements(&mut self, fetch: &Fetch, address: Bits) -> Result<[Bits; 4], Fault> {
        let size = fetch.format.bytes();
        // The sum does not wrap, which is why a negative displacement cannot be folded into the offset.
        let address = address.require("the address of a load")? + u64::from(fetch.offset);
        self.rules.aligned(address, size)?;
        let (block, offset) = match fetch.buffer {
            abi::TEXT_BUFFER => (&mut self.memory.text, address),
            abi::PARAMETER_BUFFER => (&mut self.memory.parameters, address),
            _ => {
                if let Some(stores) = &self.pending {
                    stores.load(address, size)?;
                }
                self.memory.pool.block(address)?
            }
        };
        let mut value = [0; 16];
        let mut unwritten = [0; 16];
        block.load(offset, &mut value[..size], &mut unwritten[..size])?;
        let dword = |bytes: &[u8; 16], n: usize| u32::from_le_bytes(bytes.as_chunks().0[n]).into();
        let mut elements = [Row::UNWRITTEN.get(0); 4];
        for (n, element) in elements.iter_mut().enumerate().take(size.div_ceil(4)) {
            *element = Bits { value: dword(&value, n), unwritten: dword(&unwritten, n) };
        }
        Ok(elements)
    }

    pub(super) fn rat(&mut self, wave: &Wave, rat: &Rat) -> Result<(), Fault> {
        for lane in lanes_of(wave.stack.active) {
            self.rat_in_lane(wave, rat, lane).map_err(|fault| fault.in_lane(lane))?;
        }
        Ok(())
    }

    fn rat_in_lane(&mut self, wave: &Wave, rat: &Rat, lane: usize) -> Result<(), Fault> {
        let address = 4 * wave.row(rat.index, Channel::X).get(lane).require("the address of a store")?;
        let data = Channel::ALL.map(|channel| wave.row(rat.data, channel).get(lane));
        if rat.op.is_store() {
            for (n, &bits) in data.iter().enumerate().take(rat.mask.count_ones() as usize) {
                self.store(wave, rat, address + 4 * n as u64, 4, bits)?;
            }
            return Ok(());
        }
        if rat.op == RatOp::Mskor {
            return self.masked_store(wave, rat, address, data);
        }
        let (block, offset) = self.memory.pool.block(address)?;
        let operation = atomic(rat.op);
        let old = load(block, offset, 4)?;
        let expected = data[self.rules.chip.compare_channel as usize];
        if operation.operands > 1 {
            expected.require("the expected value of a compare-and-swap")?;
        }
        let [new] =
            evaluate([old, data[0], expected], |inputs| [operation.apply(inputs) & u64::from(u32::MAX)]);
        self.store(wave, rat, address, 4, new)
    }

    /// Touches only the bytes that it changes, since a buffer need not end with a whole dword.
    fn masked_store(
        &mut self,
        wave: &Wave,
        rat: &Rat,
        address: u64,
        [bits, .., mask]: [Bits; 4],
    ) -> Result<(), Fault> {
        let mask = mask.require("the mask of a store")?;
        for n in 0..4 {
            let byte = |word: u64| word >> (8 * n) & 0xff;
            let bits = bits.map(byte);
            let mask = byte(mask);
            if mask | bits.value | bits.unwritten != 0 {
                let (block, offset) = self.memory.pool.block(address + n)?;
                // Beyond the buffer, it is the store that should be reported.
                let kept = load(block, offset, 1).unwrap_or_default().map(|old| old & !mask);
                let [new] = evaluate([kept, bits], |[kept, bits]| [kept | bits]);
                self.store(wave, rat, address + n, 1, new)?;
            }
        }
        Ok(())
    }

    fn store(&mut self, wave: &Wave, rat: &Rat, address: u64, size: usize, bits: Bits) -> Result<(), Fault> {
        if self.options.defined_stores {
            bits.require("a store to global memory")?;
        }
        if let Some(stores) = &mut self.pending {
            for byte in address..address + size as u64 {
                stores.store(byte, wave.number, rat, self.place.cf);
            }
        }
        let (block, offset) = self.memory.pool.block(address)?;
        store(block, offset, size, bits)
    }
}
