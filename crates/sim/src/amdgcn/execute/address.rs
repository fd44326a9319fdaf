//! Address generation: where each lane of a memory instruction points.
//!
//! DS, scratch, global, flat and buffer instructions each form their address differently. Every result is a
//! flat address, so that the code which loads and stores need not tell them apart.

use wavelift_isa::{Features, Format, Generation, Hazards, Inst, Operand, Target};

use super::control::not_simulated;
use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::semantics::lane::{MAX_LANES, Plane};
use crate::amdgcn::wave::{SWIZZLE_BIT, Wave};
use crate::mask::lanes_of;
use crate::memory::Flat;
use crate::unwritten;
use crate::{Fault, Rule};

/// The flat address of each lane's access.
pub struct Addresses {
    pub of_lane: [u64; MAX_LANES],
    /// The active lanes, less those that fail a buffer's range check.
    pub lanes: u64,
}

impl Addresses {
    pub const NONE: Self = Self { of_lane: [0; MAX_LANES], lanes: 0 };

    /// Each lane that takes part, with its address.
    pub fn each(&self) -> impl Iterator<Item = (usize, u64)> + Clone {
        lanes_of(self.lanes).map(|lane| (lane, self.of_lane[lane]))
    }
}

/// A buffer descriptor.
pub struct Buffer {
    pub base: u64,
    stride: u64,
    records: u64,
    /// Only the descriptor of scratch interleaves its lanes.
    is_scratch: bool,
    /// The last word, which has the data format and from gfx10 on the kind of range check.
    pub flags: u32,
}

impl Buffer {
    pub fn read(operand: Operand, registers: &Registers, target: Target) -> Result<Self, Fault> {
        const ADD_LANE: u64 = 1 << 23;
        let word = |n: u8| {
            let operand = operand.reg().map_or(Operand::None, |reg| reg.word(n).into());
            registers.uniform(operand).require("the buffer descriptor")
        };
        let low = word(0)?;
        let high = word(1)?;
        let records = word(2)?;
        let flags = word(3)?;
        let base = low | (high & 0xffff) << 32;
        // From gfx11 on the field is two bits wide. Before, the lower one only spreads accesses over the cache.
        let swizzle_bits = if target.generation() >= Generation::Gfx11 { 3 << 30 } else { SWIZZLE_BIT };
        let is_scratch = high & SWIZZLE_BIT != 0 && Wave::is_in_scratch(base);
        if !is_scratch && (high & swizzle_bits != 0 || flags & ADD_LANE != 0) {
            return Err(not_simulated(
                "a buffer that is swizzled, or that adds the lane's number to its index,",
            ));
        }
        Ok(Self { base, stride: high >> 16 & 0x3fff, records, is_scratch, flags: flags as u32 })
    }

    /// The bytes that a scalar load can reach.
    pub fn size(&self) -> u64 {
        self.records * self.stride.max(1)
    }

    /// Whether a vector access that ends `end` bytes into the record with this index passes the range check.
    fn holds(&self, index: Option<u32>, end: u64, target: Target) -> bool {
        let has_record = u64::from(index.unwrap_or(0)) < self.records;
        if target.generation() == Generation::Gfx9 {
            return if index.is_some() && self.stride != 0 { has_record } else { end <= self.records };
        }
        match self.flags >> 28 & 3 {
            0 => has_record && end <= self.stride,
            1 => has_record,
            2 => self.records != 0,
            _ => end <= self.records,
        }
    }
}

/// Finds the `addresses` of an access of `bytes` bytes by `inst`, with `offset` in place of its own.
pub fn compute(
    inst: &Inst,
    offset: i32,
    bytes: usize,
    wave: &Wave,
    target: Target,
    addresses: &mut Addresses,
) -> Result<(), Fault> {
    let registers = &wave.registers;
    let [low, high] = vector_part(inst.srcs[0], registers)?;
    addresses.lanes = registers.exec();
    let of_lane = &mut addresses.of_lane[..registers.lanes];
    let base =
        || if registers.exec() == 0 { Ok(0) } else { registers.uniform(inst.srcs[2]).require("the address") };
    match inst.opcode.info().format {
        Format::Ds => fill(of_lane, |lane| Flat::Lds(low[lane].wrapping_add_signed(offset)).address()),
        Format::Scratch => {
            let base = base()? as u32;
            check_scratch(inst, low, base, wave, target)?;
            fill(of_lane, |lane| {
                Flat::Scratch(low[lane].wrapping_add(base).wrapping_add_signed(offset)).address()
            });
        }
        Format::Buffer if addresses.lanes == 0 => {}
        Format::Buffer => return in_buffer(inst, [low, high], offset, bytes, wave, target, addresses),
        format => {
            let base = base()?.wrapping_add_signed(offset.into());
            fill(of_lane, |lane| base.wrapping_add(u64::from(low[lane]) | u64::from(high[lane]) << 32));
            check_apertures(addresses, format, offset, wave, target)?;
        }
    }
    Ok(())
}

fn fill(addresses: &mut [u64], of_lane: impl Fn(usize) -> u64) {
    // The bound spares `of_lane` its checks of the index, so that the loop vectorises.
    let lanes = addresses.len().min(MAX_LANES);
    for (address, lane) in addresses[..lanes].iter_mut().zip(0..lanes) {
        *address = of_lane(lane);
    }
}

