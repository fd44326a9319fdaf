//! Decodes instructions, except for calls and those that touch memory.
//!
//! Operands are lowered in the order in which text has them, which is not always that of the record. Whether their
//! types suit the operation is for the verifier to say.

use smallvec::SmallVec;

use super::bits::signed;
use super::block::Record;
use super::codes::code;
use super::damaged;
use super::decoder::Decoder;
use super::function::Surroundings;
use super::operand::Operand;
use super::operators::{self, instruction_name, nth};
use crate::error::{Fallible, refuse};
use crate::lower::blocks::Label;
use crate::{Flags, Inst, Loc, Op, Type, Value, limits};

impl Decoder<'_> {
    /// Lowers an instruction, and returns the value that its number stands for.
    pub fn instruction(&mut self, mut record: Record, surroundings: Surroundings) -> Fallible<Value> {
        let record = &mut record;
        let promises = surroundings.attached.promises;
        match record.code {
            code::BINARY => self.binary(record),
            code::CAST => self.cast(record),
            code::COMPARE => self.compare(record),
            code::SELECT => self.select(record),
            code::NEGATE => {
                let source = self.typed_operand(record)?;
                let _operator = record.next()?;
                let flags = operators::flags(Op::FNeg, record.next_or_zero());
                Ok(self.lower.with_implied_type(Op::FNeg, flags, &[source]))
            }
            code::FREEZE => {
                let source = self.typed_operand(record)?;
                Ok(self.lower.with_implied_type(Op::Freeze, Flags::empty(), &[source]))
            }
            code::EXTRACT_ELEMENT => {
                let args = [self.typed_operand(record)?, self.typed_operand(record)?];
                Ok(self.lower.with_implied_type(Op::ExtractElement, Flags::empty(), &args))
            }
            code::INSERT_ELEMENT => self.vector_operation(record, Op::InsertElement, Type::element),
            code::SHUFFLE => self.vector_operation(record, Op::ShuffleVector, |ty| ty),
            code::EXTRACT_VALUE => {
                let whole = self.typed_operand(record)?;
                self.lower.extract_value(whole, &member_path(record)?)
            }
            code::INSERT_VALUE => {
                let whole = self.typed_operand(record)?;
                let member = self.typed_operand(record)?;
                self.lower.insert_value(whole, member, &member_path(record)?)
            }
            code::GEP => self.get_element_ptr(record),
            code::ALLOCA => self.alloca(record),
            code::LOAD | code::ATOMIC_LOAD => self.load(record),
            code::STORE | code::ATOMIC_STORE => self.store(record),
            code::ATOMIC_RMW | code::OLD_ATOMIC_RMW => self.atomic_rmw(record, promises),
            code::COMPARE_EXCHANGE => self.compare_exchange(record, promises),
            code::FENCE => self.fence(record),
            code::CALL => self.call(record, surroundings.has_operand_bundle),
            code::VA_ARG => {
                let list_type = self.ty(record.next()?)?;
                let list = self.operand(record, list_type)?;
                let ty = self.ty(record.next()?)?;
                self.lower.next_argument(list, ty)
            }
            code::PHI => self.phi(record),
            code::BRANCH => self.branch(record),
            code::SWITCH => self.switch(record),
            code::RETURN => {
                let result = if record.is_done() { None } else { Some(self.typed_operand(record)?) };
                Ok(self.lower.body.terminator(Op::Return, result.as_slice()))
            }
            code::UNREACHABLE => Ok(self.lower.body.terminator(Op::Unreachable, &[])),
            code => match instruction_name(code) {
                Some(name) => refuse(self.loc, format!("the instruction {name} is not supported")),
                None => refuse(self.loc, format!("unknown or unsupported instruction with the code {code}")),
            },
        }
    }

    /// Two operands of one type.
    fn operand_pair(&mut self, record: &mut Record) -> Fallible<(Type, [Value; 2])> {
        let left = self.typed_operand(record)?;
        let ty = self.lower.type_of(left);
        Ok((ty, [left, self.operand(record, ty)?]))
    }

    /// `[left, right, operator, flags]`.
    fn binary(&mut self, record: &mut Record) -> Fallible<Value> {
        let (ty, args) = self.operand_pair(record)?;
        let number = record.next()?;
        let op = self.known("operator", number, operators::binary(number, ty))?;
        self.lower
            .arithmetic(Inst::new(op, ty).with_flags(operators::flags(op, record.next_or_zero())), &args)
    }

    /// `[source, type, operator, flags]`.
    fn cast(&mut self, record: &mut Record) -> Fallible<Value> {
        let source = self.typed_operand(record)?;
        let [to, number] = record.array()?;
        let to = self.ty(to)?;
        let op = self.known("cast", number, operators::cast(number))?;
        self.lower.cast(op, operators::flags(op, record.next_or_zero()), source, to)
    }

    /// `[left, right, predicate, flags]`.
    fn compare(&mut self, record: &mut Record) -> Fallible<Value> {
        let (_, args) = self.operand_pair(record)?;
        let number = record.next()?;
        let op = self.known("comparison", number, operators::comparison(number))?;
        self.lower.compare(op, operators::flags(op, record.next_or_zero()), args)
    }

    /// `[if true, if false, condition, flags]`.
    fn select(&mut self, record: &mut Record) -> Fallible<Value> {
        let if_true = self.take_typed(record)?;
        let if_false = self.take_number(record)?;
        let condition = self.typed_operand(record)?;
        let if_true = self.value(if_true)?;
        let if_false = self.value(Operand { number: if_false, ty: Some(self.lower.type_of(if_true)) })?;
        let flags = operators::flags(Op::Select, record.next_or_zero());
        Ok(self.lower.with_implied_type(Op::Select, flags, &[condition, if_true, if_false]))
    }

    /// `[vector, second, index or mask]`. `second_type` gives the type of the second from that of the first.
    fn vector_operation(
        &mut self,
        record: &mut Record,
        op: Op,
        second_type: fn(Type) -> Type,
    ) -> Fallible<Value> {
        let vector = self.typed_operand(record)?;
        let second = self.operand(record, second_type(self.lower.type_of(vector)))?;
        let third = self.typed_operand(record)?;
        Ok(self.lower.with_implied_type(op, Flags::empty(), &[vector, second, third]))
    }

    /// `[type, value, block, value, block, ..., flags]`. The distance to each value is signed.
    fn phi(&mut self, record: &mut Record) -> Fallible<Value> {
        let ty = self.ty(record.next()?)?;
        let (incoming, flag_bits) = record.operands.as_chunks();
        let start = self.lower.body.start_phi();
        for &[distance, block] in incoming {
            let number = self.locals.next_number().wrapping_sub(signed(distance) as u32);
            let value = self.value(Operand { number, ty: Some(ty) })?;
            let label = self.label(block)?;
            self.lower.body.add_incoming(label, value);
        }
        let flags = operators::flags(Op::Phi, flag_bits.first().copied().unwrap_or(0));
        Ok(self.lower.body.end_phi(start, ty, flags))
    }

    /// The label of the block with this number.
    pub fn label(&self, block: u64) -> Fallible<Label> {
        self.known("block", block, nth(&self.locals.labels, block))
    }

    fn successor(&mut self, record: &mut Record) -> Fallible<()> {
        let label = self.label(record.next()?)?;
        self.lower.body.add_successor(label);
        Ok(())
    }

    /// `[target]`, or `[then, else, condition]`.
    fn branch(&mut self, record: &mut Record) -> Fallible<Value> {
        self.successor(record)?;
        if record.is_done() {
            return Ok(self.lower.body.terminator(Op::Jump, &[]));
        }
        self.successor(record)?;
        let condition = self.operand(record, Type::I1)?;
        Ok(self.lower.body.terminator(Op::Branch, &[condition]))
    }

    /// `[type, tested, default, case, block, case, block, ...]`. A case is the plain number of a constant.
    fn switch(&mut self, record: &mut Record) -> Fallible<Value> {
        let ty = self.ty(record.next()?)?;
        let mut args = vec![self.operand(record, ty)?];
        self.successor(record)?;
        while !record.is_done() {
            args.push(self.constant_of_type(record.next()?, ty)?);
            self.successor(record)?;
        }
        self.lower.switch(&mut args)
    }
}

/// The indices of an `extractvalue` or an `insertvalue`.
fn member_path(record: &Record) -> Fallible<SmallVec<[(Loc, u64); 4]>> {
    if record.is_done() {
        return damaged(record.loc, "the index of a member is missing");
    }
    // No type nests more deeply, so lowering refuses a path of this length.
    let indices = record.operands.iter().take(limits::NESTING as usize + 2);
    Ok(indices.map(|&index| (record.loc, index)).collect())
}
