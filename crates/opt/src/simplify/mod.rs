//! Folds instructions and numbers values, in one walk.
//!
//! Needs legal types, and keeps legal operations legal. Each block is rebuilt in [`Cfg::order`]
//! through a [`Folder`], so an instruction's operands are already as simple as they get and their
//! [facts](crate::facts) are known. What a rule builds passes through the same folder. This is
//! dominator-based value numbering (Briggs, Cooper and Simpson, *Value Numbering*), with the
//! peephole rules applied during construction, as in Click's *Combining Analyses, Combining
//! Optimizations*. A later walk folds only what has changed, which the [`memo`] tells it.

mod arithmetic;
mod bits;
mod compare;
mod constants;
mod convert;
mod demand;
mod float;
mod forward;
mod memo;
mod select;
mod toolkit;

use cranelift_entity::EntityRef;
pub(crate) use memo::Memo;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Effect, Flags, Function, Loc, Op, Type, Value};

use crate::dead_code::{self, UseCounts};
use crate::edit::{self, Replacements};
use crate::facts::Facts;
use crate::loops::Counter;
use crate::simplify_cfg::{only_input, only_target};
use crate::{Context, Globals, simplify_cfg};

/// How deeply rules may build on each other's results.
const MAX_DEPTH: u32 = 12;

/// How often a decided branch may cause another walk.
const MAX_WALKS: usize = 3;

/// Simplifies `func`, which must have no unreachable block. May leave dead code.
pub fn simplify(func: &mut Function, context: &mut Context) {
    for _ in 0..MAX_WALKS {
        if !walk(func, context, |_, _| {}) {
            break;
        }
    }
}

/// Rebuilds every block, and shows `prepare` each instruction with an effect before it is folded.
/// Tells whether a branch was decided, after which there may be more to fold.
pub(crate) fn walk(
    func: &mut Function,
    context: &mut Context,
    mut prepare: impl FnMut(&mut Folder, Value),
) -> bool {
    let cfg = context.cfg(func);
    let mut folder = Folder::new(func, &cfg, context);
    for &block in &cfg.order {
        folder.rebuild(block, &mut prepare);
    }
    folder.finish();
    let decided = cfg.order.iter().any(|&block| only_target(func, block).is_some());
    if decided {
        simplify_cfg(func);
    }
    decided
}

/// Builds instructions at the end of a block, unless something simpler or older will do.
pub(crate) struct Folder<'a> {
    pub func: &'a mut Function,
    pub cfg: &'a Cfg,
    /// While set, an equal value that does not dominate is moved up until it does.
    pub share_across_branches: bool,
    globals: &'a Globals,
    facts: &'a mut Facts,
    memo: &'a mut Memo,
    /// A guide to what is profitable, and no more: rules do not keep the counts exact.
    uses: UseCounts,
    replacements: Replacements,
    in_memory: Vec<forward::Content>,
    block: Block,
    built: Vec<Value>,
    loc: Loc,
    depth: u32,
    moved_any: bool,
}

impl<'a> Folder<'a> {
    fn new(func: &'a mut Function, cfg: &'a Cfg, context: &'a mut Context) -> Self {
        let Context { globals, facts, memo, .. } = context;
        let uses = dead_code::sweep(func);
        let count = func.value_count();
        let listed: usize = func.blocks.values().map(|block| block.insts.len()).sum();
        memo.start(func, listed, &uses);
        facts.extend(func, globals);
        Self {
            func,
            cfg,
            share_across_branches: false,
            globals,
            facts,
            memo,
            uses,
            replacements: Replacements::for_values(count),
            in_memory: Vec::new(),
            block: Block::ENTRY,
            built: Vec::new(),
            loc: Loc::NONE,
            depth: 0,
            moved_any: false,
        }
    }

