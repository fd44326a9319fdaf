//! Linkage and symbol resolution: which definition a name means when several units have one.
//!
//! The rules are those of a static linker, and of LLVM's `llvm-link`: the strongest definition wins.

use crate::Loc;
use crate::collections::Lookup;
use crate::error::{Fallible, refuse, shown};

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

/// One unit's definition or declaration of a name. `S` is how the reader finds it again.
pub(crate) struct Candidate<S> {
    pub unit: usize,
    pub linkage: Linkage,
    /// Its size if its linkage is [`Linkage::Common`], and otherwise 0.
    pub size: u64,
    pub symbol: S,
}

/// The strongest candidate for each name.
pub(crate) struct Resolution<S>(Lookup<String, Candidate<S>>);

impl<S: Copy> Resolution<S> {
    pub fn new() -> Self {
        Self(Lookup::default())
    }

    /// Adds a candidate, and refuses a second strong definition.
    pub fn add(&mut self, loc: Loc, name: String, candidate: Candidate<S>) -> Fallible<()> {
        let Some(best) = self.0.get_mut(&name) else {
            self.0.insert(name, candidate);
            return Ok(());
        };
        if best.unit != candidate.unit
            && best.linkage == Linkage::Strong
            && candidate.linkage == Linkage::Strong
        {
            let name = shown(name.as_bytes());
            return refuse(loc, format!("`@{name}` is defined here and in an earlier module"));
        }
        if (candidate.linkage, candidate.size) > (best.linkage, best.size) {
            *best = candidate;
        }
        Ok(())
    }

    /// The symbol of another unit that takes the place of what `unit` calls `name`, if there is one.
    pub fn replacement(&self, name: &str, unit: usize) -> Option<S> {
        let best = self.0.get(name)?;
        if best.unit == unit { None } else { Some(best.symbol) }
    }
}

/// Whether `name` belongs to an intrinsic, or to another of the compiler's own symbols.
pub(crate) fn is_reserved(name: &[u8]) -> bool {
    name.starts_with(b"llvm.") || name.starts_with(b"wavelift.")
}

/// What the module calls a symbol that the host can see. A first byte of 1 only tells LLVM not to mangle the rest.
pub(crate) fn exported_name(name: String) -> String {
    match name.strip_prefix('\x01') {
        Some(rest) => rest.to_owned(),
        None => name,
    }
}

/// What the module calls a local symbol of `unit`. Several units may each have one of the same name.
pub(crate) fn local_name(name: String, unit: usize) -> String {
    let name = exported_name(name);
    if unit == 0 { name } else { format!("{name}${unit}") }
}
