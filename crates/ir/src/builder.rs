//! Makes functions without text.

use crate::collections::OrderedMap;
use crate::read::narrow;
use crate::{
    Access, AddrSpace, AtomicOp, Attributes, Block, Error, Flags, FloatPred, FuncId, Function, Global,
};
use crate::{
    Inst, IntPred, Intrinsic, Loc, Module, Op, Ordering, Param, Scope, Type, Value, verify_function,
};

/// One of the three directions of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

/// Makes one function, an instruction at a time.
///
/// Nothing is checked on the way; [`Builder::finish`] reports the first mistake.
///
/// ```
/// use wavelift_ir::{AddrSpace, Axis, Builder, Module, Param, Type};
///
/// let mut module = Module::default();
/// let out = Param::named("out", Type::ptr(AddrSpace::GLOBAL));
/// let (mut b, [out]) = Builder::kernel(&mut module, "squares", [out]);
/// let id = b.work_item_id(Axis::X);
/// let square = b.mul(id, id);
/// let place = b.element(out, Type::I32, id);
/// b.store(place, square);
/// b.ret(None);
/// b.finish()?;
/// # Ok::<(), wavelift_ir::Error>(())
/// ```
pub struct Builder<'a> {
    module: &'a mut Module,
    func: Function,
    block: Block,
    float_flags: Flags,
    /// Each phi's block and what it was given. Predecessors are known only at the end.
    phis: OrderedMap<Value, (Block, Vec<(Block, Value)>)>,
}

/// Methods for the commonest operations whose operands and result have one type.
macro_rules! operations {
    ($($method:ident($($arg:ident),*) $op:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $method(&mut self, a: Value, $($arg: Value),*) -> Value {
            self.op(Op::$op, self.type_of(a), &[a, $($arg),*])
        }
    )*};
}

/// Starting and finishing.
impl<'a> Builder<'a> {
    /// Starts a function with any number of parameters. [`Builder::param`] gives their values.
    pub fn new(module: &'a mut Module, name: &str, params: Vec<Param>, result: Type) -> Self {
        let mut func = Function::new(name.to_owned(), params, result);
        let block = func.new_block();
        Self { module, func, block, float_flags: Flags::empty(), phis: OrderedMap::default() }
    }

    /// Starts a kernel, and gives the values of its parameters.
    pub fn kernel<const N: usize>(
        module: &'a mut Module,
        name: &str,
        params: [Param; N],
    ) -> (Self, [Value; N]) {
        let mut builder = Self::new(module, name, params.into(), Type::VOID);
        builder.attributes().kernel = true;
        let params = std::array::from_fn(|number| builder.param(number));
        (builder, params)
    }

    /// The value of parameter `number`. Panics if there is none.
    pub fn param(&self, number: usize) -> Value {
        assert!(number < self.func.params.len(), "the function has no parameter {number}");
        Value::from_u32(number as u32)
    }

    /// The function's attributes, such as its workgroup size.
    pub fn attributes(&mut self) -> &mut Attributes {
        &mut self.func.attributes
    }

    /// Sets what the floating-point operations made from here on allow, such as [`Flags::CONTRACT`].
    pub fn set_float_flags(&mut self, flags: Flags) {
        self.float_flags = flags;
    }

    /// Checks the function and adds it to the module.
    pub fn finish(mut self) -> Result<FuncId, Error> {
        for (&phi, (block, incoming)) in &self.phis {
            let given =
                |pred: &Block| incoming.iter().find(|(from, _)| from == pred).map(|&(_, value)| value);
            let args: Vec<_> = self.func.blocks[*block].preds.iter().filter_map(given).collect();
            self.func.set_args(phi, &args);
        }
        verify_function(self.module, &self.func)?;
        Ok(self.module.functions.push(self.func))
    }
}

