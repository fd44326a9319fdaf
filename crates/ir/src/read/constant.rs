//! Parses operands: local values, constants and constant expressions.

use smallvec::SmallVec;

use super::cursor::{Name, unescape};
use super::literal::is_float_word;
use super::reader::Reader;
use super::search::short_number;
use crate::error::{Fallible, refuse};
use crate::lower::linkage::is_reserved;
use crate::lower::symbols::Address;
use crate::print::TypeText;
use crate::{Aggregate, BufferAccess, Inst, Loc, Type, Value, spelling};

impl Reader<'_, '_> {
    /// A type, then a value of it.
    pub fn typed_operand(&mut self) -> Fallible<Value> {
        let ty = self.ty()?;
        self.operand(ty)
    }

    /// A value of type `ty`.
    #[inline]
    pub fn operand(&mut self, ty: Type) -> Fallible<Value> {
        match self.common_operand(ty) {
            Some(value) => Ok(value),
            None => self.any_operand(ty),
        }
    }

    /// A fast path: reads a numbered value that is known and has the type `ty`, or a short integer.
    fn common_operand(&mut self, ty: Type) -> Option<Value> {
        let (value, rest) = match self.text.rest() {
            [b'%', name @ ..] => {
                let (number, rest) = short_number(name)?;
                let value = self.locals.numbered_value(number)?;
                (self.lower.type_of(value) == ty).then_some((value, rest))?
            }
            text if ty.is_int() && !ty.is_vector() => {
                let (number, rest) = short_number(text)?;
                (self.lower.body.func.constant(ty, number.into()), rest)
            }
            _ => return None,
        };
        self.text.resume_at(rest);
        Some(value)
    }

    fn any_operand(&mut self, ty: Type) -> Fallible<Value> {
        let loc = self.text.loc();
        if self.text.peek() != b'%' {
            return self.constant(ty);
        }
        let name = self.text.name(b'%')?;
        let value = self.locals.value(self.lower, name, ty, loc);
        if self.lower.type_of(value) != ty {
            self.refuse_type(loc, name, value, ty)?;
        }
        Ok(value)
    }

    #[cold]
    fn refuse_type(&self, loc: Loc, name: Name, value: Value, wanted: Type) -> Fallible<()> {
        self.lower.check_type(loc, format_args!("`%{name}`"), self.lower.type_of(value), wanted)
    }

    /// Whether a value comes next, rather than an attribute.
    pub fn at_operand(&self) -> bool {
        if !self.text.peek().is_ascii_alphabetic() {
            return self.text.peek() != b'"';
        }
        match self.text.peek_word() {
            b"true" | b"false" | b"null" | b"undef" | b"poison" | b"zeroinitializer" => true,
            [b'u' | b's', b'0', b'x', ..] => true,
            b"splat" | b"c" | b"dso_local_equivalent" | b"no_cfi" | b"blockaddress" => true,
            word => is_float_word(word) || spelling::starts_expression(word),
        }
    }

    /// The bits of a plain number, if one comes next and `ty` can be one.
    pub fn literal(&mut self, ty: Type) -> Fallible<Option<u128>> {
        match self.text.peek() {
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_int() => self.text.integer().map(Some),
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_float() => self.text.float(ty).map(Some),
            _ => Ok(None),
        }
    }

    /// A constant of type `ty`.
    pub fn constant(&mut self, ty: Type) -> Fallible<Value> {
        match self.literal(ty)? {
            Some(bits) => Ok(self.lower.body.func.constant(ty, bits)),
            None => self.other_constant(ty),
        }
    }

    /// A constant of type `ty` that is not a plain number.
    fn other_constant(&mut self, ty: Type) -> Fallible<Value> {
        self.lower.check_fits_a_value(self.text.loc(), ty)?;
        let is_scalar = !ty.is_vector() && !ty.is_aggregate();
        if !is_scalar {
            self.count_against_limit()?;
            if let Some(bits) = self.lower.module.wide_bits(ty)
                && self.text.at_integer()
            {
                let limbs = self.text.limbs(bits)?;
                return Ok(self.lower.wide_constant(ty, &limbs));
            }
        }
        let is_pointer = (is_scalar && ty.space().is_some()) || ty == BufferAccess::DESCRIPTOR;
        let bits = match self.text.peek_word() {
            b"undef" | b"poison" => {
                self.text.word();
                return Ok(self.lower.body.func.undef(ty));
            }
            word if word == b"zeroinitializer" || (word == b"null" && is_pointer) => {
                self.text.word();
                0
            }
            b"true" | b"false" if ty == Type::I1 => self.text.integer()?,
            [b'u' | b's', b'0', b'x', ..] if is_scalar && ty.is_int() => self.text.integer()?,
            word if is_float_word(word) && is_scalar && ty.is_float() => self.text.float(ty)?,
            b"splat" if ty.is_vector() => return self.splat(ty),
            b"c" if ty.is_aggregate() => {
                let bytes = self.string_bytes(ty)?;
                return Ok(self.lower.string_constant(ty, &bytes));
            }
            b"" if self.text.peek() == b'@' => return self.global_address(ty),
            b"" if !is_scalar => return self.nested(|this| this.compound_constant(ty)),
            _ => return self.nested(|this| this.constant_expression(ty)),
        };
        Ok(self.lower.body.func.constant(ty, bits))
    }