    fn rebuild(&mut self, block: Block, prepare: &mut impl FnMut(&mut Self, Value)) {
        if self.func.blocks[block].preds[..] != [self.block] {
            self.in_memory.clear();
        }
        self.block = block;
        self.built.reserve(self.func.blocks[block].insts.len());
        // The old list stays in place meanwhile, since a loop's counter is recognised by its branch.
        for place in 0..self.func.blocks[block].insts.len() {
            let value = self.func.blocks[block].insts[place];
            self.replacements.rewrite(self.func, value);
            let inst = &self.func[value];
            if inst.effect() == Effect::Pure && self.memo.is_settled(self.func, value) {
                self.memo.list_settled(value, block);
                self.built.push(value);
                continue;
            }
            self.loc = inst.loc;
            let result = self.add(value, prepare);
            if result != value {
                self.replacements.insert(value, result);
                self.uses.resize(self.func.value_count(), 0);
                self.uses[result.index()] += self.uses[value.index()];
            }
        }
        std::mem::swap(&mut self.func.blocks[block].insts, &mut self.built);
        self.built.clear();
    }

    /// Completes the phis, whose inputs from back edges had not been visited.
    fn finish(mut self) {
        for &block in &self.cfg.order {
            for place in 0..self.func.phis(block).len() {
                let phi = self.func.blocks[block].insts[place];
                self.replacements.rewrite(self.func, phi);
            }
            if self.moved_any {
                self.func.blocks[block].insts.retain(|&value| self.memo.home(value) == block);
            }
        }
        self.memo.finish(self.uses);
    }

    fn add_phi(&mut self, phi: Value) -> Value {
        if let Some(input) = only_input(self.func, phi) {
            return input;
        }
        let func = &*self.func;
        let cfg = self.cfg;
        let memo = &*self.memo;
        let counter = cfg.loop_headed_by(self.block).and_then(|id| Counter::of(func, cfg, id, phi));
        let is_current = |value| memo.is_listed(value) || func[value].op.is_floating();
        let is_news = self.facts.visit_phi(func, counter, phi, is_current);
        self.list(phi, is_news)
    }

    /// Gives the value that stands for the instruction `value`, and lists that if it is new.
    fn add(&mut self, value: Value, prepare: &mut impl FnMut(&mut Self, Value)) -> Value {
        let inst = self.func[value];
        match inst.effect() {
            Effect::Pure => return self.add_pure(value),
            _ if inst.op == Op::Phi => return self.add_phi(value),
            _ => prepare(self, value),
        }
        match (inst.effect(), inst.op) {
            (Effect::Reads, Op::Load) if inst.flags.contains(Flags::INVARIANT) => {
                let (is_news, _) = self.facts.visit(self.func, value);
                self.number(value, is_news)
            }
            (Effect::Reads, Op::Load) => self.add_load(value),
            (Effect::Writes, Op::Branch) => self.add_branch(value),
            (Effect::Writes, op) if !op.is_terminator() => self.add_write(value),
            _ => self.keep(value),
        }
    }

    fn add_pure(&mut self, value: Value) -> Value {
        if self.func.args(value).first().is_some_and(|&first| self.is_const(first)) {
            self.order_operands(value);
            if let Some(constant) = constants::evaluate(self.func, value) {
                return constant;
            }
        }
        let (is_news, flags) = self.facts.visit(self.func, value);
        let ty = self.ty(value);
        let fact = self.fact(value);
        if fact.min == fact.max && ty.is_int() {
            return self.func.int(ty, fact.min);
        }
        self.func[value].flags = flags;
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let simpler = self.apply_rules(value);
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        self.number(value, is_news)
    }

    /// Constants go to the right, where the rules look for them.
    fn order_operands(&mut self, value: Value) {
        let [left, right, ..] = *self.func.args(value) else { return };
        if !self.is_const(left) || self.is_const(right) {
            return;
        }
        self.func[value].op = match self.func[value].op {
            Op::ICmp(pred) => Op::ICmp(pred.swapped()),
            Op::FCmp(pred) => Op::FCmp(pred.swapped()),
            op if op.is_commutative() => op,
            _ => return,
        };
        self.func.args_mut(value).swap(0, 1);
    }

