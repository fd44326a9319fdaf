//! Vector scalarisation, like LLVM's `scalarizer`: an operation on a vector becomes one for each element. Lanes
//! already supply a GPU's parallelism, and a vector is only several registers of one lane.
//!
//! A vector is recorded as its elements or, if those are 8 or 16 bits wide and it came from memory, a phi, a
//! select or a bit cast, as packed dwords. The other form is made where it is asked for. So data that is only
//! moved is never unpacked, and building a vector element by element emits nothing. Where the target has
//! [packed math](super::pairs), arithmetic keeps the dwords too.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Block, Flags, Function, Inst, Intrinsic, Op, Reduction, Type, Value};

use super::elements::{
    change_one, choose, extract_from_tuple, field_writer, insert_into_tuple, is_packable, locate, pack,
    unpack,
};
use super::pairs::{by_pairs, is_done_in_pairs};
use super::{VectorSupport, types_of};
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// The numbers of words that are worth indexing by relative addressing, rather than with a select for each.
const INDEXED_WORDS: std::ops::RangeInclusive<u32> = 6..=32;

/// How a value is recorded.
#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    /// A scalar, or a constant.
    #[default]
    Whole,
    Elements,
    Dwords,
}

#[derive(Default)]
struct Splitter {
    vector_support: VectorSupport,
    /// The form of each vector, and where its parts start in `pool`.
    vectors: SecondaryMap<Value, (Form, u32)>,
    pool: Vec<Value>,
    phis: Vec<(Block, Value)>,
}

pub(super) fn split(func: &mut Function, vector_support: VectorSupport) {
    let mut splitter = Splitter { vector_support, ..Splitter::default() };
    let mut rewriter = Rewriter::new(func);
    rewriter.all_matching(may_involve_vectors, |term| splitter.visit(term));
    for &(block, original) in &splitter.phis {
        let ty = rewriter.emitter().term(original).ty;
        rewriter.complete_phis((block, original), splitter.stored(original, ty), |arg| splitter.parts(arg));
    }
}

/// A quick test that each instruction with a vector passes. Few operations take a vector and give none.
fn may_involve_vectors(func: &Function, value: Value) -> bool {
    use Op::*;
    let inst = &func[value];
    inst.ty.is_vector()
        || matches!(
            inst.op,
            ExtractElement | Store | Bitcast | Reduce(_) | Intrinsic(_) | InlineAsm(_) | Call | Return
        )
}

/// Reading and recording split values.
impl Splitter {
    /// The recorded parts of `vector`, whose type is `ty`.
    fn stored(&self, vector: Value, ty: Type) -> &[Value] {
        let (form, start) = self.vectors[vector];
        let count = if form == Form::Elements { ty.lanes() } else { ty.bits().div_ceil(32) };
        &self.pool[start as usize..][..count as usize]
    }

    fn form(&self, term: Term) -> Form {
        self.vectors[term.value].0
    }

