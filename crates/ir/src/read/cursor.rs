//! The lexer: a position in the text that always rests on the start of a token.
//!
//! There is no token type. The parser looks at the next byte and asks for what it expects there.
//! The methods are named by what they do to the position: `peek` and `at` leave it, `eat` moves it if the token is
//! there, `expect` moves it or fails, and `skip` moves it without decoding. `scan` may leave it inside a token.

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
    offset: usize,
    /// The first [`Loc`] of this text, among all that are read together.
    start: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], start: usize) -> Self {
        let mut cursor = Self { text, offset: 0, start };
        let byte_order_mark = "\u{feff}".as_bytes();
        cursor.advance(if text.starts_with(byte_order_mark) { byte_order_mark.len() } else { 0 });
        cursor
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Goes to the token that starts at `offset`.
    pub fn seek(&mut self, offset: usize) {
        self.offset = offset;
    }

    pub fn loc(&self) -> Loc {
        Loc::at(self.start + self.offset)
    }

    pub fn at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    /// The next byte; 0 at the end.
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> u8 {
        self.text.get(self.offset + distance).copied().unwrap_or(0)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }

    /// Skips `length` bytes, and the space and comments after them.
    pub fn advance(&mut self, length: usize) {
        self.offset += length;
        // Most tokens have one space behind them, or none. This skips it without a branch.
        self.offset += usize::from(self.peek() == b' ');
        if self.peek() <= b' ' || matches!(self.peek(), b';' | b'/') {
            self.skip_space();
        }
    }

    /// The position of the token that follows the next `length` bytes.
    pub fn after(mut self, length: usize) -> Self {
        self.advance(length);
        self
    }

    fn skip_space(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\r' | b'\t' => self.offset += 1,
                b';' => self.scan_to_line_end(),
                b'/' if self.scan_block_comment() => self.offset += 1,
                _ => return,
            }
        }
    }

    /// Whether the next token is the first on its line.
    pub fn at_line_start(&self) -> bool {
        let before = self.text[..self.offset.min(self.text.len())].iter().rev();
        matches!(before.copied().find(|byte| !matches!(byte, b' ' | b'\t')), None | Some(b'\n' | b'\r'))
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    pub fn expect(&mut self, byte: u8) -> Fallible<()> {
        if self.eat(byte) { Ok(()) } else { self.expected(format_args!("`{}`", char::from(byte))) }
    }

    /// The error for a token that is not `what` it should be.
    #[cold]
    pub fn expected<T>(&self, what: impl std::fmt::Display) -> Fallible<T> {
        let sigil = usize::from(matches!(self.peek(), b'%' | b'@' | b'!' | b'#'));
        let length = sigil + Self { offset: self.offset + sigil, ..*self }.peek_word().len();
        let found = match self.peek() {
            _ if self.at_end() => "the end of the text".to_owned(),
            b'!'..=b'~' => format!("`{}`", shown(&self.rest()[..length.max(1)])),
            byte => format!("the byte {byte:#04x}"),
        };
        refuse(self.loc(), format!("expected {what}, found {found}"))
    }

    /// The next keyword, number or bare name; empty if something else comes next.
    pub fn peek_word(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !is_word_byte(self.peek_at(word.len()))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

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
        let mut number = 0u64;
        let mut length = 0;
        while let digit @ b'0'..=b'9' = self.peek_at(distance + length) {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            length += 1;
        }
        if length > 19 {
            number = u64::MAX;
        }
        (number, length)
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
        let start = self.offset;
        self.scan_string()?;
        let contents = &self.text[start + 1..self.offset];
        self.advance(1);
        Ok(contents)
    }

    /// A name behind `sigil`.
    #[inline(always)]
    pub fn name(&mut self, sigil: u8) -> Fallible<Name<'a>> {
        if self.peek() != sigil {
            return self.expected(format_args!("a name that starts with `{}`", char::from(sigil)));
        }
        self.offset += 1;
        self.bare_name()
    }

    /// A name without a sigil. Only one of up to nine digits counts as a number, so that it fits.
    #[inline(always)]
    pub fn bare_name(&mut self) -> Fallible<Name<'a>> {
        if let (number, length @ 1..10) = self.peek_digits(0)
            && !is_word_byte(self.peek_at(length))
        {
            self.advance(length);
            return Ok(Name::Number(number as u32));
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
            // `|` in place of `||` keeps the test free of branches.
            self.scan_to(|byte| {
                (byte == open) | (byte == close) | (byte == b'"') | (byte == b';') | (byte == b'/')
            });
            match self.peek() {
                _ if self.at_end() => {
                    return refuse(start, format!("this `{}` is never closed", char::from(open)));
                }
                b'"' => self.scan_string()?,
                b';' => self.scan_to_line_end(),
                b'/' => {
                    self.scan_block_comment();
                }
                byte if byte == open => depth += 1,
                _ if depth == 1 => break,
                _ => depth -= 1,
            }
            self.offset += 1;
        }
        self.advance(1);
        Ok(())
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

    /// From the start of `/* ... */` to its last byte, if that is what comes next.
    fn scan_block_comment(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix(b"/*") else { return false };
        let length = inside.windows(2).position(|pair| pair == b"*/");
        // One that is never closed takes the rest of the text.
        self.offset += length.map_or(inside.len() + 1, |length| length + 3);
        true
    }

    /// From an opening quote to the closing one.
    fn scan_string(&mut self) -> Fallible<()> {
        let start = self.loc();
        self.offset += 1;
        self.scan_to(|byte| byte == b'"');
        if self.at_end() { refuse(start, "this string is never closed") } else { Ok(()) }
    }

    fn scan_to_line_end(&mut self) {
        self.scan_to(|byte| (byte == b'\n') | (byte == b'\r'));
    }

    /// Goes to the next `wanted` byte, or the end. Testing a whole chunk without a branch lets the
    /// compiler use vector instructions.
    fn scan_to(&mut self, wanted: impl Fn(u8) -> bool) {
        const CHUNK: usize = 16;
        let holds_none = |chunk: &&[u8; CHUNK]| !chunk.iter().fold(false, |any, &byte| any | wanted(byte));
        self.offset += CHUNK * self.rest().as_chunks().0.iter().take_while(holds_none).count();
        self.offset += self.rest().iter().take_while(|&&byte| !wanted(byte)).count();
    }
}
