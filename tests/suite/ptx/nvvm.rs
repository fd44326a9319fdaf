//! The values of NVIDIA's intrinsics that are one instruction, and the answers of `__nvvm_reflect`.

use super::{compile, module, results, try_compile};

#[test]
fn names_choose_roundings_and_modes() {
    const TINY: &str = "float 0x3730000000000000";
    let cases: [(&str, &str, u32); _] = [
        ("float", &format!("add.rp.f(float 1.0, {TINY})"), 0x3f80_0001),
        ("float", &format!("add.rp.ftz.f(float 1.0, {TINY})"), 0x3f80_0000),
        ("float", "add.rn.sat.f(float 1.0, float 1.0)", 0x3f80_0000),
        ("float", "add.rn.f(float -0.0, float -0.0)", 0x8000_0000),
        ("float", "mul.rn.f(float 0.0, float 2.0)", 0),
        ("float", "div.rz.f(float 1.0, float 3.0)", 0x3eaa_aaaa),
        ("float", "rcp.rp.ftz.f(float 3.0)", 0x3eaa_aaab),
        ("float", "fmax.nan.f(float 1.0, float 0x7FF8000000000000)", 0x7fff_ffff),
        ("float", &format!("ceil.ftz.f({TINY})"), 0),
        ("float", "round.f(float 2.5)", 0x4000_0000),
        ("float", "saturate.f(float -2.0)", 0),
        ("float", "d2f.rm(double -0.1)", 0xbdcc_cccd),
        ("float", "ull2f.rz(i64 -1)", 0x5f7f_ffff),
        ("float", "h2f(i16 15360)", 0x3f80_0000),
        ("i32", "f2i.rm(float -1.5)", -2i32 as u32),
        ("i32", "d2ui.rn(double -7.0)", 0),
        ("i32", "d2i.hi(double 1.0)", 0x3ff0_0000),
        ("<2 x half>", "ff2f16x2.rn.relu(float 1.0, float -1.0)", 0x3c00_0000),
        ("<2 x half>", "e5m2x2.to.f16x2.rn(i16 15424)", 0x3c00_4000),
        ("<2 x bfloat>", "neg.bf16x2(<2 x bfloat> <bfloat 1.0, bfloat -2.0>)", 0x4000_bf80),
        ("i32", "sad.i(i32 -3, i32 4, i32 10)", 17),
        ("i32", "idp2a.s.u(i32 65535, i32 131073, i1 true, i32 10)", 8),
        ("i32", "fshl.clamp.i32(i32 1, i32 2, i32 40)", 2),
        ("i32", "prmt.rc16(i32 305419896, i32 1)", 0x1234_1234),
        ("i32", "clz.ll(i64 255)", 56),
    ];
    for (ty, call, expected) in cases {
        let body = format!("%v = call {ty} @llvm.nvvm.{call}\n%r = bitcast {ty} %v to i32");
        assert_eq!(results(&body, "", "sm_90", 1), [expected as i32], "for {call}");
    }
}

#[test]
fn a_shuffle_says_whether_its_source_is_in_range() {
    let body = "%s = call {i32, i1} @llvm.nvvm.shfl.sync.up.i32p(i32 7, i32 %id, i32 1, i32 0)
        %value = extractvalue {i32, i1} %s, 0
        %found = extractvalue {i32, i1} %s, 1
        %r = select i1 %found, i32 %value, i32 -1";
    assert_eq!(results(body, "", "sm_70", 3), [-1, 0, 1]);
}

#[test]
fn the_clock_goes_on() {
    let body = "%start = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
        %end = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
        %later = icmp ugt i64 %end, %start
        %r = zext i1 %later to i32";
    assert_eq!(results(body, "", "sm_70", 1), [1]);
}

#[test]
fn an_asynchronous_copy_fills_with_zeros() {
    let body = "call void @llvm.nvvm.cp.async.ca.shared.global.4.s(ptr addrspace(3) @tile, ptr addrspace(1) @data, i32 2)
        call void @llvm.nvvm.cp.async.commit.group()
        call void @llvm.nvvm.cp.async.wait.group(i32 0)
        %r = load i32, ptr addrspace(3) @tile";
    let variables = "@tile = addrspace(3) global i32 undef\n@data = addrspace(1) global i32 -1";
    assert_eq!(results(body, variables, "sm_80", 1), [0xffff]);
}

#[test]
fn a_barrier_in_memory_waits_for_threads_and_their_copies() {
    let body = "%first = icmp eq i32 %id, 0
        br i1 %first, label %init, label %copy
        init: call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @barrier, i32 2)
        br label %copy
        copy: call void @llvm.nvvm.barrier0()
        %to = getelementptr i32, ptr addrspace(3) @tile, i32 %id
        %from = getelementptr i32, ptr addrspace(1) @data, i32 %id
        call void @llvm.nvvm.cp.async.ca.shared.global.4(ptr addrspace(3) %to, ptr addrspace(1) %from)
        call void @llvm.nvvm.cp.async.mbarrier.arrive.shared(ptr addrspace(3) @barrier)
        %state = call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) @barrier)
        br label %poll
        poll: %done = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) @barrier, i64 %state)
        br i1 %done, label %read, label %poll
        read: %other = xor i32 %id, 1
        %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
        %r = load i32, ptr addrspace(3) %theirs";
    let variables = "@barrier = addrspace(3) global i64 undef
        @tile = addrspace(3) global [2 x i32] undef
        @data = addrspace(1) global [2 x i32] [i32 5, i32 6]";
    assert_eq!(results(body, variables, "sm_80", 2), [6, 5]);
}

const QUESTIONS: &str = r#"@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
    @ftz = private addrspace(4) constant [11 x i8] c"__CUDA_FTZ\00"
    declare i32 @__nvvm_reflect(ptr)"#;

#[test]
fn reflection_gives_the_architecture_and_the_flush_mode() {
    assert_eq!(results("%r = call i32 @__nvvm_reflect(ptr @arch)", QUESTIONS, "sm_86", 1), [860]);
    let body = "%r = call i32 @llvm.nvvm.reflect(ptr addrspacecast (ptr addrspace(4) @ftz to ptr))";
    assert_eq!(results(body, QUESTIONS, "sm_86", 1), [0]);
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 4, !\"nvvm-reflect-ftz\", i32 1}";
    assert_eq!(results(body, &format!("{QUESTIONS}\n{flag}"), "sm_86", 1), [1]);
}

#[test]
fn what_reflection_rules_out_is_not_refused() {
    let body = "%answer = call i32 @__nvvm_reflect(ptr @arch)
        %is_new = icmp uge i32 %answer, 900
        br i1 %is_new, label %new, label %done
        new: call void @llvm.nvvm.wgmma.fence.sync.aligned()
        br label %done
        done:";
    let text = module(body, QUESTIONS);
    assert!(!compile(&text, "sm_80").contains("wgmma"));
    let refusal = try_compile(&text, "sm_90").unwrap_err();
    assert!(refusal.starts_with("6:") && refusal.contains("intrinsic `@llvm.nvvm.wgmma.fence"), "{refusal}");
}
