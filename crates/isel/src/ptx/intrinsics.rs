//! Selects intrinsics: special registers, barriers, and what the threads of a warp do together.

use smallvec::SmallVec;
use wavelift_ir::{Effect, Intrinsic, Type, Value};
use wavelift_isa::ptx::{BARRIERS, Version, WARP_SIZE};
use wavelift_mir::ptx::{Class, Operand, Symbol};

use super::{NOTHING, Selector, Val, class_of};

fn special_register(intrinsic: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match intrinsic {
        WorkItemIdX => "%tid.x",
        WorkItemIdY => "%tid.y",
        WorkItemIdZ => "%tid.z",
        WorkgroupIdX => "%ctaid.x",
        WorkgroupIdY => "%ctaid.y",
        WorkgroupIdZ => "%ctaid.z",
        WorkgroupSizeX => "%ntid.x",
        WorkgroupSizeY => "%ntid.y",
        WorkgroupSizeZ => "%ntid.z",
        WorkgroupCountX => "%nctaid.x",
        WorkgroupCountY => "%nctaid.y",
        WorkgroupCountZ => "%nctaid.z",
        LaneId => "%laneid",
        LaneMaskEq => "%lanemask_eq",
        LaneMaskLt => "%lanemask_lt",
        LaneMaskLe => "%lanemask_le",
        LaneMaskGt => "%lanemask_gt",
        LaneMaskGe => "%lanemask_ge",
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) -> Option<Val> {
        let ty = self.ty(value);
        let args = self.func.args(value);
        if let Some(name) = special_register(intrinsic) {
            return Some(self.emit(Class::B32, &["mov.u32"], &[Operand::Special(name)]).into());
        }
        match intrinsic {
            Intrinsic::WavefrontSize => return Some(Val::Bits(WARP_SIZE.into())),
            Intrinsic::Barrier => return Some(self.perform(&["bar.sync"], &[Operand::Int(0)])),
            Intrinsic::ParamPtr => return self.param_address(value),
            // These tune AMD's scheduler, and PTX has nothing like them.
            Intrinsic::Sleep | Intrinsic::SetPriority | Intrinsic::Nop => return Some(NOTHING),
            Intrinsic::SchedBarrier | Intrinsic::SchedGroupBarrier => return Some(NOTHING),
            Intrinsic::ActiveMask => self.require(Version::ACTIVE_MASK),
            _ => {}
        }
        let (name, order) = self.spelling(intrinsic, ty, args)?;
        // What works on memory or with other threads takes bits, whatever the IR's type.
        let has_effect = intrinsic.effect() == Effect::Writes;
        let source = |&index: &usize| match intrinsic {
            Intrinsic::IsShared | Intrinsic::IsPrivate => self.register(args[index]),
            _ if has_effect => self.bits(args[index]),
            _ => self.typed(args[index]),
        };
        let sources: SmallVec<[Operand; 4]> = order.iter().map(source).collect();
        let result = if ty == Type::VOID { None } else { Some(self.fresh(class_of(ty))) };
        self.push(&[name], result.as_slice(), &sources).has_effect = has_effect;
        Some(result.map_or(NOTHING, Val::from))
    }

    /// The one instruction for an intrinsic, and the order in which it takes the arguments.
    fn spelling(
        &self,
        intrinsic: Intrinsic,
        ty: Type,
        args: &[Value],
    ) -> Option<(&'static str, &'static [usize])> {
        use Intrinsic::*;
        let is_single = ty == Type::F32;
        let reduces = self.processor.has_warp_reductions();
        let argument = |index: usize| args.get(index).and_then(|&arg| self.func.as_const(arg));
        let is_barrier = argument(0).is_none_or(|number| number < BARRIERS.into());
        let is_whole_warps = argument(1).is_none_or(|count| count != 0 && count % u128::from(WARP_SIZE) == 0);
        Some(match intrinsic {
            Trap => ("trap", &[]),
            DebugTrap => ("brkpt", &[]),
            IsShared => ("isspacep.shared", &[0]),
            IsPrivate => ("isspacep.local", &[0]),
            Prmt => ("prmt.b32", &[0, 1, 2]),
            MulI24 if ty == Type::I32 => ("mul24.lo.s32", &[0, 1]),
            MulU24 if ty == Type::I32 => ("mul24.lo.u32", &[0, 1]),
            Rcp if is_single => ("rcp.approx.ftz.f32", &[0]),
            Rsq if is_single => ("rsqrt.approx.ftz.f32", &[0]),
            Sqrt if is_single => ("sqrt.approx.ftz.f32", &[0]),
            Exp2 if is_single => ("ex2.approx.ftz.f32", &[0]),
            Log2 if is_single => ("lg2.approx.ftz.f32", &[0]),

            ActiveMask => ("activemask.b32", &[]),
            WarpSync => ("bar.warp.sync", &[0]),
            ShuffleIdx => ("shfl.sync.idx.b32", &[1, 2, 3, 0]),
            ShuffleUp => ("shfl.sync.up.b32", &[1, 2, 3, 0]),
            ShuffleDown => ("shfl.sync.down.b32", &[1, 2, 3, 0]),
            ShuffleBfly => ("shfl.sync.bfly.b32", &[1, 2, 3, 0]),
            VoteAll => ("vote.sync.all.pred", &[1, 0]),
            VoteAny => ("vote.sync.any.pred", &[1, 0]),
            VoteUni => ("vote.sync.uni.pred", &[1, 0]),
            VoteBallot => ("vote.sync.ballot.b32", &[1, 0]),
            MatchAny if self.ty(args[1]) == Type::I64 => ("match.any.sync.b64", &[1, 0]),
            MatchAny => ("match.any.sync.b32", &[1, 0]),
            ReduxAdd if reduces => ("redux.sync.add.s32", &[0, 1]),
            ReduxMin if reduces => ("redux.sync.min.s32", &[0, 1]),
            ReduxMax if reduces => ("redux.sync.max.s32", &[0, 1]),
            ReduxUMin if reduces => ("redux.sync.min.u32", &[0, 1]),
            ReduxUMax if reduces => ("redux.sync.max.u32", &[0, 1]),
            ReduxAnd if reduces => ("redux.sync.and.b32", &[0, 1]),
            ReduxOr if reduces => ("redux.sync.or.b32", &[0, 1]),
            ReduxXor if reduces => ("redux.sync.xor.b32", &[0, 1]),

            NamedBarrier if is_barrier => ("barrier.sync", &[0]),
            CountedBarrier if is_barrier && is_whole_warps => ("barrier.sync", &[0, 1]),
            BarrierArrive if is_barrier && is_whole_warps => ("barrier.arrive", &[0, 1]),
            BarrierPopc if is_barrier => ("barrier.red.popc.u32", &[0, 1]),
            BarrierAnd if is_barrier => ("barrier.red.and.pred", &[0, 1]),
            BarrierOr if is_barrier => ("barrier.red.or.pred", &[0, 1]),
            _ => return None,
        })
    }

    /// An address that may meet others has to be generic.
    fn param_address(&mut self, value: Value) -> Option<Val> {
        let number = self.func.as_const(self.func.arg(value, 0))? as u32;
        self.func.params.get(number as usize)?;
        let address = self.address_of(Symbol::Param(number), Class::B64);
        if !self.escapes.includes(value) {
            return Some(address.into());
        }
        self.require(Version::GENERIC_PARAMS);
        Some(self.emit(Class::B64, &["cvta.param.u64"], &[address]).into())
    }
}
