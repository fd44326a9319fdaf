//! The table of the `llvm.nvvm` intrinsics that other operations stand for.
//!
//! Those that have no counterpart on other targets, such as shuffles, are [`Intrinsic`]s under their own names.

use super::callee::{Callee, Nvvm};
use crate::{AtomicOp, Intrinsic, Op, Scope};

const fn same_as(intrinsic: Intrinsic) -> Callee {
    Callee::Op(Op::Intrinsic(intrinsic))
}

const fn exact(op: Op) -> Callee {
    Callee::Nvvm(Nvvm::Exact(op))
}

const fn approximate(op: Op) -> Callee {
    Callee::Nvvm(Nvvm::Approximate(op))
}

const fn atomic(op: AtomicOp, scope: Scope) -> Callee {
    Callee::Nvvm(Nvvm::Atomic(Op::AtomicRmw(op), scope))
}

/// By the name behind `llvm.nvvm.`.
pub(super) const REWRITTEN: &[(&str, Callee)] = &[
    ("read.ptx.sreg.tid.x", same_as(Intrinsic::WorkItemIdX)),
    ("read.ptx.sreg.tid.y", same_as(Intrinsic::WorkItemIdY)),
    ("read.ptx.sreg.tid.z", same_as(Intrinsic::WorkItemIdZ)),
    ("read.ptx.sreg.ctaid.x", same_as(Intrinsic::WorkgroupIdX)),
    ("read.ptx.sreg.ctaid.y", same_as(Intrinsic::WorkgroupIdY)),
    ("read.ptx.sreg.ctaid.z", same_as(Intrinsic::WorkgroupIdZ)),
    ("read.ptx.sreg.ntid.x", same_as(Intrinsic::WorkgroupSizeX)),
    ("read.ptx.sreg.ntid.y", same_as(Intrinsic::WorkgroupSizeY)),
    ("read.ptx.sreg.ntid.z", same_as(Intrinsic::WorkgroupSizeZ)),
    ("read.ptx.sreg.nctaid.x", same_as(Intrinsic::WorkgroupCountX)),
    ("read.ptx.sreg.nctaid.y", same_as(Intrinsic::WorkgroupCountY)),
    ("read.ptx.sreg.nctaid.z", same_as(Intrinsic::WorkgroupCountZ)),
    ("read.ptx.sreg.warpsize", same_as(Intrinsic::WavefrontSize)),
    ("exit", same_as(Intrinsic::Exit)),
    ("isspacep.shared", same_as(Intrinsic::IsShared)),
    ("isspacep.local", same_as(Intrinsic::IsPrivate)),
    // `aligned` only promises that the whole wave arrives together, so it can be dropped.
    ("barrier.cta.sync.aligned.all", Callee::Nvvm(Nvvm::Barrier)),
    ("barrier.cta.sync.aligned.count", same_as(Intrinsic::CountedBarrier)),
    ("barrier.cta.arrive.aligned.count", same_as(Intrinsic::BarrierArrive)),
    ("barrier.cta.red.popc.aligned.all", same_as(Intrinsic::BarrierPopc)),
    ("barrier.cta.red.and.aligned.all", same_as(Intrinsic::BarrierAnd)),
    ("barrier.cta.red.or.aligned.all", same_as(Intrinsic::BarrierOr)),
    ("barrier0", Callee::Nvvm(Nvvm::Barrier)),
    ("bar.sync", Callee::Nvvm(Nvvm::Barrier)),
    ("barrier.sync", same_as(Intrinsic::NamedBarrier)),
    ("barrier.sync.cnt", same_as(Intrinsic::CountedBarrier)),
    ("barrier0.popc", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierPopc))),
    ("barrier0.and", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierAnd))),
    ("barrier0.or", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierOr))),
    ("membar.cta", Callee::Nvvm(Nvvm::Fence(Scope::Workgroup))),
    ("membar.gl", Callee::Nvvm(Nvvm::Fence(Scope::Agent))),
    ("membar.sys", Callee::Nvvm(Nvvm::Fence(Scope::System))),
    ("ldg.global.i", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("ldg.global.f", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("ldg.global.p", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("atomic.load.inc.32", atomic(AtomicOp::UIncWrap, Scope::Agent)),
    ("atomic.load.dec.32", atomic(AtomicOp::UDecWrap, Scope::Agent)),
    ("atomic.add.gen.i.cta", atomic(AtomicOp::Add, Scope::Workgroup)),
    ("atomic.add.gen.i.sys", atomic(AtomicOp::Add, Scope::System)),
    ("atomic.add.gen.f.cta", atomic(AtomicOp::FAdd, Scope::Workgroup)),
    ("atomic.add.gen.f.sys", atomic(AtomicOp::FAdd, Scope::System)),
    ("atomic.exch.gen.i.cta", atomic(AtomicOp::Xchg, Scope::Workgroup)),
    ("atomic.exch.gen.i.sys", atomic(AtomicOp::Xchg, Scope::System)),
    ("atomic.min.gen.i.cta", atomic(AtomicOp::SMin, Scope::Workgroup)),
    ("atomic.min.gen.i.sys", atomic(AtomicOp::SMin, Scope::System)),
    ("atomic.max.gen.i.cta", atomic(AtomicOp::SMax, Scope::Workgroup)),
    ("atomic.max.gen.i.sys", atomic(AtomicOp::SMax, Scope::System)),
    ("atomic.inc.gen.i.cta", atomic(AtomicOp::UIncWrap, Scope::Workgroup)),
    ("atomic.inc.gen.i.sys", atomic(AtomicOp::UIncWrap, Scope::System)),
    ("atomic.dec.gen.i.cta", atomic(AtomicOp::UDecWrap, Scope::Workgroup)),
    ("atomic.dec.gen.i.sys", atomic(AtomicOp::UDecWrap, Scope::System)),
    ("atomic.and.gen.i.cta", atomic(AtomicOp::And, Scope::Workgroup)),
    ("atomic.and.gen.i.sys", atomic(AtomicOp::And, Scope::System)),
    ("atomic.or.gen.i.cta", atomic(AtomicOp::Or, Scope::Workgroup)),
    ("atomic.or.gen.i.sys", atomic(AtomicOp::Or, Scope::System)),
    ("atomic.xor.gen.i.cta", atomic(AtomicOp::Xor, Scope::Workgroup)),
    ("atomic.xor.gen.i.sys", atomic(AtomicOp::Xor, Scope::System)),
    ("atomic.cas.gen.i.cta", Callee::Nvvm(Nvvm::Atomic(Op::CmpXchg, Scope::Workgroup))),
    ("atomic.cas.gen.i.sys", Callee::Nvvm(Nvvm::Atomic(Op::CmpXchg, Scope::System))),
    ("mulhi.i", exact(Op::SMulHi)),
    ("mulhi.ll", exact(Op::SMulHi)),
    ("mulhi.ui", exact(Op::UMulHi)),
    ("mulhi.ull", exact(Op::UMulHi)),
    ("mul24.i", same_as(Intrinsic::MulI24)),
    ("mul24.ui", same_as(Intrinsic::MulU24)),
    ("fabs", exact(Op::FAbs)),
    ("fabs.f", exact(Op::FAbs)),
    ("fabs.d", exact(Op::FAbs)),
    ("fmin.f", exact(Op::MinNum)),
    ("fmin.d", exact(Op::MinNum)),
    ("fmax.f", exact(Op::MaxNum)),
    ("fmax.d", exact(Op::MaxNum)),
    ("floor.f", exact(Op::Floor)),
    ("floor.d", exact(Op::Floor)),
    ("ceil.f", exact(Op::Ceil)),
    ("ceil.d", exact(Op::Ceil)),
    ("trunc.f", exact(Op::FTrunc)),
    ("trunc.d", exact(Op::FTrunc)),
    ("round.f", exact(Op::RoundEven)),
    ("round.d", exact(Op::RoundEven)),
    ("add.rn.f", Callee::Nvvm(Nvvm::Unfused(Op::FAdd))),
    ("add.rn.d", Callee::Nvvm(Nvvm::Unfused(Op::FAdd))),
    ("mul.rn.f", Callee::Nvvm(Nvvm::Unfused(Op::FMul))),
    ("mul.rn.d", Callee::Nvvm(Nvvm::Unfused(Op::FMul))),
    ("fma.rn.f", exact(Op::Fma)),
    ("fma.rn.d", exact(Op::Fma)),
    ("div.rn.f", exact(Op::FDiv)),
    ("div.rn.d", exact(Op::FDiv)),
    ("sqrt.f", exact(Op::Sqrt)),
    ("sqrt.rn.f", exact(Op::Sqrt)),
    ("sqrt.rn.d", exact(Op::Sqrt)),
    ("div.approx.f", approximate(Op::FDiv)),
    ("sqrt.approx.f", approximate(Op::Sqrt)),
    ("ex2.approx", approximate(Op::Exp2)),
    ("ex2.approx.f", approximate(Op::Exp2)),
    ("lg2.approx.f", approximate(Op::Log2)),
    ("sin.approx.f", approximate(Op::Sin)),
    ("cos.approx.f", approximate(Op::Cos)),
    ("rsqrt.approx.f", Callee::Nvvm(Nvvm::ReciprocalSqrt)),
    ("rcp.approx.ftz.f", same_as(Intrinsic::Rcp)),
    ("rsqrt.approx.ftz.f", same_as(Intrinsic::Rsq)),
    ("sqrt.approx.ftz.f", same_as(Intrinsic::Sqrt)),
    ("ex2.approx.ftz", same_as(Intrinsic::Exp2)),
    ("ex2.approx.ftz.f", same_as(Intrinsic::Exp2)),
    ("lg2.approx.ftz.f", same_as(Intrinsic::Log2)),
    // LLVM has dropped these, and libdevice's bitcode still has them.
    ("abs.i", exact(Op::Abs)),
    ("abs.ll", exact(Op::Abs)),
    ("min.i", exact(Op::SMin)),
    ("min.ll", exact(Op::SMin)),
    ("min.ui", exact(Op::UMin)),
    ("min.ull", exact(Op::UMin)),
    ("max.i", exact(Op::SMax)),
    ("max.ll", exact(Op::SMax)),
    ("max.ui", exact(Op::UMax)),
    ("max.ull", exact(Op::UMax)),
    ("brev32", exact(Op::BitReverse)),
    ("brev64", exact(Op::BitReverse)),
    ("bitcast.f2i", exact(Op::Bitcast)),
    ("bitcast.i2f", exact(Op::Bitcast)),
    ("bitcast.d2ll", exact(Op::Bitcast)),
    ("bitcast.ll2d", exact(Op::Bitcast)),
    ("clz.i", Callee::Nvvm(Nvvm::CountBits(Op::Ctlz))),
    ("clz.ll", Callee::Nvvm(Nvvm::CountBits(Op::Ctlz))),
    ("popc.i", Callee::Nvvm(Nvvm::CountBits(Op::CtPop))),
    ("popc.ll", Callee::Nvvm(Nvvm::CountBits(Op::CtPop))),
];

pub(super) fn is_rewritten(name: &str) -> bool {
    REWRITTEN.iter().any(|&(known, _)| known == name)
}
