//! The source line of each location, for debug info.
//!
//! The reader skips debug metadata, and a [`Loc`] is only a place in the IR's text. So whoever wants lines
//! comes back to that place, and follows its `!dbg`. Asking for them cannot change the code.

use super::Reader;
use super::cursor::{Name, Parsed, refuse, unescape};
use crate::collections::{Lookup, OrderedMap};
use crate::{Loc, Source};

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// An index into [`Lines::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if it is not known.
    pub column: u32,
}

/// Finds lines: those that a text's debug metadata gives, or else the text's own.
pub struct Lines<'a> {
    sources: &'a [Source<'a>],
    /// Pairs of a path's start and its replacement.
    prefixes: &'a [(String, String)],
    /// `None` if the sources are not LLVM IR, or their metadata is not wanted.
    reader: Option<Reader<'a>>,
    line_starts: Vec<Vec<usize>>,
    files: OrderedMap<String, ()>,
    /// The file that each `!DIFile` node of each source stands for.
    file_nodes: Lookup<(usize, Name<'a>), u32>,
}

/// The fields of a debug node that bear on lines.
#[derive(Default)]
struct Node<'a> {
    line: u64,
    column: u64,
    scope: Option<Name<'a>>,
    file: Option<Name<'a>>,
    filename: &'a [u8],
    directory: &'a [u8],
}

impl<'a> Lines<'a> {
    /// Where several of `prefixes` fit a path, the last counts.
    pub fn new(sources: &'a [Source<'a>], prefixes: &'a [(String, String)]) -> Self {
        Self { reader: Reader::outlined(sources).ok(), prefixes, ..Self::of_text(sources) }
    }

    /// The texts' own lines, whatever their metadata says.
    pub fn of_text(sources: &'a [Source<'a>]) -> Self {
        let line_starts = |source: &Source| {
            let breaks = source.text.iter().enumerate().filter(|&(_, &byte)| byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(offset, _)| offset + 1)).collect()
        };
        let line_starts = sources.iter().map(line_starts).collect();
        let files = OrderedMap::default();
        let file_nodes = Lookup::default();
        Self { sources, prefixes: &[], reader: None, line_starts, files, file_nodes }
    }

    /// The paths of the lines found so far.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The line of the instruction or function at `loc`. Malformed metadata gives none.
    pub fn find(&mut self, loc: Loc) -> Option<Line> {
        let (unit, offset) = loc.within(self.sources)?;
        if let Some(reader) = &mut self.reader {
            reader.enter(unit);
            if reader.outline.metadata.get(&Name::Text(b"llvm.dbg.cu")).is_some() {
                return self.follow_metadata(unit, offset);
            }
        }
        let line = self.line_starts[unit].partition_point(|&start| start <= offset) as u32;
        Some(Line { file: self.file(self.sources[unit].name), line, column: 0 })
    }

    fn follow_metadata(&mut self, unit: usize, offset: usize) -> Option<Line> {
        let reader = self.reader.as_mut()?;
        let name = reader.attachment(offset).ok()?;
        let place = reader.debug_node(name).ok()?;
        let file = place.file.or_else(|| reader.debug_node(place.scope?).ok()?.file)?;
        let line = u32::try_from(place.line).ok().filter(|&line| line != 0)?;
        let column = u32::try_from(place.column).unwrap_or(0);
        if let Some(&file) = self.file_nodes.get(&(unit, file)) {
            return Some(Line { file, line, column });
        }
        let Node { filename, directory, .. } = reader.debug_node(file).ok()?;
        let is_whole = directory.is_empty() || matches!(filename, [b'/' | b'\\', ..] | [_, b':', ..]);
        let path = if is_whole { filename.to_vec() } else { [directory, b"/", filename].concat() };
        let index = self.file(&String::from_utf8_lossy(&unescape(&path)));
        self.file_nodes.insert((unit, file), index);
        Some(Line { file: index, line, column })
    }

    fn file(&mut self, path: &str) -> u32 {
        let remapped = |(from, to): &(String, String)| Some(format!("{to}{}", path.strip_prefix(from)?));
        let path = self.prefixes.iter().rev().find_map(remapped).unwrap_or_else(|| path.to_owned());
        // Line tables end a path at a zero, and have no room for an empty one.
        let path = if path.is_empty() { "<unnamed>".into() } else { path.replace(char::is_control, "?") };
        self.files.insert_full(path, ()).0 as u32
    }
}

impl<'a> Reader<'a> {
    /// The node that `!dbg` names in the statement at `offset`.
    fn attachment(&mut self, offset: usize) -> Parsed<Name<'a>> {
        self.text.seek(offset);
        self.text.skip_item()?;
        // A line that ends in a comma goes on.
        while self.text.eat(b',') || !self.text.at_line_start() {
            if !self.text.eat(b'!') {
                self.text.skip_item()?;
            } else if self.text.eat_word("dbg") {
                return self.text.name(b'!');
            }
        }
        refuse(Loc::NONE, "there is no `!dbg`")
    }

    /// Reads `!DIThing(key: value, ...)`.
    fn debug_node(&mut self, name: Name<'a>) -> Parsed<Node<'a>> {
        let Some(&offset) = self.outline.metadata.get(&name) else {
            return refuse(Loc::NONE, "there is no such node");
        };
        self.text.seek(offset);
        self.text.name(b'!')?;
        self.text.expect(b'(')?;
        let mut node = Node::default();
        self.list(b')', |Reader { text, .. }| {
            let key = text.word();
            text.expect(b':')?;
            match key {
                b"line" => node.line = text.number()?,
                b"column" => node.column = text.number()?,
                b"scope" if text.peek() == b'!' => node.scope = Some(text.name(b'!')?),
                b"file" if text.peek() == b'!' => node.file = Some(text.name(b'!')?),
                b"filename" => node.filename = text.string()?,
                b"directory" => node.directory = text.string()?,
                _ => {}
            }
            while !matches!(text.peek(), b',' | b')') {
                text.skip_item()?;
            }
            Ok(())
        })?;
        Ok(node)
    }
}
