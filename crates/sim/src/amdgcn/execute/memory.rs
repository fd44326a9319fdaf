//! Vector loads, stores and atomics, in every address space.
//!
//! An access takes effect at once. A real one takes time, and the checks in `strict` see that the code waits for it.

use wavelift_isa::{Features, Format, Hazards, Inst, Operand, Reg, Target};

use super::Shared;
use super::address::{self, Addresses};
use super::operands::Field;
use crate::amdgcn::WaveFault;
use crate::amdgcn::registers::vector_index;
use crate::amdgcn::semantics::lane::MAX_LANES;
use crate::amdgcn::wave::Wave;
use crate::atomic::Atomic;
use crate::mask::lanes_of;
use crate::memory::{Block, Flat};
use crate::unwritten::{self, Bits, evaluate};
use crate::{Fault, Rule};

/// A memory instruction, as accesses of at most 16 bytes.
pub struct MemoryAccess {
    kind: Kind,
    pieces: Vec<Piece>,
    /// The size of each piece.
    bytes: usize,
    /// The part of its register that data of fewer than four bytes takes.
    field: Field,
    /// A load leaves the rest of its register alone.
    keeps_rest: bool,
    signed: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Load,
    Store,
    Atomic(Atomic),
}

/// One access of every lane. `ds_*_2addr` makes two, and a wide buffer instruction one for each word.
struct Piece {
    offset: i32,
    /// The first register that it stores from, or else loads into.
    data: Reg,
}

/// The largest piece, in words.
const MAX_WORDS: usize = 4;

/// The addresses of every piece of one instruction.
pub type PieceAddresses = [Addresses; MAX_WORDS];

impl MemoryAccess {
    pub fn plan(inst: &Inst, target: Target) -> Option<Self> {
        let info = inst.opcode.info();
        let name = info.name.split_once('_')?.1;
        let has = |word: &str| name.split('_').any(|part| part == word);
        let (kind, data) = match name.split_once('_')?.0 {
            "load" => (Kind::Load, inst.defs[0].reg()?),
            "store" => (Kind::Store, inst.srcs[1].reg()?),
            _ if name == "atomic_add_f32" && !target.supports(Features::ATOMIC_ADD_KEEPS_DENORMALS) => {
                (Kind::Atomic(Atomic::flushing_add()), inst.srcs[1].reg()?)
            }
            _ => {
                let operation = name.trim_start_matches("atomic_").replace("_rtn", "");
                (Kind::Atomic(Atomic::named(&operation)?), inst.srcs[1].reg()?)
            }
        };
        let (letter, bytes) = match kind {
            Kind::Atomic(atomic) => ("b", atomic.bytes),
            _ => name.split('_').find_map(element_type)?,
        };
        let field = if has("d16") { Field::half(has("hi")) } else { Field::WHOLE };
        // With ECC, a load into half a register destroys the other half.
        let has_ecc = target.supports(Features::SRAMECC) && target.sramecc.may_be_on();
        let keeps_rest = has("d16") && !has_ecc;
        let mut access = Self { kind, pieces: Vec::new(), bytes, field, keeps_rest, signed: letter == "i" };

        let offset = inst.mods.offset;
        if has("2addr") {
            let unit = if has("stride64") { 64 * bytes as i32 } else { bytes as i32 };
            let second = inst.srcs[2].reg().unwrap_or(data.word(bytes as u8 / 4));
            access.pieces.push(Piece { offset: offset * unit, data });
            access.pieces.push(Piece { offset: i32::from(inst.mods.offset1) * unit, data: second });
        } else if info.format == Format::Buffer && bytes > 4 && !matches!(kind, Kind::Atomic(_)) {
            // A buffer checks the range of each word by itself.
            for n in 0..data.count {
                access.pieces.push(Piece { offset: offset + 4 * i32::from(n), data: data.word(n) });
            }
            access.bytes = 4;
        } else {
            access.pieces.push(Piece { offset, data });
        }
        Some(access)
    }

