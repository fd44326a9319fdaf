//! The signatures of the GPU's own intrinsics. Which of them a processor has is for selection to say.

use crate::Intrinsic::{self, *};
use crate::{AddrSpace, BufferAccess, Type};

const I1: Type = Type::I1;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F32: Type = Type::F32;
const F64: Type = Type::F64;
const HALF_PAIR: Type = Type::F16.vector(2);
const BUFFER_OPERANDS: [Type; 7] = [BufferAccess::DESCRIPTOR, I32, I32, I32, I32, I32, I1];
const SHORT_PAIR: Type = Type::I16.vector(2);

pub(super) fn is_well_typed(intrinsic: Intrinsic, ty: Type, args: &[Type]) -> bool {
    let is = |result: Type, params: &[Type]| ty == result && args == params;
    let is_float = |ty: Type| matches!(ty, Type::F16 | F32 | F64);
    let is_narrow_float = matches!(ty, Type::F16 | F32);
    let is_movable = ty.bits() != 0;
    let first = args.first().copied().unwrap_or(Type::VOID);
    match intrinsic {
        WorkItemIdX | WorkItemIdY | WorkItemIdZ | WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ
        | WavefrontSize | LdsKernelId => is(I32, &[]),
        WorkgroupSizeX | WorkgroupSizeY | WorkgroupSizeZ => is(I32, &[]),
        WorkgroupCountX | WorkgroupCountY | WorkgroupCountZ => is(I32, &[]),
        GridSizeX | GridSizeY | GridSizeZ => is(I32, &[]),
        R600ImplicitArgs => is(Type::short_ptr(AddrSpace::CONSTANT), &[]),
        ParamPtr => is(Type::ptr(AddrSpace::CONSTANT), &[I32]),
        DispatchPtr | KernargPtr | ImplicitArgPtr => is(Type::ptr(AddrSpace::CONSTANT), &[]),
        IsShared | IsPrivate => is(I1, &[Type::ptr(AddrSpace::GENERIC)]),
        Barrier | WaveBarrier | Trap | DebugTrap | Exit => is(Type::VOID, &[]),
        WaitCount | Sleep => is(Type::VOID, &[I32]),
        SetPriority | Nop => is(Type::VOID, &[Type::I16]),
        BufferLoad | VolatileBufferLoad => args == BUFFER_OPERANDS,
        BufferStore => ty == Type::VOID && args.split_last().is_some_and(|(_, rest)| rest == BUFFER_OPERANDS),

        Rcp | Rsq | Sqrt | Fract | FrexpMant => is_float(ty) && args == [ty],
        Exp2 | Log2 | Sin | Cos => is_narrow_float && args == [ty],
        FrexpExp => is_float(first) && (is(I32, &[first]) || is(Type::I16, &[Type::F16])),
        FMed3 => is_narrow_float && args == [ty; 3],
        DivFixup => is_float(ty) && args == [ty; 3],
        Class => is_float(first) && is(I1, &[first, I32]),
        TrigPreop => is(F64, &[F64, I32]),
        CvtPkRtz => is(HALF_PAIR, &[F32; 2]) || is(I32, &[F32; 2]),
        CvtF32Fp8 | CvtF32Bf8 => is(F32, &[I32; 2]),
        CvtPkF32Fp8 | CvtPkF32Bf8 => is(F32.vector(2), &[I32, I1]) || is(I32.vector(2), &[I32, I1]),
        CvtPkFp8F32 | CvtPkBf8F32 => is(I32, &[F32, F32, I32, I1]),
        Perm | AlignByte => is(I32, &[I32; 3]),
        UBfe | SBfe => matches!(ty, I32 | I64) && args == [ty, I32, I32],
        MulU24 | MulI24 => matches!(ty, I32 | I64) && args == [I32; 2],
        // In legal IR, a dword stands for a pair.
        FDot2 => matches!(first, HALF_PAIR | I32) && is(F32, &[first, first, F32, I1]),
        SDot2 | UDot2 => matches!(first, SHORT_PAIR | I32) && is(I32, &[first, first, I32, I1]),
        SDot4 | UDot4 | SDot8 | UDot8 => is(I32, &[I32, I32, I32, I1]),
        SUDot4 => is(I32, &[I1, I32, I1, I32, I32, I1]),

        MbcntLo | MbcntHi | DsPermute | DsBpermute | DsSwizzle => is(I32, &[I32; 2]),
        Ballot => matches!(ty, I32 | I64) && args == [I1],
        ReadFirstLane | Permlane64 => is_movable && args == [ty],
        ReadLane => is_movable && args == [ty, I32],
        WriteLane => is_movable && args == [ty, I32, ty],
        UpdateDpp => is_movable && args == [ty, ty, I32, I32, I32, I1],
        MovDpp => is_movable && args == [ty, I32, I32, I32, I1],
        Permlane16 | PermlaneX16 => is_movable && args == [ty, ty, I32, I32, I1, I1],

        LaneId | LaneMaskEq | LaneMaskLt | LaneMaskLe | LaneMaskGt | LaneMaskGe | ActiveMask => is(I32, &[]),
        Prmt => is(I32, &[I32; 3]),
        ShuffleIdx | ShuffleUp | ShuffleDown | ShuffleBfly => {
            matches!(ty, I32 | F32) && args == [I32, ty, I32, I32]
        }
        VoteAll | VoteAny | VoteUni | BarrierAnd | BarrierOr => is(I1, &[I32, I1]),
        VoteBallot | BarrierPopc => is(I32, &[I32, I1]),
        MatchAny => is(I32, &[I32, I32]) || is(I32, &[I32, I64]),
        ReduxAdd | ReduxMin | ReduxMax | ReduxUMin | ReduxUMax | ReduxAnd | ReduxOr | ReduxXor => {
            is(I32, &[I32; 2])
        }
        WarpSync | NamedBarrier => is(Type::VOID, &[I32]),
        CountedBarrier | BarrierArrive => is(Type::VOID, &[I32; 2]),

        WmmaF32F16 | WmmaF32Bf16 => is_wmma_factor(first) && is_wmma_sum(ty) && args == [first, first, ty],
        WmmaF16F16 | WmmaBf16Bf16 => {
            is_wmma_factor(first) && is_wmma_factor(ty) && args == [first, first, ty, I1]
        }
        WmmaI32Iu8 => match *args {
            [I1, a, I1, b, c, I1] => {
                a == b && matches!(a.bits(), 32 | 64 | 128) && c == ty && is_wmma_sum(ty)
            }
            _ => false,
        },
        WmmaF32Fp8Fp8 | WmmaF32Fp8Bf8 | WmmaF32Bf8Fp8 | WmmaF32Bf8Bf8 => matches!(first.bits(), 32 | 64) && is_wmma_sum(ty) && args == [first, first, ty],
        _ => intrinsic.mfma_shape().is_some_and(|shape| {
            let sums_fit = ty == shape.result() || ty == shape.result().with_element(I32);
            if intrinsic.is_scaled_mfma() {
                // Formats of four and six bits need fewer words.
                let is_factor = |ty: Type| ty.is_vector() && matches!(ty.bits(), 128 | 192 | 256);
                return sums_fit
                    && matches!(*args, [a, b, c, I32, I32, I32, I32, I32, I32] if is_factor(a) && is_factor(b) && c == ty);
            }
            sums_fit
                && first.bits() == shape.factor_lanes() * shape.element.bits()
                && args == [first, first, ty, I32, I32, I32]
        }),
    }
}

