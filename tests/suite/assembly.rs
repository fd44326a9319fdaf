//! Inline assembly on amdgcn, preloaded arguments, and operands that must be uniform.

use wavelift::{FileType, Options};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, check, compile, describe, listing, target, targets};
use crate::harness::execute::simulate;

const LANES: u32 = 64;

/// A kernel that runs `body`, and stores the `%result` that this makes from `%lane` and `%five`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %five) {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32, ptr addrspace(1) %out, i32 %lane
          {body}
          store i32 %result, ptr addrspace(1) %mine
          ret void
        }}"
    )
}

/// Each word of the buffer starts as 1000 more than its index.
fn launch() -> Launch {
    Launch::new(
        "k",
        &[LANES],
        &[LANES],
        vec![buffer(1000..1000 + LANES), Arg::Bytes(5_u32.to_le_bytes().into())],
    )
    .unwrap()
}

fn run_on(targets: impl Iterator<Item = wavelift::Target>, body: &str, expected: impl Fn(u32) -> u32) {
    let expected: Vec<u8> = (0..LANES).map(expected).flat_map(u32::to_le_bytes).collect();
    for target in targets {
        let outcome = compile(&kernel(body), target).and_then(|object| simulate(&object, &launch()));
        let launch = outcome.unwrap_or_else(|error| panic!("on {}: {error}", describe(target)));
        assert_eq!(launch.buffer(0).unwrap(), expected, "on {}", describe(target));
    }
}

fn run(body: &str, expected: impl Fn(u32) -> u32) {
    run_on(targets(), body, expected);
}

#[test]
fn operands_go_to_their_banks_and_constants_into_the_text() {
    let body = r#"%result = call i32 asm "v_lshl_add_u32 $0, $1, ${3:c}, $2 ; a comment", "=v,v,s,n"(i32 %lane, i32 %five, i8 3)"#;
    run(body, |lane| 8 * lane + 5);
}

#[test]
fn a_tied_input_that_is_needed_again_is_kept() {
    let body = r#"%doubled = call i32 asm "v_lshlrev_b32 $0, 1, $0", "=v,0"(i32 %lane)
        %result = add i32 %doubled, %lane"#;
    run(body, |lane| 3 * lane);
}

#[test]
fn one_instruction_reads_a_tied_input_and_keeps_its_modifiers() {
    let body = r#"%float = uitofp i32 %lane to float
        %once = call float asm sideeffect "v_fma_f32 $0, -$1, $2, $0", "=v,v,v,0"(float %float, float -2.0, float 3.0)
        %twice = call float asm sideeffect "v_fma_f32 $0, -$1, $2, $0", "=v,v,v,0"(float %once, float -1.0, float %once)
        %result = fptoui float %twice to i32"#;
    run(body, |lane| 4 * lane + 6);
}

#[test]
fn several_results_may_be_early_and_of_several_banks_and_sizes() {
    let body = r#"%all = call { i32, i32, i64 } asm "v_mov_b32 $0, 7\0As_lshl_b32 $1, $4, 1\0Av_lshlrev_b64 $2, $3, 1",
            "=&v,=s,=&v,v,s"(i32 %lane, i32 %five)
        %seven = extractvalue { i32, i32, i64 } %all, 0
        %ten = extractvalue { i32, i32, i64 } %all, 1
        %bit = extractvalue { i32, i32, i64 } %all, 2
        %place = call i64 @llvm.cttz.i64(i64 %bit, i1 false)
        %narrow = trunc i64 %place to i32
        %product = mul i32 %seven, %ten
        %result = add i32 %product, %narrow"#;
    run(body, |lane| 70 + lane);
}

#[test]
fn packed_halves_are_one_register() {
    let body = r#"%pair = insertelement <2 x i16> <i16 0, i16 100>, i16 9, i32 0
        %sum = call <2 x i16> asm "v_pk_add_u16 $0, $1, $1", "=v,v"(<2 x i16> %pair)
        %result = bitcast <2 x i16> %sum to i32"#;
    run(body, |_| 200 << 16 | 18);
}

#[test]
fn fixed_registers_and_clobbers_are_honoured() {
    let body = r#"%other = mul i32 %lane, 3
        %moved = call i32 asm sideeffect "v_mov_b32 v0, 0\0Av_mov_b32 v1, 0\0Av_mov_b32 v2, m0\0Av_or_b32 v9, v7, v2",
            "={v9},{v7},{m0},~{v[0:2]},~{vcc}"(i32 %lane, i32 256)
        %result = add i32 %moved, %other"#;
    run(body, |lane| 256 + 4 * lane);
}

#[test]
fn a_load_in_assembly_is_waited_for() {
    let body = r#"%loaded = call i32 asm "global_load_dword $0, $1, off", "=&v,v"(ptr addrspace(1) %mine)
        %result = add i32 %loaded, 1"#;
    run(body, |lane| 1001 + lane);
}

