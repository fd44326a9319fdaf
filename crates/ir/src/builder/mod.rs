//! The builder, with which a front end makes functions without text: the counterpart of LLVM's `IRBuilder`.

mod arithmetic;
mod control;
mod memory;

use std::fmt::Display;

pub use arithmetic::Axis;
use cranelift_entity::EntityRef;
pub use memory::{Atomic, Variable};

use crate::collections::OrderedMap;
use crate::{AddrSpace, Block, Error, Flags, FuncId, Function, Inst, Kind, Loc, Module, Param, Type, Value};
use crate::{limits, verify_function};

/// Makes one function, an instruction at a time.
///
/// No method fails or panics; [`Builder::finish`] reports the first mistake.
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
    /// The block that instructions go to.
    block: Block,
    /// The flags that floating-point operations get.
    float_flags: Flags,
    /// Each phi's block and what it was given. Predecessors are known only at the end.
    phis: OrderedMap<Value, (Block, Vec<(Block, Value)>)>,
    /// The first mistake of a kind that the verifier cannot look for.
    mistake: Option<String>,
}

/// Starting and finishing.
impl<'a> Builder<'a> {
    /// Starts a function with any number of parameters. [`Builder::param`] gives their values.
    pub fn new(module: &'a mut Module, name: &str, params: Vec<Param>, result: Type) -> Self {
        let mut func = Function::new(name.to_owned(), params, result);
        let block = func.new_block();
        let types: Vec<_> = func.params.iter().map(|param| param.ty).chain([result]).collect();
        let mut builder = Self {
            module,
            func,
            block,
            float_flags: Flags::empty(),
            phis: OrderedMap::default(),
            mistake: None,
        };
        for ty in types {
            builder.checked(ty);
        }
        builder
    }

    /// Starts a kernel, and gives the values of its parameters.
    pub fn kernel<const N: usize>(
        module: &'a mut Module,
        name: &str,
        params: [Param; N],
    ) -> (Self, [Value; N]) {
        let mut builder = Self::new(module, name, params.into(), Type::VOID);
        builder.func.attributes.kernel = true;
        let params = std::array::from_fn(|number| builder.param(number));
        (builder, params)
    }

    /// The value of parameter `number`.
    pub fn param(&mut self, number: usize) -> Value {
        if self.require(number < self.func.params.len(), format_args!("there is no parameter {number}")) {
            return Value::new(number);
        }
        self.func.undef(Type::I32)
    }

    /// Makes the function a kernel, if [`Builder::new`] started it.
    pub fn mark_kernel(&mut self) {
        self.func.attributes.kernel = true;
    }

    /// Promises that the kernel is launched only with workgroups of this shape.
    pub fn set_workgroup_size(&mut self, size: [u32; 3]) {
        self.func.attributes.required_workgroup = Some(size);
    }

    /// Sets whether the multiplications and additions made from here on may be fused.
    pub fn allow_fusion(&mut self, allow: bool) {
        self.float_flags.set(Flags::CONTRACT, allow);
    }

    /// Sets whether the divisions, roots and the like made from here on may be approximate.
    pub fn allow_approximation(&mut self, allow: bool) {
        self.float_flags.set(Flags::AFN | Flags::ARCP, allow);
    }

    /// Checks the function and adds it to the module.
    pub fn finish(mut self) -> Result<FuncId, Error> {
        let name = &self.func.name;
        if self.module.functions.values().any(|other| other.name == *name) {
            self.mistake.get_or_insert(format!("`@{name}` is defined twice"));
        }
        if let Some(mistake) = self.mistake {
            return Err(Error::new(Loc::NONE, mistake).of_input());
        }
        for (&phi, (block, incoming)) in &self.phis {
            let given =
                |pred: &Block| incoming.iter().find(|(from, _)| from == pred).map(|&(_, value)| value);
            let args: Vec<_> = self.func.blocks[*block].preds.iter().filter_map(given).collect();
            self.func.set_args(phi, &args);
        }
        verify_function(self.module, &self.func).map_err(Error::of_input)?;
        Ok(self.module.functions.push(self.func))
    }
}

/// What all methods go through, so that a caller's mistake cannot break the function's tables.
impl Builder<'_> {
    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        if self.owns(value) { self.func[value].ty } else { Type::I32 }
    }

    /// Records `mistake` unless the condition `holds`, and returns that condition.
    fn require(&mut self, holds: bool, mistake: impl Display) -> bool {
        if !holds {
            self.mistake.get_or_insert_with(|| mistake.to_string());
        }
        holds
    }

    fn owns(&self, value: Value) -> bool {
        value.index() < self.func.value_count()
    }

    fn check_values(&mut self, values: &[Value]) -> bool {
        self.require(values.iter().all(|&value| self.owns(value)), "a value belongs to another function")
    }

    fn check_block(&mut self, block: Block) -> bool {
        self.require(self.func.blocks.is_valid(block), "a block belongs to another function")
    }

    /// `ty`, or a harmless type in place of one that cannot exist.
    fn checked(&mut self, ty: Type) -> Type {
        let is_sound = match ty.kind() {
            Kind::Void => !ty.is_vector(),
            Kind::Aggregate(_) => self.module.aggregate(ty).is_some(),
            _ if ty.lanes() > limits::VECTOR_ELEMENTS => false,
            Kind::Ptr(space) => AddrSpace::ALL.contains(&space),
            _ => (1..=limits::SCALAR_BITS).contains(&ty.element_bits()),
        };
        if self.require(is_sound, "a type has a width, a length or an address space that is not supported") {
            return ty;
        }
        Type::I32
    }

    fn inst(&mut self, mut inst: Inst, args: &[Value]) -> Value {
        inst.ty = self.checked(inst.ty);
        if self.check_values(args) {
            self.func.append(self.block, inst, args)
        } else {
            self.func.undef(inst.ty)
        }
    }
}
