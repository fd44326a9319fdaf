//! The columns of the processor table: a processor's generation, features, hazards and limits.
//!
//! What differs between processors is a column or a flag here, never a test on a name. LLVM keeps the same facts as
//! subtarget features.

mod table;

use std::ops::RangeInclusive;

use bitflags::bitflags;
pub use table::PROCESSORS;

/// A family of processors that share their bit layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// GCN 5 and CDNA.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

impl Generation {
    /// Where the VOP1 opcodes begin among those of VOP3.
    pub(crate) const fn first_vop1(self) -> u16 {
        if matches!(self, Generation::Gfx9) { 0x140 } else { 0x180 }
    }
}

/// A revision of a generation's opcodes, named after the first processor to have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    /// GCN 5.
    Gfx900,
    /// GCN 5 with dot products.
    Gfx906,
    /// CDNA 1.
    Gfx908,
    /// CDNA 2.
    Gfx90a,
    /// What CDNA 3 and 4 agree on: CDNA 3 without 8-bit floats and xf32.
    Gfx94x,
    /// CDNA 3.
    Gfx942,
    /// CDNA 4.
    Gfx950,
    /// RDNA 1.
    Gfx1010,
    /// RDNA 1 with dot products.
    Gfx1011,
    /// RDNA 2.
    Gfx1030,
    /// RDNA 3.
    Gfx1100,
    /// RDNA 3.5.
    Gfx1150,
    /// RDNA 4.
    Gfx1200,
}

use InstructionSet::*;

impl InstructionSet {
    pub(crate) const COUNT: usize = 13;
    pub(crate) const ALL: [Self; Self::COUNT] = [
        Gfx900, Gfx906, Gfx908, Gfx90a, Gfx94x, Gfx942, Gfx950, Gfx1010, Gfx1011, Gfx1030, Gfx1100, Gfx1150,
        Gfx1200,
    ];

    /// The generation that it revises.
    pub const fn generation(self) -> Generation {
        match self {
            Gfx900 | Gfx906 | Gfx908 | Gfx90a | Gfx94x | Gfx942 | Gfx950 => Generation::Gfx9,
            Gfx1010 | Gfx1011 | Gfx1030 => Generation::Gfx10,
            Gfx1100 | Gfx1150 => Generation::Gfx11,
            Gfx1200 => Generation::Gfx12,
        }
    }
}

/// The timing of a matrix core, which decides the wait states after an MFMA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatrixCore {
    /// That of gfx908.
    Cdna1,
    /// That of gfx90a.
    Cdna2,
    /// That of gfx942.
    Cdna3,
    /// That of gfx950. No wait is shorter than on gfx942, so code for both follows this.
    Cdna4,
}

impl MatrixCore {
    pub(crate) const COUNT: usize = 4;

    /// Its column in the opcode table. A new core has none until every MFMA's row gives its passes.
    pub(crate) const fn column(self) -> usize {
        match self {
            MatrixCore::Cdna1 => 0,
            MatrixCore::Cdna2 => 1,
            MatrixCore::Cdna3 => 2,
            MatrixCore::Cdna4 => 3,
        }
    }
}

