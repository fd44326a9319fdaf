//! The first pass: finds where everything at the top level starts, and skips its contents.
//!
//! This makes parsing lazy, as LLVM's bitcode reader is. It also lets a name be used before its definition.

use super::cursor::{Name, unescape};
use super::index::{Meaning, NamedType};
use super::reader::Reader;
use crate::Loc;
use crate::error::{Fallible, refuse};
use crate::lower::linkage::{Linkage, is_reserved};
use crate::lower::symbols::{StatedSymbol, SymbolId, SymbolKind};
use crate::lower::{function, global, target};

/// What the start of a statement says about its symbol.
#[derive(Clone, Copy)]
struct Heading<'a> {
    loc: Loc,
    name: Name<'a>,
    linkage: Linkage,
}

impl<'a> Reader<'_, 'a> {
    pub fn outline_unit(&mut self) -> Fallible<()> {
        while !self.text.at_end() {
            match self.text.peek() {
                b'@' => self.outline_global()?,
                b'%' => self.outline_type()?,
                b'!' => self.outline_metadata()?,
                b'$' | b'^' => self.skip_comdat_or_summary()?,
                _ => match self.text.peek_word() {
                    b"define" | b"declare" => self.outline_function()?,
                    b"attributes" => self.outline_attribute_group()?,
                    b"target" => self.target_statement()?,
                    b"source_filename" => self.text.skip_attribute()?,
                    b"uselistorder" | b"uselistorder_bb" => self.text.skip_use_list_order()?,
                    b"module" => self.module_assembly()?,
                    _ => return self.text.expected("a function, global, type, attribute group or metadata"),
                },
            }
        }
        for &(alias, target) in &self.outline.aliases {
            self.lower.symbols[alias].kind = SymbolKind::Alias(self.symbol(target));
        }
        Ok(())
    }

    /// `$name = comdat any`, or `^0 = module: (...)`.
    fn skip_comdat_or_summary(&mut self) -> Fallible<()> {
        self.text.name(self.text.peek())?;
        self.text.expect(b'=')?;
        self.text.word();
        self.text.eat(b':');
        self.text.skip_item()
    }

    /// `module asm "..."`, which may have properties in parentheses, and several strings.
    fn module_assembly(&mut self) -> Fallible<()> {
        let loc = self.text.loc();
        self.text.word();
        self.text.expect_word("asm")?;
        if self.text.peek() == b'(' {
            self.text.skip_item()?;
        }
        loop {
            target::check_module_assembly(loc, &unescape(self.text.string()?))?;
            if self.text.peek() != b'"' {
                return Ok(());
            }
        }
    }

    /// `target triple = "..."` or `target datalayout = "..."`.
    fn target_statement(&mut self) -> Fallible<()> {
        self.text.word();
        let is_triple = self.text.word() == b"triple";
        self.text.expect(b'=')?;
        let loc = self.text.loc();
        let value = self.text.string()?;
        if value.is_empty() {
            return Ok(());
        }
        if is_triple {
            return self.lower.set_triple(loc, value);
        }
        self.outline.data_layout = Some((loc, value));
        Ok(())
    }

    /// Enters a symbol whose statement runs from the offset `start` to the current position.
    fn define_symbol(&mut self, heading: Heading<'a>, kind: SymbolKind, start: usize) -> Fallible<SymbolId> {
        let Heading { loc, name, linkage } = heading;
        let is_nameless = matches!(name, Name::Number(_));
        let position = self.outline.extents.len();
        self.outline.extents.push(start..self.text.offset());
        let stated = StatedSymbol { loc, name: name.decoded(), is_nameless, linkage, kind, position };
        let symbol = self.lower.add_symbol(stated)?;
        match self.outline.symbols.insert(name, Meaning::Symbol(symbol)) {
            Some(_) => refuse(loc, format!("`@{name}` is defined twice")),
            None => Ok(symbol),
        }
    }

    /// `define ... @name(...) ... { ... }`, or `declare` without the body.
    fn outline_function(&mut self) -> Fallible<()> {
        let start = self.text.offset();
        let start_loc = self.text.loc();
        let is_defined = self.text.word() == b"define";
        let linkage = match linkage_named(self.text.peek_word()) {
            _ if !is_defined => Linkage::Declared,
            Linkage::Declared => Linkage::Strong,
            stated => stated,
        };
        let convention = self.skip_to_function_name(start_loc)?.unwrap_or(0);
        let kind = self.lower.function_kind(start_loc, convention, linkage)?;
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        if is_defined {
            self.skip_to_end_of_body()?;
        } else {
            self.skip_rest_of_declaration()?;
        }
        if let Name::Text(text) = name
            && is_reserved(text)
        {
            return function::check_is_only_declared(loc, text, linkage);
        }
        self.define_symbol(Heading { loc, name, linkage }, SymbolKind::Function(kind), start)?;
        Ok(())
    }

    /// Returns the number of the calling convention, if it is written as one or is that of an entry point.
    fn skip_to_function_name(&mut self, start: Loc) -> Fallible<Option<u64>> {
        let mut convention = None;
        while self.text.peek() != b'@' {
            if self.text.at_end() || self.text.at_word("define") {
                return refuse(start, "this function has no name");
            }
            let word = self.text.peek_word();
            if matches!(word, b"cc" | [b'c', b'c', b'0'..=b'9', ..]) {
                self.text.advance(2);
                convention = Some(self.text.number()?);
            } else {
                convention = entry_convention(word).or(convention);
                self.text.skip_item()?;
            }
        }
        Ok(convention)
    }

    fn skip_rest_of_declaration(&mut self) -> Fallible<()> {
        self.text.skip_item()?;
        loop {
            self.text.skip_attributes()?;
            if !self.text.skip_function_property()? {
                return Ok(());
            }
        }
    }

    fn skip_to_end_of_body(&mut self) -> Fallible<()> {
        while self.text.peek() != b'{' {
            if self.text.at_end() || self.text.peek() == b'}' {
                return self.text.expected("the `{` of a function's body");
            }
            if !self.text.skip_function_property()? {
                self.text.eat(b'!');
                self.text.skip_item()?;
            }
        }
        self.text.skip_group(b'}')
    }

    /// `@name = ... global ...`, or the same with `constant` or `alias`.
    fn outline_global(&mut self) -> Fallible<()> {
        let start = self.text.offset();
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        self.text.expect(b'=')?;
        let heading = Heading { loc, name, linkage: linkage_named(self.text.peek_word()) };
        let mut space = 0;
        while !matches!(self.text.peek_word(), b"global" | b"constant" | b"alias") {
            if matches!(self.text.peek(), 0 | b'@' | b',' | b'{') {
                return refuse(loc, format!("`@{name}` must be a `global`, a `constant` or an `alias`"));
            }
            if self.text.at_word("addrspace") {
                space = self.address_space_number()?;
            } else {
                self.text.skip_item()?;
            }
        }
        if self.text.word() == b"alias" {
            return self.outline_alias(heading);
        }
        let is_empty_array = self.text.rest().starts_with(b"[0 ");
        self.text.skip_type()?;
        if heading.linkage != Linkage::Declared {
            self.text.skip_constant()?;
        }
        let absolute_symbol = self.global_properties()?.absolute_symbol;
        if let Name::Text(text) = name
            && global::is_directive(text)
        {
            return if is_empty_array { Ok(()) } else { global::check_directive(loc, text) };
        }
        let symbol = self.define_symbol(heading, SymbolKind::Global { space }, start)?;
        self.outline.absolute_symbols.extend(absolute_symbol.map(|offset| (symbol, offset)));
        Ok(())
    }

    /// What follows `alias`.
    fn outline_alias(&mut self, mut heading: Heading<'a>) -> Fallible<()> {
        if heading.linkage == Linkage::Declared {
            heading.linkage = Linkage::Strong;
        }
        self.text.skip_type()?;
        self.text.expect(b',')?;
        // An expression may stand without its type.
        if !matches!(self.text.peek_word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            self.text.skip_type()?;
        }
        let offset = self.text.offset();
        let target = self.at_offset(offset, Self::name_behind_bitcasts)?;
        self.text.skip_constant()?;
        self.global_properties()?;
        // It counts as an expression until the symbol of its target is known.
        let symbol = self.define_symbol(heading, SymbolKind::Expression, offset)?;
        self.outline.aliases.extend(target.map(|name| (symbol, name)));
        Ok(())
    }

    /// The name that comes next, if only casts between typed pointers stand before it.
    pub fn name_behind_bitcasts(&mut self) -> Fallible<Option<Name<'a>>> {
        while self.text.eat_word("bitcast") {
            self.text.expect(b'(')?;
            self.text.skip_type()?;
        }
        if self.text.peek() == b'@' { self.text.name(b'@').map(Some) } else { Ok(None) }
    }

    /// `%name = type ...`.
    fn outline_type(&mut self) -> Fallible<()> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        if self.outline.types.insert(name, NamedType::Unread { offset: self.text.offset() }).is_some() {
            return refuse(loc, format!("the type `%{name}` is defined twice"));
        }
        self.text.skip_type()
    }

    /// `attributes #0 = { ... }`.
    fn outline_attribute_group(&mut self) -> Fallible<()> {
        self.text.word();
        self.text.expect(b'#')?;
        let number = self.text.number()?;
        self.text.expect(b'=')?;
        self.outline.attribute_groups.insert(number, self.text.offset());
        self.text.skip_item()
    }

    /// `!name = ...`.
    fn outline_metadata(&mut self) -> Fallible<()> {
        let name = self.text.name(b'!')?;
        self.text.expect(b'=')?;
        self.text.eat_word("distinct");
        self.outline.metadata.insert(name, self.text.offset());
        self.text.skip_metadata()
    }
}

