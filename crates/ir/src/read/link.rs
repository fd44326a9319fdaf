//! Links the outlines of several units, and decides which functions and globals are read.
//!
//! A name that several units share comes to mean its strongest definition; [`linkage`] has the rules. Reading then
//! starts from the *roots* and follows a worklist, so what nothing reaches never enters the module, and a large library
//! costs no more than its outline. `llvm-link --only-needed` does the same.

use super::index::{Export, FunctionEntry, Pending, Symbol};
use super::reader::Reader;
use crate::FuncId;
use crate::error::{Fallible, refuse};
use crate::lower::linkage::{self, Candidate, Linkage, Resolution};

/// The functions that reading starts from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Roots {
    Kernels,
    /// The kernels, or all functions if there is no kernel.
    KernelsOrAll,
}

impl<'a> Reader<'a> {
    /// Makes each shared name mean one thing in every unit.
    pub fn resolve_symbols(&mut self) -> Fallible<()> {
        // Names are decoded, since two units may spell one with different escapes.
        let mut resolution = Resolution::new();
        for unit in 0..self.units.len() {
            self.enter_unit(unit);
            for Export { loc, name, linkage } in self.outline.exports.clone() {
                let Some(symbol) = self.symbol(name) else { continue };
                let size = match (linkage, symbol) {
                    (Linkage::Common, Symbol::Global(index)) => self.global_size(index)?,
                    _ => 0,
                };
                resolution.add(loc, name.decoded(), Candidate { unit, linkage, size, symbol })?;
            }
        }
        for unit in 0..self.units.len() {
            self.enter_unit(unit);
            for Export { name, .. } in std::mem::take(&mut self.outline.exports) {
                let Some(symbol) = resolution.replacement(&name.decoded(), unit) else { continue };
                match self.outline.symbols.insert(name, symbol) {
                    Some(Symbol::Function(index)) => self.functions[index].superseded = true,
                    Some(Symbol::Global(index)) => self.globals[index].superseded = true,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Puts the first unit's globals and then the `roots` on the worklist, so that they are read in that order.
    pub fn request_roots(&mut self, roots: Roots) -> Fallible<()> {
        for index in 0..self.globals.len() {
            let entry = &self.globals[index];
            if entry.unit == 0 && !entry.superseded && entry.fixed_address.is_none() {
                self.request_global(index)?;
            }
        }
        for unit in 0..self.units.len() {
            self.enter_unit(unit);
            for alias in std::mem::take(&mut self.outline.exported_aliases) {
                self.export_alias(alias)?;
            }
        }
        self.lower.module.functions.reserve(self.functions.len());
        let all_are_roots = roots == Roots::KernelsOrAll && !self.functions.iter().any(|entry| entry.kernel);
        for index in 0..self.functions.len() {
            let entry = &self.functions[index];
            if entry.superseded {
                continue;
            }
            if entry.kernel || all_are_roots {
                self.request_function(index);
            } else if entry.unit == 0 {
                // This keeps the first unit's functions in the order of its text.
                self.function_id(index);
            }
        }
        self.worklist.reverse();
        Ok(())
    }

    /// Lets the host find a kernel or a variable by the name of `alias`. If its own name is local, this replaces it.
    fn export_alias(&mut self, alias: Export<'a>) -> Fallible<()> {
        let Export { loc, name, linkage } = alias;
        // Another unit may have a stronger claim to the name.
        if !matches!(self.outline.symbols.get(&name), Some(Symbol::Alias(_) | Symbol::Expression { .. })) {
            return Ok(());
        }
        match self.symbol(name) {
            Some(Symbol::Function(index)) if self.functions[index].kernel => {
                let kernel = &mut self.functions[index];
                kernel.superseded |= kernel.linkage == Linkage::Local;
                let copy = FunctionEntry { name, linkage, superseded: false, ..kernel.clone() };
                self.functions.push(copy);
            }
            Some(Symbol::Global(index)) if self.unit == 0 && self.globals[index].fixed_address.is_none() => {
                let id = self.request_global(index)?;
                self.lower.export_global_as(id, name.decoded());
            }
            Some(Symbol::Expression { .. }) if self.unit == 0 => {
                return refuse(loc, "an exported alias of a constant expression is not supported");
            }
            _ => {}
        }
        Ok(())
    }

    /// The function with this index, whose body will be read.
    pub fn request_function(&mut self, index: usize) -> FuncId {
        let id = self.function_id(index);
        if !self.functions[index].reached {
            self.functions[index].reached = true;
            self.worklist.push(Pending::Body { id, index });
        }
        id
    }

    /// The function with this index, whose body will be read only if the module has an indirect call.
    pub fn take_address_of(&mut self, index: usize) -> FuncId {
        self.address_taken.push(index);
        self.function_id(index)
    }

    /// The next thing to read.
    pub fn next_pending(&mut self) -> Option<Pending> {
        if self.worklist.is_empty() && self.lower.has_indirect_calls() {
            for index in std::mem::take(&mut self.address_taken) {
                self.request_function(index);
            }
        }
        self.worklist.pop()
    }

    /// Adds the function with this index to the module, unless it is there.
    fn function_id(&mut self, index: usize) -> FuncId {
        if let Some(id) = self.functions[index].id {
            return id;
        }
        let id = self.lower.declare_function(self.function_name(index));
        self.functions[index].id = Some(id);
        id
    }

    /// What the module calls the function with this index.
    pub fn function_name(&self, index: usize) -> String {
        let entry = &self.functions[index];
        if entry.linkage == Linkage::Local && !entry.kernel {
            linkage::local_name(entry.name.decoded(), entry.unit)
        } else {
            linkage::exported_name(entry.name.decoded())
        }
    }
}
