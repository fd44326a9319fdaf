//! Checks the hardware errata that one instruction, or one VOPD pair, triggers all by itself.
//!
//! They depend on nothing that ran before, so each instruction is checked once, when it is decoded.

use wavelift_isa::{Encoding, File, Flags, Hazards, Inst, Opcode, Operand, Unit};

use super::hazard;
use crate::Fault;
use crate::amdgcn::object::descriptor::Descriptor;

pub fn check(inst: &Inst, descriptor: &Descriptor) -> Result<(), Fault> {
    use Opcode::*;
    let info = inst.opcode.info();
    let is_dpp = matches!(inst.encoding, Encoding::Dpp | Encoding::E64Dpp);
    let is_last_granted = |amount: Operand| {
        amount.reg().is_some_and(|reg| {
            reg.file == File::Vector
                && reg.index % 8 == 7
                && u32::from(reg.end()) >= descriptor.vgprs + descriptor.agprs
        })
    };
    let fault = match inst.opcode {
        _ if descriptor.checks(Hazards::BRANCH_OFFSET_3F)
            && info.is(Flags::BRANCH)
            && inst.mods.imm == 0x3f =>
        {
            hazard("branch-offset-3f", "a branch by 0x3f words goes astray", "put `s_nop 0` after it")
        }
        VLshlrevB64 | VLshrrevB64 | VAshrrevI64
            if descriptor.checks(Hazards::SHIFT64_HIGH_REGISTER) && is_last_granted(inst.srcs[0]) =>
        {
            hazard(
                "shift64-high-register",
                "a 64-bit shift misreads its amount from the wave's last VGPR",
                "copy the amount to another register",
            )
        }
        VCvtF32Fp8 | VCvtF32Bf8
            if descriptor.checks(Hazards::FP8_NEEDS_SDWA) && inst.encoding != Encoding::Sdwa =>
        {
            hazard("fp8-needs-sdwa", "this conversion works only in its SDWA form", "select byte 0 with SDWA")
        }
        VPkAddF32 | VPkMulF32
            if descriptor.checks(Hazards::PACKED_F32_OP_SEL) && inst.mods.op_sel & 3 == 2 =>
        {
            hazard(
                "packed-f32-op-sel",
                "op_sel:[0,1] sometimes gets the low half wrong",
                "exchange the sources",
            )
        }
        VPkFmaF32 if descriptor.checks(Hazards::PACKED_F32_OP_SEL) && inst.mods.op_sel >> 1 & 3 != 0 => {
            hazard(
                "packed-f32-op-sel",
                "op_sel on the second or third source sometimes gets the low half wrong",
                "exchange the factors, or use two plain FMAs",
            )
        }
        _ if is_dpp && descriptor.checks(reversed_dpp_hazard(inst.opcode)) => hazard(
            "dpp-reversed",
            "DPP shuffles the second source of this opcode, and not the first",
            "do the DPP in a move of its own",
        ),
        _ if info.unit == Unit::Control
            && info.name.contains("inst_prefetch")
            && descriptor.checks(Hazards::BRANCH_OFFSET_3F) =>
        {
            hazard("instruction-prefetch", "s_inst_prefetch can hang this processor", "leave it out")
        }
        _ => return Ok(()),
    };
    Err(fault)
}

/// The erratum, if any, by which DPP applies to the wrong source of `opcode`.
fn reversed_dpp_hazard(opcode: Opcode) -> Hazards {
    use Opcode::*;
    match opcode {
        VSubrevNcU32 | VSubrevCoU32 | VSubrevCoCiU32 | VSubrevNcU16 => Hazards::DPP_REVERSED_SUBTRACTION,
        VLshlrevB32 | VLshrrevB32 | VAshrrevI32 | VLshlrevB16 | VLshrrevB16 | VAshrrevI16 => {
            Hazards::DPP_REVERSED_SHIFT
        }
        _ => Hazards::empty(),
    }
}

/// Checks the two halves of a VOPD pair against each other.
pub fn check_pair(x: &Inst, y: &Inst, descriptor: &Descriptor) -> Result<(), Fault> {
    let same_parity = |slot: usize| match (x.srcs[slot], y.srcs[slot]) {
        (Operand::Reg(a), Operand::Reg(b)) => {
            a.file == File::Vector && b.file == File::Vector && a.index % 2 == b.index % 2
        }
        _ => false,
    };
    if descriptor.checks(Hazards::VOPD_PARITY) && (same_parity(0) || same_parity(1)) {
        return Err(hazard(
            "vopd-parity",
            "both halves read even VGPRs, or both odd ones, in one source slot, so one may read a stale value",
            "exchange the sources of one half, choose other registers, or do not pair them",
        ));
    }
    if descriptor.checks(Hazards::VOPD_WRITE_AFTER_READ) && x.written().any(|result| y.reads(result)) {
        return Err(hazard(
            "vopd-write-after-read",
            "the first half overwrites a source of the second",
            "exchange the halves, or do not pair them",
        ));
    }
    Ok(())
}
