//! Loads straight into LDS with their waits, transposing loads, and the counters in LDS.

use super::{only, per_lane, run};
use crate::everywhere::{describe, listing, target, targets};

const LDS: &str = "@lds = internal addrspace(3) global [4096 x i32] poison, align 16";
const DESCRIPTOR: &str = "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 1024, i32 822243328)";

fn input(word: u32) -> u32 {
    (word + 1).wrapping_mul(0x9e37_79b9)
}

#[test]
fn each_lane_loads_to_its_own_place() {
    for (bytes, processors) in
        [(1, "gfx9 gfx10"), (2, "gfx9 gfx10"), (4, "gfx9 gfx10"), (12, "gfx950"), (16, "gfx950")]
    {
        // The larger offset does not fit the instruction.
        for offset in [16, 4096] {
            let (stride, words) = if bytes <= 4 { (4, 1) } else { (16, bytes / 4) };
            let load = |call: &str| {
                format!(
                    "{DESCRIPTOR}
                     %start = mul i32 %lane, 32
                     %from = getelementptr i8, ptr addrspace(1) %in, i32 %start
                     call void @llvm.amdgcn.{call}
                     %own = mul i32 %lane, {stride}
                     %at = getelementptr i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 {offset}), i32 %own
                     %result = load [{words} x i32], ptr addrspace(3) %at"
                )
            };
            let global = format!(
                "global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @lds, i32 {bytes}, i32 {offset}, i32 0)"
            );
            let buffer = format!(
                "raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @lds, i32 {bytes}, i32 %start, i32 0, i32 {offset}, i32 0)"
            );
            // Beyond the end of a buffer, zeros arrive.
            for (call, end) in [(global, u32::MAX), (buffer, 256)] {
                let text = per_lane(&format!("[{words} x i32]"), LDS, &load(&call));
                let mask = if bytes < 4 { (1 << (8 * bytes)) - 1 } else { u32::MAX };
                let sources =
                    (0..32).flat_map(|lane| (0..words).map(move |word| 8 * lane + offset / 4 + word));
                let expected: Vec<_> =
                    sources.map(|word| if word < end { input(word) & mask } else { 0 }).collect();
                for target in only(processors, ".lds", &text) {
                    let found = run(&text, target, 32, words, (0..2048).map(input));
                    assert_eq!(found, expected, "{call} on {}", describe(target));
                }
            }
        }
    }
}

#[test]
fn another_wave_sees_the_load_after_a_barrier() {
    let body = r#"%from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
        %first = and i32 %lane, 64
        %to = getelementptr i32, ptr addrspace(3) @lds, i32 %first
        call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
        fence syncscope("workgroup") release
        call void @llvm.amdgcn.s.barrier()
        fence syncscope("workgroup") acquire
        %other = xor i32 %lane, 127
        %at = getelementptr i32, ptr addrspace(3) @lds, i32 %other
        %result = load i32, ptr addrspace(3) %at"#;
    for target in ["gfx900", "gfx942", "gfx1030/64"].map(target) {
        let found = run(&per_lane("i32", LDS, body), target, 128, 1, (0..128).map(input));
        assert_eq!(found, (0..128).rev().map(input).collect::<Vec<_>>());
    }
}

#[test]
fn a_pipelined_loop_leaves_the_latest_marks_in_flight() {
    let fetch = |name: &str, tile: &str| {
        format!(
            "%{name}.word = mul i32 {tile}, 64
             %{name}.index = add i32 %{name}.word, %lane
             %{name}.from = getelementptr i32, ptr addrspace(1) %in, i32 %{name}.index
             %{name}.slot = and i32 %{name}.word, 192
             %{name}.to = getelementptr i32, ptr addrspace(3) @lds, i32 %{name}.slot
             call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %{name}.from, ptr addrspace(3) %{name}.to, i32 4, i32 0, i32 0)
             call void @llvm.amdgcn.asyncmark()\n"
        )
    };
    let body = format!(
        "  %tiles = load i32, ptr addrspace(1) %in
           {}{}
           br label %loop
         loop:
           %tile = phi i32 [0, %entry], [%next, %loop]
           %sum = phi i32 [0, %entry], [%result, %loop]
           %ahead = add i32 %tile, 2
           {}
           call void @llvm.amdgcn.wait.asyncmark(i16 2)
           %word = mul i32 %tile, 64
           %slot = and i32 %word, 192
           %index = add i32 %slot, %lane
           %at = getelementptr i32, ptr addrspace(3) @lds, i32 %index
           %arrived = load i32, ptr addrspace(3) %at
           %result = add i32 %sum, %arrived
           %next = add i32 %tile, 1
           %more = icmp ult i32 %next, %tiles
           br i1 %more, label %loop, label %done
         done:",
        fetch("a", "0"),
        fetch("b", "1"),
        fetch("c", "%ahead")
    );
    let text = per_lane("i32", LDS, &body);
    let gfx950 = target("gfx950");
    // The first word of the input is the number of tiles.
    let expected: Vec<u32> = (0..64).map(|lane| (0..7).map(|tile| 7 + 64 * tile + lane).sum()).collect();
    assert_eq!(run(&text, gfx950, 64, 1, 7..7 + 64 * 9), expected);
    let code = listing(&text, gfx950);
    assert!(code.contains("vmcnt(2)") && !code.contains("vmcnt(1)"), "{code}");
}

