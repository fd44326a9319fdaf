//! `wavelift compile`: turns its flags into [`Options`], compiles the inputs on a pool of threads, and writes
//! the outputs and any statistics.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use rayon::prelude::*;
use wavelift::{Compiler, Family, FileType, Options, Output, PassTime, Remark, Target};

use super::bundle;
use super::files::{self, Destination};
use super::report::{self, Compiled, Progress};
use super::setup::{DEBUGGING, Setup};

/// Compile LLVM IR to AMD code objects or PTX
#[derive(clap::Args)]
pub struct Args {
    /// Files of LLVM bitcode, IR text or machine IR text; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    setup: Setup,
    /// What to write
    #[arg(long, value_enum, value_name = "TYPE", default_value_t = Form::Obj)]
    filetype: Form,
    /// The output of a single input; `-` is standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// The folder for the outputs, each named after its input [default: the current one]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each kernel's registers, LDS, scratch, occupancy and code size
    #[arg(long, value_enum, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "table")]
    stats: Option<StatsFormat>,
    /// Add line tables, from the IR's !dbg or else its own lines. The code is the same
    #[arg(short = 'g')]
    debug_info: bool,

    /// Print what each stage of the scheduler tried, kept or reverted
    #[arg(long, help_heading = DEBUGGING)]
    remarks: bool,
    /// Stop after this pass, and write machine IR (.PASS.mir)
    #[arg(long, value_name = "PASS", conflicts_with_all = ["filetype", "stats"], help_heading = DEBUGGING)]
    stop_after: Option<String>,
    /// Start before this pass; the input is machine IR
    #[arg(long, value_name = "PASS", help_heading = DEBUGGING)]
    start_before: Option<String>,
    /// Run only this pass, from machine IR to machine IR
    #[arg(long, value_name = "PASS", help_heading = DEBUGGING)]
    #[arg(conflicts_with_all = ["filetype", "stats", "stop_after", "start_before"])]
    run_pass: Option<String>,
    /// Print each kernel after these passes, or after `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = DEBUGGING)]
    print_after: Vec<String>,
    /// Print the time spent in each pass
    #[arg(long, help_heading = DEBUGGING)]
    time_passes: bool,
    /// Check the result of each pass
    #[arg(long, alias = "verify-machineinstrs", help_heading = DEBUGGING)]
    verify: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// A code object, ready to load (.hsaco), a bundle of several (.hipfb), or PTX text (.ptx)
    Obj,
    /// Assembly text (.s)
    Asm,
    /// IR text after the target-neutral passes (.opt.ll)
    Ir,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StatsFormat {
    Table,
    Json,
}

/// An input that fails does not stop the others. Messages come in the order of the inputs.
pub fn run(args: &Args) -> Result<ExitCode, String> {
    let threads = args.threads();
    let mut all_options = args.setup.options_for_each()?;
    for options in &mut all_options {
        args.apply(options, threads);
    }
    args.check_bundle(&all_options)?;
    let destinations = args.destinations(&all_options[0])?;
    let tasks: Vec<_> = args.inputs.iter().zip(&destinations).collect();
    let is_parallel = all_options[0].parallel;
    let compilers = all_options.into_iter().map(|options| args.setup.compiler(options));
    let compilers = compilers.collect::<Result<Vec<_>, _>>()?;
    let progress = args.progress();
    let compile = |text: &mut Vec<u8>, &(input, destination): &(&PathBuf, _)| {
        let outcome = compile_file(input, destination, args, &compilers, text);
        if let Some(progress) = &progress {
            progress.advance();
        }
        outcome
    };
    let outcomes: Vec<_> = if is_parallel {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| format!("cannot start threads: {error}"))?;
        pool.install(|| tasks.par_iter().map_init(Vec::new, compile).collect())
    } else {
        let mut text = Vec::new();
        tasks.iter().map(|task| compile(&mut text, task)).collect()
    };

    let mut compiled = Vec::new();
    let mut times = Vec::new();
    let mut status = ExitCode::SUCCESS;
    for (input, outcome) in args.inputs.iter().zip(outcomes) {
        let outputs = outcome.unwrap_or_else(|report| {
            report::note(&format!("{report}\n"));
            status = ExitCode::FAILURE;
            Vec::new()
        });
        for Output { target, kernels, times: own, remarks, .. } in outputs {
            for Remark { kernel, pass, message, .. } in remarks {
                report::note(&format!("remark: {}: {pass}: {message}\n", kernel.escape_debug()));
            }
            for time in own {
                time.add_to(&mut times);
            }
            compiled.push(Compiled { input: files::shown(input), target: target.to_string(), kernels });
        }
    }
    args.report(&compiled, &times, &destinations)?;
    Ok(status)
}

/// Compiles `input` for each processor, writes the result, and returns the outputs without their bytes.
/// `text` is a buffer to read into. The error is a finished report.
fn compile_file(
    input: &std::path::Path,
    destination: &Destination,
    args: &Args,
    compilers: &[Compiler],
    text: &mut Vec<u8>,
) -> Result<Vec<Output>, String> {
    let name = || files::shown(input);
    files::read(input, text).map_err(|error| format!("error: cannot read {}: {error}", name()))?;
    let outputs = compilers.iter().map(|compiler| compiler.compile(&name(), &**text));
    let mut outputs = outputs.collect::<Result<Vec<_>, _>>().map_err(|error| error.render(&name()))?;
    let target = outputs[0].target;
    args.setup.check_triples(Some(target)).map_err(|error| format!("error: {}: {error}", name()))?;
    let destination = match destination {
        Destination::File(path) if args.ir_chooses_extension() => {
            let path = path.with_extension(target.family().extension());
            &Destination::chosen(&path, input).map_err(|error| format!("error: {error}"))?
        }
        chosen => chosen,
    };
    let written = match &outputs[..] {
        [output] => destination.write(&output.bytes),
        several => destination.write(&bundle::write(several)),
    };
    written.map_err(|error| format!("error: cannot write {destination}: {error}"))?;
    for output in &mut outputs {
        output.bytes = Vec::new();
    }
    Ok(outputs)
}

