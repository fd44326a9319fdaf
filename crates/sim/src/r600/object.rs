//! Loads an R600 object as Mesa's compute runtime does, and disassembles it.
//!
//! The object is a relocatable ELF32 file. Each global symbol in `.text` is a kernel, and a config section has
//! the GPRs, stack entries and LDS that each one needs.

use std::fmt;
use std::ops::Range;

use object::read::elf::{ElfFile32, FileHeader};
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol, SymbolKind, elf};
use wavelift_isa::r600::{self, CHIPS, Chip, DecodeError, Kernel, Resources, abi};

use crate::Error;

/// Three pairs of a register and its value.
const CONFIG_BYTES: usize = 24;

/// An R600 object, from any compiler.
#[derive(Debug)]
pub struct Object {
    pub(super) chip: &'static Chip,
    pub(super) text: Vec<u8>,
    entries: Vec<Entry>,
}

/// A kernel that is not decoded yet, so that one with broken code does not keep the others from running.
#[derive(Debug)]
struct Entry {
    name: String,
    code: Range<usize>,
    resources: Resources,
}

impl Object {
    /// Whether `file` starts like an ELF file of 32 bits, as R600's are and amdgcn's are not.
    pub fn is_elf32(file: &[u8]) -> bool {
        file.strip_prefix(&elf::ELFMAG).is_some_and(|rest| rest.starts_with(&[elf::ELFCLASS32]))
    }

    /// Reads `file`, and refuses it if the runtime would misread it.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::read(file).map_err(|why| Error::Program(format!("cannot load the object: {why}")))
    }

    fn read(file: &[u8]) -> Result<Self, String> {
        let file = ElfFile32::<LittleEndian>::parse(file).map_err(|error| error.to_string())?;
        let header = file.elf_header();
        if header.e_machine(LittleEndian) != elf::EM_AMDGPU || header.e_type(LittleEndian) != elf::ET_REL {
            return Err("it is not a relocatable object for an AMD GPU".into());
        }
        let flags = header.e_flags(LittleEndian);
        let chip = CHIPS.into_iter().find(|chip| chip.elf_flags == flags);
        let chip = chip.ok_or_else(|| format!("its processor, number {flags:#x}, is not a known one"))?;
        let text = file.section_by_name(".text").ok_or("it has no .text section")?;
        let code = text.data().map_err(|error| error.to_string())?;
        let config = file.section_by_name(abi::CONFIG_SECTION).map_or(Ok(&[][..]), |section| section.data());
        let config = config.map_err(|error| error.to_string())?;

        // The runtime takes every global symbol for a kernel, and gives each the next part of the config section.
        let mut symbols: Vec<_> =
            file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()).collect();
        symbols.sort_by_key(ObjectSymbol::address);
        let mut entries = Vec::new();
        let mut previous_end = 0;
        for symbol in symbols {
            let name = symbol.name().map_err(|error| error.to_string())?;
            let refuse = |why: &str| Err(format!("the global symbol `{}` {why}", name.escape_debug()));
            let start = symbol.address();
            let end = symbol.address() + symbol.size();
            if symbol.kind() != SymbolKind::Text || symbol.section_index() != Some(text.index()) {
                return refuse("is no function in .text, but the runtime would take it for a kernel");
            } else if start % abi::KERNEL_ALIGN as u64 != 0 {
                return refuse(&format!("is not aligned to {} bytes", abi::KERNEL_ALIGN));
            } else if start < previous_end || end > code.len() as u64 {
                return refuse("overlaps another, or ends beyond .text");
            }
            previous_end = end;
            entries.push(Entry {
                name: name.into(),
                code: start as usize..end as usize,
                resources: Resources::default(),
            });
        }
        if config.len() != entries.len() * CONFIG_BYTES {
            let section = abi::CONFIG_SECTION;
            let found = config.len();
            let kernels = entries.len();
            return Err(format!(
                "{section} has {found} bytes, not {CONFIG_BYTES} for each of {kernels} kernels"
            ));
        }
        for (entry, config) in entries.iter_mut().zip(config.as_chunks().0) {
            entry.resources = resources(config)?;
        }
        Ok(Self { chip, text: code.into(), entries })
    }

    /// The name of the processor that it was compiled for.
    pub fn processor(&self) -> &'static str {
        self.chip.name
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub(super) fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let entry = self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let known = self.kernel_names().collect::<Vec<_>>().join(", ");
            Error::Launch(format!("there is no kernel called `{name}`; the object has: {known}"))
        })?;
        self.decode(entry).map_err(|error| Error::Program(format!("cannot decode kernel {name}: {error}")))
    }

    fn decode(&self, entry: &Entry) -> Result<Kernel, DecodeError> {
        let code = r600::decode(&self.text[entry.code.clone()], self.chip)?;
        Ok(Kernel { name: entry.name.clone(), resources: entry.resources, code })
    }

    /// Each kernel's resources and code, with the numbers that reports use.
    pub fn disassembly(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            writeln!(out, "; object for {}", self.chip.name)?;
            for entry in &self.entries {
                match self.decode(entry) {
                    Ok(kernel) => write!(out, "\n{}", kernel.listing(self.chip))?,
                    Err(error) => {
                        writeln!(out, "\n{}:\n  ; cannot be decoded: {error}", entry.name.escape_debug())?
                    }
                }
            }
            Ok(())
        })
    }
}

/// Reads one kernel's part of the config section.
fn resources(config: &[u8; CONFIG_BYTES]) -> Result<Resources, String> {
    let words: Vec<u32> = config.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let value = |register: u32| {
        let pair = words.as_chunks().0.iter().find(|&&[name, _]| name == register);
        pair.map(|pair| pair[1])
            .ok_or_else(|| format!("a kernel's config does not set register {register:#x}"))
    };
    let [gprs, stack_entries, ..] = value(abi::RESOURCES_REGISTER)?.to_le_bytes();
    Ok(Resources { gprs, stack_entries, lds_dwords: value(abi::LDS_REGISTER)? })
}
