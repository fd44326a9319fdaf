//! Addresses, stack slots, loads, stores and atomics.

use super::Reader;
use super::cursor::{Parsed, refuse, shown};
use crate::print::TypeText;
use crate::{Access, AddrSpace, Aggregate, Flags, Inst, IntPred, Loc, Op, Ordering, Scope, Type, Value};
use crate::{limits, spelling};

impl Reader<'_> {
    /// `getelementptr`: a `PtrAdd` for each variable index, then one for all the constant ones.
    pub(super) fn element_address(&mut self, flags: Flags) -> Parsed<Value> {
        let mut indexed = self.ty()?;
        self.text.expect(b',')?;
        let loc = self.text.loc();
        let base = self.typed_operand()?;
        if self.type_of(base).space().is_none() {
            return refuse(loc, "`getelementptr` needs a pointer here");
        }
        let offset_type = Type::int(self.type_of(base).element_bits());
        let mut address = base;
        let mut constant_offset = 0u64;
        let mut add_flags = flags;
        let mut is_first = true;
        while self.another_operand() {
            self.text.eat_word("inrange");
            let loc = self.text.loc();
            let mut index = self.typed_operand()?;
            if self.module.wide_bits(self.type_of(index)).is_some() {
                index = self.arithmetic(Inst::new(Op::Trunc, offset_type), &[index])?;
            }
            if !self.type_of(index).is_int() {
                return refuse(loc, "an index must be an integer");
            }
            address = self.shaped_like(address, index);
            let number = self.uniform_number(index);
            if !std::mem::take(&mut is_first) {
                let field_offset;
                (indexed, field_offset) = self.step_into(loc, indexed, number)?;
                if let Some(offset) = field_offset {
                    constant_offset = constant_offset.wrapping_add(offset);
                    continue;
                }
            }
            let stride = self.module.size_of(indexed);
            if let Some(number) = number {
                constant_offset = constant_offset.wrapping_add(stride.wrapping_mul(number as u64));
                continue;
            }
            // This index overtakes a constant one, so the address between them may leave the object.
            if constant_offset != 0 && !flags.contains(Flags::NUW) {
                add_flags = Flags::empty();
            }
            let offset = self.scaled_index(index, stride, offset_type, flags);
            address = self.add_offset(address, offset, add_flags);
        }
        if constant_offset != 0 {
            let offset = self.body.func.constant(offset_type, constant_offset.into());
            address = self.add_offset(address, offset, add_flags);
        }
        Ok(self.body.copy_of(address))
    }

    /// The number that `index` is, in each of its lanes.
    fn uniform_number(&self, index: Value) -> Option<i64> {
        let func = &self.body.func;
        match func.args(index) {
            [first, rest @ ..]
                if func[index].op == Op::ConstList && rest.iter().all(|lane| lane == first) =>
            {
                func.as_signed(*first)
            }
            _ => func.as_signed(index),
        }
    }

    /// The type that an index into `whole` selects, and the offset if that is a struct's field.
    fn step_into(&self, loc: Loc, whole: Type, index: Option<i64>) -> Parsed<(Type, Option<u64>)> {
        match self.module.aggregate(whole) {
            Some(&Aggregate::Array { element, .. }) => Ok((element, None)),
            None if whole.is_vector() => Ok((whole.element(), None)),
            _ => match index.and_then(|index| self.module.member(whole, index as u64)) {
                Some((field, offset)) => Ok((field, Some(offset))),
                None => {
                    refuse(loc, format!("this index names no member of `{}`", TypeText(&self.module, whole)))
                }
            },
        }
    }

    /// `index * stride`, as wide as `offset_type`.
    fn scaled_index(&mut self, mut index: Value, stride: u64, offset_type: Type, flags: Flags) -> Value {
        let ty = self.type_of(index).with_element(offset_type);
        if ty != self.type_of(index) {
            let op = if ty.bits() > self.type_of(index).bits() { Op::SExt } else { Op::Trunc };
            index = self.body.emit(Inst::new(op, ty), &[index]);
        }
        let (op, factor) = match stride {
            1 => return index,
            _ if stride.is_power_of_two() && stride.ilog2() < offset_type.bits() - 1 => {
                (Op::Shl, stride.ilog2().into())
            }
            _ => (Op::Mul, stride),
        };
        let factor = self.body.func.constant(offset_type, factor.into());
        let factor = self.shaped_like(factor, index);
        self.body.emit(Inst::new(op, ty).with_flags(flags), &[index, factor])
    }

    fn add_offset(&mut self, address: Value, offset: Value, flags: Flags) -> Value {
        let offset = self.shaped_like(offset, address);
        self.body.emit(Inst::new(Op::PtrAdd, self.type_of(address)).with_flags(flags), &[address, offset])
    }

    /// `value`, repeated in each lane if it is a scalar and `model` is a vector.
    fn shaped_like(&mut self, value: Value, model: Value) -> Value {
        let shape = self.type_of(model);
        if shape.is_vector() && !self.type_of(value).is_vector() {
            self.body.broadcast(value, shape.lanes())
        } else {
            value
        }
    }

    /// A slot is always in private memory. One in the generic space is read as a slot and a cast.
    pub(super) fn alloca(&mut self) -> Parsed<Value> {
        self.text.eat_word("swifterror");
        let ty = self.ty()?;
        let mut count = 1;
        let mut align = self.module.align_of(ty);
        let mut space = AddrSpace::GENERIC;
        while self.another_operand() {
            if self.text.eat_word("align") {
                align = self.alignment()?;
            } else if self.text.at_word("addrspace") {
                space = self.address_space()?;
            } else {
                count = self.constant_number("an `alloca` whose size is not a constant is not supported")?;
            }
        }
        let size = count.saturating_mul(self.module.size_of(ty).into());
        if size > limits::SLOT_BYTES.into() {
            let limit = limits::SLOT_BYTES >> 20;
            return refuse(self.body.loc, format!("this `alloca` is larger than the limit of {limit} MiB"));
        }
        let size = self.body.func.constant(Type::I32, size);
        let inst =
            Inst::new(Op::Alloca, Type::ptr(AddrSpace::PRIVATE)).with_imm(Access::aligned(align).to_imm());
        let slot = self.body.emit(inst, &[size]);
        match space {
            AddrSpace::PRIVATE => Ok(slot),
            AddrSpace::GENERIC => {
                Ok(self.body.emit(Inst::new(Op::AddrSpaceCast, self.module.pointer_type(space)), &[slot]))
            }
            _ => refuse(self.body.loc, "an `alloca` must be in address space 5 or 0"),
        }
    }

    /// The number behind `align`, which may stand in parentheses.
    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        if !self.text.eat(b'(') {
            return self.bare_alignment();
        }
        let align = self.bare_alignment()?;
        self.text.expect(b')')?;
        Ok(align)
    }

    fn bare_alignment(&mut self) -> Parsed<u64> {
        let loc = self.text.loc();
        match self.text.number()? {
            align if align.is_power_of_two() && align <= limits::ALIGNMENT => Ok(align),
            _ => refuse(loc, format!("an alignment must be a power of two, at most {}", limits::ALIGNMENT)),
        }
    }

    pub(super) fn load(&mut self) -> Parsed<Value> {
        let atomic = self.text.eat_word("atomic");
        let flags = self.volatility();
        let ty = self.ty()?;
        let address = self.next_operand()?;
        let access = self.access(ty, atomic)?;
        let load = Inst::new(Op::Load, self.module.stored_type(ty)).with_flags(flags);
        let loaded = self.body.emit(load.with_imm(access.to_imm()), &[address]);
        Ok(self.converted(Op::IntToPtr, loaded, ty))
    }

    pub(super) fn store(&mut self) -> Parsed<Value> {
        let atomic = self.text.eat_word("atomic");
        let flags = self.volatility();
        let value = self.typed_operand()?;
        let address = self.next_operand()?;
        let access = self.access(self.type_of(value), atomic)?;
        let value = self.converted(Op::PtrToInt, value, self.module.stored_type(self.type_of(value)));
        let inst = Inst::new(Op::Store, Type::VOID).with_flags(flags).with_imm(access.to_imm());
        Ok(self.body.emit(inst, &[address, value]))
    }

    pub(super) fn atomic_rmw(&mut self) -> Parsed<Value> {
        let flags = self.volatility();
        let op = self.text.keyword("an atomic operation such as `add`", spelling::atomic_op::parse)?;
        let args = [self.typed_operand()?, self.next_operand()?];
        let ty = self.type_of(args[1]);
        let mut access = self.access(ty, true)?;
        access.promises = self.attachments()?.promises;
        if ty.is_float() {
            access.promises |= self.body.float_atomic_promises;
        }
        let inst = Inst::new(Op::AtomicRmw(op), ty).with_flags(flags).with_imm(access.to_imm());
        Ok(self.body.emit(inst, &args))
    }

    /// The IR's own form, which gives the old value alone.
    pub(super) fn compare_exchange(&mut self) -> Parsed<Value> {
        self.text.eat_word("weak");
        let flags = self.volatility();
        let args = [self.typed_operand()?, self.next_operand()?, self.next_operand()?];
        let ty = self.type_of(args[1]);
        let mut access = self.access(ty, true)?;
        access.promises = self.attachments()?.promises;
        Ok(self.body.emit(Inst::new(Op::CmpXchg, ty).with_flags(flags).with_imm(access.to_imm()), &args))
    }

    /// LLVM's form, which also tells whether the exchange happened.
    pub(super) fn compare_exchange_pair(&mut self) -> Parsed<Value> {
        let old = self.compare_exchange()?;
        let expected = self.body.func.arg(old, 1);
        let happened = self.body.emit(Inst::new(Op::ICmp(IntPred::Eq), Type::I1), &[old, expected]);
        let pair = self
            .module
            .intern(Aggregate::Struct { fields: vec![self.type_of(old), Type::I1], packed: false });
        Ok(self.body.compound(pair, &[old, happened]))
    }

    pub(super) fn fence(&mut self) -> Parsed<Value> {
        let access = self.access(Type::I8, true)?;
        Ok(self.body.emit(Inst::new(Op::Fence, Type::VOID).with_imm(access.to_imm()), &[]))
    }

    fn volatility(&mut self) -> Flags {
        if self.text.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() }
    }

    /// What follows the operands of an access to a `ty`: the scope, orderings and alignment.
    fn access(&mut self, ty: Type, atomic: bool) -> Parsed<Access> {
        self.check_storable(self.body.loc, ty)?;
        let (scope, ordering) = if atomic { (self.scope()?, self.ordering()?) } else { Default::default() };
        let align = if self.another_operand() {
            self.text.expect_word("align")?;
            self.alignment()?
        } else {
            self.module.align_of(ty)
        };
        Ok(Access { ordering, scope, ..Access::aligned(align) })
    }

    fn scope(&mut self) -> Parsed<Scope> {
        if !self.text.eat_word("syncscope") {
            return Ok(Scope::System);
        }
        self.text.expect(b'(')?;
        let loc = self.text.loc();
        let name = self.text.string()?;
        self.text.expect(b')')?;
        spelling::scope::parse(name)
            .map_or_else(|| refuse(loc, format!("unknown scope `{}`", shown(name))), Ok)
    }

    /// One ordering, or what the two of a compare-and-swap ask for together.
    fn ordering(&mut self) -> Parsed<Ordering> {
        let success = self.text.keyword("an ordering such as `monotonic`", spelling::ordering::parse)?;
        let failure = spelling::ordering::parse(self.text.peek_word());
        let Some(failure) = failure else { return Ok(success) };
        self.text.word();
        Ok(match (success, failure) {
            (_, Ordering::SeqCst) | (Ordering::Monotonic, _) => failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            _ => success,
        })
    }
}
