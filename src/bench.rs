//! Stops a compilation just before one pass, so that a benchmark can time that pass alone.
//!
//! This serves `benches/compile`, and promises no stable interface. It panics if the program does not compile.

use wavelift_ir::Function;

use crate::backend::Backend;
use crate::pass_manager::Compilation;
use crate::target::Machine;
use crate::{FileType, Options, pipeline};

/// A module that has been read, for one target.
pub struct Program {
    program: pipeline::Program,
    options: Options,
}

/// One run of a pass, ready to go. It must be called once, and keeps its results until it is dropped.
pub type Prepared<'a> = Box<dyn FnMut() + 'a>;

impl Program {
    /// Reads `text`.
    pub fn new(text: &[u8], options: Options) -> Result<Self, wavelift_ir::Error> {
        let program = pipeline::prepare(wavelift_ir::read(text)?, &options)?;
        Ok(Self { program, options })
    }

    /// The names of the target's passes, in order, and then `link`. A pass that runs twice counts the first time.
    pub fn passes(&self) -> Vec<&'static str> {
        match self.program.target.0 {
            Machine::Amdgcn(backend) => names(backend),
            Machine::R600(backend) => names(backend),
            Machine::Ptx(backend) => names(backend),
        }
    }

    /// Runs all that comes before `pass` over each kernel.
    pub fn prepare(&self, pass: &str) -> Prepared<'_> {
        match self.program.target.0 {
            Machine::Amdgcn(backend) => self.prepare_for(backend, pass),
            Machine::R600(backend) => self.prepare_for(backend, pass),
            Machine::Ptx(backend) => self.prepare_for(backend, pass),
        }
    }

    fn prepare_for<B: Backend>(&self, backend: B, pass: &str) -> Prepared<'_> {
        if pass == "link" {
            return self.prepare_link(backend);
        }
        let position = B::position(pass);
        let kernels = self.program.kernels.iter();
        let mut compilations: Vec<_> =
            kernels.map(|kernel| self.run_until(backend, kernel, position)).collect();
        Box::new(move || {
            for compilation in &mut compilations {
                (B::PASSES[position].run)(compilation).expect("the pass succeeds");
            }
        })
    }

    fn prepare_link<B: Backend>(&self, backend: B) -> Prepared<'_> {
        let generate = |kernel| {
            let mut compilation = self.run_until(backend, kernel, B::position(B::FIRST_BACK_END_PASS));
            B::generate(&mut compilation).expect("the kernel compiles")
        };
        let mut codes: Vec<_> = self.program.kernels.iter().map(generate).collect();
        Box::new(move || {
            let linked =
                backend.link(&self.program.module, std::mem::take(&mut codes), FileType::Object, None);
            std::hint::black_box(linked.expect("the kernels link"));
        })
    }

    fn run_until<B: Backend>(&self, backend: B, kernel: &Function, position: usize) -> Compilation<'_, B> {
        let mut compilation = Compilation::new(&self.program.module, &self.options, backend, kernel.clone());
        compilation.run(0..position).expect("the kernel compiles");
        compilation
    }
}

fn names<B: Backend>(_: B) -> Vec<&'static str> {
    let mut names = Vec::new();
    for pass in B::PASSES {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names.push("link");
    names
}
