//! Interprets the accesses in which the lanes of a wave act together: loads straight into LDS, loads that transpose,
//! and the counters `ds.append` and `ds.consume`.

use wavelift_ir::{AddrSpace, GlobalToLds, Intrinsic, LdsTransfer, Type, Value};

use super::access::{Memory, advanced};
use super::cell::{Cell, repack};
use super::frame::Frame;
use crate::memory::Flat;
use crate::{Fault, Rule};

/// The address in LDS that `pointer` has in the first running lane.
fn uniform_address(frame: &Frame, pointer: Value) -> Result<Flat, Fault> {
    Memory::resolve(AddrSpace::LOCAL, frame.scalar(pointer, frame.active.trailing_zeros() as usize))
}

/// Runs `load` in `lane`.
pub(super) fn load_from_global(
    memory: &mut Memory,
    frame: &Frame,
    load: GlobalToLds,
    lane: usize,
) -> Result<(), Fault> {
    let source = Memory::resolve(AddrSpace::GLOBAL, frame.scalar(load.source, lane))?;
    let ty = if load.bytes <= 4 { Type::int(8 * load.bytes) } else { Type::I32.vector(load.bytes / 4) };
    let mut words = Vec::new();
    memory.load(advanced(source, load.transfer.offset as u64), ty, &mut words)?;
    deliver(memory, frame, load.transfer, lane, &words)
}

/// Writes the `words` that `lane` has loaded to its place in LDS.
pub(super) fn deliver(
    memory: &mut Memory,
    frame: &Frame,
    transfer: LdsTransfer,
    lane: usize,
    words: &[Cell],
) -> Result<(), Fault> {
    let stride = LdsTransfer::stride(4 * words.len() as u32);
    let offset = i64::from(transfer.offset) + i64::from(stride) * lane as i64;
    let address = advanced(uniform_address(frame, transfer.destination)?, offset as u64);
    memory.store(address, Type::I32.vector(words.len() as u32), words)
}

/// Adds the number of running lanes to a counter, or subtracts it. Gives the old count.
pub(super) fn count_lanes(
    memory: &mut Memory,
    frame: &Frame,
    intrinsic: Intrinsic,
    value: Value,
) -> Result<Cell, Fault> {
    let address = uniform_address(frame, frame.layout.func.arg(value, 0))?;
    let mut loaded = Vec::new();
    memory.load(address, Type::I32, &mut loaded)?;
    let old = loaded[0];
    let lanes = frame.active.count_ones();
    let step = if intrinsic == Intrinsic::Append { lanes } else { lanes.wrapping_neg() };
    let new = Cell::of((old.bits as u32).wrapping_add(step)).undefined_if(!old.is_defined());
    memory.store(address, Type::I32, &[new.truncate(32)])?;
    Ok(old)
}

/// The width of the elements, if `intrinsic` is a transposing load.
pub(super) fn transposed_bits(intrinsic: Intrinsic) -> Option<u32> {
    match intrinsic {
        Intrinsic::LdsTranspose4 => Some(4),
        Intrinsic::LdsTranspose6 => Some(6),
        Intrinsic::LdsTranspose8 | Intrinsic::GlobalTranspose8 => Some(8),
        Intrinsic::LdsTranspose16 | Intrinsic::GlobalTranspose16 => Some(16),
        _ => None,
    }
}

/// Appends the cells of the transposing load `value` for every lane.
///
/// What a group of lanes reads, laid end to end, is a matrix with one column for each of those lanes.
pub(super) fn transpose(
    memory: &Memory,
    frame: &Frame,
    value: Value,
    element_bits: u32,
    wave_size: usize,
    results: &mut Vec<Cell>,
) -> Result<(), Fault> {
    if frame.active.count_ones() as usize != wave_size {
        let message = format!("a transposing load needs all {wave_size} lanes of its wave");
        return Err(Fault::new(Rule::UndefinedBehavior, message));
    }
    let func = frame.layout.func;
    let ty = func[value].ty;
    let pointer = func.arg(value, 0);
    let space = func[pointer].ty.space().unwrap_or(AddrSpace::GLOBAL);
    let group_size = if space == AddrSpace::LOCAL { 16 } else { 8 };
    let per_lane = (ty.bits() / element_bits) as usize;
    // In a wave of 64, only the lower half reads global memory, and the upper half takes half of each column.
    let readers = if space == AddrSpace::LOCAL { wave_size } else { 32 };
    let rows = per_lane * wave_size / readers;

    let mut elements = Vec::new();
    for lane in 0..readers {
        let address = Memory::resolve(space, frame.scalar(pointer, lane))?;
        let mut bytes = Vec::new();
        let read = Type::I8.vector(rows as u32 * element_bits / 8);
        memory.load(address, read, &mut bytes).map_err(|fault| fault.in_lane(lane))?;
        elements.extend(repack(&bytes, 8, element_bits, rows));
    }
    for lane in 0..wave_size {
        let matrix = &elements[lane % readers / group_size * group_size * rows..];
        let first_row = lane / readers * per_lane;
        let column: Vec<_> = (first_row..first_row + per_lane)
            .map(|row| matrix[row * group_size + lane % group_size])
            .collect();
        results.extend(repack(&column, element_bits, ty.element_bits(), ty.lanes() as usize));
    }
    Ok(())
}
