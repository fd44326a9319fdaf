//! Keeps vector arithmetic in pairs of elements, for targets that compute two at once. AMD calls this *packed math*.
//!
//! ```text
//! fadd <4 x half> a, b    =>    fadd <2 x half> a.0, b.0;  fadd <2 x half> a.1, b.1
//! ```
//!
//! A pair of 16-bit elements is a bit cast of the dword that holds them, so everything else still sees words. A pair of
//! `float`s is built from its elements.

use wavelift_ir::{Flags, Function, Inst, Op, Type, Value};

use super::VectorSupport;
use crate::rewrite::{Term, Terms};

/// Whether `term`, an operation on vectors, is done in pairs.
pub(super) fn is_done_in_pairs(term: Term, support: VectorSupport) -> bool {
    let element = term.ty.element();
    // One element at a time, mixed precision converts an operand for free.
    let converts = || term.args().iter().any(|arg| arg.op() == Op::FPExt);
    let is_supported =
        if element == Type::F32 { support.packed_floats && !converts() } else { support.packed_halves };
    is_supported && term.ty.lanes().is_multiple_of(2) && has_packed_form(term.op(), element)
}

fn has_packed_form(op: Op, element: Type) -> bool {
    use Op::*;
    match op {
        FAdd | FSub | FMul | Fma | FMulAdd | FNeg => matches!(element, Type::F16 | Type::F32),
        MinNum | MaxNum => element == Type::F16,
        Add | Sub | Mul | Shl | LShr | AShr | SMin | SMax | UMin | UMax | Abs => element == Type::I16,
        UAddSat | SAddSat | USubSat | SSubSat => element == Type::I16,
        _ => false,
    }
}

/// Whether `value` computes a pair, or makes one from legal values, or takes one apart.
pub(super) fn is_packed_math(func: &Function, value: Value) -> bool {
    let ty = func[value].ty;
    let is_pair = |ty: Type| ty.lanes() == 2 && matches!(ty.element(), Type::F16 | Type::I16 | Type::F32);
    let first = || func[func.arg(value, 0)].ty;
    match func[value].op {
        Op::Bitcast => is_pair(ty) && first() == Type::I32 || ty == Type::I32 && is_pair(first()),
        Op::BuildVector | Op::PerLane => is_pair(ty),
        Op::ExtractElement => ty == Type::F32 && is_pair(first()),
        op => is_pair(ty) && has_packed_form(op, ty.element()),
    }
}

/// Emits `inst` for each pair. Its operands and its result are dwords if the elements have 16 bits, or else elements.
pub(super) fn by_pairs<'e>(inst: Inst, operands: &[Terms<'e>]) -> Terms<'e> {
    let emitter = operands[0][0].emitter;
    let ty = inst.ty.element().vector(2);
    let op = if inst.op == Op::FMulAdd { Op::Fma } else { inst.op };
    let packed = Inst::new(op, ty).with_flags(inst.flags - (Flags::NSW | Flags::NUW | Flags::EXACT));
    let mut results = Terms::new();
    for index in 0..inst.ty.lanes() as usize / 2 {
        let pair = |parts: &Terms<'e>| match ty.element() {
            Type::F32 => emitter.op(Op::BuildVector, ty, &parts[2 * index..][..2]),
            _ => emitter.op(Op::Bitcast, ty, &[parts[index]]),
        };
        let result = emitter.emit(packed, &operands.iter().map(pair).collect::<Terms>());
        match ty.element() {
            Type::F32 => results.extend(emitter.untuple(result)),
            _ => results.push(result.bitcast(Type::I32)),
        }
    }
    results
}
