//! R600's opcode table. Every ALU operation has a row: its mnemonic, its number, how many sources it reads, and the
//! slots that it may use on cypress and on cayman.

use super::Chip;

/// Which slots of a bundle can run an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    /// The slot of its destination's channel, or t if there is one and that slot is taken.
    Any,
    /// The slot of its destination's channel.
    Vector,
    /// Slot t.
    Trans,
    /// Slot x.
    First,
    /// Slots x, y and z together, with equal sources, and w too if the result goes there.
    Three,
    /// All four slots together, with equal sources.
    Four,
    /// Mesa says a vector slot, Multi2Sim says t and LLVM uses both. The operation is safe by every account only
    /// alone in its bundle, with its result read from the GPR rather than from PV or PS.
    Disputed,
    /// None: the chip lacks it.
    Absent,
}

/// How the second word of an ALU instruction is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AluFormat {
    /// Up to two sources, which may have `abs`. The write is optional.
    Op2,
    /// Three sources without `abs`. It always writes.
    Op3,
    /// Up to three sources without modifiers, and no destination.
    Lds,
}

/// A row of the table.
#[derive(Debug)]
#[non_exhaustive]
pub struct AluInfo {
    /// The name in listings.
    pub mnemonic: &'static str,
    /// The layout of the instruction.
    pub format: AluFormat,
    /// The number within that format.
    pub code: u8,
    /// How many sources it reads.
    pub sources: usize,
    slots: [Slots; 2],
}

macro_rules! operations {
    ($($format:ident {
        $($name:ident $mnemonic:ident $code:literal $sources:literal $cypress:ident $cayman:ident;)*
    })*) => {
        /// What an ALU instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum AluOp {
            $($(#[doc = concat!("`", stringify!($mnemonic), "`")] $name,)*)*
        }

        impl AluOp {
            /// Every operation, in the order of the table.
            pub const ALL: &[AluOp] = &[$($(AluOp::$name,)*)*];

            pub(super) fn numbered(format: AluFormat, code: u32) -> Option<AluOp> {
                match (format, code) {
                    $($((AluFormat::$format, $code) => Some(AluOp::$name),)*)*
                    _ => None,
                }
            }
        }

        static INFO: [AluInfo; AluOp::ALL.len()] = [$($(AluInfo {
            mnemonic: stringify!($mnemonic),
            format: AluFormat::$format,
            code: $code,
            sources: $sources,
            slots: [Slots::$cypress, Slots::$cayman],
        },)*)*];
    };
}

impl AluOp {
    /// Its row of the table.
    pub fn info(self) -> &'static AluInfo {
        &INFO[self as usize]
    }

    /// Where it may go in a bundle of `chip`.
    pub fn slots(self, chip: &Chip) -> Slots {
        self.info().slots[chip.column]
    }

    /// Whether it is one of the `PRED_SET` comparisons.
    pub fn is_pred_set(self) -> bool {
        (AluOp::PredSetgtUint..=AluOp::PredSetneInt).contains(&self)
    }

    /// Whether it computes a value for a register, PV or PS.
    pub fn has_result(self) -> bool {
        !(self.is_lds()
            || self.is_pred_set()
            || matches!(self, AluOp::Nop | AluOp::GroupBarrier | AluOp::MovaInt))
    }

    /// Whether it accesses LDS.
    pub fn is_lds(self) -> bool {
        self.info().format == AluFormat::Lds
    }

    /// Whether it leaves a result on the LDS queue.
    pub fn pushes_queue(self) -> bool {
        const FIRST_RETURNING: u8 = 0x20;
        self.is_lds() && self.info().code >= FIRST_RETURNING
    }
}

