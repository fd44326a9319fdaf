//! Selects calls, returns, and the stack slots that are made at run time.
//!
//! `ptxas` has the calling convention. A caller only declares a `.param` variable for each argument and for the
//! result, in a scope of their own, and stores to them and loads from them around the `call`.

use wavelift_ir::{FuncId, Op, Type, Value};
use wavelift_isa::ptx::Version;
use wavelift_mir::ptx::{Class, Operand, Prefix, Symbol};

use super::memory::Operands;
use super::{NOTHING, Selector, Val, class_of, untyped};

/// The greatest alignment that `alloca` can give.
const MAX_ALLOCA_ALIGN: u64 = 1 << 23;

impl Selector<'_> {
    pub(super) fn call(&mut self, value: Value) -> Val {
        let ty = self.ty(value);
        let args = self.func.args(value);
        let callee = FuncId::from_u32(self.func[value].imm);
        self.kernel.callees.push(callee);
        let result = args.len() as u8;

        self.mark(Prefix::OpenScope);
        for (&arg, number) in args.iter().zip(0..) {
            self.mark(Prefix::CallParam(number, self.ty(arg)));
            self.store_param(Symbol::CallParam(number), arg);
        }
        let mut operands = Operands::new();
        if ty != Type::VOID {
            self.mark(Prefix::CallParam(result, ty));
            operands.extend([Operand::List(1), Operand::Symbol(Symbol::CallParam(result))]);
        }
        operands.extend([Operand::Symbol(Symbol::Function(callee)), Operand::List(result)]);
        operands.extend((0..result).map(|number| Operand::Symbol(Symbol::CallParam(number))));
        self.perform(&["call"], &operands);
        let returned =
            if ty == Type::VOID { NOTHING } else { self.load_param(Symbol::CallParam(result), ty) };
        self.mark(Prefix::CloseScope);
        returned
    }

    fn mark(&mut self, prefix: Prefix) {
        let line = self.push(&[], &[], &[]);
        line.prefix = prefix;
        line.has_effect = true;
    }

    pub(super) fn store_param(&mut self, param: Symbol, value: Value) {
        let ty = self.ty(value);
        let class = class_of(ty.element());
        let parts =
            if ty.is_vector() { self.words_of(value) } else { Operands::from_elem(self.bits(value), 1) };
        for (part, offset) in parts.into_iter().zip((0..).step_by(4)) {
            self.perform(&["st.param", untyped(class)], &[Operand::At(offset), Operand::Symbol(param), part]);
        }
    }

    pub(super) fn load_param(&mut self, param: Symbol, ty: Type) -> Val {
        let class = class_of(ty.element());
        let load = |index| {
            self.emit(class, &["ld.param", untyped(class)], &[Operand::At(4 * index), Operand::Symbol(param)])
        };
        let parts: Operands = (0..ty.lanes() as i32).map(load).collect();
        if ty.is_vector() { self.tuple(&parts) } else { parts[0].into() }
    }

    /// `DynamicAlloca`, `StackSave` or `StackRestore`. PTX's instructions for them take local addresses of 64 bits.
    pub(super) fn dynamic_stack(&mut self, value: Value) -> Option<Val> {
        let inst = &self.func[value];
        self.require(Version::DYNAMIC_STACK);
        let mut sources = Operands::new();
        for &arg in self.func.args(value) {
            let narrow = self.register(arg);
            sources.push(self.emit(Class::B64, &["cvt.u64.u32"], &[narrow]));
        }
        let name = match inst.op {
            Op::StackRestore => return Some(self.perform(&["stackrestore.u64"], &sources)),
            Op::StackSave => "stacksave.u64",
            _ if inst.access().align() > MAX_ALLOCA_ALIGN => return None,
            _ => {
                sources.push(Operand::Int(inst.access().align() as i64));
                "alloca.u64"
            }
        };
        let address = self.emit(Class::B64, &[name], &sources);
        Some(self.emit(Class::B32, &["cvt.u32.u64"], &[address]).into())
    }
}
