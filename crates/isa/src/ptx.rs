//! NVIDIA's processors, as far as PTX shows them.

use std::fmt;

use crate::TargetError;

/// A version of the PTX language: its major and minor number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The first with `activemask`.
    pub const ACTIVE_MASK: Self = Self(6, 2);
    /// The first in which a variable's contents may hold single bytes of an address.
    pub const ADDRESS_BYTES: Self = Self(7, 1);
    /// The first in which a kernel's parameter has a generic address.
    pub const GENERIC_PARAMS: Self = Self(7, 7);
    /// The first that allows [`LARGE_PARAM_BYTES`].
    pub const LARGE_PARAMS: Self = Self(8, 1);
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}

/// The threads of a warp.
pub const WARP_SIZE: u32 = 32;
/// The barriers of a workgroup.
pub const BARRIERS: u32 = 16;
/// The most shared memory that a kernel's own variables may take. The launch may add more.
pub const STATIC_SHARED_BYTES: u64 = 48 << 10;
/// The most local memory of one thread.
pub const LOCAL_BYTES: u64 = 512 << 10;
/// The size of a module's constant bank.
pub const CONSTANT_BYTES: u64 = 64 << 10;
/// The most that a kernel's parameters may take in every version.
pub const PARAM_BYTES: u64 = 4096;
/// The most that they may take from [`Version::LARGE_PARAMS`] on.
pub const LARGE_PARAM_BYTES: u64 = 32764;

/// One `sm_*` target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processor {
    /// Its name in `.target`.
    pub name: &'static str,
    /// The first version that knows it.
    pub version: Version,
    /// The most shared memory of one workgroup, with what the launch adds.
    pub shared_bytes: u32,
    /// Whether it has `redux.sync`.
    pub warp_reductions: bool,
}

impl Processor {
    /// Checks the modes of a target id and a list of features. There is none to choose.
    pub fn with_modes(self, id: &str, features: &str) -> Result<Self, TargetError> {
        let mut asked = id.split(':').skip(1).chain(features.split(',')).map(str::trim);
        // `+ptx80` allows a version of PTX, and the lowest that serves is always written.
        match asked
            .find(|feature| !matches!(*feature, "" | "+wavefrontsize32") && !feature.starts_with("+ptx"))
        {
            Some(feature) => Err(TargetError::Unsupported { processor: self.name, feature: feature.into() }),
            None => Ok(self),
        }
    }
}

const fn row(name: &'static str, version: Version, shared_kib: u32, warp_reductions: bool) -> Processor {
    Processor { name, version, shared_bytes: shared_kib << 10, warp_reductions }
}

/// Every processor, oldest first.
pub const PROCESSORS: &[Processor] = &[
    row("sm_70", Version(6, 0), 96, false),
    row("sm_75", Version(6, 3), 64, false),
    row("sm_80", Version(7, 0), 163, true),
    row("sm_86", Version(7, 1), 99, true),
    row("sm_89", Version(7, 8), 99, true),
    row("sm_90", Version(7, 8), 227, true),
    row("sm_100", Version(8, 6), 227, true),
    row("sm_120", Version(8, 7), 99, true),
];
