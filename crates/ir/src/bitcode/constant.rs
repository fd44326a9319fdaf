//! Decodes constants and constant expressions.
//!
//! A constant is lowered anew at each use, just as if it were spelt out there. That makes the same values in the same
//! order as the reader of text does, and costs nothing for a constant that is never reached.

use smallvec::SmallVec;

use super::bits::signed;
use super::block::{Block, Record};
use super::codes::constants;
use super::decoder::{Decoder, Meaning};
use super::operators::{self, nth};
use super::outline::{GlobalKind, too_old};
use crate::error::{Fallible, refuse, shown};
use crate::lower::symbols::{Address, SymbolId};
use crate::{Flags, Inst, Op, Type, Value, limits};

/// A block of constants.
#[derive(Default)]
pub(super) struct Constants {
    /// One record for each constant.
    block: Block,
    /// The number of the type of each.
    types: Vec<u64>,
}

impl Constants {
    pub fn new(mut block: Block) -> Self {
        let mut types = Vec::with_capacity(block.len());
        // No type has this number.
        let mut current = u64::MAX;
        for mut record in block.records() {
            match record.code {
                constants::SET_TYPE => current = record.next_or_zero(),
                _ => types.push(current),
            }
        }
        block.entries.retain(|entry| entry.code != constants::SET_TYPE);
        Self { block, types }
    }

    pub fn len(&self) -> usize {
        self.types.len()
    }

    pub fn get(&self, index: u64) -> Option<Constant<'_>> {
        Some(Constant { ty: nth(&self.types, index)?, record: self.block.get(index)? })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Constant<'r> {
    /// The number of its type.
    pub ty: u64,
    pub record: Record<'r>,
}

impl Constant<'_> {
    /// Its lowest bits, in two's complement, if it is a number or all zeros.
    pub fn bits(self) -> Option<u128> {
        match (self.record.code, self.record.operands) {
            (constants::NULL, _) => Some(0),
            (constants::FLOAT, &[bits]) => Some(bits.into()),
            (constants::INTEGER | constants::BYTE, &[number]) => Some(i128::from(signed(number)) as u128),
            (constants::WIDE_INTEGER | constants::WIDE_BYTE, _) => {
                let limbs = self.limbs(128)?;
                Some(u128::from(limbs[1]) << 64 | u128::from(limbs[0]))
            }
            _ => None,
        }
    }

    /// Its 64-bit limbs, lowest first, if it is an integer of so many bits.
    pub fn limbs(self, bits: u32) -> Option<Vec<u64>> {
        if !matches!(self.record.code, constants::NULL | constants::WIDE_INTEGER | constants::WIDE_BYTE) {
            return None;
        }
        let limb = |index| self.record.operands.get(index).map_or(0, |&limb| signed(limb) as u64);
        Some((0..bits.div_ceil(64) as usize).map(limb).collect())
    }

    pub fn is_undefined(self) -> bool {
        matches!(self.record.code, constants::UNDEF | constants::POISON)
    }

    /// Whether its operands are the bits of its members, and not their numbers.
    pub fn is_data(self) -> bool {
        matches!(self.record.code, constants::DATA | constants::STRING | constants::C_STRING)
    }

    /// How many members it lists. A C string leaves out its last one, which is zero.
    fn member_count(self) -> u64 {
        self.record.operands.len() as u64 + u64::from(self.record.code == constants::C_STRING)
    }
}