impl Args {
    /// Threads beyond this only cost memory.
    const MAX_THREADS: usize = 256;

    /// One file shorter than this is done before threads would have started.
    const SMALL_BYTES: u64 = 8 << 10;

    fn threads(&self) -> usize {
        let is_small = |file: std::fs::Metadata| file.is_file() && file.len() < Self::SMALL_BYTES;
        if self.jobs.is_none() && matches!(&self.inputs[..], [only] if only.metadata().is_ok_and(is_small)) {
            return 1;
        }
        let wanted = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        wanted.map_or(1, usize::from).min(Self::MAX_THREADS)
    }

    /// Sets the options that only `compile` has.
    fn apply(&self, options: &mut Options, threads: usize) {
        options.debug_info = self.debug_info;
        options.file_type = match self.filetype {
            Form::Obj => FileType::Object,
            Form::Asm => FileType::Assembly,
            Form::Ir => FileType::Ir,
        };
        options.start_before = self.run_pass.clone().or(self.start_before.clone());
        options.stop_after = self.run_pass.clone().or(self.stop_after.clone());
        options.verify = self.verify;
        options.remarks = self.remarks;
        // One thread keeps the printed kernels in order, and the times tell which passes exist.
        options.parallel = self.print_after.is_empty() && threads > 1;
        options.time_passes = self.time_passes || !self.print_after.is_empty();
        options.print_after = self.print_after.clone();
        options.printer = Some(report::note);
    }

    fn writes_bundle(&self) -> bool {
        self.setup.mcpu.len() > 1
    }

    /// A bundle holds amdgcn code objects, each for a target of its own.
    fn check_bundle(&self, all_options: &[Options]) -> Result<(), String> {
        if !self.writes_bundle() {
            return Ok(());
        }
        if !self.writes_object() {
            return Err("several processors give an offload bundle, which holds only code objects".into());
        }
        let targets: Vec<_> = all_options.iter().filter_map(|options| options.target).collect();
        for (index, target) in targets.iter().enumerate() {
            if target.family() != Family::Amdgcn {
                return Err(format!("an offload bundle holds only amdgcn code, and none for {target}"));
            } else if targets[..index].contains(target) {
                return Err(format!("{target} is named twice"));
            }
        }
        Ok(())
    }

    fn progress(&self) -> Option<Progress> {
        if self.inputs.len() > 1 && self.print_after.is_empty() {
            Progress::new(self.inputs.len())
        } else {
            None
        }
    }

    /// Whether an output's name depends on a family that only its input tells.
    fn ir_chooses_extension(&self) -> bool {
        self.setup.mcpu.is_empty() && self.output.is_none() && self.writes_object()
    }

    fn writes_object(&self) -> bool {
        self.filetype == Form::Obj && self.stop_after.is_none() && self.run_pass.is_none()
    }

    /// Where the output of each input goes.
    fn destinations(&self, options: &Options) -> Result<Vec<Destination>, String> {
        let family = options.target.map_or(Family::Amdgcn, Target::family);
        let stopped = options.stop_after.as_ref().map(|pass| format!("{pass}.mir"));
        let extension = stopped.as_deref().unwrap_or(match self.filetype {
            Form::Obj if self.writes_bundle() => bundle::EXTENSION,
            Form::Obj => family.extension(),
            Form::Asm if family == Family::Ptx => family.extension(),
            Form::Asm => "s",
            Form::Ir => "opt.ll",
        });
        let destinations = match (&self.output, &self.inputs[..]) {
            (Some(output), [input]) => vec![self.setup.destination(output, input)?],
            (Some(_), _) => return Err("-o takes one input; use --out-dir for several".into()),
            (None, [input]) if files::is_stream(input) && self.out_dir.is_none() => vec![Destination::Stdout],
            (None, inputs) => files::in_folder(self.out_dir.as_deref(), inputs, extension)?,
        };
        let is_terminal = || std::io::IsTerminal::is_terminal(&std::io::stdout());
        let is_binary = self.writes_object() && family != Family::Ptx;
        if is_binary && destinations.contains(&Destination::Stdout) && is_terminal() {
            return Err("a code object is not for a terminal; use -o FILE or --filetype=asm".into());
        }
        Ok(destinations)
    }

    /// Statistics go to standard output, unless the code does.
    fn report(
        &self,
        compiled: &[Compiled],
        times: &[PassTime],
        destinations: &[Destination],
    ) -> Result<(), String> {
        if let Some(format) = self.stats {
            let text = match format {
                StatsFormat::Table => report::stats_table(compiled),
                StatsFormat::Json => report::stats_json(compiled),
            };
            if destinations.contains(&Destination::Stdout) {
                report::note(&text);
            } else {
                files::print(&text)?;
            }
        }
        if self.time_passes {
            report::note(&report::times_table(times));
        }
        let passes: Vec<_> = times.iter().map(|time| time.pass).collect();
        if passes.is_empty() {
            return Ok(());
        }
        for wanted in &self.print_after {
            if wanted != "all" && !passes.contains(&wanted.as_str()) {
                report::note(&format!(
                    "warning: no pass named `{wanted}` ran; these did: {}\n",
                    passes.join(", ")
                ));
            }
        }
        Ok(())
    }
}
