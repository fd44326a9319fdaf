//! Parses metadata, as far as lowering asks for it. [`lower::metadata`](crate::lower::metadata) says what it means.
//!
//! A *node* is a list such as `!{i32 1, !"name"}`, written in place or named as `!7`.

use super::cursor::{Name, unescape};
use super::reader::Reader;
use super::search::short_number;
use crate::error::{Fallible, refuse};
use crate::lower::launch_bounds::check_annotation_key;
use crate::lower::metadata::{Attachments, Node};
use crate::lower::symbols::SymbolId;
use crate::{Loc, Type};

/// The node that comes next in the text.
pub(super) struct NextNode<'n, 'r, 'a>(pub &'n mut Reader<'r, 'a>);

impl Node for NextNode<'_, '_, '_> {
    fn loc(&self) -> Loc {
        self.0.text.loc()
    }

    fn integers(self) -> Fallible<Vec<u128>> {
        let mut numbers = Vec::new();
        self.0.node_members(|this| {
            this.ty()?;
            numbers.push(this.text.integer()?);
            Ok(())
        })?;
        Ok(numbers)
    }

    fn float(self) -> Fallible<f32> {
        let mut number = 0.0;
        self.0.node_members(|this| {
            this.text.expect_word("float")?;
            number = f32::from_bits(this.text.float(Type::F32)? as u32);
            Ok(())
        })?;
        Ok(number)
    }

    fn strings(self, mut visit: impl FnMut(Loc, &[u8]) -> Fallible<()>) -> Fallible<()> {
        self.0.node_members(|this| {
            let (loc, string) = this.metadata_string()?;
            visit(loc, string)
        })
    }

    fn properties(self, mut visit: impl FnMut(&[u8], Option<u128>)) -> Fallible<()> {
        self.0.members_if_list(|this| {
            let mut name = None;
            let mut number = None;
            this.members_if_list(|this| {
                if name.is_none() && this.at_metadata_string() {
                    name = Some(this.metadata_string()?.1);
                } else if this.text.eat_word("i32") && this.text.peek().is_ascii_digit() {
                    number = Some(this.text.integer()?);
                }
                this.skip_member().map(drop)
            })?;
            visit(name.unwrap_or_default(), number);
            Ok(())
        })
    }

    fn skip(self) -> Fallible<()> {
        self.0.text.skip_metadata()
    }
}

