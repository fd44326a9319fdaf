//! Divisions that have a quicker way than their general expansion.
//!
//! One by a square root becomes a product. One of 64-bit integers is done in 32 bits when, at run time, both
//! are that small: they nearly always are, and the long sequence is five times the short one.

use wavelift_ir::collections::Lookup;
use wavelift_ir::{Function, Op, Type, Value};

use super::{float, operand_facts};
use crate::Context;
use crate::rewrite::{Rewriter, Term, instructions};

/// The quotients and remainders of one block, by their operands and whether those are signed.
type Known = Lookup<(Value, Value, bool), [Value; 2]>;

/// Goes before the general expansions, which would hide a root.
pub(super) fn take_shortcuts(func: &mut Function, context: &mut Context) {
    let mut long = Vec::new();
    let mut has_root = false;
    for value in instructions(func) {
        match func[value].op {
            Op::FDiv => has_root |= float::is_by_root(func, value),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem if func[value].ty == Type::I64 => {
                long.extend(func.as_const(func.arg(value, 1)).is_none().then_some(value));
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
    let flush = func.attributes.flush_f32;
    let mut known = Known::default();
    Rewriter::new(func).all_blocks(|term| {
        if term.op().is_terminator() {
            known.clear();
        }
        if term.op() == Op::FDiv && float::is_by_root(&term.emitter.func(), term.value) {
            return float::divide_by_root(term, flush).into();
        }
        long.binary_search(&term.value).is_ok().then(|| divide_short_first(term, &mut known)).into()
    });
}

/// Each arm gives the quotient and the remainder, and whichever nobody wants is dead code.
fn divide_short_first<'e>(term: Term<'e>, known: &mut Known) -> Term<'e> {
    let x = term.arg(0);
    let y = term.arg(1);
    let signed = matches!(term.op(), Op::SDiv | Op::SRem);
    let results = known.get_or_insert_with((x.value, y.value, signed), || {
        let are_small = (x.halves().1 | y.halves().1).equals(0);
        let short = || {
            let x = x.resize(Type::I32);
            let y = y.resize(Type::I32);
            [Op::UDiv, Op::URem].map(|op| x.binary(op, y).resize(Type::I64))
        };
        let long =
            || if signed { [Op::SDiv, Op::SRem] } else { [Op::UDiv, Op::URem] }.map(|op| x.binary(op, y));
        term.emitter.either(are_small, short, long).map(|result| result.value)
    });
    term.emitter.term(results[usize::from(matches!(term.op(), Op::URem | Op::SRem))])
}
