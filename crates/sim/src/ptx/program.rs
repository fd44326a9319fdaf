//! A PTX module as the interpreter keeps it: every name is resolved to an index, and every instruction is
//! decoded to an [`Operation`].

use super::mnemonic::Type;
use crate::unwritten::Bits;

/// A module of PTX that has been read.
#[derive(Default)]
pub struct Program {
    pub(super) target: String,
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Function>,
}

/// A state space, which is PTX's term for an address space.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Generic,
    Global,
    /// Constants and a kernel's parameters: global memory that cannot be written.
    Constant,
    Shared,
    /// Also the parameters of calls.
    Local,
}

/// A variable in global, constant or shared memory.
pub(super) struct Variable {
    pub name: String,
    pub space: Space,
    /// In shared memory, 0 means that the launch gives the size.
    pub size: u64,
    pub align: u64,
    /// Its initial contents; zeros follow.
    pub bytes: Vec<u8>,
    pub addresses: Vec<AddressBytes>,
}

/// Some bytes of an address in a variable's initial contents.
pub(super) struct AddressBytes {
    pub offset: u64,
    pub variable: usize,
    pub addend: u64,
    /// Which of the address's bytes.
    pub part: std::ops::Range<usize>,
}

/// A place in a function's frame of local memory, or among a kernel's parameters.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub offset: u32,
    pub size: u32,
}

#[derive(Default)]
pub(super) struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub params: Vec<Slot>,
    pub results: Vec<Slot>,
    /// `.reqntid`
    pub required_threads: Option<[u32; 3]>,
    /// `.maxntid`
    pub max_threads: Option<[u32; 3]>,
    pub frame_size: u32,
    pub frame_align: u32,
    /// For each register, a mask of the bits that it has.
    pub registers: Vec<u64>,
    /// For each register, what it holds at first.
    pub initial_values: Vec<Bits>,
    /// Empty if it is only declared.
    pub instructions: Vec<Instruction>,
    /// For each label, where it leads: one place, or several for `.branchtargets`.
    pub labels: Vec<Vec<usize>>,
    /// The variables that it names.
    pub variables: Vec<usize>,
}

/// A special register, such as `%tid.x`.
#[derive(Clone, Copy)]
pub(super) enum Special {
    ThreadId(usize),
    WorkgroupSize(usize),
    WorkgroupId(usize),
    WorkgroupCount(usize),
    /// Something that follows from the thread's lane.
    OfLane(fn(u32) -> u32),
    DynamicSharedSize,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(usize),
    /// The opposite of a predicate register.
    Not(usize),
    Constant(u64),
    Special(Special),
    /// The address of a variable, in its own space.
    Variable(usize),
    /// The local address of this offset in the function's frame.
    Frame(u32),
    /// The address of this offset in the kernel's parameters.
    Param(u32),
    /// `_`: a result that is dropped.
    Sink,
}

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub space: Space,
    pub base: Operand,
    pub offset: u64,
}

/// What an instruction computes from the bits of its sources. Those that it lacks are zero.
pub(super) type Formula = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

/// How the values of several threads become one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reduction {
    All,
    Any,
    Uniform,
    Ballot,
    Add,
    Xor,
    Min(Type),
    Max(Type),
}

/// What the threads that a mask names do together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Collective {
    Sync,
    Shuffle(Shuffle),
    Reduce(Reduction),
    MatchAny,
}

pub(super) enum Operation {
    Compute(Formula),
    /// A formula whose result is unwritten if any of these bits of its first two sources is.
    Compare(Formula, u64),
    /// Cuts its source into results of this type.
    Unpack(Type),
    Load(Address, Type),
    Store(Address, Type),
    /// The formula takes the old value, the sources, and last whether the address is in global memory.
    Atomic(Address, Type, Formula),
    /// Orders memory, which is always in order here.
    Fence,
    /// To a label, or to the entry of a list of them that its source picks.
    Branch(usize),
    Call {
        callee: usize,
        arguments: Vec<Slot>,
        results: Vec<Slot>,
    },
    Return,
    Exit,
    Trap,
    ActiveMask,
    /// Its last source is the mask.
    Warp(Collective),
    /// Its sources are the barrier's number, the count of threads or 0 for all, and any vote.
    Barrier {
        waits: bool,
        is_aligned: bool,
        reduction: Option<Reduction>,
    },
}

pub(super) struct Instruction {
    /// The predicate after `@`, which must be true for it to run.
    pub guard: Option<Operand>,
    pub operation: Operation,
    pub results: Vec<Operand>,
    pub sources: Vec<Operand>,
    pub line: usize,
    pub text: Box<str>,
}
