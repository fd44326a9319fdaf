//! Atomic expansion, like LLVM's `atomic-expand`: what the hardware lacks, or gets wrong on some memory that the
//! pointer may reach, becomes a compare-and-swap loop.

use wavelift_ir::{
    Access, AddrSpace, AtomicOp, Function, Inst, Intrinsic, Op, Ordering, Promises, Scope, Type,
};

use crate::rewrite::{Term, instructions};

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
        /// `fadd` of two `half`s.
        const ADD_HALVES = 1 << 4;
        /// `fadd` of two `bfloat`s.
        const ADD_BFLOATS = 1 << 5;
    }
}

/// Which atomics work on fine-grained memory of the host or of another device. PCIe carries only addition, exchange
/// and compare-and-swap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RemoteAtomics {
    /// The target reaches no such memory.
    #[default]
    Unreachable,
    /// Those three alone.
    PcieOnly,
    /// Those three at system scope, and all of them below it.
    AllBelowSystemScope,
}

/// The atomics that a target has beside the integer ones, and their limits. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AtomicSupport {
    /// Those of local memory.
    pub local: FloatAtomics,
    /// Those of global memory.
    pub global: FloatAtomics,
    /// Those that take a generic pointer.
    pub generic: FloatAtomics,
    /// Outside local memory, whether they can give the old value.
    pub floats_return: bool,
    /// Outside local memory, whether `ADD_F32` keeps denormals.
    pub keeps_denormals: bool,
    /// Which work on remote memory.
    pub remote: RemoteAtomics,
}

/// The expansion of one kernel's atomics.
pub(super) struct Expander {
    support: AtomicSupport,
    flushes_f32: bool,
    /// Without a stack slot, no generic pointer leads to the stack.
    has_stack: bool,
    /// For each value, whether it is an operand. Empty unless the choice depends on it.
    is_used: Vec<bool>,
}

impl Expander {
    pub fn new(func: &Function, support: AtomicSupport) -> Self {
        let mut is_used = Vec::new();
        if !support.floats_return && !support.global.is_empty() {
            is_used.resize(func.value_count(), false);
            for arg in instructions(func).flat_map(|value| func.args(value)) {
                is_used[arg.as_u32() as usize] = true;
            }
        }
        Self { support, flushes_f32: func.attributes.flush_f32, has_stack: may_use_stack(func), is_used }
    }

