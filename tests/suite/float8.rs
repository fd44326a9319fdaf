//! Narrow floats: conversions and matrix products give values worked out from the formats' definitions on the
//! targets that have them, and are refused by name on the others.

use wavelift::Target;
use wavelift_ir::{Intrinsic, Number};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, compile, describe, results, target, targets};

const FORMATS: [&str; 2] = ["fp8", "bf8"];
const HAVE_CONVERSIONS: &str = "gfx942 gfx950 gfx12";
const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

/// The targets whose names start with one of `prefixes`. All others must refuse `text` and name `intrinsic`.
fn only(prefixes: &str, intrinsic: &str, text: impl Fn(Target) -> String) -> Vec<Target> {
    let has = |target: &Target| prefixes.split(' ').any(|prefix| target.name().starts_with(prefix));
    for target in targets().filter(|target| !has(target)) {
        let refusal = compile(&text(target), target).err().unwrap_or_default();
        assert!(refusal.contains(intrinsic), "on {}: {refusal:?}", describe(target));
    }
    targets().filter(has).collect()
}

/// A kernel in which each lane reads `%a` and `%b` from rows of `words` words, and writes `%result` to another.
/// `%first` is the same in all lanes.
fn kernel(words: usize, operand: &str, result: &str, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %as, ptr addrspace(1) %bs, i32 %first) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %a.at = getelementptr [{words} x i32], ptr addrspace(1) %as, i32 %lane
           %b.at = getelementptr [{words} x i32], ptr addrspace(1) %bs, i32 %lane
           %out.at = getelementptr {result}, ptr addrspace(1) %out, i32 %lane
           %a = load {operand}, ptr addrspace(1) %a.at
           %b = load {operand}, ptr addrspace(1) %b.at
           {body}
           store {result} %result, ptr addrspace(1) %out.at
           ret void
         }}"
    )
}

/// The `words` words of each lane's result.
fn run(text: &str, target: Target, lanes: usize, words: usize, [a, b]: [Vec<u32>; 2]) -> Vec<u32> {
    let first = Arg::Bytes(a[0].to_le_bytes().into());
    let args = vec![buffer(vec![0; lanes * words]), buffer(a), buffer(b), first];
    results(text, &Launch::new("k", &[lanes as u32], &[lanes as u32], args).unwrap(), target)
}

/// The column of the tables below: OCP's fp8 and bf8, then gfx942's.
fn column(format: &str, target: Target) -> usize {
    usize::from(format == "bf8") + 2 * usize::from(target.name() == "gfx942")
}

#[rustfmt::skip]
const WIDENED: [(u8, [f32; 4]); 8] = [
    (0x01, [1.0 / 512.0, 1.0 / 65536.0, 1.0 / 1024.0, 1.0 / 131072.0]),
    (0x3c, [1.5,         1.0,           0.75,         0.5]),
    (0x7b, [352.0,       57344.0,       176.0,        28672.0]),
    (0xfc, [-384.0,      -INFINITY,     -192.0,       -32768.0]),
    (0x7e, [448.0,       NAN,           224.0,        49152.0]),
    (0x7f, [NAN,         NAN,           240.0,        57344.0]),
    (0x80, [-0.0,        -0.0,          NAN,          NAN]),
    (0x00, [0.0,         0.0,           0.0,          0.0]),
];

#[rustfmt::skip]
const NARROWED: [(f32, [u8; 4]); 14] = [
    (1.0,          [0x38, 0x3c, 0x40, 0x40]),
    (1.0625,       [0x38, 0x3c, 0x40, 0x40]),
    (1.1875,       [0x3a, 0x3d, 0x42, 0x41]),
    (-1.875,       [0xbf, 0xc0, 0xc7, 0xc4]),
    (1.0 / 1024.0, [0x00, 0x14, 0x01, 0x18]),
    (-1e-9,        [0x80, 0x80, 0x00, 0x00]),
    (240.0,        [0x77, 0x5c, 0x7f, 0x60]),
    (464.0,        [0x7e, 0x5f, 0x80, 0x63]),
    (465.0,        [0x7f, 0x5f, 0x80, 0x63]),
    (57344.0,      [0x7f, 0x7b, 0x80, 0x7f]),
    (-61440.0,     [0x7f, 0xfc, 0x80, 0x80]),
    (INFINITY,     [0x7f, 0x7c, 0x80, 0x80]),
    (NAN,          [0x7f, 0x7e, 0x80, 0x80]),
    (0.0,          [0x00, 0x00, 0x00, 0x00]),
];

