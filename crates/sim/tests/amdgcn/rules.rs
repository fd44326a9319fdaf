//! The rules other than hazards: a program that breaks each, beside one that only just obeys it.

use wavelift_isa::{Inst, encode};
use wavelift_sim::{Error, Rule};

use crate::assemble::{instructions, object, run, run_object, target};

/// `body` has a `{}`, which breaks `rule` if filled with `wrong`, and nothing if filled with `right`.
#[track_caller]
pub fn check(cpu: &str, rule: Rule, body: &str, [wrong, right]: [&str; 2]) {
    let Err(fault) = run(cpu, 2, &body.replace("{}", wrong)) else { panic!("{cpu} accepts `{wrong}`") };
    assert_eq!(fault.rule(), rule, "{cpu}: {fault}");
    run(cpu, 2, &body.replace("{}", right))
        .unwrap_or_else(|fault| panic!("{cpu} refuses `{right}`: {fault}"));
}

const TWO_LOADS: &str = "global_load_b32 v2, v1, s[2:3]; global_load_b32 v3, v1, s[2:3]";
const STORE_V2: &str = "s_nop 7; global_store_b32 v1, v2, s[2:3]";

#[test]
fn a_register_is_not_touched_until_its_load_is_known_to_be_done() {
    for cpu in ["gfx950", "gfx1030", "gfx1100", "gfx1201"] {
        let pending = |body: &str, fillings| check(cpu, Rule::PendingLoad, body, fillings);
        pending(&format!("{TWO_LOADS}; wait {{}}; v_mov_b32 v4, v2"), ["load:2", "load:1"]);
        pending(&format!("{TWO_LOADS}; wait {{}}; v_mov_b32 v3, 0"), ["load:1", "load:0"]);
        pending(
            "ds_load_b32 v2, v1; ds_load_b32 v3, v1; wait {}; v_mov_b32 v4, v2",
            ["lds:2 load:0", "lds:1"],
        );
        pending(
            "s_load_b32 s4, s[0:1], 0; s_load_b32 s5, s[0:1], 0; wait {}; s_mov_b32 s6, s4",
            ["scalar:1", "scalar:0"],
        );
    }
}

#[test]
fn counters_follow_their_generation() {
    let pending = |cpu, body: &str, fillings| check(cpu, Rule::PendingLoad, body, fillings);
    let lds_and_scalar =
        "ds_load_b32 v2, v1; ds_load_b32 v3, v1; s_load_b32 s4, s[0:1], 0; wait {}; v_mov_b32 v4, v2";
    pending("gfx1100", lds_and_scalar, ["lds:1", "lds:0"]);
    pending("gfx1201", lds_and_scalar, ["lds:2", "lds:1"]);

    let load_and_store =
        "global_load_b32 v2, v1, s[2:3]; s_nop 0; global_store_b32 v1, v0, s[2:3]; wait {}; v_mov_b32 v4, v2";
    pending("gfx950", load_and_store, ["load:2", "load:1"]);
    pending("gfx1100", load_and_store, ["load:1", "load:0"]);

    let flat = "v_mov_b32 v4, s2; v_mov_b32 v5, s3; flat_load_b32 v2, v[4:5]; flat_load_b32 v3, v[4:5]; wait {}; v_mov_b32 v6, v2";
    pending("gfx950", flat, ["load:1 lds:1", "load:0 lds:0"]);
    pending("gfx1100", flat, ["load:0", "load:1 lds:1"]);

    let same_register = "global_load_b32 v2, v1, s[2:3]; {}; global_load_b32 v2, v1, s[2:3]";
    pending("gfx1201", same_register, ["", "wait load:0"]);
    run("gfx1100", 1, &same_register.replace("{}", "")).unwrap();
}

#[test]
fn a_store_is_waited_for_before_the_barrier_that_publishes_it() {
    let lds = "ds_store_b32 v1, v0; {}; s_barrier; wait lds:0; v_mov_b32 v2, 0; ds_load_b32 v3, v2";
    check("gfx950", Rule::PendingStore, lds, ["", "wait lds:0"]);
    check("gfx1100", Rule::PendingStore, lds, ["", "wait lds:0"]);
    run("gfx1100", 2, "ds_store_b32 v1, v0; s_barrier; ds_load_b32 v3, v1").unwrap();

    let global =
        "global_store_b32 v1, v0, s[2:3]; {}; s_barrier; v_mov_b32 v2, 0; global_load_b32 v3, v2, s[2:3]";
    check("gfx1100", Rule::PendingStore, global, ["wait load:0 lds:0", "wait store:0"]);

    let split = "ds_store_b32 v1, v0; {}; s_barrier_signal -1; wait lds:0; s_barrier_wait -1; v_mov_b32 v2, 0; ds_load_b32 v3, v2";
    check("gfx1201", Rule::PendingStore, split, ["", "wait lds:0"]);
}

