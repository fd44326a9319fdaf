//! The linker: writes the code object, an ELF shared object that the HSA loader maps as it is. With LLVM this takes
//! `ld.lld`.
//!
//! An address equals its offset in the file. Three segments follow each other: the headers and tables with the
//! read-only data, then the code, then the writable data. `object`'s writer works in two rounds, first reserving
//! room for every part and then writing the parts in the same order.

use object::Endianness;
use object::elf::*;
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use wavelift_ir::{Error, Loc};
use wavelift_isa::Target;
use wavelift_mir::program::Data;

use crate::code::Code;
use crate::debug::{self, LineTable};
use crate::image::{self, Image, MAX_ALIGN, Section};
use crate::symbols::descriptor_symbol;
use crate::{descriptor, metadata};

const ELFOSABI_AMDGPU_HSA: u8 = 64;
/// ELF's ABI version is the version of the code object, less this.
const ABI_VERSION_BIAS: u8 = 2;
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_RELATIVE64: u32 = 13;

const PROGRAM_HEADERS: u32 = 5;
const SYMBOL_BYTES: u64 = 24;
const RELOCATION_BYTES: u64 = 24;
const DYNAMIC_BYTES: u64 = 16;

/// Joins encoded functions and the module's data into a code object. Kernels must
/// [include their callees](crate::include_callees).
///
/// # Errors
/// If two symbols have one name, or a name or a variable is beyond what a code object can hold.
pub fn link(codes: &[Code], data: &Data, target: Target) -> Result<Vec<u8>, Error> {
    link_with_lines(codes, data, target, None)
}

/// As [`link`], with debug sections for `lines`. They lie behind all that is loaded, and move none of it.
pub fn link_with_lines(
    codes: &[Code],
    data: &Data,
    target: Target,
    lines: Option<&LineTable>,
) -> Result<Vec<u8>, Error> {
    image::check(codes, &data.variables)?;
    let mut image = Image::new(codes, &data.variables, target);
    let kernels = image.kernels;
    let descriptor_names: Vec<String> =
        kernels.iter().map(|code| descriptor_symbol(&code.interface.name)).collect();
    let (note_start, note_bytes) = start_note(kernels, &data.printf_formats, target);

    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);
    let debug_names: &[_] = if lines.is_some() { &debug::SECTIONS } else { &[] };
    let sections = Sections::reserve(&mut writer, &image, debug_names);
    let subroutines = reserve_local_symbols(&mut writer, &image, &sections);
    let symbols = reserve_symbols(&mut writer, &image, &descriptor_names, &sections);
    let layout = Layout::reserve(&mut writer, &mut image, note_bytes, symbols.len());
    let debug = match lines {
        Some(lines) => lines.dwarf(&image)?,
        None => Vec::new(),
    };
    let debug: Vec<_> =
        debug.into_iter().map(|bytes| (writer.reserve(bytes.len(), 1) as u64, bytes)).collect();
    writer.reserve_symtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    // Runtimes infer the length of the file from this table, so it comes last.
    writer.reserve_section_headers();

    let header = FileHeader {
        os_abi: ELFOSABI_AMDGPU_HSA,
        abi_version: target.code_object_version() - ABI_VERSION_BIAS,
        e_type: ET_DYN,
        e_machine: EM_AMDGPU,
        e_entry: 0,
        e_flags: target.e_flags(),
    };
    writer.write_file_header(&header).map_err(|error| Error::new(Loc::NONE, error.to_string()))?;
    let mut output = Output { writer, image, sections, subroutines, symbols, layout };
    output.program_headers();
    output.loaded_parts(&note_start);
    for (_, bytes) in &debug {
        output.writer.write(bytes);
    }
    output.symbol_table();
    output.section_headers(&debug);
    Ok(file)
}

/// The note up to the first kernel's entry, and the padded size of all of it.
fn start_note(kernels: &[Code], printf_formats: &[String], target: Target) -> (Vec<u8>, usize) {
    const OWNER: &[u8] = b"AMDGPU\0";
    let start = metadata::pack_start(kernels.len(), printf_formats, target);
    let entries: usize = kernels.iter().map(|code| code.metadata.len()).sum();
    let header = [OWNER.len() as u32, (start.len() + entries) as u32, NT_AMDGPU_METADATA];
    let mut note = header.map(u32::to_le_bytes).concat();
    note.extend(OWNER);
    note.resize(note.len().next_multiple_of(4), 0);
    note.extend(start);
    let size = (note.len() + entries).next_multiple_of(4);
    (note, size)
}

