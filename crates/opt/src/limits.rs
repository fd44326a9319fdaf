//! Size checks, which refuse a kernel on which time and memory would grow faster than the input. They change no code.

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Error, Function, Module, Op, Value};

use crate::Context;
use crate::rewrite::instructions;

/// The most instructions that inlining, legalisation and expansion may add to one kernel, together. With this, no
/// short text needs more than 1 GiB of memory.
pub(crate) const GROWTH: u64 = 500_000;

/// The most levels of loops, and the most blocks at which lanes may be waiting at one time.
pub(crate) const NESTING: u32 = 1024;

/// The limit on the number of loops that an edge leaves, summed over all edges.
const LOOP_EXITS: usize = 2 << 20;

/// The limit on the length of a value's live range in blocks, summed over all values.
const LIVE_RANGES: u64 = 64 << 20;

/// Refuses a kernel whose wide values and costly operations would come to too many instructions, and
/// otherwise makes room for them. It has already gained `inlined` instructions.
pub fn check_growth(module: &Module, func: &mut Function, inlined: u64) -> Result<(), Error> {
    let mut growth = 0;
    for value in instructions(func) {
        growth += expanded_size(module, func, value) - 1;
        if inlined + growth > GROWTH {
            let message =
                format!("by here the kernel would grow by more than the limit of {GROWTH} instructions");
            return Err(Error::new(func[value].loc, message).of_input());
        }
    }
    func.reserve(func.value_count() / 2 + 2 * growth as usize);
    Ok(())
}

/// A rough count of the instructions that `value` becomes.
fn expanded_size(module: &Module, func: &Function, value: Value) -> u64 {
    use Op::*;
    let op = func[value].op;
    let operand = |index| func[func.arg(value, index)].ty;
    let ty = match op {
        Store => operand(1),
        Reduce(_) => operand(func.args(value).len() - 1),
        ICmp(_) | FCmp(_) => operand(0),
        _ => func[value].ty,
    };
    let parts = if ty.is_aggregate() { module.parts_of(ty).max(1) } else { ty.lanes().into() };
    let each = match op {
        // Most elements stay as they are, and need no instruction.
        InsertElement | InsertValue | ShuffleVector => return parts.div_ceil(16),
        UDiv | SDiv | URem | SRem if func[func.arg(value, 1)].op == Const => 4,
        UDiv | SDiv | URem | SRem if ty.element_bits() > 32 => 200,
        UDiv | SDiv | URem | SRem | FRem | Pow | Powi | MemCopy | MemMove | MemSet => 30,
        FDiv | Sqrt | Exp | Exp10 | Log | Log10 | Round => 10,
        _ if ty.element_bits() > 64 => 10,
        _ => 1,
    };
    parts * each
}

/// Refuses loops that nest too deeply. Several passes do work for each loop around each block.
pub fn check_nesting(func: &Function, context: &mut Context) -> Result<(), Error> {
    let cfg = context.cfg(func);
    if let Some(deep) = cfg.loops.values().find(|data| data.depth == NESTING + 1) {
        return Err(nests_too_deeply(func, deep.header));
    }
    let mut exits = 0;
    for &from in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        for &to in &func.blocks[from].succs {
            exits += cfg.loops_left(from, to).count();
            if exits > LOOP_EXITS {
                let message = format!("by here loops have more than the limit of {LOOP_EXITS} exits in all");
                return Err(Error::new(func[func.terminator(from)].loc, message).of_input());
            }
        }
    }
    Ok(())
}

pub(crate) fn nests_too_deeply(func: &Function, block: Block) -> Error {
    let message = format!("loops nest deeper than the limit of {NESTING} levels");
    Error::new(func[func.terminator(block)].loc, message).of_input()
}

/// Refuses a kernel that keeps very many values live through very many blocks, since liveness analysis lists each pair.
pub fn check_live_ranges(func: &Function, context: &mut Context) -> Result<(), Error> {
    if func.value_count() as u64 * func.blocks.len() as u64 <= LIVE_RANGES {
        return Ok(());
    }
    let cfg = context.cfg(func);
    let def_blocks = func.value_blocks();
    let mut lengths = vec![0; func.value_count()];
    for &block in &cfg.order {
        let data = &func.blocks[block];
        for &user in &data.insts {
            for (index, &arg) in func.args(user).iter().enumerate() {
                let Some(def_block) = def_blocks[arg].expand() else { continue };
                let site = if func[user].op == Op::Phi { data.preds[index] } else { block };
                // What a loop takes from outside stays live to its end.
                let entered = cfg.loops_left(site, def_block).last();
                let end = entered.map_or(cfg.position(site), |id| cfg.loops[id].span.end);
                lengths[arg.index()] = end.saturating_sub(cfg.position(def_block)).max(lengths[arg.index()]);
            }
        }
    }
    let total: u64 = lengths.into_iter().map(u64::from).sum();
    if total <= LIVE_RANGES {
        return Ok(());
    }
    let average = total / cfg.order.len() as u64;
    let blocks = cfg.order.len();
    let message = format!(
        "some {average} values are live in each of {blocks} blocks; the limit on the product is {LIVE_RANGES}"
    );
    Err(Error::new(func.loc, message).of_input())
}
