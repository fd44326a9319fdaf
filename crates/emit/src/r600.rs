//! Links R600 kernels into an ELF object, as Mesa's compute runtime loads it, or writes them as a listing.
//!
//! The loader uploads `.text` alone and applies no relocation, so constant data follows the kernels there, and a
//! literal that points to it already holds its offset. It divides the config section among all global symbols, so
//! only kernels are global.

use std::fmt::{self, Write};

use object::write::{Object, Relocation, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use wavelift_ir::{Error, Loc};
use wavelift_isa::r600::{self, Chip, Encoded, Kernel, abi};
use wavelift_mir::program::Variable;

use crate::statistics::Statistics;
use crate::symbols::{check_names, refuse};

/// The most bytes of code and constant data in one object.
const MAX_TEXT: u64 = 1 << 28;
const R_AMDGPU_ABS32: u32 = 6;

/// A kernel with its bytes.
#[derive(Clone, Debug)]
pub struct Code {
    /// The kernel.
    pub kernel: Kernel,
    encoded: Encoded,
}

impl Code {
    /// The size of the code in bytes.
    pub fn size(&self) -> usize {
        self.encoded.bytes.len()
    }

    /// What the kernel costs. Its GPRs, of four channels each, are reported as VGPRs.
    pub fn statistics(&self) -> Statistics {
        let Kernel { name, resources, .. } = &self.kernel;
        Statistics {
            name: name.clone(),
            vgprs: resources.gprs.into(),
            lds_bytes: 4 * resources.lds_dwords,
            code_bytes: self.size() as u32,
            ..Statistics::default()
        }
    }
}

/// Encodes one kernel, so that kernels can be compiled in parallel.
///
/// # Errors
/// If the kernel is too large for its addresses, or holds what its encoding cannot.
pub fn encode(kernel: Kernel, chip: &Chip) -> Result<Code, Error> {
    match r600::encode(&kernel.code, chip) {
        Ok(encoded) => Ok(Code { kernel, encoded }),
        Err(error) => refuse(&kernel.name, &format!("has no encoding: {error}")),
    }
}

/// Where everything lies in `.text`.
struct Layout {
    kernels: Vec<usize>,
    variables: Vec<usize>,
    size: usize,
}

impl Layout {
    fn new(kernels: &[Code], variables: &[Variable]) -> Result<Self, Error> {
        check_names(kernels.iter().map(|code| code.kernel.name.clone()).collect())?;
        let mut end = 0u64;
        let mut place = |name: &str, size: u64, align: u64| {
            let start = end.next_multiple_of(align.max(4));
            end = start.saturating_add(size);
            if align > abi::KERNEL_ALIGN as u64 {
                return refuse(name, &format!("asks for more than {} bytes of alignment", abi::KERNEL_ALIGN));
            } else if end > MAX_TEXT {
                return refuse(name, &format!("takes code and constant data past {MAX_TEXT} bytes"));
            }
            Ok(start as usize)
        };
        let kernel = |code: &Code| place(&code.kernel.name, code.size() as u64, abi::KERNEL_ALIGN as u64);
        let kernels = kernels.iter().map(kernel).collect::<Result<_, _>>()?;
        let variable = |variable: &Variable| place(&variable.name, variable.size, variable.align.into());
        let variables = variables.iter().map(variable).collect::<Result<_, _>>()?;
        // The loader copies whole dwords.
        Ok(Layout { kernels, variables, size: end.next_multiple_of(4) as usize })
    }

    /// The contents of `.text`, and the places in it that hold an offset into it.
    fn text(&self, kernels: &[Code], variables: &[Variable]) -> (Vec<u8>, Vec<usize>) {
        let mut text = vec![0; self.size];
        let mut addresses = Vec::new();
        let address =
            |variable: usize, offset: i64| (self.variables[variable] as i64).wrapping_add(offset) as u32;
        for (code, &start) in kernels.iter().zip(&self.kernels) {
            text[start..][..code.size()].copy_from_slice(&code.encoded.bytes);
            for to in &code.encoded.references {
                addresses.push((start + to.at, address(to.variable.into(), to.offset.into())));
            }
        }
        for (variable, &start) in variables.iter().zip(&self.variables) {
            text[start..][..variable.bytes.len()].copy_from_slice(&variable.bytes);
            for to in &variable.pointers {
                addresses.push((start + to.at as usize, address(to.variable as usize, to.offset)));
            }
        }
        for &(at, address) in &addresses {
            text[at..][..4].copy_from_slice(&address.to_le_bytes());
        }
        (text, addresses.into_iter().map(|(at, _)| at).collect())
    }
}

/// A kernel's entry in the config section: pairs of a hardware register and its value.
fn config(kernel: &Kernel) -> impl Iterator<Item = u8> {
    let r600::Resources { gprs, stack_entries, lds_dwords } = kernel.resources;
    let pairs = [
        [abi::RESOURCES_REGISTER, u32::from(stack_entries) << 8 | u32::from(gprs)],
        [abi::KILL_REGISTER, 0],
        [abi::LDS_REGISTER, lds_dwords],
    ];
    pairs.into_iter().flatten().flat_map(u32::to_le_bytes)
}

/// Joins kernels and constant data into a relocatable ELF32 object. A pointer in a variable has four bytes.
///
/// # Errors
/// If a kernel's name cannot be a symbol, or the data is too large or too strictly aligned.
pub fn link(kernels: &[Code], variables: &[Variable], chip: &Chip) -> Result<Vec<u8>, Error> {
    let layout = Layout::new(kernels, variables)?;
    let (contents, addresses) = layout.text(kernels, variables);

    // The `object` crate has no name for R600. It writes i386's class, byte order and kind of relocation, and the
    // machine is put right afterwards.
    let mut object = Object::new(BinaryFormat::Elf, Architecture::I386, Endianness::Little);
    object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags: chip.elf_flags };
    let text = object.section_id(StandardSection::Text);
    object.set_section_data(text, contents, abi::KERNEL_ALIGN as u64);
    let settings = object.add_section(Vec::new(), abi::CONFIG_SECTION.into(), SectionKind::Other);
    object.set_section_data(
        settings,
        kernels.iter().flat_map(|code| config(&code.kernel)).collect::<Vec<_>>(),
        4,
    );
    for (code, &start) in kernels.iter().zip(&layout.kernels) {
        object.add_symbol(Symbol {
            name: code.kernel.name.clone().into(),
            value: start as u64,
            size: code.size() as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    let failed =
        |error: object::write::Error| Error::new(Loc::NONE, format!("cannot write the object: {error}"));
    for at in addresses {
        let symbol = object.section_symbol(text);
        let flags = RelocationFlags::Elf { r_type: R_AMDGPU_ABS32 };
        object
            .add_relocation(text, Relocation { offset: at as u64, symbol, addend: 0, flags })
            .map_err(failed)?;
    }
    let mut bytes = object.write().map_err(failed)?;
    let machine = std::mem::offset_of!(elf::FileHeader32<Endianness>, e_machine);
    bytes[machine..][..2].copy_from_slice(&elf::EM_AMDGPU.to_le_bytes());
    Ok(bytes)
}

/// Writes kernels and constant data as text for people. No assembler reads R600.
///
/// # Errors
/// As [`link`].
pub fn listing(kernels: &[Code], variables: &[Variable], chip: &Chip) -> Result<String, Error> {
    let layout = Layout::new(kernels, variables)?;
    let (text, _) = layout.text(kernels, variables);
    let listing = fmt::from_fn(|f| {
        writeln!(f, "; object for {}", chip.name)?;
        for code in kernels {
            write!(f, "\n{}", code.kernel.listing(chip))?;
        }
        for (n, (variable, &start)) in variables.iter().zip(&layout.variables).enumerate() {
            write!(f, "\ndata{n}:\n  ; {}, at {start:#x}", variable.name.escape_debug())?;
            for (at, byte) in text[start..][..variable.size as usize].iter().enumerate() {
                write!(f, "{}{byte:02x}", if at % 16 == 0 { "\n  " } else { " " })?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    });
    Ok(listing.to_string())
}
