//! `wavelift run`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use wavelift::{Target, ir};
use wavelift_sim::amdgcn::{self, CodeObject};
use wavelift_sim::launch::{Request, read_launch_file};
use wavelift_sim::{DEFAULT_STEP_LIMIT, Launch, interp, ptx, r600};

use super::files::{self, Destination};
use super::report;

/// The most work-items that the default workgroup holds.
const DEFAULT_WORKGROUP: u32 = 64;
/// How many elements of a buffer are printed unless `--all` is given.
const SHOWN_ELEMENTS: usize = 64;

const ARGUMENT_FORMS: &str = "\
Arguments:
  f32:2.5  i32:1,2          a scalar or vector; the types are i8-i64, u8-u64, f16, bf16, f32 and f64
  'f32[]:1,2,3'             a buffer with these elements
  'f32[64]'  'f32[64]:1,2'  a buffer of 64 zeros, or of these elements repeated
  @x.npy  @x.bin            a buffer read from a file
  local:256                 a pointer to 256 bytes of LDS; as an extra last word, dynamic LDS
  bytes:00ff                a value in hex, in memory order
Buffers are printed afterwards. One followed by =FILE is saved instead, as .npy if FILE ends so.";

/// Run a kernel without a GPU: simulate a code object strictly, or interpret PTX or LLVM IR text
#[derive(clap::Args)]
#[command(after_help = ARGUMENT_FORMS)]
pub struct Args {
    /// A code object or PTX text from any compiler, or LLVM IR text
    file: PathBuf,
    /// The kernel's arguments, in the forms below
    #[arg(value_name = "ARGUMENT", conflicts_with = "launch")]
    arguments: Vec<String>,
    /// A JSON list of launches, in place of a grid and arguments
    #[arg(long, value_name = "FILE", conflicts_with_all = ["kernel", "grid", "workgroup", "all"])]
    launch: Option<PathBuf>,
    /// The kernel [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of work-items along each axis
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', required_unless_present = "launch")]
    grid: Vec<u32>,
    /// The size of a workgroup [default: up to 64 along x]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    workgroup: Vec<u32>,
    /// Print whole buffers, however long
    #[arg(long)]
    all: bool,
    /// Print each machine instruction as it runs, with what it writes
    #[arg(long)]
    trace: bool,
    /// Print how many instructions ran
    #[arg(long)]
    counts: bool,
    /// Let machine code store bits that nothing wrote, such as padding, to global memory
    #[arg(long)]
    allow_unwritten_stores: bool,
    /// Which of R600's disputed rules apply
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Strictness::Normal)]
    strictness: Strictness,
    /// Stop a launch after this many instructions
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEP_LIMIT)]
    step_limit: u64,
    /// The processor whose wave size IR is interpreted with [default: 64 lanes]
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Its modes, such as +wavefrontsize64
    #[arg(long, value_name = "FEATURES", requires = "mcpu", allow_hyphen_values = true)]
    mattr: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Strictness {
    /// Overlook too low a count of GPRs or stack entries, misalignment, and what shares a clause with a barrier
    Lenient,
    /// Every rule that the driver or LLVM states
    Normal,
    /// Also refuse what LLVM relies on but the hardware may not grant
    Pedantic,
}

