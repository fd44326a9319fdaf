//! What a [`Loc`] in bitcode stands for: its symbol, its instruction, and its line in the source.
//!
//! A `Loc` is the offset of a record, and the decoder skips debug info. So this goes back to the function that holds
//! the offset, and decodes it again. Damage there gives less of an answer, and no error.

use super::block::Record;
use super::codes::{code, metadata};
use super::function::Body;
use super::metadata::Numbering;
use super::operators::{instruction_name, is_instruction};
use super::outline::{GlobalKind, Outline};
use crate::collections::Lookup;
use crate::error::shown;
use crate::lines::joined_path;
use crate::{Line, LineTable, Loc};

/// The kind of attachment that is `!dbg`.
const DEBUG_KIND: u64 = 0;

/// The longest path that a line may have.
const PATH_BYTES: usize = 4096;

/// The [`LineTable`] of bitcode. Without debug info, it has no lines.
pub(crate) struct BitcodeLines<'a> {
    outline: Option<Outline<'a>>,
    /// The places of each function that has been asked about, by its number. They are in order.
    functions: Lookup<usize, Vec<Place>>,
    paths: Vec<String>,
}

/// A function, or one of its instructions.
#[derive(Clone, Copy)]
struct Place {
    loc: Loc,
    /// The code of its record, if it is an instruction.
    code: Option<u32>,
    line: Option<Line>,
}

impl<'a> BitcodeLines<'a> {
    /// For a `file` whose first [`Loc`] is at `start`.
    pub fn new(file: &'a [u8], start: usize) -> Self {
        let outline = Outline::new(file, start).ok();
        Self { outline, functions: Lookup::default(), paths: Vec::new() }
    }

    /// Such as ``in `@saxpy`, instruction 7 (`load`), at saxpy.cl:3:12``.
    pub fn describe(&mut self, loc: Loc) -> Option<String> {
        let owner = self.owner(loc)?;
        let mut text = format!("in `@{}`", shown(&self.outline.as_ref()?.values[owner].name));
        let Some((number, place)) = self.place(loc) else { return Some(text) };
        if let Some(code) = place.code {
            let name = instruction_name(code).map_or(String::new(), |name| format!(" ({name})"));
            text += &format!(", instruction {number}{name}");
        }
        if let Some(Line { file, line, column }) = place.line {
            let column = if column == 0 { String::new() } else { format!(":{column}") };
            text += &format!(", at {}:{line}{column}", shown(self.path(file).as_bytes()));
        }
        Some(text)
    }

    /// The number of the global value whose record or body holds `loc`.
    fn owner(&self, loc: Loc) -> Option<usize> {
        let Outline { values, bodies, stream, .. } = self.outline.as_ref()?;
        if let Ok(number) = values.binary_search_by_key(&loc, |value| value.loc) {
            return Some(number);
        }
        let &(body, number) = bodies.get(bodies.partition_point(|(body, _)| stream.loc(body.end) < loc))?;
        (stream.loc(body.start) <= loc).then_some(number)
    }

    /// The place at `loc`, and its number in its function.
    fn place(&mut self, loc: Loc) -> Option<(usize, Place)> {
        let owner = self.owner(loc)?;
        if self.functions.get(&owner).is_none() {
            let places = self.places_of(owner).unwrap_or_default();
            self.functions.insert(owner, places);
        }
        let places = self.functions.get(&owner)?;
        let number = places.binary_search_by_key(&loc, |place| place.loc).ok()?;
        Some((number, places[number]))
    }

    /// The function with this number, and then its instructions.
    fn places_of(&mut self, number: usize) -> Option<Vec<Place>> {
        let outline = self.outline.as_ref()?;
        let value = &outline.values[number];
        let GlobalKind::Function(function) = value.kind else { return None };
        let body = Body::new(outline, function.body?).ok()?;
        let numbering = Numbering { module: &outline.metadata, function: &body.metadata };
        let mut finder = LineFinder { numbering, paths: &mut self.paths, files: Lookup::default() };

        let subprogram = body.own_attachments().iter().find(|[kind, _]| *kind == DEBUG_KIND);
        let line = subprogram.and_then(|&[_, node]| finder.line_of_subprogram(node));
        let mut places = vec![Place { loc: value.loc, code: None, line }];
        let mut latest = None;
        for record in body.code.records() {
            if record.code == code::LOCATION {
                latest = finder.line_of_location(record);
            }
            // A location follows its instruction.
            if matches!(record.code, code::LOCATION | code::SAME_LOCATION) {
                places.last_mut()?.line = latest;
            } else if is_instruction(record.code) {
                places.push(Place { loc: record.loc, code: Some(record.code), line: None });
            }
        }
        Some(places)
    }
}

impl LineTable for BitcodeLines<'_> {
    fn line(&mut self, loc: Loc) -> Option<Line> {
        self.place(loc)?.1.line
    }

    fn path(&self, file: u32) -> &str {
        &self.paths[file as usize]
    }
}

/// Follows the debug metadata of one function. A field that names a node holds one more than its number.
struct LineFinder<'r> {
    numbering: Numbering<'r>,
    paths: &'r mut Vec<String>,
    /// The index in `paths` of each `!DIFile` found so far, by its number.
    files: Lookup<u64, u32>,
}

impl LineFinder<'_> {
    /// `[line, column, scope, ...]`.
    fn line_of_location(&mut self, mut record: Record) -> Option<Line> {
        let [line, column, scope] = record.array().ok()?;
        self.line_in_scope(scope.checked_sub(1)?, line, column)
    }

    /// `[flags, scope, name, linkage name, file, line, ...]`.
    fn line_of_subprogram(&mut self, number: u64) -> Option<Line> {
        let line = *self.numbering.record(number)?.operands.get(5)?;
        self.line_in_scope(number, line, 0)
    }

    fn line_in_scope(&mut self, scope: u64, line: u64, column: u64) -> Option<Line> {
        let line = u32::try_from(line).ok().filter(|&line| line != 0)?;
        let scope = self.numbering.record(scope)?;
        let field = match scope.code {
            metadata::SUBPROGRAM => 4,
            metadata::LEXICAL_BLOCK | metadata::LEXICAL_BLOCK_FILE => 2,
            _ => return None,
        };
        let file = self.file(scope.operands.get(field)?.checked_sub(1)?)?;
        Some(Line { file, line, column: u32::try_from(column).unwrap_or(0) })
    }

    /// `[flags, file name, directory, ...]`.
    fn file(&mut self, number: u64) -> Option<u32> {
        if let Some(&file) = self.files.get(&number) {
            return Some(file);
        }
        let mut record = self.numbering.record(number).filter(|record| record.code == metadata::FILE)?;
        let [_, name, directory] = record.array().ok()?;
        let string = |field: u64| self.numbering.string(field.wrapping_sub(1)).unwrap_or_default();
        let name = string(name);
        let directory = string(directory);
        // Any number of nodes may share one long string.
        if name.len() + directory.len() > PATH_BYTES {
            return None;
        }
        let file = self.paths.len() as u32;
        self.paths.push(String::from_utf8_lossy(&joined_path(&directory, &name)).into_owned());
        self.files.insert(number, file);
        Some(file)
    }
}
