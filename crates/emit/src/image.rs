//! What goes into each loaded section, and where: the part of linking that does not depend on ELF.

use wavelift_ir::{Error, Loc};
use wavelift_isa::{Inst, Opcode, Target};
use wavelift_mir::program::{Place, Variable};

use crate::code::Code;
use crate::descriptor;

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
        [".rodata", ".text", ".data", ".bss"][self as usize]
    }

    /// Where `variable` goes. The loader writes to one that holds pointers.
    pub fn of(variable: &Variable) -> Section {
        match (variable.pointers.is_empty(), variable.bytes.is_empty(), variable.writable) {
            (true, true, _) => Section::Zero,
            (true, false, false) => Section::ReadOnly,
            _ => Section::Data,
        }
    }
}

/// The word that fills the gaps in the code, and how many bytes of it follow the last aligned line.
pub(crate) fn padding(target: Target) -> (u32, u32) {
    let opcode = if target.has(Opcode::SCodeEnd) { Opcode::SCodeEnd } else { Opcode::SNop };
    let word = wavelift_isa::encode(&Inst::new(opcode, &[], &[], target), target).words()[0];
    (word, target.prefetched_lines * target.instruction_line)
}

pub(crate) fn refuse<T>(name: &str, why: &str) -> Result<T, Error> {
    Err(Error::new(Loc::NONE, format!("`{}` {why}", name.escape_debug())))
}

/// Refuses a module whose symbols or variables no code object can hold.
pub(crate) fn check(kernels: &[Code], variables: &[Variable]) -> Result<(), Error> {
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
    names.extend(
        kernels
            .iter()
            .flat_map(|code| [code.interface.name.clone(), descriptor::symbol(&code.interface.name)]),
    );
    check_names(names)
}

/// Refuses names that cannot be the global symbols of one object.
pub(crate) fn check_names(mut names: Vec<String>) -> Result<(), Error> {
    names.sort_unstable();
    if let Some(name) = names.iter().find(|name| name.is_empty() || name.contains(char::is_control)) {
        return refuse(name, "cannot be a symbol: it is empty or has a control character");
    }
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => refuse(&pair[0], "names two symbols"),
        None => Ok(()),
    }
}

/// The place of everything in the loaded sections.
pub(crate) struct Image<'a> {
    pub kernels: &'a [Code],
    pub variables: &'a [Variable],
    /// The size of each section.
    pub sizes: [u64; 4],
    /// The address of each section, which the file's layout decides.
    pub addresses: [u64; 4],
    entries: Vec<u64>,
    variable_offsets: Vec<u64>,
    target: Target,
}

impl<'a> Image<'a> {
    pub fn new(kernels: &'a [Code], variables: &'a [Variable], target: Target) -> Self {
        let mut sizes = [(kernels.len() * descriptor::BYTES) as u64, 0, 0, 0];
        let mut place = |section: Section, size: u64, align: u64| {
            let start = sizes[section as usize].next_multiple_of(align.max(1));
            sizes[section as usize] = start + size;
            start
        };
        let entries =
            kernels.iter().map(|code| place(Section::Text, code.bytes.len() as u64, MAX_ALIGN)).collect();
        place(Section::Text, padding(target).1.into(), target.instruction_line.into());
        let variable_offsets =
            variables.iter().map(|v| place(Section::of(v), v.size, v.align.into())).collect();
        Image { kernels, variables, sizes, addresses: [0; 4], entries, variable_offsets, target }
    }

    pub fn entry(&self, kernel: usize) -> u64 {
        self.addresses[Section::Text as usize] + self.entries[kernel]
    }

    pub fn descriptor(&self, kernel: usize) -> u64 {
        self.addresses[Section::ReadOnly as usize] + (kernel * descriptor::BYTES) as u64
    }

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
        let mut bytes = padding(self.target).0.to_le_bytes().repeat(size / 4);
        for (at, code) in self.kernels.iter().enumerate() {
            let own = &mut bytes[self.entries[at] as usize..][..code.bytes.len()];
            own.copy_from_slice(&code.bytes);
            for reference in &code.references {
                let Place::Variable { index, offset } = reference.place;
                let address = self.variable(index as usize) as i64 + i64::from(offset);
                let distance = address - (self.entry(at) + u64::from(reference.base)) as i64;
                let half = if reference.is_high { distance >> 32 } else { distance } as u32;
                own[reference.literal as usize..][..4].copy_from_slice(&half.to_le_bytes());
            }
        }
        bytes
    }
}
