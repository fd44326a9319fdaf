//! Lowers the two intrinsics that mean something only once it is known which kernel they run in.
//!
//! Needs a kernel whose calls are inlined. Afterwards an early exit (`llvm.amdgcn.endpgm`) is
//! a return, and `llvm.amdgcn.lds.kernel.id` is a constant. The same walk finds whether the kernel writes MODE, and
//! if so has its floating-point operations [pinned](crate::float_mode).

use wavelift_ir::{Block, Contents, Function, Inst, Intrinsic, Op, Type};

use crate::edit::{Replacements, detach_unreachable, remove_pred};
use crate::float_mode::{pin_float_operations, writes_mode};

/// Replaces `Exit` and `LdsKernelId`.
pub fn lower_exits(kernel: &mut Function) {
    if !kernel.may_contain(Contents::KERNEL_CONTROL) {
        return;
    }
    let mut ids = Replacements::default();
    let mut has_exit = false;
    let mut changes_mode = false;
    for block in kernel.blocks.keys() {
        for position in 0..kernel.blocks[block].insts.len() {
            let value = kernel.blocks[block].insts[position];
            match kernel[value].op {
                Op::Intrinsic(Intrinsic::LdsKernelId) => {
                    let id = kernel.attributes.lds_kernel_id.unwrap_or(0);
                    ids.insert(value, kernel.constant(Type::I32, id.into()));
                }
                Op::Intrinsic(Intrinsic::Exit) => {
                    return_at(kernel, block, position);
                    has_exit = true;
                    break;
                }
                Op::Intrinsic(Intrinsic::SetRegister) => changes_mode |= writes_mode(kernel, value),
                _ => {}
            }
        }
    }
    if has_exit {
        detach_unreachable(kernel);
    }
    ids.apply(kernel);
    if changes_mode {
        pin_float_operations(kernel);
    }
}

/// Ends `block` with a return in place of its instruction number `position`.
fn return_at(kernel: &mut Function, block: Block, position: usize) {
    let loc = kernel[kernel.blocks[block].insts[position]].loc;
    kernel.blocks[block].insts.truncate(position);
    kernel.append(block, Inst::new(Op::Return, Type::VOID).at(loc), &[]);
    for succ in std::mem::take(&mut kernel.blocks[block].succs) {
        // A switch may name one successor twice.
        if kernel.blocks[succ].preds.contains(&block) {
            remove_pred(kernel, succ, block);
        }
    }
}
