//! Moves pure instructions and invariant loads to better blocks: first out of loops, then down
//! towards their users.
//!
//! Needs a reducible graph without unreachable blocks. This is a cautious form of Click's *Global Code
//! Motion*: on a GPU a register held across a loop can cost more than the instruction that it saves,
//! so hoisting has a budget, and sinking avoids lengthening more live ranges than it shortens.

use std::rc::Rc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Effect, Flags, Function, Op, Type, Value};

use crate::dead_code::{self, UseCounts};
use crate::guess::Guesses;
use crate::loops::Exits;
use crate::{Context, edit};

/// How many more registers of each kind, scalar and vector, hoisting may keep live through a loop.
const BUDGET: [i32; 2] = [40, 32];

/// How many words may be loaded while the use of a guarded load is put off.
const WORDS_IN_FLIGHT: u32 = 32;

/// Places the instructions of `func`, and removes dead ones.
pub fn place(func: &mut Function, context: &mut Context) {
    let mut uses = dead_code::sweep(func);
    if func.blocks.len() == 1 {
        return;
    }
    let cfg = with_preheaders(func, context);
    uses.resize(func.value_count(), 1);
    let homes = func.value_blocks();
    let guesses = Guesses::compute(func, &cfg);
    let mut placer = Placer { func, cfg: &cfg, homes, guesses, uses };
    if !cfg.loops.is_empty() {
        placer.hoist();
    }
    placer.sink();
}

/// Makes the dominator of each loop header a block that leads only there.
fn with_preheaders(func: &mut Function, context: &mut Context) -> Rc<Cfg> {
    let cfg = context.cfg(func);
    let entries_of = |id: Loop| -> Vec<_> {
        func.blocks[cfg.loops[id].header]
            .preds
            .iter()
            .copied()
            .filter(|&pred| !cfg.contains(id, pred))
            .collect()
    };
    let entries: Vec<_> = cfg.loops.keys().map(entries_of).collect();
    for (data, entries) in cfg.loops.values().zip(entries) {
        if entries.len() > 1 || func.blocks[entries[0]].succs.len() > 1 {
            edit::funnel(func, &entries, data.header);
        }
    }
    context.cfg(func)
}

struct Placer<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    homes: SecondaryMap<Value, PackedOption<Block>>,
    guesses: Guesses,
    /// While hoisting, the uses that have not been hoisted.
    uses: UseCounts,
}

/// What hoisting keeps for each loop.
#[derive(Clone)]
struct Nest {
    /// A block that dominates this one runs on every trip.
    gate: Block,
    added: [i32; 2],
}

/// What the blocks hold, in order, up to and including one of them.
#[derive(Clone, Copy, Default)]
struct Passed {
    loops: u32,
    loaded_words: u32,
}

/// What sinking wants to know about loads.
struct Survey {
    passed: SecondaryMap<Block, Passed>,
    /// Whether a value comes, within its block, from a load that only some paths to the block make.
    awaits_guarded_load: SecondaryMap<Value, bool>,
}

impl Survey {
    fn new(func: &Function, cfg: &Cfg, homes: &SecondaryMap<Value, PackedOption<Block>>) -> Self {
        let mut passed = SecondaryMap::new();
        let mut awaits = SecondaryMap::<Value, bool>::new();
        let mut so_far = Passed::default();
        for &block in &cfg.order {
            let is_header = cfg.loop_headed_by(block).is_some();
            so_far.loops += u32::from(is_header);
            let mut any = false;
            for &value in &func.blocks[block].insts {
                let mut args = func.args(value).iter();
                let does = match func[value].op {
                    Op::Load => {
                        so_far.loaded_words += func[value].ty.bits().div_ceil(32);
                        false
                    }
                    Op::Phi => !is_header && args.any(|&input| is_loaded(func, input)),
                    _ => any && args.any(|&arg| awaits[arg] && homes[arg] == block.into()),
                };
                if does {
                    awaits[value] = true;
                    any = true;
                }
            }
            passed[block] = so_far;
        }
        Self { passed, awaits_guarded_load: awaits }
    }
}

