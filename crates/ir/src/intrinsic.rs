//! The GPU's own operations. Those that LLVM has take its operands, in its order.

use crate::Effect;

/// Whether an intrinsic's result differs between the lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Only if an operand does.
    LikeOperands,
    /// Never.
    Uniform,
    /// It may, whatever the operands.
    Divergent,
}

macro_rules! intrinsics {
    ($($variant:ident $name:literal $effect:ident $spread:ident;)*) => {
        /// An operation that only a GPU has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $name, "`")] $variant,)*
        }

        impl Intrinsic {
            /// Every intrinsic.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name, without `llvm.` in front or types behind.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The intrinsic of this [name](Self::name).
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            /// How freely it may be moved.
            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => Effect::$effect,)* }
            }

            /// Whether its result differs between lanes.
            pub fn spread(self) -> Spread {
                match self { $(Self::$variant => Spread::$spread,)* }
            }
        }
    };
}

intrinsics! {
    // The launch.
    WorkItemIdX      "amdgcn.workitem.id.x"         Pure   Divergent;
    WorkItemIdY      "amdgcn.workitem.id.y"         Pure   Divergent;
    WorkItemIdZ      "amdgcn.workitem.id.z"         Pure   Divergent;
    WorkgroupIdX     "amdgcn.workgroup.id.x"        Pure   Uniform;
    WorkgroupIdY     "amdgcn.workgroup.id.y"        Pure   Uniform;
    WorkgroupIdZ     "amdgcn.workgroup.id.z"        Pure   Uniform;
    WorkgroupSizeX   "wavelift.workgroup.size.x"    Pure   Uniform;
    WorkgroupSizeY   "wavelift.workgroup.size.y"    Pure   Uniform;
    WorkgroupSizeZ   "wavelift.workgroup.size.z"    Pure   Uniform;
    WorkgroupCountX  "wavelift.workgroup.count.x"   Pure   Uniform;
    WorkgroupCountY  "wavelift.workgroup.count.y"   Pure   Uniform;
    WorkgroupCountZ  "wavelift.workgroup.count.z"   Pure   Uniform;
    ParamPtr         "wavelift.param.ptr"           Pure   Uniform;
    DispatchPtr      "amdgcn.dispatch.ptr"          Pure   Uniform;
    KernargPtr       "amdgcn.kernarg.segment.ptr"   Pure   Uniform;
    ImplicitArgPtr   "amdgcn.implicitarg.ptr"       Pure   Uniform;
    WavefrontSize    "amdgcn.wavefrontsize"         Pure   Uniform;
    LdsKernelId      "amdgcn.lds.kernel.id"         Pure   Uniform;
    IsShared         "amdgcn.is.shared"             Pure   LikeOperands;
    IsPrivate        "amdgcn.is.private"            Pure   LikeOperands;

    // Control.
    Barrier          "amdgcn.s.barrier"             Writes Uniform;
    WaveBarrier      "amdgcn.wave.barrier"          Writes Uniform;
    WaitCount        "amdgcn.s.waitcnt"             Writes Uniform;
    Trap             "trap"                         Writes Uniform;
    DebugTrap        "debugtrap"                    Writes Uniform;
    Exit             "amdgcn.endpgm"                Writes Uniform;
    Sleep            "amdgcn.s.sleep"               Writes Uniform;
    SetPriority      "amdgcn.s.setprio"             Writes Uniform;
    Nop              "amdgcn.s.nop"                 Writes Uniform;

    // Buffers, with the operands of a `BufferAccess`.
    BufferLoad         "wavelift.buffer.load"          Reads  LikeOperands;
    VolatileBufferLoad "wavelift.buffer.load.volatile" Writes LikeOperands;
    BufferStore        "wavelift.buffer.store"         Writes LikeOperands;

    // Arithmetic, as the instruction of that name does it.
    Rcp              "amdgcn.rcp"                   Pure   LikeOperands;
    Rsq              "amdgcn.rsq"                   Pure   LikeOperands;
    Sqrt             "amdgcn.sqrt"                  Pure   LikeOperands;
    Exp2             "amdgcn.exp2"                  Pure   LikeOperands;
    Log2             "amdgcn.log"                   Pure   LikeOperands;
    Sin              "amdgcn.sin"                   Pure   LikeOperands;
    Cos              "amdgcn.cos"                   Pure   LikeOperands;
    Fract            "amdgcn.fract"                 Pure   LikeOperands;
    FrexpMant        "amdgcn.frexp.mant"            Pure   LikeOperands;
    FrexpExp         "amdgcn.frexp.exp"             Pure   LikeOperands;
    FMed3            "amdgcn.fmed3"                 Pure   LikeOperands;
    Class            "amdgcn.class"                 Pure   LikeOperands;
    DivFixup         "amdgcn.div.fixup"             Pure   LikeOperands;
    TrigPreop        "amdgcn.trig.preop"            Pure   LikeOperands;
    CvtPkRtz         "amdgcn.cvt.pkrtz"             Pure   LikeOperands;
    Perm             "amdgcn.perm"                  Pure   LikeOperands;
    AlignByte        "amdgcn.alignbyte"             Pure   LikeOperands;
    UBfe             "amdgcn.ubfe"                  Pure   LikeOperands;
    SBfe             "amdgcn.sbfe"                  Pure   LikeOperands;
    MulU24           "amdgcn.mul.u24"               Pure   LikeOperands;
    MulI24           "amdgcn.mul.i24"               Pure   LikeOperands;
    FDot2            "amdgcn.fdot2"                 Pure   LikeOperands;
    SDot2            "amdgcn.sdot2"                 Pure   LikeOperands;
    UDot2            "amdgcn.udot2"                 Pure   LikeOperands;
    SDot4            "amdgcn.sdot4"                 Pure   LikeOperands;
    UDot4            "amdgcn.udot4"                 Pure   LikeOperands;
    SUDot4           "amdgcn.sudot4"                Pure   LikeOperands;
    SDot8            "amdgcn.sdot8"                 Pure   LikeOperands;
    UDot8            "amdgcn.udot8"                 Pure   LikeOperands;

    // Conversions of 8-bit floats.
    CvtF32Fp8        "amdgcn.cvt.f32.fp8"           Pure   LikeOperands;
    CvtF32Bf8        "amdgcn.cvt.f32.bf8"           Pure   LikeOperands;
    CvtPkF32Fp8      "amdgcn.cvt.pk.f32.fp8"        Pure   LikeOperands;
    CvtPkF32Bf8      "amdgcn.cvt.pk.f32.bf8"        Pure   LikeOperands;
    CvtPkFp8F32      "amdgcn.cvt.pk.fp8.f32"        Pure   LikeOperands;
    CvtPkBf8F32      "amdgcn.cvt.pk.bf8.f32"        Pure   LikeOperands;

    // Across lanes.
    MbcntLo          "amdgcn.mbcnt.lo"              Pure   Divergent;
    MbcntHi          "amdgcn.mbcnt.hi"              Pure   Divergent;
    Ballot           "amdgcn.ballot"                Pinned Uniform;
    ReadLane         "amdgcn.readlane"              Pinned Uniform;
    ReadFirstLane    "amdgcn.readfirstlane"         Pinned Uniform;
    WriteLane        "amdgcn.writelane"             Pinned Divergent;
    DsPermute        "amdgcn.ds.permute"            Pinned Divergent;
    DsBpermute       "amdgcn.ds.bpermute"           Pinned Divergent;
    DsSwizzle        "amdgcn.ds.swizzle"            Pinned Divergent;
    UpdateDpp        "amdgcn.update.dpp"            Pinned Divergent;
    MovDpp           "amdgcn.mov.dpp"               Pinned Divergent;
    Permlane16       "amdgcn.permlane16"            Pinned Divergent;
    PermlaneX16      "amdgcn.permlanex16"           Pinned Divergent;
    Permlane64       "amdgcn.permlane64"            Pinned Divergent;

    // R600's.
    GridSizeX        "r600.read.global.size.x"      Pure   Uniform;
    GridSizeY        "r600.read.global.size.y"      Pure   Uniform;
    GridSizeZ        "r600.read.global.size.z"      Pure   Uniform;
    R600ImplicitArgs "r600.implicitarg.ptr"         Pure   Uniform;

    // NVIDIA's. Those that name a set of lanes wait for them all, so none may be dropped.
    LaneId           "nvvm.read.ptx.sreg.laneid"      Pure   Divergent;
    LaneMaskEq       "nvvm.read.ptx.sreg.lanemask.eq" Pure   Divergent;
    LaneMaskLt       "nvvm.read.ptx.sreg.lanemask.lt" Pure   Divergent;
    LaneMaskLe       "nvvm.read.ptx.sreg.lanemask.le" Pure   Divergent;
    LaneMaskGt       "nvvm.read.ptx.sreg.lanemask.gt" Pure   Divergent;
    LaneMaskGe       "nvvm.read.ptx.sreg.lanemask.ge" Pure   Divergent;
    Prmt             "nvvm.prmt"                      Pure   LikeOperands;
    ActiveMask       "nvvm.activemask"                Writes Divergent;
    ShuffleIdx       "nvvm.shfl.sync.idx"             Writes Divergent;
    ShuffleUp        "nvvm.shfl.sync.up"              Writes Divergent;
    ShuffleDown      "nvvm.shfl.sync.down"            Writes Divergent;
    ShuffleBfly      "nvvm.shfl.sync.bfly"            Writes Divergent;
    VoteAll          "nvvm.vote.all.sync"             Writes Divergent;
    VoteAny          "nvvm.vote.any.sync"             Writes Divergent;
    VoteUni          "nvvm.vote.uni.sync"             Writes Divergent;
    VoteBallot       "nvvm.vote.ballot.sync"          Writes Divergent;
    MatchAny         "nvvm.match.any.sync"            Writes Divergent;
    ReduxAdd         "nvvm.redux.sync.add"            Writes Divergent;
    ReduxMin         "nvvm.redux.sync.min"            Writes Divergent;
    ReduxMax         "nvvm.redux.sync.max"            Writes Divergent;
    ReduxUMin        "nvvm.redux.sync.umin"           Writes Divergent;
    ReduxUMax        "nvvm.redux.sync.umax"           Writes Divergent;
    ReduxAnd         "nvvm.redux.sync.and"            Writes Divergent;
    ReduxOr          "nvvm.redux.sync.or"             Writes Divergent;
    ReduxXor         "nvvm.redux.sync.xor"            Writes Divergent;
    WarpSync         "nvvm.bar.warp.sync"             Writes Uniform;
    NamedBarrier     "nvvm.barrier.cta.sync.all"      Writes Uniform;
    CountedBarrier   "nvvm.barrier.cta.sync.count"    Writes Uniform;
    BarrierArrive    "nvvm.barrier.cta.arrive.count"  Writes Uniform;
    BarrierPopc      "nvvm.barrier.cta.red.popc.all"  Writes Uniform;
    BarrierAnd       "nvvm.barrier.cta.red.and.all"   Writes Uniform;
    BarrierOr        "nvvm.barrier.cta.red.or.all"    Writes Uniform;

    // Matrices on RDNA.
    WmmaF32F16       "amdgcn.wmma.f32.16x16x16.f16"   Pinned Divergent;
    WmmaF32Bf16      "amdgcn.wmma.f32.16x16x16.bf16"  Pinned Divergent;
    WmmaF16F16       "amdgcn.wmma.f16.16x16x16.f16"   Pinned Divergent;
    WmmaBf16Bf16     "amdgcn.wmma.bf16.16x16x16.bf16" Pinned Divergent;
    WmmaI32Iu8       "amdgcn.wmma.i32.16x16x16.iu8"   Pinned Divergent;

    // Matrices on CDNA.
    Mfma4x4x1F32     "amdgcn.mfma.f32.4x4x1f32"        Pinned Divergent;
    Mfma16x16x1F32   "amdgcn.mfma.f32.16x16x1f32"      Pinned Divergent;
    Mfma16x16x4F32   "amdgcn.mfma.f32.16x16x4f32"      Pinned Divergent;
    Mfma32x32x1F32   "amdgcn.mfma.f32.32x32x1f32"      Pinned Divergent;
    Mfma32x32x2F32   "amdgcn.mfma.f32.32x32x2f32"      Pinned Divergent;
    Mfma4x4x4F16     "amdgcn.mfma.f32.4x4x4f16"        Pinned Divergent;
    Mfma16x16x4F16   "amdgcn.mfma.f32.16x16x4f16"      Pinned Divergent;
    Mfma16x16x16F16  "amdgcn.mfma.f32.16x16x16f16"     Pinned Divergent;
    Mfma16x16x32F16  "amdgcn.mfma.f32.16x16x32.f16"    Pinned Divergent;
    Mfma32x32x4F16   "amdgcn.mfma.f32.32x32x4f16"      Pinned Divergent;
    Mfma32x32x8F16   "amdgcn.mfma.f32.32x32x8f16"      Pinned Divergent;
    Mfma32x32x16F16  "amdgcn.mfma.f32.32x32x16.f16"    Pinned Divergent;
    Mfma4x4x4Bf16    "amdgcn.mfma.f32.4x4x4bf16.1k"    Pinned Divergent;
    Mfma16x16x16Bf16 "amdgcn.mfma.f32.16x16x16bf16.1k" Pinned Divergent;
    Mfma16x16x32Bf16 "amdgcn.mfma.f32.16x16x32.bf16"   Pinned Divergent;
    Mfma32x32x8Bf16  "amdgcn.mfma.f32.32x32x8bf16.1k"  Pinned Divergent;
    Mfma32x32x16Bf16 "amdgcn.mfma.f32.32x32x16.bf16"   Pinned Divergent;
    Mfma4x4x4I8      "amdgcn.mfma.i32.4x4x4i8"         Pinned Divergent;
    Mfma16x16x16I8   "amdgcn.mfma.i32.16x16x16i8"      Pinned Divergent;
    Mfma16x16x32I8   "amdgcn.mfma.i32.16x16x32.i8"     Pinned Divergent;
    Mfma16x16x64I8   "amdgcn.mfma.i32.16x16x64.i8"     Pinned Divergent;
    Mfma32x32x8I8    "amdgcn.mfma.i32.32x32x8i8"       Pinned Divergent;
    Mfma32x32x16I8   "amdgcn.mfma.i32.32x32x16.i8"     Pinned Divergent;
    Mfma32x32x32I8   "amdgcn.mfma.i32.32x32x32.i8"     Pinned Divergent;

    // Matrices of 8-bit floats.
    WmmaF32Fp8Fp8      "amdgcn.wmma.f32.16x16x16.fp8.fp8"       Pinned Divergent;
    WmmaF32Fp8Bf8      "amdgcn.wmma.f32.16x16x16.fp8.bf8"       Pinned Divergent;
    WmmaF32Bf8Fp8      "amdgcn.wmma.f32.16x16x16.bf8.fp8"       Pinned Divergent;
    WmmaF32Bf8Bf8      "amdgcn.wmma.f32.16x16x16.bf8.bf8"       Pinned Divergent;
    Mfma16x16x32Fp8Fp8 "amdgcn.mfma.f32.16x16x32.fp8.fp8"       Pinned Divergent;
    Mfma16x16x32Fp8Bf8 "amdgcn.mfma.f32.16x16x32.fp8.bf8"       Pinned Divergent;
    Mfma16x16x32Bf8Fp8 "amdgcn.mfma.f32.16x16x32.bf8.fp8"       Pinned Divergent;
    Mfma16x16x32Bf8Bf8 "amdgcn.mfma.f32.16x16x32.bf8.bf8"       Pinned Divergent;
    Mfma32x32x16Fp8Fp8 "amdgcn.mfma.f32.32x32x16.fp8.fp8"       Pinned Divergent;
    Mfma32x32x16Fp8Bf8 "amdgcn.mfma.f32.32x32x16.fp8.bf8"       Pinned Divergent;
    Mfma32x32x16Bf8Fp8 "amdgcn.mfma.f32.32x32x16.bf8.fp8"       Pinned Divergent;
    Mfma32x32x16Bf8Bf8 "amdgcn.mfma.f32.32x32x16.bf8.bf8"       Pinned Divergent;
    MfmaScale16x16x128 "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" Pinned Divergent;
    MfmaScale32x32x64  "amdgcn.mfma.scale.f32.32x32x64.f8f6f4"  Pinned Divergent;
}

impl Intrinsic {
    /// The size of a full workgroup along each axis.
    pub const WORKGROUP_SIZES: [Self; 3] = [Self::WorkgroupSizeX, Self::WorkgroupSizeY, Self::WorkgroupSizeZ];
    /// The number of workgroups along each axis, a partial one included.
    pub const WORKGROUP_COUNTS: [Self; 3] =
        [Self::WorkgroupCountX, Self::WorkgroupCountY, Self::WorkgroupCountZ];

    /// Whether it changes no value, and speaks only to the hardware's scheduler or to a debugger.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::Sleep | Self::SetPriority | Self::Nop | Self::DebugTrap)
    }
}