#[test]
fn the_scalar_cache_does_not_see_stores() {
    let body = "global_store_b32 v1, v0, s[2:3]; wait store:0; s_load_b32 s4, s[2:3], {}";
    check("gfx1100", Rule::StaleScalarLoad, body, ["0", "512"]);
}

#[test]
fn unwritten_bits_travel_silently_until_they_matter() {
    let unwritten = |body: &str, fillings| check("gfx1100", Rule::Unwritten, body, fillings);
    unwritten(&format!("v_add_f32 v2, v0, {{}}; {STORE_V2}"), ["v9", "v1"]);
    unwritten(
        &format!("v_lshl_or_b32 v2, v9, 16, v0; v_and_b32 v2, {{}}, v2; {STORE_V2}"),
        ["0x1ffff", "0xffff"],
    );
    unwritten(&format!("s_mov_b32 s4, {{}}; v_cndmask_b32 v2, v0, v9, s4; {STORE_V2}"), ["4", "0"]);
    unwritten(
        "v_mov_b32 v4, 0; v_mad_u64_u32 v[2:3], null, v0, v0, v[4:5]; global_store_b32 v1, {}, s[2:3]",
        ["v3", "v2"],
    );
    unwritten(&format!("ds_store_b32 v1, {{}}; ds_load_b32 v2, v1; wait lds:0; {STORE_V2}"), ["v9", "v0"]);
    unwritten(
        &format!(
            "scratch_store_b32 off, v0, off; scratch_load_b32 v2, off, off offset:{{}}; wait load:0; {STORE_V2}"
        ),
        ["1", "0"],
    );
    unwritten(
        &format!("v_writelane_b32 v3, s2, 5; v_readlane_b32 s4, v3, {{}}; v_mov_b32 v2, s4; {STORE_V2}"),
        ["6", "5"],
    );
    unwritten("global_load_b32 v2, {}, s[2:3]", ["v9", "v1"]);
    unwritten("s_cmp_eq_u32 {}, 12345; s_cbranch_scc1 0", ["s9", "s2"]);
    unwritten(
        "s_mov_b32 exec_lo, 1; v_mov_b32 v2, 0; s_mov_b32 exec_lo, {}; v_cmpx_eq_u32 v2, 7",
        ["3", "1"],
    );
}

#[test]
fn a_widened_load_may_run_past_the_end_but_brings_nothing_back() {
    let body = "v_mov_b32 v4, 1020; global_load_b64 v[2:3], v4, s[2:3]; wait load:0; global_store_b32 v1, {}, s[2:3]";
    check("gfx1100", Rule::Unwritten, body, ["v3", "v2"]);
}

#[test]
fn accesses_stay_inside_their_memory() {
    let outside = |body: &str, fillings| {
        check("gfx1100", Rule::OutOfBounds, &format!("v_mov_b32 v2, 0; {body}"), fillings)
    };
    outside("global_store_b32 v2, v0, s[2:3] offset:{}", ["1021", "1020"]);
    outside("global_load_b32 v3, v2, s[2:3] offset:{}", ["-4", "0"]);
    outside("s_load_b32 s4, s[2:3], {}", ["1024", "1020"]);
    outside("global_store_b32 v2, v0, {}", ["s[0:1]", "s[2:3]"]);
    outside("ds_store_b32 v2, v0 offset:{}", ["1024", "1020"]);
    outside("scratch_store_b32 v2, v0, off offset:{}", ["16", "12"]);
    outside("s_add_u32 s2, s2, 512; {}; global_store_b32 v2, v0, s[2:3]", ["", "s_addc_u32 s3, s3, 0"]);
    outside("s_branch {}", ["0x7000", "0"]);
    check("gfx900", Rule::OutOfBounds, "v_mov_b32 v2, 0; {}", ["scratch_store_dword v2, v0, off", ""]);
}

#[test]
fn atomics_and_scalar_loads_are_aligned() {
    check("gfx1100", Rule::Misaligned, "global_atomic_add_u32 v1, v0, s[2:3] offset:{}", ["2", "4"]);
    check("gfx1100", Rule::Misaligned, "s_add_u32 s2, s2, {}; s_load_b32 s4, s[2:3], 0", ["2", "4"]);
    check("gfx1010", Rule::Misaligned, "v_mov_b32 v2, {}; ds_read_b64 v[4:5], v2", ["4", "8"]);
}

