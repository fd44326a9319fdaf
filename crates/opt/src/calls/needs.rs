//! Finds what each function, with all that it calls, needs from the kernel that it runs in. LLVM's counterparts are
//! `AMDGPUAttributor` and `amdgpu-lower-module-lds`.
//!
//! Only a kernel starts with the ids of its work-item, and only a kernel lays out LDS. So a subroutine takes such
//! *launch values* as extra arguments.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{AddrSpace, Effect, FuncId, Function, GlobalId, Intrinsic, Module, Op, Type, Value};

use super::graph::CallGraph;
use super::hidden;
use crate::rewrite::instructions;

/// A function that needs more is inlined, so that a long chain of calls cannot make the lists quadratic.
const MOST_LAUNCH_VALUES: usize = 256;

/// A value that only a kernel can compute.
#[derive(Clone, Copy, PartialEq)]
pub enum LaunchValue {
    /// The result, of this type, of an intrinsic that has no operands and no effects.
    Intrinsic(Intrinsic, Type),
    /// The address of a variable in LDS.
    Lds(GlobalId),
}

impl LaunchValue {
    /// What `value` is, if it is a launch value.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let inst = &func[value];
        match inst.op {
            Op::Intrinsic(intrinsic) if intrinsic.effect() == Effect::Pure && func.args(value).is_empty() => {
                Some(Self::Intrinsic(intrinsic, inst.ty))
            }
            Op::GlobalAddr if inst.ty.space() == Some(AddrSpace::LOCAL) => {
                Some(Self::Lds(GlobalId::from_u32(inst.imm)))
            }
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Intrinsic(_, ty) => ty,
            Self::Lds(_) => Type::ptr(AddrSpace::LOCAL),
        }
    }
}

#[derive(Clone, Default)]
pub struct Needs {
    pub launch_values: Vec<LaunchValue>,
    /// It does what no subroutine can, such as ending its work-item.
    pub must_be_inlined: bool,
    /// The hidden arguments that it may read, as a mask from [`hidden::reads`].
    pub hidden_reads: u32,
}

impl Needs {
    /// What the instructions of `func` itself need.
    fn of(func: &Function) -> Self {
        let mut needs = Self { hidden_reads: hidden::reads(func), ..Self::default() };
        for value in instructions(func) {
            needs.must_be_inlined |= func[value].op == Op::Intrinsic(Intrinsic::Exit);
        }
        for value in (0..func.value_count() as u32).map(Value::from_u32) {
            if let Some(launch_value) = LaunchValue::of(func, value) {
                needs.add(launch_value);
            }
            // A constant cannot hold a parameter.
            let holds_launch_value =
                || func.args(value).iter().any(|&arg| LaunchValue::of(func, arg).is_some());
            needs.must_be_inlined |= func[value].op == Op::ConstList && holds_launch_value();
        }
        needs
    }

    fn add(&mut self, value: LaunchValue) {
        if self.launch_values.contains(&value) {
            return;
        }
        if self.launch_values.len() < MOST_LAUNCH_VALUES {
            self.launch_values.push(value);
        } else {
            self.must_be_inlined = true;
        }
    }

    /// Adds what `callee` needs, and says whether any of that is new.
    fn include(&mut self, callee: &Self) -> bool {
        let before = (self.launch_values.len(), self.must_be_inlined, self.hidden_reads);
        for &value in &callee.launch_values {
            self.add(value);
        }
        self.must_be_inlined |= callee.must_be_inlined;
        self.hidden_reads |= callee.hidden_reads;
        before != (self.launch_values.len(), self.must_be_inlined, self.hidden_reads)
    }
}

/// Spreads needs from callees to callers with a worklist, up to a fixed point.
pub fn of_each_function(module: &Module, graph: &CallGraph) -> SecondaryMap<FuncId, Needs> {
    let mut needs = SecondaryMap::<FuncId, Needs>::new();
    let mut callers = SecondaryMap::<FuncId, Vec<FuncId>>::new();
    for &id in &graph.bottom_up {
        needs[id] = Needs::of(&module.functions[id]);
        for &(callee, _) in &graph.functions[id].calls {
            callers[callee].push(id);
        }
    }
    let mut work: Vec<FuncId> = graph.bottom_up.iter().rev().copied().collect();
    while let Some(id) = work.pop() {
        let needed = needs[id].clone();
        for &caller in &callers[id] {
            if needs[caller].include(&needed) {
                work.push(caller);
            }
        }
    }
    needs
}
