//! *Waterfall* loops, for an instruction that needs an operand in scalar registers although lanes disagree about it.
//! LLVM makes them in `SIInstrInfo::legalizeOperands`.
//!
//! Each trip serves the lanes that agree with the first one that is left:
//!
//! ```text
//! do { first = readfirstlane x;  if (first == x) result = op(first) } while (first != x)
//! ```

use wavelift_ir::{Function, Intrinsic, Op, Type, Value};

use super::Uniformity;
use crate::rewrite::{Outcome, Rewriter, Term, Terms, instructions};

/// Puts a loop around each instruction that needs one, and says whether there was any.
pub fn add_loops(func: &mut Function, uniformity: &Uniformity) -> bool {
    let positions = |func: &Function, value: Value| divergent_operands(func, uniformity, value);
    let is_candidate = |&value: &Value| matches!(func[value].op, Op::Intrinsic(_) | Op::StackRestore);
    if instructions(func).filter(is_candidate).all(|value| positions(func, value).is_empty()) {
        return false;
    }
    let has_calls = instructions(func).any(|value| func[value].op == Op::Call);
    Rewriter::new(func).all_blocks(|term| {
        // A result that has come out of such a loop is words, which are not a tuple any more.
        if term.op() == Op::ExtractElement && term.arg(0).op() == Op::BuildVector {
            return term.arg(1).as_const().map(|index| term.arg(0).arg(index as usize)).into();
        }
        let positions = positions(&term.emitter.func(), term.value);
        if positions.is_empty() {
            return Outcome::Keep;
        }
        // Only a callee needs to know how much of the stack is in use.
        if term.op() == Op::StackRestore && !has_calls {
            return Outcome::Drop;
        }
        waterfall(term, &positions)
    });
    true
}

/// The positions of the operands of `value` that must be uniform, and are not.
fn divergent_operands(func: &Function, uniformity: &Uniformity, value: Value) -> Vec<usize> {
    let is_divergent = |&position: &usize| uniformity.is_divergent(func.arg(value, position));
    match func[value].op {
        Op::Intrinsic(intrinsic) => intrinsic.uniform_operands().filter(is_divergent).collect(),
        Op::StackRestore => (0..1).filter(is_divergent).collect(),
        _ => Vec::new(),
    }
}

fn waterfall(term: Term, positions: &[usize]) -> Outcome {
    let emitter = term.emitter;
    let mut results = Terms::new();
    emitter.do_while([], |[]| {
        let mut args = term.args();
        let mut agrees = emitter.int(Type::I1, 1);
        for &position in positions {
            let mut firsts = Terms::new();
            for word in words_of(args[position]) {
                let first = word.intrinsic(Intrinsic::ReadFirstLane);
                agrees = agrees & word.equals(first);
                firsts.push(first);
            }
            let ty = args[position].ty;
            args[position] =
                if ty.is_vector() { emitter.tuple(&firsts) } else { emitter.scalar_of(ty, &firsts) };
        }
        emitter.if_then(agrees, || {
            let result = emitter.emit(term.inst(), &args);
            if term.ty != Type::VOID {
                results = emitter.untuple(result);
            }
        });
        for result in &mut results {
            *result = emitter.op(Op::Phi, result.ty, &[emitter.undef(result.ty), *result]);
        }
        ([], !agrees)
    });
    if results.is_empty() { Outcome::Drop } else { emitter.tuple(&results).into() }
}

fn words_of(operand: Term) -> Terms {
    match operand.op() {
        Op::BuildVector => operand.args(),
        _ if operand.ty.is_vector() => operand.emitter.untuple(operand),
        _ => operand.to_dwords(),
    }
}
