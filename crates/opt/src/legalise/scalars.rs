//! Legalises scalar types. This file keeps the books; `narrow`, `bfloat` and `wide` have the rules.
//!
//! An integer of an odd width lives in the low bits of its *container*, the next of `i32`, `i64` and
//! `i128`, with garbage above, and a `bfloat` does the same in an `i32`. An `i128` lives in two
//! `i64`s. A rule may emit any type that is simpler than its own, since what it emits is visited too.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::{Block, Error, Function, Inst, Op, Type, Value};

use super::check::{describe, has_legal_types, is_carrier};
use super::types_of;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// What the bits of a container above its value are to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    Garbage,
    Zeros,
    Sign,
}

#[derive(Default)]
pub(super) struct Scalars {
    /// The container of each odd value, or the low and high half of each `i128`.
    homes: SecondaryMap<Value, [PackedOption<Value>; 2]>,
    phis: Vec<(Block, Value, Vec<Value>)>,
    refusal: Option<Error>,
}

pub(crate) fn legalise(func: &mut Function) -> Result<(), Error> {
    let mut scalars = Scalars::default();
    let mut rewriter = Rewriter::new(func).revisiting();
    rewriter.all_blocks(|term| scalars.visit(term));
    for (block, original, phis) in &scalars.phis {
        rewriter.complete_phis((*block, *original), phis, |arg| scalars.registers(arg));
    }
    scalars.refusal.map_or(Ok(()), Err)
}

pub(super) fn container(ty: Type) -> Type {
    if ty.is_int() || ty == Type::BF16 { Type::int(ty.bits().next_power_of_two().max(32)) } else { ty }
}

impl Scalars {
    fn visit(&mut self, term: Term) -> Outcome {
        let emitter = term.emitter;
        if has_legal_types(&emitter.func(), term.value) {
            return Outcome::Keep;
        }
        let any_type = |test: fn(Type) -> bool| types_of(&emitter.func(), term.value).any(test);
        let outcome = match term.op() {
            Op::Freeze => Some(self.freeze(term)),
            Op::Bitcast if term.arg(0).ty == term.ty => Some(term.arg(0).into()),
            Op::Phi => Some(self.phi(term)),
            Op::PtrToInt => Some(term.arg(0).to_int().resize(term.ty).into()),
            Op::IntToPtr => Some(term.arg(0).resize(Type::int(term.width())).int_to(term.ty).into()),
            _ if any_type(|ty| ty == Type::BF16) => self.bfloat(term),
            _ if any_type(|ty| ty != Type::I1 && container(ty) != ty) => self.narrow(term),
            _ if any_type(|ty| ty == Type::I128) => self.wide(term),
            _ => self.narrow(term),
        };
        outcome.unwrap_or_else(|| {
            self.refusal.get_or_insert_with(|| describe(&emitter.func(), term.value));
            Outcome::Keep
        })
    }

    /// A freeze stays, since what flags promise about its operand need not hold for its result.
    fn freeze(&mut self, term: Term) -> Outcome {
        let frozen: Terms = self.registers(term.arg(0)).iter().map(|part| part.unary(Op::Freeze)).collect();
        self.define(term, if let [low, high] = frozen[..] { low.join(high) } else { frozen[0] })
    }

    fn phi(&mut self, term: Term) -> Outcome {
        let emitter = term.emitter;
        let ty = container(term.ty);
        let phis = match ty {
            Type::I128 => vec![emitter.op(Op::Phi, Type::I64, &[]), emitter.op(Op::Phi, Type::I64, &[])],
            _ => vec![emitter.op(Op::Phi, ty, &[])],
        };
        self.phis.push((emitter.block(), term.value, phis.iter().map(|phi| phi.value).collect()));
        match phis[..] {
            [low, high] if term.ty == ty => self.define_halves(term, low, high),
            [low, high] => {
                // A name for the container, which no block lists.
                let name = emitter.func_mut().create(Inst::new(Op::Phi, ty), &[]);
                self.define_halves(emitter.term(name), low, high);
                self.define(term, emitter.term(name))
            }
            _ => self.define(term, phis[0]),
        }
    }

    /// The legal values that hold `term`.
    fn registers<'e>(&self, term: Term<'e>) -> Terms<'e> {
        let whole = self.widened(term, Fill::Garbage);
        if whole.ty == Type::I128 {
            Terms::from_slice(&self.halves(whole))
        } else {
            Terms::from_slice(&[whole])
        }
    }

    /// `term` in its container. A value of any other type is its own.
    pub fn widened<'e>(&self, term: Term<'e>, fill: Fill) -> Term<'e> {
        let emitter = term.emitter;
        let ty = container(term.ty);
        let spare = ty.bits() - term.width();
        if spare == 0 {
            return term;
        }
        let extend = || term.cast(if fill == Fill::Sign { Op::SExt } else { Op::ZExt }, ty);
        let whole = match (self.homes[term.value][0].expand(), term.op()) {
            (Some(home), _) => emitter.term(home),
            (None, Op::Const) => {
                let bits = term.as_const().unwrap_or(0);
                let unused = 128 - term.width();
                let signed = ((bits << unused) as i128 >> unused) as u128;
                return emitter.constant(ty, if fill == Fill::Sign { signed } else { bits });
            }
            (None, Op::Undef) => {
                return if fill == Fill::Garbage { emitter.undef(ty) } else { emitter.int(ty, 0) };
            }
            (None, Op::Trunc) if is_carrier(&emitter.func(), term.value) => term.arg(0),
            (None, Op::Bitcast) if fill == Fill::Sign && term.ty == Type::I16 => term.resize(ty),
            (None, _) => return extend(),
        };
        match fill {
            Fill::Garbage => whole,
            Fill::Zeros => whole & (u128::MAX >> (128 - term.width())),
            Fill::Sign => (whole << spare).ashr(spare),
        }
    }

    /// Says that the low bits of `whole`, of any container type, are the value of `term`.
    pub fn define(&mut self, term: Term, whole: Term) -> Outcome {
        let whole = whole.resize(container(term.ty));
        if term.ty == Type::I1 {
            return (whole & 1).differs(0).into();
        }
        if term.ty == whole.ty {
            return whole.into();
        }
        self.homes[term.value][0] = whole.value.into();
        Outcome::Drop
    }

    /// The low and high half of an `i128`.
    pub fn halves<'e>(&self, term: Term<'e>) -> [Term<'e>; 2] {
        match self.homes[term.value].map(PackedOption::expand) {
            [Some(low), Some(high)] => [term.emitter.term(low), term.emitter.term(high)],
            _ if term.op() == Op::Const => term.halves().into(),
            _ => [term.emitter.undef(Type::I64); 2],
        }
    }

    pub fn define_halves(&mut self, term: Term, low: Term, high: Term) -> Outcome {
        self.homes[term.value] = [low.value.into(), high.value.into()];
        Outcome::Drop
    }
}
