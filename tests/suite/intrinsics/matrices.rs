//! Sparse and scaled matrix products, against products of whole matrices that the tests work out.

use wavelift::Target;
use wavelift_ir::{MatrixFamily, MatrixOperands, Number, Product};

use super::lds::packed;
use super::{per_lane, products, run};
use crate::everywhere::{describe, target};

/// The words that each lane has for each of its operands.
const ROW: usize = 8;

/// A number that varies with each of `parts`, from 0 up to `limit`.
fn varying(parts: [u32; 3], limit: u32) -> u32 {
    (parts.iter().fold(7, |hash: u32, part| (hash ^ part).wrapping_mul(0x9e37_79b9)) >> 16) % limit
}

/// An element of factor 0 or 1, from 0 to 3.
fn element(factor: u32, line: u32, term: u32) -> u32 {
    varying([factor, line, term], 4)
}

/// The bits of a whole number from 0 to 3.
fn encoded(value: u32, number: Number, target: Target) -> u32 {
    // gfx942's 8-bit floats have one more in their bias.
    let fnuz = u32::from(target.name() == "gfx942");
    let (mantissa_bits, bias) = match number {
        Number::F16 => (10, 15),
        Number::Bf16 => (7, 127),
        Number::Fp8 => (3, 7 + fnuz),
        Number::Bf8 => (2, 15 + fnuz),
        Number::Fp6 => (3, 1),
        Number::Bf6 => (2, 3),
        Number::Fp4 => (1, 1),
        _ => return value,
    };
    [0, bias << mantissa_bits, (bias + 1) << mantissa_bits, (2 * bias + 3) << (mantissa_bits - 1)]
        [value as usize]
}

/// The terms of a line that one of so many `groups` of lanes holds. Eight words of an MFMA lie in two runs.
fn terms_held(product: Product, bits_held: u32, groups: u32, group: u32) -> Vec<u32> {
    let runs = if bits_held == 256 && !product.is_wmma() { 2 } else { 1 };
    let length = product.depth / groups / runs;
    (0..runs).flat_map(|run| (0..length).map(move |step| (run * groups + group) * length + step)).collect()
}

/// The row of the result that sum number `index` of a lane in `group` is.
fn row_of(product: Product, groups: u32, group: u32, index: u32) -> u32 {
    if product.is_wmma() {
        group % 2 * 8 + group / 2 * 4 + index
    } else {
        (index / 4 * groups + group) * 4 + index % 4
    }
}

/// Multiplies on `target`. Each lane has the `operands` `%a`, `%b` and `%extra`, and the call adds to `%ones`.
/// The result must be 1 more than `expected(row, column)`, and `%ones` must be left as it was.
fn check(
    name: &str,
    product: Product,
    target: Target,
    arguments: &str,
    operands: impl Fn(u32, u32) -> [Vec<u32>; 3],
    expected: impl Fn(u32, u32) -> f32,
) {
    let lanes = target.wave_size();
    let sums = product.sums(lanes);
    let element = product.sum.ty();
    let result = element.vector(sums);
    let [a, b] = product
        .factor_bits(lanes)
        .map(|bits| if bits <= 32 { "i32".into() } else { format!("<{} x i32>", bits / 32) });
    let arguments = arguments
        .replace('A', &format!("{a} %a"))
        .replace('B', &format!("{b} %b"))
        .replace('C', &format!("{result} %ones"));
    let (from_integer, subtract) = if element.is_float() { ("uitofp", "fsub") } else { ("zext", "sub") };
    let to_float = match product.sum {
        Number::I32 => "sitofp",
        Number::F32 => "bitcast",
        _ => "fpext",
    };
    let body = format!(
        "%a.at = getelementptr [3 x [{ROW} x i32]], ptr addrspace(1) %in, i32 %lane, i32 0
         %b.at = getelementptr [{ROW} x i32], ptr addrspace(1) %a.at, i32 1
         %extra.at = getelementptr [{ROW} x i32], ptr addrspace(1) %a.at, i32 2
         %ones.at = getelementptr i32, ptr addrspace(1) %extra.at, i32 1
         %a = load {a}, ptr addrspace(1) %a.at
         %b = load {b}, ptr addrspace(1) %b.at
         %extra = load i32, ptr addrspace(1) %extra.at
         %bytes = load <{sums} x i8>, ptr addrspace(1) %ones.at, align 4
         %ones = {from_integer} <{sums} x i8> %bytes to {result}
         %sums = call {result} @llvm.{name}({arguments})
         %products = {subtract} {result} %sums, %ones
         %result = {to_float} {result} %products to <{sums} x float>"
    );
    let input = (0..lanes).flat_map(|lane| operands(lane / product.size, lane % product.size)).flat_map(
        |mut words| {
            words.resize(ROW, 0x0101_0101);
            words
        },
    );
    let found = run(&per_lane(&format!("<{sums} x float>"), "", &body), target, lanes, sums, input);
    let groups = lanes / product.size;
    let places = (0..lanes).flat_map(|lane| (0..sums).map(move |index| (lane, index)));
    let wanted = places.map(|(lane, index)| {
        expected(row_of(product, groups, lane / product.size, index), lane % product.size)
    });
    let found: Vec<_> = found.into_iter().map(f32::from_bits).collect();
    assert_eq!(found, wanted.collect::<Vec<_>>(), "{name}({arguments}) on {}", describe(target));
}

