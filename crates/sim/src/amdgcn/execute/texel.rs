//! Runs the memory instructions that convert texels: `buffer_*_format_*`, and the image instructions.
//!
//! [`crate::texture`] knows the descriptors. A texel is held here as four exact values, whatever its format.

use wavelift_isa::{Flags, Format, Generation, ImageControl, Inst, Opcode, Operand, Reg};

use super::Shared;
use super::address::{self, Addresses, Buffer};
use super::control::not_simulated;
use super::memory::store_bytes;
use crate::amdgcn::WaveFault;
use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::wave::Wave;
use crate::mask::lanes_of;
use crate::texture::format::TexelFormat;
use crate::texture::image::{Image, Swizzle};
use crate::texture::sampler::{Sampler, Tap};
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// One of those instructions.
#[derive(Clone, Copy)]
pub struct TexelAccess {
    /// The channels that it moves, which take consecutive places in its registers.
    channel_mask: u8,
    /// The width of such a place.
    register_bits: u32,
}

/// Red, green, blue and alpha.
#[derive(Clone, Copy, Default)]
struct Texel {
    channels: [f64; 4],
    is_unwritten: bool,
}

/// How texels lie in memory.
#[derive(Clone, Copy)]
struct Storage {
    format: TexelFormat,
    swizzle: Swizzle,
}

impl TexelAccess {
    pub fn plan(inst: &Inst) -> Option<Self> {
        let info = inst.opcode.info();
        let (channel_mask, is_d16) = if info.format == Format::Image {
            let control = ImageControl::unpack(inst.mods.imm);
            (if inst.opcode == Opcode::ImageGather4Lz { 0b1111 } else { control.dmask }, control.d16)
        } else {
            let (_, channels) = info.name.split_once("_format_")?;
            ((1 << channels.len()) - 1, info.name.contains("_d16_"))
        };
        Some(Self { channel_mask, register_bits: if is_d16 { 16 } else { 32 } })
    }

    /// Runs `inst`, which is at address `at`.
    pub fn run(self, inst: &Inst, at: u64, wave: &mut Wave, shared: &mut Shared) -> Result<(), WaveFault> {
        if wave.registers.exec() == 0 {
            return Ok(());
        }
        let generation = shared.target.generation();
        let mut addresses = Addresses::NONE;
        if inst.opcode.info().format == Format::Buffer {
            let flags = Buffer::read(inst.srcs[2], &wave.registers, shared.target)?.flags;
            let format = TexelFormat::of_buffer(flags, generation)
                .ok_or_else(|| not_simulated("this buffer's format"))?;
            address::compute(inst, inst.mods.offset, format.bytes(), wave, shared.target, &mut addresses)?;
            return self.transfer(
                inst,
                at,
                Storage { format, swizzle: Swizzle::of(flags) },
                &addresses,
                wave,
                shared,
            );
        }

        let image = read_image(inst, &wave.registers, generation)?;
        let storage = Storage { format: image.format, swizzle: image.swizzle };
        for lane in lanes_of(wave.registers.exec()) {
            let words =
                address_words(inst, &image, lane, &wave.registers).map_err(|fault| fault.in_lane(lane))?;
            if inst.opcode == Opcode::ImageGetResinfo {
                self.write(inst, lane, size_of(&image, words[0]), TexelFormat::WORDS, &mut wave.registers);
            } else if inst.opcode.info().is(Flags::SAMPLER) {
                let texel = sample(inst, &image, &words, &wave.registers, shared)
                    .map_err(|fault| fault.in_lane(lane))?;
                self.write(inst, lane, texel, image.format, &mut wave.registers);
            } else {
                let (coordinates, level) = words.split_at(image.dim.coordinates().into());
                let address = image
                    .address(image.position(coordinates))
                    .filter(|_| level.iter().all(|&level| level == 0));
                addresses.of_lane[lane] = address.unwrap_or(0);
                addresses.lanes |= u64::from(address.is_some()) << lane;
            }
        }
        if inst.opcode == Opcode::ImageGetResinfo || inst.opcode.info().is(Flags::SAMPLER) {
            return Ok(());
        }
        self.transfer(inst, at, storage, &addresses, wave, shared)
    }

