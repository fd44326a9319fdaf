//! The lexer: a position in the text that always rests on the start of a token.
//!
//! There is no token type. The parser looks at the next byte and asks for what it expects there.
//! The methods are named by what they do to the position: `peek` and `at` leave it, `eat` moves it if the token is
//! there, `expect` moves it or fails, and `skip` moves it without decoding.

use super::search::{
    continues_word, find_any, leading_digits, next_token, short_number, skip_space, split_word,
};
use crate::Loc;
use crate::error::{Fallible, refuse, shown};
use crate::spelling::is_word_byte;

/// What follows a `%` or `@`, or stands before a label's colon.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    /// Without quotes, but with escapes.
    Text(&'a [u8]),
}

impl Name<'_> {
    /// The name with its escapes resolved.
    pub fn decoded(self) -> String {
        match self {
            Name::Number(number) => number.to_string(),
            Name::Text(text) => String::from_utf8_lossy(&unescape(text)).into_owned(),
        }
    }
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Name::Number(number) => write!(out, "{number}"),
            Name::Text(text) => out.write_str(&shown(text)),
        }
    }
}

/// Resolves `\\` and `\` with two hexadecimal digits.
pub(super) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let (byte, length) = match *text {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    /// The end of `text`, from the position on.
    rest: &'a [u8],
    /// The offset of the last [`Loc`] of this text, among all that are read together.
    end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at the first token of `text`, whose first [`Loc`] is at `start`.
    pub fn new(text: &'a [u8], start: usize) -> Self {
        let byte_order_mark = "\u{feff}".as_bytes();
        let rest = next_token(text.strip_prefix(byte_order_mark).unwrap_or(text));
        Self { text, rest, end: start + text.len() }
    }

    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Goes to the token that starts at `offset`.
    pub fn seek(&mut self, offset: usize) {
        self.rest = self.text.get(offset..).unwrap_or_default();
    }

    pub fn loc(&self) -> Loc {
        Loc::at(self.end - self.rest.len())
    }

    pub fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next byte; 0 at the end.
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> u8 {
        self.rest.get(distance).copied().unwrap_or(0)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The text behind the next `length` bytes.
    fn beyond(&self, length: usize) -> &'a [u8] {
        self.rest.get(length..).unwrap_or_default()
    }

    /// Goes to the first token in `rest`, which is an end of the text.
    #[inline]
    pub fn resume_at(&mut self, rest: &'a [u8]) {
        self.rest = next_token(rest);
    }

    /// Skips `length` bytes, behind which a token is known to start.
    #[inline]
    pub fn skip_exactly(&mut self, length: usize) {
        self.rest = self.beyond(length);
    }

    /// Skips `length` bytes, and the space and comments after them.
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.resume_at(self.beyond(length));
    }

    /// The position of the token that follows the next `length` bytes.
    pub fn after(mut self, length: usize) -> Self {
        self.advance(length);
        self
    }

    /// Whether the next token is the first on its line.
    pub fn at_line_start(&self) -> bool {
        let before = self.text[..self.offset()].iter().rev();
        matches!(before.copied().find(|byte| !matches!(byte, b' ' | b'\t')), None | Some(b'\n' | b'\r'))
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        match self.rest {
            [first, rest @ ..] if *first == byte => self.resume_at(rest),
            _ => return false,
        }
        true
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Fallible<()> {
        if self.eat(byte) { Ok(()) } else { self.expected_byte(byte) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Fallible<()> {
        self.expected(format_args!("`{}`", char::from(byte)))
    }

    /// The error for a token that is not `what` it should be.
    #[cold]
    pub fn expected<T>(&self, what: impl std::fmt::Display) -> Fallible<T> {
        let sigil = usize::from(matches!(self.peek(), b'%' | b'@' | b'!' | b'#'));
        let length = sigil + Self { rest: self.beyond(sigil), ..*self }.peek_word().len();
        let found = match self.peek() {
            _ if self.at_end() => "the end of the text".to_owned(),
            b'!'..=b'~' => format!("`{}`", shown(&self.rest()[..length.max(1)])),
            byte => format!("the byte {byte:#04x}"),
        };
        refuse(self.loc(), format!("expected {what}, found {found}"))
    }

    /// The next keyword, number or bare name; empty if something else comes next.
    pub fn peek_word(&self) -> &'a [u8] {
        split_word(self.rest).0
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let (word, rest) = split_word(self.rest);
        self.resume_at(rest);
        word
    }

    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest.strip_prefix(word.as_bytes()).is_some_and(|rest| !continues_word(rest))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Fallible<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(format_args!("`{word}`")) }
    }

    /// The meaning that `table` gives to the next word.
    pub fn keyword<T>(&mut self, what: &str, table: impl FnOnce(&[u8]) -> Option<T>) -> Fallible<T> {
        let word = self.peek_word();
        let Some(meaning) = table(word) else { return self.expected(what) };
        self.advance(word.len());
        Ok(meaning)
    }

    /// The value and length of the digits that start `distance` bytes ahead. The value saturates.
    pub fn peek_digits(&self, distance: usize) -> (u64, usize) {
        leading_digits(self.beyond(distance))
    }

    /// An unsigned number. One of more than 19 digits is read as the largest.
    pub fn number(&mut self) -> Fallible<u64> {
        let (number, length) = self.peek_digits(0);
        if length == 0 {
            return self.expected("a number");
        }
        self.advance(length);
        Ok(number)
    }

    /// What stands between two quotes.
    pub fn string(&mut self) -> Fallible<&'a [u8]> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let contents = self.peek_string()?;
        self.advance(contents.len() + 2);
        Ok(contents)
    }

    /// What stands between the quote that comes next and the one that closes it.
    fn peek_string(&self) -> Fallible<&'a [u8]> {
        let inside = self.beyond(1);
        let length = find_any(inside, [b'"']);
        if length == inside.len() {
            return refuse(self.loc(), "this string is never closed");
        }
        Ok(&inside[..length])
    }

    /// A name behind `sigil`.
    #[inline(always)]
    pub fn name(&mut self, sigil: u8) -> Fallible<Name<'a>> {
        if self.peek() != sigil {
            return self.expected(format_args!("a name that starts with `{}`", char::from(sigil)));
        }
        self.rest = self.beyond(1);
        self.bare_name()
    }

    /// A name without a sigil. Only one of up to nine digits counts as a number, so that it fits.
    #[inline(always)]
    pub fn bare_name(&mut self) -> Fallible<Name<'a>> {
        if let Some((number, rest)) = short_number(self.rest) {
            self.resume_at(rest);
            return Ok(Name::Number(number));
        }
        match self.peek() {
            b'"' => self.string().map(Name::Text),
            byte if is_word_byte(byte) => Ok(Name::Text(self.word())),
            _ => self.expected("a name"),
        }
    }

    /// Skips the bracket that comes next, and everything up to its partner `close`.
    pub fn skip_group(&mut self, close: u8) -> Fallible<()> {
        let start = self.loc();
        let open = self.peek();
        let mut depth = 0usize;
        loop {
            self.rest = self.beyond(find_any(self.rest, [open, close, b'"', b';', b'/']));
            self.rest = match self.rest {
                [] => return refuse(start, format!("this `{}` is never closed", char::from(open))),
                [b'"', ..] => self.beyond(self.peek_string()?.len() + 2),
                [b';', ..] | [b'/', b'*', ..] => skip_space(self.rest),
                [byte, rest @ ..] => {
                    depth += usize::from(*byte == open);
                    depth -= usize::from(*byte == close);
                    rest
                }
            };
            if depth == 0 {
                self.resume_at(self.rest);
                return Ok(());
            }
        }
    }

    /// Skips one token, or one pair of brackets with what they hold.
    pub fn skip_item(&mut self) -> Fallible<()> {
        match self.peek() {
            // The name behind a sigil is no keyword, whatever it spells.
            b'@' | b'%' | b'$' if is_word_byte(self.peek_at(1)) => {
                self.name(self.peek())?;
            }
            _ if self.at_end() => return self.expected("more"),
            b'(' => self.skip_group(b')')?,
            b'[' => self.skip_group(b']')?,
            b'{' => self.skip_group(b'}')?,
            b'<' => self.skip_group(b'>')?,
            b'"' => {
                self.string()?;
            }
            _ => self.advance(self.peek_word().len().max(1)),
        }
        Ok(())
    }
}
