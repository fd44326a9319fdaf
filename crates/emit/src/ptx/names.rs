//! The names of kernels and variables.
//!
//! A name that PTX can spell is kept, since the host looks it up. In any other, each byte that cannot
//! stand where it does becomes `_$` and two hexadecimal digits. If that name is taken, `$` is added until
//! it is not. The names that the back end makes up start with `$`, so no other may.

use std::borrow::Cow;
use std::fmt::Write;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{GlobalId, Module};
use wavelift_mir::ptx::Kernel;

/// The words that `ptxas` does not take as names.
const RESERVED: [&str; 5] = ["_", "WARP_SZ", "function_name", "inlined_at", "A7"];

pub(super) struct Names<'a> {
    pub kernels: Vec<Cow<'a, str>>,
    globals: Vec<Cow<'a, str>>,
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Module, kernels: &'a [Kernel]) -> Self {
        let given = kernels
            .iter()
            .map(|kernel| &kernel.name)
            .chain(module.globals.values().map(|global| &global.name));
        // The builder lets two things have one name. The first keeps it.
        let mut taken = Lookup::default();
        let mut keep = |name: &'a String| is_spellable(name) && taken.insert(Cow::from(name), ()).is_none();
        let kept: Vec<_> = given.map(|name| (name, keep(name))).collect();
        let mut names = kept.into_iter().map(|(name, is_kept)| {
            if is_kept {
                return Cow::from(name);
            }
            let mut name = escaped(name);
            while taken.insert(name.clone().into(), ()).is_some() {
                name.push('$');
            }
            name.into()
        });
        Self { kernels: names.by_ref().take(kernels.len()).collect(), globals: names.collect() }
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.globals[id.as_u32() as usize]
    }
}

fn fits(position: usize, byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || position > 0 && (byte.is_ascii_digit() || byte == b'$')
}

fn is_spellable(name: &str) -> bool {
    let is_word = name.bytes().enumerate().all(|(position, byte)| fits(position, byte));
    is_word && !name.is_empty() && !RESERVED.contains(&name)
}

fn escaped(name: &str) -> String {
    let mut text = String::new();
    for (position, byte) in name.bytes().enumerate() {
        if fits(position, byte) { text.push(byte.into()) } else { _ = write!(text, "_${byte:02X}") }
    }
    if is_spellable(&text) { text } else { text + "_$" }
}
