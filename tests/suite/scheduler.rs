//! The staged scheduler: what it keeps, what it reverts, and that reverting leaves no trace.

mod hints;
mod lds_pairs;
mod matrix_loops;

use std::fmt::Write;

use wavelift::{Options, Output, Strategy};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, listing, results, target};
use crate::harness::execute::simulate;
use crate::machine_ir::stopped;

/// Two passes of a GEMM, each with a panel of one factor held in registers. The first also holds values
/// that are cheap to compute again; the second holds so many loaded ones.
fn gemm(second_panel: u32) -> String {
    let mut text = String::from(
        "define amdgpu_kernel void @gemm(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %trips) #0 {
         entry:
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr float, ptr addrspace(1) %in, i32 %lane
           %seed = uitofp i32 %lane to float
           br label %panel0\n",
    );
    let mut sums = String::from("zeroinitializer");
    for (pass, loaded, cheap) in [(0, 38, 10), (1, second_panel, 0)] {
        writeln!(text, "panel{pass}:").unwrap();
        for index in 0..loaded + cheap {
            let name = format!("%a{pass}.{index}");
            let row = 64 * ((index + pass) % 15);
            let load = format!(
                "{name}.at = getelementptr float, ptr addrspace(1) %own, i32 {row}
                 {name} = load volatile float, ptr addrspace(1) {name}.at"
            );
            writeln!(
                text,
                "{}",
                if index < loaded { load } else { format!("{name} = fadd float %seed, {index}.0") }
            )
            .unwrap();
        }
        let last = loaded + cheap;
        writeln!(
            text,
            "  br label %loop{pass}
             loop{pass}:
               %k{pass} = phi i32 [0, %panel{pass}], [%next{pass}, %loop{pass}]
               %c{pass}.0 = phi <4 x float> [{sums}, %panel{pass}], [%c{pass}.{last}, %loop{pass}]
               %k{pass}.float = uitofp i32 %k{pass} to float
               %b{pass} = fsub float %seed, %k{pass}.float"
        )
        .unwrap();
        for index in 0..last {
            let operands = format!(
                "float %a{pass}.{index}, float %b{pass}, <4 x float> %c{pass}.{index}, i32 0, i32 0, i32 0"
            );
            writeln!(
                text,
                "%c{pass}.{} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32({operands})",
                index + 1
            )
            .unwrap();
        }
        writeln!(
            text,
            "%next{pass} = add i32 %k{pass}, 1
             %more{pass} = icmp ult i32 %next{pass}, %trips
             br i1 %more{pass}, label %loop{pass}, label %panel{}",
            pass + 1
        )
        .unwrap();
        sums = format!("%c{pass}.{last}");
    }
    text + &format!(
        r#"panel2:
             %place = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
             store <4 x float> {sums}, ptr addrspace(1) %place
             ret void
           }}
           attributes #0 = {{ "amdgpu-flat-work-group-size"="64,64" }}"#
    )
}

/// With this many, the second pass is too full for the wave that rematerialising in the first would gain.
const CROWDED_PANEL: u32 = 47;

fn gemm_launch() -> Launch {
    let factors = buffer((0..15 * 64_u32).map(|index| ((index * 7 % 5) as f32).to_bits()));
    let trips = wavelift_sim::Arg::Bytes(2_u32.to_le_bytes().into());
    Launch::new("gemm", &[64], &[64], vec![buffer([0; 256]), factors, trips]).unwrap()
}

fn compile(text: &str, change: impl FnOnce(&mut Options)) -> Output {
    let mut options = Options::new(target("gfx908"));
    options.verify = true;
    options.remarks = true;
    change(&mut options);
    wavelift::compile(text, &options).unwrap()
}

fn remarks(output: &Output) -> Vec<&str> {
    output.remarks.iter().map(|remark| remark.message.as_str()).collect()
}

/// The first loop must be reverted by its own check. Rematerialisation must then change it, revert the
/// second loop, miss its target, and roll everything back.
fn assert_reverted_twice(output: &Output) {
    let remarks = remarks(output);
    let steps = ["unclustered: b1: reverted", "rematerialise: b3: reverted", "rematerialise: rolled back"];
    let positions = steps.map(|step| remarks.iter().position(|remark| remark.starts_with(step)));
    assert!(positions[0].is_some() && positions.is_sorted(), "{remarks:#?}");
}

/// Reverting must leave every instruction of machine IR where it was. The matrix pipe is never idle in either loop, so
/// the later stages have nothing to gain either.
fn assert_order_is_kept(before: &str, after: &str) {
    let blocks_of = |text: &str| -> Vec<String> { text.split("\nb").skip(1).map(String::from).collect() };
    assert_eq!(blocks_of(after), blocks_of(before));
}

fn assert_gemm_is_right(output: &Output) {
    let found = simulate(&output.bytes, &gemm_launch()).unwrap();
    let expected = results(&gemm(CROWDED_PANEL), &gemm_launch(), target("gfx908"));
    assert!(expected.iter().filter(|&&sum| sum != 0).count() > 200);
    assert_eq!(
        found.buffer(0).unwrap(),
        expected.iter().flat_map(|sum| sum.to_le_bytes()).collect::<Vec<_>>()
    );

    // The allocator must find the pressure that the scheduler believed in.
    let settled = format!("settled for 4 waves, with {} VGPRs", output.kernels[0].vgprs);
    assert!(
        remarks(output).iter().any(|remark| remark.starts_with(&settled)),
        "{settled}: {:#?}",
        remarks(output)
    );
    assert_eq!((output.kernels[0].occupancy, output.kernels[0].scratch_bytes), (4, 0));
}

