//! Loads, stores and atomics through buffer descriptors.

use wavelift::{FileType, Options, Target};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, compile, results, target};

const LANES: u32 = 64;
const WORDS: u32 = 4 * LANES;
const UNTOUCHED: u32 = 0x5a5a_5a5a;

fn input(word: u32) -> u32 {
    (word + 1).wrapping_mul(0x9e37_79b9)
}

/// A kernel in which `%to` and `%from` describe its two buffers, with this stride and these sizes.
fn kernel(stride: u32, [to, from]: [u32; 2], body: &str) -> String {
    // From gfx10 on, the top digit says whether the range is one of bytes or of records.
    let flags = if stride == 0 { 0x3102_7000 } else { 0x1102_7000 };
    let make = "call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1";
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %to = {make}(ptr addrspace(1) %out, i16 {stride}, i64 {to}, i32 {flags})
           %from = {make}(ptr addrspace(1) %in, i16 {stride}, i32 {from}, i32 {flags})
           {body}
           ret void
         }}"
    )
}

fn launch() -> Launch {
    let args = vec![buffer([UNTOUCHED; WORDS as usize]), buffer((0..2048).map(input))];
    Launch::new("k", &[LANES], &[LANES], args).unwrap()
}

#[test]
fn every_size_is_cut_off_at_the_end_of_its_buffer() {
    let types = [
        ("i8", 1),
        ("i16", 2),
        ("half", 2),
        ("<2 x i8>", 2),
        ("float", 4),
        ("<2 x bfloat>", 4),
        ("i64", 8),
        ("ptr addrspace(1)", 8),
        ("<3 x float>", 12),
        ("<8 x half>", 16),
        ("i128", 16),
    ];
    let writable = 904;
    let readable = 500;
    for (ty, size) in types {
        let body = format!(
            "%at = shl i32 %lane, 4
             %next = add i32 %at, 16
             %data = call {ty} @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %next, i32 0, i32 0)
             call void @llvm.amdgcn.raw.ptr.buffer.store({ty} %data, ptr addrspace(8) %to, i32 %at, i32 0, i32 0)"
        );
        let byte = |at: u32| match at {
            _ if at % 16 >= size || at >= writable => UNTOUCHED as u8,
            _ if at + 16 >= readable => 0,
            _ => input(at / 4 + 4).to_le_bytes()[at as usize % 4],
        };
        let word = |word| u32::from_le_bytes([0, 1, 2, 3].map(|index| byte(4 * word + index)));
        check(&kernel(0, [writable, readable], &body), &launch(), &(0..WORDS).map(word).collect::<Vec<_>>());
    }
}

#[test]
fn records_are_indexed_and_counted() {
    let body = "%second = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %from, i32 %lane, i32 4, i32 0, i32 0)
        %bit = and i32 %lane, 1
        %field = shl i32 %bit, 3
        call void @llvm.amdgcn.struct.ptr.buffer.store.i32(i32 %second, ptr addrspace(8) %to, i32 %lane, i32 %field, i32 4, i32 0)";
    let word = |word: u32| match word / 4 {
        lane if lane >= 50 || word % 4 != 1 + lane % 2 * 2 => UNTOUCHED,
        40.. => 0,
        lane => input(4 * lane + 1),
    };
    check(&kernel(16, [50, 40], body), &launch(), &(0..WORDS).map(word).collect::<Vec<_>>());
}

#[test]
fn a_descriptor_may_be_built_by_hand_and_offsets_may_be_large() {
    let body = "%base = ptrtoint ptr addrspace(1) %in to i64
        %pair = insertelement <2 x i64> <i64 0, i64 u0x3102700000002000>, i64 %base, i32 0
        %words = bitcast <2 x i64> %pair to <4 x i32>
        %at = shl i32 %lane, 2
        %far = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %words, i32 5000, i32 400, i32 0)
        %before = add i32 %at, -8
        %near = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %words, i32 %before, i32 0, i32 -2147483648)
        %sum = add i32 %far, %near
        call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %sum, ptr addrspace(8) %to, i32 %at, i32 0, i32 -2147483648)";
    let word = |word| match word {
        0 | 1 => input(1350),
        LANES.. => UNTOUCHED,
        _ => input(1350).wrapping_add(input(word - 2)),
    };
    check(&kernel(0, [1024, 0], body), &launch(), &(0..WORDS).map(word).collect::<Vec<_>>());
}

#[test]
fn buffers_and_pointers_see_each_other() {
    let body = "%old = load i32, ptr addrspace(1) %in
        call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 7, ptr addrspace(8) %from, i32 0, i32 0, i32 0)
        %new = load i32, ptr addrspace(1) %in
        store i32 %old, ptr addrspace(1) %out
        %back = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %to, i32 0, i32 0, i32 0)
        store i32 %new, ptr addrspace(1) %out
        %second = getelementptr i32, ptr addrspace(1) %out, i32 1
        store i32 %back, ptr addrspace(1) %second";
    let mut expected = [UNTOUCHED; WORDS as usize];
    expected[..2].copy_from_slice(&[7, input(0)]);
    // A second wave would race with the first.
    let one_wave = Launch::new("k", &[32], &[32], launch().args).unwrap();
    check(&kernel(0, [1024; 2], body), &one_wave, &expected);
}

