//! Source locations in text output: the `.file` and `.loc` directives, which LLVM's assembler and `ptxas` read alike.

use wavelift_ir::{Line, Lines, Loc};

use crate::text::append;

/// Writes the directives, and remembers the current line.
pub(crate) struct Directives<'a, 'b> {
    lines: Option<&'a mut Lines<'b>>,
    last: Option<Line>,
}

impl<'a, 'b> Directives<'a, 'b> {
    /// Without `lines`, nothing is ever written.
    pub fn new(lines: Option<&'a mut Lines<'b>>) -> Self {
        Self { lines, last: None }
    }

    /// Names the files of all `origins`. This must come before their lines.
    pub fn files(&mut self, out: &mut String, origins: impl Iterator<Item = Loc>) {
        let Some(lines) = &mut self.lines else { return };
        // Looking a location up registers its file.
        for loc in origins {
            lines.find(loc);
        }
        for (number, path) in (1..).zip(lines.files()) {
            append!(out, "\t.file {number} \"");
            for byte in path.bytes() {
                match byte {
                    b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
                    _ => append!(out, "\\{byte:03o}"),
                }
            }
            out.push_str("\"\n");
        }
    }

    /// Says that the next instruction comes from `loc`, if its line differs from the current one.
    pub fn line(&mut self, out: &mut String, loc: Loc) {
        if let Some(next) = self.lines.as_mut().and_then(|lines| lines.find(loc))
            && self.last != Some(next)
        {
            self.last = Some(next);
            append!(out, "\t.loc {} {} {}\n", next.file + 1, next.line, next.column);
        }
    }

    /// Forgets the current line, at the start of a kernel.
    pub fn restart(&mut self) {
        self.last = None;
    }
}
