//! Writes a PTX kernel's body: its declarations and instructions. This is most of the text, so it avoids `format!`.

use wavelift_ir::{AsmPiece, InlineAsm, Module};
use wavelift_mir::ptx::{Extent, Kernel, Operand, Prefix, Reg, Symbol};

use super::header::declaration;
use super::names::Names;
use super::variables::Variables;
use crate::directives::Directives;
use crate::text::{append, push_number, push_short};

/// The type and the name of each [`Class`](wavelift_mir::ptx::Class) of register.
const CLASSES: [(&str, &str); 5] =
    [(".pred", "%p"), (".b16", "%h"), (".b32", "%r"), (".b64", "%rd"), (".b128", "%rq")];

pub(super) fn write(
    out: &mut String,
    module: &Module,
    kernel: &Kernel,
    names: &Names,
    variables: &Variables,
    directives: &mut Directives,
) {
    let (numbers, counts) = Numbers::new(kernel);
    out.push_str("{\n");
    for ((ty, name), count) in CLASSES.into_iter().zip(counts).filter(|&(_, count)| count > 0) {
        append!(out, "\t.reg {ty} {name}<{count}>;\n");
    }
    for (number, Extent { size, align }) in kernel.slots.iter().enumerate() {
        append!(out, "\t.local .align {align} .b8 $slot{number}[{size}];\n");
    }
    out.push('\n');

    let mut writer = Writer { out, kernel, names, numbers };
    directives.restart();
    for (position, inst) in kernel.insts.iter().enumerate() {
        directives.line(writer.out, inst.loc);
        match inst.prefix {
            Prefix::Label(label) => {
                writer.operand(&mut &[Operand::Label(label)][..]);
                writer.out.push_str(":\n");
                continue;
            }
            Prefix::OpenScope | Prefix::CloseScope => {
                writer.out.push_str(if inst.prefix == Prefix::OpenScope { "\t{\n" } else { "\t}\n" });
                continue;
            }
            Prefix::CallParam(number, ty) => {
                append!(writer.out, "\t{};\n", declaration(&format!("$arg{number}"), Extent::of_passed(ty)));
                continue;
            }
            Prefix::Assembly(index) => {
                writer.assembly(&module.assembly[index as usize], kernel.operands_of(inst), position);
                continue;
            }
            Prefix::Guard(predicate, value) => {
                writer.out.push_str(if value { "\t@" } else { "\t@!" });
                writer.register(predicate);
                writer.out.push(' ');
            }
            Prefix::LoadFrom(id) => writer.out.extend(["\t", variables.load_from(id)]),
            Prefix::None => writer.out.push('\t'),
        }
        writer.out.push_str(kernel.mnemonic_of(inst));
        let mut operands = kernel.operands_of(inst);
        if !operands.is_empty() {
            writer.out.push(' ');
            writer.operand(&mut operands);
        }
        while !operands.is_empty() {
            writer.out.push_str(", ");
            writer.operand(&mut operands);
        }
        writer.out.push_str(";\n");
    }
    out.push_str("}\n");
}

/// What the text calls each register, within its class, and each label.
struct Numbers {
    registers: Vec<u32>,
    labels: Vec<u32>,
}

impl Numbers {
    const NONE: u32 = u32::MAX;

    /// Also gives the count of each class.
    fn new(kernel: &Kernel) -> (Self, [u32; CLASSES.len()]) {
        let mut registers = vec![Self::NONE; kernel.registers.len()];
        let mut counts = [0; CLASSES.len()];
        let mut labels = Vec::new();
        let mut label_count = 0;
        for inst in &kernel.insts {
            if let Prefix::Label(label) = inst.prefix {
                labels.resize(labels.len().max(label as usize + 1), Self::NONE);
                labels[label as usize] = label_count;
                label_count += 1;
            }
            // Whatever is read is also written, somewhere.
            for result in &kernel.operands_of(inst)[..inst.results.into()] {
                if let Operand::Reg(Reg(id)) = *result
                    && registers[id as usize] == Self::NONE
                {
                    let count = &mut counts[kernel.registers[id as usize] as usize];
                    registers[id as usize] = *count;
                    *count += 1;
                }
            }
        }
        (Self { registers, labels }, counts)
    }
}

struct Writer<'a> {
    out: &'a mut String,
    kernel: &'a Kernel,
    names: &'a Names<'a>,
    numbers: Numbers,
}

impl Writer<'_> {
    /// Removes the first of `operands` and writes it. An address or a vector also takes the operands that it encloses.
    fn operand(&mut self, operands: &mut &[Operand]) {
        match *operands.split_off_first().expect("an address or a vector is followed by its contents") {
            Operand::Reg(reg) => self.register(reg),
            Operand::Int(number) => self.numbered(if number < 0 { "-" } else { "" }, number.unsigned_abs()),
            Operand::F32(bits) => append!(self.out, "0f{bits:08X}"),
            Operand::F64(bits) => append!(self.out, "0d{bits:016X}"),
            Operand::Special(name) => self.out.push_str(name),
            Operand::Symbol(Symbol::Global(id)) => self.out.push_str(self.names.global(id)),
            Operand::Symbol(Symbol::Param(number)) => self.numbered("$param", number.into()),
            Operand::Symbol(Symbol::Slot(number)) => self.numbered("$slot", number.into()),
            Operand::Symbol(Symbol::Return) => self.out.push_str("$return"),
            Operand::Symbol(Symbol::Function(id)) => self.out.push_str(self.names.function(id)),
            Operand::Symbol(Symbol::CallParam(number)) => self.numbered("$arg", number.into()),
            Operand::Label(label) => self.numbered("$L", self.numbers.labels[label as usize].into()),
            Operand::At(offset) => {
                self.out.push('[');
                self.operand(operands);
                if offset != 0 {
                    self.numbered(if offset < 0 { "+-" } else { "+" }, offset.unsigned_abs().into());
                }
                self.out.push(']');
            }
            Operand::Vector(count) => self.enclosed(['{', '}'], count, operands),
            Operand::List(count) => self.enclosed(['(', ')'], count, operands),
        }
    }

    fn enclosed(&mut self, [open, close]: [char; 2], count: u8, operands: &mut &[Operand]) {
        self.out.push(open);
        for index in 0..count {
            if index > 0 {
                self.out.push_str(", ");
            }
            self.operand(operands);
        }
        self.out.push(close);
    }

    /// A label is seen only in its function, so the `position` in that is unique enough to make one from.
    fn assembly(&mut self, asm: &InlineAsm, operands: &[Operand], position: usize) {
        self.out.push('\t');
        for piece in &asm.pieces {
            match *piece {
                AsmPiece::Text(ref text) => self.out.push_str(text),
                AsmPiece::UniqueId => push_number(self.out, position as u64),
                AsmPiece::Operand(index, Some('n')) if let Operand::Int(number) = operands[index] => {
                    self.operand(&mut &[Operand::Int(number.wrapping_neg())][..])
                }
                AsmPiece::Operand(index, _) => self.operand(&mut &operands[index..]),
            }
        }
        self.out.push('\n');
    }

    fn register(&mut self, Reg(id): Reg) {
        let (_, name) = CLASSES[self.kernel.registers[id as usize] as usize];
        self.numbered(name, self.numbers.registers[id as usize].into());
    }

    fn numbered(&mut self, prefix: &str, number: u64) {
        push_short(self.out, prefix);
        push_number(self.out, number);
    }
}
