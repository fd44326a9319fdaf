//! Hazards that one instruction is all by itself.

use wavelift_isa::{Encoding, File, Flags, Hazards, Inst, Opcode, Operand, Unit};

use super::hazard;
use crate::Fault;
use crate::amdgcn::object::descriptor::Descriptor;

pub fn check(inst: &Inst, descriptor: &Descriptor) -> Result<(), Fault> {
    use Opcode::*;
    let target = descriptor.target;
    let info = inst.opcode.info();
    let is_last_granted = |amount: Operand| {
        amount.reg().is_some_and(|reg| {
            reg.file == File::Vector
                && reg.index % 8 == 7
                && u32::from(reg.end()) >= descriptor.vgprs + descriptor.agprs
        })
    };
    let fault = match inst.opcode {
        _ if target.suffers(Hazards::BRANCH_OFFSET_3F) && info.is(Flags::BRANCH) && inst.mods.imm == 0x3f => {
            hazard("branch-offset-3f", "a branch by 0x3f words goes astray", "put `s_nop 0` after it")
        }
        VLshlrevB64 | VLshrrevB64 | VAshrrevI64
            if target.suffers(Hazards::SHIFT64_HIGH_REGISTER) && is_last_granted(inst.srcs[0]) =>
        {
            hazard(
                "shift64-high-register",
                "a 64-bit shift misreads its amount from the wave's last VGPR",
                "copy the amount to another register",
            )
        }
        VCvtF32Fp8 | VCvtF32Bf8
            if target.suffers(Hazards::FP8_NEEDS_SDWA) && inst.encoding != Encoding::Sdwa =>
        {
            hazard("fp8-needs-sdwa", "this conversion works only in its SDWA form", "select byte 0 with SDWA")
        }
        VPkAddF32 | VPkMulF32 | VPkFmaF32
            if target.suffers(Hazards::PACKED_F32_OP_SEL) && inst.mods.op_sel & 3 == 2 =>
        {
            hazard(
                "packed-f32-op-sel",
                "op_sel:[0,1] sometimes gets the low half wrong",
                "exchange the first two sources",
            )
        }
        _ if info.unit == Unit::Control
            && info.name.contains("inst_prefetch")
            && target.suffers(Hazards::BRANCH_OFFSET_3F) =>
        {
            hazard("instruction-prefetch", "s_inst_prefetch can hang this processor", "leave it out")
        }
        _ => return Ok(()),
    };
    Err(fault)
}
