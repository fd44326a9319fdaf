//! Allows floating-point contraction throughout a module, as LLVM's `-fp-contract=fast` does.
//!
//! This only sets flags. Instruction selection forms the fused multiply-adds.

use wavelift_ir::{Flags, Module, Op};

/// Gives the flag `contract` to every floating-point sum, difference and product.
pub fn allow_contraction(module: &mut Module) {
    for func in module.functions.values_mut() {
        for block in func.blocks.keys() {
            for position in 0..func.blocks[block].insts.len() {
                let value = func.blocks[block].insts[position];
                if matches!(func[value].op, Op::FAdd | Op::FSub | Op::FMul) {
                    func[value].flags |= Flags::CONTRACT;
                }
            }
        }
    }
}
