//! The [`LineTable`] of LLVM IR text.
//!
//! The reader skips debug metadata, and its [`Loc`]s are byte offsets. So this table goes back to the instruction at
//! that offset, and follows its `!dbg`. A text without debug metadata gets its own line numbers.

use super::cursor::{Name, unescape};
use super::reader::Reader;
use crate::collections::Lookup;
use crate::error::{Fallible, refuse};
use crate::{Line, LineTable, Lines, Loc, Source};

impl<'a> Lines<'a> {
    /// The lines that the debug metadata of each text gives, or else the text's own. `prefixes` are as for
    /// [`Lines::of_table`].
    pub fn new(sources: &'a [Source<'a>], prefixes: &'a [(String, String)]) -> Self {
        let table = TextLines { reader: Reader::outlined(sources).ok(), ..TextLines::new(sources) };
        Self::of_table(table, prefixes)
    }

    /// The texts' own lines, whatever their metadata says.
    pub fn of_text(sources: &'a [Source<'a>]) -> Self {
        Self::of_table(TextLines::new(sources), &[])
    }
}

struct TextLines<'a> {
    sources: &'a [Source<'a>],
    /// For each source, the offset of each of its lines.
    line_starts: Vec<Vec<usize>>,
    /// `None` if the sources are not LLVM IR, or their metadata is not wanted.
    reader: Option<Reader<'a>>,
    /// The path of each file: first the sources themselves, and then the `!DIFile`s found so far.
    paths: Vec<String>,
    /// The file that a `!DIFile` stands for, by its source and its name.
    file_nodes: Lookup<(usize, Name<'a>), u32>,
}

impl LineTable for TextLines<'_> {
    fn line(&mut self, loc: Loc) -> Option<Line> {
        let (unit, offset) = loc.within(self.sources)?;
        if let Some(reader) = &mut self.reader {
            reader.enter_unit(unit);
            if reader.named_metadata("llvm.dbg.cu").is_some() {
                return self.line_from_metadata(unit, offset);
            }
        }
        let line = self.line_starts[unit].partition_point(|&start| start <= offset);
        Some(Line { file: unit as u32, line: line as u32, column: 0 })
    }

    fn path(&self, file: u32) -> &str {
        &self.paths[file as usize]
    }
}

impl<'a> TextLines<'a> {
    fn new(sources: &'a [Source<'a>]) -> Self {
        Self {
            sources,
            line_starts: sources.iter().map(|source| line_starts(source.text)).collect(),
            reader: None,
            paths: sources.iter().map(|source| source.name.to_owned()).collect(),
            file_nodes: Lookup::default(),
        }
    }

    /// Follows the `!dbg` of the statement at `offset`. Malformed metadata gives no line.
    fn line_from_metadata(&mut self, unit: usize, offset: usize) -> Option<Line> {
        let reader = self.reader.as_mut()?;
        let name = reader.debug_attachment(offset).ok()?;
        let location = reader.debug_node(name).ok()?;
        let file_node = match location.file {
            Some(file_node) => file_node,
            None => reader.debug_node(location.scope?).ok()?.file?,
        };
        let line = u32::try_from(location.line).ok()?;
        if line == 0 {
            return None;
        }
        let column = u32::try_from(location.column).unwrap_or(0);
        Some(Line { file: self.file_of_node(unit, file_node)?, line, column })
    }

    fn file_of_node(&mut self, unit: usize, name: Name<'a>) -> Option<u32> {
        if let Some(&file) = self.file_nodes.get(&(unit, name)) {
            return Some(file);
        }
        let DebugNode { filename, directory, .. } = self.reader.as_mut()?.debug_node(name).ok()?;
        let is_absolute = matches!(filename, [b'/' | b'\\', ..] | [_, b':', ..]);
        let path = if is_absolute || directory.is_empty() {
            filename.to_vec()
        } else {
            [directory, b"/", filename].concat()
        };
        let file = self.paths.len() as u32;
        self.paths.push(String::from_utf8_lossy(&unescape(&path)).into_owned());
        self.file_nodes.insert((unit, name), file);
        Some(file)
    }
}

fn line_starts(text: &[u8]) -> Vec<usize> {
    let mut starts = vec![0];
    for (offset, &byte) in text.iter().enumerate() {
        if byte == b'\n' {
            starts.push(offset + 1);
        }
    }
    starts
}

/// The fields of a debug node that bear on lines.
#[derive(Default)]
struct DebugNode<'a> {
    line: u64,
    column: u64,
    scope: Option<Name<'a>>,
    file: Option<Name<'a>>,
    filename: &'a [u8],
    directory: &'a [u8],
}

impl<'a> Reader<'a> {
    /// The node that `!dbg` names in the statement at `offset`.
    fn debug_attachment(&mut self, offset: usize) -> Fallible<Name<'a>> {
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
    fn debug_node(&mut self, name: Name<'a>) -> Fallible<DebugNode<'a>> {
        let Some(&offset) = self.outline.metadata.get(&name) else {
            return refuse(Loc::NONE, "there is no such node");
        };
        self.text.seek(offset);
        self.text.name(b'!')?;
        self.text.expect(b'(')?;
        let mut node = DebugNode::default();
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
