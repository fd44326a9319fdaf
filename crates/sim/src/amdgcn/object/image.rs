//! The ELF loader: copies a code object's segments into a memory image, and applies its dynamic relocations.
//!
//! It refuses what the ROCm loader would refuse, so an object that runs here should also load there.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};

use crate::memory::{Access, Block, Global, zero_padded};

type Header = FileHeader64<LE>;

const OSABI_HSA: u8 = 64;
/// `EI_ABIVERSION` of code objects v4 to v6.
const ABI_VERSIONS: std::ops::RangeInclusive<u8> = 2..=4;
const NT_AMDGPU_METADATA: u32 = 32;
const MAX_IMAGE: u64 = 1 << 30;
/// Past this address there may be only zeros, which cost nothing until a kernel touches them.
const MAX_STORED: u64 = 128 << 20;

/// A defined symbol.
#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub is_global_object: bool,
}

/// A place that holds an absolute address once the image has one.
#[derive(Debug)]
struct Relocation {
    place: usize,
    target: u64,
    /// Which bytes of the address go there.
    bytes: std::ops::Range<usize>,
}

/// The loadable contents of a code object. Addresses count from the start of the image.
#[derive(Debug)]
pub struct Image {
    /// The ELF header's `e_flags`, which name the processor.
    pub flags: u32,
    /// The contents, up to the last byte that the file gives.
    pub bytes: Vec<u8>,
    /// The size once loaded, with the zeros that follow `bytes`.
    size: u64,
    /// The executable segments.
    pub code: Vec<std::ops::Range<u64>>,
    pub symbols: Vec<Symbol>,
    /// The MessagePack text of the metadata note.
    pub metadata: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Image {
    pub fn read(file: &[u8]) -> Result<Self, String> {
        let header = Header::parse(file).or(Err("it is not a 64-bit ELF file"))?;
        check_header(header)?;
        let sections = header.sections(LE, file).map_err(damaged)?;
        if sections.is_empty() {
            return Err("it has no section headers, which the loader needs".into());
        }
        let mut image = Image {
            flags: header.e_flags(LE),
            bytes: Vec::new(),
            size: 0,
            code: Vec::new(),
            symbols: symbols(&sections, file)?,
            metadata: metadata(&sections, file)?,
            relocations: Vec::new(),
        };
        image.copy_segments(header, file)?;
        image.read_relocations(&sections, file)?;
        Ok(image)
    }

    /// Maps a relocated copy into `global` and returns its address.
    pub fn load(&self, global: &mut Global) -> u64 {
        let base = global.next_address();
        let mut bytes = zero_padded(&self.bytes, self.size as usize);
        for Relocation { place, target, bytes: part } in &self.relocations {
            let address = base.wrapping_add(*target).to_le_bytes();
            bytes[*place..][..part.len()].copy_from_slice(&address[part.clone()]);
        }
        global.map(Block::holding("the code object".into(), bytes), Access::ReadWrite)
    }

    /// The bytes from `address` to the end of its executable segment, if it is in one.
    pub fn code_at(&self, address: u64) -> Option<&[u8]> {
        let segment = self.code.iter().find(|segment| segment.contains(&address))?;
        Some(&self.bytes[address as usize..segment.end as usize])
    }

    fn copy_segments(&mut self, header: &Header, file: &[u8]) -> Result<(), String> {
        let segments = header.program_headers(LE, file).map_err(damaged)?;
        let mut loaded = segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD).peekable();
        if loaded.peek().is_none_or(|first| first.p_vaddr(LE) != 0) {
            return Err("its first loadable segment must be at address 0".into());
        }
        for segment in loaded {
            let data = segment.data(LE, file).or(Err("a segment runs past the end of the file"))?;
            let start = segment.p_vaddr(LE);
            let end = start.saturating_add(segment.p_memsz(LE));
            if start < self.size || segment.p_memsz(LE) < data.len() as u64 {
                return Err("its loadable segments overlap or are out of order".into());
            }
            if end > MAX_IMAGE {
                return Err("it takes more than 1 GiB once loaded".into());
            }
            self.size = end;
            if data.is_empty() {
                continue;
            }
            if start + data.len() as u64 > MAX_STORED {
                return Err(format!("it has contents past its first {} MiB", MAX_STORED >> 20));
            }
            self.bytes.resize(start as usize, 0);
            self.bytes.extend(data);
            if segment.p_flags(LE) & elf::PF_X != 0 {
                self.code.push(start..start + data.len() as u64);
            }
        }
        Ok(())
    }

