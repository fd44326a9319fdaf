use wavelift_finalize::waits;

use crate::check;

#[test]
fn loads_complete_in_order() {
    check(waits, "gfx1100", "
          global_load_b32 v1, v0, s[0:1]
          global_load_b32 v2, v0, s[0:1]
          global_store_b32 v0, v9, s[0:1]
        + s_waitcnt vmcnt(1)
          v_mov_b32_e32 v3, v1
        + s_waitcnt vmcnt(0)
          v_mov_b32_e32 v2, 0
          s_endpgm");
}

#[test]
fn stores_share_the_counter_on_gfx9() {
    check(waits, "gfx950", "
          global_load_dword v1, v0, s[0:1]
          global_store_dword v0, v9, s[0:1]
        + s_waitcnt vmcnt(1)
          v_mov_b32_e32 v3, v1");
}

#[test]
fn a_scalar_load_spoils_the_count_of_lds() {
    let text = |wait| format!("
          ds_load_b32 v1, v0
          s_load_b32 s2, s[0:1], 0x0
          ds_load_b32 v2, v0
        + {wait}
          v_mov_b32_e32 v3, v1");
    check(waits, "gfx1100", &text("s_waitcnt lgkmcnt(0)"));
    check(waits, "gfx1200", &text("s_wait_dscnt 1"));
}

#[test]
fn only_gfx12_waits_between_loads_to_one_register() {
    let load = "global_load_b32 v1, v0, s[0:1]";
    check(waits, "gfx1100", &format!("{load}\n{load}"));
    check(waits, "gfx1200", &format!("{load}\n+ s_wait_loadcnt 0\n{load}"));
}

#[test]
fn the_worst_path_decides() {
    check(waits, "gfx1100", "
          global_load_b32 v1, v0, s[0:1]
          global_load_b32 v2, v0, s[0:1]
          s_cbranch_scc1 b2
        b1:
          global_load_b32 v3, v0, s[0:1]
        b2:
        + s_waitcnt vmcnt(1)
          v_mov_b32_e32 v4, v1");
}

#[test]
fn a_loop_waits_outside_for_what_comes_from_outside() {
    check(waits, "gfx1100", "
          s_load_b64 s[2:3], s[0:1], 0x0
        + s_waitcnt lgkmcnt(0)
        b1:
        + s_waitcnt vmcnt(1)
          v_mov_b32_e32 v4, v1
          global_load_b32 v1, v0, s[2:3]
          global_load_b32 v2, v0, s[2:3]
          s_cbranch_scc1 b1");
}

#[test]
fn drains_wait_only_for_what_is_pending() {
    check(waits, "gfx1100", "
        - drain LOAD | STORE | LDS
          global_store_b32 v0, v9, s[0:1]
        - drain LOAD | STORE | LDS
        + s_waitcnt_vscnt null, 0
          s_barrier");
    check(waits, "gfx950", "
          buffer_wbl2
        - drain STORE
        + s_waitcnt vmcnt(0)");
    check(waits, "gfx900", "
          global_store_dword v0, v9, s[0:1]
        + s_waitcnt vmcnt(0)
          s_barrier");
}

#[test]
fn notes_order_memory() {
    check(waits, "gfx1100", "
          s_load_b32 s2, s[0:1], 0x0 ; Invariant
          global_store_b32 v0, v9, s[0:1]
          s_load_b32 s3, s[0:1], 0x0
        + s_waitcnt lgkmcnt(0)
          global_store_b32 v0, v9, s[0:1] ; Volatile
        + s_waitcnt_vscnt null, 0
          s_endpgm");
}

#[test]
fn a_count_stops_short_of_all_ones() {
    let others = "ds_read_b32 v2, v0\n+ s_waitcnt lgkmcnt(14)";
    let stores = "ds_write_b32 v0, v0\n".repeat(20);
    check(waits, "gfx950", &format!("ds_read_b32 v1, v0\n{stores}{others}\nv_mov_b32_e32 v3, v1"));
}

#[test]
fn a_load_into_lds_keeps_its_order_with_accesses_to_lds() {
    check(waits, "gfx950", "
          ds_write_b32 v0, v1
        + s_waitcnt lgkmcnt(0)
          global_load_lds_dword v0, s[0:1]
          global_load_dword v2, v0, s[0:1]
          ds_bpermute_b32 v3, v0, v1
        + s_waitcnt vmcnt(1)
          ds_read_b32 v4, v0");
}
