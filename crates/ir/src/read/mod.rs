//! The reader of LLVM IR text.
//!
//! It goes over the text twice. The [outline] finds where each function, global, type, attribute
//! group and metadata node starts, and skips their contents at the speed of a search. Then the
//! globals, the kernels and the functions that they reach are parsed, and whatever else those ask for.
//!
//! The IR is smaller than LLVM's, so some things change on the way in: `getelementptr` becomes byte
//! arithmetic, constant expressions become instructions, and hints vanish.

mod body;
mod buffer;
mod call;
mod constant;
mod cursor;
mod global;
mod header;
mod instruction;
mod literal;
mod masks;
mod memory;
mod nvvm;
mod outline;
mod types;

use body::Body;
pub(crate) use cursor::is_word_byte;
use cursor::{Cursor, Parsed, refuse};
pub(crate) use literal::narrow;
use outline::Outline;

use crate::{Error, FuncId, Loc, Module, limits, verify};

/// Reads and verifies a module.
///
/// Only the kernels and the functions that they reach get a body. If there is no kernel, all do.
pub fn read(text: impl AsRef<[u8]>) -> Result<Module, Error> {
    let module = parse(text.as_ref()).map_err(|error| *error)?;
    verify(&module)?;
    Ok(module)
}

fn parse(text: &[u8]) -> Parsed<Module> {
    check_is_text(text)?;
    let mut reader = Reader {
        text: Cursor::new(text),
        module: Module::default(),
        outline: Outline::default(),
        body: Body::default(),
        wanted: Vec::new(),
        depth: 0,
    };
    reader.read_outline()?;
    reader.read_annotations()?;
    reader.read_globals()?;

    let has_kernel = reader.outline.functions.values().any(|place| place.kernel);
    for id in reader.outline.functions.keys().rev() {
        if reader.outline.functions[id].kernel || !has_kernel {
            reader.want(id);
        }
    }
    while let Some(id) = reader.wanted.pop() {
        reader.module.functions[id] = reader.function(id)?;
    }
    Ok(reader.module)
}

fn check_is_text(text: &[u8]) -> Parsed<()> {
    let problem = match text {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            "this is LLVM bitcode; turn it into text with `llvm-dis`, or pass `-S -emit-llvm` to clang"
        }
        [0x7f, b'E', b'L', b'F', ..] => "this is an ELF object, not LLVM IR text",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this text is UTF-16; save it as UTF-8",
        _ if text.len() > limits::TEXT_BYTES => {
            &format!("the text is longer than the limit of {} MiB", limits::TEXT_BYTES >> 20)
        }
        _ => return Ok(()),
    };
    refuse(Loc::NONE, problem)
}

struct Reader<'a> {
    text: Cursor<'a>,
    module: Module,
    outline: Outline<'a>,
    /// The function being read.
    body: Body<'a>,
    /// Functions that are reached but not read yet.
    wanted: Vec<FuncId>,
    /// How many types and constants are open.
    depth: u32,
}

impl Reader<'_> {
    fn want(&mut self, id: FuncId) {
        if !std::mem::replace(&mut self.outline.functions[id].reached, true) {
            self.wanted.push(id);
        }
    }

    /// Every recursion of the parser goes through this.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            return too_deep(self.text.loc());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses something at `offset`, and comes back.
    fn elsewhere<T>(&mut self, offset: usize, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let here = self.text;
        self.text.seek(offset);
        let parsed = parse(self);
        self.text = here;
        parsed
    }

    /// Items with commas between them, and then `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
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
}

fn too_deep<T>(loc: Loc) -> Parsed<T> {
    refuse(loc, format!("types or constants nest deeper than the limit of {} levels", limits::NESTING))
}
