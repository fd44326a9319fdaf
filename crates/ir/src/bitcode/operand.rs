//! The numbering of values, and the operands that name them.
//!
//! Global values come first, and then the module's constants. A function goes on with its parameters, its own
//! constants, and the instructions that give a value. An operand says how far back its value is from the next number.
//! It wraps around for a value that comes later, whose type must then be stated or implied.

use cranelift_entity::packed_option::PackedOption;

use super::block::Record;
use super::damaged;
use super::decoder::Decoder;
use crate::collections::Lookup;
use crate::error::Fallible;
use crate::lower::blocks::{Label, LocalNames};
use crate::{Op, Type, Value};

/// The values and blocks of the current function.
#[derive(Default)]
pub(super) struct Locals {
    /// The number of the first parameter.
    pub first: u32,
    pub parameter_count: u64,
    /// What each number from `first` on stands for. A constant has no entry unless every use may share one value.
    pub values: Vec<PackedOption<Value>>,
    /// The placeholder of each value that has been used, and is not defined yet.
    pub placeholders: Lookup<u32, Value>,
    /// The number of the value that each forward reference is to.
    pub forward_numbers: Vec<u32>,
    /// The label of each block.
    pub labels: Vec<Label>,
}

impl Locals {
    /// The number that the next value takes.
    pub fn next_number(&self) -> u32 {
        self.first + self.values.len() as u32
    }
}

impl LocalNames for Locals {
    fn label(&self, label: Label) -> String {
        format!("block{}", label.as_u32())
    }

    fn forward_reference(&self, index: usize) -> String {
        format!("value{}", self.forward_numbers[index])
    }
}

/// An operand that has been taken from its record, and not lowered yet.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub number: u32,
    /// The type that it must have, if that is stated or implied.
    pub ty: Option<Type>,
}

impl Decoder<'_> {
    /// Takes an operand, and gives the number of its value.
    #[inline]
    pub fn take_number(&self, record: &mut Record) -> Fallible<u32> {
        Ok(self.locals.next_number().wrapping_sub(record.next()? as u32))
    }

    /// Takes an operand, and its type if it is a forward reference.
    #[inline]
    pub fn take_typed(&mut self, record: &mut Record) -> Fallible<Operand> {
        let number = self.take_number(record)?;
        let ty = if number < self.locals.next_number() { None } else { Some(self.ty(record.next()?)?) };
        Ok(Operand { number, ty })
    }

    /// Takes and lowers an operand whose type is not implied.
    #[inline]
    pub fn typed_operand(&mut self, record: &mut Record) -> Fallible<Value> {
        let operand = self.take_typed(record)?;
        self.value(operand)
    }

    /// Takes and lowers an operand of type `ty`.
    #[inline]
    pub fn operand(&mut self, record: &mut Record, ty: Type) -> Fallible<Value> {
        let number = self.take_number(record)?;
        self.value(Operand { number, ty: Some(ty) })
    }

    #[inline]
    pub fn value(&mut self, operand: Operand) -> Fallible<Value> {
        let entry = self.locals.values.get(operand.number.wrapping_sub(self.locals.first) as usize);
        let value = match entry.and_then(|entry| entry.expand()) {
            Some(value) => value,
            None => self.new_value(operand)?,
        };
        if let Some(ty) = operand.ty {
            self.lower.check_type(self.loc, "an operand", self.lower.type_of(value), ty)?;
        }
        Ok(value)
    }

    /// A constant, or a forward reference.
    fn new_value(&mut self, Operand { number, ty }: Operand) -> Fallible<Value> {
        if number < self.locals.next_number() {
            let value = self.constant(number.into())?;
            if let Some(index) = number.checked_sub(self.locals.first)
                && self.lower.body.func[value].op == Op::Const
            {
                self.locals.values[index as usize] = value.into();
            }
            return Ok(value);
        }
        let Some(ty) = ty else { return damaged(self.loc, "a value is used before its type is known") };
        Ok(*self.locals.placeholders.get_or_insert_with(number, || {
            self.locals.forward_numbers.push(number);
            self.lower.body.forward_reference(ty, self.loc)
        }))
    }

    /// Gives `value` the next number, and resolves any forward reference to it.
    pub fn define_value(&mut self, value: Value) -> Fallible<()> {
        let number = self.locals.next_number();
        self.locals.values.push(value.into());
        if !self.locals.forward_numbers.is_empty()
            && let Some(placeholder) = self.locals.placeholders.remove(&number)
            && let Some(first_use) = self.lower.body.resolve(placeholder, value)
        {
            let found = self.lower.type_of(value);
            self.lower.check_type(first_use, "an operand", found, self.lower.type_of(placeholder))?;
        }
        Ok(())
    }
}
