//! Splits struct and array values into their *leaves*: the scalars and vectors inside them. LLVM does the same
//! while it builds the SelectionDAG (`ComputeValueVTs`).
//!
//! A load, store, phi or select of an aggregate becomes one for each leaf. `extractvalue` and `insertvalue` only
//! pick among the leaves, and emit nothing. Afterwards no instruction has an aggregate type.

use std::ops::Range;
use std::rc::Rc;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{Block, Error, Function, Intrinsic, Module, Op, Type, Value};

use super::types_of;
use crate::expand::integer::with_overflow;
use crate::rewrite::{Outcome, Rewriter, Term, Terms, instructions};

/// The most members that an aggregate value may have, at all levels together.
const PART_LIMIT: usize = 4096;

#[derive(Clone, Copy)]
struct Leaf {
    ty: Type,
    offset: u64,
    /// The member of the outermost aggregate that it lies in.
    member: u32,
}

struct Splitter {
    /// The layout of each aggregate type.
    leaves: Lookup<Type, Rc<[Leaf]>>,
    /// The value of each leaf of each aggregate value.
    parts: Lookup<Value, Vec<Value>>,
    /// Each original phi, with its block and the phis that replace it. These get their operands last.
    phis: Vec<(Block, Value, Vec<Value>)>,
}

pub(super) fn split(module: &Module, func: &mut Function) -> Result<(), Error> {
    let mut splitter = Splitter { leaves: Lookup::default(), parts: Lookup::default(), phis: Vec::new() };
    for value in instructions(func).filter(|&value| may_involve_aggregates(func, value)) {
        for ty in types_of(func, value).filter(|ty| ty.is_aggregate()) {
            if splitter.leaves.get(&ty).is_none() {
                let message = format!("a struct or array value may have at most {PART_LIMIT} members");
                let leaves = leaves_of(module, ty).ok_or_else(|| Error::new(func[value].loc, message))?;
                splitter.leaves.insert(ty, leaves.into());
            }
        }
    }
    let mut rewriter = Rewriter::new(func);
    rewriter.all_matching(may_involve_aggregates, |term| splitter.visit(module, term));
    for (block, original, phis) in std::mem::take(&mut splitter.phis) {
        rewriter.complete_phis((block, original), &phis, |arg| splitter.parts_of(module, arg));
    }
    Ok(())
}

/// A quick test that each instruction with an aggregate passes. Few operations take one and give none.
fn may_involve_aggregates(func: &Function, value: Value) -> bool {
    func[value].ty.is_aggregate()
        || matches!(func[value].op, Op::ExtractValue | Op::Store | Op::Call | Op::Return)
}

/// The leaves of `ty` in order, unless it is too large.
fn leaves_of(module: &Module, ty: Type) -> Option<Vec<Leaf>> {
    let mut leaves = Vec::new();
    let mut seen = 0;
    let mut work = vec![(ty, 0u64, None)];
    while let Some((ty, offset, member)) = work.pop() {
        if !ty.is_aggregate() {
            leaves.push(Leaf { ty, offset, member: member.unwrap_or(0) });
        }
        let members =
            (0..=PART_LIMIT as u32).map_while(|index| Some((index, module.member(ty, index.into())?)));
        let before = work.len();
        work.extend(
            members.map(|(index, (ty, step))| (ty, offset.saturating_add(step), member.or(Some(index)))),
        );
        seen += work.len() - before;
        if seen > PART_LIMIT {
            return None;
        }
    }
    leaves.reverse();
    Some(leaves)
}

impl Splitter {
    /// Every aggregate that is asked about is, or lies in, one that passed the size check.
    fn leaves(&mut self, module: &Module, ty: Type) -> Rc<[Leaf]> {
        self.leaves.get_or_insert_with(ty, || leaves_of(module, ty).unwrap_or_default().into()).clone()
    }

