//! `wavelift link`: compiles several modules into one output, as a linker does with link-time optimisation.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use object::read::archive::ArchiveFile;

use super::files;
use super::report::{self, Compiled};
use super::setup::Setup;

/// Compile modules of LLVM IR together into one code object, as a device linker does
#[derive(clap::Args)]
pub struct Args {
    /// Files of LLVM bitcode or IR text, or archives of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    setup: Setup,
    /// The output; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print each kernel's registers, LDS, scratch, occupancy and code size
    #[arg(long)]
    stats: bool,
    /// Add line tables, from the IR's !dbg. The code is the same
    #[arg(short = 'g')]
    debug_info: bool,
}

/// The name of a module, and its contents.
type Module = (String, Vec<u8>);

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let mut modules = Vec::new();
    for input in &args.inputs {
        // The output may overwrite none of them.
        args.setup.destination(&args.output, input)?;
        modules.extend(read(input)?);
    }
    if let Some((name, _)) = modules.iter().find(|(_, contents)| contents.starts_with(&object::elf::ELFMAG)) {
        return Err(format!(
            "{name} is machine code, and only IR can be linked; compile it with -foffload-lto"
        ));
    }
    let Some((first, _)) = modules.first() else { return Err("the archives hold no module".into()) };

    let mut options = args.setup.options()?;
    options.debug_info = args.debug_info;
    options.parallel = true;
    let output = match args.setup.compiler(options)?.compile_together(&modules) {
        Ok(output) => output,
        Err(error) => {
            report::note(&format!("{}\n", error.render(first)));
            return Ok(ExitCode::FAILURE);
        }
    };
    args.setup.check_triples(Some(output.target))?;
    let destination = args.setup.destination(&args.output, &args.inputs[0])?;
    destination.write(&output.bytes).map_err(|error| format!("cannot write {destination}: {error}"))?;
    if args.stats {
        let target = output.target.to_string();
        report::note(&report::stats_table(&[Compiled {
            input: first.clone(),
            target,
            kernels: output.kernels,
        }]));
    }
    Ok(ExitCode::SUCCESS)
}

/// The module in a file, or all those in an archive.
fn read(path: &Path) -> Result<Vec<Module>, String> {
    let name = files::shown(path);
    let contents = files::read_program(path)?;
    if !contents.starts_with(&object::archive::MAGIC) {
        return Ok(vec![(name, contents)]);
    }
    members(&name, &contents).map_err(|error| format!("cannot read the archive {name}: {error}"))
}

fn members(name: &str, archive: &[u8]) -> object::Result<Vec<Module>> {
    let mut modules = Vec::new();
    for member in ArchiveFile::parse(archive)?.members() {
        let member = member?;
        let own_name = String::from_utf8_lossy(member.name());
        modules.push((format!("{name}({own_name})"), member.data(archive)?.to_vec()));
    }
    Ok(modules)
}
