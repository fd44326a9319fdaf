//! What the simplifier remembers from one walk to the next, and its table of values by what they compute.
//!
//! Most of a kernel stays the same between two walks. An instruction is *settled* if it is as the last walk
//! left it, and nothing has changed a few steps before it. Folding it again would find nothing, and it has its
//! place in the table already, so the walk only lists it.

use std::mem::discriminant;

use cranelift_entity::EntityRef;
use wavelift_ir::collections::{Interner, KeyHash};
use wavelift_ir::{Block, Effect, Function, Inst, Op, Type, Value};

use crate::context::room_for_values;
use crate::dead_code::UseCounts;

/// How many steps from a change its users are looked at again. Rules look about so deep.
const REACH: u8 = 3;

/// What the current walk has made of a value.
#[derive(Clone, Copy)]
struct Visit {
    home: Block,
    /// If not, it is still to come, or dead, or stands in no block.
    is_listed: bool,
    /// How many steps of its users must be looked at again.
    ripple: u8,
}

const UNVISITED: Visit = Visit { home: Block::ENTRY, is_listed: false, ripple: 0 };

#[derive(Default)]
pub(crate) struct Memo {
    /// Each value as a walk last listed it.
    listed_as: Vec<Inst>,
    visits: Vec<Visit>,
    numbered: Interner<Value>,
    /// The counts of uses that the last walk went by.
    old_uses: UseCounts,
}

/// Equal to no instruction that a block lists.
fn never_listed() -> Inst {
    Inst::new(Op::Undef, Type::VOID)
}

impl Memo {
    /// Starts a walk over `func`, whose blocks list so many instructions.
    pub(super) fn start(&mut self, func: &Function, listed: usize, uses: &UseCounts) {
        if self.listed_as.is_empty() {
            let room = room_for_values(func);
            self.numbered.reserve(listed + listed / 2);
            self.listed_as.reserve(room);
            self.visits.reserve(room);
        }
        self.visits.clear();
        self.extend(func);
        // Some rules wait for a value to have only one user.
        for ((&old, &new), listed_as) in self.old_uses.iter().zip(uses).zip(&mut self.listed_as) {
            if new == 1 && old > 1 {
                *listed_as = never_listed();
            }
        }
    }

    pub(super) fn finish(&mut self, uses: UseCounts) {
        self.old_uses = uses;
    }

    /// Takes in the values that `func` has gained.
    pub(super) fn extend(&mut self, func: &Function) {
        while self.visits.len() < func.value_count() {
            self.visits.push(UNVISITED);
        }
        while self.listed_as.len() < func.value_count() {
            self.listed_as.push(never_listed());
        }
    }

    /// Whether `value` is as a walk left it.
    pub(crate) fn has_seen(&self, func: &Function, value: Value) -> bool {
        self.listed_as.get(value.index()).is_some_and(|old| old.is_sure_to_equal(&func[value]))
    }

    pub(super) fn is_settled(&self, func: &Function, value: Value) -> bool {
        self.has_seen(func, value) && func.args(value).iter().all(|arg| self.visits[arg.index()].ripple == 0)
    }

    /// Whether this walk has listed `value`.
    pub(super) fn is_listed(&self, value: Value) -> bool {
        self.visits.get(value.index()).is_some_and(|visit| visit.is_listed)
    }

    /// The block that lists `value`; the entry if none does.
    pub(super) fn home(&self, value: Value) -> Block {
        self.visits.get(value.index()).map_or(Block::ENTRY, |visit| visit.home)
    }

    pub(super) fn move_to(&mut self, value: Value, home: Block) {
        self.visits[value.index()].home = home;
    }

    pub(super) fn list_settled(&mut self, value: Value, home: Block) {
        self.visits[value.index()] = Visit { home, is_listed: true, ripple: 0 };
    }

    /// Lists a value that has been looked at. `is_news` tells whether its fact has changed.
    pub(super) fn list(&mut self, func: &Function, value: Value, home: Block, is_news: bool) {
        let ripple = if is_news || !self.has_seen(func, value) {
            REACH
        } else if func[value].effect() == Effect::Pure {
            func.args(value).iter().fold(1, |most, arg| self.visits[arg.index()].ripple.max(most)) - 1
        } else {
            0
        };
        self.visits[value.index()] = Visit { home, is_listed: true, ripple };
        self.listed_as[value.index()] = func[value];
    }

    /// A listed value that computes the same as `value` and that is `usable`. Failing that, `value` takes
    /// the place in the table.
    pub(super) fn find_twin(
        &mut self,
        func: &Function,
        value: Value,
        usable: impl Fn(Block) -> bool,
    ) -> Option<Value> {
        let hash = hash_of(func, value);
        let Some(entry) = self.numbered.find(hash, |other| compute_the_same(func, value, other)) else {
            self.numbered.insert(hash, value);
            return None;
        };
        let Visit { home, is_listed, .. } = self.visits[entry.index()];
        if is_listed && usable(home) {
            return Some(*entry);
        }
        // Without its place the other is not settled, and will come to look for a twin itself.
        if *entry != value {
            self.listed_as[std::mem::replace(entry, value).index()] = never_listed();
        }
        None
    }
}

/// The operands, with those of a commutative operation in a fixed order.
fn operands(func: &Function, value: Value) -> ([Value; 2], &[Value]) {
    match *func.args(value) {
        [a, b, ref rest @ ..] if b < a && func[value].op.is_commutative() => ([b, a], rest),
        [a, b, ref rest @ ..] => ([a, b], rest),
        [a] => ([a, a], &[]),
        [] => ([Value::new(0); 2], &[]),
    }
}

fn hash_of(func: &Function, value: Value) -> KeyHash {
    let inst = &func[value];
    let ([a, b], rest) = operands(func, value);
    let pair = u64::from(a.as_u32()) << 32 | u64::from(b.as_u32());
    let all =
        rest.iter().fold(pair, |all, arg| all.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(arg.as_u32()));
    KeyHash::of((discriminant(&inst.op), inst.ty, all))
}

fn compute_the_same(func: &Function, first: Value, second: Value) -> bool {
    let what = |value: Value| (func[value].op, func[value].ty, func[value].imm, operands(func, value));
    first == second || what(first) == what(second)
}