    /// Loads or stores one texel for each lane. A lane without an address loads zeros, and stores nothing.
    fn transfer(
        self,
        inst: &Inst,
        at: u64,
        storage: Storage,
        addresses: &Addresses,
        wave: &mut Wave,
        shared: &mut Shared,
    ) -> Result<(), WaveFault> {
        let bytes = storage.format.bytes();
        if inst.opcode.info().is(Flags::STORE) {
            if !storage.swizzle.keeps_order(storage.format.channels) {
                return Err(not_simulated("a store whose descriptor reorders the channels").into());
            }
            for (lane, address) in addresses.each() {
                self.store(inst, lane, address, storage.format, wave, shared)
                    .map_err(|fault| fault.in_lane(lane))?;
            }
            let stored = addresses.each().map(|(_, address)| address);
            shared.group.visibility.note_store(stored, bytes, at, inst, wave, shared.target);
            return Ok(());
        }
        shared.group.visibility.check_load(addresses.each(), bytes, wave, shared.target)?;
        for lane in lanes_of(wave.registers.exec()) {
            let address = Some(addresses.of_lane[lane]).filter(|_| addresses.lanes >> lane & 1 == 1);
            let texel = load(address, storage, shared).map_err(|fault| fault.in_lane(lane))?;
            self.write(inst, lane, texel, storage.format, &mut wave.registers);
        }
        Ok(())
    }

    /// Each channel that is moved, with its first bit in the registers.
    fn places(self) -> impl Iterator<Item = (usize, usize)> {
        lanes_of(self.channel_mask.into()).zip((0..).step_by(self.register_bits as usize))
    }

    fn write(self, inst: &Inst, lane: usize, texel: Texel, format: TexelFormat, registers: &mut Registers) {
        let Operand::Reg(result) = inst.defs[0] else { return };
        let unwritten = if texel.is_unwritten { u64::MAX } else { 0 };
        for (channel, at) in self.places() {
            let value = format.in_registers(self.register_bits).encode(texel.channels[channel]).into();
            registers.set_field(result, lane, at, self.register_bits, Bits { value, unwritten });
        }
    }

    /// The whole texel is written, with zeros for the channels that the instruction leaves out.
    fn store(
        self,
        inst: &Inst,
        lane: usize,
        address: u64,
        format: TexelFormat,
        wave: &mut Wave,
        shared: &mut Shared,
    ) -> Result<(), Fault> {
        let size = format.bits as usize / 8;
        let mut value = [0; 16];
        let mut unwritten = [0; 16];
        for (channel, at) in self.places().filter(|&(channel, _)| channel < format.channels) {
            let bits = wave.registers.field(inst.srcs[1], lane, at, self.register_bits);
            let encoded = format.encode(format.in_registers(self.register_bits).decode(bits.value as u32));
            value[channel * size..][..size].copy_from_slice(&encoded.to_le_bytes()[..size]);
            unwritten[channel * size..][..size].fill(if bits.unwritten == 0 { 0 } else { 0xff });
        }
        let bytes = format.bytes();
        store_bytes(address, &value[..bytes], &unwritten[..bytes], &mut wave.scratch[lane], shared)
    }
}

fn load(address: Option<u64>, Storage { format, swizzle }: Storage, shared: &Shared) -> Result<Texel, Fault> {
    let mut value = [0; 16];
    let mut unwritten = [0; 16];
    if let Some(address) = address {
        let (block, offset) = shared.global.block(address)?;
        block.load(offset, &mut value[..format.bytes()], &mut unwritten[..format.bytes()])?;
    }
    let bits = u128::from_le_bytes(value);
    let channels = std::array::from_fn(|n| format.decode((bits >> (n as u32 * format.bits)) as u32));
    Ok(Texel { channels: swizzle.apply(channels), is_unwritten: unwritten != [0; 16] })
}

/// The words of a descriptor.
fn descriptor<const N: usize>(operand: Operand, registers: &Registers) -> Result<[u32; N], Fault> {
    let mut words = [0; N];
    for (n, word) in (0..).zip(&mut words) {
        let part = operand.reg().map_or(Operand::None, |reg| reg.word(n).into());
        *word = registers.uniform(part).require("the descriptor")? as u32;
    }
    Ok(words)
}

