//! The conversions of narrow floats in the [table of intrinsics](super::table).
//!
//! Rows with one signature stand together. Each gives the variant, the name, the mnemonic, and the
//! [`Conversion`](crate::Conversion) as `(count to = from)`.

/// Makes the table from the given rows, followed by the conversions.
macro_rules! with_conversion_rows {
    ($($others:tt)*) => {
        conversion_rows! {
            { $($others)* }

            (Converted = Source SourceByte) {
                CvtF32Fp8 "amdgcn.cvt.f32.fp8" "v_cvt_f32_fp8" (1 F32 = Fp8);
                CvtF32Bf8 "amdgcn.cvt.f32.bf8" "v_cvt_f32_bf8" (1 F32 = Bf8);
            }

            (Converted = Source SourceHalf) {
                CvtPkF32Fp8 "amdgcn.cvt.pk.f32.fp8" "v_cvt_pk_f32_fp8" (2 F32 = Fp8);
                CvtPkF32Bf8 "amdgcn.cvt.pk.f32.bf8" "v_cvt_pk_f32_bf8" (2 F32 = Bf8);
            }

            (Converted = Source Source Kept ResultHalf) {
                CvtPkFp8F32 "amdgcn.cvt.pk.fp8.f32" "v_cvt_pk_fp8_f32" (2 Fp8 = F32);
                CvtPkBf8F32 "amdgcn.cvt.pk.bf8.f32" "v_cvt_pk_bf8_f32" (2 Bf8 = F32);
            }

            (Converted = Source Seed Kept ResultByte) {
                CvtSrFp8F32 "amdgcn.cvt.sr.fp8.f32" "v_cvt_sr_fp8_f32" (1 Fp8 = F32);
                CvtSrBf8F32 "amdgcn.cvt.sr.bf8.f32" "v_cvt_sr_bf8_f32" (1 Bf8 = F32);
            }

            (Converted = Kept Source Seed ResultHalf) {
                CvtSrF16F32  "amdgcn.cvt.sr.f16.f32"  "v_cvt_sr_f16_f32"  (1 F16 = F32);
                CvtSrBf16F32 "amdgcn.cvt.sr.bf16.f32" "v_cvt_sr_bf16_f32" (1 Bf16 = F32);
            }

            (Converted = Source Scale SourceByte) {
                CvtScaleF32Fp8    "amdgcn.cvt.scalef32.f32.fp8"     "v_cvt_scalef32_f32_fp8"     (1 F32 = Fp8);
                CvtScaleF32Bf8    "amdgcn.cvt.scalef32.f32.bf8"     "v_cvt_scalef32_f32_bf8"     (1 F32 = Bf8);
                CvtScalePkF32Fp4  "amdgcn.cvt.scalef32.pk.f32.fp4"  "v_cvt_scalef32_pk_f32_fp4"  (2 F32 = Fp4);
                CvtScalePkF16Fp4  "amdgcn.cvt.scalef32.pk.f16.fp4"  "v_cvt_scalef32_pk_f16_fp4"  (2 F16 = Fp4);
                CvtScalePkBf16Fp4 "amdgcn.cvt.scalef32.pk.bf16.fp4" "v_cvt_scalef32_pk_bf16_fp4" (2 Bf16 = Fp4);
            }

            (Converted = Source Scale SourceHalf) {
                CvtScalePkF32Fp8  "amdgcn.cvt.scalef32.pk.f32.fp8"  "v_cvt_scalef32_pk_f32_fp8"  (2 F32 = Fp8);
                CvtScalePkF32Bf8  "amdgcn.cvt.scalef32.pk.f32.bf8"  "v_cvt_scalef32_pk_f32_bf8"  (2 F32 = Bf8);
                CvtScalePkF16Fp8  "amdgcn.cvt.scalef32.pk.f16.fp8"  "v_cvt_scalef32_pk_f16_fp8"  (2 F16 = Fp8);
                CvtScalePkF16Bf8  "amdgcn.cvt.scalef32.pk.f16.bf8"  "v_cvt_scalef32_pk_f16_bf8"  (2 F16 = Bf8);
                CvtScalePkBf16Fp8 "amdgcn.cvt.scalef32.pk.bf16.fp8" "v_cvt_scalef32_pk_bf16_fp8" (2 Bf16 = Fp8);
                CvtScalePkBf16Bf8 "amdgcn.cvt.scalef32.pk.bf16.bf8" "v_cvt_scalef32_pk_bf16_bf8" (2 Bf16 = Bf8);
            }

            (Converted = Kept Source Scale SourceByte ResultHalf) {
                CvtScaleF16Fp8 "amdgcn.cvt.scalef32.f16.fp8" "v_cvt_scalef32_f16_fp8" (1 F16 = Fp8);
                CvtScaleF16Bf8 "amdgcn.cvt.scalef32.f16.bf8" "v_cvt_scalef32_f16_bf8" (1 F16 = Bf8);
            }

            (Converted = Kept Source Source Scale ResultHalf) {
                CvtScalePkFp8F32 "amdgcn.cvt.scalef32.pk.fp8.f32" "v_cvt_scalef32_pk_fp8_f32" (2 Fp8 = F32);
                CvtScalePkBf8F32 "amdgcn.cvt.scalef32.pk.bf8.f32" "v_cvt_scalef32_pk_bf8_f32" (2 Bf8 = F32);
            }

            (Converted = Kept Source Scale ResultHalf) {
                CvtScalePkFp8F16  "amdgcn.cvt.scalef32.pk.fp8.f16"  "v_cvt_scalef32_pk_fp8_f16"  (2 Fp8 = F16);
                CvtScalePkBf8F16  "amdgcn.cvt.scalef32.pk.bf8.f16"  "v_cvt_scalef32_pk_bf8_f16"  (2 Bf8 = F16);
                CvtScalePkFp8Bf16 "amdgcn.cvt.scalef32.pk.fp8.bf16" "v_cvt_scalef32_pk_fp8_bf16" (2 Fp8 = Bf16);
                CvtScalePkBf8Bf16 "amdgcn.cvt.scalef32.pk.bf8.bf16" "v_cvt_scalef32_pk_bf8_bf16" (2 Bf8 = Bf16);
            }

            (Converted = Kept Source Source Scale ResultByte) {
                CvtScalePkFp4F32 "amdgcn.cvt.scalef32.pk.fp4.f32" "v_cvt_scalef32_pk_fp4_f32" (2 Fp4 = F32);
            }

            (Converted = Kept Source Scale ResultByte) {
                CvtScalePkFp4F16  "amdgcn.cvt.scalef32.pk.fp4.f16"  "v_cvt_scalef32_pk_fp4_f16"  (2 Fp4 = F16);
                CvtScalePkFp4Bf16 "amdgcn.cvt.scalef32.pk.fp4.bf16" "v_cvt_scalef32_pk_fp4_bf16" (2 Fp4 = Bf16);
            }

            (Converted = Kept Source Seed Scale ResultByte) {
                CvtScaleSrFp8F32    "amdgcn.cvt.scalef32.sr.fp8.f32"     "v_cvt_scalef32_sr_fp8_f32"     (1 Fp8 = F32);
                CvtScaleSrBf8F32    "amdgcn.cvt.scalef32.sr.bf8.f32"     "v_cvt_scalef32_sr_bf8_f32"     (1 Bf8 = F32);
                CvtScaleSrFp8F16    "amdgcn.cvt.scalef32.sr.fp8.f16"     "v_cvt_scalef32_sr_fp8_f16"     (1 Fp8 = F16);
                CvtScaleSrBf8F16    "amdgcn.cvt.scalef32.sr.bf8.f16"     "v_cvt_scalef32_sr_bf8_f16"     (1 Bf8 = F16);
                CvtScaleSrFp8Bf16   "amdgcn.cvt.scalef32.sr.fp8.bf16"    "v_cvt_scalef32_sr_fp8_bf16"    (1 Fp8 = Bf16);
                CvtScaleSrBf8Bf16   "amdgcn.cvt.scalef32.sr.bf8.bf16"    "v_cvt_scalef32_sr_bf8_bf16"    (1 Bf8 = Bf16);
                CvtScaleSrPkFp4F32  "amdgcn.cvt.scalef32.sr.pk.fp4.f32"  "v_cvt_scalef32_sr_pk_fp4_f32"  (2 Fp4 = F32);
                CvtScaleSrPkFp4F16  "amdgcn.cvt.scalef32.sr.pk.fp4.f16"  "v_cvt_scalef32_sr_pk_fp4_f16"  (2 Fp4 = F16);
                CvtScaleSrPkFp4Bf16 "amdgcn.cvt.scalef32.sr.pk.fp4.bf16" "v_cvt_scalef32_sr_pk_fp4_bf16" (2 Fp4 = Bf16);
            }

            (Converted = Source Scale) {
                CvtScalePk32F32Fp6  "amdgcn.cvt.scalef32.pk32.f32.fp6"  "v_cvt_scalef32_pk32_f32_fp6"  (32 F32 = Fp6);
                CvtScalePk32F32Bf6  "amdgcn.cvt.scalef32.pk32.f32.bf6"  "v_cvt_scalef32_pk32_f32_bf6"  (32 F32 = Bf6);
                CvtScalePk32F16Fp6  "amdgcn.cvt.scalef32.pk32.f16.fp6"  "v_cvt_scalef32_pk32_f16_fp6"  (32 F16 = Fp6);
                CvtScalePk32F16Bf6  "amdgcn.cvt.scalef32.pk32.f16.bf6"  "v_cvt_scalef32_pk32_f16_bf6"  (32 F16 = Bf6);
                CvtScalePk32Bf16Fp6 "amdgcn.cvt.scalef32.pk32.bf16.fp6" "v_cvt_scalef32_pk32_bf16_fp6" (32 Bf16 = Fp6);
                CvtScalePk32Bf16Bf6 "amdgcn.cvt.scalef32.pk32.bf16.bf6" "v_cvt_scalef32_pk32_bf16_bf6" (32 Bf16 = Bf6);
                CvtScalePk32Fp6F16  "amdgcn.cvt.scalef32.pk32.fp6.f16"  "v_cvt_scalef32_pk32_fp6_f16"  (32 Fp6 = F16);
                CvtScalePk32Bf6F16  "amdgcn.cvt.scalef32.pk32.bf6.f16"  "v_cvt_scalef32_pk32_bf6_f16"  (32 Bf6 = F16);
                CvtScalePk32Fp6Bf16 "amdgcn.cvt.scalef32.pk32.fp6.bf16" "v_cvt_scalef32_pk32_fp6_bf16" (32 Fp6 = Bf16);
                CvtScalePk32Bf6Bf16 "amdgcn.cvt.scalef32.pk32.bf6.bf16" "v_cvt_scalef32_pk32_bf6_bf16" (32 Bf6 = Bf16);
            }

            (Converted = Source Source Scale) {
                CvtScaleTwoPk16Fp6F32 "amdgcn.cvt.scalef32.2xpk16.fp6.f32" "v_cvt_scalef32_2xpk16_fp6_f32" (32 Fp6 = F32);
                CvtScaleTwoPk16Bf6F32 "amdgcn.cvt.scalef32.2xpk16.bf6.f32" "v_cvt_scalef32_2xpk16_bf6_f32" (32 Bf6 = F32);
            }

            (Converted = Source Seed Scale) {
                CvtScaleSrPk32Fp6F32  "amdgcn.cvt.scalef32.sr.pk32.fp6.f32"  "v_cvt_scalef32_sr_pk32_fp6_f32"  (32 Fp6 = F32);
                CvtScaleSrPk32Bf6F32  "amdgcn.cvt.scalef32.sr.pk32.bf6.f32"  "v_cvt_scalef32_sr_pk32_bf6_f32"  (32 Bf6 = F32);
                CvtScaleSrPk32Fp6F16  "amdgcn.cvt.scalef32.sr.pk32.fp6.f16"  "v_cvt_scalef32_sr_pk32_fp6_f16"  (32 Fp6 = F16);
                CvtScaleSrPk32Bf6F16  "amdgcn.cvt.scalef32.sr.pk32.bf6.f16"  "v_cvt_scalef32_sr_pk32_bf6_f16"  (32 Bf6 = F16);
                CvtScaleSrPk32Fp6Bf16 "amdgcn.cvt.scalef32.sr.pk32.fp6.bf16" "v_cvt_scalef32_sr_pk32_fp6_bf16" (32 Fp6 = Bf16);
                CvtScaleSrPk32Bf6Bf16 "amdgcn.cvt.scalef32.sr.pk32.bf6.bf16" "v_cvt_scalef32_sr_pk32_bf6_bf16" (32 Bf6 = Bf16);
            }
        }
    };
}

/// Writes each conversion as an ordinary row.
macro_rules! conversion_rows {
    ({ $($others:tt)* } $($signature:tt {
        $($variant:ident $name:literal $mnemonic:literal ($count:literal $to:ident = $from:ident);)*
    })*) => {
        with_nvvm_rows! {
            $($others)*
            $($($variant $name Pure Inherited $signature
                Convert($mnemonic, Conversion { from: Number::$from, to: Number::$to, count: $count });)*)*
        }
    };
}

pub(super) use {conversion_rows, with_conversion_rows};
