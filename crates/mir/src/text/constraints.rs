//! Reads and writes the constraints and clobbers of an opaque instruction.
//!
//! Each is one word after the sources: `def0:v[4:5]`, `src1:s8`, `def2:src0`, `def3:early` or `clobber:v[0:7]`.

use std::fmt::{self, Formatter};
use std::ops::Range;

use wavelift_isa::Target;

use super::line::{Names, number};
use crate::{BANK_SIZE, Bank, Constraint, Function, Inst, Operand, Reg, Signature, Word};

/// Whether `word` is meant as a constraint or a clobber.
pub fn is_constraint(word: &str) -> bool {
    ["def", "src", "clobber:"].iter().any(|prefix| word.starts_with(prefix))
}

/// Adds what `word` says to `signature`, whose operands are in `words`. Fails if it is misspelt, names no
/// operand, or does not fit the one that it names.
pub fn read(word: &str, signature: &mut Signature, words: &[Word], names: &Names) -> Option<()> {
    let (subject, detail) = word.split_once(':')?;
    if subject == "clobber" {
        let (bank, regs) = physical_registers(detail, names)?;
        signature.clobbers[bank as usize].extend(regs);
        return Some(());
    }
    let operand = match subject.strip_prefix("def") {
        Some(index) => signature.defs.get_mut(number::<usize>(index)?)?,
        None => signature.srcs.get_mut(number::<usize>(subject.strip_prefix("src")?)?)?,
    };
    if detail == "early" {
        operand.is_early_clobber = true;
    } else if operand.constraint != Constraint::Any {
        return None;
    } else if let Some(index) = detail.strip_prefix("src") {
        operand.constraint = Constraint::Tied(number(index)?);
    } else {
        let (bank, regs) = physical_registers(detail, names)?;
        if regs.len() != operand.words.len() || words[operand.words.start].in_bank(bank).is_none() {
            return None;
        }
        operand.constraint = Constraint::Fixed(regs.start as u8);
    }
    Some(())
}

fn physical_registers(word: &str, names: &Names) -> Option<(Bank, Range<usize>)> {
    let reg = names.register(word)?;
    let bank = Bank::ALL.into_iter().find(|bank| bank.file() == reg.file)?;
    let regs = usize::from(reg.index)..usize::from(reg.end());
    (regs.end <= BANK_SIZE).then_some((bank, regs))
}

/// Writes the constraints and clobbers in `signature`, each after a space.
pub fn write(out: &mut Formatter, func: &Function, signature: &Signature, target: Target) -> fmt::Result {
    for (role, operands) in [("def", &signature.defs), ("src", &signature.srcs)] {
        for (index, operand) in operands.iter().enumerate() {
            write_operand(out, &format!("{role}{index}"), operand, func, target)?;
        }
    }
    for bank in Bank::ALL {
        let clobbers: Vec<_> = signature.clobbers[bank as usize].iter().collect();
        let runs = clobbers.chunk_by(|reg, next| reg + 1 == *next);
        for run in runs.flat_map(|run| run.chunks(Inst::MAX_TUPLE_WORDS)) {
            write!(out, " clobber:{}", register_name(bank, run[0]..run[0] + run.len(), target))?;
        }
    }
    Ok(())
}

fn write_operand(
    out: &mut Formatter,
    subject: &str,
    operand: &Operand,
    func: &Function,
    target: Target,
) -> fmt::Result {
    if let Constraint::Tied(source) = operand.constraint {
        write!(out, " {subject}:src{source}")?;
    }
    if let (Some(bank), Some(regs)) = (func.bank_of(operand), operand.fixed_registers()) {
        write!(out, " {subject}:{}", register_name(bank, regs, target))?;
    }
    if operand.is_early_clobber {
        write!(out, " {subject}:early")?;
    }
    Ok(())
}

fn register_name(bank: Bank, regs: Range<usize>, target: Target) -> String {
    if bank == Bank::Scalar && regs.start >= Reg::VCC_PAIR.start {
        wavelift_isa::Reg::sgprs(regs.start as u16, regs.len() as u8).display(target).to_string()
    } else if regs.len() == 1 {
        format!("{}{}", bank.letter(), regs.start)
    } else {
        format!("{}[{}:{}]", bank.letter(), regs.start, regs.end - 1)
    }
}
