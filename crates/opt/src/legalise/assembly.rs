//! Packs the operands of inline assembly, as [`InlineAsm`](wavelift_ir::InlineAsm) describes. The other stages then
//! see only scalars that fit a register, and tuples of words.

use wavelift_ir::{Function, Module, Op, Type};

use super::check::is_register;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

pub(super) fn pack(module: &Module, func: &mut Function) {
    if !module.assembly.is_empty() {
        Rewriter::new(func).all_blocks(|term| visit(module, term));
    }
}

fn visit(module: &Module, term: Term) -> Outcome {
    let emitter = term.emitter;
    let mut inst = term.inst();
    let Op::InlineAsm(_) = inst.op else { return Outcome::Keep };
    let inputs: Terms = term.args().into_iter().map(|input| packed(module, input)).collect();
    let asm = &module.assembly[inst.imm as usize];
    if is_register(term.ty) || term.ty == asm.packed_result() {
        return emitter.emit(inst, &inputs).into();
    }
    inst.ty = asm.packed_result();
    let words = emitter.untuple(emitter.emit(inst, &inputs));
    emitter.value_of(module, term.ty, &words).into()
}

fn packed<'e>(module: &Module, input: Term<'e>) -> Term<'e> {
    match input.ty {
        ty if ty == Type::I1 || is_register(ty) => input,
        // An immediate keeps its sign.
        ty if ty.is_int() && !ty.is_vector() && ty.bits() < 32 => input.resize_signed(Type::I32),
        _ => input.emitter.tuple(&input.to_words(module)),
    }
}
