//! The processors, one to a row. Each row starts from the nearest one, and says only what differs.
//!
//! Code for a *generic target* runs on several processors. Its row has the features that they all have, and the
//! hazards that any of them has.

use std::ops::RangeInclusive;

use super::InstructionSet::*;
use super::{Features, Hazards, MatrixCore, Processor};

const fn signed(bits: u32) -> RangeInclusive<i32> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

/// A set of flags, named or taken from another row, less those after a semicolon.
macro_rules! flags {
    ($kind:ident: $(..$base:expr,)? $($with:ident),* $(; not $($without:ident),*)?) => {
        $kind::empty()$(.union($base))?$(.union($kind::$with))*$($(.difference($kind::$without))*)?
    };
}

const GFX900: Processor = Processor {
    name: "gfx900",
    instruction_set: Gfx900,
    elf_machine: 0x2c,
    generic_version: 0,
    features: flags!(Features: XNACK, SDWA, ORDERED_LOAD_WRITES),
    hazards: flags!(Hazards: WAIT_STATES, DRAIN_BEFORE_BARRIER, NEGATIVE_SCRATCH_OFFSET,
        DPP_REVERSED_SUBTRACTION, DPP_REVERSED_SHIFT),
    matrix_core: None,
    vgpr_file: 256,
    vgpr_granule: 4,
    vgpr_encoding_granule: 4,
    sgprs: 102,
    max_waves: 10,
    lds_bytes: 64 << 10,
    lds_granule: 512,
    wave_scratch_bytes: 8191 << 10,
    constant_bus: 1,
    global_offsets: signed(13),
    flat_offsets: 0..=4095,
    buffer_offsets: 0..=4095,
    scalar_offsets: signed(21),
    instruction_line: 64,
    prefetched_lines: 0,
    longest_clause: 0,
};

const GFX902: Processor = Processor { name: "gfx902", elf_machine: 0x2d, ..GFX900 };
const GFX909: Processor = Processor { name: "gfx909", elf_machine: 0x31, ..GFX900 };
const GFX90C: Processor = Processor { name: "gfx90c", elf_machine: 0x32, ..GFX900 };

const GFX906: Processor = Processor {
    name: "gfx906",
    instruction_set: Gfx906,
    elf_machine: 0x2f,
    features: flags!(Features: ..GFX900.features, SRAMECC, D16_MAY_CLEAR),
    ..GFX900
};

const GFX908: Processor = Processor {
    name: "gfx908",
    instruction_set: Gfx908,
    elf_machine: 0x30,
    features: flags!(Features: ..GFX906.features, AGPRS),
    hazards: flags!(Hazards: ..GFX906.hazards, MATRIX_CORE, AGPR_MOVES),
    matrix_core: Some(MatrixCore::Cdna1),
    ..GFX906
};

const GFX90A: Processor = Processor {
    name: "gfx90a",
    instruction_set: Gfx90a,
    elf_machine: 0x3f,
    features: flags!(Features: ..GFX908.features, UNIFIED_AGPRS, ALIGNED_TUPLES, PACKED_WORK_ITEM_IDS,
        RETURNING_FLOAT_ATOMICS, KERNARG_PRELOAD),
    hazards: flags!(Hazards: ..GFX908.hazards, DOT_RESULT, SHIFT64_HIGH_REGISTER;
        not DRAIN_BEFORE_BARRIER, AGPR_MOVES),
    matrix_core: Some(MatrixCore::Cdna2),
    vgpr_file: 512,
    vgpr_granule: 8,
    vgpr_encoding_granule: 8,
    max_waves: 8,
    prefetched_lines: 16,
    ..GFX908
};

const GFX942: Processor = Processor {
    name: "gfx942",
    instruction_set: Gfx942,
    elf_machine: 0x4c,
    features: flags!(Features: ..GFX90A.features, ARCHITECTED_SCRATCH, SCRATCH_BOTH_BASES, SCRATCH_NO_BASE,
        SCOPE_BITS, FP8_FNUZ, AGENT_ATOMICS_ON_REMOTE_MEMORY, ATOMIC_ADD_KEEPS_DENORMALS),
    hazards: flags!(Hazards: ..GFX90A.hazards, FORWARDING, FP8_NEEDS_SDWA, MIXED_ACCUMULATOR),
    matrix_core: Some(MatrixCore::Cdna3),
    ..GFX90A
};

