//! Code sinking, LLVM's `sink`: moves an instruction down to the nearest common dominator of its uses.
//!
//! It then runs only on the paths that need it, and its result is live for less long. Its operands are live for
//! longer, so it moves only if that lengthens no more live ranges than it shortens. It enters a loop only if
//! selection folds it into its users.
//!
//! A *guarded* load is one under a branch, whose result reaches its users through a phi. Sinking those users past
//! later loads lets several loads be in flight at once.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op, Value};

use super::Placer;

/// How many words may be loaded while the use of a guarded load is put off.
const WORDS_IN_FLIGHT: u32 = 32;

/// Running totals over the blocks in order. The difference of two says what lies between their blocks.
#[derive(Clone, Copy, Default)]
struct Totals {
    loops: u32,
    loaded_words: u32,
}

/// What sinking wants to know about loads.
struct LoadInfo {
    totals: SecondaryMap<Block, Totals>,
    /// Whether a value comes, within its block, from a load that only some paths to the block make.
    awaits_guarded_load: SecondaryMap<Value, bool>,
}

impl LoadInfo {
    fn new(func: &Function, cfg: &Cfg, def_blocks: &SecondaryMap<Value, PackedOption<Block>>) -> Self {
        let mut totals = SecondaryMap::new();
        let mut awaits = SecondaryMap::<Value, bool>::new();
        let mut so_far = Totals::default();
        for &block in &cfg.order {
            let is_header = cfg.loop_headed_by(block).is_some();
            so_far.loops += u32::from(is_header);
            let mut any = false;
            for &value in &func.blocks[block].insts {
                let mut args = func.args(value).iter();
                let awaits_load = match func[value].op {
                    Op::Load => {
                        so_far.loaded_words += func[value].ty.bits().div_ceil(32);
                        false
                    }
                    Op::Phi => !is_header && args.any(|&input| is_loaded(func, input)),
                    _ => any && args.any(|&arg| awaits[arg] && def_blocks[arg] == block.into()),
                };
                if awaits_load {
                    awaits[value] = true;
                    any = true;
                }
            }
            totals[block] = so_far;
        }
        Self { totals, awaits_guarded_load: awaits }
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
    /// Visits users before their operands, so that whole expressions sink together.
    pub(super) fn sink(&mut self) {
        let cfg = self.cfg;
        // For each value, the nearest block that dominates all its uses.
        let mut use_dominator = SecondaryMap::<Value, PackedOption<Block>>::new();
        use_dominator.resize(self.func.value_count());
        let note = |use_dominator: &mut PackedOption<Block>, site: Block| {
            *use_dominator =
                use_dominator.expand().map_or(site, |other| cfg.common_dominator(site, other)).into();
        };
        let loads = LoadInfo::new(self.func, cfg, &self.def_blocks);
        for &block in &cfg.order {
            for &phi in self.func.phis(block) {
                // A phi uses its input at the end of the predecessor.
                for (&input, &pred) in self.func.args(phi).iter().zip(&self.func.blocks[block].preds) {
                    if self.def_blocks[input].is_some() {
                        note(&mut use_dominator[input], pred);
                    }
                }
            }
        }
        let mut sunk = Vec::new();
        for &block in cfg.order.iter().rev() {
            for &value in self.func.blocks[block].insts[self.func.phis(block).len()..].iter().rev() {
                let target = match use_dominator[value].expand() {
                    Some(wanted) if wanted != block && self.is_movable(value) => {
                        self.sink_target(value, block, wanted, &loads)
                    }
                    _ => block,
                };
                for &arg in self.func.args(value).iter().filter(|&&arg| self.def_blocks[arg].is_some()) {
                    note(&mut use_dominator[arg], target);
                }
                if target != block {
                    self.def_blocks[value] = target.into();
                    sunk.push((target, value));
                }
            }
        }
        self.move_sunk(sunk);
    }

    /// How far towards `wanted` it pays to sink `value`.
    fn sink_target(&self, value: Value, def_block: Block, wanted: Block, loads: &LoadInfo) -> Block {
        let cfg = self.cfg;
        let func = &*self.func;
        if self.folds_into_users(value) && cfg.loop_of(def_block).is_none_or(|id| cfg.contains(id, wanted)) {
            return wanted;
        }
        let mut target = wanted;
        while cfg.loop_of(target) != cfg.loop_of(def_block) {
            target = cfg.idom(target);
        }
        let start = loads.totals[def_block];
        let end = loads.totals[target];
        let pays = if func[value].op == Op::Load {
            // An early load hides its latency, which is worth a register unless a loop comes between.
            end.loops > start.loops
        } else if loads.awaits_guarded_load[value]
            && end.loops == start.loops
            && (1..=WORDS_IN_FLIGHT).contains(&(end.loaded_words - start.loaded_words))
        {
            // The scheduler sees one block, so only this lets loads behind separate branches overlap.
            true
        } else {
            let holds_vector_register = |&&arg: &&Value| {
                let variance = self.variances.of(arg);
                variance.from_phi_or_memory && variance.divergent
            };
            func.blocks[target].preds[..] == [def_block]
                || func.args(value).iter().filter(holds_vector_register).count() <= 1
        };
        if pays { target } else { def_block }
    }

    /// Puts each sunk value at the top of its new block. `sunk` has users before their operands.
    fn move_sunk(&mut self, mut sunk: Vec<(Block, Value)>) {
        if sunk.is_empty() {
            return;
        }
        for &block in &self.cfg.order {
            self.func.blocks[block].insts.retain(|&value| self.def_blocks[value] == block.into());
        }
        sunk.sort_by_key(|&(block, _)| block);
        for arrivals in sunk.chunk_by(|a, b| a.0 == b.0) {
            let block = arrivals[0].0;
            let start = self.func.phis(block).len();
            let values = arrivals.iter().rev().map(|&(_, value)| value);
            self.func.blocks[block].insts.splice(start..start, values);
        }
    }
}
