//! The inverse of the opcode table: from a format and a number to the opcode. It is built at compile time.

use super::{Format, Opcode, VARIANT};
use crate::processor::InstructionSet;
use crate::target::Target;

/// How many numbers a format has, variants included. `Valu` has twice as many, and so takes up two rows.
const ROW: usize = 2 * VARIANT as usize;

/// The opcodes of each instruction set, by format and number.
static OPCODES: [[Option<Opcode>; ROW * (Format::Pseudo as usize + 2)]; InstructionSet::COUNT] = {
    let mut table = [[None; _]; _];
    let mut at = 0;
    while at < Opcode::ALL.len() * InstructionSet::COUNT {
        let opcode = Opcode::ALL[at / InstructionSet::COUNT];
        let set = at % InstructionSet::COUNT;
        if let Some(number) = opcode.info().number(InstructionSet::ALL[set]) {
            let slot = &mut table[set][position(opcode.info().format, number)];
            assert!(slot.is_none(), "two opcodes share a number");
            *slot = Some(opcode);
        }
        at += 1;
    }
    table
};

/// Where an opcode lies in its instruction set's part of [`OPCODES`].
const fn position(format: Format, number: u16) -> usize {
    let row = if format as usize > Format::Valu as usize { format as usize + 1 } else { format as usize };
    ROW * row + number as usize
}

impl Opcode {
    /// The opcode that has this number within `format`.
    pub(crate) fn with_number(format: Format, number: u16, target: Target) -> Option<Opcode> {
        OPCODES[target.instruction_set as usize][position(format, number)]
    }

    /// For a load, the one that differs from it in the `lds` bit alone.
    pub(crate) fn with_other_lds_bit(self, target: Target) -> Option<Opcode> {
        let info = self.info();
        let number = info.number(target.instruction_set).filter(|_| info.is_vmem())?;
        Opcode::with_number(info.format, number ^ VARIANT, target)
    }
}
