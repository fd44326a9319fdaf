//! The disassembler: a code object as text, for `wavelift disasm`, traces and reports.
//!
//! It makes a linear sweep through each function, as `llvm-objdump -d` does. A word that cannot be decoded is
//! shown as `.long`.

use std::fmt;

use wavelift_isa::{Flags, Target, decode};

use super::CodeObject;
use super::object::Kernel;
use super::object::image::Image;

/// The instruction at `address` with that address before it, for a report.
pub fn located(image: &Image, address: u64, target: Target) -> String {
    format!("{address:#x}  {}", instruction(image, address, target).0)
}

/// The text and the size of the instruction at `address`.
fn instruction(image: &Image, address: u64, target: Target) -> (String, usize) {
    let bytes = image.code_at(address).unwrap_or_default();
    match (decode(bytes, target), bytes.first_chunk()) {
        (Ok(decoded), _) if decoded.inst.opcode.info().is(Flags::BRANCH) => {
            let destination = (address + 4).wrapping_add_signed(4 * i64::from(decoded.inst.mods.imm as i16));
            (format!("{} {destination:#x}", decoded.inst.opcode.info().mnemonic(target)), decoded.size)
        }
        (Ok(decoded), _) => (decoded.display(target).to_string(), decoded.size),
        (Err(_), Some(word)) => (format!(".long {:#010x}", u32::from_le_bytes(*word)), 4),
        (Err(_), None) => ("(no code)".into(), 4),
    }
}

struct Function<'a> {
    name: &'a str,
    start: u64,
    /// In bytes; 0 if it is not known.
    size: u64,
}

impl CodeObject {
    /// Each kernel's resources and the code of each function, with the addresses that reports use.
    pub fn disassembly(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            writeln!(out, "; code object for {}", self.target)?;
            let functions = self.functions();
            for (n, function) in functions.iter().enumerate() {
                writeln!(out, "\n{}:", function.name.escape_debug())?;
                let kernel = self.kernels.iter().find(|kernel| kernel.entry == function.start);
                if let Some(kernel) = kernel {
                    describe(kernel, out)?;
                }
                let mut size = self.image.code_at(function.start).map_or(0, |code| code.len() as u64);
                if let Some(next) = functions.get(n + 1) {
                    size = size.min(next.start - function.start);
                }
                if function.size != 0 {
                    size = size.min(function.size);
                }
                // Only a kernel's descriptor tells the wave size, so other functions borrow the first kernel's.
                let target =
                    kernel.or(self.kernels.first()).map_or(self.target, |kernel| kernel.descriptor.target);
                self.list(function.start..function.start + size, target, out)?;
            }
            Ok(())
        })
    }

    /// The function symbols, and the kernels that have none, by address.
    fn functions(&self) -> Vec<Function<'_>> {
        let mut functions = Vec::new();
        for symbol in self.image.symbols.iter().filter(|symbol| symbol.is_function) {
            functions.push(Function { name: &symbol.name, start: symbol.address, size: symbol.size });
        }
        for kernel in &self.kernels {
            functions.push(Function { name: &kernel.metadata.name, start: kernel.entry, size: 0 });
        }
        functions.sort_by_key(|function| function.start);
        functions.dedup_by_key(|function| function.start);
        functions
    }

    fn list(&self, code: std::ops::Range<u64>, target: Target, out: &mut fmt::Formatter) -> fmt::Result {
        let mut address = code.start;
        while address < code.end {
            let (text, size) = instruction(&self.image, address, target);
            let words = self.image.code_at(address).unwrap_or_default().as_chunks().0.iter().take(size / 4);
            let words: Vec<_> = words.map(|word| format!("{:08x}", u32::from_le_bytes(*word))).collect();
            writeln!(out, "  {address:#06x}  {text:<64} ; {}", words.join(" "))?;
            address += size as u64;
        }
        Ok(())
    }
}

/// Writes the resources that the kernel's descriptor asks for.
fn describe(kernel: &Kernel, out: &mut fmt::Formatter) -> fmt::Result {
    let descriptor = &kernel.descriptor;
    write!(out, "  ; wave{}, room for {} SGPRs", descriptor.target.wave_size(), descriptor.sgprs)?;
    match descriptor.agprs {
        0 => writeln!(out, " and {} VGPRs", descriptor.vgprs)?,
        agprs => writeln!(out, ", {} VGPRs and {agprs} AGPRs", descriptor.vgprs)?,
    }
    let arguments = descriptor.kernarg_size;
    let lds = descriptor.lds_size;
    let scratch = descriptor.scratch_size;
    writeln!(out, "  ; bytes: {arguments} of arguments, {lds} of LDS, {scratch} of scratch")
}
