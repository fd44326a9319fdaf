//! The fast path for types. Every operand has its type before it, so types are much of a text, and few of them differ.
//!
//! This knows only the commonest types, as LLVM prints them, and the last struct or array that was read. For anything
//! else it gives up, and the [grammar](super::types) takes over and reports any error.

use super::reader::Reader;
use super::search::{continues_word, leading_digits};
use crate::{AddrSpace, Type};

/// A type, and the text behind it.
type Found<'a> = Option<(Type, &'a [u8])>;

impl<'a> Reader<'_, 'a> {
    /// Reads one of the very commonest types, if an operand follows it at once.
    #[inline]
    pub fn type_before_operand(&mut self) -> Option<Type> {
        let text = self.text.rest();
        let (ty, length) = match text {
            [b'i', b'3', b'2', b' ', b'%' | b'0'..=b'9', ..] => (Type::I32, 4),
            [b'i', b'6', b'4', b' ', b'%' | b'0'..=b'9', ..] => (Type::I64, 4),
            [b'i', b'1', b' ', b'%', ..] => (Type::I1, 3),
            [b'f', ..] if text.starts_with(b"float %") => (Type::F32, 6),
            _ => return None,
        };
        self.text.skip_exactly(length);
        Some(ty)
    }

    /// Reads the type that comes next, if it is a common one.
    pub fn common_type(&mut self) -> Option<Type> {
        let text = self.text.rest();
        let (ty, rest) = match text {
            // Inside another type or a constant, the grammar must count the levels of nesting.
            [b'<', inside @ ..] if self.depth == 0 => self.common_vector(inside)?,
            [b'{' | b'[', ..] if self.depth == 0 => {
                let (spelling, ty) = self.last_aggregate?;
                (ty, text.strip_prefix(spelling)?)
            }
            _ => self.common_scalar(text)?,
        };
        let mut ahead = self.text;
        ahead.resume_at(rest);
        if ahead.at_type_suffix() {
            return None;
        }
        self.text = ahead;
        Some(ty)
    }

    /// Notes that `ty` is what the text says from `start` to the current position.
    pub fn remember_type(&mut self, start: &'a [u8], ty: Type) {
        // At the end of the text, the spelling could stop in the middle of a comment.
        if matches!(start, [b'{' | b'[', ..]) && self.depth == 0 && !self.text.at_end() {
            self.last_aggregate = Some((&start[..start.len() - self.text.rest().len()], ty));
        }
    }

    #[inline]
    fn common_scalar(&self, text: &'a [u8]) -> Found<'a> {
        let pointer = |space| self.lower.module.pointer_type(space);
        let (ty, rest) = match text {
            [b'i', b'3', b'2', rest @ ..] => (Type::I32, rest),
            [b'i', b'6', b'4', rest @ ..] => (Type::I64, rest),
            [b'i', b'1', b'6', rest @ ..] => (Type::I16, rest),
            [b'i', b'1', rest @ ..] => (Type::I1, rest),
            [b'i', b'8', rest @ ..] => (Type::I8, rest),
            [b'f', ..] => (Type::F32, text.strip_prefix(b"float")?),
            [b'h', ..] => (Type::F16, text.strip_prefix(b"half")?),
            [b'b', ..] => (Type::BF16, text.strip_prefix(b"bfloat")?),
            [b'd', ..] => (Type::F64, text.strip_prefix(b"double")?),
            _ => match text.strip_prefix(b"ptr addrspace(") {
                Some([digit @ (b'1' | b'3'..=b'5'), b')', rest @ ..]) => {
                    (pointer(AddrSpace(digit - b'0')), rest)
                }
                _ => (pointer(AddrSpace::GENERIC), text.strip_prefix(b"ptr")?),
            },
        };
        match rest {
            [b'*', rest @ ..] => Some((pointer(AddrSpace::GENERIC), rest)),
            _ if continues_word(rest) => None,
            _ => Some((ty, rest)),
        }
    }

    /// `4 x float>`.
    fn common_vector(&self, text: &'a [u8]) -> Found<'a> {
        let (count, digits) = leading_digits(text);
        let (element, rest) = self.common_scalar(text[digits..].strip_prefix(b" x ")?)?;
        let ty = self.lower.vector_type(self.text.loc(), element, count).ok()?;
        Some((ty, rest.strip_prefix(b">")?))
    }
}

#[cfg(test)]
mod tests {
    use crate::{FuncId, read};

    /// The types of the parameters in this list.
    fn types(list: &str) -> Vec<String> {
        let module = read(format!("define void @f({list}) {{ ret void }}")).unwrap();
        module.functions[FuncId::from_u32(0)].params.iter().map(|param| param.ty.to_string()).collect()
    }

    #[test]
    fn a_common_type_may_be_the_start_of_another() {
        let list =
            "i1, i16, i128, i81, i32 *, i8**, half addrspace(3)*, ptr  addrspace(1), <2 x i8*>, <2 x i17>";
        let wanted = "i1, i16, i128, i81, ptr, ptr, ptr addrspace(3), ptr addrspace(1), <2 x ptr>, <2 x i17>";
        assert_eq!(types(list).join(", "), wanted);
    }

    #[test]
    fn the_last_aggregate_may_be_the_start_of_another() {
        let found = types("{ i8 }, { i8 }, { i8 }*, { i8 }* addrspace(1)*, { i8 }, { i8, i8 }");
        assert_eq!([&found[1], &found[4]], [&found[0]; 2]);
        assert_eq!(found[2..4], ["ptr", "ptr addrspace(1)"]);
        assert_ne!(found[5], found[0]);
    }
}
