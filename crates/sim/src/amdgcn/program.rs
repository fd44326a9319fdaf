//! The decode cache: the code of a kernel as [`Step`]s, each decoded, checked and planned when a wave first
//! gets there.
//!
//! An instruction that indexes registers by M0 means different registers each time, so it is planned again
//! whenever it runs. So is one that runs in another MODE than before.

use std::rc::Rc;

use wavelift_isa::{
    Decoded, Encoding, File, Inst, Opcode, Operand, Reg, Target, check_operands, check_pair, decode,
};

use super::execute::Action;
use super::mode::Mode;
use super::object::descriptor::Descriptor;
use super::object::image::Image;
use super::strict::Usage;
use super::wave::Wave;
use crate::{Fault, Rule};

/// One instruction, or one VOPD pair.
pub struct Step {
    pub decoded: Decoded,
    pub action: Action,
    pub usage: Rc<Usage>,
    /// Whether M0 decides which registers it means.
    is_relative: bool,
    /// The mode that it was planned for.
    mode: Mode,
}

/// The instructions of a code object that waves have reached.
pub struct Program<'a> {
    image: &'a Image,
    descriptor: &'a Descriptor,
    /// The step at each word from `start` on, once planned.
    steps: Vec<Option<Box<Step>>>,
    start: u64,
    /// The latest step whose registers depended on M0.
    relative: Option<Step>,
}

impl<'a> Program<'a> {
    pub fn new(image: &'a Image, descriptor: &'a Descriptor) -> Self {
        let start = image.code.first().map_or(0, |segment| segment.start);
        Self { image, descriptor, steps: Vec::new(), start, relative: None }
    }

    /// What `wave` does next.
    pub fn step(&mut self, wave: &Wave) -> Result<&Step, Fault> {
        let word = (wave.pc.wrapping_sub(self.start) / 4) as usize;
        if !matches!(self.steps.get(word), Some(Some(step)) if step.mode == wave.mode)
            || !wave.pc.is_multiple_of(4)
        {
            let step = self.decode(wave.pc, wave.mode)?;
            self.steps.resize_with(self.steps.len().max(word + 1), || None);
            self.steps[word] = Some(Box::new(step));
        }
        let step = self.steps[word].as_deref().expect("the step has just been planned");
        let is_indexed = wave.indexing && step.decoded.inst.opcode.info().is_valu();
        if step.is_relative || is_indexed {
            let decoded = Decoded { inst: resolve(&step.decoded.inst, wave)?, ..step.decoded };
            return Ok(self.relative.insert(plan(decoded, wave.pc, self.descriptor, wave.mode)?));
        }
        Ok(step)
    }

    #[cold]
    fn decode(&self, address: u64, mode: Mode) -> Result<Step, Fault> {
        let target = self.descriptor.target;
        let bytes = match self.image.code_at(address) {
            Some(bytes) if address.is_multiple_of(4) => bytes,
            _ => return Err(Fault::new(Rule::OutOfBounds, "the wave has left the code")),
        };
        let decoded =
            decode(bytes, target).map_err(|error| Fault::new(Rule::UnknownInstruction, error.to_string()))?;
        let legal = match &decoded.second {
            Some(second) => check_pair(&decoded.inst, second, target),
            None => check_operands(&decoded.inst, target),
        };
        legal.map_err(|why| Fault::new(Rule::IllegalOperands, why.to_string()))?;
        match as_plain_move(&decoded.inst) {
            Some((inst, _)) => {
                let plain = plan(Decoded { inst, ..decoded }, address, self.descriptor, mode)?;
                Ok(Step { decoded, is_relative: true, ..plain })
            }
            None => plan(decoded, address, self.descriptor, mode),
        }
    }
}

fn plan(decoded: Decoded, address: u64, descriptor: &Descriptor, mode: Mode) -> Result<Step, Fault> {
    let target = descriptor.target;
    let insts: Vec<Inst> = std::iter::once(decoded.inst).chain(decoded.second).collect();
    for inst in &insts {
        for reg in inst.read().chain(inst.written()) {
            check_count(reg, descriptor)?;
        }
    }
    let usage = Rc::new(Usage::of(&insts, address, descriptor)?);
    let action = Action::plan(&insts, target, mode).ok_or_else(|| {
        let name = decoded.inst.opcode.info().mnemonic(target);
        Fault::new(
            Rule::UnknownInstruction,
            format!("{name} is not simulated, or not with these modifiers and this MODE"),
        )
    })?;
    Ok(Step { decoded, action, usage, is_relative: false, mode })
}

