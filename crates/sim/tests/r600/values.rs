//! Correct R600 programs, and the values that they must compute.

use wavelift_isa::r600::{CAYMAN, CHIPS, CYPRESS, Chip};
use wavelift_sim::r600::Strictness::Normal;

use crate::assemble::{number, run};

/// What `body` leaves in R3.x of each work-item.
#[track_caller]
fn results(chip: &Chip, body: &str, items: u32) -> Vec<u32> {
    run(chip, &format!("{body} / STORE R2 R3"), items, Normal)
        .unwrap_or_else(|fault| panic!("{body}\n{fault}"))
}

#[test]
fn operations_at_their_edges() {
    let cases = "MUL 0 inf = 0; MUL_IEEE 0 inf = nan; MAX 1.0 nan = nan; MAX_DX10 1.0 nan = 1.0; MIN nan 2.0 = 2.0
        ; FRACT -0.25 = 0.75; RNDNE 2.5 = 2.0; SETNE nan nan = 1.0; SETGE_DX10 0 -0.0 = -1; SETGT_INT 1 -1 = -1
        ; SETGT_UINT 1 -1 = 0; CNDE -0.0 5 6 = 5; CNDE_INT -0.0 5 6 = 6; CNDGE nan 5 6 = 6; CNDGT_INT -1 5 6 = 6
        ; LSHL_INT 1 33 = 2; ASHR_INT -8 1 = -4; ADDC_UINT -1 1 = 1; SUBB_UINT 1 1 = 0; BFM_INT 4 8 = 0xf00
        ; BFE_UINT -1 4 32 = 0; BFE_UINT -1 28 8 = 15; BFE_INT 0x80 4 4 = -8; BFE_INT 0x80000000 28 8 = -8
        ; BFI_INT 0xf0 0xab 0xcd = 0xad; BIT_ALIGN_INT 1 0 36 = 0x10000000; BYTE_ALIGN_INT 1 0 3 = 0x100
        ; FFBH_UINT 0 = -1; FFBL_INT 8 = 3; FFBH_INT -2 = 31; FFBH_INT -1 = -1; BFREV_INT 1 = 0x80000000
        ; MULHI_INT -2 3 = -1; MULHI_UINT -2 3 = 2; MUL_UINT24 0x1000002 3 = 6; MULHI_UINT24 -1 -1 = 0xffff
        ; RECIP_UINT 3 = 0x55555555; RECIP_UINT 1 = -1; RECIPSQRT_CLAMPED 0 = 0x7f7fffff; SIN 0.25 = 1.0
        ; MULADD_IEEE 0x3f800001 0x3f7ffffe -1.0 = 0; FMA 0x3f800001 0x3f7ffffe -1.0 = 0xa8800000
        ; FLT_TO_INT -3e9 = 0x80000000; FLT_TO_UINT nan = 0; UINT_TO_FLT -1 = 4294967296.0; UBYTE2_FLT 0x70000 = 7.0
        ; FLT32_TO_FLT16 -2.0 = 0xc000; FLT16_TO_FLT32 0x12343c00 = 1.0; ADD 0.5 1.0 clamp = 1.0
        ; MOV abs:-2.0 = 2.0; MOV -abs:2.0 = -2.0";
    let cayman = "MUL_INT24 0xffffff 3 = -3; MULHI_INT24 0x800000 0x400 = -2; MULADD_INT24 -2 3 10 = 4";
    for (chip, cases) in [(&CYPRESS, cases), (&CAYMAN, cayman)] {
        for (inst, expected) in cases.split(';').map(|case| case.split_once('=').unwrap()) {
            let body = format!("ALU {}", inst.trim().replacen(' ', " R3.x ", 1));
            assert_eq!(results(chip, &body, 1), [number(expected.trim())], "{inst}");
        }
    }
}

#[test]
fn a_bundle_reads_before_it_writes() {
    let swap = "ALU MOV R3.x 5 | MOV R3.y 7; MOV R3.x R3.y | MOV R3.y R3.x | MULLO_INT _.x PV.x 3; \
                CNDE_INT R3.x 0 PS 0 | SUB_INT R4.y R3.x R3.y; ADD_INT R3.x PV.x PV.y";
    assert_eq!(results(&CYPRESS, swap, 1), [15 + 2]);
}

