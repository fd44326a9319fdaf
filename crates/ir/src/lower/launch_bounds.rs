//! CUDA's `__launch_bounds__`: how a kernel for `nvptx64` may be launched.
//!
//! Newer front ends state them as string attributes, such as `"nvvm.maxntid"="16,16"`. Older ones list *annotations*
//! in the metadata `!nvvm.annotations`, each a symbol with pairs of a key and a number, and mark kernels there too.

use crate::error::{Fallible, refuse, shown};
use crate::{Attributes, Loc};

/// The annotations that make a variable or a parameter into one of the driver's own objects.
const REFUSED_ANNOTATIONS: [&[u8]; 7] =
    [b"managed", b"texture", b"surface", b"sampler", b"rdoimage", b"wroimage", b"rdwrimage"];

/// Refuses an annotation of any symbol, if its key asks for what is not supported.
pub(crate) fn check_annotation_key(loc: Loc, key: &[u8]) -> Fallible<()> {
    if REFUSED_ANNOTATIONS.contains(&key) {
        return refuse(loc, format!("the annotation `{}` is not supported", shown(key)));
    }
    Ok(())
}

/// Whether this annotation makes a function a kernel.
pub(crate) fn marks_kernel(key: &[u8], number: u64) -> bool {
    key == b"kernel" && number == 1
}

/// A kernel's launch bounds, whether attributes or annotations give them.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaunchBounds {
    max_shape: Option<[u32; 3]>,
    required_shape: Option<[u32; 3]>,
    min_workgroups: Option<u32>,
    max_registers: Option<u32>,
}

impl LaunchBounds {
    /// Takes an annotation of a function.
    pub fn add_annotation(&mut self, loc: Loc, key: &[u8], number: u64) -> Fallible<()> {
        if key.starts_with(b"cluster_dim") {
            return refuse(loc, "clusters of workgroups are not supported");
        }
        self.set(key, u32::try_from(number).unwrap_or(u32::MAX));
        Ok(())
    }

    /// Takes a string attribute, by its key behind `nvvm.`.
    pub(super) fn add_attribute(&mut self, loc: Loc, key: &[u8], value: &[u8]) -> Fallible<()> {
        let suffixes: &[&[u8]] = match key {
            b"maxntid" | b"reqntid" => &[b"x", b"y", b"z"],
            _ => &[b""],
        };
        for (index, digits) in String::from_utf8_lossy(value).split(',').enumerate() {
            let (Some(suffix), Ok(number)) = (suffixes.get(index), digits.trim().parse()) else {
                return refuse(loc, "a launch bound must be a number, or one for each axis");
            };
            self.set(&[key, suffix].concat(), number);
        }
        Ok(())
    }

    /// Sets the bound that an annotation's `key` names, if it names one.
    fn set(&mut self, key: &[u8], number: u32) {
        const ONE_WORK_ITEM: [u32; 3] = [1; 3];
        match key {
            b"maxntidx" => self.max_shape.get_or_insert(ONE_WORK_ITEM)[0] = number,
            b"maxntidy" => self.max_shape.get_or_insert(ONE_WORK_ITEM)[1] = number,
            b"maxntidz" => self.max_shape.get_or_insert(ONE_WORK_ITEM)[2] = number,
            b"reqntidx" => self.required_shape.get_or_insert(ONE_WORK_ITEM)[0] = number,
            b"reqntidy" => self.required_shape.get_or_insert(ONE_WORK_ITEM)[1] = number,
            b"reqntidz" => self.required_shape.get_or_insert(ONE_WORK_ITEM)[2] = number,
            b"minctasm" => self.min_workgroups = Some(number),
            b"maxnreg" => self.max_registers = Some(number),
            _ => {}
        }
    }

    /// Sets the bounds in `attributes`.
    pub(super) fn apply(self, attributes: &mut Attributes) {
        if let Some(shape) = self.max_shape {
            // Only the product of the three limits binds a launch.
            attributes.max_workgroup_size = Some(shape.into_iter().fold(1, u32::saturating_mul));
        }
        if let Some(shape) = self.required_shape {
            attributes.required_workgroup = Some(shape);
        }
        attributes.min_workgroups = self.min_workgroups;
        attributes.max_registers = self.max_registers;
    }
}
