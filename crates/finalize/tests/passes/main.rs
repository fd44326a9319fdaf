//! Small kernels through one pass each. A kernel is written, and expected, as instructions in assembly syntax.

#[rustfmt::skip]
mod control_flow;
#[rustfmt::skip]
mod hazards;
#[rustfmt::skip]
mod hints;
#[rustfmt::skip]
mod shrink;
#[rustfmt::skip]
mod waits;

use wavelift_ir::Loc;
use wavelift_isa::{Assembler, Target};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

/// A processor's name, then perhaps a space and its features.
fn target(name: &str) -> Target {
    let (id, mattr) = name.split_once(' ').unwrap_or((name, ""));
    Target::parse(id, mattr).unwrap()
}

/// A line is an instruction or a label. Labels count up from `b1:`, and a comment gives an instruction's note.
fn kernel(lines: &[&str], target: Target) -> Kernel {
    let assembler = Assembler::new(target);
    let instruction = |line: &&str| {
        let (text, comment) = line.split_once(" ; ").unwrap_or((line, ""));
        let parsed = assembler.unchecked_instruction(text).unwrap_or_else(|error| panic!("{line}: {error}"));
        let note = match (parsed.symbol, comment) {
            (Some(label), _) => Note::Target(label[1..].parse().unwrap()),
            (None, "Volatile") => Note::Volatile,
            (None, "Invariant") => Note::Invariant,
            (None, _) => Note::None,
        };
        Instruction { inst: parsed.inst, loc: Loc::NONE, note }
    };
    let block = |lines: &[&str]| Block { insts: lines.iter().map(instruction).collect() };
    Kernel { blocks: lines.split(|line| line.ends_with(':')).map(block).collect(), ..Kernel::default() }
}

/// Reads `text` as a diff: `pass` must remove the lines that start with `-`, and add those with `+`.
#[track_caller]
fn check(pass: fn(&mut Kernel, Target), processor: &str, text: &str) {
    let target = target(processor);
    let side = |omitted: char| {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(omitted));
        lines.map(|line| line.trim_start_matches(['+', '-', ' '])).collect::<Vec<_>>()
    };
    let mut kernel = kernel(&side('+'), target);
    pass(&mut kernel, target);
    let listing = kernel.display(target).to_string();
    let found: Vec<_> = listing.lines().skip(2).map(str::trim).collect();
    assert!(found == side('-'), "on {processor}, found:\n{listing}");
}
