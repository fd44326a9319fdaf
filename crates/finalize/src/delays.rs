//! Announces ALU dependences with `s_delay_alu`, from gfx11 on.
//!
//! An instruction whose operand is not ready stalls the ALU for every wave. Told beforehand, the sequencer
//! runs another wave meanwhile. It is a hint: the code means the same without it, so the pass follows only
//! the order of layout. One `s_delay_alu` names two dependences, of one instruction or of two near ones.

use smallvec::SmallVec;
use wavelift_isa::{Dependences, Encoding, Inst, Opcode, Reg, Target, Unit};
use wavelift_mir::program::{Instruction, Kernel};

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

/// Where a hint's fields start: how many instructions later its second dependence applies, and that one.
const SKIP_SHIFT: u32 = 4;
const SECOND_SHIFT: u32 = 7;
const LONGEST_SKIP: u32 = 5;

/// The latest write of a register.
#[derive(Clone, Copy, Default)]
struct Write {
    pipeline: u8,
    /// How many instructions that pipeline had taken, this one included.
    number: u32,
    /// The cycle in which it is done.
    done: u32,
}

struct Model {
    writes: [Write; Reg::SLOTS],
    issued: [u32; PIPELINES.len()],
    now: u32,
    /// A wave of 64 takes two cycles for a vector instruction.
    vector_cycles: u32,
}

/// Adds the hints of `kernel`.
pub fn delays(kernel: &mut Kernel, target: Target) {
    if !target.has(Opcode::SDelayAlu) {
        return;
    }
    let mut model = Model {
        writes: [Write::default(); _],
        issued: [0; _],
        now: 0,
        vector_cycles: target.wave_size() / 32,
    };
    for block in &mut kernel.blocks {
        let mut output = Vec::<Instruction>::with_capacity(block.insts.len() + block.insts.len() / 4);
        // A hint that has room for a second dependence, and how many instructions have followed it.
        let mut open: Option<(usize, u32)> = None;
        for group in block.insts.chunk_by(|_, next| next.inst.encoding == Encoding::DualY) {
            let hint = |imm| Instruction::new(Inst::with_imm(Opcode::SDelayAlu, imm, target), group[0].loc);
            match (&model.issue(group)[..], open) {
                ([], _) => {}
                (&[only], Some((index, skip @ ..=LONGEST_SKIP))) => {
                    output[index].inst.mods.imm |= (skip as u16) << SKIP_SHIFT | only << SECOND_SHIFT;
                    open = None;
                }
                (&[only], _) => {
                    open = Some((output.len(), 0));
                    output.push(hint(only));
                }
                (&[first, second, ..], _) => {
                    open = None;
                    output.push(hint(first | second << SECOND_SHIFT));
                }
            }
            output.extend_from_slice(group);
            let stays_in_line = group[0].inst.opcode.info().unit != Unit::Branch;
            open = open.filter(|_| stays_in_line).map(|(index, skip)| (index, skip + 1));
        }
        block.insts = output;
    }
}

impl Model {
    /// Issues one instruction or one pair, and gives the numbers of the dependences that it must wait for.
    fn issue(&mut self, group: &[Instruction]) -> SmallVec<[u16; 3]> {
        let (inst, mut numbers) = (&group[0].inst, SmallVec::new());
        let pipeline = match inst.opcode.info().unit {
            Unit::Valu | Unit::Matrix => VECTOR,
            Unit::Trans => TRANS,
            Unit::Salu => SCALAR,
            unit => {
                let drains = matches!(unit, Unit::Vmem | Unit::Flat | Unit::Ds)
                    || Dependences::drained_by(inst).contains(Dependences::VA_VDST);
                self.now += if drains { PIPELINES[TRANS].latency } else { 1 };
                return numbers;
            }
        };
        let mut awaited = [Write::default(); PIPELINES.len()];
        let mut read = |reg: Reg| {
            for write in self.writes[reg.slots()].iter().filter(|write| write.done > self.now) {
                let latest = &mut awaited[usize::from(write.pipeline)];
                *latest = std::cmp::max_by_key(*latest, *write, |write| write.done);
            }
        };
        group.iter().for_each(|half| half.inst.read().for_each(&mut read));
        if pipeline != SCALAR {
            read(Reg::EXEC_LO);
        }
        // The hardware holds a scalar instruction back for the vector ALU by itself.
        let producers = if pipeline == SCALAR { SCALAR.. } else { VECTOR.. };
        for (producer, write) in
            awaited.into_iter().enumerate().filter(|(producer, _)| producers.contains(producer))
        {
            if write.done > self.now {
                let back = if producer == SCALAR {
                    write.done - self.now - 1
                } else {
                    self.issued[producer] - write.number
                };
                let Pipeline { first_number, reach, .. } = PIPELINES[producer];
                numbers.extend((back < reach).then(|| first_number + back as u16));
                self.now = write.done;
            }
        }

        self.issued[pipeline] += 1;
        let done = self.now + PIPELINES[pipeline].latency;
        let write = Write { pipeline: pipeline as u8, number: self.issued[pipeline], done };
        for half in group {
            for reg in half.inst.written().filter(|&reg| reg != Reg::SCC) {
                self.writes[reg.slots()].fill(write);
            }
        }
        self.now += if pipeline == SCALAR { 1 } else { self.vector_cycles };
        numbers
    }
}
