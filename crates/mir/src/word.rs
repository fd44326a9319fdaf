//! Virtual registers, and the words that operands are made of.
//!
//! Every virtual register is one 32-bit word. A wider operand is a *tuple* of them, and it is the
//! allocator's job to give its words consecutive registers. So there are no subregisters, and nothing like LLVM's
//! `REG_SEQUENCE` to build a tuple, and liveness and pressure are exact to the word.

use std::ops::Range;

use cranelift_entity::entity_impl;
use wavelift_isa::{File, Target};

/// Names a virtual register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// A register file that values are allocated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// One word for the whole wave.
    Scalar,
    /// One word for each lane.
    Vector,
    /// One word for each lane, which little but a matrix instruction can reach: an AGPR.
    Accumulator,
}

impl Bank {
    /// Every bank.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Vector, Self::Accumulator];

    /// What the names of its registers start with.
    pub fn letter(self) -> char {
        ['s', 'v', 'a'][self as usize]
    }

    /// The hardware's name for it.
    pub fn file(self) -> File {
        match self {
            Self::Scalar => File::Scalar,
            Self::Vector => File::Vector,
            Self::Accumulator => File::Accumulator,
        }
    }

    /// What the first register of a tuple of `width` words must be a multiple of.
    pub fn alignment(self, width: usize, target: Target) -> usize {
        target.alignment(self.file(), width as u8).into()
    }

    /// The set of one bank, or of all.
    #[inline]
    pub fn set_of(only: Option<Self>) -> Banks {
        Banks(only.map_or(0b111, |bank| 1 << bank as u8))
    }
}

/// A set of banks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Banks(u8);

impl Banks {
    /// Whether it holds `bank`.
    #[inline]
    pub fn has(self, bank: Bank) -> bool {
        self.0 >> bank as u8 & 1 != 0
    }

    /// Whether the two have a bank in common.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn with_bank(self, bank: Bank) -> Self {
        Self(self.0 | 1 << bank as u8)
    }

    pub(crate) fn with(self, word: Word) -> Self {
        Self(self.0 | word.reg().map_or(0, |reg| 1 << reg.bank as u8))
    }
}

/// One mention of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    /// Which one.
    pub id: VReg,
    /// Its register file.
    pub bank: Bank,
    /// Whether it is dead after this instruction: LLVM's `killed` and `dead` flags. [`Liveness`](crate::Liveness)
    /// sets this.
    pub dies: bool,
    /// The register that holds it here. The allocator sets this.
    pub at: u8,
}

impl Reg {
    /// The number under which VCC is allocated, like any other scalar register.
    pub const VCC: u8 = 106;
    /// The numbers of both halves of VCC.
    pub const VCC_PAIR: Range<usize> = Self::VCC as usize..Self::VCC as usize + 2;
}

/// A 32-bit part of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// A virtual register.
    Reg(Reg),
    /// These bits.
    Const(u32),
    /// A physical register that is never allocated, such as EXEC. It stands for its whole operand.
    Fixed(wavelift_isa::Reg),
    /// Any bits; only as a phi's input.
    Undef,
}

impl Word {
    /// The virtual register, if it is one.
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// The virtual register, if it is one of `bank`.
    #[inline]
    pub fn in_bank(self, bank: Bank) -> Option<Reg> {
        self.reg().filter(|reg| reg.bank == bank)
    }

    /// The virtual register, if it is in one of `banks`.
    #[inline]
    pub fn among(self, banks: Banks) -> Option<Reg> {
        self.reg().filter(|reg| banks.has(reg.bank))
    }

    /// The same, to change.
    #[inline]
    pub fn among_mut(&mut self, banks: Banks) -> Option<&mut Reg> {
        match self {
            Self::Reg(reg) if banks.has(reg.bank) => Some(reg),
            _ => None,
        }
    }

    /// Whether it is a register with a word for each lane.
    #[inline]
    pub fn is_vector(self) -> bool {
        self.reg().is_some_and(|reg| reg.bank != Bank::Scalar)
    }
}
