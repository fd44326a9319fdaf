//! Reads machine IR text: the header, the module's data, and the outline of each kernel.
//!
//! `read_virtual` and `read_hardware` read the instructions. LLVM's counterpart is `MIRParser`.

use serde::de::DeserializeOwned;
use wavelift_ir::{Error, Loc, limits};
use wavelift_isa::Target;

use super::line::{Line, Names, number};
use super::{Form, MAGIC, Module, VERSION, read_hardware, read_virtual};
use crate::program::{Argument, Data, Interface, Variable};

/// A block's label, without its name and colon, and its other lines.
pub type BlockText<'a> = (Line<'a>, &'a [Line<'a>]);

/// What the instructions of a kernel may name.
pub struct Scope<'a> {
    pub names: &'a Names,
    pub variables: usize,
    /// Virtual registers are numbered below this, so that a short text cannot ask for much memory. Each kernel
    /// leaves less of it to the next.
    pub register_limit: u32,
}

/// The lines that say something, each with its offset.
fn significant_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let start = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let lines = text[start..].split(|&byte| byte == b'\n').scan(start, |next, line| {
        let offset = std::mem::replace(next, *next + line.len() + 1);
        Some((offset + line.len() - line.trim_ascii_start().len(), line))
    });
    lines
        .map(|(offset, line)| (offset, without_comment(line).trim_ascii()))
        .filter(|(_, line)| !line.is_empty())
}

/// A semicolon between quotes is part of a name.
fn without_comment(line: &[u8]) -> &[u8] {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let start = line.iter().position(|&byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b';' && !is_quoted
    });
    &line[..start.unwrap_or(line.len())]
}

/// Whether `text` starts as machine IR does.
pub fn is_machine_ir(text: &[u8]) -> bool {
    significant_lines(text).next().is_some_and(|(_, line)| line.starts_with(MAGIC.as_bytes()))
}

/// Reads a module. Its kernels are spelt correctly, but have yet to be verified.
pub fn read(text: &[u8]) -> Result<Module, Error> {
    if text.len() > limits::TEXT_BYTES {
        let limit = limits::TEXT_BYTES >> 20;
        return Err(Error::new(Loc::NONE, format!("the text is longer than the limit of {limit} MiB")));
    }
    let decode = |(offset, bytes)| {
        let loc = Loc::at(offset);
        str::from_utf8(bytes)
            .map(|text| Line { text, loc })
            .map_err(|_| Error::new(loc, "this line is not UTF-8"))
    };
    let lines =
        significant_lines(text).take(limits::INSTRUCTIONS + 1).map(decode).collect::<Result<Vec<_>, _>>()?;
    if let Some(line) = lines.get(limits::INSTRUCTIONS) {
        return Err(line.fault(format!("there are more lines than the limit of {}", limits::INSTRUCTIONS)));
    }
    let mut rest = &lines[..];

    let version = required(&mut rest, MAGIC)?;
    if number(version.text) != Some(VERSION) {
        return Err(version.expected(&format!("version {VERSION} of the format"), version.text));
    }
    let line = required(&mut rest, "target")?;
    let (id, features) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
    let target = Target::parse(id, features.trim()).map_err(|error| line.fault(error.to_string()))?;
    let after = required(&mut rest, "after")?;
    let variables = read_variables(&mut rest)?;
    let printf_formats =
        std::iter::from_fn(|| optional(&mut rest, "printf")).map(object).collect::<Result<_, _>>()?;

    let register_limit = (text.len() + (1 << 20)).min(2 * limits::INSTRUCTIONS) as u32;
    let mut scope = Scope { names: &Names::new(target), variables: variables.len(), register_limit };
    let mut kernels = Vec::new();
    while kernels.is_empty() || !rest.is_empty() {
        let kernel = read_kernel(&mut rest, &scope)?;
        if let Form::Virtual(draft) = &kernel {
            scope.register_limit -= draft.code.banks.len() as u32;
        }
        kernels.push(kernel);
    }
    Ok(Module {
        target,
        after: (after.text.into(), after.loc),
        data: Data { variables, printf_formats },
        kernels,
    })
}

fn first_word<'a>(line: &Line<'a>) -> &'a str {
    line.text.split(|next: char| next.is_whitespace() || next == ':').next().unwrap_or_default()
}

fn is_label(word: &str) -> bool {
    word.strip_prefix('b').and_then(number::<u32>).is_some()
}