#[test]
fn each_byte_and_each_half_of_a_word_widens() {
    let row = |lane: usize, byte: usize| WIDENED[(lane + byte) % WIDENED.len()];
    let words: Vec<_> =
        (0..8).map(|lane| u32::from_le_bytes([0, 1, 2, 3].map(|byte| row(lane, byte).0))).collect();
    let singles = (0..4).map(|byte| ("cvt.f32", "float", format!("i32 {byte}"), byte..byte + 1));
    let pairs =
        (0..2).map(|half| ("cvt.pk.f32", "<2 x float>", format!("i1 {half}"), 2 * half..2 * half + 2));
    for (stem, result, selector, bytes) in singles.chain(pairs) {
        for (format, source) in
            [("fp8", "%a"), ("bf8", "%a"), ("fp8", "%first"), ("bf8", &words[0].to_string())]
        {
            let name = format!("llvm.amdgcn.{stem}.{format}");
            let text = kernel(
                1,
                "i32",
                result,
                &format!("%result = call {result} @{name}(i32 {source}, {selector})"),
            );
            for target in only(HAVE_CONVERSIONS, &name, |_| text.clone()) {
                let lanes = (0..8).map(|lane| if source == "%a" { lane } else { 0 });
                let rows = lanes.flat_map(|lane| bytes.clone().map(move |byte| row(lane, byte)));
                let expected: Vec<_> =
                    rows.map(|(_, values)| values[column(format, target)].to_bits()).collect();
                let found = run(&text, target, 8, bytes.len(), [words.clone(), words.clone()]);
                assert_eq!(found, expected, "on {}\n{text}", describe(target));
            }
        }
    }
}

#[test]
fn two_floats_narrow_into_one_half_and_leave_the_other() {
    let floats: Vec<_> = NARROWED.iter().map(|row| row.0.to_bits()).collect();
    let reversed: Vec<_> = floats.iter().rev().copied().collect();
    type Expected = fn([u8; 3]) -> [u8; 4];
    let cases: [(&str, Expected); 3] = [
        ("%result = CALL(float %a, float %b, i32 305419896, i1 false)", |[a, b, _]| [a, b, 0x34, 0x12]),
        ("%result = CALL(float %a, float 240.0, i32 305419896, i1 true)", |[a, _, c]| [0x78, 0x56, a, c]),
        (
            "%low = CALL(float %a, float %b, i32 poison, i1 false)
             %result = CALL(float %b, float %a, i32 %low, i1 true)",
            |[a, b, _]| [a, b, b, a],
        ),
    ];
    for (format, (body, bytes)) in FORMATS.into_iter().flat_map(|format| cases.map(|case| (format, case))) {
        let name = format!("llvm.amdgcn.cvt.pk.{format}.f32");
        let text = kernel(1, "float", "i32", &body.replace("CALL", &format!("call i32 @{name}")));
        for target in only(HAVE_CONVERSIONS, &name, |_| text.clone()) {
            let byte = |row: usize| NARROWED[row].1[column(format, target)];
            let word = |lane| u32::from_le_bytes(bytes([lane, floats.len() - 1 - lane, 6].map(byte)));
            let found = run(&text, target, floats.len(), 1, [floats.clone(), reversed.clone()]);
            assert_eq!(
                found,
                (0..floats.len()).map(word).collect::<Vec<_>>(),
                "on {}\n{text}",
                describe(target)
            );
        }
    }
}

/// A product of two `size` × `depth` factors, added to ones. `rest` are its further arguments.
fn product(name: &str, [size, depth]: [usize; 2], rest: &str, target: Target) -> String {
    let lanes = if name.contains("mfma") { 64 } else { target.wave_size() as usize };
    let words = size * depth / lanes / 4;
    let result = format!("<{} x float>", size * size / lanes);
    let factor = match words {
        1 => "i32".into(),
        2 if lanes == 64 => "i64".into(),
        _ => format!("<{words} x i32>"),
    };
    let arguments = format!("{factor} %a, {factor} %b, {result} splat (float 1.0){rest}");
    kernel(words, &factor, &result, &format!("%result = call {result} @{name}({arguments})"))
}

