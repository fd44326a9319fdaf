//! The `wavelift` command.

mod cli {
    pub mod compile;
    mod files;
    pub mod report;
    pub mod targets;
}

use std::process::ExitCode;

use clap::Parser;

/// A GPU code generator that needs no LLVM
#[derive(Parser)]
#[command(version)]
enum Command {
    Compile(cli::compile::Args),
    /// List the processors
    Targets,
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(args) => cli::compile::run(&args),
        Command::Targets => cli::targets::run(),
    };
    outcome.unwrap_or_else(|message| {
        cli::report::note(&format!("error: {message}\n"));
        ExitCode::FAILURE
    })
}
