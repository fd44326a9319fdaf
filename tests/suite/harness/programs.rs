//! A random program computes the same values in the interpreter and as the code of any family.

use wavelift::{Family, Options, Strategy};

use super::execute::{compare, interpret, simulate};
use super::{LEVELS, Verdict, flags, targets};
use crate::random::{self, Dice, Program};

/// The first bytes choose the options and the seed, and the rest nudge the generator's throws.
pub fn check(choices: &[u8]) -> Verdict {
    let Some((&[family, processor, registers, strategy, seed @ ..], nudges)) =
        choices.split_first_chunk::<8>()
    else {
        return Ok(());
    };
    let dice = Dice::nudged(u32::from_le_bytes(seed).into(), nudges.into());
    let is_idiomatic = family / 4 % 3 == 0;
    let has_calls = family / 4 % 6 == 5;
    let family = [Family::Amdgcn, Family::Amdgcn, Family::R600, Family::Ptx][usize::from(family % 4)];
    let program = match family {
        _ if is_idiomatic => random::idioms::generate(dice),
        Family::R600 => random::generate_modest(dice),
        Family::Ptx if has_calls => random::calls::generate_for_ptx(dice),
        Family::Amdgcn if has_calls => random::calls::generate(dice),
        Family::Ptx => random::generate_for_ptx(dice),
        _ => random::generate(dice),
    };

    let mut options = Options::new(targets(family).cycle().nth(processor.into()).unwrap());
    options.verify = true;
    options.opt_level = LEVELS[usize::from(strategy / 3 % 2)];
    options.strategy =
        [Strategy::MaxOccupancy, Strategy::MaxIlp, Strategy::MemoryClause][usize::from(strategy % 3)];
    if family == Family::Amdgcn && registers < 96 {
        let few = Some(32 + u32::from(registers / 4));
        options.limits.vgprs = few;
        options.limits.sgprs = few;
    }
    agree(&program, &options).map_err(|why| format!("{why}\n{}\n{}", flags(&options), program.text))
}

fn agree(Program { text, launch }: &Program, options: &Options) -> Verdict {
    let expected = interpret(text.as_bytes(), launch, options.target.unwrap())?;
    match wavelift::compile(text, options) {
        Ok(output) => compare(&expected, &simulate(&output.bytes, launch)?),
        // A nudged program can outgrow R600's registers.
        Err(error) if error.message().contains("cannot spill") => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}
