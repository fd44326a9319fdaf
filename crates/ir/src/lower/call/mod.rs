//! Calls, of functions and of intrinsics.
//!
//! A reader asks once for the [`Callee`] that an intrinsic's name means, and then lowers each call of it. Most
//! intrinsics are one operation of the IR. The others are expanded into a few, or dropped, as LLVM's
//! `IntrinsicLowering` and `lower-constant-intrinsics` do.

mod amdgcn;
mod amdgcn_names;
mod buffer;
mod callee;
mod image;
mod masks;
mod names;
mod nvvm;
mod nvvm_names;
mod nvvm_ptx;
mod subvector;

pub(crate) use self::callee::Callee;
pub(super) use self::nvvm::NamedNvvm;
use super::Lowering;
use crate::error::{Fallible, refuse, shown};
use crate::intrinsic::Pattern;
use crate::{Access, Flags, Inst, Intrinsic, Loc, Op, Type, Value};

/// What the input says about one call.
pub(crate) struct StatedCall<'a> {
    pub callee: Callee,
    pub result: Type,
    pub flags: Flags,
    pub args: &'a [Value],
    /// The least `align` attribute among the arguments that are pointers; 1 for a pointer that has none.
    pub pointer_align: u64,
    /// The string of its first argument of type `metadata`, such as a register's name. That is not among the `args`.
    pub named: Option<&'a [u8]>,
}

impl Lowering {
    /// The intrinsic that the current unit calls `name`.
    pub fn intrinsic(&mut self, loc: Loc, name: &[u8]) -> Fallible<Callee> {
        let find = |name| self.nvvm_intrinsic(name).or_else(|| names::find_intrinsic(name));
        let Some(callee) = str::from_utf8(name).ok().and_then(find) else {
            return refuse(loc, format!("unknown or unsupported intrinsic `@{}`", shown(name)));
        };
        if let Callee::Op(Op::Intrinsic(Intrinsic::ImplicitArgPtr | Intrinsic::KernargPtr)) = callee {
            self.check_argument_layout(loc)?;
        }
        Ok(callee)
    }

    /// Lowers a call, and returns its result.
    pub fn call(&mut self, call: StatedCall) -> Fallible<Value> {
        let StatedCall { callee, result: ty, flags, args, pointer_align, named } = call;
        let inst = |op| Inst::new(op, ty).with_flags(flags);
        Ok(match (callee, args) {
            (Callee::Function(id), _) => self.body.emit(inst(Op::Call).with_imm(id.as_u32()), args),
            (Callee::Op(op), _) => self.single_operation(inst(op), args, pointer_align)?,
            (Callee::Hint, _) => self.body.func.undef(ty),
            (Callee::Identity, &[first, ..]) if self.type_of(first) == ty => self.body.copy_of(first),
            (Callee::False, _) if ty == Type::I1 => self.body.func.int(ty, 0),
            (Callee::NullPointer, _) if ty.space().is_some() => self.body.func.int(ty, 0),
            (Callee::SaveStack, []) if ty.space().is_some() => self.save_stack(ty),
            (Callee::RestoreStack, &[saved]) if ty == Type::VOID => self.restore_stack(saved),
            (Callee::StartList, &[list]) if ty == Type::VOID => self.start_list(list)?,
            (Callee::CopyList, &[to, from]) if ty == Type::VOID => self.copy_list(to, from)?,
            (Callee::NumberedTrap, _) => self.body.emit(inst(Op::Intrinsic(Intrinsic::Trap)), &[]),
            (Callee::UnknownSize, &[_, wants_least, ..]) if matches!(ty, Type::I32 | Type::I64) => {
                let size = if self.body.func.as_const(wants_least) == Some(0) { -1 } else { 0 };
                self.body.func.int(ty, size)
            }
            (Callee::RoundToInteger(op), &[number]) => {
                let rounded = self.body.emit(Inst::new(op, self.type_of(number)), &[number]);
                self.body.emit(Inst::new(Op::FPToSI, ty), &[rounded])
            }
            (Callee::QuietMinMax(op), &[left, right]) => {
                let left = self.body.emit(inst(Op::Canonicalize), &[left]);
                let right = self.body.emit(inst(Op::Canonicalize), &[right]);
                self.body.emit(inst(op), &[left, right])
            }
            (Callee::PointerMask, &[pointer, mask]) => self.pointer_mask(ty, pointer, mask),
            (Callee::ReadRegister, []) if let Some(name) = named => self.read_register(ty, name)?,
            (Callee::InsertVector, &[whole, part, start]) => self.insert_vector(ty, whole, part, start)?,
            (Callee::ExtractVector, &[whole, start]) => self.extract_vector(ty, whole, start)?,
            (Callee::Amdgcn(amdgcn), _) => self.amdgcn_call(amdgcn, ty, args)?,
            (Callee::Nvvm(nvvm), _) if let Some(result) = self.nvvm_call(nvvm, ty, args) => result,
            _ => return self.wrong_types(),
        })
    }

    fn wrong_types<T>(&self) -> Fallible<T> {
        refuse(self.body.loc, "this intrinsic is called with the wrong types")
    }

    /// An intrinsic that is one operation. Some have a constant last argument that is no operand in the IR.
    fn single_operation(
        &mut self,
        mut inst: Inst,
        mut args: &[Value],
        pointer_align: u64,
    ) -> Fallible<Value> {
        match inst.op {
            Op::MemCopy | Op::MemMove | Op::MemSet => {
                let is_volatile = self.take_last_constant(inst.op, &mut args)? != 0;
                inst.flags.set(Flags::VOLATILE, is_volatile);
                inst.imm = Access::aligned(pointer_align).to_imm();
            }
            Op::IsFpClass => inst.imm = self.take_last_constant(inst.op, &mut args)? as u32,
            // It says whether one operand value gives poison. The IR defines the result for all.
            Op::Abs | Op::Ctlz | Op::Cttz => {
                self.take_last_constant(inst.op, &mut args)?;
            }
            Op::Intrinsic(intrinsic)
                if let Some(indices) = intrinsic.operand_like(Pattern::Indices, 0, args) =>
            {
                // LLVM gives them the narrowest type that holds them.
                let word = self.body.converted(Op::ZExt, indices, Type::I32);
                let args: Vec<_> = args.iter().map(|&arg| if arg == indices { word } else { arg }).collect();
                return self.arithmetic(inst, &args);
            }
            _ => {}
        }
        self.arithmetic(inst, args)
    }

    fn take_last_constant(&self, op: Op, args: &mut &[Value]) -> Fallible<u128> {
        match args.split_off_last().and_then(|&last| self.body.func.as_const(last)) {
            Some(bits) => Ok(bits),
            None => refuse(self.body.loc, format!("the last argument of `{}` must be a constant", op.name())),
        }
    }

    /// `llvm.ptrmask`, as an offset from `pointer`, so that alias analysis still sees where the result points.
    fn pointer_mask(&mut self, ty: Type, pointer: Value, mask: Value) -> Value {
        let integer = self.type_of(mask);
        let address = self.body.emit(Inst::new(Op::PtrToInt, integer), &[pointer]);
        let masked = self.body.emit(Inst::new(Op::And, integer), &[address, mask]);
        let offset = self.body.emit(Inst::new(Op::Sub, integer), &[masked, address]);
        // The input may give a pointer into LDS or the stack 64 bits, where the IR has 32.
        let offset = self.body.converted(Op::Trunc, offset, ty.with_element(Type::int(ty.element_bits())));
        self.body.emit(Inst::new(Op::PtrAdd, ty), &[pointer, offset])
    }
}
