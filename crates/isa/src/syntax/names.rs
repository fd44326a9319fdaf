//! What assembly text calls the values of an instruction's fields. A list is in the order of the values.

use crate::inst::{Cache, Encoding};
use crate::opcode::{Flags, Format, Info};
use crate::processor::{Features, Generation};
use crate::target::Target;

/// What follows a mnemonic to ask for an encoding. A suffix comes before the shorter ones that it ends in.
pub const ENCODING_SUFFIXES: [(Encoding, &str); 5] = [
    (Encoding::E64Dpp, "_e64_dpp"),
    (Encoding::E32, "_e32"),
    (Encoding::E64, "_e64"),
    (Encoding::Sdwa, "_sdwa"),
    (Encoding::Dpp, "_dpp"),
];

/// The floating-point inline constants.
pub const INLINE_FLOATS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

/// The values of `omod`, from 1 on.
pub const OUTPUT_MODIFIERS: [(&str, u8); 3] = [("mul", 2), ("mul", 4), ("div", 2)];

/// The values of [`Select`](crate::Select).
pub const SELECTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];

/// The values of [`Unused`](crate::Unused).
pub const UNUSED: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

/// The DPP controls whose low four bits are an amount, as in `row_shr:2`.
pub fn dpp_rows(target: Target) -> [(u32, &'static str); 5] {
    let share = if target.generation() == Generation::Gfx9 { "row_newbcast" } else { "row_share" };
    [(0x100, "row_shl"), (0x110, "row_shr"), (0x120, "row_ror"), (0x150, share), (0x160, "row_xmask")]
}

/// The DPP controls that are a single value, with the number that follows the name.
pub const DPP_PATTERNS: [(u32, &str, Option<u8>); 8] = [
    (0x130, "wave_shl", Some(1)),
    (0x134, "wave_rol", Some(1)),
    (0x138, "wave_shr", Some(1)),
    (0x13c, "wave_ror", Some(1)),
    (0x140, "row_mirror", None),
    (0x141, "row_half_mirror", None),
    (0x142, "row_bcast", Some(15)),
    (0x143, "row_bcast", Some(31)),
];

/// The bits of the cache policy, before gfx12.
pub fn cache_bits(info: &Info, target: Target) -> [(Cache, &'static str); 4] {
    if target.supports(Features::SCOPE_BITS) && info.format != Format::Smem {
        [(Cache::SC0, "sc0"), (Cache::NT, "nt"), (Cache::DLC, "dlc"), (Cache::SC1, "sc1")]
    } else {
        [(Cache::GLC, "glc"), (Cache::SLC, "slc"), (Cache::DLC, "dlc"), (Cache::SC1, "scc")]
    }
}

/// The scopes of gfx12.
pub const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];

/// At system scope, this temporal hint of a load or a store goes by the name `BYPASS`.
pub const BYPASS_HINT: usize = 3;

/// The temporal hints of gfx12: their common prefix, and the rest of each.
pub fn temporal_hints(info: &Info) -> (&'static str, [&'static str; 8]) {
    if info.is(Flags::ATOMIC) {
        (
            "TH_ATOMIC_",
            ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RESERVED", "CASCADE_NT", "RESERVED"],
        )
    } else if info.is(Flags::STORE) {
        ("TH_STORE_", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"])
    } else {
        ("TH_LOAD_", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "RESERVED"])
    }
}

/// The values of [`Dimension`](crate::Dimension), which may follow [`DIMENSION_PREFIX`].
pub const DIMENSIONS: [&str; 8] =
    ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
pub const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";
