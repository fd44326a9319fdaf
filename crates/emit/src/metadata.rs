//! The HSA metadata note, which tells a runtime each kernel's arguments and resources. It is MessagePack in a code
//! object and YAML in assembly text, both written from one tree. LLVM's counterpart is `AMDGPUHSAMetadataStreamer`.

use std::borrow::Cow;
use std::fmt::{self, Write};

use rmp::encode::{self, ByteBuf};
use wavelift_isa::{Features, Target, Usage};
use wavelift_mir::program::{Argument, ArgumentKind, Interface, PointerSpace};

use crate::symbols::descriptor_symbol;

/// What both notations can say.
enum Value<'a> {
    Number(u32),
    Text(Cow<'a, str>),
    Flag(bool),
    List(Vec<Self>),
    Map(Vec<(&'static str, Self)>),
}

use Value::*;

/// The name of `target` in metadata and in assembly text.
pub(crate) fn target_name(target: Target) -> String {
    format!("amdgcn-amd-amdhsa--{target}")
}

/// The key of the list of kernels, which comes last.
const KERNELS: &str = "amdhsa.kernels";

/// The fields before that list. Versions 5 and 6 of the code object have the same.
fn preamble(printf_formats: &[String], target: Target) -> Vec<(&'static str, Value<'_>)> {
    let mut fields = vec![
        ("amdhsa.version", List(vec![Number(1), Number(2)])),
        ("amdhsa.target", Text(target_name(target).into())),
    ];
    if !printf_formats.is_empty() {
        let formats = printf_formats.iter().map(|format| Text(format.into())).collect();
        fields.push(("amdhsa.printf", List(formats)));
    }
    fields
}

/// Writes the whole note as YAML.
pub(crate) fn yaml<'a>(
    out: &mut String,
    kernels: impl Iterator<Item = (&'a Interface, Usage)>,
    printf_formats: &[String],
    target: Target,
) -> fmt::Result {
    let kernels = kernels.map(|(interface, usage)| kernel(interface, usage, target)).collect();
    let mut fields = preamble(printf_formats, target);
    fields.push((KERNELS, List(kernels)));
    Map(fields).yaml(out, 0)
}

/// The start of the note as MessagePack. What [`pack_kernel`] makes of each kernel completes it.
pub(crate) fn pack_start(kernel_count: usize, printf_formats: &[String], target: Target) -> Vec<u8> {
    let mut out = ByteBuf::with_capacity(128);
    let preamble = preamble(printf_formats, target);
    in_memory(encode::write_map_len(&mut out, preamble.len() as u32 + 1));
    pack_fields(&preamble, &mut out);
    in_memory(encode::write_str(&mut out, KERNELS));
    in_memory(encode::write_array_len(&mut out, kernel_count as u32));
    out.into_vec()
}

/// One kernel's entry as MessagePack, which the thread that compiled it can make.
pub(crate) fn pack_kernel(interface: &Interface, usage: Usage, target: Target) -> Vec<u8> {
    let mut out = ByteBuf::with_capacity(400 + 96 * interface.arguments.len());
    kernel(interface, usage, target).pack(&mut out);
    out.into_vec()
}

fn kernel(interface: &Interface, usage: Usage, target: Target) -> Value<'_> {
    let mut fields = Vec::with_capacity(18);
    fields.extend([
        (".name", Text(interface.name.as_str().into())),
        (".symbol", Text(descriptor_symbol(&interface.name).into())),
        (".kernarg_segment_size", Number(interface.kernarg_bytes)),
        (".kernarg_segment_align", Number(interface.kernarg_align.max(4))),
        (".group_segment_fixed_size", Number(interface.lds_bytes)),
        (".private_segment_fixed_size", Number(interface.scratch_bytes)),
        (".uses_dynamic_stack", Flag(interface.dynamic_stack)),
        (".max_flat_workgroup_size", Number(interface.max_workgroup_size)),
        (".wavefront_size", Number(target.wave_size())),
        (".sgpr_count", Number(usage.sgprs + target.reserved_sgprs())),
        (".vgpr_count", Number(target.charged_vgprs(usage.vgprs, usage.agprs))),
        (".sgpr_spill_count", Number(interface.sgpr_spills)),
        (".vgpr_spill_count", Number(interface.vgpr_spills)),
    ]);
    if target.supports(Features::AGPRS) {
        fields.push((".agpr_count", Number(usage.agprs)));
    }
    if target.supports(Features::WAVE32) {
        fields.push((".workgroup_processor_mode", Number((!target.cu_mode).into())));
    }
    if let Some(size) = interface.required_workgroup_size {
        fields.push((".reqd_workgroup_size", List(size.map(Number).into())));
    }
    if interface.whole_workgroups {
        fields.push((".uniform_work_group_size", Number(1)));
    }
    fields.push((".args", List(interface.arguments.iter().map(argument).collect())));
    Map(fields)
}

fn argument(argument: &Argument) -> Value<'_> {
    let (kind, space) = match argument.kind {
        ArgumentKind::Value => ("by_value", None),
        ArgumentKind::Buffer(PointerSpace::Generic) => ("global_buffer", Some("generic")),
        ArgumentKind::Buffer(PointerSpace::Global) => ("global_buffer", Some("global")),
        ArgumentKind::Buffer(PointerSpace::Constant) => ("global_buffer", Some("constant")),
        ArgumentKind::DynamicLds { .. } => ("dynamic_shared_pointer", Some("local")),
        ArgumentKind::Hidden(hidden) => (hidden.name, None),
    };
    let mut fields = Vec::with_capacity(6);
    if !argument.name.is_empty() {
        fields.push((".name", Text(argument.name.as_str().into())));
    }
    fields.extend([
        (".offset", Number(argument.offset)),
        (".size", Number(argument.size)),
        (".value_kind", Text(kind.into())),
    ]);
    if let Some(space) = space {
        fields.push((".address_space", Text(space.into())));
    }
    if let ArgumentKind::DynamicLds { align } = argument.kind {
        fields.push((".pointee_align", Number(align)));
    }
    Map(fields)
}

