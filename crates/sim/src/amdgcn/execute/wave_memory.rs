//! The memory instructions in which a lane does not simply move its own registers: loads straight into LDS,
//! transposing loads, and `ds_append` and `ds_consume`.

use wavelift_isa::{Flags, Inst, Opcode, Operand, Reg};

use super::Shared;
use super::address::{self, Addresses};
use super::memory::{block, element_type};
use crate::amdgcn::WaveFault;
use crate::amdgcn::semantics::lane::MAX_LANES;
use crate::amdgcn::wave::Wave;
use crate::mask::lanes_of;
use crate::memory::Flat;
use crate::unwritten::{Bits, evaluate};
use crate::{Fault, Rule};

/// One of those instructions.
#[derive(Clone, Copy)]
pub enum WaveAccess {
    /// Each lane loads so many bytes. They go to LDS in the order of the lanes, extended to whole words.
    ToLds { bytes: usize, signed: bool },
    /// Each lane loads so many bytes, of elements of `width` bits. What a group of lanes has loaded is a matrix with
    /// a column for each lane, stored by rows, and each lane receives its column.
    Transposing { bytes: usize, width: u32, group: usize },
    /// Adds this to a word of LDS for each active lane, and gives them all the old value.
    Count(i64),
}

/// What one lane has loaded.
#[derive(Clone, Copy, Default)]
struct Loaded {
    value: u128,
    unwritten: u128,
}

impl WaveAccess {
    pub fn plan(inst: &Inst) -> Option<Self> {
        use Opcode::*;
        let transposing = |bytes, width, group| WaveAccess::Transposing { bytes, width, group };
        let info = inst.opcode.info();
        Some(match inst.opcode {
            DsLoadB64TrB4 => transposing(8, 4, 16),
            DsLoadB96TrB6 => transposing(12, 6, 16),
            DsLoadB64TrB8 => transposing(8, 8, 16),
            DsLoadB64TrB16 => transposing(8, 16, 16),
            GlobalLoadTrB64 => transposing(8, 8, 8),
            GlobalLoadTrB128 => transposing(16, 16, 8),
            DsAppend => WaveAccess::Count(1),
            DsConsume => WaveAccess::Count(-1),
            _ if info.is(Flags::TO_LDS) => {
                let (letter, bytes) = info.name.split('_').find_map(element_type)?;
                WaveAccess::ToLds { bytes, signed: letter == "i" }
            }
            _ => return None,
        })
    }

    /// Runs `inst`, which is at address `at`.
    pub fn run(self, inst: &Inst, at: u64, wave: &mut Wave, shared: &mut Shared) -> Result<(), WaveFault> {
        match self {
            WaveAccess::ToLds { bytes, signed } => load_to_lds(inst, at, bytes, signed, wave, shared),
            WaveAccess::Transposing { bytes, width, group } => {
                transpose(inst, at, bytes, width, group, wave, shared)
            }
            WaveAccess::Count(step) => count(inst, at, step, wave, shared),
        }
    }
}

/// Loads one `part` of the bytes of each of `lanes`, and gives its addresses. Out of a buffer's range it stays zero.
fn gather(
    inst: &Inst,
    part: std::ops::Range<usize>,
    lanes: u64,
    loaded: &mut [Loaded; MAX_LANES],
    wave: &Wave,
    shared: &Shared,
) -> Result<Addresses, WaveFault> {
    let bytes = part.len();
    let mut addresses = Addresses::NONE;
    address::compute(inst, inst.mods.offset + part.start as i32, bytes, wave, shared.target, &mut addresses)?;
    addresses.lanes &= lanes;
    shared.group.visibility.check_load(addresses.each(), bytes, wave, shared.target)?;
    for (lane, address) in addresses.each() {
        let mut value = [0; 16];
        let mut unwritten = [0; 16];
        block(address, &wave.scratch[lane], shared)
            .and_then(|(block, offset)| {
                block.load(offset, &mut value[part.clone()], &mut unwritten[part.clone()])
            })
            .map_err(|fault| fault.in_lane(lane))?;
        loaded[lane].value |= u128::from_le_bytes(value);
        loaded[lane].unwritten |= u128::from_le_bytes(unwritten);
    }
    Ok(addresses)
}

