//! Selects atomic read-modify-write operations and compare-and-swap.

use wavelift_ir::{AddrSpace, AtomicOp, Op, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Features, Target};
use wavelift_mir::{Bank, Word};
use wavelift_opt::amdgcn::{AtomicSupport, FloatAtomics, RemoteAtomics};

use super::Selector;
use super::memory::Words;
use super::value::Val;

/// An operation's opcodes for global memory, generic pointers, LDS, and LDS with a result.
/// Compare-and-swap has no `AtomicOp`.
fn opcodes(op: Option<AtomicOp>, words: usize) -> Option<[Opcode; 4]> {
    use AtomicOp::*;
    Some(match (op, words) {
        (None, 1) => [GlobalAtomicCmpswapB32, FlatAtomicCmpswapB32, DsCmpstoreB32, DsCmpstoreRtnB32],
        (None, 2) => [GlobalAtomicCmpswapB64, FlatAtomicCmpswapB64, DsCmpstoreB64, DsCmpstoreRtnB64],
        (Some(Xchg), 1) => [GlobalAtomicSwapB32, FlatAtomicSwapB32, DsStorexchgRtnB32, DsStorexchgRtnB32],
        (Some(Xchg), 2) => [GlobalAtomicSwapB64, FlatAtomicSwapB64, DsStorexchgRtnB64, DsStorexchgRtnB64],
        (Some(Add), 1) => [GlobalAtomicAddU32, FlatAtomicAddU32, DsAddU32, DsAddRtnU32],
        (Some(Add), 2) => [GlobalAtomicAddU64, FlatAtomicAddU64, DsAddU64, DsAddRtnU64],
        (Some(Sub), 1) => [GlobalAtomicSubU32, FlatAtomicSubU32, DsSubU32, DsSubRtnU32],
        (Some(Sub), 2) => [GlobalAtomicSubU64, FlatAtomicSubU64, DsSubU64, DsSubRtnU64],
        (Some(And), 1) => [GlobalAtomicAndB32, FlatAtomicAndB32, DsAndB32, DsAndRtnB32],
        (Some(And), 2) => [GlobalAtomicAndB64, FlatAtomicAndB64, DsAndB64, DsAndRtnB64],
        (Some(Or), 1) => [GlobalAtomicOrB32, FlatAtomicOrB32, DsOrB32, DsOrRtnB32],
        (Some(Or), 2) => [GlobalAtomicOrB64, FlatAtomicOrB64, DsOrB64, DsOrRtnB64],
        (Some(Xor), 1) => [GlobalAtomicXorB32, FlatAtomicXorB32, DsXorB32, DsXorRtnB32],
        (Some(Xor), 2) => [GlobalAtomicXorB64, FlatAtomicXorB64, DsXorB64, DsXorRtnB64],
        (Some(SMin), 1) => [GlobalAtomicMinI32, FlatAtomicMinI32, DsMinI32, DsMinRtnI32],
        (Some(SMin), 2) => [GlobalAtomicMinI64, FlatAtomicMinI64, DsMinI64, DsMinRtnI64],
        (Some(SMax), 1) => [GlobalAtomicMaxI32, FlatAtomicMaxI32, DsMaxI32, DsMaxRtnI32],
        (Some(SMax), 2) => [GlobalAtomicMaxI64, FlatAtomicMaxI64, DsMaxI64, DsMaxRtnI64],
        (Some(UMin), 1) => [GlobalAtomicMinU32, FlatAtomicMinU32, DsMinU32, DsMinRtnU32],
        (Some(UMin), 2) => [GlobalAtomicMinU64, FlatAtomicMinU64, DsMinU64, DsMinRtnU64],
        (Some(UMax), 1) => [GlobalAtomicMaxU32, FlatAtomicMaxU32, DsMaxU32, DsMaxRtnU32],
        (Some(UMax), 2) => [GlobalAtomicMaxU64, FlatAtomicMaxU64, DsMaxU64, DsMaxRtnU64],
        (Some(UIncWrap), 1) => [GlobalAtomicIncU32, FlatAtomicIncU32, DsIncU32, DsIncRtnU32],
        (Some(UIncWrap), 2) => [GlobalAtomicIncU64, FlatAtomicIncU64, DsIncU64, DsIncRtnU64],
        (Some(UDecWrap), 1) => [GlobalAtomicDecU32, FlatAtomicDecU32, DsDecU32, DsDecRtnU32],
        (Some(UDecWrap), 2) => [GlobalAtomicDecU64, FlatAtomicDecU64, DsDecU64, DsDecRtnU64],
        (Some(FAdd), 1) => [GlobalAtomicAddF32, FlatAtomicAddF32, DsAddF32, DsAddRtnF32],
        (Some(FAdd), 2) => [GlobalAtomicAddF64, FlatAtomicAddF64, DsAddF64, DsAddRtnF64],
        (Some(FMin), 1) => [GlobalAtomicMinF32, FlatAtomicMinF32, DsMinF32, DsMinRtnF32],
        (Some(FMin), 2) => [GlobalAtomicMinF64, FlatAtomicMinF64, DsMinF64, DsMinRtnF64],
        (Some(FMax), 1) => [GlobalAtomicMaxF32, FlatAtomicMaxF32, DsMaxF32, DsMaxRtnF32],
        (Some(FMax), 2) => [GlobalAtomicMaxF64, FlatAtomicMaxF64, DsMaxF64, DsMaxRtnF64],
        (Some(FAddHalves), 1) => [GlobalAtomicPkAddF16, FlatAtomicPkAddF16, DsPkAddF16, DsPkAddRtnF16],
        (Some(FAddBfloats), 1) => [GlobalAtomicPkAddBf16, FlatAtomicPkAddBf16, DsPkAddBf16, DsPkAddRtnBf16],
        _ => return None,
    })
}

