//! Section layout and relocation: the part of linking that does not depend on ELF.
//!
//! An [`Image`] gives every kernel, descriptor and variable its place in a loaded section. Once the sections have
//! addresses, it patches the PC-relative references from code to variables.

use wavelift_ir::Error;
use wavelift_isa::{Inst, Opcode, Target};
use wavelift_mir::program::{Place, Variable};

use crate::calls::kernel_count;
use crate::code::Code;
use crate::descriptor;
use crate::symbols::{check_names, descriptor_symbol, refuse};

/// The alignment of a kernel's entry, and the most that the loader gives anything.
pub(crate) const MAX_ALIGN: u64 = 256;
/// The most bytes in one variable that has contents, and in one that is all zero.
const MAX_STORED_BYTES: u64 = 1 << 30;
const MAX_ZERO_BYTES: u64 = 1 << 38;

/// A section that the loader copies or clears, in the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    ReadOnly,
    Text,
    Data,
    Zero,
}

impl Section {
    pub const ALL: [Section; 4] = [Section::ReadOnly, Section::Text, Section::Data, Section::Zero];

    pub fn name(self) -> &'static str {
        match self {
            Section::ReadOnly => ".rodata",
            Section::Text => ".text",
            Section::Data => ".data",
            Section::Zero => ".bss",
        }
    }

    /// Where `variable` goes. The loader writes to one that holds pointers.
    pub fn of(variable: &Variable) -> Section {
        if !variable.pointers.is_empty() {
            Section::Data
        } else if variable.bytes.is_empty() {
            Section::Zero
        } else if variable.writable {
            Section::Data
        } else {
            Section::ReadOnly
        }
    }
}

/// What the address of a function is a multiple of.
pub(crate) fn entry_align(code: &Code) -> u64 {
    if code.is_kernel() { MAX_ALIGN } else { 4 }
}

/// The instruction that fills the gaps in the code.
pub(crate) fn padding_word(target: Target) -> u32 {
    let opcode = if target.has(Opcode::SCodeEnd) { Opcode::SCodeEnd } else { Opcode::SNop };
    wavelift_isa::encode(&Inst::new(opcode, &[], &[], target), target).words()[0]
}

/// The padding after the last cache line of code, which instruction prefetch may read.
pub(crate) fn trailing_bytes(target: Target) -> u32 {
    target.prefetched_lines * target.instruction_line
}

/// Refuses a module whose symbols or variables no code object can hold.
pub(crate) fn check(codes: &[Code], variables: &[Variable]) -> Result<(), Error> {
    let mut names = Vec::new();
    for variable in variables {
        let limit = if Section::of(variable) == Section::Zero { MAX_ZERO_BYTES } else { MAX_STORED_BYTES };
        if u64::from(variable.align) > MAX_ALIGN {
            return refuse(
                &variable.name,
                &format!("asks for more than the loader's {MAX_ALIGN} bytes of alignment"),
            );
        } else if variable.size > limit {
            return refuse(&variable.name, &format!("has more than {limit} bytes"));
        } else if let Some(name) = variable.symbols().find(|name| name.ends_with(".kd")) {
            return refuse(name, "would be taken for a kernel descriptor");
        }
        names.extend(variable.symbols().cloned());
    }
    for code in codes.iter().filter(|code| code.is_kernel()) {
        names.push(code.interface.name.clone());
        names.push(descriptor_symbol(&code.interface.name));
    }
    check_names(names)
}

/// The place of everything in the loaded sections.
pub(crate) struct Image<'a> {
    /// The kernels, and then the subroutines.
    pub codes: &'a [Code],
    pub kernels: &'a [Code],
    pub variables: &'a [Variable],
    /// The size of each section.
    pub sizes: [u64; 4],
    /// The address of each section, which the file's layout decides.
    pub addresses: [u64; 4],
    /// The offset of each function, and of each variable, within its section.
    entries: Vec<u64>,
    variable_offsets: Vec<u64>,
    target: Target,
}

impl<'a> Image<'a> {
    pub fn new(codes: &'a [Code], variables: &'a [Variable], target: Target) -> Self {
        let kernels = &codes[..kernel_count(codes)];
        let mut sizes = [(kernels.len() * descriptor::BYTES) as u64, 0, 0, 0];
        let mut place = |section: Section, size: u64, align: u64| {
            let start = sizes[section as usize].next_multiple_of(align.max(1));
            sizes[section as usize] = start + size;
            start
        };
        let entries = codes
            .iter()
            .map(|code| place(Section::Text, code.bytes.len() as u64, entry_align(code)))
            .collect();
        place(Section::Text, trailing_bytes(target).into(), target.instruction_line.into());
        let variable_offsets = variables
            .iter()
            .map(|variable| place(Section::of(variable), variable.size, variable.align.into()))
            .collect();
        Image { codes, kernels, variables, sizes, addresses: [0; 4], entries, variable_offsets, target }
    }

    /// The address of a function's first instruction.
    pub fn entry(&self, function: usize) -> u64 {
        self.addresses[Section::Text as usize] + self.entries[function]
    }

    /// The address of a kernel's descriptor.
    pub fn descriptor(&self, kernel: usize) -> u64 {
        self.addresses[Section::ReadOnly as usize] + (kernel * descriptor::BYTES) as u64
    }

    /// The address of a variable.
    pub fn variable(&self, index: usize) -> u64 {
        self.addresses[Section::of(&self.variables[index]) as usize] + self.variable_offsets[index]
    }

    /// The bytes of a section that has any in the file.
    pub fn contents(&self, section: Section) -> Vec<u8> {
        let size = self.sizes[section as usize] as usize;
        if section == Section::Text {
            return self.text(size);
        }
        let mut bytes = vec![0; size];
        if section == Section::ReadOnly {
            for ((at, code), slot) in self.kernels.iter().enumerate().zip(bytes.as_chunks_mut().0) {
                *slot = descriptor::bytes(code, (self.entry(at) - self.descriptor(at)) as i64, self.target);
            }
        }
        for (variable, &offset) in self.variables.iter().zip(&self.variable_offsets) {
            if Section::of(variable) == section {
                bytes[offset as usize..][..variable.bytes.len()].copy_from_slice(&variable.bytes);
            }
        }
        bytes
    }

    fn text(&self, size: usize) -> Vec<u8> {
        let mut bytes = padding_word(self.target).to_le_bytes().repeat(size / 4);
        for (at, code) in self.codes.iter().enumerate() {
            let own = &mut bytes[self.entries[at] as usize..][..code.bytes.len()];
            own.copy_from_slice(&code.bytes);
            for reference in &code.references {
                let address = match reference.place {
                    Place::Variable { index, offset } => {
                        self.variable(index as usize) as i64 + i64::from(offset)
                    }
                    Place::Subroutine(number) => self.entry(self.kernels.len() + number as usize) as i64,
                };
                let distance = address - (self.entry(at) + u64::from(reference.base)) as i64;
                let half = if reference.is_high { (distance >> 32) as u32 } else { distance as u32 };
                own[reference.literal as usize..][..4].copy_from_slice(&half.to_le_bytes());
            }
        }
        bytes
    }
}
