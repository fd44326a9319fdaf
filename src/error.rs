//! The error that callers see: a diagnostic with its place in the text.
//!
//! The compiler's own errors carry only a byte offset. Here that becomes a line, a column and an excerpt, which
//! `annotate-snippets` renders in the style of rustc. Bitcode has no lines, so there the message says where it is.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use wavelift_ir::{ErrorKind, Source};

/// How many bytes of a very long line are kept on each side of the place at fault.
const CONTEXT: usize = 400;

/// Why a program was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    library: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

/// A place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

/// The line of text that is at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    position: Position,
    line: String,
    /// The offending part of `line`.
    span: Range<usize>,
    /// Whether `line` lacks its beginning.
    is_cut: bool,
}

impl Excerpt {
    fn new(source: &[u8], offset: usize) -> Option<Self> {
        if source.is_empty() {
            return None;
        }
        let (before, after) = source.split_at_checked(offset)?;
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let head = before.rsplit(is_break).next()?;
        let tail = after.split(is_break).next()?;
        let position = Position {
            line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
            column: 1 + String::from_utf8_lossy(head).chars().count(),
        };
        let is_cut = head.len() > CONTEXT;
        let head = String::from_utf8_lossy(&head[head.len().saturating_sub(CONTEXT)..]);
        let tail = String::from_utf8_lossy(&tail[..tail.len().min(CONTEXT)]);
        // What starts a line is an instruction, which is at fault as a whole. Anything else is one token.
        let length = if head.trim().is_empty() {
            tail.split(';').next().map_or(0, |code| code.trim_end().len())
        } else {
            tail.find(|next: char| next.is_whitespace() || ",()".contains(next)).unwrap_or(tail.len())
        };
        Some(Self { position, span: head.len()..head.len() + length, line: format!("{head}{tail}"), is_cut })
    }
}

impl Error {
    pub(crate) fn new(error: wavelift_ir::Error, sources: &[Source]) -> Self {
        let place = error.loc.within(sources);
        let library = place.filter(|&(index, _)| index > 0).map(|(index, _)| sources[index].name.to_owned());
        let mut message = error.message;
        let mut excerpt = None;
        match place.map(|(index, offset)| (sources[index], offset)) {
            Some((source, offset)) if source.is_bitcode() => {
                message = format!("{}: {message}", source.describe(offset))
            }
            Some((source, offset)) => excerpt = Excerpt::new(source.text, offset).map(Box::new),
            None => {}
        }
        Self { kind: error.kind, message, library, excerpt }
    }

    /// Whose fault it is. A JIT may fall back on another compiler unless it is [`ErrorKind::Options`].
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The name of the [library](crate::Compiler::link) that is at fault, if it is not the text that was compiled.
    pub fn library(&self) -> Option<&str> {
        self.library.as_deref()
    }

    /// What is wrong. For bitcode, this starts with the function and the instruction.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it is wrong, if the program came from text and one place is at fault.
    pub fn position(&self) -> Option<Position> {
        self.excerpt.as_ref().map(|excerpt| excerpt.position)
    }

    /// A report for people, which calls the input `path` and shows the offending text.
    pub fn render(&self, path: &str) -> String {
        let path = self.library().unwrap_or(path);
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.message));
        match self.excerpt.as_deref() {
            None => report = report.element(Origin::path(path)),
            Some(Excerpt { position, line, span, is_cut }) => {
                if *is_cut {
                    report =
                        report.element(Origin::path(path).line(position.line).char_column(position.column));
                }
                // The snippet of a cut line would show a wrong column, so only the origin above names the place.
                let origin = if *is_cut { None } else { Some(path) };
                let snippet = Snippet::source(line).line_start(position.line).path(origin);
                report = report.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())));
            }
        }
        Renderer::plain().render(&[report])
    }
}

/// One line: the library and the position, if there are any, and the message.
impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(library) = &self.library {
            write!(out, "{library}:")?;
        }
        if let Some(Position { line, column }) = self.position() {
            write!(out, "{line}:{column}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
