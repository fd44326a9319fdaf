//! Atomic accesses to vectors that are marked `elementwise`: each element is atomic, and the whole need not be.
//!
//! Such an access becomes one for each element. A sum of 16-bit floats becomes one for each pair, which the hardware has.

use super::Lowering;
use super::memory::StatedAccess;
use crate::error::{Fallible, refuse};
use crate::{AtomicOp, Flags, Op, Type, Value};

/// One of the accesses that an `elementwise` one is split into.
struct Piece {
    /// The index of its first element.
    first: u32,
    address: Value,
    access: StatedAccess,
}

impl Lowering {
    pub(super) fn elementwise_load(
        &mut self,
        ty: Type,
        address: Value,
        stated: StatedAccess,
    ) -> Fallible<Value> {
        let mut elements = Vec::new();
        for piece in self.pieces(ty, 1, address, stated)? {
            elements.push(self.load(ty.element(), piece.address, piece.access)?);
        }
        Ok(self.body.compound(ty, &elements))
    }

    pub(super) fn elementwise_store(
        &mut self,
        address: Value,
        vector: Value,
        stated: StatedAccess,
    ) -> Fallible<Value> {
        for piece in self.pieces(self.type_of(vector), 1, address, stated)? {
            let element = self.element_of(vector, piece.first);
            self.store(piece.address, element, piece.access)?;
        }
        Ok(self.body.func.undef(Type::VOID))
    }

    pub(super) fn elementwise_rmw(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        stated: StatedAccess,
    ) -> Fallible<Value> {
        let ty = self.type_of(operand);
        let has_pairs = op == AtomicOp::FAdd
            && ty.element_bits() == 16
            && ty.lanes().is_multiple_of(2)
            && stated.align.is_none_or(|align| align >= 4);
        let mut elements = Vec::new();
        for Piece { first, address, access } in
            self.pieces(ty, if has_pairs { 2 } else { 1 }, address, stated)?
        {
            let element = self.element_of(operand, first);
            if has_pairs {
                let second = self.element_of(operand, first + 1);
                let pair = self.body.compound(ty.element().vector(2), &[element, second]);
                let old = self.atomic_rmw(op, address, pair, access)?;
                elements.extend([0, 1].map(|index| self.element_of(old, index)));
            } else {
                elements.push(self.atomic_rmw(op, address, element, access)?);
            }
        }
        Ok(self.body.compound(ty, &elements))
    }

    /// Splits an access to a vector of type `ty` into pieces of `length` elements.
    fn pieces(&mut self, ty: Type, length: usize, base: Value, stated: StatedAccess) -> Fallible<Vec<Piece>> {
        let loc = self.body.loc;
        let element_bits = self.module.stored_type(ty).element_bits();
        if !ty.is_vector() || !element_bits.is_multiple_of(8) {
            return refuse(loc, "an `elementwise` access needs a vector whose elements are whole bytes");
        }
        let align = stated.align.unwrap_or_else(|| self.module.align_of(ty));
        let mut pieces = Vec::new();
        for first in (0..ty.lanes()).step_by(length) {
            self.count_against_limit(loc)?;
            let offset = u64::from(first * element_bits / 8);
            let index = self.body.func.constant(Type::I32, offset.into());
            let mut gep = self.start_gep(loc, Type::I8, base, Flags::empty())?;
            self.add_index(&mut gep, loc, index)?;
            let align = Some(1 << (align | offset).trailing_zeros());
            let access = StatedAccess { align, is_elementwise: false, ..stated };
            pieces.push(Piece { first, address: self.finish_gep(gep), access });
        }
        Ok(pieces)
    }

    fn element_of(&mut self, vector: Value, index: u32) -> Value {
        let index = self.body.func.constant(Type::I32, index.into());
        self.with_implied_type(Op::ExtractElement, Flags::empty(), &[vector, index])
    }
}
