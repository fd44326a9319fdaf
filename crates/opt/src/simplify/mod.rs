//! The simplifier: constant folding, peephole rules and global value numbering (GVN), in one walk. It does the
//! work of LLVM's `instcombine` and `early-cse`.
//!
//! ```text
//! a = x * 4;  b = x << 2;  c = a - b    =>    c = 0
//! ```
//!
//! Needs legal types and no unreachable blocks, and keeps legal operations legal. Blocks are rebuilt in
//! [`Cfg::order`], so the operands of an instruction are simplified before it. The [`Folder`] takes each pure
//! instruction through these steps, and stops at the first that finds a replacement:
//!
//! 1. Fold it, if its operands are [`constants`].
//! 2. Work out its range and known bits ([`facts`](crate::facts)), which may show that it is a constant.
//! 3. Try the peephole rules. What a rule builds goes through the same steps.
//! 4. Look for an equal value that dominates it ([`value_numbering`]).
//!
//! This is dominator-based value numbering (Briggs, Cooper and Simpson, *Value Numbering*), with the rules
//! applied during construction, as in Click's *Combining Analyses, Combining Optimizations*. There is no
//! worklist and no fixed point, and a later walk folds only what has changed.

mod arithmetic;
mod bits;
mod builder;
mod compare;
mod constants;
mod convert;
mod demanded_bits;
mod float;
mod load_forwarding;
mod patterns;
mod phis;
mod select;
mod value_numbering;

pub(crate) use constants::evaluate;
use cranelift_entity::EntityRef;
pub(crate) use value_numbering::ValueTable;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Effect, Flags, Function, Intrinsic, Loc, Op, Type, Value};

use crate::dead_code::{self, UseCounts};
use crate::edit;
use crate::facts::{Change, Facts};
use crate::loops::InductionVariable;
use crate::simplify_cfg::{constant_target, unique_input};
use crate::{Context, Globals, simplify_cfg};

/// How deeply rules may build on each other's results.
const MAX_DEPTH: u32 = 12;

/// The most walks in one run. Another follows whenever a branch has become constant.
const MAX_WALKS: usize = 3;

const NO_FLAGS: Flags = Flags::empty();
const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);

/// Simplifies `func`, which must have no unreachable block. May leave dead code.
pub fn simplify(func: &mut Function, context: &mut Context) {
    for _ in 0..MAX_WALKS {
        if !walk(func, context, |_, _| {}) {
            break;
        }
    }
}

/// Rebuilds every block, and calls `prepare` on each instruction with an effect before it is folded.
/// Tells whether a branch became constant, after which there may be more to fold.
pub(crate) fn walk(
    func: &mut Function,
    context: &mut Context,
    mut prepare: impl FnMut(&mut Folder, Value),
) -> bool {
    let cfg = context.cfg(func);
    let mut folder = Folder::new(func, &cfg, context);
    let mut old_insts = Vec::new();
    for &block in &cfg.order {
        // The block keeps its list meanwhile, since induction variable analysis reads its branch.
        old_insts.clone_from(&folder.func.blocks[block].insts);
        folder.rebuild(block, &old_insts, &mut prepare);
    }
    folder.finish();
    let has_constant_branch = cfg.order.iter().any(|&block| constant_target(func, block).is_some());
    if has_constant_branch {
        simplify_cfg(func);
    }
    has_constant_branch
}

/// An instruction builder that folds: it appends an instruction only if no simpler or existing value will do.
pub(crate) struct Folder<'a> {
    pub func: &'a mut Function,
    pub cfg: &'a Cfg,
    /// While set, an equal value that does not dominate is hoisted until it does, as in LLVM's `gvn-hoist`.
    pub hoists_equal_values: bool,
    globals: &'a Globals,
    facts: &'a mut Facts,
    table: &'a mut ValueTable,
    /// A guide to what is profitable, and no more: rules do not keep the counts exact. The tables have room for as
    /// many values as this has.
    uses: UseCounts,
    known_memory: Vec<load_forwarding::Content>,
    /// The block being rebuilt, and its new instructions so far.
    block: Block,
    built: Vec<Value>,
    /// The source location that new instructions get.
    loc: Loc,
    /// How many rules are running, one inside another.
    depth: u32,
    hoisted_any: bool,
}

impl<'a> Folder<'a> {
    fn new(func: &'a mut Function, cfg: &'a Cfg, context: &'a mut Context) -> Self {
        let Context { globals, facts, table, .. } = context;
        let uses = dead_code::sweep(func);
        table.start(func, &uses);
        facts.extend(func, globals);
        Self {
            func,
            cfg,
            hoists_equal_values: false,
            globals,
            facts,
            table,
            uses,
            known_memory: Vec::new(),
            block: Block::ENTRY,
            built: Vec::new(),
            loc: Loc::NONE,
            depth: 0,
            hoisted_any: false,
        }
    }

