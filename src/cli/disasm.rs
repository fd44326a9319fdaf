//! `wavelift disasm`: disassembles an amdgcn or R600 object, with the addresses that the simulator's reports
//! use.

use std::path::PathBuf;
use std::process::ExitCode;

use wavelift_sim::amdgcn::CodeObject;
use wavelift_sim::r600;

use super::files;

/// Print the kernels of a code object
#[derive(clap::Args)]
pub struct Args {
    /// A code object from any compiler; `-` is standard input
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let name = files::shown(&args.file);
    let contents = files::read_program(&args.file)?;
    let text = if r600::Object::is_elf32(&contents) {
        r600::Object::parse(&contents).map(|object| object.disassembly().to_string())
    } else {
        CodeObject::parse(&contents).map(|object| object.disassembly().to_string())
    };
    let text = text.map_err(|error| format!("{name}: {error}"))?;
    files::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
