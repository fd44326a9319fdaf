//! The instruction builder of the lowering passes, like LLVM's `IRBuilder`. It writes instructions, constants,
//! branches and loops at the point that a rewrite has reached.

use std::cell::{Ref, RefCell, RefMut};
use std::mem::take;

use wavelift_ir::{Block, Function, Inst, Intrinsic, Kind, Loc, Op, Type, Unrolling, Value};

use super::{Term, Terms};
use crate::edit::{Replacements, Values, move_succs};

/// Holds the function under rewrite. It is shared, so that one expression can hold many [`Term`]s.
pub(crate) struct Emitter {
    pub(super) state: RefCell<State>,
}

pub(super) struct State {
    pub func: Function,
    /// The block being written, whose instructions are in `insts` meanwhile.
    block: Block,
    pub insts: Vec<Value>,
    /// What new instructions are attributed to.
    pub loc: Loc,
    pub replacements: Replacements,
}

impl State {
    /// Starts to write `block`.
    pub fn open(&mut self, block: Block) {
        self.block = block;
        self.insts = take(&mut self.func.blocks[block].insts);
    }

    /// Puts the instructions back into the current block.
    pub fn close(&mut self) {
        self.func.blocks[self.block].insts = take(&mut self.insts);
    }

    #[inline]
    pub fn update_args(&mut self, value: Value) {
        self.replacements.rewrite(&mut self.func, value);
    }

    /// `value`, or what has replaced it.
    #[inline]
    fn term<'e>(&self, emitter: &'e Emitter, mut value: Value) -> Term<'e> {
        while let Some(newer) = self.replacements.target(value) {
            value = newer;
        }
        Term { emitter, value, ty: self.func[value].ty }
    }

    /// Makes the block that will hold the rest of the current one, and hands it the successors.
    fn new_continuation(&mut self) -> Block {
        let rest = self.func.new_block();
        move_succs(&mut self.func, self.block, rest);
        rest
    }
}

impl Emitter {
    pub(super) fn new(func: Function) -> Self {
        let replacements = Replacements::for_values(func.value_count());
        let state = State { func, block: Block::ENTRY, insts: Vec::new(), loc: Loc::NONE, replacements };
        Self { state: RefCell::new(state) }
    }

