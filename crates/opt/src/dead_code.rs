//! Removes what no side effect depends on. Marking from the effects also catches cycles of phis.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Effect, Function, Value};

/// How many operands of live instructions name each value.
pub(crate) type UseCounts = SecondaryMap<Value, u32>;

/// Leaves only the instructions that must run, and those that they need.
pub fn dead_code(func: &mut Function) {
    sweep(func);
}

/// Removes dead code and counts the uses of what is left.
pub(crate) fn sweep(func: &mut Function) -> UseCounts {
    let mut uses = UseCounts::new();
    uses.resize(func.value_count());
    let must_run = |func: &Function, value: Value| func[value].effect() == Effect::Writes;
    let listed = func.blocks.values().flat_map(|block| &block.insts);
    let mut work: Vec<_> = listed.copied().filter(|&value| must_run(func, value)).collect();
    while let Some(value) = work.pop() {
        for &arg in func.args(value) {
            uses[arg] += 1;
            if uses[arg] == 1 && !must_run(func, arg) {
                work.push(arg);
            }
        }
    }
    for block in func.blocks.keys() {
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        insts.retain(|&value| uses[value] > 0 || must_run(func, value));
        func.blocks[block].insts = insts;
    }
    uses
}
