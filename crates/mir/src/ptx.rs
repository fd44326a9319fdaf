//! A kernel or a subroutine as a list of PTX instructions.
//!
//! `ptxas` allocates and schedules, so nothing here needs to know what an instruction does. Its
//! mnemonic is text that nothing searches, and only its operands have structure.

use std::ops::Range;

use wavelift_ir::{AddrSpace, Attributes, FuncId, GlobalId, Loc, Type};
use wavelift_isa::ptx::Version;

/// What a register holds. Only instructions have types, so a bit cast costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Pred,
    B16,
    B32,
    B64,
    /// Only inline assembly has such registers.
    B128,
}

/// A virtual register: an index into [`Kernel::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

/// Something in memory that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A variable of the module.
    Global(GlobalId),
    /// An index into [`Kernel::params`].
    Param(u32),
    /// An index into [`Kernel::slots`].
    Slot(u32),
    /// Where a subroutine leaves its result.
    Return,
    /// A subroutine, or a function of the driver.
    Function(FuncId),
    /// The parameter of this number in the call that is being made. Its result follows its arguments.
    CallParam(u8),
}

/// An operand, or a mark that says how to write the next ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// An integer, or the bits of anything.
    Int(i64),
    /// The bits of a `float`.
    F32(u32),
    /// The bits of a `double`.
    F64(u64),
    /// A special register, by its name.
    Special(&'static str),
    /// The address of a symbol, in its own state space.
    Symbol(Symbol),
    /// The label of this number.
    Label(u32),
    /// The next operand is an address, to which so many bytes are added: `[%r1+8]`.
    At(i32),
    /// So many operands after this make a vector: `{%r1, %r2}`.
    Vector(u8),
    /// So many operands after this make a list: `($arg0, $arg1)`.
    List(u8),
}

/// What stands in front of a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// Nothing.
    None,
    /// The instruction runs only if this predicate has this value.
    Guard(Reg, bool),
    /// The load that suits this constant variable, whose state space depends on all kernels.
    LoadFrom(GlobalId),
    /// In place of a mnemonic stands this piece of the module's inline assembly, with an operand for each `$n`.
    Assembly(u32),
    /// There is no instruction; a scope opens here, for the parameters of a call.
    OpenScope,
    /// There is no instruction; that scope closes.
    CloseScope,
    /// There is no instruction; the [`Symbol::CallParam`] of this number is declared, to pass this type.
    CallParam(u8, Type),
    /// There is no instruction; the label of this number stands here.
    Label(u32),
}

/// One line of a kernel's body.
#[derive(Clone, Debug)]
pub struct Inst {
    /// What comes first.
    pub prefix: Prefix,
    /// Its part of [`Kernel::mnemonics`].
    pub mnemonic: Range<u32>,
    /// Its part of [`Kernel::operands`].
    pub operands: Range<u32>,
    /// How many of those, from the first, it writes.
    pub results: u16,
    /// Whether it must stay even if no later instruction reads its results.
    pub has_effect: bool,
    /// Where it came from.
    pub loc: Loc,
}

/// The size and alignment of a parameter or a stack slot.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
}

impl Extent {
    /// How a call passes a `ty`: a scalar as itself, and a tuple as its words.
    pub fn of_passed(ty: Type) -> Self {
        Self { size: ty.bytes().into(), align: ty.element().bytes().into() }
    }
}

/// A kernel's parameter.
#[derive(Clone, Copy, Debug)]
pub enum Param {
    /// A 64-bit pointer into this space, whose value is a multiple of this.
    Pointer(AddrSpace, u64),
    /// Anything else.
    Bytes(Extent),
}

/// A kernel after selection, or a subroutine if its attributes say so.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Its name in the IR.
    pub name: String,
    /// Where it is defined.
    pub loc: Loc,
    /// Its launch bounds are among these.
    pub attributes: Attributes,
    /// The lowest version that has all that it uses.
    pub version: Version,
    /// Its parameters.
    pub params: Vec<Param>,
    /// The result of a subroutine that has one.
    pub result: Option<Extent>,
    /// The functions that it calls, once for each call.
    pub callees: Vec<FuncId>,
    /// Its variables in local memory.
    pub slots: Vec<Extent>,
    /// The module's variables that it names, and for each whether it does more than load from it.
    pub globals: Vec<(GlobalId, bool)>,
    /// The bytes of its variables in shared memory.
    pub shared_bytes: u64,
    /// The bytes of its variables in local memory.
    pub stack_bytes: u64,
    /// The class of each register.
    pub registers: Vec<Class>,
    /// Its body.
    pub insts: Vec<Inst>,
    /// The mnemonics of all instructions, end to end.
    pub mnemonics: String,
    /// The operands of all instructions, end to end.
    pub operands: Vec<Operand>,
}

impl Kernel {
    /// The mnemonic of `inst`.
    pub fn mnemonic_of(&self, inst: &Inst) -> &str {
        &self.mnemonics[inst.mnemonic.start as usize..inst.mnemonic.end as usize]
    }

    /// The operands of `inst`, results first.
    pub fn operands_of(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operands.start as usize..inst.operands.end as usize]
    }
}