    /// The function. Nothing may be emitted while this is held.
    pub fn func(&self) -> Ref<'_, Function> {
        Ref::map(self.state.borrow(), |state| &state.func)
    }

    /// The function, to change in place.
    pub fn func_mut(&self) -> RefMut<'_, Function> {
        RefMut::map(self.state.borrow_mut(), |state| &mut state.func)
    }

    /// The block being written.
    pub fn block(&self) -> Block {
        self.state.borrow().block
    }

    /// `value`, or what has replaced it.
    #[inline]
    pub fn term(&self, value: Value) -> Term<'_> {
        self.state.borrow().term(self, value)
    }

    /// Each of `values`, or what has replaced it.
    pub fn terms(&self, values: &[Value]) -> Terms<'_> {
        let state = self.state.borrow();
        values.iter().map(|&value| state.term(self, value)).collect()
    }

    /// Makes `current`, the instruction being visited, and all after it read `new` in place of `old`.
    pub fn replace(&self, old: Value, new: Term, current: Term) {
        let mut state = self.state.borrow_mut();
        state.replacements.insert(old, new.value);
        state.update_args(current.value);
    }

    /// Emits `inst` as it is.
    #[inline]
    pub fn emit(&self, inst: Inst, args: &[Term]) -> Term<'_> {
        let value = match args {
            [a] => self.append(inst, &[a.value]),
            [a, b] => self.append(inst, &[a.value, b.value]),
            [a, b, c] => self.append(inst, &[a.value, b.value, c.value]),
            _ => self.append(inst, &args.iter().map(|arg| arg.value).collect::<Values>()),
        };
        Term { emitter: self, value, ty: inst.ty }
    }

    fn append(&self, inst: Inst, args: &[Value]) -> Value {
        let state = &mut *self.state.borrow_mut();
        let value = state.func.create(inst.at(state.loc), args);
        state.insts.push(value);
        value
    }

    /// Emits an operation without flags.
    pub fn op(&self, op: Op, ty: Type, args: &[Term]) -> Term<'_> {
        self.emit(Inst::new(op, ty), args)
    }

    /// Emits an intrinsic.
    pub fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, args: &[Term]) -> Term<'_> {
        self.op(Op::Intrinsic(intrinsic), ty, args)
    }

    /// The constant with these bits, in every element if `ty` is a vector.
    pub fn constant(&self, ty: Type, bits: u128) -> Term<'_> {
        let func = &mut *self.func_mut();
        let value = if ty.is_vector() { splat(func, ty, bits) } else { func.constant(ty, bits) };
        Term { emitter: self, value, ty }
    }

    /// An integer constant.
    pub fn int(&self, ty: Type, number: i64) -> Term<'_> {
        self.constant(ty, i128::from(number) as u128)
    }

    /// The constant of a floating-point type that is nearest to `number`, which is not a NaN.
    pub fn float(&self, ty: Type, number: f64) -> Term<'_> {
        let bits = match ty.kind() {
            Kind::F16 => half::f16::from_f64_const(number).to_bits().into(),
            Kind::BF16 => half::bf16::from_f64_const(number).to_bits().into(),
            Kind::F32 => (number as f32).to_bits().into(),
            _ => number.to_bits().into(),
        };
        self.constant(ty, bits)
    }

    /// An undefined value.
    pub fn undef(&self, ty: Type) -> Term<'_> {
        Term { emitter: self, value: self.func_mut().undef(ty), ty }
    }

    /// Runs `emit` just before the terminator of `block`, while no block is being visited.
    pub fn at_end_of<T>(&self, block: Block, emit: impl FnOnce() -> T) -> T {
        let terminator = {
            let mut state = self.state.borrow_mut();
            state.open(block);
            state.insts.pop()
        };
        let result = emit();
        let mut state = self.state.borrow_mut();
        state.insts.extend(terminator);
        state.close();
        result
    }

    /// Emits a loop that runs at least once, with a phi for each of the values `first`. From those phis, `body`
    /// computes their next values and whether to repeat. Returns the values after the last iteration. A lowering
    /// chooses a loop to save room, so it is never unrolled.
    pub fn do_while<'e, const N: usize>(
        &'e self,
        first: [Term<'e>; N],
        body: impl FnOnce([Term<'e>; N]) -> ([Term<'e>; N], Term<'e>),
    ) -> [Term<'e>; N] {
        let header = self.func_mut().new_block();
        let exit = self.state.borrow_mut().new_continuation();
        self.end_block(None, &[header]);
        let phis = first.map(|value| self.op(Op::Phi, value.ty, &[]));
        let (next, again) = body(phis);
        for index in 0..N {
            self.func_mut().set_args(phis[index].value, &[first[index].value, next[index].value]);
        }
        let branch = self.end_block(Some(again), &[header, exit]);
        self.func_mut()[branch].imm = Unrolling::NEVER.to_imm();
        next
    }

    /// Emits what `body` does, to run only if `condition` holds.
    pub fn if_then(&self, condition: Term, body: impl FnOnce()) {
        let then = self.func_mut().new_block();
        let join = self.state.borrow_mut().new_continuation();
        self.end_block(Some(condition), &[then, join]);
        self.move_to(then);
        body();
        self.end_block(None, &[join]);
    }

    /// Emits both arms of a branch, and returns phis of their results.
    pub fn if_else<'e, const N: usize>(
        &'e self,
        condition: Term,
        if_true: impl FnOnce() -> [Term<'e>; N],
        if_false: impl FnOnce() -> [Term<'e>; N],
    ) -> [Term<'e>; N] {
        let first = self.func_mut().new_block();
        let second = self.func_mut().new_block();
        let join = self.state.borrow_mut().new_continuation();
        self.end_block(Some(condition), &[first, second]);
        self.move_to(first);
        let yes = if_true();
        self.end_block(None, &[join]);
        self.move_to(second);
        let no = if_false();
        self.end_block(None, &[join]);
        std::array::from_fn(|index| self.op(Op::Phi, yes[index].ty, &[yes[index], no[index]]))
    }

    /// Ends the current block with a jump or a branch, and carries on in the last of its targets.
    fn end_block(&self, condition: Option<Term>, targets: &[Block]) -> Value {
        let op = if condition.is_some() { Op::Branch } else { Op::Jump };
        let terminator = self.op(op, Type::VOID, condition.as_slice());
        let block = self.block();
        for &target in targets {
            self.func_mut().add_edge(block, target);
            self.move_to(target);
        }
        terminator.value
    }

    fn move_to(&self, block: Block) {
        let state = &mut *self.state.borrow_mut();
        if state.block != block {
            state.close();
            state.open(block);
        }
    }
}

/// The constant of the vector type `ty` that has these bits in every element.
#[cold]
fn splat(func: &mut Function, ty: Type, bits: u128) -> Value {
    let element = func.constant(ty.element(), bits);
    func.create(Inst::new(Op::ConstList, ty), &vec![element; ty.lanes() as usize])
}