    fn apply_rules(&mut self, value: Value) -> Option<Value> {
        let inst = self.func[value];
        let is_plain = |ty: Type| !ty.is_vector() && ty.element_bits() <= 64;
        match (inst.op, self.func.args(value)) {
            (Op::BuildVector, _) => self.fold_build_vector(value),
            (Op::ExtractElement, &[vector, index]) => self.fold_extract(inst, vector, index),
            _ if !is_plain(inst.ty) => None,
            (Op::Select, &[condition, yes, no]) => self.fold_select(inst, condition, yes, no),
            (_, &[a, ..]) if self.ty(a) != inst.ty && !is_plain(self.ty(a)) => None,
            (_, &[a]) => self.fold_unary(inst, a).or_else(|| self.fold_into_choice(inst, a, None)),
            (_, &[a, b]) => self.fold_binary(value, a, b).or_else(|| self.fold_into_choice(inst, a, Some(b))),
            _ => None,
        }
    }

    fn fold_binary(&mut self, value: Value, a: Value, b: Value) -> Option<Value> {
        let inst = self.func[value];
        let simpler = match inst.op {
            Op::Add => self.fold_add(inst, a, b),
            Op::Sub => self.fold_sub(inst, a, b),
            Op::Mul => self.fold_mul(inst, a, b),
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => self.fold_division(inst, a, b),
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => self.fold_min_max(inst, a, b),
            Op::And => self.fold_and(inst, a, b),
            Op::Or => self.fold_or(inst, a, b),
            Op::Xor => self.fold_xor(inst, a, b),
            Op::Shl | Op::LShr | Op::AShr => self.fold_shift(inst, a, b),
            Op::PtrAdd => return self.fold_ptr_add(inst, a, b),
            Op::Pack16 => return self.fold_pack16(a, b),
            Op::Pack32 => return self.fold_pack32(a, b),
            Op::ICmp(pred) => return self.fold_icmp(pred, a, b),
            Op::FCmp(pred) => return self.fold_fcmp(inst, pred, a, b),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => return self.fold_float(inst, a, b),
            _ => return None,
        };
        simpler.or_else(|| self.narrow(value, a, b))
    }

    /// Gives an available value that computes the same as `value`, or else lists `value`.
    fn number(&mut self, value: Value, is_news: bool) -> Value {
        let cfg = self.cfg;
        let block = self.block;
        let shares = self.share_across_branches;
        let enters_no_loop = |upper: Block| cfg.loop_of(upper).is_none_or(|id| cfg.contains(id, block));
        let usable =
            |home| cfg.dominates(home, block) || shares && enters_no_loop(cfg.common_dominator(home, block));
        let Some(old) = self.memo.find_twin(self.func, value, usable) else {
            return self.list(value, is_news);
        };
        if !self.is_available(old) {
            let upper = cfg.common_dominator(self.memo.home(old), block);
            edit::insert_before_terminator(self.func, upper, old);
            self.memo.move_to(old, upper);
            self.moved_any = true;
        }
        // The survivor may promise only what both did, and its fact may have rested on more.
        let flags = self.func[value].flags;
        self.func[old].flags &= flags;
        if self.facts.visit(self.func, old).0 {
            self.memo.list(self.func, old, self.memo.home(old), true);
        }
        old
    }

    /// Lists an instruction that is neither folded nor numbered.
    fn keep(&mut self, value: Value) -> Value {
        let is_news = self.ty(value) != Type::VOID && self.facts.visit(self.func, value).0;
        self.list(value, is_news)
    }

    fn list(&mut self, value: Value, is_news: bool) -> Value {
        self.memo.list(self.func, value, self.block, is_news);
        self.built.push(value);
        value
    }

    fn add_branch(&mut self, branch: Value) -> Value {
        if let Some(condition) = self.inverted(self.func.arg(branch, 0)) {
            self.func.set_args(branch, &[condition]);
            self.func.blocks[self.block].succs.swap(0, 1);
        }
        self.keep(branch)
    }
}

const NO_FLAGS: Flags = Flags::empty();
const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);
