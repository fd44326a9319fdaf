//! Operands: local values, constants and constant expressions.

use smallvec::SmallVec;

use super::Reader;
use super::cursor::{Parsed, refuse, unescape};
use super::outline::Symbol;
use crate::print::TypeText;
use crate::{AddrSpace, Aggregate, BufferAccess, Inst, Loc, Op, Type, Value, limits, spelling};

impl Reader<'_> {
    /// A type, then a value of it.
    pub(super) fn typed_operand(&mut self) -> Parsed<Value> {
        let ty = self.ty()?;
        self.operand(ty)
    }

    /// A value of type `ty`.
    pub(super) fn operand(&mut self, ty: Type) -> Parsed<Value> {
        let loc = self.text.loc();
        if self.text.peek() != b'%' {
            return self.constant(ty);
        }
        let name = self.text.name(b'%')?;
        let value = self.body.use_value(name, ty, loc);
        self.check_type(loc, format_args!("`%{name}`"), self.body.func[value].ty, ty)?;
        Ok(value)
    }

    pub(super) fn check_type(
        &self,
        loc: Loc,
        what: impl std::fmt::Display,
        found: Type,
        wanted: Type,
    ) -> Parsed<()> {
        if found == wanted {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|ty| TypeText(&self.module, ty));
        refuse(loc, format!("{what} has type `{found}`, but `{wanted}` is expected"))
    }

    /// Whether a value comes next, rather than an attribute.
    pub(super) fn at_operand(&self) -> bool {
        if !self.text.peek().is_ascii_alphabetic() {
            return self.text.peek() != b'"';
        }
        let word = self.text.peek_word();
        matches!(word, b"true" | b"false" | b"null" | b"undef" | b"poison" | b"zeroinitializer")
            || matches!(
                word,
                b"splat" | b"c" | b"inf" | b"nan" | b"getelementptr" | [b'u' | b's', b'0', b'x', ..]
            )
            || matches!(word, b"icmp" | b"fcmp" | b"dso_local_equivalent" | b"no_cfi" | b"blockaddress")
            || spelling::cast::parse(word)
                .or(spelling::binary::parse(word))
                .or(spelling::listed::parse(word))
                .is_some()
    }

    /// The bits of a plain number, if one comes next and `ty` can be one.
    pub(super) fn literal(&mut self, ty: Type) -> Parsed<Option<u128>> {
        match self.text.peek() {
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_int() => self.text.integer().map(Some),
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_float() => self.text.float(ty).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Value> {
        if let Some(bits) = self.literal(ty)? {
            return Ok(self.body.func.constant(ty, bits));
        }
        if self.module.parts_of(ty) > limits::VALUE_PARTS {
            return refuse(self.text.loc(), crate::verify::too_many_parts());
        }
        let is_scalar = !ty.is_vector() && !ty.is_aggregate();
        if !is_scalar {
            self.grow()?;
            if let Some(bits) = self.module.wide_bits(ty).filter(|_| self.text.at_integer()) {
                return self.wide_constant(ty, bits);
            }
        }
        let word = self.text.peek_word();
        let bits = match word {
            b"undef" | b"poison" => {
                self.text.word();
                return Ok(self.body.func.undef(ty));
            }
            b"zeroinitializer" => self.text.expect_word("zeroinitializer").map(|()| 0)?,
            b"null" if is_scalar && ty.space().is_some() || ty == BufferAccess::DESCRIPTOR => {
                self.text.expect_word("null").map(|()| 0)?
            }
            b"true" | b"false" if ty == Type::I1 => self.text.integer()?,
            [b'u' | b's', b'0', b'x', ..] if is_scalar && ty.is_int() => self.text.integer()?,
            b"inf" | b"nan" if is_scalar && ty.is_float() => self.text.float(ty)?,
            b"splat" if ty.is_vector() => return self.splat(ty),
            b"c" if ty.is_aggregate() => return self.string_constant(ty),
            b"" if self.text.peek() == b'@' => return self.global_address(ty),
            b"" if !is_scalar => return self.nested(|this| this.compound_constant(ty)),
            _ => return self.nested(|this| this.constant_expression(ty)),
        };
        Ok(self.body.func.constant(ty, bits))
    }

    fn global_address(&mut self, ty: Type) -> Parsed<Value> {
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        match self.symbol(name) {
            Some(Symbol::Global(place)) if let Some(address) = self.globals[place].fixed_address => {
                self.check_type(loc, format_args!("`@{name}`"), Type::ptr(AddrSpace::LOCAL), ty)?;
                Ok(self.body.func.constant(ty, address.into()))
            }
            Some(Symbol::Expression { unit, offset }) => {
                self.grow()?;
                self.in_unit(unit, offset, |this| this.constant(ty))
            }
            Some(Symbol::Global(place)) => {
                let id = self.want_global(place)?;
                let pointer = self.module.pointer_type(self.module.globals[id].space);
                self.check_type(loc, format_args!("`@{name}`"), pointer, ty)?;
                Ok(self.body.func.global_addr(ty, id))
            }
            Some(_) => refuse(loc, format!("taking the address of the function `@{name}` is not supported")),
            None => refuse(loc, format!("`@{name}` is not defined")),
        }
    }

    fn splat(&mut self, ty: Type) -> Parsed<Value> {
        self.text.word();
        self.text.expect(b'(')?;
        self.member_type(ty.element())?;
        let lane = self.nested(|this| this.constant(ty.element()))?;
        self.text.expect(b')')?;
        Ok(self.body.broadcast(lane, ty.lanes()))
    }

    /// The bytes of `c"..."`, which must be of type `ty`.
    pub(super) fn string_bytes(&mut self, ty: Type) -> Parsed<Vec<u8>> {
        let loc = self.text.loc();
        self.text.word();
        let bytes = unescape(self.text.string()?);
        let found = self.module.intern(Aggregate::Array { element: Type::I8, count: bytes.len() as u64 });
        self.check_type(loc, "this string", found, ty)?;
        Ok(bytes)
    }

    fn string_constant(&mut self, ty: Type) -> Parsed<Value> {
        let bytes = self.string_bytes(ty)?;
        let members: Vec<_> =
            bytes.iter().map(|&byte| self.body.func.constant(Type::I8, byte.into())).collect();
        Ok(self.body.compound(ty, &members))
    }

    fn compound_constant(&mut self, ty: Type) -> Parsed<Value> {
        let mut members = SmallVec::<[Value; 16]>::new();
        self.members(ty, |this, ty, _| this.constant(ty).map(|member| members.push(member)))?;
        Ok(self.body.compound(ty, &members))
    }

    /// Reads the brackets and types of a vector or aggregate constant. `member` reads each value,
    /// given its type and its offset in bits.
    pub(super) fn members(
        &mut self,
        ty: Type,
        mut member: impl FnMut(&mut Self, Type, u64) -> Parsed<()>,
    ) -> Parsed<()> {
        let loc = self.text.loc();
        let (open, close, packed) = match self.module.aggregate(ty) {
            Some(Aggregate::Array { .. }) => (b'[', b']', false),
            Some(&Aggregate::Struct { packed, .. }) => (b'{', b'}', packed),
            Some(Aggregate::Integer { .. }) => (b'{', b'}', false),
            None => (b'<', b'>', false),
        };
        let wanted = if ty.is_vector() { ty.lanes().into() } else { self.module.member_count(ty) };
        let miscount = || refuse(loc, format!("the type of this constant has {wanted} members"));
        if packed {
            self.text.expect(b'<')?;
        }
        self.text.expect(open)?;
        let mut index = 0;
        self.list(close, |this| {
            let (member_type, bit_offset) = match this.module.member(ty, index) {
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

    fn member_type(&mut self, wanted: Type) -> Parsed<()> {
        let loc = self.text.loc();
        let found = self.ty()?;
        self.check_type(loc, "this member", found, wanted)
    }

    /// Such as `getelementptr (i8, ptr @table, i64 4)`. It becomes instructions.
    fn constant_expression(&mut self, ty: Type) -> Parsed<Value> {
        let loc = self.text.loc();
        let word = self.text.peek_word();
        let cast = spelling::cast::parse(word);
        let listed = spelling::listed::parse(word);
        let mut binary = spelling::binary::parse(word);
        let compares = matches!(word, b"icmp" | b"fcmp");
        if word != b"getelementptr" && !compares && cast.or(binary).or(listed).is_none() {
            return self.text.expected(format_args!("a value of type `{}`", TypeText(&self.module, ty)));
        }
        self.text.word();
        let flags = self.flags();
        if compares {
            binary = Some(self.predicate(word)?);
        }
        if self.text.eat_word("inrange") {
            self.text.skip_item()?;
        }
        self.text.expect(b'(')?;
        let value = if let Some(op) = cast {
            self.cast(op, flags)?
        } else if let Some(op) = listed {
            self.listed(op, flags)?
        } else if let Some(op) = binary {
            let left = self.typed_operand()?;
            self.text.expect(b',')?;
            let right = self.typed_operand()?;
            self.arithmetic(Inst::new(op, ty).with_flags(flags), &[left, right])?
        } else {
            self.element_address(flags)?
        };
        self.text.expect(b')')?;
        self.check_type(loc, "this expression", self.body.func[value].ty, ty)?;
        Ok(value)
    }

    /// An integer that must be a constant, such as a count.
    pub(super) fn constant_number(&mut self, refusal: &str) -> Parsed<u128> {
        let loc = self.text.loc();
        let value = self.typed_operand()?;
        let inst = &self.body.func[value];
        match self.body.func.as_const(value) {
            Some(bits) if inst.op == Op::Const && inst.ty.is_int() => Ok(bits),
            _ => refuse(loc, refusal),
        }
    }
}
