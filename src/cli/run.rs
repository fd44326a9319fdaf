//! `wavelift run`: runs a launch from the command line, or those of a launch file, on the simulator or
//! interpreter that suits the input. It then saves or prints the buffers.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use wavelift::Target;
use wavelift::sim::{self, Program, SourceLine};
use wavelift_ir::limits;
use wavelift_sim::DEFAULT_STEP_LIMIT;
use wavelift_sim::amdgcn::{DEFAULT_STACK_BYTES, SKIPPABLE_RULES};
use wavelift_sim::launch::{Request, read_launch_file};

use super::files::{self, Destination};
use super::{bundle, report};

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
  'texture(4x2):f32[8]'     HIP's texture or surface object for a buffer; options follow the size, as in 4x2,linear
  local:256                 a pointer to 256 bytes of LDS; as an extra last word, dynamic LDS
  bytes:00ff                a value in hex, in memory order
Buffers are printed afterwards. One followed by =FILE is saved instead, as .npy if FILE ends so.";

/// Run a kernel without a GPU: simulate a code object strictly, or interpret PTX or LLVM IR text
#[derive(clap::Args)]
#[command(after_help = ARGUMENT_FORMS)]
pub struct Args {
    /// A code object or PTX text from any compiler, an offload bundle, a HIP program, or LLVM IR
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
    /// Do not check these amdgcn rules, which are newer than LLVM 22
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = SKIPPABLE_RULES.map(|(name, _)| name))]
    skip_rule: Vec<String>,
    /// Skip every one of those rules
    #[arg(long, conflicts_with = "skip_rule")]
    skip_newer_rules: bool,
    /// The stack of each work-item, if an amdgcn kernel recurses or allocates a run-time size
    #[arg(long, value_name = "BYTES", default_value_t = DEFAULT_STACK_BYTES)]
    stack_size: u32,
    /// Stop a launch after this many instructions
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEP_LIMIT)]
    step_limit: u64,
    /// The processor whose code to take from a bundle, or whose wave size IR runs with [default: 64 lanes]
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

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let runner = Runner::new(args)?;
    if let Some(path) = &args.launch {
        for request in read_launch_file(path).map_err(|error| error.to_string())? {
            runner.run_and_save(&mut request.map_err(|error| error.to_string())?)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let kernel = match &args.kernel {
        Some(name) => name,
        None => runner.only_kernel()?,
    };
    let default = [args.grid[0].clamp(1, DEFAULT_WORKGROUP)];
    let workgroup = if args.workgroup.is_empty() { &default } else { &args.workgroup[..] };
    let mut request = Request::from_words(kernel, &args.grid, workgroup, &args.arguments)
        .map_err(|error| error.to_string())?;
    runner.run_and_save(&mut request)?;
    let limit = if args.all { usize::MAX } else { SHOWN_ELEMENTS };
    files::print(&buffers(&request, limit))?;
    Ok(ExitCode::SUCCESS)
}

struct Runner<'a> {
    args: &'a Args,
    /// A HIP program has a code object for each source file, and any other file is one program.
    programs: Vec<Program>,
    target: Option<Target>,
}

impl<'a> Runner<'a> {
    fn new(args: &'a Args) -> Result<Self, String> {
        let name = files::shown(&args.file);
        let contents = files::read_program(&args.file)?;
        let target = args.mcpu.as_ref().map(|cpu| Target::parse(cpu, args.mattr.as_deref().unwrap_or("")));
        let target = target.transpose().map_err(|error| error.to_string())?;
        let parts = bundle::programs(&contents, target).map_err(|error| format!("{name}: {error}"))?;
        let programs = parts.into_iter().map(|part| Program::load_named(&name, part));
        let programs = programs.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        match (programs[0].processor(), target) {
            (Some(processor), Some(target)) if processor != target.name() => {
                Err(format!("{name} is for {processor}, not {}", target.name()))
            }
            (None, _) if args.trace => Err("--trace shows machine instructions; compile the IR first".into()),
            _ => Ok(Self { args, programs, target }),
        }
    }

    fn kernels(&self) -> Vec<&str> {
        self.programs.iter().flat_map(Program::kernels).collect()
    }

