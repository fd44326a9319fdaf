//! Rewrites the operations that the hardware lacks into those that it has.
//!
//! Needs legal types, and keeps them. What has no expansion, such as the exponential of a `double`,
//! is left for [`check_legal`](crate::check_legal) to refuse. The few expansions that need a loop go
//! first; the others may each use any simpler operation, which is then expanded in its turn.

pub(crate) mod atomics;
pub(crate) mod convert;
mod divide;
mod float;
pub(crate) mod integer;
mod ptx;
mod shortcut;
mod transcendental;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{AtomicOp, Function, Op, Value};

pub use atomics::{AtomicSupport, FloatAtomics, RemoteAtomics};
pub(crate) use divide::long_division;
pub use ptx::expand_for_ptx;

use crate::Context;
use crate::facts::Fact;
use crate::legalise::{is_legal_operation, legalise_scalars};
use crate::rewrite::{Rewriter, Term, instructions};

/// Expands every operation of `func` that amdgcn's selection does not take.
pub fn expand_for_amdgcn(func: &mut Function, context: &mut Context, atomics: AtomicSupport) {
    shortcut::take_shortcuts(func, context);
    expand_unless(func, context, atomics, |_| false);
}

/// Expands every operation of `func` that is neither legal nor one that R600 has its own way to do.
pub fn expand_for_r600(func: &mut Function, context: &mut Context, is_native: fn(Op) -> bool) {
    expand_unless(func, context, AtomicSupport::default(), is_native);
}

fn expand_unless(
    func: &mut Function,
    context: &mut Context,
    atomics: AtomicSupport,
    is_native: fn(Op) -> bool,
) {
    use Op::*;
    let mut any = false;
    let mut needs_loops = false;
    let mut divisions = Vec::new();
    for value in instructions(func) {
        let op = func[value].op;
        any |= (op == FDiv || !is_legal_operation(func, value)) && !is_native(op);
        needs_loops |= matches!(op, AtomicRmw(_) | CmpXchg | FRem | Powi);
        if matches!(op, UDiv | SDiv | URem | SRem) {
            divisions.push(value);
        }
    }
    let bounds = operand_facts(func, context, &divisions);
    if needs_loops {
        let atomics = atomics::Expander::new(func, atomics);
        expand_into_loops(func, |term| match term.op() {
            AtomicRmw(_) | CmpXchg => atomics.lower(term),
            _ => arithmetic_loop(term),
        });
    }
    if any || needs_loops {
        let flush = func.attributes.flush_f32;
        let lacking = |term: &Term| !is_native(term.op());
        let rule =
            |term: Term| Some(term).filter(lacking).and_then(|term| in_place(term, &bounds, flush)).into();
        Rewriter::new(func).revisiting().all_blocks(rule);
    }
}

fn operand_facts(func: &Function, context: &mut Context, divisions: &[Value]) -> Lookup<Value, [Fact; 2]> {
    let mut bounds = Lookup::default();
    if divisions.is_empty() {
        return bounds;
    }
    let facts = context.facts(func);
    for &division in divisions {
        bounds.insert(division, [0, 1].map(|index| facts.of(func, func.arg(division, index))));
    }
    bounds
}

/// Applies `rule`, which may emit control flow.
fn expand_into_loops(func: &mut Function, rule: impl Fn(Term) -> Option<Term>) {
    let mut has_narrow_types = false;
    Rewriter::new(func).all_blocks(|term| {
        let is_packed = matches!(term.op(), Op::AtomicRmw(AtomicOp::FAddHalves | AtomicOp::FAddBfloats));
        let expansion = rule(term);
        has_narrow_types |= is_packed && expansion.is_some();
        expansion.into()
    });
    if has_narrow_types {
        legalise_scalars(func).expect("additions of 16-bit floats can be legalised");
    }
}

fn arithmetic_loop(term: Term) -> Option<Term> {
    match term.op() {
        Op::FRem => Some(float::remainder(term.arg(0), term.arg(1))),
        Op::Powi => Some(float::integer_power(term.arg(0), term.arg(1))),
        _ => None,
    }
}

fn in_place<'e>(term: Term<'e>, bounds: &Lookup<Value, [Fact; 2]>, flush: bool) -> Option<Term<'e>> {
    use Op::*;
    match term.op() {
        FDiv => float::divide(term, flush),
        _ if is_legal_operation(&term.emitter.func(), term.value) => None,
        UDiv | SDiv | URem | SRem => {
            let unknown = [Fact::any(term.width()); 2];
            Some(divide::lower(term, bounds.get(&term.value).copied().unwrap_or(unknown)))
        }
        Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Pow => transcendental::lower(term, flush),
        _ => {
            float::lower(term, flush).or_else(|| integer::from_simpler(term)).or_else(|| convert::lower(term))
        }
    }
}
