//! NVIDIA's rows of the [table of intrinsics](super::table).

/// Makes the table from the given rows, followed by these.
macro_rules! with_nvvm_rows {
    ($($others:tt)*) => {
        intrinsics! {
            $($others)*

            // Those that name a set of lanes wait for them all, so none may be dropped.
            LaneId         "nvvm.read.ptx.sreg.laneid"      Pure   Divergent (I32 =) Custom;
            LaneMaskEq     "nvvm.read.ptx.sreg.lanemask.eq" Pure   Divergent (I32 =) Custom;
            LaneMaskLt     "nvvm.read.ptx.sreg.lanemask.lt" Pure   Divergent (I32 =) Custom;
            LaneMaskLe     "nvvm.read.ptx.sreg.lanemask.le" Pure   Divergent (I32 =) Custom;
            LaneMaskGt     "nvvm.read.ptx.sreg.lanemask.gt" Pure   Divergent (I32 =) Custom;
            LaneMaskGe     "nvvm.read.ptx.sreg.lanemask.ge" Pure   Divergent (I32 =) Custom;
            Prmt           "nvvm.prmt"                      Pure   Inherited (I32 = I32 I32 I32) Custom;
            ActiveMask     "nvvm.activemask"                Writes Divergent (I32 =) Custom;
            ShuffleIdx     "nvvm.shfl.sync.idx"             Writes Divergent (Word = I32 Word I32 I32) Custom;
            ShuffleUp      "nvvm.shfl.sync.up"              Writes Divergent (Word = I32 Word I32 I32) Custom;
            ShuffleDown    "nvvm.shfl.sync.down"            Writes Divergent (Word = I32 Word I32 I32) Custom;
            ShuffleBfly    "nvvm.shfl.sync.bfly"            Writes Divergent (Word = I32 Word I32 I32) Custom;
            VoteAll        "nvvm.vote.all.sync"             Writes Divergent (I1 = I32 I1) Custom;
            VoteAny        "nvvm.vote.any.sync"             Writes Divergent (I1 = I32 I1) Custom;
            VoteUni        "nvvm.vote.uni.sync"             Writes Divergent (I1 = I32 I1) Custom;
            VoteBallot     "nvvm.vote.ballot.sync"          Writes Divergent (I32 = I32 I1) Custom;
            MatchAny       "nvvm.match.any.sync"            Writes Divergent (I32 = I32 Int) Custom;
            ReduxAdd       "nvvm.redux.sync.add"            Writes Divergent (I32 = I32 I32) Custom;
            ReduxMin       "nvvm.redux.sync.min"            Writes Divergent (I32 = I32 I32) Custom;
            ReduxMax       "nvvm.redux.sync.max"            Writes Divergent (I32 = I32 I32) Custom;
            ReduxUMin      "nvvm.redux.sync.umin"           Writes Divergent (I32 = I32 I32) Custom;
            ReduxUMax      "nvvm.redux.sync.umax"           Writes Divergent (I32 = I32 I32) Custom;
            ReduxAnd       "nvvm.redux.sync.and"            Writes Divergent (I32 = I32 I32) Custom;
            ReduxOr        "nvvm.redux.sync.or"             Writes Divergent (I32 = I32 I32) Custom;
            ReduxXor       "nvvm.redux.sync.xor"            Writes Divergent (I32 = I32 I32) Custom;
            WarpSync       "nvvm.bar.warp.sync"             Writes Uniform   (Void = I32) Custom;
            NamedBarrier   "nvvm.barrier.cta.sync.all"      Writes Uniform   (Void = I32) Custom;
            CountedBarrier "nvvm.barrier.cta.sync.count"    Writes Uniform   (Void = I32 I32) Custom;
            BarrierArrive  "nvvm.barrier.cta.arrive.count"  Writes Uniform   (Void = I32 I32) Custom;
            BarrierPopc    "nvvm.barrier.cta.red.popc.all"  Writes Uniform   (I32 = I32 I1) Custom;
            BarrierAnd     "nvvm.barrier.cta.red.and.all"   Writes Uniform   (I1 = I32 I1) Custom;
            BarrierOr      "nvvm.barrier.cta.red.or.all"    Writes Uniform   (I1 = I32 I1) Custom;
        }
    };
}

pub(super) use with_nvvm_rows;
