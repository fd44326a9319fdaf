//! Inline assembly: turns its constraints into those of an opaque instruction. The text is assembled once the operands
//! have registers. LLVM's counterpart is `SITargetLowering::getRegForInlineAsmConstraint`.
//!
//! | Code | Place |
//! |---|---|
//! | `v`, `a` | Vector registers; accumulators |
//! | `s`, `r` | Scalar registers. Of an input on which lanes disagree, the first running lane's value is taken |
//! | `{v4}`, `{s[0:1]}`, `{m0}` | That register |
//! | `i`, `n`, `I`, `J`, `A`, `B`, `C`, `DA`, `DB` | A constant, written into the text |

use std::fmt::Write;

use wavelift_ir::{AsmOperand, AsmPiece, AsmRole, AsmTraits, Error, InlineAsm, Type, Value};
use wavelift_isa::{Features, File, Reg};
use wavelift_mir::{Bank, Body, Constraint, Inst, Order, RegSet, Signature, Word};

use super::Selector;
use super::memory::Words;
use super::value::Val;

/// Where an operand is while the assembly runs.
#[derive(Clone, Copy)]
enum Place {
    Any(Bank),
    Fixed(Bank, u8),
    /// A register that is never allocated, such as M0. The value passes through an SGPR.
    Special(Reg),
    /// In the text.
    Constant(i64),
}

impl Place {
    fn bank(self) -> Option<Bank> {
        match self {
            Self::Any(bank) | Self::Fixed(bank, _) => Some(bank),
            Self::Special(_) => Some(Bank::Scalar),
            Self::Constant(_) => None,
        }
    }

    fn constraint(self) -> Constraint {
        if let Self::Fixed(_, first) = self { Constraint::Fixed(first) } else { Constraint::Any }
    }
}

/// What is wrong with a piece of assembly.
type Problem = String;

