//! Results worked out from the manuals, for what compiled test programs rarely reach.

use wavelift_isa::{Opcode, PROCESSORS};

use crate::assemble::run;

/// Each lane's `v2` after `body`. Nops keep hazards out of the way.
#[track_caller]
pub fn lanes(cpu: &str, body: &str) -> Vec<u32> {
    let spaced = body.replace(";", "; s_nop 15; s_nop 7;");
    let text = format!("{spaced}; wait load:0 lds:0; s_nop 15; s_nop 7; global_store_b32 v1, v2, s[2:3]");
    run(cpu, 1, &text).unwrap_or_else(|fault| panic!("{body}: {fault}"))
}

#[track_caller]
pub fn check(cpu: &str, cases: &[(&str, u32)]) {
    for &(body, expected) in cases {
        let found = lanes(cpu, body)[0];
        assert_eq!(found, expected, "{cpu}: `{body}` gives {found:#x}, not {expected:#x}");
    }
}

#[test]
fn scalar_results_and_scc() {
    let cases = [
        ("s_add_u32 s4, -1, 2", 1, 1),
        ("s_add_i32 s4, -1, 2", 1, 0),
        ("s_sub_i32 s4, 0x80000000, 1", 0x7fff_ffff, 1),
        ("s_min_i32 s4, -1, 2", u32::MAX, 1),
        ("s_max_u32 s4, 2, 2", 2, 1),
        ("s_absdiff_i32 s4, 2, 7", 5, 1),
        ("s_bfe_i32 s4, -16, 0x40002", 0xffff_fffc, 1),
        ("s_bfe_u32 s4, -16, 0x40002", 0xc, 1),
        ("s_lshl_b32 s4, 2, 31", 0, 0),
        ("s_lshl4_add_u32 s4, 0x10000000, 3", 3, 1),
        ("s_bcnt0_i32_b32 s4, -2", 1, 1),
        ("s_cmp_eq_u32 0, 1; s_cls_i32 s4, -2", 31, 0),
        ("s_cmp_eq_u32 0, 0; s_ctz_i32_b32 s4, 0", u32::MAX, 1),
        ("s_mov_b32 s4, 5; s_cmp_eq_u32 0, 1; s_cmov_b32 s4, 9", 5, 0),
        ("s_mov_b32 s8, 6; s_mov_b32 s9, 7; s_mov_b32 m0, 1; s_cmp_lt_i32 -1, 0; s_movrels_b32 s4, s8", 7, 1),
    ];
    for (body, value, scc) in cases {
        check(
            "gfx1100",
            &[
                (&format!("{body}; v_mov_b32 v2, s4"), value),
                (&format!("{body}; s_cselect_b32 s4, 1, 0; v_mov_b32 v2, s4"), scc),
            ],
        );
    }
    check("gfx1151", &[("s_mul_f32 s4, 2.0, 1.5; v_mov_b32 v2, s4", 3f32.to_bits())]);
}

#[test]
fn vector_integers() {
    check(
        "gfx1100",
        &[
            ("v_add_nc_u32 v2, -1, 5 clamp", u32::MAX),
            ("v_sub_nc_i32 v2, 0x80000000, 1 clamp", 0x8000_0000),
            ("v_mad_i32_i24 v2, 0x1ffffff, 3, 1", -2i32 as u32),
            ("v_mul_hi_u32_u24 v2, 0xffffff, 0xffffff", 0xffff),
            ("v_bfe_i32 v2, 0xa0, 4, 4", -6i32 as u32),
            ("v_med3_i32 v2, -5, 9, 2", 2),
            (
                "v_mov_b32 v3, 0x8899aabb; v_mov_b32 v4, 0x11223344; v_perm_b32 v2, v3, v4, 0x0b0c0401",
                0xff00_bb33,
            ),
            (
                "v_mov_b32 v3, 0x01ff0203; v_dot4_i32_iu8 v2, v3, v3, 10 neg_lo:[1,0,0]",
                (10 + 9 + 4 - 255 + 1) as u32,
            ),
            ("v_mov_b32 v2, 1; v_mov_b32 v3, 2; v_swap_b32 v2, v3; v_lshl_or_b32 v2, v2, 4, v3", 0x21),
            (
                "v_mov_b32 v2, 1; v_dual_mov_b32 v2, 7 :: v_dual_add_nc_u32 v3, v2, v2; v_lshl_or_b32 v2, v2, 4, v3",
                0x72,
            ),
        ],
    );
    check(
        "gfx950",
        &[(
            "v_mov_b32 v3, 0xf0; v_mov_b32 v4, 0xcc; v_mov_b32 v5, 0xaa; v_bitop3_b32 v2, v3, v4, v5 bitop3:0x96",
            0x96,
        )],
    );
}

