//! Code sinking, LLVM's `sink`: moves an instruction down to the nearest common dominator of its uses.
//!
//! It then runs only on the paths that need it, and its result is live for less long. Its operands are live for
//! longer, so it moves only if that lengthens no more live ranges than it shortens. It enters a loop only if
//! selection folds it into its users. A chain of sums passes that test at every step, and would still strand all its
//! terms, so each block has a budget for the values that sinking keeps live past its end.
//!
//! A *guarded* load is one under a branch, whose result reaches its users through a phi. Sinking those users past
//! later loads lets several loads be in flight at once.
//!
//! A whole tile that is read from LDS just before a branch follows its users into that branch. There the scheduler can
//! read it piece by piece, so that it is never in registers all at once.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Effect, Function, Op, Value};

use super::Placer;

/// How many words may be loaded while the use of a guarded load is put off.
const WORDS_IN_FLIGHT: u32 = 32;

/// How many more values sinking may keep live past the end of a block.
const MOST_STRANDED: i32 = 12;

/// The operands that stay behind when their users sink.
#[derive(Default)]
struct Stranded {
    is_stranded: SecondaryMap<Value, bool>,
    /// For each block, how many more values are live at its end than before.
    growth: SecondaryMap<Block, i32>,
}

/// Running totals over the blocks in order. The difference of two says what lies between their blocks.
#[derive(Clone, Copy, Default)]
struct Totals {
    loops: u32,
    loaded_words: u32,
}

/// What sinking wants to know about loads.
struct LoadInfo {
    totals: SecondaryMap<Block, Totals>,
    /// For each block, the words that it reads from LDS after its last write.
    trailing_lds_words: SecondaryMap<Block, u32>,
    /// Whether a value comes, within its block, from a load that only some paths to the block make.
    awaits_guarded_load: SecondaryMap<Value, bool>,
}

impl LoadInfo {
    fn new(func: &Function, cfg: &Cfg, def_blocks: &SecondaryMap<Value, PackedOption<Block>>) -> Self {
        let mut totals = SecondaryMap::new();
        let mut awaits = SecondaryMap::<Value, bool>::new();
        let mut trailing_lds_words = SecondaryMap::new();
        let mut so_far = Totals::default();
        for &block in &cfg.order {
            let is_header = cfg.loop_headed_by(block).is_some();
            so_far.loops += u32::from(is_header);
            let mut any = false;
            for &value in &func.blocks[block].insts {
                let args = || func.args(value).iter();
                let awaits_load = match func[value].op {
                    Op::Load => {
                        so_far.loaded_words += func[value].ty.bits().div_ceil(32);
                        false
                    }
                    Op::Phi => !is_header && args().any(|&input| is_loaded(func, input)),
                    _ => any && args().any(|&arg| awaits[arg] && def_blocks[arg] == block.into()),
                };
                if awaits_load {
                    awaits[value] = true;
                    any = true;
                }
            }
            totals[block] = so_far;
            if func.blocks[block].succs.len() > 1 {
                let reads = after_last_write(func, block).iter().filter(|&&value| reads_lds(func, value));
                trailing_lds_words[block] = reads.map(|&load| func[load].ty.bits().div_ceil(32)).sum();
            }
        }
        Self { totals, trailing_lds_words, awaits_guarded_load: awaits }
    }

    fn ends_with_tile(&self, block: Block) -> bool {
        self.trailing_lds_words[block] > WORDS_IN_FLIGHT
    }
}

/// The instructions of `block` between the last that has an effect and its terminator.
fn after_last_write(func: &Function, block: Block) -> &[Value] {
    let insts = &func.blocks[block].insts;
    let body = &insts[..insts.len() - 1];
    &body[body.iter().rposition(|&value| func[value].effect() == Effect::Writes).map_or(0, |last| last + 1)..]
}

fn reads_lds(func: &Function, value: Value) -> bool {
    func[value].op == Op::Load && func[func.arg(value, 0)].ty.space() == Some(AddrSpace::LOCAL)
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
        let note = |use_dominator: &mut PackedOption<Block>, site: Block| match use_dominator.expand() {
            None => *use_dominator = site.into(),
            Some(other) if other == site => {}
            Some(other) => *use_dominator = cfg.common_dominator(site, other).into(),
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
        let mut stranded = Stranded::default();
        for &block in cfg.order.iter().rev() {
            // The tile's part of the block, with the terminator.
            let tile_length =
                if loads.ends_with_tile(block) { after_last_write(self.func, block).len() + 1 } else { 0 };
            let insts = &self.func.blocks[block].insts[self.func.phis(block).len()..];
            for (from_end, &value) in insts.iter().rev().enumerate() {
                let target = match use_dominator[value].expand() {
                    Some(wanted) if from_end < tile_length && self.follows_tile(value, block, wanted) => {
                        wanted
                    }
                    Some(wanted) if wanted != block && self.is_movable(value) => {
                        self.sink_target(value, block, wanted, &loads, &mut stranded)
                    }
                    _ => block,
                };
                for &arg in self.func.args(value) {
                    if self.def_blocks[arg].is_some() {
                        note(&mut use_dominator[arg], target);
                    }
                }
                if target != block {
                    self.def_blocks[value] = target.into();
                    sunk.push((target, value));
                }
            }
        }
        self.move_sunk(sunk);
    }

    /// Whether `value`, from the tile at the end of `block`, can go to the branch `wanted`.
    fn follows_tile(&self, value: Value, block: Block, wanted: Block) -> bool {
        (self.is_movable(value) || reads_lds(self.func, value))
            && self.func.blocks[wanted].preds[..] == [block]
            && self.cfg.loop_of(wanted) == self.cfg.loop_of(block)
    }

    /// How far towards `wanted` it pays to sink `value`.
    fn sink_target(
        &self,
        value: Value,
        def_block: Block,
        wanted: Block,
        loads: &LoadInfo,
        stranded: &mut Stranded,
    ) -> Block {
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
                variance.is_from_phi_or_memory() && variance.is_divergent()
            };
            let is_cheap = func.blocks[target].preds[..] == [def_block]
                || func.args(value).iter().filter(holds_vector_register).count() <= 1;
            is_cheap && target != def_block && self.try_strand(value, def_block, stranded)
        };
        if pays { target } else { def_block }
    }

    /// Charges `block` with the loaded operands that `value` would leave behind, unless that exceeds its budget.
    fn try_strand(&self, value: Value, block: Block, stranded: &mut Stranded) -> bool {
        let is_left = |arg: Value| {
            self.def_blocks[arg] == block.into() && self.variances.of(arg).is_from_phi_or_memory()
        };
        let mut growth = stranded.growth[block] - i32::from(is_left(value));
        for &arg in self.func.args(value) {
            growth += i32::from(is_left(arg) && !stranded.is_stranded[arg]);
        }
        if growth > MOST_STRANDED {
            return false;
        }
        stranded.growth[block] = growth;
        for &arg in self.func.args(value) {
            stranded.is_stranded[arg] = true;
        }
        true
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
