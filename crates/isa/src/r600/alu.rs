//! R600's ALU instructions, their operands, and how a run of them falls into bundles and slots.
//!
//! This is a VLIW machine: the instructions of a *bundle* (an "instruction group" in AMD's manuals) issue together, one
//! in each *slot*. The next bundle can read their results straight from the slots, as PV and PS.

use super::channel::Channel;
use super::chip::Chip;
use super::opcode::{AluFormat, AluOp, Slots};

/// A place in a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// The slot that writes this channel.
    Vector(Channel),
    /// Slot t, which writes any channel.
    Trans,
}

impl Slot {
    /// Its position, from 0 for x to 4 for t.
    pub fn index(self) -> usize {
        match self {
            Slot::Vector(channel) => channel as usize,
            Slot::Trans => 4,
        }
    }
}

/// A *bank swizzle* spreads the reads of a bundle over three cycles. For each one, the cycles in which a vector slot reads its three sources.
pub const VECTOR_CYCLES: [[u8; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
/// Likewise for slot t, which has fewer.
pub const TRANS_CYCLES: [[u8; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// One channel of a general-purpose register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gpr {
    /// The register's number.
    pub index: u8,
    /// The channel.
    pub channel: Channel,
    /// Whether each lane adds its address register, AR, to the number.
    pub relative: bool,
}

impl Gpr {
    /// A register that is not relative.
    pub const fn new(index: u8, channel: Channel) -> Self {
        Gpr { index, channel, relative: false }
    }
}

/// A constant that needs no literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inline {
    /// 0 and 0.0.
    Zero,
    /// 1.0.
    One,
    /// The integer 1.
    IntOne,
    /// The integer -1.
    IntMinusOne,
    /// 0.5.
    Half,
}

impl Inline {
    /// All of them, in the order of their numbers.
    pub const ALL: [Inline; 5] =
        [Inline::Zero, Inline::One, Inline::IntOne, Inline::IntMinusOne, Inline::Half];

    /// The value.
    pub const fn bits(self) -> u32 {
        match self {
            Inline::Zero => 0,
            Inline::One => 1f32.to_bits(),
            Inline::IntOne => 1,
            Inline::IntMinusOne => u32::MAX,
            Inline::Half => 0.5f32.to_bits(),
        }
    }
}

/// Where a source comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A register.
    Gpr(Gpr),
    /// A constant in the constant cache, through one of the clause's [locks](super::Lock).
    Kcache {
        /// Which lock: 0 or 1.
        window: u8,
        /// The constant, counted from the start of the lock's first line.
        index: u8,
        /// Its channel.
        channel: Channel,
    },
    /// A built-in constant.
    Inline(Inline),
    /// A literal. Encoding gives each different one of a bundle a place after it.
    Literal(u32),
    /// A literal that linking fills in: the offset in `.text` of some constant data.
    Address {
        /// The variable's position in the module's list.
        variable: u16,
        /// The distance from its start.
        offset: i32,
    },
    /// What this vector slot of the previous bundle computed.
    Pv(Channel),
    /// What slot t of the previous bundle computed.
    Ps,
    /// The oldest result on the LDS queue, which reading removes.
    Pop,
}

impl Value {
    /// `bits` as an inline constant, or failing that as a literal.
    pub fn constant(bits: u32) -> Value {
        Inline::ALL
            .into_iter()
            .find(|inline| inline.bits() == bits)
            .map_or(Value::Literal(bits), Value::Inline)
    }

    /// Whether it takes one of the bundle's literals.
    pub fn is_literal(self) -> bool {
        matches!(self, Value::Literal(_) | Value::Address { .. })
    }

    /// Whether it is a kcache constant, a literal or an inline constant.
    pub fn is_constant(self) -> bool {
        self.is_literal() || matches!(self, Value::Kcache { .. } | Value::Inline(_))
    }
}

/// A value with its modifiers, which act on the sign bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The value.
    pub value: Value,
    /// Whether the sign is cleared.
    pub abs: bool,
    /// Whether it is then flipped.
    pub neg: bool,
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Source { value, abs: false, neg: false }
    }
}

