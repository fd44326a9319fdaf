//! AMD's compute GPUs as data: what each processor has, and what its instructions look like.
//!
//! A [`Target`] is a [`Processor`] with its modes chosen. An [`Inst`] is an [`Opcode`] with its operands. It
//! means the same on every generation; only encoding, decoding and printing know how each one spells it.
//!
//! The older VLIW chips share none of that, and have their own module: [`r600`]. So do NVIDIA's: [`ptx`].

mod check;
mod decode;
mod encode;
mod inst;
mod layout;
mod occupancy;
mod opcode;
mod operand;
mod print;
mod processor;
pub mod ptx;
pub mod r600;
mod target;
mod wait;

pub use check::{Illegal, check_operands, check_pair, check_ports, with_safe_op_sel};
pub use decode::{DecodeError, Decoded, decode};
pub use encode::{Encoded, encode, encode_pair};
pub use inst::{Cache, Dpp, Encoding, Inst, Modifiers, Sdwa, Select, Unused};
pub use occupancy::Usage;
pub use opcode::{Flags, Format, Info, Opcode, ShortForm, Unit};
pub use operand::{File, Operand, OperandType, Reg, is_inline, is_literal};
pub use print::Assembly;
pub use processor::{Features, Generation, Hazards, InstructionSet, MatrixCore, PROCESSORS, Processor};
pub use target::{Setting, Target, TargetError};
pub use wait::{Counter, Counters, Dependences, Wait};
