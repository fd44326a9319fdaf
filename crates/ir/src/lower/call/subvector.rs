//! Expands `llvm.vector.insert` and `llvm.vector.extract`, which move a run of elements, into one move for each.

use std::ops::Range;

use crate::error::Fallible;
use crate::lower::Lowering;
use crate::{Type, Value};

impl Lowering {
    pub(super) fn insert_vector(
        &mut self,
        ty: Type,
        whole: Value,
        part: Value,
        start: Value,
    ) -> Fallible<Value> {
        if self.type_of(whole) != ty {
            return self.wrong_types();
        }
        let run = self.run_of_elements(whole, self.type_of(part), start)?;
        let mut elements = Vec::new();
        for index in 0..self.type_of(whole).lanes() {
            let (source, position) =
                if run.contains(&index) { (part, index - run.start) } else { (whole, index) };
            elements.push(self.element_at(source, position));
        }
        Ok(self.vector_of(ty, &elements))
    }

    pub(super) fn extract_vector(&mut self, ty: Type, whole: Value, start: Value) -> Fallible<Value> {
        let run = self.run_of_elements(whole, ty, start)?;
        let elements: Vec<_> = run.map(|index| self.element_at(whole, index)).collect();
        Ok(self.vector_of(ty, &elements))
    }

    /// The positions in `whole` of a vector of the type `part` that starts at the constant `start`.
    fn run_of_elements(&self, whole: Value, part: Type, start: Value) -> Fallible<Range<u32>> {
        let whole = self.type_of(whole);
        let room = whole.lanes().checked_sub(part.lanes()).filter(|_| whole.element() == part.element());
        match self.body.func.as_const(start).zip(room) {
            Some((start, room)) if start <= room.into() => Ok(start as u32..start as u32 + part.lanes()),
            _ => self.wrong_types(),
        }
    }

    fn vector_of(&mut self, ty: Type, elements: &[Value]) -> Value {
        if ty.is_vector() { self.body.compound(ty, elements) } else { elements[0] }
    }
}
