//! What a loop's author wants done with it: `#pragma unroll`, which front ends write as `!llvm.loop`.

/// A wish about unrolling. The jump or branch that ends a loop's latch holds it, as its immediate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unrolling {
    /// The compiler decides.
    #[default]
    ByCost,
    /// The body should appear so many times. Once means not to unroll.
    Count(u16),
    /// The loop should go away.
    Full,
}

impl Unrolling {
    /// `llvm.loop.unroll.disable`.
    pub const NEVER: Self = Self::Count(1);

    /// The immediate of a jump or a branch with this wish.
    pub fn to_imm(self) -> u32 {
        match self {
            Self::ByCost => 0,
            Self::Count(count) => count.into(),
            Self::Full => u32::MAX,
        }
    }

    /// The inverse of [`Unrolling::to_imm`].
    pub fn from_imm(imm: u32) -> Self {
        match u16::try_from(imm) {
            Ok(0) => Self::ByCost,
            Ok(count) => Self::Count(count),
            Err(_) => Self::Full,
        }
    }

    /// The wish that a property of a loop states, if it states one.
    pub(crate) fn from_property(name: &[u8], number: Option<u128>) -> Option<Self> {
        Some(match name.strip_prefix(b"llvm.loop.")? {
            b"unroll.disable" | b"disable_nonforced" => Self::NEVER,
            b"unroll.full" | b"unroll.enable" => Self::Full,
            b"unroll.count" => Self::from_imm(u32::try_from(number?).ok()?),
            _ => return None,
        })
    }

    /// The members of the property that states this wish.
    pub(crate) fn property(self) -> Option<String> {
        match self {
            Self::ByCost => None,
            Self::Count(count) => Some(format!("!\"llvm.loop.unroll.count\", i32 {count}")),
            Self::Full => Some("!\"llvm.loop.unroll.full\"".to_owned()),
        }
    }
}
