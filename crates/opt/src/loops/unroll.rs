//! Loop unrolling, LLVM's `loop-unroll`, for innermost loops whose trip count is a constant.
//!
//! ```text
//! for i in 0..7 { f(i) }    =>    f(0); for i in (1..7).step_by(3) { f(i); f(i + 1); f(i + 2) }
//! ```
//!
//! Needs rotated loops, and simplifies what it copies. A loop is unrolled fully if the result is small, and
//! otherwise by a divisor of its trip count. Where there is none, a few iterations are *peeled* off in front, so no
//! remainder loop is needed. The copies go first and the original runs last, so the code after the loop keeps its
//! operands. The limits are close to LLVM's for AMDGPU. A loop's own [`Unrolling`] overrides them, and a function that
//! should be small unrolls only what does not grow.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{AddrSpace, Block, BlockData, Function, Objective, Op, Unrolling, Value};

use super::{Exits, entry_and_latch, trip_count};
use crate::edit::{self, Values};
use crate::{Context, cost, simplify, simplify_cfg};

/// The greatest [cost](cost::of) of a fully unrolled loop.
const FULL_LIMIT: u64 = 300;

/// A loop of more iterations gains little from losing the last of its branches.
const MANY_TRIPS: u64 = 32;

/// The most copies, peeled ones included, of a body whose trip count has no small divisor.
const UNEVEN_COPIES: u64 = 8;

/// The limit for a loop of at most [`FEW_TRIPS`], much of whose indexing then folds away.
const FULL_LIMIT_WITH_FEW_TRIPS: u64 = 800;
const FEW_TRIPS: u64 = 10;

/// The limit for a loop that indexes LDS, whose accesses can then be paired.
const FULL_LIMIT_WITH_LDS: u64 = 1000;

/// The limit for a loop that indexes a stack slot, which may then be promoted to registers.
const FULL_LIMIT_WITH_SLOT: u64 = 2700;

/// The most bytes in such a slot. A larger one would not fit the registers.
const SLOT_BYTES: u128 = 1024;

/// The limit for a loop whose author asks for unrolling.
const WISHED_LIMIT: u64 = 16_000;

/// The greatest cost of a partly unrolled body.
const PARTIAL_LIMIT: u64 = 150;

/// The cost of the induction variable and its branch, which copies do not repeat.
const OVERHEAD: u64 = 5;

/// How many levels of a nest may be unrolled.
const ROUND_LIMIT: usize = 4;

/// A function may gain this many instructions, and four times its own size.
const GROWTH_ALLOWANCE: u64 = 20_000;

/// Unrolls what is worth it, simplifies the result, and tells whether there was anything.
pub fn unroll(func: &mut Function, context: &mut Context) -> bool {
    let size: usize = func.blocks.values().map(|block| block.insts.len()).sum();
    let mut budget = GROWTH_ALLOWANCE + 4 * size as u64;
    let mut changed = false;
    for _ in 0..ROUND_LIMIT {
        let cfg = context.cfg(func);
        if cfg.loops.is_empty() || !cfg.is_reducible() {
            break;
        }
        let exits = Exits::new(func, &cfg);
        let mut plans = Vec::new();
        for id in cfg.loops.keys() {
            plans.extend(plan(func, &cfg, &exits, id, &mut budget));
        }
        if plans.is_empty() {
            break;
        }
        let mut copier = Copier::default();
        for plan in &plans {
            copier.unroll(func, cfg.blocks_of(plan.id), plan);
        }
        simplify_cfg(func);
        simplify(func, context);
        changed = true;
        // Only a loop that is gone can have made its parent innermost.
        if !plans.iter().any(|plan| plan.is_full && cfg.loops[plan.id].parent.is_some()) {
            break;
        }
    }
    changed
}

struct Plan {
    id: Loop,
    latch: Block,
    /// How many times the body will appear.
    factor: u64,
    /// How many iterations are peeled off in front of the loop.
    peeled: u64,
    is_full: bool,
}

