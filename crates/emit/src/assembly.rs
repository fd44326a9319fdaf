//! Writes a module as assembly text, which LLVM's assembler and linker turn into the same code and descriptors as
//! [`link`](crate::link) does. This is the part of LLVM's `AMDGPUAsmPrinter`.

use std::fmt::{self, Display, Write};

use wavelift_ir::{Error, Lines, Loc};
use wavelift_isa::{Encoding, Target};
use wavelift_mir::program::{Data, Instruction, Kernel, Note, Place, Variable};

use crate::code::{Code, Reference, encode};
use crate::directives::Directives;
use crate::image::{self, Section};
use crate::{descriptor, metadata};

/// Writes finalised kernels and the module's data as text.
///
/// # Errors
/// As [`encode`] and [`link`](crate::link), and if the assembler could not read one of the names.
pub fn assembly(kernels: &[Kernel], data: &Data, target: Target) -> Result<String, Error> {
    assembly_with_lines(kernels, data, target, None)
}

/// As [`assembly`], with directives that give each instruction's line.
pub fn assembly_with_lines(
    kernels: &[Kernel],
    data: &Data,
    target: Target,
    lines: Option<&mut Lines>,
) -> Result<String, Error> {
    let mut codes = kernels.iter().map(|kernel| encode(kernel, target)).collect::<Result<Vec<_>, _>>()?;
    crate::include_callees(&mut codes, target)?;
    image::check(&codes, &data.variables)?;
    let exported = data.variables.iter().flat_map(Variable::symbols);
    let mut names =
        codes.iter().filter(|code| code.is_kernel()).map(|code| &code.interface.name).chain(exported);
    if let Some(name) = names.find(|name| !can_be_written(name)) {
        return Err(Error::new(
            Loc::NONE,
            format!(
                "`{name}` cannot be a symbol in assembly text: it starts with a dot, or has a quote or a backslash"
            ),
        ));
    }
    let mut listing = Listing { out: String::new(), target, directives: Directives::new(lines) };
    listing.module(kernels, &codes, data).expect("writing to a string cannot fail");
    Ok(listing.out)
}

/// LLVM's assembler keeps names with a leading dot for itself, and reads escapes in only some directives.
fn can_be_written(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.contains(['"', '\\'])
        && !name.contains(char::is_control)
}

/// `name`, in quotes unless it is a plain identifier.
fn symbol(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if name.chars().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit()) {
            f.write_str(name)
        } else {
            write!(f, "\"{name}\"")
        }
    })
}

struct Listing<'a, 'b> {
    directives: Directives<'a, 'b>,
    out: String,
    target: Target,
}

impl Listing<'_, '_> {
    fn module(&mut self, kernels: &[Kernel], codes: &[Code], data: &Data) -> fmt::Result {
        writeln!(self.out, "\t.amdgcn_target \"{}\"", metadata::target_name(self.target))?;
        writeln!(self.out, "\t.amdhsa_code_object_version {}", self.target.code_object_version())?;
        self.directives
            .files(&mut self.out, kernels.iter().flat_map(Kernel::instructions).map(|inst| inst.loc));
        for (index, (kernel, code)) in kernels.iter().zip(codes).enumerate() {
            self.code(index, kernel, code)?;
            if code.is_kernel() {
                self.descriptor(code)?;
            }
        }
        let word = image::padding_word(self.target);
        let bytes = image::trailing_bytes(self.target);
        if bytes > 0 {
            writeln!(self.out, "\n\t.text\n\t.balignl {}, {word:#x}", self.target.instruction_line)?;
            writeln!(self.out, "\t.fill {}, 4, {word:#x}", bytes / 4)?;
        }
        for (index, variable) in data.variables.iter().enumerate() {
            self.variable(index, variable)?;
        }
        self.out.push_str("\n\t.amdgpu_metadata\n---\n");
        let entries = codes.iter().filter(|code| code.is_kernel()).map(|code| (&code.interface, code.usage));
        metadata::yaml(&mut self.out, entries, &data.printf_formats, self.target)?;
        self.out.write_str("\n...\n\t.end_amdgpu_metadata\n")
    }

    /// Defines a global symbol here.
    fn global(&mut self, name: &str, kind: &str, size: u64) -> fmt::Result {
        writeln!(self.out, "\t.globl {0}\n\t.protected {0}", symbol(name))?;
        self.local(name, kind, size)
    }

    /// Defines a symbol here.
    fn local(&mut self, name: &str, kind: &str, size: u64) -> fmt::Result {
        writeln!(self.out, "\t.type {0},@{kind}\n\t.size {0}, {size}\n{0}:", symbol(name))
    }