bitflags! {
    /// What a processor can do, or insists on, beyond its list of opcodes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        /// It may replay a memory instruction after a page fault.
        const XNACK = 1 << 0;
        /// It may protect its registers with ECC.
        const SRAMECC = 1 << 1;
        /// Waves have 32 lanes unless 64 are asked for, and two compute units form a workgroup processor.
        const WAVE32 = 1 << 2;
        /// It has 256 accumulator registers.
        const AGPRS = 1 << 3;
        /// AGPRs share the VGPRs' file; memory instructions reach both, and so do the results of an MFMA.
        const UNIFIED_AGPRS = 1 << 4;
        /// A vector operand of several registers starts at an even one.
        const ALIGNED_TUPLES = 1 << 5;
        /// The three work-item ids arrive in v0, ten bits each.
        const PACKED_WORK_ITEM_IDS = 1 << 6;
        /// The hardware sets up the wave's scratch base.
        const ARCHITECTED_SCRATCH = 1 << 7;
        /// Workgroup ids arrive in `ttmp9` and `ttmp7`.
        const WORKGROUP_IDS_IN_TTMPS = 1 << 8;
        /// In wave32, user and system SGPRs must come to at least 16.
        const SIXTEEN_INITIAL_SGPRS = 1 << 9;
        /// The 64-bit vector encodings take a literal.
        const VOP3_LITERAL = 1 << 10;
        /// The SDWA encoding.
        const SDWA = 1 << 11;
        /// DPP on the 64-bit encodings.
        const VOP3_DPP = 1 << 12;
        /// The second source of a DPP instruction may be scalar.
        const DPP_SCALAR_SRC1 = 1 << 13;
        /// Dual issue, in wave32.
        const VOPD = 1 << 14;
        /// A 16-bit operand names half a VGPR, and the 32-bit encodings reach only the halves of v0 to v127.
        const TRUE16 = 1 << 15;
        /// A scratch access may add a VGPR and an SGPR.
        const SCRATCH_BOTH_BASES = 1 << 16;
        /// A scratch access may have only its offset.
        const SCRATCH_NO_BASE = 1 << 17;
        /// Cache bits are `sc0`, `sc1` and `nt`, and name a scope.
        const SCOPE_BITS = 1 << 18;
        /// Vector-memory float atomics can return the old value.
        const RETURNING_FLOAT_ATOMICS = 1 << 19;
        /// Stores have a counter of their own.
        const STORE_COUNTER = 1 << 20;
        /// LDS and scalar memory have a counter each, and every counter its own wait instruction.
        const SPLIT_COUNTERS = 1 << 21;
        /// Vector loads write their registers in the order of issue.
        const ORDERED_LOAD_WRITES = 1 << 22;
        /// LLVM's assembler expects 16-bit operands to be written as `v0.l` and `v0.h`.
        const HALF_REGISTER_NAMES = 1 << 23;
        /// Its 8-bit floats are the FNUZ ones, with no infinity and no negative zero, rather than OCP's.
        const FP8_FNUZ = 1 << 24;
        /// Below system scope, every atomic works on fine-grained memory of the host or of another device.
        const AGENT_ATOMICS_ON_REMOTE_MEMORY = 1 << 25;
        /// An f32 atomic addition in global memory keeps denormals.
        const ATOMIC_ADD_KEEPS_DENORMALS = 1 << 26;
        /// A launch can put the first words of the arguments in SGPRs.
        const KERNARG_PRELOAD = 1 << 27;
        /// A load into half a register may clear the other half, as it does where ECC is on.
        const D16_MAY_CLEAR = 1 << 28;
    }
}