impl<'a> Reader<'_, 'a> {
    /// Reads `, !kind !node` behind an instruction, for as long as that comes next.
    pub fn attachments(&mut self) -> Fallible<Attachments> {
        let mut attached = Attachments::default();
        while self.text.peek() == b',' {
            // Every instruction may have a source location, which is read only if a line table is asked for.
            if let Some((_, rest)) = self.text.rest().strip_prefix(b", !dbg !").and_then(short_number) {
                self.text.resume_at(rest);
                continue;
            }
            self.text.advance(1);
            self.text.expect(b'!')?;
            let kind = self.text.word();
            attached.add(kind, NextNode(self))?;
        }
        Ok(attached)
    }

    /// Reads `!llvm.printf.fmts = !{!0, ...}`, where each node holds a format.
    pub fn printf_formats(&mut self) -> Fallible<()> {
        let Some(list) = self.named_metadata("llvm.printf.fmts") else { return Ok(()) };
        let mut format = |this: &mut Self| {
            let (loc, string) = this.metadata_string()?;
            this.lower.add_printf_format(loc, unescape(string))
        };
        self.at_offset(list, |this| this.node_members(|this| this.node_members(&mut format)))
    }

    /// Reads `!nvvm.annotations = !{!0, ...}`, with which older front ends mark kernels and give their bounds.
    pub fn nvvm_annotations(&mut self) -> Fallible<()> {
        let Some(list) = self.named_metadata("nvvm.annotations") else { return Ok(()) };
        self.lower.note_nvvm_annotations();
        self.at_offset(list, |this| this.node_members(Self::annotation))
    }

    /// `!{ptr @function, !"key", i32 1, ...}`.
    fn annotation(&mut self) -> Fallible<()> {
        let mut subject = None;
        let mut key: &[u8] = b"";
        self.node_members(|this| {
            if this.at_metadata_string() {
                let (loc, string) = this.metadata_string()?;
                check_annotation_key(loc, string)?;
                key = string;
            } else if let Some(symbol) = subject
                && this.text.eat_word("i32")
            {
                let loc = this.text.loc();
                let number = this.text.number()?;
                this.lower.annotate(loc, symbol, key, number)?;
            }
            subject = this.skip_member()?.or(subject);
            Ok(())
        })
    }

    /// The number in the module flag that has one of these keys. A flag is a node `!{i32 1, !"key", i32 500}`.
    pub fn module_flag(&mut self, keys: &[&[u8]]) -> Fallible<Option<u64>> {
        let Some(list) = self.named_metadata("llvm.module.flags") else { return Ok(None) };
        let mut follows_key = false;
        let mut number = None;
        let mut member = |this: &mut Self| {
            if follows_key && this.text.eat_word("i32") {
                number = Some(this.text.number()?);
            }
            follows_key = this.at_metadata_string() && keys.contains(&this.metadata_string()?.1);
            this.skip_member()?;
            Ok(())
        };
        self.at_offset(list, |this| this.node_members(|this| this.node_members(&mut member)))?;
        Ok(number)
    }

    /// The offset of the node `!name`.
    pub fn named_metadata(&self, name: &'static str) -> Option<usize> {
        self.outline.metadata.get(&Name::Text(name.as_bytes())).copied()
    }

    /// Calls `member` for each member of the node that comes next, or is named next.
    fn node_members(&mut self, member: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        let members = |this: &mut Self| {
            this.text.expect(b'!')?;
            this.text.expect(b'{')?;
            this.list(b'}', member)
        };
        if self.text.peek_at(1) == b'{' {
            return members(self);
        }
        let loc = self.text.loc();
        let name = self.text.name(b'!')?;
        match self.outline.metadata.get(&name) {
            Some(&offset) => self.at_offset(offset, members),
            None => refuse(loc, format!("the metadata `!{name}` is not defined")),
        }
    }

    /// The same if what comes next is a list, or names one. Anything else, such as a source location, is skipped.
    fn members_if_list(&mut self, member: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        let at_list = |this: &mut Self| Ok(this.text.rest().starts_with(b"!{"));
        let start = self.text.offset();
        if at_list(self)? {
            return self.node_members(member);
        }
        if self.text.peek() != b'!' || !self.text.peek_at(1).is_ascii_digit() {
            return if self.text.peek() == b'!' {
                self.text.skip_metadata()
            } else {
                self.skip_member().map(drop)
            };
        }
        let name = self.text.name(b'!')?;
        match self.outline.metadata.get(&name).copied() {
            Some(offset) if self.at_offset(offset, at_list)? => {
                self.at_offset(start, |this| this.node_members(member))
            }
            _ => Ok(()),
        }
    }

    /// The string that an argument of type `metadata` is, or that is its only member.
    pub fn metadata_argument(&mut self) -> Fallible<Vec<u8>> {
        if self.at_metadata_string() {
            return Ok(unescape(self.metadata_string()?.1));
        }
        let loc = self.text.loc();
        let mut strings = Vec::new();
        NextNode(self).strings(|_, string| {
            strings.push(unescape(string));
            Ok(())
        })?;
        match <[_; 1]>::try_from(strings) {
            Ok([string]) => Ok(string),
            Err(_) => refuse(loc, "an argument of type `metadata` must be one string"),
        }
    }

    /// Skips the rest of a node's member, and returns the symbol that is named in it.
    fn skip_member(&mut self) -> Fallible<Option<SymbolId>> {
        let mut symbol = None;
        while !matches!(self.text.peek(), b',' | b'}') {
            if self.text.peek() != b'@' {
                self.text.skip_item()?;
                continue;
            }
            let name = self.text.name(b'@')?;
            symbol = self.symbol(name).or(symbol);
        }
        Ok(symbol)
    }

    fn at_metadata_string(&self) -> bool {
        self.text.rest().starts_with(b"!\"")
    }

    /// `!"text"`.
    fn metadata_string(&mut self) -> Fallible<(Loc, &'a [u8])> {
        self.text.expect(b'!')?;
        let loc = self.text.loc();
        Ok((loc, self.text.string()?))
    }
}