/// Values and arithmetic.
impl Builder<'_> {
    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        self.func[value].ty
    }

    /// An integer constant. A vector has it in each lane.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.constant(ty, i128::from(number) as u128)
    }

    /// The floating-point constant nearest to `number`. A vector has it in each lane.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, narrow(number.to_bits(), ty.element()).into())
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        let lane = self.func.constant(ty.element(), bits);
        if !ty.is_vector() {
            return lane;
        }
        self.func.create(Inst::new(Op::ConstList, ty), &vec![lane; ty.lanes() as usize])
    }

    /// Any instruction, with its own flags and immediate.
    pub fn inst(&mut self, inst: Inst, args: &[Value]) -> Value {
        self.func.append(self.block, inst, args)
    }

    /// Any operation that needs no immediate: a conversion, an intrinsic, or other arithmetic.
    pub fn op(&mut self, op: Op, result: Type, args: &[Value]) -> Value {
        let is_float = args.first().is_some_and(|&first| self.type_of(first).is_float());
        let flags = if is_float { self.float_flags } else { Flags::empty() };
        self.inst(Inst::new(op, result).with_flags(flags), args)
    }

    operations! {
        add(b) Add "`a + b`, wrapping.";
        sub(b) Sub "`a - b`, wrapping.";
        mul(b) Mul "`a * b`, wrapping.";
        udiv(b) UDiv "`a / b`, unsigned.";
        urem(b) URem "`a % b`, unsigned.";
        and(b) And "`a & b`.";
        or(b) Or "`a | b`.";
        xor(b) Xor "`a ^ b`.";
        shl(b) Shl "`a << b`.";
        lshr(b) LShr "`a >> b`, shifting zeros in.";
        ashr(b) AShr "`a >> b`, keeping the sign.";
        fadd(b) FAdd "`a + b` in floating point.";
        fsub(b) FSub "`a - b` in floating point.";
        fmul(b) FMul "`a * b` in floating point.";
        fdiv(b) FDiv "`a / b` in floating point.";
        fma(b, c) Fma "`a * b + c`, rounded once.";
    }

    /// Compares integers or pointers.
    pub fn icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Value {
        self.op(Op::ICmp(pred), self.type_of(a).with_element(Type::I1), &[a, b])
    }

    /// Compares floating-point numbers.
    pub fn fcmp(&mut self, pred: FloatPred, a: Value, b: Value) -> Value {
        self.op(Op::FCmp(pred), self.type_of(a).with_element(Type::I1), &[a, b])
    }

    /// `yes` if `condition` holds, and else `no`.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.op(Op::Select, self.type_of(yes), &[condition, yes, no])
    }

    /// Calls a function that is already in the module.
    pub fn call(&mut self, callee: FuncId, args: &[Value]) -> Value {
        let result = self.module.functions.get(callee).map_or(Type::VOID, |callee| callee.result);
        self.inst(Inst::new(Op::Call, result).with_imm(callee.as_u32()), args)
    }

    /// The work-item's position in its workgroup.
    pub fn work_item_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkItemIdX, Intrinsic::WorkItemIdY, Intrinsic::WorkItemIdZ];
        self.op(Op::Intrinsic(ids[axis as usize]), Type::I32, &[])
    }

    /// The workgroup's position in the grid.
    pub fn workgroup_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkgroupIdX, Intrinsic::WorkgroupIdY, Intrinsic::WorkgroupIdZ];
        self.op(Op::Intrinsic(ids[axis as usize]), Type::I32, &[])
    }

    /// The number of work-items in a full workgroup.
    pub fn workgroup_size(&mut self, axis: Axis) -> Value {
        self.op(Op::Intrinsic(Intrinsic::WORKGROUP_SIZES[axis as usize]), Type::I32, &[])
    }

    /// The number of workgroups in the grid.
    pub fn workgroup_count(&mut self, axis: Axis) -> Value {
        self.op(Op::Intrinsic(Intrinsic::WORKGROUP_COUNTS[axis as usize]), Type::I32, &[])
    }
}

/// Memory. Each access is taken to have its type's natural alignment.
impl Builder<'_> {
    /// A new array that the workgroup shares. Its contents start out undefined.
    pub fn local_array(&mut self, name: &str, element: Type, count: u32) -> Value {
        let global = self.module.globals.push(Global {
            name: name.to_owned(),
            space: AddrSpace::LOCAL,
            size: self.module.size_of(element).saturating_mul(count.into()),
            align: self.module.align_of(element),
            constant: false,
            exported: false,
            defined: true,
            data: None,
            relocations: Vec::new(),
            loc: Loc::NONE,
        });
        self.func.global_addr(Type::ptr(AddrSpace::LOCAL), global)
    }

    /// A new array for each work-item, which is kept in registers if it can be.
    pub fn private_array(&mut self, element: Type, count: u32) -> Value {
        let size = self.module.size_of(element).saturating_mul(count.into()).min(u32::MAX.into());
        let size = self.func.constant(Type::I32, size.into());
        let inst =
            Inst::new(Op::Alloca, Type::ptr(AddrSpace::PRIVATE)).with_imm(self.natural(element).to_imm());
        let slot = self.func.create(inst, &[size]);
        self.func.blocks[Block::ENTRY].insts.insert(0, slot);
        slot
    }

    /// The address of member `index`, which is unsigned, of the array of `element`s at `base`.
    pub fn element(&mut self, base: Value, element: Type, mut index: Value) -> Value {
        let (pointer, index_bits) = (self.type_of(base), self.type_of(index).bits());
        let offset_type = Type::int(pointer.space().map_or(64, AddrSpace::pointer_bits));
        if index_bits != offset_type.bits() {
            index = self.op(
                if index_bits < offset_type.bits() { Op::ZExt } else { Op::Trunc },
                offset_type,
                &[index],
            );
        }
        let stride = self.func.constant(offset_type, self.module.size_of(element).into());
        let in_bounds = Flags::NSW | Flags::NUW;
        let offset = self.inst(Inst::new(Op::Mul, offset_type).with_flags(in_bounds), &[index, stride]);
        self.inst(Inst::new(Op::PtrAdd, pointer).with_flags(in_bounds), &[base, offset])
    }

    /// The `ty` at `address`.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.inst(Inst::new(Op::Load, ty).with_imm(self.natural(ty).to_imm()), &[address])
    }

    /// Puts `value` at `address`.
    pub fn store(&mut self, address: Value, value: Value) {
        let access = self.natural(self.type_of(value));
        self.inst(Inst::new(Op::Store, Type::VOID).with_imm(access.to_imm()), &[address, value]);
    }

    /// Combines `value` into `address` at once, ordering nothing else, and gives the old contents.
    pub fn atomic(&mut self, op: AtomicOp, scope: Scope, address: Value, value: Value) -> Value {
        let ty = self.type_of(value);
        let access = Access { ordering: Ordering::Monotonic, scope, ..self.natural(ty) };
        self.inst(Inst::new(Op::AtomicRmw(op), ty).with_imm(access.to_imm()), &[address, value])
    }

    /// Waits for the whole workgroup, and shows each work-item what the others have stored.
    pub fn barrier(&mut self) {
        let fence = |ordering| {
            Inst::new(Op::Fence, Type::VOID)
                .with_imm(Access { align_log2: 0, ordering, scope: Scope::Workgroup }.to_imm())
        };
        for inst in [
            fence(Ordering::Release),
            Inst::new(Op::Intrinsic(Intrinsic::Barrier), Type::VOID),
            fence(Ordering::Acquire),
        ] {
            self.inst(inst, &[]);
        }
    }

    fn natural(&self, ty: Type) -> Access {
        Access::aligned(self.module.align_of(ty))
    }
}

