//! `wavelift targets`: prints a table of the processors.

use std::process::ExitCode;

use wavelift::Target;

use super::{files, report};

/// Lists the processors, with the features that each one accepts.
pub fn run() -> Result<ExitCode, String> {
    let rows = Target::all().map(|usual| {
        let changes =
            |feature: &&str| Target::parse(usual.name(), feature).is_ok_and(|target| target != usual);
        let features = ["+wavefrontsize64", "+cumode", "+xnack", "+sramecc"].into_iter().filter(changes);
        [
            usual.name().to_owned(),
            features.collect::<Vec<_>>().join(","),
            usual.wave_size().to_string(),
            format!("{} KiB", usual.lds_bytes() / 1024),
        ]
    });
    let text = report::table(["processor", "features", "wave", "LDS"], 2, rows);
    files::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
