//! The first pass: where everything at the top level starts.

use super::Reader;
use super::call::Callee;
use super::cursor::{Name, Parsed, refuse, shown};
use super::link::{Export, Linkage};
use super::nvvm::LaunchBounds;
use super::types::NamedType;
use crate::collections::Lookup;
use crate::{Dialect, FuncId, GlobalId, Type, limits};

/// The module flag for the code object version, under its present name and that of LLVM 18 and older.
const VERSION_FLAGS: [&str; 2] = ["!\"amdhsa_code_object_version\"", "!\"amdgpu_code_object_version\""];

/// How each triple that is taken starts.
const TRIPLES: [(&str, Dialect); 3] =
    [("amdgcn", Dialect::Amdgcn), ("nvptx64", Dialect::Nvptx), ("r600", Dialect::R600)];

#[derive(Clone, Default)]
pub(super) struct Outline<'a> {
    pub symbols: Lookup<Name<'a>, Symbol<'a>>,
    /// The symbols that other texts may mean too, in order. Empty if there is only one text.
    pub exports: Vec<Export<'a>>,
    pub types: Lookup<Name<'a>, NamedType>,
    /// Where the `{` of each attribute group stands.
    pub attribute_groups: Lookup<u64, usize>,
    /// Where the contents of each metadata node start.
    pub metadata: Lookup<Name<'a>, usize>,
}

/// What a name that starts with `@` means.
#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    /// An index into [`Reader::globals`].
    Global(usize),
    /// An index into [`Reader::functions`].
    Function(usize),
    Intrinsic(Callee),
    Alias(Name<'a>),
}

/// What the second pass has yet to read.
#[derive(Clone)]
pub(super) enum Wanted {
    Contents { id: GlobalId, ty: Type, unit: usize, offset: usize },
    Body(FuncId, usize),
}

#[derive(Clone)]
pub(super) struct GlobalPlace {
    pub unit: usize,
    /// Where its name stands.
    pub start: usize,
    /// Whether its name has come to mean a definition in another text.
    pub superseded: bool,
    pub id: Option<GlobalId>,
}

#[derive(Clone)]
pub(super) struct FunctionPlace<'a> {
    pub unit: usize,
    pub name: Name<'a>,
    pub linkage: Linkage,
    /// Whether its name has come to mean a definition in another text.
    pub superseded: bool,
    pub id: Option<FuncId>,
    /// Where `define` or `declare` stands.
    pub start: usize,
    /// The bytes of its body; 0 for a declaration.
    pub body_length: usize,
    pub kernel: bool,
    pub reached: bool,
    /// What annotations say about it.
    pub bounds: LaunchBounds,
}

impl<'a> Reader<'a> {
    pub(super) fn read_outline(&mut self) -> Parsed<()> {
        while !self.text.at_end() {
            match self.text.peek() {
                b'@' => self.outline_global()?,
                b'%' => self.outline_type()?,
                b'!' => self.outline_metadata()?,
                b'$' | b'^' => self.text.skip_statement()?,
                _ => match self.text.peek_word() {
                    b"define" | b"declare" => self.outline_function()?,
                    b"attributes" => self.outline_attribute_group()?,
                    b"target" => self.target()?,
                    b"source_filename" | b"uselistorder" | b"uselistorder_bb" => {
                        self.text.skip_statement()?
                    }
                    b"module" => return refuse(self.text.loc(), "inline assembly is not supported"),
                    _ => return self.text.expected("a function, global, type, attribute group or metadata"),
                },
            }
        }
        Ok(())
    }

