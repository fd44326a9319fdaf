//! The compiler's [`Options`]: the target, the form of the output, and the switches for looking inside.

use wavelift_ir::{Error, Function};

use crate::{Strategy, Target, TargetError};

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// A code object, ready to load, or PTX text.
    #[default]
    Object,
    /// Assembly text.
    Assembly,
    /// IR text, as the target-neutral passes leave it.
    Ir,
}

/// How much the compiler does beyond what correct code needs: the flag `-O`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// `-O0`: no pass that only improves the code. It compiles sooner, and the code is slower.
    None,
    /// `-O2`: every pass.
    #[default]
    Full,
}

/// Caps on the registers that a kernel may use, below those of its processor. They force spills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterLimits {
    /// The most vector registers.
    pub vgprs: Option<u32>,
    /// The most scalar registers.
    pub sgprs: Option<u32>,
}

/// What to compile for, and how. The default makes a code object for the IR's own `target-cpu`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// If `None`, the kernels' `target-cpu` and `target-features` choose it.
    pub target: Option<Target>,
    /// The form of the output.
    pub file_type: FileType,
    /// Whether the code is optimised.
    pub opt_level: OptLevel,
    /// Caps on registers.
    pub limits: RegisterLimits,
    /// What the scheduler of the amdgcn family spends registers on.
    pub strategy: Strategy,
    /// Bytes of LDS that each launch will add to a kernel's own. On amdgcn they count towards occupancy, and so
    /// towards the register budget. The launch must still ask for them. Other families ignore this.
    pub dynamic_lds: u32,
    /// Whether any floating-point product may be fused with a sum, as if each had the flag `contract`.
    pub fp_fusion: bool,
    /// Whether the output has line tables. The code is the same. R600 objects have none.
    pub debug_info: bool,
    /// Pairs of how a path starts and what line tables have in its place. The last that fits counts.
    pub path_prefixes: Vec<(String, String)>,
    /// Whether to fill [`Output::listing`](crate::Output::listing), if the input is not machine IR.
    pub listing: bool,
    /// Whether to fill [`Output::remarks`](crate::Output::remarks).
    pub remarks: bool,
    /// The first pass to run on an input of machine IR. By default it is the one after the last that ran.
    pub start_before: Option<String>,
    /// The last pass to run. If there is one, the output is machine IR, which only the amdgcn family has.
    pub stop_after: Option<String>,
    /// Whether kernels are compiled side by side, on the current `rayon` pool. The output is the same.
    pub parallel: bool,
    /// Whether the result of each pass is checked.
    pub verify: bool,
    /// Whether to fill [`Output::times`](crate::Output::times).
    pub time_passes: bool,
    /// The passes whose results go to `printer`; `all` stands for every pass.
    pub print_after: Vec<String>,
    /// Takes the text of each such result as soon as it exists.
    pub printer: Option<fn(&str)>,
    /// If there are any, the kernels' `target-features` choose the modes of `target` that these leave open.
    pub(crate) given_modes: Option<String>,
    /// Whether to keep what the page of `explain` shows.
    pub(crate) record: bool,
}

impl Options {
    /// The options that make a code object for exactly `target`.
    pub fn new(target: Target) -> Self {
        Self { target: Some(target), ..Self::default() }
    }

    /// The options of `-mcpu` and `-mattr`: what `cpu` and `features` leave open, the kernels' `target-cpu` and
    /// `target-features` choose.
    pub fn with_defaults_from_ir(cpu: Option<&str>, features: &str) -> Result<Self, TargetError> {
        let target = cpu.map(|cpu| Target::parse(cpu, features)).transpose()?;
        Ok(Self { target, given_modes: Some(features.to_owned()), ..Self::default() })
    }

    /// The target for `kernel`.
    pub(crate) fn target_for(&self, kernel: &Function) -> Result<Target, Error> {
        let attributes = &kernel.attributes;
        let given = self.given_modes.as_deref().unwrap_or_default();
        let target = match self.target {
            Some(target) if self.given_modes.is_none() || attributes.target_features.is_empty() => {
                return Ok(target);
            }
            Some(target) => Ok(target),
            None if attributes.target_cpu.is_empty() => {
                return Err(Error::options(
                    kernel.loc,
                    "no processor is given, and this kernel has no `target-cpu`",
                ));
            }
            None => Target::parse(&attributes.target_cpu, given),
        };
        let target = target.and_then(|target| target.with_ir_features(&attributes.target_features, given));
        target.map_err(|error| {
            let message = format!("in this kernel's attributes: {error}; `--mattr` overrides them");
            Error::options(kernel.loc, message)
        })
    }
}
