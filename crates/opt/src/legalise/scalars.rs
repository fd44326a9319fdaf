//! Legalises scalar types. This file maps each illegal value to the legal ones that hold it; the rules are in
//! [`narrow`](super::narrow), [`bfloat`](super::bfloat) and [`wide`](super::wide).
//!
//! An integer of an illegal width is *promoted*: it lives in the low bits of its *container*, the next of `i32`,
//! `i64` and `i128`, and the bits above are unspecified. A `bfloat` does the same in an `i32`. An `i128` is
//! *expanded* into two `i64`s. A rule may emit any type that is simpler than its own, since what it emits is
//! visited too.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::{Block, Error, Function, Inst, Op, Type, Value};

use super::check::{describe, has_legal_types, is_carrier, is_kept_vector};
use super::{VectorSupport, types_of};
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// What the bits of a container above its value must be, like LLVM's `anyext`, `zext` and `sext`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    Any,
    Zero,
    Sign,
}

#[derive(Default)]
pub(super) struct Scalars {
    pub vector_support: VectorSupport,
    /// The container of each promoted value, or the low and high half of each `i128`.
    legal_values: SecondaryMap<Value, [PackedOption<Value>; 2]>,
    /// Each original phi, with its block and the phis that replace it. These get their operands last.
    phis: Vec<(Block, Value, Vec<Value>)>,
    /// The error for the first instruction that no rule takes.
    refusal: Option<Error>,
}

pub(crate) fn legalise(func: &mut Function, vector_support: VectorSupport) -> Result<(), Error> {
    let mut scalars = Scalars { vector_support, ..Scalars::default() };
    let mut rewriter = Rewriter::new(func).revisiting();
    rewriter.all_matching(is_illegal, |term| scalars.visit(term));
    for (block, original, phis) in &scalars.phis {
        rewriter.complete_phis((*block, *original), phis, |arg| scalars.registers(arg));
    }
    scalars.refusal.map_or(Ok(()), Err)
}

/// The type that `ty` is promoted to, which is `ty` itself if it needs no promotion.
pub(super) fn container(ty: Type) -> Type {
    match ty {
        Type::I1 | Type::I8 | Type::I16 | Type::BF16 | Type::I32 => Type::I32,
        _ if ty.is_int() => Type::int(ty.bits().next_power_of_two().max(32)),
        _ => ty,
    }
}

/// Whether this stage must rewrite `value`.
#[inline]
pub(super) fn is_illegal(func: &Function, value: Value) -> bool {
    !has_legal_types(func, value) && !is_kept_vector(func, value)
}

impl Scalars {
    fn visit(&mut self, term: Term) -> Outcome {
        let emitter = term.emitter;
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
        if outcome.is_none() && self.refusal.is_none() {
            self.refusal = Some(describe(&emitter.func(), term.value));
        }
        outcome.unwrap_or(Outcome::Keep)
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
                // A placeholder for the container, which is in no block.
                let name = emitter.func_mut().create(Inst::new(Op::Phi, ty), &[]);
                self.define_halves(emitter.term(name), low, high);
                self.define(term, emitter.term(name))
            }
            _ => self.define(term, phis[0]),
        }
    }

    /// The legal values that hold `term`.
    fn registers<'e>(&self, term: Term<'e>) -> Terms<'e> {
        let whole = self.promoted(term, Extension::Any);
        if whole.ty == Type::I128 {
            Terms::from_slice(&self.halves(whole))
        } else {
            Terms::from_slice(&[whole])
        }
    }

    /// `term` in its container, extended as `extension` says. A value that needs no promotion is returned as it is.
    pub fn promoted<'e>(&self, term: Term<'e>, extension: Extension) -> Term<'e> {
        let emitter = term.emitter;
        let ty = container(term.ty);
        let spare = ty.bits() - term.width();
        if spare == 0 {
            return term;
        }
        let extend = || term.cast(if extension == Extension::Sign { Op::SExt } else { Op::ZExt }, ty);
        let whole = match (self.legal_values[term.value][0].expand(), term.op()) {
            (Some(promoted), _) => emitter.term(promoted),
            (None, Op::Const) => {
                let bits = term.as_const().unwrap_or(0);
                let unused = 128 - term.width();
                let signed = ((bits << unused) as i128 >> unused) as u128;
                return emitter.constant(ty, if extension == Extension::Sign { signed } else { bits });
            }
            (None, Op::Undef) => {
                return if extension == Extension::Any { emitter.undef(ty) } else { emitter.int(ty, 0) };
            }
            (None, Op::Trunc) if is_carrier(&emitter.func(), term.value) => term.arg(0),
            (None, Op::Bitcast) if extension == Extension::Sign && term.ty == Type::I16 => term.resize(ty),
            (None, _) => return extend(),
        };
        match extension {
            Extension::Any => whole,
            Extension::Zero => whole & (u128::MAX >> (128 - term.width())),
            Extension::Sign => (whole << spare).ashr(spare),
        }
    }

    /// Records that the low bits of `whole`, of any container type, are the value of `term`.
    pub fn define(&mut self, term: Term, whole: Term) -> Outcome {
        let whole = whole.resize(container(term.ty));
        if term.ty == Type::I1 {
            return (whole & 1).differs(0).into();
        }
        if term.ty == whole.ty {
            return whole.into();
        }
        self.legal_values[term.value][0] = whole.value.into();
        Outcome::Drop
    }

    /// The low and high half of an `i128`.
    pub fn halves<'e>(&self, term: Term<'e>) -> [Term<'e>; 2] {
        match self.legal_values[term.value].map(PackedOption::expand) {
            [Some(low), Some(high)] => [term.emitter.term(low), term.emitter.term(high)],
            _ if term.op() == Op::Const => term.halves().into(),
            _ => [term.emitter.undef(Type::I64); 2],
        }
    }

    /// Records the halves of the `i128` `term`.
    pub fn define_halves(&mut self, term: Term, low: Term, high: Term) -> Outcome {
        self.legal_values[term.value] = [low.value.into(), high.value.into()];
        Outcome::Drop
    }
}
