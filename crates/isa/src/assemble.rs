//! The assembler: text in LLVM's syntax to instructions. It is the inverse of the printer, and the counterpart of
//! LLVM's `AMDGPUAsmParser`.
//!
//! It is a recursive-descent parser. The opcode's row says which operands to expect ([`operand`], [`immediate`]),
//! the modifiers follow in any order ([`modifiers`]), and without a suffix such as `_e64` the shortest encoding that
//! fits is chosen. Labels and symbols are handed to the caller unresolved. An integer may be a constant
//! [`expression`]. There are no directives or macros.

mod cursor;
mod expression;
mod immediate;
mod instruction;
mod modifiers;
mod operand;
mod swizzle;
mod symbolic;

pub use cursor::AssemblyError;
use cursor::{Cursor, Result};

use crate::check::{Illegal, check_operands, check_pair};
use crate::decode::decode;
use crate::encode::{Encoded, encode, encode_pair};
use crate::inst::{Dpp, Encoding, Inst};
use crate::layout::dual;
use crate::opcode::{Flags, Format, Opcode};
use crate::processor::{Features, Generation};
use crate::syntax::names::ENCODING_SUFFIXES;
use crate::target::Target;

/// One instruction of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parsed<'a> {
    /// The instruction, or the first half of a VOPD pair.
    pub inst: Inst,
    /// The second half of a VOPD pair.
    pub second: Option<Inst>,
    /// The label that a branch names, or a relocation such as `table@rel32@lo+4`. Zero stands in for its value.
    pub symbol: Option<&'a str>,
}

impl Parsed<'_> {
    /// Its machine code.
    pub fn encode(&self, target: Target) -> Encoded {
        match &self.second {
            Some(second) => encode_pair(&self.inst, second, target),
            None => encode(&self.inst, target),
        }
    }
}

/// A label or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly every statement is an instruction")]
pub enum Statement<'a> {
    /// `name:`
    Label(&'a str),
    /// An instruction.
    Instruction(Parsed<'a>),
}

/// Reads assembly text for one target.
///
/// ```
/// use wavelift_isa::{Assembler, Target};
///
/// let target = Target::parse("gfx1100", "")?;
/// let assembler = Assembler::new(target);
/// let product = assembler.instruction("v_mul_f32 v1, v2, v1")?;
/// assert_eq!(product.encode(target).words(), [0x1002_0302]);
///
/// let error = assembler.instruction("v_mul_f32 v1, v2").unwrap_err();
/// assert_eq!(error.message, "`v_mul_f32` takes 3 operands");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Assembler {
    target: Target,
    /// The target's mnemonics, sorted.
    mnemonics: Vec<(&'static str, Opcode)>,
}

impl Assembler {
    /// An assembler for `target`. Making one sorts the mnemonics, so keep it for more than one instruction.
    pub fn new(target: Target) -> Self {
        let opcodes = Opcode::ALL.iter().copied().filter(|&opcode| target.has(opcode));
        let mut mnemonics: Vec<_> = opcodes.map(|opcode| (opcode.info().mnemonic(target), opcode)).collect();
        mnemonics.sort_unstable();
        Assembler { target, mnemonics }
    }

    /// The opcode that the target calls exactly `mnemonic`, with no suffix.
    pub fn opcode(&self, mnemonic: &str) -> Option<Opcode> {
        let at = self.mnemonics.binary_search_by_key(&mnemonic, |&(name, _)| name).ok()?;
        Some(self.mnemonics[at].1)
    }

    /// Reads lines of labels and instructions. A comment starts with `;` or `//`.
    ///
    /// # Errors
    /// As [`instruction`](Self::instruction), for the first line that has a fault.
    pub fn statements<'a>(&self, text: &'a str) -> Result<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let comment = [";", "//"].into_iter().filter_map(|mark| line.find(mark)).min();
            let mut cursor = Cursor::new(&line[..comment.unwrap_or(line.len())], start);
            while let Some(label) = cursor.label() {
                statements.push(Statement::Label(label));
            }
            if !cursor.is_at_end() {
                statements.push(Statement::Instruction(self.read_checked(&mut cursor)?));
            }
            start += line.len();
        }
        Ok(statements)
    }

    /// Reads one instruction, or one VOPD pair, with no comment. An opcode may have the mnemonic of any generation.
    ///
    /// # Errors
    /// If the text is malformed, or the instruction breaks a rule of the target.
    pub fn instruction<'a>(&self, text: &'a str) -> Result<Parsed<'a>> {
        self.read_checked(&mut Cursor::new(text, 0))
    }

    /// As [`instruction`](Self::instruction), but lets through what the target cannot encode or run, such as a
    /// pseudo-instruction.
    ///
    /// # Errors
    /// If the text is malformed.
    pub fn unchecked_instruction<'a>(&self, text: &'a str) -> Result<Parsed<'a>> {
        self.read(&mut Cursor::new(text, 0))
    }

    fn read_checked<'a>(&self, cursor: &mut Cursor<'a>) -> Result<Parsed<'a>> {
        let start = cursor.position();
        let parsed = self.read(cursor)?;
        match check(&parsed, self.target) {
            Ok(()) => Ok(parsed),
            Err(illegal) => {
                let message =
                    format!("`{}` is illegal on {}: {illegal}", cursor.since(start), self.target.name);
                Err(cursor.error(start, message))
            }
        }
    }

    fn read<'a>(&self, cursor: &mut Cursor<'a>) -> Result<Parsed<'a>> {
        let (inst, symbol) = self.read_half(cursor, Encoding::DualX)?;
        let mut parsed = Parsed { inst, second: None, symbol };
        if inst.encoding == Encoding::DualX {
            cursor.expect("::")?;
            let start = cursor.position();
            let (second, symbol) = self.read_half(cursor, Encoding::DualY)?;
            if second.encoding != Encoding::DualY {
                return Err(cursor.error(start, "both halves of a pair start with `v_dual_`"));
            }
            if symbol.is_some() && parsed.symbol.is_some_and(|first| Some(first) != symbol) {
                return Err(cursor.error(start, "an instruction has room for only one symbol"));
            }
            parsed.second = Some(second);
            parsed.symbol = parsed.symbol.or(symbol);
        }
        if cursor.is_at_end() { Ok(parsed) } else { Err(cursor.expected("the end of the instruction")) }
    }

    /// Reads a mnemonic and all that belongs to it. If that starts with `v_dual_`, it gets the encoding `half`.
    fn read_half<'a>(&self, cursor: &mut Cursor<'a>, half: Encoding) -> Result<(Inst, Option<&'a str>)> {
        let start = cursor.position();
        let word = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        let Some((opcode, encoding)) = self.look_up(word, half) else {
            return Err(cursor.error(start, format!("{} has no instruction `{word}`", self.target.name)));
        };
        // `lds` at the end makes a load another opcode, with other operands.
        let to_lds = opcode.with_other_lds_bit(self.target).filter(|other| other.info().is(Flags::TO_LDS));
        let opcode = to_lds.filter(|_| cursor.has_word("lds")).unwrap_or(opcode);
        instruction::read(cursor, opcode, encoding, self.target)
    }

    /// The opcode that `word` names, and the encoding that it asks for.
    fn look_up(&self, word: &str, half: Encoding) -> Option<(Opcode, Option<Encoding>)> {
        let is_spelled =
            |opcode: Opcode, name: &str| opcode.info().all_mnemonics().any(|other| other == name);
        if let Some(operation) = word.strip_prefix("v_dual_") {
            let name = format!("v_{operation}");
            let &(opcode, _) = dual::OPCODES.iter().find(|&&(opcode, _)| is_spelled(opcode, &name))?;
            return Some((opcode, Some(half)));
        }
        let with_suffix = ENCODING_SUFFIXES
            .iter()
            .find_map(|&(encoding, suffix)| Some((word.strip_suffix(suffix)?, Some(encoding))));
        let (name, encoding) = with_suffix.unwrap_or((word, None));
        // `ds_cmpst` and `ds_cmpstore` take their operands in different orders, so neither stands for the other.
        let is_alias = |&opcode: &Opcode| is_spelled(opcode, name) && !opcode.info().is(Flags::COMPARE_STORE);
        let by_alias = || self.mnemonics.iter().map(|&(_, opcode)| opcode).find(is_alias);
        Some((self.opcode(name).or_else(by_alias)?, encoding))
    }
}

