//! Stack slots that are made at run time: those of a size that is not constant, and those in a loop.
//!
//! [`find_dynamic_slots`] runs once promotion has had its last chance. [`track_stack_top`] then lowers the slots for
//! a target without an instruction for them, as LLVM's `DYNAMIC_STACKALLOC` is lowered. LLVM keeps one stack pointer
//! for the wave, and gives every lane the greatest size. Here each lane has a top of its own, in an ordinary value,
//! which stays right however lanes diverge.

use wavelift_ir::{Access, AddrSpace, Block, Contents, Function, Inst, Op, Type};

use crate::rewrite::{Outcome, Rewriter, Term};

const POINTER: Type = Type::ptr(AddrSpace::PRIVATE);

/// Makes each slot outside the entry block a `DynamicAlloca`, and says whether `func` has any of those. If it has
/// none, nothing moves the top of the stack, and so saving and restoring it is removed.
pub fn find_dynamic_slots(func: &mut Function) -> bool {
    if !func.may_contain(Contents::STACK) {
        return false;
    }
    let mut has_dynamic_slots = false;
    let mut mentions_top = false;
    for block in func.blocks.keys() {
        for position in 0..func.blocks[block].insts.len() {
            let value = func.blocks[block].insts[position];
            match func[value].op {
                Op::Alloca if block == Block::ENTRY => {}
                Op::Alloca | Op::DynamicAlloca => {
                    func[value].op = Op::DynamicAlloca;
                    has_dynamic_slots = true;
                }
                Op::StackSave | Op::StackRestore => mentions_top = true,
                _ => {}
            }
        }
    }
    if mentions_top && !has_dynamic_slots {
        Rewriter::new(func).all_blocks(|term| match term.op() {
            Op::StackSave => term.emitter.int(POINTER, 0).into(),
            Op::StackRestore => Outcome::Drop,
            _ => Outcome::Keep,
        });
    }
    has_dynamic_slots
}

/// Replaces each `DynamicAlloca` by arithmetic on a stack slot, which promotion makes a value. Afterwards
/// the one `StackSave` comes first, and gives the
/// end of the function's frame. Each `StackRestore` says that the stack is in use up to its operand.
pub fn track_stack_top(func: &mut Function) {
    let access = |op| Inst::new(op, POINTER).with_imm(Access::aligned(4).to_imm());
    let mut variable = None;
    Rewriter::new(func).all_blocks(|term| {
        let emitter = term.emitter;
        let top = emitter.term(*variable.get_or_insert_with(|| {
            let top = emitter.emit(access(Op::Alloca), &[emitter.int(Type::I32, 4)]);
            emitter.store_part(access(Op::Store), top, 0, emitter.op(Op::StackSave, POINTER, &[]));
            top.value
        }));
        let read_top = || emitter.load_part(access(Op::Load), top, 0, POINTER);
        match term.op() {
            Op::StackSave => read_top().into(),
            Op::StackRestore => {
                emitter.store_part(access(Op::Store), top, 0, term.arg(0));
                Outcome::Drop
            }
            Op::DynamicAlloca => {
                let start = aligned_up(read_top(), term.inst().access().align());
                let end = start.offset(term.arg(0));
                emitter.store_part(access(Op::Store), top, 0, end);
                emitter.op(Op::StackRestore, Type::VOID, &[end]);
                start.into()
            }
            _ => Outcome::Keep,
        }
    });
}

fn aligned_up(pointer: Term, align: u64) -> Term {
    ((pointer.to_int() + (align - 1)) & !(align - 1)).int_to(pointer.ty)
}
