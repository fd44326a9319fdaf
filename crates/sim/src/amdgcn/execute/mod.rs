//! Executes instructions: moves operands between registers, memory and the functions of `semantics`.
//!
//! This is a predecoding interpreter. An instruction is *planned* once, the first time any wave reaches it: its
//! [`Action`] has the mnemonic looked up and every modifier resolved, so that running it only moves and
//! computes.

mod address;
mod control;
mod convert;
mod cross_lane;
mod dpp;
mod hardware_registers;
mod matrix;
mod memory;
mod operands;
mod scalar;
mod texel;
mod vector;
mod vector_plan;
mod wave_memory;

use wavelift_isa::{Inst, Target, Unit};

use self::control::Control;
pub use self::control::DEALLOC_VGPRS;
use self::convert::Conversion;
use self::cross_lane::CrossLane;
use self::matrix::Matrix;
use self::memory::MemoryAccess;
use self::scalar::{Scalar, ScalarLoad};
use self::texel::TexelAccess;
use self::vector::{Computation, Workspace};
use self::wave_memory::WaveAccess;
use super::WaveFault;
use super::mode::Mode;
use super::strict::Visibility;
use super::wave::Wave;
use crate::memory::{Block, Global};

/// What a wave can reach beyond its own state.
pub struct Shared {
    pub target: Target,
    pub global: Global,
    /// The address at which the code object is loaded.
    pub image_base: u64,
    /// What belongs to the current workgroup.
    pub group: GroupState,
    /// Whether global memory refuses unwritten bits.
    pub defined_stores: bool,
    /// What every clock reads: one tick for each instruction of any wave, and those that waves have slept.
    pub clock: u64,
}

/// What the waves of one workgroup share.
pub struct GroupState {
    pub lds: Block,
    pub visibility: Visibility,
    pub waves: u32,
    /// How many of them have signaled the current barrier.
    pub signals: u32,
}

impl GroupState {
    pub fn new(lds_size: u32, waves: u32) -> Self {
        let lds = Block::unwritten("LDS", lds_size as usize);
        Self { lds, visibility: Visibility::default(), waves, signals: 0 }
    }
}

/// Temporary storage for the operands and addresses of one instruction, reused by the next.
pub struct Buffers {
    values: Box<Workspace>,
    addresses: Box<memory::PieceAddresses>,
}

impl Buffers {
    pub fn new() -> Self {
        Self { values: Workspace::new(), addresses: Box::new([address::Addresses::NONE; _]) }
    }
}

/// An instruction, ready to run.
pub enum Action {
    Scalar(Scalar),
    ScalarLoad(ScalarLoad),
    Control(Control),
    /// One or two computations that read all their inputs before either writes.
    Vector(Vec<Computation>),
    Conversion(Conversion),
    CrossLane(CrossLane),
    Matrix(Matrix),
    Memory(MemoryAccess),
    WaveMemory(WaveAccess),
    Texel(TexelAccess),
}

impl Action {
    /// The plan for one instruction or a VOPD pair, if the simulator knows its meaning.
    pub fn plan(insts: &[Inst], target: Target, mode: Mode) -> Option<Self> {
        let inst = insts.first()?;
        if let Some(control) = Control::plan(inst) {
            return Some(Action::Control(control));
        }
        if let Some(movement) = CrossLane::plan(inst) {
            return Some(Action::CrossLane(movement));
        }
        if let Some(conversion) = Conversion::plan(inst, target, mode) {
            return Some(Action::Conversion(conversion));
        }
        if let Some(access) = WaveAccess::plan(inst) {
            return Some(Action::WaveMemory(access));
        }
        if let Some(access) = TexelAccess::plan(inst) {
            return Some(Action::Texel(access));
        }
        match inst.opcode.info().unit {
            Unit::Salu => Scalar::plan(inst, mode).map(Action::Scalar),
            Unit::Smem => ScalarLoad::plan(inst).map(Action::ScalarLoad),
            Unit::Valu | Unit::Trans => {
                let mut parts = Vec::new();
                for inst in insts {
                    parts.extend(Computation::plan(inst, target, mode)?);
                }
                Some(Action::Vector(parts))
            }
            Unit::Matrix => Matrix::plan(inst, target).map(Action::Matrix),
            Unit::Vmem | Unit::Ds | Unit::Flat => MemoryAccess::plan(inst, target).map(Action::Memory),
            Unit::Branch | Unit::Control => None,
        }
    }

    /// Runs `inst`, which is at `address`. The wave's program counter is already past it.
    pub fn run(
        &self,
        inst: &Inst,
        address: u64,
        wave: &mut Wave,
        shared: &mut Shared,
        buffers: &mut Buffers,
    ) -> Result<(), WaveFault> {
        match self {
            Action::Scalar(scalar) => scalar.run(inst, &mut wave.registers),
            Action::ScalarLoad(load) => load.run(inst, wave, shared)?,
            Action::Control(control) => control.run(inst, address, wave, shared)?,
            Action::Vector(parts) => vector::run(parts, wave, &mut buffers.values)?,
            Action::Conversion(conversion) => conversion.run(inst, &mut wave.registers),
            Action::WaveMemory(access) => access.run(inst, address, wave, shared)?,
            Action::Texel(access) => access.run(inst, address, wave, shared)?,
            Action::CrossLane(movement) => movement.run(inst, &mut wave.registers, shared.target),
            Action::Matrix(matrix) => matrix.run(inst, &mut wave.registers)?,
            Action::Memory(access) => access.run(inst, address, wave, shared, &mut buffers.addresses)?,
        }
        Ok(())
    }
}
