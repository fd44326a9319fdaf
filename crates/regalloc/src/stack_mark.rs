//! Keeps the wave's high-water mark of the stack, for a function with both calls and slots that are made at run time.
//!
//! Each lane has a top of its own, but a callee's frame must lie above those of all lanes, since it saves whole-wave
//! registers there. The mark therefore follows the wave's path, as a lane mask does, and is written out with those.

use wavelift_ir::{Block, Loc};
use wavelift_isa::Opcode;
use wavelift_mir::{Bank, Function, Op, Word};

/// Replaces each [`Op::StackMark`] by instructions on one register, which is defined again and again.
pub fn write_out(func: &mut Function) {
    if func.blocks.values().flat_map(|data| &data.insts).all(|inst| inst.op != Op::StackMark) {
        return;
    }
    let mut mark = None;
    for block in func.blocks.keys() {
        for inst in std::mem::take(&mut func.blocks[block].insts) {
            let (Op::StackMark, (&[Word::Reg(def)], &[top])) = (inst.op, func.operands(&inst)) else {
                func.blocks[block].insts.push(inst);
                continue;
            };
            let mark = Word::Reg(*mark.get_or_insert_with(|| func.new_reg(Bank::Scalar)));
            let raise = func.create(Op::Machine(Opcode::SMaxU32), &[&[mark]], &[&[mark], &[top]], inst.loc);
            let read = func.create_copy(def, mark, inst.loc);
            func.blocks[block].insts.extend([raise, read]);
        }
    }
    if let Some(mark) = mark {
        let start = func.create_copy(mark, Word::Const(0), Loc::NONE);
        func.blocks[Block::ENTRY].insert_after_inputs([start]);
    }
}
