//! The [`LineTable`] of LLVM IR text.
//!
//! The reader skips debug metadata, and its [`Loc`]s are byte offsets. So this table goes back to the instruction at
//! that offset, and follows its `!dbg`. A text without debug metadata gets its own line numbers.

use super::TextUnit;
use super::cursor::{Name, unescape};
use super::reader::Reader;
use crate::collections::Lookup;
use crate::error::{Fallible, refuse};
use crate::lines::joined_path;
use crate::lower::Lowering;
use crate::{Line, LineTable, Loc, Source};

pub(crate) struct TextLines<'a> {
    /// The offset of the text's first [`Loc`].
    start: usize,
    /// The offset of each line of the text.
    line_starts: Vec<usize>,
    /// What a reader of its debug metadata needs. `None` if it has none, or that is not wanted.
    outlined: Option<(TextUnit<'a>, Lowering)>,
    /// The path of each file: first the text itself, and then the `!DIFile`s found so far.
    paths: Vec<String>,
    /// The file that a `!DIFile` stands for, by its name.
    file_nodes: Lookup<Name<'a>, u32>,
}

impl LineTable for TextLines<'_> {
    fn line(&mut self, loc: Loc) -> Option<Line> {
        let offset = loc.offset()?.checked_sub(self.start)?;
        if self.outlined.is_some() {
            return self.line_from_metadata(offset);
        }
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Some(Line { file: 0, line: line as u32, column: 0 })
    }

    fn path(&self, file: u32) -> &str {
        &self.paths[file as usize]
    }
}

impl<'a> TextLines<'a> {
    /// The own lines of a text whose first [`Loc`] is at `start`.
    pub fn own(source: Source<'a>, start: usize) -> Self {
        Self {
            start,
            line_starts: line_starts(source.text),
            outlined: None,
            paths: vec![source.name.to_owned()],
            file_nodes: Lookup::default(),
        }
    }

    /// The lines that its debug metadata gives, if it is LLVM IR and has that.
    pub fn from_metadata(source: Source<'a>, start: usize) -> Self {
        let mut lower = Lowering::new(1);
        let unit = TextUnit::new(&mut lower, source.text, start).ok();
        let unit = unit.filter(|unit| unit.outline.metadata.get(&Name::Text(b"llvm.dbg.cu")).is_some());
        Self { outlined: unit.map(|unit| (unit, lower)), ..Self::own(source, start) }
    }

    fn reader(&mut self) -> Option<Reader<'_, 'a>> {
        let (unit, lower) = self.outlined.as_mut()?;
        Some(unit.reader(lower))
    }

    /// Follows the `!dbg` of the statement at `offset`. Malformed metadata gives no line.
    fn line_from_metadata(&mut self, offset: usize) -> Option<Line> {
        let mut reader = self.reader()?;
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
        Some(Line { file: self.file_of_node(file_node)?, line, column })
    }

    fn file_of_node(&mut self, name: Name<'a>) -> Option<u32> {
        if let Some(&file) = self.file_nodes.get(&name) {
            return Some(file);
        }
        let DebugNode { filename, directory, .. } = self.reader()?.debug_node(name).ok()?;
        let path = joined_path(&unescape(directory), &unescape(filename));
        let file = self.paths.len() as u32;
        self.paths.push(String::from_utf8_lossy(&path).into_owned());
        self.file_nodes.insert(name, file);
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

impl<'a> Reader<'_, 'a> {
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