/// The two places, of the four terms from `4 * quad` on, in which a row of a sparse A has elements.
fn places(row: u32, quad: u32) -> [u32; 2] {
    [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]][varying([9, row, quad], 6) as usize]
}

/// `set` is which of the sets of indices in a word the arguments choose.
fn check_sparse(name: &str, product: Product, target: Target, arguments: &str, set: u32) {
    let groups = target.wave_size() / product.size;
    let [a_number, b_number] = product.factors;
    let b_bits = product.factor_bits(target.wave_size())[1];
    let operands = |group, line| {
        let quads = terms_held(product, 0, groups, group).into_iter().step_by(4).map(|term| term / 4);
        let kept: Vec<_> = quads.flat_map(|quad| places(line, quad).map(|place| 4 * quad + place)).collect();
        let a = kept.iter().map(|&term| encoded(element(0, line, term), a_number, target));
        let b = terms_held(product, b_bits, groups, group)
            .into_iter()
            .map(|term| encoded(element(1, line, term), b_number, target));
        let indices = packed(kept.iter().map(|term| term % 4), 2)[0] << (set * 2 * kept.len() as u32 % 32);
        [packed(a, a_number.bits()), packed(b, b_number.bits()), vec![indices]]
    };
    let expected = |row, column| {
        let kept = (0..product.depth).filter(|term| places(row, term / 4).contains(&(term % 4)));
        kept.map(|term| element(0, row, term) * element(1, column, term)).sum::<u32>() as f32
    };
    check(name, product, target, arguments, operands, expected);
}

#[test]
fn every_sparse_mfma() {
    for (intrinsic, product) in products(MatrixFamily::SparseMfma) {
        let is_new = product.factor_bits(64)[1] == 256;
        let processors = if is_new { &["gfx950"][..] } else { &["gfx942", "gfx950"] };
        for &processor in processors {
            check_sparse(
                intrinsic.name(),
                product,
                target(processor),
                "A, B, C, i32 %extra, i32 0, i32 0",
                0,
            );
            check_sparse(
                intrinsic.name(),
                product,
                target(processor),
                "A, B, C, i32 %extra, i32 0, i32 1",
                1,
            );
        }
    }
}

#[test]
fn every_sparse_wmma() {
    for (intrinsic, product) in products(MatrixFamily::SparseWmma) {
        let is_integer = product.sum == Number::I32;
        let arguments = if is_integer {
            "i1 true, A, i1 false, B, C, i32 %extra, i1 false"
        } else {
            "A, B, C, i32 %extra"
        };
        check_sparse(intrinsic.name(), product, target("gfx1201"), arguments, 0);
        // In a wave of 64, the smallest A lies in half of the lanes, and so not beside its part of B.
        if product.factor_bits(64)[0] >= 32 {
            check_sparse(intrinsic.name(), product, target("gfx1201/64"), arguments, 0);
        }
    }
}

#[test]
fn scales_apply_to_blocks_of_every_format() {
    let gfx950 = target("gfx950");
    for (intrinsic, mut product) in products(MatrixFamily::ScaledMfma) {
        for (first, second) in [(0, 1), (1, 4), (2, 3), (3, 0), (4, 4)] {
            product.factors = [first, second].map(|format| MatrixOperands::FORMATS[format]);
            let groups = 64 / product.size;
            let exponent = |factor: u32, line, block| 126 + varying([factor + 2, line, block], 3);
            let operands = |group, line| {
                let [a, b] = [0, 1].map(|factor: usize| {
                    let number = product.factors[factor];
                    let terms = terms_held(product, 32 * number.bits(), groups, group).into_iter();
                    packed(
                        terms.map(|term| encoded(element(factor as u32, line, term), number, gfx950)),
                        number.bits(),
                    )
                });
                [a, b, vec![exponent(0, line, group) << 8 | exponent(1, line, group) << 16]]
            };
            let scaled = |factor, line, term| {
                element(factor, line, term) as f32 * f32::from_bits(exponent(factor, line, term / 32) << 23)
            };
            let expected = |row, column| {
                (0..product.depth).map(|term| scaled(0, row, term) * scaled(1, column, term)).sum()
            };
            let arguments =
                format!("A, B, C, i32 {first}, i32 {second}, i32 1, i32 %extra, i32 2, i32 %extra");
            check(intrinsic.name(), product, gfx950, &arguments, operands, expected);
        }
    }
}

#[test]
fn a_tied_wmma_keeps_the_other_halves() {
    let body = "%at = getelementptr <16 x half>, ptr addrspace(1) %in, i32 %lane
        %old = load <16 x half>, ptr addrspace(1) %at
        %result = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> splat (half 1.0), <16 x half> splat (half 2.0), <16 x half> %old, i1 true)";
    // The upper halves go from 4 to 36.
    assert_eq!(
        run(&per_lane("<16 x half>", "", body), target("gfx1100"), 32, 8, [0x4400_1234; 256]),
        [0x5080_1234; 256]
    );
}