/// Control flow.
impl Builder<'_> {
    /// Makes an empty block.
    pub fn new_block(&mut self) -> Block {
        self.func.new_block()
    }

    /// The block that instructions go to.
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// Sends instructions to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// A phi, which must come before the block's other instructions. [`Builder::incoming`] fills it.
    pub fn phi(&mut self, ty: Type) -> Value {
        let phi = self.inst(Inst::new(Op::Phi, ty), &[]);
        self.phis.insert(phi, (self.block, Vec::new()));
        phi
    }

    /// Says that `phi` is `value` when control comes from `from`. Panics if it is no phi.
    pub fn incoming(&mut self, phi: Value, from: Block, value: Value) {
        self.phis[&phi].1.push((from, value));
    }

    fn end_block(&mut self, op: Op, args: &[Value], succs: &[Block]) {
        self.inst(Inst::new(op, Type::VOID), args);
        succs.iter().for_each(|&succ| self.func.add_edge(self.block, succ));
    }

    /// Ends the block by going to `target`.
    pub fn jump(&mut self, target: Block) {
        self.end_block(Op::Jump, &[], &[target]);
    }

    /// Ends the block by going to `yes` if `condition` holds, and else to `no`.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.end_block(Op::Branch, &[condition], &[yes, no]);
    }

    /// Ends the block by going to the case whose number is `value`, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        let (mut args, mut succs) = (vec![value], vec![default]);
        for &(number, target) in cases {
            args.push(self.int(self.type_of(value), number));
            succs.push(target);
        }
        self.end_block(Op::Switch, &args, &succs);
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, result: Option<Value>) {
        self.end_block(Op::Return, result.as_slice(), &[]);
    }

    /// Runs what `body` makes only if `condition` holds.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.new_block(), self.new_block());
        self.branch(condition, inside, after);
        self.switch_to(inside);
        body(self);
        self.jump(after);
        self.switch_to(after);
    }

    /// Runs what `body` makes for each index below the unsigned `count`.
    ///
    /// `body` takes the index and the values carried from the turn before, which start as `first`,
    /// and gives those for the next turn. The result is what the last turn gave.
    pub fn repeat<const N: usize>(
        &mut self,
        count: Value,
        first: [Value; N],
        body: impl FnOnce(&mut Self, Value, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let (before, [header, inside, after]) = (self.block, [(); 3].map(|()| self.new_block()));
        let [zero, one] = [0, 1].map(|number| self.int(self.type_of(count), number));
        self.jump(header);

        self.switch_to(header);
        let (index, carried) =
            (self.phi(self.type_of(count)), first.map(|value| self.phi(self.type_of(value))));
        let goes_on = self.icmp(IntPred::Ult, index, count);
        self.branch(goes_on, inside, after);

        self.switch_to(inside);
        let next = body(self, index, carried);
        let next_index = self.add(index, one);
        let turns = (0..N).map(|at| (carried[at], first[at], next[at]));
        for (phi, first, next) in turns.chain([(index, zero, next_index)]) {
            self.incoming(phi, before, first);
            self.incoming(phi, self.block, next);
        }
        self.jump(header);
        self.switch_to(after);
        carried
    }
}
