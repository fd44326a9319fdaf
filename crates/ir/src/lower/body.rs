//! The function under construction, and its forward references.
//!
//! LLVM lets a value be used before it is defined, as the phi of a loop must. Such a *forward reference* gets a
//! placeholder, and all placeholders are replaced in one walk when the function ends. LLVM's readers do the same with
//! `replaceAllUsesWith`. A placeholder is an `Op::Undef` whose immediate is one more than its index in `forwards`.

use cranelift_entity::EntityRef;

use super::blocks::PendingGraph;
use super::metadata::Attachments;
use crate::{Function, Inst, Loc, Op, Promises, Type, Value};

struct ForwardReference {
    first_use: Loc,
    definition: Option<Value>,
}

pub(crate) struct Body {
    pub func: Function,
    /// The location that new instructions get. A reader sets a different one for each instruction of its input.
    pub loc: Loc,
    /// The instructions of the current block.
    pub(super) open: Vec<Value>,
    pub(super) graph: PendingGraph,
    /// What the function's attributes promise about each of its floating-point atomics.
    pub(super) float_atomic_promises: Promises,
    /// Whether its last parameter stands for `...`.
    pub(super) is_variadic: bool,
    /// The number of its instructions and blocks so far, and of the members of its constants.
    pub(super) size: usize,
    forwards: Vec<ForwardReference>,
}

impl Default for Body {
    fn default() -> Self {
        Self::new(Function::default(), 0)
    }
}

impl Body {
    /// An empty body for `func`, with room for `expected_values`.
    pub(super) fn new(mut func: Function, expected_values: usize) -> Self {
        func.reserve(expected_values);
        Self {
            loc: func.loc,
            func,
            open: Vec::with_capacity(expected_values / 4),
            graph: PendingGraph::default(),
            float_atomic_promises: Promises::empty(),
            is_variadic: false,
            size: 0,
            forwards: Vec::new(),
        }
    }

    /// Adds an instruction to the current block.
    #[inline]
    pub(super) fn emit(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.open.push(value);
        value
    }

    /// Gives `value` what an instruction's metadata stands for. An instruction may lower to a constant or
    /// to one of its operands, which are shared and left alone: only values from number `first_new` on are its own.
    pub fn attach(&mut self, value: Value, first_new: usize, attached: Attachments) {
        let inst = &mut self.func[value];
        if value.index() >= first_new && !inst.op.is_floating() {
            inst.flags |= attached.flags;
        }
        if matches!(inst.op, Op::Jump | Op::Branch) {
            inst.imm = attached.unrolling.to_imm();
        }
    }

    /// A vector or aggregate of these members, which is a constant if they all are.
    pub fn compound(&mut self, ty: Type, members: &[Value]) -> Value {
        self.size += members.len();
        if members.iter().all(|&member| self.is_constant(member)) {
            return self.func.create(Inst::new(Op::ConstList, ty), members);
        }
        if ty.is_vector() {
            return self.emit(Inst::new(Op::BuildVector, ty), members);
        }
        let mut whole = self.func.undef(ty);
        for (index, &member) in (0..).zip(members) {
            whole = self.emit(Inst::new(Op::InsertValue, ty).with_imm(index), &[whole, member]);
        }
        whole
    }

    fn is_constant(&self, value: Value) -> bool {
        let op = self.func[value].op;
        op.is_floating() && op != Op::Param && self.forward_index(value).is_none()
    }

    /// A vector of `count` copies of `element`.
    pub fn splat(&mut self, element: Value, count: u32) -> Value {
        self.compound(self.func[element].ty.vector(count), &vec![element; count as usize])
    }

    /// `value` after the cast `op`, unless it is a `ty` already.
    pub(super) fn converted(&mut self, op: Op, value: Value, ty: Type) -> Value {
        if self.func[value].ty == ty { value } else { self.emit(Inst::new(op, ty), &[value]) }
    }

    /// The result of an instruction that gives its operand back.
    pub(super) fn copy_of(&mut self, value: Value) -> Value {
        match self.forward_index(value) {
            // One placeholder must not define another, which would make chains of them, and even cycles.
            Some(_) => self.emit(Inst::new(Op::Bitcast, self.func[value].ty), &[value]),
            None => value,
        }
    }

    /// A placeholder for a value that is not defined yet. Forward references are numbered from 0, in this order.
    pub fn forward_reference(&mut self, ty: Type, first_use: Loc) -> Value {
        self.forwards.push(ForwardReference { first_use, definition: None });
        self.func.create(Inst::new(Op::Undef, ty).with_imm(self.forwards.len() as u32), &[])
    }

    /// Says what `placeholder` stands for, and returns where it was first used. `None` if it is no placeholder.
    pub fn resolve(&mut self, placeholder: Value, definition: Value) -> Option<Loc> {
        let index = self.forward_index(placeholder)?;
        self.forwards[index].definition = Some(definition);
        Some(self.forwards[index].first_use)
    }

    fn forward_index(&self, value: Value) -> Option<usize> {
        let inst = &self.func[value];
        if inst.op == Op::Undef { (inst.imm as usize).checked_sub(1) } else { None }
    }

    /// The number and the first use of the first forward reference that has no definition.
    pub(super) fn first_unresolved(&self) -> Option<(usize, Loc)> {
        let index = self.forwards.iter().position(|forward| forward.definition.is_none())?;
        Some((index, self.forwards[index].first_use))
    }

    /// What `value` stands for, if it is a placeholder.
    pub(super) fn definition(&self, value: Value) -> Option<Value> {
        self.forwards[self.forward_index(value)?].definition
    }

    /// Makes every operand that is a placeholder name its definition.
    pub(super) fn replace_placeholders(&mut self) {
        if self.forwards.is_empty() {
            return;
        }
        for value in (0..self.func.value_count()).map(Value::new) {
            if !self.func.args(value).iter().any(|&arg| self.func[arg].op == Op::Undef) {
                continue;
            }
            for index in 0..self.func.args(value).len() {
                if let Some(definition) = self.definition(self.func.arg(value, index)) {
                    self.func.args_mut(value)[index] = definition;
                }
            }
        }
    }
}
