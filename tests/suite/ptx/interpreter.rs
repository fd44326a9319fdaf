//! The interpreter by itself, on PTX that no compiler wrote. The values follow from the PTX ISA's definitions.

use super::{one_group, run, zeros};
use crate::harness::execute::simulate;

/// A kernel that runs `body` from line 9 on, with its thread's index in `%r1`, and stores `%r0`.
fn kernel(body: &str) -> String {
    format!(
        ".version 7.8\n.target sm_90\n.address_size 64
         .entry k(.param .u64 out) {{
           .reg .pred %p<2>; .reg .b16 %h<2>; .reg .b32 %r<4>; .reg .b64 %d<3>;
           .shared .align 4 .b8 tile[8]; .local .align 4 .b8 slot[4];
           ld.param.u64 %d0, [out]; mov.u32 %r1, %tid.x; /* 4 bytes each */
           mad.wide.u32 %d0, %r1, 4, %d0;
           {body}
           st.global.u32 [%d0], %r0;
         }}"
    )
}

fn failure(body: &str, threads: u32) -> String {
    simulate(kernel(body).as_bytes(), &one_group("k", threads, vec![zeros(threads as usize)]))
        .map(drop)
        .unwrap_err()
}

#[test]
fn corners_of_arithmetic() {
    let cases: [(&str, u32); _] = [
        ("shl.b32 %r0, 1, 32;", 0),
        ("shr.s32 %r0, -8, 200;", u32::MAX),
        ("shf.r.wrap.b32 %r0, 0x11111111, 0x22222222, 36;", 0x2111_1111),
        ("shf.l.clamp.b32 %r0, 0x11111111, 0x22222222, 36;", 0x1111_1111),
        ("bfe.s32 %r0, 0x80000000, 28, 8;", 0xffff_fff8),
        ("bfe.u32 %r0, 0x80000000, 28, 8;", 8),
        ("bfi.b32 %r0, 0xff, 0, 28, 8;", 0xf000_0000),
        ("prmt.b32 %r0, 0x00800201, 0x07000000, 0x7A10U;", 0x07ff_0201),
        ("mul24.hi.s32 %r0, 0x00ffffff, 0x10000;", u32::MAX),
        ("add.sat.s32 %r0, 0x7fffffff, 1;", 0x7fff_ffff),
        ("cvt.s32.s8 %r0, 0x180;", 0xffff_ff80),
        ("cvt.sat.u8.s32 %r0, 300;", 255),
        ("cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0),
        ("cvt.rzi.s32.f64 %r0, 0d7FF8000000000000;", 0x8000_0000),
        ("cvt.rni.u32.f32 %r0, 2.5;", 2),
        ("cvt.rn.f16x2.f32 %r0, 1.0, -2.0;", 0x3c00_c000),
        ("add.rn.f16x2 %r0, 0x3c00c000, 0x3c003c00;", 0x4000_bc00),
        ("mul.rn.ftz.f32 %r0, 0f00400000, 0f40000000;", 0),
        ("mul.rn.f32 %r0, 0f00400000, 0f40000000;", 0x0080_0000),
        ("min.f32 %r0, 0f7FC00000, 0f80000000;", 0x8000_0000),
        ("min.NaN.f32 %r0, 0f7FC00000, 1.0;", 0x7fff_ffff),
        ("copysign.f32 %r0, -1.0, 2.0;", 0xc000_0000),
        ("mov.b32 {_, %h0}, 0x12345678; mov.b32 %r0, {%h0, 7};", 0x0007_1234),
        ("add.rp.f32 %r0, 1.0, 1e-30;", 0x3f80_0001),
        ("sub.rz.f32 %r0, 1.0, 1e-30;", 0x3f7f_ffff),
        ("sub.rm.f32 %r0, 1.0, 1.0;", 0x8000_0000),
        ("mul.rz.f32 %r0, 1e30, -1e30;", 0xff7f_ffff),
        ("sqrt.rm.f64 %d1, 2.0; cvt.u32.u64 %r0, %d1;", 0x667f_3bcc),
        ("cvt.rp.f32.s32 %r0, 0x1000001;", 0x4b80_0001),
        ("cvt.rz.f16x2.f32 %r0, 1e9, 1.0009;", 0x7bff_3c00),
        ("cvt.rn.relu.satfinite.f16x2.f32 %r0, 1e9, -1.0;", 0x7bff_0000),
        ("cvt.rna.tf32.f32 %r0, 0f3F801000;", 0x3f80_2000),
        ("cvt.rn.tf32.f32 %r0, 0f3F801000;", 0x3f80_0000),
        ("cvt.rn.satfinite.e4m3x2.f32 %h0, 1e9, -1.0; cvt.rn.f16x2.e4m3x2 %r0, %h0;", 0x5f00_bc00),
        ("cvt.pack.sat.s8.s32.b32 %r0, 300, -2, 0x1234;", 0x1234_7ffe),
        ("max.xorsign.abs.f32 %r0, -1.0, 2.0;", 0xc000_0000),
        ("div.approx.f32 %r0, 1e38, 1e38;", 0),
        ("set.nan.f16x2.f16x2 %r0, 0x7e003c00, 0;", 0x3c00_0000),
        ("set.lt.u32.s32 %r0, -1, 0;", u32::MAX),
        (
            "testp.subnormal.f32 %p0, 0f00000001; setp.lt.and.s32 %p0|%p1, 1, 0, %p0; selp.b32 %r0, 1, 2, %p1;",
            1,
        ),
        ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x6a;", 0x6a),
        ("sub.cc.u32 %r0, 0, 1; subc.u32 %r0, 5, 1;", 3),
        ("mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0;", u32::MAX),
        ("bfind.shiftamt.s32 %r0, -257;", 23),
        ("fns.b32 %r0, 0xaa, 6, -2;", 3),
        ("dp4a.s32.u32 %r0, 0x000002ff, 0x000003ff, 300;", 51),
        ("prmt.b32.b4e %r0, 0x33221100, 0x77665544, 1;", 0x6677_0011),
        ("vsub4.s32.s32.s32.sat %r0, 0x80017f00, 0x0102ff00, 0;", 0x80ff_7f00),
        ("min.s16x2 %r0, 0xffff0005, 0x00010003;", 0xffff_0003),
        ("{.reg.v2.b16 v; mov.b16 v.x, 1; mov.b16 v.y, 2; mov.b32 %r0, v; }", 0x2_0001),
        (
            "st.shared::cta.u32 [tile], 0x3c00; red.shared.add.noftz.f16x2 [tile], 0x3c003c00;
          ld.volatile.shared.u32 %r0, [tile];",
            0x3c00_4000,
        ),
        ("mov.b32 %r0, 0; { bra a; a: add.s32 %r0, %r0, 1; } { bra a; trap; a: add.s32 %r0, %r0, 2; }", 3),
        ("mov.b32 %r0, 0; bra over; mov.b32 %r0, 1; over: { .reg .b32 %r0; mov.b32 %r0, 2; }", 0),
    ];
    for (body, expected) in cases {
        assert_eq!(run(&kernel(body), &one_group("k", 1, vec![zeros(1)])), [expected as i32], "for {body}");
    }
}

#[test]
fn calls_and_tables_of_branches() {
    let callee = ".func (.param .b32 result) twice(.param .b32 given) {
          .reg .b32 %r; ld.param.b32 %r, [given]; add.s32 %r, %r, %r; st.param.b32 [result+0], %r; ret;
        }
        .entry";
    let body = "mov.b32 %r0, -1; table: .branchtargets done, call_it, call_it; brx.idx %r1, table;
        call_it: {
          .param .b32 argument; .param .b32 answer;
          st.param.b32 [argument], %r1; call.uni (answer), twice, (argument); ld.param.b32 %r0, [answer];
        }
        done:";
    assert_eq!(run(&kernel(body).replace(".entry", callee), &one_group("k", 3, vec![zeros(3)])), [-1, 2, 4]);
}

