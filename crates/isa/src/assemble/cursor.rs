//! The assembler's scanner: words, numbers and punctuation, taken from one line as the parser asks for them.

use std::ops::{Range, RangeInclusive};

use super::expression;

/// A fault in assembly text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct AssemblyError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, AssemblyError>;

/// A number as it is written.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

/// A position in a line. Every method first skips white space.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The line, without its comment.
    line: &'a str,
    /// Where the line starts in the whole text.
    line_start: usize,
    /// How much of the line has been read.
    at: usize,
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '@')
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, line_start: usize) -> Self {
        Cursor { line, line_start, at: 0 }
    }

    fn rest(&self) -> &'a str {
        self.line[self.at..].trim_start()
    }

    /// Where the next token starts.
    pub fn position(&self) -> usize {
        self.line.len() - self.rest().len()
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let start = self.position();
        self.at = start + bytes;
        &self.line[start..self.at]
    }

    /// What has been read from `start` on.
    pub fn since(&self, start: usize) -> &'a str {
        &self.line[start..self.at.max(start)]
    }

    /// An error about what has been read from `start` on.
    pub fn error(&self, start: usize, message: impl Into<String>) -> AssemblyError {
        let span = self.line_start + start..self.line_start + self.at.max(start);
        AssemblyError { span, message: message.into() }
    }

    /// An error about the next token, which is not `what`.
    pub fn expected(&self, what: &str) -> AssemblyError {
        let mut ahead = *self;
        let found = match self.rest().chars().next() {
            None => "the end of the line".to_string(),
            Some(first) => format!("`{}`", ahead.take(self.word_length().max(first.len_utf8()))),
        };
        ahead.error(self.position(), format!("expected {what}, found {found}"))
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    /// Passes `text` if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        if is_next {
            self.take(text.len());
        }
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Passes `name(` if it comes next.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.word() == Some(name) && ahead.eat("(");
        if is_next {
            *self = ahead;
        }
        is_next
    }

    /// Reads up to the next `delimiter`, and passes that too.
    pub fn until(&mut self, delimiter: &str) -> Result<&'a str> {
        let length = self.rest().find(delimiter).unwrap_or(self.rest().len());
        let text = self.take(length);
        self.expect(delimiter)?;
        Ok(text)
    }

    fn word_length(&self) -> usize {
        self.rest().find(|c| !is_word_part(c)).unwrap_or(self.rest().len())
    }

    /// Reads an identifier, if one comes next.
    pub fn word(&mut self) -> Option<&'a str> {
        let is_word = self.rest().starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit());
        if is_word { Some(self.take(self.word_length())) } else { None }
    }

    /// Whether `word` is anywhere in the rest of the line.
    pub fn has_word(&self, word: &str) -> bool {
        self.rest().split(|c| !is_word_part(c)).any(|other| other == word)
    }

    /// Reads a word that may start with a digit, such as `2D`.
    pub fn token(&mut self) -> &'a str {
        self.take(self.word_length())
    }

    /// Reads `name:`, if that comes next.
    pub fn label(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.token();
        if name.is_empty() || !ahead.eat(":") {
            return None;
        }
        *self = ahead;
        Some(name)
    }

    /// Reads the label that a branch names, if one comes next. `1b` and `1f` mean the last and the next label `1`.
    pub fn branch_target(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let token = ahead.token();
        if token.strip_suffix(['b', 'f']).is_some_and(|number| number.parse::<u32>().is_ok()) {
            *self = ahead;
            return Some(token);
        }
        self.word()
    }

    /// Reads one of `names`, and gives its index.
    pub fn choice(&mut self, names: &[&str]) -> Result<usize> {
        let mut ahead = *self;
        let word = ahead.word();
        let Some(index) = names.iter().position(|&name| Some(name) == word) else {
            return Err(self.expected(&format!("one of {}", names.join(", "))));
        };
        *self = ahead;
        Ok(index)
    }

    /// Whether a number or a constant expression comes next.
    pub fn is_at_number(&self) -> bool {
        let operand = self.rest().trim_start_matches(['-', '+', '~', '!', '(', ' ']);
        operand.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Reads, with no sign, a float or an integer in base 2, 8, 10 or 16.
    pub fn literal(&mut self) -> Result<Number> {
        if !self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.expected("a number"));
        }
        let start = self.position();
        let digits = self.take(self.word_length());
        let (radix, digits) = match digits.split_at_checked(2) {
            Some(("0x" | "0X", rest)) => (16, rest),
            Some(("0b", rest)) => (2, rest),
            _ if digits.contains(['.', 'e', 'E']) => return self.finish_float(start),
            _ if digits.starts_with('0') => (8, digits),
            _ => (10, digits),
        };
        match u64::from_str_radix(digits, radix) {
            Ok(magnitude) => Ok(Number::Integer(magnitude.into())),
            Err(_) => Err(self.error(start, format!("`{}` is not a 64-bit number", self.since(start)))),
        }
    }

    /// Completes a float that has been read from `start` up to the sign of its exponent, if it has one.
    fn finish_float(&mut self, start: usize) -> Result<Number> {
        if self.since(start).ends_with(['e', 'E']) && (self.eat("-") || self.eat("+")) {
            self.take(self.word_length());
        }
        let text = self.since(start);
        text.parse().map(Number::Float).map_err(|_| self.error(start, format!("`{text}` is not a number")))
    }

    /// Reads a float, or a constant expression of integers.
    pub fn number(&mut self) -> Result<Number> {
        expression::read(self)
    }

    /// Reads an integer that lies in `range`.
    pub fn integer<T: Copy + Into<i128> + TryFrom<i128>>(&mut self, range: RangeInclusive<T>) -> Result<T> {
        let start = self.position();
        let least: i128 = (*range.start()).into();
        let most: i128 = (*range.end()).into();
        if let Number::Integer(value) = self.number()?
            && (least..=most).contains(&value)
            && let Ok(value) = T::try_from(value)
        {
            return Ok(value);
        }
        Err(self.error(
            start,
            format!("expected an integer from {least} to {most}, found `{}`", self.since(start)),
        ))
    }

    /// Reads a list such as `[0,1,1]` whose elements have `width` bits each. Gives them packed, the first lowest,
    /// and their number.
    pub fn packed_list(&mut self, width: u32, lengths: RangeInclusive<u32>) -> Result<(u32, u32)> {
        let start = self.position();
        self.expect("[")?;
        let mut packed = 0;
        let mut length = 0;
        while length < *lengths.end() && (length == 0 || self.eat(",")) {
            packed |= self.integer(0..=(1 << width) - 1)? << (width * length);
            length += 1;
        }
        if !lengths.contains(&length) || self.is_at(",") {
            return Err(self.error(start, format!("this list takes {} elements", lengths.end())));
        }
        self.expect("]")?;
        Ok((packed, length))
    }
}
