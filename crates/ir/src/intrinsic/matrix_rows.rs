//! The matrix products in the [table of intrinsics](super::table).
//!
//! Rows with one [family](crate::MatrixFamily) and signature stand together. Each gives the variant, the name, the
//! mnemonic, the shape as `[size depth blocks]`, and the [`Number`](crate::Number)s as `(sum = A B)`.

/// Makes the table from the given rows, followed by the products.
macro_rules! with_matrix_rows {
    ($($others:tt)*) => {
        matrix_rows! {
            { $($others)* }

            Mfma (Sum = Factor Factor Sum Control Control Control) {
                Mfma4x4x1F32         "amdgcn.mfma.f32.4x4x1f32"         "v_mfma_f32_4x4x1_16b_f32"    [4 1 16]  (F32 = F32 F32);
                Mfma16x16x1F32       "amdgcn.mfma.f32.16x16x1f32"       "v_mfma_f32_16x16x1_4b_f32"   [16 1 4]  (F32 = F32 F32);
                Mfma16x16x4F32       "amdgcn.mfma.f32.16x16x4f32"       "v_mfma_f32_16x16x4_f32"      [16 4 1]  (F32 = F32 F32);
                Mfma32x32x1F32       "amdgcn.mfma.f32.32x32x1f32"       "v_mfma_f32_32x32x1_2b_f32"   [32 1 2]  (F32 = F32 F32);
                Mfma32x32x2F32       "amdgcn.mfma.f32.32x32x2f32"       "v_mfma_f32_32x32x2_f32"      [32 2 1]  (F32 = F32 F32);
                Mfma4x4x4F16         "amdgcn.mfma.f32.4x4x4f16"         "v_mfma_f32_4x4x4_16b_f16"    [4 4 16]  (F32 = F16 F16);
                Mfma16x16x4F16       "amdgcn.mfma.f32.16x16x4f16"       "v_mfma_f32_16x16x4_4b_f16"   [16 4 4]  (F32 = F16 F16);
                Mfma16x16x16F16      "amdgcn.mfma.f32.16x16x16f16"      "v_mfma_f32_16x16x16_f16"     [16 16 1] (F32 = F16 F16);
                Mfma32x32x4F16       "amdgcn.mfma.f32.32x32x4f16"       "v_mfma_f32_32x32x4_2b_f16"   [32 4 2]  (F32 = F16 F16);
                Mfma32x32x8F16       "amdgcn.mfma.f32.32x32x8f16"       "v_mfma_f32_32x32x8_f16"      [32 8 1]  (F32 = F16 F16);
                Mfma16x16x32F16      "amdgcn.mfma.f32.16x16x32.f16"     "v_mfma_f32_16x16x32_f16"     [16 32 1] (F32 = F16 F16);
                Mfma32x32x16F16      "amdgcn.mfma.f32.32x32x16.f16"     "v_mfma_f32_32x32x16_f16"     [32 16 1] (F32 = F16 F16);
                Mfma4x4x2Bf16Cdna1   "amdgcn.mfma.f32.4x4x2bf16"        "v_mfma_f32_4x4x2_16b_bf16"   [4 2 16]  (F32 = Bf16 Bf16);
                Mfma16x16x2Bf16Cdna1 "amdgcn.mfma.f32.16x16x2bf16"      "v_mfma_f32_16x16x2_4b_bf16"  [16 2 4]  (F32 = Bf16 Bf16);
                Mfma16x16x8Bf16Cdna1 "amdgcn.mfma.f32.16x16x8bf16"      "v_mfma_f32_16x16x8_bf16"     [16 8 1]  (F32 = Bf16 Bf16);
                Mfma32x32x2Bf16Cdna1 "amdgcn.mfma.f32.32x32x2bf16"      "v_mfma_f32_32x32x2_2b_bf16"  [32 2 2]  (F32 = Bf16 Bf16);
                Mfma32x32x4Bf16Cdna1 "amdgcn.mfma.f32.32x32x4bf16"      "v_mfma_f32_32x32x4_bf16"     [32 4 1]  (F32 = Bf16 Bf16);
                Mfma4x4x4Bf16        "amdgcn.mfma.f32.4x4x4bf16.1k"     "v_mfma_f32_4x4x4_16b_bf16"   [4 4 16]  (F32 = Bf16 Bf16);
                Mfma16x16x4Bf16      "amdgcn.mfma.f32.16x16x4bf16.1k"   "v_mfma_f32_16x16x4_4b_bf16"  [16 4 4]  (F32 = Bf16 Bf16);
                Mfma16x16x16Bf16     "amdgcn.mfma.f32.16x16x16bf16.1k"  "v_mfma_f32_16x16x16_bf16"    [16 16 1] (F32 = Bf16 Bf16);
                Mfma32x32x4Bf16      "amdgcn.mfma.f32.32x32x4bf16.1k"   "v_mfma_f32_32x32x4_2b_bf16"  [32 4 2]  (F32 = Bf16 Bf16);
                Mfma32x32x8Bf16      "amdgcn.mfma.f32.32x32x8bf16.1k"   "v_mfma_f32_32x32x8_bf16"     [32 8 1]  (F32 = Bf16 Bf16);
                Mfma16x16x32Bf16     "amdgcn.mfma.f32.16x16x32.bf16"    "v_mfma_f32_16x16x32_bf16"    [16 32 1] (F32 = Bf16 Bf16);
                Mfma32x32x16Bf16     "amdgcn.mfma.f32.32x32x16.bf16"    "v_mfma_f32_32x32x16_bf16"    [32 16 1] (F32 = Bf16 Bf16);
                Mfma4x4x4I8          "amdgcn.mfma.i32.4x4x4i8"          "v_mfma_i32_4x4x4_16b_i8"     [4 4 16]  (I32 = I8 I8);
                Mfma16x16x4I8        "amdgcn.mfma.i32.16x16x4i8"        "v_mfma_i32_16x16x4_4b_i8"    [16 4 4]  (I32 = I8 I8);
                Mfma32x32x4I8        "amdgcn.mfma.i32.32x32x4i8"        "v_mfma_i32_32x32x4_2b_i8"    [32 4 2]  (I32 = I8 I8);
                Mfma16x16x16I8       "amdgcn.mfma.i32.16x16x16i8"       "v_mfma_i32_16x16x16_i8"      [16 16 1] (I32 = I8 I8);
                Mfma32x32x8I8        "amdgcn.mfma.i32.32x32x8i8"        "v_mfma_i32_32x32x8_i8"       [32 8 1]  (I32 = I8 I8);
                Mfma16x16x32I8       "amdgcn.mfma.i32.16x16x32.i8"      "v_mfma_i32_16x16x32_i8"      [16 32 1] (I32 = I8 I8);
                Mfma16x16x64I8       "amdgcn.mfma.i32.16x16x64.i8"      "v_mfma_i32_16x16x64_i8"      [16 64 1] (I32 = I8 I8);
                Mfma32x32x16I8       "amdgcn.mfma.i32.32x32x16.i8"      "v_mfma_i32_32x32x16_i8"      [32 16 1] (I32 = I8 I8);
                Mfma32x32x32I8       "amdgcn.mfma.i32.32x32x32.i8"      "v_mfma_i32_32x32x32_i8"      [32 32 1] (I32 = I8 I8);
                Mfma16x16x8Xf32      "amdgcn.mfma.f32.16x16x8.xf32"     "v_mfma_f32_16x16x8_xf32"     [16 8 1]  (F32 = Xf32 Xf32);
                Mfma32x32x4Xf32      "amdgcn.mfma.f32.32x32x4.xf32"     "v_mfma_f32_32x32x4_xf32"     [32 4 1]  (F32 = Xf32 Xf32);
                Mfma4x4x4F64         "amdgcn.mfma.f64.4x4x4f64"         "v_mfma_f64_4x4x4_4b_f64"     [4 4 4]   (F64 = F64 F64);
                Mfma16x16x4F64       "amdgcn.mfma.f64.16x16x4f64"       "v_mfma_f64_16x16x4_f64"      [16 4 1]  (F64 = F64 F64);
                Mfma16x16x32Fp8Fp8   "amdgcn.mfma.f32.16x16x32.fp8.fp8" "v_mfma_f32_16x16x32_fp8_fp8" [16 32 1] (F32 = Fp8 Fp8);
                Mfma16x16x32Fp8Bf8   "amdgcn.mfma.f32.16x16x32.fp8.bf8" "v_mfma_f32_16x16x32_fp8_bf8" [16 32 1] (F32 = Fp8 Bf8);
                Mfma16x16x32Bf8Fp8   "amdgcn.mfma.f32.16x16x32.bf8.fp8" "v_mfma_f32_16x16x32_bf8_fp8" [16 32 1] (F32 = Bf8 Fp8);
                Mfma16x16x32Bf8Bf8   "amdgcn.mfma.f32.16x16x32.bf8.bf8" "v_mfma_f32_16x16x32_bf8_bf8" [16 32 1] (F32 = Bf8 Bf8);
                Mfma32x32x16Fp8Fp8   "amdgcn.mfma.f32.32x32x16.fp8.fp8" "v_mfma_f32_32x32x16_fp8_fp8" [32 16 1] (F32 = Fp8 Fp8);
                Mfma32x32x16Fp8Bf8   "amdgcn.mfma.f32.32x32x16.fp8.bf8" "v_mfma_f32_32x32x16_fp8_bf8" [32 16 1] (F32 = Fp8 Bf8);
                Mfma32x32x16Bf8Fp8   "amdgcn.mfma.f32.32x32x16.bf8.fp8" "v_mfma_f32_32x32x16_bf8_fp8" [32 16 1] (F32 = Bf8 Fp8);
                Mfma32x32x16Bf8Bf8   "amdgcn.mfma.f32.32x32x16.bf8.bf8" "v_mfma_f32_32x32x16_bf8_bf8" [32 16 1] (F32 = Bf8 Bf8);
            }

            ScaledMfma (Sum = Factor Factor Sum Format Format ScaleByte Scales ScaleByte Scales) {
                MfmaScale16x16x128 "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" "v_mfma_scale_f32_16x16x128_f8f6f4" [16 128 1] (F32 = Fp8 Fp8);
                MfmaScale32x32x64  "amdgcn.mfma.scale.f32.32x32x64.f8f6f4"  "v_mfma_scale_f32_32x32x64_f8f6f4"  [32 64 1]  (F32 = Fp8 Fp8);
            }

            SparseMfma (Sum = Factor Factor Sum Indices Control Control) {
                Smfmac16x16x32F16     "amdgcn.smfmac.f32.16x16x32.f16"      "v_smfmac_f32_16x16x32_f16"      [16 32 1]  (F32 = F16 F16);
                Smfmac16x16x64F16     "amdgcn.smfmac.f32.16x16x64.f16"      "v_smfmac_f32_16x16x64_f16"      [16 64 1]  (F32 = F16 F16);
                Smfmac32x32x16F16     "amdgcn.smfmac.f32.32x32x16.f16"      "v_smfmac_f32_32x32x16_f16"      [32 16 1]  (F32 = F16 F16);
                Smfmac32x32x32F16     "amdgcn.smfmac.f32.32x32x32.f16"      "v_smfmac_f32_32x32x32_f16"      [32 32 1]  (F32 = F16 F16);
                Smfmac16x16x32Bf16    "amdgcn.smfmac.f32.16x16x32.bf16"     "v_smfmac_f32_16x16x32_bf16"     [16 32 1]  (F32 = Bf16 Bf16);
                Smfmac16x16x64Bf16    "amdgcn.smfmac.f32.16x16x64.bf16"     "v_smfmac_f32_16x16x64_bf16"     [16 64 1]  (F32 = Bf16 Bf16);
                Smfmac32x32x16Bf16    "amdgcn.smfmac.f32.32x32x16.bf16"     "v_smfmac_f32_32x32x16_bf16"     [32 16 1]  (F32 = Bf16 Bf16);
                Smfmac32x32x32Bf16    "amdgcn.smfmac.f32.32x32x32.bf16"     "v_smfmac_f32_32x32x32_bf16"     [32 32 1]  (F32 = Bf16 Bf16);
                Smfmac16x16x64I8      "amdgcn.smfmac.i32.16x16x64.i8"       "v_smfmac_i32_16x16x64_i8"       [16 64 1]  (I32 = I8 I8);
                Smfmac16x16x128I8     "amdgcn.smfmac.i32.16x16x128.i8"      "v_smfmac_i32_16x16x128_i8"      [16 128 1] (I32 = I8 I8);
                Smfmac32x32x32I8      "amdgcn.smfmac.i32.32x32x32.i8"       "v_smfmac_i32_32x32x32_i8"       [32 32 1]  (I32 = I8 I8);
                Smfmac32x32x64I8      "amdgcn.smfmac.i32.32x32x64.i8"       "v_smfmac_i32_32x32x64_i8"       [32 64 1]  (I32 = I8 I8);
                Smfmac16x16x64Fp8Fp8  "amdgcn.smfmac.f32.16x16x64.fp8.fp8"  "v_smfmac_f32_16x16x64_fp8_fp8"  [16 64 1]  (F32 = Fp8 Fp8);
                Smfmac16x16x64Fp8Bf8  "amdgcn.smfmac.f32.16x16x64.fp8.bf8"  "v_smfmac_f32_16x16x64_fp8_bf8"  [16 64 1]  (F32 = Fp8 Bf8);
                Smfmac16x16x64Bf8Fp8  "amdgcn.smfmac.f32.16x16x64.bf8.fp8"  "v_smfmac_f32_16x16x64_bf8_fp8"  [16 64 1]  (F32 = Bf8 Fp8);
                Smfmac16x16x64Bf8Bf8  "amdgcn.smfmac.f32.16x16x64.bf8.bf8"  "v_smfmac_f32_16x16x64_bf8_bf8"  [16 64 1]  (F32 = Bf8 Bf8);
                Smfmac16x16x128Fp8Fp8 "amdgcn.smfmac.f32.16x16x128.fp8.fp8" "v_smfmac_f32_16x16x128_fp8_fp8" [16 128 1] (F32 = Fp8 Fp8);
                Smfmac16x16x128Fp8Bf8 "amdgcn.smfmac.f32.16x16x128.fp8.bf8" "v_smfmac_f32_16x16x128_fp8_bf8" [16 128 1] (F32 = Fp8 Bf8);
                Smfmac16x16x128Bf8Fp8 "amdgcn.smfmac.f32.16x16x128.bf8.fp8" "v_smfmac_f32_16x16x128_bf8_fp8" [16 128 1] (F32 = Bf8 Fp8);
                Smfmac16x16x128Bf8Bf8 "amdgcn.smfmac.f32.16x16x128.bf8.bf8" "v_smfmac_f32_16x16x128_bf8_bf8" [16 128 1] (F32 = Bf8 Bf8);
                Smfmac32x32x32Fp8Fp8  "amdgcn.smfmac.f32.32x32x32.fp8.fp8"  "v_smfmac_f32_32x32x32_fp8_fp8"  [32 32 1]  (F32 = Fp8 Fp8);
                Smfmac32x32x32Fp8Bf8  "amdgcn.smfmac.f32.32x32x32.fp8.bf8"  "v_smfmac_f32_32x32x32_fp8_bf8"  [32 32 1]  (F32 = Fp8 Bf8);
                Smfmac32x32x32Bf8Fp8  "amdgcn.smfmac.f32.32x32x32.bf8.fp8"  "v_smfmac_f32_32x32x32_bf8_fp8"  [32 32 1]  (F32 = Bf8 Fp8);
                Smfmac32x32x32Bf8Bf8  "amdgcn.smfmac.f32.32x32x32.bf8.bf8"  "v_smfmac_f32_32x32x32_bf8_bf8"  [32 32 1]  (F32 = Bf8 Bf8);
                Smfmac32x32x64Fp8Fp8  "amdgcn.smfmac.f32.32x32x64.fp8.fp8"  "v_smfmac_f32_32x32x64_fp8_fp8"  [32 64 1]  (F32 = Fp8 Fp8);
                Smfmac32x32x64Fp8Bf8  "amdgcn.smfmac.f32.32x32x64.fp8.bf8"  "v_smfmac_f32_32x32x64_fp8_bf8"  [32 64 1]  (F32 = Fp8 Bf8);
                Smfmac32x32x64Bf8Fp8  "amdgcn.smfmac.f32.32x32x64.bf8.fp8"  "v_smfmac_f32_32x32x64_bf8_fp8"  [32 64 1]  (F32 = Bf8 Fp8);
                Smfmac32x32x64Bf8Bf8  "amdgcn.smfmac.f32.32x32x64.bf8.bf8"  "v_smfmac_f32_32x32x64_bf8_bf8"  [32 64 1]  (F32 = Bf8 Bf8);
            }

            Wmma (Sum = Factor Factor Sum) {
                WmmaF32F16    "amdgcn.wmma.f32.16x16x16.f16"     "v_wmma_f32_16x16x16_f16"     [16 16 1] (F32 = F16 F16);
                WmmaF32Bf16   "amdgcn.wmma.f32.16x16x16.bf16"    "v_wmma_f32_16x16x16_bf16"    [16 16 1] (F32 = Bf16 Bf16);
                WmmaF32Fp8Fp8 "amdgcn.wmma.f32.16x16x16.fp8.fp8" "v_wmma_f32_16x16x16_fp8_fp8" [16 16 1] (F32 = Fp8 Fp8);
                WmmaF32Fp8Bf8 "amdgcn.wmma.f32.16x16x16.fp8.bf8" "v_wmma_f32_16x16x16_fp8_bf8" [16 16 1] (F32 = Fp8 Bf8);
                WmmaF32Bf8Fp8 "amdgcn.wmma.f32.16x16x16.bf8.fp8" "v_wmma_f32_16x16x16_bf8_fp8" [16 16 1] (F32 = Bf8 Fp8);
                WmmaF32Bf8Bf8 "amdgcn.wmma.f32.16x16x16.bf8.bf8" "v_wmma_f32_16x16x16_bf8_bf8" [16 16 1] (F32 = Bf8 Bf8);
            }

            Wmma (Sum = Factor Factor Sum UpperHalves) {
                WmmaF16F16   "amdgcn.wmma.f16.16x16x16.f16"   "v_wmma_f16_16x16x16_f16"   [16 16 1] (F16 = F16 F16);
                WmmaBf16Bf16 "amdgcn.wmma.bf16.16x16x16.bf16" "v_wmma_bf16_16x16x16_bf16" [16 16 1] (Bf16 = Bf16 Bf16);
            }

            Wmma (Sum = Factor Factor KeptSum UpperHalves) {
                WmmaF16F16Tied   "amdgcn.wmma.f16.16x16x16.f16.tied"   "v_wmma_f16_16x16x16_f16"   [16 16 1] (F16 = F16 F16);
                WmmaBf16Bf16Tied "amdgcn.wmma.bf16.16x16x16.bf16.tied" "v_wmma_bf16_16x16x16_bf16" [16 16 1] (Bf16 = Bf16 Bf16);
            }

            Wmma (Sum = Signed Factor Signed Factor Sum Clamp) {
                WmmaI32Iu8     "amdgcn.wmma.i32.16x16x16.iu8" "v_wmma_i32_16x16x16_iu8" [16 16 1] (I32 = I8 I8);
                WmmaI32Iu4     "amdgcn.wmma.i32.16x16x16.iu4" "v_wmma_i32_16x16x16_iu4" [16 16 1] (I32 = I4 I4);
                WmmaI32Iu4Deep "amdgcn.wmma.i32.16x16x32.iu4" "v_wmma_i32_16x16x32_iu4" [16 32 1] (I32 = I4 I4);
            }

            SparseWmma (Sum = Factor Factor Sum Indices) {
                SwmmacF32F16    "amdgcn.swmmac.f32.16x16x32.f16"     "v_swmmac_f32_16x16x32_f16"     [16 32 1] (F32 = F16 F16);
                SwmmacF32Bf16   "amdgcn.swmmac.f32.16x16x32.bf16"    "v_swmmac_f32_16x16x32_bf16"    [16 32 1] (F32 = Bf16 Bf16);
                SwmmacF16F16    "amdgcn.swmmac.f16.16x16x32.f16"     "v_swmmac_f16_16x16x32_f16"     [16 32 1] (F16 = F16 F16);
                SwmmacBf16Bf16  "amdgcn.swmmac.bf16.16x16x32.bf16"   "v_swmmac_bf16_16x16x32_bf16"   [16 32 1] (Bf16 = Bf16 Bf16);
                SwmmacF32Fp8Fp8 "amdgcn.swmmac.f32.16x16x32.fp8.fp8" "v_swmmac_f32_16x16x32_fp8_fp8" [16 32 1] (F32 = Fp8 Fp8);
                SwmmacF32Fp8Bf8 "amdgcn.swmmac.f32.16x16x32.fp8.bf8" "v_swmmac_f32_16x16x32_fp8_bf8" [16 32 1] (F32 = Fp8 Bf8);
                SwmmacF32Bf8Fp8 "amdgcn.swmmac.f32.16x16x32.bf8.fp8" "v_swmmac_f32_16x16x32_bf8_fp8" [16 32 1] (F32 = Bf8 Fp8);
                SwmmacF32Bf8Bf8 "amdgcn.swmmac.f32.16x16x32.bf8.bf8" "v_swmmac_f32_16x16x32_bf8_bf8" [16 32 1] (F32 = Bf8 Bf8);
            }

            SparseWmma (Sum = Signed Factor Signed Factor Sum Indices Clamp) {
                SwmmacI32Iu8     "amdgcn.swmmac.i32.16x16x32.iu8" "v_swmmac_i32_16x16x32_iu8" [16 32 1] (I32 = I8 I8);
                SwmmacI32Iu4     "amdgcn.swmmac.i32.16x16x32.iu4" "v_swmmac_i32_16x16x32_iu4" [16 32 1] (I32 = I4 I4);
                SwmmacI32Iu4Deep "amdgcn.swmmac.i32.16x16x64.iu4" "v_swmmac_i32_16x16x64_iu4" [16 64 1] (I32 = I4 I4);
            }
        }
    };
}

/// Writes each product as an ordinary row.
macro_rules! matrix_rows {
    ({ $($others:tt)* } $($family:ident $signature:tt {
        $($variant:ident $name:literal $mnemonic:literal [$size:literal $depth:literal $blocks:literal]
            ($sum:ident = $a:ident $b:ident);)*
    })*) => {
        with_conversion_rows! {
            $($others)*
            $($($variant $name Pinned Divergent $signature Multiply($mnemonic, Product {
                family: MatrixFamily::$family,
                size: $size,
                depth: $depth,
                blocks: $blocks,
                factors: [Number::$a, Number::$b],
                sum: Number::$sum,
            });)*)*
        }
    };
}

pub(super) use {matrix_rows, with_matrix_rows};
