//! `wavelift disasm`: disassembles an amdgcn or R600 object, with the addresses that the simulator's reports
//! use.

use std::path::PathBuf;
use std::process::ExitCode;

use wavelift::Target;
use wavelift_sim::amdgcn::CodeObject;
use wavelift_sim::r600;

use super::{bundle, files};

/// Print the kernels of a code object
#[derive(clap::Args)]
pub struct Args {
    /// A code object from any compiler, an offload bundle, or a HIP program; `-` is standard input
    file: PathBuf,
    /// The processor whose code to take from a bundle [default: the only one]
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let name = files::shown(&args.file);
    let file = files::read_program(&args.file)?;
    let target = args.mcpu.as_ref().map(|cpu| Target::parse(cpu, ""));
    let target = target.transpose().map_err(|error| error.to_string())?;
    for contents in bundle::programs(&file, target).map_err(|error| format!("{name}: {error}"))? {
        let text = if r600::Object::is_elf32(contents) {
            r600::Object::parse(contents).map(|object| object.disassembly().to_string())
        } else {
            CodeObject::parse(contents).map(|object| object.disassembly().to_string())
        };
        files::print(&text.map_err(|error| format!("{name}: {error}"))?)?;
    }
    Ok(ExitCode::SUCCESS)
}
