//! Parses global variables and their initialisers.

use super::metadata::NextNode;
use super::reader::Reader;
use crate::error::Fallible;
use crate::lower::global::{Initializer, StatedGlobal};
use crate::lower::linkage::Linkage;
use crate::lower::metadata::Node;
use crate::lower::symbols::SymbolId;
use crate::{GlobalId, Type};

/// What follows a global's initialiser, as far as it matters.
#[derive(Default)]
pub(super) struct Properties {
    align: Option<u64>,
    /// The offset at which the node of `!absolute_symbol` is named.
    pub absolute_symbol: Option<usize>,
}

impl Reader<'_, '_> {
    /// Each variable that has an `!absolute_symbol`, and the range in that.
    pub fn absolute_symbols(&mut self) -> Fallible<Vec<(SymbolId, Vec<u128>)>> {
        let mut found = Vec::new();
        for (symbol, node) in std::mem::take(&mut self.outline.absolute_symbols) {
            found.push((symbol, self.at_offset(node, |this| NextNode(this).integers())?));
        }
        Ok(found)
    }

    /// `@name = internal addrspace(3) global [4 x i32]`, which makes `symbol`.
    pub fn global_header(&mut self, symbol: SymbolId) -> Fallible<StatedGlobal> {
        self.text.name(b'@')?;
        let mut is_thread_local = false;
        let mut is_externally_initialized = false;
        let is_constant = loop {
            match self.text.peek_word() {
                b"global" | b"constant" => break self.text.word() == b"constant",
                b"externally_initialized" => is_externally_initialized = true,
                b"thread_local" => is_thread_local = true,
                _ => {}
            }
            self.text.skip_item()?;
        };
        // Only a declaration may have an opaque type.
        let is_declared = self.lower.symbols[symbol].linkage == Linkage::Declared;
        let ty = if is_declared { self.any_type()? } else { self.ty()? };
        Ok(StatedGlobal { ty, is_constant, is_thread_local, is_externally_initialized })
    }

    /// Reads the whole statement that makes `symbol` into the global `id`.
    pub fn global(&mut self, symbol: SymbolId, id: GlobalId) -> Fallible<()> {
        let stated = self.global_header(symbol)?;
        let ty = stated.ty;
        self.lower.define_global(id, stated)?;
        let is_defined = self.lower.module.globals[id].defined;
        let mut contents = None;
        if is_defined && !self.text.eat_word("undef") && !self.text.eat_word("poison") {
            if !self.text.at_word("zeroinitializer") {
                self.lower.reserve_contents(id)?;
            }
            let mut initializer = Initializer::default();
            self.constant_into(&mut initializer, ty, 0)?;
            contents = Some(initializer);
        }
        let align = self.global_properties()?.align;
        self.lower.finish_global(id, contents, align);
        Ok(())
    }

    /// Reads a constant of type `ty` into `contents`, from bit `position` on. Numbers, strings and aggregates go there
    /// directly, since a table may have far more members than a value can.
    fn constant_into(&mut self, contents: &mut Initializer, ty: Type, position: u64) -> Fallible<()> {
        if let Some(bits) = self.literal(ty)? {
            contents.put(position, ty.bits(), bits);
            return Ok(());
        }
        if let Some(width) = self.lower.module.wide_bits(ty)
            && self.text.at_integer()
        {
            contents.put_limbs(position, width, &self.text.limbs(width)?);
            return Ok(());
        }
        match self.text.peek_word() {
            b"zeroinitializer" | b"undef" | b"poison" => {
                self.text.word();
            }
            b"c" => contents.put_bytes(position, &self.string_bytes(ty)?),
            _ if ty.is_aggregate() => self.nested(|this| {
                this.members(ty, |this, member, offset| {
                    this.constant_into(contents, member, position + offset)
                })
            })?,
            _ => {
                let loc = self.text.loc();
                let value = self.constant(ty)?;
                self.lower.put_constant(contents, position, loc, value)?;
            }
        }
        Ok(())
    }

    /// Reads all that follows a global's initialiser, such as `, section "name", align 4`.
    pub fn global_properties(&mut self) -> Fallible<Properties> {
        let mut properties = Properties::default();
        while self.text.eat(b',') {
            if self.text.eat(b'!') {
                if self.text.word() == b"absolute_symbol" {
                    properties.absolute_symbol = Some(self.text.offset());
                }
                self.text.skip_metadata()?;
            } else if self.text.eat_word("align") {
                properties.align = Some(self.alignment()?);
            } else if self.text.eat_word("code_model") {
                self.text.string()?;
            } else if !self.text.skip_function_property()? {
                let word = self.text.peek_word();
                if !word.starts_with(b"sanitize_") && !word.starts_with(b"no_sanitize_") {
                    return self.text.expected("a property such as `align`");
                }
                self.text.word();
            }
        }
        self.text.skip_attributes()?;
        Ok(properties)
    }
}