/// Fields of so many `bits`, packed into words.
pub(super) fn packed(fields: impl IntoIterator<Item = u32>, bits: u32) -> Vec<u32> {
    let all: Vec<u32> =
        fields.into_iter().flat_map(|field| (0..bits).map(move |bit| field >> bit & 1)).collect();
    all.chunks(32).map(|word| word.iter().rev().fold(0, |word, bit| word << 1 | bit)).collect()
}

#[test]
fn sixteen_lanes_read_rows_of_lds_and_receive_columns() {
    for (bits, words) in [(4, 2), (6, 3), (8, 2), (16, 2)] {
        let name = format!("ds.read.tr{bits}.b{}", 32 * words);
        let body = format!(
            "%from = getelementptr [{words} x i32], ptr addrspace(1) %in, i32 %lane
             %own = load [{words} x i32], ptr addrspace(1) %from
             %at = getelementptr [4 x i32], ptr addrspace(3) @lds, i32 %lane
             store [{words} x i32] %own, ptr addrspace(3) %at
             %read = call <{words} x i32> @llvm.amdgcn.{name}(ptr addrspace(3) %at)
             %result = shufflevector <{words} x i32> %read, <{words} x i32> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>"
        );
        let text = per_lane("<4 x i32>", LDS, &body);
        let rows = 32 * words / bits;
        let element = |group: u32, row: u32, column: u32| input((group * rows + row) * 16 + column) >> 16;
        let matrices = (0..4 * rows * 16).map(|index| input(index) >> 16);
        let column = |lane: u32| {
            let mut column = packed((0..rows).map(|row| element(lane / 16, row, lane % 16)), bits);
            column.resize(4, 0);
            column
        };
        for target in only("gfx950", &name, &text) {
            let found = run(&text, target, 64, 4, packed(matrices.clone(), bits));
            assert_eq!(found, (0..64).flat_map(column).collect::<Vec<_>>(), "{name}");
        }
    }
}

#[test]
fn eight_lanes_transpose_a_tile_of_global_memory() {
    for bits in [8, 16] {
        for target in ["gfx1201", "gfx1201/64"].map(target) {
            let lanes = target.wave_size();
            let rows = 256 / lanes;
            let words = rows * bits / 32;
            let ty = if words == 1 { "i32".into() } else { format!("<{words} x i32>") };
            let body = format!(
                "%from = getelementptr [8 x i{bits}], ptr addrspace(1) %in, i32 %lane
                 %result = call {ty} @llvm.amdgcn.global.load.tr.b{}(ptr addrspace(1) %from)",
                8 * bits
            );
            let column = |lane: u32| {
                (0..rows).map(move |row| lane % 32 / 8 * 64 + (lane / 32 * rows + row) * 8 + lane % 8)
            };
            let found = run(&per_lane(&ty, "", &body), target, lanes, words, packed(0..512, bits));
            assert_eq!(found, packed((0..lanes).flat_map(column), bits), "on {}", describe(target));
        }
    }
}

#[test]
fn a_counter_changes_by_the_number_of_lanes() {
    let body = "store i32 100, ptr addrspace(3) @lds
        %before = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) @lds, i1 false)
        %appended = call i32 @llvm.amdgcn.ds.consume.p3(ptr addrspace(3) @lds, i1 false)
        %consumed = load i32, ptr addrspace(3) @lds
        %size = call i32 @llvm.amdgcn.groupstaticsize()
        %one = insertelement <4 x i32> poison, i32 %before, i32 0
        %two = insertelement <4 x i32> %one, i32 %appended, i32 1
        %three = insertelement <4 x i32> %two, i32 %consumed, i32 2
        %result = insertelement <4 x i32> %three, i32 %size, i32 3";
    for target in targets() {
        assert_eq!(
            run(&per_lane("<4 x i32>", LDS, body), target, 5, 4, [0]),
            [100, 105, 100, 16384].repeat(5)
        );
    }
}