const GFX950: Processor = Processor {
    name: "gfx950",
    instruction_set: Gfx950,
    elf_machine: 0x4f,
    features: GFX942.features.difference(Features::FP8_FNUZ),
    hazards: flags!(Hazards: ..GFX942.hazards, PACKED_F32_OP_SEL; not FP8_NEEDS_SDWA),
    matrix_core: Some(MatrixCore::Cdna4),
    lds_bytes: 160 << 10,
    lds_granule: 1280,
    ..GFX942
};

const GFX1010: Processor = Processor {
    name: "gfx1010",
    instruction_set: Gfx1010,
    elf_machine: 0x33,
    features: flags!(Features: XNACK, WAVE32, VOP3_LITERAL, SDWA, STORE_COUNTER, ORDERED_LOAD_WRITES,
        RETURNING_FLOAT_ATOMICS),
    hazards: flags!(Hazards: NEGATIVE_UNALIGNED_SCRATCH_OFFSET, VMEM_TO_SCALAR_WRITE, SMEM_TO_VECTOR_WRITE,
        EXEC_WRITE_AFTER_READ, LDS_BRANCH_VMEM, BRANCH_OFFSET_3F, LDS_MISALIGNED, ATOMIC_TO_DENORM_MODE,
        CMPX_TO_PERMLANE, DPP_REVERSED_SUBTRACTION, DPP_REVERSED_SHIFT),
    vgpr_file: 1024,
    vgpr_granule: 8,
    vgpr_encoding_granule: 8,
    sgprs: 106,
    max_waves: 20,
    constant_bus: 2,
    global_offsets: signed(12),
    flat_offsets: 0..=0,
    prefetched_lines: 3,
    longest_clause: 63,
    ..GFX900
};

const GFX1011: Processor =
    Processor { name: "gfx1011", instruction_set: Gfx1011, elf_machine: 0x34, ..GFX1010 };
const GFX1012: Processor = Processor { name: "gfx1012", elf_machine: 0x35, ..GFX1011 };

const GFX1030: Processor = Processor {
    name: "gfx1030",
    instruction_set: Gfx1030,
    elf_machine: 0x36,
    features: flags!(Features: ..GFX1010.features, SCRATCH_NO_BASE; not XNACK),
    hazards: flags!(Hazards: NEGATIVE_UNALIGNED_SCRATCH_OFFSET, ATOMIC_TO_DENORM_MODE,
        DPP_REVERSED_SUBTRACTION, DPP_REVERSED_SHIFT),
    vgpr_granule: 16,
    max_waves: 16,
    lds_granule: 1024,
    flat_offsets: 0..=2047,
    ..GFX1010
};

const GFX1031: Processor = Processor { name: "gfx1031", elf_machine: 0x37, ..GFX1030 };
const GFX1032: Processor = Processor { name: "gfx1032", elf_machine: 0x38, ..GFX1030 };
const GFX1033: Processor = Processor { name: "gfx1033", elf_machine: 0x39, ..GFX1030 };
const GFX1034: Processor = Processor { name: "gfx1034", elf_machine: 0x3e, ..GFX1030 };
const GFX1035: Processor = Processor { name: "gfx1035", elf_machine: 0x3d, ..GFX1030 };
const GFX1036: Processor = Processor { name: "gfx1036", elf_machine: 0x45, ..GFX1030 };

const GFX1100: Processor = Processor {
    name: "gfx1100",
    instruction_set: Gfx1100,
    elf_machine: 0x41,
    features: flags!(Features: ..GFX1030.features, PACKED_WORK_ITEM_IDS, ARCHITECTED_SCRATCH,
        SIXTEEN_INITIAL_SGPRS, VOP3_DPP, VOPD, TRUE16, SCRATCH_BOTH_BASES,
        HALF_REGISTER_NAMES, ATOMIC_ADD_KEEPS_DENORMALS; not SDWA),
    hazards: flags!(Hazards: CMPX_TO_PERMLANE, TRANS_USE, PARTIAL_FORWARDING, MASK_WRITE, WMMA_RESULT,
        TRAP_IS_NOP, MAD64_EARLY_CLOBBER, SCRATCH_SWIZZLE, VOPD_PARITY, MASK_REWRITE, DPP_REVERSED_SUBTRACTION),
    vgpr_file: 1536,
    vgpr_granule: 24,
    wave_scratch_bytes: 32767 << 8,
    global_offsets: signed(13),
    flat_offsets: 0..=4095,
    instruction_line: 128,
    longest_clause: 32,
    ..GFX1030
};

