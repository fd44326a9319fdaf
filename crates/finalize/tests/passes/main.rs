//! Small kernels through one pass each. A kernel is written, and expected, as instructions in assembly syntax.

#[rustfmt::skip]
mod control_flow;
#[rustfmt::skip]
mod hazards;
#[rustfmt::skip]
mod hints;
mod reader;
#[rustfmt::skip]
mod shrink;
#[rustfmt::skip]
mod waits;

use wavelift_isa::Target;
use wavelift_mir::program::Kernel;

/// A processor's name, then perhaps a space and its features.
fn target(name: &str) -> Target {
    let (id, mattr) = name.split_once(' ').unwrap_or((name, ""));
    Target::parse(id, mattr).unwrap()
}

/// Reads `text` as a diff: `pass` must remove the lines that start with `-`, and add those with `+`.
#[track_caller]
fn check(pass: fn(&mut Kernel, Target), processor: &str, text: &str) {
    let target = target(processor);
    let side = |omitted: char| {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(omitted));
        lines.map(|line| line.trim_start_matches(['+', '-', ' '])).collect::<Vec<_>>()
    };
    let mut kernel = reader::kernel(&side('+'), target);
    pass(&mut kernel, target);
    let listing = kernel.display(target).to_string();
    let found: Vec<_> = listing.lines().skip(2).map(str::trim).collect();
    assert!(found == side('-'), "on {processor}, found:\n{listing}");
}