    /// Element `index` of a vector. A scalar stands for every element.
    fn element<'e>(&self, term: Term<'e>, index: u32) -> Term<'e> {
        let emitter = term.emitter;
        let ty = term.ty.element();
        let (form, start) = self.vectors[term.value];
        let part = |index: usize| emitter.term(self.pool[start as usize + index]);
        match form {
            Form::Whole if !term.ty.is_vector() => term,
            _ if index >= term.ty.lanes() => emitter.undef(ty),
            Form::Elements => part(index as usize),
            Form::Dwords => unpack(part, ty, index),
            Form::Whole if term.op() == Op::ConstList => term.arg(index as usize),
            Form::Whole if term.op() == Op::Const => emitter.constant(ty, 0),
            Form::Whole => emitter.undef(ty),
        }
    }

    fn elements<'e>(&self, term: Term<'e>) -> Terms<'e> {
        match self.form(term) {
            Form::Elements => term.emitter.terms(self.stored(term.value, term.ty)),
            Form::Whole if term.op() == Op::ConstList => term.args(),
            _ => (0..term.ty.lanes()).map(|index| self.element(term, index)).collect(),
        }
    }

    fn dwords<'e>(&self, term: Term<'e>) -> Terms<'e> {
        match self.form(term) {
            Form::Dwords => term.emitter.terms(self.stored(term.value, term.ty)),
            _ if term.ty.is_vector() => pack(&self.elements(term)),
            _ => term.to_dwords(),
        }
    }

    /// `term` in the form in which its type is moved: dwords if it is packable, and otherwise elements.
    fn parts<'e>(&self, term: Term<'e>) -> Terms<'e> {
        if is_packable(term.ty) { self.dwords(term) } else { self.elements(term) }
    }

    fn record(&mut self, term: Term, form: Form, parts: &[Term]) -> Outcome {
        self.vectors[term.value] = (form, self.pool.len() as u32);
        self.pool.extend(parts.iter().map(|part| part.value));
        Outcome::Drop
    }

    fn define_parts(&mut self, term: Term, parts: &[Term]) -> Outcome {
        self.record(term, if is_packable(term.ty) { Form::Dwords } else { Form::Elements }, parts)
    }

    fn define_dwords(&mut self, term: Term, words: &[Term]) -> Outcome {
        if !term.ty.is_vector() {
            return term.emitter.scalar_of(term.ty, words).into();
        }
        if is_packable(term.ty) {
            return self.record(term, Form::Dwords, words);
        }
        if term.ty.element() == Type::I32 {
            return self.record(term, Form::Elements, words);
        }
        let element = |index| unpack(|word| words[word], term.ty.element(), index);
        self.record(term, Form::Elements, &(0..term.ty.lanes()).map(element).collect::<Terms>())
    }
}

/// The rules.
impl Splitter {
    fn visit(&mut self, term: Term) -> Outcome {
        let emitter = term.emitter;
        let inst = term.inst();
        if let Op::Intrinsic(intrinsic) = inst.op
            && intrinsic.moves_data()
            && term.ty != Type::I32
        {
            return self.move_across_lanes(term, intrinsic);
        }
        let has_vector = term.ty.is_vector()
            || inst.op == Op::ExtractElement
            || types_of(&emitter.func(), term.value).any(Type::is_vector);
        if !has_vector {
            return Outcome::Keep;
        }
        match inst.op {
            Op::Load => self.define_dwords(term, &emitter.load_dwords(inst, term.arg(0), term.ty.bytes())),
            Op::Store => {
                emitter.store_dwords(inst, term.arg(0), term.arg(1).ty.bytes(), &self.dwords(term.arg(1)));
                Outcome::Drop
            }
            Op::ExtractElement => self.extract(term.arg(0), term.arg(1)).into(),
            Op::InsertElement => self.insert(term),
            Op::ShuffleVector => self.shuffle(term),
            Op::BuildVector => self.record(term, Form::Elements, &term.args()),
            Op::Bitcast if self.is_regrouped(term) => self.define_dwords(term, &self.dwords(term.arg(0))),
            Op::Reduce(reduction) => self.reduce(term, reduction).into(),
            Op::Phi => self.phi(term),
            Op::Select if !term.arg(0).ty.is_vector() => self.by_parts(term),
            Op::And | Op::Or | Op::Xor | Op::Freeze if self.form(term.arg(0)) == Form::Dwords => {
                self.by_parts(term)
            }
            Op::Intrinsic(Intrinsic::FrexpMant | Intrinsic::FrexpExp) => self.by_elements(term),
            Op::Intrinsic(_) | Op::InlineAsm(_) | Op::Call | Op::Return => self.on_tuples(term),
            _ if is_done_in_pairs(term, self.vector_support) => {
                let operands: Vec<Terms> = term.args().into_iter().map(|arg| self.parts(arg)).collect();
                self.define_parts(term, &by_pairs(inst, &operands))
            }
            Op::FNeg | Op::FAbs if self.form(term.arg(0)) == Form::Dwords => self.change_signs(term),
            _ => self.by_elements(term),
        }
    }

    /// Flips or clears the signs of 16-bit floats, two at a time.
    fn change_signs(&mut self, term: Term) -> Outcome {
        const SIGNS: u32 = 0x8000_8000;
        let (op, mask) = if term.op() == Op::FNeg { (Op::Xor, SIGNS) } else { (Op::And, !SIGNS) };
        let words: Terms = self.dwords(term.arg(0)).iter().map(|word| word.binary(op, mask)).collect();
        self.record(term, Form::Dwords, &words)
    }

