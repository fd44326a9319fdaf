//! Short, seeded runs of the fuzz targets, and the inputs with which they have found faults.

use wavelift::{ErrorKind, Options, Target};

use crate::everywhere::target;
use crate::harness::{self, Verdict, slips};
use crate::machine_ir::{KERNEL, stopped};
use crate::random::Dice;

const SAXPY: &str = include_str!("../../examples/saxpy.ll");
const TEXTS: [&str; 5] = [
    SAXPY,
    KERNEL,
    include_str!("../../crates/ir/tests/text/inputs/loose.ll"),
    include_str!("../passes/memory-model.ll"),
    include_str!("../passes/structure-irreducible.ll"),
];

fn holds(check: fn(&[u8]) -> Verdict, input: &[u8]) {
    let verdict = std::panic::catch_unwind(|| check(input)).unwrap_or_else(|_| Err("it panics".into()));
    assert_eq!(verdict, Ok(()), "for this input:\n{}", String::from_utf8_lossy(input));
}

/// Checks `text`, and so many variants of it with one slip, with two, and with a line reused.
fn with_slips(check: fn(&[u8]) -> Verdict, text: &str, count: u64) {
    holds(check, text.as_bytes());
    for mut dice in (0..count).map(Dice::from) {
        let once = slips::in_text(text, &mut dice);
        holds(check, once.as_bytes());
        holds(check, slips::in_text(&once, &mut dice).as_bytes());
        holds(check, slips::borrowing(text, text, &mut dice).as_bytes());
    }
}

fn random_bytes(seed: u64, count: usize) -> Vec<u8> {
    let mut dice = Dice::from(seed);
    (0..count).map(|_| dice.next() as u8).collect()
}

fn compiled(text: &str, cpu: &str) -> Vec<u8> {
    let mut options = Options::new(Target::parse(cpu, "").unwrap());
    options.debug_info = true;
    wavelift::compile(text, &options).unwrap().bytes
}

#[test]
fn ir_with_slips() {
    TEXTS.iter().for_each(|text| with_slips(harness::ir::check, text, 200));
}

#[test]
fn malformed_inline_ptx_is_the_fault_of_the_text() {
    let text = r#"target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @k() {
          call void asm sideeffect "mov.u32 ?", ""()
          ret void
        }"#;
    assert!(wavelift::sim::Program::load(&compiled(text, "sm_80")).is_err());
    // The length chooses the options.
    for spaces in 0..2 {
        holds(harness::ir::check, (text.to_owned() + &" ".repeat(spaces)).as_bytes());
    }
}

#[test]
fn machine_ir_with_slips() {
    let passes = ["select", "allocate-vectors", "linearize", "allocate-scalars", "lower", "hazards"];
    for (pass, cpu) in passes.into_iter().zip(["gfx1100", "gfx90a", "gfx1201/64"].into_iter().cycle()) {
        with_slips(harness::machine_ir::check, &stopped(KERNEL, &Options::new(target(cpu)), pass), 200);
    }
}

#[test]
fn damaged_objects() {
    for cpu in ["gfx950", "gfx1100", "gfx1201", "cypress", "cayman"] {
        let object = compiled(SAXPY, cpu);
        let mut dice = Dice::from(0);
        for at in (0..object.len()).step_by(3) {
            let mut damaged = object.clone();
            damaged[at] = dice.integer(8) as u8;
            holds(harness::objects::check, &damaged);
        }
    }
}

#[test]
fn ptx_with_slips() {
    with_slips(harness::objects::check, &String::from_utf8(compiled(SAXPY, "sm_90")).unwrap(), 200);
}

#[test]
fn random_instructions() {
    (0..200).for_each(|seed| holds(harness::objects::check, &random_bytes(seed, 64)));
}

#[test]
fn nudged_programs() {
    (0..24).for_each(|seed| holds(harness::programs::check, &random_bytes(seed, 100)));
}