    fn read_relocations(&mut self, sections: &SectionTable<Header>, file: &[u8]) -> Result<(), String> {
        for section in sections.iter().filter(|section| section.sh_info(LE) == 0) {
            let Some((entries, link)) = section.rela(LE, file).map_err(damaged)? else { continue };
            for entry in entries {
                let symbol = match entry.symbol(LE, false) {
                    Some(index) => {
                        let table = sections.symbol_table_by_index(LE, file, link).map_err(damaged)?;
                        table.symbol(index).map_err(damaged)?.st_value(LE)
                    }
                    None => 0,
                };
                let (target, bytes) = match entry.r_type(LE, false) {
                    1 | 6 => (symbol, 0..4), // ABS32_LO, ABS32
                    2 => (symbol, 4..8),     // ABS32_HI
                    3 => (symbol, 0..8),     // ABS64
                    13 => (0, 0..8),         // RELATIVE64
                    other => return Err(format!("the loader does not apply relocations of type {other}")),
                };
                let place = entry.r_offset(LE);
                if place.saturating_add(bytes.len() as u64) > self.size {
                    return Err(format!("the relocation at {place:#x} is outside the loaded segments"));
                }
                let target = target.wrapping_add_signed(entry.r_addend(LE));
                self.relocations.push(Relocation { place: place as usize, target, bytes });
            }
        }
        Ok(())
    }
}

fn check_header(header: &Header) -> Result<(), String> {
    let ident = header.e_ident();
    if !header.is_little_endian() || header.e_machine(LE) != elf::EM_AMDGPU {
        Err("it is an ELF file, but not for an AMD GPU".into())
    } else if header.e_type(LE) != elf::ET_DYN {
        Err("it is not linked; link it with `ld.lld -shared`".into())
    } else if ident.os_abi != OSABI_HSA || !ABI_VERSIONS.contains(&ident.abi_version) {
        Err("it is not an HSA code object of version 4, 5 or 6".into())
    } else {
        Ok(())
    }
}

/// The loader looks in `.symtab`, not `.dynsym`.
fn symbols(sections: &SectionTable<Header>, file: &[u8]) -> Result<Vec<Symbol>, String> {
    let table = sections.symbols(LE, file, elf::SHT_SYMTAB).map_err(damaged)?;
    if table.is_empty() {
        return Err("it has no .symtab, where the loader looks for kernels".into());
    }
    let mut symbols = Vec::new();
    for symbol in table.iter().skip(1) {
        let name = String::from_utf8_lossy(table.symbol_name(LE, symbol).map_err(damaged)?).into_owned();
        if symbol.is_undefined(LE) && !symbol.is_local() {
            return Err(format!("its symbol `{name}` is undefined"));
        }
        symbols.push(Symbol {
            name,
            address: symbol.st_value(LE),
            size: symbol.st_size(LE),
            is_function: symbol.st_type() == elf::STT_FUNC,
            is_global_object: symbol.st_type() == elf::STT_OBJECT && !symbol.is_local(),
        });
    }
    symbols.sort_by(|a, b| (a.address, &a.name).cmp(&(b.address, &b.name)));
    Ok(symbols)
}

fn metadata(sections: &SectionTable<Header>, file: &[u8]) -> Result<Vec<u8>, String> {
    for section in sections.iter() {
        let Some(mut notes) = section.notes(LE, file).map_err(damaged)? else { continue };
        while let Some(note) = notes.next().map_err(damaged)? {
            if note.name() == b"AMDGPU" && note.n_type(LE) == NT_AMDGPU_METADATA {
                return Ok(note.desc().to_vec());
            }
        }
    }
    Err("it has no AMDGPU metadata note".into())
}

fn damaged(error: object::Error) -> String {
    format!("it is damaged or cut short ({error})")
}
