//! Interprets the accesses that address memory through a buffer descriptor. Out of range, a load or an atomic gives
//! zero, and nothing is written.

use wavelift_ir::{AtomicOp, BufferAccess, BufferOperation, Type, Value};

use super::access::{Memory, Modification};
use super::cell::{Cell, any_undefined, repack};
use super::frame::Frame;
use super::lds;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// The bits of a descriptor's second word that interleave records.
const SWIZZLE: u64 = 3 << 30;
/// The bit of its fourth word that adds the lane's number to the index.
const ADD_LANE: u64 = 1 << 23;

/// Where in its buffer one lane's access starts.
struct Place {
    base: u64,
    stride: u64,
    records: u64,
    index: Option<u64>,
    /// Bytes from the base.
    start: u64,
}

impl Place {
    fn of(frame: &Frame, access: BufferAccess, lane: usize) -> Result<Self, Fault> {
        let number = |value: Value, word: usize| {
            let cells = frame.get(value, lane);
            if any_undefined(cells) {
                return Err(Fault::new(
                    Rule::Unwritten,
                    "an undefined value is used in the address of a buffer access",
                ));
            }
            Ok(cells[word].bits as u64)
        };
        let word = |index| number(access.descriptor, index);
        if word(1)? & SWIZZLE != 0 || word(3)? & ADD_LANE != 0 {
            return Err(Fault::new(Rule::UnknownInstruction, "a swizzled buffer cannot be interpreted"));
        }
        let stride = word(1)? >> 16 & 0x3fff;
        let index = access.index.map(|index| number(index, 0)).transpose()?;
        let start =
            index.unwrap_or(0) * stride + number(access.offset, 0)? + number(access.scalar_offset, 0)?;
        Ok(Self { base: word(0)? | (word(1)? & 0xffff) << 32, stride, records: word(2)?, index, start })
    }

    /// The address of the `size` bytes that lie `offset` further on, if they are in range.
    fn address(&self, offset: u64, size: u32) -> Option<Flat> {
        let position = self.start + offset;
        let is_in_range = match self.index {
            Some(index) if self.stride != 0 => index < self.records,
            _ => position + u64::from(size) <= self.records,
        };
        is_in_range.then_some(Flat::Global(self.base + position))
    }

    /// The type and the address of each word of an access of so many bytes. Each is checked by itself.
    fn words(&self, bytes: u32) -> impl Iterator<Item = (Type, Option<Flat>)> {
        let size = bytes.min(4);
        (0..bytes / size).map(move |word| (Type::int(8 * size), self.address(4 * u64::from(word), size)))
    }

    fn load(&self, memory: &Memory, bytes: u32, results: &mut Vec<Cell>) -> Result<(), Fault> {
        for (ty, address) in self.words(bytes) {
            match address {
                Some(address) => memory.load(address, ty, results)?,
                None => results.push(Cell::default()),
            }
        }
        Ok(())
    }

    /// An atomic on a value of type `ty`. The operand and the result are words.
    fn modify(
        &self,
        memory: &mut Memory,
        ty: Type,
        modification: Modification,
        operand: &[Cell],
        results: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        let mut old = Vec::new();
        if let Some(address) = self.address(0, ty.bytes()) {
            memory.modify(address, ty, modification, &[joined(operand)], &mut old)?;
        }
        results.extend(repack(&old, ty.bits(), 32, operand.len()));
        Ok(())
    }
}

/// One or two words as one number.
fn joined(words: &[Cell]) -> Cell {
    repack(words, 32, 64, 1).next().unwrap_or_default()
}

/// Runs `access` in `lane`, and appends what it gives to `results`.
pub(super) fn execute(
    memory: &mut Memory,
    frame: &Frame,
    access: BufferAccess,
    lane: usize,
    results: &mut Vec<Cell>,
) -> Result<(), Fault> {
    let mut place = Place::of(frame, access, lane)?;
    let integer = Type::int(8 * access.bytes);
    match access.operation {
        BufferOperation::Load => place.load(memory, access.bytes, results),
        BufferOperation::Store(data) => {
            for ((ty, address), word) in place.words(access.bytes).zip(frame.get(data, lane)) {
                if let Some(address) = address {
                    memory.store(address, ty, &[word.truncate(ty.bits())])?;
                }
            }
            Ok(())
        }
        BufferOperation::Atomic(op, operand) => {
            let ty = match (op, access.bytes) {
                (AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax, 4) => Type::F32,
                (AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax, _) => Type::F64,
                _ => integer,
            };
            place.modify(memory, ty, Modification::Apply(op), frame.get(operand, lane), results)
        }
        BufferOperation::CompareSwap { new, expected } => {
            let swap = Modification::SwapIfEqual(joined(frame.get(new, lane)));
            place.modify(memory, integer, swap, frame.get(expected, lane), results)
        }
        BufferOperation::LoadToLds(transfer) => {
            place.start += u64::from(transfer.offset as u32);
            let mut words = Vec::new();
            place.load(memory, access.bytes, &mut words)?;
            lds::deliver(memory, frame, transfer, lane, &words)
        }
        BufferOperation::LoadFormat | BufferOperation::StoreFormat(_) => {
            let message = "a descriptor's format differs between processors, and cannot be interpreted";
            Err(Fault::new(Rule::UnknownInstruction, message)
                .with_cure("compile the kernel, and run the result"))
        }
    }
}
