//! Joins the outlines of several texts, and gives functions and globals their places in the module.
//!
//! A name that several texts share comes to mean its strongest definition, as in a linker. Only what is
//! reached gets a place, so a large library costs no more than its outline.

use super::cursor::{Cursor, Name, Parsed, refuse};
use super::outline::{FunctionPlace, Outline, Symbol, Wanted};
use super::{Reader, Reading};
use crate::collections::Lookup;
use crate::{FuncId, Function, Loc, Type};

/// One of the texts.
#[derive(Clone)]
pub(super) struct Unit<'a> {
    pub text: Cursor<'a>,
    pub outline: Outline<'a>,
}

/// A symbol's claim to its name, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Linkage {
    /// It is not seen from other texts.
    Local,
    Declared,
    /// A copy of what another text may define.
    Copied,
    /// The first such definition counts, as does the first weak one.
    LinkOnce,
    Weak,
    /// The largest such definition counts.
    Common,
    Strong,
}

impl Linkage {
    /// `word` is the first of a definition, which need not be a linkage.
    pub fn named(word: &[u8]) -> Self {
        match word {
            b"private" | b"internal" => Self::Local,
            b"external" | b"extern_weak" => Self::Declared,
            b"available_externally" => Self::Copied,
            b"linkonce" | b"linkonce_odr" => Self::LinkOnce,
            b"weak" | b"weak_odr" => Self::Weak,
            b"common" => Self::Common,
            _ => Self::Strong,
        }
    }
}

/// A symbol as the other texts see it.
#[derive(Clone, Copy)]
pub(super) struct Export<'a> {
    pub loc: Loc,
    pub name: Name<'a>,
    pub linkage: Linkage,
}

impl<'a> Reader<'a> {
    /// Takes the text with this index in hand.
    pub(super) fn enter(&mut self, unit: usize) {
        if unit != self.unit {
            self.units[self.unit].outline = std::mem::take(&mut self.outline);
            self.outline = std::mem::take(&mut self.units[unit].outline);
            self.text = self.units[unit].text;
            self.unit = unit;
        }
    }

    /// Parses something at `offset` in the text with this index, and comes back.
    pub(super) fn in_unit<T>(
        &mut self,
        unit: usize,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let here = self.unit;
        let text = self.text;
        self.enter(unit);
        self.text.seek(offset);
        let parsed = parse(self);
        self.enter(here);
        self.text = text;
        parsed
    }

    /// Makes each shared name mean one thing in every text.
    pub(super) fn resolve(&mut self) -> Parsed<()> {
        // Two texts may spell one name with different escapes.
        let mut strongest = Lookup::<String, ((Linkage, u64), usize, Symbol)>::default();
        for unit in 0..self.units.len() {
            self.enter(unit);
            for Export { loc, name, linkage } in self.outline.exports.clone() {
                let Some(symbol) = self.symbol(name) else { continue };
                let claim = match (linkage, symbol) {
                    (Linkage::Common, Symbol::Global(place)) => (linkage, self.global_size(place)?),
                    _ => (linkage, 0),
                };
                let best = strongest.get_or_insert_with(name.decoded(), || (claim, unit, symbol));
                if best.1 != unit && best.0 == claim && linkage == Linkage::Strong {
                    return refuse(loc, format!("`@{name}` is defined here and in an earlier module"));
                }
                if claim > best.0 {
                    *best = (claim, unit, symbol);
                }
            }
        }
        for unit in 0..self.units.len() {
            self.enter(unit);
            for Export { name, .. } in std::mem::take(&mut self.outline.exports) {
                let Some(&(_, _, symbol)) = strongest.get(&name.decoded()).filter(|best| best.1 != unit)
                else {
                    continue;
                };
                match self.outline.symbols.insert(name, symbol) {
                    Some(Symbol::Function(place)) => self.functions[place].superseded = true,
                    Some(Symbol::Global(place)) => self.globals[place].superseded = true,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Asks for the first text's globals and for all kernels, so that they are read in that order.
    pub(super) fn want_roots(&mut self, reading: Reading) -> Parsed<()> {
        for index in 0..self.globals.len() {
            let place = &self.globals[index];
            if place.unit == 0 && !place.superseded && place.fixed_address.is_none() {
                self.want_global(index)?;
            }
        }
        for unit in 0..self.units.len() {
            self.enter(unit);
            for alias in std::mem::take(&mut self.outline.exported_aliases) {
                self.export_alias(alias)?;
            }
        }
        self.module.functions.reserve(self.functions.len());
        let wants_all = reading == Reading::KernelsOrAll && !self.functions.iter().any(|place| place.kernel);
        for index in 0..self.functions.len() {
            match &self.functions[index] {
                place if place.superseded => {}
                place if place.kernel || wants_all => _ = self.want_function(index),
                place if place.unit == 0 => _ = self.function_id(index),
                _ => {}
            }
        }
        self.wanted.reverse();
        Ok(())
    }

    /// Lets the host find a kernel or a variable by the name of `alias`. If its own name is local, this replaces it.
    fn export_alias(&mut self, Export { loc, name, linkage }: Export<'a>) -> Parsed<()> {
        // Another text may have a stronger claim to the name.
        if !matches!(self.outline.symbols.get(&name), Some(Symbol::Alias(_) | Symbol::Expression { .. })) {
            return Ok(());
        }
        match self.symbol(name) {
            Some(Symbol::Function(place)) if self.functions[place].kernel => {
                let kernel = &mut self.functions[place];
                kernel.superseded |= kernel.linkage == Linkage::Local;
                let copy = FunctionPlace { name, linkage, superseded: false, ..kernel.clone() };
                self.functions.push(copy);
            }
            Some(Symbol::Global(place)) if self.unit == 0 && self.globals[place].fixed_address.is_none() => {
                let id = self.want_global(place)?;
                let global = &mut self.module.globals[id];
                let name = symbol_name(name);
                if std::mem::replace(&mut global.exported, true) {
                    global.aliases.push(name);
                } else {
                    global.name = name;
                }
            }
            Some(Symbol::Expression { .. }) if self.unit == 0 => {
                return refuse(loc, "an exported alias of a constant expression is not supported");
            }
            _ => {}
        }
        Ok(())
    }

    /// The function at `place`, whose body will be read.
    pub(super) fn want_function(&mut self, place: usize) -> FuncId {
        let id = self.function_id(place);
        if !std::mem::replace(&mut self.functions[place].reached, true) {
            self.wanted.push(Wanted::Body(id, place));
        }
        id
    }

    fn function_id(&mut self, place: usize) -> FuncId {
        self.functions[place].id.unwrap_or_else(|| {
            let id =
                self.module.functions.push(Function::new(self.function_name(place), Vec::new(), Type::VOID));
            *self.functions[place].id.insert(id)
        })
    }

    pub(super) fn function_name(&self, place: usize) -> String {
        let place = &self.functions[place];
        module_name(place.name, place.unit, place.linkage == Linkage::Local && !place.kernel)
    }
}

/// Several texts may each have a local symbol of one name.
pub(super) fn module_name(name: Name, unit: usize, is_local: bool) -> String {
    if is_local && unit > 0 { format!("{}${unit}", symbol_name(name)) } else { symbol_name(name) }
}

/// A first byte of 1 only tells LLVM to take the rest as it is.
fn symbol_name(name: Name) -> String {
    let name = name.decoded();
    name.strip_prefix('\x01').map(str::to_owned).unwrap_or(name)
}
