//! LLVM's names for the values in the fields of control instructions. The printer writes numbers for them.

use std::ops::RangeInclusive;

use crate::processor::InstructionSet::{self, *};
use crate::target::Target;
use crate::wait::Dependences;

/// A name, its number, and the instruction sets in which it has that number.
pub(super) type Symbol = (&'static str, u16, RangeInclusive<InstructionSet>);

/// The number that `name` stands for on `target`.
pub(super) fn find(symbols: &[Symbol], name: &str, target: Target) -> Option<u16> {
    let row =
        symbols.iter().find(|(known, _, sets)| *known == name && sets.contains(&target.instruction_set));
    row.map(|&(_, number, _)| number)
}

/// The fields of `s_waitcnt_depctr`, with their bits.
pub(super) const DEPENDENCE_COUNTERS: [(&str, u16); 7] = [
    ("depctr_sa_sdst", Dependences::SA_SDST.bits()),
    ("depctr_va_vcc", Dependences::VA_VCC.bits()),
    ("depctr_vm_vsrc", Dependences::VM_VSRC.bits()),
    ("depctr_hold_cnt", 1 << 7),
    ("depctr_va_ssrc", 1 << 8),
    ("depctr_va_sdst", Dependences::VA_SDST.bits()),
    ("depctr_va_vdst", Dependences::VA_VDST.bits()),
];

/// What `s_delay_alu` can wait for, in the order of their numbers.
pub(super) const DELAYS: [&str; 12] = [
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];

/// How far after the first its second dependence applies, likewise.
pub(super) const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// What `s_getreg` and `s_setreg` reach.
pub(super) const HARDWARE_REGISTERS: &[Symbol] = &[
    ("HW_REG_MODE", 1, Gfx900..=Gfx1200),
    ("HW_REG_STATUS", 2, Gfx900..=Gfx1200),
    ("HW_REG_TRAPSTS", 3, Gfx900..=Gfx1150),
    ("HW_REG_HW_ID", 4, Gfx900..=Gfx950),
    ("HW_REG_GPR_ALLOC", 5, Gfx900..=Gfx1200),
    ("HW_REG_LDS_ALLOC", 6, Gfx900..=Gfx1200),
    ("HW_REG_IB_STS", 7, Gfx900..=Gfx1200),
    ("HW_REG_SH_MEM_BASES", 15, Gfx900..=Gfx1150),
    ("HW_REG_TBA_LO", 16, Gfx900..=Gfx1030),
    ("HW_REG_TBA_HI", 17, Gfx900..=Gfx1030),
    ("HW_REG_TMA_LO", 18, Gfx900..=Gfx1030),
    ("HW_REG_TMA_HI", 19, Gfx900..=Gfx1030),
    ("HW_REG_XCC_ID", 20, Gfx94x..=Gfx950),
    ("HW_REG_SQ_PERF_SNAPSHOT_DATA", 21, Gfx94x..=Gfx950),
    ("HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, Gfx94x..=Gfx950),
    ("HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, Gfx94x..=Gfx950),
    ("HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, Gfx94x..=Gfx950),
    ("HW_REG_FLAT_SCR_LO", 20, Gfx1010..=Gfx1200),
    ("HW_REG_FLAT_SCR_HI", 21, Gfx1010..=Gfx1200),
    ("HW_REG_XNACK_MASK", 22, Gfx1010..=Gfx1011),
    ("HW_REG_HW_ID1", 23, Gfx1010..=Gfx1200),
    ("HW_REG_HW_ID2", 24, Gfx1010..=Gfx1200),
    ("HW_REG_POPS_PACKER", 25, Gfx1010..=Gfx1030),
    ("HW_REG_SHADER_CYCLES", 29, Gfx1030..=Gfx1150),
    ("HW_REG_PERF_SNAPSHOT_PC_LO", 18, Gfx1100..=Gfx1150),
    ("HW_REG_PERF_SNAPSHOT_PC_HI", 19, Gfx1100..=Gfx1150),
    ("HW_REG_PERF_SNAPSHOT_DATA", 27, Gfx1100..=Gfx1150),
    ("HW_REG_WAVE_MODE", 1, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_STATUS", 2, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_STATE_PRIV", 4, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_GPR_ALLOC", 5, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_LDS_ALLOC", 6, Gfx1200..=Gfx1200),
    ("HW_REG_PERF_SNAPSHOT_DATA", 10, Gfx1200..=Gfx1200),
    ("HW_REG_PERF_SNAPSHOT_PC_LO", 11, Gfx1200..=Gfx1200),
    ("HW_REG_PERF_SNAPSHOT_PC_HI", 12, Gfx1200..=Gfx1200),
    ("HW_REG_PERF_SNAPSHOT_DATA1", 15, Gfx1200..=Gfx1200),
    ("HW_REG_PERF_SNAPSHOT_DATA2", 16, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_EXCP_FLAG_PRIV", 17, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_EXCP_FLAG_USER", 18, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_TRAP_CTRL", 19, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_SCRATCH_BASE_LO", 20, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_SCRATCH_BASE_HI", 21, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_HW_ID1", 23, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_HW_ID2", 24, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_SCHED_MODE", 26, Gfx1200..=Gfx1200),
    ("HW_REG_SHADER_CYCLES_LO", 29, Gfx1200..=Gfx1200),
    ("HW_REG_SHADER_CYCLES_HI", 30, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_DVGPR_ALLOC_LO", 31, Gfx1200..=Gfx1200),
    ("HW_REG_WAVE_DVGPR_ALLOC_HI", 32, Gfx1200..=Gfx1200),
];

/// What `s_sendmsg` sends.
pub(super) const MESSAGES: &[Symbol] = &[
    ("MSG_INTERRUPT", 1, Gfx900..=Gfx1200),
    ("MSG_GS", 2, Gfx900..=Gfx1030),
    ("MSG_GS_DONE", 3, Gfx900..=Gfx1030),
    ("MSG_SAVEWAVE", 4, Gfx900..=Gfx1030),
    ("MSG_STALL_WAVE_GEN", 5, Gfx900..=Gfx1150),
    ("MSG_HALT_WAVES", 6, Gfx900..=Gfx1150),
    ("MSG_ORDERED_PS_DONE", 7, Gfx900..=Gfx1030),
    ("MSG_EARLY_PRIM_DEALLOC", 8, Gfx900..=Gfx1030),
    ("MSG_GS_ALLOC_REQ", 9, Gfx900..=Gfx1200),
    ("MSG_GET_DOORBELL", 10, Gfx900..=Gfx1030),
    ("MSG_GET_DDID", 11, Gfx1010..=Gfx1030),
    ("MSG_SYSMSG", 15, Gfx900..=Gfx1200),
    ("MSG_HS_TESSFACTOR", 2, Gfx1100..=Gfx1200),
    ("MSG_DEALLOC_VGPRS", 3, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_DOORBELL", 128, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_DDID", 129, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_TMA", 130, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_REALTIME", 131, Gfx1100..=Gfx1200),
    ("MSG_RTN_SAVE_WAVE", 132, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_TBA", 133, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_TBA_TO_PC", 134, Gfx1100..=Gfx1200),
    ("MSG_RTN_GET_SE_AID_ID", 135, Gfx1200..=Gfx1200),
];

/// The second part of some messages.
pub(super) const MESSAGE_OPERATIONS: &[Symbol] = &[
    ("GS_OP_NOP", 0, Gfx900..=Gfx1030),
    ("GS_OP_CUT", 1, Gfx900..=Gfx1030),
    ("GS_OP_EMIT", 2, Gfx900..=Gfx1030),
    ("GS_OP_EMIT_CUT", 3, Gfx900..=Gfx1030),
    ("SYSMSG_OP_ECC_ERR_INTERRUPT", 1, Gfx900..=Gfx1200),
    ("SYSMSG_OP_REG_RD", 2, Gfx900..=Gfx1200),
    ("SYSMSG_OP_TTRACE_PC", 4, Gfx900..=Gfx1200),
];