    /// Whether a bit cast has to go through dwords.
    fn is_regrouped(&self, cast: Term) -> bool {
        let from = cast.arg(0);
        self.form(from) == Form::Dwords || !from.ty.is_vector() || from.width() != cast.width()
    }

    /// Emits the operation once for each element.
    fn by_elements(&mut self, term: Term) -> Outcome {
        let mut inst = term.inst();
        let args = term.args();
        inst.ty = inst.ty.element();
        let element = |index| {
            let operands: Terms = args.iter().map(|&arg| self.element(arg, index)).collect();
            term.emitter.emit(inst, &operands)
        };
        let elements: Terms = (0..term.ty.lanes()).map(element).collect();
        if term.ty.is_vector() { self.record(term, Form::Elements, &elements) } else { elements[0].into() }
    }

    /// Emits the operation once for each part. Only for operations that do not care where elements end.
    fn by_parts(&mut self, term: Term) -> Outcome {
        let args: Vec<Terms> = term.args().into_iter().map(|arg| self.parts(arg)).collect();
        let inst = term.inst();
        let part = |(index, last): (usize, &Term)| {
            let operands: Terms = args.iter().map(|parts| *parts.get(index).unwrap_or(&parts[0])).collect();
            let flags = if is_packable(inst.ty) { Flags::empty() } else { inst.flags };
            term.emitter.emit(Inst::new(inst.op, last.ty).with_flags(flags), &operands)
        };
        let parts: Terms = args[args.len() - 1].iter().enumerate().map(part).collect();
        self.define_parts(term, &parts)
    }

    fn phi(&mut self, term: Term) -> Outcome {
        let (ty, count) = if is_packable(term.ty) {
            (Type::I32, term.ty.bits().div_ceil(32))
        } else {
            (term.ty.element(), term.ty.lanes())
        };
        let phis: Terms = (0..count).map(|_| term.emitter.op(Op::Phi, ty, &[])).collect();
        self.phis.push((term.emitter.block(), term.value));
        self.define_parts(term, &phis)
    }

    fn extract<'e>(&self, vector: Term<'e>, index: Term<'e>) -> Term<'e> {
        if let Some(index) = index.as_const() {
            return self.element(vector, index.try_into().unwrap_or(u32::MAX));
        }
        let index = index.resize(Type::I32);
        if self.is_indexed_by_words(vector) {
            return extract_from_tuple(
                vector.emitter.tuple(&self.dwords(vector)),
                vector.ty.element(),
                index,
            );
        }
        let parts = self.parts(vector);
        if !is_packable(vector.ty) {
            return choose(&parts, index);
        }
        let (word, shift) = locate(index, vector.width());
        (choose(&parts, word) >> shift).dword_to(vector.ty.element())
    }

    /// Whether a variable index into `vector` is left to selection, as one into the tuple of its dwords.
    fn is_indexed_by_words(&self, vector: Term) -> bool {
        self.vector_support.relative_addressing
            && matches!(vector.width(), 8 | 16 | 32 | 64)
            && INDEXED_WORDS.contains(&vector.ty.bits().div_ceil(32))
    }

    fn insert(&mut self, term: Term) -> Outcome {
        let vector = term.arg(0);
        let value = term.arg(1);
        let index = term.arg(2);
        if let Some(index) = index.as_const() {
            let start = self.pool.len();
            if self.form(vector) == Form::Elements {
                let old = self.vectors[vector.value].1 as usize;
                self.pool.extend_from_within(old..old + vector.ty.lanes() as usize);
                self.vectors[term.value] = (Form::Elements, start as u32);
            } else {
                self.record(term, Form::Elements, &self.elements(vector));
            }
            if index < vector.ty.lanes().into() {
                self.pool[start + index as usize] = value.value;
            }
            return Outcome::Drop;
        }
        let index = index.resize(Type::I32);
        if self.is_indexed_by_words(vector) {
            let tuple = insert_into_tuple(term.emitter.tuple(&self.dwords(vector)), value, index);
            return self.define_dwords(term, &term.emitter.untuple(tuple));
        }
        let mut parts = self.parts(vector);
        if is_packable(vector.ty) {
            let (word, shift) = locate(index, vector.width());
            change_one(&mut parts, word, field_writer(value, shift));
        } else {
            change_one(&mut parts, index, |_| value);
        }
        self.define_parts(term, &parts)
    }

