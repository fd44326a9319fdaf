//! Declares a PTX module's variables: which are needed, in which state space, and in what order.
//!
//! The order is a topological sort by depth-first search, since a variable's contents can name only earlier ones.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{AddrSpace, Error, Global, GlobalId, Module, Relocation};
use wavelift_isa::ptx::{CONSTANT_BYTES, Version};
use wavelift_mir::ptx::Kernel;

use super::names::Names;
use crate::text::{append, push_number};

/// How many numbers stand on one line of a variable's contents.
const LINE_LENGTH: usize = 32;

/// How far the depth-first search has got with a variable.
#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Open,
    Done,
}

pub(super) struct Variables<'a> {
    module: &'a Module,
    /// Those that are declared, each after all that its contents point to.
    order: Vec<GlobalId>,
    /// Whether each lies in the constant bank.
    in_bank: SecondaryMap<GlobalId, bool>,
}

impl<'a> Variables<'a> {
    /// Takes the variables that the host or a kernel can reach.
    ///
    /// A constant one goes to the constant bank if it fits and is only ever loaded from by its name.
    /// So every pointer to constant memory that is passed about is a global address.
    pub fn new(module: &'a Module, kernels: &[Kernel]) -> Result<Self, Error> {
        let mut is_named = SecondaryMap::<_, bool>::new();
        let mut escapes = SecondaryMap::<_, bool>::new();
        for &(id, does_escape) in kernels.iter().flat_map(|kernel| &kernel.globals) {
            is_named[id] = true;
            escapes[id] |= does_escape;
        }
        let mut this = Self { module, order: Vec::new(), in_bank: SecondaryMap::new() };
        let mut visits = SecondaryMap::new();
        for (id, global) in module.globals.iter() {
            if is_named[id] || global.defined && global.exported && global.space != AddrSpace::LOCAL {
                this.add(id, &mut visits)?;
            }
        }
        for relocation in this.order.iter().flat_map(|&id| &module.globals[id].relocations) {
            escapes[relocation.target] = true;
        }
        let mut bank_bytes = 0u64;
        for &id in &this.order {
            let global = &module.globals[id];
            let end = bank_bytes.next_multiple_of(global.align) + global.size.max(1);
            if global.space == AddrSpace::CONSTANT && !escapes[id] && end <= CONSTANT_BYTES {
                this.in_bank[id] = true;
                bank_bytes = end;
            }
        }
        Ok(this)
    }

    /// Lists `root` after its targets. PTX has no way to name a variable before its contents are given.
    fn add(&mut self, root: GlobalId, visits: &mut SecondaryMap<GlobalId, Visit>) -> Result<(), Error> {
        // Each variable on the path, with how many of its relocations have been followed.
        let mut path = vec![(root, 0)];
        while let Some((id, followed)) = path.pop() {
            let global = &self.module.globals[id];
            let refuse = |fault| Err(Error::new(global.loc, format!("`@{}` {fault}", global.name)));
            match visits[id] {
                Visit::Done => continue,
                Visit::Open if followed == 0 => {
                    return refuse("holds an address that leads back to itself, which PTX cannot express");
                }
                _ if !global.defined && !is_dynamic(global) => return refuse("is declared but not defined"),
                _ if !global.aliases.is_empty() => {
                    return refuse("is exported under two names, which PTX cannot express");
                }
                _ => visits[id] = Visit::Open,
            }
            if let Some(relocation) = global.relocations.get(followed) {
                path.extend([(id, followed + 1), (relocation.target, 0)]);
            } else {
                visits[id] = Visit::Done;
                self.order.push(id);
            }
        }
        Ok(())
    }

    /// The instruction that loads from a constant variable, without its type.
    pub fn load_from(&self, id: GlobalId) -> &'static str {
        if self.in_bank[id] { "ld.const" } else { "ld.global.nc" }
    }

    /// The lowest version in which they can be written.
    pub fn version(&self) -> Version {
        let mut globals = self.order.iter().map(|&id| &self.module.globals[id]);
        let splits_address = globals.any(|global| !global.relocations.is_empty() && unit(global) == 1);
        if splits_address { Version::ADDRESS_BYTES } else { Version::default() }
    }

    pub fn write(&self, out: &mut String, names: &Names) {
        if !self.order.is_empty() {
            out.push('\n');
        }
        for &id in &self.order {
            let global = &self.module.globals[id];
            let name = names.global(id);
            let align = global.align;
            let unit = unit(global);
            if is_dynamic(global) {
                append!(out, ".extern .shared .align {align} .b8 {name}[];\n");
                continue;
            }
            let linkage = if global.exported && global.space != AddrSpace::LOCAL { ".visible " } else { "" };
            let space = match global.space {
                AddrSpace::LOCAL => ".shared",
                _ if self.in_bank[id] => ".const",
                _ => ".global",
            };
            let bits = 8 * unit;
            let count = (global.size / unit).max(1);
            append!(out, "{linkage}{space} .align {align} .u{bits} {name}[{count}]");
            write_contents(out, global, names);
            out.push_str(";\n");
        }
    }
}

/// Whether it is the shared memory that the launch sizes.
fn is_dynamic(global: &Global) -> bool {
    global.space == AddrSpace::LOCAL && global.size == 0
}

/// The bytes in each element of the array that stands for `global`.
fn unit(global: &Global) -> u64 {
    let word = if global.relocations.is_empty() { 4 } else { 8 };
    let offsets = global.relocations.iter().map(|relocation| relocation.offset);
    let is_in_words = offsets.chain([global.size, global.align]).all(|bytes| bytes.is_multiple_of(word));
    if is_in_words { word } else { 1 }
}

/// Writes the initializer. What it leaves out at the end is zero.
fn write_contents(out: &mut String, global: &Global, names: &Names) {
    let data = global.data.as_deref().unwrap_or_default();
    let unit = unit(global);
    let end =
        global.relocations.iter().map(|relocation| relocation.offset + 8).fold(data.len() as u64, u64::max);
    let mut relocations = global.relocations.iter().peekable();
    for (index, offset) in (0..end).step_by(unit as usize).enumerate() {
        out.push_str(match index {
            0 => " = {\n\t",
            _ if index % LINE_LENGTH == 0 => ",\n\t",
            _ => ", ",
        });
        relocations.next_if(|relocation| relocation.offset + 8 <= offset);
        let Some(&&Relocation { offset: start, target, addend }) =
            relocations.peek().filter(|next| next.offset <= offset)
        else {
            let bytes = data.iter().skip(offset as usize).take(unit as usize);
            push_number(out, bytes.rev().fold(0, |number, &byte| number << 8 | u64::from(byte)));
            continue;
        };
        let address = format!("generic({})+{addend}", names.global(target));
        if unit == 8 {
            out.push_str(&address);
        } else {
            // A mask picks one byte of the address.
            append!(out, "{:#X}({address})", 0xff_u64 << (8 * (offset - start)));
        }
    }
    if end > 0 {
        out.push_str("\n}");
    }
}
