//! Inline assembly that is one instruction of the vector ALU, as libraries write to reach a particular opcode.
//!
//! That is selected like any other instruction. The scheduler then knows its timing, its result needs no tie, and the
//! allocator takes its quick path, which counts where an unrolled loop repeats it thousands of times.

use smallvec::SmallVec;
use wavelift_ir::collections::Lookup;
use wavelift_ir::{AsmPiece, AsmRole, AsmTraits, InlineAsm, Type, Value};
use wavelift_isa::{
    Assembler, Encoding, Flags, Modifiers, Opcode, Operand, OperandType, Reg, Statement, Target, Unit,
};
use wavelift_mir::Order;

use super::Selector;
use super::value::{Src, Val};

/// Operand `n` is assembled as the registers from this plus `2 * n` on. Text that names one of those itself is left alone.
const FIRST_STAND_IN: u16 = 240;
const MOST_OPERANDS: usize = 5;

#[derive(Clone)]
struct Single {
    opcode: Opcode,
    mods: Modifiers,
    /// For each source, the index of its input.
    inputs: SmallVec<[usize; 3]>,
}

/// What each piece of the module's assembly has turned out to be.
#[derive(Default)]
pub struct Singles {
    assembler: Option<Assembler>,
    known: Lookup<u32, Option<Single>>,
}

impl Selector<'_> {
    /// Selects `value`, if it is such assembly.
    pub(super) fn single_instruction(&mut self, value: Value, traits: AsmTraits) -> Option<Val> {
        let index = self.func[value].imm;
        let Singles { assembler, known } = &mut self.singles;
        let single = known.get_or_insert_with(index, || {
            let assembler = assembler.get_or_insert_with(|| Assembler::new(self.target));
            recognise(&self.module.assembly[index as usize], assembler, self.target)
        });
        let single = single.clone()?;
        let mut srcs = SmallVec::<[Src; 3]>::new();
        for &input in &single.inputs {
            let input = self.func.arg(value, input);
            if self.func[input].ty.is_vector() {
                return None;
            }
            srcs.push(self.in_vector(self.val(input)).into());
        }
        let [result, _] = self.valu_with(single.opcode, &mut srcs, single.mods);
        if traits.contains(AsmTraits::SIDE_EFFECTS) {
            self.last().order = Order::Fence;
        }
        Some(result)
    }
}

fn recognise(asm: &InlineAsm, assembler: &Assembler, target: Target) -> Option<Single> {
    let is_plain = |operand: &wavelift_ir::AsmOperand| {
        operand.code == "v" && operand.ty != Type::I1 && operand.words() <= 2
    };
    let has_plain_operands =
        asm.outputs().len() == 1 && asm.operands.len() <= MOST_OPERANDS && asm.operands.iter().all(is_plain);
    if !has_plain_operands
        || !asm.clobbers.is_empty()
        || asm.template.contains("v24")
        || asm.template.contains("v[")
    {
        return None;
    }
    // A tied input shares the registers of the output.
    let stand_in = |index: usize| {
        let place = if let AsmRole::TiedTo(output) = asm.operands[index].role { output } else { index };
        Operand::Reg(Reg::vgprs(FIRST_STAND_IN + 2 * place as u16, asm.operands[index].words() as u8))
    };
    let mut text = String::new();
    for piece in &asm.pieces {
        match *piece {
            AsmPiece::Text(ref piece) => text += piece,
            AsmPiece::Operand(index, None) => text += &stand_in(index).reg()?.display(target).to_string(),
            _ => return None,
        }
    }
    let [Statement::Instruction(parsed)] = assembler.statements(&text).ok()?[..] else { return None };
    let inst = parsed.inst;
    let info = inst.opcode.info();
    let is_ordinary = matches!(info.unit, Unit::Valu | Unit::Trans)
        && matches!(inst.encoding, Encoding::Only | Encoding::E32 | Encoding::E64)
        && !info.is(Flags::EFFECTS
            | Flags::CROSS_LANE
            | Flags::SHORT_ONLY
            | Flags::SWAP
            | Flags::BYTE_RESULT);
    let writes_whole_result = matches!(info.defs, [ty] if !ty.is_16_bit() && *ty != OperandType::Mask)
        && info.tied.is_none()
        && inst.defs[0] == stand_in(0);
    if !is_ordinary || !writes_whole_result {
        return None;
    }
    let input_of = |src: &Operand| (1..asm.operands.len()).position(|index| stand_in(index) == *src);
    let inputs = inst.srcs[..info.srcs.len()].iter().map(input_of).collect::<Option<_>>()?;
    Some(Single { opcode: inst.opcode, mods: inst.mods, inputs })
}
