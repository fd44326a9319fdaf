//! Decodes types, each when it is first used. A typed pointer is read as a plain one.

use super::block::Record;
use super::codes::types;
use super::damaged;
use super::decoder::Decoder;
use super::operators::nth;
use crate::error::{Fallible, refuse};
use crate::{Aggregate, Type};

/// LLVM's other types.
const UNSUPPORTED: [(u32, &str); 9] = [
    (types::FP128, "fp128"),
    (types::X86_FP80, "x86_fp80"),
    (types::PPC_FP128, "ppc_fp128"),
    (types::X86_AMX, "x86_amx"),
    (types::X86_MMX, "x86_mmx"),
    (types::TOKEN, "token"),
    (types::METADATA, "metadata"),
    (types::TARGET, "target"),
    (types::LABEL, "label"),
];

/// The type of a function, as the numbers of other types.
pub(super) struct Signature<'r> {
    pub result: u64,
    pub params: &'r [u64],
    /// Whether `...` follows the parameters.
    pub is_variadic: bool,
}

impl<'r> Decoder<'r> {
    /// The type with this number, which must be that of a value.
    pub fn ty(&mut self, number: u64) -> Fallible<Type> {
        match self.any_type(number)? {
            Type::VOID => refuse(self.loc, "this type has no size, so no value can have it"),
            ty => Ok(ty),
        }
    }

    /// The type with this number; `void` also stands for an opaque one.
    #[inline]
    pub fn any_type(&mut self, number: u64) -> Fallible<Type> {
        match nth(&self.progress.types, number) {
            Some(Some(ty)) => Ok(ty),
            _ => self.new_type(number),
        }
    }

    pub fn type_record(&self, number: u64) -> Fallible<Record<'r>> {
        self.known("type", number, self.outline.types.get(number))
    }

    pub fn signature(&self, number: u64) -> Fallible<Signature<'r>> {
        let mut record = self.type_record(number)?;
        // Older versions give a function the type of a pointer to it.
        if record.code == types::TYPED_POINTER {
            record = self.type_record(record.next()?)?;
        }
        if record.code != types::FUNCTION {
            return damaged(self.loc, "a function has a type that is not a function's");
        }
        let [is_variadic, result] = record.array()?;
        Ok(Signature { result, params: record.operands, is_variadic: is_variadic != 0 })
    }

    fn new_type(&mut self, number: u64) -> Fallible<Type> {
        let loc = self.loc;
        let mut record = self.type_record(number)?;
        let ty = match record.code {
            types::VOID | types::OPAQUE | types::FUNCTION => Type::VOID,
            types::HALF => Type::F16,
            types::BFLOAT => Type::BF16,
            types::FLOAT => Type::F32,
            types::DOUBLE => Type::F64,
            types::INTEGER | types::BYTE => match record.next()? {
                0 => return damaged(loc, "an integer has no bits"),
                bits => self.lower.integer_type(loc, bits)?,
            },
            types::POINTER => self.lower.pointer_type(loc, record.next()?)?,
            types::TYPED_POINTER => {
                let _pointee = record.next()?;
                self.lower.pointer_type(loc, record.next_or_zero())?
            }
            types::VECTOR | types::ARRAY | types::STRUCT | types::NAMED_STRUCT => {
                self.nested(|this| this.compound_type(record))?
            }
            code => {
                let name = UNSUPPORTED.iter().find(|(known, _)| *known == code).map(|(_, name)| name);
                let name = self.known("kind of type", code, name)?;
                return refuse(loc, format!("the type `{name}` is not supported"));
            }
        };
        self.progress.types[number as usize] = Some(ty);
        Ok(ty)
    }

    fn compound_type(&mut self, mut record: Record) -> Fallible<Type> {
        if matches!(record.code, types::STRUCT | types::NAMED_STRUCT) {
            let packed = record.next()? != 0;
            let fields = record.operands.iter().map(|&field| self.ty(field)).collect::<Fallible<_>>()?;
            return self.lower.aggregate_type(self.loc, Aggregate::Struct { fields, packed });
        }
        let [count, element] = record.array()?;
        let element = self.ty(element)?;
        if record.code == types::ARRAY {
            return self.lower.aggregate_type(self.loc, Aggregate::Array { element, count });
        }
        let is_scalable = record.next_or_zero() != 0;
        if is_scalable {
            return refuse(self.loc, "a scalable vector is not supported");
        }
        self.lower.vector_type(self.loc, element, count)
    }
}
