//! The instructions that matrix kernels are built from: their values, worked out from the manuals, and their rules.

use wavelift_sim::amdgcn::{CodeObject, Options};
use wavelift_sim::{Arg, Launch, Rule};

use crate::assemble::{object, run};
use crate::rules;
use crate::values::{check, lanes};

/// Leaves a descriptor of the first 64 bytes of the buffer in `s[4:7]`.
const DESCRIPTOR: &str = "s_mov_b64 s[4:5], s[2:3]; s_mov_b32 s6, 64; s_mov_b32 s7, 0x31027000";

#[test]
fn a_load_into_lds_goes_by_lane_and_gives_zeros_out_of_range() {
    let reversed = "s_mov_b32 m0, 16; v_xor_b32 v3, 4, v1";
    let read = "wait load:0; ds_load_b32 v2, v1 offset:16";
    for cpu in ["gfx900", "gfx950", "gfx1030"] {
        let buffer = format!("{DESCRIPTOR}; {reversed}; buffer_load_dword v3, s[4:7], 0 offen lds; {read}");
        assert_eq!(lanes(cpu, &buffer)[13..17], [112, 115, 114, 0]);
        let global = format!(
            "{reversed}; global_load_lds_u8 v3, s[2:3] offset:4; wait load:0; ds_load_b32 v2, v1 offset:20"
        );
        assert_eq!(lanes(cpu, &global)[..2], [102, 101]);
    }
    let three_words =
        "s_mov_b32 m0, 0; global_load_lds_dwordx3 v1, s[2:3]; wait load:0; v_lshlrev_b32 v3, 4, v0";
    assert_eq!(lanes("gfx950", &format!("{three_words}; ds_load_b32 v2, v3 offset:8"))[..2], [102, 103]);
}

#[test]
fn a_load_into_lds_is_waited_for() {
    let load = "s_mov_b32 m0, 0; s_nop 0; global_load_lds_dword v1, s[2:3]";
    let check = |rule, body: &str, fillings| rules::check("gfx950", rule, body, fillings);
    check(Rule::PendingLoad, &format!("{load}; wait {{}}; ds_load_b32 v2, v1"), ["lds:0", "load:0"]);
    let overwrite = Rule::Hazard("lds-then-load-to-lds");
    check(overwrite, &format!("ds_store_b32 v1, v1; {{}}; {load}"), ["", "wait lds:0"]);
    check(overwrite, &format!("{load}; wait load:0; ds_load_b32 v2, v1; {{}}; {load}"), ["", "wait lds:0"]);
    check(Rule::Hazard("salu-m0"), "s_mov_b32 m0, 0; {}; global_load_lds_dword v1, s[2:3]", ["", "s_nop 0"]);
    let other_wave =
        "v_readfirstlane_b32 s4, v1; s_mov_b32 m0, s4; s_nop 0; global_load_lds_dword v1, s[2:3];
        {}; s_barrier; v_xor_b32 v3, 256, v1; ds_load_b32 v2, v3";
    check(Rule::PendingStore, other_wave, ["", "wait load:0"]);
}

#[test]
fn both_halves_of_a_register_may_be_in_flight() {
    let body = "ds_store_b32 v1, v1; ds_load_u16_d16 v2, v1; {} v2, v1";
    rules::check("gfx1100", Rule::PendingLoad, body, ["ds_load_u16_d16", "ds_load_u16_d16_hi"]);
}