/// Which of the active lanes run an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Predicate {
    /// All.
    #[default]
    Always,
    /// Those whose predicate is false.
    IfFalse,
    /// Those whose predicate is true.
    IfTrue,
}

/// One ALU instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alu {
    /// What it does.
    pub op: AluOp,
    /// The sources. Those beyond the operation's number are ignored.
    pub sources: [Source; 3],
    /// The destination. Its channel decides the slot, even if nothing is written.
    pub dst: Gpr,
    /// Whether the result goes to `dst`, besides PV or PS. The format decides this unless it is [`AluFormat::Op2`].
    pub write: bool,
    /// A row of [`VECTOR_CYCLES`] or [`TRANS_CYCLES`].
    pub swizzle: u8,
    /// Which lanes run it.
    pub predicate: Predicate,
    /// Whether a `PRED_SET` turns off, from the end of the clause, the lanes in which its test fails.
    pub update_exec: bool,
    /// Whether a `PRED_SET` sets the predicate, for the rest of the clause.
    pub update_predicate: bool,
    /// Whether a float result is brought within 0.0 and 1.0.
    pub clamp: bool,
    /// How many dwords after the first `LDS_WRITE_REL` stores its second value, up to 63.
    pub lds_offset: u8,
    /// Whether it ends its bundle.
    pub last: bool,
}

impl Alu {
    /// An instruction that is not the last of its bundle. It writes `dst` if the operation has a result.
    pub fn new(op: AluOp, dst: Gpr, sources: &[Source]) -> Self {
        Alu {
            op,
            sources: std::array::from_fn(|n| *sources.get(n).unwrap_or(&Value::Inline(Inline::Zero).into())),
            dst,
            write: op.has_result(),
            swizzle: 0,
            predicate: Predicate::Always,
            update_exec: false,
            update_predicate: false,
            clamp: false,
            lds_offset: 0,
            last: false,
        }
    }

    /// The sources that the operation reads.
    pub fn reads(&self) -> &[Source] {
        &self.sources[..self.op.info().sources]
    }

    /// The register that it writes, if any.
    pub fn written(&self) -> Option<Gpr> {
        match self.op.info().format {
            AluFormat::Op2 => self.write.then_some(self.dst),
            AluFormat::Op3 => Some(self.dst),
            AluFormat::Lds => None,
        }
    }
}

/// The bundles of a clause's instructions.
pub fn bundles(insts: &[Alu]) -> impl Iterator<Item = &[Alu]> {
    insts.split_inclusive(|inst| inst.last)
}

/// The different literals of a bundle, in the order in which they follow it.
pub fn literals(bundle: &[Alu]) -> impl Iterator<Item = Value> {
    let all =
        || bundle.iter().flat_map(Alu::reads).map(|source| source.value).filter(|value| value.is_literal());
    let is_first_use = move |&(n, value): &(usize, Value)| !all().take(n).any(|other| other == value);
    all().enumerate().filter(is_first_use).map(|(_, value)| value)
}

/// The slot that the hardware gives each instruction of a bundle, legal or not. Slots are not encoded: an instruction
/// takes that of its destination's channel, or t if it must or finds its own taken.
pub fn slots<'a>(bundle: &'a [Alu], chip: &'a Chip) -> impl Iterator<Item = Slot> + 'a {
    bundle.iter().scan([false; 4], |taken, inst| {
        let is_taken = &mut taken[inst.dst.channel as usize];
        if chip.has_trans && (*is_taken || inst.op.slots(chip) == Slots::Trans) {
            return Some(Slot::Trans);
        }
        *is_taken = true;
        Some(Slot::Vector(inst.dst.channel))
    })
}
