//! A PTX module as the interpreter keeps it: every name is resolved to an index, and every instruction is
//! decoded to an [`Operation`].

use super::fragment::Transfer;
use super::mma::Product;
use super::mnemonic::Type;
use super::special::Special;
use super::wmma;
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

/// What a name at the top level of a module stands for, by its index.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Variable(usize),
    Function(usize),
}

/// Some bytes of an address in a variable's initial contents.
pub(super) struct AddressBytes {
    pub offset: u64,
    pub target: Symbol,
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

/// The carry flag, which every function has as its first register.
pub(super) const CARRY: Operand = Operand::Register(0);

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

/// The same, for an instruction that gives a carry beside its result.
pub(super) type CarryFormula = Box<dyn Fn([u64; 4]) -> [u64; 2] + Send + Sync>;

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
    MatchAll,
    /// Picks one thread.
    Elect,
}

pub(super) enum Operation {
    Compute(Formula),
    /// A formula whose results are unwritten if any of these bits of its first two sources is. Each bit that it
    /// gives goes to one predicate.
    Compare(Formula, u64),
    Carry(CarryFormula),
    /// Copies each source to its result.
    CopyVector,
    /// Cuts its source into results of this type.
    Unpack(Type),
    Load(Address, Type),
    Store(Address, Type),
    /// Updates so many elements. The formula takes an old value, its sources, and last whether the address is in
    /// global memory.
    Atomic(Address, Type, usize, Formula),
    /// Starts to copy so many bytes. Its source says how many of them are read; the others become zeros.
    AsyncCopy {
        to: Address,
        from: Address,
        bytes: u32,
    },
    /// Makes a group of the copies that have none.
    CommitCopies,
    /// Waits until at most so many groups are left. `None` waits for all copies, also those without a group.
    WaitForCopies(Option<usize>),
    /// Completes the thread's copies, and then updates an `mbarrier`.
    ArriveAfterCopies(Address, Formula),
    /// Gives what the formula makes of an `mbarrier` and of its source.
    TestPhase(Address, Formula),
    /// Changes nothing here: a fence, since memory is always in order, or a hint.
    Nothing,
    /// Grows the stack by as many bytes as its source says, at this alignment.
    Alloca(u64),
    StackSave,
    StackRestore,
    /// To a label, or to the entry of a list of them that its source picks.
    Branch(usize),
    /// Its source is the address of the function.
    Call {
        arguments: Vec<Slot>,
        results: Vec<Slot>,
    },
    Return,
    Exit,
    Trap,
    ActiveMask,
    /// Its last source is the mask.
    Warp(Collective),
    /// `mma` or `wmma.mma`.
    Multiply(Box<Product>),
    /// `ldmatrix`, `stmatrix` or `movmatrix`.
    Transfer(Transfer),
    OpaqueAccess(Box<wmma::Access>),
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

impl Instruction {
    /// How a report names it.
    pub fn describe(&self) -> String {
        format!("line {}: {}", self.line, self.text)
    }
}