    fn rebuild(&mut self, block: Block, old_insts: &[Value], prepare: &mut impl FnMut(&mut Self, Value)) {
        if self.func.blocks[block].preds[..] != [self.block] {
            self.known_memory.clear();
        }
        self.block = block;
        self.built.reserve(old_insts.len());
        for &value in old_insts {
            let dirty_depth = self.table.rewrite_operands(self.func, value);
            let inst = &self.func[value];
            let is_pure = inst.op.effect() == Effect::Pure;
            let is_clean = is_pure && dirty_depth == 0 && self.table.has_seen(self.func, value);
            if is_clean && self.table.is_numbered(value) {
                self.place(value);
                continue;
            }
            self.loc = inst.loc;
            let result = if is_clean {
                self.number(value, Change::Unchanged)
            } else if is_pure {
                if dirty_depth > 1 {
                    self.table.make_users_dirty(value, dirty_depth - 1);
                }
                self.add_pure(value)
            } else {
                self.add_impure(value, prepare)
            };
            if result != value {
                self.make_room_for(result);
                self.table.replace(value, result);
                self.uses[result.index()] += self.uses[value.index()];
            }
        }
        std::mem::swap(&mut self.func.blocks[block].insts, &mut self.built);
        self.built.clear();
    }

    /// Extends the tables, if `value` is too new for them.
    fn make_room_for(&mut self, value: Value) {
        if value.index() >= self.uses.len() {
            self.grow_tables();
        }
    }

    #[cold]
    fn grow_tables(&mut self) {
        let count = self.func.value_count() + self.func.value_count() / 8;
        self.uses.resize(count, 0);
        self.table.grow(count);
    }

    /// Completes the phis, whose inputs from back edges had not been visited.
    fn finish(self) {
        for &block in &self.cfg.order {
            for position in 0..self.func.phis(block).len() {
                let phi = self.func.blocks[block].insts[position];
                self.table.rewrite_operands(self.func, phi);
            }
            if self.hoisted_any {
                self.func.blocks[block].insts.retain(|&value| self.table.def_block(value) == block);
            }
        }
        self.table.finish(self.uses);
    }

    fn add_phi(&mut self, phi: Value) -> Value {
        if let Some(input) = unique_input(self.func, phi) {
            return input;
        }
        let mut induction = None;
        if let Some(id) = self.cfg.loop_headed_by(self.block) {
            if let Some(constant) = self.steady_value(id, phi) {
                return constant;
            }
            induction = InductionVariable::of(self.func, self.cfg, id, phi);
        }
        let func = &*self.func;
        let table = &*self.table;
        let is_current = |value| table.is_placed(value) || func[value].op.is_floating();
        let change = self.facts.visit_phi(func, induction, phi, is_current);
        // Some rules look at the inputs of a phi.
        let has_seen = table.has_seen(func, phi);
        self.append(phi, if has_seen { change } else { Change::Changed })
    }

    /// Simplifies an instruction that is not pure. Returns its replacement, or itself after appending it.
    fn add_impure(&mut self, value: Value, prepare: &mut impl FnMut(&mut Self, Value)) -> Value {
        if self.func[value].op == Op::Phi {
            return self.add_phi(value);
        }
        prepare(self, value);
        let inst = &self.func[value];
        let is_invariant = inst.flags.contains(Flags::INVARIANT);
        match (inst.effect(), inst.op) {
            (Effect::Reads, Op::Load) if let Some(constant) = self.fold_constant_load(value) => constant,
            (Effect::Reads, Op::Load) if is_invariant => self.add_invariant_load(value),
            (Effect::Reads, Op::Load) => self.add_load(value),
            (Effect::Pinned, Op::Intrinsic(Intrinsic::ReadFirstLane)) => self.add_first_lane(value),
            (Effect::Writes, Op::Branch) => self.add_branch(value),
            (Effect::Writes, op) if !op.is_terminator() => self.add_write(value),
            _ => self.keep(value),
        }
    }

    /// Takes a pure instruction through the four steps.
    fn add_pure(&mut self, value: Value) -> Value {
        if self.func.args(value).first().is_some_and(|&first| self.is_const(first)) {
            self.order_operands(value);
            if let Some(constant) = constants::evaluate(self.func, value) {
                return constant;
            }
        }
        let (change, flags) = self.facts.visit(self.func, value);
        let inst = &mut self.func[value];
        inst.flags = flags;
        let ty = inst.ty;
        if ty.is_int()
            && let Some(number) = self.facts.only_value(value)
        {
            return self.func.int(ty, number);
        }
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let simpler = self.apply_rules(value);
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        if !self.table.has_seen(self.func, value) {
            self.number(value, Change::Changed)
        } else if self.table.is_numbered(value) {
            self.append(value, change)
        } else {
            self.number(value, change)
        }
    }

    /// Such a load is numbered like a pure instruction.
    fn add_invariant_load(&mut self, load: Value) -> Value {
        if self.table.has_seen(self.func, load) && self.table.is_numbered(load) {
            return self.place(load);
        }
        let (change, _) = self.facts.visit(self.func, load);
        self.number(load, change)
    }