/// How to unroll loop `id`, if that is worth it. Takes the instructions that it would add out of `budget`.
fn plan(func: &Function, cfg: &Cfg, exits: &Exits, id: Loop, budget: &mut u64) -> Option<Plan> {
    if !cfg.loops[id].innermost {
        return None;
    }
    let (_, latch) = entry_and_latch(func, cfg, id)?;
    let trips = trip_count(func, cfg, id, latch)?;
    if !exits.are_all_from(id, latch) {
        return None;
    }
    let body = Body::measure(func, cfg.blocks_of(id), trips)?;
    let fits = |copies: u64, limit: u64| copies <= limit / body.cost;
    let factor = match Unrolling::from_imm(func[func.terminator(latch)].imm) {
        _ if trips == 1 => 1,
        Unrolling::NEVER => return None,
        Unrolling::Count(count) if fits(trips.min(count.into()), WISHED_LIMIT) => trips.min(count.into()),
        Unrolling::Full if fits(trips, WISHED_LIMIT) => trips,
        _ if func.attributes.objective != Objective::Speed => fits(trips - 1, OVERHEAD).then_some(trips)?,
        _ if fits(trips, body.full_limit) => trips,
        _ => partial_factor(trips, PARTIAL_LIMIT / body.cost)?,
    };
    *budget = budget.checked_sub(body.size * (factor - 1 + trips % factor))?;
    Some(Plan { id, latch, factor, peeled: trips % factor, is_full: factor == trips })
}

/// What one copy of a loop's body takes, and what all may take.
struct Body {
    /// In instructions of the IR.
    size: u64,
    cost: u64,
    full_limit: u64,
}

impl Body {
    /// `None` if the blocks cannot be copied.
    fn measure(func: &Function, blocks: &[Block], trips: u64) -> Option<Self> {
        let mut size = 0;
        let mut cost = 0;
        let mut full_limit = match trips {
            ..=FEW_TRIPS => FULL_LIMIT_WITH_FEW_TRIPS,
            _ if trips <= MANY_TRIPS => FULL_LIMIT,
            _ => PARTIAL_LIMIT,
        };
        for &value in blocks.iter().flat_map(|&block| &func.blocks[block].insts) {
            if func[value].op == Op::Alloca {
                return None;
            }
            size += 1;
            cost += u64::from(cost::of(func, value));
            let is_indexing = func[value].op == Op::PtrAdd && func.as_const(func.arg(value, 1)).is_none();
            full_limit = full_limit.max(match func[value].ty.space() {
                Some(AddrSpace::LOCAL) if is_indexing => FULL_LIMIT_WITH_LDS,
                Some(AddrSpace::PRIVATE) if is_indexing && !is_in_large_slot(func, value) => {
                    FULL_LIMIT_WITH_SLOT
                }
                _ => 0,
            });
        }
        Some(Self { size, cost: cost.saturating_sub(OVERHEAD).max(1), full_limit })
    }
}

/// Whether the sum `pointer` indexes a slot of more than [`SLOT_BYTES`].
fn is_in_large_slot(func: &Function, pointer: Value) -> bool {
    let base = func.arg(pointer, 0);
    func[base].op == Op::Alloca && func.as_const(func.arg(base, 0)).is_some_and(|bytes| bytes > SLOT_BYTES)
}

/// The greatest factor that divides `trips`, or else one that leaves few iterations to peel.
fn partial_factor(trips: u64, most_copies: u64) -> Option<u64> {
    let uneven =
        || (2..=UNEVEN_COPIES).rfind(|factor| factor + trips % factor <= most_copies.min(UNEVEN_COPIES));
    (2..=most_copies).rfind(|&factor| trips.is_multiple_of(factor)).or_else(uneven)
}

/// The code of one iteration.
struct Iteration<'a> {
    /// Its blocks, header first.
    body: &'a [Block],
    latch: Block,
    /// The header's phis, and what each receives from the latch.
    phis: &'a [Value],
    carried: &'a [Value],
}

/// The newest copy of each value and block of the loop being unrolled.
#[derive(Default)]
struct Copier {
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// The operands of the instruction being copied.
    args: Vec<Value>,
}

