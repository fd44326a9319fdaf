//! Turns LLVM's image intrinsics into the form that the IR has; see [`ImageAccess`].
//!
//! LLVM's take `([data,] component mask, coordinates.., descriptor, [sampler, is unnormalised,] failure control,
//! cache policy)`, and may give more or fewer components than the mask names.

use smallvec::SmallVec;

use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::{ImageAccess, Intrinsic, Op, Type, Value};

impl Lowering {
    pub(super) fn image_call(
        &mut self,
        intrinsic: Intrinsic,
        shape: u8,
        ty: Type,
        mut args: &[Value],
    ) -> Fallible<Value> {
        let loc = self.body.loc;
        let data = if ty == Type::VOID { args.split_off_first().copied() } else { None };
        let address_words = intrinsic.address_words(ImageAccess::SHAPES[usize::from(shape)]);
        let Some(([mask, coordinates @ .., descriptor], [sampler @ .., failure_control, policy])) =
            args.split_at_checked(address_words as usize + 2)
        else {
            return self.wrong_types();
        };
        let texel = data.map_or(ty, |data| self.type_of(data));
        let is_word = |ty: Type| matches!(ty, Type::I32 | Type::F32);
        if !is_word(texel.element())
            || !coordinates.iter().all(|&coordinate| is_word(self.type_of(coordinate)))
        {
            return refuse(loc, "the coordinates and the components of an image must have 32 bits");
        }
        if self.body.func.as_const(*failure_control) != Some(0) {
            return refuse(loc, "an image access that reports missing texels is not supported");
        }
        let Some(mut components) = self.body.func.as_const(*mask).map(|mask| mask as u32 & 15) else {
            return refuse(loc, "the mask of an image's components must be a constant");
        };
        if components == 0 {
            return Ok(self.body.func.undef(ty));
        }
        // A component that the type has no room for is left out.
        while components.count_ones() > texel.lanes() {
            components &= !(1 << components.ilog2());
        }
        let texel_words = intrinsic.texel_words(components);

        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.push(*descriptor);
        operands.push(self.gathered(Type::I32, coordinates));
        operands.push(self.body.func.int(Type::I32, shape.into()));
        operands.push(self.body.func.int(Type::I32, components.into()));
        operands.push(*policy);
        operands.extend_from_slice(sampler);
        if let Some(data) = data {
            let elements: Vec<_> = (0..texel_words).map(|index| self.element_at(data, index)).collect();
            operands.push(self.gathered(Type::I32, &elements));
            return Ok(self.call_intrinsic(intrinsic, ty, &operands));
        }
        let words_type = if texel_words == 1 { Type::I32 } else { Type::I32.vector(texel_words) };
        let words = self.call_intrinsic(intrinsic, words_type, &operands);
        let mut elements: Vec<_> = (0..texel_words).map(|index| self.element_at(words, index)).collect();
        elements.resize(ty.lanes() as usize, self.body.func.undef(Type::I32));
        Ok(self.gathered(ty.element(), &elements))
    }

    /// The bits of `values` as a vector of `element`s, or as one if there is only one.
    fn gathered(&mut self, element: Type, values: &[Value]) -> Value {
        let elements: Vec<_> =
            values.iter().map(|&value| self.body.converted(Op::Bitcast, value, element)).collect();
        match elements[..] {
            [only] => only,
            _ => self.body.compound(element.vector(elements.len() as u32), &elements),
        }
    }
}
