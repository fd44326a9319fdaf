//! The intrinsics that are one arithmetic instruction, and the old spellings, against values worked out by hand.

use super::{only, per_lane, run};
use crate::everywhere::{target, targets};

const ALL: &str = "gfx";

const fn bits(number: f32) -> u32 {
    number.to_bits()
}

/// The name, the type of the result, the arguments, the words of the result, and the processors that have it.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &[u32], &str)] = &[
    ("sad.u8", "i32", "i32 u0x03000407, i32 u0x01FF0A00, i32 1000", &[1000 + 2 + 255 + 6 + 7], ALL),
    ("sad.hi.u8", "i32", "i32 u0x03000407, i32 u0x01FF0A00, i32 9", &[270 << 16 | 9], ALL),
    ("sad.u16", "i32", "i32 u0x00050100, i32 u0x00090001, i32 1", &[4 + 255 + 1], ALL),
    ("msad.u8", "i32", "i32 u0x03000407, i32 u0x01FF0A00, i32 1000", &[1000 + 2 + 255 + 6], ALL),
    ("qsad.pk.u16.u8", "i64", "i64 u0x0807060504030201, i32 u0x01010100, i64 u0x0000000100000064", &[11 << 16 | 107, 19 << 16 | 16], ALL),
    ("mqsad.pk.u16.u8", "i64", "i64 u0x0807060504030201, i32 u0x01010100, i64 0", &[9 << 16 | 6, 15 << 16 | 12], ALL),
    ("mqsad.u32.u8", "<4 x i32>", "i64 u0x0807060504030201, i32 u0x01010100, <4 x i32> splat (i32 70000)", &[70006, 70009, 70012, 70015], ALL),
    ("lerp", "i32", "i32 u0xFF010203, i32 u0xFF020300, i32 u0x00010001", &[0xff02_0202], ALL),
    ("mulhi.u24", "i32", "i32 u0x7F800000, i32 u0x00800000", &[1 << 14], ALL),
    ("mulhi.i24", "i32", "i32 u0x00800000, i32 u0x00400000", &[0xffff_e000], ALL),
    ("sffbh", "i32", "i32 -256", &[24], ALL),
    ("cvt.pk.i16", "<2 x i16>", "i32 -70000, i32 5", &[0x0005_8000], ALL),
    ("cvt.pk.u16", "<2 x i16>", "i32 70000, i32 5", &[0x0005_ffff], ALL),
    ("cvt.pknorm.i16", "<2 x i16>", "float 2.0, float -1.0", &[0x8001_7fff], ALL),
    ("cvt.pknorm.u16", "<2 x i16>", "float 1.0, float -1.0", &[0x0000_ffff], ALL),
    ("cvt.pk.u8.f32", "i32", "float 200.0, i32 2, i32 u0x11223344", &[0x11c8_3344], ALL),
    ("cvt.off.f32.i4", "float", "i32 9", &[bits(-0.4375)], ALL),
    ("cubeid", "float", "float 1.0, float -3.0, float 2.0", &[bits(3.0)], ALL),
    ("cubema", "float", "float 1.0, float -3.0, float 2.0", &[bits(-6.0)], ALL),
    ("cubesc", "float", "float 1.0, float -3.0, float 2.0", &[bits(1.0)], ALL),
    ("cubetc", "float", "float 1.0, float -3.0, float 2.0", &[bits(-2.0)], ALL),
    ("fmul.legacy", "float", "float 0.0, float 0x7FF0000000000000", &[0], ALL),
    ("fma.legacy", "float", "float 0.0, float 0x7FF0000000000000, float 3.0", &[bits(3.0)], "gfx103 gfx11 gfx12"),
    ("fmad.ftz", "float", "float 2.0, float 3.0, float 1.0", &[bits(7.0)], "gfx90 gfx101"),
    ("fdiv.fast", "float", "float 3.0, float 4.0", &[bits(0.75)], ALL),
    ("rsq.clamp", "float", "float 0.0", &[bits(f32::MAX)], ALL),
    ("div.fmas", "float", "float 2.0, float 3.0, float 2.0, i1 false", &[bits(8.0)], ALL),
    ("div.fmas", "double", "double 2.0, double 3.0, double 2.0, i1 false", &[0, 0x4020_0000], ALL),
    ("prng.b32", "i32", "i32 u0x80000001", &[2 ^ 197], "gfx950"),
    ("bitop3", "i32", "i32 u0xF0, i32 u0xCC, i32 u0xAA, i32 u0x68", &[0x68], "gfx950"),
    ("sudot8", "i32", "i1 true, i32 u0x2F, i1 false, i32 u0x3F, i32 100, i1 false", &[100 - 15 + 6], "gfx11 gfx12"),
    ("fdot2.f16.f16", "half", "<2 x half> <half 1.0, half 2.0>, <2 x half> <half 3.0, half 4.0>, half 1.0", &[0x4a00], "gfx11 gfx12"),
    ("fdot2.bf16.bf16", "bfloat", "<2 x bfloat> splat (bfloat 2.0), <2 x bfloat> splat (bfloat 3.0), bfloat 4.0", &[0x4180], "gfx11 gfx12"),
    ("fdot2.f32.bf16", "float", "<2 x bfloat> splat (bfloat 2.0), <2 x bfloat> splat (bfloat 3.0), float 0.5, i1 false", &[bits(12.5)], "gfx950 gfx11 gfx12"),
    ("dot4.f32.fp8.bf8", "float", "i32 u0x483C, i32 u0x48C4, float 1.0", &[bits(1.0 - 6.0 + 32.0)], "gfx12"),
];

