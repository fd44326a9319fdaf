//! Announces ALU dependences with `s_delay_alu`, from gfx11 on. This is LLVM's `AMDGPUInsertDelayAlu`.
//!
//! An instruction whose operand is not ready stalls the ALU for every wave. Told beforehand, the sequencer
//! runs another wave meanwhile. It is a hint: the code means the same without it, so the pass follows only
//! the order of layout. One `s_delay_alu` names two dependences, of one instruction or of two near ones.

use wavelift_isa::{Dependences, Encoding, Inst, InstructionSet, Opcode, Reg, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel};

use crate::insert::insert;
use crate::table::GrowingTable;

/// A pipeline whose results can be waited for.
struct Pipeline {
    /// Cycles from issue to result.
    latency: u32,
    /// The hint's number for the latest instruction, or for one cycle; the others follow.
    first_number: u16,
    /// How many numbers there are.
    reach: u32,
}

const VECTOR: usize = 0;
const TRANS: usize = 1;
const SCALAR: usize = 2;

const PIPELINES: [Pipeline; 3] = [
    Pipeline { latency: 5, first_number: 1, reach: 4 },
    Pipeline { latency: 10, first_number: 5, reach: 3 },
    Pipeline { latency: 2, first_number: 9, reach: 3 },
];

/// Whether `target` has `s_delay_alu`, and the latencies of [`PIPELINES`].
fn has_these_pipelines(target: Target) -> bool {
    use InstructionSet::*;
    match target.instruction_set {
        Gfx900 | Gfx906 | Gfx908 | Gfx90a | Gfx94x | Gfx942 | Gfx950 | Gfx1010 | Gfx1011 | Gfx1030 => false,
        Gfx1100 | Gfx1150 | Gfx1200 => true,
    }
}

/// Where a hint's fields start: how many instructions later its second dependence applies, and that one.
const SKIP_SHIFT: u32 = 4;
const SECOND_SHIFT: u32 = 7;
const LONGEST_SKIP: u32 = 5;

/// The latest write of a register.
#[derive(Clone, Copy, Default)]
struct Write {
    /// The cycle in which it is done.
    done: u32,
    /// How many instructions its pipeline had taken, this one included. It may wrap.
    number: u16,
    pipeline: u16,
}

/// A simulation of issue, cycle by cycle, that tells which results are not ready when they are read.
struct Model {
    /// For each register, by its slot.
    writes: GrowingTable<Write>,
    /// How many instructions each pipeline has taken.
    issued: [u16; PIPELINES.len()],
    /// The current cycle.
    now: u32,
    /// A wave of 64 takes two cycles for a vector instruction.
    vector_cycles: u32,
}

/// Adds the hints of `kernel`.
pub fn delays(kernel: &mut Kernel, target: Target) {
    if !has_these_pipelines(target) {
        return;
    }
    let mut model = Model {
        writes: GrowingTable::with_capacity(Reg::SLOTS),
        issued: [0; _],
        now: 0,
        vector_cycles: target.wave_size() / 32,
    };
    let mut hints = Vec::<(usize, Inst)>::with_capacity(32);
    let blank_hint = Inst::with_imm(Opcode::SDelayAlu, 0, target);
    for block in &mut kernel.blocks {
        // If the last hint has room for a second dependence, how many instructions have followed it.
        let mut open = None;
        let mut position = 0;
        for group in block.insts.chunk_by(|_, next| next.inst.encoding == Encoding::DualY) {
            match (model.issue(group), open, hints.last_mut()) {
                ([0, _], ..) => {}
                ([only, 0], Some(skip @ ..=LONGEST_SKIP), Some((_, hint))) => {
                    hint.mods.imm |= (skip as u16) << SKIP_SHIFT | only << SECOND_SHIFT;
                    open = None;
                }
                ([first, second], ..) => {
                    open = if second == 0 { Some(0) } else { None };
                    let (_, hint) = hints.push_mut((position, blank_hint));
                    hint.mods.imm = first | second << SECOND_SHIFT;
                }
            }
            // A hint does not reach past a branch.
            let is_branch = group[0].inst.opcode.info().unit == Unit::Branch;
            open = if is_branch { None } else { open.map(|skip| skip + 1) };
            position += group.len();
        }
        insert(&mut block.insts, &hints);
        hints.clear();
    }
}

impl Model {
    /// Issues one instruction or one pair. Gives the numbers of two dependences to wait for; zero is none.
    fn issue(&mut self, group: &[Instruction]) -> [u16; 2] {
        let inst = &group[0].inst;
        let pipeline = match inst.opcode.info().unit {
            Unit::Valu | Unit::Matrix => VECTOR,
            Unit::Trans => TRANS,
            Unit::Salu => SCALAR,
            unit => {
                let drains = matches!(unit, Unit::Vmem | Unit::Flat | Unit::Ds)
                    || Dependences::drained_by(inst).contains(Dependences::VA_VDST);
                self.now += if drains { PIPELINES[TRANS].latency } else { 1 };
                return [0; 2];
            }
        };
        let numbers = self.wait_for_sources(group, pipeline);

        self.issued[pipeline] = self.issued[pipeline].wrapping_add(1);
        let done = self.now + PIPELINES[pipeline].latency;
        let write = Write { pipeline: pipeline as u16, number: self.issued[pipeline], done };
        for half in group {
            for reg in half.inst.written() {
                // A hint cannot wait for SCC.
                if reg != Reg::SCC {
                    reg.for_each_slot(|slot| *self.writes.get_mut(slot) = write);
                }
            }
        }
        self.now += if pipeline == SCALAR { 1 } else { self.vector_cycles };
        numbers
    }

    /// Advances the clock until the sources of `group` are ready, and gives the hint's numbers for them.
    fn wait_for_sources(&mut self, group: &[Instruction], pipeline: usize) -> [u16; 2] {
        // For each pipeline, the source that it finishes last.
        let mut awaited = [Write::default(); PIPELINES.len()];
        let mut read = |slot: usize| {
            let write = self.writes.get(slot);
            if write.done > self.now && write.done >= awaited[usize::from(write.pipeline)].done {
                awaited[usize::from(write.pipeline)] = write;
            }
        };
        for half in group {
            for reg in half.inst.read() {
                reg.for_each_slot(&mut read);
            }
        }
        if pipeline == SCALAR {
            // The hardware holds a scalar instruction back for the vector ALU by itself.
            awaited[..SCALAR].fill(Write::default());
        } else {
            read(Reg::EXEC_LO.slots().start);
        }
        let mut numbers = [0; 2];
        for (producer, Pipeline { first_number, reach, .. }) in PIPELINES.iter().enumerate() {
            let write = awaited[producer];
            if write.done <= self.now {
                continue;
            }
            // A scalar result is named by the cycles still to go, and any other by how many instructions ago it was issued.
            let back = match producer {
                SCALAR => write.done - self.now - 1,
                _ => self.issued[producer].wrapping_sub(write.number).into(),
            };
            if back < *reach
                && let Some(free) = numbers.iter_mut().find(|number| **number == 0)
            {
                *free = first_number + back as u16;
            }
            self.now = write.done;
        }
        numbers
    }
}
