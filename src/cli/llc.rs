//! Parses the command line, so that one which was written for LLVM's `llc` works too.

use std::ffi::{OsStr, OsString};
use std::process;

use clap::error::ErrorKind;

use super::{files, report};

/// The options that `llc` spells with one dash.
const LONG_OPTIONS: [&str; 11] = [
    "mcpu",
    "march",
    "mtriple",
    "mattr",
    "filetype",
    "fp-contract",
    "stop-after",
    "start-before",
    "run-pass",
    "verify-machineinstrs",
    "version",
];

/// Parses `words`, where those options may lack their second dash. Under the name `llc`, or `llc-22` and the like,
/// the command is `compile`, and as with `llc` it reads standard input and writes assembly unless told otherwise.
pub fn parse<T: clap::Parser>(words: impl Iterator<Item = OsString>) -> T {
    try_parse(words).unwrap_or_else(|answer| match answer.print() {
        // The help or the version was asked for, and `clap` would hide that it got lost.
        Err(error) if !answer.use_stderr() => {
            report::note(&format!("error: {}\n", files::cannot_print(&error)));
            process::exit(1)
        }
        _ => process::exit(answer.exit_code()),
    })
}

fn try_parse<T: clap::Parser>(words: impl Iterator<Item = OsString>) -> Result<T, clap::Error> {
    let mut words = respell(words);
    let name = words.first().and_then(|path| std::path::Path::new(path).file_stem()?.to_str());
    let has = |option: &str| words.iter().any(|word| word.as_encoded_bytes().starts_with(option.as_bytes()));
    if name.is_none_or(|name| name.split('-').next() != Some("llc")) || has("--version") {
        return T::try_parse_from(words);
    }
    let has_form = ["--filetype", "--stop-after", "--run-pass"].into_iter().any(has);
    if !has_form {
        words.insert(1, "--filetype=asm".into());
    }
    words.insert(1, "compile".into());
    T::try_parse_from(&words).or_else(|error| match error.kind() {
        ErrorKind::MissingRequiredArgument => T::try_parse_from(words.into_iter().chain(["-".into()])),
        _ => Err(error),
    })
}

/// Gives each of the [`LONG_OPTIONS`] its second dash. The words after `--` are files, and stay as they are.
fn respell(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut are_files = false;
    let mut respelled = Vec::new();
    for word in words {
        are_files |= word == "--";
        if are_files || !is_long_option(&word) {
            respelled.push(word);
        } else {
            let mut option = OsString::from("-");
            option.push(word);
            respelled.push(option);
        }
    }
    respelled
}

fn is_long_option(word: &OsStr) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next());
    name.is_some_and(|name| LONG_OPTIONS.contains(&name))
}
