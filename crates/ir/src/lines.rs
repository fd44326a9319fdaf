//! The source line of each location, for debug info.
//!
//! Instructions carry only a [`Loc`]. Lines are looked up when the output is written, in a [`LineTable`] that the
//! reader supplies. So they cost nothing unless they are asked for, and asking for them cannot change the code.

use crate::Loc;
use crate::collections::{Lookup, OrderedMap};

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The number of the file. In what [`Lines::find`] gives, it is an index into [`Lines::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if it is not known.
    pub column: u32,
}

/// What a reader knows about the locations that it has handed out.
pub trait LineTable: Send + Sync {
    /// The line of the instruction or function at `loc`. The table may number its files in any way.
    fn line(&mut self, loc: Loc) -> Option<Line>;

    /// The path of a file that [`LineTable::line`] has named.
    fn path(&self, file: u32) -> &str;
}

/// Finds lines in a [`LineTable`], and numbers their files in the order in which they are first found.
pub struct Lines<'a> {
    table: Box<dyn LineTable + 'a>,
    prefixes: &'a [(String, String)],
    files: OrderedMap<String, ()>,
    /// The index in `files` of each of the table's files.
    file_indices: Lookup<u32, u32>,
}

impl<'a> Lines<'a> {
    /// Each of `prefixes` is the start of a path and its replacement, as for clang's `-fdebug-prefix-map`. Where
    /// several fit a path, the last counts.
    pub fn of_table(table: impl LineTable + 'a, prefixes: &'a [(String, String)]) -> Self {
        Self {
            table: Box::new(table),
            prefixes,
            files: OrderedMap::default(),
            file_indices: Lookup::default(),
        }
    }

    /// The paths of the lines found so far.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The line of the instruction or function at `loc`, if it has one.
    pub fn find(&mut self, loc: Loc) -> Option<Line> {
        let line = self.table.line(loc)?;
        let file = *self.file_indices.get_or_insert_with(line.file, || {
            let path = output_path(self.table.path(line.file), self.prefixes);
            let (index, _) = self.files.insert_full(path, ());
            index as u32
        });
        Some(Line { file, ..line })
    }
}

/// `path` as the output spells it.
fn output_path(path: &str, prefixes: &[(String, String)]) -> String {
    let remapped = |(from, to): &(String, String)| Some(format!("{to}{}", path.strip_prefix(from)?));
    let path = prefixes.iter().rev().find_map(remapped).unwrap_or_else(|| path.to_owned());
    // DWARF ends a path at a zero byte, and cannot hold an empty one.
    if path.is_empty() { "<unnamed>".into() } else { path.replace(char::is_control, "?") }
}