impl Selector<'_> {
    pub(super) fn inline_asm(&mut self, value: Value, traits: AsmTraits) -> Val {
        if let Some(result) = self.single_instruction(value, traits) {
            return result;
        }
        self.try_inline_asm(value, traits).unwrap_or_else(|problem| {
            self.refusal.get_or_insert(Error::new(self.loc, format!("in this inline assembly: {problem}")));
            Val::NONE
        })
    }

    fn try_inline_asm(&mut self, value: Value, traits: AsmTraits) -> Result<Val, Problem> {
        let asm = &self.module.assembly[self.func[value].imm as usize];
        let inputs = self.func.args(value);
        let output_count = asm.outputs().len();
        let mut places = Vec::new();
        for (index, operand) in asm.operands.iter().enumerate() {
            let input = index.checked_sub(output_count).map(|index| inputs[index]);
            places.push(self.place_of(operand, input)?);
        }

        let mut srcs: Vec<Words> = Vec::new();
        for (&input, place) in inputs.iter().zip(&places[output_count..]) {
            if let Some(bank) = place.bank() {
                let words = self.input_words(input, bank, &srcs);
                srcs.push(words);
            }
        }
        let mut defs: Vec<Words> = Vec::new();
        for (output, bank) in asm.outputs().iter().zip(places.iter().filter_map(|place| place.bank())) {
            defs.push((0..output.words()).map(|_| Word::Reg(self.code.new_reg(bank))).collect());
        }

        let widths = |operands: &[Words]| operands.iter().map(|words| words.len()).collect::<Vec<_>>();
        let mut signature = Signature::new(&widths(&defs), &widths(&srcs));
        constrain(&mut signature, asm, &places);
        signature.clobbers = self.clobbers_of(asm)?;
        signature.body = Body::Assembly(self.text_of(asm, &places)?);
        let results = defs.concat();
        let mut inst = self.code.create_opaque(signature, &[&results[..], &srcs.concat()].concat(), self.loc);
        wavelift_mir::check_constraints(
            &self.code,
            &self.code.constrained_operands(&inst, self.target),
            self.target,
        )?;
        if traits.contains(AsmTraits::SIDE_EFFECTS) {
            let changes_state =
                ["exec", "s_setreg", "_mode", "s_setprio"].iter().any(|word| asm.template.contains(word));
            inst.order = if changes_state { Order::Barrier } else { Order::Fence };
        }
        self.insts.push(inst);
        Ok(self.tuple_of(&results, traits))
    }

    /// Reads the code of `operand`, which is given the value `input` unless it is an output.
    fn place_of(&self, operand: &AsmOperand, input: Option<Value>) -> Result<Place, Problem> {
        let code = &operand.code;
        let constant = input.and_then(|input| self.constant_of(input));
        let place = match (operand.fixed_register(), constant) {
            (Some(name), _) => {
                let reg = Reg::parse(name, self.target).ok_or(format!("`{name}` is not a register"))?;
                match allocated_bank(reg, self.target.sgprs) {
                    Some(bank) => Place::Fixed(bank, reg.index as u8),
                    None => Place::Special(Reg { count: self.words_in(operand.ty) as u8, ..reg }),
                }
            }
            _ if code.trim_start_matches('^') == "VA" => Place::Any(Bank::Vector),
            (_, Some(number)) if code.contains(['i', 'n', 'I', 'J', 'A', 'B', 'C', 'X']) => {
                Place::Constant(number)
            }
            _ if code.contains(['v', 'X']) => Place::Any(Bank::Vector),
            _ if code.contains(['s', 'r']) => Place::Any(Bank::Scalar),
            _ if code.contains('a') => Place::Any(Bank::Accumulator),
            _ if code.contains(['i', 'n', 'I', 'J', 'A', 'B', 'C']) => {
                return Err(format!("the operand for `{code}` is not a constant"));
            }
            _ => return Err(format!("the constraint `{code}` is not supported")),
        };
        match place.bank() {
            Some(Bank::Accumulator) if !self.target.supports(Features::AGPRS) => {
                Err(format!("{} has no accumulators for `{code}`", self.target.name))
            }
            Some(bank) if operand.ty == Type::I1 && (bank != Bank::Scalar || input.is_none()) => {
                Err("an `i1` can only be a scalar input, which is a lane mask".into())
            }
            _ if operand.words() as usize > Inst::MAX_TUPLE_WORDS => {
                Err(format!("an operand has more than {} words", Inst::MAX_TUPLE_WORDS))
            }
            _ => Ok(place),
        }
    }

    /// `input` as a signed number, if it is known. The address of a variable in LDS is.
    fn constant_of(&self, input: Value) -> Option<i64> {
        let ty = self.func[input].ty;
        let bits = if ty.is_vector() { None } else { self.val(input).as_const() }?;
        Some(match ty.bits() {
            1 => i64::from(bits != 0),
            32 => (bits as i32).into(),
            _ => bits as i64,
        })
    }

    /// The words of `input` in `bank`. None is in two places, unless as all of an earlier operand.
    fn input_words(&mut self, input: Value, bank: Bank, earlier: &[Words]) -> Words {
        let words = if self.func[input].ty.is_vector() {
            self.words_of(input)
        } else {
            Words::from_slice(&self.val(input))
        };
        if words.iter().all(|word| word.in_bank(bank).is_some()) && earlier.contains(&words) {
            return words;
        }
        let mut placed = Words::new();
        for word in words {
            let is_taken = placed.contains(&word) || earlier.iter().any(|other| other.contains(&word));
            let word = if is_taken { self.copy(bank, word) } else { self.word_in(bank, word) };
            placed.push(word);
        }
        placed
    }

    fn clobbers_of(&self, asm: &InlineAsm) -> Result<[RegSet; Bank::ALL.len()], Problem> {
        let mut clobbers = [RegSet::default(); Bank::ALL.len()];
        // It is easily forgotten.
        if asm.template.contains("vcc") {
            clobbers[Bank::Scalar as usize].extend(wavelift_mir::Reg::VCC_PAIR);
        }
        for name in &asm.clobbers {
            // No value is kept in these between instructions. The last three are what clang adds for x86.
            if matches!(name.as_str(), "memory" | "scc" | "cc" | "dirflag" | "fpsr" | "flags") {
                continue;
            }
            let reg =
                Reg::parse(name, self.target).ok_or(format!("the clobber `{name}` is not a register"))?;
            if let Some(bank) = allocated_bank(reg, self.target.sgprs) {
                clobbers[bank as usize].extend(usize::from(reg.index)..usize::from(reg.end()));
            }
        }
        Ok(clobbers)
    }

    /// The text of the [`Body`]. Its operands leave out the constants.
    fn text_of(&self, asm: &InlineAsm, places: &[Place]) -> Result<String, Problem> {
        let number_of = |index: usize| places[..index].iter().filter(|place| place.bank().is_some()).count();
        let mut before = String::new();
        let mut after = String::new();
        for (index, (operand, place)) in asm.operands.iter().zip(places).enumerate() {
            let Place::Special(reg) = place else { continue };
            let bits = 32 * u32::from(reg.count);
            let name = reg.display(self.target);
            let _ = if operand.is_output() {
                write!(after, "\ns_mov_b{bits} ${}, {name}", number_of(index))
            } else {
                writeln!(before, "s_mov_b{bits} {name}, ${}", number_of(index))
            };
        }
        let mut text = before;
        for piece in &asm.pieces {
            text += &match *piece {
                // A `$` of the text itself can only be part of a label.
                AsmPiece::Text(ref text) => text.replace('$', "_"),
                AsmPiece::UniqueId => "0".into(),
                AsmPiece::Operand(index, modifier) => match (places[index], modifier) {
                    (Place::Constant(number), None | Some('c')) => number_text(number),
                    (Place::Constant(number), Some('n')) => number_text(number.wrapping_neg()),
                    (Place::Special(reg), None | Some('r')) => reg.display(self.target).to_string(),
                    (_, None | Some('r')) => format!("${}", number_of(index)),
                    (_, Some(letter)) => return Err(format!("the modifier `{letter}` is not supported")),
                },
            };
        }
        Ok(text + &after)
    }

    /// The value whose words are `results`. Those of a tuple must be in one bank, and follow in number.
    fn tuple_of(&mut self, results: &[Word], traits: AsmTraits) -> Val {
        let bank = if traits.contains(AsmTraits::UNIFORM) { Bank::Scalar } else { Bank::Vector };
        let mut words = Words::from_slice(results);
        if words.iter().any(|word| word.in_bank(bank).is_none()) {
            words = words.into_iter().map(|word| self.copy(bank, word)).collect();
        }
        if words.is_empty() { Val::NONE } else { Val::from_fn(words.len().min(2), |index| words[index]) }
    }
}

