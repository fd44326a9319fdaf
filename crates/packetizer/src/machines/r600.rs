//! The slots of R600's bundles.
//!
//! An operation in a vector slot writes the channel of that slot's name. So one whose result must be
//! in a given channel is of a narrower class, which ends in that channel's name.

use crate::dfa::{Description, Needs};

const fn class<'a>(class: &'a str, one_of_each: &'a [&'a [&'a str]]) -> Needs<'a> {
    Needs { class, one_of_each }
}

/// Four vector slots, and the trans slot, which can write any channel.
pub const CYPRESS: Description = Description {
    name: "cypress",
    units: &["x", "y", "z", "w", "t"],
    classes: &[
        class("any", &[&["x", "y", "z", "w", "t"]]),
        class("any.x", &[&["x", "t"]]),
        class("any.y", &[&["y", "t"]]),
        class("any.z", &[&["z", "t"]]),
        class("any.w", &[&["w", "t"]]),
        class("vector", &[&["x", "y", "z", "w"]]),
        class("vector.x", &[&["x"]]),
        class("vector.y", &[&["y"]]),
        class("vector.z", &[&["z"]]),
        class("vector.w", &[&["w"]]),
        class("trans", &[&["t"]]),
        class("whole", &[&["x"], &["y"], &["z"], &["w"], &["t"]]),
    ],
};

/// Four vector slots, of which three or all stand in for the trans slot.
pub const CAYMAN: Description = Description {
    name: "cayman",
    units: &["x", "y", "z", "w"],
    classes: &[
        class("vector", &[&["x", "y", "z", "w"]]),
        class("vector.x", &[&["x"]]),
        class("vector.y", &[&["y"]]),
        class("vector.z", &[&["z"]]),
        class("vector.w", &[&["w"]]),
        class("trans", &[&["x"], &["y"], &["z"]]),
        class("whole", &[&["x"], &["y"], &["z"], &["w"]]),
    ],
};
