//! AMD's compute GPUs as data: what each processor has, and what its instructions look like. In LLVM this is the
//! AMDGPU target's TableGen files and its MC layer.
//!
//! A [`Target`] is a [`Processor`] with its modes chosen. An [`Inst`] is an [`Opcode`] with its operands, and means
//! the same on every generation. Four translations know how each generation spells it:
//!
//! | | To an [`Inst`] | From an [`Inst`] |
//! |---|---|---|
//! | Machine code | [`decode()`] | [`encode()`] |
//! | Assembly text | [`Assembler`] | [`Inst::display`] |
//!
//! Each module uses only those before it in this list: `processor`, `register`, `target`, `operand`, `opcode`, `inst`,
//! `image`, `wait`, `layout`, `syntax`, then `check` and the four translations.
//!
//! The older VLIW chips share none of that, and have their own module: [`r600`]. So do NVIDIA's: [`ptx`].

mod assemble;
mod check;
mod decode;
mod encode;
mod field;
mod image;
mod inst;
mod layout;
mod occupancy;
mod opcode;
mod operand;
mod print;
mod processor;
pub mod ptx;
pub mod r600;
mod register;
mod syntax;
mod target;
mod wait;

pub use assemble::{Assembler, AssemblyError, Parsed, Statement};
pub use check::{Illegal, check_operands, check_pair, check_ports, check_request, with_safe_op_sel};
pub use decode::{DecodeError, Decoded, decode};
pub use encode::{Encoded, encode, encode_pair};
pub use image::{Dimension, ImageControl};
pub use inst::{Cache, Dpp, Encoding, Inst, Modifiers, Sdwa, Select, Unused};
pub use occupancy::Usage;
pub use opcode::{Flags, Format, Info, Opcode, ShortForm, Unit};
pub use operand::{Operand, OperandType, is_inline, is_literal};
pub use print::Assembly;
pub use processor::{Features, Generation, Hazards, InstructionSet, MatrixCore, PROCESSORS, Processor};
pub use register::{File, Reg};
pub use target::{Setting, Target, TargetError};
pub use wait::{Counter, Counters, Dependences, Wait};
