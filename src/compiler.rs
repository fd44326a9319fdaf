//! The entry points of the library. Each reads or verifies its input, and hands the module to [`pipeline::run`].

use std::panic::{AssertUnwindSafe, catch_unwind};

use wavelift_ir::{self as ir, Lines, LinkOptions, Loc, Module, Source};
use wavelift_mir::text as machine_text;

use crate::pass_manager::Timer;
use crate::pipeline::{self, Job};
use crate::{Error, FileType, Options, Output, backend, explain};

/// What a text without a name is called in line tables.
const UNNAMED: &str = "<input>";

/// Options, and libraries to link against. One compiler can serve any number of threads at once.
///
/// ```
/// use wavelift::{Compiler, Options, Target};
///
/// let mut compiler = Compiler::new(Options::new(Target::parse("sm_90", "")?));
/// compiler.link("numbers.ll", "define i32 @answer() { ret i32 42 }");
/// let output = compiler.compile(
///     "kernel.ll",
///     "declare i32 @answer()
///      define ptx_kernel void @ask(ptr addrspace(1) %out) {
///          %answer = call i32 @answer()
///          store i32 %answer, ptr addrspace(1) %out
///          ret void
///      }",
/// )?;
/// assert!(String::from_utf8(output.bytes)?.contains("42"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compiler {
    options: Options,
    libraries: Vec<(String, Vec<u8>)>,
}

impl Compiler {
    /// A compiler without libraries.
    pub fn new(options: Options) -> Self {
        Self { options, libraries: Vec::new() }
    }

    /// Its options, to change.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Adds a module of LLVM bitcode or IR text to all that is compiled from now on. Only its kernels, and what is
    /// used of the rest, are read in full. `name` is what errors and line tables call it.
    pub fn link(&mut self, name: &str, text: impl Into<Vec<u8>>) {
        self.libraries.push((name.to_owned(), text.into()));
    }

    /// Compiles the kernels in LLVM bitcode or IR text, or in machine IR text that [`Options::stop_after`] gave.
    /// `name` is what line tables call it.
    pub fn compile(&self, name: &str, text: impl AsRef<[u8]>) -> Result<Output, Error> {
        let sources = self.sources(name, text.as_ref());
        catching_panics(&sources, || compile_sources(&sources, &self.options))
    }

    /// Compiles several modules into one output, as a linker does. Each is a name and its contents. Unlike a
    /// library, each keeps the variables that no kernel uses, since the host may.
    pub fn compile_together(&self, modules: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<Output, Error> {
        let own = modules.iter().map(|(name, text)| Source { name: name.as_ref(), text: text.as_ref() });
        let sources: Vec<_> = own.chain(self.libraries()).collect();
        catching_panics(&sources, || compile_ir(&sources, modules.len(), &self.options))
    }

    /// Compiles LLVM bitcode or IR text, and gives a self-contained HTML page that shows how.
    pub fn explain(&self, name: &str, text: impl AsRef<[u8]>) -> Result<String, Error> {
        let sources = self.sources(name, text.as_ref());
        let options =
            Options { record: true, remarks: true, file_type: FileType::Object, ..self.options.clone() };
        catching_panics(&sources, || {
            let output = pipeline::run(ir::link(&sources)?, Job::new(&options, Timer::new(&options), None))?;
            Ok(explain::page(&output, &sources, &options.path_prefixes))
        })
    }

    /// The text to compile, and then the libraries.
    fn sources<'a>(&'a self, name: &'a str, text: &'a [u8]) -> Vec<Source<'a>> {
        std::iter::once(Source { name, text }).chain(self.libraries()).collect()
    }

    fn libraries(&self) -> impl Iterator<Item = Source<'_>> {
        self.libraries.iter().map(|(name, text)| Source { name, text })
    }
}

/// Compiles the kernels in one text, as [`Compiler::compile`] does.
pub fn compile(text: impl AsRef<[u8]>, options: &Options) -> Result<Output, Error> {
    let sources = [Source { name: UNNAMED, text: text.as_ref() }];
    catching_panics(&sources, || compile_sources(&sources, options))
}

/// Verifies a module from [`ir::Builder`](crate::ir::Builder), and compiles its kernels.
pub fn compile_module(module: Module, options: &Options) -> Result<Output, Error> {
    catching_panics(&[], || {
        let mut timer = Timer::new(options);
        ir::verify(&module).map_err(ir::Error::of_input)?;
        timer.lap("verify");
        pipeline::run(module, Job::new(options, timer, None))
    })
}

fn compile_sources(sources: &[Source], options: &Options) -> Result<Output, ir::Error> {
    if !machine_text::is_machine_ir(sources[0].text) {
        return compile_ir(sources, 1, options);
    }
    let timer = Timer::new(options);
    let module = machine_text::read(sources[0].text).map_err(ir::Error::of_input)?;
    backend::amdgcn::resume(module, options, timer, lines(sources, options))
}

/// The sources after the first `program_sources` are libraries.
fn compile_ir(sources: &[Source], program_sources: usize, options: &Options) -> Result<Output, ir::Error> {
    let mut timer = Timer::new(options);
    let module = ir::link_with(sources, LinkOptions { program_sources, parallel: options.parallel })?;
    timer.lap("read");
    pipeline::run(module, Job::new(options, timer, lines(sources, options)))
}

/// The source lines for debug info, if the options ask for that.
fn lines<'a>(sources: &'a [Source<'a>], options: &'a Options) -> Option<Lines<'a>> {
    if options.debug_info { Some(Lines::new(sources, &options.path_prefixes)) } else { None }
}

/// Runs `work`, and turns a panic into an error: a bug here must not end the caller's program. Unwinding is safe,
/// because `work` changes nothing that outlives it.
fn catching_panics<T>(sources: &[Source], work: impl FnOnce() -> Result<T, ir::Error>) -> Result<T, Error> {
    let result = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(_) => Err(ir::Error::internal(Loc::NONE, "a bug in wavelift stopped the compilation")),
    };
    result.map_err(|error| Error::new(error, sources))
}
