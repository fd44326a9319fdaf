//! Removes what no side effect depends on. Marking from the effects also catches cycles of phis.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Effect, Function, Value};

/// How many operands of live instructions name each value. Having to run counts as one more.
pub(crate) type UseCounts = SecondaryMap<Value, u32>;

/// Leaves only the instructions that must run, and those that they need.
pub fn dead_code(func: &mut Function) {
    sweep(func);
}

/// Removes dead code and counts the uses of what is left.
pub(crate) fn sweep(func: &mut Function) -> UseCounts {
    let mut uses = UseCounts::new();
    uses.resize(func.value_count());

    let mut work = Vec::<Value>::new();
    for block in func.blocks.values() {
        work.extend(block.insts.iter().filter(|&&value| func[value].effect() == Effect::Writes));
    }
    work.iter().for_each(|&value| uses[value] = 1);
    while let Some(value) = work.pop() {
        for &arg in func.args(value) {
            uses[arg] += 1;
            if uses[arg] == 1 {
                work.push(arg);
            }
        }
    }
    for block in func.blocks.values_mut() {
        block.insts.retain(|&value| uses[value] > 0);
    }
    uses
}