/// The linkage of a definition whose first word is `word`. That need not be a linkage.
fn linkage_named(word: &[u8]) -> Linkage {
    match word {
        b"private" | b"internal" => Linkage::Local,
        b"external" | b"extern_weak" => Linkage::Declared,
        b"available_externally" => Linkage::AvailableExternally,
        b"linkonce" | b"linkonce_odr" => Linkage::LinkOnce,
        b"weak" | b"weak_odr" => Linkage::Weak,
        b"common" => Linkage::Common,
        _ => Linkage::Strong,
    }
}

/// LLVM's number for the calling convention of a kernel or a shader.
fn entry_convention(word: &[u8]) -> Option<u64> {
    Some(match word {
        b"amdgpu_kernel" => function::AMDGPU_KERNEL,
        b"spir_kernel" => function::SPIR_KERNEL,
        b"ptx_kernel" => function::PTX_KERNEL,
        b"amdgpu_vs" => 87,
        b"amdgpu_gs" => 88,
        b"amdgpu_ps" => 89,
        b"amdgpu_cs" => 90,
        b"amdgpu_hs" => 93,
        b"amdgpu_ls" => 95,
        b"amdgpu_es" => 96,
        b"amdgpu_cs_chain" => 104,
        b"amdgpu_cs_chain_preserve" => 105,
        _ => return None,
    })
}
