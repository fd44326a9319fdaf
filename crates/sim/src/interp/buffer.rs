//! Interprets the `llvm.amdgcn.*.buffer.*` loads and stores, which address memory through a buffer descriptor.
//! Out of range, a load gives zero and a store does nothing.

use wavelift_ir::{BufferAccess, Type, Value};

use super::access::Memory;
use super::cell::{Cell, any_undefined};
use super::frame::Frame;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// The bits of a descriptor's second word that interleave records.
const SWIZZLE: u64 = 3 << 30;
/// The bit of its fourth word that adds the lane's number to the index.
const ADD_LANE: u64 = 1 << 23;

/// Runs `access` in `lane`, and appends what it loads to `results`.
pub(super) fn execute(
    memory: &mut Memory,
    frame: &Frame,
    access: BufferAccess,
    lane: usize,
    results: &mut Vec<Cell>,
) -> Result<(), Fault> {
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
    let base = word(0)? | (word(1)? & 0xffff) << 32;
    let stride = word(1)? >> 16 & 0x3fff;
    let records = word(2)?;
    if word(1)? & SWIZZLE != 0 || word(3)? & ADD_LANE != 0 {
        return Err(Fault::new(Rule::UnknownInstruction, "a swizzled buffer cannot be interpreted"));
    }
    let index = access.index.map(|index| number(index, 0)).transpose()?;
    let start = index.unwrap_or(0) * stride + number(access.offset, 0)? + number(access.scalar_offset, 0)?;

    // Each word is checked by itself.
    let size = access.bytes.min(4);
    let ty = Type::int(8 * size);
    for part in 0..(access.bytes / size) as usize {
        let position = start + 4 * part as u64;
        let in_range = match index {
            Some(index) if stride != 0 => index < records,
            _ => position + u64::from(size) <= records * stride.max(1),
        };
        let address = Flat::Global(base + position);
        match (access.data, in_range) {
            (None, true) => memory.load(address, ty, results)?,
            (None, false) => results.push(Cell::default()),
            (Some(data), true) => {
                memory.store(address, ty, &[frame.get(data, lane)[part].truncate(ty.bits())])?
            }
            (Some(_), false) => {}
        }
    }
    Ok(())
}
