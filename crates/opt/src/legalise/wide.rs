//! Integer expansion, as in LLVM's `ExpandIntegerResult`: an `i128` is held as two `i64`s, low half first, and each
//! operation is done on those.

use wavelift_ir::{IntPred, Op, Type};

use super::scalars::Scalars;
use crate::expand::{convert, integer};
use crate::rewrite::{Outcome, Term, Terms};

impl Scalars {
    /// Rewrites an instruction with an `i128` operand or result. `None` means that it is not supported.
    pub(super) fn wide(&mut self, term: Term) -> Option<Outcome> {
        use Op::*;
        let emitter = term.emitter;
        let op = term.op();
        let operand = |index| self.halves(term.arg(index));
        let [low, high] = match op {
            ZExt => [term.arg(0).resize(Type::I64), emitter.int(Type::I64, 0)],
            SExt => {
                let low = term.arg(0).resize_signed(Type::I64);
                [low, low.sign_mask()]
            }
            Select => [0, 1].map(|half| term.arg(0).select(operand(1)[half], operand(2)[half])),
            Add | Sub | Mul | And | Or | Xor => arithmetic(op, operand(0), operand(1)),
            Shl | LShr | AShr => shift(op, operand(0), operand(1)[0]),
            Load => {
                let words = emitter.load_dwords(term.inst(), term.arg(0), 16);
                [words[0].join(words[1]), words[2].join(words[3])]
            }
            Store => {
                let words: Terms = operand(1).into_iter().flat_map(Term::to_dwords).collect();
                emitter.store_dwords(term.inst(), term.arg(0), 16, &words);
                return Some(Outcome::Drop);
            }
            Trunc => return Some(operand(0)[0].resize(term.ty).into()),
            ICmp(predicate) => return Some(compare(predicate, operand(0), operand(1)).into()),
            Switch => return Some(switch(term)),
            _ => return Some(integer::from_simpler(term).or_else(|| convert::lower(term))?.into()),
        };
        Some(self.define_halves(term, low, high))
    }
}

/// Schoolbook arithmetic in two digits. A sum carries if it is less than an operand.
fn arithmetic<'e>(op: Op, [a0, a1]: [Term<'e>; 2], [b0, b1]: [Term<'e>; 2]) -> [Term<'e>; 2] {
    let low = a0.binary(op, b0);
    let high = match op {
        Op::Add => a1 + b1 + low.below(a0).resize(Type::I64),
        Op::Sub => a1 - b1 - a0.below(b0).resize(Type::I64),
        Op::Mul => a0.binary(Op::UMulHi, b0) + a0 * b1 + a1 * b0,
        _ => a1.binary(op, b1),
    };
    [low, high]
}

/// A *near* shift, by less than 64, moves bits between the halves. A *far* one moves one half into the other.
fn shift<'e>(op: Op, [low, high]: [Term<'e>; 2], count: Term<'e>) -> [Term<'e>; 2] {
    let known = count.as_const();
    let within = match known {
        Some(count) => low.like(count % 64),
        None => count & 63,
    };
    let funnel = |op| low.emitter.op(op, Type::I64, &[high, low, within]);
    let near = || {
        if op == Op::Shl {
            [low << within, funnel(Op::FShl)]
        } else {
            [funnel(Op::FShr), high.binary(op, within)]
        }
    };
    let far = || match op {
        Op::Shl => [low.like(0), low << within],
        Op::LShr => [high >> within, low.like(0)],
        _ => [high.ashr(within), high.sign_mask()],
    };
    match known {
        Some(..64) => near(),
        Some(_) => far(),
        None => {
            let is_near = count.resize(Type::I32).below(64);
            let near = near();
            let far = far();
            [0, 1].map(|half| is_near.select(near[half], far[half]))
        }
    }
}

/// The high halves decide, unless they are equal. The low ones have no sign.
fn compare<'e>(predicate: IntPred, [a0, a1]: [Term<'e>; 2], [b0, b1]: [Term<'e>; 2]) -> Term<'e> {
    use IntPred::*;
    let unsigned = match predicate {
        Eq | Ne => return ((a0 ^ b0) | (a1 ^ b1)).compare(Op::ICmp(predicate), 0),
        Slt | Ult => Ult,
        Sle | Ule => Ule,
        Sgt | Ugt => Ugt,
        Sge | Uge => Uge,
    };
    a1.equals(b1).select(a0.compare(Op::ICmp(unsigned), b0), a1.compare(Op::ICmp(predicate), b1))
}

/// Switches on the index of the case that matches, in place of the wide value.
fn switch(term: Term) -> Outcome {
    let emitter = term.emitter;
    let mut args = term.args();
    let mut chosen = emitter.int(Type::I32, 0);
    for number in 1..args.len() {
        let matches = args[0].equals(args[number]);
        args[number] = chosen.like(number as u32);
        chosen = matches.select(args[number], chosen);
    }
    args[0] = chosen;
    emitter.emit(term.inst(), &args).into()
}
