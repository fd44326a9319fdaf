//! The hash table of global value numbering (GVN), and the change tracking that makes later walks incremental.
//!
//! The table maps an operation and its operands to the value that computes them. It lasts from one walk to the
//! next, since most of a kernel stays the same. An instruction is *clean* if it is as the last walk left it, and
//! nothing has changed among its nearest operands. Folding it again would find nothing, and it is in the table
//! already, so the walk only appends it to its block. Any other is *dirty*.

use std::mem::discriminant;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::collections::{Interner, KeyHash};
use wavelift_ir::{Block, Effect, Function, Inst, Op, Type, Value};

use super::demanded_bits::{REBUILD_DEPTH, passes_bits_on};
use crate::context::room_for_values;
use crate::dead_code::UseCounts;
use crate::facts::Change;

/// A change makes its users dirty, and theirs, up to this many levels. Facts look no deeper, and few rules do.
const DIRTY_DEPTH: u8 = 2;

/// What the current walk has made of a value.
#[derive(Clone, Copy)]
struct Visit {
    /// The value that its users read instead.
    replacement: PackedOption<Value>,
    def_block: Block,
    /// Whether the walk has put it in a block. If not, it is still to come, or dead, or a constant or parameter.
    is_placed: bool,
    /// How many levels of its users are dirty.
    dirty_depth: u8,
}

/// What earlier walks have made of a value.
#[derive(Clone, Copy)]
struct Snapshot {
    /// The instruction as a walk last kept it.
    inst: Inst,
    /// Whether it is in the hash table, as that instruction.
    is_numbered: bool,
}

#[derive(Default)]
pub(crate) struct ValueTable {
    snapshots: Vec<Snapshot>,
    visits: Vec<Visit>,
    expressions: Interner<Value>,
    /// The use counts at the end of the last walk.
    old_uses: UseCounts,
}

impl ValueTable {
    /// Starts a walk over `func`, whose values have these `uses`.
    pub(super) fn start(&mut self, func: &Function, uses: &UseCounts) {
        if self.snapshots.is_empty() {
            let inst_count: usize = func.blocks.values().map(|block| block.insts.len()).sum();
            self.expressions.reserve(inst_count + inst_count / 2);
            self.snapshots.reserve(room_for_values(func));
            self.visits.reserve(room_for_values(func));
        }
        self.visits.clear();
        self.grow(uses.len());
        // Some rules need an operand to have a single use, so the user of one that has come down to that is dirty.
        for (index, (&old, &new)) in self.old_uses.iter().zip(uses).enumerate() {
            if new == 1 && old > 1 {
                self.visits[index].dirty_depth = use_count_reach(&func[Value::new(index)]);
            }
        }
    }

    pub(super) fn finish(&mut self, uses: UseCounts) {
        self.old_uses = uses;
    }

    /// Makes room for `count` values.
    pub(super) fn grow(&mut self, count: usize) {
        let unvisited =
            Visit { replacement: None.into(), def_block: Block::ENTRY, is_placed: false, dirty_depth: 0 };
        self.visits.resize(count, unvisited);
        if self.snapshots.len() < count {
            // This equals no instruction of a block.
            let inst = Inst::new(Op::Undef, Type::VOID);
            self.snapshots.resize(count, Snapshot { inst, is_numbered: false });
        }
    }

    /// Whether `value` is as a walk left it.
    #[inline]
    pub(crate) fn has_seen(&self, func: &Function, value: Value) -> bool {
        self.snapshots.get(value.index()).is_some_and(|old| old.inst.is_trivially_equal(&func[value]))
    }

    /// Whether a value that has been seen is in the hash table.
    pub(super) fn is_numbered(&self, value: Value) -> bool {
        self.snapshots[value.index()].is_numbered
    }

    /// Whether this walk has put `value` in a block.
    pub(super) fn is_placed(&self, value: Value) -> bool {
        self.visits.get(value.index()).is_some_and(|visit| visit.is_placed)
    }

