//! Name mangling for PTX, whose identifiers allow fewer characters than those of LLVM IR.
//!
//! A name that PTX can spell is kept, since the host looks it up. In any other, each byte that cannot
//! stand where it does becomes `_$` and two hexadecimal digits. If that name is taken, `$` is added until
//! it is not. The names that the back end makes up start with `$`, so no other may.

use std::borrow::Cow;

use wavelift_ir::collections::{Lookup, OrderedMap};
use wavelift_ir::{FuncId, GlobalId, Module};
use wavelift_mir::ptx::Kernel;

use crate::text::append;

/// The words that `ptxas` does not take as names.
const RESERVED: [&str; 5] = ["_", "WARP_SZ", "function_name", "inlined_at", "A7"];

pub(super) struct Names<'a> {
    pub kernels: Vec<Cow<'a, str>>,
    globals: Vec<Cow<'a, str>>,
    /// The functions that are called, in the order of the module.
    pub callees: OrderedMap<FuncId, Callee<'a>>,
}

pub(super) struct Callee<'a> {
    pub name: Cow<'a, str>,
    /// Whether its body is not in the text.
    pub is_external: bool,
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Module, kernels: &'a [Kernel]) -> Self {
        let given = kernels
            .iter()
            .map(|kernel| &kernel.name)
            .chain(module.globals.values().map(|global| &global.name));
        // The builder lets two things have one name. The first keeps it.
        let mut taken = Lookup::default();
        let mut names: Vec<_> = given.map(Cow::from).collect();
        let mut to_mangle = Vec::new();
        for (index, name) in names.iter().enumerate() {
            if !is_spellable(name) || taken.insert(name.clone(), ()).is_some() {
                to_mangle.push(index);
            }
        }
        for index in to_mangle {
            let mut name = escaped(&names[index]);
            while taken.insert(name.clone().into(), ()).is_some() {
                name.push('$');
            }
            names[index] = name.into();
        }
        let globals = names.split_off(kernels.len());

        let mut called: Vec<FuncId> = kernels.iter().flat_map(|kernel| &kernel.callees).copied().collect();
        called.sort_unstable();
        called.dedup();
        let first_subroutine = kernels.partition_point(|kernel| !kernel.attributes.is_subroutine);
        let callee = |id: FuncId| {
            let func = &module.functions[id];
            let index = first_subroutine + func.attributes.subroutine_number as usize;
            match kernels.get(index).filter(|subroutine| subroutine.name == func.name) {
                Some(_) => Callee { name: names[index].clone(), is_external: false },
                None => Callee { name: escaped(&func.name).into(), is_external: true },
            }
        };
        let callees = called.into_iter().map(|id| (id, callee(id))).collect();
        Self { kernels: names, globals, callees }
    }

    pub fn function(&self, id: FuncId) -> &str {
        &self.callees[&id].name
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.globals[id.as_u32() as usize]
    }
}

/// Whether an identifier can have `byte` at `position`.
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
        if fits(position, byte) { text.push(byte.into()) } else { append!(text, "_${byte:02X}") }
    }
    if is_spellable(&text) { text } else { text + "_$" }
}