    /// `@name`.
    fn global_address(&mut self, ty: Type) -> Fallible<Value> {
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        let Some(symbol) = self.symbol(name) else {
            return match name {
                Name::Text(text) if is_reserved(text) => {
                    refuse(loc, format!("the address of `@{name}` cannot be taken"))
                }
                _ => refuse(loc, format!("`@{name}` is not defined")),
            };
        };
        match self.lower.symbol_address(loc, symbol, ty)? {
            Address::Value(value) => Ok(value),
            Address::Expression { position } => {
                self.at_offset(self.outline.extents[position].start, |this| this.constant(ty))
            }
        }
    }

    /// `splat (i32 1)`.
    fn splat(&mut self, ty: Type) -> Fallible<Value> {
        self.text.word();
        self.text.expect(b'(')?;
        self.member_type(ty.element())?;
        let element = self.nested(|this| this.constant(ty.element()))?;
        self.text.expect(b')')?;
        Ok(self.lower.body.splat(element, ty.lanes()))
    }

    /// The bytes of `c"..."`, which must be of type `ty`.
    pub fn string_bytes(&mut self, ty: Type) -> Fallible<Vec<u8>> {
        let loc = self.text.loc();
        self.text.word();
        let bytes = unescape(self.text.string()?);
        self.lower.check_string_type(loc, &bytes, ty)?;
        Ok(bytes)
    }

    /// `<i32 1, i32 2>`, or the same for an array or a struct.
    fn compound_constant(&mut self, ty: Type) -> Fallible<Value> {
        let mut members = SmallVec::<[Value; 16]>::new();
        self.members(ty, |this, member_type, _| {
            let short_integer =
                if this.text.peek() == b'%' { None } else { this.common_operand(member_type) };
            members.push(short_integer.map_or_else(|| this.constant(member_type), Ok)?);
            Ok(())
        })?;
        Ok(self.lower.body.compound(ty, &members))
    }

    /// Reads the brackets and types of a vector or aggregate constant. `member` reads each value,
    /// given its type and its offset in bits.
    pub fn members(
        &mut self,
        ty: Type,
        mut member: impl FnMut(&mut Self, Type, u64) -> Fallible<()>,
    ) -> Fallible<()> {
        let loc = self.text.loc();
        let (open, close, packed) = match self.lower.module.aggregate(ty) {
            Some(Aggregate::Array { .. }) => (b'[', b']', false),
            Some(&Aggregate::Struct { packed, .. }) => (b'{', b'}', packed),
            Some(Aggregate::Integer { .. }) => (b'{', b'}', false),
            None => (b'<', b'>', false),
        };
        let wanted = if ty.is_vector() { ty.lanes().into() } else { self.lower.module.member_count(ty) };
        let miscount = || refuse(loc, format!("the type of this constant has {wanted} members"));
        if packed {
            self.text.expect(b'<')?;
        }
        self.text.expect(open)?;
        let mut index = 0;
        self.list(close, |this| {
            let (member_type, bit_offset) = match this.lower.module.member(ty, index) {
                Some((member_type, offset)) => (member_type, offset.saturating_mul(8)),
                None if index < wanted => (ty.element(), index * u64::from(ty.element_bits())),
                None => return miscount(),
            };
            index += 1;
            this.member_type(member_type)?;
            member(this, member_type, bit_offset)
        })?;
        if packed {
            self.text.expect(b'>')?;
        }
        if index == wanted { Ok(()) } else { miscount() }
    }

    /// The type before a member, which must be `wanted`.
    fn member_type(&mut self, wanted: Type) -> Fallible<()> {
        let loc = self.text.loc();
        let found = self.ty()?;
        self.lower.check_type(loc, "this member", found, wanted)
    }

    /// Such as `getelementptr (i8, ptr @table, i64 4)`. It is lowered as the instruction of that name.
    fn constant_expression(&mut self, ty: Type) -> Fallible<Value> {
        let loc = self.text.loc();
        let word = self.text.peek_word();
        if !spelling::starts_expression(word) {
            return self
                .text
                .expected(format_args!("a value of type `{}`", TypeText(&self.lower.module, ty)));
        }
        self.text.word();
        let flags = self.flags();
        let binary = match word {
            b"icmp" | b"fcmp" => Some(self.predicate(word)?),
            _ => spelling::binary::parse(word),
        };
        if self.text.eat_word("inrange") {
            self.text.skip_item()?;
        }
        self.text.expect(b'(')?;
        let value = if let Some(op) = binary {
            let left = self.typed_operand()?;
            let right = self.next_operand()?;
            self.lower.arithmetic(Inst::new(op, ty).with_flags(flags), &[left, right])?
        } else if let Some(op) = spelling::cast::parse(word) {
            self.cast(op, flags)?
        } else if let Some(op) = spelling::listed::parse(word) {
            self.listed(op, flags)?
        } else {
            self.get_element_ptr(flags)?
        };
        self.text.expect(b')')?;
        self.lower.check_type(loc, "this expression", self.lower.type_of(value), ty)?;
        Ok(value)
    }
}
