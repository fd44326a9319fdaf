//! What the checks need to know about an instruction, worked out once.

use std::ops::{BitOr, BitOrAssign};

use wavelift_isa::{Encoding, File, Flags, Format, Inst, Opcode, Operand, Reg, Select, Unit};

use super::counters::Effect;
use super::{pairs, single};
use crate::Fault;
use crate::amdgcn::object::descriptor::Descriptor;

/// A set of registers of all files.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegSet([u64; Reg::SLOTS / 64]);

impl RegSet {
    pub fn of(regs: impl IntoIterator<Item = Reg>) -> Self {
        let mut set = Self::default();
        for slot in regs.into_iter().filter(|&reg| is_storage(reg)).flat_map(Reg::slots) {
            set.0[slot / 64 % set.0.len()] |= 1 << (slot % 64);
        }
        set
    }

    pub fn meets(&self, other: &RegSet) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }

    /// A bit for each SGPR and for VCC, M0 and EXEC.
    pub fn scalars(&self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }
}

impl BitOrAssign<&RegSet> for RegSet {
    fn bitor_assign(&mut self, other: &RegSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    fn bitor(mut self, other: RegSet) -> RegSet {
        self |= &other;
        self
    }
}

/// SCC has no hazards, and null and the apertures hold nothing.
fn is_storage(reg: Reg) -> bool {
    !reg.has_any_width()
}

pub struct Usage {
    pub address: u64,
    /// The instruction, or the first half of a pair.
    pub inst: Inst,
    pub unit: Unit,
    /// The registers that it names as sources. A vector instruction's implied EXEC is not among them.
    pub reads: Vec<Reg>,
    pub writes: Vec<Reg>,
    pub read_set: RegSet,
    pub write_set: RegSet,
    /// The lane masks that it selects by or carries in.
    pub masks: RegSet,
    /// How many wait states it is worth.
    pub wait_states: u32,
    /// How many passes it takes, if it is an MFMA.
    pub passes: u32,
    pub signals_barrier: bool,
    pub counters: Effect,
    pub hazards: pairs::Roles,
}

/// The fields of `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`.
#[derive(Clone, Copy)]
pub enum Dependency {
    SaSdst = 0x0001,
    VaVcc = 0x0002,
    VmVsrc = 0x001c,
    VaSdst = 0x0e00,
    VaVdst = 0xf000,
}

impl Usage {
    /// Fails if `insts`, one instruction or a pair, is a hazard all by itself.
    pub fn of(insts: &[Inst], address: u64, descriptor: &Descriptor) -> Result<Self, Fault> {
        let inst = insts[0];
        let target = descriptor.target;
        single::check(&inst, descriptor)?;
        if let [x, y] = insts {
            single::check_pair(x, y, descriptor)?;
        }
        let reads: Vec<Reg> = insts.iter().flat_map(true_sources).collect();
        let writes: Vec<Reg> = insts.iter().flat_map(Inst::written).filter(|&reg| reg != Reg::NULL).collect();
        let mask = |inst: &Inst| match inst.opcode.info().name {
            name if name.starts_with("v_cndmask") || name.contains("_co_ci_") && name.starts_with("v_") => {
                inst.srcs[2].reg()
            }
            name if name.starts_with("v_div_fmas") => inst.srcs[3].reg(),
            _ => None,
        };
        let mut usage = Usage {
            address,
            inst,
            unit: inst.opcode.info().unit,
            read_set: RegSet::of(reads.iter().copied()),
            write_set: RegSet::of(writes.iter().copied()),
            reads,
            writes,
            masks: RegSet::of(insts.iter().filter_map(mask)),
            wait_states: 1 + if inst.opcode == Opcode::SNop { u32::from(inst.mods.imm & 15) } else { 0 },
            passes: inst.opcode.info().passes(target),
            signals_barrier: matches!(inst.opcode, Opcode::SBarrier | Opcode::SBarrierSignal),
            counters: Effect::of(&inst, target),
            hazards: pairs::Roles::default(),
        };
        usage.hazards = pairs::Roles::of(&usage, descriptor);
        Ok(usage)
    }

    pub fn is(&self, opcodes: &[Opcode]) -> bool {
        opcodes.contains(&self.inst.opcode)
    }

    /// Whether the mnemonic, as gfx11 spells it, starts with `prefix`.
    pub fn named(&self, prefix: &str) -> bool {
        self.inst.opcode.info().name.starts_with(prefix)
    }

    /// Transcendental and matrix instructions count.
    pub fn is_valu(&self) -> bool {
        matches!(self.unit, Unit::Valu | Unit::Trans | Unit::Matrix)
    }

    /// Any scalar instruction but a memory access, program control included.
    pub fn is_salu(&self) -> bool {
        matches!(self.unit, Unit::Salu | Unit::Branch | Unit::Control)
    }

    pub fn is_vmem(&self) -> bool {
        matches!(self.unit, Unit::Vmem | Unit::Flat)
    }

    pub fn is_vmem_or_lds(&self) -> bool {
        self.is_vmem() || self.unit == Unit::Ds
    }

    pub fn is_dpp(&self) -> bool {
        matches!(self.inst.encoding, Encoding::Dpp | Encoding::E64Dpp)
    }

    pub fn is_store(&self) -> bool {
        self.inst.opcode.info().is(Flags::STORE)
    }

    pub fn is_mfma(&self) -> bool {
        self.passes > 0
    }

    pub fn has_format(&self, format: Format) -> bool {
        self.inst.opcode.info().format == format
    }

    pub fn writes_scalar(&self) -> bool {
        self.write_set.scalars() != 0
    }

    pub fn writes_exec(&self) -> bool {
        self.write_set.scalars() >> Reg::EXEC_LO.index != 0
    }

    pub fn writes_vector(&self) -> bool {
        self.writes.iter().any(|reg| reg.file != File::Scalar)
    }

    /// Whether it writes any register of `operand`.
    pub fn overwrites(&self, operand: Operand) -> bool {
        self.writes.iter().any(|&reg| operand.overlaps(reg))
    }

    /// Whether its result takes only part of a register, and not simply the low end.
    pub fn writes_part(&self) -> bool {
        let mods = &self.inst.mods;
        match self.inst.encoding {
            Encoding::Sdwa => mods.sdwa.dst != Select::Dword && self.writes_vector(),
            _ => self.has_format(Format::Valu) && mods.op_sel & 8 != 0 || self.is(&[Opcode::VFmaMixhiF16]),
        }
    }

    /// Whether it waits until no instruction is behind on `dependency`.
    pub fn drains(&self, dependency: Dependency) -> bool {
        self.inst.opcode == Opcode::SWaitcntDepctr && self.inst.mods.imm & dependency as u16 == 0
    }
}

/// The registers that `inst` reads. A load into half a register does not read the other half.
fn true_sources(inst: &Inst) -> Vec<Reg> {
    let info = inst.opcode.info();
    let is_kept_half =
        |n: usize| info.is(Flags::LOAD) && !info.is(Flags::STORE) && info.tied == Some(n as u8);
    let sources = inst.srcs.iter().enumerate().filter(|&(n, _)| !is_kept_half(n));
    sources.filter_map(|(_, operand)| operand.reg()).collect()
}