#[test]
fn a_region_that_is_reverted_twice_keeps_its_order_liveness_and_pressure() {
    let text = gemm(CROWDED_PANEL);
    let output = compile(&text, |_| {});
    assert_reverted_twice(&output);
    let options = Options::new(target("gfx908"));
    assert_order_is_kept(&stopped(&text, &options, "select"), &stopped(&text, &options, "schedule"));
    assert_gemm_is_right(&output);
}

#[test]
fn the_same_holds_of_the_scheduler_alone_on_machine_ir() {
    let before = include_str!("../machine/revert.mir");
    let output = compile(before, |options| {
        options.start_before = Some("schedule".into());
        options.stop_after = Some("schedule".into());
    });
    assert_reverted_twice(&output);
    let after = String::from_utf8(output.bytes).unwrap();
    assert_order_is_kept(before, &after);
    assert_gemm_is_right(&compile(before, |_| {}));
}

#[test]
fn rematerialising_is_kept_where_it_gains_a_wave() {
    let text = gemm(8);
    let launch = gemm_launch();
    let output = compile(&text, |_| {});
    assert!(
        remarks(&output).iter().any(|remark| remark.starts_with("rematerialise: kept")),
        "{:#?}",
        remarks(&output)
    );
    assert_eq!(output.kernels[0].occupancy, 5);
    results(&text, &launch, target("gfx908"));
}

/// Sums 48 loads, each behind a little arithmetic.
fn long_sum(attributes: &str) -> String {
    let term = |index: u32| {
        format!(
            "%i{index} = xor i32 %lane, {index}
             %p{index} = getelementptr i32, ptr addrspace(1) %in, i32 %i{index}
             %x{index} = load i32, ptr addrspace(1) %p{index}
             %t{index} = mul i32 %s{}, %x{index}
             %s{index} = add i32 %t{index}, 1\n",
            index - 1
        )
    };
    format!(
        r#"define amdgpu_kernel void @sum(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) #0 {{
             %lane = call i32 @llvm.amdgcn.workitem.id.x()
             %s0 = add i32 %lane, 1
             {}
             %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
             store i32 %s48, ptr addrspace(1) %place
             ret void
           }}
           attributes #0 = {{ "amdgpu-flat-work-group-size"="64,64" {attributes} }}"#,
        (1..=48).map(term).collect::<String>()
    )
}

#[test]
fn each_strategy_spends_registers_as_it_says() {
    let text = long_sum("");
    let launch = Launch::new("sum", &[64], &[64], vec![buffer([0; 64]), buffer(3..67)]).unwrap();
    let expected: Vec<_> =
        results(&text, &launch, target("gfx908")).iter().flat_map(|word| word.to_le_bytes()).collect();
    let [waves, ilp, clause] =
        [Strategy::MaxOccupancy, Strategy::MaxIlp, Strategy::MemoryClause].map(|strategy| {
            let output = compile(&text, |options| options.strategy = strategy);
            assert_eq!(simulate(&output.bytes, &launch).unwrap().buffer(0).unwrap(), expected);
            let assembly = compile(&text, |options| {
                options.strategy = strategy;
                options.file_type = wavelift::FileType::Assembly;
            });
            let assembly = String::from_utf8(assembly.bytes).unwrap();
            let loads: Vec<_> = assembly
                .lines()
                .filter(|line| !line.contains("s_nop"))
                .map(|line| line.contains("global_load"))
                .collect();
            let longest_run = loads.split(|is_load| !is_load).map(<[_]>::len).max().unwrap();
            (output.kernels[0].occupancy, longest_run)
        });
    assert_eq!(waves.0, 10);
    assert!(ilp.0 < 10 && clause.0 < 10, "{ilp:?} {clause:?}");
    assert!(clause.1 > ilp.1.max(waves.1), "{clause:?} {ilp:?} {waves:?}");
}

#[test]
fn a_kernel_that_wants_few_waves_gets_their_registers() {
    let output = compile(&long_sum(r#""amdgpu-waves-per-eu"="1,4""#), |_| {});
    assert!(remarks(&output)[0].starts_with("aiming at 4 waves"));
    assert!((40..=64).contains(&output.kernels[0].vgprs), "{:?}", output.kernels[0]);
}

#[test]
fn a_load_passes_only_the_stores_that_miss_it() {
    let text = "define amdgpu_kernel void @update(ptr addrspace(1) %data) {
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %first = getelementptr [4 x i32], ptr addrspace(1) %data, i32 %lane
        %third = getelementptr i32, ptr addrspace(1) %first, i32 2
        %inside_first = getelementptr i8, ptr addrspace(1) %first, i32 1
        %a = load i32, ptr addrspace(1) %first
        %scaled = mul i32 %a, 256
        store i32 %scaled, ptr addrspace(1) %first
        %b = load i32, ptr addrspace(1) %third
        %byte = load i8, ptr addrspace(1) %inside_first
        %wide = zext i8 %byte to i32
        %sum = add i32 %b, %wide
        store i32 %sum, ptr addrspace(1) %third
        ret void
    }";
    let launch = Launch::new("update", &[1], &[1], vec![buffer([5, 6, 7, 8])]).unwrap();
    assert_eq!(results(text, &launch, target("gfx1100")), [5 * 256, 6, 12, 8]);
    let assembly = listing(text, target("gfx1100"));
    let accesses: Vec<_> =
        assembly.split_whitespace().filter_map(|word| word.strip_prefix("global_")).take(5).collect();
    assert_eq!(accesses, ["load_b32", "load_b32", "store_b32", "load_u8", "store_b32"]);
}
