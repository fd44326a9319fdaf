//! Turns `while (test) body` into `if (test) do body while (test)`, which has one branch a trip.
//!
//! Takes loops that are left only from a small header without side effects. A copy of the header
//! goes in front as a guard, and the header itself becomes the end of the loop. Each of its values
//! then has two definitions, so it gets a stand-in at the top of the body and another at the exit.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Effect, Function, Inst, Op, Value};

use super::{Exits, entry_and_latch, trip_count};
use crate::edit::{self, Values};
use crate::{Context, simplify_cfg};

/// The most instructions that a header may have beside its phis.
const HEADER_LIMIT: usize = 16;

/// What takes the place of one of a header's values.
#[derive(Clone, Copy)]
struct StandIns {
    id: Loop,
    inside: Value,
    outside: Value,
}

type StandInTable = SecondaryMap<Value, Option<StandIns>>;

struct Rotation {
    id: Loop,
    /// The header's successor in the loop, as 0 or 1.
    body_side: usize,
    /// Whether the body may not run at all.
    needs_guard: bool,
}

/// Rotates every loop that it can. `func` must have no unreachable block.
pub fn rotate_loops(func: &mut Function, context: &mut Context) {
    let cfg = context.cfg(func);
    let exits = Exits::new(func, &cfg);
    let rotations: Vec<_> = cfg.loops.keys().filter_map(|id| plan(func, &cfg, &exits, id)).collect();
    if rotations.is_empty() {
        return;
    }
    let mut table = StandInTable::new();
    for rotation in &rotations {
        make_stand_ins(func, cfg.loops[rotation.id].header, rotation, &mut table);
    }
    use_stand_ins(func, &cfg, &table);
    // Rewiring one loop may put a new block before another's header, but keeps the order of its edges.
    let entry_side = |rotation: &Rotation| {
        usize::from(cfg.contains(rotation.id, func.blocks[cfg.loops[rotation.id].header].preds[0]))
    };
    let entry_sides: Vec<_> = rotations.iter().map(entry_side).collect();
    for (rotation, entry_side) in rotations.iter().zip(entry_sides) {
        rewire(func, cfg.loops[rotation.id].header, entry_side, rotation, &table);
    }
    simplify_cfg(func);
}

fn plan(func: &Function, cfg: &Cfg, exits: &Exits, id: Loop) -> Option<Rotation> {
    let header = cfg.loops[id].header;
    let (_, latch) = entry_and_latch(func, cfg, id)?;
    let (&branch, work) = func.blocks[header].insts[func.phis(header).len()..].split_last()?;
    let is_copyable = |&value: &Value| matches!(func[value].effect(), Effect::Pure | Effect::Reads);
    let is_fit = latch != header
        && func[branch].op == Op::Branch
        && work.len() <= HEADER_LIMIT
        && work.iter().all(is_copyable)
        && exits.are_all_from(id, header);
    is_fit.then(|| Rotation {
        id,
        body_side: usize::from(cfg.contains(id, func.blocks[header].succs[1])),
        needs_guard: trip_count(func, cfg, id, header).is_none_or(|trips| trips == 1),
    })
}

/// Inside, a pure value is computed again and not carried round, so that a counter stays one phi.
fn make_stand_ins(func: &mut Function, header: Block, rotation: &Rotation, table: &mut StandInTable) {
    for place in 0..func.blocks[header].insts.len() - 1 {
        let value = func.blocks[header].insts[place];
        let inst = func[value];
        let phi = Inst::new(Op::Phi, inst.ty).at(inst.loc);
        let inside = func.create(if inst.effect() == Effect::Pure { inst } else { phi }, &[]);
        let outside = if rotation.needs_guard { func.create(phi, &[]) } else { value };
        table[value] = Some(StandIns { id: rotation.id, inside, outside });
    }
}

fn use_stand_ins(func: &mut Function, cfg: &Cfg, table: &StandInTable) {
    for &block in &cfg.order {
        for place in 0..func.blocks[block].insts.len() {
            let user = func.blocks[block].insts[place];
            for index in 0..func.args(user).len() {
                let Some(StandIns { id, inside, outside }) = table[func.arg(user, index)] else { continue };
                let header = cfg.loops[id].header;
                // A phi reads its input on the edge, and an edge from the header is already past it.
                let pred = (func[user].op == Op::Phi).then(|| func.blocks[block].preds[index]);
                let site = pred.filter(|&pred| pred != header).unwrap_or(block);
                if site != header {
                    func.args_mut(user)[index] = if cfg.contains(id, site) { inside } else { outside };
                }
            }
        }
    }
}

fn rewire(func: &mut Function, header: Block, entry_side: usize, rotation: &Rotation, table: &StandInTable) {
    let entry = func.blocks[header].preds[entry_side];
    let succs = func.blocks[header].succs.clone();
    let targets = [0, 1].map(|side| edit::split_edge(func, header, succs[side]));
    let top = targets[rotation.body_side];
    let exit = targets[1 - rotation.body_side];
    let guard = func.new_block();
    let values = func.blocks[header].insts.clone();
    let stand_ins = |value: Value| table[value].filter(|stand_ins| stand_ins.id == rotation.id);

    // The guard's copy of each of the header's values, the branch last.
    let mut copies = Vec::with_capacity(values.len());
    for &value in &values {
        let copy_of = |&arg: &Value| {
            stand_ins(arg)
                .and_then(|_| values.iter().position(|&v| v == arg))
                .map_or(arg, |place| copies[place])
        };
        let copy = if func[value].op == Op::Phi {
            func.arg(value, entry_side)
        } else {
            let args: Values = func.args(value).iter().map(copy_of).collect();
            func.append(guard, func[value], &args)
        };
        copies.push(copy);
    }
    edit::redirect(func, entry, header, guard, &[]);
    targets.iter().for_each(|&target| func.add_edge(guard, target));

    let mut at_top = Vec::new();
    let mut at_exit = Vec::new();
    for (&value, &copy) in values.iter().zip(&copies) {
        let Some(StandIns { inside, outside, .. }) = stand_ins(value) else { continue };
        let again = func.args(value).iter().map(|&arg| stand_ins(arg).map_or(arg, |other| other.inside));
        let args: Values =
            if func[inside].op == Op::Phi { [value, copy].into_iter().collect() } else { again.collect() };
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