operations! {
    Op2 {
        // Float arithmetic
        Add               ADD                  0x00 2 Any      Any;
        Mul               MUL                  0x01 2 Any      Any;
        MulIeee           MUL_IEEE             0x02 2 Any      Any;
        Max               MAX                  0x03 2 Any      Any;
        Min               MIN                  0x04 2 Any      Any;
        MaxDx10           MAX_DX10             0x05 2 Any      Any;
        MinDx10           MIN_DX10             0x06 2 Any      Any;
        Fract             FRACT                0x10 1 Any      Any;
        Trunc             TRUNC                0x11 1 Any      Any;
        Ceil              CEIL                 0x12 1 Any      Any;
        Rndne             RNDNE                0x13 1 Any      Any;
        Floor             FLOOR                0x14 1 Any      Any;

        // Comparisons that give 1.0 or 0.0
        Sete              SETE                 0x08 2 Any      Any;
        Setgt             SETGT                0x09 2 Any      Any;
        Setge             SETGE                0x0a 2 Any      Any;
        Setne             SETNE                0x0b 2 Any      Any;

        // Comparisons that give -1 or 0
        SeteDx10          SETE_DX10            0x0c 2 Any      Any;
        SetgtDx10         SETGT_DX10           0x0d 2 Any      Any;
        SetgeDx10         SETGE_DX10           0x0e 2 Any      Any;
        SetneDx10         SETNE_DX10           0x0f 2 Any      Any;
        SeteInt           SETE_INT             0x3a 2 Any      Any;
        SetgtInt          SETGT_INT            0x3b 2 Any      Any;
        SetgeInt          SETGE_INT            0x3c 2 Any      Any;
        SetneInt          SETNE_INT            0x3d 2 Any      Any;
        SetgtUint         SETGT_UINT           0x3e 2 Any      Any;
        SetgeUint         SETGE_UINT           0x3f 2 Any      Any;

        // Comparisons that can set the predicate and the active lanes
        PredSetgtUint     PRED_SETGT_UINT      0x1e 2 Any      Any;
        PredSetgeUint     PRED_SETGE_UINT      0x1f 2 Any      Any;
        PredSete          PRED_SETE            0x20 2 Any      Any;
        PredSetgt         PRED_SETGT           0x21 2 Any      Any;
        PredSetge         PRED_SETGE           0x22 2 Any      Any;
        PredSetne         PRED_SETNE           0x23 2 Any      Any;
        PredSeteInt       PRED_SETE_INT        0x42 2 Any      Any;
        PredSetgtInt      PRED_SETGT_INT       0x43 2 Any      Any;
        PredSetgeInt      PRED_SETGE_INT       0x44 2 Any      Any;
        PredSetneInt      PRED_SETNE_INT       0x45 2 Any      Any;

        // Integers. A shift uses five bits of its count; ADDC and SUBB give only the carry or borrow.
        AshrInt           ASHR_INT             0x15 2 Any      Any;
        LshrInt           LSHR_INT             0x16 2 Any      Any;
        LshlInt           LSHL_INT             0x17 2 Any      Any;
        AndInt            AND_INT              0x30 2 Any      Any;
        OrInt             OR_INT               0x31 2 Any      Any;
        XorInt            XOR_INT              0x32 2 Any      Any;
        NotInt            NOT_INT              0x33 1 Any      Any;
        AddInt            ADD_INT              0x34 2 Any      Any;
        SubInt            SUB_INT              0x35 2 Any      Any;
        MaxInt            MAX_INT              0x36 2 Any      Any;
        MinInt            MIN_INT              0x37 2 Any      Any;
        MaxUint           MAX_UINT             0x38 2 Any      Any;
        MinUint           MIN_UINT             0x39 2 Any      Any;
        BfrevInt          BFREV_INT            0x51 1 Any      Any;
        AddcUint          ADDC_UINT            0x52 2 Any      Any;
        SubbUint          SUBB_UINT            0x53 2 Any      Any;
        BfmInt            BFM_INT              0xa0 2 Vector   Vector;
        BcntInt           BCNT_INT             0xaa 1 Vector   Vector;
        FfbhUint          FFBH_UINT            0xab 1 Vector   Vector;
        FfblInt           FFBL_INT             0xac 1 Vector   Vector;
        FfbhInt           FFBH_INT             0xad 1 Vector   Vector;

        // Integer products
        MulloInt          MULLO_INT            0x8f 2 Trans    Four;
        MulhiInt          MULHI_INT            0x90 2 Trans    Four;
        MulloUint         MULLO_UINT           0x91 2 Trans    Four;
        MulhiUint         MULHI_UINT           0x92 2 Trans    Four;
        RecipUint         RECIP_UINT           0x94 1 Trans    Absent;
        MulInt24          MUL_INT24            0x5b 2 Absent   Vector;
        MulhiInt24        MULHI_INT24          0x5c 2 Absent   Vector;
        MulhiUint24       MULHI_UINT24         0xb2 2 Vector   Vector;
        MulUint24         MUL_UINT24           0xb5 2 Vector   Vector;

        // Approximations. SIN and COS take turns, from -0.5 to 0.5.
        ExpIeee           EXP_IEEE             0x81 1 Trans    Three;
        LogIeee           LOG_IEEE             0x83 1 Trans    Three;
        RecipIeee         RECIP_IEEE           0x86 1 Trans    Three;
        RecipsqrtClamped  RECIPSQRT_CLAMPED    0x87 1 Trans    Three;
        RecipsqrtIeee     RECIPSQRT_IEEE       0x89 1 Trans    Three;
        SqrtIeee          SQRT_IEEE            0x8a 1 Trans    Three;
        Sin               SIN                  0x8d 1 Trans    Three;
        Cos               COS                  0x8e 1 Trans    Three;

        // Conversions
        FltToInt          FLT_TO_INT           0x50 1 Disputed Vector;
        FltToUint         FLT_TO_UINT          0x9a 1 Trans    Vector;
        IntToFlt          INT_TO_FLT           0x9b 1 Trans    Vector;
        UintToFlt         UINT_TO_FLT          0x9c 1 Trans    Vector;
        Flt32ToFlt16      FLT32_TO_FLT16       0xa2 1 Vector   Vector;
        Flt16ToFlt32      FLT16_TO_FLT32       0xa3 1 Vector   Vector;
        Ubyte0Flt         UBYTE0_FLT           0xa4 1 Vector   Vector;
        Ubyte1Flt         UBYTE1_FLT           0xa5 1 Vector   Vector;
        Ubyte2Flt         UBYTE2_FLT           0xa6 1 Vector   Vector;
        Ubyte3Flt         UBYTE3_FLT           0xa7 1 Vector   Vector;

        // The rest
        Mov               MOV                  0x19 1 Any      Any;
        Nop               NOP                  0x1a 0 Any      Any;
        GroupBarrier      GROUP_BARRIER        0x54 0 Any      Any;
        MovaInt           MOVA_INT             0xcc 1 Vector   Vector;
    }

    Op3 {
        // Bit fields: BFE of (value, offset, width), BFI of (mask, a, b), and right shifts of (high, low, count)
        BfeUint           BFE_UINT             0x04 3 Vector   Vector;
        BfeInt            BFE_INT              0x05 3 Vector   Vector;
        BfiInt            BFI_INT              0x06 3 Vector   Vector;
        BitAlignInt       BIT_ALIGN_INT        0x0c 3 Vector   Vector;
        ByteAlignInt      BYTE_ALIGN_INT       0x0d 3 Vector   Vector;

        // Products with an addend. Only FMA rounds once.
        Fma               FMA                  0x07 3 Vector   Vector;
        MuladdInt24       MULADD_INT24         0x08 3 Absent   Vector;
        MuladdUint24      MULADD_UINT24        0x10 3 Vector   Vector;
        Muladd            MULADD               0x14 3 Any      Any;
        MuladdIeee        MULADD_IEEE          0x18 3 Any      Any;

        // The second source if the first passes the test against zero, and otherwise the third
        Cnde              CNDE                 0x19 3 Any      Any;
        Cndgt             CNDGT                0x1a 3 Any      Any;
        Cndge             CNDGE                0x1b 3 Any      Any;
        CndeInt           CNDE_INT             0x1c 3 Any      Any;
        CndgtInt          CNDGT_INT            0x1d 3 Any      Any;
        CndgeInt          CNDGE_INT            0x1e 3 Any      Any;
    }

    Lds {
        // The first source is a byte address.
        LdsAdd            LDS_ADD              0x00 2 First    First;
        LdsSub            LDS_SUB              0x01 2 First    First;
        LdsInc            LDS_INC              0x03 2 First    First;
        LdsDec            LDS_DEC              0x04 2 First    First;
        LdsMinInt         LDS_MIN_INT          0x05 2 First    First;
        LdsMaxInt         LDS_MAX_INT          0x06 2 First    First;
        LdsMinUint        LDS_MIN_UINT         0x07 2 First    First;
        LdsMaxUint        LDS_MAX_UINT         0x08 2 First    First;
        LdsAnd            LDS_AND              0x09 2 First    First;
        LdsOr             LDS_OR               0x0a 2 First    First;
        LdsXor            LDS_XOR              0x0b 2 First    First;
        LdsMskor          LDS_MSKOR            0x0c 3 First    First;
        LdsWrite          LDS_WRITE            0x0d 2 First    First;
        LdsWriteRel       LDS_WRITE_REL        0x0e 3 First    First;
        LdsCmpStore       LDS_CMP_STORE        0x10 3 First    First;
        LdsByteWrite      LDS_BYTE_WRITE       0x12 2 First    First;
        LdsShortWrite     LDS_SHORT_WRITE      0x13 2 First    First;

        // These push what the memory held onto the queue.
        LdsAddRet         LDS_ADD_RET          0x20 2 First    First;
        LdsSubRet         LDS_SUB_RET          0x21 2 First    First;
        LdsIncRet         LDS_INC_RET          0x23 2 First    First;
        LdsDecRet         LDS_DEC_RET          0x24 2 First    First;
        LdsMinIntRet      LDS_MIN_INT_RET      0x25 2 First    First;
        LdsMaxIntRet      LDS_MAX_INT_RET      0x26 2 First    First;
        LdsMinUintRet     LDS_MIN_UINT_RET     0x27 2 First    First;
        LdsMaxUintRet     LDS_MAX_UINT_RET     0x28 2 First    First;
        LdsAndRet         LDS_AND_RET          0x29 2 First    First;
        LdsOrRet          LDS_OR_RET           0x2a 2 First    First;
        LdsXorRet         LDS_XOR_RET          0x2b 2 First    First;
        LdsMskorRet       LDS_MSKOR_RET        0x2c 3 First    First;
        LdsXchgRet        LDS_XCHG_RET         0x2d 2 First    First;
        LdsCmpXchgRet     LDS_CMP_XCHG_RET     0x30 3 First    First;
        LdsReadRet        LDS_READ_RET         0x32 1 First    First;
        LdsByteReadRet    LDS_BYTE_READ_RET    0x36 1 First    First;
        LdsUbyteReadRet   LDS_UBYTE_READ_RET   0x37 1 First    First;
        LdsShortReadRet   LDS_SHORT_READ_RET   0x38 1 First    First;
        LdsUshortReadRet  LDS_USHORT_READ_RET  0x39 1 First    First;
    }
}
