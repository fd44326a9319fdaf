//! Loop rotation, LLVM's `loop-rotate`: moves a loop's test from its top to its bottom, so that an iteration takes
//! one branch and not two.
//!
//! ```text
//! while (test) body    =>    if (test) do body while (test)
//! ```
//!
//! Takes loops that are left only from a small header without side effects. A copy of the header goes in front
//! as the *guard*, and the header itself becomes the latch. Each of its values then has two definitions. To
//! restore SSA form, it gets one replacement at the top of the body and another at the exit.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Effect, Function, Inst, Objective, Op, Value};

use super::{Exits, entry_and_latch, trip_count};
use crate::edit::{self, Values};
use crate::{Context, simplify_cfg};

/// The most instructions that a header may have beside its phis.
const HEADER_LIMIT: usize = 16;

/// What replaces one of a header's values in loop `id`, and after it.
#[derive(Clone, Copy)]
struct Replacement {
    id: Loop,
    inside: Value,
    outside: Value,
}

type ReplacementTable = SecondaryMap<Value, Option<Replacement>>;

struct Rotation {
    id: Loop,
    /// The header's successor in the loop, as 0 or 1.
    body_side: usize,
    /// Whether the body may not run at all.
    needs_guard: bool,
}

/// Rotates every loop that it can, and tells whether there was any. `func` must have no unreachable block. A load in a
/// header gets a phi, whose type may not be legal.
pub fn rotate_loops(func: &mut Function, context: &mut Context) -> bool {
    let cfg = context.cfg(func);
    let exits = Exits::new(func, &cfg);
    let rotations: Vec<_> = cfg.loops.keys().filter_map(|id| plan(func, &cfg, &exits, id)).collect();
    if rotations.is_empty() {
        return false;
    }
    let mut table = ReplacementTable::new();
    for rotation in &rotations {
        create_replacements(func, cfg.loops[rotation.id].header, rotation, &mut table);
    }
    rewrite_uses(func, &cfg, &table);
    // Rewiring one loop may put a new block before another's header, but keeps the order of its edges.
    let entry_side = |rotation: &Rotation| {
        usize::from(cfg.contains(rotation.id, func.blocks[cfg.loops[rotation.id].header].preds[0]))
    };
    let entry_sides: Vec<_> = rotations.iter().map(entry_side).collect();
    for (rotation, entry_side) in rotations.iter().zip(entry_sides) {
        rewire(func, cfg.loops[rotation.id].header, entry_side, rotation, &table);
    }
    simplify_cfg(func);
    true
}

/// How to rotate loop `id`, if it can be.
fn plan(func: &Function, cfg: &Cfg, exits: &Exits, id: Loop) -> Option<Rotation> {
    let header = cfg.loops[id].header;
    let (_, latch) = entry_and_latch(func, cfg, id)?;
    let (&branch, work) = func.blocks[header].insts[func.phis(header).len()..].split_last()?;
    let is_copyable = |&value: &Value| matches!(func[value].effect(), Effect::Pure | Effect::Reads);
    let is_fit = latch != header
        && func[branch].op == Op::Branch
        && work.len() <= HEADER_LIMIT
        && func.attributes.objective != Objective::LeastSize
        && work.iter().all(is_copyable)
        && exits.are_all_from(id, header);
    if !is_fit {
        return None;
    }
    Some(Rotation {
        id,
        body_side: usize::from(cfg.contains(id, func.blocks[header].succs[1])),
        needs_guard: trip_count(func, cfg, id, header).is_none_or(|trips| trips == 1),
    })
}