fn check_product(name: &str, shape: [usize; 2], formats: [&str; 2], rest: &str, processors: &str) {
    // These bytes stand for different numbers in each format, whose products add up exactly.
    #[rustfmt::skip]
    const ELEMENTS: [(u8, [f32; 4]); 4] = [
        (0x3c, [1.5,  1.0,  0.75, 0.5]),
        (0xc4, [-3.0, -4.0, -1.5, -2.0]),
        (0x48, [4.0,  8.0,  2.0,  4.0]),
        (0x00, [0.0,  0.0,  0.0,  0.0]),
    ];
    let element = |factor: usize, line: usize, step: usize| {
        ELEMENTS[((line * 131 + step * 17 + factor * 7).pow(2) % 251) % ELEMENTS.len()]
    };
    let [size, depth] = shape;
    for target in only(processors, name, |target| product(name, shape, rest, target)) {
        let lanes = target.wave_size() as usize;
        let groups = lanes / size;
        let sums = size * size / lanes;
        // Lane `n` holds a run of row or column `n % size`.
        let factors = [0, 1].map(|factor| {
            let steps =
                |lane: usize| (0..depth / groups).map(move |step| lane / size * depth / groups + step);
            let bytes: Vec<_> = (0..lanes)
                .flat_map(|lane| steps(lane).map(move |step| element(factor, lane % size, step).0))
                .collect();
            bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
        });
        let expected = (0..lanes * sums).map(|n| {
            let group = n / sums / size;
            let line = n / sums % size;
            let index = n % sums;
            let row = match name.contains("mfma") {
                true => (index / 4 * groups + group) * 4 + index % 4,
                false => group % 2 * 8 + group / 2 * 4 + index,
            };
            let value =
                |factor: usize, line, step| element(factor, line, step).1[column(formats[factor], target)];
            (0..depth).fold(1.0, |sum, step| sum + value(0, row, step) * value(1, line, step)).to_bits()
        });
        let text = product(name, shape, rest, target);
        let found = run(&text, target, lanes, sums, factors);
        assert_eq!(found, expected.collect::<Vec<_>>(), "on {}\n{text}", describe(target));
    }
}

#[test]
fn matrices_multiply_in_each_pair_of_formats() {
    let scales =
        ["i32 0, i32 127, i32 0, i32 127", "i32 0, i32 0, i32 0, i32 0", "i32 1, i32 32512, i32 0, i32 127"];
    for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let formats @ [a, b] = [FORMATS[first], FORMATS[second]];
        check_product(&format!("llvm.amdgcn.wmma.f32.16x16x16.{a}.{b}"), [16, 16], formats, "", "gfx12");
        for (size, depth) in [(16, 32), (32, 16)] {
            let name = format!("llvm.amdgcn.mfma.f32.{size}x{size}x{depth}.{a}.{b}");
            check_product(&name, [size, depth], formats, ", i32 0, i32 0, i32 0", "gfx942 gfx950");
            let name = format!("llvm.amdgcn.mfma.scale.f32.{size}x{size}x{}.f8f6f4", 4 * depth);
            let rest = format!(", i32 {first}, i32 {second}, {}", scales[first + second]);
            check_product(&name, [size, 4 * depth], formats, &rest, "gfx950");
        }
    }
}

