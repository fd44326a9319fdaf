//! One HTML page that shows how a module was compiled.
//!
//! The page is a fixed template and one piece of JSON. Its script puts the user's text into the document only as
//! text, and draws one view at a time, so a long kernel costs no more than its longest listing.

mod record;
mod summaries;

use std::collections::BTreeSet;

pub(crate) use record::Record;
use serde_json::{Value, json};
use similar::{Algorithm, DiffOp};
use wavelift_ir::{Lines, Source};

use self::summaries::summary;
use crate::{KernelStats, Output};

/// How many lines around those that became code are shown too.
const CONTEXT: u32 = 3;

/// How much of a line of the input is shown.
const LINE_BYTES: usize = 1000;

/// Two listings with more lines than this between their first and last difference are not compared:
/// the time to do so grows with the square.
const DIFF_LIMIT: usize = 20_000;

pub(crate) fn page(output: &Output, sources: &[Source], prefixes: &[(String, String)]) -> String {
    let mut input = Input { sources, own: Lines::of_text(sources), origins: Lines::new(sources, prefixes) };
    let kernels = output.kernels.iter().zip(&output.records);
    let kernels: Vec<_> = kernels.map(|(stats, record)| kernel(stats, record, output, &mut input)).collect();
    let data = json!({ "target": output.target.to_string(), "kernels": kernels });
    // Without a `<`, no text can end the script that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    let style = include_str!("page.css");
    let script = include_str!("page.js");
    format!(include_str!("page.html"), style = style, data = data, script = script)
}

struct Input<'a> {
    sources: &'a [Source<'a>],
    /// The lines of the IR itself, and those that its debug metadata names.
    own: Lines<'a>,
    origins: Lines<'a>,
}

fn kernel(stats: &KernelStats, record: &Record, output: &Output, input: &mut Input) -> Value {
    let earlier = std::iter::once(None).chain(record.snapshots.iter().map(|(_, text)| Some(text.as_str())));
    let passes = record.snapshots.iter().zip(earlier).map(|((pass, text), earlier)| match earlier {
        Some(earlier) if earlier == text => json!({ "name": pass, "summary": summary(pass) }),
        _ => {
            let changes = earlier.and_then(|earlier| changes(earlier, text));
            json!({ "name": pass, "summary": summary(pass), "text": text, "changes": changes })
        }
    });
    let remarks = output.remarks.iter().filter(|remark| remark.kernel == stats.name);
    let (source, code) = input.listings(record);
    json!({
        "stats": stats,
        "passes": passes.collect::<Vec<_>>(),
        "blocks": record.blocks,
        "plots": record.plots,
        "steps": record.steps,
        "remarks": remarks.map(|remark| &remark.message).collect::<Vec<_>>(),
        "bundles": record.bundles,
        "source": source,
        "code": code,
    })
}

impl Input<'_> {
    /// The lines of the input that `record`'s code came from, and that code. A key links the two.
    fn listings(&mut self, record: &Record) -> (Vec<Value>, Vec<Value>) {
        let mut shown = BTreeSet::new();
        let mut code = Vec::new();
        for (loc, text) in &record.code {
            let place = loc.within(self.sources).zip(self.own.find(*loc));
            let key = place.map(|((source, _), place)| {
                let around = place.line.saturating_sub(CONTEXT)..=place.line + CONTEXT;
                shown.extend(around.map(|line| (source, line)));
                format!("{source}:{}", place.line)
            });
            let origin = self.origins.find(*loc).and_then(|place| {
                Some(format!("{}:{}", self.origins.files().nth(place.file as usize)?, place.line))
            });
            code.push(json!({ "text": text, "key": key, "origin": origin }));
        }
        let mut source = Vec::new();
        for (index, Source { text, .. }) in self.sources.iter().enumerate() {
            let lines = text.split(|&byte| byte == b'\n').zip(1..);
            source.extend(lines.filter(|&(_, line)| shown.contains(&(index, line))).map(|(text, line)| {
                let text = String::from_utf8_lossy(&text[..text.len().min(LINE_BYTES)]);
                json!({ "text": text.trim_end(), "key": format!("{index}:{line}"), "line": line })
            }));
        }
        (source, code)
    }
}

/// Each edit from `old` to `new`: where and how many lines go, and where and how many come.
fn changes(old: &str, new: &str) -> Option<Vec<[usize; 4]>> {
    let [old, new] = [old, new].map(|text| text.lines().map(unnumbered).collect::<Vec<_>>());
    let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    if (old.len() + new.len()).saturating_sub(2 * (same_start + same_end)) > DIFF_LIMIT {
        return None;
    }
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
    let edits = edits.filter(|edit| !matches!(edit, DiffOp::Equal { .. })).map(|edit| {
        let gone = edit.old_range();
        let come = edit.new_range();
        [gone.start, gone.len(), come.start, come.len()]
    });
    Some(edits.collect())
}

/// Values are numbered afresh after each pass, and a new number alone is no change.
fn unnumbered(line: &str) -> String {
    line.split('%').map(|part| part.trim_start_matches(|next: char| next.is_ascii_digit())).collect()
}
