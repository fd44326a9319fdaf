//! NVIDIA's processors and their limits, as far as PTX shows them. PTX is a virtual instruction set, so there are no
//! encodings here: NVIDIA's `ptxas` compiles it further.

use std::fmt;

use crate::target::TargetError;

/// A version of the PTX language: its major and minor number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// The first with `activemask`.
    pub const ACTIVE_MASK: Self = Self(6, 2);
    /// The first in which a variable's contents may hold single bytes of an address.
    pub const ADDRESS_BYTES: Self = Self(7, 1);
    /// The first with `alloca`.
    pub const DYNAMIC_STACK: Self = Self(7, 3);
    /// The first in which a kernel's parameter has a generic address.
    pub const GENERIC_PARAMS: Self = Self(7, 7);
    /// The first that allows [`LARGE_PARAM_BYTES`].
    pub const LARGE_PARAMS: Self = Self(8, 1);
    /// The first with registers of 128 bits.
    pub const WIDE_REGISTERS: Self = Self(8, 3);
    /// The last of CUDA 12.
    pub const NEWEST: Self = Self(8, 8);

    /// The version that a list of features such as `+sm_80,+ptx78` allows, if it names one.
    pub fn among(features: &str) -> Option<Self> {
        let numbers =
            features.split(',').filter_map(|feature| feature.trim().strip_prefix("+ptx")?.parse().ok());
        numbers.max().map(|number: u8| Self(number / 10, number % 10))
    }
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

/// A function that the driver gives to every module. PTX calls these *system calls*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DriverFunction {
    /// Its name.
    pub name: &'static str,
    /// The bytes of each parameter.
    pub params: &'static [u32],
    /// The bytes of its result; 0 if it has none.
    pub result: u32,
}

impl DriverFunction {
    /// All of them.
    pub const ALL: [Self; 4] = [
        Self { name: "vprintf", params: &[8, 8], result: 4 },
        Self { name: "malloc", params: &[8], result: 8 },
        Self { name: "free", params: &[8], result: 0 },
        Self { name: "__assertfail", params: &[8, 8, 4, 8, 8], result: 0 },
    ];

    /// The one of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name == name)
    }
}

/// One `sm_*` target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processor {
    /// Its name in `.target`.
    pub name: &'static str,
    /// The first version that knows it.
    pub version: Version,
    /// The most shared memory of one workgroup, with what the launch adds.
    pub shared_bytes: u32,
}

impl Processor {
    /// The number in its name. It has the instructions of every lower one.
    pub fn architecture(self) -> u32 {
        self.name.trim_start_matches("sm_").parse().expect("every name is `sm_` and a number")
    }

    /// Whether it has `redux.sync`.
    pub fn has_warp_reductions(self) -> bool {
        self.architecture() >= 80
    }

    /// Checks the modes of a target id and a list of features. There is none to choose.
    pub fn with_modes(self, id: &str, features: &str) -> Result<Self, TargetError> {
        let mut asked = id.split(':').skip(1).chain(features.split(',')).map(str::trim);
        // `+ptx80` allows a version of PTX, but the output always names the lowest version that it needs.
        let is_harmless =
            |feature: &str| matches!(feature, "" | "+wavefrontsize32") || feature.starts_with("+ptx");
        match asked.find(|feature| !is_harmless(feature)) {
            Some(feature) => Err(TargetError::Unsupported { processor: self.name, feature: feature.into() }),
            None => Ok(self),
        }
    }
}

/// Every processor, oldest first.
#[rustfmt::skip]
pub const PROCESSORS: &[Processor] = &[
    Processor { name: "sm_70",  version: Version(6, 0), shared_bytes:  96 << 10 },
    Processor { name: "sm_75",  version: Version(6, 3), shared_bytes:  64 << 10 },
    Processor { name: "sm_80",  version: Version(7, 0), shared_bytes: 163 << 10 },
    Processor { name: "sm_86",  version: Version(7, 1), shared_bytes:  99 << 10 },
    Processor { name: "sm_89",  version: Version(7, 8), shared_bytes:  99 << 10 },
    Processor { name: "sm_90",  version: Version(7, 8), shared_bytes: 227 << 10 },
    Processor { name: "sm_100", version: Version(8, 6), shared_bytes: 227 << 10 },
    Processor { name: "sm_120", version: Version(8, 7), shared_bytes:  99 << 10 },
];
