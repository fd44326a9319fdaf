//! The instructions that only compute: arithmetic, comparisons, casts, and those on vectors and aggregates.
//!
//! Most become one instruction of the same name. Whether the operands suit it is for the verifier to say.

use smallvec::SmallVec;

use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::print::TypeText;
use crate::{AddrSpace, Flags, Inst, Loc, Op, Type, Value};

/// One of the indices of an `extractvalue` or an `insertvalue`, and where it stands.
type MemberIndex = (Loc, u64);

/// The bits of the null pointer, if `ty` is a scalar pointer. In LDS and on the stack, address 0 is a real place, so
/// there null is all ones.
fn null_bits(ty: Type) -> Option<u128> {
    if ty.is_vector() {
        return None;
    }
    match ty.space()? {
        AddrSpace::LOCAL | AddrSpace::PRIVATE => Some(u32::MAX.into()),
        _ => Some(0),
    }
}

impl Lowering {
    /// Emits `inst`, or its expansion if it works on wide integers.
    pub fn arithmetic(&mut self, inst: Inst, args: &[Value]) -> Fallible<Value> {
        let operand_type = args.first().map_or(inst.ty, |&first| self.type_of(first));
        let is_wide = |ty: Type| ty.is_aggregate() && self.module.wide_bits(ty).is_some();
        if is_wide(operand_type) || is_wide(inst.ty) {
            return self.expand_wide(inst, args, operand_type);
        }
        Ok(self.body.emit(inst, args))
    }

    /// An `icmp` or an `fcmp`.
    pub fn compare(&mut self, op: Op, flags: Flags, args: [Value; 2]) -> Fallible<Value> {
        let ty = self.type_of(args[0]).with_element(Type::I1);
        self.arithmetic(Inst::new(op, ty).with_flags(flags), &args)
    }

    pub fn cast(&mut self, op: Op, flags: Flags, source: Value, to: Type) -> Fallible<Value> {
        if let Some(pointer) = self.constant_pointer(op, source, to) {
            return Ok(pointer);
        }
        // A cast between typed pointers changes nothing.
        if op == Op::Bitcast && to == self.type_of(source) && to.space().is_some() {
            return Ok(self.body.copy_of(source));
        }
        if op == Op::Bitcast && to.space().is_some() != self.type_of(source).space().is_some() {
            return self.bitcast_of_bytes(source, to);
        }
        self.arithmetic(Inst::new(op, to).with_flags(flags), &[source])
    }

    /// A `bitcast` between pointers and LLVM's byte type, which is read as an integer.
    fn bitcast_of_bytes(&mut self, source: Value, to: Type) -> Fallible<Value> {
        let integers_like = |pointers: Type| {
            pointers.with_element(Type::int(self.module.stored_type(pointers).element_bits()))
        };
        let from = self.type_of(source);
        let (first, middle, second) = match to.space() {
            Some(_) => (Op::Bitcast, integers_like(to), Op::IntToPtr),
            None => (Op::PtrToInt, integers_like(from), Op::Bitcast),
        };
        let mut value = source;
        for (op, ty) in [(first, middle), (second, to)] {
            if self.type_of(value) != ty {
                value = self.arithmetic(Inst::new(op, ty), &[value])?;
            }
        }
        Ok(value)
    }

    /// Folds a cast of a constant integer to a pointer, or of a null pointer to another address space.
    fn constant_pointer(&mut self, op: Op, source: Value, to: Type) -> Option<Value> {
        let bits = self.body.func.as_const(source)?;
        let from = self.type_of(source);
        let null = null_bits(to)?;
        match op {
            Op::IntToPtr if from.is_int() && !from.is_vector() => Some(self.body.func.constant(to, bits)),
            Op::AddrSpaceCast if null_bits(from) == Some(bits) => Some(self.body.func.constant(to, null)),
            _ => None,
        }
    }

    /// `fneg`, `freeze`, `select` or an instruction on a vector's elements. Their operands imply their type.
    pub fn with_implied_type(&mut self, op: Op, flags: Flags, args: &[Value]) -> Value {
        let first = self.type_of(args[0]);
        let ty = match op {
            Op::Select => self.type_of(args[1]),
            Op::ExtractElement => first.element(),
            Op::ShuffleVector if first.is_vector() => self.type_of(args[2]).with_element(first.element()),
            _ => first,
        };
        self.body.emit(Inst::new(op, ty).with_flags(flags), args)
    }

    /// An `extractvalue` becomes one for each index of its `path`.
    pub fn extract_value(&mut self, mut value: Value, path: &[MemberIndex]) -> Fallible<Value> {
        for &index in path {
            let ty = self.member_type(value, index)?;
            value = self.body.emit(Inst::new(Op::ExtractValue, ty).with_imm(index.1 as u32), &[value]);
        }
        Ok(value)
    }

    /// An `insertvalue` with several indices takes the inner aggregates out, and puts each back changed.
    pub fn insert_value(
        &mut self,
        mut whole: Value,
        mut member: Value,
        path: &[MemberIndex],
    ) -> Fallible<Value> {
        let mut levels = SmallVec::<[(Value, u32); 4]>::new();
        for (depth, &index) in path.iter().enumerate() {
            let ty = self.member_type(whole, index)?;
            let imm = index.1 as u32;
            levels.push((whole, imm));
            if depth + 1 < path.len() {
                whole = self.body.emit(Inst::new(Op::ExtractValue, ty).with_imm(imm), &[whole]);
            }
        }
        for &(whole, imm) in levels.iter().rev() {
            let insert = Inst::new(Op::InsertValue, self.type_of(whole)).with_imm(imm);
            member = self.body.emit(insert, &[whole, member]);
        }
        Ok(member)
    }

    fn member_type(&self, whole: Value, (loc, index): MemberIndex) -> Fallible<Type> {
        let ty = self.type_of(whole);
        match self.module.member(ty, index) {
            Some((member, _)) => Ok(member),
            None => refuse(loc, format!("`{}` has no member {index}", TypeText(&self.module, ty))),
        }
    }
}
