//! The printer, the counterpart of LLVM's `AsmWriter`.
//!
//! It writes LLVM's text wherever LLVM has the operation, and the reader takes all of it back.
//!
//! Values and blocks are numbered afresh, in the order of `Cfg::order`, so the text shows what a
//! function does and not how passes came to it. Unreachable blocks are left out.

mod instruction;

use std::fmt::{Display, Formatter, Result, Write};

use crate::spelling::is_word_byte;
use crate::{
    AddrSpace, Aggregate, Attributes, Dialect, Function, Global, Inlining, Module, Objective, Param, Type,
    spelling,
};
use instruction::BodyText;

/// The text of a module.
pub fn print(module: &Module) -> String {
    module.to_string()
}

/// The text of one function, which may stand outside `module` but uses its types and globals.
pub fn print_function(module: &Module, func: &Function) -> String {
    FunctionText(module, func).to_string()
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> Result {
        if let Some(layout) = &self.own_layout {
            writeln!(out, "target datalayout = \"{layout}\"")?;
        }
        if self.dialect == Dialect::Nvptx {
            writeln!(out, "target triple = \"nvptx64-nvidia-cuda\"\n")?;
        } else if self.dialect == Dialect::R600 {
            writeln!(out, "target triple = \"r600--\"\n")?;
        }
        for global in self.globals.values() {
            write_global(out, self, global)?;
        }
        for (index, func) in self.functions.values().enumerate() {
            let gap = if index == 0 && self.globals.is_empty() { "" } else { "\n" };
            write!(out, "{gap}{}", FunctionText(self, func))?;
        }
        if !self.printf_formats.is_empty() {
            let numbers = (0..self.printf_formats.len()).map(|number| format!("!{number}"));
            write_list(out, "\n!llvm.printf.fmts = !{", numbers, "}\n")?;
        }
        for (number, format) in self.printf_formats.iter().enumerate() {
            writeln!(out, "!{number} = !{{!{}}}", Quoted(format.as_bytes()))?;
        }
        if self.reflect_ftz != 0 {
            let number = self.printf_formats.len();
            writeln!(out, "\n!llvm.module.flags = !{{!{number}}}")?;
            writeln!(out, "!{number} = !{{i32 4, !\"nvvm-reflect-ftz\", i32 {}}}", self.reflect_ftz)?;
        }
        Ok(())
    }
}

/// A type with its members spelled out.
pub(crate) struct TypeText<'a>(pub &'a Module, pub Type);

impl Display for TypeText<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let &Self(module, ty) = self;
        match module.aggregate(ty) {
            None => write!(out, "{ty}"),
            Some(&Aggregate::Array { element, count }) => {
                write!(out, "[{count} x {}]", Self(module, element))
            }
            Some(Aggregate::Integer { bits }) => write!(out, "i{bits}"),
            // Named structs can share members, so that their text would be out of all proportion.
            Some(_) if module.parts_of(ty) > crate::limits::VALUE_PARTS => out.write_str("{ ... }"),
            Some(Aggregate::Struct { fields, packed }) => {
                let (open, close) = if *packed { ("<{ ", " }>") } else { ("{ ", " }") };
                write_list(out, open, fields.iter().map(|&field| Self(module, field)), close)
            }
        }
    }
}

/// Writes `items` with commas between them.
fn write_list(
    out: &mut Formatter,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        write!(out, "{separator}{item}")?;
    }
    out.write_str(close)
}

/// Bytes between quotes.
struct Quoted<'a>(&'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => out.write_char(byte.into())?,
                _ => write!(out, "\\{byte:02X}")?,
            }
        }
        out.write_char('"')
    }
}

/// A name behind its sigil, in quotes if it needs them.
struct Named<'a>(char, &'a str);

impl Display for Named<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let &Self(sigil, name) = self;
        if name.bytes().all(is_word_byte) && name.starts_with(|first: char| !first.is_ascii_digit()) {
            write!(out, "{sigil}{name}")
        } else {
            write!(out, "{sigil}{}", Quoted(name.as_bytes()))
        }
    }
}

fn write_global(out: &mut Formatter, module: &Module, global: &Global) -> Result {
    let linkage = match (global.defined, global.exported) {
        (false, _) => "external ",
        (true, false) => "internal ",
        (true, true) => "",
    };
    write!(out, "{} = {linkage}", Named('@', &global.name))?;
    if global.space != AddrSpace::GENERIC {
        write!(out, "addrspace({}) ", global.space.0)?;
    }
    out.write_str(if global.constant { "constant " } else { "global " })?;
    match &global.data {
        None => write!(out, "[{} x i8]{}", global.size, if global.defined { " undef" } else { "" })?,
        Some(data) => match &pieces(module, global, data)[..] {
            [(ty, value)] => write!(out, "{ty} {value}")?,
            pieces => {
                write_list(out, "<{ ", pieces.iter().map(|(ty, _)| ty), " }> ")?;
                write_list(out, "<{ ", pieces.iter().map(|(ty, value)| format!("{ty} {value}")), " }>")?;
            }
        },
    }
    writeln!(out, ", align {}", global.align)?;
    for alias in &global.aliases {
        let pointer = module.pointer_type(global.space);
        writeln!(out, "{} = alias i8, {pointer} {}", Named('@', alias), Named('@', &global.name))?;
    }
    Ok(())
}

