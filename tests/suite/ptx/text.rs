//! What the text says that no run can show: versions, roundings, widths, orderings and names.

use wavelift_sim::Arg;

use super::{bytes, compile, one_group, run, targets, zeros};

/// The mnemonics of a kernel with this body, which may use `%p`, `%x`, `%y` and `%z`. They leave out
/// the loads of parameters, copies and the return.
fn mnemonics(body: &str) -> String {
    let text =
        format!("define ptx_kernel void @k(ptr %p, float %x, float %y, float %z) {{\n{body}\nret void\n}}");
    let ptx = compile(&text, "sm_70");
    let names = ptx.lines().filter_map(|line| line.strip_prefix('\t')?.split([' ', ';']).next());
    let wanted =
        names.filter(|name| !["ld.param", ".", "mov", "ret"].iter().any(|start| name.starts_with(start)));
    wanted.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_version_is_the_lowest_that_serves() {
    let version = |text: &str, cpu| compile(text, cpu).lines().next().unwrap().replace(".version ", "");
    let plain = targets().map(|target| version("define ptx_kernel void @k() { ret void }", target.name()));
    assert_eq!(plain.collect::<Vec<_>>(), ["6.0", "6.3", "7.0", "7.1", "7.8", "7.8", "8.6", "8.7"]);
    for (text, needed) in [
        ("define ptx_kernel void @k() {\n%m = call i32 @llvm.nvvm.activemask()\nret void }", "6.2"),
        (
            "@a = global i8 1\n@b = global <{i8, ptr}> <{i8 0, ptr @a}>\ndefine ptx_kernel void @k() { ret void }",
            "7.1",
        ),
        (
            "define ptx_kernel void @k(ptr %p, ptr readonly byval(i32) %q) { store ptr %q, ptr %p\nret void }",
            "7.7",
        ),
        ("define ptx_kernel void @k([4097 x i8] %large) { ret void }", "8.1"),
    ] {
        assert_eq!(version(text, "sm_70"), needed, "for {text}");
    }
}

#[test]
fn only_flags_allow_fusing_and_approximating() {
    let computing =
        |lines: &str| mnemonics(&format!("{lines}\nstore float %r, ptr %p")).replace(" st.global.b32", "");
    for (lines, expected) in [
        ("%m = fmul float %x, %y\n%r = fadd float %m, %z", "mul.rn.f32 add.rn.f32"),
        ("%m = fmul contract float %x, %y\n%r = fadd float %m, %z", "mul.rn.f32 add.rn.f32"),
        ("%m = fmul contract float %x, %y\n%r = fadd contract float %m, %z", "fma.rn.f32"),
        ("%r = fdiv float %x, %y", "div.rn.f32"),
        ("%r = fdiv float %x, %y, !fpmath !{float 2.5}", "div.full.f32"),
        ("%r = fdiv afn float %x, %y", "div.approx.f32"),
        ("%r = call float @llvm.sqrt.f32(float %x)", "sqrt.rn.f32"),
        ("%r = call float @llvm.nvvm.rsqrt.approx.f(float %x)", "rsqrt.approx.f32"),
        // `neg` may change a NaN's bits.
        ("%r = fneg float %x", "xor.b32"),
    ] {
        assert_eq!(computing(lines), expected, "for {lines}");
    }
}

#[test]
fn a_fused_difference_keeps_its_sides() {
    let text = "define ptx_kernel void @k(ptr %p, float %x, float %y, float %z) {
          %m = fmul contract float %x, %y
          %n = fmul contract float %x, %z
          %first = fsub contract float %m, %z
          %second = fsub contract float %y, %n
          %q = getelementptr float, ptr %p, i32 1
          store float %first, ptr %p
          store float %second, ptr %q
          ret void
        }";
    let word = |number: f32| number.to_bits() as i32;
    let args = [zeros(2)].into_iter().chain([2.0, 3.0, 5.0].map(|number| Arg::Bytes(bytes([word(number)]))));
    assert_eq!(run(&compile(text, "sm_70"), &one_group("k", 1, args.collect())), [word(1.0), word(-7.0)]);
}