#[test]
fn a_call_through_a_table_of_functions() {
    let callee = ".func (.param .b32 result) seven() { st.param.b32 [result], 7; ret; }
        .global .u64 table[2] = {0, seven};
        .entry";
    let body = "ld.global.u64 %d1, [table+8];
        { .param .b32 answer; shape: .callprototype (.param .b32 _) _ ();
          call (answer), %d1, (), shape; ld.param.b32 %r0, [answer]; }";
    assert_eq!(run(&kernel(body).replace(".entry", callee), &one_group("k", 1, vec![zeros(1)])), [7]);
    assert!(
        failure(&body.replace("ld.global.u64 %d1, [table+8]", "mov.u64 %d1, 0"), 1)
            .contains("no function at")
    );
}

#[test]
fn an_asynchronous_copy_must_be_waited_for() {
    let copies = "st.global.u32 [%d0], 0x04030201;
        cp.async.ca.shared.global [tile], [%d0], 4, 3; cp.async.commit_group;
        cp.async.ca.shared.global.L2::128B [tile+4], [%d0], 4;";
    let launch = one_group("k", 1, vec![zeros(1)]);
    for (rest, expected) in [
        ("cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 %r0, [tile];", 0x0003_0201),
        ("cp.async.wait_all; ld.shared.u32 %r0, [tile+4];", 0x0403_0201),
    ] {
        assert_eq!(run(&kernel(&format!("{copies} {rest}")), &launch), [expected]);
    }
    for rest in [
        "bar.sync 0; ld.shared.u32 %r0, [tile];",
        "cp.async.wait_group 0; ld.shared.u8 %r0, [tile+7];",
        "cp.async.commit_group; cp.async.wait_group 1; st.shared.u32 [tile+4], 0;",
    ] {
        let found = failure(&format!("{copies} {rest}"), 1);
        assert!(found.contains("[pending-load]") && found.contains("after: line"), "for {rest}: {found}");
    }
}