#[test]
fn a_constant_offset_and_the_cache_policy_reach_the_instruction() {
    let body = "%at = add i32 %lane, 20
        call void @llvm.amdgcn.raw.ptr.buffer.store.i8(i8 1, ptr addrspace(8) %to, i32 %at, i32 0, i32 22)";
    for (processor, ending) in [
        ("gfx900", "offen offset:20 slc"),
        ("gfx90a", "offen offset:20 slc scc"),
        ("gfx942", "offen offset:20 nt sc1"),
        ("gfx1100", "offen offset:20 slc dlc"),
        ("gfx1201", "offen offset:20 th:TH_STORE_NT_HT scope:SCOPE_DEV"),
    ] {
        let mut options = Options::new(Target::parse(processor, "").unwrap());
        options.file_type = FileType::Assembly;
        let text = wavelift::compile(kernel(0, [1024; 2], body), &options).unwrap().bytes;
        let text = String::from_utf8(text).unwrap();
        let store = text.lines().find(|line| line.contains("buffer_store")).unwrap();
        assert!(store.ends_with(ending), "on {processor}: {store}");
    }
}

#[test]
fn what_one_instruction_cannot_do_is_refused() {
    let load = |ty: &str, operands: &str| {
        let body = format!(
            "%data = call {ty} @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) {operands})
             store {ty} %data, ptr addrspace(1) %out"
        );
        compile(&kernel(0, [1024; 2], &body), Target::parse("gfx1100", "").unwrap()).unwrap_err()
    };
    assert!(load("i32", "%from, i32 0, i32 0, i32 %lane").contains("must be a constant"));
    assert!(load("<3 x half>", "%from, i32 0, i32 0, i32 0").contains("must move 8, 16, 32"));
}

#[test]
fn atomics_change_memory_and_give_the_old_value() {
    const OLD: u64 = 0x8000_0001_4000_0006;
    const OPERAND: u64 = 0x0000_0002_4040_0003;
    // The operation, its type, the processor, and what memory holds afterwards.
    #[rustfmt::skip]
    let cases: [(&str, &str, &str, u64); 23] = [
        ("swap", "i64", "gfx900", OPERAND),
        ("add", "i64", "gfx942", 0x8000_0003_8040_0009),
        ("sub", "i32", "gfx1100", 0xffc0_0003),
        ("smin", "i64", "gfx1201", OLD),
        ("umin", "i64", "gfx1030", OPERAND),
        ("smax", "i64", "gfx942", OPERAND),
        ("umax", "i32", "gfx942", 0x4040_0003),
        ("and", "i32", "gfx1100", 0x4000_0002),
        ("or", "i32", "gfx1201", 0x4040_0007),
        ("xor", "i64", "gfx950", 0x8000_0003_0040_0005),
        ("inc", "i32", "gfx942", 0x4000_0007),
        ("dec", "i64", "gfx1100", OPERAND),
        ("cond.sub.u32", "i32", "gfx1201", 0x4000_0006),
        ("sub.clamp.u32", "i32", "gfx1201", 0),
        ("fadd", "float", "gfx1100", 0x40a0_0004),
        ("fadd", "double", "gfx942", 0x0000_0001_003f_fffd),
        ("fadd", "<2 x half>", "gfx942", 0x4420_0009),
        ("fadd", "<2 x bfloat>", "gfx1201", 0x40a0_0009),
        ("fmin", "float", "gfx1201", 0x4000_0006),
        ("fmax", "float", "gfx1030", 0x4040_0003),
        ("fmax", "double", "gfx90a", OPERAND),
        ("cmpswap", "i32", "gfx942", 0x4040_0003),
        ("cmpswap", "i64", "gfx1100", OPERAND),
    ];
    let halves = |number: u64| [number as u32, (number >> 32) as u32];
    for (name, ty, processor, new) in cases {
        let expected = if name == "cmpswap" { format!("{ty} %known,") } else { String::new() };
        // Lane 1 is out of range. The old values go after the word or two that change.
        let body = format!(
            "%operand = load {ty}, ptr addrspace(1) %in
             %known = load {ty}, ptr addrspace(1) %out
             %old = call {ty} @llvm.amdgcn.struct.ptr.buffer.atomic.{name}({ty} %operand, {expected} ptr addrspace(8) %to, i32 %lane, i32 0, i32 0, i32 0)
             %next = add i32 %lane, 1
             %at = getelementptr i64, ptr addrspace(1) %out, i32 %next
             store {ty} %old, ptr addrspace(1) %at"
        );
        let args = vec![buffer([OLD, 0, 5].into_iter().flat_map(halves)), buffer(halves(OPERAND))];
        let launch = Launch::new("k", &[2], &[2], args).unwrap();
        let mask = if matches!(ty, "i64" | "double") { u64::MAX } else { u32::MAX.into() };
        let found = results(&kernel(8, [1, 1], &body), &launch, target(processor));
        assert_eq!(found, [OLD & !mask | new, OLD & mask, 0].map(halves).concat(), "{name} of {ty}");
    }
}

#[test]
fn a_scalar_buffer_load_may_be_wide() {
    let body =
        "%words = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(ptr addrspace(8) %from, i32 8, i32 0)
        store <8 x i32> %words, ptr addrspace(1) %out";
    let expected: Vec<_> =
        (0..WORDS).map(|word| if word < 8 { input(word + 2) } else { UNTOUCHED }).collect();
    check(&kernel(0, [1024; 2], body), &launch(), &expected);
}

#[test]
fn a_descriptor_and_a_scalar_offset_may_differ_between_lanes() {
    let body = "%odd = trunc i32 %lane to i1
        %either = select i1 %odd, ptr addrspace(8) %from, ptr addrspace(8) null
        %skipped = and i32 %lane, 12
        %data = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %either, i32 0, i32 %skipped, i32 0)
        %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
        store i32 %data, ptr addrspace(1) %at";
    let loaded = |lane: u32| if lane % 2 == 1 { input(lane / 4 % 4) } else { 0 };
    let expected: Vec<_> =
        (0..WORDS).map(|word| if word < LANES { loaded(word) } else { UNTOUCHED }).collect();
    check(&kernel(0, [1024; 2], body), &launch(), &expected);
}