/// Each 16 lanes read a 4 by 16 matrix whose elements are their own positions.
#[test]
fn a_transposing_load_gives_each_lane_a_column() {
    let numbered = "v_mul_u32_u24 v4, 0x40004, v0; v_add_u32 v4, 0x10000, v4; v_add_u32 v5, 0x20002, v4;
        v_lshlrev_b32 v3, 3, v0; ds_store_b64 v3, v[4:5]; ds_read_b64_tr_b16 v[4:5], v3; wait lds:0; v_mov_b32 v2, v5";
    for (lane, found) in (0..64).zip(lanes("gfx950", numbered)) {
        let first = 64 * (lane / 16) + lane % 16;
        assert_eq!(found, (first + 48) << 16 | (first + 32));
    }
    // The buffer's words are 100, 101 and so on, so only the even columns are not zero.
    let global = "v_lshlrev_b32 v3, 4, v0; global_load_tr_b128 {}, v3, s[2:3]; wait load:0; v_mov_b32 v2, v4";
    assert_eq!(
        lanes("gfx1201", &global.replace("{}", "v[4:7]"))[8..11],
        [136 << 16 | 132, 0, 137 << 16 | 133]
    );
    assert_eq!(lanes("gfx1201/64", &global.replace("{}", "v[4:5]"))[32], 120 << 16 | 116);
    let partial = "s_mov_b32 exec_lo, {}; ds_read_b64_tr_b8 v[2:3], v1";
    rules::check("gfx950", Rule::Hazard("transpose-exec"), partial, ["1", "-1"]);
}

#[test]
fn append_and_consume_count_the_active_lanes() {
    let body = "v_mov_b32 v3, 8; ds_store_b32 v3, v3; s_mov_b32 m0, 4; ds_append v4 offset:4; ds_consume v2 offset:4";
    assert_eq!(lanes("gfx1100", body)[..2], [40, 40]);
}

#[test]
fn scaled_and_stochastic_conversions() {
    let six_bits = "v_mov_b32 v4, 0x40000000; v_mov_b32 v5, 3; v_cvt_scalef32_pk32_f32_fp6 v[10:41], v[4:9], 4.0; v_mov_b32 v2, v15";
    let interleaved = "v_mov_b32 v10, 2.0; v_mov_b32 v26, -4.0; v_cvt_scalef32_2xpk16_bf6_f32 v[4:9], v[10:25], v[26:41], 2.0";
    check(
        "gfx950",
        &[
            ("v_mov_b32 v3, 0x3c00; v_cvt_scalef32_f32_fp8 v2, v3, 4.0 op_sel:[1,0,0]", 6f32.to_bits()),
            ("v_mov_b32 v3, 0xa70000; v_cvt_scalef32_pk_f16_fp4 v2, v3, 0.5 op_sel:[0,1,0]", 0xb800_4200),
            ("v_mov_b32 v2, -1; v_cvt_scalef32_pk_fp8_f32 v2, 4.0, -1.0, 2.0 op_sel:[0,0,0,1]", 0xb040_ffff),
            ("v_mov_b32 v2, 0; v_cvt_scalef32_pk_fp4_f32 v2, 4.0, -1.0, 0.5 op_sel:[0,0,1,0]", 0xc700),
            (six_bits, 6.5f32.to_bits()),
            (&format!("{interleaved}; v_and_b32 v2, 0xfff, v4"), 0x30 << 6 | 0x0c),
        ],
    );
    // 1.03125 lies a quarter of the way from one fp8 to the next.
    for (seed, byte) in [(0xbfff_ffffu32, 0x38), (0xc000_0000, 0x39)] {
        let inputs = format!("v_mov_b32 v2, 0; v_mov_b32 v3, 1.03125; v_mov_b32 v4, {seed}");
        check("gfx1201", &[(&format!("{inputs}; v_cvt_sr_fp8_f32 v2, v3, v4 byte_sel:2"), byte << 16)]);
    }
    check("gfx950", &[("v_mov_b32 v2, 0; v_mov_b32 v3, 0x3f800001; v_cvt_sr_bf16_f32 v2, v3, -1", 0x3f81)]);
}

/// Fills so many VGPRs from `first` on with `value`.
fn fill(first: u32, count: u32, value: &str) -> String {
    (first..first + count).map(|n| format!("v_mov_b32 v{n}, {value};")).collect()
}

