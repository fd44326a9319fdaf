//! Reads and links the sources of a module, each of which is text or bitcode.
//!
//! A reader first makes an *outline* of its source, and enters the functions and globals that it finds into one table
//! of [symbols](crate::lower::symbols). Each shared name then comes to mean its strongest definition. Reading starts
//! from the *roots* and follows a worklist, so what nothing reaches never enters the module, and a large library costs
//! no more than its outline. `llvm-link --only-needed` does the same.

use crate::bitcode::BitcodeUnit;
use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::lower::linkage::Linkage;
use crate::lower::reach::{Pending, Roots};
use crate::lower::symbols::{SymbolId, SymbolKind};
use crate::lower::target::FLUSH_FLAG;
use crate::read::TextUnit;
use crate::{Dialect, Error, Function, GlobalId, Loc, Module, Source, Type, limits, source, verify};

/// The reader of one source, once it has made its outline. It is only asked about its own symbols.
pub(crate) trait Unit {
    /// The string of its `target datalayout`.
    fn data_layout(&self) -> Option<(Loc, &[u8])>;
    /// The number in the module flag with this key.
    fn module_flag(&mut self, lower: &mut Lowering, key: &[u8]) -> Fallible<Option<u64>>;
    /// Each global that has an `!absolute_symbol`, and the range in that.
    fn absolute_symbols(&mut self, lower: &mut Lowering) -> Fallible<Vec<(SymbolId, Vec<u128>)>>;
    /// The type of what a global holds.
    fn global_type(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Type>;
    /// Gives the global `id` its size and its contents.
    fn global(&mut self, lower: &mut Lowering, symbol: SymbolId, id: GlobalId) -> Fallible<()>;
    /// A function, with its body if it has one.
    fn function(&mut self, lower: &mut Lowering, symbol: SymbolId) -> Fallible<Function>;
}

/// How [`link_with`] links.
#[derive(Clone, Copy, Debug)]
pub struct LinkOptions {
    /// How many of the sources are parts of the program, and keep all their globals. The rest are libraries.
    pub program_sources: usize,
    /// Whether the functions are verified on the threads of the current `rayon` pool.
    pub parallel: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { program_sources: 1, parallel: false }
    }
}

/// Reads and verifies a module of text or bitcode.
///
/// Only the kernels and the functions that they reach get a body. If there is no kernel, all do.
pub fn read(text: impl AsRef<[u8]>) -> Result<Module, Error> {
    read_and_verify(&[Source { name: "", text: text.as_ref() }], Roots::KernelsOrAll, LinkOptions::default())
}

/// Reads several sources into one verified module: the globals of the first, the kernels of all, and whatever
/// those reach.
pub fn link(sources: &[Source]) -> Result<Module, Error> {
    link_with(sources, LinkOptions::default())
}

/// The same, with options.
pub fn link_with(sources: &[Source], options: LinkOptions) -> Result<Module, Error> {
    read_and_verify(sources, Roots::Kernels, options)
}

fn read_and_verify(sources: &[Source], roots: Roots, options: LinkOptions) -> Result<Module, Error> {
    let module = read_reached(sources, roots, options.program_sources).map_err(|error| error.of_input())?;
    let verify = if options.parallel { verify::verify_in_parallel } else { verify };
    verify(&module).map_err(Error::of_input)?;
    Ok(module)
}

fn read_reached(sources: &[Source], roots: Roots, program_sources: usize) -> Fallible<Module> {
    let mut lower = Lowering::new(sources.len());
    let mut units = outlines(&mut lower, sources)?;
    if lower.module.dialect == Dialect::Nvptx {
        lower.enter_unit(0);
        lower.module.reflect_ftz = units[0].module_flag(&mut lower, FLUSH_FLAG)?.unwrap_or(0);
    }
    if units.len() > 1 {
        measure_common_globals(&mut lower, &mut units)?;
        lower.resolve_symbols()?;
    }
    for (index, unit) in units.iter_mut().enumerate() {
        lower.enter_unit(index);
        for (symbol, range) in unit.absolute_symbols(&mut lower)? {
            let SymbolKind::Global { space } = lower.symbols[symbol].kind else { continue };
            let ty = unit.global_type(&mut lower, symbol)?;
            lower.fix_lds_address(symbol, space, ty, &range)?;
        }
    }
    lower.request_roots(roots, program_sources)?;
    while let Some((symbol, pending)) = lower.next_pending() {
        let unit = &mut units[lower.enter_unit_of(symbol)];
        match pending {
            Pending::Global(id) => unit.global(&mut lower, symbol, id)?,
            Pending::Function(id) => lower.module.functions[id] = unit.function(&mut lower, symbol)?,
        }
    }
    lower.finish_indirect_calls()?;
    Ok(lower.module)
}

/// Makes the first pass over each source.
fn outlines<'a>(lower: &mut Lowering, sources: &[Source<'a>]) -> Fallible<Vec<Box<dyn Unit + 'a>>> {
    let mut units: Vec<Box<dyn Unit>> = Vec::with_capacity(sources.len());
    for (source, start) in sources.iter().zip(source::starts(sources)) {
        check_source(source.text, start)?;
        lower.enter_unit(units.len());
        if source.is_bitcode() {
            units.push(Box::new(BitcodeUnit::new(lower, source.text, start)?));
        } else {
            units.push(Box::new(TextUnit::new(lower, source.text, start)?));
        }
    }
    for (index, unit) in units.iter().enumerate() {
        if let Some((loc, description)) = unit.data_layout() {
            lower.enter_unit(index);
            lower.set_data_layout(loc, description)?;
        }
    }
    Ok(units)
}

/// Refuses a file of another kind, or too much input. `start` is the length of the sources before it.
fn check_source(text: &[u8], start: usize) -> Fallible<()> {
    let problem = match text {
        [0x7f, b'E', b'L', b'F', ..] => "this is an ELF object, not LLVM IR text or bitcode",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this text is UTF-16; save it as UTF-8",
        _ if start + text.len() > limits::TEXT_BYTES => {
            &format!("the text is longer than the limit of {} MiB", limits::TEXT_BYTES >> 20)
        }
        _ => return Ok(()),
    };
    refuse(if start == 0 { Loc::NONE } else { Loc::at(start) }, problem)
}

/// Finds the size of each global whose linkage is `common`, since the largest of one name wins.
fn measure_common_globals(lower: &mut Lowering, units: &mut [Box<dyn Unit + '_>]) -> Fallible<()> {
    for id in lower.symbols.keys() {
        let symbol = &lower.symbols[id];
        if symbol.linkage == Linkage::Common && matches!(symbol.kind, SymbolKind::Global { .. }) {
            let unit = &mut units[lower.enter_unit_of(id)];
            let ty = unit.global_type(lower, id)?;
            lower.symbols[id].common_size = lower.module.size_of(ty);
        }
    }
    Ok(())
}
