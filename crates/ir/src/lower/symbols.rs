//! The table of symbols: the functions, globals and aliases of all units.
//!
//! A reader enters each one that its outline finds, and from then on names it by its [`SymbolId`].
//! [`linkage`](super::linkage) decides what a shared name means, and [`reach`](super::reach) which symbols are read.

use cranelift_entity::entity_impl;

use super::Lowering;
use super::call::Callee;
use super::function::FunctionKind;
use super::launch_bounds::{LaunchBounds, marks_kernel};
use super::linkage::{Linkage, exported_name, local_name};
use crate::error::{Fallible, refuse, shown};
use crate::{AddrSpace, FuncId, GlobalId, Loc, Type, Value, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SymbolId(u32);
entity_impl!(SymbolId);

#[derive(Clone, Copy)]
pub(crate) enum SymbolKind {
    Function(FunctionKind),
    /// With LLVM's number for its address space.
    Global {
        space: u64,
    },
    /// Another name for a symbol of the same unit. `None` if that is not defined.
    Alias(Option<SymbolId>),
    /// An alias of a constant expression.
    Expression,
}

/// What an outline says about a symbol.
pub(crate) struct StatedSymbol {
    pub loc: Loc,
    pub name: String,
    /// Whether `name` is only its number, which other units cannot use.
    pub is_nameless: bool,
    pub linkage: Linkage,
    pub kind: SymbolKind,
    /// Any number by which its reader finds it again.
    pub position: usize,
}

#[derive(Clone)]
pub(crate) struct Symbol {
    pub loc: Loc,
    pub(super) name: String,
    pub(super) is_nameless: bool,
    pub linkage: Linkage,
    pub kind: SymbolKind,
    pub position: usize,
    pub(super) unit: usize,
    /// Its size if its linkage is [`Linkage::Common`], and otherwise 0.
    pub common_size: u64,
    /// The symbol of another unit that linking has given its name to.
    pub(super) replacement: Option<SymbolId>,
    /// What the module calls it, once it is there.
    pub(super) function: Option<FuncId>,
    pub(super) global: Option<GlobalId>,
    /// Whether its body has been put on the worklist.
    pub(super) is_reached: bool,
    /// Whether it is a kernel that goes only by the names of its aliases.
    pub(super) is_renamed: bool,
    /// The address in LDS that its `!absolute_symbol` gives.
    pub(super) fixed_address: Option<u32>,
    /// What `!nvvm.annotations` says about it.
    pub(super) bounds: LaunchBounds,
}

impl Symbol {
    pub fn function_kind(&self) -> FunctionKind {
        if let SymbolKind::Function(kind) = self.kind { kind } else { FunctionKind::Device }
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.function_kind() == FunctionKind::Kernel
    }

    /// Its name in the module.
    pub fn module_name(&self) -> String {
        if self.linkage == Linkage::Local && !self.is_kernel() {
            local_name(&self.name, self.unit)
        } else {
            exported_name(&self.name).to_owned()
        }
    }

    /// Its name in a message.
    pub(super) fn shown(&self) -> String {
        shown(self.name.as_bytes())
    }
}

/// What a symbol is as an operand.
pub(crate) enum Address {
    Value(Value),
    /// The constant expression of the alias at this position of the current unit, which its reader must lower.
    Expression {
        position: usize,
    },
}

pub(crate) fn too_many_symbols<T>(loc: Loc) -> Fallible<T> {
    refuse(loc, format!("there are more functions and globals than the limit of {}", limits::SYMBOLS))
}

impl Lowering {
    /// Enters a symbol of the current unit.
    pub fn add_symbol(&mut self, stated: StatedSymbol) -> Fallible<SymbolId> {
        let StatedSymbol { loc, name, is_nameless, linkage, kind, position } = stated;
        if self.symbols.len() >= limits::SYMBOLS {
            return too_many_symbols(loc);
        }
        self.name_bytes += name.len();
        if self.name_bytes > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES >> 20;
            return refuse(loc, format!("the names so far are longer than the limit of {limit} MiB"));
        }
        Ok(self.symbols.push(Symbol {
            loc,
            name,
            is_nameless,
            linkage,
            kind,
            position,
            unit: self.unit,
            common_size: 0,
            replacement: None,
            function: None,
            global: None,
            is_reached: false,
            is_renamed: false,
            fixed_address: None,
            bounds: LaunchBounds::default(),
        }))
    }

    /// Takes one pair of a key and a number that `!nvvm.annotations` gives to a symbol.
    pub fn annotate(&mut self, loc: Loc, id: SymbolId, key: &[u8], number: u64) -> Fallible<()> {
        let Some(id) = self.definition_of(id) else { return Ok(()) };
        let symbol = &mut self.symbols[id];
        let SymbolKind::Function(kind) = &mut symbol.kind else { return Ok(()) };
        if marks_kernel(key, number) && symbol.linkage != Linkage::Declared {
            *kind = FunctionKind::Kernel;
        }
        symbol.bounds.add_annotation(loc, key, number)
    }

    /// Makes the unit of a symbol the current one, and gives its index.
    pub fn enter_unit_of(&mut self, id: SymbolId) -> usize {
        self.enter_unit(self.symbols[id].unit);
        self.unit
    }

    /// What a symbol means, behind any aliases and after linking. It means nothing if those form a cycle.
    pub(super) fn definition_of(&self, mut id: SymbolId) -> Option<SymbolId> {
        for _ in 0..=limits::NESTING {
            id = self.symbols[id].replacement.unwrap_or(id);
            match self.symbols[id].kind {
                SymbolKind::Alias(target) => id = target?,
                _ => return Some(id),
            }
        }
        None
    }

    /// The function that a call of a symbol is of.
    pub fn callee(&mut self, loc: Loc, id: SymbolId) -> Fallible<Callee> {
        match self.definition_of(id) {
            Some(found) if matches!(self.symbols[found].kind, SymbolKind::Function(_)) => {
                Ok(Callee::Function(self.request_function(found)))
            }
            Some(_) => refuse(loc, format!("`@{}` is not a function", self.symbols[id].shown())),
            None => refuse(loc, format!("the function `@{}` is not defined", self.symbols[id].shown())),
        }
    }

    /// The address of a symbol, which must be of type `ty`.
    pub fn symbol_address(&mut self, loc: Loc, id: SymbolId, ty: Type) -> Fallible<Address> {
        let Some(found) = self.definition_of(id) else {
            return refuse(loc, format!("`@{}` is not defined", self.symbols[id].shown()));
        };
        let Symbol { kind, position, unit, fixed_address, .. } = self.symbols[found];
        let value = match (kind, fixed_address) {
            // Such a variable is only that number.
            (_, Some(address)) => {
                self.check_address_type(loc, id, Type::ptr(AddrSpace::LOCAL), ty)?;
                self.body.func.constant(ty, address.into())
            }
            (SymbolKind::Global { space }, _) => {
                let global = self.request_global(found, space)?;
                self.check_address_type(
                    loc,
                    id,
                    self.module.pointer_type(self.module.globals[global].space),
                    ty,
                )?;
                self.body.func.global_addr(ty, global)
            }
            (SymbolKind::Function(_), _) => {
                let function = self.take_address_of(found);
                self.function_address(loc, function, ty)?
            }
            _ if unit == self.unit => {
                self.count_against_limit(loc)?;
                return Ok(Address::Expression { position });
            }
            _ => {
                let name = self.symbols[id].shown();
                return refuse(
                    loc,
                    format!(
                        "`@{name}` is another module's alias of a constant expression, which is not supported"
                    ),
                );
            }
        };
        Ok(Address::Value(value))
    }

    fn check_address_type(&self, loc: Loc, id: SymbolId, found: Type, wanted: Type) -> Fallible<()> {
        if found == wanted {
            return Ok(());
        }
        self.check_type(loc, format_args!("`@{}`", self.symbols[id].shown()), found, wanted)
    }
}
