//! An R600 kernel: its control-flow program, and the clauses that the program runs.

use super::{Alu, Channel};

/// A kernel whose registers and bundles are all chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// What the driver must set aside for it.
    pub resources: Resources,
    /// The control-flow program. Targets are positions in this list.
    pub code: Vec<Cf>,
}

/// What a kernel's entry in the config section says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// One more than the highest GPR, those reached through AR included.
    pub gprs: u8,
    /// See [`Chip::stack_entries`](super::Chip::stack_entries).
    pub stack_entries: u8,
    /// The size of the kernel's own LDS.
    pub lds_dwords: u32,
}

/// A control-flow instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cf {
    /// Runs bundles.
    Alu(AluClause),
    /// Runs loads. None may take its address from an earlier one of the clause.
    Fetch(Vec<Fetch>),
    /// Changes global memory.
    Rat(Rat),
    /// Changes the active lanes or the place in the program.
    Flow {
        /// How.
        op: FlowOp,
        /// Where it may go.
        target: u32,
        /// How many pushes it undoes, up to 7.
        pops: u8,
    },
    /// Ends the program.
    End,
}

/// Bundles that run without interruption. PV, PS, AR, the predicate and the LDS queue do not outlive it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AluClause {
    /// What it does to the stack.
    pub stack: StackAction,
    /// The constants that it can read.
    pub locks: [Option<Lock>; 2],
    /// The instructions, in which [`Alu::last`] marks the end of each bundle.
    pub insts: Vec<Alu>,
}

/// A window onto a constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lock {
    /// The buffer. The parameters are bank 0.
    pub bank: u8,
    /// The first line of 16 constants.
    pub line: u8,
    /// How many lines: 1 or 2.
    pub lines: u8,
}

/// A load through the vertex fetch unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fetch {
    /// One of the buffers in [`abi`](super::abi).
    pub buffer: u8,
    /// The GPR that holds the byte address.
    pub address: u8,
    /// Its channel.
    pub address_channel: Channel,
    /// What is added to the address.
    pub offset: u16,
    /// What is loaded.
    pub format: FetchFormat,
    /// The GPR that is written.
    pub dst: u8,
    /// For each channel of `dst`, the loaded element that it gets. Without one it keeps its value.
    pub selects: [Option<Channel>; 4],
}

/// A store or atomic operation on global memory, which the hardware calls a random access target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rat {
    /// What it does.
    pub op: RatOp,
    /// The GPR that holds the data.
    pub data: u8,
    /// The GPR whose x is the address, in dwords.
    pub index: u8,
    /// The channels that a dword store writes: 1, 3 or 0xf. Every other operation has 0xf.
    pub mask: u8,
    /// Whether [`FlowOp::WaitAck`] waits for it.
    pub acknowledged: bool,
    /// Whether the program ends here, on a chip that [has the bit](super::Chip::has_end_bit).
    pub ends: bool,
}

/// Declares an enum whose variants each have a number in the encoding and a name in listings.
macro_rules! numbered {
    ($(#[$about:meta])* $name:ident {
        $($(#[$doc:meta])* $variant:ident = $code:literal $mnemonic:literal,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $mnemonic, "`.")] $(#[$doc])* $variant = $code,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            /// The name in listings.
            pub fn mnemonic(self) -> &'static str {
                match self {
                    $($name::$variant => $mnemonic,)*
                }
            }

            pub(super) fn numbered(code: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|&variant| variant as u32 == code)
            }
        }
    };
}

numbered! {
    /// What an ALU clause does to the stack.
    #[derive(Default)]
    StackAction {
        #[default]
        None = 8 "ALU",
        PushBefore = 9 "ALU_PUSH_BEFORE",
        PopAfter = 10 "ALU_POP_AFTER",
        PopTwiceAfter = 11 "ALU_POP2_AFTER",
    }
}

