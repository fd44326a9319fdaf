//! Computes cheap values again in each block that uses them, so that they need no register on the way.
//!
//! A value qualifies if one plain vector instruction makes it. Its operands then stay live instead, which
//! pays only if they are scalar, are live anyway, or serve several such values (Briggs, Cooper and
//! Torczon, *Rematerialization*).

use cranelift_entity::SecondaryMap;
use wavelift_ir::Block;
use wavelift_ir::collections::Lookup;
use wavelift_isa::{Flags, OperandType, Unit};
use wavelift_mir::{Analysis, Bank, Function, Inst, LiveSet, Reg, VReg, Word};

/// How many values must share an operand that is not live anyway.
const SHARERS: u32 = 3;

/// A value that can be computed again.
#[derive(Clone, Copy)]
pub struct Recipe {
    value: VReg,
    inst: Inst,
    home: Block,
    /// The most loops around a use that are not around the definition.
    extra_loops: u32,
    is_used_at_home: bool,
}

/// What to compute again.
pub struct Plan {
    pub values: Vec<Recipe>,
    /// How many fewer vector registers are then live into the block in question.
    pub freed: u32,
}

/// Picks the cheapest values that free up to `wanted` registers in `block`.
pub fn plan(func: &Function, analysis: &Analysis, block: Block, wanted: u32) -> Plan {
    let live = analysis.liveness.live_in(block).only(Bank::Vector);
    if wanted == 0 || live.iter().next().is_none() {
        return Plan { values: Vec::new(), freed: 0 };
    }
    let mut candidates = recipes(func, analysis, live);
    candidates.sort_by_key(|recipe| recipe.extra_loops);

    let operands = |recipe: &Recipe| func.regs_in(Bank::Vector, recipe.inst.srcs()).map(|src| src.id);
    let mut sharers = SecondaryMap::<VReg, u32>::new();
    candidates.iter().flat_map(operands).for_each(|operand| sharers[operand] += 1);
    // An operand of one value must stay where it is, so it is never a value of the plan itself.
    candidates.retain(|recipe| sharers[recipe.value] == 0);

    let mut is_live = SecondaryMap::<VReg, bool>::new();
    live.iter().for_each(|value| is_live[value] = true);
    let mut values = Vec::new();
    let mut freed = 0_i64;
    for recipe in candidates {
        if freed < wanted.into()
            && operands(&recipe).all(|operand| is_live[operand] || sharers[operand] >= SHARERS)
        {
            let newly_live =
                operands(&recipe).filter(|&operand| !std::mem::replace(&mut is_live[operand], true));
            freed += 1 - newly_live.count() as i64;
            values.push(recipe);
        }
    }
    Plan { values, freed: freed.max(0) as u32 }
}

/// Whether `inst` gives each lane the same in whichever block it runs, and soon.
fn is_cheap(func: &Function, inst: &Inst) -> bool {
    let is_plain = inst.opcode().map(|opcode| opcode.info()).is_some_and(|info| {
        info.unit == Unit::Valu
            && !info.is(Flags::CROSS_LANE | Flags::EFFECTS)
            && !info.srcs.iter().any(|ty| matches!(ty, OperandType::Mask | OperandType::Vcc))
    });
    let is_steady = |word: &Word| {
        matches!(word, Word::Const(_)) || word.reg().is_some_and(|reg| reg.bank != Bank::Accumulator)
    };
    is_plain
        && inst.encoding.is_none()
        && inst.tied_source().is_empty()
        && matches!(func.words[inst.defs()], [Word::Reg(Reg { bank: Bank::Vector, .. })])
        && func.words[inst.srcs()].iter().all(is_steady)
}

/// The recipes of those of `live` that can be computed again at each of their uses.
fn recipes(func: &Function, analysis: &Analysis, live: LiveSet) -> Vec<Recipe> {
    let cfg = &analysis.cfg;
    let mut found = Lookup::<VReg, Recipe>::default();
    for &block in &cfg.order {
        for inst in &func.blocks[block].insts {
            for src in func.regs_in(Bank::Vector, inst.srcs()).filter(|src| live.contains(src.id)) {
                let Some(recipe) = found.get_mut(&src.id) else { continue };
                // After a loop, a scalar operand holds what the last lanes to leave it saw.
                if cfg.loop_of(recipe.home).is_some_and(|id| !cfg.contains(id, block)) {
                    found.remove(&src.id);
                    continue;
                }
                recipe.extra_loops = recipe.extra_loops.max(cfg.depth(block) - cfg.depth(recipe.home));
                recipe.is_used_at_home |= block == recipe.home;
            }
            let value = func.regs(inst.defs()).next().map(|def| def.id);
            if let Some(value) = value.filter(|&value| live.contains(value) && is_cheap(func, inst)) {
                found.insert(
                    value,
                    Recipe { value, inst: *inst, home: block, extra_loops: 0, is_used_at_home: false },
                );
            }
        }
    }
    let phi_inputs = func.blocks.values().flat_map(|data| &data.phis).flat_map(|phi| &phi.inputs);
    phi_inputs.filter_map(|input| input.reg()).for_each(|input| _ = found.remove(&input.id));
    live.iter().filter_map(|value| found.get(&value).copied()).collect()
}

impl Plan {
    /// A copy of `original` in which each block makes the values that it uses, just before it first does.
    pub fn carry_out(&self, original: &Function) -> Function {
        let mut func = original.clone();
        let mut recipes = SecondaryMap::<VReg, Option<&Recipe>>::new();
        self.values.iter().for_each(|recipe| recipes[recipe.value] = Some(recipe));
        let mut copies = SecondaryMap::<VReg, Option<(Block, Word)>>::new();
        for (block, data) in original.blocks.iter() {
            let mut insts = Vec::with_capacity(data.insts.len());
            for inst in &data.insts {
                for place in inst.srcs() {
                    let recipe = func.words[place].reg().and_then(|src| recipes[src.id]);
                    let Some(recipe) = recipe.filter(|recipe| recipe.home != block) else { continue };
                    let known = copies[recipe.value].filter(|&(home, _)| home == block);
                    func.words[place] =
                        known.map_or_else(|| make(&mut func, recipe, &mut insts), |(_, copy)| copy);
                    copies[recipe.value] = Some((block, func.words[place]));
                }
                let recipe = func.regs(inst.defs()).next().and_then(|def| recipes[def.id]);
                insts.extend(recipe.is_none_or(|recipe| recipe.is_used_at_home).then_some(*inst));
            }
            func.blocks[block].insts = insts;
        }
        func
    }
}

fn make(func: &mut Function, recipe: &Recipe, insts: &mut Vec<Inst>) -> Word {
    let inst = func.duplicate(&recipe.inst);
    let value = Word::Reg(func.new_reg(Bank::Vector));
    func.words[inst.defs().start] = value;
    insts.push(inst);
    value
}
