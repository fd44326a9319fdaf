//! Operation legalisation, the pass `expand`: rewrites the operations that the hardware lacks into those that it
//! has. LLVM does this in `LegalizeDAG`, `amdgpu-codegenprepare` and `atomic-expand`.
//!
//! Needs legal types, and keeps them. What has no expansion, such as the exponential of a `double`, is left for
//! [`check_legal`](crate::check_legal) to refuse. The few expansions that need a loop go first. The others may each
//! use any simpler operation, which is then expanded in its turn.

pub(crate) mod atomics;
pub(crate) mod convert;
mod divide;
mod fast_division;
mod float;
pub(crate) mod integer;
mod ptx;
mod transcendental;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{AtomicOp, Function, Op, Value};

pub use atomics::{AtomicSupport, FloatAtomics, RemoteAtomics};
pub(crate) use divide::long_division;
pub use fast_division::shorten_divisions;
pub use ptx::expand_for_ptx;

use crate::Context;
use crate::facts::Fact;
use crate::legalise::{VectorSupport, is_legal_operation, legalise_scalars};
use crate::rewrite::{Rewriter, Term, instructions};

/// What a kernel wants done with denormal `float`s.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Denormals {
    Preserve,
    /// They may be taken for zero.
    Flush,
}

impl Denormals {
    fn of(func: &Function) -> Self {
        if func.attributes.flush_f32 { Self::Flush } else { Self::Preserve }
    }
}

/// How an operation reads or writes its integers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Signedness {
    Unsigned,
    Signed,
}

impl Signedness {
    /// That of a division, a remainder, or a conversion to or from floating point.
    pub fn of(op: Op) -> Self {
        match op {
            Op::SDiv | Op::SRem | Op::SIToFP | Op::FPToSI | Op::FPToSISat => Self::Signed,
            _ => Self::Unsigned,
        }
    }
}

/// Expands every operation of `func` that amdgcn's selection does not take.
pub fn expand_for_amdgcn(func: &mut Function, context: &mut Context, atomics: AtomicSupport) {
    expand_unless(func, context, atomics, |_| false);
}

/// Expands every operation of `func` that is neither legal nor one that R600 has its own way to do.
pub fn expand_for_r600(func: &mut Function, context: &mut Context, is_native: fn(Op) -> bool) {
    expand_unless(func, context, AtomicSupport::default(), is_native);
}

/// Expands every operation that is neither legal nor `is_native`.
fn expand_unless(
    func: &mut Function,
    context: &mut Context,
    atomics: AtomicSupport,
    is_native: fn(Op) -> bool,
) {
    use Op::*;
    let is_expanded = |func: &Function, value: Value| {
        let op = func[value].op;
        (op == FDiv || !is_legal_operation(func, value)) && !is_native(op)
    };
    let mut any = false;
    let mut needs_loops = false;
    let mut divisions = Vec::new();
    for value in instructions(func) {
        match func[value].op {
            AtomicRmw(_) | CmpXchg | FRem | Powi => needs_loops = true,
            UDiv | SDiv | URem | SRem => divisions.push(value),
            _ => {}
        }
        any = any || is_expanded(func, value);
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
        let denormals = Denormals::of(func);
        Rewriter::new(func)
            .revisiting()
            .all_matching(is_expanded, |term| in_place(term, &bounds, denormals).into());
    }
}

/// What is known about the two operands of each of `divisions`.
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

/// Applies `rule`, which may emit control flow, to the atomics and to the arithmetic that needs a loop.
fn expand_into_loops(func: &mut Function, rule: impl Fn(Term) -> Option<Term>) {
    let mut has_narrow_types = false;
    let may_need_loop = |func: &Function, value: Value| {
        matches!(func[value].op, Op::AtomicRmw(_) | Op::CmpXchg | Op::FRem | Op::Powi)
    };
    Rewriter::new(func).all_matching(may_need_loop, |term| {
        let is_packed = matches!(term.op(), Op::AtomicRmw(AtomicOp::FAddHalves | AtomicOp::FAddBfloats));
        let expansion = rule(term);
        has_narrow_types |= is_packed && expansion.is_some();
        expansion.into()
    });
    if has_narrow_types {
        legalise_scalars(func, VectorSupport::default())
            .expect("additions of 16-bit floats can be legalised");
    }
}

/// Expands the arithmetic that needs a loop.
fn arithmetic_loop(term: Term) -> Option<Term> {
    match term.op() {
        Op::FRem => Some(float::remainder(term.arg(0), term.arg(1))),
        Op::Powi => Some(float::integer_power(term.arg(0), term.arg(1))),
        _ => None,
    }
}

/// Expands a division or an illegal operation, without control flow. `None` leaves it as it is.
fn in_place<'e>(term: Term<'e>, bounds: &Lookup<Value, [Fact; 2]>, denormals: Denormals) -> Option<Term<'e>> {
    use Op::*;
    match term.op() {
        FDiv => float::divide(term, denormals),
        UDiv | SDiv | URem | SRem => {
            let unknown = [Fact::any(term.width()); 2];
            Some(divide::lower(term, bounds.get(&term.value).copied().unwrap_or(unknown)))
        }
        Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Pow => transcendental::lower(term, denormals),
        _ => float::lower(term, denormals)
            .or_else(|| integer::from_simpler(term))
            .or_else(|| convert::lower(term)),
    }
}
