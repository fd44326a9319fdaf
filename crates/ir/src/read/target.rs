//! The target triple and the data layout, which say what a module was written for.

use super::Reader;
use super::cursor::{Name, Parsed, refuse, shown};
use crate::data_layout::DataLayout;
use crate::{AddrSpace, Dialect, Loc, Type};

/// The module flag for the code object version, under its present name and that of LLVM 18 and older.
const VERSION_FLAGS: [&str; 2] = ["!\"amdhsa_code_object_version\"", "!\"amdgpu_code_object_version\""];

/// How each triple that is taken starts.
const TRIPLES: [(&str, Dialect); 3] =
    [("amdgcn", Dialect::Amdgcn), ("nvptx64", Dialect::Nvptx), ("r600", Dialect::R600)];

/// What one text says about its target.
#[derive(Clone, Default)]
pub(super) struct StatedTarget<'a> {
    pub has_triple: bool,
    /// Its triple is `amdgcn` with no runtime, for which LLVM lays out the arguments as Mesa once did.
    lacks_runtime: bool,
    layout_text: Option<(Loc, &'a [u8])>,
    /// Its layout, if it is a library's and differs from the module's.
    foreign_layout: Option<DataLayout>,
}

impl Reader<'_> {
    /// `target triple = "..."` or `target datalayout = "..."`.
    pub(super) fn target_statement(&mut self) -> Parsed<()> {
        self.text.word();
        let is_triple = self.text.word() == b"triple";
        self.text.expect(b'=')?;
        let loc = self.text.loc();
        let value = self.text.string()?;
        match value {
            [] => {}
            _ if is_triple => self.take_triple(loc, value)?,
            _ => self.outline.target.layout_text = Some((loc, value)),
        }
        Ok(())
    }

    fn take_triple(&mut self, loc: Loc, triple: &[u8]) -> Parsed<()> {
        let refusal = |why: &str| refuse(loc, format!("this IR is for `{}`{why}", shown(triple)));
        let Some(&(_, dialect)) = TRIPLES.iter().find(|(start, _)| triple.starts_with(start.as_bytes()))
        else {
            return refusal("; only IR for `amdgcn`, `r600` and `nvptx64` is supported");
        };
        if self.unit > 0 && dialect != self.module.dialect {
            return refusal(", and what it is linked to is not");
        }
        let mut parts = triple.split(|&byte| byte == b'-').skip(1);
        match parts.find(|part| !matches!(*part, b"" | b"amd" | b"unknown" | b"none")) {
            _ if dialect != Dialect::Amdgcn => self.module.dialect = dialect,
            Some(b"amdhsa") => {}
            None => self.outline.target.lacks_runtime = true,
            Some(_) => return refusal(", and needs another runtime than that of `amdgcn-amd-amdhsa`"),
        }
        self.outline.target.has_triple = true;
        Ok(())
    }

    /// Reads the layout of the text in hand, once the dialect is known. The first text's is the module's.
    pub(super) fn read_data_layout(&mut self) -> Parsed<()> {
        let Some((loc, text)) = self.outline.target.layout_text else { return Ok(()) };
        let layout = match DataLayout::parse(&String::from_utf8_lossy(text)) {
            Ok(layout) => layout,
            Err(part) => {
                return refuse(
                    loc,
                    format!("`{}` in this data layout is not supported", shown(part.as_bytes())),
                );
            }
        };
        let usual = DataLayout::of(self.module.dialect);
        for space in [AddrSpace::GENERIC, AddrSpace::GLOBAL] {
            let stated = layout.pointer_bits(space);
            let needed = usual.pointer_bits(space);
            if stated != needed {
                return refuse(
                    loc,
                    format!("this data layout gives pointers {stated} bits, and its target has {needed}"),
                );
            }
        }
        match self.unit {
            _ if layout == *self.module.data_layout() => {}
            0 => self.module.own_layout = Some(layout),
            _ => self.outline.target.foreign_layout = Some(layout),
        }
        Ok(())
    }

    /// Refuses a `ty` in memory if the layout leaves it too few bits, as `-fcuda-short-ptr` does to a constant pointer.
    pub(super) fn check_storable(&self, loc: Loc, ty: Type) -> Parsed<()> {
        if ty.space().is_some() && self.module.stored_type(ty).bits() < ty.bits() {
            return refuse(loc, format!("the data layout gives `{ty}` 32 bits of memory, and it needs 64"));
        }
        Ok(())
    }

    /// Refuses a member of a struct or array that the text in hand would not place where the module does.
    pub(super) fn check_member(&self, loc: Loc, ty: Type) -> Parsed<()> {
        self.check_storable(loc, ty)?;
        let Some(theirs) = &self.outline.target.foreign_layout else { return Ok(()) };
        let placement = |layout: &DataLayout| match self.module.wide_bits(ty) {
            Some(bits) => (layout.integer_align(bits), None),
            None if ty.is_aggregate() => (layout.struct_align, None),
            None => (layout.align_of(ty), ty.space().map(|space| layout.pointer_bits(space))),
        };
        if placement(theirs) != placement(self.module.data_layout()) {
            return refuse(
                loc,
                "this library's data layout places this type otherwise than the module's does",
            );
        }
        Ok(())
    }

    /// What `addrspace("A")`, `"G"` or `"P"` stands for: the space of stack slots, globals or functions.
    pub(super) fn named_address_space(&self, name: &[u8]) -> Option<u64> {
        let [letter @ (b'A' | b'G' | b'P')] = name else { return None };
        let layout = self.outline.target.layout_text.map_or(&[][..], |(_, text)| text);
        match layout.split(|&byte| byte == b'-').find(|part| part.first() == Some(letter)) {
            Some(part) => str::from_utf8(&part[1..]).ok()?.parse().ok(),
            None => Some(0),
        }
    }

    /// Refuses to give the address of the arguments to a text that expects another runtime's layout of them.
    pub(super) fn check_argument_layout(&self, loc: Loc) -> Parsed<()> {
        if self.outline.target.lacks_runtime {
            return refuse(
                loc,
                "this IR expects its arguments where Mesa puts them; compile it for `amdgcn-amd-amdhsa`",
            );
        }
        Ok(())
    }

    /// The same for the hidden arguments, which code objects before version 5 lay out otherwise.
    pub(super) fn check_hidden_argument_layout(&mut self, loc: Loc) -> Parsed<()> {
        self.check_argument_layout(loc)?;
        if self.code_object_version()?.is_some_and(|version| version < 500) {
            return refuse(
                loc,
                "this IR expects the hidden arguments of code object version 4 or older; pass `-mcode-object-version=5` to clang",
            );
        }
        Ok(())
    }

    /// The version that the module's flags name, times 100. No other flag changes what a GPU's back end does.
    fn code_object_version(&mut self) -> Parsed<Option<u64>> {
        let Some(&flags) = self.outline.metadata.get(&Name::Text(b"llvm.module.flags")) else {
            return Ok(None);
        };
        let mut follows_key = false;
        let mut version = None;
        let mut field = |this: &mut Self| {
            if follows_key && this.text.eat_word("i32") {
                version = Some(this.text.number()?);
            }
            follows_key = VERSION_FLAGS.iter().any(|key| this.text.rest().starts_with(key.as_bytes()));
            while !matches!(this.text.peek(), b',' | b'}') {
                this.text.skip_item()?;
            }
            Ok(())
        };
        self.elsewhere(flags, |this| this.metadata_members(|this| this.metadata_members(&mut field)))?;
        Ok(version)
    }
}
