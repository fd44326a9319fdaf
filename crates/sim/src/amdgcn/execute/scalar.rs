//! Runs the instructions that act once for a whole wave: those of the scalar ALU (SALU), and scalar loads
//! (SMEM).

use wavelift_isa::{Flags, Inst, Operand, Reg};

use super::Shared;
use super::address::Buffer;
use crate::amdgcn::WaveFault;
use crate::amdgcn::mode::Mode;
use crate::amdgcn::registers::Registers;
use crate::amdgcn::semantics::scalar::{self, ScalarOperation};
use crate::amdgcn::wave::Wave;
use crate::unwritten::{Bits, evaluate};
use crate::{Fault, Rule};

/// An instruction of the scalar ALU.
pub enum Scalar {
    Plain(ScalarOperation),
    /// Combines a source with EXEC into EXEC, and also gives the old EXEC or the new.
    Exec {
        function: fn(u64, u64) -> u64,
        gives_old: bool,
    },
}

impl Scalar {
    pub fn plan(inst: &Inst, mode: Mode) -> Option<Self> {
        let name = inst.opcode.info().name.strip_prefix("s_")?;
        if let Some((stem, _)) = name.split_once("_saveexec") {
            Some(Scalar::Exec { function: scalar::logic(stem)?, gives_old: true })
        } else if let Some((stem, _)) = name.split_once("_wrexec") {
            Some(Scalar::Exec { function: scalar::logic(stem)?, gives_old: false })
        } else {
            scalar::operation(name, mode).map(Scalar::Plain)
        }
    }

    pub fn run(&self, inst: &Inst, registers: &mut Registers) {
        let a = registers.uniform(inst.srcs[0]);
        let b = registers.uniform(inst.srcs[1]);
        let c = registers.uniform(inst.srcs[2]);
        match self {
            Scalar::Plain(operation) => {
                let scc = registers.scalar(Reg::SCC);
                let (value, new_scc) = (operation.run)([a.value, b.value, c.value], scc.value & 1 == 1);
                let mut result = Bits::known(value);
                let mut flag = Bits::known(new_scc.unwrap_or(false).into());
                if a.unwritten | b.unwritten | c.unwritten | scc.unwritten != 0 {
                    [result, flag] = evaluate([a, b, c, scc], |[a, b, c, scc]| {
                        let (value, new_scc) = (operation.run)([a, b, c], scc & 1 == 1);
                        [value, new_scc.unwrap_or(false).into()]
                    });
                    let compared = (a.unwritten | b.unwritten) << (64 - operation.kind.bits());
                    if operation.is_comparison && compared != 0 {
                        flag.unwritten |= 1;
                    }
                }
                registers.set_scalar(inst.defs[0], result);
                if new_scc.is_some() {
                    registers.set_scalar(Reg::SCC, flag);
                }
            }
            Scalar::Exec { function, gives_old } => {
                let width = inst.defs[1].reg().map_or(2, |exec| exec.count);
                let [exec, any] = evaluate([a, b], |[a, old]| {
                    let exec = function(a, old) & u64::MAX >> (64 - 32 * width);
                    [exec, (exec != 0).into()]
                });
                registers.set_scalar(inst.defs[0], if *gives_old { b } else { exec });
                registers.set_scalar(inst.defs[1], exec);
                registers.set_scalar(Reg::SCC, any);
            }
        }
    }
}

/// An `s_load` or `s_buffer_load`.
pub struct ScalarLoad {
    bytes: usize,
    signed: bool,
    from_buffer: bool,
}

impl ScalarLoad {
    pub fn plan(inst: &Inst) -> Option<Self> {
        let info = inst.opcode.info();
        if !info.is(Flags::LOAD) {
            return None;
        }
        let suffix = info.name.rsplit('_').next()?;
        let bytes = suffix.get(1..)?.parse::<usize>().ok()? / 8;
        Some(Self { bytes, signed: suffix.starts_with('i'), from_buffer: info.name.starts_with("s_buffer") })
    }

    pub fn run(&self, inst: &Inst, wave: &mut Wave, shared: &Shared) -> Result<(), WaveFault> {
        let registers = &mut wave.registers;
        let offset = registers.uniform(inst.srcs[1]).require("the offset")? as u32;
        let offset = i64::from(offset) + i64::from(inst.mods.offset);
        let (base, in_range) = if self.from_buffer {
            let buffer = Buffer::read(inst.srcs[0], registers, shared.target)?;
            let to_end = buffer.size().saturating_sub(offset as u64);
            (buffer.base, to_end.min(self.bytes as u64) as usize)
        } else {
            (registers.uniform(inst.srcs[0]).require("the address")?, self.bytes)
        };
        let address = base.wrapping_add_signed(offset);
        if !address.is_multiple_of(self.bytes.min(4) as u64) {
            let message = format!("a scalar load would drop the low bits of address {address:#x}");
            return Err(Fault::new(Rule::Misaligned, message).with_cure("use a vector load").into());
        }

        let mut value = [0; 64];
        let mut unwritten = [0; 64];
        if in_range > 0 {
            let (block, offset) = shared.global.block(address)?;
            block.load(offset, &mut value[..in_range], &mut unwritten[..in_range])?;
            shared.group.visibility.check_scalar_load(address, in_range, wave.number)?;
        }
        let Operand::Reg(result) = inst.defs[0] else { return Ok(()) };
        let unused = if self.signed { 32 - 8 * self.bytes } else { 0 };
        for word in 0..result.count {
            let read = |bytes: &[u8; 64]| {
                let bits = i32::from_le_bytes(bytes.as_chunks().0[usize::from(word)]);
                (bits << unused >> unused) as u64
            };
            registers
                .set_scalar(result.word(word), Bits { value: read(&value), unwritten: read(&unwritten) });
        }
        Ok(())
    }
}
