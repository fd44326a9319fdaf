use wavelift_finalize::{clauses, delays, merge_waits};

use crate::check;

#[test]
fn a_clause_holds_one_kind_of_access() {
    let text = |stores: &str| format!("
        + s_clause 1
          s_load_b32 s4, s[0:1], 0x0
          s_load_b32 s5, s[2:3], 0x0
        + s_clause 2
          global_load_b32 v1, v0, s[0:1]
          global_load_b32 v2, v0, s[2:3]
          global_load_b32 v3, v0, s[2:3]
        {stores}
          global_store_b32 v0, v4, s[0:1]
          global_store_b32 v0, v5, s[2:3]
          v_mov_b32_e32 v4, 0
          global_load_b32 v6, v0, s[2:3]
          ds_load_b32 v7, v0
          ds_load_b32 v8, v0");
    check(clauses, "gfx1100", &text("+ s_clause 1"));
    check(clauses, "gfx1030", &text("").replace("_b32 s", "_dword s").replace("global_load_b32", "global_load_dword")
        .replace("store_b32", "store_dword").replace("ds_load", "ds_read"));
}

#[test]
fn a_long_run_takes_several_clauses() {
    let loads = |count| "global_load_b32 v1, v0, s[0:1]\n".repeat(count);
    check(clauses, "gfx1100", &format!("+ s_clause 31\n{}+ s_clause 2\n{}", loads(32), loads(3)));
}

#[test]
fn a_delay_names_how_far_back_its_operand_was_made() {
    // The first hint also covers the instruction after next, which follows a transcendental.
    check(delays, "gfx1100", "
          v_add_f32_e32 v0, v8, v8
          v_add_f32_e32 v1, v8, v8
        + s_delay_alu 0x2a2
          v_rcp_f32_e32 v2, v0
          s_mov_b32 s1, 0
          v_add_f32_e32 v3, v2, v8
          global_store_b32 v8, v3, s[2:3]
          v_add_f32_e32 v4, v3, v8
          s_mov_b32 s0, 0
        + s_delay_alu 1
          v_add_f32_e32 v5, s0, v4");
    check(delays, "gfx1201", "
          s_mov_b32 s0, 0
        + s_delay_alu 9
          v_add_f32_e32 v5, s0, v4");
    check(delays, "gfx1030", "
          v_add_f32_e32 v0, v8, v8
          v_add_f32_e32 v1, v0, v8");
}

#[test]
fn one_wait_does_for_loads_that_arrive_together() {
    check(merge_waits, "gfx1100", "
          global_load_b32 v1, v0, s[0:1]
          global_load_b32 v2, v0, s[2:3]
          global_load_b32 v3, v0, s[4:5]
        - s_waitcnt vmcnt(2)
        + s_waitcnt vmcnt(1)
          v_add_f32_e32 v4, v1, v1
        - s_waitcnt vmcnt(1)
          v_add_f32_e32 v5, v2, v2
          global_load_b32 v6, v0, s[4:5]
          s_waitcnt vmcnt(1)
          v_add_f32_e32 v5, v3, v3");
}
