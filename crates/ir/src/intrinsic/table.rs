//! The table of intrinsics. The reader, the verifier, the legaliser and amdgcn's selection all work from it.
//!
//! A row gives the variant, the name without `llvm.`, the [`Effect`], the [`Divergence`], the signature as
//! `(result = operands)` in [`Pattern`](super::Pattern)s, and the [`Selection`](super::Selection). No column has a default.
//! The matrix products, the conversions of narrow floats and NVIDIA's rows have files of their own.

use super::Pattern::*;
use super::Selection::*;
use super::conversion_rows::{conversion_rows, with_conversion_rows};
use super::matrix_rows::{matrix_rows, with_matrix_rows};
use super::nvvm::with_nvvm_rows;
use super::{Divergence, Row};
use crate::{Conversion, Effect, MatrixFamily, Number, Product};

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

with_matrix_rows! {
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
    QueuePtr        "amdgcn.queue.ptr"           Pure Uniform   (ConstPtr =) Custom;
    DispatchId      "amdgcn.dispatch.id"         Pure Uniform   (I64 =) Custom;
    WaveId          "amdgcn.wave.id"             Pure Uniform   (I32 =) Custom;
    IsShared        "amdgcn.is.shared"           Pure Inherited (I1 = GenericPtr) Custom;
    IsPrivate       "amdgcn.is.private"          Pure Inherited (I1 = GenericPtr) Custom;

    // Control.
    Barrier     "amdgcn.s.barrier"    Writes Uniform (Void =) Custom;
    WaveBarrier "amdgcn.wave.barrier" Writes Uniform (Void =) Custom;
    Trap        "trap"                Writes Uniform (Void =) Custom;
    DebugTrap   "debugtrap"           Writes Uniform (Void =) Custom;
    Exit        "amdgcn.endpgm"       Writes Uniform (Void =) Custom;
    Sleep       "amdgcn.s.sleep"      Writes Uniform (Void = Imm32) Scalar("s_sleep");
    SetPriority "amdgcn.s.setprio"    Writes Uniform (Void = Imm16) Custom;
    Nop         "amdgcn.s.nop"        Writes Uniform (Void = Imm16) Scalar("s_nop");

    // Hints to the compiler's scheduler.
    SchedBarrier      "amdgcn.sched.barrier"       Writes Uniform (Void = Imm32) Custom;
    SchedGroupBarrier "amdgcn.sched.group.barrier" Writes Uniform (Void = Imm32 Imm32 Imm32) Custom;

    // Barriers in two steps, and waits.
    BarrierSignal   "amdgcn.s.barrier.signal" Writes Uniform (Void = Imm32) Custom;
    BarrierWait     "amdgcn.s.barrier.wait"   Writes Uniform (Void = Imm16) Custom;
    WaitCount       "amdgcn.s.waitcnt"        Writes Uniform (Void = I32) Custom;
    WaitLoads       "amdgcn.s.wait.loadcnt"   Writes Uniform (Void = Imm16) Custom;
    WaitStores      "amdgcn.s.wait.storecnt"  Writes Uniform (Void = Imm16) Custom;
    WaitLds         "amdgcn.s.wait.dscnt"     Writes Uniform (Void = Imm16) Custom;
    WaitScalarLoads "amdgcn.s.wait.kmcnt"     Writes Uniform (Void = Imm16) Custom;
    WaitSamples     "amdgcn.s.wait.samplecnt" Writes Uniform (Void = Imm16) Scalar("s_wait_samplecnt");
    WaitExports     "amdgcn.s.wait.expcnt"    Writes Uniform (Void = Imm16) Scalar("s_wait_expcnt");
    WaitRays        "amdgcn.s.wait.bvhcnt"    Writes Uniform (Void = Imm16) Scalar("s_wait_bvhcnt");
    AsyncMark       "amdgcn.asyncmark"        Writes Uniform (Void =) Custom;
    WaitAsyncMark   "amdgcn.wait.asyncmark"   Writes Uniform (Void = Imm16) Custom;

    // The wave's state, clocks, messages and caches.
    GetRegister              "amdgcn.s.getreg"           Writes Uniform   (I32 = Imm32) Scalar("s_getreg_b32");
    SetRegister              "amdgcn.s.setreg"           Writes Uniform   (Void = Imm32 I32) Custom;
    ModeBarrier              "wavelift.mode.barrier"     Pinned Inherited (Moved = Moved) Custom;
    ProgramCounter           "amdgcn.s.getpc"            Pinned Uniform   (I64 =) Scalar("s_getpc_b64");
    StaticLdsSize            "amdgcn.groupstaticsize"    Pure   Uniform   (I32 =) Custom;
    CycleCounter             "readcyclecounter"          Writes Uniform   (I64 =) Custom;
    SteadyCounter            "readsteadycounter"         Writes Uniform   (I64 =) Custom;
    MemoryTime               "amdgcn.s.memtime"          Writes Uniform   (I64 =) Scalar("s_memtime");
    MemoryRealTime           "amdgcn.s.memrealtime"      Writes Uniform   (I64 =) Scalar("s_memrealtime");
    SendMessage              "amdgcn.s.sendmsg"          Writes Uniform   (Void = Imm32 I32) Scalar("s_sendmsg");
    SendMessageAndHalt       "amdgcn.s.sendmsghalt"      Writes Uniform   (Void = Imm32 I32) Scalar("s_sendmsghalt");
    Query                    "amdgcn.s.sendmsg.rtn"      Writes Uniform   (Int = Imm32) Custom;
    SleepFor                 "amdgcn.s.sleep.var"        Writes Uniform   (Void = I32) Scalar("s_sleep_var");
    SetHalt                  "amdgcn.s.sethalt"          Writes Uniform   (Void = Imm32) Scalar("s_sethalt");
    RaisePerfLevel           "amdgcn.s.incperflevel"     Writes Uniform   (Void = Imm32) Scalar("s_incperflevel");
    LowerPerfLevel           "amdgcn.s.decperflevel"     Writes Uniform   (Void = Imm32) Scalar("s_decperflevel");
    TraceData                "amdgcn.s.ttracedata"       Writes Uniform   (Void = I32) Scalar("s_ttracedata");
    InvalidateScalarCache    "amdgcn.s.dcache.inv"       Writes Uniform   (Void =) Scalar("s_dcache_inv");
    InvalidateScalarVolatile "amdgcn.s.dcache.inv.vol"   Writes Uniform   (Void =) Scalar("s_dcache_inv_vol");
    WriteBackScalarCache     "amdgcn.s.dcache.wb"        Writes Uniform   (Void =) Scalar("s_dcache_wb");
    WriteBackScalarVolatile  "amdgcn.s.dcache.wb.vol"    Writes Uniform   (Void =) Scalar("s_dcache_wb_vol");
    InvalidateVectorCache    "amdgcn.buffer.wbinvl1"     Writes Uniform   (Void =) Scalar("buffer_wbinvl1");
    InvalidateVectorVolatile "amdgcn.buffer.wbinvl1.vol" Writes Uniform   (Void =) Scalar("buffer_wbinvl1_vol");

    // Loads into LDS, loads that transpose, and counters in LDS.
    LoadToLds         "amdgcn.load.to.lds"         Writes Inherited (Void = GlobalPtr LdsPtr Imm32 Imm32 Imm32) Custom;
    AsyncLoadToLds    "amdgcn.load.async.to.lds"   Writes Inherited (Void = GlobalPtr LdsPtr Imm32 Imm32 Imm32) Custom;
    LdsTranspose4     "amdgcn.ds.read.tr4.b64"     Reads  Divergent (Words = LdsPtr) Memory("ds_load_b64_tr_b4");
    LdsTranspose6     "amdgcn.ds.read.tr6.b96"     Reads  Divergent (Words = LdsPtr) Memory("ds_load_b96_tr_b6");
    LdsTranspose8     "amdgcn.ds.read.tr8.b64"     Reads  Divergent (Words = LdsPtr) Memory("ds_load_b64_tr_b8");
    LdsTranspose16    "amdgcn.ds.read.tr16.b64"    Reads  Divergent (Words = LdsPtr) Memory("ds_load_b64_tr_b16");
    GlobalTranspose8  "amdgcn.global.load.tr.b64"  Reads  Divergent (Words = GlobalPtr) Memory("global_load_tr_b64");
    GlobalTranspose16 "amdgcn.global.load.tr.b128" Reads  Divergent (Words = GlobalPtr) Memory("global_load_tr_b128");
    Append            "amdgcn.ds.append"           Writes Uniform   (I32 = LdsPtr Imm1) Custom;
    Consume           "amdgcn.ds.consume"          Writes Uniform   (I32 = LdsPtr Imm1) Custom;

    // Images, with the operands of an `ImageAccess`.
    ImageLoad            "wavelift.image.load"       Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32) Memory("image_load");
    ImageLoadMip         "wavelift.image.load.mip"   Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32) Memory("image_load_mip");
    ImageSize            "wavelift.image.getresinfo" Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32) Memory("image_get_resinfo");
    ImageStore           "wavelift.image.store"      Writes Inherited (Void = Image Words Imm32 Imm32 Imm32 Any) Memory("image_store");
    ImageStoreMip        "wavelift.image.store.mip"  Writes Inherited (Void = Image Words Imm32 Imm32 Imm32 Any) Memory("image_store_mip");
    ImageSampleBase      "wavelift.image.sample.lz"  Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32 Sampler Imm1) Memory("image_sample_lz");
    ImageSampleLevel     "wavelift.image.sample.l"   Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32 Sampler Imm1) Memory("image_sample_l");
    ImageSampleGradients "wavelift.image.sample.d"   Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32 Sampler Imm1) Memory("image_sample_d");
    ImageGather          "wavelift.image.gather4.lz" Reads  Inherited (Any = Image Words Imm32 Imm32 Imm32 Sampler Imm1) Memory("image_gather4_lz");

    // Buffers, with the operands of a `BufferAccess`.
    BufferLoad               "wavelift.buffer.load"                 Reads  Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    VolatileBufferLoad       "wavelift.buffer.load.volatile"        Writes Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    BufferStore              "wavelift.buffer.store"                Writes Inherited (Void = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 Any) Custom;
    BufferLoadFormat         "wavelift.buffer.load.format"          Reads  Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    VolatileBufferLoadFormat "wavelift.buffer.load.format.volatile" Writes Inherited (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1) Custom;
    BufferStoreFormat        "wavelift.buffer.store.format"         Writes Inherited (Void = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 Any) Custom;
    BufferAtomic             "wavelift.buffer.atomic"               Writes Divergent (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 Any Imm32) Custom;
    BufferCompareSwap        "wavelift.buffer.cmpswap"              Writes Divergent (Any = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 Any Any) Custom;
    BufferLoadToLds          "wavelift.buffer.load.lds"             Writes Inherited (Void = Descriptor I32 I32 ScalarOffset Imm32 Imm32 Imm1 LdsPtr Imm32 Imm1) Custom;

    // Arithmetic, as the instruction of that name does it.
    Rcp          "amdgcn.rcp"              Pure Inherited (Float = Float) ByType(["v_rcp_f16", "v_rcp_f32", "v_rcp_f64"]);
    Rsq          "amdgcn.rsq"              Pure Inherited (Float = Float) ByType(["v_rsq_f16", "v_rsq_f32", "v_rsq_f64"]);
    Sqrt         "amdgcn.sqrt"             Pure Inherited (Float = Float) ByType(["v_sqrt_f16", "v_sqrt_f32", "v_sqrt_f64"]);
    Exp2         "amdgcn.exp2"             Pure Inherited (F16Or32 = F16Or32) ByType(["v_exp_f16", "v_exp_f32", ""]);
    Log2         "amdgcn.log"              Pure Inherited (F16Or32 = F16Or32) ByType(["v_log_f16", "v_log_f32", ""]);
    Sin          "amdgcn.sin"              Pure Inherited (F16Or32 = F16Or32) ByType(["v_sin_f16", "v_sin_f32", ""]);
    Cos          "amdgcn.cos"              Pure Inherited (F16Or32 = F16Or32) ByType(["v_cos_f16", "v_cos_f32", ""]);
    Fract        "amdgcn.fract"            Pure Inherited (Float = Float) ByType(["v_fract_f16", "v_fract_f32", "v_fract_f64"]);
    FrexpMant    "amdgcn.frexp.mant"       Pure Inherited (Floats = Floats) ByType(["v_frexp_mant_f16", "v_frexp_mant_f32", "v_frexp_mant_f64"]);
    FrexpExp     "amdgcn.frexp.exp"        Pure Inherited (Exponent = Floats) Custom;
    FMed3        "amdgcn.fmed3"            Pure Inherited (F16Or32 = F16Or32 F16Or32 F16Or32) ByType(["v_med3_f16", "v_med3_f32", ""]);
    Class        "amdgcn.class"            Pure Inherited (I1 = Float I32) ByType(["v_cmp_class_f16", "v_cmp_class_f32", "v_cmp_class_f64"]);
    DivFixup     "amdgcn.div.fixup"        Pure Inherited (Float = Float Float Float) ByType(["v_div_fixup_f16", "v_div_fixup_f32", "v_div_fixup_f64"]);
    TrigPreop    "amdgcn.trig.preop"       Pure Inherited (F64 = F64 I32) One("v_trig_preop_f64");
    CvtPkRtz     "amdgcn.cvt.pkrtz"        Pure Inherited (HalfPair = F32 F32) One("v_cvt_pk_rtz_f16_f32");
    CvtPkBf16    "wavelift.cvt.pk.bf16"    Pure Inherited (I32 = F32 F32) One("v_cvt_pk_bf16_f32");
    DivScale     "wavelift.div.scale"      Pure Inherited (Float = Float Float Imm1) Custom;
    DivScaleFlag "wavelift.div.scale.flag" Pure Inherited (I1 = Float Float Imm1) Custom;
    DivFmas      "amdgcn.div.fmas"         Pure Inherited (Float = Float Float Float I1) Custom;
    MadFlushing  "amdgcn.fmad.ftz"         Pure Inherited (F16Or32 = F16Or32 F16Or32 F16Or32) ByType(["v_mad_f16", "v_mad_f32", ""]);
    MulLegacy    "amdgcn.fmul.legacy"      Pure Inherited (F32 = F32 F32) One("v_mul_dx9_zero_f32");
    FmaLegacy    "amdgcn.fma.legacy"       Pure Inherited (F32 = F32 F32 F32) One("v_fma_dx9_zero_f32");
    CubeId       "amdgcn.cubeid"           Pure Inherited (F32 = F32 F32 F32) One("v_cubeid_f32");
    CubeMa       "amdgcn.cubema"           Pure Inherited (F32 = F32 F32 F32) One("v_cubema_f32");
    CubeSc       "amdgcn.cubesc"           Pure Inherited (F32 = F32 F32 F32) One("v_cubesc_f32");
    CubeTc       "amdgcn.cubetc"           Pure Inherited (F32 = F32 F32 F32) One("v_cubetc_f32");
    CvtPkNormI16 "amdgcn.cvt.pknorm.i16"   Pure Inherited (ShortPair = F32 F32) One("v_cvt_pk_norm_i16_f32");
    CvtPkNormU16 "amdgcn.cvt.pknorm.u16"   Pure Inherited (ShortPair = F32 F32) One("v_cvt_pk_norm_u16_f32");
    CvtPkU8      "amdgcn.cvt.pk.u8.f32"    Pure Inherited (I32 = F32 I32 I32) One("v_cvt_pk_u8_f32");
    CvtOffset    "amdgcn.cvt.off.f32.i4"   Pure Inherited (F32 = I32) One("v_cvt_off_f32_i4");

    // The same on integers.
    SadU8             "amdgcn.sad.u8"          Pure Inherited (I32 = I32 I32 I32) One("v_sad_u8");
    Perm              "amdgcn.perm"            Pure Inherited (I32 = I32 I32 I32) One("v_perm_b32");
    AlignByte         "amdgcn.alignbyte"       Pure Inherited (I32 = I32 I32 I32) One("v_alignbyte_b32");
    UBfe              "amdgcn.ubfe"            Pure Inherited (Int = Int I32 I32) One("v_bfe_u32");
    SBfe              "amdgcn.sbfe"            Pure Inherited (Int = Int I32 I32) One("v_bfe_i32");
    MulU24            "amdgcn.mul.u24"         Pure Inherited (Int = I32 I32) One("v_mul_u32_u24");
    MulI24            "amdgcn.mul.i24"         Pure Inherited (Int = I32 I32) One("v_mul_i32_i24");
    SadHighU8         "amdgcn.sad.hi.u8"       Pure Inherited (I32 = I32 I32 I32) One("v_sad_hi_u8");
    SadU16            "amdgcn.sad.u16"         Pure Inherited (I32 = I32 I32 I32) One("v_sad_u16");
    MaskedSadU8       "amdgcn.msad.u8"         Pure Inherited (I32 = I32 I32 I32) One("v_msad_u8");
    QuadSad           "amdgcn.qsad.pk.u16.u8"  Pure Inherited (I64 = I64 I32 I64) One("v_qsad_pk_u16_u8");
    MaskedQuadSad     "amdgcn.mqsad.pk.u16.u8" Pure Inherited (I64 = I64 I32 I64) One("v_mqsad_pk_u16_u8");
    MaskedQuadSadWide "amdgcn.mqsad.u32.u8"    Pure Inherited (WordQuad = I64 I32 WordQuad) One("v_mqsad_u32_u8");
    Lerp              "amdgcn.lerp"            Pure Inherited (I32 = I32 I32 I32) One("v_lerp_u8");
    MulHighU24        "amdgcn.mulhi.u24"       Pure Inherited (I32 = I32 I32) One("v_mul_hi_u32_u24");
    MulHighI24        "amdgcn.mulhi.i24"       Pure Inherited (I32 = I32 I32) One("v_mul_hi_i32_i24");
    LeadingSigns      "amdgcn.sffbh"           Pure Inherited (I32 = I32) One("v_cls_i32");
    CvtPkI16          "amdgcn.cvt.pk.i16"      Pure Inherited (ShortPair = I32 I32) One("v_cvt_pk_i16_i32");
    CvtPkU16          "amdgcn.cvt.pk.u16"      Pure Inherited (ShortPair = I32 I32) One("v_cvt_pk_u16_u32");
    NextRandom        "amdgcn.prng.b32"        Pure Inherited (I32 = I32) One("v_prng_b32");
    BitOp3            "amdgcn.bitop3"          Pure Inherited (I32 = I32 I32 I32 Imm32) Custom;

    // Dot products.
    FDot2       "amdgcn.fdot2"            Pure Inherited (F32 = HalfPair HalfPair F32 Imm1) Custom;
    SDot2       "amdgcn.sdot2"            Pure Inherited (I32 = ShortPair ShortPair I32 Imm1) Custom;
    UDot2       "amdgcn.udot2"            Pure Inherited (I32 = ShortPair ShortPair I32 Imm1) Custom;
    SDot4       "amdgcn.sdot4"            Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    UDot4       "amdgcn.udot4"            Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    SUDot4      "amdgcn.sudot4"           Pure Inherited (I32 = Imm1 I32 Imm1 I32 I32 Imm1) Custom;
    SDot8       "amdgcn.sdot8"            Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    UDot8       "amdgcn.udot8"            Pure Inherited (I32 = I32 I32 I32 Imm1) Custom;
    SUDot8      "amdgcn.sudot8"           Pure Inherited (I32 = Imm1 I32 Imm1 I32 I32 Imm1) Custom;
    FDot2Bf16   "amdgcn.fdot2.f32.bf16"   Pure Inherited (F32 = BfloatPair BfloatPair F32 Imm1) Custom;
    FDot2ToF16  "amdgcn.fdot2.f16.f16"    Pure Inherited (F16 = HalfPair HalfPair F16) One("v_dot2_f16_f16");
    FDot2ToBf16 "amdgcn.fdot2.bf16.bf16"  Pure Inherited (Bfloat = BfloatPair BfloatPair Bfloat) One("v_dot2_bf16_bf16");
    FDot4Fp8Fp8 "amdgcn.dot4.f32.fp8.fp8" Pure Inherited (F32 = I32 I32 F32) One("v_dot4_f32_fp8_fp8");
    FDot4Fp8Bf8 "amdgcn.dot4.f32.fp8.bf8" Pure Inherited (F32 = I32 I32 F32) One("v_dot4_f32_fp8_bf8");
    FDot4Bf8Fp8 "amdgcn.dot4.f32.bf8.fp8" Pure Inherited (F32 = I32 I32 F32) One("v_dot4_f32_bf8_fp8");
    FDot4Bf8Bf8 "amdgcn.dot4.f32.bf8.bf8" Pure Inherited (F32 = I32 I32 F32) One("v_dot4_f32_bf8_bf8");

    // Across lanes.
    MbcntLo        "amdgcn.mbcnt.lo"          Pure   Divergent (I32 = I32 I32) One("v_mbcnt_lo_u32_b32");
    MbcntHi        "amdgcn.mbcnt.hi"          Pure   Divergent (I32 = I32 I32) One("v_mbcnt_hi_u32_b32");
    Ballot         "amdgcn.ballot"            Pinned Uniform   (Int = I1) Custom;
    ReadLane       "amdgcn.readlane"          Pinned Uniform   (Moved = Moved I32) Custom;
    ReadFirstLane  "amdgcn.readfirstlane"     Pinned Uniform   (Moved = Moved) Custom;
    WriteLane      "amdgcn.writelane"         Pinned Divergent (Moved = Moved I32 Moved) Custom;
    DsPermute      "amdgcn.ds.permute"        Pinned Divergent (I32 = I32 I32) Custom;
    DsBpermute     "amdgcn.ds.bpermute"       Pinned Divergent (I32 = I32 I32) Custom;
    DsSwizzle      "amdgcn.ds.swizzle"        Pinned Divergent (I32 = I32 Imm32) Custom;
    UpdateDpp      "amdgcn.update.dpp"        Pinned Divergent (Moved = Moved Moved Imm32 Imm32 Imm32 Imm1) Custom;
    MovDpp         "amdgcn.mov.dpp"           Pinned Divergent (Moved = Moved Imm32 Imm32 Imm32 Imm1) Custom;
    Permlane16     "amdgcn.permlane16"        Pinned Divergent (Moved = Moved Moved I32 I32 Imm1 Imm1) Custom;
    PermlaneX16    "amdgcn.permlanex16"       Pinned Divergent (Moved = Moved Moved I32 I32 Imm1 Imm1) Custom;
    Permlane64     "amdgcn.permlane64"        Pinned Divergent (Moved = Moved) Custom;
    Shuffle        "amdgcn.wave.shuffle"      Pinned Divergent (Moved = Moved I32) Custom;
    MovDpp8        "amdgcn.mov.dpp8"          Pinned Divergent (Moved = Moved Imm32) Custom;
    Permlane16Var  "amdgcn.permlane16.var"    Pinned Divergent (I32 = I32 I32 I32 Imm1 Imm1) Custom;
    PermlaneX16Var "amdgcn.permlanex16.var"   Pinned Divergent (I32 = I32 I32 I32 Imm1 Imm1) Custom;
    Swap16         "wavelift.permlane16.swap" Pinned Divergent (WordPair = I32 I32 Imm1 Imm1) Custom;
    Swap32         "wavelift.permlane32.swap" Pinned Divergent (WordPair = I32 I32 Imm1 Imm1) Custom;
    SetInactive    "amdgcn.set.inactive"      Pinned Divergent (Moved = Moved Moved) Custom;
    WholeWave      "amdgcn.strict.wwm"        Pinned Divergent (Moved = Moved) Custom;

    // Reductions over the running lanes. The constant suggests a method, and changes nothing.
    ReduceAdd  "amdgcn.wave.reduce.add"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceSub  "amdgcn.wave.reduce.sub"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceAnd  "amdgcn.wave.reduce.and"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceOr   "amdgcn.wave.reduce.or"   Pinned Uniform (Int = Int Imm32) Custom;
    ReduceXor  "amdgcn.wave.reduce.xor"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceSMin "amdgcn.wave.reduce.min"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceSMax "amdgcn.wave.reduce.max"  Pinned Uniform (Int = Int Imm32) Custom;
    ReduceUMin "amdgcn.wave.reduce.umin" Pinned Uniform (Int = Int Imm32) Custom;
    ReduceUMax "amdgcn.wave.reduce.umax" Pinned Uniform (Int = Int Imm32) Custom;
    ReduceFAdd "amdgcn.wave.reduce.fadd" Pinned Uniform (F32 = F32 Imm32) Custom;
    ReduceFSub "amdgcn.wave.reduce.fsub" Pinned Uniform (F32 = F32 Imm32) Custom;
    ReduceFMin "amdgcn.wave.reduce.fmin" Pinned Uniform (F32 = F32 Imm32) Custom;
    ReduceFMax "amdgcn.wave.reduce.fmax" Pinned Uniform (F32 = F32 Imm32) Custom;

    // R600's.
    GridSizeX        "r600.read.global.size.x" Pure Uniform (I32 =) Custom;
    GridSizeY        "r600.read.global.size.y" Pure Uniform (I32 =) Custom;
    GridSizeZ        "r600.read.global.size.z" Pure Uniform (I32 =) Custom;
    R600ImplicitArgs "r600.implicitarg.ptr"    Pure Uniform (R600Ptr =) Custom;
}
