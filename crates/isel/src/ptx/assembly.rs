//! Selects inline assembly. Its text is written through, so all that is left is to bring each operand into the class
//! of register that its constraint names.

use wavelift_ir::{AsmOperand, AsmPiece, AsmRole, Effect, Error, InlineAsm, Op, Type, Value};
use wavelift_isa::ptx::Version;
use wavelift_mir::ptx::{Class, Operand, Prefix};

use super::memory::Operands;
use super::{NOTHING, Selector, Val, class_of, untyped};

/// The class of register for a constraint's letter. PTX has no registers of 8 bits, so `c` takes 16.
fn class_named(letter: char) -> Option<Class> {
    Some(match letter {
        'b' => Class::Pred,
        'c' | 'h' => Class::B16,
        'r' | 'f' => Class::B32,
        'l' | 'd' | 'N' => Class::B64,
        'q' => Class::B128,
        _ => return None,
    })
}

fn word_count(class: Class) -> usize {
    match class {
        Class::B128 => 4,
        Class::B64 => 2,
        _ => 1,
    }
}

impl Selector<'_> {
    pub(super) fn assembly(&mut self, value: Value) -> Result<Val, Error> {
        let inst = &self.func[value];
        let asm = &self.module.assembly[inst.imm as usize];
        self.check_assembly(asm)?;
        let mut outputs = Operands::new();
        for output in asm.outputs() {
            let class = self.register_class(output)?;
            outputs.push(self.fresh(class));
        }
        let mut inputs = Operands::new();
        for (input, &arg) in asm.inputs().iter().zip(self.func.args(value)) {
            inputs.push(self.assembly_input(input, arg, &outputs)?);
        }
        let is_integer =
            |index: usize| index >= outputs.len() && matches!(inputs[index - outputs.len()], Operand::Int(_));
        for piece in &asm.pieces {
            match *piece {
                AsmPiece::Operand(index, Some('c' | 'n')) if is_integer(index) => {}
                AsmPiece::Operand(index, Some(letter)) if letter != 'r' => {
                    return self
                        .refuse_assembly(format!("the operand `${{{index}:{letter}}}` cannot be written"));
                }
                _ => {}
            }
        }
        let line = self.push(&[], &outputs, &inputs);
        line.prefix = Prefix::Assembly(inst.imm);
        line.has_effect = inst.effect() == Effect::Writes;
        self.assembly_result(asm, inst.ty, &outputs)
    }

    fn refuse_assembly<T>(&self, problem: String) -> Result<T, Error> {
        Err(Error::new(self.loc, format!("in this inline assembly, {problem}")))
    }

    /// What an intrinsic needs is known. For other assembly, that is for `ptxas` to say.
    fn check_assembly(&mut self, asm: &InlineAsm) -> Result<(), Error> {
        match &asm.origin {
            Some(origin) if origin.architecture > self.processor.architecture() => {
                let message = format!(
                    "`{}` is not supported on {}, and needs sm_{}",
                    origin.intrinsic, self.processor.name, origin.architecture
                );
                return Err(Error::new(self.loc, message));
            }
            Some(origin) => self.require(Version(origin.version.0, origin.version.1)),
            None if asm.is_empty() => {}
            None => self.require(self.assembly_version),
        }
        Ok(())
    }

    fn register_class(&mut self, operand: &AsmOperand) -> Result<Class, Error> {
        let code = &operand.code;
        let Some(class) = code.chars().find_map(class_named).filter(|_| operand.fixed_register().is_none())
        else {
            return self
                .refuse_assembly(format!("the constraint `{code}` names no kind of register that PTX has"));
        };
        // As in LLVM, an integer is cut or extended to fit.
        let is_integer = !operand.ty.is_vector() && !operand.ty.is_float();
        if !is_integer && operand.words() as usize != word_count(class) {
            return self.refuse_assembly(format!("a `{}` does not fit the constraint `{code}`", operand.ty));
        }
        if class == Class::B128 {
            self.require(Version::WIDE_REGISTERS);
        }
        Ok(class)
    }

    fn assembly_input(
        &mut self,
        input: &AsmOperand,
        arg: Value,
        outputs: &[Operand],
    ) -> Result<Operand, Error> {
        if input.code.contains(['n', 'i']) {
            if self.func[arg].op == Op::Const && !self.ty(arg).is_vector() {
                return Ok(match self.val(arg) {
                    Val::Bits(bits) if matches!(self.ty(arg), Type::I1 | Type::F16) => {
                        Operand::Int(bits as i64)
                    }
                    _ => self.typed(arg),
                });
            }
            if !input.code.chars().any(|letter| class_named(letter).is_some()) {
                return self.refuse_assembly(format!("the operand for `{}` must be a constant", input.code));
            }
        }
        let class = self.register_class(input)?;
        let register = if !self.ty(arg).is_vector() && class_of(self.ty(arg)) == class {
            self.register(arg)
        } else {
            let words = self.words_of(arg);
            self.joined(words, class)
        };
        let AsmRole::TiedTo(index) = input.role else { return Ok(register) };
        self.push(&["mov", untyped(class)], &[outputs[index]], &[register]);
        Ok(outputs[index])
    }

    /// A new register that holds the first of `words`, with zeros for any that are missing.
    fn joined(&mut self, mut words: Operands, class: Class) -> Operand {
        words.resize(word_count(class), Operand::Int(0));
        match class {
            Class::Pred => self.emit(class, &["setp.ne.b32"], &[words[0], Operand::Int(0)]),
            Class::B16 => self.emit(class, &["cvt.u16.u32"], &words),
            Class::B32 => self.emit(class, &["mov.b32"], &words),
            Class::B64 => self.join([words[0], words[1]]),
            Class::B128 => {
                let low = self.join([words[0], words[1]]);
                let high = self.join([words[2], words[3]]);
                self.emit(class, &["mov.b128"], &[Operand::Vector(2), low, high])
            }
        }
    }

    /// The value of type `ty` that `outputs` make: the only one, or the words of all.
    fn assembly_result(&mut self, asm: &InlineAsm, ty: Type, outputs: &[Operand]) -> Result<Val, Error> {
        if outputs.is_empty() {
            return Ok(NOTHING);
        }
        if !ty.is_vector() && self.register_class(&asm.operands[0])? == class_of(ty) {
            return Ok(outputs[0].into());
        }
        let mut words = Operands::new();
        for (output, &register) in asm.outputs().iter().zip(outputs) {
            let mut own = self.split(register);
            own.resize(output.words() as usize, Operand::Int(0));
            words.extend(own);
        }
        Ok(if ty.is_vector() { self.tuple(&words) } else { self.joined(words, class_of(ty)).into() })
    }
}
