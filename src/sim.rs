//! Runs kernels without a GPU: code objects on a strict simulator, and PTX and IR on interpreters.
//!
//! ```
//! use wavelift::sim::{Arg, Launch, Program};
//!
//! let text = "define amdgpu_kernel void @answer(ptr addrspace(1) %out) {
//!                 store i32 42, ptr addrspace(1) %out
//!                 ret void
//!             }";
//! let output = wavelift::compile(text, &wavelift::Options::new(wavelift::Target::parse("gfx950", "")?))?;
//! let mut launch = Launch::new("answer", &[1], &[1], vec![Arg::Buffer(vec![0; 4])])?;
//! Program::load(&output.bytes)?.run(&mut launch, &mut Default::default())?;
//! assert_eq!(launch.buffer(0), Some(&42u32.to_le_bytes()[..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use wavelift_ir::{Module, Source};
use wavelift_sim::amdgcn::{self, CodeObject};
pub use wavelift_sim::launch::Element;
pub use wavelift_sim::{Arg, Error, Fault, Launch, Printed, Rule, Site, SourceLine, Texture};
use wavelift_sim::{DEFAULT_STEP_LIMIT, interp, ptx, r600};

/// How to run.
#[non_exhaustive]
pub struct Options<'a> {
    /// How many instructions one launch may execute.
    pub step_limit: u64,
    /// Whether machine code may store bits that nothing wrote, such as padding, to global memory.
    pub allow_unwritten_stores: bool,
    /// Which of R600's disputed rules apply.
    pub strictness: Strictness,
    /// The scratch that each work-item of an amdgcn kernel with a dynamic stack gets, beyond its fixed size.
    pub stack_bytes: u32,
    /// The names of amdgcn rules not to check. Only those that are newer than LLVM 22 can be skipped.
    pub skipped_rules: Vec<String>,
    /// The lanes in a wave, for IR. The default is 64.
    pub wave_size: Option<u32>,
    /// Takes a line for each machine instruction as it runs.
    pub trace: Option<&'a mut dyn FnMut(&str)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            step_limit: DEFAULT_STEP_LIMIT,
            allow_unwritten_stores: false,
            strictness: Strictness::Normal,
            stack_bytes: amdgcn::DEFAULT_STACK_BYTES,
            skipped_rules: Vec::new(),
            wave_size: None,
            trace: None,
        }
    }
}

/// Which of R600's disputed rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strictness {
    /// Overlooks too low a count of GPRs or stack entries, misalignment, and what shares a clause with a barrier.
    Lenient,
    /// Every rule that the driver or LLVM states.
    Normal,
    /// Also refuses what LLVM relies on but the hardware may not grant.
    Pedantic,
}

/// Something with kernels to run, from this compiler or any other.
pub struct Program(Form);

enum Form {
    Amdgcn(CodeObject),
    R600(r600::Object),
    Ptx(ptx::Program),
    /// With its text, which faults quote.
    Ir(Box<Module>, Vec<u8>),
}

/// What a launch executed. It prints as a few words for people.
#[derive(Clone, Debug)]
pub struct Counts(String);

impl std::fmt::Display for Counts {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl Program {
    /// Reads a code object, an R600 object, PTX text or LLVM IR text.
    pub fn load(contents: &[u8]) -> Result<Self, Error> {
        Self::load_named("<input>", contents)
    }

    /// The same, where errors call the contents `name`.
    pub fn load_named(name: &str, contents: &[u8]) -> Result<Self, Error> {
        let form = if r600::Object::is_elf32(contents) {
            r600::Object::parse(contents).map(Form::R600)
        } else if CodeObject::is_elf(contents) {
            CodeObject::parse(contents).map(Form::Amdgcn)
        } else if ptx::Program::is_ptx(contents) {
            ptx::Program::parse(contents).map(Form::Ptx)
        } else {
            return read_ir(Source { name, text: contents }).map(Self);
        };
        form.map(Self).map_err(|error| Error::Program(format!("{name}: {error}")))
    }

    /// The processor that it was compiled for; `None` for IR.
    pub fn processor(&self) -> Option<&str> {
        match &self.0 {
            Form::Amdgcn(object) => Some(object.processor()),
            Form::R600(object) => Some(object.processor()),
            Form::Ptx(program) => Some(program.processor()),
            Form::Ir(..) => None,
        }
    }

    /// The names of its kernels.
    pub fn kernels(&self) -> Vec<&str> {
        match &self.0 {
            Form::Amdgcn(object) => object.kernel_names().collect(),
            Form::R600(object) => object.kernel_names().collect(),
            Form::Ptx(program) => program.kernel_names().collect(),
            Form::Ir(module, _) => {
                let defined = module.functions.values().filter(|func| !func.blocks.is_empty());
                defined.filter(|func| func.attributes.kernel).map(|kernel| kernel.name.as_str()).collect()
            }
        }
    }

    /// The name of its kernel, if it has exactly one.
    pub fn only_kernel(&self) -> Result<&str, Error> {
        match self.kernels()[..] {
            [] => Err(Error::Launch("there is no kernel to run".into())),
            [name] => Ok(name),
            ref names => Err(Error::Launch(format!("name the kernel to run: {}", names.join(", ")))),
        }
    }

    /// Runs `launch`, and leaves the results in its buffers and the text of `printf` in [`Launch::printed`].
    pub fn run(&self, launch: &mut Launch, options: &mut Options) -> Result<Counts, Error> {
        launch.printed = Printed::default();
        let step_limit = options.step_limit;
        let defined_stores = !options.allow_unwritten_stores;
        let trace = options.trace.as_mut().map(|trace| &mut **trace as &mut dyn FnMut(&str));
        Ok(Counts(match &self.0 {
            Form::Amdgcn(object) => {
                let mut own = amdgcn::Options::default();
                own.step_limit = step_limit;
                own.defined_stores = defined_stores;
                own.trace = trace;
                own.stack_bytes = options.stack_bytes;
                own.skipped_rules = &options.skipped_rules;
                object.run(launch, &mut own)?.to_string()
            }
            Form::R600(object) => {
                let mut own = r600::Options::default();
                own.step_limit = step_limit;
                own.defined_stores = defined_stores;
                own.trace = trace;
                own.strictness = match options.strictness {
                    Strictness::Lenient => r600::Strictness::Lenient,
                    Strictness::Normal => r600::Strictness::Normal,
                    Strictness::Pedantic => r600::Strictness::Pedantic,
                };
                object.run(launch, &mut own)?.to_string()
            }
            Form::Ptx(program) => {
                let mut own = ptx::Options::default();
                own.step_limit = step_limit;
                own.defined_stores = defined_stores;
                own.trace = trace;
                format!("{} PTX instructions", program.run(launch, &mut own)?)
            }
            Form::Ir(module, text) => {
                let mut own = interp::Options::default();
                own.step_limit = step_limit;
                own.wave_size = options.wave_size;
                own.source = text;
                format!("{} IR instructions", interp::run(module, launch, &own)?)
            }
        }))
    }
}

fn read_ir(source: Source) -> Result<Form, Error> {
    let module = wavelift_ir::read(source.text).map_err(|error| {
        let report = crate::Error::new(error, &[source]).render(source.name);
        Error::Program(report.trim_start_matches("error: ").trim_end().to_owned())
    })?;
    Ok(Form::Ir(Box::new(module), source.text.to_vec()))
}