/// Checks the target's rules, and that the machine code says all that the text did.
fn check(parsed: &Parsed, target: Target) -> std::result::Result<(), Illegal> {
    match &parsed.second {
        Some(second) => check_pair(&parsed.inst, second, target)?,
        None => check_operands(&parsed.inst, target)?,
    }
    if parsed.inst.encoding.is_dpp() && !has_dpp(parsed.inst.mods.dpp, target) {
        return Err(Illegal::Modifier);
    }
    // The encoder drops whatever its format has no field for.
    let bytes: Vec<u8> = parsed.encode(target).words().iter().flat_map(|word| word.to_le_bytes()).collect();
    let Ok(mut decoded) = decode(&bytes, target) else { return Err(Illegal::Encoding) };
    if parsed.inst.opcode.info().format == Format::Image && target.generation() == Generation::Gfx9 {
        // The length of the address is not encoded.
        decoded.inst.srcs[0] = parsed.inst.srcs[0];
    }
    if decoded.inst.defs != parsed.inst.defs || decoded.inst.srcs != parsed.inst.srcs {
        Err(Illegal::Register)
    } else if decoded.inst != parsed.inst || decoded.second != parsed.second {
        Err(Illegal::Modifier)
    } else {
        Ok(())
    }
}

/// Whether `target` has this kind of DPP.
fn has_dpp(dpp: Dpp, target: Target) -> bool {
    let is_gfx9 = target.generation() == Generation::Gfx9;
    if is_gfx9 && (dpp.eight_lanes || dpp.fetch_inactive) {
        return false;
    }
    dpp.eight_lanes
        || match dpp.control {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => is_gfx9,
            // `row_newbcast` came with CDNA 2.
            0x150..=0x15f => !is_gfx9 || target.supports(Features::ALIGNED_TUPLES),
            0x160..=0x16f => !is_gfx9,
            _ => false,
        }
}
