//! Small kernels whose results are known, run on the interpreter alone.

use super::*;
use crate::{Arg, Rule};

/// Runs `body` in `items` work-items, in waves of 32. It may use `%id`, and `%r` is each one's result.
fn interpret(prelude: &str, body: &str, items: u32) -> Result<Vec<i32>, Error> {
    let text = format!(
        "{prelude}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
        entry:
            %id = call i32 @llvm.amdgcn.workitem.id.x()
            %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
            {body}
            store i32 %r, ptr addrspace(1) %own
            ret void
        }}"
    );
    let module = wavelift_ir::read(&text).unwrap();
    let mut launch = Launch::new("k", &[items], &[items], vec![Arg::Buffer(vec![0; 4 * items as usize])])?;
    let options = Options {
        wave_size: Some(32),
        fnuz: false,
        step_limit: 1 << 20,
        defined_stores: true,
        source: text.as_bytes(),
    };
    run(&module, &mut launch, &options)?;
    Ok(launch.buffer(0).unwrap().as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect())
}

fn results(body: &str, items: u32) -> Vec<i32> {
    interpret("", body, items).unwrap()
}

fn broken_rule(body: &str) -> Rule {
    match interpret("", body, 2) {
        Err(Error::Fault(fault)) => fault.rule(),
        other => panic!("{body} gives {other:?}"),
    }
}

#[test]
fn arithmetic_has_its_known_answers() {
    let top = "%h = lshr i128 %w, 96\n%r = trunc i128 %h to i32";
    for (body, expected) in [
        ("%r = sdiv i32 -7, 2", -3),
        ("%r = srem i32 -7, 2", -1),
        ("%r = call i32 @llvm.fshl(i32 1, i32 -2147483648, i32 33)", 3),
        ("%r = call i32 @llvm.sshl.sat(i32 -3, i32 30)", i32::MIN),
        ("%r = call i32 @wavelift.smulhi(i32 -2, i32 2147483647)", -1),
        ("%n = call i7 @llvm.sadd.sat(i7 60, i7 9)\n%r = sext i7 %n to i32", 63),
        (&format!("%w = call i128 @wavelift.umulhi(i128 -1, i128 -1)\n{top}"), -1),
        (&format!("%w = fptoui double 0x47E0000000000000 to i128\n{top}"), i32::MIN),
        ("%n = bitcast <4 x i3> <i3 1, i3 2, i3 7, i3 4> to i12\n%r = zext i12 %n to i32", 0x9d1),
        ("%r = call i32 @llvm.fptosi.sat(float 1.0e20)", i32::MAX),
        ("%f = fadd half 2048.0, 3.0\n%r = fptosi half %f to i32", 2052),
        ("%p = call { float, i32 } @llvm.frexp(float 24.0)\n%r = extractvalue { float, i32 } %p, 1", 5),
        ("%r = call i32 @llvm.vector.reduce.smin(<3 x i32> <i32 4, i32 -9, i32 0>)", -9),
        ("%r = call i32 @llvm.amdgcn.perm(i32 u0x80223344, i32 u0x55667788, i32 u0x0c0b0400)", 0x00ff_4488),
        ("%r = call i32 @llvm.amdgcn.sdot4(i32 u0xff02, i32 u0x0304, i32 10, i1 false)", 15),
    ] {
        assert_eq!(results(body, 1), [expected], "{body}");
    }
}

#[test]
fn undefined_bits_are_followed_one_by_one() {
    assert_eq!(results("%p = call i32 @wavelift.pack16(i32 7, i32 undef)\n%r = and i32 %p, 65535", 1), [7]);
    assert_eq!(results("%q = udiv i32 1, 0\n%r = select i1 true, i32 5, i32 %q", 1), [5]);
    for body in [
        "%r = add nsw i32 2147483647, %id",
        "%r = shl i32 1, 32",
        "%r = fptoui float -1.0 to i32",
        "%s = alloca i32\n%r = load i32, ptr %s",
        "br i1 undef, label %a, label %a\na: %r = add i32 0, 0",
    ] {
        assert_eq!(broken_rule(body), Rule::Unwritten, "{body}");
    }
}