    fn shuffle(&mut self, term: Term) -> Outcome {
        if let Some(words) = self.shuffle_dwords(term) {
            return self.record(term, Form::Dwords, &words);
        }
        let first = term.arg(0);
        let second = term.arg(1);
        let count = term.arg(0).ty.lanes();
        let pick = |choice: Term<'_>| match choice.as_const().map(|index| index as u32) {
            Some(index) if index < count => self.element(first, index),
            Some(index) => self.element(second, index - count),
            None => term.emitter.undef(term.ty.element()),
        };
        let mut elements = self.elements(term.arg(2));
        for element in &mut elements {
            *element = pick(*element);
        }
        self.record(term, Form::Elements, &elements)
    }

    /// The dwords of a shuffle that only picks whole dwords.
    fn shuffle_dwords<'e>(&self, term: Term<'e>) -> Option<Terms<'e>> {
        let sources = [term.arg(0), term.arg(1)];
        if self.form(sources[0]) != Form::Dwords {
            return None;
        }
        let per_word = 32 / term.width();
        let count = sources[0].ty.lanes();
        let mut words = Terms::new();
        for choices in self.elements(term.arg(2)).chunks(per_word as usize) {
            let first = choices[0].as_const()? as u32;
            let source = *sources.get((first / count) as usize)?;
            let start = first % count;
            let is_next = |(choice, index): (&Term, u32)| choice.as_const() == Some(index.into());
            let is_whole = start.is_multiple_of(per_word)
                && start + choices.len() as u32 <= count
                && choices.iter().zip(first..).all(is_next);
            if !is_whole || self.form(source) != Form::Dwords {
                return None;
            }
            words.push(term.emitter.term(self.stored(source.value, source.ty)[(start / per_word) as usize]));
        }
        Some(words)
    }

    /// Combines the elements from left to right, which is the order that sums and products of floats must have.
    fn reduce<'e>(&self, term: Term<'e>, reduction: Reduction) -> Term<'e> {
        let inst = Inst::new(combiner(reduction), term.ty).with_flags(term.inst().flags);
        let elements: Terms = term.args().into_iter().flat_map(|arg| self.elements(arg)).collect();
        let mut result = elements[0];
        for &element in &elements[1..] {
            result = term.emitter.emit(inst, &[result, element]);
        }
        result
    }

    /// Intrinsics, calls and inline assembly take and give tuples of registers, whatever elements those hold.
    fn on_tuples(&mut self, term: Term) -> Outcome {
        let emitter = term.emitter;
        let mut inst = term.inst();
        let mut args = term.args();
        for arg in args.iter_mut().filter(|arg| arg.ty.is_vector()) {
            *arg = emitter.tuple(&self.dwords(*arg));
        }
        if !term.ty.is_vector() {
            return emitter.emit(inst, &args).into();
        }
        let count = term.ty.bits().div_ceil(32);
        inst.ty = if count == 1 { Type::I32 } else { Type::I32.vector(count) };
        self.define_dwords(term, &emitter.untuple(emitter.emit(inst, &args)))
    }

    /// Splits an intrinsic that moves data between the lanes of a wave, since the hardware moves one dword at a time.
    fn move_across_lanes(&mut self, term: Term, intrinsic: Intrinsic) -> Outcome {
        let mut inst = term.inst();
        let mut args = term.args();
        inst.ty = Type::I32;
        let moved: Vec<_> =
            intrinsic.moved_operands().map(|index| (index, self.dwords(args[index]))).collect();
        let mut results = Terms::new();
        for number in 0..moved[0].1.len() {
            for (index, words) in &moved {
                args[*index] = words[number];
            }
            results.push(term.emitter.emit(inst, &args));
        }
        self.define_dwords(term, &results)
    }
}

/// The operation that `reduction` applies to each pair.
fn combiner(reduction: Reduction) -> Op {
    macro_rules! same_name {
        ($($name:ident)*) => { match reduction { $(Reduction::$name => Op::$name,)* } };
    }
    same_name!(Add Mul And Or Xor SMin SMax UMin UMax FAdd FMul MinNum MaxNum Minimum Maximum)
}
