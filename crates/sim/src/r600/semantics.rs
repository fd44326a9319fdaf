//! What each R600 operation computes in one lane, as a table from the opcode to a function.
//!
//! Floats are computed in `f64` and rounded, as [`crate::float`] explains. Nothing here comes from the
//! compiler's tables.

use wavelift_isa::r600::{AluOp, RatOp};

use crate::atomic::Atomic;
use crate::float::{Format, cos_turns, max_num, min_num, sin_turns};

/// A result from three sources, of which it may ignore some.
pub type Function = fn([u32; 3]) -> u32;

/// What an ALU operation does.
#[derive(Clone, Copy)]
pub enum Semantics {
    /// Computes a value.
    Value(Function),
    /// Compares its two sources, and gives this value or zero.
    Test(fn(u32, u32) -> bool, u32),
    /// Reads so many bytes of LDS, and extends them with their sign or not.
    Load { bytes: usize, signed: bool },
    /// Writes so many bytes of LDS.
    Store(usize),
    /// Changes a dword of LDS.
    Update(Atomic),
    /// Nothing that a lane would notice.
    Nothing,
}

fn float(bits: u32) -> f64 {
    Format::F32.decode(bits.into())
}

fn round(value: f64) -> u32 {
    Format::F32.encode(value) as u32
}

/// The product of Direct3D 9, in which zero times anything is zero.
fn legacy_product(a: u32, b: u32) -> u32 {
    if float(a) == 0.0 || float(b) == 0.0 { 0 } else { round(float(a) * float(b)) }
}

/// The product of the low 24 bits of two words, as signed numbers.
fn signed_product24(a: u32, b: u32) -> i64 {
    let extend = |word: u32| i64::from((word << 8) as i32 >> 8);
    extend(a) * extend(b)
}

/// The same, as unsigned numbers.
fn unsigned_product24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

/// `width` bits of `value` from `offset` up, sign-extended.
fn signed_field(value: u32, offset: u32, width: u32) -> u32 {
    match width % 32 {
        0 => 0,
        width => {
            let unused = 32 - width;
            ((value as i32).wrapping_shr(offset) << unused >> unused) as u32
        }
    }
}

/// The same, zero-extended.
fn unsigned_field(value: u32, offset: u32, width: u32) -> u32 {
    value.wrapping_shr(offset) & (1u32.wrapping_shl(width) - 1)
}

/// A count of zeros, or -1 if there was nothing but zeros.
fn position(zeros: u32) -> u32 {
    if zeros == u32::BITS { u32::MAX } else { zeros }
}

/// `bits` brought within 0.0 and 1.0. NaN becomes 0.0.
pub fn clamp(bits: u32) -> u32 {
    round(min_num(max_num(float(bits), 0.0), 1.0))
}

