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
fn a_barrier_that_some_only_arrive_at() {
    let body = "setp.lt.u32 %p0, %r1, 32; @%p0 bra wait;
        st.shared.u32 [tile], 5; barrier.arrive 3, 64; mov.b32 %r0, 1; bra done;
        wait: barrier.sync 3, 64; ld.shared.u32 %r0, [tile];
        done:";
    assert_eq!(run(&kernel(body), &one_group("k", 64, vec![zeros(64)])), [[5; 32], [1; 32]].concat());
}

#[test]
fn what_is_not_known_is_an_error_even_if_it_would_not_run() {
    for body in
        ["frobnicate.b32 %r0;", "add.rz.f32 %r0, %r1, %r1;", "add.cc.u32 %r0, %r1, %r1;", "add.s32 %r0, %r1;"]
    {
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
