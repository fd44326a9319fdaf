//! Prints an automaton as a table or as a graph, for `wavelift dfa`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::{Dfa, REJECT};

/// The table: a row for each state, a column for each class, and a dot where it does not fit.
impl fmt::Display for Dfa<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "state  {}", self.classes.join("  "))?;
        for (state, row) in self.next.chunks(self.classes.len()).enumerate() {
            write!(out, "{state:5}")?;
            for (name, &next) in self.classes.iter().zip(row) {
                let cell = if next == REJECT { ".".into() } else { next.to_string() };
                write!(out, " {cell:>0$}", name.len() + 1)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Dfa<'_> {
    /// A drawing in Graphviz's language. Classes that lead the same way share an arrow.
    pub fn graphviz(self) -> String {
        let mut text = String::from("digraph bundles {\n  rankdir=LR\n  node [shape=circle]\n");
        for (state, row) in self.next.chunks(self.classes.len()).enumerate() {
            let mut arrows = BTreeMap::<u16, Vec<&str>>::new();
            for (name, &next) in self.classes.iter().zip(row).filter(|&(_, &next)| next != REJECT) {
                arrows.entry(next).or_default().push(name);
            }
            for (next, names) in arrows {
                let label = names.join("\n");
                writeln!(text, "  {state} -> {next} [label={label:?}]").expect("a string takes any text");
            }
        }
        text + "}\n"
    }
}
