//! What the checks need to know about an instruction: the registers that it reads and writes, its unit, and its
//! part in each rule. It is worked out once, when the instruction is decoded.

use wavelift_isa::{Encoding, File, Flags, Format, Inst, Opcode, Operand, Reg, Select, Unit};

use super::counters::Effect;
use super::reg_set::RegSet;
use super::{pairs, single};
use crate::Fault;
use crate::amdgcn::object::descriptor::Descriptor;

/// One instruction or VOPD pair, as the checks see it.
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
    /// The scalar ALU's writes of SGPRs.
    SaSdst = 0x0001,
    /// The vector ALU's writes of VCC.
    VaVcc = 0x0002,
    /// Vector memory instructions that have yet to read their sources.
    VmVsrc = 0x001c,
    /// The vector ALU's writes of SGPRs.
    VaSdst = 0x0e00,
    /// The vector ALU's writes of VGPRs.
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
        let idle_states = if inst.opcode == Opcode::SNop { u32::from(inst.mods.imm & 15) } else { 0 };
        let mut usage = Usage {
            address,
            inst,
            unit: inst.opcode.info().unit,
            read_set: RegSet::of(reads.iter().copied()),
            write_set: RegSet::of(writes.iter().copied()),
            reads,
            writes,
            masks: RegSet::of(insts.iter().filter_map(mask_source)),
            wait_states: 1 + idle_states,
            passes: inst.passes(target),
            signals_barrier: matches!(
                inst.opcode,
                Opcode::SBarrier | Opcode::SBarrierSignal | Opcode::SBarrierSignalIsfirst
            ),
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
            _ if self.inst.opcode.info().is(Flags::BYTE_RESULT) => mods.op_sel >> 2 != 0,
            _ => self.has_format(Format::Valu) && mods.op_sel & 8 != 0 || self.is(&[Opcode::VFmaMixhiF16]),
        }
    }

    /// For a load into half a register, whether that is the high half.
    pub fn loaded_half(&self) -> Option<bool> {
        let info = self.inst.opcode.info();
        (info.is(Flags::LOAD) && info.tied.is_some()).then(|| info.name.contains("_hi"))
    }

    /// Whether it waits until the count of `dependency` is zero.
    pub fn drains(&self, dependency: Dependency) -> bool {
        self.inst.opcode == Opcode::SWaitcntDepctr && self.inst.mods.imm & dependency as u16 == 0
    }
}

/// The lane mask that `inst` selects by or carries in, if it has one.
fn mask_source(inst: &Inst) -> Option<Reg> {
    let name = inst.opcode.info().name;
    let has_carry_in = name.starts_with("v_") && name.contains("_co_ci_");
    if has_carry_in || name.starts_with("v_cndmask") {
        inst.srcs[2].reg()
    } else if name.starts_with("v_div_fmas") {
        inst.srcs[3].reg()
    } else {
        None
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
