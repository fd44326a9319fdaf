//! The largest input that is accepted. Anything beyond gets a quick refusal, which bounds the time, memory and stack
//! that a compilation can take. `docs/ir.md` lists these with the limits of later passes.

/// Bytes of text or bitcode in one module, with its libraries.
pub const TEXT_BYTES: usize = 64 << 20;
/// Operands of the records that one file of bitcode has outside its functions, with those of any one function.
pub const BITCODE_OPERANDS: u64 = 48 << 20;
/// Functions and globals in one module, with its libraries.
pub const SYMBOLS: usize = 1 << 18;
/// Bytes of all their names together.
pub const NAME_BYTES: usize = 16 << 20;
/// Parameters of a function.
pub const PARAMETERS: usize = 1 << 16;
/// Instructions that are read for one module. Each block counts as one, and so does each member or
/// element of a constant.
pub const INSTRUCTIONS: usize = 1 << 21;
/// Levels of types within types, and of constants within constants.
pub const NESTING: u32 = 64;
/// Elements of a vector.
pub const VECTOR_ELEMENTS: u32 = 1024;
/// Bits of an integer.
pub const INTEGER_BITS: u32 = 4096;
/// Bits of an integer that is a scalar of the IR, and so may be a vector's element. A wider one is an aggregate.
pub const SCALAR_BITS: u32 = 128;
/// Members and elements, at all levels, of a struct or array that is used as a value.
pub const VALUE_PARTS: u64 = 1 << 16;
/// Bytes of one stack slot.
pub const SLOT_BYTES: u64 = 1 << 24;
/// Bytes of all of a module's globals together.
pub const DATA_BYTES: u64 = 256 << 20;
/// Bytes of those that are neither `zeroinitializer` nor `undef`, and so take room in the output.
pub const STORED_BYTES: u64 = 32 << 20;
/// Bytes of an alignment.
pub const ALIGNMENT: u64 = 1 << 32;
/// Work-items in a workgroup.
pub const WORKGROUP_SIZE: u32 = 1024;

/// The 32-bit words of all the operands of one piece of inline assembly.
pub const ASSEMBLY_WORDS: u64 = 1024;
