use wavelift_finalize::{errata, shrink};

use crate::check;

#[test]
fn sources_are_exchanged_to_fit() {
    check(shrink, "gfx1100", "
        - v_sub_f32_e64 v0, v1, s2
        + v_subrev_f32_e32 v0, s2, v1
        - v_cmp_lt_i32_e64 vcc_lo, v1, 7
        + v_cmp_gt_i32_e32 vcc_lo, 7, v1
          v_lshlrev_b32_e64 v0, v1, s2");
}

#[test]
fn a_mask_must_already_be_vcc() {
    check(shrink, "gfx950", "
          v_cmp_eq_u32_e64 s[0:1], v0, v1
          v_addc_co_u32_e64 v0, vcc, v1, v2, s[0:1]
        - v_addc_co_u32_e64 v0, vcc, v1, v2, vcc
        + v_addc_co_u32_e32 v0, vcc, v1, v2, vcc");
}

#[test]
fn halves_of_high_registers_stay_long() {
    check(shrink, "gfx1100", "
          v_add_f16_e64 v128.l, v1.l, v2.l
        - v_add_f16_e64 v127.l, v1.l, v2.l
        + v_add_f16_e32 v127.l, v1.l, v2.l");
}

#[test]
fn multiply_adds_take_their_short_forms() {
    check(shrink, "gfx1100", "
        - v_fma_f32 v0, v1, s2, v0
        + v_fmac_f32_e32 v0, s2, v1
        - v_fma_f32 v0, 0x1234, v1, v2
        + v_fmamk_f32 v0, v1, 0x1234, v2
        - v_fma_f32 v0, v1, v2, 0x1234
        + v_fmaak_f32 v0, v1, v2, 0x1234
          v_fma_f32 v0, v1, v2, v3");
    check(shrink, "gfx900", "v_fma_f32 v0, v1, v2, v0");
}

#[test]
fn constants_lose_their_literals() {
    check(shrink, "gfx1100", "
        - s_mov_b32 s0, 0xffff8000
        + s_movk_i32 s0, 0x8000
          s_mov_b32 s0, 0x8000
        - s_add_i32 s0, 0x100, s0
        + s_addk_i32 s0, 0x100
          s_add_i32 s0, s1, 0x100
          s_add_u32 s0, s0, 0x100
        - s_cmp_lt_u32 0x8000, s1
        + s_cmpk_gt_u32 s1, 0x8000
          s_cmp_lt_i32 s1, 0x8000
        - v_mov_b32_e64 v0, 0x80000000
        + v_bfrev_b32_e32 v0, 1");
}

#[test]
fn errata_are_worked_around() {
    check(errata, "gfx1200", "
          s_getpc_b64 s[2:3]
        + s_sext_i32_i16 s3, s3");
    check(errata, "gfx90a", "
        - v_lshlrev_b64 v[0:1], v7, v[0:1]
        + v_swap_b32 v2, v6
        + v_swap_b32 v3, v7
        + v_lshlrev_b64 v[0:1], v3, v[0:1]
        + v_swap_b32 v2, v6
        + v_swap_b32 v3, v7");
    check(errata, "gfx90a", "v_lshlrev_b64 v[8:9], v7, v[0:1]");
}
