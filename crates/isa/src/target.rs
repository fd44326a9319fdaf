//! A processor with its modes chosen, such as the wave size. This is LLVM's `GCNSubtarget`.
//!
//! Other modules add what follows from that: `opcode` which instructions there are, `occupancy` how many waves fit, and
//! `wait` which counters there are.

use std::fmt;
use std::ops::Deref;

use crate::processor::{Features, Generation, Hazards, PROCESSORS, Processor};
use crate::register::{File, Reg};

/// What code assumes about a mode that the system picks. The values are those of `e_flags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The processor has no such mode.
    Unsupported = 0,
    /// The code runs either way.
    Any = 1,
    /// The code needs it off.
    Off = 2,
    /// The code needs it on.
    On = 3,
}

impl Setting {
    /// Whether the code must cope with the mode being on.
    #[inline]
    pub fn may_be_on(self) -> bool {
        matches!(self, Setting::Any | Setting::On)
    }
}

/// Why a processor name or a list of features was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No processor has this name.
    #[error("unknown processor `{name}`; the known ones are {}", known.join(", "))]
    UnknownProcessor {
        /// The name, as it was written.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// No feature has this name, or its sign is missing.
    #[error(
        "unknown feature `{0}`; the known ones are wavefrontsize32, wavefrontsize64, cumode, xnack and \
         sramecc, each with a + or a -"
    )]
    UnknownFeature(String),
    /// The processor lacks the mode that was asked for.
    #[error("{processor} does not support `{feature}`")]
    Unsupported {
        /// The processor's name.
        processor: &'static str,
        /// The feature, as it was written.
        feature: String,
    },
}

/// What code is compiled for. It dereferences to its [`Processor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The processor's row.
    pub processor: &'static Processor,
    /// Whether a wave has 64 lanes rather than 32.
    pub wave64: bool,
    /// Whether a workgroup stays on one compute unit. It always does before gfx10.
    pub cu_mode: bool,
    /// Replay of memory instructions after a page fault.
    pub xnack: Setting,
    /// ECC on the register files.
    pub sramecc: Setting,
}

impl Deref for Target {
    type Target = Processor;

    #[inline]
    fn deref(&self) -> &Processor {
        self.processor
    }
}

impl Target {
    /// `processor` in its default modes.
    pub fn new(processor: &'static Processor) -> Self {
        let has = |feature| processor.features.contains(feature);
        let setting = |feature| if has(feature) { Setting::Any } else { Setting::Unsupported };
        Target {
            processor,
            wave64: !has(Features::WAVE32),
            cu_mode: !has(Features::WAVE32),
            xnack: setting(Features::XNACK),
            sramecc: setting(Features::SRAMECC),
        }
    }

