use wavelift_finalize::hazards;

use crate::check;

#[test]
fn instructions_in_between_are_wait_states() {
    check(hazards, "gfx900", "
          v_readfirstlane_b32 s0, v0
          s_nop 1
          v_mov_b32_e32 v1, 0
        + s_nop 1
          global_load_dword v2, v0, s[0:1]");
}

#[test]
fn only_later_cdna_lacks_forwarding() {
    let text = "
          v_cmp_lt_f32_e32 vcc, v0, v1
        + s_nop 1
          v_cndmask_b32_e32 v2, v0, v1, vcc
          v_rcp_f32_e32 v3, v2
        + s_nop 0
          v_add_f32_e32 v3, v3, v3";
    check(hazards, "gfx950", text);
    check(hazards, "gfx90a", &text.replace("+ s_nop 1", "").replace("+ s_nop 0", ""));
}

#[test]
fn a_back_edge_carries_a_hazard() {
    check(hazards, "gfx950", "
          s_mov_b32 s1, 0
        b1:
        + s_nop 3
          global_load_dword v2, v0, s[0:1]
          v_readfirstlane_b32 s0, v0
          s_cbranch_scc1 b1");
}

#[test]
fn matrix_results_take_their_passes() {
    let text = |mnemonic: &str, nops| format!("
          v_mov_b32_e32 v0, 0
        + s_nop 1
          {mnemonic} a[0:15], v[0:1], v[2:3], a[0:15]
          {mnemonic} a[0:15], v[0:1], v[2:3], a[0:15]
        {nops}
          v_accvgpr_read_b32 v4, a3");
    check(hazards, "gfx950", &text("v_mfma_f32_32x32x8_f16", "+ s_nop 11"));
    check(hazards, "gfx942", &text("v_mfma_f32_32x32x8_f16", "+ s_nop 10"));
    check(hazards, "gfx90a", &text("v_mfma_f32_32x32x8f16", "+ s_nop 15\n+ s_nop 2"));
    check(hazards, "gfx908", &text("v_mfma_f32_32x32x8f16", "+ s_nop 15\n+ s_nop 1"));
}

#[test]
fn a_run_that_cannot_be_replayed_is_broken() {
    let text = "
          s_load_dword s2, s[0:1], 0x0
        + s_nop 0
          s_load_dwordx2 s[0:1], s[0:1], 0x0
          global_load_dword v1, v0, s[4:5]
        + s_nop 0
          global_store_dword v0, v2, s[4:5]";
    check(hazards, "gfx950", text);
    check(hazards, "gfx950:xnack-", &text.replace("+ s_nop 0", ""));
}

#[test]
fn half_a_write_of_vcc_is_completed() {
    check(hazards, "gfx900", "
          s_mov_b32 vcc_lo, 0
        + s_mov_b64 vcc, vcc
          s_cbranch_vccz b0");
}

#[test]
fn a_transcendental_result_is_waited_for() {
    let text = |between: usize, cure| {
        format!("v_rcp_f32_e32 v1, v0\n{}{cure}\nv_mov_b32_e32 v2, v1", "v_mov_b32_e32 v3, 0\n".repeat(between))
    };
    check(hazards, "gfx1100", &text(5, "+ s_waitcnt_depctr 0xfff"));
    check(hazards, "gfx1100", &text(6, ""));
    check(hazards, "gfx1151", &text(0, ""));
}

#[test]
fn some_cures_are_vector_instructions() {
    check(hazards, "gfx1100", "
          v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
          v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
        + v_nop
          v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]
          v_cmpx_lt_f32_e32 v0, v1
        + v_mov_b32_e32 v3, v3
          v_permlane16_b32 v2, v3, s0, s1");
}

#[test]
fn wave64_has_hazards_of_its_own() {
    check(hazards, "gfx1100 +wavefrontsize64", "
          v_mov_b32_e32 v0, 0
          s_mov_b64 exec, s[2:3]
          v_mov_b32_e32 v1, 0
        + s_waitcnt_depctr 0xfff
          v_cndmask_b32_e64 v2, v0, v1, s[0:1]
          s_mov_b64 s[0:1], 0
        + s_waitcnt_depctr 0xfffe
          s_mov_b64 s[4:5], s[0:1]
          v_cmp_eq_u32_e64 s[0:1], v0, v0
        + s_waitcnt_depctr 0xf1ff
          v_cndmask_b32_e64 v2, 0, 1, s[0:1]
          v_mov_b32_e32 v2, s4
          v_cmp_eq_u32_e64 s[0:1], v0, v0
        + s_waitcnt_depctr 0xf1ff
          s_mov_b64 s[4:5], s[0:1]");
}

#[test]
fn an_sgpr_that_a_vector_instruction_read_goes_stale() {
    check(hazards, "gfx1200", "
          s_mov_b32 s1, 0
          v_mov_b32_e32 v0, s0
          s_mov_b32 s1, 0
        + s_wait_alu 0xfffe
          s_mov_b32 s2, s1
          v_readfirstlane_b32 s0, v0
        + s_wait_alu 0xf1ff
          v_mov_b32_e32 v0, s0");
}

#[test]
fn gfx1010_keeps_writes_behind_reads() {
    check(hazards, "gfx1010:xnack-", "
          s_load_dword s4, s[2:3], 0x0
        + s_mov_b32 null, 0
          v_readfirstlane_b32 s2, v0
          global_load_dword v1, v0, s[0:1]
        + s_waitcnt_depctr 0xffe3
          s_mov_b32 s0, 0
          s_cbranch_scc1 b1
        b1:
        + s_waitcnt_vscnt null, 0
          ds_read_b32 v2, v0");
}
