//! The flags that `compile`, `link` and `explain` share: the target, the libraries to link, and limits for the back
//! end.

use std::path::{Path, PathBuf};

use wavelift::{Compiler, Family, OptLevel, Options, Strategy, Target};
use wavelift_ir::Subarch;

use super::files::{self, Destination};

pub const DEBUGGING: &str = "Looking inside the compiler";

/// How each triple starts, and its family.
const ARCHITECTURES: [(&str, Family); 4] = [
    ("amdgcn", Family::Amdgcn),
    ("amdgpu", Family::Amdgcn),
    ("r600", Family::R600),
    ("nvptx64", Family::Ptx),
];

#[derive(clap::Args)]
pub struct Setup {
    /// The processor, such as gfx1100, gfx90a:xnack- or sm_90. For `compile`, several give an offload bundle
    /// [default: the IR's target-cpu]
    #[arg(long, value_name = "CPU", value_delimiter = ',')]
    pub mcpu: Vec<String>,
    /// Modes, such as +wavefrontsize64,+cumode [default: the IR's target-features]
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// As for llc: amdgcn, r600 or nvptx64. It must be the processor's
    #[arg(long, value_name = "ARCH", hide_short_help = true)]
    march: Option<String>,
    /// As for llc: amdgcn-amd-amdhsa, r600-- or nvptx64-nvidia-cuda. It must be the processor's
    #[arg(long, value_name = "TRIPLE", hide_short_help = true)]
    mtriple: Option<String>,
    /// 0 compiles sooner, to slower code. 1, 2 and 3 are the same [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = opt_level)]
    level: Vec<OptLevel>,
    /// A module of bitcode or IR text to link into each input, such as a device library
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// In debug info, write TO for FROM at the start of a path
    #[arg(long, value_name = "FROM=TO", value_parser = prefix_pair)]
    remap_path_prefix: Vec<(String, String)>,
    /// What the amdgcn scheduler spends registers on
    #[arg(long, value_enum, value_name = "STRATEGY", default_value_t = Scheduling::MaxOccupancy)]
    sched_strategy: Scheduling,
    /// The LDS that each launch will add, which bounds occupancy on amdgcn
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    dynamic_lds: u32,
    /// Which floating-point products may be fused with a sum
    #[arg(long, value_enum, value_name = "MODE", default_value_t = Contraction::On)]
    fp_contract: Contraction,
    /// Use at most this many vector registers, and spill the rest
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = DEBUGGING)]
    max_vgprs: Option<u32>,
    /// Use at most this many scalar registers, and spill the rest
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = DEBUGGING)]
    max_sgprs: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scheduling {
    /// Waves first; what they leave over hides latency
    MaxOccupancy,
    /// Latency first, and independent arithmetic interleaved
    MaxIlp,
    /// Latency first, and loads issued back to back
    MemoryClause,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Contraction {
    /// Those that the IR allows, by `contract` or `llvm.fmuladd`
    On,
    /// All
    Fast,
}

fn opt_level(text: &str) -> Result<OptLevel, &'static str> {
    match text {
        "0" => Ok(OptLevel::None),
        "1" | "2" | "3" => Ok(OptLevel::Full),
        _ => Err("expected 0, 1, 2 or 3"),
    }
}

fn prefix_pair(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=').map(|(from, to)| (from.into(), to.into())).ok_or("expected FROM=TO")
}

/// The processors that a triple such as `amdgpu9.42-amd-amdhsa` allows.
fn subarch_of(triple: &str) -> Option<Subarch> {
    Subarch::parse(triple.split('-').next()?.strip_prefix("amdgpu")?)
}

impl Setup {
    /// The options for a command that takes at most one processor.
    pub fn options(&self) -> Result<Options, String> {
        match &self.mcpu[..] {
            [] => self.options_for(None),
            [cpu] => self.options_for(Some(cpu.clone())),
            _ => Err("only `compile` takes several processors".into()),
        }
    }

    /// The options for each processor that is named, or one set that leaves it to the IR.
    pub fn options_for_each(&self) -> Result<Vec<Options>, String> {
        if self.mcpu.is_empty() {
            return Ok(vec![self.options_for(None)?]);
        }
        self.mcpu.iter().map(|cpu| self.options_for(Some(cpu.clone()))).collect()
    }

    fn options_for(&self, cpu: Option<String>) -> Result<Options, String> {
        let cpu = cpu.or_else(|| Some(subarch_of(self.mtriple.as_ref()?)?.processor()));
        let options = Options::with_defaults_from_ir(cpu.as_deref(), &self.mattr.join(","));
        let mut options = options.map_err(|error| error.to_string())?;
        options.opt_level = self.level.last().copied().unwrap_or_default();
        options.path_prefixes = self.remap_path_prefix.clone();
        options.limits.vgprs = self.max_vgprs;
        options.limits.sgprs = self.max_sgprs;
        options.dynamic_lds = self.dynamic_lds;
        options.fp_fusion = self.fp_contract == Contraction::Fast;
        options.strategy = match self.sched_strategy {
            Scheduling::MaxOccupancy => Strategy::MaxOccupancy,
            Scheduling::MaxIlp => Strategy::MaxIlp,
            Scheduling::MemoryClause => Strategy::MemoryClause,
        };
        self.check_triples(options.target)?;
        Ok(options)
    }

    /// Checks `--march` and `--mtriple`, against `target` once that is known.
    pub fn check_triples(&self, target: Option<Target>) -> Result<(), String> {
        for triple in self.march.iter().chain(&self.mtriple) {
            let mut parts = triple.split('-');
            let architecture = parts.next().unwrap_or_default();
            let subarch = subarch_of(triple);
            let architecture = if subarch.is_some() { "amdgpu" } else { architecture };
            let system = parts.nth(1).unwrap_or_default();
            let Some(&(_, family)) = ARCHITECTURES.iter().find(|known| known.0 == architecture) else {
                return Err(format!("`{triple}` is not supported; only amdgcn, r600 and nvptx64 are"));
            };
            if family == Family::Amdgcn && !matches!(system, "" | "unknown" | "amdhsa") {
                return Err(format!("`{triple}` is not supported; amdgcn code is made only for amdhsa"));
            }
            let is_allowed = |name| subarch.as_ref().is_none_or(|subarch| subarch.allows(name));
            if let Some(target) =
                target.filter(|target| target.family() != family || !is_allowed(target.name()))
            {
                return Err(format!("{} is no processor of `{triple}`", target.name()));
            }
        }
        Ok(())
    }

    /// The destination that the user named, unless it is `input` or a library.
    pub fn destination(&self, output: &Path, input: &Path) -> Result<Destination, String> {
        for library in &self.link {
            Destination::chosen(output, library)?;
        }
        Destination::chosen(output, input)
    }

    /// A compiler with `options` and the libraries.
    pub fn compiler(&self, options: Options) -> Result<Compiler, String> {
        let mut compiler = Compiler::new(options);
        for path in &self.link {
            let name = files::shown(path);
            let mut text = Vec::new();
            files::read(path, &mut text).map_err(|error| format!("cannot read {name}: {error}"))?;
            compiler.link(&name, text);
        }
        Ok(compiler)
    }
}