/// The floating-point atomics that `target` has, and the memory that its atomics work on.
pub fn atomic_support(target: Target) -> AtomicSupport {
    let in_memory = |column: usize| {
        let has = |op, words| opcodes(Some(op), words).is_some_and(|opcodes| target.has(opcodes[column]));
        let mut atomics = FloatAtomics::empty();
        atomics.set(FloatAtomics::ADD_F32, has(AtomicOp::FAdd, 1));
        atomics.set(FloatAtomics::ADD_F64, has(AtomicOp::FAdd, 2));
        atomics.set(FloatAtomics::MIN_MAX_F32, has(AtomicOp::FMin, 1));
        atomics.set(FloatAtomics::MIN_MAX_F64, has(AtomicOp::FMin, 2));
        atomics.set(FloatAtomics::ADD_HALVES, has(AtomicOp::FAddHalves, 1));
        atomics.set(FloatAtomics::ADD_BFLOATS, has(AtomicOp::FAddBfloats, 1));
        atomics
    };
    AtomicSupport {
        global: in_memory(0),
        generic: in_memory(1),
        local: in_memory(3),
        floats_return: target.supports(Features::RETURNING_FLOAT_ATOMICS),
        keeps_denormals: target.supports(Features::ATOMIC_ADD_KEEPS_DENORMALS),
        remote: if target.supports(Features::AGENT_ATOMICS_ON_REMOTE_MEMORY) {
            RemoteAtomics::AllBelowSystemScope
        } else {
            RemoteAtomics::PcieOnly
        },
    }
}

impl Selector<'_> {
    /// An `atomicrmw` or a `cmpxchg`.
    pub(super) fn atomic(&mut self, atomic: Value, args: &[Value]) -> Val {
        self.atomic_for_wave(atomic, args[0], args[1]).unwrap_or_else(|| {
            // The hardware wants the new value first, and then the one to compare with.
            let data: Words =
                args[1..].iter().rev().flat_map(|&operand| Words::from_slice(&self.val(operand))).collect();
            self.masked_atomic(Val::NONE, atomic, &data)
        })
    }

    /// Does `atomic` with `data` in the running lanes but those of `idle`, a mask that may be absent. It
    /// asks for the old value only if something uses it.
    pub(super) fn masked_atomic(&mut self, idle: Val, atomic: Value, data: &[Word]) -> Val {
        let inst = self.func[atomic];
        let pointer = self.func.arg(atomic, 0);
        let op = if let Op::AtomicRmw(op) = inst.op { Some(op) } else { None };
        let space = self.space_of(pointer);
        let words = inst.ty.bits() as usize / 32;
        let old = self.fresh(Bank::Vector, words);
        let choices =
            if space == AddrSpace::PRIVATE { None } else { opcodes(op, if words == 2 { 2 } else { 1 }) };
        let Some([global, flat, local, local_returning]) = choices else {
            self.refuse("this atomic operation".into());
            return old;
        };
        let returns = self.uses[atomic].count > 0 || space == AddrSpace::LOCAL && local == local_returning;
        let result = if returns { old } else { Val::NONE };
        let opcode = match space {
            AddrSpace::LOCAL if returns => local_returning,
            AddrSpace::LOCAL => local,
            AddrSpace::GENERIC => flat,
            _ => global,
        };
        let data: Words = data.iter().map(|&word| self.word_in(Bank::Vector, word)).collect();
        let address = self.address(opcode, pointer, 0);
        let (second, third) =
            if space == AddrSpace::LOCAL { data.split_at(words) } else { (&data[..], &address.base[..]) };
        self.before_access(atomic);
        let inst = self.emit(opcode, &[&result], &[&address.index, second, third, &idle]);
        inst.mods.offset = address.offset;
        if idle != Val::NONE {
            inst.op = wavelift_mir::Op::Masked(opcode);
        }
        self.describe_access(atomic);
        self.after_access(atomic);
        old
    }
}
