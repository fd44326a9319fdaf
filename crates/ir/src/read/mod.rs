//! The reader of LLVM IR text.
//!
//! It goes over the text twice. The [outline] finds where each function, global, type, attribute
//! group and metadata node starts, and skips their contents at the speed of a search. Then the
//! globals, the kernels and the functions that they reach are parsed, and whatever else those ask for.
//! Several texts are [linked](mod@link) between the two passes, and kernels can be read [ahead] on other threads.
//!
//! The IR is smaller than LLVM's, so some things change on the way in: `getelementptr` becomes byte
//! arithmetic, constant expressions become instructions, [wide] integers become arithmetic on their limbs, and
//! hints vanish.

mod ahead;
mod attachments;
mod attributes;
mod body;
mod buffer;
mod call;
mod constant;
mod cursor;
mod denormals;
mod global;
mod header;
mod instruction;
mod lines;
mod link;
mod literal;
mod masks;
mod memory;
mod names;
mod nvvm;
mod outline;
mod skip;
mod target;
mod types;
mod wide;

use body::Body;
pub(crate) use cursor::is_word_byte;
use cursor::{Cursor, Parsed, refuse};
pub use lines::{Line, Lines};
use link::Unit;
pub(crate) use literal::narrow;
use outline::{FunctionPlace, GlobalPlace, Outline, Wanted};

use crate::collections::Lookup;
use crate::{Error, FuncId, Loc, Module, Source, limits, source, verify};

/// Reads and verifies a module.
///
/// Only the kernels and the functions that they reach get a body. If there is no kernel, all do.
pub fn read(text: impl AsRef<[u8]>) -> Result<Module, Error> {
    verified(parse(&[Source { name: "", text: text.as_ref() }], Reading::KernelsOrAll))
}

/// Reads several texts into one verified module: the globals of the first, the kernels of all, and whatever
/// those reach.
pub fn link(sources: &[Source]) -> Result<Module, Error> {
    verified(parse(sources, Reading::Kernels))
}

/// The same, on the threads of the current `rayon` pool.
pub fn link_in_parallel(sources: &[Source]) -> Result<Module, Error> {
    // The words of a refusal can depend on what was read before, so they come from a reading in order.
    let module = parse(sources, Reading::KernelsInParallel).or_else(|_| parse(sources, Reading::Kernels));
    let module = module.map_err(|error| error.of_input())?;
    verify::verify_in_parallel(&module).map_err(Error::of_input)?;
    Ok(module)
}

fn verified(module: Parsed<Module>) -> Result<Module, Error> {
    let module = module.map_err(|error| error.of_input())?;
    verify(&module).map_err(Error::of_input)?;
    Ok(module)
}

/// Which functions are read, and how.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Kernels,
    KernelsInParallel,
    /// All functions of a text that has no kernel.
    KernelsOrAll,
}

fn parse(sources: &[Source], reading: Reading) -> Parsed<Module> {
    let mut reader = Reader::outlined(sources)?;
    reader.resolve()?;
    reader.fix_lds_addresses()?;
    reader.want_roots(reading)?;
    let mut ahead =
        if reading == Reading::KernelsInParallel { reader.read_ahead() } else { Lookup::default() };
    while let Some(wanted) = reader.wanted.pop() {
        match wanted {
            Wanted::Contents { id, ty, unit, offset } => {
                reader.enter(unit);
                reader.text.seek(offset);
                reader.global_contents(id, ty)?;
            }
            Wanted::Body(id, place) => {
                let early = ahead.remove(&place).and_then(|early| reader.accept(*early));
                reader.module.functions[id] = early.map_or_else(|| reader.function(place), Ok)?;
            }
        }
    }
    Ok(reader.module)
}

/// `start` is the length of the texts before it.
fn check_is_text(text: &[u8], start: usize) -> Parsed<()> {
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

#[derive(Clone)]
struct Reader<'a> {
    /// The text in hand, its outline, and its index in `units`.
    text: Cursor<'a>,
    outline: Outline<'a>,
    unit: usize,
    /// All texts. The outline of the one in hand has been taken out.
    units: Vec<Unit<'a>>,
    functions: Vec<FunctionPlace<'a>>,
    globals: Vec<GlobalPlace>,
    alias_count: usize,
    /// The end of the last variable that has a fixed address in LDS.
    fixed_lds_bytes: u32,
    /// The functions that divide wide integers, by their number of limbs.
    dividers: Lookup<usize, FuncId>,
    module: Module,
    /// The function being read.
    body: Body<'a>,
    /// What is reached but not read yet.
    wanted: Vec<Wanted>,
    /// The size of the globals so far.
    data_bytes: u64,
    /// The size of those that have contents.
    stored_bytes: u64,
    /// The length of the names of the functions and globals so far.
    name_bytes: usize,
    /// The size of the bodies before the one being read.
    instructions: usize,
    /// How many types and constants are open.
    depth: u32,
    /// The most that have been open at once in the named type being read.
    deepest: u32,
}

impl<'a> Reader<'a> {
    /// A reader that has made its first pass over each source.
    fn outlined(sources: &[Source<'a>]) -> Parsed<Self> {
        let mut units = Vec::with_capacity(sources.len());
        for (source, start) in sources.iter().zip(source::starts(sources)) {
            check_is_text(source.text, start)?;
            units.push(Unit { text: Cursor::new(source.text, start), outline: Outline::default() });
        }
        let mut reader = Reader {
            text: units.first().map_or(Cursor::new(&[], 0), |unit| unit.text),
            outline: Outline::default(),
            unit: 0,
            units,
            functions: Vec::new(),
            globals: Vec::new(),
            alias_count: 0,
            fixed_lds_bytes: 0,
            dividers: Lookup::default(),
            module: Module::default(),
            body: Body::default(),
            wanted: Vec::new(),
            data_bytes: 0,
            stored_bytes: 0,
            name_bytes: 0,
            instructions: 0,
            depth: 0,
            deepest: 0,
        };
        for unit in 0..sources.len() {
            reader.enter(unit);
            reader.read_outline()?;
            reader.read_annotations()?;
            reader.read_printf_formats()?;
        }
        for unit in 0..sources.len() {
            reader.enter(unit);
            reader.read_data_layout()?;
        }
        Ok(reader)
    }

    /// Every recursion of the parser goes through this.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn reach(&mut self, depth: u32) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::NESTING { too_deep(self.text.loc()) } else { Ok(()) }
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