    pub fn run(
        &self,
        inst: &Inst,
        at: u64,
        wave: &mut Wave,
        shared: &mut Shared,
        piece_addresses: &mut PieceAddresses,
    ) -> Result<(), WaveFault> {
        // A load may overwrite its own address, so all addresses come first.
        for (piece, addresses) in self.pieces.iter().zip(piece_addresses.iter_mut()) {
            address::compute(inst, piece.offset, self.bytes, wave, shared.target, addresses)?;
        }
        for (piece, addresses) in self.pieces.iter().zip(piece_addresses.iter()) {
            self.check_alignment(inst, addresses, shared.target)?;
            let accessed = addresses.each();
            self.check_wide_atomic(addresses)?;
            if inst.defs[0] != Operand::None {
                shared.group.visibility.check_load(accessed.clone(), self.bytes, wave, shared.target)?;
                wave.monitor.note_lds_read(accessed.clone(), self.bytes, at);
            }
            match (self.kind, self.bytes) {
                (Kind::Atomic(atomic), _) => run_atomic(atomic, inst, piece.data, addresses, wave, shared),
                (_, 1) => self.copy::<1>(piece, addresses, wave, shared),
                (_, 2) => self.copy::<2>(piece, addresses, wave, shared),
                (_, 4) => self.copy::<4>(piece, addresses, wave, shared),
                (_, 8) => self.copy::<8>(piece, addresses, wave, shared),
                (_, 12) => self.copy::<12>(piece, addresses, wave, shared),
                _ => self.copy::<16>(piece, addresses, wave, shared),
            }?;
            if !matches!(self.kind, Kind::Load) {
                let stored = accessed.map(|(_, address)| address);
                shared.group.visibility.note_store(stored, self.bytes, at, inst, wave, shared.target);
            }
        }
        Ok(())
    }

    fn check_alignment(&self, inst: &Inst, addresses: &Addresses, target: Target) -> Result<(), Fault> {
        let lds_is_picky = target.suffers(Hazards::LDS_MISALIGNED) && !target.cu_mode && self.bytes > 4;
        let is_atomic = matches!(self.kind, Kind::Atomic(_));
        if !is_atomic && !lds_is_picky {
            return Ok(());
        }
        let alignment = self.bytes.next_power_of_two() as u64;
        for lane in lanes_of(addresses.lanes) {
            let address = addresses.of_lane[lane];
            if !address.is_multiple_of(alignment) && (is_atomic || matches!(Flat::of(address), Flat::Lds(_)))
            {
                let name = inst.opcode.info().mnemonic(target);
                let message =
                    format!("{name} needs an address that is a multiple of {alignment}, not {address:#x}");
                return Err(Fault::new(Rule::Misaligned, message).in_lane(lane));
            }
        }
        Ok(())
    }

    /// Scratch is interleaved by words, and the hardware drops an atomic that spans two.
    fn check_wide_atomic(&self, addresses: &Addresses) -> Result<(), Fault> {
        if !matches!(self.kind, Kind::Atomic(_)) || self.bytes <= 4 {
            return Ok(());
        }
        let in_scratch = |&lane: &usize| matches!(Flat::of(addresses.of_lane[lane]), Flat::Scratch(_));
        let Some(lane) = lanes_of(addresses.lanes).find(in_scratch) else { return Ok(()) };
        Err(Fault::new(Rule::Hazard("atomic64-on-scratch"), "a 64-bit atomic does nothing on the stack")
            .with_cure("compare the address with src_private_base, and use a load and a store there")
            .in_lane(lane))
    }

    /// A load or a store. Knowing the size at compile time turns each lane's copy into a move or two.
    fn copy<const BYTES: usize>(
        &self,
        piece: &Piece,
        addresses: &Addresses,
        wave: &mut Wave,
        shared: &mut Shared,
    ) -> Result<(), Fault> {
        match self.kind {
            Kind::Store => self.store::<BYTES>(piece, addresses, wave, shared),
            _ if BYTES >= 4 && try_fast_load::<BYTES>(piece.data, addresses, wave, shared).is_some() => {
                Ok(())
            }
            _ => self.load::<BYTES>(piece, addresses, wave, shared),
        }
    }

