//! Atomic operations that the hardware lacks, as compare-and-swap loops.

use wavelift_ir::{Access, AddrSpace, AtomicOp, Flags, Inst, Op, Ordering, Scope, Type};

use crate::rewrite::Term;

bitflags::bitflags! {
    /// The floating-point atomics that some memory has.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FloatAtomics: u8 {
        /// `fadd` of a `float`.
        const ADD_F32 = 1;
        /// `fadd` of a `double`.
        const ADD_F64 = 1 << 1;
        /// `fmin` and `fmax` of a `float`.
        const MIN_MAX_F32 = 1 << 2;
        /// `fmin` and `fmax` of a `double`.
        const MIN_MAX_F64 = 1 << 3;
    }
}

/// The atomics that a target has beside the integer ones. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AtomicSupport {
    /// Those of local memory.
    pub local: FloatAtomics,
    /// Those of global memory.
    pub global: FloatAtomics,
    /// Those that take a generic pointer.
    pub generic: FloatAtomics,
    /// Whether they also work on fine-grained host memory, at a scope short of the system.
    pub on_fine_grained_memory: bool,
}

impl AtomicSupport {
    fn has(self, op: AtomicOp, inst: Inst, space: AddrSpace) -> bool {
        use AtomicOp::*;
        let needed = match (op, inst.ty) {
            (Xchg | Add | Sub | And | Or | Xor | SMax | SMin | UMax | UMin | UIncWrap | UDecWrap, _) => {
                return true;
            }
            (FAdd, Type::F32) => FloatAtomics::ADD_F32,
            (FAdd, Type::F64) => FloatAtomics::ADD_F64,
            (FMin | FMax, Type::F32) => FloatAtomics::MIN_MAX_F32,
            (FMin | FMax, Type::F64) => FloatAtomics::MIN_MAX_F64,
            _ => return false,
        };
        let is_safe = inst.flags.contains(Flags::COARSE_GRAINED)
            || self.on_fine_grained_memory && inst.access().scope < Scope::System;
        match space {
            AddrSpace::LOCAL => self.local.contains(needed),
            AddrSpace::GENERIC => is_safe && self.generic.contains(needed),
            _ => is_safe && self.global.contains(needed),
        }
    }
}

/// Expands a 32- or 64-bit read-modify-write or compare-and-swap, if the target lacks it.
pub(super) fn lower(term: Term, support: AtomicSupport) -> Option<Term> {
    let (emitter, inst, address) = (term.emitter, term.inst(), term.arg(0));
    let space = address.ty.space()?;
    if space == AddrSpace::PRIVATE {
        // No other work-item can see it.
        let plain = inst.with_imm(Access::aligned(inst.access().align()).to_imm());
        let old = emitter.load_part(plain, address, 0, term.ty);
        let new = match inst.op {
            Op::AtomicRmw(op) => updated(op, old, term.arg(1)),
            _ => old.equals(term.arg(1)).select(term.arg(2), old),
        };
        emitter.store_part(plain, address, 0, new);
        return Some(old);
    }
    match inst.op {
        Op::AtomicRmw(op) if !support.has(op, inst, space) => Some(update_in_loop(term, op)),
        _ => None,
    }
}

/// What `op` leaves in memory.
fn updated<'e>(op: AtomicOp, old: Term<'e>, operand: Term<'e>) -> Term<'e> {
    use AtomicOp::*;
    let plain = match op {
        Xchg => return operand,
        Add | FAdd => return old + operand,
        Sub | FSub => return old - operand,
        Nand => return !(old & operand),
        UIncWrap => return old.below(operand).select(old + 1, 0),
        UDecWrap => return (old.equals(0) | old.above(operand)).select(operand, old - 1),
        USubCond => return old.below(operand).select(old, old - operand),
        And => Op::And,
        Or => Op::Or,
        Xor => Op::Xor,
        SMax => Op::SMax,
        SMin => Op::SMin,
        UMax => Op::UMax,
        UMin => Op::UMin,
        FMax => Op::MaxNum,
        FMin => Op::MinNum,
        FMaximum => Op::Maximum,
        FMinimum => Op::Minimum,
        USubSat => Op::USubSat,
    };
    old.binary(plain, operand)
}

/// The aligned word that holds the value of an atomic operation, and perhaps its neighbours.
struct Word<'e> {
    address: Term<'e>,
    /// The compare-and-swap of the whole word.
    swap: Inst,
    /// The type of the value, and the bit at which it starts.
    ty: Type,
    shift: Term<'e>,
}

impl<'e> Word<'e> {
    fn around(term: Term<'e>) -> Self {
        let (inst, mut address) = (term.inst(), term.arg(0));
        let ty = Type::int(term.ty.bits().max(32));
        let mut shift = term.emitter.int(ty, 0);
        if term.ty.bits() < 32 && inst.access().align() < 4 {
            let byte = address.to_int() & 3;
            (address, shift) = (address.offset(-byte), byte.resize(ty) << 3);
        }
        let align_log2 =
            if term.ty.bits() < 32 { ty.bytes().ilog2() as u8 } else { inst.access().align_log2 };
        let access = Access { align_log2, ..inst.access() };
        let swap = Inst::new(Op::CmpXchg, ty).with_flags(inst.flags).with_imm(access.to_imm());
        Self { address, swap, ty: term.ty, shift }
    }

    fn load(&self) -> Term<'e> {
        let access = Access { ordering: Ordering::Monotonic, ..self.swap.access() };
        self.address
            .emitter
            .emit(Inst::new(Op::Load, self.swap.ty).with_imm(access.to_imm()), &[self.address])
    }

    fn compare_and_swap(&self, expected: Term<'e>, new: Term<'e>) -> Term<'e> {
        self.address.emitter.emit(self.swap, &[self.address, expected, new])
    }

    fn value_in(&self, word: Term<'e>) -> Term<'e> {
        (word >> self.shift).resize(Type::int(self.ty.bits())).bitcast(self.ty)
    }

    fn neighbours_in(&self, word: Term<'e>) -> Term<'e> {
        if self.ty.bits() == word.width() {
            word.like(0)
        } else {
            word & !(word.like((1u32 << self.ty.bits()) - 1) << self.shift)
        }
    }

    fn placed(&self, value: Term<'e>) -> Term<'e> {
        value.bitcast(Type::int(self.ty.bits())).resize(self.swap.ty) << self.shift
    }
}

/// The read-modify-write `term` as a loop. Bits are compared, so a NaN does not keep it going.
pub(crate) fn update_in_loop(term: Term, op: AtomicOp) -> Term {
    let word = Word::around(term);
    let [old] = term.emitter.repeat([word.load()], |[expected]| {
        let new = updated(op, word.value_in(expected), term.arg(1));
        let found = word.compare_and_swap(expected, word.neighbours_in(expected) | word.placed(new));
        ([found], found.differs(expected))
    });
    word.value_in(old)
}

/// A compare-and-swap of part of a word, which is tried again only if the other part changed.
pub(crate) fn narrow_compare_and_swap(term: Term) -> Term {
    let word = Word::around(term);
    let (expected, new) = (word.placed(term.arg(1)), word.placed(term.arg(2)));
    let [old] = term.emitter.repeat([word.load()], |[before]| {
        let neighbours = word.neighbours_in(before);
        let found = word.compare_and_swap(neighbours | expected, neighbours | new);
        ([found], word.neighbours_in(found).differs(neighbours))
    });
    word.value_in(old)
}