    fn only_kernel(&self) -> Result<&str, String> {
        match self.kernels()[..] {
            [] => Err("there is no kernel to run".into()),
            [name] => Ok(name),
            ref names => Err(format!("name the kernel to run: {}", names.join(", "))),
        }
    }

    /// The first program that has `kernel`.
    fn program_with(&self, kernel: &str) -> Result<&Program, String> {
        if let [only] = &self.programs[..] {
            return Ok(only);
        }
        let found = self.programs.iter().find(|program| program.kernels().contains(&kernel));
        found.ok_or_else(|| format!("there is no kernel {kernel}, but only {}", self.kernels().join(", ")))
    }

    /// Runs one launch and saves its buffers.
    fn run_and_save(&self, request: &mut Request) -> Result<(), String> {
        let counts = self.execute(&mut request.launch)?;
        if self.args.counts {
            report::note(&format!("{}: {counts}\n", request.launch.kernel));
        }
        for (path, bytes) in request.files() {
            // A buffer may overwrite neither the launch file nor the program.
            if let Some(launch_file) = &self.args.launch {
                Destination::chosen(path, launch_file)?;
            }
            let destination = Destination::chosen(path, &self.args.file)?;
            destination.write(&bytes).map_err(|error| format!("cannot write {destination}: {error}"))?;
        }
        Ok(())
    }

    fn execute(&self, launch: &mut sim::Launch) -> Result<sim::Counts, String> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        let mut printed = Ok(());
        let mut print = |line: &str| {
            if printed.is_ok() {
                printed = writeln!(out, "{line}");
            }
        };
        let mut options = sim::Options::default();
        options.step_limit = self.args.step_limit;
        options.allow_unwritten_stores = self.args.allow_unwritten_stores;
        options.strictness = match self.args.strictness {
            Strictness::Lenient => sim::Strictness::Lenient,
            Strictness::Normal => sim::Strictness::Normal,
            Strictness::Pedantic => sim::Strictness::Pedantic,
        };
        options.skipped_rules.clone_from(&self.args.skip_rule);
        if self.args.skip_newer_rules {
            options.skipped_rules = SKIPPABLE_RULES.map(|(name, _)| name.to_owned()).into();
        }
        options.stack_bytes = self.args.stack_size;
        options.wave_size = self.target.map(Target::wave_size);
        options.trace = if self.args.trace { Some(&mut print) } else { None };
        let outcome = self.program_with(&launch.kernel)?.run(launch, &mut options);
        // What the kernel printed comes before the report of a fault, which it may explain.
        let printed =
            printed.and_then(|()| out.write_all(launch.printed.stdout.as_bytes())).and_then(|()| out.flush());
        report::note(&launch.printed.stderr);
        let counts = outcome.map_err(|error| describe(&error))?;
        printed.map_err(|error| files::cannot_print(&error))?;
        Ok(counts)
    }
}

/// The error, and the text of the source line that it ends with, if that file can be read.
fn describe(error: &sim::Error) -> String {
    let source = if let sim::Error::Fault(fault) = error { fault.site().source.as_ref() } else { None };
    match source.and_then(text_of) {
        Some(text) => format!("{error}\n         | {text}"),
        None => error.to_string(),
    }
}

fn text_of(SourceLine { path, line, .. }: &SourceLine) -> Option<String> {
    // A code object may name any path, and opening a pipe would wait for ever.
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?.take(limits::TEXT_BYTES as u64);
    let bytes = BufReader::new(file).split(b'\n').nth(*line as usize - 1)?.ok()?;
    Some(String::from_utf8_lossy(&bytes).trim().replace(char::is_control, " "))
}

/// A line for each buffer that was not saved, with at most `limit` elements.
fn buffers(request: &Request, limit: usize) -> String {
    let line = |index: usize| {
        let element = request.unsaved_element(index)?;
        let bytes = request.launch.buffer(index)?;
        let count = bytes.len() / element.size();
        let shown: Vec<_> = element.show(bytes).take(limit).collect();
        let rest = if count > limit { " ..." } else { "" };
        Some(format!("argument {index}: {}[{count}] {}{rest}\n", element.name(), shown.join(" ")))
    };
    (0..request.launch.args.len()).filter_map(line).collect()
}