    /// The value of each leaf of `whole`.
    fn parts_of<'e>(&mut self, module: &Module, whole: Term<'e>) -> Terms<'e> {
        let emitter = whole.emitter;
        if !whole.ty.is_aggregate() {
            return Terms::from_slice(&[whole]);
        }
        if let Some(parts) = self.parts.get(&whole.value) {
            return emitter.terms(parts);
        }
        let leaves = self.leaves(module, whole.ty);
        match whole.op() {
            Op::ConstList => {
                whole.args().into_iter().flat_map(|member| self.parts_of(module, member)).collect()
            }
            Op::Const => leaves.iter().map(|leaf| emitter.constant(leaf.ty, 0)).collect(),
            _ => leaves.iter().map(|leaf| emitter.undef(leaf.ty)).collect(),
        }
    }

    fn visit(&mut self, module: &Module, term: Term) -> Outcome {
        let emitter = term.emitter;
        let inst = term.inst();
        if !types_of(&emitter.func(), term.value).any(Type::is_aggregate) {
            return Outcome::Keep;
        }
        let mut operand = |index| self.parts_of(module, term.arg(index));
        let parts: Terms = match inst.op {
            Op::Select => operand(1).iter().zip(operand(2)).map(|(&a, b)| term.arg(0).select(a, b)).collect(),
            Op::Freeze => operand(0).iter().map(|part| part.unary(Op::Freeze)).collect(),
            Op::Frexp => frexp(term.arg(0), self.leaves(module, term.ty)[1].ty).into_iter().collect(),
            Op::Load => {
                let load = |leaf: &Leaf| emitter.load_part(inst, term.arg(0), leaf.offset, leaf.ty);
                self.leaves(module, term.ty).iter().map(load).collect()
            }
            Op::Store => {
                for (part, leaf) in operand(1).into_iter().zip(self.leaves(module, term.arg(1).ty).iter()) {
                    emitter.store_part(inst, term.arg(0), leaf.offset, part);
                }
                return Outcome::Drop;
            }
            Op::ExtractValue => {
                let member = self.member_leaves(module, term);
                match self.parts.get(&term.arg(0).value) {
                    Some(parts) => emitter.terms(&parts[member]),
                    None => Terms::from_slice(&self.parts_of(module, term.arg(0))[member]),
                }
            }
            Op::InsertValue => return self.insert_member(module, term),
            Op::Phi => {
                let leaves = self.leaves(module, term.ty);
                let phis: Terms = leaves.iter().map(|leaf| emitter.op(Op::Phi, leaf.ty, &[])).collect();
                self.phis.push((emitter.block(), term.value, phis.iter().map(|phi| phi.value).collect()));
                phis
            }
            op => match with_overflow(op, &term.args()) {
                Some(pair) => pair.into_iter().collect(),
                None => return Outcome::Keep,
            },
        };
        if !term.ty.is_aggregate() {
            return parts[0].into();
        }
        self.parts.insert(term.value, parts.iter().map(|part| part.value).collect());
        Outcome::Drop
    }

    /// Which leaves of its aggregate an `extractvalue` or `insertvalue` names.
    fn member_leaves(&mut self, module: &Module, term: Term) -> Range<usize> {
        let member = term.inst().imm;
        let leaves = self.leaves(module, term.arg(0).ty);
        let start = leaves.partition_point(|leaf| leaf.member < member);
        let count = leaves[start..].iter().take_while(|leaf| leaf.member == member).count();
        start..start + count
    }

    fn insert_member(&mut self, module: &Module, term: Term) -> Outcome {
        let whole = term.arg(0);
        let mut parts = match self.parts.get(&whole.value) {
            Some(parts) => parts.clone(),
            None => self.parts_of(module, whole).iter().map(|part| part.value).collect(),
        };
        let member = self.member_leaves(module, term);
        for (part, new) in parts[member].iter_mut().zip(&self.parts_of(module, term.arg(1))) {
            *part = new.value;
        }
        self.parts.insert(term.value, parts);
        Outcome::Drop
    }
}

/// The fraction and the exponent. The 16-bit types go through `float`, which holds them exactly.
fn frexp(number: Term, exponent_type: Type) -> [Term; 2] {
    let wide = if number.width() < 32 { number.convert(number.ty.with_element(Type::F32)) } else { number };
    let exponent = number.emitter.intrinsic(Intrinsic::FrexpExp, wide.ty.with_element(Type::I32), &[wide]);
    [wide.intrinsic(Intrinsic::FrexpMant).convert(number.ty), exponent.resize_signed(exponent_type)]
}
