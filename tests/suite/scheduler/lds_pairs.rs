//! Accesses to LDS at one address are joined in pairs, if nothing between them is in the way.

use wavelift_sim::Launch;

use crate::everywhere::{buffer, listing, results, target};

/// Each lane stores two values of type `ty` so many `bytes` apart, with `between` in between. Its neighbour loads them.
fn exchange(ty: &str, bytes: u32, between: &str) -> String {
    format!(
        r#"@tile = addrspace(3) global [2048 x i64] undef, align 16
        define amdgpu_kernel void @exchange(ptr addrspace(1) %out, i32 %zero) #0 {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %wide = zext i32 %lane to i64
          %low = mul i64 %wide, 4294967297
          %high = add i64 %low, 100
          %a = {cast} i64 %low to {ty}
          %b = {cast} i64 %high to {ty}
          %own = getelementptr {ty}, ptr addrspace(3) @tile, i32 %lane
          %own.far = getelementptr i8, ptr addrspace(3) %own, i32 {bytes}
          store {ty} %a, ptr addrspace(3) %own, align {align}
          {between}
          store {ty} %b, ptr addrspace(3) %own.far, align {align}
          fence syncscope("workgroup") seq_cst
          call void @llvm.amdgcn.s.barrier()
          %neighbour = xor i32 %lane, 1
          %other = getelementptr {ty}, ptr addrspace(3) @tile, i32 %neighbour
          %other.far = getelementptr i8, ptr addrspace(3) %other, i32 {bytes}
          %x = load {ty}, ptr addrspace(3) %other, align {align}
          %y = load {ty}, ptr addrspace(3) %other.far, align {align}
          %difference = sub {ty} %y, %x
          %place = getelementptr {ty}, ptr addrspace(1) %out, i32 %lane
          store {ty} %difference, ptr addrspace(1) %place
          ret void
        }}
        attributes #0 = {{ "amdgpu-flat-work-group-size"="64,64" }}"#,
        cast = if ty == "i64" { "bitcast" } else { "trunc" },
        align = if ty == "i64" { 8 } else { 4 },
    )
}

/// The first result of `text`, and its instructions that access LDS.
fn run(text: &str) -> (u32, Vec<String>) {
    let zero = wavelift_sim::Arg::Bytes(vec![0; 4]);
    let launch = Launch::new("exchange", &[64], &[64], vec![buffer([0; 128]), zero]).unwrap();
    let assembly = listing(text, target("gfx942"));
    let accesses = assembly.split_whitespace().filter(|word| word.starts_with("ds_")).map(String::from);
    (results(text, &launch, target("gfx942"))[0], accesses.collect())
}

#[test]
fn the_distance_decides_the_kind_of_pair() {
    for (ty, bytes, expected) in [
        ("i32", 260, &["ds_write2_b32", "ds_read2_b32"][..]),
        ("i32", 4096, &["ds_write2st64_b32", "ds_read2st64_b32"]),
        ("i64", 1032, &["ds_write2_b64", "ds_read2_b64"]),
        ("i64", 8192, &["ds_write2st64_b64", "ds_read2st64_b64"]),
        ("i32", 4100, &["ds_write_b32", "ds_write_b32", "ds_read_b32", "ds_read_b32"]),
    ] {
        let (difference, accesses) = run(&exchange(ty, bytes, ""));
        assert_eq!(difference, 100);
        assert_eq!(accesses, expected, "{ty} at {bytes} bytes");
    }
}

#[test]
fn a_store_does_not_sink_past_one_that_may_overwrite_it() {
    let overwrite = "%same = getelementptr i32, ptr addrspace(3) %own, i32 %zero
                     store i32 7, ptr addrspace(3) %same";
    let (difference, accesses) = run(&exchange("i32", 4096, overwrite));
    assert_eq!(difference, 101 - 7);
    assert_eq!(accesses, ["ds_write_b32", "ds_write_b32", "ds_write_b32", "ds_read2st64_b32"]);
}