    /// Canonicalises: constants go to the right, where the rules look for them.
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

    /// Tries the peephole rules for `value`. All but those for vectors need scalars of at most 64 bits.
    fn apply_rules(&mut self, value: Value) -> Option<Value> {
        let inst = self.func[value];
        let is_plain = |ty: Type| ty == Type::I32 || (!ty.is_vector() && ty.element_bits() <= 64);
        match (inst.op, self.func.args(value)) {
            (Op::BuildVector, _) => self.fold_build_vector(value),
            (Op::ExtractElement, &[vector, index]) => self.fold_extract(inst, vector, index),
            (Op::PtrAdd, &[_, offset]) if !self.is_const(offset) => None,
            (Op::Bitcast, &[a]) if inst.ty.is_vector() || self.ty(a).is_vector() => {
                self.operand(Op::Bitcast, a).filter(|&x| self.ty(x) == inst.ty)
            }
            _ if !is_plain(inst.ty) => None,
            (Op::Select, &[condition, yes, no]) => self.fold_select(inst, condition, yes, no),
            (_, &[a, ..]) if self.ty(a) != inst.ty && !is_plain(self.ty(a)) => None,
            (_, &[a]) => self.fold_unary(inst, a).or_else(|| self.fold_into_select(inst, a, None)),
            (_, &[a, b]) => self.fold_binary(value, a, b).or_else(|| self.fold_into_select(inst, a, Some(b))),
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
            Op::Pack16 => return self.fold_pack16(value, a, b),
            Op::Pack32 => return self.fold_pack32(a, b),
            Op::ICmp(pred) => return self.fold_icmp(pred, a, b),
            Op::FCmp(pred) => return self.fold_fcmp(inst, pred, a, b),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => return self.fold_float(inst, a, b),
            _ => return None,
        };
        simpler.or_else(|| self.narrow(value, a, b))
    }

    /// Value numbering: returns an available value that computes the same as `value`, or else appends `value`.
    fn number(&mut self, value: Value, change: Change) -> Value {
        let cfg = self.cfg;
        let block = self.block;
        let hoists = self.hoists_equal_values;
        let enters_no_loop = |upper: Block| cfg.loop_of(upper).is_none_or(|id| cfg.contains(id, block));
        let usable = |def_block| {
            cfg.dominates(def_block, block)
                || (hoists && enters_no_loop(cfg.common_dominator(def_block, block)))
        };
        match self.table.find_equivalent(self.func, value, usable) {
            Some(old) => self.reuse(old, value),
            None => self.append(value, change),
        }
    }

    /// Makes `old` fit to stand for `value`, which computes the same.
    fn reuse(&mut self, old: Value, value: Value) -> Value {
        if !self.is_available(old) {
            let upper = self.cfg.common_dominator(self.table.def_block(old), self.block);
            edit::insert_before_terminator(self.func, upper, old);
            self.table.place(old, upper);
            self.hoisted_any = true;
        }
        let flags = self.func[value].flags;
        if self.func[old].flags == flags && self.facts.are_the_same(old, value) {
            return old;
        }
        // The survivor keeps only the flags that both had, and its fact may have relied on the others.
        self.func[old].flags &= flags;
        let (change, _) = self.facts.visit(self.func, old);
        if change == Change::Changed {
            self.table.record(self.func, old, change);
        }
        old
    }

    /// The same lanes run all of a block, so within it `readfirstlane` depends on its operand alone.
    fn add_first_lane(&mut self, read: Value) -> Value {
        let source = self.func.arg(read, 0);
        if self.is_const(source) {
            return source;
        }
        let block = self.block;
        let earlier = self.table.find_equivalent(self.func, read, |def_block| def_block == block);
        earlier.unwrap_or_else(|| self.keep(read))
    }

    /// Appends an instruction that is neither folded nor numbered. Rules see nothing of it but its fact.
    fn keep(&mut self, value: Value) -> Value {
        if self.ty(value) == Type::VOID {
            return self.place(value);
        }
        let (change, _) = self.facts.visit(self.func, value);
        self.append(value, change)
    }

    /// Ends the block so far with `value`, and records it for later walks.
    #[inline(always)]
    fn append(&mut self, value: Value, change: Change) -> Value {
        self.table.record(self.func, value, change);
        self.place(value)
    }

    /// Ends the block so far with `value`, about which there is nothing to record.
    fn place(&mut self, value: Value) -> Value {
        self.table.place(value, self.block);
        self.built.push(value);
        value
    }

    /// A branch on `not c` becomes a branch on `c` with its targets swapped.
    fn add_branch(&mut self, branch: Value) -> Value {
        if let Some(condition) = self.inverted(self.func.arg(branch, 0)) {
            self.func.set_args(branch, &[condition]);
            self.func.blocks[self.block].succs.swap(0, 1);
        }
        self.keep(branch)
    }
}
