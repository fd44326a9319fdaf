//! The lowered form: hardware instructions with physical registers, ready to be finalised and emitted.
//!
//! LLVM's counterpart is a `MachineFunction` after pseudo-instructions are expanded, whose instructions are about
//! to become `MCInst`s.

mod interface;

use std::fmt;

pub use interface::{
    Argument, ArgumentKind, HiddenArgument, InitialRegisters, Inputs, Interface, PointerSpace, Purpose,
    WorkgroupId,
};
use serde::{Deserialize, Serialize};
use wavelift_ir::Loc;
use wavelift_isa::{Encoding, File, Inst, Opcode, Reg, Target, Usage};

/// A kernel or a subroutine whose registers are all chosen.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// What the runtime must know to launch it.
    pub interface: Interface,
    /// Its code, in layout order. The first block is the entry.
    pub blocks: Vec<Block>,
}

/// Instructions that are entered only at the top. Control falls through to the next block unless it jumps.
///
/// Branches come last, until the passes that insert waits and nops have run.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The instructions.
    pub insts: Vec<Instruction>,
}

/// A hardware instruction, with what the passes after allocation still need to know about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The instruction itself.
    pub inst: Inst,
    /// Where it came from.
    pub loc: Loc,
    /// What its operands do not say.
    pub note: Note,
}

/// A fact about an instruction that has no place in its bytes, or whose bytes layout decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Note {
    /// Nothing.
    #[default]
    None,
    /// A memory access that must be complete before the next instruction.
    Volatile,
    /// A scalar load of memory that the kernel never writes. Any other must finish before a store starts.
    Invariant,
    /// A load into LDS that only a later [`Note::AwaitMarks`] waits for.
    Async,
    /// On a `drain`: a mark that stands for all earlier [`Note::Async`] loads.
    AsyncMark,
    /// On a `drain`: the loads of every mark must be complete, but for so many of the latest.
    AwaitMarks(u16),
    /// On a `drain`: only the kinds of instruction in this mask may be moved across it.
    SchedBarrier(u16),
    /// On a `drain`: the end of a group of instructions, which follows the earlier groups with its sync id.
    SchedGroup {
        /// Their kinds.
        mask: u16,
        /// How many there are.
        size: u16,
        /// The pipeline that it belongs to.
        sync_id: u32,
    },
    /// It comes from inline assembly, and so stays as it was written.
    Verbatim,
    /// A branch to the block with this index.
    Target(u32),
    /// The constant source stands for the low half of the distance from the address that the block's latest
    /// `s_getpc_b64` returned to this place.
    RelativeLow(Place),
    /// Likewise, the high half.
    RelativeHigh(Place),
}

/// Something whose address only layout decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// So many bytes into one of the module's [variables](Variable).
    Variable {
        /// Its position in the module's list.
        index: u32,
        /// The distance from its start.
        offset: i32,
    },
    /// The start of the subroutine with this number.
    Subroutine(u32),
}

/// Data in global memory that the module defines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variable {
    /// Its symbol.
    pub name: String,
    /// Whether the runtime can look it up by that name. If not, the name need not be unique.
    pub exported: bool,
    /// Further names by which the runtime can look it up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Whether kernels may write it.
    pub writable: bool,
    /// Its alignment in bytes, a power of two.
    pub align: u32,
    /// Its size in bytes.
    pub size: u64,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The pointers that the loader writes into it, in ascending order and not overlapping.
    pub pointers: Vec<Pointer>,
}

impl Variable {
    /// The names by which the runtime can look it up.
    pub fn symbols(&self) -> impl Iterator<Item = &String> {
        self.exported.then_some(&self.name).into_iter().chain(&self.aliases)
    }
}

/// What a code object holds beside its kernels.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// The variables in global memory.
    pub variables: Vec<Variable>,
    /// The formats by which the runtime prints what buffered `printf` calls leave.
    pub printf_formats: Vec<String>,
}

/// Eight bytes of a [`Variable`] that hold the address of another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pointer {
    /// Where they lie within their variable.
    pub at: u64,
    /// The position in the module's list of the variable pointed into.
    pub variable: u32,
    /// The distance from the start of that variable.
    pub offset: i64,
}

impl Instruction {
    /// `inst` with no note.
    pub fn new(inst: Inst, loc: Loc) -> Self {
        Instruction { inst, loc, note: Note::None }
    }

    /// A branch to the block with index `block`.
    pub fn branch(opcode: Opcode, block: u32, loc: Loc, target: Target) -> Self {
        Instruction { inst: Inst::new(opcode, &[], &[], target), loc, note: Note::Target(block) }
    }

    /// The block that it may jump to.
    pub fn target(&self) -> Option<usize> {
        match self.note {
            Note::Target(block) => Some(block as usize),
            _ => None,
        }
    }

    /// Whether control never reaches the instruction after it.
    pub fn ends_flow(&self) -> bool {
        matches!(self.inst.opcode, Opcode::SBranch | Opcode::SEndpgm | Opcode::SSetpcB64)
    }
}

impl Block {
    /// Whether control can run off the end of this block into the next.
    pub fn falls_through(&self) -> bool {
        !self.insts.last().is_some_and(Instruction::ends_flow)
    }
}

impl Kernel {
    /// The blocks that control can pass to from the one with index `block`. One may come up twice.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        let falls = self.blocks[block].falls_through() && block + 1 < self.blocks.len();
        self.blocks[block].insts.iter().rev().map_while(Instruction::target).chain(falls.then_some(block + 1))
    }

    /// Every instruction, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// The registers that the code names or the hardware fills, with the other resources that limit occupancy.
    pub fn usage(&self, target: Target) -> Usage {
        let initial = self.interface.inputs.registers(target);
        // For each register file, one more than the highest register.
        let mut ends =
            if self.interface.subroutine.is_some() { [0; 3] } else { [initial.sgprs, initial.vgprs, 0] };
        let mut count = |reg: Reg| {
            let end = &mut ends[reg.file as usize];
            if reg.end() > *end && (reg.file != File::Scalar || u32::from(reg.index) < target.sgprs) {
                *end = reg.end();
            }
        };
        for block in &self.blocks {
            for Instruction { inst, .. } in &block.insts {
                inst.written().for_each(&mut count);
                inst.read().for_each(&mut count);
            }
        }
        let [sgprs, vgprs, agprs] = ends.map(u32::from);
        let lds_bytes = self.interface.total_lds_bytes();
        Usage { sgprs, vgprs, agprs, lds_bytes, workgroup_size: self.interface.max_workgroup_size }
    }

    /// A listing for people, with blocks and variables by number.
    pub fn display(&self, target: Target) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "kernel {}", self.interface.name)?;
            for (index, block) in self.blocks.iter().enumerate() {
                writeln!(f, "b{index}:")?;
                for Instruction { inst, note, .. } in &block.insts {
                    f.write_str(if inst.encoding == Encoding::DualY { "    :: " } else { "    " })?;
                    let text = inst.display(target);
                    match note {
                        Note::None => writeln!(f, "{text}"),
                        Note::Target(block) => {
                            writeln!(f, "{}", text.with_symbol(&format_args!("b{block}")))
                        }
                        _ => writeln!(f, "{text} ; {note:?}"),
                    }?;
                }
            }
            Ok(())
        })
    }
}
