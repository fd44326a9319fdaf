//! The rewriting framework that the lowering passes share: it visits each instruction after its operands, and lets
//! a *rule* keep it, drop it or replace it. MLIR's `PatternRewriter` plays the same part.
//!
//! A rule writes through an [`Emitter`], in [`Term`]s, so that it reads like the formula it implements.

mod dwords;
mod emitter;
mod term;
mod words;

use wavelift_ir::{Block, Function, Op, Value};

pub(crate) use dwords::Terms;
pub(crate) use emitter::Emitter;
pub(crate) use term::Term;
pub(crate) use words::word_count;

use crate::edit::detach_unreachable;

/// What a rule did with an instruction.
pub(crate) enum Outcome {
    /// It stays, after any instructions that the rule emitted.
    Keep,
    /// It is removed, and its users read this value.
    Replace(Value),
    /// It is removed. It has no users, or the rule will rewrite them too.
    Drop,
}

impl From<Term<'_>> for Outcome {
    fn from(term: Term) -> Self {
        Self::Replace(term.value)
    }
}

impl From<Option<Term<'_>>> for Outcome {
    fn from(term: Option<Term>) -> Self {
        term.map_or(Self::Keep, Self::from)
    }
}

/// One rewrite of a function. It takes the function's contents, and puts them back when it is dropped.
pub(crate) struct Rewriter<'f> {
    original: &'f mut Function,
    emitter: Emitter,
    /// The instructions of the current block that no rule has seen, last first.
    unvisited: Vec<Value>,
    revisit: bool,
}

impl<'f> Rewriter<'f> {
    /// A rewrite in which what a rule emits is final. Its rules may emit control flow.
    pub fn new(func: &'f mut Function) -> Self {
        let owned = std::mem::take(func);
        Self { original: func, emitter: Emitter::new(owned), unvisited: Vec::new(), revisit: false }
    }

    /// Shows the rule its own replacements too, so that it can lower an operation in small steps.
    /// Every step must lead to simpler operations, and none may emit control flow.
    pub fn revisiting(mut self) -> Self {
        self.revisit = true;
        self
    }

    /// For emitting outside a rule.
    pub fn emitter(&self) -> &Emitter {
        &self.emitter
    }

    /// Applies `rule` to every instruction.
    pub fn all_blocks(&mut self, rule: impl FnMut(Term) -> Outcome) {
        self.all_matching(|_, _| true, rule);
    }

    /// Applies `rule` to each instruction that passes `filter`, and keeps the others, which is much quicker.
    pub fn all_matching(
        &mut self,
        filter: impl Fn(&Function, Value) -> bool,
        mut rule: impl FnMut(Term) -> Outcome,
    ) {
        let func = &mut self.emitter.state.get_mut().func;
        for block in detach_unreachable(func) {
            self.block(block, &filter, &mut rule);
        }
    }

    /// The same for one block, whose dominators must have had their turn.
    /// The operands of all but phis are up to date when the filter and the rule see them.
    pub fn block(
        &mut self,
        block: Block,
        filter: impl Fn(&Function, Value) -> bool,
        mut rule: impl FnMut(Term) -> Outcome,
    ) {
        let state = self.emitter.state.get_mut();
        state.open(block);
        self.unvisited.extend(state.insts.iter().rev());
        state.insts.clear();
        while let Some(value) = self.next_matching(&filter) {
            let state = self.emitter.state.get_mut();
            let inst = state.func[value];
            let mark = state.insts.len();
            state.loc = inst.loc;
            let outcome = rule(Term { emitter: &self.emitter, value, ty: inst.ty });

            let state = self.emitter.state.get_mut();
            match outcome {
                Outcome::Keep => {
                    state.insts.push(value);
                    continue;
                }
                Outcome::Replace(other) => state.replacements.insert(value, other),
                Outcome::Drop => {}
            }
            if self.revisit {
                self.unvisited.extend(state.insts.drain(mark..).rev());
            }
        }
        self.emitter.state.get_mut().close();
    }

    /// Keeps the unvisited instructions that come before the next one that passes `filter`, and takes that one.
    fn next_matching(&mut self, filter: impl Fn(&Function, Value) -> bool) -> Option<Value> {
        let state = self.emitter.state.get_mut();
        while let Some(value) = self.unvisited.pop() {
            state.update_args(value);
            if filter(&state.func, value) {
                return Some(value);
            }
            state.insts.push(value);
        }
        None
    }

    /// Fills in the operands of `phis`, which replace the one phi `original` in `block`. `split` turns each of its
    /// operands into one for each new phi, and may emit code at the end of the predecessor.
    pub fn complete_phis(
        &mut self,
        (block, original): (Block, Value),
        phis: &[Value],
        mut split: impl FnMut(Term) -> Terms,
    ) {
        let state = self.emitter.state.get_mut();
        let preds = state.func.blocks[block].preds.clone();
        let incoming = state.func.args(original).to_vec();
        state.loc = state.func[original].loc;
        for &phi in phis {
            state.func.set_args(phi, &incoming);
        }
        for (index, (pred, value)) in preds.into_iter().zip(incoming).enumerate() {
            let parts = self.emitter.at_end_of(pred, || split(self.emitter.term(value)));
            for (&phi, part) in phis.iter().zip(parts) {
                self.emitter.func_mut().args_mut(phi)[index] = part.value;
            }
        }
    }
}

impl Drop for Rewriter<'_> {
    /// Updates the phis, which may read values that were replaced after their own turn.
    fn drop(&mut self) {
        let state = self.emitter.state.get_mut();
        for block in state.func.blocks.keys() {
            for index in 0..state.func.phis(block).len() {
                state.update_args(state.func.blocks[block].insts[index]);
            }
        }
        std::mem::swap(self.original, &mut state.func);
    }
}

/// Every instruction in the blocks of `func`.
pub(crate) fn instructions(func: &Function) -> impl Iterator<Item = Value> {
    func.blocks.values().flat_map(|block| &block.insts).copied()
}

/// How many operands of `op`, from the first, are addresses that it accesses.
pub(crate) fn address_count(op: Op) -> usize {
    match op {
        Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg | Op::MemSet => 1,
        Op::MemCopy | Op::MemMove => 2,
        _ => 0,
    }
}