/// The size depends on the generation and the wave size.
fn is_wmma_factor(ty: Type) -> bool {
    ty.is_vector() && matches!(ty.bits(), 64 | 128 | 256)
}

fn is_wmma_sum(ty: Type) -> bool {
    ty.element_bits() == 32 && matches!(ty.lanes(), 4 | 8)
}

/// The arguments that become fields of the instruction, and so must be constants.
pub(super) fn immediates(intrinsic: Intrinsic) -> &'static [usize] {
    match intrinsic {
        FDot2 | SDot2 | UDot2 | SDot4 | UDot4 | SDot8 | UDot8 | WmmaF16F16 | WmmaBf16Bf16 => &[3],
        SUDot4 | WmmaI32Iu8 => &[0, 2, 5],
        BufferLoad | VolatileBufferLoad | BufferStore => &[4, 5, 6],
        ParamPtr | Sleep | SetPriority | Nop => &[0],
        DsSwizzle | CvtF32Fp8 | CvtF32Bf8 | CvtPkF32Fp8 | CvtPkF32Bf8 => &[1],
        CvtPkFp8F32 | CvtPkBf8F32 => &[3],
        UpdateDpp => &[2, 3, 4, 5],
        MovDpp => &[1, 2, 3, 4],
        Permlane16 | PermlaneX16 => &[4, 5],
        _ if intrinsic.is_scaled_mfma() => &[3, 4, 5, 7],
        _ if intrinsic.mfma_shape().is_some() => &[3, 4, 5],
        _ => &[],
    }
}
