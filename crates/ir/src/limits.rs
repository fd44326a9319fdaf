//! The largest input that is accepted. Anything beyond gets a quick refusal.

/// Bytes of text in one module.
pub const TEXT_BYTES: usize = 256 << 20;
/// Levels of types within types, and of constants within constants.
pub const NESTING: u32 = 64;
/// Lanes of a vector.
pub const VECTOR_LANES: u32 = 1024;
/// Bits of an integer.
pub const INTEGER_BITS: u32 = 128;
/// Members and lanes, at all levels, of a struct or array that is used as a value.
pub const VALUE_PARTS: u64 = 1 << 16;
/// Bytes of one stack slot.
pub const SLOT_BYTES: u64 = 1 << 24;
/// Bytes of all of a module's globals together.
pub const DATA_BYTES: u64 = 256 << 20;
/// Bytes of an alignment.
pub const ALIGNMENT: u64 = 1 << 32;
/// Work-items in a workgroup.
pub const WORKGROUP_SIZE: u32 = 1024;
