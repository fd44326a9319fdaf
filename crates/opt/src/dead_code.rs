//! Removes what no side effect depends on. Marking from the effects also catches cycles of phis.

use cranelift_entity::EntityRef;
use wavelift_ir::{Effect, Function, Value};

/// How many operands of live instructions name each value. Having to run counts as one more.
pub(crate) type UseCounts = Vec<u32>;

/// The count of an instruction that had no use yet when the walk passed it.
const PASSED_OVER: u32 = u32::MAX;

/// Leaves only the instructions that must run, and those that they need.
pub fn dead_code(func: &mut Function) {
    sweep(func);
}

/// Removes dead code and counts the uses of what is left. Going backwards meets most users first.
pub(crate) fn sweep(func: &mut Function) -> UseCounts {
    let mut uses = vec![0; func.value_count()];
    let mut doubtful = Vec::new();
    let mut revived = Vec::new();
    for (block, data) in func.blocks.iter().rev() {
        let mut has_doubts = false;
        for &value in data.insts.iter().rev() {
            let count = &mut uses[value.index()];
            *count += u32::from(func[value].effect() == Effect::Writes);
            if *count == 0 {
                *count = PASSED_OVER;
                has_doubts = true;
            } else {
                count_operands(func, value, &mut uses, &mut revived);
            }
        }
        doubtful.extend(has_doubts.then_some(block));
    }
    while let Some(value) = revived.pop() {
        count_operands(func, value, &mut uses, &mut revived);
    }
    for block in doubtful {
        func.blocks[block].insts.retain(|value| {
            let count = &mut uses[value.index()];
            *count = if *count == PASSED_OVER { 0 } else { *count };
            *count > 0
        });
    }
    uses
}

#[inline(always)]
fn count_operands(func: &Function, user: Value, uses: &mut [u32], revived: &mut Vec<Value>) {
    for &arg in func.args(user) {
        let count = &mut uses[arg.index()];
        if *count == PASSED_OVER {
            *count = 0;
            revived.push(arg);
        }
        *count += 1;
    }
}