/// Creates the replacements, as yet without operands. Inside the loop a pure value is recomputed and gets no phi,
/// so that an induction variable stays a single phi.
fn create_replacements(
    func: &mut Function,
    header: Block,
    rotation: &Rotation,
    table: &mut ReplacementTable,
) {
    for position in 0..func.blocks[header].insts.len() - 1 {
        let value = func.blocks[header].insts[position];
        let inst = func[value];
        let phi = Inst::new(Op::Phi, inst.ty).at(inst.loc);
        let inside = func.create(if inst.effect() == Effect::Pure { inst } else { phi }, &[]);
        let outside = if rotation.needs_guard { func.create(phi, &[]) } else { value };
        table[value] = Some(Replacement { id: rotation.id, inside, outside });
    }
}

/// Rewrites the uses of header values outside their headers.
fn rewrite_uses(func: &mut Function, cfg: &Cfg, table: &ReplacementTable) {
    for &block in &cfg.order {
        for position in 0..func.blocks[block].insts.len() {
            let user = func.blocks[block].insts[position];
            for index in 0..func.args(user).len() {
                let Some(Replacement { id, inside, outside }) = table[func.arg(user, index)] else {
                    continue;
                };
                let header = cfg.loops[id].header;
                // A phi reads its input on the edge, and an edge from the header is already past it.
                let is_read_in_pred = func[user].op == Op::Phi && func.blocks[block].preds[index] != header;
                let site = if is_read_in_pred { func.blocks[block].preds[index] } else { block };
                if site != header {
                    func.args_mut(user)[index] = if cfg.contains(id, site) { inside } else { outside };
                }
            }
        }
    }
}

/// Builds the guard, and completes the replacements. `entry_side` is the header's predecessor outside the loop.
fn rewire(
    func: &mut Function,
    header: Block,
    entry_side: usize,
    rotation: &Rotation,
    table: &ReplacementTable,
) {
    let entry = func.blocks[header].preds[entry_side];
    let latch = func.blocks[header].preds[1 - entry_side];
    let succs = func.blocks[header].succs.clone();
    let targets = [0, 1].map(|side| edit::split_edge(func, header, succs[side]));
    let top = targets[rotation.body_side];
    let exit = targets[1 - rotation.body_side];
    let guard = func.new_block();
    let values = func.blocks[header].insts.clone();
    let replacement = |value: Value| table[value].filter(|replacement| replacement.id == rotation.id);

    // The guard's copy of each of the header's values, the branch last.
    let mut copies = Vec::with_capacity(values.len());
    for &value in &values {
        let copy_of = |&arg: &Value| {
            if replacement(arg).is_none() {
                return arg;
            }
            values.iter().position(|&other| other == arg).map_or(arg, |position| copies[position])
        };
        let copy = if func[value].op == Op::Phi {
            func.arg(value, entry_side)
        } else {
            let args: Values = func.args(value).iter().map(copy_of).collect();
            func.append(guard, func[value], &args)
        };
        copies.push(copy);
    }
    // The header becomes the latch, and takes over the wish about unrolling.
    let back_edge = func.terminator(latch);
    let test = func.terminator(header);
    func[test].imm = std::mem::take(&mut func[back_edge].imm);
    edit::redirect(func, entry, header, guard, &[]);
    for target in targets {
        func.add_edge(guard, target);
    }

    let mut at_top = Vec::new();
    let mut at_exit = Vec::new();
    for (&value, &copy) in values.iter().zip(&copies) {
        let Some(Replacement { inside, outside, .. }) = replacement(value) else { continue };
        let args: Values = if func[inside].op == Op::Phi {
            Values::from_slice(&[value, copy])
        } else {
            func.args(value).iter().map(|&arg| replacement(arg).map_or(arg, |other| other.inside)).collect()
        };
        func.set_args(inside, &args);
        at_top.push(inside);
        if rotation.needs_guard {
            func.set_args(outside, &[value, copy]);
            at_exit.push(outside);
        }
    }
    at_top.sort_by_key(|&value| func[value].op != Op::Phi);
    func.blocks[top].insts.splice(..0, at_top);
    func.blocks[exit].insts.splice(..0, at_exit);
    if !rotation.needs_guard {
        edit::keep_only_edge(func, guard, top);
    }
}
