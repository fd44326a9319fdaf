//! Completes the few hardware instructions whose operands machine IR states in a simpler way than the hardware has them.
//!
//! | In machine IR | Lowered |
//! |---|---|
//! | any scalar value for a source that must be M0 | a copy to M0 first |
//! | a vector register named outright | the whole-wave register with that number |
//! | an exchange of rows, on one tied pair | its two registers |
//! | a buffer's atomic, tied to all its data | that data as a source, and a result in the first operand |
//! | a sparse product whose addend lives on | a copy of the addend to the result first |
//! | a sample, on gfx12 | followed by a wait, since it has a counter of its own |

use wavelift_isa::Opcode::*;
use wavelift_isa::{File, Flags, Format, Info, Operand, OperandType, Reg};
use wavelift_mir::{Function, Inst, Order, Word};

use super::Lowering;

/// Whether `inst` may be one of those.
pub fn may_be_incomplete(inst: &Inst, info: &Info) -> bool {
    inst.order == Order::Fence
        || info.format == Format::Pseudo
        || info.is(Flags::SWAP | Flags::ATOMIC | Flags::SPARSE | Flags::SAMPLER)
}

fn whole_wave_register(words: &[Word]) -> Option<Reg> {
    match *words {
        [Word::Fixed(reg)] if reg.file == File::Vector => Some(reg),
        _ => None,
    }
}

/// How many whole-wave registers there must be for `inst`.
pub fn whole_wave_registers(func: &Function, inst: &Inst) -> u32 {
    let named = inst.slots().filter_map(|slot| whole_wave_register(&func.words[slot]));
    named.map(|reg| reg.end().into()).max().unwrap_or(0)
}

impl Lowering<'_> {
    /// Completes the last instruction, which was made from `inst`.
    #[cold]
    pub(super) fn complete_operands(&mut self, inst: &Inst) {
        let mut last = self.output.pop().expect("one was just added");
        let lowered = &mut last.inst;
        let info = lowered.opcode.info();
        self.place_whole_wave_registers(inst, lowered);
        for (src, _) in lowered.srcs.iter_mut().zip(info.srcs).filter(|&(_, &ty)| ty == OperandType::M0) {
            let value = std::mem::replace(src, Reg::M0.into());
            self.emit(SMovB32, &[Reg::M0.into()], &[value]);
        }
        if let Some(result) = lowered.defs[0].reg() {
            if info.is(Flags::SWAP) && result.count == 2 {
                let [first, second] = [0, 1].map(|word| Operand::from(result.word(word)));
                lowered.defs[..2].copy_from_slice(&[first, second]);
                lowered.srcs[..2].copy_from_slice(&[second, first]);
            } else if info.is(Flags::ATOMIC) && info.format == Format::Buffer {
                lowered.srcs[1] = result.into();
                lowered.defs[0] = Reg { count: info.defs[0].words(self.target), ..result }.into();
            } else if info.is(Flags::SPARSE)
                && let Some(addend) = std::mem::replace(&mut lowered.srcs[2], result.into()).reg()
            {
                for word in 0..result.count {
                    self.emit(VMovB32, &[result.word(word).into()], &[addend.word(word).into()]);
                }
            }
        }
        self.output.push(last);
        if info.is(Flags::SAMPLER) && self.target.has(SWaitSamplecnt) {
            self.emit(SWaitSamplecnt, &[], &[]);
        }
    }

    fn place_whole_wave_registers(&self, inst: &Inst, lowered: &mut wavelift_isa::Inst) {
        let place = |slot| {
            let reg = whole_wave_register(&self.words[slot])?;
            Some(Operand::Reg(Reg { index: self.first_named_vgpr + reg.index, ..reg }))
        };
        for slot in 0..Inst::SRC_SLOTS {
            lowered.srcs[slot] = place(inst.src(slot)).unwrap_or(lowered.srcs[slot]);
        }
        if let Some(result) = place(inst.def(0)) {
            lowered.defs[0] = result;
            if let Some(tied) = lowered.opcode.info().tied {
                lowered.srcs[usize::from(tied)] = result;
            }
        }
    }
}
