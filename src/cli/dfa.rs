//! `wavelift dfa`: prints the deterministic finite automaton with which the packetizer fills a VLIW processor's
//! bundles.

use std::process::ExitCode;

use wavelift_packetizer::{machines, tables};

use super::files;

/// Print the automaton that forms a processor's bundles
#[derive(clap::Args)]
pub struct Args {
    /// The processor, such as cypress
    #[arg(long, value_name = "CPU")]
    mcpu: String,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The next state for each state and class of operation
    #[default]
    Table,
    /// A hash of the table
    Hash,
    /// A drawing, for Graphviz's `dot`
    Graphviz,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let names = || machines::ALL.iter().map(|machine| machine.name);
    let Some((_, dfa)) = names().zip(tables::ALL).find(|&(name, _)| name == args.mcpu) else {
        let known = names().collect::<Vec<_>>().join(", ");
        return Err(format!("`{}` has no automaton; there is one for each of {known}", args.mcpu));
    };
    let text = match args.format {
        Format::Table => dfa.to_string(),
        Format::Hash => format!("{:016x}\n", dfa.hash()),
        Format::Graphviz => dfa.graphviz(),
    };
    files::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
