//! The opcode table: every operation, one to a row. It plays the part of LLVM's TableGen instruction definitions,
//! and of ACO's `aco_opcodes.py`.
//!
//! A row gives the [`Opcode`], its mnemonic, its number on gfx9, gfx10, gfx11 and gfx12 (`-` where it is
//! absent), its signature as `(results = sources)`, and further facts as calls of the methods in [`row`](super::row).
//!
//! A `Valu` row holds the number of the 64-bit encoding, from which that of the 32-bit encoding follows. In the other
//! formats, 0x100 marks a [variant](super::VARIANT) of the opcode with the number below.

use super::info::{ABSENT, Format, Info};
use crate::operand::OperandType::*;
use crate::processor::InstructionSet::*;
use Opcode::*;

macro_rules! number {
    (-) => {
        ABSENT
    };
    ($number:literal) => {
        $number
    };
}

macro_rules! opcodes {
    ($($format:ident {
        $($name:ident $mnemonic:ident [$($number:tt)*] ($($def:ident)* = $($src:ident)*)
            $(.$fact:ident($($argument:expr),*))*;)*
    })*) => {
        /// An operation, the same on every generation that has it. It is named after its gfx11 mnemonic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        #[allow(non_camel_case_types, reason = "an underscore parts two numbers, as in matrix shapes")]
        pub enum Opcode {
            $($(#[doc = concat!("`", stringify!($mnemonic), "`")] $name,)*)*
        }

        impl Opcode {
            /// Every opcode, in the order of the table.
            pub const ALL: &[Opcode] = &[$($($name,)*)*];
        }

        pub(super) static INFO: [Info; Opcode::ALL.len()] = [$($(
            Info::new($name, stringify!($mnemonic), Format::$format, [$(number!($number)),*], &[$($def),*], &[$($src),*])
                $(.$fact($($argument),*))*,
        )*)*];
    };
}

opcodes! {
    // Requests from one pass to a later one. They have no encoding.
    Pseudo {
        Drain        drain         [0 0 0 0] (=) .immediate();
        ReadIndexed  read_indexed  [1 1 1 1] (B32 = Indexed M0) .in_vector_alu();
        WriteIndexed write_indexed [2 2 2 2] (Indexed = B32 Indexed M0) .tied(1).in_vector_alu();
    }

    // Scalar, one source
    Sop1 {
        SMovB32             s_mov_b32               [0x00 0x03 0x00 0x00] (B32 = B32);
        SMovB64             s_mov_b64               [0x01 0x04 0x01 0x01] (B64 = B64);
        SCmovB32            s_cmov_b32              [0x02 0x05 0x02 0x02] (B32 = B32 B32 Scc) .tied(1);
        SCmovB64            s_cmov_b64              [0x03 0x06 0x03 0x03] (B64 = B64 B64 Scc) .tied(1);
        SBrevB32            s_brev_b32              [0x08 0x0b 0x04 0x04] (B32 = B32);
        SBrevB64            s_brev_b64              [0x09 0x0c 0x05 0x05] (B64 = B64);
        SCtzI32B32          s_ctz_i32_b32           [0x10 0x13 0x08 0x08] (B32 = B32) .formerly(Gfx1030, "s_ff1_i32_b32");
        SCtzI32B64          s_ctz_i32_b64           [0x11 0x14 0x09 0x09] (B32 = B64) .formerly(Gfx1030, "s_ff1_i32_b64");
        SFf0I32B32          s_ff0_i32_b32           [0x0e 0x11    -    -] (B32 = B32);
        SFf0I32B64          s_ff0_i32_b64           [0x0f 0x12    -    -] (B32 = B64);
        SClzI32U32          s_clz_i32_u32           [0x12 0x15 0x0a 0x0a] (B32 = B32) .formerly(Gfx1030, "s_flbit_i32_b32");
        SClzI32U64          s_clz_i32_u64           [0x13 0x16 0x0b 0x0b] (B32 = B64) .formerly(Gfx1030, "s_flbit_i32_b64");
        SClsI32             s_cls_i32               [0x14 0x17 0x0c 0x0c] (B32 = B32) .formerly(Gfx1030, "s_flbit_i32");
        SClsI32I64          s_cls_i32_i64           [0x15 0x18 0x0d 0x0d] (B32 = I64) .formerly(Gfx1030, "s_flbit_i32_i64");
        SSextI32I8          s_sext_i32_i8           [0x16 0x19 0x0e 0x0e] (B32 = B32);
        SSextI32I16         s_sext_i32_i16          [0x17 0x1a 0x0f 0x0f] (B32 = B32);
        SBitset0B32         s_bitset0_b32           [0x18 0x1b 0x10 0x10] (B32 = B32 B32) .tied(1);
        SBitset0B64         s_bitset0_b64           [0x19 0x1c 0x11 0x11] (B64 = B32 B64) .tied(1);
        SBitset1B32         s_bitset1_b32           [0x1a 0x1d 0x12 0x12] (B32 = B32 B32) .tied(1);
        SBitset1B64         s_bitset1_b64           [0x1b 0x1e 0x13 0x13] (B64 = B32 B64) .tied(1);
        SBitreplicateB64B32 s_bitreplicate_b64_b32  [0x37 0x3b 0x14 0x14] (B64 = B32);
        SAbsI32             s_abs_i32               [0x30 0x34 0x15 0x15] (B32 Scc = B32);
        SBcnt0I32B32        s_bcnt0_i32_b32         [0x0a 0x0d 0x16 0x16] (B32 Scc = B32);
        SBcnt0I32B64        s_bcnt0_i32_b64         [0x0b 0x0e 0x17 0x17] (B32 Scc = B64);
        SBcnt1I32B32        s_bcnt1_i32_b32         [0x0c 0x0f 0x18 0x18] (B32 Scc = B32);
        SBcnt1I32B64        s_bcnt1_i32_b64         [0x0d 0x10 0x19 0x19] (B32 Scc = B64);
        SQuadmaskB32        s_quadmask_b32          [0x28 0x2c 0x1a 0x1a] (B32 Scc = B32);
        SQuadmaskB64        s_quadmask_b64          [0x29 0x2d 0x1b 0x1b] (B64 Scc = B64);
        SWqmB32             s_wqm_b32               [0x06 0x09 0x1c 0x1c] (B32 Scc = B32);
        SWqmB64             s_wqm_b64               [0x07 0x0a 0x1d 0x1d] (B64 Scc = B64);
        SNotB32             s_not_b32               [0x04 0x07 0x1e 0x1e] (B32 Scc = B32);
        SNotB64             s_not_b64               [0x05 0x08 0x1f 0x1f] (B64 Scc = B64);
        SAndSaveexecB32     s_and_saveexec_b32      [   - 0x3c 0x20 0x20] (B32 Exec Scc = B32 Exec);
        SAndSaveexecB64     s_and_saveexec_b64      [0x20 0x24 0x21 0x21] (B64 Exec Scc = B64 Exec);
        SOrSaveexecB32      s_or_saveexec_b32       [   - 0x3d 0x22 0x22] (B32 Exec Scc = B32 Exec);
        SOrSaveexecB64      s_or_saveexec_b64       [0x21 0x25 0x23 0x23] (B64 Exec Scc = B64 Exec);
        SXorSaveexecB32     s_xor_saveexec_b32      [   - 0x3e 0x24 0x24] (B32 Exec Scc = B32 Exec);
        SXorSaveexecB64     s_xor_saveexec_b64      [0x22 0x26 0x25 0x25] (B64 Exec Scc = B64 Exec);
        SNandSaveexecB32    s_nand_saveexec_b32     [   - 0x41 0x26 0x26] (B32 Exec Scc = B32 Exec);
        SNandSaveexecB64    s_nand_saveexec_b64     [0x25 0x29 0x27 0x27] (B64 Exec Scc = B64 Exec);
        SNorSaveexecB32     s_nor_saveexec_b32      [   - 0x42 0x28 0x28] (B32 Exec Scc = B32 Exec);
        SNorSaveexecB64     s_nor_saveexec_b64      [0x26 0x2a 0x29 0x29] (B64 Exec Scc = B64 Exec);
        SXnorSaveexecB32    s_xnor_saveexec_b32     [   - 0x43 0x2a 0x2a] (B32 Exec Scc = B32 Exec);
        SXnorSaveexecB64    s_xnor_saveexec_b64     [0x27 0x2b 0x2b 0x2b] (B64 Exec Scc = B64 Exec);
        SAndNot0SaveexecB32 s_and_not0_saveexec_b32 [   - 0x44 0x2c 0x2c] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_andn1_saveexec_b32");
        SAndNot0SaveexecB64 s_and_not0_saveexec_b64 [0x33 0x37 0x2d 0x2d] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_andn1_saveexec_b64");
        SOrNot0SaveexecB32  s_or_not0_saveexec_b32  [   - 0x45 0x2e 0x2e] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_orn1_saveexec_b32");
        SOrNot0SaveexecB64  s_or_not0_saveexec_b64  [0x34 0x38 0x2f 0x2f] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_orn1_saveexec_b64");
        SAndNot1SaveexecB32 s_and_not1_saveexec_b32 [   - 0x3f 0x30 0x30] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_andn2_saveexec_b32");
        SAndNot1SaveexecB64 s_and_not1_saveexec_b64 [0x23 0x27 0x31 0x31] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_andn2_saveexec_b64");
        SOrNot1SaveexecB32  s_or_not1_saveexec_b32  [   - 0x40 0x32 0x32] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_orn2_saveexec_b32");
        SOrNot1SaveexecB64  s_or_not1_saveexec_b64  [0x24 0x28 0x33 0x33] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_orn2_saveexec_b64");
        SAndNot0WrexecB32   s_and_not0_wrexec_b32   [   - 0x46 0x34 0x34] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_andn1_wrexec_b32");
        SAndNot0WrexecB64   s_and_not0_wrexec_b64   [0x35 0x39 0x35 0x35] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_andn1_wrexec_b64");
        SAndNot1WrexecB32   s_and_not1_wrexec_b32   [   - 0x47 0x36 0x36] (B32 Exec Scc = B32 Exec) .formerly(Gfx1030, "s_andn2_wrexec_b32");
        SAndNot1WrexecB64   s_and_not1_wrexec_b64   [0x36 0x3a 0x37 0x37] (B64 Exec Scc = B64 Exec) .formerly(Gfx1030, "s_andn2_wrexec_b64");
        SMovrelsB32         s_movrels_b32           [0x2a 0x2e 0x40 0x40] (B32 = B32 M0);
        SMovrelsB64         s_movrels_b64           [0x2b 0x2f 0x41 0x41] (B64 = B64 M0);
        SMovreldB32         s_movreld_b32           [0x2c 0x30 0x42 0x42] (B32 = B32 B32 M0) .tied(1);
        SMovreldB64         s_movreld_b64           [0x2d 0x31 0x43 0x43] (B64 = B64 B64 M0) .tied(1);
        SGetpcB64           s_getpc_b64             [0x1c 0x1f 0x47 0x47] (B64 =);
        SSetpcB64           s_setpc_b64             [0x1d 0x20 0x48 0x48] (= B64) .control();
        SSwappcB64          s_swappc_b64            [0x1e 0x21 0x49 0x49] (B64 = B64) .control();
        SSendmsgRtnB32      s_sendmsg_rtn_b32       [   -    - 0x4c 0x4c] (B32 =) .immediate().effects();
        SSendmsgRtnB64      s_sendmsg_rtn_b64       [   -    - 0x4d 0x4d] (B64 =) .immediate().effects();
        SBarrierSignal      s_barrier_signal        [   -    -    - 0x4e] (= B32) .effects();
        SBarrierSignalIsfirst s_barrier_signal_isfirst [   -    -    - 0x4f] (Scc = B32) .effects();
        SGetBarrierState    s_get_barrier_state     [   -    -    - 0x50] (B32 = B32) .effects();
        SSleepVar           s_sleep_var             [   -    -    - 0x58] (= B32) .effects();
        SCeilF32            s_ceil_f32              [   -    - 0x60 0x60] (F32 = F32) .since(Gfx1150);
        SFloorF32           s_floor_f32             [   -    - 0x61 0x61] (F32 = F32) .since(Gfx1150);
        STruncF32           s_trunc_f32             [   -    - 0x62 0x62] (F32 = F32) .since(Gfx1150);
        SRndneF32           s_rndne_f32             [   -    - 0x63 0x63] (F32 = F32) .since(Gfx1150);
        SCvtF32I32          s_cvt_f32_i32           [   -    - 0x64 0x64] (F32 = B32) .since(Gfx1150);
        SCvtF32U32          s_cvt_f32_u32           [   -    - 0x65 0x65] (F32 = B32) .since(Gfx1150);
        SCvtI32F32          s_cvt_i32_f32           [   -    - 0x66 0x66] (B32 = F32) .since(Gfx1150);
        SCvtU32F32          s_cvt_u32_f32           [   -    - 0x67 0x67] (B32 = F32) .since(Gfx1150);
        SCvtF16F32          s_cvt_f16_f32           [   -    - 0x68 0x68] (F16 = F32) .since(Gfx1150);
        SCvtF32F16          s_cvt_f32_f16           [   -    - 0x69 0x69] (F32 = F16) .since(Gfx1150);
        SCvtHiF32F16        s_cvt_hi_f32_f16        [   -    - 0x6a 0x6a] (F32 = B32) .since(Gfx1150);
        SCeilF16            s_ceil_f16              [   -    - 0x6b 0x6b] (F16 = F16) .since(Gfx1150);
        SFloorF16           s_floor_f16             [   -    - 0x6c 0x6c] (F16 = F16) .since(Gfx1150);
        STruncF16           s_trunc_f16             [   -    - 0x6d 0x6d] (F16 = F16) .since(Gfx1150);
        SRndneF16           s_rndne_f16             [   -    - 0x6e 0x6e] (F16 = F16) .since(Gfx1150);
    }

    // Scalar, two sources
    Sop2 {
        SAddU32         s_add_u32            [0x00 0x00 0x00 0x00] (B32 Scc = B32 B32) .commutative().renamed(Gfx1200, "s_add_co_u32");
        SSubU32         s_sub_u32            [0x01 0x01 0x01 0x01] (B32 Scc = B32 B32) .renamed(Gfx1200, "s_sub_co_u32");
        SAddI32         s_add_i32            [0x02 0x02 0x02 0x02] (B32 Scc = B32 B32) .commutative().renamed(Gfx1200, "s_add_co_i32");
        SSubI32         s_sub_i32            [0x03 0x03 0x03 0x03] (B32 Scc = B32 B32) .renamed(Gfx1200, "s_sub_co_i32");
        SAddcU32        s_addc_u32           [0x04 0x04 0x04 0x04] (B32 Scc = B32 B32 Scc) .commutative().renamed(Gfx1200, "s_add_co_ci_u32");
        SSubbU32        s_subb_u32           [0x05 0x05 0x05 0x05] (B32 Scc = B32 B32 Scc) .renamed(Gfx1200, "s_sub_co_ci_u32");
        SAbsdiffI32     s_absdiff_i32        [0x2a 0x2c 0x06 0x06] (B32 Scc = B32 B32);
        SLshlB32        s_lshl_b32           [0x1c 0x1e 0x08 0x08] (B32 Scc = B32 B32);
        SLshlB64        s_lshl_b64           [0x1d 0x1f 0x09 0x09] (B64 Scc = B64 B32);
        SLshrB32        s_lshr_b32           [0x1e 0x20 0x0a 0x0a] (B32 Scc = B32 B32);
        SLshrB64        s_lshr_b64           [0x1f 0x21 0x0b 0x0b] (B64 Scc = B64 B32);
        SAshrI32        s_ashr_i32           [0x20 0x22 0x0c 0x0c] (B32 Scc = B32 B32);
        SAshrI64        s_ashr_i64           [0x21 0x23 0x0d 0x0d] (B64 Scc = I64 B32);
        SLshl1AddU32    s_lshl1_add_u32      [0x2e 0x2e 0x0e 0x0e] (B32 Scc = B32 B32);
        SLshl2AddU32    s_lshl2_add_u32      [0x2f 0x2f 0x0f 0x0f] (B32 Scc = B32 B32);
        SLshl3AddU32    s_lshl3_add_u32      [0x30 0x30 0x10 0x10] (B32 Scc = B32 B32);
        SLshl4AddU32    s_lshl4_add_u32      [0x31 0x31 0x11 0x11] (B32 Scc = B32 B32);
        SMinI32         s_min_i32            [0x06 0x06 0x12 0x12] (B32 Scc = B32 B32);
        SMinU32         s_min_u32            [0x07 0x07 0x13 0x13] (B32 Scc = B32 B32);
        SMaxI32         s_max_i32            [0x08 0x08 0x14 0x14] (B32 Scc = B32 B32);
        SMaxU32         s_max_u32            [0x09 0x09 0x15 0x15] (B32 Scc = B32 B32);
        SAndB32         s_and_b32            [0x0c 0x0e 0x16 0x16] (B32 Scc = B32 B32) .commutative();
        SAndB64         s_and_b64            [0x0d 0x0f 0x17 0x17] (B64 Scc = B64 B64) .commutative();
        SOrB32          s_or_b32             [0x0e 0x10 0x18 0x18] (B32 Scc = B32 B32) .commutative();
        SOrB64          s_or_b64             [0x0f 0x11 0x19 0x19] (B64 Scc = B64 B64) .commutative();
        SXorB32         s_xor_b32            [0x10 0x12 0x1a 0x1a] (B32 Scc = B32 B32) .commutative();
        SXorB64         s_xor_b64            [0x11 0x13 0x1b 0x1b] (B64 Scc = B64 B64) .commutative();
        SNandB32        s_nand_b32           [0x16 0x18 0x1c 0x1c] (B32 Scc = B32 B32) .commutative();
        SNandB64        s_nand_b64           [0x17 0x19 0x1d 0x1d] (B64 Scc = B64 B64) .commutative();
        SNorB32         s_nor_b32            [0x18 0x1a 0x1e 0x1e] (B32 Scc = B32 B32) .commutative();
        SNorB64         s_nor_b64            [0x19 0x1b 0x1f 0x1f] (B64 Scc = B64 B64) .commutative();
        SXnorB32        s_xnor_b32           [0x1a 0x1c 0x20 0x20] (B32 Scc = B32 B32) .commutative();
        SXnorB64        s_xnor_b64           [0x1b 0x1d 0x21 0x21] (B64 Scc = B64 B64) .commutative();
        SAndNot1B32     s_and_not1_b32       [0x12 0x14 0x22 0x22] (B32 Scc = B32 B32) .formerly(Gfx1030, "s_andn2_b32");
        SAndNot1B64     s_and_not1_b64       [0x13 0x15 0x23 0x23] (B64 Scc = B64 B64) .formerly(Gfx1030, "s_andn2_b64");
        SOrNot1B32      s_or_not1_b32        [0x14 0x16 0x24 0x24] (B32 Scc = B32 B32) .formerly(Gfx1030, "s_orn2_b32");
        SOrNot1B64      s_or_not1_b64        [0x15 0x17 0x25 0x25] (B64 Scc = B64 B64) .formerly(Gfx1030, "s_orn2_b64");
        SBfeU32         s_bfe_u32            [0x25 0x27 0x26 0x26] (B32 Scc = B32 B32);
        SBfeI32         s_bfe_i32            [0x26 0x28 0x27 0x27] (B32 Scc = B32 B32);
        SBfeU64         s_bfe_u64            [0x27 0x29 0x28 0x28] (B64 Scc = B64 B32);
        SBfeI64         s_bfe_i64            [0x28 0x2a 0x29 0x29] (B64 Scc = I64 B32);
        SBfmB32         s_bfm_b32            [0x22 0x24 0x2a 0x2a] (B32 = B32 B32);
        SBfmB64         s_bfm_b64            [0x23 0x25 0x2b 0x2b] (B64 = B32 B32);
        SMulI32         s_mul_i32            [0x24 0x26 0x2c 0x2c] (B32 = B32 B32) .commutative();
        SMulHiU32       s_mul_hi_u32         [0x2c 0x35 0x2d 0x2d] (B32 = B32 B32) .commutative();
        SMulHiI32       s_mul_hi_i32         [0x2d 0x36 0x2e 0x2e] (B32 = B32 B32) .commutative();
        SCselectB32     s_cselect_b32        [0x0a 0x0a 0x30 0x30] (B32 = B32 B32 Scc);
        SCselectB64     s_cselect_b64        [0x0b 0x0b 0x31 0x31] (B64 = B64 B64 Scc);
        SPackLlB32B16   s_pack_ll_b32_b16    [0x32 0x32 0x32 0x32] (B32 = B32 B32);
        SPackLhB32B16   s_pack_lh_b32_b16    [0x33 0x33 0x33 0x33] (B32 = B32 B32);
        SPackHhB32B16   s_pack_hh_b32_b16    [0x34 0x34 0x34 0x34] (B32 = B32 B32);
        SPackHlB32B16   s_pack_hl_b32_b16    [   -    - 0x35 0x35] (B32 = B32 B32);
        SAddF32         s_add_f32            [   -    - 0x40 0x40] (F32 = F32 F32) .commutative().since(Gfx1150);
        SSubF32         s_sub_f32            [   -    - 0x41 0x41] (F32 = F32 F32) .since(Gfx1150);
        SMinF32         s_min_f32            [   -    - 0x42 0x42] (F32 = F32 F32) .commutative().since(Gfx1150).renamed(Gfx1200, "s_min_num_f32");
        SMaxF32         s_max_f32            [   -    - 0x43 0x43] (F32 = F32 F32) .commutative().since(Gfx1150).renamed(Gfx1200, "s_max_num_f32");
        SMulF32         s_mul_f32            [   -    - 0x44 0x44] (F32 = F32 F32) .commutative().since(Gfx1150);
        SFmaakF32       s_fmaak_f32          [   -    - 0x45 0x45] (F32 = F32 F32 Literal32) .commutative().since(Gfx1150);
        SFmamkF32       s_fmamk_f32          [   -    - 0x46 0x46] (F32 = F32 Literal32 F32) .since(Gfx1150);
        SFmacF32        s_fmac_f32           [   -    - 0x47 0x47] (F32 = F32 F32 F32) .commutative().tied(2).since(Gfx1150);
        SCvtPkRtzF16F32 s_cvt_pk_rtz_f16_f32 [   -    - 0x48 0x48] (PkF16 = F32 F32) .since(Gfx1150);
        SAddF16         s_add_f16            [   -    - 0x49 0x49] (F16 = F16 F16) .commutative().since(Gfx1150);
        SSubF16         s_sub_f16            [   -    - 0x4a 0x4a] (F16 = F16 F16) .since(Gfx1150);
        SMinF16         s_min_f16            [   -    - 0x4b 0x4b] (F16 = F16 F16) .commutative().since(Gfx1150).renamed(Gfx1200, "s_min_num_f16");
        SMaxF16         s_max_f16            [   -    - 0x4c 0x4c] (F16 = F16 F16) .commutative().since(Gfx1150).renamed(Gfx1200, "s_max_num_f16");
        SMulF16         s_mul_f16            [   -    - 0x4d 0x4d] (F16 = F16 F16) .commutative().since(Gfx1150);
        SFmacF16        s_fmac_f16           [   -    - 0x4e 0x4e] (F16 = F16 F16 F16) .commutative().tied(2).since(Gfx1150);
        SMinimumF32     s_minimum_f32        [   -    -    - 0x4f] (F32 = F32 F32) .commutative();
        SMaximumF32     s_maximum_f32        [   -    -    - 0x50] (F32 = F32 F32) .commutative();
        SMinimumF16     s_minimum_f16        [   -    -    - 0x51] (F16 = F16 F16) .commutative();
        SMaximumF16     s_maximum_f16        [   -    -    - 0x52] (F16 = F16 F16) .commutative();
        SAddNcU64       s_add_nc_u64         [   -    -    - 0x53] (B64 = B64 B64) .commutative();
        SSubNcU64       s_sub_nc_u64         [   -    -    - 0x54] (B64 = B64 B64);
        SMulU64         s_mul_u64            [   -    -    - 0x55] (B64 = B64 B64) .commutative();
    }

    // Scalar compares
    Sopc {
        SCmpEqI32    s_cmp_eq_i32     [0x00 0x00 0x00 0x00] (Scc = B32 B32) .commutative();
        SCmpLgI32    s_cmp_lg_i32     [0x01 0x01 0x01 0x01] (Scc = B32 B32) .commutative();
        SCmpGtI32    s_cmp_gt_i32     [0x02 0x02 0x02 0x02] (Scc = B32 B32) .commutes_to(SCmpLtI32);
        SCmpGeI32    s_cmp_ge_i32     [0x03 0x03 0x03 0x03] (Scc = B32 B32) .commutes_to(SCmpLeI32);
        SCmpLtI32    s_cmp_lt_i32     [0x04 0x04 0x04 0x04] (Scc = B32 B32) .commutes_to(SCmpGtI32);
        SCmpLeI32    s_cmp_le_i32     [0x05 0x05 0x05 0x05] (Scc = B32 B32) .commutes_to(SCmpGeI32);
        SCmpEqU32    s_cmp_eq_u32     [0x06 0x06 0x06 0x06] (Scc = B32 B32) .commutative();
        SCmpLgU32    s_cmp_lg_u32     [0x07 0x07 0x07 0x07] (Scc = B32 B32) .commutative();
        SCmpGtU32    s_cmp_gt_u32     [0x08 0x08 0x08 0x08] (Scc = B32 B32) .commutes_to(SCmpLtU32);
        SCmpGeU32    s_cmp_ge_u32     [0x09 0x09 0x09 0x09] (Scc = B32 B32) .commutes_to(SCmpLeU32);
        SCmpLtU32    s_cmp_lt_u32     [0x0a 0x0a 0x0a 0x0a] (Scc = B32 B32) .commutes_to(SCmpGtU32);
        SCmpLeU32    s_cmp_le_u32     [0x0b 0x0b 0x0b 0x0b] (Scc = B32 B32) .commutes_to(SCmpGeU32);
        SBitcmp0B32  s_bitcmp0_b32    [0x0c 0x0c 0x0c 0x0c] (Scc = B32 B32);
        SBitcmp1B32  s_bitcmp1_b32    [0x0d 0x0d 0x0d 0x0d] (Scc = B32 B32);
        SBitcmp0B64  s_bitcmp0_b64    [0x0e 0x0e 0x0e 0x0e] (Scc = B64 B32);
        SBitcmp1B64  s_bitcmp1_b64    [0x0f 0x0f 0x0f 0x0f] (Scc = B64 B32);
        SCmpEqU64    s_cmp_eq_u64     [0x12 0x12 0x10 0x10] (Scc = B64 B64) .commutative();
        SCmpLgU64    s_cmp_lg_u64     [0x13 0x13 0x11 0x11] (Scc = B64 B64) .commutative();
        SCmpLtF32    s_cmp_lt_f32     [   -    - 0x41 0x41] (Scc = F32 F32) .commutes_to(SCmpGtF32).since(Gfx1150);
        SCmpEqF32    s_cmp_eq_f32     [   -    - 0x42 0x42] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpLeF32    s_cmp_le_f32     [   -    - 0x43 0x43] (Scc = F32 F32) .commutes_to(SCmpGeF32).since(Gfx1150);
        SCmpGtF32    s_cmp_gt_f32     [   -    - 0x44 0x44] (Scc = F32 F32) .commutes_to(SCmpLtF32).since(Gfx1150);
        SCmpLgF32    s_cmp_lg_f32     [   -    - 0x45 0x45] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpGeF32    s_cmp_ge_f32     [   -    - 0x46 0x46] (Scc = F32 F32) .commutes_to(SCmpLeF32).since(Gfx1150);
        SCmpOF32     s_cmp_o_f32      [   -    - 0x47 0x47] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpUF32     s_cmp_u_f32      [   -    - 0x48 0x48] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpNgeF32   s_cmp_nge_f32    [   -    - 0x49 0x49] (Scc = F32 F32) .commutes_to(SCmpNleF32).since(Gfx1150);
        SCmpNlgF32   s_cmp_nlg_f32    [   -    - 0x4a 0x4a] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpNgtF32   s_cmp_ngt_f32    [   -    - 0x4b 0x4b] (Scc = F32 F32) .commutes_to(SCmpNltF32).since(Gfx1150);
        SCmpNleF32   s_cmp_nle_f32    [   -    - 0x4c 0x4c] (Scc = F32 F32) .commutes_to(SCmpNgeF32).since(Gfx1150);
        SCmpNeqF32   s_cmp_neq_f32    [   -    - 0x4d 0x4d] (Scc = F32 F32) .commutative().since(Gfx1150);
        SCmpNltF32   s_cmp_nlt_f32    [   -    - 0x4e 0x4e] (Scc = F32 F32) .commutes_to(SCmpNgtF32).since(Gfx1150);
        SCmpLtF16    s_cmp_lt_f16     [   -    - 0x51 0x51] (Scc = F16 F16) .commutes_to(SCmpGtF16).since(Gfx1150);
        SCmpEqF16    s_cmp_eq_f16     [   -    - 0x52 0x52] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpLeF16    s_cmp_le_f16     [   -    - 0x53 0x53] (Scc = F16 F16) .commutes_to(SCmpGeF16).since(Gfx1150);
        SCmpGtF16    s_cmp_gt_f16     [   -    - 0x54 0x54] (Scc = F16 F16) .commutes_to(SCmpLtF16).since(Gfx1150);
        SCmpLgF16    s_cmp_lg_f16     [   -    - 0x55 0x55] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpGeF16    s_cmp_ge_f16     [   -    - 0x56 0x56] (Scc = F16 F16) .commutes_to(SCmpLeF16).since(Gfx1150);
        SCmpOF16     s_cmp_o_f16      [   -    - 0x57 0x57] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpUF16     s_cmp_u_f16      [   -    - 0x58 0x58] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpNgeF16   s_cmp_nge_f16    [   -    - 0x59 0x59] (Scc = F16 F16) .commutes_to(SCmpNleF16).since(Gfx1150);
        SCmpNlgF16   s_cmp_nlg_f16    [   -    - 0x5a 0x5a] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpNgtF16   s_cmp_ngt_f16    [   -    - 0x5b 0x5b] (Scc = F16 F16) .commutes_to(SCmpNltF16).since(Gfx1150);
        SCmpNleF16   s_cmp_nle_f16    [   -    - 0x5c 0x5c] (Scc = F16 F16) .commutes_to(SCmpNgeF16).since(Gfx1150);
        SCmpNeqF16   s_cmp_neq_f16    [   -    - 0x5d 0x5d] (Scc = F16 F16) .commutative().since(Gfx1150);
        SCmpNltF16   s_cmp_nlt_f16    [   -    - 0x5e 0x5e] (Scc = F16 F16) .commutes_to(SCmpNgtF16).since(Gfx1150);
        SSetGprIdxOn s_set_gpr_idx_on [0x11    -    -    -] (M0 = B32 M0) .immediate();
    }

    // Scalar with a 16-bit constant
    Sopk {
        SMovkI32        s_movk_i32         [0x00 0x00 0x00 0x00] (B32 = Simm16);
        SCmovkI32       s_cmovk_i32        [0x01 0x02 0x02 0x02] (B32 = Simm16 B32 Scc) .tied(1);
        SCmpkEqI32      s_cmpk_eq_i32      [0x02 0x03 0x03    -] (Scc = B32 Simm16);
        SCmpkLgI32      s_cmpk_lg_i32      [0x03 0x04 0x04    -] (Scc = B32 Simm16);
        SCmpkGtI32      s_cmpk_gt_i32      [0x04 0x05 0x05    -] (Scc = B32 Simm16);
        SCmpkGeI32      s_cmpk_ge_i32      [0x05 0x06 0x06    -] (Scc = B32 Simm16);
        SCmpkLtI32      s_cmpk_lt_i32      [0x06 0x07 0x07    -] (Scc = B32 Simm16);
        SCmpkLeI32      s_cmpk_le_i32      [0x07 0x08 0x08    -] (Scc = B32 Simm16);
        SCmpkEqU32      s_cmpk_eq_u32      [0x08 0x09 0x09    -] (Scc = B32 Uimm16);
        SCmpkLgU32      s_cmpk_lg_u32      [0x09 0x0a 0x0a    -] (Scc = B32 Uimm16);
        SCmpkGtU32      s_cmpk_gt_u32      [0x0a 0x0b 0x0b    -] (Scc = B32 Uimm16);
        SCmpkGeU32      s_cmpk_ge_u32      [0x0b 0x0c 0x0c    -] (Scc = B32 Uimm16);
        SCmpkLtU32      s_cmpk_lt_u32      [0x0c 0x0d 0x0d    -] (Scc = B32 Uimm16);
        SCmpkLeU32      s_cmpk_le_u32      [0x0d 0x0e 0x0e    -] (Scc = B32 Uimm16);
        SAddkI32        s_addk_i32         [0x0e 0x0f 0x0f 0x0f] (B32 Scc = B32 Simm16) .tied(0).renamed(Gfx1200, "s_addk_co_i32");
        SMulkI32        s_mulk_i32         [0x0f 0x10 0x10 0x10] (B32 = B32 Simm16) .tied(0);
        SGetregB32      s_getreg_b32       [0x11 0x12 0x11 0x11] (B32 =) .immediate().effects();
        SSetregB32      s_setreg_b32       [0x12 0x13 0x12 0x12] (= B32) .immediate().effects();
        SSetregImm32B32 s_setreg_imm32_b32 [0x14 0x15 0x13 0x13] (= Literal32) .immediate().effects();
        SWaitcntVscnt   s_waitcnt_vscnt    [   - 0x17 0x18    -] (= B32) .immediate();
        SWaitcntVmcnt   s_waitcnt_vmcnt    [   - 0x18 0x19    -] (= B32) .immediate();
        SWaitcntExpcnt  s_waitcnt_expcnt   [   - 0x19 0x1a    -] (= B32) .immediate();
        SWaitcntLgkmcnt s_waitcnt_lgkmcnt  [   - 0x1a 0x1b    -] (= B32) .immediate();
    }

    // Branches, waits and other program control
    Sopp {
        SNop               s_nop                 [0x00 0x00 0x00 0x00] (=) .immediate();
        SSethalt           s_sethalt             [0x0d 0x0d 0x02 0x02] (=) .immediate().effects();
        SSleep             s_sleep               [0x0e 0x0e 0x03 0x03] (=) .immediate().effects();
        SClause            s_clause              [   - 0x21 0x05 0x05] (=) .immediate();
        SSetInstPrefetchDistance s_set_inst_prefetch_distance [   - 0x20 0x04    -] (=) .immediate().formerly(Gfx1030, "s_inst_prefetch");
        SDelayAlu          s_delay_alu           [   -    - 0x07 0x07] (=) .immediate();
        SWaitcntDepctr     s_waitcnt_depctr      [   - 0x23 0x08 0x08] (=) .immediate().renamed(Gfx1200, "s_wait_alu");
        SWaitcnt           s_waitcnt             [0x0c 0x0c 0x09 0x09] (=) .immediate();
        SWaitIdle          s_wait_idle           [   - 0x22 0x0a 0x0a] (=);
        STrap              s_trap                [0x12 0x12 0x10 0x10] (=) .immediate().effects();
        SRoundMode         s_round_mode          [   - 0x24 0x11 0x11] (=) .immediate().effects();
        SDenormMode        s_denorm_mode         [   - 0x25 0x12 0x12] (=) .immediate().effects();
        SCodeEnd           s_code_end            [   - 0x1f 0x1f 0x1f] (=);
        SBranch            s_branch              [0x02 0x02 0x20 0x20] (=) .branch();
        SCbranchScc0       s_cbranch_scc0        [0x04 0x04 0x21 0x21] (= Scc) .branch();
        SCbranchScc1       s_cbranch_scc1        [0x05 0x05 0x22 0x22] (= Scc) .branch();
        SCbranchVccz       s_cbranch_vccz        [0x06 0x06 0x23 0x23] (= Vcc) .branch();
        SCbranchVccnz      s_cbranch_vccnz       [0x07 0x07 0x24 0x24] (= Vcc) .branch();
        SCbranchExecz      s_cbranch_execz       [0x08 0x08 0x25 0x25] (= Exec) .branch();
        SCbranchExecnz     s_cbranch_execnz      [0x09 0x09 0x26 0x26] (= Exec) .branch();
        SEndpgm            s_endpgm              [0x01 0x01 0x30 0x30] (=) .control();
        SSetprio           s_setprio             [0x0f 0x0f 0x35 0x35] (=) .immediate().effects();
        SSendmsg           s_sendmsg             [0x10 0x10 0x36 0x36] (= M0) .immediate().effects();
        SSendmsghalt       s_sendmsghalt         [0x11 0x11 0x37 0x37] (= M0) .immediate().effects();
        SWakeup            s_wakeup              [0x03 0x03 0x34 0x34] (=) .effects();
        SIncperflevel      s_incperflevel        [0x14 0x14 0x38 0x38] (=) .immediate().effects();
        SDecperflevel      s_decperflevel        [0x15 0x15 0x39 0x39] (=) .immediate().effects();
        STtracedata        s_ttracedata          [0x16 0x16 0x3a 0x3a] (= M0) .effects();
        STtracedataImm     s_ttracedata_imm      [   - 0x28 0x3b 0x3b] (=) .immediate().effects();
        SIcacheInv         s_icache_inv          [0x13 0x13 0x3c 0x3c] (=) .effects();
        SBarrier           s_barrier             [0x0a 0x0a 0x3d    -] (=) .effects();
        SBarrierWait       s_barrier_wait        [   -    -    - 0x14] (=) .immediate().effects();
        SWaitLoadcnt       s_wait_loadcnt        [   -    -    - 0x40] (=) .immediate();
        SWaitStorecnt      s_wait_storecnt       [   -    -    - 0x41] (=) .immediate();
        SWaitSamplecnt     s_wait_samplecnt      [   -    -    - 0x42] (=) .immediate();
        SWaitBvhcnt        s_wait_bvhcnt         [   -    -    - 0x43] (=) .immediate();
        SWaitExpcnt        s_wait_expcnt         [   -    -    - 0x44] (=) .immediate();
        SWaitDscnt         s_wait_dscnt          [   -    -    - 0x46] (=) .immediate();
        SWaitKmcnt         s_wait_kmcnt          [   -    -    - 0x47] (=) .immediate();
        SWaitLoadcntDscnt  s_wait_loadcnt_dscnt  [   -    -    - 0x48] (=) .immediate();
        SWaitStorecntDscnt s_wait_storecnt_dscnt [   -    -    - 0x49] (=) .immediate();
        SSetGprIdxOff      s_set_gpr_idx_off     [0x1c    -    -    -] (=);
        SSetGprIdxMode     s_set_gpr_idx_mode    [0x1d    -    -    -] (M0 = M0) .immediate().effects();
    }

    // Scalar memory
    Smem {
        SLoadB32        s_load_b32         [0x00 0x00 0x00 0x00] (B32 = B64 B32) .load(4).formerly(Gfx1030, "s_load_dword");
        SLoadB64        s_load_b64         [0x01 0x01 0x01 0x01] (B64 = B64 B32) .load(8).formerly(Gfx1030, "s_load_dwordx2");
        SLoadB128       s_load_b128        [0x02 0x02 0x02 0x02] (B128 = B64 B32) .load(16).formerly(Gfx1030, "s_load_dwordx4");
        SLoadB256       s_load_b256        [0x03 0x03 0x03 0x03] (B256 = B64 B32) .load(32).formerly(Gfx1030, "s_load_dwordx8");
        SLoadB512       s_load_b512        [0x04 0x04 0x04 0x04] (B512 = B64 B32) .load(64).formerly(Gfx1030, "s_load_dwordx16");
        SBufferLoadB32  s_buffer_load_b32  [0x08 0x08 0x08 0x10] (B32 = B128 B32) .load(4).formerly(Gfx1030, "s_buffer_load_dword");
        SBufferLoadB64  s_buffer_load_b64  [0x09 0x09 0x09 0x11] (B64 = B128 B32) .load(8).formerly(Gfx1030, "s_buffer_load_dwordx2");
        SBufferLoadB128 s_buffer_load_b128 [0x0a 0x0a 0x0a 0x12] (B128 = B128 B32) .load(16).formerly(Gfx1030, "s_buffer_load_dwordx4");
        SBufferLoadB256 s_buffer_load_b256 [0x0b 0x0b 0x0b 0x13] (B256 = B128 B32) .load(32).formerly(Gfx1030, "s_buffer_load_dwordx8");
        SBufferLoadB512 s_buffer_load_b512 [0x0c 0x0c 0x0c 0x14] (B512 = B128 B32) .load(64).formerly(Gfx1030, "s_buffer_load_dwordx16");
        SGl1Inv         s_gl1_inv          [   - 0x1f 0x20    -] (=) .effects();
        SDcacheInv      s_dcache_inv       [0x20 0x20 0x21 0x21] (=) .effects();
        SDcacheWb       s_dcache_wb        [0x21 0x21    -    -] (=) .effects().until(Gfx1011);
        SDcacheInvVol   s_dcache_inv_vol   [0x22    -    -    -] (=) .effects();
        SDcacheWbVol    s_dcache_wb_vol    [0x23    -    -    -] (=) .effects();
        SMemtime        s_memtime          [0x24 0x24    -    -] (B64 =) .effects();
        SMemrealtime    s_memrealtime      [0x25 0x25    -    -] (B64 =) .effects();
        SLoadB96        s_load_b96         [   -    -    - 0x05] (B96 = B64 B32) .load(12);
        SLoadI8         s_load_i8          [   -    -    - 0x08] (B32 = B64 B32) .load(1);
        SLoadU8         s_load_u8          [   -    -    - 0x09] (B32 = B64 B32) .load(1);
        SLoadI16        s_load_i16         [   -    -    - 0x0a] (B32 = B64 B32) .load(2);
        SLoadU16        s_load_u16         [   -    -    - 0x0b] (B32 = B64 B32) .load(2);
        SBufferLoadB96  s_buffer_load_b96  [   -    -    - 0x15] (B96 = B128 B32) .load(12);
        SBufferLoadI8   s_buffer_load_i8   [   -    -    - 0x18] (B32 = B128 B32) .load(1);
        SBufferLoadU8   s_buffer_load_u8   [   -    -    - 0x19] (B32 = B128 B32) .load(1);
        SBufferLoadI16  s_buffer_load_i16  [   -    -    - 0x1a] (B32 = B128 B32) .load(2);
        SBufferLoadU16  s_buffer_load_u16  [   -    -    - 0x1b] (B32 = B128 B32) .load(2);
    }

    // Vector compares
    Valu {
        VCmpFF16     v_cmp_f_f16     [0x020 0x0c8 0x000     -] (Mask = F16 F16) .commutative();
        VCmpLtF16    v_cmp_lt_f16    [0x021 0x0c9 0x001 0x001] (Mask = F16 F16) .commutes_to(VCmpGtF16);
        VCmpEqF16    v_cmp_eq_f16    [0x022 0x0ca 0x002 0x002] (Mask = F16 F16) .commutative();
        VCmpLeF16    v_cmp_le_f16    [0x023 0x0cb 0x003 0x003] (Mask = F16 F16) .commutes_to(VCmpGeF16);
        VCmpGtF16    v_cmp_gt_f16    [0x024 0x0cc 0x004 0x004] (Mask = F16 F16) .commutes_to(VCmpLtF16);
        VCmpLgF16    v_cmp_lg_f16    [0x025 0x0cd 0x005 0x005] (Mask = F16 F16) .commutative();
        VCmpGeF16    v_cmp_ge_f16    [0x026 0x0ce 0x006 0x006] (Mask = F16 F16) .commutes_to(VCmpLeF16);
        VCmpOF16     v_cmp_o_f16     [0x027 0x0cf 0x007 0x007] (Mask = F16 F16) .commutative();
        VCmpUF16     v_cmp_u_f16     [0x028 0x0e8 0x008 0x008] (Mask = F16 F16) .commutative();
        VCmpNgeF16   v_cmp_nge_f16   [0x029 0x0e9 0x009 0x009] (Mask = F16 F16) .commutes_to(VCmpNleF16);
        VCmpNlgF16   v_cmp_nlg_f16   [0x02a 0x0ea 0x00a 0x00a] (Mask = F16 F16) .commutative();
        VCmpNgtF16   v_cmp_ngt_f16   [0x02b 0x0eb 0x00b 0x00b] (Mask = F16 F16) .commutes_to(VCmpNltF16);
        VCmpNleF16   v_cmp_nle_f16   [0x02c 0x0ec 0x00c 0x00c] (Mask = F16 F16) .commutes_to(VCmpNgeF16);
        VCmpNeqF16   v_cmp_neq_f16   [0x02d 0x0ed 0x00d 0x00d] (Mask = F16 F16) .commutative();
        VCmpNltF16   v_cmp_nlt_f16   [0x02e 0x0ee 0x00e 0x00e] (Mask = F16 F16) .commutes_to(VCmpNgtF16);
        VCmpTF16     v_cmp_t_f16     [0x02f 0x0ef 0x00f     -] (Mask = F16 F16) .commutative().formerly(Gfx1030, "v_cmp_tru_f16");
        VCmpFF32     v_cmp_f_f32     [0x040 0x000 0x010     -] (Mask = F32 F32) .commutative();
        VCmpLtF32    v_cmp_lt_f32    [0x041 0x001 0x011 0x011] (Mask = F32 F32) .commutes_to(VCmpGtF32);
        VCmpEqF32    v_cmp_eq_f32    [0x042 0x002 0x012 0x012] (Mask = F32 F32) .commutative();
        VCmpLeF32    v_cmp_le_f32    [0x043 0x003 0x013 0x013] (Mask = F32 F32) .commutes_to(VCmpGeF32);
        VCmpGtF32    v_cmp_gt_f32    [0x044 0x004 0x014 0x014] (Mask = F32 F32) .commutes_to(VCmpLtF32);
        VCmpLgF32    v_cmp_lg_f32    [0x045 0x005 0x015 0x015] (Mask = F32 F32) .commutative();
        VCmpGeF32    v_cmp_ge_f32    [0x046 0x006 0x016 0x016] (Mask = F32 F32) .commutes_to(VCmpLeF32);
        VCmpOF32     v_cmp_o_f32     [0x047 0x007 0x017 0x017] (Mask = F32 F32) .commutative();
        VCmpUF32     v_cmp_u_f32     [0x048 0x008 0x018 0x018] (Mask = F32 F32) .commutative();
        VCmpNgeF32   v_cmp_nge_f32   [0x049 0x009 0x019 0x019] (Mask = F32 F32) .commutes_to(VCmpNleF32);
        VCmpNlgF32   v_cmp_nlg_f32   [0x04a 0x00a 0x01a 0x01a] (Mask = F32 F32) .commutative();
        VCmpNgtF32   v_cmp_ngt_f32   [0x04b 0x00b 0x01b 0x01b] (Mask = F32 F32) .commutes_to(VCmpNltF32);
        VCmpNleF32   v_cmp_nle_f32   [0x04c 0x00c 0x01c 0x01c] (Mask = F32 F32) .commutes_to(VCmpNgeF32);
        VCmpNeqF32   v_cmp_neq_f32   [0x04d 0x00d 0x01d 0x01d] (Mask = F32 F32) .commutative();
        VCmpNltF32   v_cmp_nlt_f32   [0x04e 0x00e 0x01e 0x01e] (Mask = F32 F32) .commutes_to(VCmpNgtF32);
        VCmpTF32     v_cmp_t_f32     [0x04f 0x00f 0x01f     -] (Mask = F32 F32) .commutative().formerly(Gfx1030, "v_cmp_tru_f32");
        VCmpFF64     v_cmp_f_f64     [0x060 0x020 0x020     -] (Mask = F64 F64) .commutative();
        VCmpLtF64    v_cmp_lt_f64    [0x061 0x021 0x021 0x021] (Mask = F64 F64) .commutes_to(VCmpGtF64);
        VCmpEqF64    v_cmp_eq_f64    [0x062 0x022 0x022 0x022] (Mask = F64 F64) .commutative();
        VCmpLeF64    v_cmp_le_f64    [0x063 0x023 0x023 0x023] (Mask = F64 F64) .commutes_to(VCmpGeF64);
        VCmpGtF64    v_cmp_gt_f64    [0x064 0x024 0x024 0x024] (Mask = F64 F64) .commutes_to(VCmpLtF64);
        VCmpLgF64    v_cmp_lg_f64    [0x065 0x025 0x025 0x025] (Mask = F64 F64) .commutative();
        VCmpGeF64    v_cmp_ge_f64    [0x066 0x026 0x026 0x026] (Mask = F64 F64) .commutes_to(VCmpLeF64);
        VCmpOF64     v_cmp_o_f64     [0x067 0x027 0x027 0x027] (Mask = F64 F64) .commutative();
        VCmpUF64     v_cmp_u_f64     [0x068 0x028 0x028 0x028] (Mask = F64 F64) .commutative();
        VCmpNgeF64   v_cmp_nge_f64   [0x069 0x029 0x029 0x029] (Mask = F64 F64) .commutes_to(VCmpNleF64);
        VCmpNlgF64   v_cmp_nlg_f64   [0x06a 0x02a 0x02a 0x02a] (Mask = F64 F64) .commutative();
        VCmpNgtF64   v_cmp_ngt_f64   [0x06b 0x02b 0x02b 0x02b] (Mask = F64 F64) .commutes_to(VCmpNltF64);
        VCmpNleF64   v_cmp_nle_f64   [0x06c 0x02c 0x02c 0x02c] (Mask = F64 F64) .commutes_to(VCmpNgeF64);
        VCmpNeqF64   v_cmp_neq_f64   [0x06d 0x02d 0x02d 0x02d] (Mask = F64 F64) .commutative();
        VCmpNltF64   v_cmp_nlt_f64   [0x06e 0x02e 0x02e 0x02e] (Mask = F64 F64) .commutes_to(VCmpNgtF64);
        VCmpTF64     v_cmp_t_f64     [0x06f 0x02f 0x02f     -] (Mask = F64 F64) .commutative().formerly(Gfx1030, "v_cmp_tru_f64");
        VCmpLtI16    v_cmp_lt_i16    [0x0a1 0x089 0x031 0x031] (Mask = B16 B16) .commutes_to(VCmpGtI16);
        VCmpEqI16    v_cmp_eq_i16    [0x0a2 0x08a 0x032 0x032] (Mask = B16 B16) .commutative();
        VCmpLeI16    v_cmp_le_i16    [0x0a3 0x08b 0x033 0x033] (Mask = B16 B16) .commutes_to(VCmpGeI16);
        VCmpGtI16    v_cmp_gt_i16    [0x0a4 0x08c 0x034 0x034] (Mask = B16 B16) .commutes_to(VCmpLtI16);
        VCmpNeI16    v_cmp_ne_i16    [0x0a5 0x08d 0x035 0x035] (Mask = B16 B16) .commutative();
        VCmpGeI16    v_cmp_ge_i16    [0x0a6 0x08e 0x036 0x036] (Mask = B16 B16) .commutes_to(VCmpLeI16);
        VCmpLtU16    v_cmp_lt_u16    [0x0a9 0x0a9 0x039 0x039] (Mask = B16 B16) .commutes_to(VCmpGtU16);
        VCmpEqU16    v_cmp_eq_u16    [0x0aa 0x0aa 0x03a 0x03a] (Mask = B16 B16) .commutative();
        VCmpLeU16    v_cmp_le_u16    [0x0ab 0x0ab 0x03b 0x03b] (Mask = B16 B16) .commutes_to(VCmpGeU16);
        VCmpGtU16    v_cmp_gt_u16    [0x0ac 0x0ac 0x03c 0x03c] (Mask = B16 B16) .commutes_to(VCmpLtU16);
        VCmpNeU16    v_cmp_ne_u16    [0x0ad 0x0ad 0x03d 0x03d] (Mask = B16 B16) .commutative();
        VCmpGeU16    v_cmp_ge_u16    [0x0ae 0x0ae 0x03e 0x03e] (Mask = B16 B16) .commutes_to(VCmpLeU16);
        VCmpFI32     v_cmp_f_i32     [0x0c0 0x080 0x040     -] (Mask = B32 B32) .commutative();
        VCmpLtI32    v_cmp_lt_i32    [0x0c1 0x081 0x041 0x041] (Mask = B32 B32) .commutes_to(VCmpGtI32);
        VCmpEqI32    v_cmp_eq_i32    [0x0c2 0x082 0x042 0x042] (Mask = B32 B32) .commutative();
        VCmpLeI32    v_cmp_le_i32    [0x0c3 0x083 0x043 0x043] (Mask = B32 B32) .commutes_to(VCmpGeI32);
        VCmpGtI32    v_cmp_gt_i32    [0x0c4 0x084 0x044 0x044] (Mask = B32 B32) .commutes_to(VCmpLtI32);
        VCmpNeI32    v_cmp_ne_i32    [0x0c5 0x085 0x045 0x045] (Mask = B32 B32) .commutative();
        VCmpGeI32    v_cmp_ge_i32    [0x0c6 0x086 0x046 0x046] (Mask = B32 B32) .commutes_to(VCmpLeI32);
        VCmpTI32     v_cmp_t_i32     [0x0c7 0x087 0x047     -] (Mask = B32 B32) .commutative();
        VCmpFU32     v_cmp_f_u32     [0x0c8 0x0c0 0x048     -] (Mask = B32 B32) .commutative();
        VCmpLtU32    v_cmp_lt_u32    [0x0c9 0x0c1 0x049 0x049] (Mask = B32 B32) .commutes_to(VCmpGtU32);
        VCmpEqU32    v_cmp_eq_u32    [0x0ca 0x0c2 0x04a 0x04a] (Mask = B32 B32) .commutative();
        VCmpLeU32    v_cmp_le_u32    [0x0cb 0x0c3 0x04b 0x04b] (Mask = B32 B32) .commutes_to(VCmpGeU32);
        VCmpGtU32    v_cmp_gt_u32    [0x0cc 0x0c4 0x04c 0x04c] (Mask = B32 B32) .commutes_to(VCmpLtU32);
        VCmpNeU32    v_cmp_ne_u32    [0x0cd 0x0c5 0x04d 0x04d] (Mask = B32 B32) .commutative();
        VCmpGeU32    v_cmp_ge_u32    [0x0ce 0x0c6 0x04e 0x04e] (Mask = B32 B32) .commutes_to(VCmpLeU32);
        VCmpTU32     v_cmp_t_u32     [0x0cf 0x0c7 0x04f     -] (Mask = B32 B32) .commutative();
        VCmpFI64     v_cmp_f_i64     [0x0e0 0x0a0 0x050     -] (Mask = I64 I64) .commutative();
        VCmpLtI64    v_cmp_lt_i64    [0x0e1 0x0a1 0x051 0x051] (Mask = I64 I64) .commutes_to(VCmpGtI64);
        VCmpEqI64    v_cmp_eq_i64    [0x0e2 0x0a2 0x052 0x052] (Mask = I64 I64) .commutative();
        VCmpLeI64    v_cmp_le_i64    [0x0e3 0x0a3 0x053 0x053] (Mask = I64 I64) .commutes_to(VCmpGeI64);
        VCmpGtI64    v_cmp_gt_i64    [0x0e4 0x0a4 0x054 0x054] (Mask = I64 I64) .commutes_to(VCmpLtI64);
        VCmpNeI64    v_cmp_ne_i64    [0x0e5 0x0a5 0x055 0x055] (Mask = I64 I64) .commutative();
        VCmpGeI64    v_cmp_ge_i64    [0x0e6 0x0a6 0x056 0x056] (Mask = I64 I64) .commutes_to(VCmpLeI64);
        VCmpTI64     v_cmp_t_i64     [0x0e7 0x0a7 0x057     -] (Mask = I64 I64) .commutative();
        VCmpFU64     v_cmp_f_u64     [0x0e8 0x0e0 0x058     -] (Mask = B64 B64) .commutative();
        VCmpLtU64    v_cmp_lt_u64    [0x0e9 0x0e1 0x059 0x059] (Mask = B64 B64) .commutes_to(VCmpGtU64);
        VCmpEqU64    v_cmp_eq_u64    [0x0ea 0x0e2 0x05a 0x05a] (Mask = B64 B64) .commutative();
        VCmpLeU64    v_cmp_le_u64    [0x0eb 0x0e3 0x05b 0x05b] (Mask = B64 B64) .commutes_to(VCmpGeU64);
        VCmpGtU64    v_cmp_gt_u64    [0x0ec 0x0e4 0x05c 0x05c] (Mask = B64 B64) .commutes_to(VCmpLtU64);
        VCmpNeU64    v_cmp_ne_u64    [0x0ed 0x0e5 0x05d 0x05d] (Mask = B64 B64) .commutative();
        VCmpGeU64    v_cmp_ge_u64    [0x0ee 0x0e6 0x05e 0x05e] (Mask = B64 B64) .commutes_to(VCmpLeU64);
        VCmpTU64     v_cmp_t_u64     [0x0ef 0x0e7 0x05f     -] (Mask = B64 B64) .commutative();
        VCmpClassF16 v_cmp_class_f16 [0x014 0x08f 0x07d 0x07d] (Mask = F16 B16);
        VCmpClassF32 v_cmp_class_f32 [0x010 0x088 0x07e 0x07e] (Mask = F32 B32);
        VCmpClassF64 v_cmp_class_f64 [0x012 0x0a8 0x07f 0x07f] (Mask = F64 B32);
        VCmpFI16     v_cmp_f_i16     [0x0a0     -     -     -] (Mask = B16 B16) .commutative();
        VCmpTI16     v_cmp_t_i16     [0x0a7     -     -     -] (Mask = B16 B16) .commutative();
        VCmpFU16     v_cmp_f_u16     [0x0a8     -     -     -] (Mask = B16 B16) .commutative();
        VCmpTU16     v_cmp_t_u16     [0x0af     -     -     -] (Mask = B16 B16) .commutative();
    }

    // Vector compares that write EXEC
    Valu {
        VCmpxFF16     v_cmpx_f_f16     [0x030 0x0d8 0x080     -] (Mask Exec = F16 F16) .commutative();
        VCmpxLtF16    v_cmpx_lt_f16    [0x031 0x0d9 0x081 0x081] (Mask Exec = F16 F16) .commutes_to(VCmpxGtF16);
        VCmpxEqF16    v_cmpx_eq_f16    [0x032 0x0da 0x082 0x082] (Mask Exec = F16 F16) .commutative();
        VCmpxLeF16    v_cmpx_le_f16    [0x033 0x0db 0x083 0x083] (Mask Exec = F16 F16) .commutes_to(VCmpxGeF16);
        VCmpxGtF16    v_cmpx_gt_f16    [0x034 0x0dc 0x084 0x084] (Mask Exec = F16 F16) .commutes_to(VCmpxLtF16);
        VCmpxLgF16    v_cmpx_lg_f16    [0x035 0x0dd 0x085 0x085] (Mask Exec = F16 F16) .commutative();
        VCmpxGeF16    v_cmpx_ge_f16    [0x036 0x0de 0x086 0x086] (Mask Exec = F16 F16) .commutes_to(VCmpxLeF16);
        VCmpxOF16     v_cmpx_o_f16     [0x037 0x0df 0x087 0x087] (Mask Exec = F16 F16) .commutative();
        VCmpxUF16     v_cmpx_u_f16     [0x038 0x0f8 0x088 0x088] (Mask Exec = F16 F16) .commutative();
        VCmpxNgeF16   v_cmpx_nge_f16   [0x039 0x0f9 0x089 0x089] (Mask Exec = F16 F16) .commutes_to(VCmpxNleF16);
        VCmpxNlgF16   v_cmpx_nlg_f16   [0x03a 0x0fa 0x08a 0x08a] (Mask Exec = F16 F16) .commutative();
        VCmpxNgtF16   v_cmpx_ngt_f16   [0x03b 0x0fb 0x08b 0x08b] (Mask Exec = F16 F16) .commutes_to(VCmpxNltF16);
        VCmpxNleF16   v_cmpx_nle_f16   [0x03c 0x0fc 0x08c 0x08c] (Mask Exec = F16 F16) .commutes_to(VCmpxNgeF16);
        VCmpxNeqF16   v_cmpx_neq_f16   [0x03d 0x0fd 0x08d 0x08d] (Mask Exec = F16 F16) .commutative();
        VCmpxNltF16   v_cmpx_nlt_f16   [0x03e 0x0fe 0x08e 0x08e] (Mask Exec = F16 F16) .commutes_to(VCmpxNgtF16);
        VCmpxTF16     v_cmpx_t_f16     [0x03f 0x0ff 0x08f     -] (Mask Exec = F16 F16) .commutative().formerly(Gfx1030, "v_cmpx_tru_f16");
        VCmpxFF32     v_cmpx_f_f32     [0x050 0x010 0x090     -] (Mask Exec = F32 F32) .commutative();
        VCmpxLtF32    v_cmpx_lt_f32    [0x051 0x011 0x091 0x091] (Mask Exec = F32 F32) .commutes_to(VCmpxGtF32);
        VCmpxEqF32    v_cmpx_eq_f32    [0x052 0x012 0x092 0x092] (Mask Exec = F32 F32) .commutative();
        VCmpxLeF32    v_cmpx_le_f32    [0x053 0x013 0x093 0x093] (Mask Exec = F32 F32) .commutes_to(VCmpxGeF32);
        VCmpxGtF32    v_cmpx_gt_f32    [0x054 0x014 0x094 0x094] (Mask Exec = F32 F32) .commutes_to(VCmpxLtF32);
        VCmpxLgF32    v_cmpx_lg_f32    [0x055 0x015 0x095 0x095] (Mask Exec = F32 F32) .commutative();
        VCmpxGeF32    v_cmpx_ge_f32    [0x056 0x016 0x096 0x096] (Mask Exec = F32 F32) .commutes_to(VCmpxLeF32);
        VCmpxOF32     v_cmpx_o_f32     [0x057 0x017 0x097 0x097] (Mask Exec = F32 F32) .commutative();
        VCmpxUF32     v_cmpx_u_f32     [0x058 0x018 0x098 0x098] (Mask Exec = F32 F32) .commutative();
        VCmpxNgeF32   v_cmpx_nge_f32   [0x059 0x019 0x099 0x099] (Mask Exec = F32 F32) .commutes_to(VCmpxNleF32);
        VCmpxNlgF32   v_cmpx_nlg_f32   [0x05a 0x01a 0x09a 0x09a] (Mask Exec = F32 F32) .commutative();
        VCmpxNgtF32   v_cmpx_ngt_f32   [0x05b 0x01b 0x09b 0x09b] (Mask Exec = F32 F32) .commutes_to(VCmpxNltF32);
        VCmpxNleF32   v_cmpx_nle_f32   [0x05c 0x01c 0x09c 0x09c] (Mask Exec = F32 F32) .commutes_to(VCmpxNgeF32);
        VCmpxNeqF32   v_cmpx_neq_f32   [0x05d 0x01d 0x09d 0x09d] (Mask Exec = F32 F32) .commutative();
        VCmpxNltF32   v_cmpx_nlt_f32   [0x05e 0x01e 0x09e 0x09e] (Mask Exec = F32 F32) .commutes_to(VCmpxNgtF32);
        VCmpxTF32     v_cmpx_t_f32     [0x05f 0x01f 0x09f     -] (Mask Exec = F32 F32) .commutative().formerly(Gfx1030, "v_cmpx_tru_f32");
        VCmpxFF64     v_cmpx_f_f64     [0x070 0x030 0x0a0     -] (Mask Exec = F64 F64) .commutative();
        VCmpxLtF64    v_cmpx_lt_f64    [0x071 0x031 0x0a1 0x0a1] (Mask Exec = F64 F64) .commutes_to(VCmpxGtF64);
        VCmpxEqF64    v_cmpx_eq_f64    [0x072 0x032 0x0a2 0x0a2] (Mask Exec = F64 F64) .commutative();
        VCmpxLeF64    v_cmpx_le_f64    [0x073 0x033 0x0a3 0x0a3] (Mask Exec = F64 F64) .commutes_to(VCmpxGeF64);
        VCmpxGtF64    v_cmpx_gt_f64    [0x074 0x034 0x0a4 0x0a4] (Mask Exec = F64 F64) .commutes_to(VCmpxLtF64);
        VCmpxLgF64    v_cmpx_lg_f64    [0x075 0x035 0x0a5 0x0a5] (Mask Exec = F64 F64) .commutative();
        VCmpxGeF64    v_cmpx_ge_f64    [0x076 0x036 0x0a6 0x0a6] (Mask Exec = F64 F64) .commutes_to(VCmpxLeF64);
        VCmpxOF64     v_cmpx_o_f64     [0x077 0x037 0x0a7 0x0a7] (Mask Exec = F64 F64) .commutative();
        VCmpxUF64     v_cmpx_u_f64     [0x078 0x038 0x0a8 0x0a8] (Mask Exec = F64 F64) .commutative();
        VCmpxNgeF64   v_cmpx_nge_f64   [0x079 0x039 0x0a9 0x0a9] (Mask Exec = F64 F64) .commutes_to(VCmpxNleF64);
        VCmpxNlgF64   v_cmpx_nlg_f64   [0x07a 0x03a 0x0aa 0x0aa] (Mask Exec = F64 F64) .commutative();
        VCmpxNgtF64   v_cmpx_ngt_f64   [0x07b 0x03b 0x0ab 0x0ab] (Mask Exec = F64 F64) .commutes_to(VCmpxNltF64);
        VCmpxNleF64   v_cmpx_nle_f64   [0x07c 0x03c 0x0ac 0x0ac] (Mask Exec = F64 F64) .commutes_to(VCmpxNgeF64);
        VCmpxNeqF64   v_cmpx_neq_f64   [0x07d 0x03d 0x0ad 0x0ad] (Mask Exec = F64 F64) .commutative();
        VCmpxNltF64   v_cmpx_nlt_f64   [0x07e 0x03e 0x0ae 0x0ae] (Mask Exec = F64 F64) .commutes_to(VCmpxNgtF64);
        VCmpxTF64     v_cmpx_t_f64     [0x07f 0x03f 0x0af     -] (Mask Exec = F64 F64) .commutative().formerly(Gfx1030, "v_cmpx_tru_f64");
        VCmpxLtI16    v_cmpx_lt_i16    [0x0b1 0x099 0x0b1 0x0b1] (Mask Exec = B16 B16) .commutes_to(VCmpxGtI16);
        VCmpxEqI16    v_cmpx_eq_i16    [0x0b2 0x09a 0x0b2 0x0b2] (Mask Exec = B16 B16) .commutative();
        VCmpxLeI16    v_cmpx_le_i16    [0x0b3 0x09b 0x0b3 0x0b3] (Mask Exec = B16 B16) .commutes_to(VCmpxGeI16);
        VCmpxGtI16    v_cmpx_gt_i16    [0x0b4 0x09c 0x0b4 0x0b4] (Mask Exec = B16 B16) .commutes_to(VCmpxLtI16);
        VCmpxNeI16    v_cmpx_ne_i16    [0x0b5 0x09d 0x0b5 0x0b5] (Mask Exec = B16 B16) .commutative();
        VCmpxGeI16    v_cmpx_ge_i16    [0x0b6 0x09e 0x0b6 0x0b6] (Mask Exec = B16 B16) .commutes_to(VCmpxLeI16);
        VCmpxLtU16    v_cmpx_lt_u16    [0x0b9 0x0b9 0x0b9 0x0b9] (Mask Exec = B16 B16) .commutes_to(VCmpxGtU16);
        VCmpxEqU16    v_cmpx_eq_u16    [0x0ba 0x0ba 0x0ba 0x0ba] (Mask Exec = B16 B16) .commutative();
        VCmpxLeU16    v_cmpx_le_u16    [0x0bb 0x0bb 0x0bb 0x0bb] (Mask Exec = B16 B16) .commutes_to(VCmpxGeU16);
        VCmpxGtU16    v_cmpx_gt_u16    [0x0bc 0x0bc 0x0bc 0x0bc] (Mask Exec = B16 B16) .commutes_to(VCmpxLtU16);
        VCmpxNeU16    v_cmpx_ne_u16    [0x0bd 0x0bd 0x0bd 0x0bd] (Mask Exec = B16 B16) .commutative();
        VCmpxGeU16    v_cmpx_ge_u16    [0x0be 0x0be 0x0be 0x0be] (Mask Exec = B16 B16) .commutes_to(VCmpxLeU16);
        VCmpxFI32     v_cmpx_f_i32     [0x0d0 0x090 0x0c0     -] (Mask Exec = B32 B32) .commutative();
        VCmpxLtI32    v_cmpx_lt_i32    [0x0d1 0x091 0x0c1 0x0c1] (Mask Exec = B32 B32) .commutes_to(VCmpxGtI32);
        VCmpxEqI32    v_cmpx_eq_i32    [0x0d2 0x092 0x0c2 0x0c2] (Mask Exec = B32 B32) .commutative();
        VCmpxLeI32    v_cmpx_le_i32    [0x0d3 0x093 0x0c3 0x0c3] (Mask Exec = B32 B32) .commutes_to(VCmpxGeI32);
        VCmpxGtI32    v_cmpx_gt_i32    [0x0d4 0x094 0x0c4 0x0c4] (Mask Exec = B32 B32) .commutes_to(VCmpxLtI32);
        VCmpxNeI32    v_cmpx_ne_i32    [0x0d5 0x095 0x0c5 0x0c5] (Mask Exec = B32 B32) .commutative();
        VCmpxGeI32    v_cmpx_ge_i32    [0x0d6 0x096 0x0c6 0x0c6] (Mask Exec = B32 B32) .commutes_to(VCmpxLeI32);
        VCmpxTI32     v_cmpx_t_i32     [0x0d7 0x097 0x0c7     -] (Mask Exec = B32 B32) .commutative();
        VCmpxFU32     v_cmpx_f_u32     [0x0d8 0x0d0 0x0c8     -] (Mask Exec = B32 B32) .commutative();
        VCmpxLtU32    v_cmpx_lt_u32    [0x0d9 0x0d1 0x0c9 0x0c9] (Mask Exec = B32 B32) .commutes_to(VCmpxGtU32);
        VCmpxEqU32    v_cmpx_eq_u32    [0x0da 0x0d2 0x0ca 0x0ca] (Mask Exec = B32 B32) .commutative();
        VCmpxLeU32    v_cmpx_le_u32    [0x0db 0x0d3 0x0cb 0x0cb] (Mask Exec = B32 B32) .commutes_to(VCmpxGeU32);
        VCmpxGtU32    v_cmpx_gt_u32    [0x0dc 0x0d4 0x0cc 0x0cc] (Mask Exec = B32 B32) .commutes_to(VCmpxLtU32);
        VCmpxNeU32    v_cmpx_ne_u32    [0x0dd 0x0d5 0x0cd 0x0cd] (Mask Exec = B32 B32) .commutative();
        VCmpxGeU32    v_cmpx_ge_u32    [0x0de 0x0d6 0x0ce 0x0ce] (Mask Exec = B32 B32) .commutes_to(VCmpxLeU32);
        VCmpxTU32     v_cmpx_t_u32     [0x0df 0x0d7 0x0cf     -] (Mask Exec = B32 B32) .commutative();
        VCmpxFI64     v_cmpx_f_i64     [0x0f0 0x0b0 0x0d0     -] (Mask Exec = I64 I64) .commutative();
        VCmpxLtI64    v_cmpx_lt_i64    [0x0f1 0x0b1 0x0d1 0x0d1] (Mask Exec = I64 I64) .commutes_to(VCmpxGtI64);
        VCmpxEqI64    v_cmpx_eq_i64    [0x0f2 0x0b2 0x0d2 0x0d2] (Mask Exec = I64 I64) .commutative();
        VCmpxLeI64    v_cmpx_le_i64    [0x0f3 0x0b3 0x0d3 0x0d3] (Mask Exec = I64 I64) .commutes_to(VCmpxGeI64);
        VCmpxGtI64    v_cmpx_gt_i64    [0x0f4 0x0b4 0x0d4 0x0d4] (Mask Exec = I64 I64) .commutes_to(VCmpxLtI64);
        VCmpxNeI64    v_cmpx_ne_i64    [0x0f5 0x0b5 0x0d5 0x0d5] (Mask Exec = I64 I64) .commutative();
        VCmpxGeI64    v_cmpx_ge_i64    [0x0f6 0x0b6 0x0d6 0x0d6] (Mask Exec = I64 I64) .commutes_to(VCmpxLeI64);
        VCmpxTI64     v_cmpx_t_i64     [0x0f7 0x0b7 0x0d7     -] (Mask Exec = I64 I64) .commutative();
        VCmpxFU64     v_cmpx_f_u64     [0x0f8 0x0f0 0x0d8     -] (Mask Exec = B64 B64) .commutative();
        VCmpxLtU64    v_cmpx_lt_u64    [0x0f9 0x0f1 0x0d9 0x0d9] (Mask Exec = B64 B64) .commutes_to(VCmpxGtU64);
        VCmpxEqU64    v_cmpx_eq_u64    [0x0fa 0x0f2 0x0da 0x0da] (Mask Exec = B64 B64) .commutative();
        VCmpxLeU64    v_cmpx_le_u64    [0x0fb 0x0f3 0x0db 0x0db] (Mask Exec = B64 B64) .commutes_to(VCmpxGeU64);
        VCmpxGtU64    v_cmpx_gt_u64    [0x0fc 0x0f4 0x0dc 0x0dc] (Mask Exec = B64 B64) .commutes_to(VCmpxLtU64);
        VCmpxNeU64    v_cmpx_ne_u64    [0x0fd 0x0f5 0x0dd 0x0dd] (Mask Exec = B64 B64) .commutative();
        VCmpxGeU64    v_cmpx_ge_u64    [0x0fe 0x0f6 0x0de 0x0de] (Mask Exec = B64 B64) .commutes_to(VCmpxLeU64);
        VCmpxTU64     v_cmpx_t_u64     [0x0ff 0x0f7 0x0df     -] (Mask Exec = B64 B64) .commutative();
        VCmpxClassF16 v_cmpx_class_f16 [0x015 0x09f 0x0fd 0x0fd] (Mask Exec = F16 B16);
        VCmpxClassF32 v_cmpx_class_f32 [0x011 0x098 0x0fe 0x0fe] (Mask Exec = F32 B32);
        VCmpxClassF64 v_cmpx_class_f64 [0x013 0x0b8 0x0ff 0x0ff] (Mask Exec = F64 B32);
        VCmpxFI16     v_cmpx_f_i16     [0x0b0     -     -     -] (Mask Exec = B16 B16) .commutative();
        VCmpxTI16     v_cmpx_t_i16     [0x0b7     -     -     -] (Mask Exec = B16 B16) .commutative();
        VCmpxFU16     v_cmpx_f_u16     [0x0b8     -     -     -] (Mask Exec = B16 B16) .commutative();
        VCmpxTU16     v_cmpx_t_u16     [0x0bf     -     -     -] (Mask Exec = B16 B16) .commutative();
    }

    // Moves, selects and lane access
    Valu {
        VCndmaskB32        v_cndmask_b32         [0x100 0x101 0x101 0x101] (B32 = F32 F32 Mask);
        VNop               v_nop                 [0x140 0x180 0x180 0x180] (=);
        VMovB32            v_mov_b32             [0x141 0x181 0x181 0x181] (B32 = B32);
        VReadfirstlaneB32  v_readfirstlane_b32   [0x142 0x182 0x182 0x182] (Sgpr = Vgpr) .cross_lane().short_only();
        VMovB16            v_mov_b16             [    -     - 0x19c 0x19c] (B16 = B16);
        VMovreldB32        v_movreld_b32         [    - 0x1c2 0x1c2 0x1c2] (B32 = B32 Vgpr M0) .tied(1);
        VMovrelsB32        v_movrels_b32         [    - 0x1c3 0x1c3 0x1c3] (B32 = Vgpr M0);
        VMovrelsdB32       v_movrelsd_b32        [    - 0x1c4 0x1c4 0x1c4] (B32 = Vgpr Vgpr M0) .tied(1);
        VSwapB32           v_swap_b32            [0x191 0x1e5 0x1e5 0x1e5] (B32 B32 = Vgpr Vgpr) .swap().short_only();
        VSwapB16           v_swap_b16            [    -     - 0x1e6 0x1e6] (B16 B16 = B16 B16) .swap().short_only();
        VPermlane64B32     v_permlane64_b32      [    -     - 0x1e7 0x1e7] (B32 = Vgpr) .permlane().short_only();
        VPermlane16B32     v_permlane16_b32      [    - 0x377 0x25b 0x25b] (B32 = Vgpr Sgpr Sgpr Vgpr) .tied(3).permlane();
        VPermlanex16B32    v_permlanex16_b32     [    - 0x378 0x25c 0x25c] (B32 = Vgpr Sgpr Sgpr Vgpr) .tied(3).permlane();
        VCndmaskB16        v_cndmask_b16         [    -     - 0x25d 0x25d] (B16 = B16 B16 Mask);
        VMbcntLoU32B32     v_mbcnt_lo_u32_b32    [0x28c 0x365 0x31f 0x31f] (B32 = B32 B32);
        VMbcntHiU32B32     v_mbcnt_hi_u32_b32    [0x28d 0x366 0x320 0x320] (B32 = B32 B32);
        VReadlaneB32       v_readlane_b32        [0x289 0x360 0x360 0x360] (Sgpr = Vgpr Sgpr) .cross_lane();
        VWritelaneB32      v_writelane_b32       [0x28a 0x361 0x361 0x361] (B32 = Sgpr Sgpr Vgpr) .tied(2).cross_lane();
        VPermlane16VarB32  v_permlane16_var_b32  [    -     -     - 0x30f] (B32 = Vgpr Vgpr Vgpr) .tied(2).permlane();
        VPermlanex16VarB32 v_permlanex16_var_b32 [    -     -     - 0x310] (B32 = Vgpr Vgpr Vgpr) .tied(2).permlane();
        VMovB64            v_mov_b64             [0x178     -     -     -] (B64 = B64) .since(Gfx94x);
        VAccvgprMovB32     v_accvgpr_mov_b32     [0x192     -     -     -] (Agpr = Agpr) .short_only().since(Gfx90a);
        VPermlane16SwapB32 v_permlane16_swap_b32 [0x199     -     -     -] (B32 B32 = Vgpr Vgpr) .swap().permlane().since(Gfx950);
        VPermlane32SwapB32 v_permlane32_swap_b32 [0x19a     -     -     -] (B32 B32 = Vgpr Vgpr) .swap().permlane().since(Gfx950);
    }

    // Conversions
    Valu {
        VCvtPkRtzF16F32   v_cvt_pk_rtz_f16_f32  [0x296 0x12f 0x12f 0x12f] (PkF16 = F32 F32) .formerly(Gfx1030, "v_cvt_pkrtz_f16_f32");
        VCvtI32F64        v_cvt_i32_f64         [0x143 0x183 0x183 0x183] (B32 = F64);
        VCvtF64I32        v_cvt_f64_i32         [0x144 0x184 0x184 0x184] (F64 = B32);
        VCvtF32I32        v_cvt_f32_i32         [0x145 0x185 0x185 0x185] (F32 = B32);
        VCvtF32U32        v_cvt_f32_u32         [0x146 0x186 0x186 0x186] (F32 = B32);
        VCvtU32F32        v_cvt_u32_f32         [0x147 0x187 0x187 0x187] (B32 = F32);
        VCvtI32F32        v_cvt_i32_f32         [0x148 0x188 0x188 0x188] (B32 = F32);
        VCvtF16F32        v_cvt_f16_f32         [0x14a 0x18a 0x18a 0x18a] (F16 = F32);
        VCvtF32F16        v_cvt_f32_f16         [0x14b 0x18b 0x18b 0x18b] (F32 = F16);
        VCvtNearestI32F32 v_cvt_nearest_i32_f32 [0x14c 0x18c 0x18c 0x18c] (B32 = F32) .formerly(Gfx1030, "v_cvt_rpi_i32_f32");
        VCvtFloorI32F32   v_cvt_floor_i32_f32   [0x14d 0x18d 0x18d 0x18d] (B32 = F32) .formerly(Gfx1030, "v_cvt_flr_i32_f32");
        VCvtOffF32I4      v_cvt_off_f32_i4      [0x14e 0x18e 0x18e 0x18e] (F32 = B32);
        VCvtF32F64        v_cvt_f32_f64         [0x14f 0x18f 0x18f 0x18f] (F32 = F64);
        VCvtF64F32        v_cvt_f64_f32         [0x150 0x190 0x190 0x190] (F64 = F32);
        VCvtF32Ubyte0     v_cvt_f32_ubyte0      [0x151 0x191 0x191 0x191] (F32 = B32);
        VCvtF32Ubyte1     v_cvt_f32_ubyte1      [0x152 0x192 0x192 0x192] (F32 = B32);
        VCvtF32Ubyte2     v_cvt_f32_ubyte2      [0x153 0x193 0x193 0x193] (F32 = B32);
        VCvtF32Ubyte3     v_cvt_f32_ubyte3      [0x154 0x194 0x194 0x194] (F32 = B32);
        VCvtU32F64        v_cvt_u32_f64         [0x155 0x195 0x195 0x195] (B32 = F64);
        VCvtF64U32        v_cvt_f64_u32         [0x156 0x196 0x196 0x196] (F64 = B32);
        VCvtF16U16        v_cvt_f16_u16         [0x179 0x1d0 0x1d0 0x1d0] (F16 = B16);
        VCvtF16I16        v_cvt_f16_i16         [0x17a 0x1d1 0x1d1 0x1d1] (F16 = B16);
        VCvtU16F16        v_cvt_u16_f16         [0x17b 0x1d2 0x1d2 0x1d2] (B16 = F16);
        VCvtI16F16        v_cvt_i16_f16         [0x17c 0x1d3 0x1d3 0x1d3] (B16 = F16);
        VSatPkU8I16       v_sat_pk_u8_i16       [0x18f 0x1e2 0x1e2 0x1e2] (B16 = PkB16);
        VCvtNormI16F16    v_cvt_norm_i16_f16    [0x18d 0x1e3 0x1e3 0x1e3] (B16 = F16);
        VCvtNormU16F16    v_cvt_norm_u16_f16    [0x18e 0x1e4 0x1e4 0x1e4] (B16 = F16);
        VCvtI32I16        v_cvt_i32_i16         [    -     - 0x1ea 0x1ea] (B32 = B16);
        VCvtU32U16        v_cvt_u32_u16         [    -     - 0x1eb 0x1eb] (B32 = B16);
        VCvtPkU8F32       v_cvt_pk_u8_f32       [0x1dd 0x15e 0x226 0x226] (B32 = F32 B32 B32);
        VCvtPkI16F32      v_cvt_pk_i16_f32      [    -     - 0x306 0x306] (PkB16 = F32 F32);
        VCvtPkU16F32      v_cvt_pk_u16_f32      [    -     - 0x307 0x307] (PkB16 = F32 F32);
        VPackB32F16       v_pack_b32_f16        [0x2a0 0x311 0x311 0x311] (B32 = F16 F16);
        VCvtPkNormI16F16  v_cvt_pk_norm_i16_f16 [0x299 0x312 0x312 0x312] (PkB16 = F16 F16) .formerly(Gfx1030, "v_cvt_pknorm_i16_f16");
        VCvtPkNormU16F16  v_cvt_pk_norm_u16_f16 [0x29a 0x313 0x313 0x313] (PkB16 = F16 F16) .formerly(Gfx1030, "v_cvt_pknorm_u16_f16");
        VCvtPkNormI16F32  v_cvt_pk_norm_i16_f32 [0x294 0x368 0x321 0x321] (PkB16 = F32 F32) .formerly(Gfx1030, "v_cvt_pknorm_i16_f32");
        VCvtPkNormU16F32  v_cvt_pk_norm_u16_f32 [0x295 0x369 0x322 0x322] (PkB16 = F32 F32) .formerly(Gfx1030, "v_cvt_pknorm_u16_f32");
        VCvtPkU16U32      v_cvt_pk_u16_u32      [0x297 0x36a 0x323 0x323] (PkB16 = B32 B32);
        VCvtPkI16I32      v_cvt_pk_i16_i32      [0x298 0x36b 0x324 0x324] (PkB16 = B32 B32);
        VCvtF32Fp8        v_cvt_f32_fp8         [0x194     -     - 0x1ec] (F32 = B32) .fp8_source().since(Gfx942);
        VCvtF32Bf8        v_cvt_f32_bf8         [0x195     -     - 0x1ed] (F32 = B32) .fp8_source().since(Gfx942);
        VCvtPkF32Fp8      v_cvt_pk_f32_fp8      [0x196     -     - 0x1ee] (PkF32 = B16) .fp8_source().since(Gfx942);
        VCvtPkF32Bf8      v_cvt_pk_f32_bf8      [0x197     -     - 0x1ef] (PkF32 = B16) .fp8_source().since(Gfx942);
        VCvtPkFp8F32      v_cvt_pk_fp8_f32      [0x2a2     -     - 0x369] (B16 = F32 F32) .since(Gfx942);
        VCvtPkBf8F32      v_cvt_pk_bf8_f32      [0x2a3     -     - 0x36a] (B16 = F32 F32) .since(Gfx942);
        VCvtF32Bf16       v_cvt_f32_bf16        [0x19b     -     -     -] (F32 = Bf16) .since(Gfx950);
        VCvtPkF16F32      v_cvt_pk_f16_f32      [0x267     -     -     -] (PkF16 = F32 F32) .since(Gfx950);
        VCvtPkBf16F32     v_cvt_pk_bf16_f32     [0x268     -     -     -] (PkBf16 = F32 F32) .since(Gfx950);
        VCvtSrFp8F32      v_cvt_sr_fp8_f32      [0x2a4     -     - 0x36b] (B32 = F32 B32 Vgpr) .byte_result().since(Gfx942);
        VCvtSrBf8F32      v_cvt_sr_bf8_f32      [0x2a5     -     - 0x36c] (B32 = F32 B32 Vgpr) .byte_result().since(Gfx942);
        VCvtSrF16F32      v_cvt_sr_f16_f32      [0x2a6     -     -     -] (F16 = F32 B32) .since(Gfx950);
        VCvtSrBf16F32     v_cvt_sr_bf16_f32     [0x2a7     -     -     -] (Bf16 = F32 B32) .since(Gfx950);
    }

    // Conversions to and from 8-, 6- and 4-bit floats with a scale, which is the last F32 source
    Valu {
        VCvtScalef32PkFp8F32      v_cvt_scalef32_pk_fp8_f32       [0x235     -     -     -] (B16 = F32 F32 F32) .since(Gfx950);
        VCvtScalef32PkBf8F32      v_cvt_scalef32_pk_bf8_f32       [0x236     -     -     -] (B16 = F32 F32 F32) .since(Gfx950);
        VCvtScalef32SrFp8F32      v_cvt_scalef32_sr_fp8_f32       [0x237     -     -     -] (B32 = F32 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32SrBf8F32      v_cvt_scalef32_sr_bf8_f32       [0x238     -     -     -] (B32 = F32 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32PkF32Fp8      v_cvt_scalef32_pk_f32_fp8       [0x239     -     -     -] (PkF32 = B16 F32) .since(Gfx950);
        VCvtScalef32PkF32Bf8      v_cvt_scalef32_pk_f32_bf8       [0x23a     -     -     -] (PkF32 = B16 F32) .since(Gfx950);
        VCvtScalef32F32Fp8        v_cvt_scalef32_f32_fp8          [0x23b     -     -     -] (F32 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32F32Bf8        v_cvt_scalef32_f32_bf8          [0x23c     -     -     -] (F32 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32PkFp4F32      v_cvt_scalef32_pk_fp4_f32       [0x23d     -     -     -] (B32 = F32 F32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32SrPkFp4F32    v_cvt_scalef32_sr_pk_fp4_f32    [0x23e     -     -     -] (B32 = PkF32 B32 F32 Vgpr) .byte_result().early_clobber().since(Gfx950);
        VCvtScalef32PkF32Fp4      v_cvt_scalef32_pk_f32_fp4       [0x23f     -     -     -] (PkF32 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32PkFp8F16      v_cvt_scalef32_pk_fp8_f16       [0x240     -     -     -] (B16 = PkF16 F32) .since(Gfx950);
        VCvtScalef32PkBf8F16      v_cvt_scalef32_pk_bf8_f16       [0x241     -     -     -] (B16 = PkF16 F32) .since(Gfx950);
        VCvtScalef32SrFp8F16      v_cvt_scalef32_sr_fp8_f16       [0x242     -     -     -] (B32 = F16 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32SrBf8F16      v_cvt_scalef32_sr_bf8_f16       [0x243     -     -     -] (B32 = F16 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32PkFp8Bf16     v_cvt_scalef32_pk_fp8_bf16      [0x244     -     -     -] (B16 = PkBf16 F32) .since(Gfx950);
        VCvtScalef32PkBf8Bf16     v_cvt_scalef32_pk_bf8_bf16      [0x245     -     -     -] (B16 = PkBf16 F32) .since(Gfx950);
        VCvtScalef32SrFp8Bf16     v_cvt_scalef32_sr_fp8_bf16      [0x246     -     -     -] (B32 = Bf16 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32SrBf8Bf16     v_cvt_scalef32_sr_bf8_bf16      [0x247     -     -     -] (B32 = Bf16 B32 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32PkF16Fp8      v_cvt_scalef32_pk_f16_fp8       [0x248     -     -     -] (PkF16 = B16 F32) .since(Gfx950);
        VCvtScalef32PkF16Bf8      v_cvt_scalef32_pk_f16_bf8       [0x249     -     -     -] (PkF16 = B16 F32) .since(Gfx950);
        VCvtScalef32F16Fp8        v_cvt_scalef32_f16_fp8          [0x24a     -     -     -] (F16 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32F16Bf8        v_cvt_scalef32_f16_bf8          [0x24b     -     -     -] (F16 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32PkFp4F16      v_cvt_scalef32_pk_fp4_f16       [0x24c     -     -     -] (B32 = PkF16 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32PkFp4Bf16     v_cvt_scalef32_pk_fp4_bf16      [0x24d     -     -     -] (B32 = PkBf16 F32 Vgpr) .byte_result().since(Gfx950);
        VCvtScalef32SrPkFp4F16    v_cvt_scalef32_sr_pk_fp4_f16    [0x24e     -     -     -] (B32 = PkF16 B32 F32 Vgpr) .byte_result().early_clobber().since(Gfx950);
        VCvtScalef32SrPkFp4Bf16   v_cvt_scalef32_sr_pk_fp4_bf16   [0x24f     -     -     -] (B32 = PkBf16 B32 F32 Vgpr) .byte_result().early_clobber().since(Gfx950);
        VCvtScalef32PkF16Fp4      v_cvt_scalef32_pk_f16_fp4       [0x250     -     -     -] (PkF16 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32PkBf16Fp4     v_cvt_scalef32_pk_bf16_fp4      [0x251     -     -     -] (PkBf16 = B32 F32) .byte_source().since(Gfx950);
        VCvtScalef32_2xpk16Fp6F32 v_cvt_scalef32_2xpk16_fp6_f32   [0x252     -     -     -] (B192 = B512 B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32_2xpk16Bf6F32 v_cvt_scalef32_2xpk16_bf6_f32   [0x253     -     -     -] (B192 = B512 B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Fp6F32  v_cvt_scalef32_sr_pk32_fp6_f32  [0x254     -     -     -] (B192 = B1024 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Bf6F32  v_cvt_scalef32_sr_pk32_bf6_f32  [0x255     -     -     -] (B192 = B1024 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32F32Fp6    v_cvt_scalef32_pk32_f32_fp6     [0x256     -     -     -] (B1024 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32F32Bf6    v_cvt_scalef32_pk32_f32_bf6     [0x257     -     -     -] (B1024 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Fp6F16    v_cvt_scalef32_pk32_fp6_f16     [0x258     -     -     -] (B192 = B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Fp6Bf16   v_cvt_scalef32_pk32_fp6_bf16    [0x259     -     -     -] (B192 = B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Bf6F16    v_cvt_scalef32_pk32_bf6_f16     [0x25a     -     -     -] (B192 = B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Bf6Bf16   v_cvt_scalef32_pk32_bf6_bf16    [0x25b     -     -     -] (B192 = B512 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Fp6F16  v_cvt_scalef32_sr_pk32_fp6_f16  [0x25c     -     -     -] (B192 = B512 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Fp6Bf16 v_cvt_scalef32_sr_pk32_fp6_bf16 [0x25d     -     -     -] (B192 = B512 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Bf6F16  v_cvt_scalef32_sr_pk32_bf6_f16  [0x25e     -     -     -] (B192 = B512 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32SrPk32Bf6Bf16 v_cvt_scalef32_sr_pk32_bf6_bf16 [0x25f     -     -     -] (B192 = B512 B32 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32F16Fp6    v_cvt_scalef32_pk32_f16_fp6     [0x260     -     -     -] (B512 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Bf16Fp6   v_cvt_scalef32_pk32_bf16_fp6    [0x261     -     -     -] (B512 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32F16Bf6    v_cvt_scalef32_pk32_f16_bf6     [0x262     -     -     -] (B512 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32Pk32Bf16Bf6   v_cvt_scalef32_pk32_bf16_bf6    [0x263     -     -     -] (B512 = B192 F32) .early_clobber().since(Gfx950);
        VCvtScalef32PkBf16Fp8     v_cvt_scalef32_pk_bf16_fp8      [0x269     -     -     -] (PkBf16 = B16 F32) .since(Gfx950);
        VCvtScalef32PkBf16Bf8     v_cvt_scalef32_pk_bf16_bf8      [0x26a     -     -     -] (PkBf16 = B16 F32) .since(Gfx950);
    }

    // Dot products
    Valu {
        VDot2accF32F16 v_dot2acc_f32_f16 [0x137 0x102 0x102     -] (F32 = PkF16 PkF16 F32) .commutative().tied(2).dot().since(Gfx908).since(Gfx1011).formerly(Gfx1030, "v_dot2c_f32_f16");
        VDot2F16F16    v_dot2_f16_f16    [    -     - 0x266 0x266] (F16 = PkF16 PkF16 F16) .commutative().dot();
        VDot2Bf16Bf16  v_dot2_bf16_bf16  [    -     - 0x267 0x267] (Bf16 = PkBf16 PkBf16 Bf16) .commutative().dot();
        VDot2cF32Bf16  v_dot2c_f32_bf16  [0x116     -     -     -] (F32 = PkBf16 PkBf16 F32) .commutative().tied(2).dot().since(Gfx950);
        VDot2cI32I16   v_dot2c_i32_i16   [0x138     -     -     -] (B32 = PkB16 PkB16 B32) .commutative().tied(2).dot().since(Gfx908);
        VDot4cI32I8    v_dot4c_i32_i8    [0x139 0x10d     -     -] (B32 = B32 B32 B32) .commutative().tied(2).dot().since(Gfx908).since(Gfx1011);
        VDot8cI32I4    v_dot8c_i32_i4    [0x13a     -     -     -] (B32 = B32 B32 B32) .commutative().tied(2).dot().since(Gfx908);
    }

    // Vector f64
    Valu {
        VTruncF64       v_trunc_f64         [0x157 0x197 0x197 0x197] (F64 = F64);
        VCeilF64        v_ceil_f64          [0x158 0x198 0x198 0x198] (F64 = F64);
        VRndneF64       v_rndne_f64         [0x159 0x199 0x199 0x199] (F64 = F64);
        VFloorF64       v_floor_f64         [0x15a 0x19a 0x19a 0x19a] (F64 = F64);
        VRcpF64         v_rcp_f64           [0x165 0x1af 0x1af 0x1af] (F64 = F64) .trans();
        VRsqF64         v_rsq_f64           [0x166 0x1b1 0x1b1 0x1b1] (F64 = F64) .trans();
        VSqrtF64        v_sqrt_f64          [0x168 0x1b4 0x1b4 0x1b4] (F64 = F64) .trans();
        VFrexpExpI32F64 v_frexp_exp_i32_f64 [0x170 0x1bc 0x1bc 0x1bc] (B32 = F64);
        VFrexpMantF64   v_frexp_mant_f64    [0x171 0x1bd 0x1bd 0x1bd] (F64 = F64);
        VFractF64       v_fract_f64         [0x172 0x1be 0x1be 0x1be] (F64 = F64);
        VFmaF64         v_fma_f64           [0x1cc 0x14c 0x214 0x214] (F64 = F64 F64 F64) .commutative();
        VDivFixupF64    v_div_fixup_f64     [0x1df 0x160 0x228 0x228] (F64 = F64 F64 F64);
        VDivFmasF64     v_div_fmas_f64      [0x1e3 0x170 0x238 0x238] (F64 = F64 F64 F64 Vcc);
        VDivScaleF64    v_div_scale_f64     [0x1e1 0x16e 0x2fd 0x2fd] (F64 Mask = F64 F64 F64);
        VAddF64         v_add_f64           [0x280 0x164 0x327 0x102] (F64 = F64 F64) .commutative();
        VMulF64         v_mul_f64           [0x281 0x165 0x328 0x106] (F64 = F64 F64) .commutative();
        VMinF64         v_min_f64           [0x282 0x166 0x329 0x10d] (F64 = F64 F64) .commutative().renamed(Gfx1200, "v_min_num_f64");
        VMaxF64         v_max_f64           [0x283 0x167 0x32a 0x10e] (F64 = F64 F64) .commutative().renamed(Gfx1200, "v_max_num_f64");
        VLdexpF64       v_ldexp_f64         [0x284 0x168 0x32b 0x32b] (F64 = F64 B32);
        VTrigPreopF64   v_trig_preop_f64    [0x292 0x174 0x32f 0x32f] (F64 = F64 B32);
        VMinimumF64     v_minimum_f64       [    -     -     - 0x341] (F64 = F64 F64) .commutative();
        VMaximumF64     v_maximum_f64       [    -     -     - 0x342] (F64 = F64 F64) .commutative();
        VFmacF64        v_fmac_f64          [0x104     -     -     -] (F64 = F64 F64 F64) .commutative().tied(2).since(Gfx90a);
    }

    // Vector f32
    Valu {
        VAddF32            v_add_f32            [0x101 0x103 0x103 0x103] (F32 = F32 F32) .commutative();
        VSubF32            v_sub_f32            [0x102 0x104 0x104 0x104] (F32 = F32 F32) .commutes_to(VSubrevF32);
        VSubrevF32         v_subrev_f32         [0x103 0x105 0x105 0x105] (F32 = F32 F32) .commutes_to(VSubF32);
        VFmacDx9ZeroF32    v_fmac_dx9_zero_f32  [    - 0x106 0x106     -] (F32 = F32 F32 F32) .commutative().tied(2).since(Gfx1030).formerly(Gfx1030, "v_fmac_legacy_f32");
        VMulDx9ZeroF32     v_mul_dx9_zero_f32   [0x104 0x107 0x107 0x107] (F32 = F32 F32) .commutative().renumbered_since(Gfx90a, 0x2a1).formerly(Gfx1030, "v_mul_legacy_f32");
        VMulF32            v_mul_f32            [0x105 0x108 0x108 0x108] (F32 = F32 F32) .commutative();
        VMinF32            v_min_f32            [0x10a 0x10f 0x10f 0x115] (F32 = F32 F32) .commutative().renamed(Gfx1200, "v_min_num_f32");
        VMaxF32            v_max_f32            [0x10b 0x110 0x110 0x116] (F32 = F32 F32) .commutative().renamed(Gfx1200, "v_max_num_f32");
        VFmacF32           v_fmac_f32           [0x13b 0x12b 0x12b 0x12b] (F32 = F32 F32 F32) .commutative().tied(2).since(Gfx906);
        VFmamkF32          v_fmamk_f32          [0x117 0x12c 0x12c 0x12c] (F32 = F32 Literal32 F32) .short_only().since(Gfx94x);
        VFmaakF32          v_fmaak_f32          [0x118 0x12d 0x12d 0x12d] (F32 = F32 F32 Literal32) .commutative().short_only().since(Gfx94x);
        VFractF32          v_fract_f32          [0x15b 0x1a0 0x1a0 0x1a0] (F32 = F32);
        VTruncF32          v_trunc_f32          [0x15c 0x1a1 0x1a1 0x1a1] (F32 = F32);
        VCeilF32           v_ceil_f32           [0x15d 0x1a2 0x1a2 0x1a2] (F32 = F32);
        VRndneF32          v_rndne_f32          [0x15e 0x1a3 0x1a3 0x1a3] (F32 = F32);
        VFloorF32          v_floor_f32          [0x15f 0x1a4 0x1a4 0x1a4] (F32 = F32);
        VExpF32            v_exp_f32            [0x160 0x1a5 0x1a5 0x1a5] (F32 = F32) .trans();
        VLogF32            v_log_f32            [0x161 0x1a7 0x1a7 0x1a7] (F32 = F32) .trans();
        VRcpF32            v_rcp_f32            [0x162 0x1aa 0x1aa 0x1aa] (F32 = F32) .trans();
        VRcpIflagF32       v_rcp_iflag_f32      [0x163 0x1ab 0x1ab 0x1ab] (F32 = F32) .trans();
        VRsqF32            v_rsq_f32            [0x164 0x1ae 0x1ae 0x1ae] (F32 = F32) .trans();
        VSqrtF32           v_sqrt_f32           [0x167 0x1b3 0x1b3 0x1b3] (F32 = F32) .trans();
        VSinF32            v_sin_f32            [0x169 0x1b5 0x1b5 0x1b5] (F32 = F32) .trans();
        VCosF32            v_cos_f32            [0x16a 0x1b6 0x1b6 0x1b6] (F32 = F32) .trans();
        VFrexpExpI32F32    v_frexp_exp_i32_f32  [0x173 0x1bf 0x1bf 0x1bf] (B32 = F32);
        VFrexpMantF32      v_frexp_mant_f32     [0x174 0x1c0 0x1c0 0x1c0] (F32 = F32);
        VFmaDx9ZeroF32     v_fma_dx9_zero_f32   [    - 0x140 0x209 0x209] (F32 = F32 F32 F32) .commutative().since(Gfx1030).formerly(Gfx1030, "v_fma_legacy_f32");
        VCubeidF32         v_cubeid_f32         [0x1c4 0x144 0x20c 0x20c] (F32 = F32 F32 F32);
        VCubescF32         v_cubesc_f32         [0x1c5 0x145 0x20d 0x20d] (F32 = F32 F32 F32);
        VCubetcF32         v_cubetc_f32         [0x1c6 0x146 0x20e 0x20e] (F32 = F32 F32 F32);
        VCubemaF32         v_cubema_f32         [0x1c7 0x147 0x20f 0x20f] (F32 = F32 F32 F32);
        VFmaF32            v_fma_f32            [0x1cb 0x14b 0x213 0x213] (F32 = F32 F32 F32) .commutative();
        VMin3F32           v_min3_f32           [0x1d0 0x151 0x219 0x229] (F32 = F32 F32 F32) .commutative().renamed(Gfx1200, "v_min3_num_f32");
        VMax3F32           v_max3_f32           [0x1d3 0x154 0x21c 0x22a] (F32 = F32 F32 F32) .commutative().renamed(Gfx1200, "v_max3_num_f32");
        VMed3F32           v_med3_f32           [0x1d6 0x157 0x21f 0x231] (F32 = F32 F32 F32) .commutative().renamed(Gfx1200, "v_med3_num_f32");
        VDivFixupF32       v_div_fixup_f32      [0x1de 0x15f 0x227 0x227] (F32 = F32 F32 F32);
        VDivFmasF32        v_div_fmas_f32       [0x1e2 0x16f 0x237 0x237] (F32 = F32 F32 F32 Vcc);
        VMaxminF32         v_maxmin_f32         [    -     - 0x25e 0x269] (F32 = F32 F32 F32) .commutative().renamed(Gfx1200, "v_maxmin_num_f32");
        VMinmaxF32         v_minmax_f32         [    -     - 0x25f 0x268] (F32 = F32 F32 F32) .commutative().renamed(Gfx1200, "v_minmax_num_f32");
        VDivScaleF32       v_div_scale_f32      [0x1e0 0x16d 0x2fc 0x2fc] (F32 Mask = F32 F32 F32);
        VLdexpF32          v_ldexp_f32          [0x288 0x362 0x31c 0x31c] (F32 = F32 B32);
        VMinimum3F32       v_minimum3_f32       [0x2a8     -     - 0x22d] (F32 = F32 F32 F32) .commutative().since(Gfx950);
        VMaximum3F32       v_maximum3_f32       [0x2a9     -     - 0x22e] (F32 = F32 F32 F32) .commutative().since(Gfx950);
        VMinimummaximumF32 v_minimummaximum_f32 [    -     -     - 0x26c] (F32 = F32 F32 F32);
        VMaximumminimumF32 v_maximumminimum_f32 [    -     -     - 0x26d] (F32 = F32 F32 F32);
        VSExpF32           v_s_exp_f32          [    -     -     - 0x280] (Sgpr = F32) .trans();
        VSLogF32           v_s_log_f32          [    -     -     - 0x282] (Sgpr = F32) .trans();
        VSRcpF32           v_s_rcp_f32          [    -     -     - 0x284] (Sgpr = F32) .trans();
        VSRsqF32           v_s_rsq_f32          [    -     -     - 0x286] (Sgpr = F32) .trans();
        VSSqrtF32          v_s_sqrt_f32         [    -     -     - 0x288] (Sgpr = F32) .trans();
        VMinimumF32        v_minimum_f32        [    -     -     - 0x365] (F32 = F32 F32) .commutative();
        VMaximumF32        v_maximum_f32        [    -     -     - 0x366] (F32 = F32 F32) .commutative();
        VMacF32            v_mac_f32            [0x116 0x11f     -     -] (F32 = F32 F32 F32) .commutative().tied(2).until(Gfx90a).until(Gfx1011);
        VMadmkF32          v_madmk_f32          [0x117 0x120     -     -] (F32 = F32 Literal32 F32) .short_only().until(Gfx90a).until(Gfx1011);
        VMadakF32          v_madak_f32          [0x118 0x121     -     -] (F32 = F32 F32 Literal32) .commutative().short_only().until(Gfx90a).until(Gfx1011);
        VMadF32            v_mad_f32            [0x1c1 0x141     -     -] (F32 = F32 F32 F32) .commutative().until(Gfx90a).until(Gfx1011);
        VMadLegacyF32      v_mad_legacy_f32     [0x1c0 0x140     -     -] (F32 = F32 F32 F32) .commutative().until(Gfx90a).until(Gfx1011);
    }

    // Vector f16
    Valu {
        VAddF16            v_add_f16            [0x11f 0x132 0x132 0x132] (F16 = F16 F16) .commutative();
        VSubF16            v_sub_f16            [0x120 0x133 0x133 0x133] (F16 = F16 F16) .commutes_to(VSubrevF16);
        VSubrevF16         v_subrev_f16         [0x121 0x134 0x134 0x134] (F16 = F16 F16) .commutes_to(VSubF16);
        VMulF16            v_mul_f16            [0x122 0x135 0x135 0x135] (F16 = F16 F16) .commutative();
        VFmacF16           v_fmac_f16           [    - 0x136 0x136 0x136] (F16 = F16 F16 F16) .commutative().tied(2);
        VFmamkF16          v_fmamk_f16          [    - 0x137 0x137 0x137] (F16 = F16 Literal16 F16) .short_only();
        VFmaakF16          v_fmaak_f16          [    - 0x138 0x138 0x138] (F16 = F16 F16 Literal16) .commutative().short_only();
        VMaxF16            v_max_f16            [0x12d 0x139 0x139 0x131] (F16 = F16 F16) .commutative().renamed(Gfx1200, "v_max_num_f16");
        VMinF16            v_min_f16            [0x12e 0x13a 0x13a 0x130] (F16 = F16 F16) .commutative().renamed(Gfx1200, "v_min_num_f16");
        VLdexpF16          v_ldexp_f16          [0x133 0x13b 0x13b 0x13b] (F16 = F16 B16);
        VPkFmacF16         v_pk_fmac_f16        [0x13c 0x13c 0x13c 0x13c] (PkF16 = SplatF16 SplatF16 PkF16) .commutative().tied(2).short_only().since(Gfx908);
        VRcpF16            v_rcp_f16            [0x17d 0x1d4 0x1d4 0x1d4] (F16 = F16) .trans();
        VSqrtF16           v_sqrt_f16           [0x17e 0x1d5 0x1d5 0x1d5] (F16 = F16) .trans();
        VRsqF16            v_rsq_f16            [0x17f 0x1d6 0x1d6 0x1d6] (F16 = F16) .trans();
        VLogF16            v_log_f16            [0x180 0x1d7 0x1d7 0x1d7] (F16 = F16) .trans();
        VExpF16            v_exp_f16            [0x181 0x1d8 0x1d8 0x1d8] (F16 = F16) .trans();
        VFrexpMantF16      v_frexp_mant_f16     [0x182 0x1d9 0x1d9 0x1d9] (F16 = F16);
        VFrexpExpI16F16    v_frexp_exp_i16_f16  [0x183 0x1da 0x1da 0x1da] (B16 = F16);
        VFloorF16          v_floor_f16          [0x184 0x1db 0x1db 0x1db] (F16 = F16);
        VCeilF16           v_ceil_f16           [0x185 0x1dc 0x1dc 0x1dc] (F16 = F16);
        VTruncF16          v_trunc_f16          [0x186 0x1dd 0x1dd 0x1dd] (F16 = F16);
        VRndneF16          v_rndne_f16          [0x187 0x1de 0x1de 0x1de] (F16 = F16);
        VFractF16          v_fract_f16          [0x188 0x1df 0x1df 0x1df] (F16 = F16);
        VSinF16            v_sin_f16            [0x189 0x1e0 0x1e0 0x1e0] (F16 = F16) .trans();
        VCosF16            v_cos_f16            [0x18a 0x1e1 0x1e1 0x1e1] (F16 = F16) .trans();
        VFmaF16            v_fma_f16            [0x206 0x34b 0x248 0x248] (F16 = F16 F16 F16) .commutative();
        VMin3F16           v_min3_f16           [0x1f4 0x351 0x249 0x22b] (F16 = F16 F16 F16) .commutative().renamed(Gfx1200, "v_min3_num_f16");
        VMax3F16           v_max3_f16           [0x1f7 0x354 0x24c 0x22c] (F16 = F16 F16 F16) .commutative().renamed(Gfx1200, "v_max3_num_f16");
        VMed3F16           v_med3_f16           [0x1fa 0x357 0x24f 0x232] (F16 = F16 F16 F16) .commutative().renamed(Gfx1200, "v_med3_num_f16");
        VDivFixupF16       v_div_fixup_f16      [0x207 0x35f 0x254 0x254] (F16 = F16 F16 F16);
        VMaxminF16         v_maxmin_f16         [    -     - 0x260 0x26b] (F16 = F16 F16 F16) .commutative().renamed(Gfx1200, "v_maxmin_num_f16");
        VMinmaxF16         v_minmax_f16         [    -     - 0x261 0x26a] (F16 = F16 F16 F16) .commutative().renamed(Gfx1200, "v_minmax_num_f16");
        VMinimum3F16       v_minimum3_f16       [    -     -     - 0x22f] (F16 = F16 F16 F16) .commutative();
        VMaximum3F16       v_maximum3_f16       [    -     -     - 0x230] (F16 = F16 F16 F16) .commutative();
        VMinimummaximumF16 v_minimummaximum_f16 [    -     -     - 0x26e] (F16 = F16 F16 F16);
        VMaximumminimumF16 v_maximumminimum_f16 [    -     -     - 0x26f] (F16 = F16 F16 F16);
        VSExpF16           v_s_exp_f16          [    -     -     - 0x281] (Sgpr = F16) .trans();
        VSLogF16           v_s_log_f16          [    -     -     - 0x283] (Sgpr = F16) .trans();
        VSRcpF16           v_s_rcp_f16          [    -     -     - 0x285] (Sgpr = F16) .trans();
        VSRsqF16           v_s_rsq_f16          [    -     -     - 0x287] (Sgpr = F16) .trans();
        VSSqrtF16          v_s_sqrt_f16         [    -     -     - 0x289] (Sgpr = F16) .trans();
        VMinimumF16        v_minimum_f16        [    -     -     - 0x367] (F16 = F16 F16) .commutative();
        VMaximumF16        v_maximum_f16        [    -     -     - 0x368] (F16 = F16 F16) .commutative();
        VMacF16            v_mac_f16            [0x123     -     -     -] (F16 = F16 F16 F16) .commutative().tied(2);
        VMadmkF16          v_madmk_f16          [0x124     -     -     -] (F16 = F16 Literal16 F16) .short_only();
        VMadakF16          v_madak_f16          [0x125     -     -     -] (F16 = F16 F16 Literal16) .commutative().short_only();
        VMadF16            v_mad_f16            [0x203     -     -     -] (F16 = F16 F16 F16) .commutative();
        VMadLegacyF16      v_mad_legacy_f16     [0x1ea     -     -     -] (F16 = F16 F16 F16) .commutative();
        VFmaLegacyF16      v_fma_legacy_f16     [0x1ee     -     -     -] (F16 = F16 F16 F16) .commutative();
    }

    // Vector 16-bit integers
    Valu {
        VNotB16      v_not_b16       [    -     - 0x1e9 0x1e9] (B16 = B16);
        VSadU16      v_sad_u16       [0x1db 0x15c 0x224 0x224] (B32 = PkB16 PkB16 B32) .commutative();
        VMadU16      v_mad_u16       [0x204 0x340 0x241 0x241] (B16 = B16 B16 B16) .commutative();
        VMin3I16     v_min3_i16      [0x1f5 0x352 0x24a 0x24a] (B16 = B16 B16 B16) .commutative();
        VMin3U16     v_min3_u16      [0x1f6 0x353 0x24b 0x24b] (B16 = B16 B16 B16) .commutative();
        VMax3I16     v_max3_i16      [0x1f8 0x355 0x24d 0x24d] (B16 = B16 B16 B16) .commutative();
        VMax3U16     v_max3_u16      [0x1f9 0x356 0x24e 0x24e] (B16 = B16 B16 B16) .commutative();
        VMed3I16     v_med3_i16      [0x1fb 0x358 0x250 0x250] (B16 = B16 B16 B16) .commutative();
        VMed3U16     v_med3_u16      [0x1fc 0x359 0x251 0x251] (B16 = B16 B16 B16) .commutative();
        VMadI16      v_mad_i16       [0x205 0x35e 0x253 0x253] (B16 = B16 B16 B16) .commutative();
        VMadLegacyU16 v_mad_legacy_u16 [0x1eb     -     -     -] (B16 = B16 B16 B16) .commutative();
        VMadLegacyI16 v_mad_legacy_i16 [0x1ec     -     -     -] (B16 = B16 B16 B16) .commutative();
        VAddNcU16    v_add_nc_u16    [0x126 0x303 0x303 0x303] (B16 = B16 B16) .commutative().formerly(Gfx950, "v_add_u16");
        VSubNcU16    v_sub_nc_u16    [0x127 0x304 0x304 0x304] (B16 = B16 B16) .commutes_to(VSubrevNcU16).formerly(Gfx950, "v_sub_u16");
        VMulLoU16    v_mul_lo_u16    [0x129 0x305 0x305 0x305] (B16 = B16 B16) .commutative();
        VMaxU16      v_max_u16       [0x12f 0x309 0x309 0x309] (B16 = B16 B16) .commutative();
        VMaxI16      v_max_i16       [0x130 0x30a 0x30a 0x30a] (B16 = B16 B16) .commutative();
        VMinU16      v_min_u16       [0x131 0x30b 0x30b 0x30b] (B16 = B16 B16) .commutative();
        VMinI16      v_min_i16       [0x132 0x30c 0x30c 0x30c] (B16 = B16 B16) .commutative();
        VAddNcI16    v_add_nc_i16    [0x29e 0x30d 0x30d 0x30d] (B16 = B16 B16) .commutative().formerly(Gfx950, "v_add_i16");
        VSubNcI16    v_sub_nc_i16    [0x29f 0x30e 0x30e 0x30e] (B16 = B16 B16) .formerly(Gfx950, "v_sub_i16");
        VLshlrevB16  v_lshlrev_b16   [0x12a 0x314 0x338 0x338] (B16 = B16 B16);
        VLshrrevB16  v_lshrrev_b16   [0x12b 0x307 0x339 0x339] (B16 = B16 B16);
        VAshrrevI16  v_ashrrev_i16   [0x12c 0x308 0x33a 0x33a] (B16 = B16 B16);
        VAndB16      v_and_b16       [    -     - 0x362 0x362] (B16 = B16 B16) .commutative();
        VOrB16       v_or_b16        [    -     - 0x363 0x363] (B16 = B16 B16) .commutative();
        VXorB16      v_xor_b16       [    -     - 0x364 0x364] (B16 = B16 B16) .commutative();
        VSubrevNcU16 v_subrev_nc_u16 [0x128     -     -     -] (B16 = B16 B16) .commutes_to(VSubNcU16).formerly(Gfx950, "v_subrev_u16");
        VBitop3B16   v_bitop3_b16    [0x233     -     -     -] (B16 = B16 B16 B16) .immediate().since(Gfx950);
    }

    // Vector 32- and 64-bit integers
    Valu {
        VMulI32I24     v_mul_i32_i24      [0x106 0x109 0x109 0x109] (B32 = B32 B32) .commutative();
        VMulHiI32I24   v_mul_hi_i32_i24   [0x107 0x10a 0x10a 0x10a] (B32 = B32 B32) .commutative();
        VMulU32U24     v_mul_u32_u24      [0x108 0x10b 0x10b 0x10b] (B32 = B32 B32) .commutative();
        VMulHiU32U24   v_mul_hi_u32_u24   [0x109 0x10c 0x10c 0x10c] (B32 = B32 B32) .commutative();
        VMinI32        v_min_i32          [0x10c 0x111 0x111 0x111] (B32 = B32 B32) .commutative();
        VMaxI32        v_max_i32          [0x10d 0x112 0x112 0x112] (B32 = B32 B32) .commutative();
        VMinU32        v_min_u32          [0x10e 0x113 0x113 0x113] (B32 = B32 B32) .commutative();
        VMaxU32        v_max_u32          [0x10f 0x114 0x114 0x114] (B32 = B32 B32) .commutative();
        VLshlrevB32    v_lshlrev_b32      [0x112 0x11a 0x118 0x118] (B32 = B32 B32);
        VLshrrevB32    v_lshrrev_b32      [0x110 0x116 0x119 0x119] (B32 = B32 B32);
        VAshrrevI32    v_ashrrev_i32      [0x111 0x118 0x11a 0x11a] (B32 = B32 B32);
        VAndB32        v_and_b32          [0x113 0x11b 0x11b 0x11b] (B32 = B32 B32) .commutative();
        VOrB32         v_or_b32           [0x114 0x11c 0x11c 0x11c] (B32 = B32 B32) .commutative();
        VXorB32        v_xor_b32          [0x115 0x11d 0x11d 0x11d] (B32 = B32 B32) .commutative();
        VXnorB32       v_xnor_b32         [0x13d 0x11e 0x11e 0x11e] (B32 = B32 B32) .commutative().since(Gfx906);
        VAddCoCiU32    v_add_co_ci_u32    [0x11c 0x128 0x120 0x120] (B32 Mask = B32 B32 Mask) .commutative().formerly(Gfx950, "v_addc_co_u32");
        VSubCoCiU32    v_sub_co_ci_u32    [0x11d 0x129 0x121 0x121] (B32 Mask = B32 B32 Mask) .commutes_to(VSubrevCoCiU32).formerly(Gfx950, "v_subb_co_u32");
        VSubrevCoCiU32 v_subrev_co_ci_u32 [0x11e 0x12a 0x122 0x122] (B32 Mask = B32 B32 Mask) .commutes_to(VSubCoCiU32).formerly(Gfx950, "v_subbrev_co_u32");
        VAddNcU32      v_add_nc_u32       [0x134 0x125 0x125 0x125] (B32 = B32 B32) .commutative().formerly(Gfx950, "v_add_u32");
        VSubNcU32      v_sub_nc_u32       [0x135 0x126 0x126 0x126] (B32 = B32 B32) .commutes_to(VSubrevNcU32).formerly(Gfx950, "v_sub_u32");
        VSubrevNcU32   v_subrev_nc_u32    [0x136 0x127 0x127 0x127] (B32 = B32 B32) .commutes_to(VSubNcU32).formerly(Gfx950, "v_subrev_u32");
        VNotB32        v_not_b32          [0x16b 0x1b7 0x1b7 0x1b7] (B32 = B32);
        VBfrevB32      v_bfrev_b32        [0x16c 0x1b8 0x1b8 0x1b8] (B32 = B32);
        VClzI32U32     v_clz_i32_u32      [0x16d 0x1b9 0x1b9 0x1b9] (B32 = B32) .formerly(Gfx1030, "v_ffbh_u32");
        VCtzI32B32     v_ctz_i32_b32      [0x16e 0x1ba 0x1ba 0x1ba] (B32 = B32) .formerly(Gfx1030, "v_ffbl_b32");
        VClsI32        v_cls_i32          [0x16f 0x1bb 0x1bb 0x1bb] (B32 = B32) .formerly(Gfx1030, "v_ffbh_i32");
        VMadI32I24     v_mad_i32_i24      [0x1c2 0x142 0x20a 0x20a] (B32 = B32 B32 B32) .commutative();
        VMadU32U24     v_mad_u32_u24      [0x1c3 0x143 0x20b 0x20b] (B32 = B32 B32 B32) .commutative();
        VBfeU32        v_bfe_u32          [0x1c8 0x148 0x210 0x210] (B32 = B32 B32 B32);
        VBfeI32        v_bfe_i32          [0x1c9 0x149 0x211 0x211] (B32 = B32 B32 B32);
        VBfiB32        v_bfi_b32          [0x1ca 0x14a 0x212 0x212] (B32 = B32 B32 B32);
        VLerpU8        v_lerp_u8          [0x1cd 0x14d 0x215 0x215] (B32 = B32 B32 B32);
        VAlignbitB32   v_alignbit_b32     [0x1ce 0x14e 0x216 0x216] (B32 = B32 B32 B16);
        VAlignbyteB32  v_alignbyte_b32    [0x1cf 0x14f 0x217 0x217] (B32 = B32 B32 B16);
        VMin3I32       v_min3_i32         [0x1d1 0x152 0x21a 0x21a] (B32 = B32 B32 B32) .commutative();
        VMin3U32       v_min3_u32         [0x1d2 0x153 0x21b 0x21b] (B32 = B32 B32 B32) .commutative();
        VMax3I32       v_max3_i32         [0x1d4 0x155 0x21d 0x21d] (B32 = B32 B32 B32) .commutative();
        VMax3U32       v_max3_u32         [0x1d5 0x156 0x21e 0x21e] (B32 = B32 B32 B32) .commutative();
        VMed3I32       v_med3_i32         [0x1d7 0x158 0x220 0x220] (B32 = B32 B32 B32) .commutative();
        VMed3U32       v_med3_u32         [0x1d8 0x159 0x221 0x221] (B32 = B32 B32 B32) .commutative();
        VSadU8         v_sad_u8           [0x1d9 0x15a 0x222 0x222] (B32 = B32 B32 B32) .commutative();
        VSadHiU8       v_sad_hi_u8        [0x1da 0x15b 0x223 0x223] (B32 = B32 B32 B32) .commutative();
        VSadU32        v_sad_u32          [0x1dc 0x15d 0x225 0x225] (B32 = B32 B32 B32) .commutative();
        VMsadU8        v_msad_u8          [0x1e4 0x171 0x239 0x239] (B32 = B32 B32 B32);
        VQsadPkU16U8   v_qsad_pk_u16_u8   [0x1e5 0x172 0x23a 0x23a] (B64 = B64 B32 B64) .early_clobber();
        VMqsadPkU16U8  v_mqsad_pk_u16_u8  [0x1e6 0x173 0x23b 0x23b] (B64 = B64 B32 B64) .early_clobber();
        VMqsadU32U8    v_mqsad_u32_u8     [0x1e7 0x175 0x23d 0x23d] (B128 = B64 B32 B128) .early_clobber();
        VXor3B32       v_xor3_b32         [    - 0x178 0x240 0x240] (B32 = B32 B32 B32) .commutative();
        VPermB32       v_perm_b32         [0x1ed 0x344 0x244 0x244] (B32 = B32 B32 B32);
        VXadU32        v_xad_u32          [0x1f3 0x345 0x245 0x245] (B32 = B32 B32 B32) .commutative();
        VLshlAddU32    v_lshl_add_u32     [0x1fd 0x346 0x246 0x246] (B32 = B32 B32 B32);
        VAddLshlU32    v_add_lshl_u32     [0x1fe 0x347 0x247 0x247] (B32 = B32 B32 B32) .commutative();
        VAdd3U32       v_add3_u32         [0x1ff 0x36d 0x255 0x255] (B32 = B32 B32 B32) .commutative();
        VLshlOrB32     v_lshl_or_b32      [0x200 0x36f 0x256 0x256] (B32 = B32 B32 B32);
        VAndOrB32      v_and_or_b32       [0x201 0x371 0x257 0x257] (B32 = B32 B32 B32) .commutative();
        VOr3B32        v_or3_b32          [0x202 0x372 0x258 0x258] (B32 = B32 B32 B32) .commutative();
        VMadU32U16     v_mad_u32_u16      [0x1f1 0x373 0x259 0x259] (B32 = B16 B16 B32) .commutative();
        VMadI32I16     v_mad_i32_i16      [0x1f2 0x375 0x25a 0x25a] (B32 = B16 B16 B32) .commutative();
        VMaxminU32     v_maxmin_u32       [    -     - 0x262 0x262] (B32 = B32 B32 B32) .commutative();
        VMinmaxU32     v_minmax_u32       [    -     - 0x263 0x263] (B32 = B32 B32 B32) .commutative();
        VMaxminI32     v_maxmin_i32       [    -     - 0x264 0x264] (B32 = B32 B32 B32) .commutative();
        VMinmaxI32     v_minmax_i32       [    -     - 0x265 0x265] (B32 = B32 B32 B32) .commutative();
        VMadU64U32     v_mad_u64_u32      [0x1e8 0x176 0x2fe 0x2fe] (B64 Mask = B32 B32 B64) .commutative().renamed(Gfx1200, "v_mad_co_u64_u32");
        VMadI64I32     v_mad_i64_i32      [0x1e9 0x177 0x2ff 0x2ff] (I64 Mask = B32 B32 I64) .commutative().renamed(Gfx1200, "v_mad_co_i64_i32");
        VAddCoU32      v_add_co_u32       [0x119 0x30f 0x300 0x300] (B32 Mask = B32 B32) .commutative();
        VSubCoU32      v_sub_co_u32       [0x11a 0x310 0x301 0x301] (B32 Mask = B32 B32) .commutes_to(VSubrevCoU32);
        VSubrevCoU32   v_subrev_co_u32    [0x11b 0x319 0x302 0x302] (B32 Mask = B32 B32) .commutes_to(VSubCoU32);
        VBfmB32        v_bfm_b32          [0x293 0x363 0x31d 0x31d] (B32 = B32 B32);
        VBcntU32B32    v_bcnt_u32_b32     [0x28b 0x364 0x31e 0x31e] (B32 = B32 B32);
        VSubNcI32      v_sub_nc_i32       [0x29d 0x376 0x325 0x325] (B32 = B32 B32) .formerly(Gfx950, "v_sub_i32");
        VAddNcI32      v_add_nc_i32       [0x29c 0x37f 0x326 0x326] (B32 = B32 B32) .commutative().formerly(Gfx950, "v_add_i32");
        VMulLoU32      v_mul_lo_u32       [0x285 0x169 0x32c 0x32c] (B32 = B32 B32) .commutative();
        VMulHiU32      v_mul_hi_u32       [0x286 0x16a 0x32d 0x32d] (B32 = B32 B32) .commutative();
        VMulHiI32      v_mul_hi_i32       [0x287 0x16c 0x32e 0x32e] (B32 = B32 B32) .commutative();
        VLshlrevB64    v_lshlrev_b64      [0x28f 0x2ff 0x33c 0x11f] (B64 = B32 B64);
        VLshrrevB64    v_lshrrev_b64      [0x290 0x300 0x33d 0x33d] (B64 = B32 B64);
        VAshrrevI64    v_ashrrev_i64      [0x291 0x301 0x33e 0x33e] (I64 = B32 I64);
        VPrngB32       v_prng_b32         [0x198     -     -     -] (B32 = B32) .since(Gfx950);
        VLshlAddU64    v_lshl_add_u64     [0x208     -     -     -] (B64 = B64 B32 B64) .since(Gfx94x);
        VBitop3B32     v_bitop3_b32       [0x234     -     -     -] (B32 = B32 B32 B32) .immediate().since(Gfx950);
        VAshrPkI8I32   v_ashr_pk_i8_i32   [0x265     -     -     -] (B16 = B32 B32 B32) .since(Gfx950);
        VAshrPkU8I32   v_ashr_pk_u8_i32   [0x266     -     -     -] (B16 = B32 B32 B32) .since(Gfx950);
    }

    // Matrix cores of CDNA, with their passes on CDNA 1, 2, 3 and 4
    Packed {
        VMfmaF32_16x16x32Bf16   v_mfma_f32_16x16x32_bf16    [0x35    -    -    -] (F32x4 = B128 B128 F32x4) .mfma([ 0,  0,  0,  4]).since(Gfx950);
        VMfmaI32_16x16x64I8     v_mfma_i32_16x16x64_i8      [0x36    -    -    -] (B32x4 = B128 B128 B32x4) .mfma([ 0,  0,  0,  4]).since(Gfx950);
        VMfmaF32_32x32x16Bf16   v_mfma_f32_32x32x16_bf16    [0x37    -    -    -] (F32x16 = B128 B128 F32x16) .mfma([ 0,  0,  0,  8]).since(Gfx950);
        VMfmaI32_32x32x32I8     v_mfma_i32_32x32x32_i8      [0x38    -    -    -] (B32x16 = B128 B128 B32x16) .mfma([ 0,  0,  0,  8]).since(Gfx950);
        VMfmaF32_32x32x1_2bF32  v_mfma_f32_32x32x1_2b_f32   [0x40    -    -    -] (F32x32 = B32 B32 F32x32) .mfma([16, 16, 16, 16]).f32_factors().since(Gfx908).formerly(Gfx90a, "v_mfma_f32_32x32x1f32");
        VMfmaF32_16x16x1_4bF32  v_mfma_f32_16x16x1_4b_f32   [0x41    -    -    -] (F32x16 = B32 B32 F32x16) .mfma([ 8,  8,  8,  8]).f32_factors().since(Gfx908).formerly(Gfx90a, "v_mfma_f32_16x16x1f32");
        VMfmaF32_4x4x1_16bF32   v_mfma_f32_4x4x1_16b_f32    [0x42    -    -    -] (F32x4 = B32 B32 F32x4) .mfma([ 2,  2,  2,  2]).f32_factors().since(Gfx908).formerly(Gfx90a, "v_mfma_f32_4x4x1f32");
        VMfmaF32_32x32x2F32     v_mfma_f32_32x32x2_f32      [0x44    -    -    -] (F32x16 = B32 B32 F32x16) .mfma([16, 16, 16, 16]).f32_factors().since(Gfx908).formerly(Gfx90a, "v_mfma_f32_32x32x2f32");
        VMfmaF32_16x16x4F32     v_mfma_f32_16x16x4_f32      [0x45    -    -    -] (F32x4 = B32 B32 F32x4) .mfma([ 8,  8,  8,  8]).f32_factors().since(Gfx908).formerly(Gfx90a, "v_mfma_f32_16x16x4f32");
        VMfmaF32_32x32x4_2bF16  v_mfma_f32_32x32x4_2b_f16   [0x48    -    -    -] (F32x32 = B64 B64 F32x32) .mfma([16, 16, 16, 16]).since(Gfx908).formerly(Gfx90a, "v_mfma_f32_32x32x4f16");
        VMfmaF32_16x16x4_4bF16  v_mfma_f32_16x16x4_4b_f16   [0x49    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 8,  8,  8,  8]).since(Gfx908).formerly(Gfx90a, "v_mfma_f32_16x16x4f16");
        VMfmaF32_4x4x4_16bF16   v_mfma_f32_4x4x4_16b_f16    [0x4a    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 2,  2,  2,  2]).since(Gfx908).formerly(Gfx90a, "v_mfma_f32_4x4x4f16");
        VMfmaF32_32x32x8F16     v_mfma_f32_32x32x8_f16      [0x4c    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([16, 16,  8,  8]).since(Gfx908).formerly(Gfx90a, "v_mfma_f32_32x32x8f16");
        VMfmaF32_16x16x16F16    v_mfma_f32_16x16x16_f16     [0x4d    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 8,  8,  4,  4]).since(Gfx908).formerly(Gfx90a, "v_mfma_f32_16x16x16f16");
        VMfmaI32_32x32x4_2bI8   v_mfma_i32_32x32x4_2b_i8    [0x50    -    -    -] (B32x32 = B32 B32 B32x32) .mfma([16, 16, 16, 16]).since(Gfx908).formerly(Gfx90a, "v_mfma_i32_32x32x4i8");
        VMfmaI32_16x16x4_4bI8   v_mfma_i32_16x16x4_4b_i8    [0x51    -    -    -] (B32x16 = B32 B32 B32x16) .mfma([ 8,  8,  8,  8]).since(Gfx908).formerly(Gfx90a, "v_mfma_i32_16x16x4i8");
        VMfmaI32_4x4x4_16bI8    v_mfma_i32_4x4x4_16b_i8     [0x52    -    -    -] (B32x4 = B32 B32 B32x4) .mfma([ 2,  2,  2,  2]).since(Gfx908).formerly(Gfx90a, "v_mfma_i32_4x4x4i8");
        VMfmaF32_16x16x32F16    v_mfma_f32_16x16x32_f16     [0x54    -    -    -] (F32x4 = B128 B128 F32x4) .mfma([ 0,  0,  0,  4]).since(Gfx950);
        VMfmaF32_32x32x16F16    v_mfma_f32_32x32x16_f16     [0x55    -    -    -] (F32x16 = B128 B128 F32x16) .mfma([ 0,  0,  0,  8]).since(Gfx950);
        VMfmaI32_32x32x16I8     v_mfma_i32_32x32x16_i8      [0x56    -    -    -] (B32x16 = B64 B64 B32x16) .mfma([ 0,  0,  8,  8]).since(Gfx94x);
        VMfmaI32_16x16x32I8     v_mfma_i32_16x16x32_i8      [0x57    -    -    -] (B32x4 = B64 B64 B32x4) .mfma([ 0,  0,  4,  4]).since(Gfx94x);
        VAccvgprReadB32         v_accvgpr_read_b32          [0x58    -    -    -] (B32 = Agpr) .since(Gfx908);
        VAccvgprWriteB32        v_accvgpr_write_b32         [0x59    -    -    -] (Agpr = B32) .since(Gfx908);
        VMfmaF32_32x32x4_2bBf16 v_mfma_f32_32x32x4_2b_bf16  [0x5d    -    -    -] (F32x32 = B64 B64 F32x32) .mfma([ 0, 16, 16, 16]).since(Gfx90a).renumbered(Gfx90a, 0x63).formerly(Gfx90a, "v_mfma_f32_32x32x4bf16_1k");
        VMfmaF32_16x16x4_4bBf16 v_mfma_f32_16x16x4_4b_bf16  [0x5e    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  8,  8,  8]).since(Gfx90a).renumbered(Gfx90a, 0x64).formerly(Gfx90a, "v_mfma_f32_16x16x4bf16_1k");
        VMfmaF32_4x4x4_16bBf16  v_mfma_f32_4x4x4_16b_bf16   [0x5f    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  2,  2,  2]).since(Gfx90a).renumbered(Gfx90a, 0x65).formerly(Gfx90a, "v_mfma_f32_4x4x4bf16_1k");
        VMfmaF32_32x32x8Bf16    v_mfma_f32_32x32x8_bf16     [0x60    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0, 16,  8,  8]).since(Gfx90a).renumbered(Gfx90a, 0x66).formerly(Gfx90a, "v_mfma_f32_32x32x8bf16_1k");
        VMfmaF32_16x16x16Bf16   v_mfma_f32_16x16x16_bf16    [0x61    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  8,  4,  4]).since(Gfx90a).renumbered(Gfx90a, 0x67).formerly(Gfx90a, "v_mfma_f32_16x16x16bf16_1k");
        VMfmaF64_16x16x4F64     v_mfma_f64_16x16x4_f64      [0x6e    -    -    -] (F64x4 = B64 B64 F64x4) .mfma([ 0,  8,  8, 16]).since(Gfx90a).formerly(Gfx90a, "v_mfma_f64_16x16x4f64");
        VMfmaF64_4x4x4_4bF64    v_mfma_f64_4x4x4_4b_f64     [0x6f    -    -    -] (F64 = B64 B64 F64) .mfma([ 0,  4,  4,  4]).since(Gfx90a).formerly(Gfx90a, "v_mfma_f64_4x4x4f64");
        VMfmaF32_16x16x32Bf8Bf8 v_mfma_f32_16x16x32_bf8_bf8 [0x70    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  0,  4,  4]).since(Gfx942);
        VMfmaF32_16x16x32Bf8Fp8 v_mfma_f32_16x16x32_bf8_fp8 [0x71    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  0,  4,  4]).since(Gfx942);
        VMfmaF32_16x16x32Fp8Bf8 v_mfma_f32_16x16x32_fp8_bf8 [0x72    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  0,  4,  4]).since(Gfx942);
        VMfmaF32_16x16x32Fp8Fp8 v_mfma_f32_16x16x32_fp8_fp8 [0x73    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  0,  4,  4]).since(Gfx942);
        VMfmaF32_32x32x16Bf8Bf8 v_mfma_f32_32x32x16_bf8_bf8 [0x74    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  0,  8,  8]).since(Gfx942);
        VMfmaF32_32x32x16Bf8Fp8 v_mfma_f32_32x32x16_bf8_fp8 [0x75    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  0,  8,  8]).since(Gfx942);
        VMfmaF32_32x32x16Fp8Bf8 v_mfma_f32_32x32x16_fp8_bf8 [0x76    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  0,  8,  8]).since(Gfx942);
        VMfmaF32_32x32x16Fp8Fp8 v_mfma_f32_32x32x16_fp8_fp8 [0x77    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  0,  8,  8]).since(Gfx942);
        // `cbsz` and `blgp` give the formats of A and B. The passes are those for 8-bit ones.
        VMfmaF32_16x16x128F8f6f4 v_mfma_f32_16x16x128_f8f6f4 [0x2d    -    -    -] (F32x4 = F8F6F4 F8F6F4 F32x4) .mfma([ 0,  0,  0,  8]).since(Gfx950);
        VMfmaF32_32x32x64F8f6f4  v_mfma_f32_32x32x64_f8f6f4  [0x2e    -    -    -] (F32x16 = F8F6F4 F8F6F4 F32x16) .mfma([ 0,  0,  0, 16]).since(Gfx950);
        VMfmaScaleF32_16x16x128F8f6f4 v_mfma_scale_f32_16x16x128_f8f6f4 [0x12d    -    -    -] (F32x4 = F8F6F4 F8F6F4 F32x4 Vgpr Vgpr) .mfma([ 0,  0,  0,  8]).scaled().since(Gfx950);
        VMfmaScaleF32_32x32x64F8f6f4 v_mfma_scale_f32_32x32x64_f8f6f4 [0x12e    -    -    -] (F32x16 = F8F6F4 F8F6F4 F32x16 Vgpr Vgpr) .mfma([ 0,  0,  0, 16]).scaled().since(Gfx950);
        VMfmaF32_16x16x8Xf32    v_mfma_f32_16x16x8_xf32     [0x3e    -    -    -] (F32x4 = B64 B64 F32x4) .mfma([ 0,  0,  4,  0]).since(Gfx942).until(Gfx942);
        VMfmaF32_32x32x4Xf32    v_mfma_f32_32x32x4_xf32     [0x3f    -    -    -] (F32x16 = B64 B64 F32x16) .mfma([ 0,  0,  8,  0]).since(Gfx942).until(Gfx942);
        VMfmaI32_32x32x8I8      v_mfma_i32_32x32x8_i8       [0x54    -    -    -] (B32x16 = B32 B32 B32x16) .mfma([16, 16,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_i32_32x32x8i8");
        VMfmaI32_16x16x16I8     v_mfma_i32_16x16x16_i8      [0x55    -    -    -] (B32x4 = B32 B32 B32x4) .mfma([ 8,  8,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_i32_16x16x16i8");
        VMfmaF32_32x32x2_2bBf16 v_mfma_f32_32x32x2_2b_bf16  [0x68    -    -    -] (F32x32 = B32 B32 F32x32) .mfma([16, 16,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_f32_32x32x2bf16");
        VMfmaF32_16x16x2_4bBf16 v_mfma_f32_16x16x2_4b_bf16  [0x69    -    -    -] (F32x16 = B32 B32 F32x16) .mfma([ 8,  8,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_f32_16x16x2bf16");
        VMfmaF32_4x4x2_16bBf16  v_mfma_f32_4x4x2_16b_bf16   [0x6b    -    -    -] (F32x4 = B32 B32 F32x4) .mfma([ 2,  2,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_f32_4x4x2bf16");
        VMfmaF32_32x32x4Bf16    v_mfma_f32_32x32x4_bf16     [0x6c    -    -    -] (F32x16 = B32 B32 F32x16) .mfma([16, 16,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_f32_32x32x4bf16");
        VMfmaF32_16x16x8Bf16    v_mfma_f32_16x16x8_bf16     [0x6d    -    -    -] (F32x4 = B32 B32 F32x4) .mfma([ 8,  8,  0,  0]).since(Gfx908).until(Gfx90a).formerly(Gfx90a, "v_mfma_f32_16x16x8bf16");
    }

    // Sparse matrix instructions of CDNA. The last source says where the elements of A belong.
    Packed {
        VSmfmacF32_16x16x64Bf16    v_smfmac_f32_16x16x64_bf16     [0x39    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacI32_16x16x128I8     v_smfmac_i32_16x16x128_i8      [0x3a    -    -    -] (B32x4 = B128 B256 B32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_16x16x128Bf8Bf8 v_smfmac_f32_16x16x128_bf8_bf8 [0x3b    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_16x16x128Bf8Fp8 v_smfmac_f32_16x16x128_bf8_fp8 [0x3c    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_16x16x128Fp8Bf8 v_smfmac_f32_16x16x128_fp8_bf8 [0x3d    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_16x16x128Fp8Fp8 v_smfmac_f32_16x16x128_fp8_fp8 [0x43    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_32x32x32Bf16    v_smfmac_f32_32x32x32_bf16     [0x46    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacI32_32x32x64I8      v_smfmac_i32_32x32x64_i8       [0x47    -    -    -] (B32x16 = B128 B256 B32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_32x32x64Bf8Bf8  v_smfmac_f32_32x32x64_bf8_bf8  [0x4b    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_32x32x64Bf8Fp8  v_smfmac_f32_32x32x64_bf8_fp8  [0x4e    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_32x32x64Fp8Bf8  v_smfmac_f32_32x32x64_fp8_bf8  [0x4f    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_32x32x64Fp8Fp8  v_smfmac_f32_32x32x64_fp8_fp8  [0x53    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_16x16x64F16     v_smfmac_f32_16x16x64_f16      [0x5a    -    -    -] (F32x4 = B128 B256 F32x4 Vgpr) .mfma([0, 0, 0, 4]).sparse().since(Gfx950);
        VSmfmacF32_32x32x32F16     v_smfmac_f32_32x32x32_f16      [0x5b    -    -    -] (F32x16 = B128 B256 F32x16 Vgpr) .mfma([0, 0, 0, 8]).sparse().since(Gfx950);
        VSmfmacF32_16x16x32F16     v_smfmac_f32_16x16x32_f16      [0x62    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx94x);
        VSmfmacF32_32x32x16F16     v_smfmac_f32_32x32x16_f16      [0x64    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx94x);
        VSmfmacF32_16x16x32Bf16    v_smfmac_f32_16x16x32_bf16     [0x66    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx94x);
        VSmfmacF32_32x32x16Bf16    v_smfmac_f32_32x32x16_bf16     [0x68    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx94x);
        VSmfmacI32_16x16x64I8      v_smfmac_i32_16x16x64_i8       [0x6a    -    -    -] (B32x4 = B64 B128 B32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx94x);
        VSmfmacI32_32x32x32I8      v_smfmac_i32_32x32x32_i8       [0x6c    -    -    -] (B32x16 = B64 B128 B32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx94x);
        VSmfmacF32_16x16x64Bf8Bf8  v_smfmac_f32_16x16x64_bf8_bf8  [0x78    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx942);
        VSmfmacF32_16x16x64Bf8Fp8  v_smfmac_f32_16x16x64_bf8_fp8  [0x79    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx942);
        VSmfmacF32_16x16x64Fp8Bf8  v_smfmac_f32_16x16x64_fp8_bf8  [0x7a    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx942);
        VSmfmacF32_16x16x64Fp8Fp8  v_smfmac_f32_16x16x64_fp8_fp8  [0x7b    -    -    -] (F32x4 = B64 B128 F32x4 Vgpr) .mfma([0, 0, 4, 4]).sparse().since(Gfx942);
        VSmfmacF32_32x32x32Bf8Bf8  v_smfmac_f32_32x32x32_bf8_bf8  [0x7c    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx942);
        VSmfmacF32_32x32x32Bf8Fp8  v_smfmac_f32_32x32x32_bf8_fp8  [0x7d    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx942);
        VSmfmacF32_32x32x32Fp8Bf8  v_smfmac_f32_32x32x32_fp8_bf8  [0x7e    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx942);
        VSmfmacF32_32x32x32Fp8Fp8  v_smfmac_f32_32x32x32_fp8_fp8  [0x7f    -    -    -] (F32x16 = B64 B128 F32x16 Vgpr) .mfma([0, 0, 8, 8]).sparse().since(Gfx942);
    }

    // Matrix instructions of RDNA
    Packed {
        VWmmaF32_16x16x16F16    v_wmma_f32_16x16x16_f16     [   -    - 0x40 0x40] (WmmaF32 = WmmaIn16 WmmaIn16 WmmaF32) .wmma();
        VWmmaF32_16x16x16Bf16   v_wmma_f32_16x16x16_bf16    [   -    - 0x41 0x41] (WmmaF32 = WmmaIn16 WmmaIn16 WmmaF32) .wmma();
        VWmmaF16_16x16x16F16    v_wmma_f16_16x16x16_f16     [   -    - 0x42 0x42] (WmmaF16 = WmmaIn16 WmmaIn16 WmmaF16) .wmma();
        VWmmaBf16_16x16x16Bf16  v_wmma_bf16_16x16x16_bf16   [   -    - 0x43 0x43] (WmmaBf16 = WmmaIn16 WmmaIn16 WmmaBf16) .wmma();
        VWmmaI32_16x16x16Iu8    v_wmma_i32_16x16x16_iu8     [   -    - 0x44 0x44] (WmmaB32 = WmmaIn8 WmmaIn8 WmmaB32) .wmma();
        VWmmaI32_16x16x16Iu4    v_wmma_i32_16x16x16_iu4     [   -    - 0x45 0x45] (WmmaB32 = WmmaIn4 WmmaIn4 WmmaB32) .wmma();
        VWmmaF32_16x16x16Fp8Fp8 v_wmma_f32_16x16x16_fp8_fp8 [   -    -    - 0x46] (WmmaF32 = WmmaIn8 WmmaIn8 WmmaF32) .wmma();
        VWmmaF32_16x16x16Fp8Bf8 v_wmma_f32_16x16x16_fp8_bf8 [   -    -    - 0x47] (WmmaF32 = WmmaIn8 WmmaIn8 WmmaF32) .wmma();
        VWmmaF32_16x16x16Bf8Fp8 v_wmma_f32_16x16x16_bf8_fp8 [   -    -    - 0x48] (WmmaF32 = WmmaIn8 WmmaIn8 WmmaF32) .wmma();
        VWmmaF32_16x16x16Bf8Bf8 v_wmma_f32_16x16x16_bf8_bf8 [   -    -    - 0x49] (WmmaF32 = WmmaIn8 WmmaIn8 WmmaF32) .wmma();
        VWmmaI32_16x16x32Iu4    v_wmma_i32_16x16x32_iu4     [   -    -    - 0x4a] (WmmaB32 = WmmaIn8 WmmaIn8 WmmaB32) .wmma();
    }

    // Sparse matrix instructions of RDNA
    Packed {
        VSwmmacF32_16x16x32F16    v_swmmac_f32_16x16x32_f16     [   -    -    - 0x50] (WmmaF32 = WmmaIn16 WmmaIn32 WmmaF32 Vgpr) .wmma().sparse();
        VSwmmacF32_16x16x32Bf16   v_swmmac_f32_16x16x32_bf16    [   -    -    - 0x51] (WmmaF32 = WmmaIn16 WmmaIn32 WmmaF32 Vgpr) .wmma().sparse();
        VSwmmacF16_16x16x32F16    v_swmmac_f16_16x16x32_f16     [   -    -    - 0x52] (WmmaF16 = WmmaIn16 WmmaIn32 WmmaF16 Vgpr) .wmma().sparse();
        VSwmmacBf16_16x16x32Bf16  v_swmmac_bf16_16x16x32_bf16   [   -    -    - 0x53] (WmmaBf16 = WmmaIn16 WmmaIn32 WmmaBf16 Vgpr) .wmma().sparse();
        VSwmmacI32_16x16x32Iu8    v_swmmac_i32_16x16x32_iu8     [   -    -    - 0x54] (WmmaB32 = WmmaIn8 WmmaIn16 WmmaB32 Vgpr) .wmma().sparse();
        VSwmmacI32_16x16x32Iu4    v_swmmac_i32_16x16x32_iu4     [   -    -    - 0x55] (WmmaB32 = WmmaIn4 WmmaIn8 WmmaB32 Vgpr) .wmma().sparse();
        VSwmmacI32_16x16x64Iu4    v_swmmac_i32_16x16x64_iu4     [   -    -    - 0x56] (WmmaB32 = WmmaIn8 WmmaIn16 WmmaB32 Vgpr) .wmma().sparse();
        VSwmmacF32_16x16x32Fp8Fp8 v_swmmac_f32_16x16x32_fp8_fp8 [   -    -    - 0x57] (WmmaF32 = WmmaIn8 WmmaIn16 WmmaF32 Vgpr) .wmma().sparse();
        VSwmmacF32_16x16x32Fp8Bf8 v_swmmac_f32_16x16x32_fp8_bf8 [   -    -    - 0x58] (WmmaF32 = WmmaIn8 WmmaIn16 WmmaF32 Vgpr) .wmma().sparse();
        VSwmmacF32_16x16x32Bf8Fp8 v_swmmac_f32_16x16x32_bf8_fp8 [   -    -    - 0x59] (WmmaF32 = WmmaIn8 WmmaIn16 WmmaF32 Vgpr) .wmma().sparse();
        VSwmmacF32_16x16x32Bf8Bf8 v_swmmac_f32_16x16x32_bf8_bf8 [   -    -    - 0x5a] (WmmaF32 = WmmaIn8 WmmaIn16 WmmaF32 Vgpr) .wmma().sparse();
    }

    // Packed dot products
    Packed {
        VDot2F32F16    v_dot2_f32_f16     [0x23 0x13 0x13 0x13] (F32 = PkF16 PkF16 F32) .commutative().dot().since(Gfx906).since(Gfx1011);
        VDot4I32Iu8    v_dot4_i32_iu8     [   -    - 0x16 0x16] (B32 = B32 B32 B32) .dot();
        VDot4U32U8     v_dot4_u32_u8      [0x29 0x17 0x17 0x17] (B32 = B32 B32 B32) .dot().since(Gfx906).since(Gfx1011);
        VDot8I32Iu4    v_dot8_i32_iu4     [   -    - 0x18 0x18] (B32 = B32 B32 B32) .dot();
        VDot8U32U4     v_dot8_u32_u4      [0x2b 0x19 0x19 0x19] (B32 = B32 B32 B32) .dot().since(Gfx906).since(Gfx1011);
        VDot2F32Bf16   v_dot2_f32_bf16    [0x1a    - 0x1a 0x1a] (F32 = PkBf16 PkBf16 F32) .commutative().dot().since(Gfx950);
        VDot4F32Fp8Bf8 v_dot4_f32_fp8_bf8 [   -    -    - 0x24] (F32 = B32 B32 F32) .dot();
        VDot4F32Bf8Fp8 v_dot4_f32_bf8_fp8 [   -    -    - 0x25] (F32 = B32 B32 F32) .dot();
        VDot4F32Fp8Fp8 v_dot4_f32_fp8_fp8 [   -    -    - 0x26] (F32 = B32 B32 F32) .dot();
        VDot4F32Bf8Bf8 v_dot4_f32_bf8_bf8 [   -    -    - 0x27] (F32 = B32 B32 F32) .dot();
        VDot2I32I16    v_dot2_i32_i16     [0x26 0x14    -    -] (B32 = PkB16 PkB16 B32) .commutative().dot().since(Gfx906).since(Gfx1011);
        VDot2U32U16    v_dot2_u32_u16     [0x27 0x15    -    -] (B32 = PkB16 PkB16 B32) .commutative().dot().since(Gfx906).since(Gfx1011);
        VDot4I32I8     v_dot4_i32_i8      [0x28 0x16    -    -] (B32 = B32 B32 B32) .dot().since(Gfx906).since(Gfx1011);
        VDot8I32I4     v_dot8_i32_i4      [0x2a 0x18    -    -] (B32 = B32 B32 B32) .dot().since(Gfx906).since(Gfx1011);
    }

    // Packed and mixed-precision arithmetic
    Packed {
        VPkMadI16      v_pk_mad_i16      [0x00 0x00 0x00 0x00] (PkB16 = PkB16 PkB16 PkB16) .commutative();
        VPkMulLoU16    v_pk_mul_lo_u16   [0x01 0x01 0x01 0x01] (PkB16 = PkB16 PkB16) .commutative();
        VPkAddI16      v_pk_add_i16      [0x02 0x02 0x02 0x02] (PkB16 = PkB16 PkB16) .commutative();
        VPkSubI16      v_pk_sub_i16      [0x03 0x03 0x03 0x03] (PkB16 = PkB16 PkB16);
        VPkLshlrevB16  v_pk_lshlrev_b16  [0x04 0x04 0x04 0x04] (PkB16 = PkB16 PkB16);
        VPkLshrrevB16  v_pk_lshrrev_b16  [0x05 0x05 0x05 0x05] (PkB16 = PkB16 PkB16);
        VPkAshrrevI16  v_pk_ashrrev_i16  [0x06 0x06 0x06 0x06] (PkB16 = PkB16 PkB16);
        VPkMaxI16      v_pk_max_i16      [0x07 0x07 0x07 0x07] (PkB16 = PkB16 PkB16) .commutative();
        VPkMinI16      v_pk_min_i16      [0x08 0x08 0x08 0x08] (PkB16 = PkB16 PkB16) .commutative();
        VPkMadU16      v_pk_mad_u16      [0x09 0x09 0x09 0x09] (PkB16 = PkB16 PkB16 PkB16) .commutative();
        VPkAddU16      v_pk_add_u16      [0x0a 0x0a 0x0a 0x0a] (PkB16 = PkB16 PkB16) .commutative();
        VPkSubU16      v_pk_sub_u16      [0x0b 0x0b 0x0b 0x0b] (PkB16 = PkB16 PkB16);
        VPkMaxU16      v_pk_max_u16      [0x0c 0x0c 0x0c 0x0c] (PkB16 = PkB16 PkB16) .commutative();
        VPkMinU16      v_pk_min_u16      [0x0d 0x0d 0x0d 0x0d] (PkB16 = PkB16 PkB16) .commutative();
        VPkFmaF16      v_pk_fma_f16      [0x0e 0x0e 0x0e 0x0e] (PkF16 = PkF16 PkF16 PkF16) .commutative();
        VPkAddF16      v_pk_add_f16      [0x0f 0x0f 0x0f 0x0f] (PkF16 = PkF16 PkF16) .commutative();
        VPkMulF16      v_pk_mul_f16      [0x10 0x10 0x10 0x10] (PkF16 = PkF16 PkF16) .commutative();
        VPkMinF16      v_pk_min_f16      [0x11 0x11 0x11 0x1b] (PkF16 = PkF16 PkF16) .commutative().renamed(Gfx1200, "v_pk_min_num_f16");
        VPkMaxF16      v_pk_max_f16      [0x12 0x12 0x12 0x1c] (PkF16 = PkF16 PkF16) .commutative().renamed(Gfx1200, "v_pk_max_num_f16");
        VFmaMixF32     v_fma_mix_f32     [0x20 0x20 0x20 0x20] (F32 = Mix Mix Mix) .commutative().since(Gfx906);
        VFmaMixloF16   v_fma_mixlo_f16   [0x21 0x21 0x21 0x21] (B32 = Mix Mix Mix Vgpr) .commutative().tied(3).since(Gfx906);
        VFmaMixhiF16   v_fma_mixhi_f16   [0x22 0x22 0x22 0x22] (B32 = Mix Mix Mix Vgpr) .commutative().tied(3).since(Gfx906);
        VPkMinimumF16  v_pk_minimum_f16  [   -    -    - 0x1d] (PkF16 = PkF16 PkF16) .commutative();
        VPkMaximumF16  v_pk_maximum_f16  [   -    -    - 0x1e] (PkF16 = PkF16 PkF16) .commutative();
        VPkMinimum3F16 v_pk_minimum3_f16 [0x1b    -    -    -] (PkF16 = PkF16 PkF16 PkF16) .commutative().since(Gfx950);
        VPkMaximum3F16 v_pk_maximum3_f16 [0x1c    -    -    -] (PkF16 = PkF16 PkF16 PkF16) .commutative().since(Gfx950);
        VPkFmaF32      v_pk_fma_f32      [0x30    -    -    -] (PkF32 = PkF32 PkF32 PkF32) .commutative().since(Gfx90a);
        VPkMulF32      v_pk_mul_f32      [0x31    -    -    -] (PkF32 = PkF32 PkF32) .commutative().since(Gfx90a);
        VPkAddF32      v_pk_add_f32      [0x32    -    -    -] (PkF32 = PkF32 PkF32) .commutative().since(Gfx90a);
        VPkMovB32      v_pk_mov_b32      [0x33    -    -    -] (PkF32 = PkF32 PkF32) .since(Gfx90a);
        VMadMixF32     v_mad_mix_f32     [0x20    -    -    -] (F32 = Mix Mix Mix) .commutative().until(Gfx900);
        VMadMixloF16   v_mad_mixlo_f16   [0x21    -    -    -] (B32 = Mix Mix Mix Vgpr) .commutative().tied(3).until(Gfx900);
        VMadMixhiF16   v_mad_mixhi_f16   [0x22    -    -    -] (B32 = Mix Mix Mix Vgpr) .commutative().tied(3).until(Gfx900);
    }

    // LDS loads and stores
    Ds {
        DsStoreB32              ds_store_b32                [0x0d 0x0d 0x0d 0x0d] (= B32 B32) .store(4).formerly(Gfx1030, "ds_write_b32");
        DsStore2addrB32         ds_store_2addr_b32          [0x0e 0x0e 0x0e 0x0e] (= B32 B32 B32) .store(4).two_addresses().formerly(Gfx1030, "ds_write2_b32");
        DsStore2addrStride64B32 ds_store_2addr_stride64_b32 [0x0f 0x0f 0x0f 0x0f] (= B32 B32 B32) .store(4).two_addresses().formerly(Gfx1030, "ds_write2st64_b32");
        DsStoreB8               ds_store_b8                 [0x1e 0x1e 0x1e 0x1e] (= B32 B32) .store(1).formerly(Gfx1030, "ds_write_b8");
        DsStoreB16              ds_store_b16                [0x1f 0x1f 0x1f 0x1f] (= B32 B32) .store(2).formerly(Gfx1030, "ds_write_b16");
        DsLoadB32               ds_load_b32                 [0x36 0x36 0x36 0x36] (B32 = B32) .load(4).formerly(Gfx1030, "ds_read_b32");
        DsLoad2addrB32          ds_load_2addr_b32           [0x37 0x37 0x37 0x37] (B64 = B32) .load(4).two_addresses().formerly(Gfx1030, "ds_read2_b32");
        DsLoad2addrStride64B32  ds_load_2addr_stride64_b32  [0x38 0x38 0x38 0x38] (B64 = B32) .load(4).two_addresses().formerly(Gfx1030, "ds_read2st64_b32");
        DsLoadI8                ds_load_i8                  [0x39 0x39 0x39 0x39] (B32 = B32) .load(1).formerly(Gfx1030, "ds_read_i8");
        DsLoadU8                ds_load_u8                  [0x3a 0x3a 0x3a 0x3a] (B32 = B32) .load(1).formerly(Gfx1030, "ds_read_u8");
        DsLoadI16               ds_load_i16                 [0x3b 0x3b 0x3b 0x3b] (B32 = B32) .load(2).formerly(Gfx1030, "ds_read_i16");
        DsLoadU16               ds_load_u16                 [0x3c 0x3c 0x3c 0x3c] (B32 = B32) .load(2).formerly(Gfx1030, "ds_read_u16");
        DsStoreB64              ds_store_b64                [0x4d 0x4d 0x4d 0x4d] (= B32 B64) .store(8).formerly(Gfx1030, "ds_write_b64");
        DsStore2addrB64         ds_store_2addr_b64          [0x4e 0x4e 0x4e 0x4e] (= B32 B64 B64) .store(8).two_addresses().formerly(Gfx1030, "ds_write2_b64");
        DsStore2addrStride64B64 ds_store_2addr_stride64_b64 [0x4f 0x4f 0x4f 0x4f] (= B32 B64 B64) .store(8).two_addresses().formerly(Gfx1030, "ds_write2st64_b64");
        DsLoadB64               ds_load_b64                 [0x76 0x76 0x76 0x76] (B64 = B32) .load(8).formerly(Gfx1030, "ds_read_b64");
        DsLoad2addrB64          ds_load_2addr_b64           [0x77 0x77 0x77 0x77] (B128 = B32) .load(8).two_addresses().formerly(Gfx1030, "ds_read2_b64");
        DsLoad2addrStride64B64  ds_load_2addr_stride64_b64  [0x78 0x78 0x78 0x78] (B128 = B32) .load(8).two_addresses().formerly(Gfx1030, "ds_read2st64_b64");
        DsStoreB8D16Hi          ds_store_b8_d16_hi          [0x54 0xa0 0xa0 0xa0] (= B32 B32) .store(1).formerly(Gfx1030, "ds_write_b8_d16_hi");
        DsStoreB16D16Hi         ds_store_b16_d16_hi         [0x55 0xa1 0xa1 0xa1] (= B32 B32) .store(2).formerly(Gfx1030, "ds_write_b16_d16_hi");
        DsLoadU8D16             ds_load_u8_d16              [0x56 0xa2 0xa2 0xa2] (B32 = B32 B32) .load(1).tied(1).formerly(Gfx1030, "ds_read_u8_d16");
        DsLoadU8D16Hi           ds_load_u8_d16_hi           [0x57 0xa3 0xa3 0xa3] (B32 = B32 B32) .load(1).tied(1).formerly(Gfx1030, "ds_read_u8_d16_hi");
        DsLoadI8D16             ds_load_i8_d16              [0x58 0xa4 0xa4 0xa4] (B32 = B32 B32) .load(1).tied(1).formerly(Gfx1030, "ds_read_i8_d16");
        DsLoadI8D16Hi           ds_load_i8_d16_hi           [0x59 0xa5 0xa5 0xa5] (B32 = B32 B32) .load(1).tied(1).formerly(Gfx1030, "ds_read_i8_d16_hi");
        DsLoadU16D16            ds_load_u16_d16             [0x5a 0xa6 0xa6 0xa6] (B32 = B32 B32) .load(2).tied(1).formerly(Gfx1030, "ds_read_u16_d16");
        DsLoadU16D16Hi          ds_load_u16_d16_hi          [0x5b 0xa7 0xa7 0xa7] (B32 = B32 B32) .load(2).tied(1).formerly(Gfx1030, "ds_read_u16_d16_hi");
        DsStoreB96              ds_store_b96                [0xde 0xde 0xde 0xde] (= B32 B96) .store(12).formerly(Gfx1030, "ds_write_b96");
        DsStoreB128             ds_store_b128               [0xdf 0xdf 0xdf 0xdf] (= B32 B128) .store(16).formerly(Gfx1030, "ds_write_b128");
        DsLoadB96               ds_load_b96                 [0xfe 0xfe 0xfe 0xfe] (B96 = B32) .load(12).formerly(Gfx1030, "ds_read_b96");
        DsLoadB128              ds_load_b128                [0xff 0xff 0xff 0xff] (B128 = B32) .load(16).formerly(Gfx1030, "ds_read_b128");
        DsLoadB64TrB4           ds_load_b64_tr_b4           [0xe0    -    -    -] (B64 = B32) .load(8).since(Gfx950).formerly(Gfx950, "ds_read_b64_tr_b4");
        DsLoadB96TrB6           ds_load_b96_tr_b6           [0xe1    -    -    -] (B96 = B32) .load(12).since(Gfx950).formerly(Gfx950, "ds_read_b96_tr_b6");
        DsLoadB64TrB8           ds_load_b64_tr_b8           [0xe2    -    -    -] (B64 = B32) .load(8).since(Gfx950).formerly(Gfx950, "ds_read_b64_tr_b8");
        DsLoadB64TrB16          ds_load_b64_tr_b16          [0xe3    -    -    -] (B64 = B32) .load(8).since(Gfx950).formerly(Gfx950, "ds_read_b64_tr_b16");
    }

    // Lane permutes through the LDS crossbar
    Ds {
        DsSwizzleB32    ds_swizzle_b32     [0x3d 0x35 0x35 0x35] (B32 = B32);
        DsPermuteB32    ds_permute_b32     [0x3e 0xb2 0xb2 0xb2] (B32 = B32 B32);
        DsBpermuteB32   ds_bpermute_b32    [0x3f 0xb3 0xb3 0xb3] (B32 = B32 B32);
        DsBpermuteFiB32 ds_bpermute_fi_b32 [   -    -    - 0xcd] (B32 = B32 B32);
    }

    // LDS atomics
    Ds {
        DsAddU32                       ds_add_u32                          [0x00 0x00 0x00 0x00] (= B32 B32) .atomic(4);
        DsSubU32                       ds_sub_u32                          [0x01 0x01 0x01 0x01] (= B32 B32) .atomic(4);
        DsRsubU32                      ds_rsub_u32                         [0x02 0x02 0x02 0x02] (= B32 B32) .atomic(4);
        DsIncU32                       ds_inc_u32                          [0x03 0x03 0x03 0x03] (= B32 B32) .atomic(4);
        DsDecU32                       ds_dec_u32                          [0x04 0x04 0x04 0x04] (= B32 B32) .atomic(4);
        DsMinI32                       ds_min_i32                          [0x05 0x05 0x05 0x05] (= B32 B32) .atomic(4);
        DsMaxI32                       ds_max_i32                          [0x06 0x06 0x06 0x06] (= B32 B32) .atomic(4);
        DsMinU32                       ds_min_u32                          [0x07 0x07 0x07 0x07] (= B32 B32) .atomic(4);
        DsMaxU32                       ds_max_u32                          [0x08 0x08 0x08 0x08] (= B32 B32) .atomic(4);
        DsAndB32                       ds_and_b32                          [0x09 0x09 0x09 0x09] (= B32 B32) .atomic(4);
        DsOrB32                        ds_or_b32                           [0x0a 0x0a 0x0a 0x0a] (= B32 B32) .atomic(4);
        DsXorB32                       ds_xor_b32                          [0x0b 0x0b 0x0b 0x0b] (= B32 B32) .atomic(4);
        DsMskorB32                     ds_mskor_b32                        [0x0c 0x0c 0x0c 0x0c] (= B32 B32 B32) .atomic(4);
        DsCmpstoreB32                  ds_cmpstore_b32                     [0x10 0x10 0x10 0x10] (= B32 B32 B32) .atomic(4).compare_store().formerly(Gfx1030, "ds_cmpst_b32");
        DsCmpstoreF32                  ds_cmpstore_f32                     [0x11 0x11 0x11    -] (= B32 B32 B32) .atomic(4).float().compare_store().formerly(Gfx1030, "ds_cmpst_f32");
        DsMinF32                       ds_min_f32                          [0x12 0x12 0x12 0x12] (= B32 B32) .atomic(4).float().renamed(Gfx1200, "ds_min_num_f32");
        DsMaxF32                       ds_max_f32                          [0x13 0x13 0x13 0x13] (= B32 B32) .atomic(4).float().renamed(Gfx1200, "ds_max_num_f32");
        DsAddF32                       ds_add_f32                          [0x15 0x15 0x15 0x15] (= B32 B32) .atomic(4).float_add();
        DsAddRtnU32                    ds_add_rtn_u32                      [0x20 0x20 0x20 0x20] (B32 = B32 B32) .atomic(4);
        DsSubRtnU32                    ds_sub_rtn_u32                      [0x21 0x21 0x21 0x21] (B32 = B32 B32) .atomic(4);
        DsRsubRtnU32                   ds_rsub_rtn_u32                     [0x22 0x22 0x22 0x22] (B32 = B32 B32) .atomic(4);
        DsIncRtnU32                    ds_inc_rtn_u32                      [0x23 0x23 0x23 0x23] (B32 = B32 B32) .atomic(4);
        DsDecRtnU32                    ds_dec_rtn_u32                      [0x24 0x24 0x24 0x24] (B32 = B32 B32) .atomic(4);
        DsMinRtnI32                    ds_min_rtn_i32                      [0x25 0x25 0x25 0x25] (B32 = B32 B32) .atomic(4);
        DsMaxRtnI32                    ds_max_rtn_i32                      [0x26 0x26 0x26 0x26] (B32 = B32 B32) .atomic(4);
        DsMinRtnU32                    ds_min_rtn_u32                      [0x27 0x27 0x27 0x27] (B32 = B32 B32) .atomic(4);
        DsMaxRtnU32                    ds_max_rtn_u32                      [0x28 0x28 0x28 0x28] (B32 = B32 B32) .atomic(4);
        DsAndRtnB32                    ds_and_rtn_b32                      [0x29 0x29 0x29 0x29] (B32 = B32 B32) .atomic(4);
        DsOrRtnB32                     ds_or_rtn_b32                       [0x2a 0x2a 0x2a 0x2a] (B32 = B32 B32) .atomic(4);
        DsXorRtnB32                    ds_xor_rtn_b32                      [0x2b 0x2b 0x2b 0x2b] (B32 = B32 B32) .atomic(4);
        DsMskorRtnB32                  ds_mskor_rtn_b32                    [0x2c 0x2c 0x2c 0x2c] (B32 = B32 B32 B32) .atomic(4);
        DsStorexchgRtnB32              ds_storexchg_rtn_b32                [0x2d 0x2d 0x2d 0x2d] (B32 = B32 B32) .atomic(4).formerly(Gfx1030, "ds_wrxchg_rtn_b32");
        DsCmpstoreRtnB32               ds_cmpstore_rtn_b32                 [0x30 0x30 0x30 0x30] (B32 = B32 B32 B32) .atomic(4).compare_store().formerly(Gfx1030, "ds_cmpst_rtn_b32");
        DsCmpstoreRtnF32               ds_cmpstore_rtn_f32                 [0x31 0x31 0x31    -] (B32 = B32 B32 B32) .atomic(4).float().compare_store().formerly(Gfx1030, "ds_cmpst_rtn_f32");
        DsMinRtnF32                    ds_min_rtn_f32                      [0x32 0x32 0x32 0x32] (B32 = B32 B32) .atomic(4).float().renamed(Gfx1200, "ds_min_num_rtn_f32");
        DsMaxRtnF32                    ds_max_rtn_f32                      [0x33 0x33 0x33 0x33] (B32 = B32 B32) .atomic(4).float().renamed(Gfx1200, "ds_max_num_rtn_f32");
        DsConsume                      ds_consume                          [0xbd 0x3d 0x3d 0x3d] (B32 = Off Off Off M0) .atomic(4);
        DsAppend                       ds_append                           [0xbe 0x3e 0x3e 0x3e] (B32 = Off Off Off M0) .atomic(4);
        DsAddU64                       ds_add_u64                          [0x40 0x40 0x40 0x40] (= B32 B64) .atomic(8);
        DsSubU64                       ds_sub_u64                          [0x41 0x41 0x41 0x41] (= B32 B64) .atomic(8);
        DsRsubU64                      ds_rsub_u64                         [0x42 0x42 0x42 0x42] (= B32 B64) .atomic(8);
        DsIncU64                       ds_inc_u64                          [0x43 0x43 0x43 0x43] (= B32 B64) .atomic(8);
        DsDecU64                       ds_dec_u64                          [0x44 0x44 0x44 0x44] (= B32 B64) .atomic(8);
        DsMinI64                       ds_min_i64                          [0x45 0x45 0x45 0x45] (= B32 B64) .atomic(8);
        DsMaxI64                       ds_max_i64                          [0x46 0x46 0x46 0x46] (= B32 B64) .atomic(8);
        DsMinU64                       ds_min_u64                          [0x47 0x47 0x47 0x47] (= B32 B64) .atomic(8);
        DsMaxU64                       ds_max_u64                          [0x48 0x48 0x48 0x48] (= B32 B64) .atomic(8);
        DsAndB64                       ds_and_b64                          [0x49 0x49 0x49 0x49] (= B32 B64) .atomic(8);
        DsOrB64                        ds_or_b64                           [0x4a 0x4a 0x4a 0x4a] (= B32 B64) .atomic(8);
        DsXorB64                       ds_xor_b64                          [0x4b 0x4b 0x4b 0x4b] (= B32 B64) .atomic(8);
        DsMskorB64                     ds_mskor_b64                        [0x4c 0x4c 0x4c 0x4c] (= B32 B64 B64) .atomic(8);
        DsCmpstoreB64                  ds_cmpstore_b64                     [0x50 0x50 0x50 0x50] (= B32 B64 B64) .atomic(8).compare_store().formerly(Gfx1030, "ds_cmpst_b64");
        DsCmpstoreF64                  ds_cmpstore_f64                     [0x51 0x51 0x51    -] (= B32 B64 B64) .atomic(8).float().compare_store().formerly(Gfx1030, "ds_cmpst_f64");
        DsMinF64                       ds_min_f64                          [0x52 0x52 0x52 0x52] (= B32 B64) .atomic(8).float().renamed(Gfx1200, "ds_min_num_f64");
        DsMaxF64                       ds_max_f64                          [0x53 0x53 0x53 0x53] (= B32 B64) .atomic(8).float().renamed(Gfx1200, "ds_max_num_f64");
        DsAddRtnU64                    ds_add_rtn_u64                      [0x60 0x60 0x60 0x60] (B64 = B32 B64) .atomic(8);
        DsSubRtnU64                    ds_sub_rtn_u64                      [0x61 0x61 0x61 0x61] (B64 = B32 B64) .atomic(8);
        DsRsubRtnU64                   ds_rsub_rtn_u64                     [0x62 0x62 0x62 0x62] (B64 = B32 B64) .atomic(8);
        DsIncRtnU64                    ds_inc_rtn_u64                      [0x63 0x63 0x63 0x63] (B64 = B32 B64) .atomic(8);
        DsDecRtnU64                    ds_dec_rtn_u64                      [0x64 0x64 0x64 0x64] (B64 = B32 B64) .atomic(8);
        DsMinRtnI64                    ds_min_rtn_i64                      [0x65 0x65 0x65 0x65] (B64 = B32 B64) .atomic(8);
        DsMaxRtnI64                    ds_max_rtn_i64                      [0x66 0x66 0x66 0x66] (B64 = B32 B64) .atomic(8);
        DsMinRtnU64                    ds_min_rtn_u64                      [0x67 0x67 0x67 0x67] (B64 = B32 B64) .atomic(8);
        DsMaxRtnU64                    ds_max_rtn_u64                      [0x68 0x68 0x68 0x68] (B64 = B32 B64) .atomic(8);
        DsAndRtnB64                    ds_and_rtn_b64                      [0x69 0x69 0x69 0x69] (B64 = B32 B64) .atomic(8);
        DsOrRtnB64                     ds_or_rtn_b64                       [0x6a 0x6a 0x6a 0x6a] (B64 = B32 B64) .atomic(8);
        DsXorRtnB64                    ds_xor_rtn_b64                      [0x6b 0x6b 0x6b 0x6b] (B64 = B32 B64) .atomic(8);
        DsMskorRtnB64                  ds_mskor_rtn_b64                    [0x6c 0x6c 0x6c 0x6c] (B64 = B32 B64 B64) .atomic(8);
        DsStorexchgRtnB64              ds_storexchg_rtn_b64                [0x6d 0x6d 0x6d 0x6d] (B64 = B32 B64) .atomic(8).formerly(Gfx1030, "ds_wrxchg_rtn_b64");
        DsCmpstoreRtnB64               ds_cmpstore_rtn_b64                 [0x70 0x70 0x70 0x70] (B64 = B32 B64 B64) .atomic(8).compare_store().formerly(Gfx1030, "ds_cmpst_rtn_b64");
        DsCmpstoreRtnF64               ds_cmpstore_rtn_f64                 [0x71 0x71 0x71    -] (B64 = B32 B64 B64) .atomic(8).float().compare_store().formerly(Gfx1030, "ds_cmpst_rtn_f64");
        DsMinRtnF64                    ds_min_rtn_f64                      [0x72 0x72 0x72 0x72] (B64 = B32 B64) .atomic(8).float().renamed(Gfx1200, "ds_min_num_rtn_f64");
        DsMaxRtnF64                    ds_max_rtn_f64                      [0x73 0x73 0x73 0x73] (B64 = B32 B64) .atomic(8).float().renamed(Gfx1200, "ds_max_num_rtn_f64");
        DsAddRtnF32                    ds_add_rtn_f32                      [0x35 0x55 0x79 0x79] (B32 = B32 B32) .atomic(4).float_add();
        DsPkAddF16                     ds_pk_add_f16                       [0x17    -    - 0x9a] (= B32 B32) .atomic(4).float_add().since(Gfx94x);
        DsPkAddBf16                    ds_pk_add_bf16                      [0x18    -    - 0x9b] (= B32 B32) .atomic(4).float_add().since(Gfx94x);
        DsPkAddRtnF16                  ds_pk_add_rtn_f16                   [0xb7    -    - 0xaa] (B32 = B32 B32) .atomic(4).float_add().since(Gfx94x);
        DsPkAddRtnBf16                 ds_pk_add_rtn_bf16                  [0xb8    -    - 0xab] (B32 = B32 B32) .atomic(4).float_add().since(Gfx94x);
        DsAddF64                       ds_add_f64                          [0x5c    -    -    -] (= B32 B64) .atomic(8).float_add().since(Gfx90a);
        DsAddRtnF64                    ds_add_rtn_f64                      [0x7c    -    -    -] (B64 = B32 B64) .atomic(8).float_add().since(Gfx90a);
        DsCondSubU32                   ds_cond_sub_u32                     [   -    -    - 0x98] (= B32 B32) .atomic(4);
        DsSubClampU32                  ds_sub_clamp_u32                    [   -    -    - 0x99] (= B32 B32) .atomic(4);
        DsCondSubRtnU32                ds_cond_sub_rtn_u32                 [   -    -    - 0xa8] (B32 = B32 B32) .atomic(4);
        DsSubClampRtnU32               ds_sub_clamp_rtn_u32                [   -    -    - 0xa9] (B32 = B32 B32) .atomic(4);
    }

    // Global memory
    Global {
        GlobalLoadU8           global_load_u8            [0x10 0x08 0x10 0x10] (B32 = Address Off Base) .load(1).formerly(Gfx1030, "global_load_ubyte");
        GlobalLoadI8           global_load_i8            [0x11 0x09 0x11 0x11] (B32 = Address Off Base) .load(1).formerly(Gfx1030, "global_load_sbyte");
        GlobalLoadU16          global_load_u16           [0x12 0x0a 0x12 0x12] (B32 = Address Off Base) .load(2).formerly(Gfx1030, "global_load_ushort");
        GlobalLoadI16          global_load_i16           [0x13 0x0b 0x13 0x13] (B32 = Address Off Base) .load(2).formerly(Gfx1030, "global_load_sshort");
        GlobalLoadB32          global_load_b32           [0x14 0x0c 0x14 0x14] (B32 = Address Off Base) .load(4).formerly(Gfx1030, "global_load_dword");
        GlobalLoadB64          global_load_b64           [0x15 0x0d 0x15 0x15] (B64 = Address Off Base) .load(8).formerly(Gfx1030, "global_load_dwordx2");
        GlobalLoadB96          global_load_b96           [0x16 0x0f 0x16 0x16] (B96 = Address Off Base) .load(12).formerly(Gfx1030, "global_load_dwordx3");
        GlobalLoadB128         global_load_b128          [0x17 0x0e 0x17 0x17] (B128 = Address Off Base) .load(16).formerly(Gfx1030, "global_load_dwordx4");
        GlobalStoreB8          global_store_b8           [0x18 0x18 0x18 0x18] (= Address B32 Base) .store(1).formerly(Gfx1030, "global_store_byte");
        GlobalStoreB16         global_store_b16          [0x1a 0x1a 0x19 0x19] (= Address B32 Base) .store(2).formerly(Gfx1030, "global_store_short");
        GlobalStoreB32         global_store_b32          [0x1c 0x1c 0x1a 0x1a] (= Address B32 Base) .store(4).formerly(Gfx1030, "global_store_dword");
        GlobalStoreB64         global_store_b64          [0x1d 0x1d 0x1b 0x1b] (= Address B64 Base) .store(8).formerly(Gfx1030, "global_store_dwordx2");
        GlobalStoreB96         global_store_b96          [0x1e 0x1f 0x1c 0x1c] (= Address B96 Base) .store(12).formerly(Gfx1030, "global_store_dwordx3");
        GlobalStoreB128        global_store_b128         [0x1f 0x1e 0x1d 0x1d] (= Address B128 Base) .store(16).formerly(Gfx1030, "global_store_dwordx4");
        GlobalLoadD16U8        global_load_d16_u8        [0x20 0x20 0x1e 0x1e] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "global_load_ubyte_d16");
        GlobalLoadD16I8        global_load_d16_i8        [0x22 0x22 0x1f 0x1f] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "global_load_sbyte_d16");
        GlobalLoadD16B16       global_load_d16_b16       [0x24 0x24 0x20 0x20] (B32 = Address B32 Base) .load(2).tied(1).formerly(Gfx1030, "global_load_short_d16");
        GlobalLoadD16HiU8      global_load_d16_hi_u8     [0x21 0x21 0x21 0x21] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "global_load_ubyte_d16_hi");
        GlobalLoadD16HiI8      global_load_d16_hi_i8     [0x23 0x23 0x22 0x22] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "global_load_sbyte_d16_hi");
        GlobalLoadD16HiB16     global_load_d16_hi_b16    [0x25 0x25 0x23 0x23] (B32 = Address B32 Base) .load(2).tied(1).formerly(Gfx1030, "global_load_short_d16_hi");
        GlobalStoreD16HiB8     global_store_d16_hi_b8    [0x19 0x19 0x24 0x24] (= Address B32 Base) .store(1).formerly(Gfx1030, "global_store_byte_d16_hi");
        GlobalStoreD16HiB16    global_store_d16_hi_b16   [0x1b 0x1b 0x25 0x25] (= Address B32 Base) .store(2).formerly(Gfx1030, "global_store_short_d16_hi");
        GlobalAtomicSwapB32    global_atomic_swap_b32    [0x40 0x30 0x33 0x33] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_swap");
        GlobalAtomicCmpswapB32 global_atomic_cmpswap_b32 [0x41 0x31 0x34 0x34] (B32 = Address B64 Base) .atomic(4).formerly(Gfx1030, "global_atomic_cmpswap");
        GlobalAtomicAddU32     global_atomic_add_u32     [0x42 0x32 0x35 0x35] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_add");
        GlobalAtomicSubU32     global_atomic_sub_u32     [0x43 0x33 0x36 0x36] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_sub");
        GlobalAtomicCsubU32    global_atomic_csub_u32    [   - 0x34 0x37 0x37] (B32 = Address B32 Base) .atomic(4).since(Gfx1030).formerly(Gfx1030, "global_atomic_csub").renamed(Gfx1200, "global_atomic_sub_clamp_u32");
        GlobalAtomicMinI32     global_atomic_min_i32     [0x44 0x35 0x38 0x38] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_smin");
        GlobalAtomicMinU32     global_atomic_min_u32     [0x45 0x36 0x39 0x39] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_umin");
        GlobalAtomicMaxI32     global_atomic_max_i32     [0x46 0x37 0x3a 0x3a] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_smax");
        GlobalAtomicMaxU32     global_atomic_max_u32     [0x47 0x38 0x3b 0x3b] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_umax");
        GlobalAtomicAndB32     global_atomic_and_b32     [0x48 0x39 0x3c 0x3c] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_and");
        GlobalAtomicOrB32      global_atomic_or_b32      [0x49 0x3a 0x3d 0x3d] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_or");
        GlobalAtomicXorB32     global_atomic_xor_b32     [0x4a 0x3b 0x3e 0x3e] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_xor");
        GlobalAtomicIncU32     global_atomic_inc_u32     [0x4b 0x3c 0x3f 0x3f] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_inc");
        GlobalAtomicDecU32     global_atomic_dec_u32     [0x4c 0x3d 0x40 0x40] (B32 = Address B32 Base) .atomic(4).formerly(Gfx1030, "global_atomic_dec");
        GlobalAtomicSwapB64    global_atomic_swap_b64    [0x60 0x50 0x41 0x41] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_swap_x2");
        GlobalAtomicCmpswapB64 global_atomic_cmpswap_b64 [0x61 0x51 0x42 0x42] (B64 = Address B128 Base) .atomic(8).formerly(Gfx1030, "global_atomic_cmpswap_x2");
        GlobalAtomicAddU64     global_atomic_add_u64     [0x62 0x52 0x43 0x43] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_add_x2");
        GlobalAtomicSubU64     global_atomic_sub_u64     [0x63 0x53 0x44 0x44] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_sub_x2");
        GlobalAtomicMinI64     global_atomic_min_i64     [0x64 0x55 0x45 0x45] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_smin_x2");
        GlobalAtomicMinU64     global_atomic_min_u64     [0x65 0x56 0x46 0x46] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_umin_x2");
        GlobalAtomicMaxI64     global_atomic_max_i64     [0x66 0x57 0x47 0x47] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_smax_x2");
        GlobalAtomicMaxU64     global_atomic_max_u64     [0x67 0x58 0x48 0x48] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_umax_x2");
        GlobalAtomicAndB64     global_atomic_and_b64     [0x68 0x59 0x49 0x49] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_and_x2");
        GlobalAtomicOrB64      global_atomic_or_b64      [0x69 0x5a 0x4a 0x4a] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_or_x2");
        GlobalAtomicXorB64     global_atomic_xor_b64     [0x6a 0x5b 0x4b 0x4b] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_xor_x2");
        GlobalAtomicIncU64     global_atomic_inc_u64     [0x6b 0x5c 0x4c 0x4c] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_inc_x2");
        GlobalAtomicDecU64     global_atomic_dec_u64     [0x6c 0x5d 0x4d 0x4d] (B64 = Address B64 Base) .atomic(8).formerly(Gfx1030, "global_atomic_dec_x2");
        GlobalAtomicCmpswapF32 global_atomic_cmpswap_f32 [   - 0x3e 0x50    -] (B32 = Address B64 Base) .atomic(4).float().formerly(Gfx1030, "global_atomic_fcmpswap");
        GlobalAtomicMinF32     global_atomic_min_f32     [   - 0x3f 0x51 0x51] (B32 = Address B32 Base) .atomic(4).float().formerly(Gfx1030, "global_atomic_fmin").renamed(Gfx1200, "global_atomic_min_num_f32");
        GlobalAtomicMaxF32     global_atomic_max_f32     [   - 0x40 0x52 0x52] (B32 = Address B32 Base) .atomic(4).float().formerly(Gfx1030, "global_atomic_fmax").renamed(Gfx1200, "global_atomic_max_num_f32");
        GlobalAtomicAddF32     global_atomic_add_f32     [0x4d    - 0x56 0x56] (B32 = Address B32 Base) .atomic(4).float_add().since(Gfx908);
        GlobalInv              global_inv                [   -    -    - 0x2b] (=) .effects();
        GlobalWb               global_wb                 [   -    -    - 0x2c] (=) .effects();
        GlobalWbinv            global_wbinv              [   -    -    - 0x4f] (=) .effects();
        GlobalLoadTrB128       global_load_tr_b128       [   -    -    - 0x57] (Transposed128 = Address Off Base) .load(16);
        GlobalLoadTrB64        global_load_tr_b64        [   -    -    - 0x58] (Transposed64 = Address Off Base) .load(8);
        GlobalAtomicPkAddF16   global_atomic_pk_add_f16  [0x4e    -    - 0x59] (B32 = Address B32 Base) .atomic(4).float_add().since(Gfx908);
        GlobalAtomicPkAddBf16  global_atomic_pk_add_bf16 [0x52    -    - 0x5a] (B32 = Address B32 Base) .atomic(4).float_add().since(Gfx94x);
        GlobalAtomicAddF64     global_atomic_add_f64     [0x4f    -    -    -] (B64 = Address B64 Base) .atomic(8).float_add().since(Gfx90a);
        GlobalAtomicMinF64     global_atomic_min_f64     [0x50 0x5f    -    -] (B64 = Address B64 Base) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "global_atomic_fmin_x2");
        GlobalAtomicMaxF64     global_atomic_max_f64     [0x51 0x60    -    -] (B64 = Address B64 Base) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "global_atomic_fmax_x2");
        GlobalAtomicCmpswapF64 global_atomic_cmpswap_f64 [   - 0x5e    -    -] (B64 = Address B128 Base) .atomic(8).float().formerly(Gfx1030, "global_atomic_fcmpswap_x2");
        GlobalAtomicCondSubU32 global_atomic_cond_sub_u32 [   -    -    - 0x50] (B32 = Address B32 Base) .atomic(4);
    }

    // Loads from global memory straight into LDS
    Global {
        GlobalLoadLdsU8   global_load_lds_u8   [0x110 0x108     -     -] (= Address M0 Base) .load_to_lds(1).renumbered_since(Gfx94x, 0x26).spelled(Gfx94x, Gfx950, "global_load_lds_ubyte");
        GlobalLoadLdsI8   global_load_lds_i8   [0x111 0x109     -     -] (= Address M0 Base) .load_to_lds(1).renumbered_since(Gfx94x, 0x27).spelled(Gfx94x, Gfx950, "global_load_lds_sbyte");
        GlobalLoadLdsU16  global_load_lds_u16  [0x112 0x10a     -     -] (= Address M0 Base) .load_to_lds(2).renumbered_since(Gfx94x, 0x28).spelled(Gfx94x, Gfx950, "global_load_lds_ushort");
        GlobalLoadLdsI16  global_load_lds_i16  [0x113 0x10b     -     -] (= Address M0 Base) .load_to_lds(2).renumbered_since(Gfx94x, 0x29).spelled(Gfx94x, Gfx950, "global_load_lds_sshort");
        GlobalLoadLdsB32  global_load_lds_b32  [0x114 0x10c     -     -] (= Address M0 Base) .load_to_lds(4).renumbered_since(Gfx94x, 0x2a).spelled(Gfx94x, Gfx950, "global_load_lds_dword");
        GlobalLoadLdsB96  global_load_lds_b96  [ 0x7e     -     -     -] (= Address M0 Base) .load_to_lds(12).since(Gfx950).formerly(Gfx950, "global_load_lds_dwordx3");
        GlobalLoadLdsB128 global_load_lds_b128 [ 0x7d     -     -     -] (= Address M0 Base) .load_to_lds(16).since(Gfx950).formerly(Gfx950, "global_load_lds_dwordx4");
    }

    // Scratch memory
    Scratch {
        ScratchLoadU8        scratch_load_u8          [0x10 0x08 0x10 0x10] (B32 = Address Off Base) .load(1).formerly(Gfx1030, "scratch_load_ubyte");
        ScratchLoadI8        scratch_load_i8          [0x11 0x09 0x11 0x11] (B32 = Address Off Base) .load(1).formerly(Gfx1030, "scratch_load_sbyte");
        ScratchLoadU16       scratch_load_u16         [0x12 0x0a 0x12 0x12] (B32 = Address Off Base) .load(2).formerly(Gfx1030, "scratch_load_ushort");
        ScratchLoadI16       scratch_load_i16         [0x13 0x0b 0x13 0x13] (B32 = Address Off Base) .load(2).formerly(Gfx1030, "scratch_load_sshort");
        ScratchLoadB32       scratch_load_b32         [0x14 0x0c 0x14 0x14] (B32 = Address Off Base) .load(4).formerly(Gfx1030, "scratch_load_dword");
        ScratchLoadB64       scratch_load_b64         [0x15 0x0d 0x15 0x15] (B64 = Address Off Base) .load(8).formerly(Gfx1030, "scratch_load_dwordx2");
        ScratchLoadB96       scratch_load_b96         [0x16 0x0f 0x16 0x16] (B96 = Address Off Base) .load(12).formerly(Gfx1030, "scratch_load_dwordx3");
        ScratchLoadB128      scratch_load_b128        [0x17 0x0e 0x17 0x17] (B128 = Address Off Base) .load(16).formerly(Gfx1030, "scratch_load_dwordx4");
        ScratchStoreB8       scratch_store_b8         [0x18 0x18 0x18 0x18] (= Address B32 Base) .store(1).formerly(Gfx1030, "scratch_store_byte");
        ScratchStoreB16      scratch_store_b16        [0x1a 0x1a 0x19 0x19] (= Address B32 Base) .store(2).formerly(Gfx1030, "scratch_store_short");
        ScratchStoreB32      scratch_store_b32        [0x1c 0x1c 0x1a 0x1a] (= Address B32 Base) .store(4).formerly(Gfx1030, "scratch_store_dword");
        ScratchStoreB64      scratch_store_b64        [0x1d 0x1d 0x1b 0x1b] (= Address B64 Base) .store(8).formerly(Gfx1030, "scratch_store_dwordx2");
        ScratchStoreB96      scratch_store_b96        [0x1e 0x1f 0x1c 0x1c] (= Address B96 Base) .store(12).formerly(Gfx1030, "scratch_store_dwordx3");
        ScratchStoreB128     scratch_store_b128       [0x1f 0x1e 0x1d 0x1d] (= Address B128 Base) .store(16).formerly(Gfx1030, "scratch_store_dwordx4");
        ScratchLoadD16U8     scratch_load_d16_u8      [0x20 0x20 0x1e 0x1e] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "scratch_load_ubyte_d16");
        ScratchLoadD16I8     scratch_load_d16_i8      [0x22 0x22 0x1f 0x1f] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "scratch_load_sbyte_d16");
        ScratchLoadD16B16    scratch_load_d16_b16     [0x24 0x24 0x20 0x20] (B32 = Address B32 Base) .load(2).tied(1).formerly(Gfx1030, "scratch_load_short_d16");
        ScratchLoadD16HiU8   scratch_load_d16_hi_u8   [0x21 0x21 0x21 0x21] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "scratch_load_ubyte_d16_hi");
        ScratchLoadD16HiI8   scratch_load_d16_hi_i8   [0x23 0x23 0x22 0x22] (B32 = Address B32 Base) .load(1).tied(1).formerly(Gfx1030, "scratch_load_sbyte_d16_hi");
        ScratchLoadD16HiB16  scratch_load_d16_hi_b16  [0x25 0x25 0x23 0x23] (B32 = Address B32 Base) .load(2).tied(1).formerly(Gfx1030, "scratch_load_short_d16_hi");
        ScratchStoreD16HiB8  scratch_store_d16_hi_b8  [0x19 0x19 0x24 0x24] (= Address B32 Base) .store(1).formerly(Gfx1030, "scratch_store_byte_d16_hi");
        ScratchStoreD16HiB16 scratch_store_d16_hi_b16 [0x1b 0x1b 0x25 0x25] (= Address B32 Base) .store(2).formerly(Gfx1030, "scratch_store_short_d16_hi");
    }

    // Flat memory
    Flat {
        FlatLoadU8           flat_load_u8            [0x10 0x08 0x10 0x10] (B32 = Address) .load(1).formerly(Gfx1030, "flat_load_ubyte");
        FlatLoadI8           flat_load_i8            [0x11 0x09 0x11 0x11] (B32 = Address) .load(1).formerly(Gfx1030, "flat_load_sbyte");
        FlatLoadU16          flat_load_u16           [0x12 0x0a 0x12 0x12] (B32 = Address) .load(2).formerly(Gfx1030, "flat_load_ushort");
        FlatLoadI16          flat_load_i16           [0x13 0x0b 0x13 0x13] (B32 = Address) .load(2).formerly(Gfx1030, "flat_load_sshort");
        FlatLoadB32          flat_load_b32           [0x14 0x0c 0x14 0x14] (B32 = Address) .load(4).formerly(Gfx1030, "flat_load_dword");
        FlatLoadB64          flat_load_b64           [0x15 0x0d 0x15 0x15] (B64 = Address) .load(8).formerly(Gfx1030, "flat_load_dwordx2");
        FlatLoadB96          flat_load_b96           [0x16 0x0f 0x16 0x16] (B96 = Address) .load(12).formerly(Gfx1030, "flat_load_dwordx3");
        FlatLoadB128         flat_load_b128          [0x17 0x0e 0x17 0x17] (B128 = Address) .load(16).formerly(Gfx1030, "flat_load_dwordx4");
        FlatStoreB8          flat_store_b8           [0x18 0x18 0x18 0x18] (= Address B32) .store(1).formerly(Gfx1030, "flat_store_byte");
        FlatStoreB16         flat_store_b16          [0x1a 0x1a 0x19 0x19] (= Address B32) .store(2).formerly(Gfx1030, "flat_store_short");
        FlatStoreB32         flat_store_b32          [0x1c 0x1c 0x1a 0x1a] (= Address B32) .store(4).formerly(Gfx1030, "flat_store_dword");
        FlatStoreB64         flat_store_b64          [0x1d 0x1d 0x1b 0x1b] (= Address B64) .store(8).formerly(Gfx1030, "flat_store_dwordx2");
        FlatStoreB96         flat_store_b96          [0x1e 0x1f 0x1c 0x1c] (= Address B96) .store(12).formerly(Gfx1030, "flat_store_dwordx3");
        FlatStoreB128        flat_store_b128         [0x1f 0x1e 0x1d 0x1d] (= Address B128) .store(16).formerly(Gfx1030, "flat_store_dwordx4");
        FlatLoadD16U8        flat_load_d16_u8        [0x20 0x20 0x1e 0x1e] (B32 = Address B32) .load(1).tied(1).formerly(Gfx1030, "flat_load_ubyte_d16");
        FlatLoadD16I8        flat_load_d16_i8        [0x22 0x22 0x1f 0x1f] (B32 = Address B32) .load(1).tied(1).formerly(Gfx1030, "flat_load_sbyte_d16");
        FlatLoadD16B16       flat_load_d16_b16       [0x24 0x24 0x20 0x20] (B32 = Address B32) .load(2).tied(1).formerly(Gfx1030, "flat_load_short_d16");
        FlatLoadD16HiU8      flat_load_d16_hi_u8     [0x21 0x21 0x21 0x21] (B32 = Address B32) .load(1).tied(1).formerly(Gfx1030, "flat_load_ubyte_d16_hi");
        FlatLoadD16HiI8      flat_load_d16_hi_i8     [0x23 0x23 0x22 0x22] (B32 = Address B32) .load(1).tied(1).formerly(Gfx1030, "flat_load_sbyte_d16_hi");
        FlatLoadD16HiB16     flat_load_d16_hi_b16    [0x25 0x25 0x23 0x23] (B32 = Address B32) .load(2).tied(1).formerly(Gfx1030, "flat_load_short_d16_hi");
        FlatStoreD16HiB8     flat_store_d16_hi_b8    [0x19 0x19 0x24 0x24] (= Address B32) .store(1).formerly(Gfx1030, "flat_store_byte_d16_hi");
        FlatStoreD16HiB16    flat_store_d16_hi_b16   [0x1b 0x1b 0x25 0x25] (= Address B32) .store(2).formerly(Gfx1030, "flat_store_short_d16_hi");
        FlatAtomicSwapB32    flat_atomic_swap_b32    [0x40 0x30 0x33 0x33] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_swap");
        FlatAtomicCmpswapB32 flat_atomic_cmpswap_b32 [0x41 0x31 0x34 0x34] (B32 = Address B64) .atomic(4).formerly(Gfx1030, "flat_atomic_cmpswap");
        FlatAtomicAddU32     flat_atomic_add_u32     [0x42 0x32 0x35 0x35] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_add");
        FlatAtomicSubU32     flat_atomic_sub_u32     [0x43 0x33 0x36 0x36] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_sub");
        FlatAtomicMinI32     flat_atomic_min_i32     [0x44 0x35 0x38 0x38] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_smin");
        FlatAtomicMinU32     flat_atomic_min_u32     [0x45 0x36 0x39 0x39] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_umin");
        FlatAtomicMaxI32     flat_atomic_max_i32     [0x46 0x37 0x3a 0x3a] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_smax");
        FlatAtomicMaxU32     flat_atomic_max_u32     [0x47 0x38 0x3b 0x3b] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_umax");
        FlatAtomicAndB32     flat_atomic_and_b32     [0x48 0x39 0x3c 0x3c] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_and");
        FlatAtomicOrB32      flat_atomic_or_b32      [0x49 0x3a 0x3d 0x3d] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_or");
        FlatAtomicXorB32     flat_atomic_xor_b32     [0x4a 0x3b 0x3e 0x3e] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_xor");
        FlatAtomicIncU32     flat_atomic_inc_u32     [0x4b 0x3c 0x3f 0x3f] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_inc");
        FlatAtomicDecU32     flat_atomic_dec_u32     [0x4c 0x3d 0x40 0x40] (B32 = Address B32) .atomic(4).formerly(Gfx1030, "flat_atomic_dec");
        FlatAtomicSwapB64    flat_atomic_swap_b64    [0x60 0x50 0x41 0x41] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_swap_x2");
        FlatAtomicCmpswapB64 flat_atomic_cmpswap_b64 [0x61 0x51 0x42 0x42] (B64 = Address B128) .atomic(8).formerly(Gfx1030, "flat_atomic_cmpswap_x2");
        FlatAtomicAddU64     flat_atomic_add_u64     [0x62 0x52 0x43 0x43] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_add_x2");
        FlatAtomicSubU64     flat_atomic_sub_u64     [0x63 0x53 0x44 0x44] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_sub_x2");
        FlatAtomicMinI64     flat_atomic_min_i64     [0x64 0x55 0x45 0x45] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_smin_x2");
        FlatAtomicMinU64     flat_atomic_min_u64     [0x65 0x56 0x46 0x46] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_umin_x2");
        FlatAtomicMaxI64     flat_atomic_max_i64     [0x66 0x57 0x47 0x47] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_smax_x2");
        FlatAtomicMaxU64     flat_atomic_max_u64     [0x67 0x58 0x48 0x48] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_umax_x2");
        FlatAtomicAndB64     flat_atomic_and_b64     [0x68 0x59 0x49 0x49] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_and_x2");
        FlatAtomicOrB64      flat_atomic_or_b64      [0x69 0x5a 0x4a 0x4a] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_or_x2");
        FlatAtomicXorB64     flat_atomic_xor_b64     [0x6a 0x5b 0x4b 0x4b] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_xor_x2");
        FlatAtomicIncU64     flat_atomic_inc_u64     [0x6b 0x5c 0x4c 0x4c] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_inc_x2");
        FlatAtomicDecU64     flat_atomic_dec_u64     [0x6c 0x5d 0x4d 0x4d] (B64 = Address B64) .atomic(8).formerly(Gfx1030, "flat_atomic_dec_x2");
        FlatAtomicCmpswapF32 flat_atomic_cmpswap_f32 [   - 0x3e 0x50    -] (B32 = Address B64) .atomic(4).float().formerly(Gfx1030, "flat_atomic_fcmpswap");
        FlatAtomicMinF32     flat_atomic_min_f32     [   - 0x3f 0x51 0x51] (B32 = Address B32) .atomic(4).float().formerly(Gfx1030, "flat_atomic_fmin").renamed(Gfx1200, "flat_atomic_min_num_f32");
        FlatAtomicMaxF32     flat_atomic_max_f32     [   - 0x40 0x52 0x52] (B32 = Address B32) .atomic(4).float().formerly(Gfx1030, "flat_atomic_fmax").renamed(Gfx1200, "flat_atomic_max_num_f32");
        FlatAtomicAddF32     flat_atomic_add_f32     [0x4d    - 0x56 0x56] (B32 = Address B32) .atomic(4).float_add().since(Gfx94x);
        FlatAtomicCsubU32    flat_atomic_csub_u32    [   -    -    - 0x37] (B32 = Address B32) .atomic(4).renamed(Gfx1200, "flat_atomic_sub_clamp_u32");
        FlatAtomicPkAddF16   flat_atomic_pk_add_f16  [0x4e    -    - 0x59] (B32 = Address B32) .atomic(4).float_add().since(Gfx94x);
        FlatAtomicPkAddBf16  flat_atomic_pk_add_bf16 [0x52    -    - 0x5a] (B32 = Address B32) .atomic(4).float_add().since(Gfx94x);
        FlatAtomicAddF64     flat_atomic_add_f64     [0x4f    -    -    -] (B64 = Address B64) .atomic(8).float_add().since(Gfx90a);
        FlatAtomicMinF64     flat_atomic_min_f64     [0x50 0x5f    -    -] (B64 = Address B64) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "flat_atomic_fmin_x2");
        FlatAtomicMaxF64     flat_atomic_max_f64     [0x51 0x60    -    -] (B64 = Address B64) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "flat_atomic_fmax_x2");
        FlatAtomicCmpswapF64 flat_atomic_cmpswap_f64 [   - 0x5e    -    -] (B64 = Address B128) .atomic(8).float().formerly(Gfx1030, "flat_atomic_fcmpswap_x2");
        FlatAtomicCondSubU32 flat_atomic_cond_sub_u32 [   -    -    - 0x50] (B32 = Address B32) .atomic(4);
    }

    // Buffers, and cache control before gfx12
    Buffer {
        BufferLoadU8           buffer_load_u8            [0x10 0x08 0x10 0x10] (B32 = Address Off B128 B32) .load(1).formerly(Gfx1030, "buffer_load_ubyte");
        BufferLoadI8           buffer_load_i8            [0x11 0x09 0x11 0x11] (B32 = Address Off B128 B32) .load(1).formerly(Gfx1030, "buffer_load_sbyte");
        BufferLoadU16          buffer_load_u16           [0x12 0x0a 0x12 0x12] (B32 = Address Off B128 B32) .load(2).formerly(Gfx1030, "buffer_load_ushort");
        BufferLoadI16          buffer_load_i16           [0x13 0x0b 0x13 0x13] (B32 = Address Off B128 B32) .load(2).formerly(Gfx1030, "buffer_load_sshort");
        BufferLoadB32          buffer_load_b32           [0x14 0x0c 0x14 0x14] (B32 = Address Off B128 B32) .load(4).formerly(Gfx1030, "buffer_load_dword");
        BufferLoadB64          buffer_load_b64           [0x15 0x0d 0x15 0x15] (B64 = Address Off B128 B32) .load(8).formerly(Gfx1030, "buffer_load_dwordx2");
        BufferLoadB96          buffer_load_b96           [0x16 0x0f 0x16 0x16] (B96 = Address Off B128 B32) .load(12).formerly(Gfx1030, "buffer_load_dwordx3");
        BufferLoadB128         buffer_load_b128          [0x17 0x0e 0x17 0x17] (B128 = Address Off B128 B32) .load(16).formerly(Gfx1030, "buffer_load_dwordx4");
        BufferStoreB8          buffer_store_b8           [0x18 0x18 0x18 0x18] (= Address B32 B128 B32) .store(1).formerly(Gfx1030, "buffer_store_byte");
        BufferStoreB16         buffer_store_b16          [0x1a 0x1a 0x19 0x19] (= Address B32 B128 B32) .store(2).formerly(Gfx1030, "buffer_store_short");
        BufferStoreB32         buffer_store_b32          [0x1c 0x1c 0x1a 0x1a] (= Address B32 B128 B32) .store(4).formerly(Gfx1030, "buffer_store_dword");
        BufferStoreB64         buffer_store_b64          [0x1d 0x1d 0x1b 0x1b] (= Address B64 B128 B32) .store(8).formerly(Gfx1030, "buffer_store_dwordx2");
        BufferStoreB96         buffer_store_b96          [0x1e 0x1f 0x1c 0x1c] (= Address B96 B128 B32) .store(12).formerly(Gfx1030, "buffer_store_dwordx3");
        BufferStoreB128        buffer_store_b128         [0x1f 0x1e 0x1d 0x1d] (= Address B128 B128 B32) .store(16).formerly(Gfx1030, "buffer_store_dwordx4");
        BufferLoadD16U8        buffer_load_d16_u8        [0x20 0x20 0x1e 0x1e] (B32 = Address B32 B128 B32) .load(1).tied(1).formerly(Gfx1030, "buffer_load_ubyte_d16");
        BufferLoadD16I8        buffer_load_d16_i8        [0x22 0x22 0x1f 0x1f] (B32 = Address B32 B128 B32) .load(1).tied(1).formerly(Gfx1030, "buffer_load_sbyte_d16");
        BufferLoadD16B16       buffer_load_d16_b16       [0x24 0x24 0x20 0x20] (B32 = Address B32 B128 B32) .load(2).tied(1).formerly(Gfx1030, "buffer_load_short_d16");
        BufferLoadD16HiU8      buffer_load_d16_hi_u8     [0x21 0x21 0x21 0x21] (B32 = Address B32 B128 B32) .load(1).tied(1).formerly(Gfx1030, "buffer_load_ubyte_d16_hi");
        BufferLoadD16HiI8      buffer_load_d16_hi_i8     [0x23 0x23 0x22 0x22] (B32 = Address B32 B128 B32) .load(1).tied(1).formerly(Gfx1030, "buffer_load_sbyte_d16_hi");
        BufferLoadD16HiB16     buffer_load_d16_hi_b16    [0x25 0x25 0x23 0x23] (B32 = Address B32 B128 B32) .load(2).tied(1).formerly(Gfx1030, "buffer_load_short_d16_hi");
        BufferStoreD16HiB8     buffer_store_d16_hi_b8    [0x19 0x19 0x24 0x24] (= Address B32 B128 B32) .store(1).formerly(Gfx1030, "buffer_store_byte_d16_hi");
        BufferStoreD16HiB16    buffer_store_d16_hi_b16   [0x1b 0x1b 0x25 0x25] (= Address B32 B128 B32) .store(2).formerly(Gfx1030, "buffer_store_short_d16_hi");
        BufferGl0Inv           buffer_gl0_inv            [   - 0x71 0x2b    -] (=) .effects();
        BufferGl1Inv           buffer_gl1_inv            [   - 0x72 0x2c    -] (=) .effects();
        BufferAtomicSwapB32    buffer_atomic_swap_b32    [0x40 0x30 0x33 0x33] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_swap");
        BufferAtomicCmpswapB32 buffer_atomic_cmpswap_b32 [0x41 0x31 0x34 0x34] (B32 = Address B64 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_cmpswap");
        BufferAtomicAddU32     buffer_atomic_add_u32     [0x42 0x32 0x35 0x35] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_add");
        BufferAtomicSubU32     buffer_atomic_sub_u32     [0x43 0x33 0x36 0x36] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_sub");
        BufferAtomicCsubU32    buffer_atomic_csub_u32    [   - 0x34 0x37 0x37] (B32 = Address B32 B128 B32) .atomic(4).since(Gfx1030).formerly(Gfx1030, "buffer_atomic_csub").renamed(Gfx1200, "buffer_atomic_sub_clamp_u32");
        BufferAtomicMinI32     buffer_atomic_min_i32     [0x44 0x35 0x38 0x38] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_smin");
        BufferAtomicMinU32     buffer_atomic_min_u32     [0x45 0x36 0x39 0x39] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_umin");
        BufferAtomicMaxI32     buffer_atomic_max_i32     [0x46 0x37 0x3a 0x3a] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_smax");
        BufferAtomicMaxU32     buffer_atomic_max_u32     [0x47 0x38 0x3b 0x3b] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_umax");
        BufferAtomicAndB32     buffer_atomic_and_b32     [0x48 0x39 0x3c 0x3c] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_and");
        BufferAtomicOrB32      buffer_atomic_or_b32      [0x49 0x3a 0x3d 0x3d] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_or");
        BufferAtomicXorB32     buffer_atomic_xor_b32     [0x4a 0x3b 0x3e 0x3e] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_xor");
        BufferAtomicIncU32     buffer_atomic_inc_u32     [0x4b 0x3c 0x3f 0x3f] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_inc");
        BufferAtomicDecU32     buffer_atomic_dec_u32     [0x4c 0x3d 0x40 0x40] (B32 = Address B32 B128 B32) .atomic(4).formerly(Gfx1030, "buffer_atomic_dec");
        BufferAtomicSwapB64    buffer_atomic_swap_b64    [0x60 0x50 0x41 0x41] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_swap_x2");
        BufferAtomicCmpswapB64 buffer_atomic_cmpswap_b64 [0x61 0x51 0x42 0x42] (B64 = Address B128 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_cmpswap_x2");
        BufferAtomicAddU64     buffer_atomic_add_u64     [0x62 0x52 0x43 0x43] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_add_x2");
        BufferAtomicSubU64     buffer_atomic_sub_u64     [0x63 0x53 0x44 0x44] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_sub_x2");
        BufferAtomicMinI64     buffer_atomic_min_i64     [0x64 0x55 0x45 0x45] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_smin_x2");
        BufferAtomicMinU64     buffer_atomic_min_u64     [0x65 0x56 0x46 0x46] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_umin_x2");
        BufferAtomicMaxI64     buffer_atomic_max_i64     [0x66 0x57 0x47 0x47] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_smax_x2");
        BufferAtomicMaxU64     buffer_atomic_max_u64     [0x67 0x58 0x48 0x48] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_umax_x2");
        BufferAtomicAndB64     buffer_atomic_and_b64     [0x68 0x59 0x49 0x49] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_and_x2");
        BufferAtomicOrB64      buffer_atomic_or_b64      [0x69 0x5a 0x4a 0x4a] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_or_x2");
        BufferAtomicXorB64     buffer_atomic_xor_b64     [0x6a 0x5b 0x4b 0x4b] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_xor_x2");
        BufferAtomicIncU64     buffer_atomic_inc_u64     [0x6b 0x5c 0x4c 0x4c] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_inc_x2");
        BufferAtomicDecU64     buffer_atomic_dec_u64     [0x6c 0x5d 0x4d 0x4d] (B64 = Address B64 B128 B32) .atomic(8).formerly(Gfx1030, "buffer_atomic_dec_x2");
        BufferAtomicCmpswapF32 buffer_atomic_cmpswap_f32 [   - 0x3e 0x50    -] (B32 = Address B64 B128 B32) .atomic(4).float().formerly(Gfx1030, "buffer_atomic_fcmpswap");
        BufferAtomicMinF32     buffer_atomic_min_f32     [   - 0x3f 0x51 0x51] (B32 = Address B32 B128 B32) .atomic(4).float().formerly(Gfx1030, "buffer_atomic_fmin").renamed(Gfx1200, "buffer_atomic_min_num_f32");
        BufferAtomicMaxF32     buffer_atomic_max_f32     [   - 0x40 0x52 0x52] (B32 = Address B32 B128 B32) .atomic(4).float().formerly(Gfx1030, "buffer_atomic_fmax").renamed(Gfx1200, "buffer_atomic_max_num_f32");
        BufferAtomicAddF32     buffer_atomic_add_f32     [0x4d    - 0x56 0x56] (B32 = Address B32 B128 B32) .atomic(4).float_add().since(Gfx908);
        BufferAtomicPkAddF16   buffer_atomic_pk_add_f16  [0x4e    -    - 0x59] (B32 = Address B32 B128 B32) .atomic(4).float_add().since(Gfx908);
        BufferAtomicPkAddBf16  buffer_atomic_pk_add_bf16 [0x52    -    - 0x5a] (B32 = Address B32 B128 B32) .atomic(4).float_add().since(Gfx950);
        BufferWbl2             buffer_wbl2               [0x28    -    -    -] (=) .effects().since(Gfx90a);
        BufferInv              buffer_inv                [0x29    -    -    -] (=) .effects().since(Gfx94x);
        BufferAtomicAddF64     buffer_atomic_add_f64     [0x4f    -    -    -] (B64 = Address B64 B128 B32) .atomic(8).float_add().since(Gfx90a);
        BufferAtomicMinF64     buffer_atomic_min_f64     [0x50 0x5f    -    -] (B64 = Address B64 B128 B32) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "buffer_atomic_fmin_x2");
        BufferAtomicMaxF64     buffer_atomic_max_f64     [0x51 0x60    -    -] (B64 = Address B64 B128 B32) .atomic(8).float().since(Gfx90a).spelled(Gfx1010, Gfx1030, "buffer_atomic_fmax_x2");
        BufferInvl2            buffer_invl2              [0x29    -    -    -] (=) .effects().since(Gfx90a).until(Gfx90a);
        BufferWbinvl1          buffer_wbinvl1            [0x3e    -    -    -] (=) .effects().until(Gfx90a);
        BufferWbinvl1Vol       buffer_wbinvl1_vol        [0x3f    -    -    -] (=) .effects().until(Gfx90a);
        BufferAtomicCmpswapF64 buffer_atomic_cmpswap_f64 [   - 0x5e    -    -] (B64 = Address B128 B128 B32) .atomic(8).float().formerly(Gfx1030, "buffer_atomic_fcmpswap_x2");
        BufferAtomicCondSubU32 buffer_atomic_cond_sub_u32 [   -    -    - 0x50] (B32 = Address B32 B128 B32) .atomic(4);
    }

    // Loads from a buffer straight into LDS
    Buffer {
        BufferLoadLdsU8   buffer_load_lds_u8   [0x110 0x108     -     -] (= Address M0 B128 B32) .load_to_lds(1);
        BufferLoadLdsI8   buffer_load_lds_i8   [0x111 0x109     -     -] (= Address M0 B128 B32) .load_to_lds(1);
        BufferLoadLdsU16  buffer_load_lds_u16  [0x112 0x10a     -     -] (= Address M0 B128 B32) .load_to_lds(2);
        BufferLoadLdsI16  buffer_load_lds_i16  [0x113 0x10b     -     -] (= Address M0 B128 B32) .load_to_lds(2);
        BufferLoadLdsB32  buffer_load_lds_b32  [0x114 0x10c     -     -] (= Address M0 B128 B32) .load_to_lds(4);
        BufferLoadLdsB96  buffer_load_lds_b96  [0x116     -     -     -] (= Address M0 B128 B32) .load_to_lds(12).since(Gfx950);
        BufferLoadLdsB128 buffer_load_lds_b128 [0x117     -     -     -] (= Address M0 B128 B32) .load_to_lds(16).since(Gfx950);
    }

    // Buffer accesses that convert from and to the format in the descriptor
    Buffer {
        BufferLoadFormatX        buffer_load_format_x         [0x00 0x00 0x00 0x00] (B32 = Address Off B128 B32) .load(4).formatted();
        BufferLoadFormatXy       buffer_load_format_xy        [0x01 0x01 0x01 0x01] (B64 = Address Off B128 B32) .load(8).formatted();
        BufferLoadFormatXyz      buffer_load_format_xyz       [0x02 0x02 0x02 0x02] (B96 = Address Off B128 B32) .load(12).formatted();
        BufferLoadFormatXyzw     buffer_load_format_xyzw      [0x03 0x03 0x03 0x03] (B128 = Address Off B128 B32) .load(16).formatted();
        BufferStoreFormatX       buffer_store_format_x        [0x04 0x04 0x04 0x04] (= Address B32 B128 B32) .store(4).formatted();
        BufferStoreFormatXy      buffer_store_format_xy       [0x05 0x05 0x05 0x05] (= Address B64 B128 B32) .store(8).formatted();
        BufferStoreFormatXyz     buffer_store_format_xyz      [0x06 0x06 0x06 0x06] (= Address B96 B128 B32) .store(12).formatted();
        BufferStoreFormatXyzw    buffer_store_format_xyzw     [0x07 0x07 0x07 0x07] (= Address B128 B128 B32) .store(16).formatted();
        BufferLoadD16FormatX     buffer_load_d16_format_x     [0x08 0x80 0x08 0x08] (B32 = Address Off B128 B32) .load(2).formatted().formerly(Gfx1030, "buffer_load_format_d16_x");
        BufferLoadD16FormatXy    buffer_load_d16_format_xy    [0x09 0x81 0x09 0x09] (B32 = Address Off B128 B32) .load(4).formatted().formerly(Gfx1030, "buffer_load_format_d16_xy");
        BufferLoadD16FormatXyz   buffer_load_d16_format_xyz   [0x0a 0x82 0x0a 0x0a] (B64 = Address Off B128 B32) .load(6).formatted().formerly(Gfx1030, "buffer_load_format_d16_xyz");
        BufferLoadD16FormatXyzw  buffer_load_d16_format_xyzw  [0x0b 0x83 0x0b 0x0b] (B64 = Address Off B128 B32) .load(8).formatted().formerly(Gfx1030, "buffer_load_format_d16_xyzw");
        BufferStoreD16FormatX    buffer_store_d16_format_x    [0x0c 0x84 0x0c 0x0c] (= Address B32 B128 B32) .store(2).formatted().formerly(Gfx1030, "buffer_store_format_d16_x");
        BufferStoreD16FormatXy   buffer_store_d16_format_xy   [0x0d 0x85 0x0d 0x0d] (= Address B32 B128 B32) .store(4).formatted().formerly(Gfx1030, "buffer_store_format_d16_xy");
        BufferStoreD16FormatXyz  buffer_store_d16_format_xyz  [0x0e 0x86 0x0e 0x0e] (= Address B64 B128 B32) .store(6).formatted().formerly(Gfx1030, "buffer_store_format_d16_xyz");
        BufferStoreD16FormatXyzw buffer_store_d16_format_xyzw [0x0f 0x87 0x0f 0x0f] (= Address B64 B128 B32) .store(8).formatted().formerly(Gfx1030, "buffer_store_format_d16_xyzw");
    }

    // Images
    Image {
        ImageLoad       image_load        [0x00 0x00 0x00 0x00] (Texel = Coordinates Off B256 Coordinates Coordinates) .load(16).formatted().until(Gfx90a);
        ImageLoadMip    image_load_mip    [0x01 0x01 0x01 0x01] (Texel = Coordinates Off B256 Coordinates Coordinates) .load(16).formatted().with_level().until(Gfx90a);
        ImageStore      image_store       [0x08 0x08 0x06 0x06] (= Coordinates Texel B256 Coordinates Coordinates) .store(16).formatted().until(Gfx90a);
        ImageStoreMip   image_store_mip   [0x09 0x09 0x07 0x07] (= Coordinates Texel B256 Coordinates Coordinates) .store(16).formatted().with_level().until(Gfx90a);
        ImageGetResinfo image_get_resinfo [0x0e 0x0e 0x17 0x17] (Texel = Coordinates Off B256 Coordinates Coordinates) .load(16).until(Gfx90a);
        ImageSample     image_sample      [0x20 0x20 0x1b 0x1b] (Texel = Coordinates B128 B256 Coordinates Coordinates) .sample().until(Gfx90a);
        ImageSampleD    image_sample_d    [0x22 0x22 0x1c 0x1c] (Texel = Coordinates B128 B256 Coordinates Coordinates) .sample().until(Gfx908);
        ImageSampleL    image_sample_l    [0x24 0x24 0x1d 0x1d] (Texel = Coordinates B128 B256 Coordinates Coordinates) .sample().with_level().until(Gfx908);
        ImageSampleLz   image_sample_lz   [0x27 0x27 0x1f 0x1f] (Texel = Coordinates B128 B256 Coordinates Coordinates) .sample().until(Gfx908);
        ImageGather4Lz  image_gather4_lz  [0x47 0x47 0x32 0x32] (Texel = Coordinates B128 B256 Coordinates Coordinates) .sample().until(Gfx908);
    }
}