/// The names and indices of the sections, which come in the order of their contents.
struct Sections {
    note: StringId,
    dynamic_symbols: SectionIndex,
    relocations: Option<StringId>,
    /// Those of [`Section::ALL`] that are present.
    loaded: [Option<(StringId, SectionIndex)>; 4],
    debug: Vec<StringId>,
}

impl Sections {
    fn reserve(writer: &mut Writer, image: &Image, debug_names: &[&'static str]) -> Self {
        let named = |writer: &mut Writer, name: &'static str| {
            (writer.add_section_name(name.as_bytes()), writer.reserve_section_index())
        };
        writer.reserve_null_section_index();
        let note = named(writer, ".note").0;
        let dynamic_symbols = writer.reserve_dynsym_section_index();
        writer.reserve_hash_section_index();
        writer.reserve_dynstr_section_index();
        let has_pointers = image.variables.iter().any(|variable| !variable.pointers.is_empty());
        let relocations = if has_pointers { Some(named(writer, ".rela.dyn").0) } else { None };
        let loaded = Section::ALL.map(|section| {
            if section == Section::Data {
                writer.reserve_dynamic_section_index();
            }
            let is_present = matches!(section, Section::ReadOnly | Section::Text)
                || image.variables.iter().any(|variable| Section::of(variable) == section);
            if is_present { Some(named(writer, section.name())) } else { None }
        });
        let debug = debug_names.iter().map(|name| named(writer, name).0).collect();
        writer.reserve_symtab_section_index();
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        Sections { note, dynamic_symbols, relocations, loaded, debug }
    }

    fn index_of(&self, section: Section) -> Option<SectionIndex> {
        self.loaded[section as usize].map(|(_, index)| index)
    }
}

/// What a symbol stands for, by its position in the module.
#[derive(Clone, Copy)]
enum Referent {
    Entry(usize),
    Descriptor(usize),
    Variable(usize),
}

/// A global symbol. It goes into both tables, since loaders differ in which they read.
struct Symbol {
    referent: Referent,
    section: Option<SectionIndex>,
    name: StringId,
    dynamic_name: StringId,
    hash: u32,
}

/// The names of the subroutines. Their symbols are local, and so come first; they serve only people and their tools.
fn reserve_local_symbols<'a>(
    writer: &mut Writer<'a>,
    image: &Image<'a>,
    sections: &Sections,
) -> Vec<StringId> {
    writer.reserve_null_symbol_index();
    let mut names = Vec::new();
    for code in &image.codes[image.kernels.len()..] {
        writer.reserve_symbol_index(sections.index_of(Section::Text));
        let name = code.interface.name.split('\0').next().filter(|name| !name.is_empty());
        names.push(writer.add_string(name.unwrap_or("subroutine").as_bytes()));
    }
    names
}

fn reserve_symbols<'a>(
    writer: &mut Writer<'a>,
    image: &Image<'a>,
    descriptor_names: &'a [String],
    sections: &Sections,
) -> Vec<Symbol> {
    writer.reserve_null_dynamic_symbol_index();
    writer.require_strtab();
    writer.require_dynstr();
    let kernels =
        image.kernels.iter().zip(descriptor_names).enumerate().flat_map(|(at, (code, descriptor))| {
            [
                (&code.interface.name, Section::Text, Referent::Entry(at)),
                (descriptor, Section::ReadOnly, Referent::Descriptor(at)),
            ]
        });
    let variables = image.variables.iter().enumerate().flat_map(|(at, variable)| {
        variable.symbols().map(move |name| (name, Section::of(variable), Referent::Variable(at)))
    });
    let reserve = |(name, section, referent): (&'a String, Section, Referent)| {
        let name = name.as_bytes();
        let section = sections.index_of(section);
        writer.reserve_symbol_index(section);
        writer.reserve_dynamic_symbol_index();
        Symbol {
            referent,
            section,
            name: writer.add_string(name),
            dynamic_name: writer.add_dynamic_string(name),
            hash: hash(name),
        }
    };
    kernels.chain(variables).map(reserve).collect()
}

/// Where a part of the file lies.
#[derive(Clone, Copy, Default)]
struct Extent {
    address: u64,
    size: u64,
}

impl Extent {
    fn new(address: usize, size: usize) -> Self {
        Extent { address: address as u64, size: size as u64 }
    }

    fn end(self) -> u64 {
        self.address + self.size
    }
}

/// The addresses and sizes of the loaded parts that are not in the [`Image`].
struct Layout {
    note: Extent,
    dynamic_symbols: u64,
    hash: u64,
    dynamic_strings: Extent,
    relocations: Extent,
    dynamic: Extent,
}

