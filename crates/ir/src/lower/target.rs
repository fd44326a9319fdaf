//! The target triple, the data layout and the code object version, which say what a unit was written for.
//!
//! The first unit decides the module's [`Dialect`] and layout. A library may state another layout, as long as the
//! types that it uses lie the same in both.

use super::Lowering;
use crate::data_layout::DataLayout;
use crate::error::{Fallible, refuse, shown};
use crate::{AddrSpace, Dialect, Loc, Subarch, Type};

/// The keys of the module flag for the code object version: the present one, and that of LLVM 18 and older.
pub(crate) const VERSION_FLAGS: [&[u8]; 2] = [b"amdhsa_code_object_version", b"amdgpu_code_object_version"];

/// The key of the module flag that gives [`Module::reflect_ftz`](crate::Module::reflect_ftz).
pub(crate) const FLUSH_FLAG: &[u8] = b"nvvm-reflect-ftz";

/// How each supported triple starts.
const TRIPLES: [(&str, Dialect); 4] = [
    ("amdgcn", Dialect::Amdgcn),
    ("amdgpu", Dialect::Amdgcn),
    ("nvptx64", Dialect::Nvptx),
    ("r600", Dialect::R600),
];

/// Refuses to give the hidden arguments to a unit that expects the layout of a code object before version 5.
/// `flag` is the version times 100, as the module flag has it.
pub(crate) fn check_code_object_version(loc: Loc, flag: u64) -> Fallible<()> {
    if flag < 500 {
        return refuse(
            loc,
            "this IR expects the hidden arguments of code object version 4 or older; pass `-mcode-object-version=5` to clang",
        );
    }
    Ok(())
}

/// Whether a data layout has only the parts that `llvm-dis` adds for AMD's processors to a module that states none.
fn is_upgrade_of_none(description: &[u8]) -> bool {
    const ADDED: [&[u8]; 6] = [b"m:", b"G1", b"ni:", b"p7:", b"p8:", b"p9:"];
    description.split(|&byte| byte == b'-').all(|part| ADDED.iter().any(|start| part.starts_with(start)))
}

/// Refuses `module asm`, unless it is blank.
pub(crate) fn check_module_assembly(loc: Loc, assembly: &[u8]) -> Fallible<()> {
    if assembly.trim_ascii().is_empty() { Ok(()) } else { refuse(loc, "`module asm` is not supported") }
}

impl Lowering {
    /// Takes the triple of the current unit.
    pub fn set_triple(&mut self, loc: Loc, triple: &[u8]) -> Fallible<()> {
        let refusal = |why: &str| refuse(loc, format!("this IR is for `{}`{why}", shown(triple)));
        let Some(&(_, dialect)) = TRIPLES.iter().find(|(start, _)| triple.starts_with(start.as_bytes()))
        else {
            return refusal("; only IR for `amdgcn`, `amdgpu`, `r600` and `nvptx64` is supported");
        };
        if self.unit > 0 && dialect != self.module.dialect {
            return refusal(", and what it is linked to is not");
        }
        if dialect == Dialect::Amdgcn {
            let mut parts = triple.split(|&byte| byte == b'-');
            if let Some(version @ [_, ..]) = parts.next().and_then(|first| first.strip_prefix(b"amdgpu")) {
                let Some(subarch) = str::from_utf8(version).ok().and_then(Subarch::parse) else {
                    return refusal(", whose version names no processor");
                };
                if !self.narrow_subarch(subarch) {
                    return refusal(", and what it is linked to is for another processor");
                }
            }
            let runtime = parts.find(|part| !matches!(*part, b"" | b"amd" | b"unknown" | b"none"));
            match runtime {
                Some(b"amdhsa") => {}
                Some(_) => return refusal(", and needs another runtime than that of `amdgcn-amd-amdhsa`"),
                None => self.units[self.unit].lacks_runtime = true,
            }
        } else {
            self.module.dialect = dialect;
        }
        self.units[self.unit].has_triple = true;
        Ok(())
    }

    /// Keeps the narrower of the module's subarchitecture and a unit's. Returns whether they agree.
    fn narrow_subarch(&mut self, stated: Subarch) -> bool {
        match &self.module.subarch {
            Some(known) if stated.allows(&known.processor()) => {}
            Some(known) if !known.allows(&stated.processor()) => return false,
            _ => self.module.subarch = Some(stated),
        }
        true
    }

    /// Notes that the current unit has `!nvvm.annotations`. Some front ends write them for other targets too, so they
    /// decide the dialect only if no triple does.
    pub fn note_nvvm_annotations(&mut self) {
        if !self.units[self.unit].has_triple {
            self.module.dialect = Dialect::Nvptx;
        }
    }

    /// Takes the data layout of the current unit. Every unit must have had its say about the dialect by then.
    pub fn set_data_layout(&mut self, loc: Loc, description: &[u8]) -> Fallible<()> {
        if is_upgrade_of_none(description) {
            return Ok(());
        }
        let layout = match DataLayout::parse(&String::from_utf8_lossy(description)) {
            Ok(layout) => layout,
            Err(part) => {
                let part = shown(part.as_bytes());
                return refuse(loc, format!("`{part}` in this data layout is not supported"));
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
        if layout == *self.module.data_layout() {
            return Ok(());
        }
        if self.unit == 0 {
            self.module.own_layout = Some(layout);
        } else {
            self.units[self.unit].foreign_layout = Some(layout);
        }
        Ok(())
    }

    /// Refuses a `ty` in memory if the layout leaves it too few bits, as `-fcuda-short-ptr` does to a constant pointer.
    pub(super) fn check_storable(&self, loc: Loc, ty: Type) -> Fallible<()> {
        if ty.space().is_some() && self.module.stored_type(ty).bits() < ty.bits() {
            return refuse(loc, format!("the data layout gives `{ty}` 32 bits of memory, and it needs 64"));
        }
        Ok(())
    }

    /// Refuses a member of a struct or array that the current unit would not place where the module does.
    pub(super) fn check_member(&self, loc: Loc, ty: Type) -> Fallible<()> {
        self.check_storable(loc, ty)?;
        let Some(theirs) = &self.units[self.unit].foreign_layout else { return Ok(()) };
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

    /// Refuses to give the address of the arguments to a unit that expects another runtime's layout of them.
    pub(super) fn check_argument_layout(&self, loc: Loc) -> Fallible<()> {
        if self.units[self.unit].lacks_runtime {
            return refuse(
                loc,
                "this IR expects its arguments where Mesa puts them; compile it for `amdgcn-amd-amdhsa`",
            );
        }
        Ok(())
    }
}
