//! The state of the parser, and the helpers that every part of the grammar uses.

use super::cursor::{Cursor, Name};
use super::index::{FunctionEntry, GlobalEntry, Outline, Pending, Symbol, Unit};
use super::locals::Locals;
use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::lower::types::too_deep;
use crate::{Loc, Source, limits, source};

pub(super) struct Reader<'a> {
    /// Takes each construct once it is decoded, and holds the module.
    pub lower: Lowering,
    /// The position in the current unit.
    pub text: Cursor<'a>,
    /// The outline of the current unit. It is moved out of `units` for that time.
    pub outline: Outline<'a>,
    /// The index of the current unit.
    pub unit: usize,
    pub units: Vec<Unit<'a>>,
    /// The functions of all units.
    pub functions: Vec<FunctionEntry<'a>>,
    /// The globals of all units.
    pub globals: Vec<GlobalEntry>,
    pub alias_count: usize,
    /// The length of the names of the functions and globals so far.
    pub name_bytes: usize,
    /// The names in the current function.
    pub locals: Locals<'a>,
    pub worklist: Vec<Pending>,
    /// The indices of the functions whose addresses have been taken.
    pub address_taken: Vec<usize>,
    /// How many types and constants enclose the position.
    pub depth: u32,
    /// The greatest `depth` so far in the named type that is being read.
    pub deepest: u32,
}

impl<'a> Reader<'a> {
    /// A reader at the start of the first source.
    pub fn new(sources: &[Source<'a>]) -> Fallible<Self> {
        let mut units = Vec::with_capacity(sources.len());
        for (source, start) in sources.iter().zip(source::starts(sources)) {
            check_is_text(source.text, start)?;
            units.push(Unit { text: Cursor::new(source.text, start), outline: Outline::default() });
        }
        Ok(Self {
            lower: Lowering::new(units.len()),
            text: units.first().map_or(Cursor::new(&[], 0), |unit| unit.text),
            outline: Outline::default(),
            unit: 0,
            units,
            functions: Vec::new(),
            globals: Vec::new(),
            alias_count: 0,
            name_bytes: 0,
            locals: Locals::default(),
            worklist: Vec::new(),
            address_taken: Vec::new(),
            depth: 0,
            deepest: 0,
        })
    }

    /// Makes `unit` the current unit.
    pub fn enter_unit(&mut self, unit: usize) {
        if unit != self.unit {
            self.units[self.unit].outline = std::mem::take(&mut self.outline);
            self.outline = std::mem::take(&mut self.units[unit].outline);
            self.text = self.units[unit].text;
            self.unit = unit;
            self.lower.enter_unit(unit);
        }
    }

    /// Parses something at `offset` in the current unit, and comes back.
    pub fn at_offset<T>(
        &mut self,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let here = self.text;
        self.text.seek(offset);
        let parsed = parse(self);
        self.text = here;
        parsed
    }

    /// Parses something at `offset` in any unit, and comes back.
    pub fn in_unit<T>(
        &mut self,
        unit: usize,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let old_unit = self.unit;
        let old_text = self.text;
        self.enter_unit(unit);
        self.text.seek(offset);
        let parsed = parse(self);
        self.enter_unit(old_unit);
        self.text = old_text;
        parsed
    }

    /// Parses something one level deeper. Every recursion goes through this, so no input can overflow the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.check_depth(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Records that nesting has reached `depth`, and refuses that if it is too deep.
    pub fn check_depth(&mut self, depth: u32) -> Fallible<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::NESTING { too_deep(self.text.loc()) } else { Ok(()) }
    }

    /// Counts the instruction, block or compound constant that comes next.
    pub fn count_against_limit(&mut self) -> Fallible<()> {
        self.lower.count_against_limit(self.text.loc())
    }

    /// Parses items with commas between them, and then `close`.
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        if self.text.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.text.eat(b',') {
                return self.text.expect(close);
            }
        }
    }

    /// What `@name` means, behind any aliases. It means nothing if those form a cycle.
    pub fn symbol(&self, mut name: Name<'a>) -> Option<Symbol<'a>> {
        for _ in 0..=limits::NESTING {
            match *self.outline.symbols.get(&name)? {
                Symbol::Alias(target) => name = target,
                symbol => return Some(symbol),
            }
        }
        None
    }
}

/// Refuses a file of another kind, or too much text. `start` is the length of the texts before it.
fn check_is_text(text: &[u8], start: usize) -> Fallible<()> {
    let problem = match text {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            "this is LLVM bitcode; turn it into text with `llvm-dis`, or pass `-S -emit-llvm` to clang"
        }
        [0x7f, b'E', b'L', b'F', ..] => "this is an ELF object, not LLVM IR text",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this text is UTF-16; save it as UTF-8",
        _ if start + text.len() > limits::TEXT_BYTES => {
            &format!("the text is longer than the limit of {} MiB", limits::TEXT_BYTES >> 20)
        }
        _ => return Ok(()),
    };
    refuse(if start == 0 { Loc::NONE } else { Loc::at(start) }, problem)
}
