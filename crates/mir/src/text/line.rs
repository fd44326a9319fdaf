//! Splits a line of machine IR text into its parts, which are the same before and after register allocation:
//! `results = operation sources attributes -> targets`.

use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::{Assembler, Opcode, Reg, Target};

use super::attributes::Attributes;

/// The longest instruction. Only a phi has no bound of its own.
const LINE_BYTES: usize = 4 << 20;

/// A line without its comment and its margins.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub loc: Loc,
}

/// The words of one operand: none for `_`, and several between brackets.
pub type Operand<'a> = Vec<&'a str>;

/// What stands before the tied source.
const TIED: &str = "tied:";

/// The line of an instruction, with its operands still as text.
#[derive(Default)]
pub struct Parts<'a> {
    pub defs: Vec<Operand<'a>>,
    pub operation: &'a str,
    pub srcs: Vec<Operand<'a>>,
    pub tied: Option<Operand<'a>>,
    pub attributes: Attributes,
    pub targets: Vec<Block>,
    /// The string of assembly text that may end the line.
    pub assembly: Option<String>,
}

/// A decimal or hexadecimal number that fits `T`.
pub fn number<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let wide = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    wide.ok()?.try_into().ok()
}

impl<'a> Line<'a> {
    pub fn fault(self, message: impl Into<String>) -> Error {
        Error::new(self.loc, message)
    }

    pub fn expected(self, what: &str, found: &str) -> Error {
        self.fault(format!("expected {what}, found `{found}`"))
    }

    /// The block that `word` names, in a kernel of `count` blocks.
    pub fn block(self, word: &str, count: usize) -> Result<Block, Error> {
        let index = word.strip_prefix('b').and_then(number::<u32>).filter(|&index| (index as usize) < count);
        index.map(Block::from_u32).ok_or_else(|| self.expected("a block of this kernel", word))
    }

    pub fn parts(self, block_count: usize) -> Result<Parts<'a>, Error> {
        if self.text.len() > LINE_BYTES {
            return Err(
                self.fault(format!("this instruction is longer than the limit of {} MiB", LINE_BYTES >> 20))
            );
        }
        let (text, quoted) = self.text.split_at(self.text.find('"').unwrap_or(self.text.len()));
        let (text, targets) = text.split_once("->").unwrap_or((text, ""));
        let (defs, text) = text.split_once('=').unwrap_or(("", text));
        let (operation, srcs) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let targets =
            targets.split_whitespace().map(|word| self.block(word, block_count)).collect::<Result<_, _>>()?;
        let mut parts = Parts { defs: self.operands(defs)?, operation, targets, ..Parts::default() };
        if !quoted.is_empty() {
            let assembly = serde_json::from_str(quoted).ok().filter(|_| operation == "opaque");
            parts.assembly = Some(assembly.ok_or_else(|| self.fault("only `opaque` may end in a string"))?);
        }
        let mut operands = self.operands(srcs)?.into_iter();
        while let Some(operand) = operands.next() {
            match operand[..] {
                [TIED] => {
                    parts.tied = Some(operands.next().ok_or_else(|| self.fault("`tied:` names no operand"))?)
                }
                [word] if parts.attributes.read(word).is_some() => {}
                _ => parts.srcs.push(operand),
            }
        }
        Ok(parts)
    }

    fn operands(self, text: &'a str) -> Result<Vec<Operand<'a>>, Error> {
        let is_gap = |next: char| next.is_whitespace() || next == ',';
        let mut operands = Vec::new();
        let mut rest = text.trim_start_matches(is_gap);
        while !rest.is_empty() {
            let (operand, after) = match rest.strip_prefix('[') {
                Some(inside) => inside.split_once(']').ok_or_else(|| self.fault("a `[` is not closed"))?,
                None if let Some(after) = rest.strip_prefix(TIED) => (TIED, after),
                None => rest.split_once(is_gap).unwrap_or((rest, "")),
            };
            operands.push(operand.split(is_gap).filter(|word| !matches!(*word, "" | "_")).collect());
            rest = after.trim_start_matches(is_gap);
        }
        Ok(operands)
    }
}

/// What a target calls its opcodes and its registers, which is what its assembler calls them.
pub struct Names {
    pub target: Target,
    assembler: Assembler,
}

impl Names {
    pub fn new(target: Target) -> Self {
        Self { target, assembler: Assembler::new(target) }
    }

    pub fn opcode(&self, line: Line, word: &str) -> Result<Opcode, Error> {
        let opcode = self.assembler.opcode(word);
        opcode.ok_or_else(|| line.fault(format!("{} has no instruction `{word}`", self.target.name)))
    }

    /// A register such as `v3`, `s[4:7]` or `vcc_lo`.
    pub fn register(&self, word: &str) -> Option<Reg> {
        Reg::parse(word, self.target)
    }
}
