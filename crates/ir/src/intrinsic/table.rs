//! The table of intrinsics. The reader, the verifier, the legaliser and amdgcn's selection all work from it.
//!
//! A row gives the variant, the name without `llvm.`, the [`Effect`], the [`Divergence`], the signature as
//! `(result = operands)` in [`Pattern`](super::Pattern)s, and the [`Selection`](super::Selection). No column has a default.
//! NVIDIA's rows are in `nvvm.rs`.

use super::Pattern::*;
use super::Selection::*;
use super::nvvm::with_nvvm_rows;
use super::{Divergence, Row};
use crate::Effect;

macro_rules! intrinsics {
    ($($variant:ident $name:literal $effect:ident $divergence:ident
        ($result:ident = $($operand:ident)*) $selection:expr;)*) => {
        /// An operation that only a GPU has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $name, "`")] $variant,)*
        }

        impl Intrinsic {
            /// Every intrinsic.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The intrinsic of this [name](Self::name).
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        pub(super) static ROWS: [Row; Intrinsic::ALL.len()] = [$(Row {
            name: $name,
            effect: Effect::$effect,
            divergence: Divergence::$divergence,
            result: $result,
            operands: &[$($operand),*],
            selection: $selection,
        },)*];
    };
}

with_nvvm_rows! {
    // The launch.
    WorkItemIdX     "amdgcn.workitem.id.x"       Pure Divergent (I32 =) Custom;
    WorkItemIdY     "amdgcn.workitem.id.y"       Pure Divergent (I32 =) Custom;
    WorkItemIdZ     "amdgcn.workitem.id.z"       Pure Divergent (I32 =) Custom;
    WorkgroupIdX    "amdgcn.workgroup.id.x"      Pure Uniform   (I32 =) Custom;
    WorkgroupIdY    "amdgcn.workgroup.id.y"      Pure Uniform   (I32 =) Custom;
    WorkgroupIdZ    "amdgcn.workgroup.id.z"      Pure Uniform   (I32 =) Custom;
    WorkgroupSizeX  "wavelift.workgroup.size.x"  Pure Uniform   (I32 =) Custom;
    WorkgroupSizeY  "wavelift.workgroup.size.y"  Pure Uniform   (I32 =) Custom;
    WorkgroupSizeZ  "wavelift.workgroup.size.z"  Pure Uniform   (I32 =) Custom;
    WorkgroupCountX "wavelift.workgroup.count.x" Pure Uniform   (I32 =) Custom;
    WorkgroupCountY "wavelift.workgroup.count.y" Pure Uniform   (I32 =) Custom;
    WorkgroupCountZ "wavelift.workgroup.count.z" Pure Uniform   (I32 =) Custom;
    ParamPtr        "wavelift.param.ptr"         Pure Uniform   (ConstPtr = Imm32) Custom;
    DispatchPtr     "amdgcn.dispatch.ptr"        Pure Uniform   (ConstPtr =) Custom;
    KernargPtr      "amdgcn.kernarg.segment.ptr" Pure Uniform   (ConstPtr =) Custom;
    ImplicitArgPtr  "amdgcn.implicitarg.ptr"     Pure Uniform   (ConstPtr =) Custom;
    WavefrontSize   "amdgcn.wavefrontsize"       Pure Uniform   (I32 =) Custom;
    LdsKernelId     "amdgcn.lds.kernel.id"       Pure Uniform   (I32 =) Custom;
    IsShared        "amdgcn.is.shared"           Pure Inherited (I1 = GenericPtr) Custom;
    IsPrivate       "amdgcn.is.private"          Pure Inherited (I1 = GenericPtr) Custom;

    // Control.
    Barrier     "amdgcn.s.barrier"    Writes Uniform (Void =) Custom;
    WaveBarrier "amdgcn.wave.barrier" Writes Uniform (Void =) Custom;
    WaitCount   "amdgcn.s.waitcnt"    Writes Uniform (Void = I32) Custom;
    Trap        "trap"                Writes Uniform (Void =) Custom;
    DebugTrap   "debugtrap"           Writes Uniform (Void =) Custom;
    Exit        "amdgcn.endpgm"       Writes Uniform (Void =) Custom;
    Sleep       "amdgcn.s.sleep"      Writes Uniform (Void = Imm32) Custom;
    SetPriority "amdgcn.s.setprio"    Writes Uniform (Void = Imm16) Custom;
    Nop         "amdgcn.s.nop"        Writes Uniform (Void = Imm16) Custom;

    // Buffers, with the operands of a `BufferAccess`.
    BufferLoad         "wavelift.buffer.load"          Reads  Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    VolatileBufferLoad "wavelift.buffer.load.volatile" Writes Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    BufferStore        "wavelift.buffer.store"         Writes Inherited (Void = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 Any) Custom;

    // Arithmetic, as the instruction of that name does it.
    Rcp       "amdgcn.rcp"        Pure Inherited (Float = Float) ByType(["v_rcp_f16", "v_rcp_f32", "v_rcp_f64"]);
    Rsq       "amdgcn.rsq"        Pure Inherited (Float = Float) ByType(["v_rsq_f16", "v_rsq_f32", "v_rsq_f64"]);
    Sqrt      "amdgcn.sqrt"       Pure Inherited (Float = Float) ByType(["v_sqrt_f16", "v_sqrt_f32", "v_sqrt_f64"]);
    Exp2      "amdgcn.exp2"       Pure Inherited (F16Or32 = F16Or32) ByType(["v_exp_f16", "v_exp_f32", ""]);
    Log2      "amdgcn.log"        Pure Inherited (F16Or32 = F16Or32) ByType(["v_log_f16", "v_log_f32", ""]);
    Sin       "amdgcn.sin"        Pure Inherited (F16Or32 = F16Or32) ByType(["v_sin_f16", "v_sin_f32", ""]);
    Cos       "amdgcn.cos"        Pure Inherited (F16Or32 = F16Or32) ByType(["v_cos_f16", "v_cos_f32", ""]);
    Fract     "amdgcn.fract"      Pure Inherited (Float = Float) ByType(["v_fract_f16", "v_fract_f32", "v_fract_f64"]);
    FrexpMant "amdgcn.frexp.mant" Pure Inherited (Float = Float) ByType(["v_frexp_mant_f16", "v_frexp_mant_f32", "v_frexp_mant_f64"]);
    FrexpExp  "amdgcn.frexp.exp"  Pure Inherited (Exponent = Float) Custom;
    FMed3     "amdgcn.fmed3"      Pure Inherited (F16Or32 = F16Or32 F16Or32 F16Or32) ByType(["v_med3_f16", "v_med3_f32", ""]);
    Class     "amdgcn.class"      Pure Inherited (I1 = Float I32) ByType(["v_cmp_class_f16", "v_cmp_class_f32", "v_cmp_class_f64"]);
    DivFixup  "amdgcn.div.fixup"  Pure Inherited (Float = Float Float Float) ByType(["v_div_fixup_f16", "v_div_fixup_f32", "v_div_fixup_f64"]);
    TrigPreop "amdgcn.trig.preop" Pure Inherited (F64 = F64 I32) One("v_trig_preop_f64");
    CvtPkRtz  "amdgcn.cvt.pkrtz"  Pure Inherited (HalfPair = F32 F32) One("v_cvt_pk_rtz_f16_f32");
    SadU8     "amdgcn.sad.u8"     Pure Inherited (I32 = I32 I32 I32) One("v_sad_u8");
    Perm      "amdgcn.perm"       Pure Inherited (I32 = I32 I32 I32) One("v_perm_b32");
    AlignByte "amdgcn.alignbyte"  Pure Inherited (I32 = I32 I32 I32) One("v_alignbyte_b32");
    UBfe      "amdgcn.ubfe"       Pure Inherited (Int = Int I32 I32) One("v_bfe_u32");
    SBfe      "amdgcn.sbfe"       Pure Inherited (Int = Int I32 I32) One("v_bfe_i32");
    MulU24    "amdgcn.mul.u24"    Pure Inherited (Int = I32 I32) One("v_mul_u32_u24");
    MulI24    "amdgcn.mul.i24"    Pure Inherited (Int = I32 I32) One("v_mul_i32_i24");
    FDot2     "amdgcn.fdot2"      Pure Inherited (F32 = HalfPair HalfPair F32 Imm1) Custom;
    SDot2     "amdgcn.sdot2"      Pure Inherited (I32 = ShortPair ShortPair I32 Imm1) Custom;
    UDot2     "amdgcn.udot2"      Pure Inherited (I32 = ShortPair ShortPair I32 Imm1) Custom;
    SDot4     "amdgcn.sdot4"      Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    UDot4     "amdgcn.udot4"      Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    SUDot4    "amdgcn.sudot4"     Pure Inherited (I32 = Imm1 I32 Imm1 I32 I32 Imm1) Custom;
    SDot8     "amdgcn.sdot8"      Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    UDot8     "amdgcn.udot8"      Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;

    // Conversions of 8-bit floats.
    CvtF32Fp8   "amdgcn.cvt.f32.fp8"    Pure Inherited (F32 = I32 Imm32) Custom;
    CvtF32Bf8   "amdgcn.cvt.f32.bf8"    Pure Inherited (F32 = I32 Imm32) Custom;
    CvtPkF32Fp8 "amdgcn.cvt.pk.f32.fp8" Pure Inherited (FloatPair = I32 Imm1) Custom;
    CvtPkF32Bf8 "amdgcn.cvt.pk.f32.bf8" Pure Inherited (FloatPair = I32 Imm1) Custom;
    CvtPkFp8F32 "amdgcn.cvt.pk.fp8.f32" Pure Inherited (I32 = F32 F32 I32 Imm1) Custom;
    CvtPkBf8F32 "amdgcn.cvt.pk.bf8.f32" Pure Inherited (I32 = F32 F32 I32 Imm1) Custom;

    // Across lanes.
    MbcntLo       "amdgcn.mbcnt.lo"      Pure   Divergent (I32 = I32 I32) One("v_mbcnt_lo_u32_b32");
    MbcntHi       "amdgcn.mbcnt.hi"      Pure   Divergent (I32 = I32 I32) One("v_mbcnt_hi_u32_b32");
    Ballot        "amdgcn.ballot"        Pinned Uniform   (Int = I1) Custom;
    ReadLane      "amdgcn.readlane"      Pinned Uniform   (Moved = Moved I32) Custom;
    ReadFirstLane "amdgcn.readfirstlane" Pinned Uniform   (Moved = Moved) Custom;
    WriteLane     "amdgcn.writelane"     Pinned Divergent (Moved = Moved I32 Moved) Custom;
    DsPermute     "amdgcn.ds.permute"    Pinned Divergent (I32 = I32 I32) Custom;
    DsBpermute    "amdgcn.ds.bpermute"   Pinned Divergent (I32 = I32 I32) Custom;
    DsSwizzle     "amdgcn.ds.swizzle"    Pinned Divergent (I32 = I32 Imm32) Custom;
    UpdateDpp     "amdgcn.update.dpp"    Pinned Divergent (Moved = Moved Moved Imm32 Imm32 Imm32 Imm1) Custom;
    MovDpp        "amdgcn.mov.dpp"       Pinned Divergent (Moved = Moved Imm32 Imm32 Imm32 Imm1) Custom;
    Permlane16    "amdgcn.permlane16"    Pinned Divergent (Moved = Moved Moved I32 I32 Imm1 Imm1) Custom;
    PermlaneX16   "amdgcn.permlanex16"   Pinned Divergent (Moved = Moved Moved I32 I32 Imm1 Imm1) Custom;
    Permlane64    "amdgcn.permlane64"    Pinned Divergent (Moved = Moved) Custom;

    // R600's.
    GridSizeX        "r600.read.global.size.x" Pure Uniform (I32 =) Custom;
    GridSizeY        "r600.read.global.size.y" Pure Uniform (I32 =) Custom;
    GridSizeZ        "r600.read.global.size.z" Pure Uniform (I32 =) Custom;
    R600ImplicitArgs "r600.implicitarg.ptr"    Pure Uniform (R600Ptr =) Custom;

    // Matrices on RDNA.
    WmmaF32F16   "amdgcn.wmma.f32.16x16x16.f16"   Pinned Divergent (WmmaSum = Wmma16 Wmma16 WmmaSum) Custom;
    WmmaF32Bf16  "amdgcn.wmma.f32.16x16x16.bf16"  Pinned Divergent (WmmaSum = Wmma16 Wmma16 WmmaSum) Custom;
    WmmaF16F16   "amdgcn.wmma.f16.16x16x16.f16"   Pinned Divergent (WmmaSum16 = Wmma16 Wmma16 WmmaSum16 Imm1) Custom;
    WmmaBf16Bf16 "amdgcn.wmma.bf16.16x16x16.bf16" Pinned Divergent (WmmaSum16 = Wmma16 Wmma16 WmmaSum16 Imm1) Custom;
    WmmaI32Iu8   "amdgcn.wmma.i32.16x16x16.iu8"   Pinned Divergent (WmmaSum = Imm1 WmmaInt8 Imm1 WmmaInt8 WmmaSum Imm1) Custom;

    // Matrices on CDNA.
    Mfma4x4x1F32     "amdgcn.mfma.f32.4x4x1f32"        Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x1F32   "amdgcn.mfma.f32.16x16x1f32"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x4F32   "amdgcn.mfma.f32.16x16x4f32"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x1F32   "amdgcn.mfma.f32.32x32x1f32"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x2F32   "amdgcn.mfma.f32.32x32x2f32"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma4x4x4F16     "amdgcn.mfma.f32.4x4x4f16"        Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x4F16   "amdgcn.mfma.f32.16x16x4f16"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x16F16  "amdgcn.mfma.f32.16x16x16f16"     Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32F16  "amdgcn.mfma.f32.16x16x32.f16"    Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x4F16   "amdgcn.mfma.f32.32x32x4f16"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x8F16   "amdgcn.mfma.f32.32x32x8f16"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16F16  "amdgcn.mfma.f32.32x32x16.f16"    Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma4x4x4Bf16    "amdgcn.mfma.f32.4x4x4bf16.1k"    Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x16Bf16 "amdgcn.mfma.f32.16x16x16bf16.1k" Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32Bf16 "amdgcn.mfma.f32.16x16x32.bf16"   Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x8Bf16  "amdgcn.mfma.f32.32x32x8bf16.1k"  Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16Bf16 "amdgcn.mfma.f32.32x32x16.bf16"   Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma4x4x4I8      "amdgcn.mfma.i32.4x4x4i8"         Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x16I8   "amdgcn.mfma.i32.16x16x16i8"      Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32I8   "amdgcn.mfma.i32.16x16x32.i8"     Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x64I8   "amdgcn.mfma.i32.16x16x64.i8"     Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x8I8    "amdgcn.mfma.i32.32x32x8i8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16I8   "amdgcn.mfma.i32.32x32x16.i8"     Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x32I8   "amdgcn.mfma.i32.32x32x32.i8"     Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;

    // Matrices of 8-bit floats.
    WmmaF32Fp8Fp8      "amdgcn.wmma.f32.16x16x16.fp8.fp8"       Pinned Divergent (WmmaSum = WmmaFp8 WmmaFp8 WmmaSum) Custom;
    WmmaF32Fp8Bf8      "amdgcn.wmma.f32.16x16x16.fp8.bf8"       Pinned Divergent (WmmaSum = WmmaFp8 WmmaFp8 WmmaSum) Custom;
    WmmaF32Bf8Fp8      "amdgcn.wmma.f32.16x16x16.bf8.fp8"       Pinned Divergent (WmmaSum = WmmaFp8 WmmaFp8 WmmaSum) Custom;
    WmmaF32Bf8Bf8      "amdgcn.wmma.f32.16x16x16.bf8.bf8"       Pinned Divergent (WmmaSum = WmmaFp8 WmmaFp8 WmmaSum) Custom;
    Mfma16x16x32Fp8Fp8 "amdgcn.mfma.f32.16x16x32.fp8.fp8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32Fp8Bf8 "amdgcn.mfma.f32.16x16x32.fp8.bf8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32Bf8Fp8 "amdgcn.mfma.f32.16x16x32.bf8.fp8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma16x16x32Bf8Bf8 "amdgcn.mfma.f32.16x16x32.bf8.bf8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16Fp8Fp8 "amdgcn.mfma.f32.32x32x16.fp8.fp8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16Fp8Bf8 "amdgcn.mfma.f32.32x32x16.fp8.bf8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16Bf8Fp8 "amdgcn.mfma.f32.32x32x16.bf8.fp8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    Mfma32x32x16Bf8Bf8 "amdgcn.mfma.f32.32x32x16.bf8.bf8"       Pinned Divergent (MfmaSum = Mfma Mfma MfmaSum Imm32 Imm32 Imm32) Custom;
    MfmaScale16x16x128 "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" Pinned Divergent (MfmaSum = Scaled Scaled MfmaSum Imm32 Imm32 Imm32 I32 Imm32 I32) Custom;
    MfmaScale32x32x64  "amdgcn.mfma.scale.f32.32x32x64.f8f6f4"  Pinned Divergent (MfmaSum = Scaled Scaled MfmaSum Imm32 Imm32 Imm32 I32 Imm32 I32) Custom;
}