impl<'r> Decoder<'r> {
    /// The constant that the value with this number is, if it is one.
    pub fn find_constant(&self, number: u64) -> Option<Constant<'r>> {
        let index = number.checked_sub(self.outline.values.len() as u64)?;
        match index.checked_sub(self.outline.constants.len() as u64) {
            None => self.outline.constants.get(index),
            Some(local) => self.body.constants.get(local.checked_sub(self.locals.parameter_count)?),
        }
    }

    /// The global value with this number, or the one that only casts between typed pointers lead to from there.
    pub fn behind_bitcasts(&self, mut number: u64) -> Option<usize> {
        for _ in 0..limits::NESTING {
            if number < self.outline.values.len() as u64 {
                return Some(number as usize);
            }
            match self.find_constant(number)?.record {
                Record { code: constants::CAST, operands: &[op, _type, source], .. }
                    if operators::cast(op) == Some(Op::Bitcast) =>
                {
                    number = source;
                }
                _ => return None,
            }
        }
        None
    }

    pub fn symbol_behind_bitcasts(&self, number: u64) -> Option<SymbolId> {
        match nth(&self.progress.meanings, self.behind_bitcasts(number)? as u64)? {
            Meaning::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Lowers the constant or the global value with this number.
    pub fn constant(&mut self, number: u64) -> Fallible<Value> {
        if number < self.outline.values.len() as u64 {
            return self.global_address(number as usize);
        }
        let constant = self.known("constant", number, self.find_constant(number))?;
        let ty = self.ty(constant.ty)?;
        let is_scalar = !ty.is_vector() && !ty.is_aggregate();
        if is_scalar && let Some(bits) = constant.bits() {
            return Ok(self.lower.body.func.constant(ty, bits));
        }
        self.lower.check_fits_a_value(self.loc, ty)?;
        if !is_scalar {
            self.lower.count_against_limit(self.loc)?;
        }
        if let Some(limbs) = self.lower.module.wide_bits(ty).and_then(|bits| constant.limbs(bits)) {
            return Ok(self.lower.wide_constant(ty, &limbs));
        }
        match constant.record.code {
            _ if constant.is_undefined() => Ok(self.lower.body.func.undef(ty)),
            constants::NULL => Ok(self.lower.body.func.constant(ty, 0)),
            // A number of a vector type stands for that number in every element.
            _ if let Some(bits) = constant.bits().filter(|_| ty.is_vector()) => {
                let element = self.lower.body.func.constant(ty.element(), bits);
                Ok(self.lower.body.splat(element, ty.lanes()))
            }
            code if code == constants::AGGREGATE || constant.is_data() => {
                self.nested(|this| this.compound_constant(constant, ty))
            }
            _ => {
                self.lower.count_against_limit(self.loc)?;
                self.count_expansion(constant.record.operands.len())?;
                let value = self.nested(|this| this.expression(constant.record, ty))?;
                self.lower.check_type(self.loc, "this expression", self.lower.type_of(value), ty)?;
                Ok(value)
            }
        }
    }

    /// The same for one that must be of type `ty`.
    pub fn constant_of_type(&mut self, number: u64, ty: Type) -> Fallible<Value> {
        let value = self.constant(number)?;
        self.lower.check_type(self.loc, "this constant", self.lower.type_of(value), ty)?;
        Ok(value)
    }

    fn global_address(&mut self, number: usize) -> Fallible<Value> {
        let global = &self.outline.values[number];
        let Meaning::Symbol(symbol) = self.progress.meanings[number] else {
            return refuse(self.loc, format!("the address of `@{}` cannot be taken", shown(&global.name)));
        };
        let ty = self.lower.pointer_type(self.loc, global.space)?;
        match self.lower.symbol_address(self.loc, symbol, ty)? {
            Address::Value(value) => Ok(value),
            Address::Expression { position } => {
                let GlobalKind::Alias(aliasee) = self.outline.values[position].kind else {
                    unreachable!("only an alias is entered as an expression")
                };
                self.nested(|this| this.constant_of_type(aliasee, ty))
            }
        }
    }

    /// Refuses a `constant` that does not list one operand for each member of `ty`, or a member's bits where that is
    /// no number.
    pub fn check_members(&mut self, constant: Constant, ty: Type) -> Fallible<()> {
        self.count_expansion(constant.record.operands.len())?;
        let wanted = if ty.is_vector() { ty.lanes().into() } else { self.lower.module.member_count(ty) };
        if constant.member_count() != wanted || !(ty.is_vector() || ty.is_aggregate()) {
            return refuse(self.loc, format!("the type of this constant has {wanted} members"));
        }
        let is_number = |ty: Type| !ty.is_vector() && (ty.is_int() || ty.is_float());
        if constant.is_data() && !(0..wanted).all(|index| is_number(self.member(ty, index).0)) {
            return refuse(self.loc, "the members of this constant must be numbers");
        }
        Ok(())
    }

    /// The type of a member or an element of `ty`, and its offset in bits.
    pub fn member(&self, ty: Type, index: u64) -> (Type, u64) {
        match self.lower.module.member(ty, index) {
            Some((member, offset)) => (member, offset.saturating_mul(8)),
            None => (ty.element(), index * u64::from(ty.element_bits())),
        }
    }

    fn compound_constant(&mut self, constant: Constant, ty: Type) -> Fallible<Value> {
        self.check_members(constant, ty)?;
        let mut members = SmallVec::<[Value; 16]>::new();
        for index in 0..constant.member_count() {
            let operand = nth(constant.record.operands, index).unwrap_or(0);
            let (member_type, _) = self.member(ty, index);
            members.push(if constant.is_data() {
                self.lower.body.func.constant(member_type, operand.into())
            } else {
                self.constant_of_type(operand, member_type)?
            });
        }
        Ok(self.lower.body.compound(ty, &members))
    }

    /// An expression of type `ty`. It is lowered as the instruction of the same name.
    fn expression(&mut self, mut record: Record, ty: Type) -> Fallible<Value> {
        match (record.code, record.operands) {
            (constants::BINARY, _) => {
                let [number, left, right] = record.array()?;
                let op = self.known("operator", number, operators::binary(number, ty))?;
                let flags = operators::flags(op, record.next_or_zero());
                let args = [self.constant(left)?, self.constant(right)?];
                self.lower.arithmetic(Inst::new(op, ty).with_flags(flags), &args)
            }
            (constants::CAST, &[number, _type, source]) => {
                let op = self.known("cast", number, operators::cast(number))?;
                let source = self.constant(source)?;
                self.lower.cast(op, Flags::empty(), source, ty)
            }
            (constants::COMPARE, &[_type, left, right, number]) => {
                let op = self.known("comparison", number, operators::comparison(number))?;
                let args = [self.constant(left)?, self.constant(right)?];
                self.lower.compare(op, Flags::empty(), args)
            }
            (constants::NEGATE, &[_operator, number]) => self.listed_expression(Op::FNeg, &[number]),
            (constants::SELECT, &[test, yes, no]) => self.listed_expression(Op::Select, &[test, yes, no]),
            (constants::EXTRACT_ELEMENT, &[_, vector, _, index]) => {
                self.listed_expression(Op::ExtractElement, &[vector, index])
            }
            (constants::INSERT_ELEMENT, &[vector, element, _, index]) => {
                self.listed_expression(Op::InsertElement, &[vector, element, index])
            }
            (constants::SHUFFLE | constants::RESIZING_SHUFFLE, &[.., left, right, mask]) => {
                self.listed_expression(Op::ShuffleVector, &[left, right, mask])
            }
            (
                constants::GEP
                | constants::INRANGE_GEP
                | constants::PLAIN_GEP
                | constants::INBOUNDS_GEP
                | constants::OLD_INRANGE_GEP,
                _,
            ) => self.address_expression(record),
            (constants::BLOCK_ADDRESS, _) => refuse(self.loc, "`blockaddress` is not supported"),
            (constants::DSO_LOCAL_EQUIVALENT, _) => {
                refuse(self.loc, "`dso_local_equivalent` is not supported")
            }
            (constants::NO_CFI, _) => refuse(self.loc, "`no_cfi` is not supported"),
            (code, _) => refuse(self.loc, format!("unknown or malformed constant with the code {code}")),
        }
    }

    fn listed_expression(&mut self, op: Op, numbers: &[u64]) -> Fallible<Value> {
        let args = numbers.iter().map(|&number| self.constant(number)).collect::<Fallible<Vec<_>>>()?;
        Ok(self.lower.with_implied_type(op, Flags::empty(), &args))
    }

    /// A `getelementptr`: the type that it indexes, its flags, and then each operand behind the number of its type.
    fn address_expression(&mut self, mut record: Record) -> Fallible<Value> {
        let indexed = self.ty(record.next()?)?;
        let flag_bits = match record.code {
            constants::PLAIN_GEP => 0,
            constants::INBOUNDS_GEP => 1,
            constants::OLD_INRANGE_GEP => record.next()? & 1,
            _ => record.next()?,
        };
        if record.code == constants::INRANGE_GEP {
            let bits = record.next()?;
            record.skip_range(bits)?;
        }
        let ([[_, base], indices @ ..], []) = record.operands.as_chunks() else { return too_old(self.loc) };
        let base = self.constant(*base)?;
        let mut gep =
            self.lower.start_gep(self.loc, indexed, base, operators::flags(Op::PtrAdd, flag_bits))?;
        for &[_, index] in indices {
            let index = self.constant(index)?;
            self.lower.add_index(&mut gep, self.loc, index)?;
        }
        Ok(self.lower.finish_gep(gep))
    }
}