#[test]
fn both_sides_of_a_branch_and_of_a_predicate() {
    let branch = "ALU_PUSH_BEFORE PRED_SETGT_INT _.x $ R0.x exec | MOV R3.y 10 / JUMP @3 / ALU ADD_INT R3.x R3.y 1 \
                  / ELSE @5 pop:1 / ALU_POP_AFTER ADD_INT R3.x R3.y 2";
    let predicated = "ALU PRED_SETGT_INT _.x $ R0.x pred; MOV R3.x 11 if_true; MOV R3.x 12 if_false";
    for (bound, expected) in [("0", [12, 12, 12]), ("2", [11, 11, 12]), ("3", [11, 11, 11])] {
        for body in [branch, predicated] {
            assert_eq!(results(&CYPRESS, &body.replace('$', bound), 3), expected);
        }
    }
}

#[test]
fn lanes_break_and_continue_at_different_times() {
    // The sum of the odd numbers up to the work-item's id.
    let body = "ALU MOV R3.x 0 | MOV R3.y 0 / LOOP_START_DX10 @12 \
        / ALU_PUSH_BEFORE PRED_SETGE_INT _.x R3.y R0.x exec | ADD_INT R3.y R3.y 1 / JUMP @6 pop:1 / LOOP_BREAK @11 \
        / POP @6 pop:1 / ALU_PUSH_BEFORE AND_INT _.x R3.y 1; PRED_SETE_INT _.x PV.x 0 exec / JUMP @10 pop:1 \
        / LOOP_CONTINUE @11 / POP @10 pop:1 / ALU ADD_INT R3.x R3.x R3.y / LOOP_END @2";
    for chip in CHIPS {
        assert_eq!(results(chip, body, 8), [0, 1, 1, 4, 4, 9, 9, 16]);
    }
}

#[test]
fn each_lane_has_its_own_address_register() {
    let body = "ALU MOV R4.z 40; MOV R5.z 50; MOV R6.z 60; MOVA_INT _.x R0.x; MOV R3.x R[4+AR].z; MOV R[4+AR].z 1; \
                ADD_INT R3.x R3.x R5.z";
    assert_eq!(results(&CYPRESS, body, 3), [90, 51, 110]);
}

#[test]
fn waves_meet_in_lds_at_a_barrier() {
    let body = "ALU LSHL_INT R4.x R0.x 2; LDS_WRITE _.x PV.x R0.x; GROUP_BARRIER _.x \
                / ALU SUB_INT _.x 508 R4.x; LDS_READ_RET _.x PV.x; MOV R3.x QUEUE";
    assert_eq!(results(&CAYMAN, body, 128), (0..128).rev().collect::<Vec<_>>());
}

#[test]
fn lds_operations() {
    let cases = [
        ("LDS_BYTE_READ_RET _.x 0", [-0x80i32 as u32; 2]),
        ("LDS_USHORT_READ_RET _.x 0", [0x180; 2]),
        ("LDS_READ_RET _.x 8", [9; 2]),
        ("LDS_SUB_RET _.x 8 2", [9, 7]),
        ("LDS_INC_RET _.x 8 9", [9, 0]),
        ("LDS_CMP_XCHG_RET _.x 8 9 4", [9, 4]),
        ("LDS_CMP_XCHG_RET _.x 8 4 5", [9, 9]),
        ("LDS_MSKOR_RET _.x 8 1 4", [9, 12]),
    ];
    for (inst, expected) in cases {
        let body = format!("ALU LDS_WRITE_REL _.x 0 0x180 9 offset:2; {inst}; MOV R3.x QUEUE");
        assert_eq!(results(&CYPRESS, &body, 2), expected, "{inst}");
    }
}

#[test]
fn global_operations() {
    // The memory holds 100 and 101.
    let after = |chip, op: &str, [x, z, w]: [i32; 3]| {
        run(chip, &format!("ALU MOV R3.x {x} | MOV R3.z {z} | MOV R3.w {w} / {op} R2 R3"), 2, Normal).unwrap()
    };
    assert_eq!(after(&CYPRESS, "CMPXCHG_INT", [7, 100, 101]), [100, 7]);
    assert_eq!(after(&CAYMAN, "CMPXCHG_INT", [7, 100, 101]), [7, 101]);
    assert_eq!(after(&CYPRESS, "MSKOR", [0x500, 0, 0xff00]), [0x564, 0x565]);
    assert_eq!(after(&CYPRESS, "SUB", [101, 0, 0]), [u32::MAX, 0]);
    assert_eq!(after(&CAYMAN, "MIN_INT_RTN", [-1, 0, 0]), [u32::MAX; 2]);
    assert_eq!(after(&CAYMAN, "DEC_UINT", [100, 0, 0]), [99, 100]);
    assert_eq!(results(&CAYMAN, "FETCH_128 R3.w R2.y offset:4", 2), [104, 105]);
}
