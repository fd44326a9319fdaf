//! Joins the test suite's harness to libFuzzer.

#[path = "../../tests/suite/harness/mod.rs"]
pub mod harness;
#[path = "../../tests/suite/random/mod.rs"]
mod random;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{fs, panic};

use harness::Verdict;
use random::Dice;

/// If this is set, a finding does not end the run, and the shortest input of each kind is kept there.
static FINDINGS: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("WAVELIFT_FINDINGS").map(PathBuf::from));
/// The report of the current input's first panic.
static PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Runs before the first input. libFuzzer's own hook aborts at any panic, even one that the library would catch.
pub fn start() {
    if FINDINGS.is_some() {
        panic::set_hook(Box::new(|report| _ = PANIC.lock().unwrap().get_or_insert(report.to_string())));
    }
}

/// Gives `input` to `target`, and reports what that finds.
pub fn check(target: fn(&[u8]) -> Verdict, input: &[u8]) {
    let Some(folder) = &*FINDINGS else { return target(input).unwrap() };
    let complaint = panic::catch_unwind(|| target(input)).ok().and_then(Result::err);
    let Some(report) = PANIC.lock().unwrap().take().or(complaint) else { return };

    let path = folder.join(format!("{:016x}", kind(&report)));
    if fs::read(&path).map_or(true, |known| input.len() < known.len()) {
        fs::write(&path, input).unwrap();
        fs::write(path.with_extension("txt"), report + "\n").unwrap();
    }
}

/// Reports are of one kind if they name one panic, or their first lines differ only in numbers and quotations.
fn kind(report: &str) -> u64 {
    let line = report.lines().next().unwrap_or_default();
    let mut hasher = DefaultHasher::new();
    if line.starts_with("panicked") {
        line.hash(&mut hasher);
    } else {
        let words = line.split('`').step_by(2).flat_map(str::split_whitespace);
        words.filter(|word| word.chars().all(char::is_alphabetic)).for_each(|word| word.hash(&mut hasher));
    }
    hasher.finish()
}

/// Changes the first `size` bytes of `input`, and gives their new number. Few changes of single bytes leave a text
/// readable, so most are of words and lines.
pub fn mutate_text(input: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let mut dice = Dice::from(u64::from(seed));
    let text = str::from_utf8(&input[..size]).ok().filter(|_| !dice.one_in(4));
    match text.map(|text| harness::slips::in_text(text, &mut dice)) {
        Some(slipped) if slipped.len() <= room => {
            input[..slipped.len()].copy_from_slice(slipped.as_bytes());
            slipped.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(input, size, room),
    }
}

/// The same for bitcode. A change of length breaks every block around it, so most changes are of a few bits.
pub fn mutate_bitcode(input: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let mut dice = Dice::from(u64::from(seed));
    if dice.one_in(8) {
        return libfuzzer_sys::fuzzer_mutate(input, size, room);
    }
    harness::slips::in_bits(&mut input[..size], &mut dice);
    size
}

/// Fills `out` with one text and a piece of the other, and gives their length.
pub fn cross_texts(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    let (Ok(first), Ok(second)) = (str::from_utf8(first), str::from_utf8(second)) else { return 0 };
    let crossed = harness::slips::borrowing(first, second, &mut Dice::from(u64::from(seed)));
    let Some(room) = out.get_mut(..crossed.len()) else { return 0 };
    room.copy_from_slice(crossed.as_bytes());
    crossed.len()
}
