//! The names of registers, such as `v3`, `s[4:7]` and `vcc_lo`, in both directions.

use std::fmt::{self, Display};

use crate::processor::Generation;
use crate::register::{File, Reg};
use crate::target::Target;

/// The longest tuple that an instruction takes.
const MAX_TUPLE: u8 = 32;

/// The registers that have one name at any width.
const SINGLES: [(Reg, &str); 7] = [
    (Reg::M0, "m0"),
    (Reg::NULL, "null"),
    (Reg::SHARED_BASE, "src_shared_base"),
    (Reg::SHARED_LIMIT, "src_shared_limit"),
    (Reg::PRIVATE_BASE, "src_private_base"),
    (Reg::PRIVATE_LIMIT, "src_private_limit"),
    (Reg::SCC, "src_scc"),
];

/// The pairs of registers that have a name. Their halves add `_lo` and `_hi` to it.
fn pairs(target: Target) -> &'static [(Reg, &'static str)] {
    const VCC: (Reg, &str) = (Reg::sgprs(Reg::VCC_LO.index, 2), "vcc");
    const EXEC: (Reg, &str) = (Reg::sgprs(Reg::EXEC_LO.index, 2), "exec");
    match target.generation() {
        Generation::Gfx9 => {
            &[VCC, EXEC, (Reg::FLAT_SCRATCH, "flat_scratch"), (Reg::XNACK_MASK, "xnack_mask")]
        }
        Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12 => &[VCC, EXEC],
    }
}

impl Reg {
    /// The name of these registers in assembly text.
    pub fn display(self, target: Target) -> impl Display {
        fmt::from_fn(move |f| {
            let first = self.word(0);
            if let Some((_, name)) = SINGLES.iter().find(|(reg, _)| *reg == first) {
                return f.write_str(name);
            }
            if let Some((pair, name)) = pairs(target).iter().find(|(pair, _)| pair.overlaps(first)) {
                return match self.count {
                    1 if self.index == pair.index => write!(f, "{name}_lo"),
                    1 => write!(f, "{name}_hi"),
                    _ => f.write_str(name),
                };
            }
            let (prefix, number) = match self.file {
                File::Vector => ("v", self.index),
                File::Accumulator => ("a", self.index),
                File::Scalar if Reg::TTMPS.overlaps(first) => ("ttmp", self.index - Reg::TTMPS.index),
                File::Scalar => ("s", self.index),
            };
            match self.count {
                0 | 1 => write!(f, "{prefix}{number}"),
                count => write!(f, "{prefix}[{number}:{}]", number + u16::from(count) - 1),
            }
        })
    }

    /// The registers that `name` stands for: the inverse of [`display`](Self::display).
    ///
    /// Whether `target` has so many registers, and allows a tuple to start there, is for
    /// [`check_operands`](crate::check_operands) to say.
    pub fn parse(name: &str, target: Target) -> Option<Reg> {
        if let Some(&(reg, _)) = SINGLES.iter().find(|(_, single)| *single == name) {
            return Some(reg);
        }
        for &(pair, pair_name) in pairs(target) {
            match name.strip_prefix(pair_name) {
                Some("") => return Some(pair),
                Some("_lo") => return Some(pair.word(0)),
                Some("_hi") => return Some(pair.word(1)),
                _ => {}
            }
        }
        let (prefix, numbers) = name.split_at(name.find(|c: char| !c.is_ascii_lowercase())?);
        let (first, count) = range(numbers)?;
        match prefix {
            "v" => Some(Reg::vgprs(first, count)),
            "a" => Some(Reg::agprs(first, count)),
            "s" => Some(Reg::sgprs(first, count)),
            "ttmp" => {
                Some(Reg::sgprs(Reg::ttmp(first).index, count)).filter(|reg| reg.end() <= Reg::TTMPS.end())
            }
            _ => None,
        }
    }
}

/// Reads `3`, `[3]` or `[4:7]` as a first number and a count.
fn range(text: &str) -> Option<(u16, u8)> {
    let (first, last) = match text.strip_prefix('[') {
        Some(rest) => {
            let inside = rest.strip_suffix(']')?;
            inside.split_once(':').unwrap_or((inside, inside))
        }
        None => (text, text),
    };
    let first: u8 = first.trim().parse().ok()?;
    let last: u8 = last.trim().parse().ok()?;
    let others = last.checked_sub(first)?;
    if others < MAX_TUPLE { Some((first.into(), others + 1)) } else { None }
}