numbered! {
    /// A control-flow instruction without a clause.
    FlowOp {
        Nop = 0 "NOP",
        /// Goes back to the target, the first instruction of the body, until every lane has left the loop.
        LoopEnd = 5 "LOOP_END",
        /// The target follows the `LOOP_END`.
        LoopStart = 6 "LOOP_START_DX10",
        /// The active lanes wait at the target, which is the `LOOP_END`.
        LoopContinue = 8 "LOOP_CONTINUE",
        /// The active lanes leave the loop. The target is the `LOOP_END`.
        LoopBreak = 9 "LOOP_BREAK",
        /// If no lane is active, pops and jumps.
        Jump = 10 "JUMP",
        /// Saves the active lanes. The target is the next instruction.
        Push = 11 "PUSH",
        /// Swaps the active and inactive lanes of the latest push. If none is then active, pops and jumps.
        Else = 13 "ELSE",
        /// Restores the saved lanes, except those that have broken or continued. The target is the next instruction.
        Pop = 14 "POP",
        /// Waits for every acknowledged store. The target is 0.
        WaitAck = 26 "WAIT_ACK",
    }
}

numbered! {
    /// The size of a load. Bytes and shorts are extended with zeros.
    FetchFormat {
        Byte = 0x01 "FETCH_8",
        Short = 0x05 "FETCH_16",
        Dword = 0x0d "FETCH_32",
        TwoDwords = 0x1d "FETCH_64",
        FourDwords = 0x22 "FETCH_128",
    }
}

numbered! {
    /// What a [`Rat`] instruction does. An atomic operation's operand is the data's x.
    RatOp {
        /// Cypress's dword store.
        StoreRaw = 2 "STORE_RAW",
        /// Stores x if the memory equals the chip's [compare channel](super::Chip::compare_channel).
        CmpXchg = 4 "CMPXCHG_INT",
        Add = 7 "ADD",
        Sub = 8 "SUB",
        MinInt = 10 "MIN_INT",
        MinUint = 11 "MIN_UINT",
        MaxInt = 12 "MAX_INT",
        MaxUint = 13 "MAX_UINT",
        And = 14 "AND",
        Or = 15 "OR",
        Xor = 16 "XOR",
        /// `memory & !w | x`, which stores bytes and shorts.
        Mskor = 17 "MSKOR",
        /// Counts up, and wraps to zero after x.
        IncUint = 18 "INC_UINT",
        /// Counts down, and wraps to x after zero.
        DecUint = 19 "DEC_UINT",
        /// Cayman's dword store.
        StoreDword = 20 "STORE_DWORD",
        /// This and the following also write the old value to a return buffer, which the runtime does not bind.
        XchgRtn = 34 "XCHG_RTN",
        CmpXchgRtn = 36 "CMPXCHG_INT_RTN",
        AddRtn = 39 "ADD_RTN",
        SubRtn = 40 "SUB_RTN",
        MinIntRtn = 42 "MIN_INT_RTN",
        MinUintRtn = 43 "MIN_UINT_RTN",
        MaxIntRtn = 44 "MAX_INT_RTN",
        MaxUintRtn = 45 "MAX_UINT_RTN",
        AndRtn = 46 "AND_RTN",
        OrRtn = 47 "OR_RTN",
        XorRtn = 48 "XOR_RTN",
        IncUintRtn = 50 "INC_UINT_RTN",
        DecUintRtn = 51 "DEC_UINT_RTN",
    }
}

impl FetchFormat {
    /// How many bytes it loads.
    pub fn bytes(self) -> usize {
        match self {
            FetchFormat::Byte => 1,
            FetchFormat::Short => 2,
            FetchFormat::Dword => 4,
            FetchFormat::TwoDwords => 8,
            FetchFormat::FourDwords => 16,
        }
    }
}

impl RatOp {
    /// Whether it is either chip's dword store.
    pub fn is_store(self) -> bool {
        matches!(self, RatOp::StoreRaw | RatOp::StoreDword)
    }
}