impl Layout {
    fn reserve(writer: &mut Writer, image: &mut Image, note_bytes: usize, symbols: usize) -> Self {
        let pointers = image.variables.iter().map(|variable| variable.pointers.len()).sum();
        writer.reserve_file_header();
        writer.reserve_program_headers(PROGRAM_HEADERS);
        let mut layout = Layout {
            note: Extent::new(writer.reserve(note_bytes, 4), note_bytes),
            dynamic_symbols: writer.reserve_dynsym() as u64,
            hash: writer.reserve_hash(symbols as u32 + 1, symbols as u32 + 1) as u64,
            dynamic_strings: Extent::new(writer.reserve_dynstr(), writer.dynstr_len()),
            relocations: Extent::new(
                writer.reserve_relocations(pointers, true),
                pointers * RELOCATION_BYTES as usize,
            ),
            dynamic: Extent::default(),
        };
        for section in [Section::ReadOnly, Section::Text, Section::Data] {
            if section == Section::Data {
                let entries = layout.dynamic_entries().len();
                writer.reserve(0, MAX_ALIGN as usize);
                layout.dynamic =
                    Extent::new(writer.reserve_dynamic(entries), entries * DYNAMIC_BYTES as usize);
            }
            image.addresses[section as usize] =
                writer.reserve(image.sizes[section as usize] as usize, MAX_ALIGN as usize) as u64;
        }
        image.addresses[Section::Zero as usize] = (writer.reserved_len() as u64).next_multiple_of(MAX_ALIGN);
        layout
    }

    fn dynamic_entries(&self) -> Vec<(u32, u64)> {
        let mut entries = vec![
            (DT_SYMTAB, self.dynamic_symbols),
            (DT_SYMENT, SYMBOL_BYTES),
            (DT_STRTAB, self.dynamic_strings.address),
            (DT_STRSZ, self.dynamic_strings.size),
            (DT_HASH, self.hash),
        ];
        let Extent { address, size } = self.relocations;
        if size > 0 {
            entries.extend([(DT_RELA, address), (DT_RELASZ, size), (DT_RELAENT, RELOCATION_BYTES)]);
        }
        entries.push((DT_NULL, 0));
        entries
    }
}

/// The second round, which writes each part where the first reserved room for it.
struct Output<'a> {
    writer: Writer<'a>,
    image: Image<'a>,
    sections: Sections,
    subroutines: Vec<StringId>,
    symbols: Vec<Symbol>,
    layout: Layout,
}