    fn load<const BYTES: usize>(
        &self,
        piece: &Piece,
        addresses: &Addresses,
        wave: &mut Wave,
        shared: &Shared,
    ) -> Result<(), Fault> {
        let words = BYTES.div_ceil(4);
        let mut values = [[0; MAX_LANES]; MAX_WORDS];
        let mut masks = [[0; MAX_LANES]; MAX_WORDS];
        let mut is_tainted = false;
        for lane in lanes_of(addresses.lanes) {
            let mut value = [0; 4 * MAX_WORDS];
            let mut mask = [0; 4 * MAX_WORDS];
            block(addresses.of_lane[lane], &wave.scratch[lane], shared)
                .and_then(|(block, offset)| block.load(offset, &mut value[..BYTES], &mut mask[..BYTES]))
                .map_err(|fault| fault.in_lane(lane))?;
            for (plane, &word) in values[..words].iter_mut().zip(value.as_chunks().0) {
                plane[lane] = u32::from_le_bytes(word);
            }
            if mask[..BYTES] != [0; BYTES] {
                for (plane, &word) in masks[..words].iter_mut().zip(mask.as_chunks().0) {
                    plane[lane] = u32::from_le_bytes(word);
                }
                is_tainted = true;
            }
        }
        if BYTES < 4 {
            let loaded = Field { at: 0, bits: 8 * BYTES as u32, signed: self.signed };
            for word in values[0].iter_mut().chain(&mut masks[0]) {
                *word = self.field.place(loaded.extract(*word));
            }
            if self.field != Field::WHOLE && !self.keeps_rest {
                for mask in &mut masks[0] {
                    *mask |= !self.field.mask();
                }
                is_tainted = true;
            }
        }
        let exec = wave.registers.exec();
        let written_bits = if self.keeps_rest { self.field.mask() } else { u32::MAX };
        let registers = &mut wave.registers.vector[vector_index(piece.data)..][..words];
        for (n, register) in registers.iter_mut().enumerate() {
            if is_tainted || self.keeps_rest {
                register.merge(&values[n], Some(&masks[n]), exec, written_bits);
            } else {
                register.write(&values[n], exec);
            }
        }
        Ok(())
    }

    fn store<const BYTES: usize>(
        &self,
        piece: &Piece,
        addresses: &Addresses,
        wave: &mut Wave,
        shared: &mut Shared,
    ) -> Result<(), Fault> {
        let data = &wave.registers.vector[vector_index(piece.data)..][..BYTES.div_ceil(4)];
        for lane in lanes_of(addresses.lanes) {
            let mut value = [[0; 4]; MAX_WORDS];
            let mut mask = [[0; 4]; MAX_WORDS];
            for (n, register) in data.iter().enumerate() {
                value[n] = (register.value[lane] >> self.field.at).to_le_bytes();
                mask[n] = (register.unwritten()[lane] >> self.field.at).to_le_bytes();
            }
            let value = &value.as_flattened()[..BYTES];
            let mask = &mask.as_flattened()[..BYTES];
            store_bytes(addresses.of_lane[lane], value, mask, &mut wave.scratch[lane], shared)
                .map_err(|fault| fault.in_lane(lane))?;
        }
        Ok(())
    }
}

/// The fast path for the usual load: whole words, all written, from one allocation in LDS or global memory. For
/// any other load it changes nothing and gives `None`.
#[inline(never)]
fn try_fast_load<const BYTES: usize>(
    data: Reg,
    addresses: &Addresses,
    wave: &mut Wave,
    shared: &Shared,
) -> Option<()> {
    let first = addresses.of_lane[lanes_of(addresses.lanes).next()?];
    if addresses.lanes != wave.registers.exec() || matches!(Flat::of(first), Flat::Scratch(_)) {
        return None;
    }
    let (block, offset) = block(first, &shared.group.lds, shared).ok()?;
    let start = first.wrapping_sub(offset);
    let bytes = block.bytes();
    let masks = block.unwritten_masks().get(..bytes.len())?;
    let last = bytes.len().checked_sub(BYTES)?;
    let mut values = [[0; MAX_LANES]; MAX_WORDS];
    let mut unwritten = 0;
    let mut read = |lane: usize| {
        let at =
            usize::try_from(addresses.of_lane[lane].wrapping_sub(start)).ok().filter(|&at| at <= last)?;
        let words = bytes[at..at + BYTES].as_chunks().0;
        let masks = masks[at..at + BYTES].as_chunks().0;
        for n in 0..BYTES / 4 {
            values[n][lane] = u32::from_le_bytes(words[n]);
            unwritten |= u32::from_le_bytes(masks[n]);
        }
        Some(())
    };
    // Counting through a whole wave is much quicker than finding each lane in a mask.
    match addresses.lanes {
        u64::MAX => {
            for lane in 0..64 {
                read(lane)?;
            }
        }
        0xffff_ffff => {
            for lane in 0..32 {
                read(lane)?;
            }
        }
        lanes => {
            for lane in lanes_of(lanes) {
                read(lane)?;
            }
        }
    }
    if unwritten != 0 {
        return None;
    }
    let registers = &mut wave.registers.vector[vector_index(data)..][..BYTES / 4];
    for (register, plane) in registers.iter_mut().zip(&values) {
        register.write(plane, addresses.lanes);
    }
    Some(())
}

