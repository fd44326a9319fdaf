//! Operand constraints and clobbers: what an instruction asks of the register allocator.
//!
//! The model is regalloc2's. An instruction has any number of results and sources, each with a
//! [`Constraint`], and a set of registers that it *clobbers*, which means overwrites with nothing useful.
//!
//! A hardware instruction stores none of this, since its opcode implies it. An [opaque](Op::Opaque) one
//! names a [`Signature`]. [`Function::constrained_operands`] shows both kinds in the same way.

use std::ops::Range;

use cranelift_entity::entity_impl;
use wavelift_isa::Target;

use crate::{Bank, Function, Inst, Op, Pressure, Reg, RegSet};

/// Which registers an operand may have. They are always consecutive, and aligned as the target demands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Constraint {
    /// Any that the instruction does not clobber.
    #[default]
    Any,
    /// Those from this one on, in the operand's bank. They may be among the clobbers.
    Fixed(u8),
    /// For a result: those of the source with this index. regalloc2 calls this `Reuse`.
    Tied(u16),
}

/// A result or a source, with its constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Its words, in the function's pool. In a [`Signature`] they count from the instruction's first word.
    pub words: Range<usize>,
    /// Which registers it may have.
    pub constraint: Constraint,
    /// For a result: it may be written before the sources are read, so it shares no register with any
    /// but the one that it is tied to.
    pub is_early_clobber: bool,
}

/// What an opaque instruction becomes once it has its registers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Body {
    /// Nothing.
    #[default]
    Empty,
    /// Assembly text, in which `$n` stands for operand number `n`, counted over the results and then the sources.
    Assembly(String),
    /// A call of the subroutine with this number. The first source is the stack pointer.
    Call(u32),
    /// The end of a subroutine. The first source is the stack pointer that it was given, and the second the return
    /// address. What it clobbers is caller-saved.
    Return,
}

/// All that an instruction asks of the allocator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Its results.
    pub defs: Vec<Operand>,
    /// Its sources.
    pub srcs: Vec<Operand>,
    /// For each bank, the registers that it clobbers. A vector register is clobbered in the active lanes only.
    pub clobbers: [RegSet; Bank::ALL.len()],
    /// What the instruction does.
    pub body: Body,
}

/// An index into [`Function::signatures`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SignatureId(u32);
entity_impl!(SignatureId, "signature");

impl Operand {
    /// An operand that may have any registers.
    pub fn unconstrained(words: Range<usize>) -> Self {
        Self { words, constraint: Constraint::Any, is_early_clobber: false }
    }

    /// Its registers, if it is fixed.
    pub fn fixed_registers(&self) -> Option<Range<usize>> {
        let Constraint::Fixed(first) = self.constraint else { return None };
        Some(usize::from(first)..usize::from(first) + self.words.len())
    }
}

impl Signature {
    /// Unconstrained results and sources with these numbers of words, and no clobbers.
    pub fn new(def_widths: &[usize], src_widths: &[usize]) -> Self {
        let mut defs = Vec::new();
        let mut start = 0;
        for width in def_widths.iter().chain(src_widths) {
            defs.push(Operand::unconstrained(start..start + width));
            start += width;
        }
        let srcs = defs.split_off(def_widths.len());
        Self { defs, srcs, ..Self::default() }
    }

    /// The results and then the sources.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.defs.iter().chain(&self.srcs)
    }

    /// Whether some result is tied to source number `index`.
    pub fn is_tied_source(&self, index: usize) -> bool {
        self.defs.iter().any(|def| def.constraint == Constraint::Tied(index as u16))
    }
}

impl Function {
    /// The operands of any instruction, with their constraints. An absent operand has no words.
    ///
    /// This allocates, so hot passes ask a hardware instruction directly.
    pub fn constrained_operands(&self, inst: &Inst, target: Target) -> Signature {
        let Op::Opaque(id) = inst.op else { return hardware_signature(inst, target) };
        let mut signature = self.signatures[id].clone();
        let first = inst.words().start;
        for operand in signature.defs.iter_mut().chain(&mut signature.srcs) {
            operand.words = first + operand.words.start..first + operand.words.end;
        }
        signature
    }

    /// The bank of `operand`, if it is made of virtual registers.
    pub fn bank_of(&self, operand: &Operand) -> Option<Bank> {
        self.regs(operand.words.clone()).next().map(|reg| reg.bank)
    }

    /// The body of `inst`, if it is opaque.
    pub fn body_of(&self, inst: &Inst) -> Option<&Body> {
        let Op::Opaque(id) = inst.op else { return None };
        Some(&self.signatures[id].body)
    }

    /// The instruction that ends a subroutine. A kernel has none.
    pub fn return_instruction(&self) -> Option<&Inst> {
        let mut exits = self.blocks.values().filter_map(|data| data.insts.last());
        exits.find(|exit| self.body_of(exit) == Some(&Body::Return))
    }

    /// Whether `inst` clobbers a register that could hold a value.
    pub fn has_clobbers(&self, inst: &Inst) -> bool {
        let Op::Opaque(id) = inst.op else { return false };
        self.signatures[id].clobbers.iter().any(|clobbers| !clobbers.is_empty())
    }

    /// For each bank, one more than the highest register that an instruction clobbers.
    pub fn registers_clobbered(&self) -> Pressure {
        clobbered_by(self.signatures.values())
    }

    /// The same without the return, which no value outlives.
    pub fn registers_clobbered_within(&self) -> Pressure {
        clobbered_by(self.signatures.values().filter(|signature| signature.body != Body::Return))
    }
}

fn clobbered_by<'a>(signatures: impl Iterator<Item = &'a Signature> + Clone) -> Pressure {
    Pressure::from_fn(|bank| {
        let ends = signatures.clone().map(|signature| signature.clobbers[bank as usize].end());
        ends.max().unwrap_or(0) as u32
    })
}

/// Spells out the constraints that the opcode of `inst` implies.
fn hardware_signature(inst: &Inst, target: Target) -> Signature {
    let mut defs: Vec<_> = (0..Inst::DEF_SLOTS).map(|slot| Operand::unconstrained(inst.def(slot))).collect();
    let mut srcs: Vec<_> = inst.source_slots().map(Operand::unconstrained).collect();
    defs[0].is_early_clobber = inst.is_early_clobber(target);
    if !inst.tied_source().is_empty() {
        defs[0].constraint = Constraint::Tied(Inst::SRC_SLOTS as u16);
    }
    if let Some(slot) = inst.vcc_source() {
        srcs[slot].constraint = Constraint::Fixed(Reg::VCC);
    }
    Signature { defs, srcs, ..Signature::default() }
}
