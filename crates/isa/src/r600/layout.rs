//! The bit layouts of R600's instructions. The encoder and the decoder both work from these tables.

use super::Predicate;
use crate::field::{Field, bit, bits};

/// The fields of a control-flow instruction without an ALU clause.
pub mod cf {
    use super::*;

    pub const ADDRESS: Field = bits(23, 0);
    pub const POPS: Field = bits(34, 32);
    pub const COUNT: Field = bits(47, 42);
    pub const END: Field = bit(53);
    pub const OP: Field = bits(61, 54);
    /// Tells an ALU clause from the rest.
    pub const IS_ALU: Field = bit(61);
    /// Makes the instruction wait for the earlier ones.
    pub const BARRIER: Field = bit(63);

    pub const FETCH_OP: u32 = 1;
    pub const END_OP: u32 = 32;
    pub const RAT_OP: u32 = 0x56;
    pub const UNCACHED_RAT_OP: u32 = 0x57;
}

/// A control-flow instruction that runs an ALU clause.
pub mod clause {
    use super::*;

    pub const ADDRESS: Field = bits(21, 0);
    pub const BANK: [Field; 2] = [bits(25, 22), bits(29, 26)];
    pub const LINES: [Field; 2] = [bits(31, 30), bits(33, 32)];
    pub const LINE: [Field; 2] = [bits(41, 34), bits(49, 42)];
    pub const COUNT: Field = bits(56, 50);
    pub const OP: Field = bits(61, 58);
}

/// A store or an atomic: an export to a random access target.
pub mod rat {
    use super::*;

    pub const OP: Field = bits(9, 4);
    /// Always set: the address comes from a register.
    pub const INDEXED: Field = bit(13);
    pub const ACKNOWLEDGE: Field = bit(14);
    pub const DATA: Field = bits(21, 15);
    pub const INDEX: Field = bits(29, 23);
    pub const MASK: Field = bits(47, 44);
    pub const MARK: Field = bit(62);
}

/// An ALU instruction. An array has a field for each source.
pub mod alu {
    use super::*;

    pub const SELECT: [Field; 3] = [bits(8, 0), bits(21, 13), bits(40, 32)];
    pub const RELATIVE: [Field; 3] = [bit(9), bit(22), bit(41)];
    pub const CHANNEL: [Field; 3] = [bits(11, 10), bits(24, 23), bits(43, 42)];
    pub const NEG: [Field; 3] = [bit(12), bit(25), bit(44)];
    pub const INDEX_MODE: Field = bits(28, 26);
    pub const PREDICATE: Field = bits(30, 29);
    pub const LAST: Field = bit(31);
    pub const SWIZZLE: Field = bits(52, 50);
    pub const DST: Field = bits(59, 53);
    pub const DST_RELATIVE: Field = bit(60);
    pub const DST_CHANNEL: Field = bits(62, 61);
    pub const CLAMP: Field = bit(63);

    pub const ABS: [Field; 2] = [bit(32), bit(33)];
    pub const UPDATE_EXEC: Field = bit(34);
    pub const UPDATE_PREDICATE: Field = bit(35);
    pub const WRITE: Field = bit(36);
    pub const OUTPUT_SCALE: Field = bits(38, 37);
    pub const OP2: Field = bits(49, 39);

    pub const OP3: Field = bits(49, 45);
    /// Zero in the two-source format.
    pub const IS_OP3: Field = bits(49, 47);

    /// The three-source operation that stands for all of LDS.
    pub const LDS: u32 = 0x11;
    pub const LDS_OP: Field = bits(58, 53);
    /// From its lowest bit up.
    pub const LDS_OFFSET: [Field; 6] = [bit(59), bit(44), bit(60), bit(63), bit(12), bit(25)];

    pub const PREDICATES: [(Predicate, u32); 3] =
        [(Predicate::Always, 0), (Predicate::IfFalse, 2), (Predicate::IfTrue, 3)];
}

/// The numbers of ALU sources. Those below `KCACHE` are GPRs.
pub mod select {
    pub const KCACHE: u32 = 128;
    pub const WINDOW: u32 = 32;
    pub const KCACHE_END: u32 = KCACHE + 2 * WINDOW;
    pub const POP: u32 = 221;
    pub const INLINE: u32 = 248;
    pub const LITERAL: u32 = 253;
    pub const PV: u32 = 254;
    pub const PS: u32 = 255;
}

/// A vertex fetch, which is how a kernel loads.
pub mod fetch {
    use super::*;

    pub const TYPE: Field = bits(6, 5);
    pub const BUFFER: Field = bits(15, 8);
    pub const ADDRESS: Field = bits(22, 16);
    pub const ADDRESS_CHANNEL: Field = bits(25, 24);
    pub const MEGA_COUNT: Field = bits(31, 26);
    pub const DST: Field = bits(38, 32);
    pub const SELECT: [Field; 4] = [bits(43, 41), bits(46, 44), bits(49, 47), bits(52, 50)];
    pub const FORMAT: Field = bits(59, 54);
    pub const NUMBER_FORMAT: Field = bits(61, 60);
    pub const OFFSET: Field = bits(79, 64);
    pub const MEGA_FETCH: Field = bit(83);

    /// The type that adds no vertex or instance number to the address.
    pub const PLAIN: u32 = 2;
    pub const INTEGER: u32 = 1;
    pub const KEEP: u32 = 7;
}
