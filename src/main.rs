//! The `wavelift` command.

mod cli {
    pub mod compile;
    pub mod dfa;
    pub mod disasm;
    mod files;
    pub mod report;
    pub mod run;
    pub mod targets;
}

use std::process::ExitCode;

use clap::Parser;

/// Small kernels spend a seventh of their compile time in the system's allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A GPU code generator that needs no LLVM
#[derive(Parser)]
#[command(version)]
enum Command {
    Compile(cli::compile::Args),
    Run(cli::run::Args),
    Disasm(cli::disasm::Args),
    Dfa(cli::dfa::Args),
    /// List the processors
    Targets,
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(args) => cli::compile::run(&args),
        Command::Run(args) => cli::run::run(&args),
        Command::Disasm(args) => cli::disasm::run(&args),
        Command::Dfa(args) => cli::dfa::run(&args),
        Command::Targets => cli::targets::run(),
    };
    outcome.unwrap_or_else(|message| {
        cli::report::note(&format!("error: {message}\n"));
        ExitCode::FAILURE
    })
}