#[test]
fn a_barrier_that_some_only_arrive_at() {
    let body = "setp.lt.u32 %p0, %r1, 32; @%p0 bra wait;
        st.shared.u32 [tile], 5; barrier.arrive 3, 64; mov.b32 %r0, 1; bra done;
        wait: barrier.sync 3, 64; ld.shared.u32 %r0, [tile];
        done:";
    assert_eq!(run(&kernel(body), &one_group("k", 64, vec![zeros(64)])), [[5; 32], [1; 32]].concat());
}

#[test]
fn what_is_not_known_is_an_error_even_if_it_would_not_run() {
    for body in [
        "frobnicate.b32 %r0;",
        "add.rs.f32 %r0, %r1, %r1;",
        "add.s32 %r0, %r1;",
        "ld.shared::cluster.u32 %r0, [tile];",
        "st.global.L2::64B.u32 [%d0], 1;",
        "cvt.f16.f32 %h0, %r1;",
        "cp.async.cg.shared.global [tile], [%d0], 4;",
    ] {
        let found = failure(&format!("ret; {body}"), 1);
        assert!(
            found.starts_with("line 9: the instruction") && found.contains(body.trim_end_matches(';')),
            "{found}"
        );
    }
    assert!(failure("mov.b32 %r4, 1;", 1).contains("found `%r4`"));
    assert!(failure("bra nowhere;", 1).contains("`nowhere`"));
}

#[test]
fn faults() {
    for (body, rule) in [
        ("ld.shared.u32 %r0, [tile+2];", "misaligned"),
        ("st.shared.u32 [tile+8], 1;", "out-of-bounds"),
        ("ld.local.u32 %r0, [slot];", "unwritten-value"),
        ("@%p0 ret; setp.eq.u32 %p0, %r1, 0;", "unwritten-value"),
        ("shfl.sync.idx.b32 %r0, %r1, 9, 31, 3;", "unwritten-value"),
        ("vote.sync.ballot.b32 %r0, 1, 1;", "undefined-behavior"),
        ("cvta.local.u64 %d1, slot; atom.add.u32 %r0, [%d1], 1;", "undefined-behavior"),
        ("barrier.sync %r1;", "barrier"),
        ("setp.eq.u32 %p0, %r1, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;", "barrier"),
        ("trap;", "trap"),
    ] {
        let found = failure(body, 2);
        assert!(found.contains(&format!("[{rule}]")) && found.contains("at: line"), "for {body}: {found}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let text =
        kernel("setp.eq.u32 %p0, %r1, 0; @%p0 bra end; mov.b32 {%h0, _}, %r1; end: mov.b32 %r0, 0f3F800000;");
    let launch = one_group("k", 2, vec![zeros(2)]);
    assert_eq!(run(&text.replace('\n', " // é\r\n"), &launch), [0x3f80_0000; 2]);
    let damaged = (1..text.len())
        .flat_map(|cut| [text[..cut].to_owned(), [&text[..cut], "é", &text[cut + 1..]].concat()]);
    let accepted = damaged.filter(|text| simulate(text.as_bytes(), &launch).is_ok()).count();
    assert!(accepted < 40, "{accepted} damaged texts ran");
}
