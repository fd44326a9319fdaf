//! Switch lowering, like LLVM's `lower-switch`: turns each switch into two-way branches.
//!
//! Takes any function. The cases are sorted and halved by a binary search down to a few, which are then tested
//! in a chain. There are no jump tables, since the lanes of a wave may want different targets.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Block, Function, Inst, IntPred, Loc, Op, Type, Value};

/// More cases than this are halved by a comparison first.
const LONGEST_CHAIN: usize = 6;

/// Leaves `func` without a switch.
pub fn lower_switches(func: &mut Function) {
    for block in func.blocks.keys() {
        if func.blocks[block].insts.last().is_some_and(|&last| func[last].op == Op::Switch) {
            lower(func, block);
        }
    }
}

struct Lowering<'a> {
    func: &'a mut Function,
    selector: Value,
    default: Block,
    loc: Loc,
    /// The new edges into the switch's targets, as (target, source).
    edges: Vec<(Block, Block)>,
}

fn lower(func: &mut Function, block: Block) {
    let switch = func.blocks[block].insts.pop().expect("the block ends in a switch");
    let targets = std::mem::take(&mut func.blocks[block].succs);
    let selector = func.arg(switch, 0);
    let default = targets[0];
    let mut cases: Vec<_> =
        func.args(switch)[1..].iter().copied().zip(targets[1..].iter().copied()).collect();
    cases.retain(|&(_, target)| target != default);
    cases.sort_by_key(|&(key, _)| func.as_const(key));

    let mut lowering = Lowering { loc: func[switch].loc, func, selector, default, edges: Vec::new() };
    lowering.search(block, &cases);

    let mut sources = SecondaryMap::<Block, Vec<Block>>::new();
    for (target, source) in lowering.edges {
        sources[target].push(source);
    }
    for target in targets {
        replace_pred(func, target, block, &std::mem::take(&mut sources[target]));
    }
}

/// Makes `sources` predecessors of `target` in place of `old`, all with its phi operands.
fn replace_pred(func: &mut Function, target: Block, old: Block, sources: &[Block]) {
    let Some((&first, others)) = sources.split_first() else { return };
    let preds = &mut func.blocks[target].preds;
    let index = preds.iter().position(|&pred| pred == old).expect("the switch leads to its target");
    preds[index] = first;
    preds.extend_from_slice(others);
    for phi in func.phis(target).to_vec() {
        let mut inputs = func.args(phi).to_vec();
        inputs.resize(inputs.len() + others.len(), inputs[index]);
        func.set_args(phi, &inputs);
    }
}

impl Lowering<'_> {
    /// Ends `block` with a binary search of the sorted `cases`.
    fn search(&mut self, block: Block, cases: &[(Value, Block)]) {
        if cases.len() <= LONGEST_CHAIN {
            return self.chain(block, cases);
        }
        let (low, high) = cases.split_at(cases.len() / 2);
        let is_low = self.emit(block, Op::ICmp(IntPred::Ult), &[self.selector, high[0].0]);
        self.emit(block, Op::Branch, &[is_low]);
        for half in [low, high] {
            let next = self.func.new_block();
            self.func.add_edge(block, next);
            self.search(next, half);
        }
    }

    /// One branch for each target, however many cases lead to it.
    fn chain(&mut self, mut block: Block, cases: &[(Value, Block)]) {
        let mut cases = cases.to_vec();
        if cases.is_empty() {
            self.emit(block, Op::Jump, &[]);
        }
        while let Some(&(_, target)) = cases.first() {
            let mut taken = None;
            for (key, _) in cases.extract_if(.., |case| case.1 == target) {
                let equal = self.emit(block, Op::ICmp(IntPred::Eq), &[self.selector, key]);
                taken = Some(match taken {
                    Some(earlier) => self.emit(block, Op::Or, &[earlier, equal]),
                    None => equal,
                });
            }
            self.emit(block, Op::Branch, taken.as_slice());
            self.leave(block, target);
            if !cases.is_empty() {
                let next = self.func.new_block();
                self.func.add_edge(block, next);
                block = next;
            }
        }
        self.leave(block, self.default);
    }

    fn leave(&mut self, block: Block, target: Block) {
        self.func.blocks[block].succs.push(target);
        self.edges.push((target, block));
    }

    fn emit(&mut self, block: Block, op: Op, args: &[Value]) -> Value {
        let ty = if op.is_terminator() { Type::VOID } else { Type::I1 };
        self.func.append(block, Inst::new(op, ty).at(self.loc), args)
    }
}
