//! Code motion, the pass `place`: moves pure instructions and invariant loads to better blocks.
//!
//! First [`hoist`] moves them out of loops, and then [`sink`] moves them down towards their users. This is a
//! cautious form of Click's *Global Code Motion / Global Value Numbering*. On a GPU, a register that stays live
//! can cost more in occupancy than the instruction that it saves, so both steps watch register pressure.
//!
//! Needs a reducible CFG without unreachable blocks. Afterwards every loop has a preheader, and no code is dead.

mod exit_test;
mod hoist;
mod sink;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Effect, Flags, Function, Op, Type, Value};

use crate::dead_code::{self, UseCounts};
use crate::variance::Variances;
use crate::{Context, edit};

/// Places the instructions of `func`, and removes dead ones.
pub fn place(func: &mut Function, context: &mut Context) {
    let mut uses = dead_code::sweep(func);
    if func.blocks.len() == 1 {
        return;
    }
    let cfg = with_preheaders(func, context);
    uses.resize(func.value_count(), 1);
    let def_blocks = func.value_blocks();
    let variances = Variances::compute(func, &cfg);
    let mut placer = Placer { func, cfg: &cfg, def_blocks, variances, uses };
    if !cfg.loops.is_empty() {
        placer.hoist();
        for id in cfg.loops.keys() {
            placer.test_next_value(id);
        }
    }
    placer.sink();
}

/// Gives each loop a preheader: a block that is the only way into the loop, and leads nowhere else.
fn with_preheaders(func: &mut Function, context: &mut Context) -> Rc<Cfg> {
    let cfg = context.cfg(func);
    let block_count = func.blocks.len();
    for (id, data) in cfg.loops.iter() {
        let preds = func.blocks[data.header].preds.iter().copied();
        let entries: Vec<_> = preds.filter(|&pred| !cfg.contains(id, pred)).collect();
        if entries.len() > 1 || func.blocks[entries[0]].succs.len() > 1 {
            edit::split_predecessors(func, &entries, data.header);
        }
    }
    if func.blocks.len() == block_count { cfg } else { context.cfg(func) }
}

struct Placer<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    /// The block that each instruction is in.
    def_blocks: SecondaryMap<Value, PackedOption<Block>>,
    variances: Variances,
    /// While hoisting, the uses that have not been hoisted.
    uses: UseCounts,
}

impl Placer<'_> {
    /// Whether `value` gives the same result wherever its operands are available.
    fn is_movable(&self, value: Value) -> bool {
        let inst = &self.func[value];
        match inst.effect() {
            Effect::Pure => true,
            Effect::Reads => inst.flags.contains(Flags::INVARIANT),
            _ => false,
        }
    }

    /// Whether selection makes `value` part of its users, at no cost.
    fn folds_into_users(&self, value: Value) -> bool {
        let func = &*self.func;
        match func[value].op {
            Op::FNeg | Op::FAbs | Op::Bitcast | Op::Trunc => true,
            Op::ExtractElement => func[func.arg(value, 1)].op == Op::Const,
            // The addressing modes: a constant offset, an LDS variable as the base, or a uniform
            // base and a 32-bit offset.
            Op::PtrAdd => {
                let base = func.arg(value, 0);
                let offset = func.arg(value, 1);
                if func[offset].op == Op::Const {
                    return true;
                }
                if func[base].op == Op::GlobalAddr && func[value].ty.bits() == 32 {
                    return true;
                }
                func[offset].op == Op::ZExt
                    && !self.variances.of(base).is_divergent()
                    && self.variances.of(offset).is_divergent()
            }
            Op::ZExt => func[value].ty == Type::I64 || func[func.arg(value, 0)].ty != Type::I1,
            Op::ICmp(_) => !self.variances.of(value).is_divergent(),
            _ => false,
        }
    }
}
