//! What must hold for any input. `cargo fuzz` runs these checks at length, and `cargo test` on a few seeds.

pub(crate) mod execute;
pub mod ir;
pub mod machine_ir;
pub mod objects;
pub mod programs;
pub(crate) mod slips;

use wavelift::{ErrorKind, Family, OptLevel, Options, Output, Target};

/// What is wrong, if anything. A panic is a finding too.
pub type Verdict = Result<(), String>;

/// Every level of optimisation.
pub const LEVELS: [OptLevel; 2] = [OptLevel::Full, OptLevel::None];

/// Every processor of `family`, at each wave size that it has.
pub fn targets(family: Family) -> impl Iterator<Item = Target> + Clone {
    let usual = Target::all().filter(move |target| target.family() == family);
    let narrow = usual.clone().filter(move |target| family == Family::Amdgcn && target.wave_size() == 32);
    usual.chain(narrow.map(|target| Target::parse(target.name(), "+wavefrontsize64").unwrap()))
}

/// The flags that give the command these options.
pub(crate) fn flags(options: &Options) -> String {
    let mut flags = vec!["--verify".to_owned()];
    flags.extend((options.opt_level == OptLevel::None).then(|| "-O0".to_owned()));
    flags.extend(options.target.map(|target| format!("--mcpu={target}")));
    let amdgcn = options.target.filter(|target| target.family() == Family::Amdgcn);
    flags.extend(amdgcn.map(|target| format!("--mattr=+wavefrontsize{}", target.wave_size())));
    flags.extend(options.limits.vgprs.map(|most| format!("--max-vgprs={most}")));
    flags.extend(options.limits.sgprs.map(|most| format!("--max-sgprs={most}")));
    flags.push(format!("(with {:?})", options.strategy));
    flags.join(" ")
}

/// The output, or `None` after a refusal. The library turns its own panics into errors, which are findings.
fn compile_or_refuse(text: &[u8], options: &Options) -> Result<Option<Output>, String> {
    match wavelift::compile(text, options) {
        Ok(output) => Ok(Some(output)),
        Err(error) if error.kind() == ErrorKind::Internal => Err(format!("{error}\n{}", flags(options))),
        Err(error) if error.render("input").starts_with("error: ") => Ok(None),
        Err(error) => Err(format!("this refusal has no report: {error}")),
    }
}
