//! Parses global variables and their initialisers.

use super::index::{GlobalEntry, Pending};
use super::metadata::NextNode;
use super::reader::Reader;
use crate::error::{Fallible, refuse};
use crate::lower::global::{Initializer, StatedGlobal};
use crate::lower::linkage::Linkage;
use crate::lower::metadata::Node;
use crate::{AddrSpace, Global, GlobalId, Type};

/// What follows a global's initialiser, as far as it matters.
#[derive(Default)]
pub(super) struct Properties {
    align: Option<u64>,
    /// The offset at which the node of `!absolute_symbol` is named.
    pub absolute_symbol: Option<usize>,
}

impl Reader<'_> {
    /// Gives each variable with an `!absolute_symbol` its address.
    pub fn fix_lds_addresses(&mut self) -> Fallible<()> {
        for index in 0..self.globals.len() {
            let GlobalEntry { unit, start, absolute_symbol, .. } = self.globals[index];
            let Some(node) = absolute_symbol else { continue };
            self.enter_unit(unit);
            let (global, _) = self.at_offset(start, Self::global_header)?;
            let range = self.at_offset(node, |this| NextNode(this).integers())?;
            self.globals[index].fixed_address = Some(self.lower.fix_lds_address(&global, &range)?);
        }
        Ok(())
    }

    /// The global with this index. Its initialiser may hold the addresses of others, so that is read later.
    pub fn request_global(&mut self, index: usize) -> Fallible<GlobalId> {
        let GlobalEntry { unit, start, id, .. } = self.globals[index];
        if let Some(id) = id {
            return Ok(id);
        }
        self.in_unit(unit, start, |this| {
            let (global, ty) = this.global_header()?;
            let id = this.lower.add_global(global)?;
            this.globals[index].id = Some(id);
            this.worklist.push(Pending::Initializer { id, ty, unit, offset: this.text.offset() });
            Ok(id)
        })
    }

    /// The size of the global with this index, which is in the current unit.
    pub fn global_size(&mut self, index: usize) -> Fallible<u64> {
        let (global, _) = self.at_offset(self.globals[index].start, Self::global_header)?;
        Ok(global.size)
    }

    /// `@name = internal addrspace(3) global [4 x i32]`.
    fn global_header(&mut self) -> Fallible<(Global, Type)> {
        let loc = self.text.loc();
        let name = self.text.name(b'@')?.decoded();
        let mut space = AddrSpace::GENERIC;
        let mut linkage = Linkage::Strong;
        let mut is_externally_initialized = false;
        let is_constant = loop {
            match self.text.peek_word() {
                b"addrspace" => {
                    space = self.address_space()?;
                    continue;
                }
                b"global" | b"constant" => break self.text.word() == b"constant",
                b"private" | b"internal" => linkage = Linkage::Local,
                b"external" | b"extern_weak" => linkage = Linkage::Declared,
                b"externally_initialized" => is_externally_initialized = true,
                b"thread_local" => return refuse(loc, "a `thread_local` global is not supported"),
                _ => {}
            }
            self.text.skip_item()?;
        };
        // Only a declaration may have an opaque type.
        let ty = if linkage == Linkage::Declared { self.any_type()? } else { self.ty()? };
        let stated = StatedGlobal { loc, name, ty, space, linkage, is_constant, is_externally_initialized };
        Ok((self.lower.describe_global(stated)?, ty))
    }

    /// Reads all that follows the header of the global `id`, which is of type `ty`.
    pub fn global_initializer(&mut self, id: GlobalId, ty: Type) -> Fallible<()> {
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