    /// Expands a 32- or 64-bit read-modify-write or compare-and-swap, if the target lacks it.
    pub fn lower<'e>(&self, term: Term<'e>) -> Option<Term<'e>> {
        if term.arg(0).ty.space() == Some(AddrSpace::PRIVATE) {
            return Some(without_atomicity(term, term.arg(0)));
        }
        // A 64-bit flat atomic does nothing on the stack.
        if self.has_stack && term.ty.bits() == 64 && may_be_private(term.inst(), term.arg(0).ty) {
            return Some(unless_private(term, || self.off_the_stack(term)));
        }
        self.off_the_stack(term)
    }

    /// Expands an atomic on memory that other work-items can reach, if the target lacks it.
    fn off_the_stack<'e>(&self, term: Term<'e>) -> Option<Term<'e>> {
        use AtomicOp::*;
        let Op::AtomicRmw(op) = term.op() else { return None };
        if self.has(op, term) {
            return None;
        }
        // Optimisers write an atomic that changes nothing as `or 0`. An addition does that too, and PCIe has it.
        if matches!(op, Sub | Or | Xor) && term.arg(1).as_const() == Some(0) {
            let mut addition = term.inst();
            addition.op = Op::AtomicRmw(Add);
            return Some(term.emitter.emit(addition, &term.args()));
        }
        Some(update_in_loop(term, op))
    }

    /// Whether one instruction does `term` right, on all memory that it may reach.
    fn has(&self, op: AtomicOp, term: Term) -> bool {
        use AtomicOp::*;
        let access = term.inst().access();
        let space = term.arg(0).ty.space();
        let needed = match (op, term.ty) {
            (Xchg | Add, _) => return true,
            (Sub | And | Or | Xor | SMax | SMin | UMax | UMin | UIncWrap | UDecWrap, _) => {
                return space == Some(AddrSpace::LOCAL) || self.integers_reach(access);
            }
            (FAdd, Type::F32) => FloatAtomics::ADD_F32,
            (FAdd, Type::F64) => FloatAtomics::ADD_F64,
            (FMin | FMax, Type::F32) => FloatAtomics::MIN_MAX_F32,
            (FMin | FMax, Type::F64) => FloatAtomics::MIN_MAX_F64,
            (FAddHalves, _) => FloatAtomics::ADD_HALVES,
            (FAddBfloats, _) => FloatAtomics::ADD_BFLOATS,
            _ => return false,
        };
        let available = match space {
            Some(AddrSpace::LOCAL) => return self.support.local.contains(needed),
            Some(AddrSpace::GENERIC) => self.support.generic,
            _ => self.support.global,
        };
        let may_flush = self.flushes_f32 || access.promises.contains(Promises::IGNORES_DENORMALS);
        let denormals_suit = needed != FloatAtomics::ADD_F32 || self.support.keeps_denormals || may_flush;
        let result_suits =
            self.support.floats_return || self.is_used.get(term.value.as_u32() as usize) == Some(&false);
        available.contains(needed) && self.floats_reach(access) && denormals_suit && result_suits
    }

    /// Whether the integer atomics that PCIe lacks work on the memory of `access`.
    fn integers_reach(&self, access: Access) -> bool {
        access.promises.contains(Promises::ON_DEVICE) || self.floats_reach(access)
    }

    /// Whether floating-point atomics work on that memory. Older processors fail even on their own fine-grained memory.
    fn floats_reach(&self, Access { scope, promises, .. }: Access) -> bool {
        promises.contains(Promises::COARSE_GRAINED)
            || match self.support.remote {
                RemoteAtomics::Unreachable => true,
                RemoteAtomics::PcieOnly => false,
                RemoteAtomics::AllBelowSystemScope => {
                    scope < Scope::System || promises.contains(Promises::ON_DEVICE)
                }
            }
    }
}

/// Whether the atomic `inst`, whose address is a `pointer`, may turn out to be on the stack.
pub(super) fn may_be_private(inst: Inst, pointer: Type) -> bool {
    pointer.space() == Some(AddrSpace::GENERIC) && !inst.access().promises.contains(Promises::NOT_PRIVATE)
}

/// Tests at run time whether the address of the atomic `term` is on the stack. If it is not, what `expansion`
/// gives runs, or else the atomic itself.
pub(super) fn unless_private<'e>(term: Term<'e>, expansion: impl FnOnce() -> Option<Term<'e>>) -> Term<'e> {
    let emitter = term.emitter;
    let address = term.arg(0);
    let [old] = emitter.if_else(
        emitter.intrinsic(Intrinsic::IsPrivate, Type::I1, &[address]),
        || [without_atomicity(term, address.cast(Op::AddrSpaceCast, Type::ptr(AddrSpace::PRIVATE)))],
        || [expansion().unwrap_or_else(|| emitter.emit(term.inst(), &term.args()))],
    );
    old
}

/// The atomic `term` as a load and a store at `address`, which no other work-item can see.
pub(super) fn without_atomicity<'e>(term: Term<'e>, address: Term<'e>) -> Term<'e> {
    let emitter = term.emitter;
    let inst = term.inst();
    let plain = inst.with_imm(Access::aligned(inst.access().align()).to_imm());
    let old = emitter.load_part(plain, address, 0, term.ty);
    let new = match inst.op {
        Op::AtomicRmw(op) => updated(op, old, term.arg(1)),
        _ => old.equals(term.arg(1)).select(term.arg(2), old),
    };
    emitter.store_part(plain, address, 0, new);
    old
}

/// The sums of the two `element`s in each word.
fn add_pairs<'e>(first: Term<'e>, second: Term<'e>, element: Type) -> Term<'e> {
    let add_at = |shift: i32| {
        let a = (first >> shift).dword_to(element);
        let b = (second >> shift).dword_to(element);
        (a + b).to_dword()
    };
    let low = add_at(0);
    let high = add_at(16);
    low | (high << 16)
}

