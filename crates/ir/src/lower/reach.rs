//! Reachability: which symbols enter the module, and in what order they are read.
//!
//! The *roots* go on a worklist first. Each function or global that is read adds those that it names.

use super::Lowering;
use super::linkage::{Linkage, exported_name};
use super::symbols::{Symbol, SymbolId, SymbolKind};
use crate::error::{Fallible, refuse};
use crate::{FuncId, GlobalId};

/// The functions that reading starts from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Roots {
    Kernels,
    /// The kernels, or all functions if there is no kernel.
    KernelsOrAll,
}

/// What a symbol that has been reached is to be read into.
pub(crate) enum Pending {
    Global(GlobalId),
    Function(FuncId),
}

impl Lowering {
    /// Puts the globals of the first `program_units` and then the `roots` on the worklist, to be read in that order.
    pub fn request_roots(&mut self, roots: Roots, program_units: usize) -> Fallible<()> {
        for id in self.symbols.keys() {
            let symbol = &self.symbols[id];
            if let SymbolKind::Global { space } = symbol.kind
                && symbol.unit < program_units
                && symbol.replacement.is_none()
                && symbol.fixed_address.is_none()
            {
                self.request_global(id, space)?;
            }
        }
        for id in self.symbols.keys() {
            let symbol = &self.symbols[id];
            // Another unit may have a stronger claim to the name.
            if matches!(symbol.kind, SymbolKind::Alias(_) | SymbolKind::Expression)
                && symbol.linkage != Linkage::Local
                && symbol.replacement.is_none()
            {
                self.export_alias(id, program_units)?;
            }
        }
        let all_are_roots = roots == Roots::KernelsOrAll && !self.symbols.values().any(Symbol::is_kernel);
        for id in self.symbols.keys() {
            let symbol = &self.symbols[id];
            if !matches!(symbol.kind, SymbolKind::Function(_))
                || symbol.replacement.is_some()
                || symbol.is_renamed
            {
                continue;
            }
            if symbol.is_kernel() || all_are_roots {
                self.request_function(id);
            } else if symbol.unit == 0 {
                // This keeps the first unit's functions in their order.
                self.function_of(id);
            }
        }
        self.worklist.reverse();
        Ok(())
    }

    /// Lets the host find a kernel or a variable by the name of an alias. If its own name is local, this replaces it.
    fn export_alias(&mut self, alias: SymbolId, program_units: usize) -> Fallible<()> {
        let Some(id) = self.definition_of(alias) else { return Ok(()) };
        let Symbol { loc, ref name, linkage, unit, .. } = self.symbols[alias];
        let name = name.clone();
        let target = &mut self.symbols[id];
        match target.kind {
            _ if target.is_kernel() => {
                target.is_renamed |= target.linkage == Linkage::Local;
                let copy = Symbol { name, linkage, is_renamed: false, ..target.clone() };
                self.symbols.push(copy);
            }
            SymbolKind::Global { space } if unit < program_units && target.fixed_address.is_none() => {
                let global = self.request_global(id, space)?;
                self.export_global_as(global, exported_name(&name).to_owned());
            }
            SymbolKind::Expression if unit < program_units => {
                return refuse(loc, "an exported alias of a constant expression is not supported");
            }
            _ => {}
        }
        Ok(())
    }

    /// The next symbol to read.
    pub fn next_pending(&mut self) -> Option<(SymbolId, Pending)> {
        if self.worklist.is_empty() && self.has_indirect_calls() {
            for id in std::mem::take(&mut self.address_taken) {
                self.request_function(id);
            }
        }
        self.worklist.pop()
    }

    /// The global that a symbol in this address space is. Its size and its contents will be read.
    pub(super) fn request_global(&mut self, id: SymbolId, space: u64) -> Fallible<GlobalId> {
        if let Some(global) = self.symbols[id].global {
            return Ok(global);
        }
        let global = self.declare_global(id, space)?;
        self.symbols[id].global = Some(global);
        self.worklist.push((id, Pending::Global(global)));
        Ok(global)
    }

    /// The function that a symbol is. Its body will be read.
    pub(super) fn request_function(&mut self, id: SymbolId) -> FuncId {
        let function = self.function_of(id);
        if !self.symbols[id].is_reached {
            self.symbols[id].is_reached = true;
            self.worklist.push((id, Pending::Function(function)));
        }
        function
    }

    /// The same, but its body will be read only if the module has an indirect call.
    pub(super) fn take_address_of(&mut self, id: SymbolId) -> FuncId {
        self.address_taken.push(id);
        self.function_of(id)
    }

    /// Adds the function that a symbol is to the module, unless it is there.
    fn function_of(&mut self, id: SymbolId) -> FuncId {
        if let Some(function) = self.symbols[id].function {
            return function;
        }
        let function = self.declare_function(self.symbols[id].module_name());
        self.symbols[id].function = Some(function);
        function
    }
}