/// Gives the operands of `signature` their constraints. It has one for each of `places` that is no constant.
fn constrain(signature: &mut Signature, asm: &InlineAsm, places: &[Place]) {
    let output_count = asm.outputs().len();
    for ((def, output), place) in signature.defs.iter_mut().zip(asm.outputs()).zip(places) {
        def.constraint = place.constraint();
        def.is_early_clobber = output.role == AsmRole::EarlyOutput;
    }
    let inputs = asm.inputs().iter().zip(&places[output_count..]).filter(|(_, place)| place.bank().is_some());
    for (index, (input, place)) in inputs.enumerate() {
        signature.srcs[index].constraint = place.constraint();
        if let AsmRole::TiedTo(output) = input.role {
            signature.defs[output].constraint = Constraint::Tied(index as u16);
            signature.defs[output].is_early_clobber = false;
        }
    }
}

/// The bank of `reg`, if the allocator hands it out. The target has `sgprs` numbered SGPRs.
fn allocated_bank(reg: Reg, sgprs: u32) -> Option<Bank> {
    let is_vcc = wavelift_mir::Reg::VCC_PAIR.contains(&reg.index.into());
    if reg.file == File::Scalar && u32::from(reg.index) >= sgprs && !is_vcc {
        return None;
    }
    Bank::ALL.into_iter().find(|bank| bank.file() == reg.file)
}

/// An inline constant is in decimal, and any other number in hexadecimal.
fn number_text(number: i64) -> String {
    match number {
        -16..=64 => number.to_string(),
        _ if number < 0 => format!("-{:#x}", number.unsigned_abs()),
        _ => format!("{number:#x}"),
    }
}
