//! With xnack, a page fault restarts a whole run of scalar loads, or of vector memory instructions. None of
//! them may have spoilt what another reads.

use wavelift_isa::{Flags, Inst, Reg, Unit};

use super::unite;

/// A bit for each register.
type Registers = [u64; Reg::SLOTS / 64];

/// The run that the latest instructions form. After a join of paths it may be of both kinds.
#[derive(Default)]
pub(super) struct Run {
    is_scalar: bool,
    is_vector: bool,
    has_load: bool,
    read: Registers,
    written: Registers,
}

fn with(mut registers: Registers, more: impl Iterator<Item = Reg>) -> Registers {
    more.flat_map(Reg::slots).for_each(|slot| registers[slot / 64] |= 1 << (slot % 64));
    registers
}

impl Run {
    fn is_continued_by(&self, inst: &Inst) -> bool {
        let info = inst.opcode.info();
        self.is_scalar && info.unit == Unit::Smem || self.is_vector && info.is_vmem()
    }

    pub fn must_end_before(&self, inst: &Inst) -> bool {
        self.is_continued_by(inst) && {
            let read = with(self.read, inst.read());
            let written = with(self.written, inst.written());
            self.has_load && inst.opcode.info().is(Flags::STORE)
                || read.iter().zip(written).any(|(r, w)| r & w != 0)
        }
    }

    pub fn issue(&mut self, inst: &Inst) {
        let info = inst.opcode.info();
        if (self.is_scalar || self.is_vector) && !self.is_continued_by(inst) {
            *self = Run::default();
        }
        self.is_scalar = info.unit == Unit::Smem;
        self.is_vector = info.is_vmem();
        if self.is_scalar || self.is_vector {
            self.has_load |= info.is(Flags::LOAD);
            self.read = with(self.read, inst.read());
            self.written = with(self.written, inst.written());
        }
    }

    pub fn join(&mut self, other: &Run) -> bool {
        let registers =
            self.read.iter_mut().zip(other.read).chain(self.written.iter_mut().zip(other.written));
        registers.fold(false, |grew, (bits, more)| grew | unite(bits, more))
            | unite(&mut self.is_scalar, other.is_scalar)
            | unite(&mut self.is_vector, other.is_vector)
            | unite(&mut self.has_load, other.has_load)
    }
}