/// What `op` does.
pub fn semantics(op: AluOp) -> Semantics {
    use AluOp::*;
    const ONE: u32 = 1f32.to_bits();
    let test = |holds| {
        Semantics::Test(holds, if matches!(op, Sete | Setgt | Setge | Setne) { ONE } else { u32::MAX })
    };
    Semantics::Value(match op {
        Add => |[a, b, _]| round(float(a) + float(b)),
        Mul => |[a, b, _]| legacy_product(a, b),
        MulIeee => |[a, b, _]| round(float(a) * float(b)),
        Muladd => |[a, b, c]| round(float(legacy_product(a, b)) + float(c)),
        MuladdIeee => |[a, b, c]| round(float(round(float(a) * float(b))) + float(c)),
        Fma => |[a, b, c]| Format::F32.fma(a.into(), b.into(), c.into()) as u32,
        Max => |[a, b, _]| if float(a) >= float(b) { a } else { b },
        Min => |[a, b, _]| if float(a) < float(b) { a } else { b },
        MaxDx10 => |[a, b, _]| round(max_num(float(a), float(b))),
        MinDx10 => |[a, b, _]| round(min_num(float(a), float(b))),
        Fract => |[a, ..]| round(float(a) - libm::floor(float(a))),
        Trunc => |[a, ..]| round(libm::trunc(float(a))),
        Ceil => |[a, ..]| round(libm::ceil(float(a))),
        Rndne => |[a, ..]| round(libm::rint(float(a))),
        Floor => |[a, ..]| round(libm::floor(float(a))),

        Sete | SeteDx10 | PredSete => return test(|a, b| float(a) == float(b)),
        Setgt | SetgtDx10 | PredSetgt => return test(|a, b| float(a) > float(b)),
        Setge | SetgeDx10 | PredSetge => return test(|a, b| float(a) >= float(b)),
        Setne | SetneDx10 | PredSetne => return test(|a, b| float(a) != float(b)),
        SeteInt | PredSeteInt => return test(|a, b| a == b),
        SetgtInt | PredSetgtInt => return test(|a, b| a as i32 > b as i32),
        SetgeInt | PredSetgeInt => return test(|a, b| a as i32 >= b as i32),
        SetneInt | PredSetneInt => return test(|a, b| a != b),
        SetgtUint | PredSetgtUint => return test(|a, b| a > b),
        SetgeUint | PredSetgeUint => return test(|a, b| a >= b),
        Cnde => |[a, b, c]| if float(a) == 0.0 { b } else { c },
        Cndgt => |[a, b, c]| if float(a) > 0.0 { b } else { c },
        Cndge => |[a, b, c]| if float(a) >= 0.0 { b } else { c },
        CndeInt => |[a, b, c]| if a == 0 { b } else { c },
        CndgtInt => |[a, b, c]| if a as i32 > 0 { b } else { c },
        CndgeInt => |[a, b, c]| if a as i32 >= 0 { b } else { c },

        Mov | MovaInt => |[a, ..]| a,
        AshrInt => |[a, b, _]| (a as i32).wrapping_shr(b) as u32,
        LshrInt => |[a, b, _]| a.wrapping_shr(b),
        LshlInt => |[a, b, _]| a.wrapping_shl(b),
        AndInt => |[a, b, _]| a & b,
        OrInt => |[a, b, _]| a | b,
        XorInt => |[a, b, _]| a ^ b,
        NotInt => |[a, ..]| !a,
        AddInt => |[a, b, _]| a.wrapping_add(b),
        SubInt => |[a, b, _]| a.wrapping_sub(b),
        AddcUint => |[a, b, _]| a.overflowing_add(b).1.into(),
        SubbUint => |[a, b, _]| (a < b).into(),
        MaxInt => |[a, b, _]| (a as i32).max(b as i32) as u32,
        MinInt => |[a, b, _]| (a as i32).min(b as i32) as u32,
        MaxUint => |[a, b, _]| a.max(b),
        MinUint => |[a, b, _]| a.min(b),

        BfrevInt => |[a, ..]| a.reverse_bits(),
        BcntInt => |[a, ..]| a.count_ones(),
        FfbhUint => |[a, ..]| position(a.leading_zeros()),
        FfblInt => |[a, ..]| position(a.trailing_zeros()),
        FfbhInt => |[a, ..]| position(a.leading_zeros().max(a.leading_ones())),
        BfmInt => |[width, offset, _]| (1u32.wrapping_shl(width) - 1).wrapping_shl(offset),
        BfeUint => |[a, offset, width]| unsigned_field(a, offset, width),
        BfeInt => |[a, offset, width]| signed_field(a, offset, width),
        BfiInt => |[mask, a, b]| a & mask | b & !mask,
        BitAlignInt => |[high, low, count]| ((u64::from(high) << 32 | u64::from(low)) >> (count % 32)) as u32,
        ByteAlignInt => {
            |[high, low, count]| ((u64::from(high) << 32 | u64::from(low)) >> (count % 4 * 8)) as u32
        }

        MulloInt | MulloUint => |[a, b, _]| a.wrapping_mul(b),
        MulhiInt => |[a, b, _]| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
        MulhiUint => |[a, b, _]| ((u64::from(a) * u64::from(b)) >> 32) as u32,
        MulInt24 => |[a, b, _]| signed_product24(a, b) as u32,
        MulUint24 => |[a, b, _]| unsigned_product24(a, b) as u32,
        MulhiInt24 => |[a, b, _]| (signed_product24(a, b) >> 32) as u32,
        MulhiUint24 => |[a, b, _]| (unsigned_product24(a, b) >> 32) as u32,
        MuladdInt24 => |[a, b, c]| c.wrapping_add(signed_product24(a, b) as u32),
        MuladdUint24 => |[a, b, c]| c.wrapping_add(unsigned_product24(a, b) as u32),
        RecipUint => |[a, ..]| if a < 2 { u32::MAX } else { ((1 << 32) / u64::from(a)) as u32 },

        ExpIeee => |[a, ..]| round(libm::exp2(float(a))),
        LogIeee => |[a, ..]| round(libm::log2(float(a))),
        RecipIeee => |[a, ..]| round(1.0 / float(a)),
        RecipsqrtIeee => |[a, ..]| round(1.0 / libm::sqrt(float(a))),
        RecipsqrtClamped => {
            |[a, ..]| round((1.0 / libm::sqrt(float(a))).clamp(f32::MIN.into(), f32::MAX.into()))
        }
        SqrtIeee => |[a, ..]| round(libm::sqrt(float(a))),
        Sin => |[a, ..]| round(sin_turns(float(a))),
        Cos => |[a, ..]| round(cos_turns(float(a))),

        FltToInt => |[a, ..]| float(a) as i32 as u32,
        FltToUint => |[a, ..]| float(a) as u32,
        IntToFlt => |[a, ..]| round((a as i32).into()),
        UintToFlt => |[a, ..]| round(a.into()),
        Flt32ToFlt16 => |[a, ..]| Format::F16.encode(float(a)) as u32,
        Flt16ToFlt32 => |[a, ..]| round(Format::F16.decode(a.into())),
        Ubyte0Flt => |[a, ..]| round(a.to_le_bytes()[0].into()),
        Ubyte1Flt => |[a, ..]| round(a.to_le_bytes()[1].into()),
        Ubyte2Flt => |[a, ..]| round(a.to_le_bytes()[2].into()),
        Ubyte3Flt => |[a, ..]| round(a.to_le_bytes()[3].into()),

        Nop | GroupBarrier => return Semantics::Nothing,
        LdsReadRet => return Semantics::Load { bytes: 4, signed: false },
        LdsByteReadRet | LdsUbyteReadRet => {
            return Semantics::Load { bytes: 1, signed: op == LdsByteReadRet };
        }
        LdsShortReadRet | LdsUshortReadRet => {
            return Semantics::Load { bytes: 2, signed: op == LdsShortReadRet };
        }
        LdsWrite | LdsWriteRel => return Semantics::Store(4),
        LdsShortWrite => return Semantics::Store(2),
        LdsByteWrite => return Semantics::Store(1),
        LdsAdd | LdsAddRet => return update(RatOp::Add),
        LdsSub | LdsSubRet => return update(RatOp::Sub),
        LdsInc | LdsIncRet => return update(RatOp::IncUint),
        LdsDec | LdsDecRet => return update(RatOp::DecUint),
        LdsMinInt | LdsMinIntRet => return update(RatOp::MinInt),
        LdsMaxInt | LdsMaxIntRet => return update(RatOp::MaxInt),
        LdsMinUint | LdsMinUintRet => return update(RatOp::MinUint),
        LdsMaxUint | LdsMaxUintRet => return update(RatOp::MaxUint),
        LdsAnd | LdsAndRet => return update(RatOp::And),
        LdsOr | LdsOrRet => return update(RatOp::Or),
        LdsXor | LdsXorRet => return update(RatOp::Xor),
        LdsMskor | LdsMskorRet => return update(RatOp::Mskor),
        LdsXchgRet => return update(RatOp::XchgRtn),
        LdsCmpStore | LdsCmpXchgRet => return update(RatOp::CmpXchg),
    })
}

fn update(op: RatOp) -> Semantics {
    Semantics::Update(atomic(op))
}

/// What `op` does to one dword of memory.
pub fn atomic(op: RatOp) -> Atomic {
    use RatOp::*;
    let name = match op {
        StoreRaw | StoreDword | XchgRtn => "swap_b32",
        CmpXchg | CmpXchgRtn => "cmpswap_b32",
        Add | AddRtn => "add_u32",
        Sub | SubRtn => "sub_u32",
        MinInt | MinIntRtn => "min_i32",
        MinUint | MinUintRtn => "min_u32",
        MaxInt | MaxIntRtn => "max_i32",
        MaxUint | MaxUintRtn => "max_u32",
        And | AndRtn => "and_b32",
        Or | OrRtn => "or_b32",
        Xor | XorRtn => "xor_b32",
        Mskor => "mskor_b32",
        IncUint | IncUintRtn => "inc_u32",
        DecUint | DecUintRtn => "dec_u32",
    };
    Atomic::named(name).expect("amdgcn inherited every one of them")
}
