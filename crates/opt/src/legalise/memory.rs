//! Lowers the memory operations that no target has.
//!
//! `memcpy`, `memmove` and `memset` become loads and stores, in a loop if they are long, as in LLVM's
//! `LowerMemIntrinsics`. An atomic on a vector, or on less than 32 bits, becomes one on a whole word.

use wavelift_ir::{Access, AddrSpace, AtomicOp, Function, Inst, Objective, Op, Type};

use crate::expand::atomics;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// A copy or fill of up to this many bytes is done without a loop.
const UNROLL_LIMIT: u128 = 256;
/// The same, in a function that should be small.
const SMALL_UNROLL_LIMIT: u128 = 64;
/// The bytes that each iteration of a loop handles.
const STRIDE: u32 = 16;

pub(super) fn lower(func: &mut Function) {
    Rewriter::new(func).all_blocks(|term| match term.op() {
        Op::MemCopy | Op::MemMove | Op::MemSet => {
            transfer(term);
            Outcome::Drop
        }
        Op::Load | Op::Store if !term.inst().access().is_atomic() => Outcome::Keep,
        Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg => atomic(term),
        _ => Outcome::Keep,
    });
}

fn atomic(term: Term) -> Outcome {
    let inst = term.inst();
    let ty = if inst.op == Op::Store { term.arg(1).ty } else { term.ty };
    let emitter = term.emitter;
    let bits = Type::int(ty.bits());
    match inst.op {
        Op::Load if ty.is_vector() => emitter.load_part(inst, term.arg(0), 0, bits).bitcast(ty).into(),
        Op::Store if ty.is_vector() => {
            emitter.store_part(inst, term.arg(0), 0, term.arg(1).bitcast(bits));
            Outcome::Drop
        }
        Op::AtomicRmw(AtomicOp::FAdd) if ty == Type::F16.vector(2) => add_packed(term, AtomicOp::FAddHalves),
        Op::AtomicRmw(AtomicOp::FAdd) if ty == Type::BF16.vector(2) => {
            add_packed(term, AtomicOp::FAddBfloats)
        }
        Op::AtomicRmw(op) if ty.bits() < 32 || ty.is_vector() => atomics::update_in_loop(term, op).into(),
        Op::CmpXchg if ty.bits() < 32 => atomics::narrow_compare_and_swap(term).into(),
        _ => Outcome::Keep,
    }
}

/// Keeps the pair in one word, since some targets add both at once.
fn add_packed(term: Term, op: AtomicOp) -> Outcome {
    let mut inst = term.inst();
    inst.op = Op::AtomicRmw(op);
    inst.ty = Type::I32;
    term.emitter.emit(inst, &[term.arg(0), term.arg(1).bitcast(Type::I32)]).bitcast(term.ty).into()
}

/// Lowers a copy or a fill: whole strides in a loop, and then the rest.
fn transfer(term: Term) {
    let emitter = term.emitter;
    let mut inst = term.inst();
    let target = term.arg(0);
    let source = term.arg(1);
    let length = term.arg(2);
    let wants_speed = emitter.func().attributes.objective == Objective::Speed;
    let limit = if wants_speed { UNROLL_LIMIT } else { SMALL_UNROLL_LIMIT };
    if let Some(bytes) = length.as_const().filter(|&bytes| bytes <= limit) {
        return transfer_run(inst, target, source, bytes as u32);
    }
    // A `memmove` to a higher address starts at the end, so that it reads each byte before overwriting it.
    let backwards = if inst.op == Op::MemMove { Some(generic(source).below(generic(target))) } else { None };
    let align = if backwards.is_some() { 1 } else { inst.access().align().min(STRIDE.into()) };
    inst.imm = Access::aligned(align).to_imm();

    let small = length.width() <= 32 || length.as_const().is_some_and(|bytes| bytes <= u32::MAX.into());
    let length = length.resize(if small { Type::I32 } else { Type::I64 });
    let step = |inst: Inst, done: Term, bytes: u32| {
        let offset = match backwards {
            Some(backwards) => backwards.select(length - done - bytes, done),
            None => done,
        };
        let at = |pointer| Term::offset(pointer, offset.resize(Type::int(Term::width(pointer))));
        transfer_run(inst, at(target), if inst.op == Op::MemSet { source } else { at(source) }, bytes);
    };
    let in_loop = |inst: Inst, start: Term, end: Term, bytes: u32| {
        emitter.if_then(start.below(end), || {
            emitter.do_while([start], |[done]| {
                step(inst, done, bytes);
                let next = done + bytes;
                ([next], next.below(end))
            });
        });
    };
    let strides_end = length & -(STRIDE as i32);
    in_loop(inst, length.like(0), strides_end, STRIDE);
    match length.as_const() {
        Some(bytes) => step(inst, strides_end, bytes as u32 % STRIDE),
        None => in_loop(inst.with_imm(Access::aligned(1).to_imm()), strides_end, length, 1),
    }
}

fn generic(pointer: Term) -> Term {
    pointer.cast(Op::AddrSpaceCast, Type::ptr(AddrSpace::GENERIC))
}

/// Copies or fills so many bytes without a loop. It reads everything before it writes, so the two sides may overlap.
fn transfer_run(inst: Inst, target: Term, source: Term, bytes: u32) {
    let words = if inst.op == Op::MemSet {
        Terms::from_elem(source.resize(Type::I32) * 0x0101_0101, bytes.div_ceil(4) as usize)
    } else {
        target.emitter.load_dwords(inst, source, bytes)
    };
    target.emitter.store_dwords(inst, target, bytes, &words);
}