impl Output<'_> {
    fn program_headers(&mut self) {
        let Layout { note, dynamic, .. } = self.layout;
        // Where each section ends.
        let [read_only, text, data, zero] =
            std::array::from_fn(|at| self.image.addresses[at] + self.image.sizes[at]);
        let has_zero = self.sections.loaded[Section::Zero as usize].is_some();
        // The type, the permissions, what the file stores, where it ends in memory, and the alignment.
        let segments: [_; PROGRAM_HEADERS as usize] = [
            (PT_LOAD, PF_R, 0..read_only, read_only, MAX_ALIGN),
            (PT_LOAD, PF_R | PF_X, self.image.addresses[Section::Text as usize]..text, text, MAX_ALIGN),
            (PT_LOAD, PF_R | PF_W, dynamic.address..data, if has_zero { zero } else { data }, MAX_ALIGN),
            (PT_DYNAMIC, PF_R | PF_W, dynamic.address..dynamic.end(), dynamic.end(), 8),
            (PT_NOTE, PF_R, note.address..note.end(), note.end(), 4),
        ];
        self.writer.write_align_program_headers();
        for (p_type, p_flags, stored, end, p_align) in segments {
            let start = stored.start;
            self.writer.write_program_header(&ProgramHeader {
                p_type,
                p_flags,
                p_offset: start,
                p_vaddr: start,
                p_paddr: start,
                p_filesz: stored.end - start,
                p_memsz: end - start,
                p_align,
            });
        }
    }

    fn symbol_entry(&self, symbol: &Symbol, name: StringId) -> Sym {
        let image = &self.image;
        let (kind, st_value, st_size) = match symbol.referent {
            Referent::Entry(at) => (STT_FUNC, image.entry(at), image.kernels[at].bytes.len() as u64),
            Referent::Descriptor(at) => (STT_OBJECT, image.descriptor(at), descriptor::BYTES as u64),
            Referent::Variable(at) => (STT_OBJECT, image.variable(at), image.variables[at].size),
        };
        let st_info = STB_GLOBAL << 4 | kind;
        Sym {
            name: Some(name),
            section: symbol.section,
            st_info,
            st_other: STV_PROTECTED,
            st_shndx: 0,
            st_value,
            st_size,
        }
    }

    fn loaded_parts(&mut self, note_start: &[u8]) {
        self.writer.pad_until(self.layout.note.address as usize);
        self.writer.write(note_start);
        for code in self.image.kernels {
            self.writer.write(&code.metadata);
        }
        self.writer.write_align(4);
        self.writer.write_null_dynamic_symbol();
        for symbol in &self.symbols {
            self.writer.write_dynamic_symbol(&self.symbol_entry(symbol, symbol.dynamic_name));
        }
        let count = self.symbols.len() as u32 + 1;
        self.writer
            .write_hash(count, count, |index| Some(self.symbols[(index as usize).checked_sub(1)?].hash));
        self.writer.write_dynstr();
        self.writer.write_align_relocation();
        for (at, variable) in self.image.variables.iter().enumerate() {
            for pointer in &variable.pointers {
                let r_offset = self.image.variable(at) + pointer.at;
                let r_addend =
                    (self.image.variable(pointer.variable as usize) as i64).wrapping_add(pointer.offset);
                self.writer.write_relocation(
                    true,
                    &Rel { r_offset, r_sym: 0, r_type: R_AMDGPU_RELATIVE64, r_addend },
                );
            }
        }
        for section in [Section::ReadOnly, Section::Text, Section::Data] {
            if section == Section::Data {
                self.writer.pad_until(self.layout.dynamic.address as usize);
                for (tag, value) in self.layout.dynamic_entries() {
                    self.writer.write_dynamic(tag, value);
                }
            }
            self.writer.pad_until(self.image.addresses[section as usize] as usize);
            self.writer.write(&self.image.contents(section));
        }
    }

    fn symbol_table(&mut self) {
        self.writer.write_null_symbol();
        for (&name, at) in self.subroutines.iter().zip(self.image.kernels.len()..) {
            self.writer.write_symbol(&Sym {
                name: Some(name),
                section: self.sections.index_of(Section::Text),
                st_info: STB_LOCAL << 4 | STT_FUNC,
                st_other: STV_DEFAULT,
                st_shndx: 0,
                st_value: self.image.entry(at),
                st_size: self.image.codes[at].bytes.len() as u64,
            });
        }
        for symbol in &self.symbols {
            self.writer.write_symbol(&self.symbol_entry(symbol, symbol.name));
        }
        self.writer.write_strtab();
        self.writer.write_shstrtab();
    }

    /// `debug` has the offset and the contents of each debug section.
    fn section_headers(&mut self, debug: &[(u64, Vec<u8>)]) {
        let writer = &mut self.writer;
        let layout = &self.layout;
        let sections = &self.sections;
        let header = |name, sh_type, flags: u32, extent: Extent, sh_addralign| SectionHeader {
            name: Some(name),
            sh_type,
            sh_flags: (SHF_ALLOC | flags).into(),
            sh_addr: extent.address,
            sh_offset: extent.address,
            sh_size: extent.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign,
            sh_entsize: 0,
        };
        writer.write_null_section_header();
        writer.write_section_header(&header(sections.note, SHT_NOTE, 0, layout.note, 4));
        writer.write_dynsym_section_header(layout.dynamic_symbols, 1);
        writer.write_hash_section_header(layout.hash);
        writer.write_dynstr_section_header(layout.dynamic_strings.address);
        if let Some(name) = sections.relocations {
            let table = header(name, SHT_RELA, 0, layout.relocations, 8);
            writer.write_section_header(&SectionHeader {
                sh_link: sections.dynamic_symbols.0,
                sh_entsize: RELOCATION_BYTES,
                ..table
            });
        }
        let kinds = [
            (SHT_PROGBITS, 0),
            (SHT_PROGBITS, SHF_EXECINSTR),
            (SHT_PROGBITS, SHF_WRITE),
            (SHT_NOBITS, SHF_WRITE),
        ];
        for (at, (kind, flags)) in kinds.into_iter().enumerate() {
            if at == Section::Data as usize {
                writer.write_dynamic_section_header(layout.dynamic.address);
            }
            if let Some((name, _)) = sections.loaded[at] {
                let mut section = header(
                    name,
                    kind,
                    flags,
                    Extent { address: self.image.addresses[at], size: self.image.sizes[at] },
                    MAX_ALIGN,
                );
                // What is not stored must still not point past the file's end.
                section.sh_offset = section.sh_offset.min(writer.len() as u64);
                writer.write_section_header(&section);
            }
        }
        for (&name, (offset, bytes)) in sections.debug.iter().zip(debug) {
            let stored =
                header(name, SHT_PROGBITS, 0, Extent { address: *offset, size: bytes.len() as u64 }, 1);
            writer.write_section_header(&SectionHeader { sh_flags: 0, sh_addr: 0, ..stored });
        }
        writer.write_symtab_section_header(1 + self.subroutines.len() as u32);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}