enum Program<'a> {
    Amdgcn(CodeObject),
    R600(r600::Object),
    Ptx(ptx::Program),
    Ir(Box<ir::Module>, interp::Options<'a>),
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let (name, mut contents) = (files::shown(&args.file), Vec::new());
    files::read(&args.file, &mut contents).map_err(|error| format!("cannot read {name}: {error}"))?;
    let program = Program::load(&name, &contents, args)?;
    if let Some(path) = &args.launch {
        for request in read_launch_file(path).map_err(|error| error.to_string())? {
            program.serve(&mut request.map_err(|error| error.to_string())?, args)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let kernel = args.kernel.clone().map_or_else(|| program.only_kernel(), Ok)?;
    let default = [args.grid[0].clamp(1, DEFAULT_WORKGROUP)];
    let workgroup = if args.workgroup.is_empty() { &default } else { &args.workgroup[..] };
    let mut request = Request::from_words(&kernel, &args.grid, workgroup, &args.arguments)
        .map_err(|error| error.to_string())?;
    program.serve(&mut request, args)?;
    files::print(&buffers(&request, if args.all { usize::MAX } else { SHOWN_ELEMENTS }))
        .map(|()| ExitCode::SUCCESS)
}

impl<'a> Program<'a> {
    fn load(name: &str, contents: &'a [u8], args: &Args) -> Result<Self, String> {
        let target = args.mcpu.as_ref().map(|cpu| Target::parse(cpu, args.mattr.as_deref().unwrap_or("")));
        let target = target.transpose().map_err(|error| error.to_string())?;
        let check_processor = |processor: &str| match target.filter(|target| target.name() != processor) {
            Some(target) => Err(format!("{name} is for {processor}, not {}", target.name())),
            None => Ok(()),
        };
        if CodeObject::is_elf(contents) {
            let loaded = if r600::Object::is_elf32(contents) {
                r600::Object::parse(contents).map(|object| (object.processor(), Program::R600(object)))
            } else {
                CodeObject::parse(contents).map(|object| (object.processor(), Program::Amdgcn(object)))
            };
            let (processor, program) = loaded.map_err(|error| format!("{name}: {error}"))?;
            return check_processor(processor).map(|()| program);
        }
        if ptx::Program::is_ptx(contents) {
            let program = ptx::Program::parse(contents).map_err(|error| format!("{name}: {error}"))?;
            return check_processor(program.processor()).map(|()| Program::Ptx(program));
        }
        if args.trace {
            return Err("--trace shows machine instructions; compile the IR first".into());
        }
        // The caller says `error: ` for every failure.
        let report =
            |error: wavelift::Error| error.render(name).trim_start_matches("error: ").trim_end().to_owned();
        let module = wavelift::read_module(contents).map_err(report)?;
        let mut options = interp::Options::default();
        options.wave_size = target.map(Target::wave_size);
        options.step_limit = args.step_limit;
        options.source = contents;
        Ok(Program::Ir(Box::new(module), options))
    }

    fn only_kernel(&self) -> Result<String, String> {
        let names: Vec<&str> = match self {
            Program::Amdgcn(object) => object.kernel_names().collect(),
            Program::R600(object) => object.kernel_names().collect(),
            Program::Ptx(program) => program.kernel_names().collect(),
            Program::Ir(module, _) => {
                let kernels = module
                    .functions
                    .values()
                    .filter(|func| func.attributes.kernel && !func.blocks.is_empty());
                kernels.map(|kernel| kernel.name.as_str()).collect()
            }
        };
        match names[..] {
            [] => Err("there is no kernel to run".into()),
            [name] => Ok(name.into()),
            _ => Err(format!("choose a kernel with --kernel: {}", names.join(", "))),
        }
    }

    /// Runs one launch and saves its buffers.
    fn serve(&self, request: &mut Request, args: &Args) -> Result<(), String> {
        let counts = self.execute(&mut request.launch, args).map_err(|error| error.to_string())?;
        if args.counts {
            report::note(&format!("{}: {counts}\n", request.launch.kernel));
        }
        request.files().try_for_each(|(path, bytes)| {
            let destination = Destination::chosen(path, &args.file)?;
            destination.write(&bytes).map_err(|error| format!("cannot write {destination}: {error}"))
        })
    }

    /// Returns what ran, in words.
    fn execute(&self, launch: &mut Launch, args: &Args) -> Result<String, wavelift_sim::Error> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        // A reader that has seen enough of the trace is no reason to abandon the run.
        let mut print = |line: &str| _ = writeln!(out, "{line}");
        match self {
            Program::R600(object) => {
                let mut options = r600::Options::default();
                options.step_limit = args.step_limit;
                options.defined_stores = !args.allow_unwritten_stores;
                options.strictness = match args.strictness {
                    Strictness::Lenient => r600::Strictness::Lenient,
                    Strictness::Normal => r600::Strictness::Normal,
                    Strictness::Pedantic => r600::Strictness::Pedantic,
                };
                options.trace = if args.trace { Some(&mut print) } else { None };
                Ok(object.run(launch, &mut options)?.to_string())
            }
            Program::Amdgcn(object) => {
                let mut options = amdgcn::Options::default();
                options.step_limit = args.step_limit;
                options.defined_stores = !args.allow_unwritten_stores;
                options.trace = if args.trace { Some(&mut print) } else { None };
                Ok(object.run(launch, &mut options)?.to_string())
            }
            Program::Ptx(program) => {
                let mut options = ptx::Options::default();
                options.step_limit = args.step_limit;
                options.defined_stores = !args.allow_unwritten_stores;
                options.trace = if args.trace { Some(&mut print) } else { None };
                Ok(format!("{} PTX instructions", program.run(launch, &mut options)?))
            }
            Program::Ir(module, options) => {
                Ok(format!("{} IR instructions", interp::run(module, launch, options)?))
            }
        }
    }
}

/// A line for each buffer that was not saved, with at most `limit` elements.
fn buffers(request: &Request, limit: usize) -> String {
    let line = |index: usize| {
        let (element, bytes) = (request.unsaved_element(index)?, request.launch.buffer(index)?);
        let count = bytes.len() / element.size();
        let shown: Vec<_> = element.show(bytes).take(limit).collect();
        let rest = if count > limit { " ..." } else { "" };
        Some(format!("argument {index}: {}[{count}] {}{rest}\n", element.name(), shown.join(" ")))
    };
    (0..request.launch.args.len()).filter_map(line).collect()
}
