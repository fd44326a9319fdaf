//! What the command prints for people: tables of statistics and times, a progress count, and messages on
//! standard error.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use wavelift::{KernelStats, PassTime};

/// The kernels of one input.
#[derive(serde::Serialize)]
pub struct Compiled {
    pub input: String,
    pub target: String,
    pub kernels: Vec<KernelStats>,
}

/// A count that appears on a terminal once a batch has proved long, and is wiped at its end.
pub struct Progress {
    done: Mutex<usize>,
    total: usize,
    start: Instant,
}

impl Progress {
    /// How long a batch runs before the count appears.
    const DELAY: Duration = Duration::from_millis(300);

    /// `None` if standard error is no terminal.
    pub fn new(total: usize) -> Option<Self> {
        if !std::io::stderr().is_terminal() {
            return None;
        }
        Some(Self { done: Mutex::new(0), total, start: Instant::now() })
    }

    pub fn advance(&self) {
        let Ok(mut done) = self.done.lock() else { return };
        *done += 1;
        if self.start.elapsed() > Self::DELAY {
            let count = format!("{done}/{}", self.total);
            let shown = if *done == self.total { " ".repeat(count.len()) } else { count };
            note(&format!("{shown}\r"));
        }
    }
}

/// Writes to standard error. A failure is ignored, since there is nowhere left to report it.
pub fn note(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).ok();
}

/// Lines up the cells of `rows`: the first `names` columns to the left, and the rest to the right.
pub fn table<const N: usize>(
    header: [&str; N],
    names: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
    // A format's width has 16 bits, and one very long name should not push all others aside.
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(100);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < names { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn stats_table(compiled: &[Compiled]) -> String {
    let kernels = compiled.iter().flat_map(|file| file.kernels.iter().map(move |kernel| (file, kernel)));
    let rows = kernels.map(|(file, kernel)| {
        [
            file.input.clone(),
            kernel.name.escape_debug().to_string(),
            kernel.vgprs.to_string(),
            kernel.agprs.to_string(),
            kernel.sgprs.to_string(),
            kernel.lds_bytes.to_string(),
            kernel.scratch_bytes.to_string(),
            kernel.occupancy.to_string(),
            kernel.code_bytes.to_string(),
        ]
    });
    table(["input", "kernel", "VGPRs", "AGPRs", "SGPRs", "LDS", "scratch", "occupancy", "code"], 2, rows)
}

pub fn stats_json(compiled: &[Compiled]) -> String {
    serde_json::to_string_pretty(compiled).expect("strings and numbers are JSON") + "\n"
}

pub fn times_table(times: &[PassTime]) -> String {
    let seconds = times.iter().map(|time| (time.pass, time.time.as_secs_f64()));
    // Starting above zero keeps the shares from being 0/0.
    let total = seconds.clone().fold(f64::MIN_POSITIVE, |total, (_, seconds)| total + seconds);
    let rows = seconds.chain([("total", total)]).map(|(pass, seconds)| {
        [pass.to_owned(), format!("{:.3}", seconds * 1e3), format!("{:.1}%", 100.0 * seconds / total)]
    });
    table(["pass", "ms", "share"], 1, rows)
}
