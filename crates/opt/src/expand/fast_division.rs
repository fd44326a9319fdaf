//! Rewrites the divisions that have a quicker way than their general expansion.
//!
//! A division by a square root becomes a product with the reciprocal root. A division of 64-bit integers tests at
//! run time whether both fit in 32 bits, as LLVM's `bypassSlowDivision` does. They nearly always do, and the long
//! sequence is five times the short one.

use wavelift_ir::collections::Lookup;
use wavelift_ir::{Contents, Function, Op, Type, Value};

use super::divide::Wanted;
use super::{Denormals, Signedness, float, operand_facts};
use crate::Context;
use crate::rewrite::{Outcome, Rewriter, Term, instructions};

/// The quotients and remainders that one block has computed, by their operands.
type Known = Lookup<(Value, Value, Signedness), [Value; 2]>;

/// Gives each division of `func` its quicker way, if it has one. Must run before the general expansions, which would
/// hide a root.
pub fn shorten_divisions(func: &mut Function, context: &mut Context) {
    if !func.may_contain(Contents::DIVISIONS) {
        return;
    }
    let mut long = Vec::new();
    let mut has_root = false;
    for value in instructions(func) {
        match func[value].op {
            Op::FDiv => has_root |= float::is_by_root(func, value),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem
                if func[value].ty == Type::I64 && func.as_const(func.arg(value, 1)).is_none() =>
            {
                long.push(value);
            }
            _ => {}
        }
    }
    // A dividend that is known to be short needs no branch.
    let bounds = operand_facts(func, context, &long);
    long.retain(|division| bounds.get(division).is_some_and(|[dividend, _]| !dividend.fits_unsigned(32)));
    long.sort_unstable();
    if long.is_empty() && !has_root {
        return;
    }
    let denormals = Denormals::of(func);
    let mut known = Known::default();
    let matters = |func: &Function, value: Value| {
        let op = func[value].op;
        op.is_terminator() || matches!(op, Op::FDiv | Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
    };
    Rewriter::new(func).all_matching(matters, |term| {
        if term.op().is_terminator() {
            known.clear();
        }
        if term.op() == Op::FDiv && float::is_by_root(&term.emitter.func(), term.value) {
            return float::divide_by_root(term, denormals).into();
        }
        if long.binary_search(&term.value).is_ok() {
            return divide_short_first(term, &mut known).into();
        }
        Outcome::Keep
    });
}

/// Branches between a 32-bit and a 64-bit division. Each arm gives the quotient and the remainder, and whichever
/// is not used becomes dead code.
fn divide_short_first<'e>(term: Term<'e>, known: &mut Known) -> Term<'e> {
    let x = term.arg(0);
    let y = term.arg(1);
    let signedness = Signedness::of(term.op());
    let [quotient, remainder] = *known.get_or_insert_with((x.value, y.value, signedness), || {
        let are_small = (x.halves().1 | y.halves().1).equals(0);
        let short = || {
            let x = x.resize(Type::I32);
            let y = y.resize(Type::I32);
            [Op::UDiv, Op::URem].map(|op| x.binary(op, y).resize(Type::I64))
        };
        let long = || match signedness {
            Signedness::Signed => [x.binary(Op::SDiv, y), x.binary(Op::SRem, y)],
            Signedness::Unsigned => [x.binary(Op::UDiv, y), x.binary(Op::URem, y)],
        };
        term.emitter.if_else(are_small, short, long).map(|result| result.value)
    });
    term.emitter.term(Wanted::of(term.op()).pick(quotient, remainder))
}