/// Takes the result of a write to memory, which cannot have failed.
fn in_memory<T, E>(result: Result<T, E>) {
    debug_assert!(result.is_ok());
}

fn pack_fields(fields: &[(&str, Value)], out: &mut ByteBuf) {
    for (key, value) in fields {
        in_memory(encode::write_str(out, key));
        value.pack(out);
    }
}

impl Value<'_> {
    /// Writes MessagePack.
    fn pack(&self, out: &mut ByteBuf) {
        match self {
            Number(number) => in_memory(encode::write_uint(out, (*number).into())),
            Text(text) => in_memory(encode::write_str(out, text)),
            Flag(flag) => in_memory(encode::write_bool(out, *flag)),
            List(items) => {
                in_memory(encode::write_array_len(out, items.len() as u32));
                for item in items {
                    item.pack(out);
                }
            }
            Map(fields) => {
                in_memory(encode::write_map_len(out, fields.len() as u32));
                pack_fields(fields, out);
            }
        }
    }

    /// Such a list has each item on lines of its own.
    fn is_list_of_maps(&self) -> bool {
        matches!(self, List(items) if matches!(items.first(), Some(Map(_))))
    }

    /// Writes YAML, starting on the current line.
    fn yaml(&self, out: &mut String, indent: usize) -> fmt::Result {
        match self {
            Number(number) => write!(out, "{number}"),
            Flag(flag) => write!(out, "{flag}"),
            Text(text) => yaml_text(out, text),
            List(items) if self.is_list_of_maps() => {
                for item in items {
                    write!(out, "\n{:indent$}- ", "")?;
                    item.yaml(out, indent + 2)?;
                }
                Ok(())
            }
            List(items) => {
                out.push('[');
                for (at, item) in items.iter().enumerate() {
                    out.push_str(if at == 0 { "" } else { ", " });
                    item.yaml(out, indent)?;
                }
                out.write_char(']')
            }
            Map(fields) => {
                for (at, (key, value)) in fields.iter().enumerate() {
                    if at > 0 {
                        write!(out, "\n{:indent$}", "")?;
                    }
                    write!(out, "{key}:{}", if value.is_list_of_maps() { "" } else { " " })?;
                    value.yaml(out, indent + 2)?;
                }
                Ok(())
            }
        }
    }
}

/// Writes `text` so that neither the assembler nor YAML can take it for anything else. LLVM reads even a quoted
/// `1` or `no` as a number or a flag, unless it is tagged.
fn yaml_text(out: &mut String, text: &str) -> fmt::Result {
    const LOOK_LIKE_VALUES: [&str; 12] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    if text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(is_plain)
        && !LOOK_LIKE_VALUES.iter().any(|word| word.eq_ignore_ascii_case(text))
    {
        return out.write_str(text);
    }
    out.push_str("!str \"");
    for c in text.chars() {
        match c {
            _ if is_plain(c) => out.write_char(c),
            '\0'..='\x7f' => write!(out, "\\x{:02x}", u32::from(c)),
            _ => write!(out, "\\U{:08x}", u32::from(c)),
        }?;
    }
    out.write_char('"')
}
