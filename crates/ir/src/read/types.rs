//! Parses types. A typed pointer, such as `float*`, is read as a plain one, and a named type as its definition.

use super::index::NamedType;
use super::reader::Reader;
use crate::data_layout::space_named;
use crate::error::{Fallible, refuse, shown};
use crate::spelling::is_word_byte;
use crate::{AddrSpace, Aggregate, Type};

/// LLVM's other types.
const UNSUPPORTED: [&[u8]; 8] =
    [b"fp128", b"x86_fp80", b"ppc_fp128", b"x86_amx", b"x86_mmx", b"token", b"metadata", b"target"];

impl Reader<'_, '_> {
    /// Whether a type comes next, rather than an attribute.
    pub fn at_type(&self) -> bool {
        let word = self.text.peek_word();
        matches!(word, b"" | b"void" | b"ptr" | b"half" | b"bfloat" | b"float" | b"double")
            || matches!(word, [b'i' | b'b', b'0'..=b'9', ..])
            || UNSUPPORTED.contains(&word)
    }

    /// Skips linkage, a calling convention and the attributes of a result.
    pub fn skip_to_type(&mut self) -> Fallible<()> {
        while !self.at_type() || matches!(self.text.peek(), b'(' | b'"' | b'=' | b'!') {
            self.text.skip_item()?;
        }
        Ok(())
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&mut self) -> Fallible<Type> {
        match self.type_before_operand().or_else(|| self.common_type()) {
            Some(ty) => Ok(ty),
            None => self.sized_type(),
        }
    }

    #[cold]
    fn sized_type(&mut self) -> Fallible<Type> {
        let start = self.text;
        let ty = self.any_type()?;
        if ty == Type::VOID {
            return refuse(start.loc(), "this type has no size, so no value can have it");
        }
        self.remember_type(start.rest(), ty);
        Ok(ty)
    }

    /// A type; `void` also stands for an opaque one. A function's type is read as its result's.
    pub fn any_type(&mut self) -> Fallible<Type> {
        let text = &mut self.text;
        let mut ty = match text.peek() {
            b'i' => self.integer_type()?,
            b'f' if text.eat_word("float") => Type::F32,
            b'p' if text.eat_word("ptr") => self.pointer_type()?,
            b'h' if text.eat_word("half") => Type::F16,
            b'd' if text.eat_word("double") => Type::F64,
            b'b' if text.eat_word("bfloat") => Type::BF16,
            b'b' => self.integer_type()?,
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
        while self.text.at_type_suffix() {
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
            ty = self.lower.module.pointer_type(space);
        }
        Ok(ty)
    }

    /// `i32`, or the byte type `b32`. That differs only in what it lets an optimiser assume.
    fn integer_type(&mut self) -> Fallible<Type> {
        let (bits, digits) = self.text.peek_digits(1);
        if digits == 0 || bits == 0 || is_word_byte(self.text.peek_at(1 + digits)) {
            return self.text.expected("a type");
        }
        let ty = self.lower.integer_type(self.text.loc(), bits)?;
        self.text.advance(1 + digits);
        Ok(ty)
    }

    /// What follows `ptr`.
    fn pointer_type(&mut self) -> Fallible<Type> {
        let loc = self.text.loc();
        let number = self.address_space_number()?;
        self.lower.pointer_type(loc, number)
    }

    /// `addrspace(N)`, or nothing for the generic space.
    pub fn address_space(&mut self) -> Fallible<AddrSpace> {
        let loc = self.text.loc();
        let number = self.address_space_number()?;
        self.lower.address_space(loc, number)
    }

    pub fn address_space_number(&mut self) -> Fallible<u64> {
        if !self.text.eat_word("addrspace") {
            return Ok(0);
        }
        self.text.expect(b'(')?;
        let number = if self.text.peek() == b'"' {
            let loc = self.text.loc();
            let name = self.text.string()?;
            let layout = self.outline.data_layout.map_or(&[][..], |(_, text)| text);
            match space_named(layout, name) {
                Some(number) => number,
                None => return refuse(loc, format!("no address space is called \"{}\"", shown(name))),
            }
        } else {
            self.text.number()?
        };
        self.text.expect(b')')?;
        Ok(number)
    }

    /// A vector, array, struct or named type.
    fn compound_type(&mut self) -> Fallible<Type> {
        let loc = self.text.loc();
        let start = self.text;
        if start.peek() == b'<' && start.peek_at(1).is_ascii_digit() {
            return self.vector_type();
        }
        // What a typed pointer points to is never read, since it may be the type being defined.
        self.text.eat(b'%');
        self.text.skip_item()?;
        if self.text.at_type_suffix() && (self.text.peek() == b'*' || self.pointer_follows()?) {
            return Ok(Type::VOID);
        }
        self.text = start;
        match start.peek() {
            b'%' => self.named_type(),
            b'[' => {
                let (count, element) = self.counted_element(b']')?;
                self.lower.aggregate_type(loc, Aggregate::Array { element, count })
            }
            b'{' => self.struct_type(),
            _ if start.after(1).peek() == b'{' => self.struct_type(),
            _ => self.vector_type(),
        }
    }

    /// Whether `(...)` or `addrspace(...)` comes next, and then `*`.
    fn pointer_follows(&self) -> Fallible<bool> {
        let mut ahead = self.text;
        ahead.eat_word("addrspace");
        ahead.skip_item()?;
        Ok(ahead.peek() == b'*')
    }

    /// `[4 x float]` or `<4 x float>`.
    fn counted_element(&mut self, close: u8) -> Fallible<(u64, Type)> {
        self.text.advance(1);
        let count = self.text.number()?;
        self.text.expect_word("x")?;
        let element = self.ty()?;
        self.text.expect(close)?;
        Ok((count, element))
    }

    fn vector_type(&mut self) -> Fallible<Type> {
        let loc = self.text.loc();
        let (count, element) = self.counted_element(b'>')?;
        self.lower.vector_type(loc, element, count)
    }

    /// `{ i32, float }`, or `<{ i32, float }>` if it is packed.
    fn struct_type(&mut self) -> Fallible<Type> {
        let loc = self.text.loc();
        let packed = self.text.eat(b'<');
        self.text.expect(b'{')?;
        let mut fields = Vec::new();
        self.list(b'}', |this| {
            fields.push(this.ty()?);
            Ok(())
        })?;
        if packed {
            self.text.expect(b'>')?;
        }
        self.lower.aggregate_type(loc, Aggregate::Struct { fields, packed })
    }

    /// `%name`.
    fn named_type(&mut self) -> Fallible<Type> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        match self.outline.types.get(&name) {
            Some(&NamedType::Read { ty, levels }) => {
                // Every use counts as the first did, so that the order of reading cannot decide what is refused.
                self.check_depth(self.depth + levels)?;
                Ok(ty)
            }
            Some(&NamedType::Unread { offset }) => {
                self.outline.types.insert(name, NamedType::Reading);
                let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
                let ty = self.at_offset(offset, Self::definition)?;
                self.outline.types.insert(name, NamedType::Read { ty, levels: self.deepest - self.depth });
                self.deepest = self.deepest.max(outer_deepest);
                Ok(ty)
            }
            Some(NamedType::Reading) => refuse(loc, format!("the type `%{name}` contains itself")),
            None => refuse(loc, format!("expected a type, but no type is named `%{name}`")),
        }
    }

    /// What follows `type`. A struct shares one level of nesting with its name.
    fn definition(&mut self) -> Fallible<Type> {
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