/// The type and text of each run of bytes, and of each pointer, in a global's contents.
fn pieces(module: &Module, global: &Global, data: &[u8]) -> Vec<(String, String)> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for relocation in &global.relocations {
        pieces.extend(byte_run(data, done, relocation.offset));
        let target = &module.globals[relocation.target];
        let ty = module.pointer_type(target.space);
        let name = Named('@', &target.name);
        pieces.push((ty.to_string(), format!("getelementptr (i8, {ty} {name}, i64 {})", relocation.addend)));
        done = relocation.offset + u64::from(ty.bytes());
    }
    pieces.extend(byte_run(data, done, global.size));
    pieces
}

/// The type and text of the bytes from `start` to `end`, if there are any. Those past the end of `data` are zero.
fn byte_run(data: &[u8], start: u64, end: u64) -> Option<(String, String)> {
    if start >= end {
        return None;
    }
    let ty = format!("[{} x i8]", end - start);
    let stored = data.get(start as usize..data.len().min(end as usize)).unwrap_or_default();
    if stored.iter().all(|&byte| byte == 0) {
        return Some((ty, "zeroinitializer".to_owned()));
    }
    let mut bytes = stored.to_vec();
    bytes.resize((end - start) as usize, 0);
    Some((ty, format!("c{}", Quoted(&bytes))))
}

struct FunctionText<'a>(&'a Module, &'a Function);

impl Display for FunctionText<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let &Self(module, func) = self;
        let keyword = if func.blocks.is_empty() { "declare" } else { "define" };
        let convention = match module.dialect {
            _ if !func.attributes.kernel => "",
            Dialect::Nvptx => "ptx_kernel ",
            _ => "amdgpu_kernel ",
        };
        write!(out, "{keyword} {convention}{} {}(", TypeText(module, func.result), Named('@', &func.name))?;
        let mut next_number = 0;
        for (index, param) in func.params.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            write_param(out, module, param)?;
            // Without `align`, such an argument would be read back with the alignment of its type.
            let places_argument = func.attributes.kernel && param.pointee.is_some();
            if param.align > 1 || places_argument {
                write!(out, " align {}", param.align)?;
            }
            if param.name.is_empty() {
                write!(out, " %{next_number}")?;
                next_number += 1;
            } else {
                write!(out, " {}", Named('%', &param.name))?;
            }
        }
        out.write_char(')')?;
        if func.blocks.is_empty() {
            return writeln!(out);
        }
        write_attributes(out, &func.attributes)?;
        writeln!(out, " {{\n{}}}", BodyText::new(module, func))
    }
}

fn write_param(out: &mut Formatter, module: &Module, param: &Param) -> Result {
    write!(out, "{}", TypeText(module, param.ty))?;
    if param.noalias {
        out.write_str(" noalias")?;
    }
    if param.readonly {
        out.write_str(" readonly")?;
    }
    if param.preload {
        out.write_str(" inreg")?;
    }
    if let Some(pointee) = param.pointee {
        write!(out, " {}({})", if param.copied { "byval" } else { "byref" }, TypeText(module, pointee))?;
    }
    Ok(())
}

fn write_attributes(out: &mut Formatter, attributes: &Attributes) -> Result {
    out.write_str(match attributes.inlining {
        Inlining::ByCost => "",
        Inlining::Always => " alwaysinline",
        Inlining::Never => " noinline",
    })?;
    out.write_str(match attributes.objective {
        Objective::Speed => "",
        Objective::Size => " optsize",
        Objective::LeastSize => " minsize",
    })?;
    let mut pair = |key: &str, value: &str| write!(out, " \"{key}\"={}", Quoted(value.as_bytes()));
    if let Some(most) = attributes.max_workgroup_size {
        pair("amdgpu-flat-work-group-size", &format!("1,{most}"))?;
    }
    match attributes.waves_per_simd {
        Some((least, u32::MAX)) => pair("amdgpu-waves-per-eu", &least.to_string())?,
        Some((least, most)) => pair("amdgpu-waves-per-eu", &format!("{least},{most}"))?,
        None => {}
    }
    if let Some(workgroups) = attributes.min_workgroups {
        pair("nvvm.minctasm", &workgroups.to_string())?;
    }
    if let Some(registers) = attributes.max_registers {
        pair("nvvm.maxnreg", &registers.to_string())?;
    }
    if attributes.whole_workgroups {
        pair("uniform-work-group-size", "true")?;
    }
    if attributes.flush_f16_f64 {
        pair("denormal-fp-math", "preserve-sign")?;
    }
    if attributes.flush_f32 != attributes.flush_f16_f64 {
        pair("denormal-fp-math-f32", if attributes.flush_f32 { "preserve-sign" } else { "ieee" })?;
    }
    if attributes.ieee_mode_off {
        pair("amdgpu-ieee", "false")?;
    }
    if attributes.dx10_clamp_off {
        pair("amdgpu-dx10-clamp", "false")?;
    }
    for key in attributes.unused_services.iter().filter_map(spelling::unused_service::spell) {
        pair(key, "")?;
    }
    if attributes.reserved_lds > 0 {
        pair("amdgpu-lds-size", &attributes.reserved_lds.to_string())?;
    }
    if !attributes.target_cpu.is_empty() {
        pair("target-cpu", &attributes.target_cpu)?;
    }
    if !attributes.target_features.is_empty() {
        pair("target-features", &attributes.target_features)?;
    }
    if let Some(id) = attributes.lds_kernel_id {
        write!(out, " !llvm.amdgcn.lds.kernel.id !{{i32 {id}}}")?;
    }
    match attributes.required_workgroup {
        Some([x, y, z]) => write!(out, " !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}"),
        None => Ok(()),
    }
}