    /// Reads a target id such as `gfx90a:xnack-`, and features such as `+wavefrontsize64,+cumode`.
    pub fn parse(id: &str, mattr: &str) -> Result<Self, TargetError> {
        let mut parts = id.trim().split(':');
        let name = parts.next().unwrap_or_default();
        let Some(processor) = PROCESSORS.iter().find(|processor| processor.name == name) else {
            let known = PROCESSORS.iter().map(|processor| processor.name).collect();
            return Err(TargetError::UnknownProcessor { name: name.into(), known });
        };
        let mut target = Target::new(processor);
        for part in parts {
            let setting = if part.ends_with('+') { Setting::On } else { Setting::Off };
            target.set(part, part.strip_suffix(['+', '-']), setting)?;
        }
        for part in mattr.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let setting = if part.starts_with('+') { Setting::On } else { Setting::Off };
            target.set(part, part.strip_prefix(['+', '-']), setting)?;
        }
        Ok(target)
    }

    /// Turns a mode on or off. `name` is what was `written` without its sign, if it had one.
    fn set(&mut self, written: &str, name: Option<&str>, setting: Setting) -> Result<(), TargetError> {
        let on = setting == Setting::On;
        let is_rdna = self.supports(Features::WAVE32);
        match name {
            Some("wavefrontsize64") if is_rdna || on => self.wave64 = on,
            Some("wavefrontsize32") if is_rdna || !on => self.wave64 = !on,
            Some("cumode") => self.cu_mode = on || !is_rdna,
            Some("xnack") if self.supports(Features::XNACK) => self.xnack = setting,
            Some("sramecc") if self.supports(Features::SRAMECC) => self.sramecc = setting,
            Some("xnack" | "sramecc") if !on => {}
            Some("wavefrontsize32" | "wavefrontsize64" | "xnack" | "sramecc") => {
                return Err(TargetError::Unsupported { processor: self.name, feature: written.into() });
            }
            _ => return Err(TargetError::UnknownFeature(written.into())),
        }
        Ok(())
    }

    /// The target of a code object, in the default wave size: the true one is in each kernel's descriptor.
    pub fn from_e_flags(e_flags: u32) -> Option<Self> {
        let processor = PROCESSORS.iter().find(|processor| processor.elf_machine == e_flags as u8)?;
        let settings = [Setting::Unsupported, Setting::Any, Setting::Off, Setting::On];
        let setting = |shift: u32| settings[(e_flags >> shift & 3) as usize];
        Some(Target { xnack: setting(8), sramecc: setting(10), ..Target::new(processor) })
    }

    /// The `e_flags` of a code object for this target.
    pub fn e_flags(self) -> u32 {
        let modes = (self.xnack as u32) << 8 | (self.sramecc as u32) << 10;
        u32::from(self.elf_machine) | modes | u32::from(self.generic_version) << 24
    }

    /// The oldest version of the code object that can name this target.
    pub fn code_object_version(self) -> u8 {
        if self.generic_version == 0 { 5 } else { 6 }
    }

    /// The processor's generation.
    #[inline]
    pub fn generation(self) -> Generation {
        self.instruction_set.generation()
    }

    /// Whether the processor has all of `features`.
    #[inline]
    pub fn supports(self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether the processor has any of `hazards` at this wave size.
    #[inline]
    pub fn suffers(self, hazards: Hazards) -> bool {
        let wave64_only = Hazards::PARTIAL_FORWARDING | Hazards::MASK_WRITE | Hazards::MASK_REWRITE;
        self.hazards.intersects(if self.wave64 { hazards } else { hazards - wave64_only })
    }

    /// The lanes in a wave.
    #[inline]
    pub fn wave_size(self) -> u32 {
        32 * u32::from(self.mask_words())
    }

    /// The SGPRs in a lane mask. Every other statement of that width derives from this one.
    #[inline]
    pub fn mask_words(self) -> u8 {
        if self.wave64 { 2 } else { 1 }
    }

    /// VCC, as wide as a lane mask.
    #[inline]
    pub fn vcc(self) -> Reg {
        Reg::new(File::Scalar, Reg::VCC_LO.index, self.mask_words())
    }

    /// Whether there is a [`Reg::NULL`].
    pub(crate) fn has_null(self) -> bool {
        self.generation() > Generation::Gfx9
    }

    /// EXEC, as wide as a lane mask.
    #[inline]
    pub fn exec(self) -> Reg {
        Reg::new(File::Scalar, Reg::EXEC_LO.index, self.mask_words())
    }

    /// The number that the first of `count` consecutive registers of `file` must be a multiple of.
    #[inline]
    pub fn alignment(self, file: File, count: u8) -> u16 {
        match (file, count) {
            (_, 0 | 1) => 1,
            (File::Scalar, 2) => 2,
            (File::Scalar, _) => 4,
            _ if self.supports(Features::ALIGNED_TUPLES) => 2,
            _ => 1,
        }
    }

    /// Whether two vector instructions can issue as one VOPD pair.
    #[inline]
    pub fn has_dual_issue(self) -> bool {
        self.supports(Features::VOPD) && !self.wave64
    }
}

/// Writes the target id, such as `gfx90a:sramecc+:xnack-`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            match setting {
                Setting::On => write!(f, ":{name}+")?,
                Setting::Off => write!(f, ":{name}-")?,
                Setting::Any | Setting::Unsupported => {}
            }
        }
        Ok(())
    }
}
