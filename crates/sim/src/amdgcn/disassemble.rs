//! A code object as text.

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

impl CodeObject {
    /// Each kernel's resources and the code of each function, with the addresses that reports use.
    pub fn disassembly(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            writeln!(out, "; code object for {}", self.target)?;
            let functions = self.image.symbols.iter().filter(|symbol| symbol.is_function);
            let named = functions.map(|symbol| (symbol.address, symbol.name.as_str(), symbol.size));
            let entries = self.kernels.iter().map(|kernel| (kernel.entry, kernel.metadata.name.as_str(), 0));
            let mut starts: Vec<_> = named.chain(entries).collect();
            starts.sort_by_key(|start| start.0);
            starts.dedup_by_key(|start| start.0);
            for (n, &(start, name, size)) in starts.iter().enumerate() {
                writeln!(out, "\n{}:", name.escape_debug())?;
                let kernel = self.kernels.iter().find(|kernel| kernel.entry == start);
                kernel.into_iter().try_for_each(|kernel| describe(kernel, out))?;
                let room = self.image.code_at(start).map_or(0, |code| code.len() as u64);
                let room = starts.get(n + 1).map_or(room, |next| room.min(next.0 - start));
                let target =
                    kernel.or(self.kernels.first()).map_or(self.target, |kernel| kernel.descriptor.target);
                self.list(start..start + if size == 0 { room } else { size.min(room) }, target, out)?;
            }
            Ok(())
        })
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