/// Whether an instruction with this opcode and no modifiers can be planned.
pub fn is_known(opcode: Opcode, target: Target) -> bool {
    let register = if opcode.info().is_vector() { Reg::vgpr(0) } else { Reg::NULL };
    let anywhere = [register.into(); 4];
    let inst = Inst::new(opcode, &anywhere[..3], &anywhere, target);
    as_plain_move(&inst).is_some() || Action::plan(&[inst], target, Mode(0)).is_some()
}

/// Checks that the descriptor grants `reg`. The special registers above the SGPRs are always there.
fn check_count(reg: Reg, descriptor: &Descriptor) -> Result<(), Fault> {
    let (count, file) = match reg.file {
        File::Scalar if u32::from(reg.index) >= descriptor.target.sgprs => return Ok(()),
        File::Scalar => (descriptor.sgprs, "SGPRs"),
        File::Vector => (descriptor.vgprs, "VGPRs"),
        File::Accumulator => (descriptor.agprs, "AGPRs"),
    };
    if u32::from(reg.end()) <= count {
        return Ok(());
    }
    let message =
        format!("{} is beyond the {count} {file} that the descriptor grants", reg.display(descriptor.target));
    Err(Fault::new(Rule::RegisterCount, message).with_cure("raise the count in the kernel descriptor"))
}

/// Which operands an index is added to: a bit for each of three sources, then one for the result.
type Indexed = u8;
const SOURCE: Indexed = 1;
const RESULT: Indexed = 8;

/// The move that a `movrel` instruction is when M0 is zero.
fn as_plain_move(inst: &Inst) -> Option<(Inst, Indexed)> {
    let (opcode, indexed) = match inst.opcode {
        Opcode::SMovrelsB32 => (Opcode::SMovB32, SOURCE),
        Opcode::SMovrelsB64 => (Opcode::SMovB64, SOURCE),
        Opcode::SMovreldB32 => (Opcode::SMovB32, RESULT),
        Opcode::SMovreldB64 => (Opcode::SMovB64, RESULT),
        Opcode::VMovrelsB32 => (Opcode::VMovB32, SOURCE),
        Opcode::VMovreldB32 => (Opcode::VMovB32, RESULT),
        Opcode::VMovrelsdB32 => (Opcode::VMovB32, SOURCE | RESULT),
        _ => return None,
    };
    // M0 stays among the sources, so that the checks see it being read.
    let srcs = [inst.srcs[0], Operand::None, Operand::None, Reg::M0.into(), Operand::None];
    Some((Inst { opcode, srcs, ..*inst }, indexed))
}

/// `inst` with the index in M0 added to its registers.
#[cold]
fn resolve(inst: &Inst, wave: &Wave) -> Result<Inst, Fault> {
    let m0 = wave.registers.scalar(Reg::M0);
    let (mut inst, indexed, index) = match as_plain_move(inst) {
        Some((inst, indexed)) => (inst, indexed, m0.require("the register index")?),
        None => {
            let m0 = m0.map(|m0| m0 & 0xf0ff).require("the register index")?;
            (*inst, (m0 >> 12) as Indexed, m0 & 0xff)
        }
    };
    let (file, limit) =
        if inst.encoding == Encoding::Only { (File::Scalar, Reg::VCC_LO.index) } else { (File::Vector, 256) };
    let operands = inst.srcs[..3].iter_mut().chain(&mut inst.defs[..1]);
    for (n, operand) in operands.enumerate() {
        if indexed >> n & 1 == 0 || !operand.is_in(file) {
            continue;
        }
        let Operand::Reg(reg) = operand else { continue };
        if u64::from(reg.end()) + index > limit.into() {
            return Err(Fault::new(
                Rule::RegisterCount,
                format!("the index {index} in M0 leads out of the register file"),
            ));
        }
        reg.index += index as u16;
    }
    Ok(inst)
}