    /// What `name` means, behind any alias.
    pub(super) fn symbol(&self, name: Name<'a>) -> Option<Symbol<'a>> {
        match *self.outline.symbols.get(&name)? {
            Symbol::Alias(target) => self.outline.symbols.get(&target).copied(),
            symbol => Some(symbol),
        }
    }

    fn define_symbol(&mut self, export: Export<'a>, symbol: Symbol<'a>) -> Parsed<()> {
        let Export { loc, name, linkage } = export;
        if self.functions.len() + self.globals.len() > limits::SYMBOLS {
            let limit = limits::SYMBOLS;
            return refuse(loc, format!("there are more functions and globals than the limit of {limit}"));
        }
        self.name_bytes += if let Name::Text(text) = name { text.len() } else { 0 };
        if self.name_bytes > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES >> 20;
            return refuse(loc, format!("the names so far are longer than the limit of {limit} MiB"));
        }
        if self.units.len() > 1 && linkage != Linkage::Local && matches!(name, Name::Text(_)) {
            self.outline.exports.push(export);
        }
        match self.outline.symbols.insert(name, symbol) {
            Some(_) => refuse(loc, format!("`@{name}` is defined twice")),
            None => Ok(()),
        }
    }

    fn target(&mut self) -> Parsed<()> {
        self.text.word();
        let is_triple = self.text.word() == b"triple";
        self.text.expect(b'=')?;
        let (loc, value) = (self.text.loc(), self.text.string()?);
        if !is_triple || value.is_empty() {
            return Ok(());
        }
        let Some(&(_, dialect)) = TRIPLES.iter().find(|(start, _)| value.starts_with(start.as_bytes()))
        else {
            let triple = shown(value);
            return refuse(
                loc,
                format!("this IR is for `{triple}`; only IR for `amdgcn`, `r600` and `nvptx64` is supported"),
            );
        };
        if self.unit > 0 && dialect != self.module.dialect {
            return refuse(
                loc,
                format!("this IR is for `{}`, and what it is linked to is not", shown(value)),
            );
        }
        if dialect != Dialect::default() {
            self.module.dialect = dialect;
        }
        Ok(())
    }

    fn outline_function(&mut self) -> Parsed<()> {
        let (start, first) = (self.text.offset(), self.text.loc());
        let defined = self.text.word() == b"define";
        let linkage = if defined { Linkage::named(self.text.peek_word()) } else { Linkage::Declared };
        let mut kernel = false;
        while self.text.peek() != b'@' {
            if self.text.at_end() || self.text.at_word("define") {
                return refuse(first, "this function has no name");
            }
            kernel |= self.text.at_word("amdgpu_kernel");
            if self.text.at_word("ptx_kernel") {
                (kernel, self.module.dialect) = (true, Dialect::Nvptx);
            }
            self.text.skip_item()?;
        }
        let (loc, name) = (self.text.loc(), self.text.name(b'@')?);
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        let body_length =
            if defined { self.skip_to_end_of_body()? } else { self.text.skip_statement().map(|()| 0)? };
        if is_reserved(name) {
            return if defined { refuse(loc, format!("the name `@{name}` is reserved")) } else { Ok(()) };
        }
        let (kernel, bounds) = (kernel && defined, LaunchBounds::default());
        self.functions.push(FunctionPlace {
            unit: self.unit,
            name,
            linkage,
            superseded: false,
            id: None,
            start,
            body_length,
            kernel,
            reached: false,
            bounds,
        });
        self.define_symbol(Export { loc, name, linkage }, Symbol::Function(self.functions.len() - 1))
    }

    /// Returns the length of the body.
    fn skip_to_end_of_body(&mut self) -> Parsed<usize> {
        while self.text.peek() != b'{' {
            if self.text.at_end() || self.text.peek() == b'}' {
                return self.text.expected("the `{` of a function's body");
            }
            self.text.eat(b'!');
            self.text.skip_item()?;
        }
        let start = self.text.offset();
        self.text.skip_group(b'}')?;
        Ok(self.text.offset() - start)
    }

