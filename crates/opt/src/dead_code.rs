//! Dead code elimination (DCE), by mark and sweep. LLVM's counterpart is `adce`, but here every branch stays.
//!
//! Takes any function. Instructions with side effects are live, and so are the operands of live instructions;
//! the rest are removed, dead cycles of phis included. A backward walk meets most users before their operands.
//! An operand whose user it meets too late, as across a back edge, is marked from a worklist afterwards.

use cranelift_entity::EntityRef;
use wavelift_ir::{Effect, Function, Value};

/// How many operands of live instructions name each value.
pub(crate) type UseCounts = Vec<u32>;

/// The count of an instruction that had no use yet when the walk passed it.
const PRESUMED_DEAD: u32 = u32::MAX;

/// Leaves only the instructions that must run, and those that they need.
pub fn dead_code(func: &mut Function) {
    sweep(func);
}

/// Removes dead code, and counts the uses of what is left.
pub(crate) fn sweep(func: &mut Function) -> UseCounts {
    let mut uses = vec![0; func.value_count()];
    let mut blocks_to_sweep = Vec::new();
    let mut worklist = Vec::new();
    for (block, data) in func.blocks.iter().rev() {
        let mut may_have_dead_code = false;
        for &value in data.insts.iter().rev() {
            let count = &mut uses[value.index()];
            if *count == 0 && func[value].effect() != Effect::Writes {
                *count = PRESUMED_DEAD;
                may_have_dead_code = true;
            } else {
                count_operands(func, value, &mut uses, &mut worklist);
            }
        }
        if may_have_dead_code {
            blocks_to_sweep.push(block);
        }
    }
    while let Some(value) = worklist.pop() {
        count_operands(func, value, &mut uses, &mut worklist);
    }
    for block in blocks_to_sweep {
        func.blocks[block].insts.retain(|value| {
            let count = &mut uses[value.index()];
            let is_dead = *count == PRESUMED_DEAD;
            if is_dead {
                *count = 0;
            }
            !is_dead
        });
    }
    uses
}

/// Counts a use of each operand of the live instruction `user`. Those presumed dead go on the worklist.
#[inline(always)]
fn count_operands(func: &Function, user: Value, uses: &mut [u32], worklist: &mut Vec<Value>) {
    for &arg in func.args(user) {
        let count = &mut uses[arg.index()];
        if *count == PRESUMED_DEAD {
            *count = 0;
            worklist.push(arg);
        }
        *count += 1;
    }
}
