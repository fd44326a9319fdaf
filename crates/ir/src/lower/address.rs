//! Lowers `getelementptr` (GEP) to arithmetic on bytes, as LLVM's `emitGEPOffset` does.
//!
//! Each variable index is scaled by the size of what it counts, and added with a `PtrAdd`. All constant indices are
//! summed into one last `PtrAdd`, where instruction selection can fold them into the offset of a load or a store.

use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::print::TypeText;
use crate::{Aggregate, Flags, Inst, Loc, Op, Type, Value};

/// A `getelementptr` whose indices are being added.
pub(crate) struct Gep {
    /// The base, plus the variable indices so far.
    address: Value,
    /// The bytes that the constant indices so far add.
    constant_offset: u64,
    /// The type that the indices so far select.
    indexed: Type,
    /// Whether it has an index. The first counts whole values of `indexed`, and each later one selects a member.
    has_index: bool,
    /// The integer type that is as wide as the pointer.
    offset_type: Type,
    /// The promises of the instruction, which hold for the scaling of each index.
    flags: Flags,
    /// The promises that hold for the additions.
    add_flags: Flags,
}

/// What one index selects.
enum Step {
    /// An element of this type, by the index times its size.
    Element(Type),
    /// A field of a struct.
    Field { ty: Type, offset: u64 },
}

impl Lowering {
    /// Starts a `getelementptr` from `base`, which is at `loc` and points to values of type `indexed`.
    pub fn start_gep(&self, loc: Loc, indexed: Type, base: Value, flags: Flags) -> Fallible<Gep> {
        let pointer = self.type_of(base);
        if pointer.space().is_none() {
            return refuse(loc, "`getelementptr` needs a pointer here");
        }
        let offset_type = Type::int(pointer.element_bits());
        Ok(Gep {
            address: base,
            constant_offset: 0,
            indexed,
            has_index: false,
            offset_type,
            flags,
            add_flags: flags,
        })
    }

    /// Adds the next index.
    pub fn add_index(&mut self, gep: &mut Gep, loc: Loc, mut index: Value) -> Fallible<()> {
        if self.module.wide_bits(self.type_of(index)).is_some() {
            index = self.arithmetic(Inst::new(Op::Trunc, gep.offset_type), &[index])?;
        }
        if !self.type_of(index).is_int() {
            return refuse(loc, "an index must be an integer");
        }
        gep.address = self.splat_to_match(gep.address, index);
        let number = self.constant_index(index);
        if gep.has_index {
            match self.step_into(loc, gep.indexed, number)? {
                Step::Element(ty) => gep.indexed = ty,
                Step::Field { ty, offset } => {
                    gep.indexed = ty;
                    gep.constant_offset = gep.constant_offset.wrapping_add(offset);
                    return Ok(());
                }
            }
        }
        gep.has_index = true;

        let stride = self.module.size_of(gep.indexed);
        if let Some(number) = number {
            gep.constant_offset = gep.constant_offset.wrapping_add(stride.wrapping_mul(number as u64));
            return Ok(());
        }
        // This index is added before an earlier constant one, so the address in between may lie outside the object.
        if gep.constant_offset != 0 && !gep.flags.contains(Flags::NUW) {
            gep.add_flags = Flags::empty();
        }
        let offset = self.scaled_index(index, stride, gep.offset_type, gep.flags);
        gep.address = self.add_offset(gep.address, offset, gep.add_flags);
        Ok(())
    }

    /// The address, once all indices are added.
    pub fn finish_gep(&mut self, gep: Gep) -> Value {
        if gep.constant_offset == 0 {
            return self.body.copy_of(gep.address);
        }
        let offset = self.body.func.constant(gep.offset_type, gep.constant_offset.into());
        self.add_offset(gep.address, offset, gep.add_flags)
    }

    /// The value of `index`, if it is a constant, or a vector of one constant.
    fn constant_index(&self, index: Value) -> Option<i64> {
        let func = &self.body.func;
        if func[index].op == Op::ConstList
            && let [first, rest @ ..] = func.args(index)
            && rest.iter().all(|element| element == first)
        {
            return func.as_signed(*first);
        }
        func.as_signed(index)
    }

    fn step_into(&self, loc: Loc, whole: Type, index: Option<i64>) -> Fallible<Step> {
        if let Some(&Aggregate::Array { element, .. }) = self.module.aggregate(whole) {
            return Ok(Step::Element(element));
        }
        if whole.is_vector() {
            return Ok(Step::Element(whole.element()));
        }
        match index.and_then(|index| self.module.member(whole, index as u64)) {
            Some((ty, offset)) => Ok(Step::Field { ty, offset }),
            None => refuse(loc, format!("this index names no member of `{}`", TypeText(&self.module, whole))),
        }
    }

    /// `index * stride`, as wide as `offset_type`.
    fn scaled_index(&mut self, index: Value, stride: u64, offset_type: Type, flags: Flags) -> Value {
        let ty = self.type_of(index).with_element(offset_type);
        let resize = if ty.bits() > self.type_of(index).bits() { Op::SExt } else { Op::Trunc };
        let index = self.body.converted(resize, index, ty);
        if stride == 1 {
            return index;
        }
        // A shift into the sign bit would not promise what the multiplication does.
        let is_shift = stride.is_power_of_two() && stride.ilog2() < offset_type.bits() - 1;
        let (op, factor) = if is_shift { (Op::Shl, stride.ilog2().into()) } else { (Op::Mul, stride) };
        let factor = self.body.func.constant(offset_type, factor.into());
        let factor = self.splat_to_match(factor, index);
        self.body.emit(Inst::new(op, ty).with_flags(flags), &[index, factor])
    }

    fn add_offset(&mut self, address: Value, offset: Value, flags: Flags) -> Value {
        let offset = self.splat_to_match(offset, address);
        self.body.emit(Inst::new(Op::PtrAdd, self.type_of(address)).with_flags(flags), &[address, offset])
    }

    /// `value`, repeated in each element if it is a scalar and `other` is a vector.
    fn splat_to_match(&mut self, value: Value, other: Value) -> Value {
        let shape = self.type_of(other);
        if shape.is_vector() && !self.type_of(value).is_vector() {
            self.body.splat(value, shape.lanes())
        } else {
            value
        }
    }
}
