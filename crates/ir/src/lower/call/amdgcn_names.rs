//! The names of AMD's intrinsics that the IR lacks, or has in another form.

use super::amdgcn::Amdgcn;
use super::buffer::{BufferCall, BufferKind};
use super::callee::Callee;
use crate::{AtomicOp, ImageAccess, Intrinsic, Op};

const fn renamed(intrinsic: Intrinsic) -> Callee {
    Callee::Op(Op::Intrinsic(intrinsic))
}

const fn atomic(op: AtomicOp) -> Callee {
    Callee::Amdgcn(Amdgcn::OldAtomic(op))
}

/// Each name follows `llvm.amdgcn.`.
pub(super) const REWRITTEN: &[(&str, Callee)] = &[
    ("make.buffer.rsrc", Callee::Amdgcn(Amdgcn::BufferDescriptor)),
    ("s.buffer.load", Callee::Amdgcn(Amdgcn::ScalarBufferLoad)),
    ("global.load.lds", renamed(Intrinsic::LoadToLds)),
    ("global.load.async.lds", renamed(Intrinsic::AsyncLoadToLds)),
    ("icmp", Callee::Amdgcn(Amdgcn::CompareLanes)),
    ("fcmp", Callee::Amdgcn(Amdgcn::CompareLanes)),
    ("inverse.ballot", Callee::Amdgcn(Amdgcn::InverseBallot)),
    ("permlane16.swap", Callee::Amdgcn(Amdgcn::Swap(Intrinsic::Swap16))),
    ("permlane32.swap", Callee::Amdgcn(Amdgcn::Swap(Intrinsic::Swap32))),
    ("wwm", renamed(Intrinsic::WholeWave)),
    ("div.scale", Callee::Amdgcn(Amdgcn::DivScale)),
    ("fdiv.fast", Callee::Amdgcn(Amdgcn::FastDivision)),
    ("rsq.clamp", Callee::Amdgcn(Amdgcn::FiniteRsq)),
    ("fdot2c.f32.bf16", renamed(Intrinsic::FDot2Bf16)),
    ("s.prefetch.data", Callee::Hint),
    ("s.buffer.prefetch.data", Callee::Hint),
    ("atomic.inc", atomic(AtomicOp::UIncWrap)),
    ("atomic.dec", atomic(AtomicOp::UDecWrap)),
    ("atomic.cond.sub.u32", atomic(AtomicOp::USubCond)),
    ("global.atomic.csub", atomic(AtomicOp::USubSat)),
    ("ds.fadd", atomic(AtomicOp::FAdd)),
    ("ds.fmin", atomic(AtomicOp::FMin)),
    ("ds.fmax", atomic(AtomicOp::FMax)),
    ("global.atomic.fadd", atomic(AtomicOp::FAdd)),
    ("global.atomic.fmin", atomic(AtomicOp::FMin)),
    ("global.atomic.fmax", atomic(AtomicOp::FMax)),
    ("global.atomic.fmin.num", atomic(AtomicOp::FMin)),
    ("global.atomic.fmax.num", atomic(AtomicOp::FMax)),
    ("flat.atomic.fadd", atomic(AtomicOp::FAdd)),
    ("flat.atomic.fmin", atomic(AtomicOp::FMin)),
    ("flat.atomic.fmax", atomic(AtomicOp::FMax)),
    ("flat.atomic.fmin.num", atomic(AtomicOp::FMin)),
    ("flat.atomic.fmax.num", atomic(AtomicOp::FMax)),
];

/// The four ways to begin the name of a buffer access. With `ptr`, the descriptor is a `ptr addrspace(8)`.
const BUFFER_PREFIXES: [(&str, BufferKind); 4] = [
    ("raw.ptr.", BufferKind::Raw),
    ("raw.", BufferKind::Raw),
    ("struct.ptr.", BufferKind::Structured),
    ("struct.", BufferKind::Structured),
];

/// Each name follows one of the [`BUFFER_PREFIXES`].
pub(super) const BUFFER_CALLS: &[(&str, BufferCall)] = &[
    ("buffer.load", BufferCall::Load),
    ("buffer.store", BufferCall::Store),
    ("atomic.buffer.load", BufferCall::AtomicLoad),
    ("buffer.load.format", BufferCall::LoadFormat),
    ("buffer.store.format", BufferCall::StoreFormat),
    ("buffer.load.lds", BufferCall::LoadToLds { is_async: false }),
    ("buffer.load.async.lds", BufferCall::LoadToLds { is_async: true }),
    ("buffer.atomic.cmpswap", BufferCall::CompareSwap),
    ("buffer.atomic.swap", BufferCall::Atomic(AtomicOp::Xchg)),
    ("buffer.atomic.add", BufferCall::Atomic(AtomicOp::Add)),
    ("buffer.atomic.sub", BufferCall::Atomic(AtomicOp::Sub)),
    ("buffer.atomic.smin", BufferCall::Atomic(AtomicOp::SMin)),
    ("buffer.atomic.umin", BufferCall::Atomic(AtomicOp::UMin)),
    ("buffer.atomic.smax", BufferCall::Atomic(AtomicOp::SMax)),
    ("buffer.atomic.umax", BufferCall::Atomic(AtomicOp::UMax)),
    ("buffer.atomic.and", BufferCall::Atomic(AtomicOp::And)),
    ("buffer.atomic.or", BufferCall::Atomic(AtomicOp::Or)),
    ("buffer.atomic.xor", BufferCall::Atomic(AtomicOp::Xor)),
    ("buffer.atomic.inc", BufferCall::Atomic(AtomicOp::UIncWrap)),
    ("buffer.atomic.dec", BufferCall::Atomic(AtomicOp::UDecWrap)),
    ("buffer.atomic.cond.sub.u32", BufferCall::Atomic(AtomicOp::USubCond)),
    ("buffer.atomic.sub.clamp.u32", BufferCall::Atomic(AtomicOp::USubSat)),
    ("buffer.atomic.fadd", BufferCall::Atomic(AtomicOp::FAdd)),
    ("buffer.atomic.fmin", BufferCall::Atomic(AtomicOp::FMin)),
    ("buffer.atomic.fmax", BufferCall::Atomic(AtomicOp::FMax)),
];

/// What `llvm.amdgcn.` and then `name` means.
pub(super) fn find(name: &str) -> Option<Callee> {
    let rewritten = REWRITTEN.iter().find(|&&(known, _)| known == name).map(|&(_, callee)| callee);
    rewritten.or_else(|| find_buffer_access(name).or_else(|| find_image_access(name)).map(Callee::Amdgcn))
}

fn find_buffer_access(name: &str) -> Option<Amdgcn> {
    let (rest, kind) =
        BUFFER_PREFIXES.iter().find_map(|&(prefix, kind)| Some((name.strip_prefix(prefix)?, kind)))?;
    let &(_, call) = BUFFER_CALLS.iter().find(|&&(known, _)| known == rest)?;
    Some(Amdgcn::Buffer(kind, call))
}

/// LLVM's name is that of the IR's intrinsic, followed by the shape.
fn find_image_access(name: &str) -> Option<Amdgcn> {
    let (operation, shape) = name.strip_prefix("image.")?.rsplit_once('.')?;
    let shape = ImageAccess::SHAPES.iter().position(|known| known.name == shape)?;
    let intrinsic = Intrinsic::from_name(&format!("wavelift.image.{operation}"))?;
    Some(Amdgcn::Image(intrinsic, shape as u8))
}
