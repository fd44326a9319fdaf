//! IR, as text or as bitcode, is refused, or else it prints, runs and compiles.

use wavelift::sim::Program;
use wavelift::{Family, FileType, Options};
use wavelift_ir::{Dialect, limits};

use super::{LEVELS, Verdict, compile_or_refuse, flags, objects, targets};

/// The length of `text` chooses the options, so that any file of IR is an input as it is.
pub fn check(text: &[u8]) -> Verdict {
    let Ok(module) = wavelift_ir::read(text) else {
        return compile_or_refuse(text, &Options::default()).map(drop);
    };
    let printed = module.to_string();
    if printed.len() <= limits::TEXT_BYTES {
        wavelift_ir::read(&printed).map_err(|error| format!("the printed text is refused: {error}"))?;
    }
    objects::run(&Program::load(text).map_err(|error| error.to_string())?);

    let options = options(module.dialect, text.len());
    let Some(output) = compile_or_refuse(text, &options)? else { return Ok(()) };
    // In PTX the input's own assembly is written through, with any mistakes that it has.
    let has_own_assembly = module.assembly.iter().any(|asm| asm.origin.is_none());
    let may_be_malformed = has_own_assembly && output.target.family() == Family::Ptx;
    if options.file_type == FileType::Object && !may_be_malformed {
        Program::load(&output.bytes)
            .map_err(|error| format!("the output is refused: {error}\n{}", flags(&options)))?;
    }
    Ok(())
}

fn options(dialect: Dialect, choice: usize) -> Options {
    let family = match (dialect, choice % 5) {
        (Dialect::Nvptx, _) => Family::Ptx,
        (Dialect::R600, _) | (_, 0) => Family::R600,
        (_, 1) => Family::Ptx,
        _ => Family::Amdgcn,
    };
    let mut options = Options::new(targets(family).cycle().nth(choice / 5 % 100).unwrap());
    options.verify = true;
    options.opt_level = LEVELS[choice / 7 % 2];
    options.debug_info = choice.is_multiple_of(3);
    if choice.is_multiple_of(7) {
        options.file_type = FileType::Assembly;
    }
    if choice.is_multiple_of(11) {
        options.limits.vgprs = Some(24);
        options.limits.sgprs = Some(24);
    }
    options
}
