//! A PTX thread's loads, stores and atomics.

use smallvec::SmallVec;

use super::machine::Machine;
use super::mnemonic::Type;
use super::program::{Address, Formula, Instruction, Space};
use super::thread::{Thread, UNWRITTEN};
use crate::memory::Flat;
use crate::unwritten::{self, Bits};
use crate::{Fault, Rule};

impl Thread<'_> {
    pub fn load_vector(&mut self, address: Address, ty: Type, machine: &Machine) -> Result<(), Fault> {
        let results = &self.instruction().results;
        let first = self.resolve(address, ty.bytes() * results.len() as u32, machine)?;
        for (&result, index) in results.iter().zip(0..) {
            let loaded = self.load(first, index, ty, machine)?;
            self.write(result, loaded);
        }
        Ok(())
    }

    pub fn store_vector(&mut self, address: Address, ty: Type, machine: &mut Machine) -> Result<(), Fault> {
        let sources = &self.instruction().sources;
        let first = self.resolve(address, ty.bytes() * sources.len() as u32, machine)?;
        for (&source, index) in sources.iter().zip(0..) {
            self.store(first, index, ty, self.read(source, machine), machine)?;
        }
        Ok(())
    }

    /// An atomic on each of `count` elements. Only one that has a single element can have a second source.
    pub fn update(
        &mut self,
        address: Address,
        ty: Type,
        count: usize,
        formula: &Formula,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        let Instruction { results, sources, .. } = self.instruction();
        let first = self.resolve(address, ty.bytes() * count as u32, machine)?;
        if let Flat::Scratch(_) = first {
            return Err(Fault::new(Rule::UndefinedBehavior, "an atomic cannot reach local memory"));
        }
        let is_global = Bits::known(matches!(first, Flat::Global(_)).into());
        let operands: SmallVec<[Bits; 2]> =
            sources.iter().map(|&source| self.read(source, machine)).collect();
        let second = operands.get(count).copied().unwrap_or_default();
        for (index, &operand) in operands[..count].iter().enumerate() {
            let old = self.load(first, index as u32, ty, machine)?;
            let [new] = unwritten::evaluate([old, operand, second, is_global], |words| [formula(words)]);
            self.store(first, index as u32, ty, new, machine)?;
            if let Some(&result) = results.get(index) {
                self.write(result, old);
            }
        }
        Ok(())
    }

    /// Where an access of `size` bytes goes.
    pub fn resolve(
        &self,
        Address { space, base, offset }: Address,
        size: u32,
        machine: &Machine,
    ) -> Result<Flat, Fault> {
        let address = self.read(base, machine).require("an address")?.wrapping_add(offset);
        if address % u64::from(size) != 0 {
            return Err(Fault::new(
                Rule::Misaligned,
                format!("address {address:#x} is not a multiple of {size}"),
            ));
        }
        Ok(match space {
            Space::Generic => Flat::of(address),
            Space::Global | Space::Constant => Flat::Global(address),
            Space::Shared => Flat::Lds(address as u32),
            Space::Local => Flat::Scratch(address as u32),
        })
    }

    /// Element `index` of the vector at `first`.
    pub fn load(&self, first: Flat, index: u32, ty: Type, machine: &Machine) -> Result<Bits, Fault> {
        machine.in_flight.check(first, index * ty.bytes(), ty.bytes())?;
        let (block, start) = match first {
            Flat::Global(address) => machine.global.block(address)?,
            Flat::Lds(offset) => (&machine.shared, offset.into()),
            Flat::Scratch(offset) => (&self.local, offset.into()),
        };
        let mut bytes = [0; 8];
        let mut unwritten = [0; 8];
        let size = ty.bytes() as usize;
        let offset = start.wrapping_add((index * ty.bytes()).into());
        match block.load(offset, &mut bytes[..size], &mut unwritten[..size]) {
            // Compilers widen loads, so one that starts inside its allocation may run past the end.
            Err(_) if index > 0 => return Ok(UNWRITTEN),
            outcome => outcome?,
        }
        let bits = Bits { value: u64::from_le_bytes(bytes), unwritten: u64::from_le_bytes(unwritten) };
        Ok(bits.map(|word| ty.extend(word)))
    }

    pub fn store(
        &mut self,
        first: Flat,
        index: u32,
        ty: Type,
        bits: Bits,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        machine.in_flight.check(first, index * ty.bytes(), ty.bytes())?;
        let (block, start) = match first {
            Flat::Global(_) if machine.options.defined_stores && bits.unwritten & ty.mask() != 0 => {
                return Err(unwritten::fault("a store to global memory"));
            }
            Flat::Global(address) => machine.global.block_mut(address)?,
            Flat::Lds(offset) => (&mut machine.shared, offset.into()),
            Flat::Scratch(offset) => (&mut self.local, offset.into()),
        };
        let offset = start.wrapping_add((index * ty.bytes()).into());
        let size = ty.bytes() as usize;
        block.store(offset, &bits.value.to_le_bytes()[..size], &bits.unwritten.to_le_bytes()[..size])
    }
}
