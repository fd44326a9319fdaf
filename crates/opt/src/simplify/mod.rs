//! Folds instructions and numbers values, in one walk.
//!
//! Needs legal types, and keeps legal operations legal. Each block is rebuilt in [`Cfg::order`]
//! through a [`Folder`], so an instruction's operands are already as simple as they get and their
//! [facts](crate::facts) are known. What a rule builds passes through the same folder. This is
//! dominator-based value numbering (Briggs, Cooper and Simpson, *Value Numbering*), with the
//! peephole rules applied during construction, as in Click's *Combining Analyses, Combining
//! Optimizations*.

mod arithmetic;
mod bits;
mod compare;
mod constants;
mod convert;
mod demand;
mod float;
mod forward;
mod select;

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::collections::{Interner, KeyHash};
use wavelift_ir::{Block, Effect, Flags, Function, Inst, Loc, Op, Type, Value};

use crate::dead_code::{self, UseCounts};
use crate::edit::{self, Replacements};
use crate::facts::{Fact, Facts, is_tracked};
use crate::simplify_cfg::{only_input, only_target};
use crate::{Globals, simplify_cfg};

/// How deeply rules may build on each other's results.
const MAX_DEPTH: u32 = 12;

/// How often a decided branch may cause another walk.
const MAX_WALKS: usize = 3;

/// Simplifies `func`, which must have no unreachable block. May leave dead code.
pub fn simplify(func: &mut Function, globals: &Globals) {
    for _ in 0..MAX_WALKS {
        if !walk(func, globals, |_, _| {}) {
            break;
        }
    }
}

/// Rebuilds every block, and shows `prepare` each instruction but the phis before it is folded.
/// Tells whether a branch was decided, after which there may be more to fold.
pub(crate) fn walk(
    func: &mut Function,
    globals: &Globals,
    mut prepare: impl FnMut(&mut Folder, Value),
) -> bool {
    let cfg = Cfg::new(func);
    let mut folder = Folder::new(func, &cfg, globals);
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
    facts: Facts,
    /// A guide to what is profitable, and no more: rules do not keep the counts exact.
    uses: UseCounts,
    homes: SecondaryMap<Value, Block>,
    numbered: Interner<Value>,
    replacements: Replacements,
    in_memory: Vec<forward::Content>,
    block: Block,
    built: Vec<Value>,
    loc: Loc,
    depth: u32,
    moved_any: bool,
}

impl<'a> Folder<'a> {
    fn new(func: &'a mut Function, cfg: &'a Cfg, globals: &'a Globals) -> Self {
        let mut uses = dead_code::sweep(func);
        let listed: usize = func.blocks.values().map(|block| block.insts.len()).sum();
        // Rules build about as many values as they find. Growing a table for each would be slow.
        let expected = func.value_count() + listed;
        let mut homes = SecondaryMap::with_default(Block::ENTRY);
        homes.resize(expected);
        uses.resize(expected);
        let mut numbered = Interner::default();
        numbered.reserve(listed);
        Self {
            facts: Facts::empty(func, listed),
            func,
            cfg,
            share_across_branches: false,
            globals,
            uses,
            homes,
            numbered,
            replacements: Replacements::for_values(expected),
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
            self.loc = self.func[value].loc;
            let result = if self.func[value].op == Op::Phi {
                self.add_phi(value)
            } else {
                prepare(self, value);
                self.add(value)
            };
            if result != value {
                self.replacements.insert(value, result);
                self.uses[result] += self.uses[value];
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
                self.func.blocks[block].insts.retain(|&value| self.homes[value] == block);
            }
        }
    }

    fn add_phi(&mut self, phi: Value) -> Value {
        if let Some(input) = only_input(self.func, phi) {
            return input;
        }
        self.facts.visit_phi(self.func, self.cfg, self.block, phi);
        self.keep(phi)
    }

    /// Gives the value that stands for the instruction `value`, and lists that if it is new.
    fn add(&mut self, value: Value) -> Value {
        let inst = self.func[value];
        match (inst.effect(), inst.op) {
            (Effect::Pure, _) => self.add_pure(value),
            (Effect::Reads, Op::Load) if inst.flags.contains(Flags::INVARIANT) => self.number(value),
            (Effect::Reads, Op::Load) => self.add_load(value),
            (Effect::Writes, Op::Branch) => self.add_branch(value),
            (Effect::Writes, op) if !op.is_terminator() => self.add_write(value),
            _ => self.keep(value),
        }
    }

