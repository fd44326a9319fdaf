//! A software-pipelined matrix loop: its fetches stay early, and the rest of its work hides behind the matrix pipe.

use std::fmt::Write;

use wavelift::{FileType, Options};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, results, target};

/// The tile has so many rows, of which each lane holds one element of each factor.
const ROWS: u32 = 4;

/// Each trip fetches the next tile through two descriptors, multiplies the one in LDS, and then replaces that.
fn pipelined_loop() -> String {
    let mut text = String::from(
        r#"@tile = addrspace(3) global [2048 x i64] undef, align 16
        define amdgpu_kernel void @gemm(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %last) #0 {
        entry:
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %a.buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %a, i16 0, i64 8192, i32 159744)
          %b.buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %b, i16 0, i64 8192, i32 159744)
          %own = getelementptr i64, ptr addrspace(3) @tile, i32 %lane
          %partner = xor i32 %lane, 1
          %other = getelementptr i64, ptr addrspace(3) @tile, i32 %partner
          %bytes = shl i32 %lane, 3
        "#,
    );
    let barrier = "fence syncscope(\"workgroup\") release
                   call void @llvm.amdgcn.s.barrier()
                   fence syncscope(\"workgroup\") acquire";
    let elements =
        || ["a", "b"].into_iter().flat_map(|factor| (0..ROWS).map(move |row| (factor, row))).zip(0..);
    for ((factor, row), index) in elements() {
        writeln!(
            text,
            "%{factor}{row}.to = getelementptr [128 x i64], ptr addrspace(3) %own, i32 {index}
             store i64 0, ptr addrspace(3) %{factor}{row}.to, align 8"
        )
        .unwrap();
    }
    writeln!(text, "br label %loop\nloop:\n%trip = phi i32 [0, %entry], [%next, %loop]").unwrap();
    for row in 0..ROWS {
        writeln!(
            text,
            "%sum{row}.0 = phi <4 x float> [zeroinitializer, %entry], [%sum{row}.{}, %loop]",
            2 * ROWS
        )
        .unwrap();
    }
    writeln!(
        text,
        "%next = add nsw i32 %trip, 1\n%step = shl i32 %next, 9\n%offset = add i32 %bytes, %step\n{barrier}"
    )
    .unwrap();
    for ((factor, row), index) in elements() {
        writeln!(
            text,
            "%{factor}{row}.at = getelementptr [128 x i64], ptr addrspace(3) %other, i32 {index}
             %{factor}{row} = load <4 x half>, ptr addrspace(3) %{factor}{row}.at, align 8
             %{factor}{row}.next = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %{factor}.buffer, i32 %offset, i32 {}, i32 0)",
            8 * row
        )
        .unwrap();
    }
    for row in 0..ROWS {
        for step in 0..2 * ROWS {
            let operands =
                format!("<4 x half> %a{row}, <4 x half> %b{}, <4 x float> %sum{row}.{step}", step % ROWS);
            let product = format!("@llvm.amdgcn.mfma.f32.16x16x16f16({operands}, i32 0, i32 0, i32 0)");
            writeln!(text, "%sum{row}.{} = call <4 x float> {product}", step + 1).unwrap();
        }
    }
    writeln!(text, "{barrier}").unwrap();
    for ((factor, row), _) in elements() {
        writeln!(text, "store <2 x i32> %{factor}{row}.next, ptr addrspace(3) %{factor}{row}.to, align 8")
            .unwrap();
    }
    writeln!(text, "%done = icmp eq i32 %trip, %last\nbr i1 %done, label %exit, label %loop\nexit:").unwrap();
    for row in 0..ROWS {
        writeln!(
            text,
            "%place{row} = getelementptr [{ROWS} x <4 x float>], ptr addrspace(1) %out, i32 %lane, i32 {row}
             store <4 x float> %sum{row}.{}, ptr addrspace(1) %place{row}",
            2 * ROWS
        )
        .unwrap();
    }
    text + r#"ret void } attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }"#
}

/// The instructions of the loop, without their operands.
fn loop_body() -> Vec<String> {
    let mut options = Options::new(target("gfx942"));
    options.file_type = FileType::Assembly;
    let assembly = String::from_utf8(wavelift::compile(pipelined_loop(), &options).unwrap().bytes).unwrap();
    let lines: Vec<_> = assembly.lines().map(str::trim).collect();
    let end = lines.iter().rposition(|line| line.contains("branch")).unwrap();
    let label = lines[end].split_whitespace().last().unwrap();
    let start = lines.iter().position(|line| line.strip_suffix(':') == Some(label)).unwrap();
    lines[start + 1..=end]
        .iter()
        .filter_map(|line| line.split_whitespace().next())
        .map(String::from)
        .collect()
}

/// For each instruction of `body` that starts with `prefix`, how many matrix instructions come before it.
fn products_before(body: &[String], prefix: &str) -> Vec<usize> {
    let products = |end: usize| body[..end].iter().filter(|name| name.starts_with("v_mfma")).count();
    (0..body.len()).filter(|&index| body[index].starts_with(prefix)).map(products).collect()
}

#[test]
fn the_loop_gives_the_interpreters_sums() {
    // Small whole numbers, as pairs of halves, keep every sum exact.
    let halves = [0x0000, 0x3c00, 0x4000, 0x4200, 0xbc00];
    let factor =
        |step: usize| buffer((0..2048).map(|index| halves[index * step % 5] | halves[index % 3] << 16));
    let arguments = vec![buffer([0; 2048]), factor(2), factor(3), Arg::Bytes(2_u32.to_le_bytes().into())];
    let launch = Launch::new("gemm", &[128], &[128], arguments).unwrap();
    let sums = results(&pipelined_loop(), &launch, target("gfx942"));
    assert!(sums.iter().filter(|&&sum| sum != 0).count() > 1000);
}

#[test]
fn fetches_come_early_and_their_stores_late_but_before_the_last_product() {
    let body = loop_body();
    let fetches = products_before(&body, "buffer_load");
    let stores = products_before(&body, "ds_write2");
    assert!(fetches.len() == 8 && fetches.iter().all(|&before| before <= 4), "{body:#?}");
    assert!(stores.len() == 4 && stores.iter().all(|before| (20..32).contains(before)), "{body:#?}");
    assert!(products_before(&body, "s_waitcnt").len() <= 6, "{body:#?}");
}

#[test]
fn the_loop_has_no_copy_and_one_branch() {
    let body = loop_body();
    let count = |part: &str| body.iter().filter(|name| name.contains(part)).count();
    assert_eq!([count("_mov_"), count("_swap_"), count("branch")], [0, 0, 1], "{body:#?}");
}
