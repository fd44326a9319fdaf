//! Clears the shared variables that are declared `zeroinitializer`. No hardware does that by itself.
//!
//! Needs a kernel whose calls are inlined, and keeps its types legal. At the kernel's start the work-items share
//! out the words of each such variable that it uses, and then meet at a barrier.

use wavelift_ir::{Access, AddrSpace, Block, Contents, Function, GlobalId, Inst, Intrinsic, Op, Type};

use crate::Globals;
use crate::rewrite::{Emitter, Outcome, Rewriter, instructions};

/// Emits a clearing loop for each such variable that `kernel` uses.
pub fn zero_lds(kernel: &mut Function, globals: &Globals) {
    if !kernel.may_contain(Contents::GLOBALS) {
        return;
    }
    let operands = instructions(kernel).flat_map(|value| kernel.args(value)).map(|&arg| &kernel[arg]);
    let named = operands.filter(|inst| inst.op == Op::GlobalAddr).map(|inst| GlobalId::from_u32(inst.imm));
    let mut used: Vec<_> = named.filter(|&id| globals[id].is_zeroed_lds()).collect();
    used.sort_unstable();
    used.dedup();
    if used.is_empty() {
        return;
    }

    // The loops split the entry block, and stack slots must stay in its first part.
    let mut entry = std::mem::take(&mut kernel.blocks[Block::ENTRY].insts);
    entry.sort_by_key(|&value| kernel[value].op != Op::Alloca);
    let first = entry.iter().copied().find(|&value| kernel[value].op != Op::Alloca);
    kernel.blocks[Block::ENTRY].insts = entry;

    Rewriter::new(kernel).all_blocks(|term| {
        if Some(term.value) == first {
            for &id in &used {
                clear(term.emitter, id, globals);
            }
            term.emitter.intrinsic(Intrinsic::Barrier, Type::VOID, &[]);
        }
        Outcome::Keep
    });
}

/// Emits the loop in which work-item `i` of `n` clears units `i`, `i + n`, `i + 2n` and so on of one variable.
fn clear(emitter: &Emitter, id: GlobalId, globals: &Globals) {
    let read = |intrinsic| emitter.intrinsic(intrinsic, Type::I32, &[]);
    let x = read(Intrinsic::WorkItemIdX);
    let y = read(Intrinsic::WorkItemIdY);
    let z = read(Intrinsic::WorkItemIdZ);
    let [width, height, depth] = Intrinsic::WORKGROUP_SIZES.map(read);

    let global = &globals[id];
    let unit = if (global.size | global.align).is_multiple_of(4) { Type::I32 } else { Type::I8 };
    let store = Inst::new(Op::Store, Type::VOID).with_imm(Access::aligned(unit.bytes().into()).to_imm());
    let variable = emitter.func_mut().global_addr(Type::ptr(AddrSpace::LOCAL), id);
    let start = ((z * height + y) * width + x) * unit.bytes();
    let stride = width * height * depth * unit.bytes();
    emitter.if_then(start.below(global.size), || {
        emitter.do_while([start], |[offset]| {
            emitter.emit(store, &[emitter.term(variable).offset(offset), emitter.int(unit, 0)]);
            let next = offset + stride;
            ([next], next.below(global.size))
        });
    });
}
