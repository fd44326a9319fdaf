//! Skips whole parts of the grammar without decoding them.
//!
//! Line ends mean nothing in LLVM IR, so even to skip a statement takes knowing its shape.

use super::cursor::Cursor;
use crate::error::Fallible;
use crate::lower::attributes;
use crate::spelling::{self, is_word_byte};

impl Cursor<'_> {
    /// Skips a type.
    pub fn skip_type(&mut self) -> Fallible<()> {
        self.skip_name_or_item()?;
        // Address spaces, the stars of typed pointers, and the parameters of function and target types.
        while self.at_type_suffix() {
            self.skip_item()?;
        }
        Ok(())
    }

    /// Whether the `*` of a typed pointer may come next, or the parameters of a function type.
    #[inline]
    pub fn at_type_suffix(&self) -> bool {
        matches!(self.peek(), b'*' | b'(') || (self.peek() == b'a' && self.at_word("addrspace"))
    }

    /// Skips a constant, without its type.
    pub fn skip_constant(&mut self) -> Fallible<()> {
        let word = self.peek_word();
        match word {
            b"c" | b"dso_local_equivalent" | b"no_cfi" => {
                self.word();
                self.skip_name_or_item()
            }
            _ if takes_operands(word) => {
                while self.peek() != b'(' {
                    if self.eat_word("inrange") || is_word_byte(self.peek()) {
                        self.skip_item()?;
                    } else {
                        return self.expected("`(`");
                    }
                }
                self.skip_item()
            }
            _ if matches!(self.peek(), b'+' | b'-' | b'0'..=b'9') => {
                self.advance(self.peek_number().len());
                Ok(())
            }
            _ => self.skip_name_or_item(),
        }
    }

    /// Skips `word`, `word(...)`, `word=4`, `align 4` or `"key"="value"`.
    pub fn skip_attribute(&mut self) -> Fallible<()> {
        let takes_number = self.at_word("align");
        self.skip_item()?;
        self.skip_attribute_value(takes_number)
    }

    /// The same, for an attribute whose `keyword` comes next, and has been looked at already.
    pub fn skip_keyword_attribute(&mut self, keyword: &[u8]) -> Fallible<()> {
        self.advance(keyword.len());
        self.skip_attribute_value(keyword == b"align")
    }

    fn skip_attribute_value(&mut self, takes_number: bool) -> Fallible<()> {
        if self.eat(b'=') || self.peek() == b'(' || takes_number { self.skip_item() } else { Ok(()) }
    }

    /// Skips the attributes of a call or a global.
    pub fn skip_attributes(&mut self) -> Fallible<()> {
        loop {
            match self.peek() {
                b'#' if self.peek_at(1).is_ascii_digit() => {
                    self.advance(1);
                    self.number()?;
                }
                b'"' => self.skip_attribute()?,
                b'a'..=b'z' => match self.peek_word() {
                    word if attributes::is_keyword(word) => self.skip_keyword_attribute(word)?,
                    _ => return Ok(()),
                },
                _ => return Ok(()),
            }
        }
    }

    /// Skips one of the things beside attributes that may follow a function's parameters, if one comes next.
    pub fn skip_function_property(&mut self) -> Fallible<bool> {
        match self.peek_word() {
            b"unnamed_addr" | b"local_unnamed_addr" | b"addrspace" | b"comdat" | b"prefalign" => {
                self.skip_attribute()?
            }
            b"section" | b"partition" | b"gc" => {
                self.word();
                self.string()?;
            }
            b"prefix" | b"prologue" | b"personality" => {
                self.word();
                self.skip_type()?;
                self.skip_constant()?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Skips `!7`, `!{...}`, `!"text"` or `!DIThing(...)`.
    pub fn skip_metadata(&mut self) -> Fallible<()> {
        self.expect(b'!')?;
        if self.peek().is_ascii_digit() {
            self.word();
        } else {
            self.skip_item()?;
        }
        if self.peek() == b'(' { self.skip_item() } else { Ok(()) }
    }

    /// Skips a `uselistorder` directive, which ends in a list between braces.
    pub fn skip_use_list_order(&mut self) -> Fallible<()> {
        loop {
            let is_last = self.eat(b',') && self.peek() == b'{';
            self.skip_item()?;
            if is_last {
                return Ok(());
            }
        }
    }

    fn skip_name_or_item(&mut self) -> Fallible<()> {
        match self.peek() {
            sigil @ (b'@' | b'%') => self.name(sigil).map(drop),
            _ => self.skip_item(),
        }
    }
}

/// Whether `word` is the first of a constant whose operands follow in parentheses.
fn takes_operands(word: &[u8]) -> bool {
    matches!(word, b"splat" | b"blockaddress" | b"ptrauth") || spelling::starts_expression(word)
}