    fn code(&mut self, index: usize, kernel: &Kernel, code: &Code) -> fmt::Result {
        let name = &kernel.interface.name;
        let size = code.bytes.len() as u64;
        writeln!(self.out, "\n\t.text\n\t.balign {}", image::entry_align(code))?;
        if let Some(number) = kernel.interface.subroutine {
            if can_be_written(name) {
                self.local(name, "function", size)?;
            }
            writeln!(self.out, ".Lsubroutine{number}:")?;
        } else {
            self.global(name, "function", size)?;
        }
        self.directives.restart();
        let mut is_target = vec![false; kernel.blocks.len()];
        for block in kernel.instructions().filter_map(Instruction::target) {
            is_target[block] = true;
        }
        let mut references = code.references.iter();
        for (number, block) in kernel.blocks.iter().enumerate() {
            if is_target[number] {
                writeln!(self.out, ".Lblock{index}_{number}:")?;
            }
            for instruction in &block.insts {
                let is_relative = matches!(instruction.note, Note::RelativeLow(_) | Note::RelativeHigh(_));
                let reference = if is_relative { references.next() } else { None };
                self.instruction(index, instruction, reference)?;
            }
        }
        Ok(())
    }

    /// Writes an instruction of kernel number `kernel`. The halves of a VOPD pair share a line.
    fn instruction(
        &mut self,
        kernel: usize,
        instruction: &Instruction,
        reference: Option<&Reference>,
    ) -> fmt::Result {
        let out = &mut self.out;
        if instruction.inst.encoding == Encoding::DualY {
            out.push_str(" :: ");
        } else {
            self.directives.line(out, instruction.loc);
            out.push('\t');
        }
        let text = instruction.inst.display(self.target);
        if let Some(to) = instruction.target() {
            write!(out, "{}", text.with_symbol(&format_args!(".Lblock{kernel}_{to}")))?;
        } else if let Some(reference) = reference {
            // The assembler measures from the literal, and the code from where it read the program counter.
            let (label, offset) = match reference.place {
                Place::Variable { index, offset } => (format!(".Lvariable{index}"), offset),
                Place::Subroutine(number) => (format!(".Lsubroutine{number}"), 0),
            };
            let addend = i64::from(offset) + i64::from(reference.literal - reference.base);
            let half = if reference.is_high { "hi" } else { "lo" };
            write!(out, "{}", text.with_symbol(&format_args!("{label}@rel32@{half}{addend:+}")))?;
        } else {
            write!(out, "{text}")?;
        }
        if instruction.inst.encoding != Encoding::DualX {
            out.push('\n');
        }
        Ok(())
    }

    fn descriptor(&mut self, code: &Code) -> fmt::Result {
        writeln!(self.out, "\n\t.section .rodata\n\t.balign {}", descriptor::BYTES)?;
        writeln!(self.out, "\t.amdhsa_kernel {}", symbol(&code.interface.name))?;
        for setting in descriptor::settings(code, self.target) {
            writeln!(self.out, "\t\t.amdhsa_{} {}", setting.name, setting.value)?;
        }
        writeln!(self.out, "\t.end_amdhsa_kernel")
    }

    fn variable(&mut self, index: usize, variable: &Variable) -> fmt::Result {
        writeln!(
            self.out,
            "\n\t.section {}\n\t.balign {}",
            Section::of(variable).name(),
            variable.align.max(1)
        )?;
        for name in variable.symbols() {
            self.global(name, "object", variable.size)?;
        }
        writeln!(self.out, ".Lvariable{index}:")?;
        let mut at = 0;
        for pointer in &variable.pointers {
            self.bytes(variable, at, pointer.at)?;
            writeln!(self.out, "\t.quad .Lvariable{}{:+}", pointer.variable, pointer.offset)?;
            at = pointer.at + 8;
        }
        self.bytes(variable, at, variable.size)
    }

    /// Writes the bytes of `variable` from `start` up to `end`.
    fn bytes(&mut self, variable: &Variable, start: u64, end: u64) -> fmt::Result {
        // What lies past the stored bytes is zero.
        let stored = variable.bytes.len() as u64;
        let from = start.min(stored) as usize;
        let to = end.min(stored) as usize;
        for line in variable.bytes[from..to].chunks(16) {
            for (at, byte) in line.iter().enumerate() {
                write!(self.out, "{}{byte:#04x}", if at == 0 { "\t.byte " } else { ", " })?;
            }
            self.out.push('\n');
        }
        match end - start - (to - from) as u64 {
            0 => Ok(()),
            zeros => writeln!(self.out, "\t.zero {zeros}"),
        }
    }
}
