//! Simplifies a fresh layout: removes empty arms, and marks short ones for if-conversion by predication.

use wavelift_ir::Block;
use wavelift_isa::r600::AluOp;
use wavelift_mir::r600::{self, BlockData, Effect, Function, Inst, Location, Op, Src, Step};

/// The most instructions in an arm that runs under the predicate.
const PREDICATION_LIMIT: usize = 8;

pub(super) fn tidy(func: &mut Function) {
    let mut steps = Vec::with_capacity(func.layout.len());
    // The places of each open `if` and of its `else`.
    let mut open = Vec::new();
    for step in std::mem::take(&mut func.layout) {
        match step {
            Step::Block(block) if func.blocks[block].insts.is_empty() => continue,
            Step::If => open.push((steps.len(), None)),
            Step::Else => open.last_mut().expect("an `if` is open").1 = Some(steps.len()),
            Step::EndIf => {
                let (start, middle) = open.pop().expect("an `if` is open");
                end_if(func, &mut steps, start, middle);
                continue;
            }
            _ => {}
        }
        steps.push(step);
    }
    func.layout = steps;
}

/// Ends the `if` at `start`, whose `else` is at `middle`.
fn end_if(func: &mut Function, steps: &mut Vec<Step>, start: usize, middle: Option<usize>) {
    let Step::Block(head) = steps[start - 1] else { unreachable!("an `if` follows its test") };
    let mut no = middle.map_or(Vec::new(), |middle| steps.drain(middle..).skip(1).collect());
    let mut yes = steps.split_off(start + 1);

    // A lane's destination means nothing until it is pending, so an arm that only sets it can do so early.
    // The lanes at a guard, which has no successors, are pending already.
    let is_guard = func.blocks[head].succs.is_empty();
    if !is_guard {
        hoist_destinations(func, head, &mut yes, &mut no);
    }

    if yes.is_empty() && no.is_empty() {
        func.blocks[head].insts.pop();
        return steps.truncate(start - usize::from(func.blocks[head].insts.is_empty()));
    }
    if yes.is_empty() {
        invert_test(&mut func.blocks[head]);
        std::mem::swap(&mut yes, &mut no);
    }
    let is_short =
        |arm: &[Step]| arm.is_empty() || sole_block(arm).is_some_and(|it| is_short(&func.blocks[it]));
    if is_short(&yes) && is_short(&no) {
        for block in [sole_block(&yes), sole_block(&no)].into_iter().flatten() {
            func.blocks[block].is_predicable = true;
        }
    }
    steps.extend(yes);
    if !no.is_empty() {
        steps.push(Step::Else);
        steps.extend(no);
    }
    steps.push(Step::EndIf);
}

/// Empties each arm that only sets the destination, and lets `head` do that.
fn hoist_destinations(func: &mut Function, head: Block, yes: &mut Vec<Step>, no: &mut Vec<Step>) {
    let if_yes = only_destination(func, yes);
    let if_no = only_destination(func, no);
    match (if_yes, if_no) {
        (Some(if_yes), Some(if_no)) => select_destination(func, head, if_yes, if_no),
        (Some(write), None) | (None, Some(write)) => func.blocks[head].append(write),
        (None, None) => {}
    }
    for (arm, write) in [(yes, if_yes), (no, if_no)] {
        if write.is_some()
            && let Some(block) = sole_block(arm)
        {
            func.blocks[block].insts.clear();
            arm.clear();
        }
    }
}

fn sole_block(arm: &[Step]) -> Option<Block> {
    if let [Step::Block(block)] = *arm { Some(block) } else { None }
}

/// Stores to LDS count, but loads do not, since only some lanes would then take from the queue.
fn is_short(data: &BlockData) -> bool {
    let is_simple =
        |inst: &Inst| matches!(inst.op, Op::Alu(op) if !op.pushes_queue()) && inst.effect != Effect::Barrier;
    data.insts.len() <= PREDICATION_LIMIT && data.insts.iter().all(is_simple)
}

/// The instruction of `arm`, if all that it does is set the destination to a constant.
fn only_destination(func: &Function, arm: &[Step]) -> Option<Inst> {
    let [inst] = func.blocks[sole_block(arm)?].insts[..] else { return None };
    let is_write = inst.op == Op::Alu(AluOp::Mov) && inst.def.expand() == func.destination;
    is_write.then_some(inst)
}

/// Lets the test of `head` choose between two destinations.
fn select_destination(func: &mut Function, head: Block, if_yes: Inst, if_no: Inst) {
    let test = *func.blocks[head].insts.last().expect("the block ends in a test");
    let yes = if_yes.srcs[0];
    let no = if_no.srcs[0];
    let srcs = match (test.op, test.srcs) {
        (Op::Alu(AluOp::PredSeteInt), [value, Src::ZERO, _]) => [value, yes, no],
        (Op::Alu(AluOp::PredSetneInt), [value, Src::ZERO, _]) => [value, no, yes],
        _ => {
            let row =
                r600::TESTS.iter().find(|row| test.op == Op::Alu(row.1)).expect("tests compare integers");
            let mask = func.regs.push(Location::default());
            func.blocks[head].append(Inst { op: Op::Alu(row.0), def: mask.into(), ..test });
            [mask.into(), no, yes]
        }
    };
    func.blocks[head].append(Inst { op: Op::Alu(AluOp::CndeInt), srcs, ..if_yes });
}

/// Makes the test that ends a block give the opposite answer.
pub(super) fn invert_test(data: &mut BlockData) {
    let test = data.insts.last_mut().expect("the block ends in a test");
    let opposite = test.alu_op().and_then(|op| r600::opposite(op, test.srcs[0], test.srcs[1]));
    let (op, a, b) = opposite.expect("tests compare integers");
    test.op = Op::Alu(op);
    test.srcs[0] = a;
    test.srcs[1] = b;
    data.succs.reverse();
}
