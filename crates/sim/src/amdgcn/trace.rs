//! Formats the lines of `--trace`: each executed instruction, with the new contents of the registers that it
//! wrote.

use wavelift_isa::{File, Reg, Target};

use super::program::Step;
use super::registers::Registers;
use crate::mask::lanes_of;

/// How many lanes of a vector result are shown.
const SHOWN_LANES: usize = 4;

/// `text`, followed by the new contents of the registers that `step` wrote.
pub fn line(text: String, step: &Step, registers: &Registers, target: Target) -> String {
    let words = step.usage.writes.iter().flat_map(|&reg| (0..reg.count).map(move |n| reg.word(n)));
    let results: Vec<_> =
        words.map(|reg| format!("{}={}", reg.display(target), contents(reg, registers))).collect();
    if results.is_empty() { text } else { format!("{text:<72} ; {}", results.join(" ")) }
}

fn contents(reg: Reg, registers: &Registers) -> String {
    if reg.file == File::Scalar {
        return registers.scalar(reg).hex(if reg == Reg::SCC { 1 } else { 8 });
    }
    let mut active = lanes_of(registers.exec()).map(|lane| registers.in_lane(reg.into(), lane).hex(8));
    let shown: Vec<_> = active.by_ref().take(SHOWN_LANES).collect();
    let more = if active.next().is_some() { " .." } else { "" };
    format!("[{}{more}]", shown.join(" "))
}
