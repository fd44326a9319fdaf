//! The hazard of replayed memory instructions, which LLVM calls a soft clause hazard.
//!
//! With xnack, a page fault restarts a whole run of consecutive scalar loads, or of vector memory instructions. So none
//! of them may overwrite what another reads. Any other instruction, such as a nop, ends the run.

use cranelift_bitset::ScalarBitSet;
use wavelift_isa::{Flags, Inst, Reg, Unit};

use super::join::unite;

/// A set of registers by their slots, 64 to an element.
type Registers = [ScalarBitSet<u64>; Reg::SLOTS / 64];

/// The run that the latest instructions form. After a join of paths it may be of both kinds.
#[derive(Default)]
pub(super) struct Run {
    is_scalar: bool,
    is_vector: bool,
    has_load: bool,
    read: Registers,
    written: Registers,
}

fn add(registers: &mut Registers, more: impl Iterator<Item = Reg>) {
    for slot in more.flat_map(Reg::slots) {
        registers[slot / 64].insert((slot % 64) as u8);
    }
}

impl Run {
    /// A run that is of neither kind is empty.
    pub fn is_empty(&self) -> bool {
        !self.is_scalar && !self.is_vector
    }

    fn is_continued_by(&self, inst: &Inst) -> bool {
        let info = inst.opcode.info();
        self.is_scalar && info.unit == Unit::Smem || self.is_vector && info.is_vmem()
    }

    /// Whether the run would not be safe to replay with `inst` in it.
    pub fn must_end_before(&self, inst: &Inst) -> bool {
        if !self.is_continued_by(inst) {
            return false;
        }
        if self.has_load && inst.opcode.info().is(Flags::STORE) {
            return true;
        }
        let mut read = self.read;
        let mut written = self.written;
        add(&mut read, inst.read());
        add(&mut written, inst.written());
        read.iter().zip(written).any(|(read, written)| read.0 & written.0 != 0)
    }

    pub fn issue(&mut self, inst: &Inst) {
        let info = inst.opcode.info();
        if !self.is_empty() && !self.is_continued_by(inst) {
            *self = Run::default();
        }
        self.is_scalar = info.unit == Unit::Smem;
        self.is_vector = info.is_vmem();
        if !self.is_empty() {
            self.has_load |= info.is(Flags::LOAD);
            add(&mut self.read, inst.read());
            add(&mut self.written, inst.written());
        }
    }

    pub fn join(&mut self, other: &Run) -> bool {
        if other.is_empty() {
            return false;
        }
        let mut grew = false;
        for word in 0..self.read.len() {
            grew |= unite(&mut self.read[word].0, other.read[word].0);
            grew |= unite(&mut self.written[word].0, other.written[word].0);
        }
        grew | unite(&mut self.is_scalar, other.is_scalar)
            | unite(&mut self.is_vector, other.is_vector)
            | unite(&mut self.has_load, other.has_load)
    }
}