    /// The block that defines `value`; the entry for a constant or a parameter.
    pub(super) fn def_block(&self, value: Value) -> Block {
        self.visits.get(value.index()).map_or(Block::ENTRY, |visit| visit.def_block)
    }

    /// Has the users of `old` read `new`, which this walk will not replace in its turn.
    pub(super) fn replace(&mut self, old: Value, new: Value) {
        self.visits[old.index()].replacement = new.into();
    }

    /// Gives `user` the replacements of its operands. Returns how many levels are dirty, starting with its own.
    #[inline]
    pub(super) fn rewrite_operands(&self, func: &mut Function, user: Value) -> u8 {
        let mut dirty_depth = 0;
        for arg in func.args_mut(user) {
            let visit = &self.visits[arg.index()];
            dirty_depth = dirty_depth.max(visit.dirty_depth);
            if let Some(replacement) = visit.replacement.expand() {
                *arg = replacement;
            }
        }
        dirty_depth
    }

    /// Makes at least `depth` levels of the users of `value` dirty.
    pub(super) fn make_users_dirty(&mut self, value: Value, depth: u8) {
        let visit = &mut self.visits[value.index()];
        visit.dirty_depth = visit.dirty_depth.max(depth);
    }

    /// Records that `value` stands in `def_block`.
    pub(super) fn place(&mut self, value: Value, def_block: Block) {
        let visit = &mut self.visits[value.index()];
        visit.def_block = def_block;
        visit.is_placed = true;
    }

    /// Takes a snapshot of `value`. If what rules can see of it has changed, its users are dirty.
    pub(super) fn record(&mut self, func: &Function, value: Value, change: Change) {
        if change == Change::Changed {
            self.visits[value.index()].dirty_depth = DIRTY_DEPTH;
        }
        self.snapshots[value.index()].inst = func[value];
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
        if let Some(entry) = self.expressions.find(hash, |other| compute_the_same(func, value, other)) {
            let Visit { def_block, is_placed, .. } = self.visits[entry.index()];
            if is_placed && usable(def_block) {
                return Some(*entry);
            }
            // The old entry loses its slot, and is looked up again when a walk reaches it.
            self.snapshots[entry.index()].is_numbered = false;
            *entry = value;
        } else {
            self.expressions.insert(hash, value);
        }
        self.snapshots[value.index()].is_numbered = true;
        None
    }
}

/// From how many levels of users above `inst` a rule may ask whether it has a single use.
fn use_count_reach(inst: &Inst) -> u8 {
    if inst.ty == Type::I32 && passes_bits_on(inst.op) {
        return REBUILD_DEPTH;
    }
    u8::from(inst.op.effect() == Effect::Pure)
}

/// The hash does not depend on the order of the first two operands, so it serves commutative operations too.
#[inline]
fn hash_of(func: &Function, value: Value) -> KeyHash {
    let inst = &func[value];
    let number = |arg: Value| u64::from(arg.as_u32());
    let operands = match *func.args(value) {
        [] => 0,
        [a] => number(a),
        [a, b, ref rest @ ..] => {
            let pair = number(a.min(b)) << 32 | number(a.max(b));
            rest.iter().fold(pair, |all, &arg| all.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ number(arg))
        }
    };
    KeyHash::of((discriminant(&inst.op), inst.ty, operands))
}

fn compute_the_same(func: &Function, first: Value, second: Value) -> bool {
    let what = |value: Value| (func[value].op, func[value].ty, func[value].imm);
    if what(first) != what(second) {
        return false;
    }
    match (func.args(first), func.args(second)) {
        ([a, b, rest @ ..], [c, d, other_rest @ ..])
            if a == d && b == c && func[first].op.is_commutative() =>
        {
            rest == other_rest
        }
        (args, other_args) => args == other_args,
    }
}
