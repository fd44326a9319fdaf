//! Makes a loop's exit test compare the counter's next value, as LLVM's loop strength reduction does.
//!
//! ```text
//! next = i + 1;  br (i != n)    =>    next = i + 1;  br (next != n + 1)
//! ```
//!
//! The test comes last in the loop. If it reads `i`, both values are live there, and the back edge needs a copy and a
//! block of its own. Equality is unchanged by adding to both sides, even if they wrap.

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Loop;
use wavelift_ir::{Block, Flags, Inst, IntPred, Op, Type, Value};

use super::Placer;
use crate::edit;
use crate::loops::{InductionVariable, entry_and_latch};

impl Placer<'_> {
    /// Rewrites the test at the latch of loop `id`, if it is of that form.
    pub(super) fn test_next_value(&mut self, id: Loop) -> Option<()> {
        let (preheader, latch) = entry_and_latch(self.func, self.cfg, id)?;
        let branch = self.func.terminator(latch);
        let &test = self.func.args(branch).first().filter(|_| self.func[branch].op == Op::Branch)?;
        let (Op::ICmp(IntPred::Eq | IntPred::Ne), &[phi, bound]) = (self.func[test].op, self.func.args(test))
        else {
            return None;
        };
        let is_counter = self.func[phi].op == Op::Phi
            && self.func[phi].ty == Type::I32
            && self.def_blocks[phi] == self.cfg.loops[id].header.into();
        let varies = self.def_blocks[bound].expand().is_some_and(|block| self.cfg.contains(id, block));
        if !is_counter || varies || self.uses[test.index()] != 1 || self.def_blocks[test] != latch.into() {
            return None;
        }
        let counter = InductionVariable::of(self.func, self.cfg, id, phi)?;
        if self.func[counter.next].op != Op::Add {
            return None;
        }
        // The sum of the last trip was unused, and may wrap.
        self.func[counter.next].flags.remove(Flags::NSW | Flags::NUW);
        let next_bound = self.sum_in(preheader, bound, counter.step);
        self.func.set_args(test, &[counter.next, next_bound]);
        self.uses[counter.next.index()] += 1;
        self.func.blocks[latch].insts.retain(|&value| value != test);
        edit::insert_before_terminator(self.func, latch, test);
        Some(())
    }

    /// `value + step`, computed at the end of `block`.
    fn sum_in(&mut self, block: Block, value: Value, step: i64) -> Value {
        let sum = match self.func.as_signed(value) {
            Some(number) => self.func.int(Type::I32, number + step),
            None => {
                let step = self.func.int(Type::I32, step);
                let sum =
                    self.func.create(Inst::new(Op::Add, Type::I32).at(self.func[value].loc), &[value, step]);
                edit::insert_before_terminator(self.func, block, sum);
                self.def_blocks[sum] = block.into();
                sum
            }
        };
        self.uses.resize(self.func.value_count(), 1);
        sum
    }
}