fn load_to_lds(
    inst: &Inst,
    at: u64,
    bytes: usize,
    signed: bool,
    wave: &mut Wave,
    shared: &mut Shared,
) -> Result<(), WaveFault> {
    const ADDRESS_BITS: u64 = (1 << 18) - 1;
    let exec = wave.registers.exec();
    if exec == 0 {
        return Ok(());
    }
    let mut loaded = [Loaded::default(); MAX_LANES];
    // A buffer checks the range of each word by itself.
    for start in (0..bytes).step_by(4) {
        gather(inst, start..bytes.min(start + 4), exec, &mut loaded, wave, shared)?;
    }
    let base = wave.registers.scalar(Reg::M0).map(|m0| m0 & ADDRESS_BITS).require("the LDS address in M0")?;
    let base = (base as u32).wrapping_add_signed(inst.mods.offset);
    let size = bytes.max(4);
    // Three words take the room of four.
    let place = |lane: usize| base.wrapping_add((lane * size.next_power_of_two()) as u32);
    let stored = || lanes_of(exec).map(|lane| Flat::Lds(place(lane)).address());
    wave.monitor.check_load_to_lds(stored(), size)?;
    let unused = if signed { 128 - 8 * bytes } else { 0 };
    let extended = |bits: u128| ((bits << unused) as i128 >> unused).to_le_bytes();
    for lane in lanes_of(exec) {
        let Loaded { value, unwritten } = loaded[lane];
        let lds = &mut shared.group.lds;
        lds.store(place(lane).into(), &extended(value)[..size], &extended(unwritten)[..size])
            .map_err(|fault| fault.in_lane(lane))?;
    }
    shared.group.visibility.note_store(stored(), size, at, inst, wave, shared.target);
    Ok(())
}

fn transpose(
    inst: &Inst,
    at: u64,
    bytes: usize,
    width: u32,
    group: usize,
    wave: &mut Wave,
    shared: &Shared,
) -> Result<(), WaveFault> {
    let lanes = wave.registers.lanes;
    let Operand::Reg(result) = inst.defs[0] else { return Ok(()) };
    if wave.registers.exec() == 0 {
        return Ok(());
    }
    if wave.registers.exec() != wave.registers.all_lanes() {
        let fault = Fault::new(Rule::Hazard("transpose-exec"), "a transposing load runs with some lanes off");
        return Err(fault.with_cure("turn every lane on around it").into());
    }
    // Where the result is half as wide as the load, half of the lanes load, and two lanes share each column.
    let loading = lanes * 4 * usize::from(result.count) / bytes;
    let mut loaded = [Loaded::default(); MAX_LANES];
    let addresses = gather(inst, 0..bytes, u64::MAX >> (MAX_LANES - loading), &mut loaded, wave, shared)?;
    wave.monitor.note_lds_read(addresses.each(), bytes, at);
    let loaded_elements = 8 * bytes / width as usize;
    let received_elements = loaded_elements * loading / lanes;
    for lane in 0..lanes {
        for n in 0..received_elements {
            let row = lane / loading * received_elements + n;
            let position = row * group + lane % group;
            let from = loaded[lane % loading / group * group + position / loaded_elements];
            let element = |bits: u128| (bits >> (position % loaded_elements * width as usize)) as u64;
            let bits = Bits { value: element(from.value), unwritten: element(from.unwritten) };
            wave.registers.set_field(result, lane, n * width as usize, width, bits);
        }
    }
    Ok(())
}

fn count(inst: &Inst, at: u64, step: i64, wave: &mut Wave, shared: &mut Shared) -> Result<(), WaveFault> {
    let exec = wave.registers.exec();
    let (Operand::Reg(result), Some(first)) = (inst.defs[0], lanes_of(exec).next()) else { return Ok(()) };
    let base = wave.registers.scalar(Reg::M0).map(|m0| m0 & 0xffff).require("the LDS address in M0")?;
    let offset = (base as u32).wrapping_add_signed(inst.mods.offset);
    let address = Flat::Lds(offset).address();
    shared.group.visibility.check_load([(first, address)].into_iter(), 4, wave, shared.target)?;
    let mut value = [0; 8];
    let mut unwritten = [0; 8];
    let lds = &mut shared.group.lds;
    lds.load(offset.into(), &mut value[..4], &mut unwritten[..4])?;
    let old = Bits { value: u64::from_le_bytes(value), unwritten: u64::from_le_bytes(unwritten) };
    let [new] = evaluate([old], |[old]| [old.wrapping_add_signed(step * i64::from(exec.count_ones()))]);
    lds.store(offset.into(), &new.value.to_le_bytes()[..4], &new.unwritten.to_le_bytes()[..4])?;
    shared.group.visibility.note_store([address].into_iter(), 4, at, inst, wave, shared.target);
    for lane in lanes_of(exec) {
        wave.registers.set_field(result, lane, 0, 32, old);
    }
    Ok(())
}
