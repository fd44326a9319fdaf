//! Parses the attributes of functions. [`lower::attributes`](crate::lower::attributes) says what each means.

use super::cursor::unescape;
use super::reader::Reader;
use crate::error::Fallible;
use crate::lower::attributes::FunctionAttributes;
use crate::lower::denormals::{DenormalMode, DenormalModes, Treatment};

impl<'a> Reader<'_, 'a> {
    /// One attribute, or `#7` for a group of them.
    pub fn function_attribute(&mut self, collected: &mut FunctionAttributes) -> Fallible<()> {
        if !self.text.eat(b'#') {
            return self.single_attribute(collected);
        }
        let number = self.text.number()?;
        // As in LLVM, a group that is never defined is empty.
        let Some(&offset) = self.outline.attribute_groups.get(&number) else { return Ok(()) };
        self.at_offset(offset, |this| {
            this.text.expect(b'{')?;
            while this.text.peek() != b'}' {
                this.single_attribute(collected)?;
            }
            Ok(())
        })
    }

    fn single_attribute(&mut self, collected: &mut FunctionAttributes) -> Fallible<()> {
        let loc = self.text.loc();
        match self.text.peek_word() {
            b"" if self.text.peek() == b'"' => match self.string_attribute()? {
                // Only these hold free text, for which LLVM may write escapes.
                (key @ (b"target-cpu" | b"target-features"), value) => {
                    collected.add_string(loc, key, &unescape(value))
                }
                (key, value) => collected.add_string(loc, key, value),
            },
            b"" => self.text.expected("an attribute"),
            b"denormal_fpenv" => self.denormal_environment(&mut collected.denormals),
            keyword => {
                collected.add_keyword(loc, keyword)?;
                self.text.skip_keyword_attribute(keyword)
            }
        }
    }

    /// `"key"="value"`, or `"key"` alone.
    pub fn string_attribute(&mut self) -> Fallible<(&'a [u8], &'a [u8])> {
        let key = self.text.string()?;
        let value = if self.text.eat(b'=') { self.text.string()? } else { b"" };
        Ok((key, value))
    }

    /// `denormal_fpenv(ieee, float: preservesign)`.
    fn denormal_environment(&mut self, modes: &mut DenormalModes) -> Fallible<()> {
        self.text.word();
        self.text.expect(b'(')?;
        loop {
            if self.text.eat_word("float") {
                self.text.expect(b':')?;
                modes.f32 = Some(self.denormal_mode()?);
            } else {
                modes.general = Some(self.denormal_mode()?);
            }
            if !self.text.eat(b',') {
                return self.text.expect(b')');
            }
        }
    }

    /// `results|operands`, or one word for both.
    fn denormal_mode(&mut self) -> Fallible<DenormalMode> {
        const WHAT: &str = "a denormal mode such as `ieee`";
        let loc = self.text.loc();
        let results = self.text.keyword(WHAT, Treatment::named)?;
        let operands = if self.text.eat(b'|') { self.text.keyword(WHAT, Treatment::named)? } else { results };
        Ok(DenormalMode { results, operands, loc })
    }
}
