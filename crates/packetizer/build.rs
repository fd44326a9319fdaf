//! Turns each machine's description into a constant table, so that the compiler builds none at start-up.

#![allow(dead_code, unused_imports)]

#[path = "src/dfa/mod.rs"]
mod dfa;
#[path = "src/machines/mod.rs"]
mod machines;

use std::fmt::Write;
use std::path::Path;

fn main() {
    let mut source = String::new();
    for description in machines::ALL {
        let name = description.name;
        let dfa::Table { classes, next } = dfa::generate(description)
            .unwrap_or_else(|fault| panic!("in the description of {name}: {fault}"));
        let constant = name.to_uppercase();
        writeln!(source, "/// The automaton of `{name}`.").unwrap();
        writeln!(source, "pub const {constant}: Dfa = Dfa::new(&{classes:?}, &{next:?});").unwrap();
    }
    let all: Vec<_> = machines::ALL.iter().map(|description| description.name.to_uppercase()).collect();
    writeln!(source, "/// The automaton of each of [`crate::machines::ALL`], in that order.").unwrap();
    writeln!(source, "pub const ALL: &[Dfa] = &[{}];", all.join(", ")).unwrap();

    let folder = std::env::var_os("OUT_DIR").expect("Cargo runs this script");
    std::fs::write(Path::new(&folder).join("tables.rs"), source).expect("the build folder is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