#[test]
fn vector_floats_and_modes() {
    check(
        "gfx1100",
        &[
            ("v_add_f32 v2, abs(-4.0), neg(1.0)", 3f32.to_bits()),
            ("v_add_f32 v2, 4.0, 1.0 clamp", 1f32.to_bits()),
            ("v_mul_f32 v2, 0x00800000, 0.5", 0x0040_0000),
            ("s_denorm_mode 12; v_mul_f32 v2, 0x00800000, 0.5", 0),
            ("v_rcp_f32 v2, 0x00400000", f32::INFINITY.to_bits()),
            ("v_min_f32 v2, 0x80000000, 0", 0x8000_0000),
            ("v_max_f32 v2, 0x7fc00000, 2.0", 2f32.to_bits()),
            ("v_max_f32 v2, 0x7f800001, 2.0", 0x7fc0_0000),
            ("v_fract_f32 v2, 0x80000001", 0x3f7f_ffff),
            ("v_cvt_u32_f32 v2, -1.0", 0),
            ("v_sin_f32 v2, 0.75", (-1f32).to_bits()),
            (
                "v_mov_b32 v3, 0x42004000; v_fma_mix_f32 v2, v3, v3, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
                7f32.to_bits(),
            ),
            ("v_mov_b32 v3, 0x42004000; v_pk_add_f16 v2, v3, v3 op_sel:[1,0] neg_hi:[0,1]", 0x0000_4500),
            ("v_mov_b32 v3, 0x42004000; v_dot2_f32_f16 v2, v3, v3, 1.0 neg_hi:[1,0,0]", (-4f32).to_bits()),
        ],
    );
}

#[test]
fn what_a_narrow_result_does_to_the_rest_of_its_register() {
    let add = "v_mov_b32 v2, -1; v_add_nc_u16 v2, 2, 3";
    check(
        "gfx950",
        &[
            (add, 5),
            ("v_mov_b32 v2, -1; v_mad_u16 v2, 2, 3, 0", 0xffff_0006),
            (
                "v_mov_b32 v2, -1; v_mov_b32 v3, 0x8000; v_mov_b32_sdwa v2, sext(v3) src0_sel:BYTE_1 dst_sel:WORD_1",
                0xff80_ffff,
            ),
        ],
    );
    check(
        "gfx1100",
        &[
            (add, 0xffff_0005),
            (&format!("{add} op_sel:[0,0,1]"), 0x0005_ffff),
            ("v_mov_b32 v2, -1; global_load_d16_hi_u8 v2, v1, s[2:3]", 0x0064_ffff),
        ],
    );
}

