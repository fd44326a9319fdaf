//! The lexer of PTX text. It cuts tokens from the text on demand, and a copy of it serves for looking ahead.
//!
//! A token is a word, a string, or any other single character. A word may hold dots and double colons, so
//! `ld.shared::cta.u32` is one token.

use crate::Error;

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    /// The text from the next token on.
    rest: &'a str,
    pub line: usize,
}

fn is_word_char(next: char) -> bool {
    next.is_ascii_alphanumeric() || matches!(next, '_' | '$' | '%' | '.')
}

/// The length of the word at the start of `text`.
fn word_length(text: &str) -> usize {
    // A directive ends at the next one, as in `.reg.b16`.
    if let Some(name) = text.strip_prefix('.') {
        return 1 + name.find(|next| next == '.' || !is_word_char(next)).unwrap_or(name.len());
    }
    let mut length = 0;
    loop {
        length += text[length..].find(|next| !is_word_char(next)).unwrap_or(text.len() - length);
        let (word, rest) = text.split_at(length);
        if rest.starts_with("::") {
            length += 2;
        } else if rest.starts_with(['+', '-']) && awaits_exponent(word) {
            length += 1;
        } else {
            return length;
        }
    }
}

/// Whether `word` is the start of a number such as `1.5e-3`, up to the sign.
fn awaits_exponent(word: &str) -> bool {
    let digits = word.strip_suffix(['e', 'E']).unwrap_or_default();
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

/// A number as the text gives it.
#[derive(Clone, Copy)]
pub(super) enum Literal {
    Int(u64),
    /// The bits of a `float`.
    F32(u32),
    F64(f64),
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { rest: text.trim_start_matches('\u{feff}'), line: 1 };
        tokens.advance(0);
        tokens
    }

    /// Passes `length` bytes, and the space and comments after them.
    fn advance(&mut self, length: usize) {
        let mut rest = self.rest[length..].trim_ascii_start();
        while let Some((_, close)) =
            [("//", "\n"), ("/*", "*/")].iter().find(|(open, _)| rest.starts_with(open))
        {
            rest = rest[2..].split_once(close).map_or("", |(_, after)| after).trim_ascii_start();
        }
        self.line += self.rest[..self.rest.len() - rest.len()].bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
    }

    /// The next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        let length = match self.rest.chars().next() {
            Some('"') => self.rest[1..].find('"').map_or(1, |inside| inside + 2),
            Some(first) if is_word_char(first) => word_length(self.rest),
            first => first.map_or(0, char::len_utf8),
        };
        &self.rest[..length]
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    /// Passes the next token if it is `token`, and says whether it was.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Passes the next token if it is one of `choices`.
    pub fn skip_one_of(&mut self, choices: &[&str]) {
        if choices.contains(&self.peek()) {
            self.next();
        }
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// The error that the next token is not `what`.
    pub fn expected<T>(&self, what: &str) -> Result<T, Error> {
        self.refuse(match self.peek() {
            "" => format!("expected {what}, found the end of the text"),
            token => format!("expected {what}, found `{token:.120}`"),
        })
    }

    /// An error at the current line.
    pub fn refuse<T>(&self, message: impl std::fmt::Display) -> Result<T, Error> {
        Err(Error::Program(format!("line {}: {message}", self.line)))
    }

    /// The text from here to the end of the statement, for reports.
    pub fn statement(&self) -> &'a str {
        self.rest.split([';', '\n']).next().unwrap_or_default()
    }

    pub fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    /// Passes all tokens up to `last`, and that one.
    pub fn skip_past(&mut self, last: &str) -> Result<(), Error> {
        while !matches!(self.peek(), "") && self.peek() != last {
            self.next();
        }
        self.expect(last)
    }

    pub fn name(&mut self) -> Result<&'a str, Error> {
        let is_name =
            self.peek().starts_with(|first: char| is_word_char(first) && !matches!(first, '.' | '0'..='9'));
        if is_name { Ok(self.next()) } else { self.expected("a name") }
    }

    pub fn at_literal(&self) -> bool {
        self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '-')
    }

    pub fn literal(&mut self) -> Result<Literal, Error> {
        let is_negative = self.eat("-");
        let word = self.peek().trim_end_matches('U');
        let digits = |text, radix| u64::from_str_radix(text, radix).ok();
        let literal = match word.split_at_checked(2) {
            Some(("0f" | "0F", bits)) if bits.len() == 8 => {
                digits(bits, 16).map(|bits| Literal::F32(bits as u32))
            }
            Some(("0d" | "0D", bits)) => digits(bits, 16).map(|bits| Literal::F64(f64::from_bits(bits))),
            Some(("0x" | "0X", rest)) => digits(rest, 16).map(Literal::Int),
            Some(("0b" | "0B", rest)) => digits(rest, 2).map(Literal::Int),
            _ if word.contains(['.', 'e', 'E']) => word.parse().ok().map(Literal::F64),
            _ => digits(word, if word.starts_with('0') { 8 } else { 10 }).map(Literal::Int),
        };
        let literal = match literal {
            Some(Literal::Int(number)) if is_negative => Literal::Int(number.wrapping_neg()),
            Some(Literal::F64(number)) if is_negative => Literal::F64(-number),
            Some(Literal::F32(bits)) if is_negative => Literal::F32(bits ^ 1 << 31),
            Some(literal) => literal,
            None => return self.expected("a number"),
        };
        self.next();
        Ok(literal)
    }

    pub fn integer(&mut self) -> Result<u64, Error> {
        let before = *self;
        if let Literal::Int(number) = self.literal()? { Ok(number) } else { before.expected("an integer") }
    }

    /// The `+8` or `-8` that may follow an address.
    pub fn displacement(&mut self) -> Result<u64, Error> {
        if self.eat("+") || self.peek() == "-" { self.integer() } else { Ok(0) }
    }

    /// Items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