    fn add_pure(&mut self, value: Value) -> Value {
        self.order_operands(value);
        if let Some(constant) = constants::evaluate(self.func, value) {
            return constant;
        }
        let ty = self.func[value].ty;
        if is_tracked(&self.func[value]) {
            let (fact, flags) = self.facts.visit(self.func, value);
            if fact.min == fact.max && ty.is_int() {
                return self.func.int(ty, fact.min);
            }
            self.func[value].flags = flags;
        }
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let simpler = self.apply_rules(value);
            self.depth -= 1;
            if let Some(simpler) = simpler {
                return simpler;
            }
        }
        self.number(value)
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
        match (inst.op, self.func.args(value)) {
            (Op::BuildVector, _) => self.fold_build_vector(value),
            (Op::ExtractElement, &[vector, index]) => self.fold_extract(inst, vector, index),
            _ if inst.ty.is_vector() || inst.ty.bits() > 64 => None,
            (Op::Select, &[condition, yes, no]) => self.fold_select(inst, condition, yes, no),
            (_, &[a, ..]) if self.ty(a).is_vector() || self.ty(a).bits() > 64 => None,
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
    fn number(&mut self, value: Value) -> Value {
        let key = Key::of(self.func, value);
        let (hash, func) = (KeyHash::of(&key), &*self.func);
        let Some(entry) = self.numbered.find(hash, |other| Key::of(func, other) == key) else {
            self.numbered.insert(hash, value);
            return self.keep(value);
        };
        let old = *entry;
        if !self.cfg.dominates(self.homes[old], self.block) {
            let upper = self.cfg.common_dominator(self.homes[old], self.block);
            let enters_loop = self.cfg.loop_of(upper).is_some_and(|id| !self.cfg.contains(id, self.block));
            if !self.share_across_branches || enters_loop {
                *entry = value;
                return self.keep(value);
            }
            edit::insert_before_terminator(self.func, upper, old);
            (self.homes[old], self.moved_any) = (upper, true);
        }
        // The survivor may promise only what both did, and its fact may have rested on more.
        let flags = self.func[value].flags;
        self.func[old].flags &= flags;
        if is_tracked(&self.func[old]) {
            self.facts.visit(self.func, old);
        }
        old
    }

    fn keep(&mut self, value: Value) -> Value {
        self.homes[value] = self.block;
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

/// What an instruction computes. The operands of a commutative one are in a fixed order.
#[derive(PartialEq, Hash)]
struct Key<'a> {
    what: (Op, Type, u32),
    pair: Option<[Value; 2]>,
    rest: &'a [Value],
}

impl<'a> Key<'a> {
    #[inline]
    fn of(func: &'a Function, value: Value) -> Self {
        let inst = &func[value];
        let what = (inst.op, inst.ty, inst.imm);
        match func.args(value) {
            &[a, b, ref rest @ ..] if inst.op.is_commutative() => {
                Self { what, pair: Some([a.min(b), a.max(b)]), rest }
            }
            rest => Self { what, pair: None, rest },
        }
    }
}

/// What the rules build with.
impl Folder<'_> {
    pub fn emit(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.add_pure(value)
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, flags: Flags, a: Value, b: Value) -> Value {
        self.emit(Inst::new(op, self.ty(a)).with_flags(flags), &[a, b])
    }

    /// The same, with a constant for its second operand.
    pub fn with_const(&mut self, op: Op, flags: Flags, a: Value, number: i64) -> Value {
        let b = self.func.int(Type::int(self.ty(a).bits()), number);
        self.binary(op, flags, a, b)
    }

    pub fn cast(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.emit(Inst::new(op, ty), &[a])
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.ty(yes)), &[condition, yes, no])
    }
}

/// What the rules look with.
impl Folder<'_> {
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.func[value].ty
    }

    #[inline]
    pub fn fact(&self, value: Value) -> Fact {
        self.facts.of(self.func, value)
    }

    /// Whether a visited value may be used here.
    pub fn is_available(&self, value: Value) -> bool {
        self.cfg.dominates(self.homes[value], self.block)
    }

    /// The block being rebuilt, and what it lists up to here.
    pub fn built_so_far(&self) -> (Block, &[Value]) {
        (self.block, &self.built)
    }

    #[inline]
    fn is_const(&self, value: Value) -> bool {
        self.func[value].op == Op::Const
    }

    /// Whether `value` dies if the instruction being folded lets go of it.
    fn used_once(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }

    /// The operand of `value`, if it is an `op`.
    #[inline]
    fn operand(&self, op: Op, value: Value) -> Option<Value> {
        (self.func[value].op == op).then(|| self.func.arg(value, 0))
    }

    /// The two operands of `value`, if it is an `op`.
    #[inline]
    fn operands(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        (self.func[value].op == op).then(|| (self.func.arg(value, 0), self.func.arg(value, 1)))
    }

    /// The same, if the second is a constant.
    #[inline]
    fn const_operands(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let (a, b) = self.operands(op, value)?;
        Some((a, self.func.as_signed(b)?))
    }

    /// The same for a shift, whose count must be less than the width.
    fn shift_operands(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        let (a, count) = self.const_operands(op, value)?;
        (0..self.ty(a).bits().into()).contains(&count).then_some((a, count as u32))
    }

    /// `x`, if `value` has all the bits of `x` flipped.
    fn inverted(&self, value: Value) -> Option<Value> {
        self.const_operands(Op::Xor, value).filter(|&(_, mask)| mask == -1).map(|(x, _)| x)
    }

    /// `x`, if `value` is `0 - x`.
    fn negated(&self, value: Value) -> Option<Value> {
        self.operands(Op::Sub, value).filter(|&(zero, _)| self.func.as_const(zero) == Some(0)).map(|(_, x)| x)
    }
}

const NO_FLAGS: Flags = Flags::empty();
const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);