impl Copier {
    fn value(&self, original: Value) -> Value {
        self.values[original].expand().unwrap_or(original)
    }

    fn block(&self, original: Block) -> Block {
        self.blocks[original].expand().unwrap_or(original)
    }

    fn unroll(&mut self, func: &mut Function, body: &[Block], plan: &Plan) {
        let header = body[0];
        let latch = plan.latch;
        let phis = Values::from_slice(func.phis(header));
        let entry_side = 1 - edit::pred_index(func, header, latch);
        let entry = func.blocks[header].preds[entry_side];
        let first = edit::phi_inputs(func, header, entry);
        let carried = edit::phi_inputs(func, header, latch);
        func.blocks[header].preds.clear();
        let iteration = Iteration { body, latch, phis: &phis, carried: &carried };

        let start = func.new_block();
        edit::rename_succ(func, entry, header, start);
        func.blocks[start].preds.push(entry);
        let (end, inputs) = self.repeat(func, &iteration, plan.peeled, start, first);

        // The phis move to a block of their own, and the header gets its values from the last copy.
        let top = func.new_block();
        let mut new_phis = Values::new();
        for (index, &phi) in phis.iter().enumerate() {
            new_phis.push(func.append(top, func[phi], &[inputs[index], carried[index]]));
        }
        edit::append_jump(func, end, top);
        edit::rename_succ(func, latch, header, top);
        func.blocks[top].preds.push(latch);
        let (end, inputs) = self.repeat(func, &iteration, plan.factor - 1, top, new_phis);
        edit::append_jump(func, end, header);
        for (&phi, &input) in phis.iter().zip(&inputs) {
            func.set_args(phi, &[input]);
        }

        let branch = func.terminator(latch);
        if Unrolling::from_imm(func[branch].imm) != Unrolling::ByCost {
            func[branch].imm = Unrolling::NEVER.to_imm();
        }
        if plan.is_full {
            let exit = func.blocks[latch].succs.iter().copied().find(|&succ| succ != top);
            edit::keep_only_edge(func, latch, exit.expect("the latch leaves the loop"));
        }
        // A later loop reads this one's originals.
        for &block in body {
            for &value in &func.blocks[block].insts {
                self.values[value] = None.into();
            }
        }
    }

    /// Appends `count` iterations to the unterminated block `end`. Returns the new end, and the
    /// next iteration's inputs.
    fn repeat(
        &mut self,
        func: &mut Function,
        iteration: &Iteration,
        count: u64,
        mut end: Block,
        mut inputs: Values,
    ) -> (Block, Values) {
        for _ in 0..count {
            for (&phi, &input) in iteration.phis.iter().zip(&inputs) {
                self.values[phi] = input.into();
            }
            self.copy(func, iteration);
            edit::append_jump(func, end, self.block(iteration.body[0]));
            end = self.block(iteration.latch);
            inputs = iteration.carried.iter().map(|&value| self.value(value)).collect();
        }
        (end, inputs)
    }

    /// Copies one iteration, without the header's phis and the latch's branch.
    fn copy(&mut self, func: &mut Function, &Iteration { body, latch, phis, .. }: &Iteration) {
        for &block in body {
            self.blocks[block] = func.new_block().into();
        }
        for &block in body {
            let copy = self.block(block);
            let data = &func.blocks[block];
            let start = if block == body[0] { phis.len() } else { 0 };
            let end = data.insts.len() - usize::from(block == latch);
            let preds = data.preds.iter().map(|&pred| self.block(pred)).collect();
            let succs = if block == latch {
                Default::default()
            } else {
                data.succs.iter().map(|&succ| self.block(succ)).collect()
            };
            func.blocks[copy] = BlockData { insts: Vec::with_capacity(end - start + 1), succs, preds };
            for position in start..end {
                let value = func.blocks[block].insts[position];
                self.args.clear();
                for &arg in func.args(value) {
                    self.args.push(self.value(arg));
                }
                self.values[value] = func.append(copy, func[value], &self.args).into();
            }
        }
    }
}