#[test]
fn a_hazard_inside_assembly_gets_its_nops() {
    let body = r#"%result = call i32 asm "v_add_u32 $0, 1, $1\0Av_mov_b32_dpp $0, $0 quad_perm:[0,0,0,0] row_mask:0xf bank_mask:0xf", "=&v,v"(i32 %lane)"#;
    run_on(["gfx900", "gfx942"].into_iter().map(target), body, |lane| lane / 4 * 4 + 1);
    assert!(listing(&kernel(body), target("gfx900")).contains("s_nop 1\n\tv_mov_b32_dpp"));
}

#[test]
fn labels_belong_to_each_copy_of_a_statement() {
    let statement = r#"call i32 asm sideeffect "s_branch 1f\0As_mov_b32 $0, 0\0A1: s_add_u32 $0, $0, $0\0As_cmp_lt_u32 $0, $2\0As_cbranch_scc1 1b\0As_branch end${:uid}\0As_mov_b32 $0, 0\0Aend${:uid}:", "=s,0,i,~{scc}""#;
    let body = format!("%first = {statement}(i32 %five, i32 30)\n%result = {statement}(i32 %first, i32 300)");
    run(&body, |_| 320);
}

#[test]
fn empty_assembly_hides_a_value_and_keeps_its_place() {
    let body = r#"%hidden = call i32 asm sideeffect "", "=v,0"(i32 6)
        store i32 1, ptr addrspace(1) %mine
        call void asm sideeffect "", "~{memory}"()
        %result = mul i32 %hidden, 7"#;
    check(&kernel(body), &launch(), &[42; LANES as usize]);
    let code = listing(&kernel(body), target("gfx1100"));
    assert!(code.matches("global_store_b32").count() == 2 && !code.contains(", 42"), "{code}");
}

#[test]
fn assembly_without_effects_is_dropped_if_unused() {
    let body =
        r#"%unused = call i32 asm "v_bfrev_b32 $0, $1", "=v,v"(i32 %lane)  %result = add i32 %lane, 1"#;
    assert!(!listing(&kernel(body), target("gfx1100")).contains("v_bfrev"));
}

#[test]
fn faults_are_refused_with_their_line() {
    for (statement, complaint) in [
        (r#"asm "v_teleport_b32 $0", "=v"()"#, "no instruction `v_teleport_b32`"),
        (r#"asm "v_mov_b32 $0, $1", "=v,n"(i32 %lane)"#, "is not a constant"),
        (r#"asm "v_mov_b32 $0, $2", "=v,v"(i32 %lane)"#, "`$2`"),
        (r#"asm "", "=a"()"#, "no accumulators"),
        (r#"asm "", "=*m"()"#, "not supported"),
        (r#"asm "", "={v1},{v2},{v2}"(i32 %lane, i32 %five)"#, "fixed to one register"),
        (r#"asm "s_branch elsewhere", "=v"()"#, "`elsewhere` is not defined"),
    ] {
        let error =
            compile(&kernel(&format!("%result = call i32 {statement}")), target("gfx1100")).unwrap_err();
        assert!(error.contains(complaint) && error.contains("4:"), "{error}");
    }
}

#[test]
fn assembly_survives_printing_as_ir_and_as_machine_ir() {
    let body = r#"%both = call { i16, float } asm "v_mov_b32 $0, $2 ; \22=>\22\0Av_mov_b32 $1, 1.0", "=&v,=v,v"(i32 %lane)
        %low = extractvalue { i16, float } %both, 0
        %result = zext i16 %low to i32"#;
    let target = target("gfx942");
    let whole = compile(&kernel(body), target).unwrap();
    let mut as_ir = Options::new(target);
    as_ir.file_type = FileType::Ir;
    let mut stopped = Options::new(target);
    stopped.stop_after = Some("schedule".into());
    for options in [as_ir, stopped] {
        let text = String::from_utf8(wavelift::compile(kernel(body), &options).unwrap().bytes).unwrap();
        assert_eq!(compile(&text, target).unwrap(), whole, "{text}");
    }
}

#[test]
fn inreg_arguments_are_preloaded_where_the_hardware_can() {
    let text =
        kernel("%result = mul i32 %lane, %five").replace("%out, i32 %five", "inreg %out, i32 inreg %five");
    check(&text, &launch(), &(0..LANES).map(|lane| 5 * lane).collect::<Vec<_>>());
    let code = listing(&text, target("gfx942"));
    let (prologue, rest) = code.split_once(".Lblock0_2:").unwrap();
    assert!(prologue.contains("s_load_") && !rest.contains("s_load_"), "{code}");
    assert!(rest.contains(".amdhsa_user_sgpr_kernarg_preload_length 3"), "{code}");
    assert!(!listing(&text, target("gfx1100")).contains("preload"));
}

#[test]
fn a_descriptor_that_differs_between_lanes_gets_a_loop() {
    let body = "%quarter = and i32 %lane, 48
        %base = getelementptr i32, ptr addrspace(1) %out, i32 %quarter
        %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 64, i32 822243328)
        %pair = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %buffer, i32 8, i32 0, i32 0)
        call void @llvm.wavelift.barrier()
        %result = extractelement <2 x i32> %pair, i32 1";
    check(&kernel(body), &launch(), &(0..LANES).map(|lane| 1003 + (lane & 48)).collect::<Vec<_>>());
}
