//! Tensor-core intrinsics, compiled and then interpreted. Each layout is written out here as the PTX ISA gives it, for
//! the thread `t` of quad `g` and the element `i` of its fragment.

use wavelift_sim::Arg;
use wavelift_sim::float::Format;

use super::{compile, module, one_group, results, run};

type Layout = fn(usize, usize, usize) -> (usize, usize);

/// One operand: how many registers it has, their type, the bits of an element, and where each element lies.
struct Fragment(usize, &'static str, usize, Layout);

const HALVES: &str = "<2 x half>";
const SUMS: Layout = |g, t, i| (g + 8 * (i / 2), 2 * t + i % 2);

fn a(row: usize, k: usize) -> i32 {
    (row * 5 + k * k + row * k) as i32 % 7 - 3
}

fn b(k: usize, column: usize) -> i32 {
    (k * 3 + column * column + k / 5) as i32 % 5
}

fn c(row: usize, column: usize) -> i32 {
    (row * 8 + column) as i32
}

fn encode(ty: &str, number: i32) -> u64 {
    match ty {
        "f16" => Format::F16.encode(number.into()),
        "bf16" => Format::Bf16.encode(number.into()),
        "f32" => Format::F32.encode(number.into()),
        "f64" => Format::F64.encode(number.into()),
        "e5m2" => Format::F16.encode(number.into()) >> 8,
        _ => number as u64,
    }
}

impl Fragment {
    /// The bytes of `lane`'s registers.
    fn of(&self, lane: usize, ty: &str, matrix: impl Fn(usize, usize) -> i32) -> Vec<u8> {
        let &Fragment(count, register, bits, layout) = self;
        let mut bytes = vec![0; count * if register == "double" { 8 } else { 4 }];
        for bit in 0..8 * bytes.len() {
            let (row, column) = layout(lane / 4, lane % 4, bit / bits);
            bytes[bit / 8] |= ((encode(ty, matrix(row, column)) >> (bit % bits) & 1) as u8) << (bit % 8);
        }
        bytes
    }
}

/// Runs `mma.name` on each lane's `registers`, which are A, B, C and any metadata. Gives the words of each lane's D.
fn multiply(name: &str, fragments: &[Fragment; 3], registers: impl Fn(usize) -> Vec<u8>) -> Vec<Vec<i32>> {
    let is_sparse = name.starts_with("sp.");
    let mut types: Vec<&str> = fragments.iter().flat_map(|fragment| vec![fragment.1; fragment.0]).collect();
    types.extend(is_sparse.then_some("i32"));
    let all = format!("{{{}}}", types.join(", "));
    let sums = format!("{{{}}}", vec![fragments[2].1; fragments[2].0].join(", "));
    let mut body = format!("%own = getelementptr {all}, ptr %out, i32 %id\n%all = load {all}, ptr %own\n");
    let mut args = Vec::new();
    for (index, ty) in types.iter().enumerate() {
        body += &format!("%r{index} = extractvalue {all} %all, {index}\n");
        args.push(format!("{ty} %r{index}"));
    }
    args.extend(is_sparse.then(|| "i32 1".into()));
    body +=
        &format!("%d = call {sums} @llvm.nvvm.mma.{name}({})\nstore {sums} %d, ptr %own", args.join(", "));
    let launch = one_group("k", 32, vec![Arg::Buffer((0..32).flat_map(registers).collect())]);
    let words = run(&compile(&module(&body, ""), "sm_90"), &launch);
    words.chunks(words.len() / 32).map(<[i32]>::to_vec).collect()
}

fn assert_sums(
    found: &[Vec<i32>],
    sums: &Fragment,
    ty: &str,
    expected: impl Fn(usize, usize) -> i32,
    name: &str,
) {
    for (lane, words) in found.iter().enumerate() {
        let expected = sums.of(lane, ty, &expected);
        assert_eq!(super::bytes(words.iter().copied())[..expected.len()], expected, "lane {lane} of {name}");
    }
}

#[test]
#[rustfmt::skip]
fn dense_products() {
    let floats = || Fragment(4, "float", 32, SUMS);
    let integers = |count| Fragment(count, "i32", 32, SUMS);
    let halves_a: Layout = |g, t, i| (g + 8 * (i / 2 % 2), 2 * t + i % 2 + 8 * (i / 4));
    let halves_b: Layout = |g, t, i| (2 * t + i % 2 + 8 * (i / 2), g);
    let words_a: Layout = |g, t, i| (g + 8 * (i % 2), t + 4 * (i / 2));
    let words_b: Layout = |g, t, i| (t + 4 * i, g);
    let bytes_a: Layout = |g, t, i| (g + 8 * (i / 4 % 2), 4 * t + i % 4 + 16 * (i / 8));
    let bytes_b: Layout = |g, t, i| (4 * t + i % 4 + 16 * (i / 4), g);
    // The four products of Volta's shape all get the same matrices.
    let by_thread: Layout = |g, t, i| (t + 4 * (g / 4), i);
    let by_index: Layout = |g, t, i| (t, i + 4 * (g / 4));
    let volta_sums: Layout = |g, t, i| ((t & 1) + (i & 2) + 4 * (g / 4), (i & 4) + (t & 2) + (i & 1));
    let cases = [
        ("m16n8k16.row.col.f32.f32", 16, "f16", "f32", [Fragment(4, HALVES, 16, halves_a), Fragment(2, HALVES, 16, halves_b), floats()]),
        ("m16n8k8.row.col.f16.f16", 8, "f16", "f16", [Fragment(2, HALVES, 16, halves_a), Fragment(1, HALVES, 16, halves_b), Fragment(2, HALVES, 16, SUMS)]),
        ("m16n8k8.row.col.bf16", 8, "bf16", "f32", [Fragment(2, "i32", 16, halves_a), Fragment(1, "i32", 16, halves_b), floats()]),
        ("m16n8k4.row.col.tf32", 4, "f32", "f32", [Fragment(2, "i32", 32, words_a), Fragment(1, "i32", 32, words_b), floats()]),
        ("m16n8k16.row.col.f64", 16, "f64", "f64", [Fragment(8, "double", 64, words_a), Fragment(4, "double", 64, words_b), Fragment(4, "double", 64, SUMS)]),
        ("m16n8k32.row.col.s8.u8", 32, "", "", [Fragment(4, "i32", 8, bytes_a), Fragment(2, "i32", 8, bytes_b), integers(4)]),
        ("m16n8k32.row.col.f32.e5m2.e5m2.f32", 32, "e5m2", "f32", [Fragment(4, "i32", 8, bytes_a), Fragment(2, "i32", 8, bytes_b), floats()]),
        ("m8n8k32.row.col.satfinite.s4", 32, "", "", [Fragment(1, "i32", 4, |g, t, i| (g, 8 * t + i)), Fragment(1, "i32", 4, |g, t, i| (8 * t + i, g)), integers(2)]),
        ("xor.popc.m8n8k128.row.col.b1", 128, "", "", [Fragment(1, "i32", 1, |g, t, i| (g, 32 * t + i)), Fragment(1, "i32", 1, |g, t, i| (32 * t + i, g)), integers(2)]),
        ("m8n8k4.row.row.f32.f32", 4, "f16", "f32", [Fragment(2, HALVES, 16, by_thread), Fragment(2, HALVES, 16, by_index), Fragment(8, "float", 32, volta_sums)]),
    ];
    for (name, k, factor, sum, fragments) in cases {
        let registers = |lane| [fragments[0].of(lane, factor, a), fragments[1].of(lane, factor, b), fragments[2].of(lane, sum, c)].concat();
        let term = |a: i32, b: i32| if name.starts_with("xor") { (a ^ b) & 1 } else { a * b };
        let expected = |row, column| c(row, column) + (0..k).map(|k| term(a(row, k), b(k, column))).sum::<i32>();
        assert_sums(&multiply(name, &fragments, registers), &fragments[2], sum, expected, name);
    }
}

#[test]
fn a_sparse_product() {
    let name = "sp.m16n8k16.row.col.f32.f32";
    let fragments = [
        Fragment(2, HALVES, 16, |g, t, i| (g + 8 * (i / 2), 2 * t + i % 2)),
        Fragment(2, HALVES, 16, |g, t, i| (2 * t + i % 2 + 8 * (i / 2), g)),
        Fragment(4, "float", 32, SUMS),
    ];
    // Which of four columns each stored element has.
    let place = |row: usize, stored: usize| [[0, 1], [0, 3], [1, 2]][(row + stored / 2) % 3][stored % 2];
    let registers = |lane: usize| {
        let fields = (0..16).map(|field| place(lane / 4 + 8 * (field / 8), field % 8) << (2 * field));
        let metadata = if lane % 4 == 1 { fields.sum::<usize>() as u32 } else { 0 };
        let matrices = [
            fragments[0].of(lane, "f16", a),
            fragments[1].of(lane, "f16", b),
            fragments[2].of(lane, "f32", c),
        ];
        [matrices.concat(), metadata.to_le_bytes().to_vec()].concat()
    };
    let term = |row, column, stored| a(row, stored) * b(stored / 2 * 4 + place(row, stored), column);
    let expected = |row, column| c(row, column) + (0..8).map(|stored| term(row, column, stored)).sum::<i32>();
    assert_sums(&multiply(name, &fragments, registers), &fragments[2], "f32", expected, name);
}

#[test]
fn a_matrix_that_is_stored_and_loaded_transposed() {
    // Element (row, column) of the second matrix is 8 * row + column.
    let body = "%row = getelementptr [8 x i16], ptr addrspace(3) @tile, i32 %id
        %product = mul i32 %id, 131074
        %pair = add i32 %product, 65536
        call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x2.b16.p3(ptr addrspace(3) %row, i32 0, i32 %pair)
        call void @llvm.nvvm.barrier0()
        %generic = addrspacecast ptr addrspace(3) %row to ptr
        %both = call {i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.trans.b16.p0(ptr %generic)
        %r = extractvalue {i32, i32} %both, 1";
    let expected = (0..32).map(|lane| 16 * (lane % 4) + lane / 4).map(|low| (low + 8) << 16 | low);
    let found = results(body, "@tile = addrspace(3) global [128 x i16] undef, align 16", "sm_90", 32);
    assert_eq!(found, expected.collect::<Vec<_>>());
}

#[test]
fn opaque_fragments_through_memory() {
    // The buffer holds C by rows, then A by rows with a stride of 32, then B by columns.
    let matrix = |rows: usize, columns: usize, element: fn(usize, usize) -> i32| {
        (0..rows * columns).map(move |index| element(index / columns, index % columns))
    };
    let factors = matrix(8, 32, a).chain(matrix(32, 16, |column, k| b(k, column))).map(|number| number as u8);
    let buffer = [super::bytes(matrix(8, 32, c)), factors.collect()].concat();
    let sums = "{i32, i32, i32, i32, i32, i32, i32, i32}";
    let members = |value: &str, ty: &str, count| -> (String, String) {
        let lines =
            (0..count).map(|index| format!("%{value}{index} = extractvalue {ty} %{value}, {index}\n"));
        (lines.collect(), (0..count).map(|index| format!(", i32 %{value}{index}")).collect())
    };
    let (b_lines, b_args) = members("b", "{i32, i32, i32, i32}", 4);
    let (c_lines, c_args) = members("c", sums, 8);
    let (d_lines, d_args) = members("d", sums, 8);
    let body = format!(
        "%pa = getelementptr i8, ptr %out, i32 1024
         %pb = getelementptr i8, ptr %out, i32 1280
         %a = call i32 @llvm.nvvm.wmma.m8n32k16.load.a.row.stride.s8.p0(ptr %pa, i32 32)
         %b = call {{i32, i32, i32, i32}} @llvm.nvvm.wmma.m8n32k16.load.b.col.s8.p0(ptr %pb)
         %c = call {sums} @llvm.nvvm.wmma.m8n32k16.load.c.row.s32.p0(ptr %out)
         {b_lines}{c_lines}
         %d = call {sums} @llvm.nvvm.wmma.m8n32k16.mma.row.col.s8(i32 %a{b_args}{c_args})
         {d_lines}
         call void @llvm.nvvm.wmma.m8n32k16.store.d.col.s32.p0(ptr %out{d_args})"
    );
    let found = run(&compile(&module(&body, ""), "sm_75"), &one_group("k", 32, vec![Arg::Buffer(buffer)]));
    let expected =
        matrix(32, 8, |column, row| c(row, column) + (0..16).map(|k| a(row, k) * b(k, column)).sum::<i32>());
    assert_eq!(found[..256], expected.collect::<Vec<_>>());
}
