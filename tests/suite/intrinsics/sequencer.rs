//! The floating-point mode, barriers in two steps, stated waits and clocks.

use wavelift_sim::Launch;

use super::{only, per_lane, run};
use crate::everywhere::{buffer, compile, describe, listing, target, targets};
use crate::harness::execute::{interpret, simulate};

/// `hwreg(HW_REG_MODE, 4, 2)`, which says whether `float`s keep their denormals, and the bit that clamps overflow.
const DENORMALS: u32 = 1 | 4 << 6 | 1 << 11;
const CLAMP: u32 = 1 | 23 << 6;

#[test]
fn arithmetic_stays_on_its_side_of_a_change_of_mode() {
    let body = format!(
        "%tiny = load float, ptr addrspace(1) %in
         %before = fmul float %tiny, 0.5
         call void @llvm.amdgcn.s.setreg(i32 {DENORMALS}, i32 0)
         %during = fmul float %tiny, 0.5
         %constant = fmul float 0x3810000000000000, 0.5
         %mode = call i32 @llvm.amdgcn.s.getreg(i32 {DENORMALS})
         %restored = xor i32 %mode, 3
         call void @llvm.amdgcn.s.setreg(i32 {DENORMALS}, i32 %restored)
         %after = fmul float %tiny, 0.5
         %one = insertelement <4 x float> poison, float %before, i32 0
         %two = insertelement <4 x float> %one, float %during, i32 1
         %three = insertelement <4 x float> %two, float %constant, i32 2
         %result = insertelement <4 x float> %three, float %after, i32 3"
    );
    let least_normal = f32::MIN_POSITIVE.to_bits();
    for target in targets() {
        let found = run(&per_lane("<4 x float>", "", &body), target, 1, 4, [least_normal]);
        assert_eq!(found, [least_normal / 2, 0, 0, least_normal / 2], "on {}", describe(target));
    }
}

#[test]
fn a_mode_makes_conversions_saturate() {
    let body = format!(
        "%large = load float, ptr addrspace(1) %in
         %low = call i32 @llvm.amdgcn.cvt.pk.bf8.f32(float %large, float 1.0, i32 0, i1 false)
         call void @llvm.amdgcn.s.setreg(i32 {CLAMP}, i32 1)
         %result = call i32 @llvm.amdgcn.cvt.pk.bf8.f32(float %large, float 1.0, i32 %low, i1 true)"
    );
    assert_eq!(run(&per_lane("i32", "", &body), target("gfx950"), 1, 1, [1e9_f32.to_bits()]), [0x3c7b_3c7c]);
}

#[test]
fn work_goes_on_between_the_two_steps_of_a_barrier() {
    let body = r#"%own = getelementptr i32, ptr addrspace(3) @lds, i32 %lane
        store i32 %lane, ptr addrspace(3) %own
        fence syncscope("workgroup") release
        call void @llvm.amdgcn.s.barrier.signal(i32 -1)
        %mirror = xor i32 %lane, 127
        %other = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
        call void @llvm.amdgcn.s.barrier.wait(i16 -1)
        fence syncscope("workgroup") acquire
        %result = load i32, ptr addrspace(3) %other"#;
    let text = per_lane("i32", "@lds = internal addrspace(3) global [128 x i32] poison", body);
    for target in only("gfx12", "s.barrier.signal", &text) {
        assert_eq!(run(&text, target, 128, 1, [0]), (0..128).rev().collect::<Vec<_>>());
    }
}

#[test]
fn a_stated_wait_concerns_only_the_counters_that_it_names() {
    let waits = |processor: &str, wait: &str| {
        let body = format!(
            "%at = getelementptr i32, ptr addrspace(1) %in, i32 %lane
             store i32 %lane, ptr addrspace(1) %at
             call void @llvm.amdgcn.s.{wait}
             %result = add i32 %lane, 1"
        );
        let code = listing(&per_lane("i32", "", &body), target(processor));
        code.contains("vmcnt(0)") || code.contains("s_wait_storecnt")
    };
    assert!(waits("gfx942", "waitcnt(i32 u0x0F70)") && !waits("gfx942", "waitcnt(i32 u0xC07F)"));
    assert!(waits("gfx1201", "wait.storecnt(i16 0)") && !waits("gfx1201", "wait.loadcnt(i16 0)"));
}

#[test]
fn clocks_advance() {
    let clocks = [
        ("readcyclecounter", "gfx"),
        ("readsteadycounter", "gfx"),
        ("amdgcn.s.memtime", "gfx9 gfx10"),
        ("amdgcn.s.memrealtime", "gfx9 gfx10"),
    ];
    for (name, processors) in clocks {
        let body = format!(
            "%start = call i64 @llvm.{name}()
             store volatile i32 0, ptr addrspace(1) %in
             %end = call i64 @llvm.{name}()
             %result = sub i64 %end, %start"
        );
        let text = per_lane("i64", "", &body);
        let launch = Launch::new("k", &[1], &[1], vec![buffer([0; 2]), buffer([0])]).unwrap();
        for target in only(processors, name, &text) {
            let object = compile(&text, target).unwrap();
            for outcome in [interpret(text.as_bytes(), &launch, target), simulate(&object, &launch)] {
                let elapsed = u64::from_le_bytes(outcome.unwrap().buffer(0).unwrap().try_into().unwrap());
                assert!((1..100_000).contains(&elapsed), "{name} gives {elapsed} on {}", describe(target));
            }
        }
    }
}
