//! What LLVM 23 and 24 have added to the IR, run for its values.

use wavelift::{ErrorKind, Options};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, results, target};

/// Checks what one work-item that runs `body` leaves of the words at `%p`.
fn check(body: &str, before: &[u32], after: &[u32]) {
    let text = format!("define amdgpu_kernel void @k(ptr addrspace(1) %p) {{\n{body}\nret void\n}}");
    let launch = Launch::new("k", &[1], &[1], vec![buffer(before.iter().copied())]).unwrap();
    for cpu in ["gfx942", "gfx1100", "sm_80"] {
        assert_eq!(results(&text, &launch, target(cpu)), after, "on {cpu}");
    }
}

#[test]
fn a_triple_names_its_processor() {
    let text = "target triple = \"amdgpu9.0a-amd-amdhsa\"\ndefine amdgpu_kernel void @k() { ret void }";
    assert_eq!(wavelift::compile(text, &Options::default()).unwrap().target.name(), "gfx90a");
    let error = wavelift::compile(text, &Options::new(target("gfx942"))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Options);
    assert_eq!(error.message(), "this IR is for `amdgpu9.0a`, and gfx942 is not");
}

#[test]
fn a_layout_may_name_its_address_spaces() {
    let text = r#"target datalayout = "e-pz1(global):64:64-pu3(local):32:32"
        @g = addrspace("local") global [2 x ptr addrspace("local")] poison"#;
    let module = wavelift_ir::read(text).unwrap();
    assert_eq!(module.globals.values().map(|global| (global.space.0, global.size)).next(), Some((3, 8)));
}

#[test]
fn what_llvm_dis_prints_for_no_layout_is_none() {
    let text = "@g = addrspace(1) global { ptr addrspace(3), i64 } zeroinitializer";
    let upgraded = format!("target datalayout = \"m:e-G1-ni:7:8:9-p7:160:256:256:32\"\n{text}");
    assert_eq!(
        wavelift_ir::read(upgraded).unwrap().to_string(),
        wavelift_ir::read(text).unwrap().to_string()
    );
}

#[test]
fn bytes_carry_numbers_and_pointers() {
    let body = "%bytes = bitcast ptr addrspace(1) %p to <2 x b32>
        %q = bitcast <2 x b32> %bytes to ptr addrspace(1)
        %word = load b32, ptr addrspace(1) %q
        %number = bitcast b32 %word to float
        %sum = fadd float %number, 0x1.8p1
        store float %sum, ptr addrspace(1) %q";
    check(body, &[1f32.to_bits()], &[4f32.to_bits()]);
}

#[test]
fn an_elementwise_sum_carries_nothing_between_elements() {
    let body = "%old = atomicrmw elementwise add ptr addrspace(1) %p, <3 x i32> <i32 1, i32 2, i32 3> monotonic, align 4
        %rest = getelementptr i32, ptr addrspace(1) %p, i32 3
        store atomic elementwise <3 x i32> %old, ptr addrspace(1) %rest release, align 4";
    check(body, &[u32::MAX, 10, 20, 0, 0, 0], &[0, 12, 23, u32::MAX, 10, 20]);
}

#[test]
fn an_elementwise_sum_of_halves_goes_by_pairs() {
    let body = "%same = load atomic elementwise <4 x half>, ptr addrspace(1) %p monotonic, align 8
        %old = atomicrmw elementwise fadd ptr addrspace(1) %p, <4 x half> %same monotonic, align 8";
    check(body, &[0x4000_3c00, 0xc400_4200], &[0x4400_4000, 0xc800_4600]);
}

#[test]
fn a_vector_is_exchanged_as_a_whole() {
    let body = "%old = atomicrmw xchg ptr addrspace(1) %p, <2 x i16> <i16 1, i16 2> monotonic
        %rest = getelementptr i32, ptr addrspace(1) %p, i32 1
        store <2 x i16> %old, ptr addrspace(1) %rest";
    check(body, &[0x0005_0006, 0], &[0x0002_0001, 0x0005_0006]);
}

#[test]
fn maximumnum_and_minimumnum_pass_over_every_nan() {
    let body = "%q = getelementptr i32, ptr addrspace(1) %p, i32 1
        %r = getelementptr i32, ptr addrspace(1) %p, i32 2
        %a = atomicrmw fmaximumnum ptr addrspace(1) %p, float 2.0 monotonic
        %b = atomicrmw fminimumnum ptr addrspace(1) %q, float +snan(0x1) monotonic
        %c = atomicrmw fminimumnum ptr addrspace(1) %r, float -inf monotonic";
    check(body, &[0x7f80_0001, 0x4040_0000, 0], &[0x4000_0000, 0x4040_0000, 0xff80_0000]);
}
