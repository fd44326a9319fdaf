//! Linkage and symbol resolution: which definition a name means when several units have one.
//!
//! The rules are those of a static linker, and of LLVM's `llvm-link`: the strongest definition wins.

use super::Lowering;
use super::symbols::{Symbol, SymbolId};
use crate::collections::Lookup;
use crate::error::{Fallible, refuse};

/// A symbol's claim to its name, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Linkage {
    /// It is not seen from other units.
    Local,
    Declared,
    /// A copy of what another unit may define.
    AvailableExternally,
    /// The first such definition counts.
    LinkOnce,
    /// Likewise.
    Weak,
    /// The largest such definition counts.
    Common,
    Strong,
}

impl Lowering {
    /// Makes each shared name mean one thing in every unit.
    pub fn resolve_symbols(&mut self) -> Fallible<()> {
        for (loser, winner) in self.replacements()? {
            self.symbols[loser].replacement = Some(winner);
        }
        Ok(())
    }

    /// Each symbol whose name goes to one of another unit, and that one. Refuses a second strong definition.
    fn replacements(&self) -> Fallible<Vec<(SymbolId, SymbolId)>> {
        let is_shared = |&(id, symbol): &(SymbolId, &Symbol)| {
            symbol.linkage != Linkage::Local && !symbol.is_nameless && self.definition_of(id).is_some()
        };
        let mut winners = Lookup::default();
        for (id, symbol) in self.symbols.iter().filter(is_shared) {
            let winner = winners.get_or_insert_with(symbol.name.as_str(), || id);
            let best = &self.symbols[*winner];
            if best.unit != symbol.unit
                && best.linkage == Linkage::Strong
                && symbol.linkage == Linkage::Strong
            {
                return refuse(
                    symbol.loc,
                    format!("`@{}` is defined here and in an earlier module", symbol.shown()),
                );
            }
            if (symbol.linkage, symbol.common_size) > (best.linkage, best.common_size) {
                *winner = id;
            }
        }
        let replacement = |(id, symbol): (SymbolId, &Symbol)| {
            let winner = *winners.get(symbol.name.as_str())?;
            (self.symbols[winner].unit != symbol.unit).then_some((id, winner))
        };
        Ok(self.symbols.iter().filter(is_shared).filter_map(replacement).collect())
    }
}

/// Whether `name` belongs to an intrinsic, or to another of the compiler's own symbols.
pub(crate) fn is_reserved(name: &[u8]) -> bool {
    name.starts_with(b"llvm.") || name.starts_with(b"wavelift.")
}

/// What the module calls a symbol that the host can see. A first byte of 1 only tells LLVM not to mangle the rest.
pub(super) fn exported_name(name: &str) -> &str {
    name.strip_prefix('\x01').unwrap_or(name)
}

/// What the module calls a local symbol of `unit`. Several units may each have one of the same name.
pub(super) fn local_name(name: &str, unit: usize) -> String {
    let name = exported_name(name);
    if unit == 0 { name.to_owned() } else { format!("{name}${unit}") }
}
