//! Writes an address as a root pointer, plus multiples of integers, plus a constant.
//!
//! Arithmetic as wide as the pointer may wrap, and still distributes. Below an extension only that
//! which cannot wrap does, as its flags or ranges show.

use smallvec::SmallVec;
use wavelift_ir::{Flags, Op, Type, Value};

use crate::guess::Guesses;
use crate::simplify::Folder;

/// How many instructions one address is traced through.
const NODE_LIMIT: u32 = 40;

/// How many `PtrAdd`s one address is traced through.
const CHAIN_LIMIT: usize = 8;

/// A term whose magnitude stays below this is *bounded*.
pub(super) const BOUND: i128 = 1 << 31;

/// How an integer is brought to the pointer's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Widening {
    None,
    Signed,
    Unsigned,
}

/// `factor` times the widened `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term {
    pub value: Value,
    pub widening: Widening,
    pub factor: i64,
}

impl Term {
    /// The least and greatest value of the term, if it is bounded.
    pub fn bounds(self, folder: &Folder) -> Option<(i64, i64)> {
        let fact = folder.fact(self.value);
        let ends: [i128; 2] = match self.widening {
            Widening::Unsigned => [fact.unsigned_min().into(), fact.unsigned_max().into()],
            _ => [fact.min.into(), fact.max.into()],
        };
        let [a, b] = ends.map(|end| end * i128::from(self.factor));
        (a.abs().max(b.abs()) < BOUND).then(|| (a.min(b) as i64, a.max(b) as i64))
    }
}

pub(super) type Terms = SmallVec<[Term; 6]>;

/// An address, taken apart.
pub(super) struct Linear {
    pub root: Value,
    pub terms: Terms,
    pub constant: i64,
}

impl Linear {
    pub fn of(folder: &Folder, guesses: &Guesses, address: Value) -> Self {
        let mut offsets = SmallVec::<[Value; CHAIN_LIMIT]>::new();
        let mut root = address;
        while folder.func[root].op == Op::PtrAdd && offsets.len() < CHAIN_LIMIT {
            offsets.push(folder.func.arg(root, 1));
            root = folder.func.arg(root, 0);
        }
        let sum = Self { root, terms: Terms::new(), constant: 0 };
        let mut tracer = Tracer { folder, guesses, sum, nodes_left: NODE_LIMIT };
        for &value in offsets.iter().rev() {
            tracer.trace(Term { value, widening: Widening::None, factor: 1 });
        }
        tracer.sum
    }
}

struct Tracer<'a, 'f> {
    folder: &'a Folder<'f>,
    guesses: &'a Guesses,
    sum: Linear,
    nodes_left: u32,
}

impl Tracer<'_, '_> {
    fn trace(&mut self, term: Term) {
        let func = &*self.folder.func;
        if let Some(number) = self.constant(term.value, term.widening) {
            self.sum.constant = self.sum.constant.wrapping_add(number.wrapping_mul(term.factor));
            return;
        }
        let inst = &func[term.value];
        let distributes = inst.flags.contains(match (inst.op, term.widening) {
            (Op::Or, _) => Flags::NSW | Flags::NUW,
            (_, Widening::None) => Flags::empty(),
            (_, Widening::Signed) => Flags::NSW,
            (_, Widening::Unsigned) => Flags::NUW,
        });
        if self.nodes_left == 0 || !distributes {
            return self.sum.terms.push(term);
        }
        self.nodes_left -= 1;
        let times = |value, factor: i64| Term { value, factor: term.factor.wrapping_mul(factor), ..term };
        let number = func.args(term.value).get(1).and_then(|&right| self.constant(right, term.widening));
        match (inst.op, func.args(term.value), number) {
            (Op::Add | Op::Or, &[a, b], _) => self.trace_sum(term, times(a, 1), times(b, 1)),
            (Op::Sub, &[a, b], _) => self.trace_sum(term, times(a, 1), times(b, -1)),
            (Op::Mul, &[a, _], Some(factor)) => self.trace(times(a, factor)),
            (Op::Shl, &[a, _], Some(count @ 0..31)) => self.trace(times(a, 1 << count)),
            (Op::SExt | Op::ZExt, &[a], _) if func[a].ty == Type::I32 => {
                // Where both extensions agree, `nsw` is the flag more often found.
                let both_agree = inst.flags.contains(Flags::NUW) || self.folder.fact(a).is_non_negative();
                let is_signed = inst.op == Op::SExt
                    || both_agree && func[a].flags & Flags::NUW.union(Flags::NSW) != Flags::NUW;
                let widening = if is_signed { Widening::Signed } else { Widening::Unsigned };
                self.trace(Term { value: a, widening, ..term });
            }
            _ => self.sum.terms.push(term),
        }
    }

    fn constant(&self, value: Value, widening: Widening) -> Option<i64> {
        match widening {
            Widening::Unsigned => self.folder.func.as_const(value).map(|bits| bits as i64),
            _ => self.folder.func.as_signed(value),
        }
    }

    /// Traces both parts of `whole`, but keeps it in one piece if that would only give more 64-bit sums.
    fn trace_sum(&mut self, whole: Term, first: Term, second: Term) {
        let start = self.sum.terms.len();
        let constant = self.sum.constant;
        self.trace(first);
        self.trace(second);
        let parts = &self.sum.terms[start..];
        let guess = self.guesses.of(whole.value);
        let is_as_bad = |part: &Term| {
            self.guesses.of(part.value).divergent == guess.divergent && part.bounds(self.folder).is_none()
        };
        if self.sum.constant == constant
            && parts.iter().all(|part| self.guesses.of(part.value).depth == guess.depth)
            && parts.iter().any(is_as_bad)
        {
            self.sum.terms.truncate(start);
            self.sum.terms.push(whole);
        }
    }
}