#[test]
fn lanes_exchange_values() {
    assert_eq!(lanes("gfx950", "v_mov_b32 v2, 64; v_mov_b32_dpp v2, v0 row_shr:1")[15..18], [14, 64, 16]);
    assert_eq!(
        lanes("gfx950", "v_mov_b32 v2, v0; v_mov_b32_dpp v2, v2 row_bcast:15 bound_ctrl:1")[15..18],
        [0, 15, 15]
    );
    assert_eq!(lanes("gfx1100", "v_mov_b32_dpp v2, v0 row_xmask:3")[..4], [3, 2, 1, 0]);
    assert_eq!(
        lanes("gfx1100", "s_mov_b32 s4, 0x0123; v_permlanex16_b32 v2, v0, s4, 0")[..4],
        [19, 18, 17, 16]
    );
    assert_eq!(lanes("gfx950", "ds_bpermute_b32 v2, v1, v0 offset:4")[62..64], [63, 0]);
    assert_eq!(lanes("gfx1100/64", "ds_bpermute_b32 v2, v1, v0 offset:4")[62..64], [63, 32]);
    assert_eq!(lanes("gfx950", "ds_permute_b32 v2, v1, v0 offset:4")[..2], [63, 0]);
    assert_eq!(lanes("gfx950", "ds_swizzle_b32 v2, v0 offset:0x041f")[32..34], [33, 32]);
    assert_eq!(
        lanes("gfx950", "v_mov_b32 v2, v0; v_mov_b32 v3, v1; v_permlane32_swap_b32 v2, v3")[31..34],
        [31, 0, 4]
    );
    let without_exec =
        "v_mov_b32 v2, 0; s_mov_b32 exec_lo, 0; v_writelane_b32 v2, 9, 1; s_mov_b32 exec_lo, -1";
    assert_eq!(lanes("gfx1100", without_exec)[..3], [0, 9, 0]);
}

#[test]
fn memory_forms() {
    let two = "ds_store_2addr_b32 v1, v0, v1 offset1:64; ds_load_2addr_stride64_b32 v[2:3], v1 offset0:1";
    assert_eq!(lanes("gfx1100", two)[..3], [0, 4, 8]);
    let flat = "ds_store_b32 v1, v1; s_mov_b64 s[4:5], src_shared_base; v_mov_b32 v4, 8; v_mov_b32 v5, s5; flat_load_b32 v2, v[4:5]";
    assert_eq!(lanes("gfx1100", flat)[0], 8);
    let counter = "v_mov_b32 v3, 0; v_mov_b32 v4, 2; ds_store_b32 v3, v3; ds_inc_rtn_u32 v2, v3, v4";
    assert_eq!(lanes("gfx1100", counter)[..5], [0, 1, 2, 0, 1]);
    for (cpu, exchange) in [("gfx950", "ds_cmpst_b32 v1, v4, v3"), ("gfx1100", "ds_cmpstore_b32 v1, v3, v4")]
    {
        let swap =
            format!("ds_store_b32 v1, v0; v_mov_b32 v3, 9; v_mov_b32 v4, 1; {exchange}; ds_load_b32 v2, v1");
        assert_eq!(lanes(cpu, &swap)[..3], [0, 9, 2]);
        let buffer = "s_mov_b64 s[4:5], s[2:3]; s_mov_b32 s6, 8; s_mov_b32 s7, 0x31004000; buffer_load_b32 v2, v1, s[4:7], 0 offen";
        assert_eq!(lanes(cpu, buffer)[..3], [100, 101, 0]);
    }
}

/// With A and B both the lane number, element (i, j) is the sum over k of (16k + i)(16k + j).
#[test]
fn an_mfma_spreads_its_matrices_over_the_wave() {
    let body = "v_cvt_f32_u32 v3, v0; v_mfma_f32_16x16x4_f32 a[0:3], v3, v3, 0; v_accvgpr_read_b32 v2, a1; v_cvt_u32_f32 v2, v2";
    for (lane, found) in (0..64).zip(lanes("gfx950", body)) {
        let row = 4 * (lane / 16) + 1;
        let column = lane % 16;
        assert_eq!(found, (0..4).map(|k| (16 * k + row) * (16 * k + column)).sum::<u32>());
    }
}

