//! `s_getreg` and `s_setreg`: the registers that describe a wave and where it runs.
//!
//! The simulated GPU has one compute unit with one SIMD, and a wave's slot there is its number in its workgroup.

use wavelift_isa::InstructionSet::{self, *};
use wavelift_isa::{Generation, Inst, Reg, Target};

use super::Shared;
use super::control::not_simulated;
use crate::Fault;
use crate::amdgcn::mode::Mode;
use crate::amdgcn::wave::Wave;
use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::unwritten::Bits;

#[derive(Clone, Copy)]
enum Register {
    Mode,
    Apertures,
    /// The wave's slot, below the numbers of its SIMD, compute unit and shader engine.
    Slot,
    /// The number of its queue, or of its chiplet.
    Zero,
    /// This word of the base of flat scratch.
    FlatScratch(u8),
    /// So many bits of the clock, from this one on.
    Clock {
        from: u32,
        bits: u32,
    },
}

/// Each register's number, the first and the last instruction set that have it there, and its meaning.
const REGISTERS: [(u16, InstructionSet, InstructionSet, Register); 11] = [
    (1, Gfx900, Gfx1200, Register::Mode),
    (4, Gfx900, Gfx950, Register::Slot),
    (15, Gfx900, Gfx1150, Register::Apertures),
    (20, Gfx94x, Gfx950, Register::Zero),
    (20, Gfx1010, Gfx1030, Register::FlatScratch(0)),
    (21, Gfx1010, Gfx1030, Register::FlatScratch(1)),
    (23, Gfx1010, Gfx1200, Register::Slot),
    (24, Gfx1010, Gfx1200, Register::Zero),
    (29, Gfx1030, Gfx1150, Register::Clock { from: 0, bits: 20 }),
    (29, Gfx1200, Gfx1200, Register::Clock { from: 0, bits: 32 }),
    (30, Gfx1200, Gfx1200, Register::Clock { from: 32, bits: 28 }),
];

/// The register, first bit and mask of bits that the field of `inst` selects.
fn selection(inst: &Inst, target: Target) -> Result<(Register, u32, u32), Fault> {
    let imm = inst.mods.imm;
    let mut rows =
        REGISTERS.iter().filter(|(_, first, last, _)| (*first..=*last).contains(&target.instruction_set));
    let &(.., register) =
        rows.find(|row| row.0 == imm & 63).ok_or_else(|| not_simulated("this hardware register"))?;
    let at = u32::from(imm >> 6 & 31);
    let width = u32::from(imm >> 11) + 1;
    Ok((register, at, u32::MAX >> (32 - width) << at))
}

/// The bits of [`Mode`] that `target` has in its register.
fn mode_bits(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx12 { !Mode::CLAMP_AND_IEEE } else { u32::MAX }
}

pub fn get(inst: &Inst, wave: &mut Wave, shared: &Shared) -> Result<(), Fault> {
    let target = shared.target;
    let (register, at, mask) = selection(inst, target)?;
    let contents = match register {
        Register::Mode => Bits::known((wave.mode.0 & mode_bits(target)).into()),
        Register::Apertures => Bits::known((LDS_APERTURE & !0xffff | SCRATCH_APERTURE >> 16).into()),
        Register::Slot => Bits::known(wave.number.into()),
        Register::Zero => Bits::known(0),
        Register::FlatScratch(word) => wave.registers.scalar(flat_scratch(word, target)),
        Register::Clock { from, bits } => Bits::known(shared.clock >> from & ((1 << bits) - 1)),
    };
    wave.registers.set_scalar(inst.defs[0], contents.map(|bits| (bits & u64::from(mask)) >> at));
    Ok(())
}

pub fn set(inst: &Inst, wave: &mut Wave, target: Target) -> Result<(), Fault> {
    let (register, at, mask) = selection(inst, target)?;
    let bits = wave.registers.uniform(inst.srcs[0]).map(|bits| bits << at & u64::from(mask));
    match register {
        Register::Mode => {
            let mask = mask & mode_bits(target);
            let bits = bits.require("the mode")? as u32 & mask;
            if bits & !Mode::SIMULATED != 0 {
                return Err(not_simulated("a bit of MODE that does not round, flush or saturate"));
            }
            wave.mode.0 = wave.mode.0 & !mask | bits;
        }
        Register::FlatScratch(word) if mask == u32::MAX => {
            wave.registers.set_scalar(flat_scratch(word, target), bits)
        }
        _ => return Err(not_simulated("writing this hardware register")),
    }
    Ok(())
}

fn flat_scratch(word: u8, target: Target) -> Reg {
    Wave::flat_scratch(target).word(word)
}
