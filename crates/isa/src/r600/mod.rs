//! The R600 family's last two designs as data: Evergreen's `cypress` (VLIW5) and `cayman` (VLIW4).
//!
//! A [`Kernel`] is a list of control-flow instructions ([`Cf`]). Some of them own a *clause*: a run of fetches, or
//! of ALU instructions in *bundles* that issue together. [`encode`] lays the clauses out and packs the literals,
//! [`decode`] undoes that, and [`Kernel::listing`] shows the result.
//!
//! These types can say whatever the bits can, legal or not. Keeping the rules of a bundle is the packetizer's job,
//! and checking them is the simulator's.

mod alu;
mod channel;
mod chip;
mod decode;
mod encode;
mod layout;
mod opcode;
mod print;
mod program;

pub use alu::{
    Alu, Gpr, Inline, Predicate, Slot, Source, TRANS_CYCLES, VECTOR_CYCLES, Value, bundles, literals, slots,
};
pub use channel::Channel;
pub use chip::{CAYMAN, CHIPS, CYPRESS, Chip, abi, limits};
pub use decode::{DecodeError, decode};
pub use encode::{EncodeError, Encoded, Reference, encode};
pub use opcode::{AluFormat, AluInfo, AluOp, Slots};
pub use program::{
    AluClause, Cf, Fetch, FetchFormat, FlowOp, Kernel, Lock, Rat, RatOp, Resources, StackAction,
};