/// The letter and the size in bytes of a part of a mnemonic such as `u16` or `b128`.
pub fn element_type(part: &str) -> Option<(&str, usize)> {
    let (letter, bits) = part.split_at_checked(1).filter(|(letter, _)| ["b", "i", "u"].contains(letter))?;
    Some((letter, bits.parse::<usize>().ok()? / 8))
}

/// Runs an atomic instruction, one lane after another from the lowest up.
fn run_atomic(
    atomic: Atomic,
    inst: &Inst,
    data: Reg,
    addresses: &Addresses,
    wave: &mut Wave,
    shared: &mut Shared,
) -> Result<(), Fault> {
    let words = atomic.bytes as u8 / 4;
    let second = match inst.opcode.info().format {
        _ if atomic.operands == 1 => Operand::None,
        Format::Ds => inst.srcs[2],
        _ => Reg { count: words, ..data.word(words) }.into(),
    };
    for lane in lanes_of(wave.registers.exec()) {
        let operands = [Reg { count: words, ..data }.into(), second]
            .map(|operand| wave.registers.in_lane(operand, lane));
        let mut old = Bits::known(0);
        if addresses.lanes >> lane & 1 == 1 {
            let scratch = &mut wave.scratch[lane];
            old = run_atomic_in_lane(atomic, addresses.of_lane[lane], operands, scratch, shared)
                .map_err(|fault| fault.in_lane(lane))?;
        }
        if let Operand::Reg(result) = inst.defs[0] {
            let registers = &mut wave.registers.vector[vector_index(result)..][..words.into()];
            for (n, register) in registers.iter_mut().enumerate() {
                register.set_lane(lane, old.map(|bits| bits >> (32 * n)));
            }
        }
    }
    Ok(())
}

/// One lane's atomic operation. Returns what memory held before.
fn run_atomic_in_lane(
    atomic: Atomic,
    address: u64,
    [data, second]: [Bits; 2],
    scratch: &mut Block,
    shared: &mut Shared,
) -> Result<Bits, Fault> {
    let mut value = [0; 8];
    let mut mask = [0; 8];
    let (block, offset) = block(address, scratch, shared)?;
    block.load(offset, &mut value[..atomic.bytes], &mut mask[..atomic.bytes])?;
    let old = Bits { value: u64::from_le_bytes(value), unwritten: u64::from_le_bytes(mask) };
    let [new] = evaluate([old, data, second], |inputs| [atomic.apply(inputs)]);
    let value = &new.value.to_le_bytes()[..atomic.bytes];
    let mask = &new.unwritten.to_le_bytes()[..atomic.bytes];
    store_bytes(address, value, mask, scratch, shared)?;
    Ok(old)
}

/// The allocation that a flat address points into, and the offset in it.
pub fn block<'a>(address: u64, scratch: &'a Block, shared: &'a Shared) -> Result<(&'a Block, u64), Fault> {
    match Flat::of(address) {
        Flat::Global(address) => shared.global.block(address),
        Flat::Lds(offset) => Ok((&shared.group.lds, offset.into())),
        Flat::Scratch(offset) => Ok((scratch, offset.into())),
    }
}

/// Stores one lane's bytes. LDS and scratch accept unwritten bits, since spilling a register is not a use of
/// its value. Global memory does not.
#[inline(always)]
pub fn store_bytes(
    address: u64,
    value: &[u8],
    unwritten: &[u8],
    scratch: &mut Block,
    shared: &mut Shared,
) -> Result<(), Fault> {
    let (block, offset) = match Flat::of(address) {
        Flat::Global(_) if shared.defined_stores && unwritten.iter().any(|&mask| mask != 0) => {
            let cure = "find its origin with --trace; if it is only padding, pass --allow-unwritten-stores";
            return Err(
                unwritten::fault(&format!("the value stored at address {address:#x}")).with_cure(cure)
            );
        }
        Flat::Global(address) => shared.global.block_mut(address)?,
        Flat::Lds(offset) => (&mut shared.group.lds, offset.into()),
        Flat::Scratch(offset) => (scratch, offset.into()),
    };
    block.store(offset, value, unwritten)
}
