//! The source line of each location, for debug info.
//!
//! Instructions carry only a [`Loc`]. Lines are looked up when the output is written, in a [`LineTable`] that the
//! reader supplies. So they cost nothing unless they are asked for, and asking for them cannot change the code.

use crate::bitcode::BitcodeLines;
use crate::collections::{Lookup, OrderedMap};
use crate::read::TextLines;
use crate::{Loc, Source, source};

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
    /// The lines that the debug metadata of each source gives, or else a text's own. `prefixes` are as for
    /// [`Lines::of_table`].
    pub fn new(sources: &'a [Source<'a>], prefixes: &'a [(String, String)]) -> Self {
        let table = SourceLines::new(sources, |source, start| {
            if source.is_bitcode() {
                Some(Box::new(BitcodeLines::new(source.text, start)))
            } else {
                Some(Box::new(TextLines::from_metadata(source, start)))
            }
        });
        Self::of_table(table, prefixes)
    }

    /// The texts' own lines, whatever their metadata says. Bitcode has none.
    pub fn of_text(sources: &'a [Source<'a>]) -> Self {
        let table = SourceLines::new(sources, |source, start| {
            if source.is_bitcode() { None } else { Some(Box::new(TextLines::own(source, start))) }
        });
        Self::of_table(table, &[])
    }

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

/// The tables of several sources, as one.
struct SourceLines<'a> {
    sources: &'a [Source<'a>],
    tables: Vec<Option<Box<dyn LineTable + 'a>>>,
    /// Each file so far, as the index of its source and the number that the table of that gives it.
    files: OrderedMap<(usize, u32), ()>,
}

impl<'a> SourceLines<'a> {
    /// `table` is given each source, and the offset of its first [`Loc`].
    fn new(
        sources: &'a [Source<'a>],
        table: fn(Source<'a>, usize) -> Option<Box<dyn LineTable + 'a>>,
    ) -> Self {
        let tables = sources.iter().zip(source::starts(sources)).map(|(&source, start)| table(source, start));
        Self { sources, tables: tables.collect(), files: OrderedMap::default() }
    }
}

impl LineTable for SourceLines<'_> {
    fn line(&mut self, loc: Loc) -> Option<Line> {
        let (source, _) = loc.within(self.sources)?;
        let line = self.tables[source].as_mut()?.line(loc)?;
        let (file, _) = self.files.insert_full((source, line.file), ());
        Some(Line { file: file as u32, ..line })
    }

    fn path(&self, file: u32) -> &str {
        let Some((&(source, file), ())) = self.files.get_index(file as usize) else { return "" };
        self.tables[source].as_ref().map_or("", |table| table.path(file))
    }
}

/// The path that the two fields of a `!DIFile` stand for.
pub(crate) fn joined_path(directory: &[u8], filename: &[u8]) -> Vec<u8> {
    let is_absolute = matches!(filename, [b'/' | b'\\', ..] | [_, b':', ..]);
    if is_absolute || directory.is_empty() { filename.to_vec() } else { [directory, b"/", filename].concat() }
}

/// `path` as the output spells it.
fn output_path(path: &str, prefixes: &[(String, String)]) -> String {
    let remapped = |(from, to): &(String, String)| Some(format!("{to}{}", path.strip_prefix(from)?));
    let path = prefixes.iter().rev().find_map(remapped).unwrap_or_else(|| path.to_owned());
    // DWARF ends a path at a zero byte, and cannot hold an empty one.
    if path.is_empty() { "<unnamed>".into() } else { path.replace(char::is_control, "?") }
}
