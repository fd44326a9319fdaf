//! Machine IR as text: stopping and resuming changes nothing, and a faulty text is refused.

use std::path::Path;

use wavelift::{Options, Target};

use crate::everywhere::target;

const PASSES: [&str; 17] = [
    "select",
    "schedule",
    "allocate-accumulators",
    "allocate-vectors",
    "linearize",
    "allocate-scalars",
    "lower",
    "tidy",
    "shrink",
    "pair",
    "errata",
    "waits",
    "merge-waits",
    "hazards",
    "clauses",
    "delays",
    "relax",
];

/// Has a variable, a hidden argument, a divergent loop, a scan and an odd name.
pub const KERNEL: &str = r#"@table = addrspace(4) constant [2 x i32] [i32 5, i32 7]
define amdgpu_kernel void @"odd; {name}"(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  br label %loop
loop:
  %count = phi i32 [%groups, %entry], [%next, %loop]
  %bit = and i32 %count, 1
  %place = getelementptr i32, ptr addrspace(4) @table, i32 %bit
  %step = load i32, ptr addrspace(4) %place
  %next = add i32 %count, %step
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %exit
exit:
  %old = atomicrmw add ptr addrspace(1) %out, i32 %next monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}"#;

pub fn stopped(text: &str, options: &Options, pass: &str) -> String {
    let mut options = options.clone();
    options.stop_after = Some(pass.into());
    String::from_utf8(wavelift::compile(text, &options).unwrap().bytes).unwrap()
}

fn header(target: Target, after: &str) -> String {
    format!(
        "machine-ir 1\ntarget {target} +wavefrontsize{}\nafter {after}\nkernel {{\"name\": \"k\"}}\n",
        target.wave_size()
    )
}

/// What `pass` makes of these lines of hardware instructions.
pub fn run_pass(pass: &str, target: Target, lines: &str) -> Vec<String> {
    let mut options = Options::default();
    options.start_before = Some(pass.into());
    let text =
        stopped(&format!("{}lowered\nb0:\n{lines}\ns_endpgm", header(target, "lower")), &options, pass);
    let body = text.lines().skip_while(|&line| line != "b0:").skip(1).map(str::trim);
    body.filter(|&line| line != "s_endpgm").map(String::from).collect()
}

#[test]
fn stopping_after_any_pass_and_resuming_gives_the_same_bytes() {
    let mut few_registers = Options::new(target("gfx908"));
    few_registers.limits.vgprs = Some(24);
    few_registers.limits.sgprs = Some(24);
    let mut cases =
        vec![(stopped(include_str!("../machine/revert.mir"), &few_registers, "schedule"), few_registers, 2)];
    cases.extend(
        ["gfx900", "gfx90a:xnack-", "gfx1100", "gfx1201/64"]
            .map(|name| (KERNEL.into(), Options::new(target(name)), 0)),
    );
    for name in ["allocate-tuples.ll", "allocate-spills.ll"] {
        let text =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(name))
                .unwrap();
        cases.push((text, Options::new(target("gfx950")), 0));
    }
    for (text, options, done) in cases {
        let whole = wavelift::compile(&text, &options).unwrap().bytes;
        for pass in &PASSES[done..] {
            let halfway = stopped(&text, &options, pass);
            let resumed =
                wavelift::compile(&halfway, &options).unwrap_or_else(|error| panic!("{error}\n{halfway}"));
            assert!(resumed.bytes == whole, "after {pass}:\n{halfway}");
        }
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_bytes() {
    let options = Options::new(target("gfx1100"));
    let clean = stopped(KERNEL, &options, "select");
    let saved =
        format!("\u{feff}; 注释 {{\r\n\r\n{}", clean.trim_end().replace('\n', "\t; une note }\r\n\r\n"));
    assert!(
        wavelift::compile(saved, &options).unwrap().bytes
            == wavelift::compile(clean, &options).unwrap().bytes
    );
}

#[test]
fn a_fault_is_refused_with_its_line() {
    let cases = [
        ("select", "b0:\n%v1 = v_frobnicate %v0\ns_endpgm", "6:1: gfx1100 has no instruction `v_frobnicate`"),
        (
            "select",
            "b0:\n%v1 = v_mov_b32 1 offst:4\ns_endpgm",
            "6:1: expected a register, a constant or an attribute, found `offst:4`",
        ),
        ("select", "b0:\ns_branch -> b7", "6:1: expected a block of this kernel, found `b7`"),
        (
            "select",
            "b0:\n%v1 = v_mov_b32 1\n%v1 = v_mov_b32 2\ns_endpgm",
            "7:1: in b0, a register is defined twice",
        ),
        ("select", "b0:\n%v1 = v_mov_b32 %v0\ns_endpgm", "%0 can be read before it is defined"),
        ("select", "b1:\ns_endpgm", "5:1: expected `b0`, found `b1`"),
        ("lower", "lowered\nb0:\nvcc = v_cmp_eq_u32 v0, v1\ns_endpgm", "7:1: in this `v_cmp_eq_u32`"),
        ("lower", "lowered\nb0:\ns_nop", "7:1: control runs off the end of the kernel"),
        ("lower", "b0:\ns_endpgm", "3:1: a kernel must be `lowered` exactly if `lower` has run"),
        ("dusting", "b0:\ns_endpgm", "3:1: no pass over machine IR is called `dusting`"),
    ];
    for (after, body, expected) in cases {
        let error =
            wavelift::compile(header(target("gfx1100"), after) + body, &Options::default()).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
    let mut options = Options::new(target("gfx1100"));
    let selected = stopped(KERNEL, &options, "select");
    options.start_before = Some("shrink".into());
    let message = |text| wavelift::compile(text, &options).unwrap_err().message().to_owned();
    assert_eq!(message(&*selected), "`shrink` cannot take what `select` leaves");
    assert!(message(KERNEL).starts_with("only machine IR can start before a pass"));
}
