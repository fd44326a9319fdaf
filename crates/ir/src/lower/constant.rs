//! The constants that need more than a number.
//!
//! The IR has no constant expressions. A reader lowers one as the instruction of the same name.

use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::{Aggregate, Loc, Type, Value, limits, verify};

impl Lowering {
    /// Refuses a constant of a type with too many members to be a value.
    pub fn check_fits_a_value(&self, loc: Loc, ty: Type) -> Fallible<()> {
        if self.module.parts_of(ty) > limits::VALUE_PARTS {
            return refuse(loc, verify::too_many_parts());
        }
        Ok(())
    }

    /// Refuses a string unless `ty` is an array of as many bytes.
    pub fn check_string_type(&mut self, loc: Loc, bytes: &[u8], ty: Type) -> Fallible<()> {
        let found = self.module.intern(Aggregate::Array { element: Type::I8, count: bytes.len() as u64 });
        self.check_type(loc, "this string", found, ty)
    }

    /// The array of type `ty` that holds these bytes.
    pub fn string_constant(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let members: Vec<_> =
            bytes.iter().map(|&byte| self.body.func.constant(Type::I8, byte.into())).collect();
        self.body.compound(ty, &members)
    }
}
