//! The first pass: where everything at the top level starts.

use super::Reader;
use super::call::Callee;
use super::cursor::{Name, Parsed, refuse, unescape};
use super::link::{Export, Linkage};
use super::nvvm::LaunchBounds;
use super::target::StatedTarget;
use super::types::NamedType;
use crate::collections::Lookup;
use crate::{Dialect, FuncId, GlobalId, Type, limits};

/// The calling conventions of kernels, by name and by LLVM's number.
const KERNEL_CONVENTIONS: [(&[u8], u64); 3] =
    [(b"amdgpu_kernel", 91), (b"spir_kernel", 76), (b"ptx_kernel", PTX_KERNEL)];
const PTX_KERNEL: u64 = 71;

/// The calling conventions of shaders, which only a graphics driver can launch.
const SHADER_CONVENTIONS: [(&[u8], u64); 9] = [
    (b"amdgpu_vs", 87),
    (b"amdgpu_gs", 88),
    (b"amdgpu_ps", 89),
    (b"amdgpu_cs", 90),
    (b"amdgpu_hs", 93),
    (b"amdgpu_ls", 95),
    (b"amdgpu_es", 96),
    (b"amdgpu_cs_chain", 104),
    (b"amdgpu_cs_chain_preserve", 105),
];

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
    /// The aliases that code outside the module can name, in order.
    pub exported_aliases: Vec<Export<'a>>,
    pub target: StatedTarget<'a>,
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
    /// An alias of the constant expression that starts at `offset`.
    Expression {
        unit: usize,
        offset: usize,
    },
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
    /// Where the node of its `!absolute_symbol` is named.
    pub absolute_symbol: Option<usize>,
    /// The address in LDS that the node gives. Such a variable is only that number, and no global of the module.
    pub fixed_address: Option<u32>,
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
        Ok(())
    }

    /// `$name = comdat any`, or `^0 = module: (...)`.
    fn skip_comdat_or_summary(&mut self) -> Parsed<()> {
        self.text.name(self.text.peek())?;
        self.text.expect(b'=')?;
        self.text.word();
        self.text.eat(b':');
        self.text.skip_item()
    }

    fn module_assembly(&mut self) -> Parsed<()> {
        let loc = self.text.loc();
        self.text.word();
        self.text.expect_word("asm")?;
        let is_blank = unescape(self.text.string()?).trim_ascii().is_empty();
        if is_blank { Ok(()) } else { refuse(loc, "inline assembly is not supported") }
    }

    /// What `name` means, behind any aliases. It means nothing if those go round in a circle.
    pub(super) fn symbol(&self, mut name: Name<'a>) -> Option<Symbol<'a>> {
        for _ in 0..=limits::NESTING {
            match *self.outline.symbols.get(&name)? {
                Symbol::Alias(target) => name = target,
                symbol => return Some(symbol),
            }
        }
        None
    }

    fn define_symbol(&mut self, export: Export<'a>, symbol: Symbol<'a>) -> Parsed<()> {
        let Export { loc, name, linkage } = export;
        if self.functions.len() + self.globals.len() + self.alias_count > limits::SYMBOLS {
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

    fn outline_function(&mut self) -> Parsed<()> {
        let start = self.text.offset();
        let first = self.text.loc();
        let defined = self.text.word() == b"define";
        let linkage = if defined { Linkage::named(self.text.peek_word()) } else { Linkage::Declared };
        let mut kernel = false;
        while self.text.peek() != b'@' {
            if self.text.at_end() || self.text.at_word("define") {
                return refuse(first, "this function has no name");
            }
            match self.calling_convention()? {
                Some(number) if SHADER_CONVENTIONS.iter().any(|shader| shader.1 == number) && defined => {
                    return refuse(
                        first,
                        "this is a shader, which needs a graphics driver; only kernels are supported",
                    );
                }
                Some(number) => {
                    kernel |= KERNEL_CONVENTIONS.iter().any(|kernel| kernel.1 == number);
                    if number == PTX_KERNEL {
                        self.module.dialect = Dialect::Nvptx;
                    }
                }
                None => self.text.skip_item()?,
            }
        }
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        let body_length = if defined {
            self.skip_to_end_of_body()?
        } else {
            self.skip_rest_of_declaration().map(|()| 0)?
        };
        if is_reserved(name) {
            return if defined { refuse(loc, format!("the name `@{name}` is reserved")) } else { Ok(()) };
        }
        let kernel = kernel && defined;
        let bounds = LaunchBounds::default();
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

    /// Reads a calling convention, if it is given by its number or is that of an entry point.
    fn calling_convention(&mut self) -> Parsed<Option<u64>> {
        let word = self.text.peek_word();
        if matches!(word, b"cc" | [b'c', b'c', b'0'..=b'9', ..]) {
            self.text.advance(2);
            return self.text.number().map(Some);
        }
        let known = KERNEL_CONVENTIONS.iter().chain(&SHADER_CONVENTIONS).find(|known| known.0 == word);
        if known.is_some() {
            self.text.word();
        }
        Ok(known.map(|known| known.1))
    }

    fn skip_rest_of_declaration(&mut self) -> Parsed<()> {
        self.text.skip_item()?;
        loop {
            self.text.skip_attributes()?;
            if !self.text.skip_function_property()? {
                return Ok(());
            }
        }
    }

    /// Returns the length of the body.
    fn skip_to_end_of_body(&mut self) -> Parsed<usize> {
        while self.text.peek() != b'{' {
            if self.text.at_end() || self.text.peek() == b'}' {
                return self.text.expected("the `{` of a function's body");
            }
            if !self.text.skip_function_property()? {
                self.text.eat(b'!');
                self.text.skip_item()?;
            }
        }
        let start = self.text.offset();
        self.text.skip_group(b'}')?;
        Ok(self.text.offset() - start)
    }

    fn outline_global(&mut self) -> Parsed<()> {
        let start = self.text.offset();
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        self.text.expect(b'=')?;
        let export = Export { loc, name, linkage: Linkage::named(self.text.peek_word()) };
        while !matches!(self.text.peek_word(), b"global" | b"constant" | b"alias") {
            if matches!(self.text.peek(), 0 | b'@' | b',' | b'{') {
                return refuse(loc, format!("`@{name}` must be a `global`, a `constant` or an `alias`"));
            }
            self.text.skip_item()?;
        }
        if self.text.word() == b"alias" {
            return self.outline_alias(export);
        }
        let is_empty_array = self.text.rest().starts_with(b"[0 ");
        self.text.skip_type()?;
        if export.linkage != Linkage::Declared {
            self.text.skip_constant()?;
        }
        let absolute_symbol = self.global_properties()?.absolute_symbol;
        match name {
            Name::Text(b"llvm.global_ctors" | b"llvm.global_dtors") if !is_empty_array => {
                refuse(loc, "global constructors and destructors are not supported")
            }
            // Link-time optimisation gives such names to the variables that it makes for LDS.
            Name::Text(text) if is_reserved(name) && !text.starts_with(b"llvm.amdgcn.") => Ok(()),
            _ => {
                let unit = self.unit;
                let place = GlobalPlace {
                    unit,
                    start,
                    superseded: false,
                    id: None,
                    absolute_symbol,
                    fixed_address: None,
                };
                self.globals.push(place);
                self.define_symbol(export, Symbol::Global(self.globals.len() - 1))
            }
        }
    }

    /// What follows `alias`.
    fn outline_alias(&mut self, export: Export<'a>) -> Parsed<()> {
        self.text.skip_type()?;
        self.text.expect(b',')?;
        // An expression may stand without its type.
        if !matches!(self.text.peek_word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            self.text.skip_type()?;
        }
        let offset = self.text.offset();
        let target = self.elsewhere(offset, Self::name_behind_bitcasts)?;
        self.text.skip_constant()?;
        self.global_properties()?;
        self.alias_count += 1;
        if export.linkage != Linkage::Local {
            self.outline.exported_aliases.push(export);
        }
        self.define_symbol(
            export,
            target.map_or(Symbol::Expression { unit: self.unit, offset }, Symbol::Alias),
        )
    }

    /// The name that comes next, if only casts between typed pointers stand before it.
    pub(super) fn name_behind_bitcasts(&mut self) -> Parsed<Option<Name<'a>>> {
        while self.text.eat_word("bitcast") {
            self.text.expect(b'(')?;
            self.text.skip_type()?;
        }
        if self.text.peek() == b'@' { self.text.name(b'@').map(Some) } else { Ok(None) }
    }

    fn outline_type(&mut self) -> Parsed<()> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        self.text.expect(b'=')?;
        self.text.expect_word("type")?;
        if self.outline.types.insert(name, NamedType::Unread(self.text.offset())).is_some() {
            return refuse(loc, format!("the type `%{name}` is defined twice"));
        }
        self.text.skip_type()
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
        self.text.skip_metadata()
    }

    /// Adds the formats that the text in hand lists in `!llvm.printf.fmts` to the module's.
    pub(super) fn read_printf_formats(&mut self) -> Parsed<()> {
        let Some(&list) = self.outline.metadata.get(&Name::Text(b"llvm.printf.fmts")) else { return Ok(()) };
        let mut total_bytes = 0;
        let mut format = |this: &mut Self| {
            this.text.expect(b'!')?;
            let loc = this.text.loc();
            let bytes = unescape(this.text.string()?);
            total_bytes += bytes.len();
            if total_bytes > limits::NAME_BYTES {
                return refuse(
                    loc,
                    format!("the formats are longer than the limit of {} MiB", limits::NAME_BYTES >> 20),
                );
            }
            let format =
                String::from_utf8(bytes).or_else(|_| refuse(loc, "a format of `printf` must be UTF-8"))?;
            this.module.printf_formats.push(format);
            Ok(())
        };
        self.elsewhere(list, |this| this.metadata_members(|this| this.metadata_members(&mut format)))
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
        let loc = self.text.loc();
        let name = self.text.name(b'!')?;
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