const GFX1101: Processor = Processor {
    name: "gfx1101",
    elf_machine: 0x46,
    features: GFX1100.features.difference(Features::SIXTEEN_INITIAL_SGPRS),
    ..GFX1100
};

const GFX1102: Processor =
    Processor { name: "gfx1102", elf_machine: 0x47, vgpr_file: 1024, vgpr_granule: 16, ..GFX1100 };
const GFX1103: Processor =
    Processor { name: "gfx1103", elf_machine: 0x44, features: GFX1101.features, ..GFX1102 };

const GFX1151: Processor = Processor {
    name: "gfx1151",
    instruction_set: Gfx1150,
    elf_machine: 0x4a,
    features: flags!(Features: ..GFX1101.features, DPP_SCALAR_SRC1),
    hazards: GFX1101.hazards.difference(flags!(Hazards: TRANS_USE, TRAP_IS_NOP, MAD64_EARLY_CLOBBER)),
    ..GFX1101
};

const GFX1150: Processor = Processor {
    name: "gfx1150",
    elf_machine: 0x43,
    hazards: flags!(Hazards: ..GFX1151.hazards, VOPD_AFTER_DPP),
    vgpr_file: 1024,
    vgpr_granule: 16,
    ..GFX1151
};

const GFX1152: Processor = Processor { name: "gfx1152", elf_machine: 0x55, ..GFX1150 };
const GFX1153: Processor = Processor { name: "gfx1153", elf_machine: 0x58, ..GFX1150 };

const GFX1200: Processor = Processor {
    name: "gfx1200",
    instruction_set: Gfx1200,
    elf_machine: 0x48,
    features: flags!(Features: ..GFX1151.features, WORKGROUP_IDS_IN_TTMPS, SPLIT_COUNTERS,
        AGENT_ATOMICS_ON_REMOTE_MEMORY; not ORDERED_LOAD_WRITES, HALF_REGISTER_NAMES),
    hazards: flags!(Hazards: CMPX_TO_PERMLANE, SGPR_READ, WMMA_RESULT, GETPC_ZERO_EXTENDS,
        VOPD_WRITE_AFTER_READ, UNCACHED_REORDER, DPP_REVERSED_SUBTRACTION),
    wave_scratch_bytes: 262143 << 8,
    global_offsets: signed(24),
    flat_offsets: signed(24),
    buffer_offsets: 0..=(1 << 23) - 1,
    scalar_offsets: signed(24),
    ..GFX1151
};

const GFX1201: Processor = Processor { name: "gfx1201", elf_machine: 0x4e, ..GFX1200 };

const fn generic(name: &'static str, elf_machine: u8, like: Processor) -> Processor {
    Processor { name, elf_machine, generic_version: 1, ..like }
}

const GFX9_GENERIC: Processor = Processor {
    features: flags!(Features: ..GFX900.features, D16_MAY_CLEAR),
    ..generic("gfx9-generic", 0x51, GFX900)
};

const GFX9_4_GENERIC: Processor = Processor {
    instruction_set: Gfx94x,
    lds_bytes: GFX942.lds_bytes,
    lds_granule: GFX942.lds_granule,
    ..generic("gfx9-4-generic", 0x5f, GFX950)
};

const GFX10_1_GENERIC: Processor = generic("gfx10-1-generic", 0x52, GFX1010);
const GFX10_3_GENERIC: Processor = generic("gfx10-3-generic", 0x53, GFX1030);

const GFX11_GENERIC: Processor =
    Processor { hazards: GFX1102.hazards.union(GFX1150.hazards), ..generic("gfx11-generic", 0x54, GFX1102) };

const GFX12_GENERIC: Processor = generic("gfx12-generic", 0x59, GFX1200);

/// Every known processor by number, and then the generic targets.
#[rustfmt::skip]
pub static PROCESSORS: &[Processor] = &[
    GFX900, GFX902, GFX906, GFX908, GFX909, GFX90A, GFX90C, GFX942, GFX950,
    GFX1010, GFX1011, GFX1012, GFX1030, GFX1031, GFX1032, GFX1033, GFX1034, GFX1035, GFX1036,
    GFX1100, GFX1101, GFX1102, GFX1103, GFX1150, GFX1151, GFX1152, GFX1153,
    GFX1200, GFX1201,
    GFX9_GENERIC, GFX9_4_GENERIC, GFX10_1_GENERIC, GFX10_3_GENERIC, GFX11_GENERIC, GFX12_GENERIC,
];
