//! LLVM's types as the IR's: which are supported, and which change form.
//!
//! An integer of over 128 bits becomes an aggregate of limbs, and a buffer resource becomes its four words.

use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::{AddrSpace, Aggregate, BufferAccess, Dialect, Loc, Type, limits};

// LLVM's numbers for the address spaces that the IR lacks.
const R600_PARAMETERS: u64 = 7;
const BUFFER_RESOURCE: u64 = 8;

pub(crate) fn too_deep<T>(loc: Loc) -> Fallible<T> {
    refuse(loc, format!("types or constants nest deeper than the limit of {} levels", limits::NESTING))
}

impl Lowering {
    /// The integer type of any width above 0.
    pub fn integer_type(&mut self, loc: Loc, bits: u64) -> Fallible<Type> {
        if bits <= limits::SCALAR_BITS.into() {
            Ok(Type::int(bits as u32))
        } else if bits <= limits::INTEGER_BITS.into() {
            Ok(self.module.intern(Aggregate::Integer { bits: bits as u32 }))
        } else {
            refuse(loc, format!("`i{bits}` is wider than the limit of {} bits", limits::INTEGER_BITS))
        }
    }

    /// The type of a pointer into the address space with this number.
    pub fn pointer_type(&self, loc: Loc, number: u64) -> Fallible<Type> {
        if number == BUFFER_RESOURCE {
            return Ok(BufferAccess::DESCRIPTOR);
        }
        Ok(self.module.pointer_type(self.address_space(loc, number)?))
    }

    pub fn address_space(&self, loc: Loc, number: u64) -> Fallible<AddrSpace> {
        match number {
            0 | 1 | 3 | 4 | 5 => Ok(AddrSpace(number as u8)),
            // Instruction selection finds which constant memory a pointer leads to.
            R600_PARAMETERS if self.module.dialect == Dialect::R600 => Ok(AddrSpace::CONSTANT),
            _ => refuse(loc, format!("address space {number} is not supported")),
        }
    }

    pub fn vector_type(&self, loc: Loc, element: Type, count: u64) -> Fallible<Type> {
        if self.module.wide_bits(element).is_some() {
            let limit = limits::SCALAR_BITS;
            return refuse(loc, format!("a vector's integers are wider than the limit of {limit} bits"));
        }
        if element.is_vector() || element.is_aggregate() {
            return refuse(loc, "a vector's elements must be integers, floating-point numbers or pointers");
        }
        if !(1..=limits::VECTOR_ELEMENTS.into()).contains(&count) {
            return refuse(loc, format!("a vector must have from 1 to {} elements", limits::VECTOR_ELEMENTS));
        }
        Ok(element.vector(count as u32))
    }

    /// The type of a struct or an array.
    pub fn aggregate_type(&mut self, loc: Loc, aggregate: Aggregate) -> Fallible<Type> {
        match &aggregate {
            Aggregate::Struct { fields, .. } => {
                for &field in fields {
                    self.check_member(loc, field)?;
                }
            }
            &Aggregate::Array { element, .. } => self.check_storable(loc, element)?,
            Aggregate::Integer { .. } => {}
        }
        let ty = self.module.intern(aggregate);
        if self.module.depth_of(ty) > limits::NESTING { too_deep(loc) } else { Ok(ty) }
    }
}
