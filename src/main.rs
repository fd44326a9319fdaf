//! The `wavelift` command. Each subcommand has a module of `cli`, with its flags and a function `run`.

mod cli {
    mod bundle;
    pub mod compile;
    pub mod dfa;
    pub mod disasm;
    pub mod explain;
    pub mod files;
    pub mod link;
    pub mod llc;
    pub mod lld;
    pub mod report;
    pub mod run;
    mod setup;
    pub mod targets;
}

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// With the system's allocator, small kernels take noticeably longer to compile.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A GPU code generator that needs no LLVM
#[derive(Parser)]
#[command(version)]
enum Command {
    Compile(cli::compile::Args),
    Link(cli::link::Args),
    Run(cli::run::Args),
    Explain(cli::explain::Args),
    Disasm(cli::disasm::Args),
    Dfa(cli::dfa::Args),
    HipConfig(cli::lld::Args),
    /// List the processors
    Targets,
    /// Print a script that teaches a shell to complete these commands
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let words = cli::lld::translate(std::env::args_os().collect());
    let outcome = match cli::llc::parse(words.into_iter()) {
        Command::Compile(args) => cli::compile::run(&args),
        Command::Link(args) => cli::link::run(&args),
        Command::Run(args) => cli::run::run(&args),
        Command::Explain(args) => cli::explain::run(&args),
        Command::Disasm(args) => cli::disasm::run(&args),
        Command::Dfa(args) => cli::dfa::run(&args),
        Command::HipConfig(args) => cli::lld::run(&args),
        Command::Targets => cli::targets::run(),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|message| {
        cli::report::note(&format!("error: {message}\n"));
        ExitCode::FAILURE
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "wavelift", &mut script);
    cli::files::print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