#[test]
fn each_gives_its_value() {
    for &(name, ty, arguments, expected, processors) in CASES {
        let text = per_lane(ty, "", &format!("%result = call {ty} @llvm.amdgcn.{name}({arguments})"));
        for target in only(processors, name, &text) {
            assert_eq!(run(&text, target, 1, expected.len() as u32, [0]), expected, "{name} on {target}");
        }
    }
}

#[test]
fn the_steps_of_a_division_give_its_quotient() {
    let body = "%at = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %lane
        %pair = load <2 x float>, ptr addrspace(1) %at
        %x = extractelement <2 x float> %pair, i32 0
        %y = extractelement <2 x float> %pair, i32 1
        %y.scaled = call {float, i1} @llvm.amdgcn.div.scale.f32(float %x, float %y, i1 false)
        %x.scaled = call {float, i1} @llvm.amdgcn.div.scale.f32(float %x, float %y, i1 true)
        %d = extractvalue {float, i1} %y.scaled, 0
        %n = extractvalue {float, i1} %x.scaled, 0
        %flag = extractvalue {float, i1} %x.scaled, 1
        %r = call float @llvm.amdgcn.rcp.f32(float %d)
        %q = fmul float %n, %r
        %unscaled = call float @llvm.amdgcn.div.fmas.f32(float 0.0, float %r, float %q, i1 %flag)
        %result = call float @llvm.amdgcn.div.fixup.f32(float %unscaled, float %y, float %x)";
    let power = |exponent: i32| f32::from_bits(((127 + exponent) as u32) << 23);
    // The second quotient is so large that only the divisor is scaled, which the flag then undoes.
    let pairs = [[6.0, 4.0], [3.0 * power(100), power(-10)], [power(-120), power(-110)]];
    let expected = pairs.map(|[x, y]| bits(x / y));
    for target in targets() {
        assert_eq!(
            run(&per_lane("float", "", body), target, 3, 1, pairs.as_flattened().iter().map(|&x| bits(x))),
            expected
        );
    }
}

#[test]
fn old_spellings_mean_what_llvm_upgrades_them_to() {
    let body = "%second = getelementptr i32, ptr addrspace(1) %in, i32 1
        %third = getelementptr i32, ptr addrspace(1) %in, i32 2
        call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %in, i32 7, i32 2, i32 0, i1 false)
        call i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1) %second, i32 9)
        call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %third, float 0.5)
        %changed = load <4 x i32>, ptr addrspace(1) %in
        %wide = call float @llvm.convert.from.fp16.f32(i16 u0x3E00)
        %twice = fadd float %wide, %wide
        %half = call i16 @llvm.convert.to.fp16.f32(float %twice)
        %word = zext i16 %half to i32
        %result = insertelement <4 x i32> %changed, i32 %word, i32 3";
    for target in targets() {
        let found = run(&per_lane("<4 x i32>", "", body), target, 1, 4, [7, 4, bits(2.0), 0]);
        assert_eq!(found, [0, 0, bits(2.5), 0x4200], "on {target}");
    }
}

#[test]
fn runs_of_elements_move_between_vectors() {
    let body = "%whole = load <4 x i32>, ptr addrspace(1) %in
        %part = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %whole, i64 2)
        %result = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %whole, <2 x i32> %part, i64 0)";
    assert_eq!(run(&per_lane("<4 x i32>", "", body), target("gfx942"), 1, 4, [1, 2, 3, 4]), [3, 4, 3, 4]);
}
