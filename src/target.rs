//! [`Target`]: a processor of any family, with its modes. It does the job of LLVM's triple, `-mcpu` and
//! `-mattr` together.

use std::fmt;

use wavelift_isa::{self as isa, TargetError};

/// A group of processors that share a back end and a kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// AMD's GCN, CDNA and RDNA.
    Amdgcn,
    /// NVIDIA's GPUs, through PTX text.
    Ptx,
    /// AMD's VLIW chips, Evergreen and Northern Islands.
    R600,
}

impl Family {
    /// How the name of a loadable output ends.
    pub fn extension(self) -> &'static str {
        match self {
            Family::Amdgcn => "hsaco",
            Family::Ptx => "ptx",
            Family::R600 => "o",
        }
    }
}

/// What code is compiled for: a processor, with its modes chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub(crate) Machine);

/// Each family's own description of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    Amdgcn(isa::Target),
    Ptx(isa::ptx::Processor),
    R600(&'static isa::r600::Chip),
}

impl Target {
    /// Every processor, in its default modes.
    pub fn all() -> impl Iterator<Item = Target> + Clone {
        let amdgcn = isa::PROCESSORS.iter().map(|processor| Machine::Amdgcn(isa::Target::new(processor)));
        let ptx = isa::ptx::PROCESSORS.iter().copied().map(Machine::Ptx);
        amdgcn.chain(ptx).chain(isa::r600::CHIPS.map(Machine::R600)).map(Target)
    }

    /// Reads a target id such as `gfx90a:xnack-`, and features such as `+wavefrontsize64,+cumode`.
    pub fn parse(id: &str, features: &str) -> Result<Self, TargetError> {
        let name = id.trim().split(':').next().unwrap_or_default();
        let Some(usual) = Self::all().find(|target| target.name() == name) else {
            let known = Self::all().map(Self::name).collect();
            return Err(TargetError::UnknownProcessor { name: name.into(), known });
        };
        Ok(Target(match usual.0 {
            Machine::Amdgcn(_) => Machine::Amdgcn(isa::Target::parse(id, features)?),
            Machine::Ptx(processor) => Machine::Ptx(processor.with_modes(id, features)?),
            Machine::R600(chip) => {
                let mut modes = id.split(':').skip(1).chain(features.split(',')).map(str::trim);
                if let Some(mode) = modes.find(|mode| !mode.is_empty()) {
                    return Err(TargetError::Unsupported { processor: chip.name, feature: mode.into() });
                }
                usual.0
            }
        }))
    }

    /// The processor's family.
    pub fn family(self) -> Family {
        match self.0 {
            Machine::Amdgcn(_) => Family::Amdgcn,
            Machine::Ptx(_) => Family::Ptx,
            Machine::R600(_) => Family::R600,
        }
    }

    /// The processor's name, without its modes.
    pub fn name(self) -> &'static str {
        match self.0 {
            Machine::Amdgcn(target) => target.name,
            Machine::Ptx(processor) => processor.name,
            Machine::R600(chip) => chip.name,
        }
    }

    /// The lanes in a wave.
    pub fn wave_size(self) -> u32 {
        match self.0 {
            Machine::Amdgcn(target) => target.wave_size(),
            Machine::Ptx(_) => isa::ptx::WARP_SIZE,
            Machine::R600(_) => isa::r600::limits::LANES as u32,
        }
    }

    /// The most LDS that one workgroup may have.
    pub fn lds_bytes(self) -> u32 {
        match self.0 {
            Machine::Amdgcn(target) => target.lds_bytes,
            Machine::Ptx(processor) => processor.shared_bytes,
            Machine::R600(chip) => chip.lds_bytes,
        }
    }

    /// This target with the modes that a kernel's `target-features` ask for, where its id and the features that
    /// were `given` leave them open.
    pub(crate) fn with_ir_features(self, features: &str, given: &str) -> Result<Self, TargetError> {
        let Machine::Amdgcn(target) = self.0 else { return Ok(self) };
        // Most features only repeat what the processor's name implies.
        let modes = features.split(',').filter(|feature| match feature.get(1..) {
            Some("xnack") => target.xnack == isa::Setting::Any,
            Some("sramecc") => target.sramecc == isa::Setting::Any,
            Some("wavefrontsize32" | "wavefrontsize64") => !given.contains("wavefrontsize"),
            name => name == Some("cumode"),
        });
        Self::parse(&self.to_string(), &modes.chain([given]).collect::<Vec<_>>().join(","))
    }
}

/// Writes the target id, such as `gfx90a:sramecc+:xnack-`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Machine::Amdgcn(target) => target.fmt(f),
            Machine::Ptx(_) | Machine::R600(_) => f.write_str(self.name()),
        }
    }
}
