//! `wavelift explain`: compiles one input, and writes the HTML page that shows each pass.

use std::path::PathBuf;
use std::process::ExitCode;

use super::setup::Setup;
use super::{files, report};

/// Write one HTML page that shows how a kernel is compiled, pass by pass
#[derive(clap::Args)]
pub struct Args {
    /// A file of LLVM bitcode or IR text; `-` is standard input
    input: PathBuf,
    /// The page; `-` is standard output [default: the input's stem, with .html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let compiler = args.setup.compiler(args.setup.options()?)?;
    let destination = match &args.output {
        Some(output) => args.setup.destination(output, &args.input)?,
        None => files::in_folder(None, std::slice::from_ref(&args.input), "html")?.remove(0),
    };
    let name = files::shown(&args.input);
    let mut text = Vec::new();
    files::read(&args.input, &mut text).map_err(|error| format!("cannot read {name}: {error}"))?;
    match compiler.explain(&name, text) {
        Ok(page) => {
            destination
                .write(page.as_bytes())
                .map_err(|error| format!("cannot write {destination}: {error}"))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            report::note(&format!("{}\n", error.render(&name)));
            Ok(ExitCode::FAILURE)
        }
    }
}