#[test]
fn a_fault_quotes_its_line() {
    let fault = interpret(
        "",
        "%far = getelementptr i32, ptr addrspace(1) %own, i32 1\n%r = load i32, ptr addrspace(1) %far",
        2,
    );
    let report = fault.unwrap_err().to_string();
    assert!(report.contains("line 7: %r = load i32") && report.contains("lane 1"), "{report}");
    assert_eq!(broken_rule("br label %a\na: br label %a\nb: %r = add i32 0, 0"), Rule::StepLimit);
    assert_eq!(broken_rule("call void @llvm.trap()\n%r = add i32 0, 0"), Rule::Trap);
}

#[test]
fn lanes_reconverge_after_a_branch_and_in_each_iteration_of_a_loop() {
    // Lane n leaves after n + 1 iterations. Odd lanes take a back edge of their own.
    let body = "br label %loop
        loop:
            %i = phi i32 [ 0, %entry ], [ %next, %test ], [ %next, %odd ]
            %inside = call i32 @llvm.amdgcn.ballot(i1 true)
            %next = add i32 %i, 1
            %done = icmp eq i32 %i, %id
            br i1 %done, label %exit, label %test
        test:
            %is_odd = trunc i32 %id to i1
            br i1 %is_odd, label %odd, label %loop
        odd:
            br label %loop
        exit:
            %after = call i32 @llvm.amdgcn.ballot(i1 true)
            %high = shl i32 %after, 4
            %r = or i32 %high, %inside";
    assert_eq!(results(body, 4), [0xff, 0xfe, 0xfc, 0xf8]);
}

#[test]
fn a_barrier_holds_waves_back_even_inside_a_call() {
    let prelude = "@lds = addrspace(3) global [64 x i32] undef
        define i32 @mirror(i32 %id) {
            %mine = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @lds to ptr), i32 %id
            store i32 %id, ptr %mine
            call void @llvm.amdgcn.s.barrier()
            %other = sub i32 63, %id
            %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other
            %r = load i32, ptr addrspace(3) %theirs
            ret i32 %r
        }";
    assert!(interpret(prelude, "%r = call i32 @mirror(i32 %id)", 64).unwrap().into_iter().eq((0..64).rev()));
}

#[test]
fn a_callee_changes_only_its_copy_of_a_by_value_argument() {
    let prelude = "define void @clear(ptr byval(i32) %p) { store i32 0, ptr %p\n ret void }";
    let body = "%s = alloca i32\nstore i32 9, ptr %s\ncall void @clear(ptr %s)\n%r = load i32, ptr %s";
    assert_eq!(interpret(prelude, body, 1).unwrap(), [9]);
}

#[test]
fn values_move_between_lanes() {
    let moved = |call: &str| results(&format!("%at = shl i32 %id, 3\n%r = call i32 @llvm.amdgcn.{call}"), 4);
    assert_eq!(moved("update.dpp(i32 -1, i32 %id, i32 u0x111, i32 15, i32 15, i1 false)"), [-1, 0, 1, 2]);
    assert_eq!(moved("ds.swizzle(i32 %id, i32 u0x041f)"), [1, 0, 3, 2]);
    assert_eq!(moved("ds.bpermute(i32 %at, i32 %at)"), [0, 16, 0, 0]);
    assert_eq!(moved("writelane(i32 9, i32 2, i32 %id)"), [0, 1, 9, 3]);
    assert_eq!(moved("mbcnt.lo(i32 5, i32 10)"), [10, 11, 11, 12]);
}

#[test]
fn a_wmma_gives_each_lane_one_column_of_alternate_rows() {
    // Row i of A is all i and column j of B is all j, so element (i, j) is 16 * i * j.
    let body = "%index = and i32 %id, 15
        %half = uitofp i32 %index to half
        %first = insertelement <16 x half> undef, half %half, i32 0
        %all = shufflevector <16 x half> %first, <16 x half> undef, <16 x i32> zeroinitializer
        %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %all, <16 x half> %all, <8 x float> zeroinitializer)
        %third = extractelement <8 x float> %d, i32 2
        %r = fptosi float %third to i32";
    assert!(results(body, 32).into_iter().eq((0..32).map(|lane| 16 * (4 + lane / 16) * (lane % 16))));
}
