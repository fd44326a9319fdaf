//! The four channels of an R600 register.

/// One of the four 32-bit parts of a register or constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Channel {
    #[default]
    X,
    Y,
    Z,
    W,
}

impl Channel {
    /// The four, in order.
    pub const ALL: [Channel; 4] = [Channel::X, Channel::Y, Channel::Z, Channel::W];
}