/// The low and high words of the VGPR part of an address, which are zero where absent.
fn vector_part(operand: Operand, registers: &Registers) -> Result<[&Plane; 2], Fault> {
    let mut planes = [&[0; MAX_LANES]; 2];
    let Operand::Reg(reg) = operand else { return Ok(planes) };
    let words = &registers.vector[vector_index(reg)..][..reg.count.into()];
    for (plane, register) in planes.iter_mut().zip(words) {
        if let Some(lane) = lanes_of(register.tainted() & registers.exec()).next() {
            return Err(unwritten::fault("the address").in_lane(lane));
        }
        *plane = &register.value;
    }
    Ok(planes)
}

/// Only a flat instruction sees the apertures, and it picks one before it adds its offset.
fn check_apertures(
    addresses: &Addresses,
    format: Format,
    offset: i32,
    wave: &Wave,
    target: Target,
) -> Result<(), Fault> {
    let is_global = |&address: &u64| matches!(Flat::of(address), Flat::Global(_));
    // Unlike `all`, a loop with no early exit vectorises.
    let are_global =
        addresses.of_lane[..wave.registers.lanes].iter().fold(true, |all, address| all & is_global(address));
    if are_global {
        return Ok(());
    }
    for lane in lanes_of(addresses.lanes) {
        let address = addresses.of_lane[lane];
        let message = match Flat::of(address) {
            Flat::Global(_) => continue,
            _ if format != Format::Flat => {
                "is in the LDS or scratch aperture, which a global access cannot reach"
            }
            _ if address.wrapping_add_signed(-i64::from(offset)) >> 32 != address >> 32 => {
                "enters an aperture only once the offset is added, which is too late"
            }
            Flat::Lds(_) => continue,
            Flat::Scratch(_) => {
                check_flat_scratch(wave, target)?;
                continue;
            }
        };
        return Err(Fault::new(Rule::OutOfBounds, format!("address {address:#x} {message}")).in_lane(lane));
    }
    Ok(())
}

fn check_flat_scratch(wave: &Wave, target: Target) -> Result<(), Fault> {
    let base = wave.registers.scalar(Wave::flat_scratch(target));
    let is_set_up = base.unwritten == 0 && base.value == wave.scratch_base();
    if is_set_up || target.supports(Features::ARCHITECTED_SCRATCH) {
        return Ok(());
    }
    Err(Fault::new(Rule::OutOfBounds, "FLAT_SCRATCH does not point to this wave's scratch")
        .with_cure("set it to the flat scratch init SGPRs plus the wave's scratch offset"))
}

/// Scratch addresses that add up correctly, but that some processors still get wrong.
fn check_scratch(inst: &Inst, vector: &Plane, base: u32, wave: &Wave, target: Target) -> Result<(), Fault> {
    let offset = inst.mods.offset;
    let has_both_registers = inst.srcs[0] != Operand::None && inst.srcs[2] != Operand::None;
    for lane in lanes_of(wave.registers.exec()) {
        let carries = (vector[lane] & 3) + (base.wrapping_add_signed(offset) & 3) > 3;
        let is_negative = ((vector[lane] | base) as i32) < 0;
        let (name, message) = if is_negative && target.generation() < Generation::Gfx12 {
            ("negative-scratch-base", "a register in a scratch address is negative")
        } else if has_both_registers && carries && target.suffers(Hazards::SCRATCH_SWIZZLE) {
            ("scratch-swizzle", "the low two bits of the VGPR and the SGPR carry")
        } else {
            continue;
        };
        return Err(Fault::new(Rule::Hazard(name), message)
            .in_lane(lane)
            .with_cure("add the parts up in one register"));
    }
    if wave.registers.exec() == 0 { Ok(()) } else { check_flat_scratch(wave, target) }
}

/// The addresses of a buffer instruction. Lanes that are out of range are taken out of `addresses.lanes`.
fn in_buffer(
    inst: &Inst,
    [first, second]: [&Plane; 2],
    offset: i32,
    bytes: usize,
    wave: &Wave,
    target: Target,
    addresses: &mut Addresses,
) -> Result<(), Fault> {
    let registers = &wave.registers;
    let mods = &inst.mods;
    let buffer = Buffer::read(inst.srcs[2], registers, target)?;
    let scalar = u64::from(registers.uniform(inst.srcs[3]).require("the offset")? as u32);

    for lane in lanes_of(registers.exec()) {
        let (index, vector) = if mods.idxen { (first[lane], second[lane]) } else { (0, first[lane]) };
        let within = vector.wrapping_add_signed(offset);
        addresses.of_lane[lane] = if buffer.is_scratch {
            // The base and the scalar offset count bytes of the whole wave.
            let frame =
                (buffer.base + scalar).wrapping_sub(wave.scratch_base()) as i64 / registers.lanes as i64;
            Flat::Scratch(within.wrapping_add(frame as u32)).address()
        } else {
            let in_record = u64::from(within) + scalar;
            if !buffer.holds(mods.idxen.then_some(index), in_record + bytes as u64, target) {
                addresses.lanes &= !(1 << lane);
            }
            buffer.base + u64::from(index) * buffer.stride + in_record
        };
    }
    Ok(())
}
