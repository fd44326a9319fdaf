//! A processor with its modes chosen.

use std::fmt;
use std::ops::{Deref, RangeInclusive};

use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{File, Reg};
use crate::processor::{Features, Generation, Hazards, PROCESSORS, Processor};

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
        let processor = PROCESSORS.iter().find(|processor| processor.name == name);
        let mut target = Target::new(processor.ok_or_else(|| {
            let known = PROCESSORS.iter().map(|processor| processor.name).collect();
            TargetError::UnknownProcessor { name: name.into(), known }
        })?);
        for part in parts {
            target.set(part, part.strip_suffix(['+', '-']), part.ends_with('+'))?;
        }
        for part in mattr.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            target.set(part, part.strip_prefix(['+', '-']), part.starts_with('+'))?;
        }
        Ok(target)
    }

    fn set(&mut self, written: &str, name: Option<&str>, on: bool) -> Result<(), TargetError> {
        let setting = if on { Setting::On } else { Setting::Off };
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

    /// Whether the processor has `opcode`.
    #[inline]
    pub fn has(self, opcode: Opcode) -> bool {
        opcode.info().number(self.instruction_set).is_some()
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
        1 + u8::from(self.wave64)
    }

    /// VCC, as wide as a lane mask.
    #[inline]
    pub fn vcc(self) -> Reg {
        Reg::new(File::Scalar, Reg::VCC_LO.index, self.mask_words())
    }

    /// EXEC, as wide as a lane mask.
    #[inline]
    pub fn exec(self) -> Reg {
        Reg::new(File::Scalar, Reg::EXEC_LO.index, self.mask_words())
    }

    /// Of the 32-bit and the 64-bit form of a scalar operation, the one that works on a lane mask.
    #[inline]
    pub fn mask_opcode(self, narrow: Opcode, wide: Opcode) -> Opcode {
        if self.mask_words() == 1 { narrow } else { wide }
    }

    /// The number that the first of `count` consecutive registers of `file` must be a multiple of.
    #[inline]
    pub fn alignment(self, file: File, count: u8) -> u16 {
        match (file, count) {
            (_, 0 | 1) => 1,
            (File::Scalar, 2) => 2,
            (File::Scalar, _) => 4,
            _ => 1 + u16::from(self.supports(Features::ALIGNED_TUPLES)),
        }
    }

    /// How many distinct scalar registers and literals the vector instruction `opcode` may read.
    #[inline]
    pub fn constant_bus_limit(self, opcode: Opcode) -> u32 {
        match opcode {
            Opcode::VLshlrevB64 | Opcode::VLshrrevB64 | Opcode::VAshrrevI64 => 1,
            _ => self.constant_bus,
        }
    }

    /// Whether two vector instructions can issue as one VOPD pair.
    #[inline]
    pub fn has_dual_issue(self) -> bool {
        self.supports(Features::VOPD) && !self.wave64
    }

    /// Whether the first result of `opcode` must be disjoint from its sources.
    ///
    /// The accumulator of a matrix instruction is exempt: it may be the very same registers as the result.
    pub fn is_early_clobber(self, opcode: Opcode) -> bool {
        let info = opcode.info();
        match opcode {
            Opcode::VMadU64U32 | Opcode::VMadI64I32 => self.suffers(Hazards::MAD64_EARLY_CLOBBER),
            _ if info.is(Flags::MFMA) => info.defs[0].words(self) > 4,
            _ => info.is(Flags::EARLY_CLOBBER | Flags::WMMA),
        }
    }

    /// The values that the memory instruction `opcode` can hold in its `offset`.
    pub fn offsets(self, opcode: Opcode) -> RangeInclusive<i32> {
        let info = opcode.info();
        match info.format {
            Format::Global | Format::Scratch => self.global_offsets.clone(),
            Format::Flat => self.flat_offsets.clone(),
            Format::Buffer => self.buffer_offsets.clone(),
            Format::Smem => self.scalar_offsets.clone(),
            Format::Ds if info.is(Flags::TWO_ADDRESSES) => 0..=0xff,
            Format::Ds => 0..=0xffff,
            _ => 0..=0,
        }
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
