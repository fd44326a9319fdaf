//! Inline assembly in PTX: its constraints, its escapes, and what passes may assume of it.

use super::{compile, module, results};

/// What threads 0 and 1 compute.
fn pair(body: &str) -> Vec<i32> {
    results(body, "", "sm_80", 2)
}

#[test]
fn each_class_of_register() {
    let bool_and_byte = r#"%odd = trunc i32 %id to i1
        %s = call {i8, i1} asm "selp.b16 $0, $3, 7, $2; not.pred $1, $2;", "=c,=b,b,c"(i1 %odd, i8 -3)
        %byte = extractvalue {i8, i1} %s, 0
        %even = extractvalue {i8, i1} %s, 1
        %wide = sext i8 %byte to i32
        %twice = add i32 %wide, %wide
        %r = select i1 %even, i32 %twice, i32 %wide"#;
    assert_eq!(pair(bool_and_byte), [14, -3]);
    let floats = r#"%h = sitofp i32 %id to half
        %v = insertelement <2 x half> <half 0.0, half 2.0>, half %h, i32 0
        %sum = call <2 x half> asm "add.f16x2 $0, $1, $1;", "=r,r"(<2 x half> %v)
        %low = extractelement <2 x half> %sum, i32 0
        %s = call {double, float} asm "cvt.f64.f16 $0, $2; cvt.f32.bf16 $1, $3;", "=d,=f,h,h"(half %low, bfloat 5.0)
        %d = extractvalue {double, float} %s, 0
        %f = extractvalue {double, float} %s, 1
        %r = call i32 asm "{ .reg .f64 t; cvt.f64.f32 t, $2; add.f64 t, t, $1; cvt.rni.s32.f64 $0, t; }", "=r,d,f"(double %d, float %f)"#;
    assert_eq!(pair(floats), [5, 7]);
    let wide = r#"%n = zext i32 %id to i128
        %q = call i128 asm "{ .reg .b64 a, b; mov.b128 {a, b}, $1; mov.b128 $0, {b, a}; }", "=q,q"(i128 %n)
        %high = lshr i128 %q, 64
        %r = trunc i128 %high to i32"#;
    assert_eq!(pair(wide), [0, 1]);
}

#[test]
fn a_tied_input_is_still_there_afterwards() {
    let body = r#"%odd = trunc i32 %id to i1
        %x = add i32 %id, 10
        %y = call i32 asm "@$2 add.s32 $0, $0, $3; add.s32 $0, $0, ${3:n};", "=r,0,b,n"(i32 %x, i1 %odd, i32 4)
        %r = mul i32 %x, %y"#;
    assert_eq!(pair(body), [10 * 6, 11 * 11]);
}

#[test]
fn each_copy_has_labels_of_its_own() {
    let step = r#"define i32 @step(i32 %n) {
        %r = call i32 asm "mov.b32 $0, $1; bra $$over${:uid}; trap; $$over${:uid}: add.s32 $0, $0, 1;", "=r,r"(i32 %n)
        ret i32 %r }"#;
    let body = "%once = call i32 @step(i32 %id)\n%r = call i32 @step(i32 %once)";
    assert_eq!(results(body, step, "sm_70", 2), [2, 3]);
}

#[test]
fn accesses_are_not_moved_across_assembly_that_stores() {
    let body = r#"%slot = getelementptr i32, ptr addrspace(3) @tile, i32 %id
        store i32 1, ptr addrspace(3) %slot
        call void asm sideeffect "red.shared.add.u32 [$0], 2; red.shared.add.u32 [$1], 4;", "r,l"(ptr addrspace(3) %slot, ptr addrspace(3) %slot)
        %r = load i32, ptr addrspace(3) %slot"#;
    assert_eq!(results(body, "@tile = addrspace(3) global [2 x i32] undef", "sm_80", 2), [7, 7]);
}

#[test]
fn only_assembly_without_effects_is_dropped() {
    let text = |mark| {
        compile(&module(&format!(r#"%r = call i32 asm {mark} "mov.u32 $0, %clock;", "=r"()"#), ""), "sm_80")
    };
    assert!(text("sideeffect").contains("%clock") && !text("").contains("%clock"));
}

#[test]
fn the_features_give_the_version() {
    let text = module(r#"call void asm "membar.gl;", ""()"#, "");
    assert!(compile(&text, "sm_80").starts_with(".version 8.8"));
    let limited = text.replace("%out) {", r#"%out) "target-features"="+ptx75,+sm_80" {"#);
    assert!(compile(&limited, "sm_80").starts_with(".version 7.5"));
}
