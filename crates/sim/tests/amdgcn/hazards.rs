//! Each hazard stops the wave by name, and its cure is accepted.

use wavelift_sim::Rule;

use crate::assemble::run;

/// `case` is "before | cure | after". If the cure is `s_nop N`, one wait state fewer must not do.
fn check(cpu: &str, name: &'static str, case: &str) {
    let [before, cure, after] = case.split('|').collect::<Vec<_>>()[..] else { panic!("malformed: {case}") };
    let attempt = |between: &str| run(cpu, 1, &format!("{before}; {between}; {after}"));
    let short = match cure.trim().strip_prefix("s_nop ").map(|count| count.parse::<u32>().unwrap()) {
        Some(count @ 1..) => format!("s_nop {}", count - 1),
        _ => String::new(),
    };
    let fault = attempt(&short).err().unwrap_or_else(|| panic!("{cpu} accepts {case}"));
    assert_eq!(fault.rule(), Rule::Hazard(name), "{cpu}: {fault}");
    attempt(cure).unwrap_or_else(|fault| panic!("{cpu} refuses the cure in {case}: {fault}"));
}

fn check_all(cases: &[(&str, &'static str, &str)]) {
    for &(cpu, name, case) in cases {
        check(cpu, name, case);
    }
}

#[test]
#[rustfmt::skip]
fn gfx9_wait_states() {
    check_all(&[
        ("gfx900", "valu-sgpr-to-vmem", "v_mov_b32 v2, s2; v_readfirstlane_b32 s2, v2 | s_nop 4 | global_load_dword v3, v1, s[2:3]"),
        ("gfx900", "valu-sgpr-to-lane-select", "v_readfirstlane_b32 s4, v0 | s_nop 3 | v_readlane_b32 s5, v1, s4"),
        ("gfx900", "valu-vcc-to-div-fmas", "v_cmp_eq_u32 vcc, v0, v0 | s_nop 3 | v_div_fmas_f32 v2, v0, v0, v0"),
        ("gfx950", "valu-sgpr-to-valu", "v_cmp_eq_u32 vcc, v0, v0 | s_nop 1 | v_cndmask_b32 v2, v0, v1, vcc"),
        ("gfx900", "vgpr-to-dpp", "v_mov_b32 v2, v0 | s_nop 1 | v_mov_b32_dpp v3, v2 row_shr:1"),
        ("gfx900", "vgpr-to-dpp", "v_mov_b32 v3, v0 | s_nop 1 | v_mov_b32_dpp v3, v1 row_shr:1"),
        ("gfx900", "valu-exec-to-dpp", "v_cmpx_eq_u32 vcc, v0, v0 | s_nop 4 | v_mov_b32_dpp v3, v1 row_shr:1"),
        ("gfx942", "valu-exec-to-lane-access", "v_cmpx_eq_u32 vcc, v0, v0 | s_nop 3 | v_readfirstlane_b32 s4, v1"),
        ("gfx950", "vgpr-to-readlane", "v_mov_b32 v2, v0 | s_nop 0 | v_readlane_b32 s4, v2, 0"),
        ("gfx950", "vgpr-to-permlane-swap", "v_mov_b32 v2, v0 | s_nop 1 | v_permlane32_swap_b32 v2, v3"),
        ("gfx900", "wide-store-data", "v_mov_b32 v2, 0; global_store_dwordx3 v1, v[0:2], s[2:3] | s_nop 0 | v_mov_b32 v2, 1"),
        ("gfx950", "wide-store-data", "v_mov_b32 v2, 0; global_store_dwordx3 v1, v[0:2], s[2:3] | s_nop 1 | v_mov_b32 v2, 1"),
        ("gfx950", "trans-forwarding", "v_rcp_f32 v2, v0 | s_nop 0 | v_mov_b32 v3, v2"),
        ("gfx950", "part-register-forwarding", "v_mov_b32_sdwa v2, v0 dst_sel:WORD_1 | s_nop 0 | v_mov_b32 v3, v2"),
        ("gfx90a", "dot-result", "v_dot4_u32_u8 v2, v0, v0, 0 | s_nop 2 | v_mov_b32 v3, v2"),
        ("gfx900", "setreg", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3 | s_nop 1 | s_getreg_b32 s4, hwreg(HW_REG_MODE, 4, 2)"),
        ("gfx900", "salu-m0", "s_mov_b32 m0, 1 | s_nop 0 | s_movrels_b32 s4, s2"),
        ("gfx900", "vccz-after-half-write", "s_mov_b64 vcc, 0; s_mov_b32 vcc_lo, 1 | s_mov_b64 vcc, vcc | s_cbranch_vccz 0"),
        ("gfx900", "drain-before-barrier", "global_store_dword v1, v0, s[2:3] | wait store:0 | s_barrier"),
        ("gfx950", "xnack-replay", "global_load_dword v2, v1, s[2:3] | s_nop 0 | global_load_dword v1, v1, s[2:3]"),
        ("gfx950", "xnack-replay", "global_load_dword v2, v1, s[2:3] | s_nop 0 | global_store_dword v1, v0, s[2:3]"),
        ("gfx1010", "xnack-replay", "s_load_dword s4, s[0:1], 0 | s_nop 0 | s_load_dword s0, s[2:3], 0"),
    ]);
    run("gfx950:xnack-", 1, "global_load_dword v2, v1, s[2:3]; global_load_dword v1, v1, s[2:3]").unwrap();
    run("gfx90a", 1, "v_cmp_eq_u32 vcc, v0, v0; v_cndmask_b32 v2, v0, v1, vcc").unwrap();
}

#[test]
fn a_hazard_is_seen_across_a_branch() {
    check(
        "gfx950",
        "valu-sgpr-to-valu",
        "v_cmp_eq_u32 vcc, v0, v0; s_branch 1; s_nop 9 | s_nop 0 | v_cndmask_b32 v2, v0, v1, vcc",
    );
}

#[test]
#[rustfmt::skip]
fn matrix_cores() {
    let after_mfma = |cpu, name, rest: &str| check(cpu, name, &format!("v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[0:1], a[4:7] | {rest}"));
    after_mfma("gfx908", "mfma-result-read", "s_nop 9 | v_accvgpr_read_b32 v2, a0");
    after_mfma("gfx90a", "mfma-result-read", "s_nop 10 | v_accvgpr_read_b32 v2, a0");
    after_mfma("gfx942", "mfma-result-read", "s_nop 6 | v_accvgpr_read_b32 v2, a0");
    after_mfma("gfx950", "mfma-result-read", "s_nop 7 | ds_write_b32 v1, a3");
    after_mfma("gfx950", "mfma-result-overwritten", "s_nop 7 | v_accvgpr_write_b32 a1, 0");
    after_mfma("gfx950", "mfma-result-as-factor", "s_nop 7 | v_mfma_f32_16x16x16_f16 a[8:11], a[0:1], v[0:1], 0");
    after_mfma("gfx950", "mfma-result-overlaps-accumulator", "s_nop 5 | v_mfma_f32_16x16x16_f16 a[8:11], v[0:1], v[0:1], a[2:5]");
    after_mfma("gfx950", "mfma-accumulator-overwritten", "s_nop 2 | v_accvgpr_write_b32 a4, 0");
    check_all(&[
        ("gfx950", "mfma-result-as-accumulator", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, 0 | s_nop 1 | v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, a[0:3]"),
        ("gfx90a", "mfma-f64-to-fma", "v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[0:1], 0 | s_nop 1 | v_fma_f64 v[2:3], v[0:1], v[0:1], v[0:1]"),
        ("gfx950", "valu-to-mfma", "v_mov_b32 v2, 0 | s_nop 1 | v_mfma_f32_16x16x4_f32 a[0:3], v2, v0, 0"),
        ("gfx950", "valu-exec-to-mfma", "v_cmpx_eq_u32 vcc, v0, v0 | s_nop 3 | v_mfma_f32_16x16x4_f32 a[0:3], v0, v0, 0"),
        ("gfx908", "accvgpr-move", "v_mov_b32 v2, 0 | s_nop 1 | v_accvgpr_write_b32 a0, v2"),
        ("gfx908", "accvgpr-move", "v_accvgpr_write_b32 a0, v0 | s_nop 2 | v_accvgpr_read_b32 v2, a0"),
        ("gfx908", "accvgpr-move", "v_accvgpr_read_b32 v2, a0 | s_nop 1 | ds_write_b32 v1, v2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn rdna() {
    check_all(&[
        ("gfx1010", "vmem-to-scalar-write", "global_load_dword v2, v1, s[2:3] | s_waitcnt_depctr depctr_vm_vsrc(0) | s_mov_b32 s2, 0"),
        ("gfx1010", "vmem-to-scalar-write", "ds_write_b32 v1, v0 | v_nop | s_mov_b32 exec_lo, 1"),
        ("gfx1010", "smem-to-vector-write", "s_load_dword s4, s[0:1], 0 | s_mov_b32 null, 0 | v_readfirstlane_b32 s0, v0"),
        ("gfx1010", "exec-write-after-read", "s_mov_b32 s4, exec_lo | s_waitcnt_depctr depctr_sa_sdst(0) | v_cmpx_eq_u32 v0, v0"),
        ("gfx1010", "lds-branch-vmem", "ds_write_b32 v1, v0; s_branch 0 | wait store:0 | global_load_dword v2, v1, s[2:3]"),
        ("gfx1030", "atomic-to-denorm-mode", "global_atomic_fmin v1, v0, s[2:3] | s_nop 2 | s_denorm_mode 15"),
        ("gfx1100", "cmpx-to-permlane", "v_cmpx_eq_u32 v0, v0; v_nop | v_mov_b32 v0, v0 | v_permlane16_b32 v2, v0, 0, 0"),
        ("gfx1100", "trans-use", "v_rcp_f32 v2, v0; s_nop 15 | s_waitcnt_depctr depctr_va_vdst(0) | v_mov_b32 v3, v2"),
        ("gfx1100", "trans-use", "v_rcp_f32 v2, v0; v_nop; v_nop; v_nop; v_nop; v_nop | v_nop | v_mov_b32 v3, v2"),
        ("gfx1100", "trans-use", "v_rcp_f32 v2, v0; v_rcp_f32 v3, v0 | v_rcp_f32 v4, v0 | v_mov_b32 v3, v2"),
        ("gfx1100", "dealloc-vgprs", "v_nop | s_nop 0 | s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
        ("gfx1201", "wmma-result", "v_wmma_f16_16x16x16_f16 v[4:7], v[0:3], v[0:3], 0; s_nop 7 | v_nop | v_wmma_f16_16x16x16_f16 v[8:11], v[4:7], v[0:3], 0"),
        ("gfx1100/64", "partial-forwarding", "v_mov_b32 v2, 0; s_mov_b64 exec, 1; v_mov_b32 v3, 0 | s_waitcnt_depctr depctr_va_vdst(0) | v_add_f32 v4, v2, v3"),
        ("gfx1100/64", "mask-write", "v_cndmask_b32 v2, v0, v1, s[4:5]; s_mov_b64 s[4:5], 0 | s_waitcnt_depctr depctr_sa_sdst(0) | s_mov_b32 s6, s4"),
        ("gfx1100/64", "mask-rewrite", "v_cndmask_b32 v2, v0, v1, s[4:5]; s_mov_b64 s[4:5], 0; s_waitcnt_depctr depctr_sa_sdst(0); s_mov_b32 s4, 1 | s_waitcnt_depctr depctr_sa_sdst(0) | s_mov_b32 s6, s4"),
        ("gfx1201", "sgpr-read", "v_mov_b32 v2, s4; s_nop 9; s_mov_b32 s5, 0 | s_wait_alu depctr_sa_sdst(0) | s_mov_b32 s6, s5"),
        ("gfx1201", "sgpr-read", "v_mov_b32 v2, s4; v_cmp_eq_u32 s4, v0, v0 | s_wait_alu depctr_va_sdst(0) | v_mov_b32 v2, s4"),
        ("gfx1201", "sgpr-read", "v_mov_b32 v2, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v0 | s_wait_alu depctr_va_vcc(0) | v_mov_b32 v2, vcc_lo"),
    ]);
    run("gfx1151", 1, "v_rcp_f32 v2, v0; v_mov_b32 v3, v2").unwrap();
}

#[test]
fn what_ends_an_rdna_hazard_by_the_way() {
    for (cpu, text) in [
        ("gfx1010", "ds_write_b32 v1, v0; s_branch 0; ds_write_b32 v1, v0; global_load_dword v2, v1, s[2:3]"),
        (
            "gfx1100/64",
            "v_cndmask_b32 v2, v0, v1, s[4:5]; s_mov_b64 s[4:5], 0; s_waitcnt_depctr depctr_sa_sdst(0); v_mov_b32 v3, s6; s_mov_b32 s4, 1; s_mov_b32 s6, s4",
        ),
        (
            "gfx1201",
            "v_mov_b32 v2, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v0; s_mov_b32 vcc_lo, 0; s_wait_alu depctr_sa_sdst(0); v_mov_b32 v2, vcc_lo",
        ),
    ] {
        run(cpu, 1, text).unwrap();
    }
}

#[test]
#[rustfmt::skip]
fn hazards_of_one_instruction() {
    let cases = [
        ("gfx1010", "branch-offset-3f", "s_cbranch_execz 0x3f", "s_cbranch_execz 0x3e"),
        ("gfx1010", "instruction-prefetch", "s_inst_prefetch 1", ""),
        ("gfx90a", "shift64-high-register", "v_lshlrev_b64 v[2:3], v7, v[0:1]", "v_lshlrev_b64 v[8:9], v7, v[0:1]"),
        ("gfx942", "fp8-needs-sdwa", "v_cvt_f32_fp8 v2, v0", ""),
        ("gfx950", "packed-f32-op-sel", "v_pk_add_f32 v[2:3], v[0:1], v[0:1] op_sel:[0,1]", "v_pk_add_f32 v[2:3], v[0:1], v[0:1] op_sel:[1,0]"),
        ("gfx1100", "negative-scratch-base", "v_mov_b32 v2, -4; scratch_store_b32 v2, v0, off offset:8", "v_mov_b32 v2, 8; scratch_store_b32 v2, v0, off offset:-4"),
        ("gfx1100", "scratch-swizzle", "v_mov_b32 v2, 1; s_mov_b32 s4, 3; scratch_store_b8 v2, v0, s4", "v_mov_b32 v2, 1; s_mov_b32 s4, 2; scratch_store_b8 v2, v0, s4"),
    ];
    for (cpu, name, wrong, right) in cases {
        assert_eq!(run(cpu, 1, wrong).unwrap_err().rule(), Rule::Hazard(name), "{wrong}");
        run(cpu, 1, right).unwrap();
    }
}
