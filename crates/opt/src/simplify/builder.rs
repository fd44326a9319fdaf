//! How rules build instructions, like LLVM's `IRBuilder` with a folder. Each method simplifies what it builds,
//! so it may return a constant or an existing value.

use wavelift_ir::{Block, Flags, Inst, Op, Type, Value};

use super::Folder;

impl Folder<'_> {
    /// Builds a pure instruction at the end of the current block.
    pub fn emit(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.make_room_for(value);
        self.facts.extend(self.func, self.globals);
        self.add_pure(value)
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, flags: Flags, a: Value, b: Value) -> Value {
        self.emit(Inst::new(op, self.ty(a)).with_flags(flags), &[a, b])
    }

    /// A binary operation whose second operand is the constant `number`.
    pub fn with_const(&mut self, op: Op, flags: Flags, a: Value, number: i64) -> Value {
        // This is common enough to be worth folding before anything is built.
        if number == 0 && matches!(op, Op::Add | Op::PtrAdd | Op::Shl | Op::LShr | Op::AShr) {
            return a;
        }
        let b = self.func.int(Type::int(self.ty(a).bits()), number);
        self.binary(op, flags, a, b)
    }

    /// A cast to `ty`, or any other operation with one operand.
    pub fn cast(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.emit(Inst::new(op, ty), &[a])
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.ty(yes)), &[condition, yes, no])
    }

    /// The block being rebuilt, and its instructions up to here.
    pub fn built_so_far(&self) -> (Block, &[Value]) {
        (self.block, &self.built)
    }
}