/// What `op` leaves in memory.
fn updated<'e>(op: AtomicOp, old: Term<'e>, operand: Term<'e>) -> Term<'e> {
    use AtomicOp::*;
    let quiet = |number: Term<'e>| number.unary(Op::Canonicalize);
    let plain = match op {
        Xchg => return operand,
        Add | FAdd => return old + operand,
        Sub | FSub => return old - operand,
        Nand => return !(old & operand),
        UIncWrap => return old.below(operand).select(old + 1, 0),
        UDecWrap => return (old.equals(0) | old.above(operand)).select(operand, old - 1),
        USubCond => return old.below(operand).select(old, old - operand),
        FAddHalves => return add_pairs(old, operand, Type::F16),
        FAddBfloats => return add_pairs(old, operand, Type::BF16),
        FMaximumNum => return quiet(old).binary(Op::MaxNum, quiet(operand)),
        FMinimumNum => return quiet(old).binary(Op::MinNum, quiet(operand)),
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
        let inst = term.inst();
        let mut address = term.arg(0);
        let ty = Type::int(term.ty.bits().max(32));
        let mut shift = term.emitter.int(ty, 0);
        if term.ty.bits() < 32 && inst.access().align() < 4 {
            let byte = address.to_int() & 3;
            address = address.offset(-byte);
            shift = byte.resize(ty) << 3;
        }
        let align_log2 =
            if term.ty.bits() < 32 { ty.bytes().ilog2() as u8 } else { inst.access().align_log2 };
        let access = Access { align_log2, ..inst.access() };
        let swap = Inst::new(Op::CmpXchg, ty).with_flags(inst.flags).with_imm(access.to_imm());
        Self { address, swap, ty: term.ty, shift }
    }

    fn load(&self) -> Term<'e> {
        let access = Access { ordering: Ordering::Monotonic, ..self.swap.access() };
        let load = Inst::new(Op::Load, self.swap.ty).with_imm(access.to_imm());
        self.address.emitter.emit(load, &[self.address])
    }

    fn compare_and_swap(&self, expected: Term<'e>, new: Term<'e>) -> Term<'e> {
        self.address.emitter.emit(self.swap, &[self.address, expected, new])
    }

    /// The value, extracted from `word`.
    fn value_in(&self, word: Term<'e>) -> Term<'e> {
        (word >> self.shift).resize(Type::int(self.ty.bits())).bitcast(self.ty)
    }

    /// `word` with the bits of the value cleared.
    fn neighbours_in(&self, word: Term<'e>) -> Term<'e> {
        if self.ty.bits() == word.width() {
            word.like(0)
        } else {
            word & !(word.like((1u32 << self.ty.bits()) - 1) << self.shift)
        }
    }

    /// `value` at its position in an otherwise zero word.
    fn placed(&self, value: Term<'e>) -> Term<'e> {
        value.bitcast(Type::int(self.ty.bits())).resize(self.swap.ty) << self.shift
    }
}

/// The read-modify-write `term` as a compare-and-swap loop. Bits are compared, so a NaN does not keep it going.
pub(crate) fn update_in_loop(term: Term, op: AtomicOp) -> Term {
    let word = Word::around(term);
    let [old] = term.emitter.do_while([word.load()], |[expected]| {
        let new = updated(op, word.value_in(expected), term.arg(1));
        let found = word.compare_and_swap(expected, word.neighbours_in(expected) | word.placed(new));
        ([found], found.differs(expected))
    });
    word.value_in(old)
}

/// A compare-and-swap of part of a word, which is tried again only if the other part changed.
pub(crate) fn narrow_compare_and_swap(term: Term) -> Term {
    let word = Word::around(term);
    let expected = word.placed(term.arg(1));
    let new = word.placed(term.arg(2));
    let [old] = term.emitter.do_while([word.load()], |[before]| {
        let neighbours = word.neighbours_in(before);
        let found = word.compare_and_swap(neighbours | expected, neighbours | new);
        ([found], word.neighbours_in(found).differs(neighbours))
    });
    word.value_in(old)
}

/// Whether a generic pointer in `func` can lead to the stack.
fn may_use_stack(func: &Function) -> bool {
    let makes_slot = |value| matches!(func[value].op, Op::Alloca | Op::StackSave);
    func.attributes.is_subroutine || crate::rewrite::instructions(func).any(makes_slot)
}
