//! The builder's methods for control flow: blocks, phis and branches, and conditionals and loops made of those.

use super::Builder;
use crate::{Block, Inst, IntPred, Op, Type, Value};

/// Control flow.
impl Builder<'_> {
    /// Makes an empty block.
    pub fn new_block(&mut self) -> Block {
        self.func.new_block()
    }

    /// The block that instructions go to.
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// Sends instructions to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        if self.check_block(block) {
            self.block = block;
        }
    }

    /// A phi, which must come before the block's other instructions. [`Builder::incoming`] fills it.
    pub fn phi(&mut self, ty: Type) -> Value {
        let phi = self.inst(Inst::new(Op::Phi, ty), &[]);
        self.phis.insert(phi, (self.block, Vec::new()));
        phi
    }

    /// Says that `phi` is `value` when control comes from `from`.
    pub fn incoming(&mut self, phi: Value, from: Block, value: Value) {
        if self.check_values(&[value])
            && self.require(self.phis.contains_key(&phi), "only a phi has incoming values")
        {
            self.phis[&phi].1.push((from, value));
        }
    }

    fn end_block(&mut self, op: Op, args: &[Value], succs: &[Block]) {
        self.inst(Inst::new(op, Type::VOID), args);
        for &succ in succs {
            if self.check_block(succ) {
                self.func.add_edge(self.block, succ);
            }
        }
    }

    /// Ends the block by going to `target`.
    pub fn jump(&mut self, target: Block) {
        self.end_block(Op::Jump, &[], &[target]);
    }

    /// Ends the block by going to `yes` if `condition` holds, and else to `no`.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.end_block(Op::Branch, &[condition], &[yes, no]);
    }

    /// Ends the block by going to the case whose number is `value`, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        let mut args = vec![value];
        let mut succs = vec![default];
        for &(number, target) in cases {
            args.push(self.int(self.type_of(value), number));
            succs.push(target);
        }
        self.end_block(Op::Switch, &args, &succs);
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, result: Option<Value>) {
        self.end_block(Op::Return, result.as_slice(), &[]);
    }

    /// Runs what `body` makes only if `condition` holds.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let inside = self.new_block();
        let after = self.new_block();
        self.branch(condition, inside, after);
        self.switch_to(inside);
        body(self);
        self.jump(after);
        self.switch_to(after);
    }

    /// Runs what `yes` makes if `condition` holds, and else what `no` makes.
    pub fn either(&mut self, condition: Value, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        let first = self.new_block();
        let second = self.new_block();
        let after = self.new_block();
        self.branch(condition, first, second);
        self.switch_to(first);
        yes(self);
        self.jump(after);
        self.switch_to(second);
        no(self);
        self.jump(after);
        self.switch_to(after);
    }

    /// Runs what `body` makes for as long as what `condition` makes holds.
    pub fn repeat_while(&mut self, condition: impl FnOnce(&mut Self) -> Value, body: impl FnOnce(&mut Self)) {
        let header = self.new_block();
        let inside = self.new_block();
        let after = self.new_block();
        self.jump(header);
        self.switch_to(header);
        let goes_on = condition(self);
        self.branch(goes_on, inside, after);
        self.switch_to(inside);
        body(self);
        self.jump(header);
        self.switch_to(after);
    }

    /// Runs what `body` makes for each index below the unsigned `count`.
    ///
    /// `body` takes the index and the values carried from the iteration before, which start as `first`,
    /// and gives those for the next iteration. The result is what the last one gave.
    pub fn repeat<const N: usize>(
        &mut self,
        count: Value,
        first: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let before = self.block;
        let header = self.new_block();
        let inside = self.new_block();
        let after = self.new_block();
        let zero = self.int(self.type_of(count), 0);
        let one = self.int(self.type_of(count), 1);
        self.jump(header);

        self.switch_to(header);
        let index = self.phi(self.type_of(count));
        let carried = first.map(|value| self.phi(self.type_of(value)));
        let goes_on = self.icmp(IntPred::Ult, index, count);
        self.branch(goes_on, inside, after);

        self.switch_to(inside);
        let next = body(self, index, carried);
        let next_index = self.add(index, one);
        for at in 0..N {
            self.incoming(carried[at], before, first[at]);
            self.incoming(carried[at], self.block, next[at]);
        }
        self.incoming(index, before, zero);
        self.incoming(index, self.block, next_index);
        self.jump(header);
        self.switch_to(after);
        carried
    }
}