    fn outline_global(&mut self) -> Parsed<()> {
        let (start, loc) = (self.text.offset(), self.text.loc());
        let name = self.text.name(b'@')?;
        self.text.expect(b'=')?;
        let export = Export { loc, name, linkage: Linkage::named(self.text.peek_word()) };
        while !matches!(self.text.peek_word(), b"global" | b"constant" | b"alias") {
            if self.text.at_end() || self.text.at_line_start() {
                return refuse(loc, format!("`@{name}` must be a `global`, a `constant` or an `alias`"));
            }
            self.text.skip_item()?;
        }
        if self.text.eat_word("alias") {
            let target = self.alias_target()?;
            return self.define_symbol(export, Symbol::Alias(target));
        }
        self.text.skip_statement()?;
        match name {
            Name::Text(b"llvm.global_ctors" | b"llvm.global_dtors") => {
                refuse(loc, "global constructors and destructors are not supported")
            }
            _ if is_reserved(name) => Ok(()),
            _ => {
                self.globals.push(GlobalPlace { unit: self.unit, start, superseded: false, id: None });
                self.define_symbol(export, Symbol::Global(self.globals.len() - 1))
            }
        }
    }

    fn alias_target(&mut self) -> Parsed<Name<'a>> {
        let loc = self.text.loc();
        while self.text.peek() != b'@' {
            self.text.skip_item()?;
            if self.text.at_end() || self.text.at_line_start() {
                return refuse(loc, "an alias of a constant expression is not supported");
            }
        }
        self.text.name(b'@')
    }

    fn outline_type(&mut self) -> Parsed<()> {
        let (loc, name) = (self.text.loc(), self.text.name(b'%')?);
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        if self.outline.types.insert(name, NamedType::Unread(self.text.offset())).is_some() {
            return refuse(loc, format!("the type `%{name}` is defined twice"));
        }
        self.text.skip_statement()
    }

    fn outline_attribute_group(&mut self) -> Parsed<()> {
        self.text.word();
        self.text.expect(b'#')?;
        let number = self.text.number()?;
        self.text.expect(b'=')?;
        self.outline.attribute_groups.insert(number, self.text.offset());
        self.text.skip_item()
    }

    fn outline_metadata(&mut self) -> Parsed<()> {
        let name = self.text.name(b'!')?;
        self.text.expect(b'=')?;
        self.text.eat_word("distinct");
        self.outline.metadata.insert(name, self.text.offset());
        self.skip_metadata()
    }

    /// Whether the module's flags name a code object version below 5, which lays hidden arguments out otherwise.
    pub(super) fn has_old_hidden_arguments(&mut self) -> Parsed<bool> {
        let Some(&flags) = self.outline.metadata.get(&Name::Text(b"llvm.module.flags")) else {
            return Ok(false);
        };
        let (mut is_version, mut is_old) = (false, false);
        let mut field = |this: &mut Self| {
            if is_version && this.text.eat_word("i32") {
                is_old = this.text.number()? < 500;
            }
            is_version = VERSION_FLAGS.iter().any(|key| this.text.rest().starts_with(key.as_bytes()));
            while !matches!(this.text.peek(), b',' | b'}') {
                this.text.skip_item()?;
            }
            Ok(())
        };
        self.elsewhere(flags, |this| this.metadata_members(|this| this.metadata_members(&mut field)))?;
        Ok(is_old)
    }

    /// Passes `!7`, `!{...}`, `!"text"` or `!DIThing(...)`.
    pub(super) fn skip_metadata(&mut self) -> Parsed<()> {
        self.text.expect(b'!')?;
        self.text.skip_item()?;
        if self.text.peek() == b'(' { self.text.skip_item() } else { Ok(()) }
    }

    /// Parses the members of the node `!{...}` that comes next or is named next.
    pub(super) fn metadata_members(&mut self, member: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let members = |this: &mut Self| {
            this.text.expect(b'!')?;
            this.text.expect(b'{')?;
            this.list(b'}', member)
        };
        if self.text.peek_at(1) == b'{' {
            return members(self);
        }
        let (loc, name) = (self.text.loc(), self.text.name(b'!')?);
        match self.outline.metadata.get(&name) {
            Some(&offset) => self.elsewhere(offset, members),
            None => refuse(loc, format!("the metadata `!{name}` is not defined")),
        }
    }
}

/// Whether `name` belongs to an intrinsic or another of the compiler's own symbols.
pub(super) fn is_reserved(name: Name) -> bool {
    matches!(name, Name::Text(text) if text.starts_with(b"llvm.") || text.starts_with(b"wavelift."))
}
