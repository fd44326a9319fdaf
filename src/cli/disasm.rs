//! `wavelift disasm`.

use std::path::PathBuf;
use std::process::ExitCode;

use wavelift_sim::amdgcn::CodeObject;

use super::files;

/// Print the kernels of a code object
#[derive(clap::Args)]
pub struct Args {
    /// A code object from any compiler; `-` is standard input
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let (name, mut contents) = (files::shown(&args.file), Vec::new());
    files::read(&args.file, &mut contents).map_err(|error| format!("cannot read {name}: {error}"))?;
    let object = CodeObject::parse(&contents).map_err(|error| format!("{name}: {error}"))?;
    files::print(&object.disassembly().to_string()).map(|()| ExitCode::SUCCESS)
}