#[test]
fn every_opcode_is_simulated() {
    for &opcode in Opcode::ALL.iter().filter(|&&opcode| opcode.info().format != wavelift_isa::Format::Pseudo)
    {
        for target in PROCESSORS.iter().map(wavelift_isa::Target::new).filter(|target| target.has(opcode)) {
            assert!(wavelift_sim::amdgcn::simulates(opcode, target), "{opcode:?} on {target}");
        }
    }
}

#[test]
fn an_inline_constant_fills_both_words_of_a_packed_source() {
    let product = "v_mov_b32 v4, 2.0; v_mov_b32 v5, 4.0; v_pk_mul_f32 v[4:5], v[4:5], 0.5; v_mov_b32 v2, v5";
    check("gfx942", &[(product, 2f32.to_bits())]);
}

#[test]
fn mode_rounds_and_saturates() {
    let saturate = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1";
    check(
        "gfx1201",
        &[
            ("s_round_mode 1; v_add_f32 v2, 1.0, 0x30000000", 0x3f80_0001),
            ("s_round_mode 4; v_add_f32 v2, 1.0, 0x30000000", 0x3f80_0000),
            ("s_round_mode 3; s_cvt_f32_u32 s4, -1; v_mov_b32 v2, s4", 0x4f7f_ffff),
            ("s_round_mode 12; v_mov_b32 v2, 0; v_cvt_f16_f32 v2, 0x3f801fff", 0x3c00),
            ("s_denorm_mode 12; s_mul_f32 s4, 0x00800000, 0.5; v_mov_b32 v2, s4", 0),
            (&format!("{saturate}; v_mov_b32 v2, 0; v_cvt_f16_f32 v2, 1e9"), 0x7bff),
            (&format!("{saturate}; v_mov_b32 v2, 0; v_cvt_f16_f32 v2, 0x7f800000"), 0x7c00),
            (&format!("{saturate}; v_mov_b32 v2, 0; v_cvt_pk_fp8_f32 v2, 1e9, 1.0"), 0x387e),
        ],
    );
}

#[test]
fn rarer_arithmetic() {
    let windows = "v_mov_b32 v4, 0x04030201; v_mov_b32 v5, 0x08070605; v_mov_b32 v6, 0x00010101;
        v_mov_b32 v11, 100; v_mqsad_u32_u8 v[12:15], v[4:5], v6, v[8:11]; v_mov_b32 v2, v15";
    check(
        "gfx1201",
        &[
            (windows, 100 + 3 + 4 + 5),
            (
                "v_mov_b32 v3, 0x4038; v_mov_b32 v4, 0x423c; v_dot4_f32_fp8_bf8 v2, v3, v4, 1.0",
                8f32.to_bits(),
            ),
            ("v_mov_b32 v2, 0; v_mov_b32 v3, 0x42004000; v_pk_fmac_f16 v2, 0x40004000, v3", 0x4600_4400),
        ],
    );
    check("gfx950", &[("v_prng_b32 v2, 0x80000001", 2 ^ 197)]);
    check("gfx900", &[("v_mov_b32 v3, 0x7f800000; v_mad_legacy_f32 v2, 0, v3, 1.0", 1f32.to_bits())]);
}

#[test]
fn clocks_count_instructions_and_sleep() {
    let elapsed = |cpu, read: &str| {
        let body = format!(
            "{read}; wait scalar:0; s_mov_b32 s6, s4; s_sleep 2; {read}; wait scalar:0; s_sub_u32 s4, s4, s6"
        );
        lanes(cpu, &format!("{body}; v_mov_b32 v2, s4"))[0]
    };
    // Each of the four instructions has two nops after it.
    let expected = 4 * 3 + 2 * 64;
    assert_eq!(elapsed("gfx942", "s_memtime s[4:5]"), expected);
    assert_eq!(elapsed("gfx1100", "s_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_REALTIME)"), expected);
    assert_eq!(elapsed("gfx1201", "s_getreg_b32 s4, hwreg(HW_REG_SHADER_CYCLES_LO)"), expected);
}
