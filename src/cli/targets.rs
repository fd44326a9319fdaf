//! `wavelift targets`.

use std::process::ExitCode;

use wavelift::{PROCESSORS, Target};

use super::files::Destination;
use super::report;

/// Lists the processors, with the features that each one accepts.
pub fn run() -> Result<ExitCode, String> {
    let rows = PROCESSORS.iter().map(|processor| {
        let usual = Target::new(processor);
        let changes =
            |feature: &&str| Target::parse(processor.name, feature).is_ok_and(|target| target != usual);
        let features = ["+wavefrontsize64", "+cumode", "+xnack", "+sramecc"].into_iter().filter(changes);
        [
            processor.name.to_owned(),
            features.collect::<Vec<_>>().join(","),
            usual.wave_size().to_string(),
            format!("{} KiB", processor.lds_bytes / 1024),
        ]
    });
    let text = report::table(["processor", "features", "wave", "LDS"], 2, rows);
    Destination::Stdout.write(text.as_bytes()).map_err(|error| format!("cannot write the list: {error}"))?;
    Ok(ExitCode::SUCCESS)
}
