//! Lets a command line that was written for `llc` be parsed as one of ours.

use std::ffi::{OsStr, OsString};

/// The options that `llc` spells with one dash.
const LONG_OPTIONS: [&str; 8] =
    ["mcpu", "march", "mtriple", "mattr", "filetype", "stop-after", "start-before", "run-pass"];

/// Gives those options their second dash. Under the name `llc`, or `llc-22` and the like, the command
/// is `compile`, and as with `llc` it writes assembly unless told otherwise.
pub fn respell(mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut respelled: Vec<_> = words.next().into_iter().collect();
    let name = respelled.first().and_then(|path| std::path::Path::new(path).file_stem()?.to_str());
    let is_llc = name.is_some_and(|name| name.split('-').next() == Some("llc"));
    let mut are_files = false;
    respelled.extend(words.map(|word| {
        are_files |= word == "--";
        if are_files || !is_long_option(&word) {
            word
        } else {
            [OsStr::new("-"), &word].into_iter().collect()
        }
    }));
    if is_llc {
        let has_type = respelled.iter().any(|word| word.as_encoded_bytes().starts_with(b"--filetype"));
        let added = ["compile"].into_iter().chain((!has_type).then_some("--filetype=asm"));
        respelled.splice(1..1, added.map(OsString::from));
    }
    respelled
}

fn is_long_option(word: &OsStr) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next());
    name.is_some_and(|name| LONG_OPTIONS.contains(&name))
}