#[test]
fn every_wave_reaches_the_barrier() {
    let body = "v_readfirstlane_b32 s4, v0; s_cmp_eq_u32 s4, 0; s_cbranch_scc1 {}; s_barrier";
    check("gfx1100", Rule::Barrier, body, ["1", "0"]);
}

#[test]
fn a_wave_may_spin_on_another_but_not_for_ever() {
    let body = "v_mov_b32 v2, 0; v_mov_b32 v3, 0; ds_store_b32 v2, v3; wait lds:0; s_barrier;
        v_readfirstlane_b32 s4, v0; ds_max_u32 v2, v0;
        ds_load_b32 v3, v2; wait lds:0; v_cmp_gt_u32_e32 vcc_lo, {}, v3; s_cbranch_vccnz -5";
    check("gfx1100", Rule::StepLimit, body, ["64", "63"]);
}

#[test]
fn a_trap_stops_the_launch() {
    check("gfx950", Rule::Trap, "{}", ["s_trap 2", ""]);
}

#[test]
fn what_is_not_simulated_is_never_skipped() {
    let unknown = |cpu, body, fillings| check(cpu, Rule::UnknownInstruction, body, fillings);
    unknown("gfx1100", "s_round_mode {}; v_ldexp_f32 v2, 1.0, v0", ["1", "0"]);
    unknown("gfx1100", "{} v2, v0, v0 clamp", ["v_and_b32", "v_add_nc_u32"]);
    unknown("gfx1100", "s_mov_b32 s4, 0; s_waitcnt_vscnt {}, 0", ["s4", "null"]);
    unknown("gfx950", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, {}, 1), 1", ["12", "23"]);
    unknown("gfx1201", "s_barrier_signal {}; s_barrier_wait -1", ["1", "-1"]);
}

#[test]
fn operands_that_the_hardware_would_mishandle_are_refused() {
    check("gfx1100", Rule::IllegalOperands, "v_add_f32 v2, v0, v0 {}", ["mul:2", ""]);
    let wmma = "v_mov_b32 v8, {}; v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[8:15], 0";
    check("gfx1100", Rule::IllegalOperands, wmma, ["v0", "1"]);
}

/// The rule that is broken once the instruction `from` has been overwritten with `to`, which is as long.
fn rule_after_patch(cpu: &str, from: &str, to: &str) -> Rule {
    let inst = |text| -> Inst { instructions(text, target(cpu))[0] };
    let bytes = |text| {
        encode(&inst(text), target(cpu))
            .words()
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let mut file = object(cpu, from);
    let old = bytes(from);
    run_object(&file, 32).unwrap();
    let at = file.windows(old.len()).position(|window| window == old).unwrap();
    file[at..][..old.len()].copy_from_slice(&bytes(to));
    match run_object(&file, 32) {
        Err(Error::Fault(fault)) => fault.rule(),
        other => panic!("{to}: {other:?}"),
    }
}

#[test]
fn code_that_no_assembler_would_accept_is_refused() {
    assert_eq!(
        rule_after_patch("gfx950", "v_add_f32_e64 v2, s2, v0", "v_add_f32_e64 v2, s2, s3"),
        Rule::IllegalOperands
    );
    assert_eq!(
        rule_after_patch("gfx950", "v_mov_b64_e64 v[2:3], 0", "v_mov_b64_e64 v[1:2], 0"),
        Rule::IllegalOperands
    );
    assert_eq!(rule_after_patch("gfx1100", "v_mov_b32 v7, 0", "v_mov_b32 v8, 0"), Rule::RegisterCount);
    assert_eq!(rule_after_patch("gfx950", "s_mov_b32 s9, 0", "s_mov_b32 s10, 0"), Rule::RegisterCount);
    check("gfx1100", Rule::RegisterCount, "s_mov_b32 m0, {}; v_movrels_b32 v2, v1", ["7", "6"]);
}

#[test]
fn a_report_names_the_place_the_cause_and_the_cure() {
    let report = run("gfx1100", 1, &format!("{TWO_LOADS}; v_add_f32 v4, v2, v2")).unwrap_err().to_string();
    let without_addresses: Vec<_> =
        report.split_whitespace().filter(|word| !word.starts_with("0x")).collect();
    assert_eq!(
        without_addresses.join(" "),
        "v2 is read while a load into it may be pending [pending-load] at: v_add_f32_e32 v4, v2, v2 \
         after: global_load_b32 v2, v1, s[2:3] in: kernel test, workgroup (0, 0, 0), wave 0 \
         cure: put `s_waitcnt vmcnt(1)` first"
    );
    let fault = run("gfx1100", 2, "ds_store_b32 v1, v0 offset:800").unwrap_err();
    assert_eq!((fault.site().wave, fault.site().lane), (1, Some(24)));
}