#[test]
fn scales_parts_and_random_bits_give_these_values() {
    let floats = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits()).collect::<Vec<_>>();
    // Only the exponent of a scale counts, so 5.0 scales by four.
    #[rustfmt::skip]
    let cases = [
        ("scalef32.f32.fp8", "float", "i32 u0x003C0000, float 5.0, i32 2", floats(&[6.0])),
        ("scalef32.pk.f32.fp4", "<2 x float>", "i32 u0xF100, float 0.5, i32 1", floats(&[0.25, -3.0])),
        ("scalef32.pk.f16.bf8", "<2 x half>", "i32 u0xC43C0000, float 2.0, i1 true", vec![0xc800_4000]),
        ("scalef32.f16.fp8", "<2 x half>", "<2 x half> splat (half 1.0), i32 u0x3C00, float 2.0, i32 1, i1 true", vec![0x4200_3c00]),
        ("scalef32.pk.fp8.f32", "<2 x i16>", "<2 x i16> splat (i16 7), float 6.0, float -4.0, float 4.0, i1 true", vec![0xb83c_0007]),
        // 2.5 is a tie, which goes to 2. 100 saturates to 6.
        ("scalef32.pk.fp4.f32", "i32", "i32 -1, float 2.5, float 100.0, float 1.0, i32 2", vec![0xff74_ffff]),
        // 1.03125 is a quarter of the way from 1 to the next number.
        ("sr.fp8.f32", "i32", "float 1.03125, i32 u0xBFFFFFFF, i32 0, i32 3", vec![0x3800_0000]),
        ("sr.fp8.f32", "i32", "float 1.03125, i32 u0xC0000000, i32 0, i32 1", vec![0x3900]),
        ("scalef32.sr.bf8.f16", "i32", "i32 0, half 2.25, i32 u0x80000000, float 2.0, i32 0", vec![0x3d]),
        ("sr.bf16.f32", "<2 x bfloat>", "<2 x bfloat> zeroinitializer, float 257.0, i32 -1, i1 true", vec![0x4381_0000]),
        // In E2M3, 1 is 0o10 and 2 is 0o20. The two sources alternate.
        ("scalef32.2xpk16.fp6.f32", "<6 x i32>", "<16 x float> splat (float 2.0), <16 x float> splat (float 4.0), float 2.0",
            [0x0840_8408, 0x8408_4084, 0x4084_0840].repeat(2)),
    ];
    for (name, result, arguments, expected) in cases {
        let text = kernel(
            1,
            "i32",
            result,
            &format!("%result = call {result} @llvm.amdgcn.cvt.{name}({arguments})"),
        );
        assert_eq!(run(&text, target("gfx950"), 1, expected.len(), [vec![0], vec![0]]), expected, "{name}");
    }
}

/// The type of a value that holds `count` of these numbers.
fn carrier(number: Number, count: u32) -> String {
    match (count * number.bits()).div_ceil(32) {
        _ if count == 1 && number.bits() >= 16 => number.ty().to_string(),
        1 => "i32".into(),
        words => format!("<{words} x i32>"),
    }
}

#[test]
fn every_scaled_conversion_agrees_with_the_interpreter() {
    let scaled = Intrinsic::ALL.iter().filter(|intrinsic| intrinsic.name().contains("scalef32"));
    for (name, how) in scaled.filter_map(|intrinsic| Some((intrinsic.name(), intrinsic.conversion()?))) {
        let is_stochastic = name.contains(".sr.");
        let has_two_sources = how.from == Number::F32 && !is_stochastic;
        let source = carrier(how.from, if has_two_sources { how.count / 2 } else { how.count });
        let keeps_rest = how.count * how.to.bits() < 32;
        let result = if keeps_rest { "i32".into() } else { carrier(how.to, how.count) };
        let last_part = |number: Number| match how.count * number.bits() {
            8 => Some("i32 3".to_owned()),
            16 => Some("i1 true".to_owned()),
            _ => None,
        };
        let arguments = [
            keeps_rest.then(|| "i32 %lane".to_owned()),
            Some(format!("{source} %a")),
            has_two_sources.then(|| format!("{source} %b")),
            is_stochastic.then(|| "i32 %seed".to_owned()),
            Some("float 2.0".to_owned()),
            last_part(how.from).filter(|_| how.from.bits() < 16),
            last_part(how.to),
        ];
        let arguments = arguments.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let body =
            format!("%seed = mul i32 %lane, 1234567891\n%result = call {result} @llvm.{name}({arguments})");
        // Each half of these words is a number of modest size in every wide format, and no byte is a NaN.
        let words = |seed: u32| {
            (seed..seed + 64 * 32).map(|n| n.wrapping_mul(0x9e37_79b9) & 0x81bb_81bb | 0x4000_4000).collect()
        };
        let found =
            run(&kernel(32, &source, &result, &body), target("gfx950"), 64, 32, [words(1), words(9999)]);
        assert!(found.iter().any(|&word| word > 64), "{name}");
    }
}