/// The refusal of one kernel of machine IR for gfx1100, which must blame the input.
fn refusal_of_machine_ir(after: &str, blocks: &str) -> String {
    let text = format!("machine-ir 1\ntarget gfx1100\nafter {after}\nkernel {{\"name\": \"k\"}}\n{blocks}");
    let error = wavelift::compile(text, &Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input, "{error}");
    error.to_string()
}

#[test]
fn an_operand_that_the_hardware_lacks_is_the_fault_of_the_text() {
    let blocks = "b0:\n%v1 = v_mov_b32 0\nds_store_b32 %v1, %v1 offset:100000 writes:0\ns_endpgm";
    assert_eq!(
        refusal_of_machine_ir("select", blocks),
        "7:1: in this `ds_store_b32`, the offset is out of range"
    );
}

#[test]
fn two_inputs_cannot_share_a_register() {
    let blocks = "b0:\n%s0@0 = input\n%s1@0 = input\ns_endpgm";
    assert_eq!(refusal_of_machine_ir("select", blocks), "7:1: two inputs are in one register");
}

#[test]
fn an_operand_that_its_encoding_lacks_is_the_fault_of_the_text() {
    let blocks = "lowered\nb0:\nv1 = v_add_f32 4, v0 encoding:dpp dpp:273\ns_endpgm";
    let report = refusal_of_machine_ir("lower", blocks);
    assert!(report.starts_with("7:1: `v_add_f32_dpp v1, 4, v0"), "{report}");
}

#[test]
fn two_tuples_cannot_share_a_register() {
    let blocks = "b0:\n%v0@0 = input\n%v1@1 = input\n[%v2 %v3] = v_add_f64 [%v0 %v1], [%v1 %v0]\ns_endpgm";
    assert_eq!(
        refusal_of_machine_ir("select", blocks),
        "8:1: in b0, two tuples that differ share a register"
    );
}

#[test]
fn a_mask_must_be_saved_before_it_is_restored() {
    let blocks = "b0:\n%s0 = s_mov_b32 1\ndiverge:0 %s0 -> b1 b2\nb1: waiting:b2\ns_branch -> b2
        b2: restore:b1\n%v1 = v_mov_b32 0\nds_store_b32 %v1, %v1 writes:0\ns_endpgm";
    assert!(refusal_of_machine_ir("select", blocks).starts_with("the words after the labels do not fit"));
}

#[test]
fn a_tied_source_cannot_outlive_its_instruction() {
    let blocks = "b0:\n%v0@0 = input\n%v1 = v_mov_b32 %v0 tied:%v0 encoding:dpp dpp:275
        ds_store_b32 %v0, %v1 writes:0\ns_endpgm";
    assert!(refusal_of_machine_ir("select", blocks).starts_with("7:1: a tied source is read again"));
}

#[test]
fn a_phi_is_the_one_definition_until_its_bank_is_allocated() {
    let blocks =
        "b0:\n%s0 = s_mov_b32 1\ns_branch -> b1\nb1:\n%s1 = phi [%s0 b0]\n%s1 = phi [%s0 b0]\ns_endpgm";
    assert_eq!(refusal_of_machine_ir("linearize", blocks), "in b1, a register is defined twice");
}

#[test]
fn a_count_of_spills_cannot_overflow() {
    let blocks = "b0:\ns_endpgm\nkernel {\"vgpr_spills\": 4294967295}\nb0:\ns_endpgm";
    assert!(refusal_of_machine_ir("select", blocks).starts_with("7:1: a size or a count is beyond"));
}

#[test]
fn the_two_sides_of_a_branch_must_differ() {
    let blocks = "b0:\ns_cmp_gt_i32 4, 3\ns_cbranch_scc1 -> b1 b1\nb1:\ns_endpgm";
    assert!(refusal_of_machine_ir("select", blocks).ends_with("both sides of a branch are one block"));
}
