//! Types. A typed pointer is read as a plain one, and a named type as its definition.

use super::cursor::{Parsed, is_word_byte, refuse, shown};
use super::{Reader, too_deep};
use crate::{AddrSpace, Aggregate, BufferAccess, Dialect, Loc, Type, limits};

#[derive(Clone, Copy)]
pub(super) enum NamedType {
    /// Its definition starts at this offset.
    Unread(usize),
    Reading,
    /// With the levels of nesting that reading it took.
    Read(Type, u32),
}

/// LLVM's other types.
const UNSUPPORTED: [&[u8]; 8] =
    [b"fp128", b"x86_fp80", b"ppc_fp128", b"x86_amx", b"x86_mmx", b"token", b"metadata", b"target"];

impl Reader<'_> {
    /// Whether a type comes next, rather than an attribute.
    pub(super) fn at_type(&self) -> bool {
        let word = self.text.peek_word();
        matches!(word, b"" | b"void" | b"ptr" | b"half" | b"bfloat" | b"float" | b"double")
            || matches!(word, [b'i', b'0'..=b'9', ..])
            || UNSUPPORTED.contains(&word)
    }

    /// The type of a value.
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        // Most types are one of these, with an operand behind.
        let (ty, length) = match self.text.rest() {
            [b'i', b'3', b'2', b' ', b'%' | b'0'..=b'9', ..] => (Type::I32, 4),
            [b'i', b'6', b'4', b' ', b'%' | b'0'..=b'9', ..] => (Type::I64, 4),
            [b'f', b'l', b'o', b'a', b't', b' ', b'%', ..] => (Type::F32, 6),
            [b'i', b'8', b',', ..] => (Type::I8, 2),
            [b'i', b'1', b' ', b'%', ..] => (Type::I1, 3),
            rest if rest.starts_with(b"ptr addrspace(1) %") => {
                (self.module.pointer_type(AddrSpace::GLOBAL), 17)
            }
            _ => return self.sized_type(),
        };
        self.text.seek(self.text.offset() + length);
        Ok(ty)
    }

    fn sized_type(&mut self) -> Parsed<Type> {
        let loc = self.text.loc();
        match self.any_type()? {
            Type::VOID => refuse(loc, "this type has no size, so no value can have it"),
            ty => Ok(ty),
        }
    }

    /// A type; `void` also stands for an opaque one. A function's type is read as its result's.
    pub(super) fn any_type(&mut self) -> Parsed<Type> {
        let text = &mut self.text;
        let mut ty = match text.peek() {
            b'i' => self.integer_type()?,
            b'f' if text.eat_word("float") => Type::F32,
            b'p' if text.eat_word("ptr") => self.pointer_type()?,
            b'h' if text.eat_word("half") => Type::F16,
            b'd' if text.eat_word("double") => Type::F64,
            b'b' if text.eat_word("bfloat") => Type::BF16,
            b'v' if text.eat_word("void") => Type::VOID,
            b'<' | b'[' | b'{' | b'%' => self.nested(Self::compound_type)?,
            _ if UNSUPPORTED.contains(&text.peek_word()) => {
                return refuse(
                    text.loc(),
                    format!("the type `{}` is not supported", shown(text.peek_word())),
                );
            }
            _ => return text.expected("a type"),
        };
        while self.at_type_suffix() {
            if self.text.peek() == b'(' {
                self.text.skip_item()?;
                continue;
            }
            let before = self.text;
            let space = self.address_space()?;
            if !self.text.eat(b'*') {
                self.text = before;
                break;
            }
            ty = self.module.pointer_type(space);
        }
        Ok(ty)
    }

    fn at_type_suffix(&self) -> bool {
        matches!(self.text.peek(), b'*' | b'(') || self.text.peek() == b'a' && self.text.at_word("addrspace")
    }

    fn integer_type(&mut self) -> Parsed<Type> {
        let (bits, digits) = self.text.peek_digits(1);
        if digits == 0 || bits == 0 || is_word_byte(self.text.peek_at(1 + digits)) {
            return self.text.expected("a type");
        }
        if bits > limits::INTEGER_BITS.into() {
            let limit = limits::INTEGER_BITS;
            return refuse(self.text.loc(), format!("`i{bits}` is wider than the limit of {limit} bits"));
        }
        self.text.advance(1 + digits);
        Ok(self.integer_of(bits as u32))
    }

    /// The integer type of any width.
    pub(super) fn integer_of(&mut self, bits: u32) -> Type {
        if bits <= limits::SCALAR_BITS {
            Type::int(bits)
        } else {
            self.module.intern(Aggregate::Integer { bits })
        }
    }

    /// What follows `ptr`. A buffer resource points nowhere by itself, so it is read as its four words.
    fn pointer_type(&mut self) -> Parsed<Type> {
        const BUFFER_RESOURCE: u64 = 8;
        let loc = self.text.loc();
        match self.address_space_number()? {
            BUFFER_RESOURCE => Ok(BufferAccess::DESCRIPTOR),
            number => self.supported_space(loc, number).map(|space| self.module.pointer_type(space)),
        }
    }

    /// `addrspace(N)`, or nothing for the generic space.
    pub(super) fn address_space(&mut self) -> Parsed<AddrSpace> {
        let loc = self.text.loc();
        let number = self.address_space_number()?;
        self.supported_space(loc, number)
    }

    fn address_space_number(&mut self) -> Parsed<u64> {
        if !self.text.eat_word("addrspace") {
            return Ok(0);
        }
        self.text.expect(b'(')?;
        let number = if self.text.peek() == b'"' {
            let loc = self.text.loc();
            let name = self.text.string()?;
            let unknown = || refuse(loc, format!("no address space is called \"{}\"", shown(name)));
            self.named_address_space(name).map_or_else(unknown, Ok)?
        } else {
            self.text.number()?
        };
        self.text.expect(b')')?;
        Ok(number)
    }

    fn supported_space(&self, loc: Loc, number: u64) -> Parsed<AddrSpace> {
        match number {
            0 | 1 | 3 | 4 | 5 => Ok(AddrSpace(number as u8)),
            // R600's parameters. Selection finds which constant memory a pointer leads to.
            7 if self.module.dialect == Dialect::R600 => Ok(AddrSpace::CONSTANT),
            _ => refuse(loc, format!("address space {number} is not supported")),
        }
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let loc = self.text.loc();
        let start = self.text;
        if start.peek() == b'<' && start.peek_at(1).is_ascii_digit() {
            return self.vector_type();
        }
        // What a typed pointer points to is never read, since it may be the type being defined.
        self.text.eat(b'%');
        self.text.skip_item()?;
        if self.at_type_suffix() && (self.text.peek() == b'*' || self.pointer_follows()?) {
            return Ok(Type::VOID);
        }
        self.text = start;
        match start.peek() {
            b'%' => self.named_type(),
            b'[' => {
                let (count, element) = self.counted_element(b']')?;
                self.aggregate_type(loc, Aggregate::Array { element, count })
            }
            b'{' => self.struct_type(false),
            _ if start.after(1).peek() == b'{' => self.struct_type(true),
            _ => self.vector_type(),
        }
    }

    /// Whether `(...)` or `addrspace(...)` comes next, and then `*` or more of the type.
    fn pointer_follows(&self) -> Parsed<bool> {
        let mut ahead = self.text;
        ahead.eat_word("addrspace");
        ahead.skip_item()?;
        Ok(ahead.peek() == b'*')
    }

    /// `[4 x float]` or `<4 x float>`.
    fn counted_element(&mut self, close: u8) -> Parsed<(u64, Type)> {
        self.text.advance(1);
        let count = self.text.number()?;
        self.text.expect_word("x")?;
        let element = self.ty()?;
        self.text.expect(close)?;
        Ok((count, element))
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let loc = self.text.loc();
        let (lanes, element) = self.counted_element(b'>')?;
        if self.module.wide_bits(element).is_some() {
            return refuse(
                loc,
                format!("a vector's integers are wider than the limit of {} bits", limits::SCALAR_BITS),
            );
        } else if element.is_vector() || element.is_aggregate() {
            return refuse(loc, "a vector's lanes must be integers, floating-point numbers or pointers");
        }
        if !(1..=limits::VECTOR_LANES.into()).contains(&lanes) {
            return refuse(loc, format!("a vector must have from 1 to {} lanes", limits::VECTOR_LANES));
        }
        Ok(element.vector(lanes as u32))
    }

    fn struct_type(&mut self, packed: bool) -> Parsed<Type> {
        let loc = self.text.loc();
        self.text.eat(b'<');
        self.text.expect(b'{')?;
        let mut fields = Vec::new();
        self.list(b'}', |this| this.ty().map(|field| fields.push(field)))?;
        if packed {
            self.text.expect(b'>')?;
        }
        self.aggregate_type(loc, Aggregate::Struct { fields, packed })
    }

    fn aggregate_type(&mut self, loc: Loc, aggregate: Aggregate) -> Parsed<Type> {
        match &aggregate {
            Aggregate::Struct { fields, .. } => {
                fields.iter().try_for_each(|&field| self.check_member(loc, field))?
            }
            &Aggregate::Array { element, .. } => self.check_storable(loc, element)?,
            Aggregate::Integer { .. } => {}
        }
        let ty = self.module.intern(aggregate);
        if self.module.depth_of(ty) > limits::NESTING { too_deep(loc) } else { Ok(ty) }
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        match self.outline.types.get(&name) {
            // Every use counts as the first did, so that the order of reading cannot decide what is refused.
            Some(&NamedType::Read(ty, levels)) => self.reach(self.depth + levels).map(|()| ty),
            Some(&NamedType::Unread(offset)) => {
                self.outline.types.insert(name, NamedType::Reading);
                let outer = std::mem::replace(&mut self.deepest, self.depth);
                let ty = self.elsewhere(offset, Self::definition)?;
                self.outline.types.insert(name, NamedType::Read(ty, self.deepest - self.depth));
                self.deepest = self.deepest.max(outer);
                Ok(ty)
            }
            Some(NamedType::Reading) => refuse(loc, format!("the type `%{name}` contains itself")),
            None => refuse(loc, format!("expected a type, but no type is named `%{name}`")),
        }
    }

    /// What follows `type`. A struct shares one level of nesting with its name.
    fn definition(&mut self) -> Parsed<Type> {
        if self.text.at_word("opaque") {
            return Ok(Type::VOID);
        }
        let shared = u32::from(self.text.peek() != b'%');
        self.depth -= shared;
        let ty = self.any_type();
        self.depth += shared;
        ty
    }
}
