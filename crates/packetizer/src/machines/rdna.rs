//! RDNA's dual issue, VOPD.
//!
//! A pair has two halves, and a few operations exist only in the second. The results go to the register
//! file through two ports, one for the even registers and one for the odd.

use crate::dfa::{Description, Needs};

/// The halves and the write ports.
pub const VOPD: Description = Description {
    name: "vopd",
    units: &["x", "y", "even", "odd"],
    classes: &[
        Needs { class: "either.even", one_of_each: &[&["x", "y"], &["even"]] },
        Needs { class: "either.odd", one_of_each: &[&["x", "y"], &["odd"]] },
        Needs { class: "second.even", one_of_each: &[&["y"], &["even"]] },
        Needs { class: "second.odd", one_of_each: &[&["y"], &["odd"]] },
    ],
};
