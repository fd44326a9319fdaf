//! Reads the little of assembly syntax that these tests use: operands, but no modifiers.

use wavelift_ir::Loc;
use wavelift_isa::{
    Counters, Encoding, File, Flags, Format, Inst, Opcode, Operand, OperandType, Reg, Target,
};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

/// A line is an instruction or a label. Labels count up from `b1:`.
pub fn kernel(lines: &[&str], target: Target) -> Kernel {
    let block =
        |lines: &[&str]| Block { insts: lines.iter().map(|line| instruction(line, target)).collect() };
    Kernel { blocks: lines.split(|line| line.ends_with(':')).map(block).collect(), ..Kernel::default() }
}

fn instruction(line: &str, target: Target) -> Instruction {
    let (text, note) = match line.split_once(" ; ") {
        Some((text, "Volatile")) => (text, Note::Volatile),
        Some((text, _)) => (text, Note::Invariant),
        None => (line, Note::None),
    };
    let (mnemonic, rest) = text.split_once(' ').unwrap_or((text, ""));
    let name = mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
    let is_named = |opcode: &&Opcode| target.has(**opcode) && opcode.info().mnemonic(target) == name;
    let opcode = *Opcode::ALL.iter().find(is_named).unwrap_or_else(|| panic!("no opcode for `{line}`"));
    let mut inst = match opcode {
        Opcode::Drain => Inst::drain(bitflags::parser::from_str::<Counters>(rest).unwrap(), target),
        _ if opcode.info().is(Flags::BRANCH) => {
            return Instruction::branch(opcode, rest[1..].parse().unwrap(), Loc::NONE, target);
        }
        _ if opcode.info().format == Format::Sopp => Inst::with_imm(opcode, number(rest) as u16, target),
        _ => with_operands(opcode, rest, target),
    };
    if mnemonic.ends_with("_e32") {
        inst.encoding = Encoding::E32;
    }
    Instruction { inst, loc: Loc::NONE, note }
}

fn with_operands(opcode: Opcode, text: &str, target: Target) -> Inst {
    let info = opcode.info();
    let mut words = text.split(", ");
    let mut next = |ty: &OperandType| match ty.fixed(target) {
        Some(reg) => reg.into(),
        None if *ty == OperandType::Off => Operand::None,
        None => operand(words.next().unwrap(), target),
    };
    let defs: Vec<_> =
        info.defs.iter().take(if info.name.contains("cmpx") { 0 } else { 3 }).map(&mut next).collect();
    let untied = info.tied.map_or(info.srcs.len(), usize::from);
    let srcs: Vec<_> =
        info.srcs[..if info.format == Format::Smem { 1 } else { untied }].iter().map(next).collect();
    Inst::new(opcode, &defs, &srcs, target)
}

fn number(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).unwrap(),
        None => text.parse::<i32>().unwrap_or_default() as u32,
    }
}

fn operand(text: &str, target: Target) -> Operand {
    let file = match (text, &text[..1]) {
        ("off", _) => return Operand::None,
        ("vcc", _) => return target.vcc().into(),
        ("exec", _) => return target.exec().into(),
        ("vcc_lo", _) => return Reg::VCC_LO.into(),
        ("exec_lo", _) => return Reg::EXEC_LO.into(),
        (_, "s") => File::Scalar,
        (_, "v") => File::Vector,
        (_, "a") => File::Accumulator,
        _ => return Operand::Const(number(text).into()),
    };
    let range = text[1..].trim_end_matches(".l").trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    Reg::new(file, number(first) as u16, (number(last) - number(first) + 1) as u8).into()
}
