//! The hash table of global value numbering (GVN), and the change tracking that makes later walks incremental.
//!
//! The table maps an operation and its operands to the value that computes them. It lasts from one walk to the
//! next, since most of a kernel stays the same. An instruction is *clean* if it is as the last walk left it, and
//! nothing has changed among its nearest operands. Folding it again would find nothing, and it is in the table
//! already, so the walk only appends it to its block.

use std::mem::discriminant;

use cranelift_entity::EntityRef;
use wavelift_ir::collections::{Interner, KeyHash};
use wavelift_ir::{Block, Effect, Function, Inst, Op, Type, Value};

use crate::context::room_for_values;
use crate::dead_code::UseCounts;
use crate::facts::Change;

/// A change makes its users dirty, and theirs, up to this many levels. The rules look about this deep.
const DIRTY_DEPTH: u8 = 3;

/// What the current walk has made of a value.
#[derive(Clone, Copy)]
struct Visit {
    def_block: Block,
    /// Whether the walk has put it in a block. If not, it is still to come, or dead, or a constant or parameter.
    is_placed: bool,
    /// How many levels of its users are dirty.
    dirty_depth: u8,
}

const UNVISITED: Visit = Visit { def_block: Block::ENTRY, is_placed: false, dirty_depth: 0 };

#[derive(Default)]
pub(crate) struct ValueTable {
    /// A copy of each instruction as a walk last kept it.
    snapshots: Vec<Inst>,
    visits: Vec<Visit>,
    expressions: Interner<Value>,
    /// The use counts at the end of the last walk.
    old_uses: UseCounts,
}

/// A snapshot that equals no instruction of a block.
fn no_snapshot() -> Inst {
    Inst::new(Op::Undef, Type::VOID)
}

impl ValueTable {
    /// Starts a walk over `func`, whose blocks hold `inst_count` instructions.
    pub(super) fn start(&mut self, func: &Function, inst_count: usize, uses: &UseCounts) {
        if self.snapshots.is_empty() {
            let room = room_for_values(func);
            self.expressions.reserve(inst_count + inst_count / 2);
            self.snapshots.reserve(room);
            self.visits.reserve(room);
        }
        self.visits.clear();
        self.extend(func);
        // Some rules need a value to have a single use, so one that has come down to that is dirty.
        for ((&old, &new), snapshot) in self.old_uses.iter().zip(uses).zip(&mut self.snapshots) {
            if new == 1 && old > 1 {
                *snapshot = no_snapshot();
            }
        }
    }

    pub(super) fn finish(&mut self, uses: UseCounts) {
        self.old_uses = uses;
    }

    /// Makes room for the values that `func` has gained.
    pub(super) fn extend(&mut self, func: &Function) {
        while self.visits.len() < func.value_count() {
            self.visits.push(UNVISITED);
        }
        while self.snapshots.len() < func.value_count() {
            self.snapshots.push(no_snapshot());
        }
    }

    /// Whether `value` is as a walk left it.
    pub(crate) fn has_seen(&self, func: &Function, value: Value) -> bool {
        self.snapshots.get(value.index()).is_some_and(|old| old.is_trivially_equal(&func[value]))
    }

    /// Whether the walk may skip `value`.
    pub(super) fn is_clean(&self, func: &Function, value: Value) -> bool {
        self.has_seen(func, value)
            && func.args(value).iter().all(|arg| self.visits[arg.index()].dirty_depth == 0)
    }

    /// Whether this walk has put `value` in a block.
    pub(super) fn is_placed(&self, value: Value) -> bool {
        self.visits.get(value.index()).is_some_and(|visit| visit.is_placed)
    }

    /// The block that defines `value`; the entry for a constant or a parameter.
    pub(super) fn def_block(&self, value: Value) -> Block {
        self.visits.get(value.index()).map_or(Block::ENTRY, |visit| visit.def_block)
    }

    pub(super) fn move_to(&mut self, value: Value, def_block: Block) {
        self.visits[value.index()].def_block = def_block;
    }

    pub(super) fn record_clean(&mut self, value: Value, def_block: Block) {
        self.visits[value.index()] = Visit { def_block, is_placed: true, dirty_depth: 0 };
    }

    /// Records that a dirty `value` has been kept in `def_block`, and works out how far its users are dirty.
    pub(super) fn record(&mut self, func: &Function, value: Value, def_block: Block, change: Change) {
        let dirty_depth = if change == Change::Changed || !self.has_seen(func, value) {
            DIRTY_DEPTH
        } else if func[value].effect() == Effect::Pure {
            let mut deepest = 1;
            for arg in func.args(value) {
                deepest = self.visits[arg.index()].dirty_depth.max(deepest);
            }
            deepest - 1
        } else {
            0
        };
        self.visits[value.index()] = Visit { def_block, is_placed: true, dirty_depth };
        self.snapshots[value.index()] = func[value];
    }

    /// Looks up a value that computes the same as `value`, in a block that is `usable`. If there is none,
    /// `value` itself goes into the table.
    pub(super) fn find_equivalent(
        &mut self,
        func: &Function,
        value: Value,
        usable: impl Fn(Block) -> bool,
    ) -> Option<Value> {
        let hash = hash_of(func, value);
        let Some(entry) = self.expressions.find(hash, |other| compute_the_same(func, value, other)) else {
            self.expressions.insert(hash, value);
            return None;
        };
        let Visit { def_block, is_placed, .. } = self.visits[entry.index()];
        if is_placed && usable(def_block) {
            return Some(*entry);
        }
        // The old entry loses its slot. Making it dirty has it looked up again when the walk reaches it.
        if *entry != value {
            self.snapshots[entry.index()] = no_snapshot();
            *entry = value;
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
    let mut all = u64::from(a.as_u32()) << 32 | u64::from(b.as_u32());
    for arg in rest {
        all = all.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(arg.as_u32());
    }
    KeyHash::of((discriminant(&inst.op), inst.ty, all))
}

fn compute_the_same(func: &Function, first: Value, second: Value) -> bool {
    let what = |value: Value| (func[value].op, func[value].ty, func[value].imm, operands(func, value));
    first == second || what(first) == what(second)
}