/// Takes the next line if it starts with `keyword`, and gives the rest of it.
fn optional<'a>(lines: &mut &[Line<'a>], keyword: &str) -> Option<Line<'a>> {
    let (line, rest) = lines.split_first().filter(|(line, _)| first_word(line) == keyword)?;
    *lines = rest;
    Some(Line { text: line.text[keyword.len()..].trim_start_matches(':').trim(), ..*line })
}

fn required<'a>(lines: &mut &[Line<'a>], keyword: &str) -> Result<Line<'a>, Error> {
    optional(lines, keyword).ok_or_else(|| match lines.first() {
        Some(line) => line.expected(&format!("`{keyword}`"), first_word(line)),
        None => Error::new(Loc::NONE, format!("the text ends where `{keyword}` is expected")),
    })
}

fn object<T: DeserializeOwned>(line: Line) -> Result<T, Error> {
    serde_json::from_str(line.text).map_err(|error| line.fault(format!("in this line's object: {error}")))
}

fn read_variables(lines: &mut &[Line]) -> Result<Vec<Variable>, Error> {
    let lines: Vec<_> = std::iter::from_fn(|| optional(lines, "variable")).collect();
    let mut total = 0_u64;
    let mut stored = 0_u64;
    let read = |&line: &Line| {
        let variable: Variable = object(line)?;
        total = total.saturating_add(variable.size);
        let has_contents = !variable.pointers.is_empty() || variable.bytes.iter().any(|&byte| byte != 0);
        stored = stored.saturating_add(if has_contents { variable.size } else { 0 });
        let pointers_fit = variable.pointers.is_sorted_by(|a, b| a.at.saturating_add(8) <= b.at)
            && variable.pointers.iter().all(|pointer| {
                pointer.at.saturating_add(8) <= variable.size && (pointer.variable as usize) < lines.len()
            });
        let fits = variable.bytes.len() as u64 <= variable.size && pointers_fit;
        if total > limits::DATA_BYTES {
            let limit = limits::DATA_BYTES >> 20;
            return Err(line.fault(format!("the variables are larger than the limit of {limit} MiB")));
        }
        if stored > limits::STORED_BYTES {
            let limit = limits::STORED_BYTES >> 20;
            let message = format!("the variables with contents are larger than the limit of {limit} MiB");
            return Err(line.fault(message));
        }
        if !variable.align.is_power_of_two() {
            return Err(line.fault("the alignment is not a power of two"));
        }
        if !fits {
            return Err(line.fault("the bytes or pointers of this variable do not fit it"));
        }
        Ok(variable)
    };
    lines.iter().map(read).collect()
}

fn read_interface(heading: Line, lines: &mut &[Line]) -> Result<Interface, Error> {
    let mut interface: Interface = object(heading)?;
    if interface.max_workgroup_size == 0 {
        interface.max_workgroup_size = limits::WORKGROUP_SIZE;
    }
    interface.kernarg_align = interface.kernarg_align.max(4);
    let sizes = [interface.kernarg_bytes, interface.lds_bytes, interface.scratch_bytes];
    let spills = [interface.sgpr_spills, interface.vgpr_spills];
    if interface.max_workgroup_size > limits::WORKGROUP_SIZE
        || sizes.iter().chain(&spills).any(|&size| u64::from(size) > limits::SLOT_BYTES)
    {
        return Err(heading.fault("a size or a count is beyond what any processor allows"));
    }
    while let Some(line) = optional(lines, "argument") {
        let argument: Argument = object(line)?;
        if argument.offset.saturating_add(argument.size) > interface.kernarg_bytes {
            return Err(line.fault("this argument lies beyond `kernarg_bytes`"));
        }
        interface.arguments.push(argument);
    }
    Ok(interface)
}

fn read_kernel<'a>(lines: &mut &'a [Line<'a>], scope: &Scope) -> Result<Form, Error> {
    let heading = required(lines, "kernel")?;
    let interface = read_interface(heading, lines)?;
    let is_lowered = optional(lines, "lowered").is_some();
    let mut blocks = Vec::new();
    while blocks.is_empty() || lines.first().is_some_and(|line| first_word(line) != "kernel") {
        let label = required(lines, &format!("b{}", blocks.len()))?;
        let is_boundary = |line: &Line| is_label(first_word(line)) || first_word(line) == "kernel";
        let (body, rest) = lines.split_at(lines.iter().position(is_boundary).unwrap_or(lines.len()));
        blocks.push((label, body));
        *lines = rest;
    }
    Ok(if is_lowered {
        Form::Hardware(read_hardware::kernel(interface, &blocks, scope)?)
    } else {
        Form::Virtual(read_virtual::draft(interface, heading.loc, &blocks, scope)?)
    })
}