/// Whether `value` is a load, or a word of one.
fn is_loaded(func: &Function, mut value: Value) -> bool {
    while matches!(func[value].op, Op::Bitcast | Op::ExtractElement | Op::Trunc | Op::ZExt) {
        value = func.arg(value, 0);
    }
    func[value].op == Op::Load
}

impl Placer<'_> {
    fn is_movable(&self, value: Value) -> bool {
        let inst = &self.func[value];
        inst.effect() == Effect::Pure
            || inst.effect() == Effect::Reads && inst.flags.contains(Flags::INVARIANT)
    }

    /// Whether selection makes `value` part of its users, at no cost.
    fn is_folded(&self, value: Value) -> bool {
        let func = &*self.func;
        match func[value].op {
            Op::FNeg | Op::FAbs | Op::Bitcast | Op::Trunc | Op::ExtractElement => true,
            Op::PtrAdd => {
                let base = func.arg(value, 0);
                let offset = func.arg(value, 1);
                func[offset].op == Op::Const
                    || func[base].op == Op::GlobalAddr && func[value].ty.bits() == 32
                    || func[offset].op == Op::ZExt
                        && !self.guesses.of(base).divergent
                        && self.guesses.of(offset).divergent
            }
            Op::ZExt => func[value].ty == Type::I64 || func[func.arg(value, 0)].ty != Type::I1,
            Op::ICmp(_) => !self.guesses.of(value).divergent,
            _ => false,
        }
    }

    /// Adds the registers that hold `value`, times `sign`, to a count of each kind.
    fn count(&self, counts: &mut [i32; 2], value: Value, sign: i32) {
        let ty = self.func[value].ty;
        let is_vector = self.guesses.of(value).divergent && ty != Type::I1 || ty.is_float();
        counts[usize::from(is_vector)] += sign * ty.bits().div_ceil(32) as i32;
    }

    fn hoist(&mut self) {
        let cfg = self.cfg;
        let exits = Exits::new(self.func, self.cfg);
        let nest = |id: Loop| {
            let header = cfg.loops[id].header;
            let latches =
                self.func.blocks[header].preds.iter().copied().filter(|&pred| cfg.contains(id, pred));
            let ends = latches.chain(exits.of(id).map(|(from, _)| from));
            Nest { gate: ends.reduce(|a, b| cfg.common_dominator(a, b)).unwrap_or(header), added: [0; 2] }
        };
        let mut nests: Vec<_> = cfg.loops.keys().map(nest).collect();
        for &block in cfg.order.iter().filter(|&&block| cfg.depth(block) > 0) {
            let mut insts = std::mem::take(&mut self.func.blocks[block].insts);
            insts.retain(|&value| !(self.is_movable(value) && self.try_hoist(value, block, &mut nests)));
            self.func.blocks[block].insts = insts;
        }
    }

    /// Lifts `value` out of one loop after another, as far as it may go.
    fn try_hoist(&mut self, value: Value, block: Block, nests: &mut [Nest]) -> bool {
        let cfg = self.cfg;
        let mut target = block;
        let args = self.func.args(value);
        while let Some(id) = cfg.loop_of(target) {
            let nest = &mut nests[id.as_u32() as usize];
            if args.iter().any(|&arg| self.homes[arg].expand().is_some_and(|home| cfg.contains(id, home)))
                || self.func[value].op == Op::Load && !cfg.dominates(target, nest.gate)
            {
                break;
            }
            let mut added = nest.added;
            if !self.is_folded(value) {
                self.count(&mut added, value, 1);
                let freed =
                    args.iter().filter(|&&arg| self.uses[arg.index()] == 1 && self.homes[arg].is_some());
                freed.for_each(|&arg| self.count(&mut added, arg, -1));
            }
            if added[0] > BUDGET[0] || added[1] > BUDGET[1] {
                break;
            }
            nest.added = added;
            target = cfg.idom(cfg.loops[id].header);
        }
        if target != block {
            args.iter().for_each(|&arg| self.uses[arg.index()] -= 1);
            self.homes[value] = target.into();
            edit::insert_before_terminator(self.func, target, value);
        }
        target != block
    }

    /// Visits users before their operands, so that whole expressions sink together.
    fn sink(&mut self) {
        let cfg = self.cfg;
        // For each value, the nearest block that dominates all its uses.
        let mut lowest = SecondaryMap::<Value, PackedOption<Block>>::new();
        lowest.resize(self.func.value_count());
        let note = |lowest: &mut PackedOption<Block>, site: Block| {
            *lowest = lowest.expand().map_or(site, |other| cfg.common_dominator(site, other)).into();
        };
        let survey = Survey::new(self.func, cfg, &self.homes);
        for &block in &cfg.order {
            for &phi in self.func.phis(block) {
                let inputs = self.func.args(phi).iter().zip(&self.func.blocks[block].preds);
                inputs
                    .filter(|(input, _)| self.homes[**input].is_some())
                    .for_each(|(&input, &pred)| note(&mut lowest[input], pred));
            }
        }
        let mut sunk = Vec::new();
        for &block in cfg.order.iter().rev() {
            for &value in self.func.blocks[block].insts[self.func.phis(block).len()..].iter().rev() {
                let wanted =
                    lowest[value].expand().filter(|&wanted| wanted != block && self.is_movable(value));
                let target = wanted.map_or(block, |wanted| self.sink_target(value, block, wanted, &survey));
                for &arg in self.func.args(value).iter().filter(|&&arg| self.homes[arg].is_some()) {
                    note(&mut lowest[arg], target);
                }
                if target != block {
                    self.homes[value] = target.into();
                    sunk.push((target, value));
                }
            }
        }
        self.move_sunk(sunk);
    }

    /// How far towards `wanted` it pays to sink `value`.
    fn sink_target(&self, value: Value, home: Block, wanted: Block, survey: &Survey) -> Block {
        let cfg = self.cfg;
        let func = &*self.func;
        if self.is_folded(value) && cfg.loop_of(home).is_none_or(|id| cfg.contains(id, wanted)) {
            return wanted;
        }
        let mut target = wanted;
        while cfg.loop_of(target) != cfg.loop_of(home) {
            target = cfg.idom(target);
        }
        let start = survey.passed[home];
        let end = survey.passed[target];
        let pays = if func[value].op == Op::Load {
            // An early load hides its latency, which is worth a register unless a loop comes between.
            end.loops > start.loops
        } else if survey.awaits_guarded_load[value]
            && end.loops == start.loops
            && (1..=WORDS_IN_FLIGHT).contains(&(end.loaded_words - start.loaded_words))
        {
            // The scheduler sees one block, so only this lets loads behind separate branches overlap.
            true
        } else {
            let is_held = |&&arg: &&Value| self.guesses.of(arg).carried && self.guesses.of(arg).divergent;
            func.blocks[target].preds[..] == [home] || func.args(value).iter().filter(is_held).count() <= 1
        };
        if pays { target } else { home }
    }

    /// Puts each sunk value at the top of its new block. `sunk` has users before their operands.
    fn move_sunk(&mut self, mut sunk: Vec<(Block, Value)>) {
        if sunk.is_empty() {
            return;
        }
        for &block in &self.cfg.order {
            self.func.blocks[block].insts.retain(|&value| self.homes[value] == block.into());
        }
        sunk.sort_by_key(|&(block, _)| block);
        for arrivals in sunk.chunk_by(|a, b| a.0 == b.0) {
            let block = arrivals[0].0;
            let start = self.func.phis(arrivals[0].0).len();
            self.func.blocks[block]
                .insts
                .splice(start..start, arrivals.iter().rev().map(|&(_, value)| value));
        }
    }
}
