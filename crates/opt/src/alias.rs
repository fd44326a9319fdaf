//! Alias analysis: which memory accesses may touch the same bytes. LLVM's counterpart is `BasicAA`.
//!
//! A pointer is traced back to its underlying *object*, the allocation that it points into, and to a *base*
//! from which it has a constant offset. Two accesses do not alias if their address spaces or objects are
//! distinct, or if they have the same base and their byte ranges are disjoint. Every trace has a bound, past
//! which the answer is "may alias". Nothing is cached.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{AddrSpace, Function, GlobalId, Intrinsic, Op, Value};

use crate::Globals;

/// How many instructions a trace may visit.
const TRACE_LIMIT: usize = 48;

/// The allocation that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Object {
    /// It could be any allocation.
    Unknown,
    /// Memory that the launch supplied, which other such pointers may reach as well.
    Launch,
    /// A global in device memory: no other global, but the launch may supply its address.
    Global(Value),
    /// Memory that only this pointer leads to: a `noalias` parameter, a stack slot or an LDS variable.
    Exclusive(Value),
}

impl Object {
    /// The object behind `pointer`, through phis and selects whose inputs agree.
    pub fn of(func: &Function, globals: &Globals, mut pointer: Value) -> Self {
        for _ in 0..TRACE_LIMIT {
            match func[pointer].op {
                Op::PtrAdd | Op::AddrSpaceCast | Op::PerLane => pointer = func.arg(pointer, 0),
                Op::Select | Op::Phi => return Self::of_choice(func, globals, pointer),
                _ => return Self::of_root(func, globals, pointer),
            }
        }
        Self::Unknown
    }

    /// The object behind a phi or a select, if all its inputs lead to the same one.
    fn of_choice(func: &Function, globals: &Globals, pointer: Value) -> Self {
        let mut work: SmallVec<[Value; 8]> = smallvec![pointer];
        let mut seen: SmallVec<[Value; 8]> = SmallVec::new();
        let mut found = None;
        for _ in 0..TRACE_LIMIT {
            let Some(value) = work.pop() else { return found.unwrap_or(Self::Unknown) };
            match func[value].op {
                Op::PtrAdd | Op::AddrSpaceCast | Op::PerLane => work.push(func.arg(value, 0)),
                Op::Select => work.extend_from_slice(&func.args(value)[1..]),
                Op::Phi if seen.contains(&value) => {}
                Op::Phi if func.args(value).len() < TRACE_LIMIT => {
                    seen.push(value);
                    work.extend_from_slice(func.args(value));
                }
                _ => {
                    let object = Self::of_root(func, globals, value);
                    if found.is_some_and(|earlier| earlier != object) {
                        break;
                    }
                    found = Some(object);
                }
            }
        }
        Self::Unknown
    }

    /// The object behind a pointer that is not derived from another.
    fn of_root(func: &Function, globals: &Globals, root: Value) -> Self {
        let inst = &func[root];
        match inst.op {
            Op::Alloca => Self::Exclusive(root),
            Op::Param if !func.attributes.kernel => Self::Unknown,
            Op::Param if func.params[inst.imm as usize].noalias => Self::Exclusive(root),
            Op::Param => Self::Launch,
            Op::Intrinsic(Intrinsic::KernargPtr | Intrinsic::ImplicitArgPtr | Intrinsic::DispatchPtr) => {
                Self::Launch
            }
            Op::Intrinsic(Intrinsic::ParamPtr | Intrinsic::R600ImplicitArgs) => Self::Launch,
            Op::GlobalAddr => match &globals[GlobalId::from_u32(inst.imm)] {
                // All LDS arrays that the launch sizes start at one address.
                global if global.size == 0 => Self::Launch,
                global if inst.ty.space() != Some(global.space) => Self::Unknown,
                global if global.space == AddrSpace::LOCAL => Self::Exclusive(root),
                _ => Self::Global(root),
            },
            _ => Self::Unknown,
        }
    }

    /// Whether the two may share a byte.
    pub fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Exclusive(_), _) | (_, Self::Exclusive(_)) | (Self::Global(_), Self::Global(_)) => {
                self == other
            }
            _ => true,
        }
    }
}

/// Whether a pointer into one space may reach memory that a pointer into the other does.
pub fn spaces_overlap(first: AddrSpace, second: AddrSpace) -> bool {
    let on_chip = |space| matches!(space, AddrSpace::LOCAL | AddrSpace::PRIVATE);
    let either_is_generic = first == AddrSpace::GENERIC || second == AddrSpace::GENERIC;
    let both_in_device_memory = !on_chip(first) && !on_chip(second);
    first == second || either_is_generic || both_in_device_memory
}

/// Splits `pointer` into a base and a constant count of bytes.
pub fn split_constant(func: &Function, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0_i64;
    for _ in 0..TRACE_LIMIT {
        let (Op::PtrAdd, &[base, step]) = (func[pointer].op, func.args(pointer)) else { break };
        // Small sums cannot wrap around even a 32-bit space.
        let sum = func.as_signed(step).and_then(|step| offset.checked_add(step));
        let Some(sum) = sum.filter(|sum| sum.unsigned_abs() < 1 << 30) else { break };
        pointer = base;
        offset = sum;
    }
    (pointer, offset)
}

/// The bytes that one access touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The memory that holds them.
    pub space: AddrSpace,
    /// The allocation that holds them.
    pub object: Object,
    /// A pointer at a constant distance from them.
    pub base: Value,
    /// That distance.
    pub offset: i64,
    /// How many they are.
    pub size: u32,
}

impl Location {
    /// What `access` touches, if it is a load, a store or an atomic operation on a scalar or vector.
    pub fn of(func: &Function, globals: &Globals, access: Value) -> Option<Self> {
        let ty = match func[access].op {
            Op::Load | Op::AtomicRmw(_) | Op::CmpXchg => func[access].ty,
            Op::Store => func[func.arg(access, 1)].ty,
            _ => return None,
        };
        let pointer = func.arg(access, 0);
        let (base, offset) = split_constant(func, pointer);
        let space = func[pointer].ty.space()?;
        let object = Object::of(func, globals, base);
        if ty.is_aggregate() {
            return None;
        }
        Some(Self { space, object, base, offset, size: ty.bytes() })
    }

    /// Whether one work-item may touch the same byte through both, while their bases keep their values.
    pub fn may_alias(&self, other: &Self) -> bool {
        if self.base == other.base {
            return self.offset < other.end() && other.offset < self.end();
        }
        self.may_share_object(other)
    }

    /// Whether the two may touch the same byte in different work-items, or in different iterations of a loop.
    pub fn may_share_object(&self, other: &Self) -> bool {
        spaces_overlap(self.space, other.space) && self.object.may_overlap(other.object)
    }

    /// The distance from the base to the first byte past these.
    pub fn end(&self) -> i64 {
        self.offset + i64::from(self.size)
    }
}