bitflags! {
    /// Sequences that a processor gets wrong unless software steps in. `docs/hazards.md` describes each.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hazards: u64 {
        /// The wait states that all of gfx9 needs.
        const WAIT_STATES = 1 << 0;
        /// Results that gfx942 and gfx950 do not forward.
        const FORWARDING = 1 << 1;
        /// A dot product's result arrives late.
        const DOT_RESULT = 1 << 2;
        /// A 64-bit shift misreads its amount from the last VGPR of a granule.
        const SHIFT64_HIGH_REGISTER = 1 << 3;
        /// `v_cvt_f32_fp8` and `v_cvt_f32_bf8` work only in their SDWA form.
        const FP8_NEEDS_SDWA = 1 << 4;
        /// Packed f32 arithmetic fails with some values of `op_sel`.
        const PACKED_F32_OP_SEL = 1 << 5;
        /// Every counter must be drained before `s_barrier`.
        const DRAIN_BEFORE_BARRIER = 1 << 6;
        /// A negative scratch offset faults with an SGPR base.
        const NEGATIVE_SCRATCH_OFFSET = 1 << 7;
        /// A negative scratch offset with a VGPR base must be a multiple of four.
        const NEGATIVE_UNALIGNED_SCRATCH_OFFSET = 1 << 8;
        /// A scalar write overtakes a vector memory instruction's read.
        const VMEM_TO_SCALAR_WRITE = 1 << 9;
        /// A vector write of an SGPR overtakes a scalar load's read.
        const SMEM_TO_VECTOR_WRITE = 1 << 10;
        /// A vector write of EXEC overtakes a scalar read.
        const EXEC_WRITE_AFTER_READ = 1 << 11;
        /// LDS and vector memory instructions pass each other across a branch.
        const LDS_BRANCH_VMEM = 1 << 12;
        /// A branch by 0x3f words jumps to the wrong place.
        const BRANCH_OFFSET_3F = 1 << 13;
        /// Wide LDS and flat accesses must be aligned in WGP mode.
        const LDS_MISALIGNED = 1 << 14;
        /// `s_denorm_mode` reaches a float atomic before it.
        const ATOMIC_TO_DENORM_MODE = 1 << 15;
        /// `v_permlane` misses the EXEC of a `v_cmpx` just before it.
        const CMPX_TO_PERMLANE = 1 << 16;
        /// A transcendental result is read too soon.
        const TRANS_USE = 1 << 17;
        /// In wave64, results from either side of a write of EXEC are forwarded in part.
        const PARTIAL_FORWARDING = 1 << 18;
        /// In wave64, a lane mask that is rewritten reads stale.
        const MASK_WRITE = 1 << 19;
        /// An SGPR that the vector ALU has read goes stale when rewritten.
        const SGPR_READ = 1 << 20;
        /// A WMMA result is the next one's factor.
        const WMMA_RESULT = 1 << 21;
        /// `s_trap 2` may do nothing.
        const TRAP_IS_NOP = 1 << 22;
        /// `s_getpc_b64` does not extend the sign of its 48 bits.
        const GETPC_ZERO_EXTENDS = 1 << 23;
        /// 64-bit multiply-adds write their result before they have read their sources.
        const MAD64_EARLY_CLOBBER = 1 << 24;
        /// A scratch access with both bases gets the wrong address if their low two bits carry.
        const SCRATCH_SWIZZLE = 1 << 25;
        /// Nothing interlocks with the matrix core.
        const MATRIX_CORE = 1 << 26;
        /// Moves to and from AGPRs need wait states of their own.
        const AGPR_MOVES = 1 << 27;
        /// A VOPD pair loses an interlock if both halves read even VGPRs, or both odd ones, in one source slot.
        const VOPD_PARITY = 1 << 28;
        /// A VOPD pair reads a DPP result too soon.
        const VOPD_AFTER_DPP = 1 << 29;
        /// The first half of a VOPD pair overwrites a source of the second before that is read.
        const VOPD_WRITE_AFTER_READ = 1 << 30;
        /// An accumulator is forwarded only between MFMAs of one opcode.
        const MIXED_ACCUMULATOR = 1 << 31;
        /// DPP shuffles the second source of an integer `v_subrev` or `v_subbrev`, and not the first.
        const DPP_REVERSED_SUBTRACTION = 1 << 32;
        /// It does the same to a shift.
        const DPP_REVERSED_SHIFT = 1 << 33;
        /// In wave64, later writes of a lane mask read stale too, until the vector ALU reads another SGPR.
        const MASK_REWRITE = 1 << 34;
        /// Uncached reads and writes of one address pass each other.
        const UNCACHED_REORDER = 1 << 35;
    }
}

/// What a compiler or simulator must know about one processor.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Processor {
    /// Its name, as in `--mcpu`.
    pub name: &'static str,
    /// Its opcodes.
    pub instruction_set: InstructionSet,
    /// The low byte of a code object's `e_flags`.
    pub elf_machine: u8,
    /// The top byte of `e_flags`: the version of a generic target, and zero for a real processor.
    pub generic_version: u8,
    /// What it can do.
    pub features: Features,
    /// What it gets wrong.
    pub hazards: Hazards,
    /// The timing of its MFMA instructions, if it has any.
    pub matrix_core: Option<MatrixCore>,

    /// Vector registers in a SIMD, at the default wave size.
    pub vgpr_file: u32,
    /// A wave is granted vector registers in multiples of this, at the default wave size.
    pub vgpr_granule: u32,
    /// The unit in which a kernel descriptor counts vector registers, at the default wave size.
    pub vgpr_encoding_granule: u32,
    /// The SGPRs that a wave can name, VCC aside.
    pub sgprs: u32,
    /// The most waves on one SIMD.
    pub max_waves: u32,
    /// The most bytes of LDS in one workgroup.
    pub lds_bytes: u32,
    /// A workgroup is granted LDS in multiples of this.
    pub lds_granule: u32,
    /// The most bytes of scratch in one wave.
    pub wave_scratch_bytes: u32,

    /// Distinct scalar registers and literals that one vector instruction may read.
    pub constant_bus: u32,
    /// Offsets of global and scratch accesses.
    pub global_offsets: RangeInclusive<i32>,
    /// Offsets of flat accesses.
    pub flat_offsets: RangeInclusive<i32>,
    /// Offsets of buffer accesses.
    pub buffer_offsets: RangeInclusive<i32>,
    /// Offsets of scalar loads.
    pub scalar_offsets: RangeInclusive<i32>,

    /// The size of an instruction cache line, in bytes.
    pub instruction_line: u32,
    /// How many lines the processor may fetch past the last instruction.
    pub prefetched_lines: u32,
    /// The most instructions that one `s_clause` may hold together; zero where there is none.
    pub longest_clause: usize,
}