fn read_image(inst: &Inst, registers: &Registers, generation: Generation) -> Result<Image, Fault> {
    let image = Image::unpack(descriptor(inst.srcs[2], registers)?, generation);
    let image =
        image.ok_or_else(|| not_simulated("an image with this format, tiling, shape or number of levels"))?;
    let named = ImageControl::unpack(inst.mods.imm).dim;
    let agrees = if generation == Generation::Gfx9 {
        named.is_layered() == image.dim.is_layered()
    } else {
        named == image.dim
    };
    if !agrees && inst.opcode != Opcode::ImageGetResinfo {
        return Err(Fault::new(Rule::IllegalOperands, "the instruction is for an image of another shape"));
    }
    Ok(image)
}

/// The words of one lane's address. On gfx9 it is the image that says how many there are.
fn address_words(inst: &Inst, image: &Image, lane: usize, registers: &Registers) -> Result<Vec<u32>, Fault> {
    let count = ImageControl { dim: image.dim, ..ImageControl::default() }.address_words(inst.opcode);
    let mut regs: Vec<Reg> = inst.image_address().collect();
    while let Some(last) = regs.last().filter(|_| regs.len() < count.into()) {
        regs.push(last.word(1));
    }
    let word = |&reg: &Reg| match registers.vector.get(vector_index(reg)) {
        Some(register) => Ok(register.lane(lane).require("the address")? as u32),
        None => Err(Fault::new(Rule::RegisterCount, "the address of the image runs past the last VGPR")),
    };
    regs.iter().take(count.into()).map(word).collect()
}

/// What `image_get_resinfo` gives for a `level`: the sizes, and the number of levels.
fn size_of(image: &Image, level: u32) -> Texel {
    let [width, height, depth] = image.size.map(|extent| if level == 0 { extent.into() } else { 0.0 });
    Texel { channels: [width, height, depth, 1.0], is_unwritten: false }
}

/// With one level and one filter, neither a level nor gradients change a sample.
fn sample(
    inst: &Inst,
    image: &Image,
    words: &[u32],
    registers: &Registers,
    shared: &Shared,
) -> Result<Texel, Fault> {
    let control = ImageControl::unpack(inst.mods.imm);
    let is_gather = inst.opcode == Opcode::ImageGather4Lz;
    let mut sampler =
        Sampler::unpack(descriptor(inst.srcs[1], registers)?).ok_or_else(|| not_simulated("this sampler"))?;
    sampler.is_normalized &= !control.unnormalised;
    sampler.is_linear = is_gather || sampler.is_linear && !image.format.is_integer();

    let axes = usize::from(image.dim.axes());
    let gradients = if inst.opcode == Opcode::ImageSampleD { 2 * axes } else { 0 };
    let coordinates = image.position(&words[gradients..][..image.dim.coordinates().into()]);
    let taps: [[Tap; 2]; 3] = std::array::from_fn(|axis| {
        let coordinate = f64::from(f32::from_bits(coordinates[axis]));
        let layer = (libm::rint(coordinate) as u32).min(image.size[axis] - 1);
        if axis < axes {
            sampler.taps(axis, coordinate, image.size[axis])
        } else {
            [(Some(layer), 1.0), (None, 0.0)]
        }
    });
    // The bits of `corner` choose a tap along each axis.
    let texel_at = |corner: usize| {
        let [x, y, z] = std::array::from_fn(|axis| taps[axis][corner >> axis & 1].0);
        let address = x.zip(y).zip(z).and_then(|((x, y), z)| image.address([x, y, z]));
        load(address, Storage { format: image.format, swizzle: image.swizzle }, shared)
    };
    // Adding to -0 keeps the sign of a zero.
    let mut result = Texel { channels: [-0.0; 4], is_unwritten: false };
    if is_gather {
        for (place, corner) in [0b10, 0b11, 0b01, 0b00].into_iter().enumerate() {
            let texel = texel_at(corner)?;
            result.channels[place] = texel.channels[control.dmask.trailing_zeros() as usize % 4];
            result.is_unwritten |= texel.is_unwritten;
        }
        return Ok(result);
    }
    for corner in 0..8 {
        let share: f64 = (0..3).map(|axis| taps[axis][corner >> axis & 1].1).product();
        if share != 0.0 {
            let texel = texel_at(corner)?;
            result.channels = std::array::from_fn(|n| result.channels[n] + share * texel.channels[n]);
            result.is_unwritten |= texel.is_unwritten;
        }
    }
    Ok(result)
}
