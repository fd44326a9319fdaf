//! The version in a triple such as `amdgpu9.42-amd-amdhsa`, which LLVM calls its *subarchitecture*.
//!
//! Two digits after the dot name one processor: `9.42` is gfx942. Fewer name a family, such as `9.4` or `11`.

use std::fmt;

/// The processors that a triple allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subarch {
    major: String,
    minor: String,
}

impl Subarch {
    /// Reads what follows `amdgpu`, such as `9.0a`.
    pub fn parse(version: &str) -> Option<Self> {
        let (major, minor) = version.split_once('.').unwrap_or((version, ""));
        let is_valid = major.parse::<u8>().is_ok()
            && minor.len() <= 3
            && minor.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_valid.then(|| Self { major: major.to_owned(), minor: minor.to_owned() })
    }

    /// The processor to compile for if no other is given. A family has a generic one.
    pub fn processor(&self) -> String {
        let Self { major, minor } = self;
        match minor.len() {
            0 => format!("gfx{major}-generic"),
            1 => format!("gfx{major}-{minor}-generic"),
            _ => format!("gfx{major}{minor}"),
        }
    }

    /// Whether IR for this triple may be compiled for `processor`. A family allows all of its major version.
    pub fn allows(&self, processor: &str) -> bool {
        let is_family = self.minor.len() < 2;
        processor == self.processor() || (is_family && major_version(processor) == Some(&self.major))
    }
}

/// `9` for `gfx90a` and for `gfx9-4-generic`.
fn major_version(processor: &str) -> Option<&str> {
    let version = processor.strip_prefix("gfx")?;
    match version.split_once('-') {
        Some((major, _)) => Some(major),
        None => version.get(..version.len().checked_sub(2)?),
    }
}

impl fmt::Display for Subarch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let dot = if self.minor.is_empty() { "" } else { "." };
        write!(out, "amdgpu{}{dot}{}", self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_names_a_processor_or_a_family() {
        let subarch = |version| Subarch::parse(version).unwrap();
        assert_eq!(
            ["9.0a", "12.01", "9.4", "11"].map(|version| subarch(version).processor()),
            ["gfx90a", "gfx1201", "gfx9-4-generic", "gfx11-generic"]
        );
        assert!(subarch("9.42").allows("gfx942") && !subarch("9.42").allows("gfx950"));
        assert!(subarch("9.4").allows("gfx950") && subarch("11").allows("gfx1151"));
        assert!(!subarch("11").allows("gfx1201") && !subarch("11").allows("sm_80"));
        assert_eq!(Subarch::parse("x"), None);
    }
}