#[test]
fn accesses_are_as_wide_as_their_alignment_allows() {
    let loads = |ty: &str, align: u32| {
        let copy = format!(
            "%q = getelementptr i8, ptr %p, i32 64\n%v = load {ty}, ptr %p, align {align}\nstore {ty} %v, ptr %q, align 16"
        );
        mnemonics(&copy).replace(".global", "")
    };
    assert_eq!(loads("<8 x half>", 16), "ld.v4.b32 st.v4.b32");
    assert_eq!(loads("<4 x float>", 8), "ld.v2.b32 ld.v2.b32 st.v4.b32");
    assert_eq!(loads("<3 x i32>", 16), "ld.v2.b32 ld.b32 st.v2.b32 st.b32");
    assert_eq!(loads("i32", 2), "ld.u16 ld.u16 bfi.b32 st.b32");
}

#[test]
fn orderings_and_scopes() {
    for (body, expected) in [
        ("%v = load atomic i32, ptr %p monotonic, align 4", "ld.relaxed.sys.global.b32"),
        ("%v = load atomic i32, ptr %p syncscope(\"block\") acquire, align 4", "ld.acquire.cta.global.b32"),
        (
            "%v = load atomic i64, ptr %p syncscope(\"device\") seq_cst, align 8",
            "fence.sc.gpu ld.acquire.gpu.global.b64",
        ),
        ("store atomic i32 1, ptr %p release, align 4", "st.release.sys.global.b32"),
        ("store volatile i32 1, ptr %p", "st.volatile.global.b32"),
        (
            "%v = atomicrmw umax ptr %p, i64 1 syncscope(\"device\") acq_rel",
            "atom.acq_rel.gpu.global.max.u64",
        ),
        ("%v = cmpxchg ptr %p, i32 1, i32 2 seq_cst acquire", "fence.sc.sys atom.acq_rel.sys.global.cas.b32"),
        ("fence syncscope(\"block\") release", "fence.acq_rel.cta"),
        ("call void @llvm.nvvm.barrier0()", "bar.sync"),
        ("call void @llvm.nvvm.membar.gl()\ncall void @llvm.nvvm.barrier0()", "fence.sc.gpu bar.sync"),
    ] {
        assert_eq!(mnemonics(body), expected, "for {body}");
    }
}

#[test]
fn names_that_ptx_cannot_spell() {
    let text = r#"@"a.b" = global i32 1
        @"a_$2Eb" = global i32 20
        @"$param0" = global i32 300
        @WARP_SZ = global i32 4000
        define ptx_kernel void @"9 é;\0A"(ptr %out) {
          %a = load i32, ptr @"a.b"
          %b = load i32, ptr @"a_$2Eb"
          %c = load i32, ptr @"$param0"
          %d = load i32, ptr @WARP_SZ
          %ab = add i32 %a, %b
          %cd = add i32 %c, %d
          %sum = add i32 %ab, %cd
          store i32 %sum, ptr %out
          ret void
        }"#;
    let ptx = compile(text, "sm_70");
    for name in [" a_$2Eb$[1] = {\n\t1\n", " a_$2Eb[1] = {\n\t20\n", " _$24param0[", " WARP_SZ_$["] {
        assert!(ptx.contains(name), "no {name} in\n{ptx}");
    }
    assert_eq!(run(&ptx, &one_group("_$39_$20_$C3_$A9_$3B_$0A", 1, vec![zeros(1)])), [4321]);
}

/// Each phi's input is the other phi, and both are read after the loop.
#[test]
fn phis_that_swap() {
    let text = "define ptx_kernel void @k(ptr %out) {
        entry:
          %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          br label %loop
        loop:
          %a = phi i32 [1, %entry], [%b, %loop]
          %b = phi i32 [20, %entry], [%a, %loop]
          %trip = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %trip, 1
          %again = icmp ult i32 %trip, %t
          br i1 %again, label %loop, label %exit
        exit:
          %difference = sub i32 %a, %b
          %place = getelementptr i32, ptr %out, i32 %t
          store i32 %difference, ptr %place
          ret void
        }";
    assert_eq!(run(&compile(text, "sm_70"), &one_group("k", 4, vec![zeros(4)])), [-19, 19, -19, 19]);
}