/// A is all ones in fp4, and B all twos in fp8. The scale of A doubles from each 32 elements to the next.
#[test]
fn a_scaled_mfma_has_a_scale_for_every_32_elements() {
    let factors = fill(8, 4, "0x22222222") + &fill(12, 8, "0x40404040");
    let scales = "v_lshrrev_b32 v4, 4, v0; v_add_u32 v4, 127, v4; v_mov_b32 v5, 0x7e0000";
    let product =
        "v_mfma_scale_f32_16x16x128_f8f6f4 v[20:23], v[8:11], v[12:19], 0, v4, v5 op_sel_hi:[0,1,0] cbsz:4";
    check(
        "gfx950",
        &[(&format!("{factors} {scales}; {product}; v_cvt_u32_f32 v2, v20"), 32 * (1 + 2 + 4 + 8))],
    );
}

/// A is all ones, and each four elements of B are 1, 2, 4 and 8. So the sum shows which two the indices pick.
#[test]
fn a_sparse_factor_picks_two_of_four() {
    let pairs = |count: u32| {
        (0..count).map(|n| fill(12 + 2 * n, 1, "0x40003c00") + &fill(13 + 2 * n, 1, "0x48004400"))
    };
    let inputs = fill(8, 4, "0x3c003c00")
        + &pairs(4).collect::<String>()
        + &fill(20, 8, "0")
        + "v_mov_b32 v4, 0xeeee4444";
    let sum = |product: &str| format!("{inputs}; {product}; v_cvt_u32_f32 v2, v20");
    let cdna3 = "v_smfmac_f32_16x16x32_f16 v[20:23], v[8:9], v[12:15], v4";
    check("gfx942", &[(&sum(cdna3), 8 * 3), (&sum(&format!("{cdna3} abid:2")), 8 * 12)]);
    check("gfx950", &[(&sum("v_smfmac_f32_16x16x64_f16 v[20:23], v[8:11], v[12:19], v4 abid:1"), 16 * 12)]);
    let rdna4 = "v_swmmac_f32_16x16x32_f16 v[20:27], v[8:11], v[12:19], v4";
    check("gfx1201", &[(&sum(rdna4), 8 * 3), (&sum(&format!("{rdna4} index_key:1")), 8 * 12)]);
}

#[test]
fn xf32_drops_the_low_bits_of_its_factors() {
    let inputs = fill(4, 2, "0x3f801fff") + &fill(6, 2, "1.0");
    check(
        "gfx942",
        &[(
            &format!("{inputs} v_mfma_f32_16x16x8_xf32 v[8:11], v[4:5], v[6:7], 0; v_mov_b32 v2, v8"),
            8f32.to_bits(),
        )],
    );
}

#[test]
fn only_one_wave_is_the_first_at_a_split_barrier() {
    let body = "s_barrier_signal_isfirst -1; {}; s_cselect_b32 s4, 1, 0; v_mov_b32 v2, s4; global_store_b32 v1, v2, s[2:3]";
    assert_eq!(run("gfx1201", 2, &body.replace("{}", "s_barrier_wait -1")).unwrap()[31..33], [1, 0]);
    rules::check("gfx1201", Rule::PendingLoad, body, ["", "wait scalar:0"]);
}

/// Each workgroup adds itself to a count, and sleeps until all three have.
#[test]
fn a_sleeping_workgroup_lets_the_others_run() {
    let body = "v_mov_b32 v3, 1; global_atomic_add_u32 v1, v3, s[2:3];
        s_sleep 1; global_load_b32 v2, v1, s[2:3] glc; wait load:0; v_cmp_gt_u32_e32 vcc_lo, 3, v2; s_cbranch_vccnz -6;
        global_atomic_add_u32 v1, v2, s[2:3] offset:4";
    let mut launch = Launch::new("test", &[3], &[1], vec![Arg::Buffer(vec![0; 8])]).unwrap();
    CodeObject::parse(&object("gfx1100", body)).unwrap().run(&mut launch, &mut Options::default()).unwrap();
    assert_eq!(launch.buffer(0).unwrap(), [3, 0, 0, 0, 9, 0, 0, 0]);
}
