//! A module full of things that could come out in any order gives the same text in every process.

use std::fmt::Write;
use std::process::Command;

use super::{compile, one_group, run, zeros};

const COUNT: usize = 24;

/// Each link points to an earlier or later one, and each kernel shares its arrays and links with others.
fn tangled_module() -> String {
    let mut text = String::new();
    for index in 0..COUNT {
        let next = if index == 0 { "null".into() } else { format!("@link.{}", towards_the_end(index)) };
        let [own, other] =
            [index, (5 * index + 3) % COUNT].map(|array| format!("ptr addrspace(3) @tile.{array}"));
        writeln!(
            text,
            "@link.{index} = internal global {{ptr, i32}} {{ptr {next}, i32 {index}}}
             @tile.{index} = internal addrspace(3) global [{} x i32] undef
             @table.{index} = addrspace(4) constant [2 x i32] [i32 {index}, i32 {}]
             define ptx_kernel void @k{index}(ptr %out) {{
               %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
               %entry = getelementptr i32, ptr addrspace(4) @table.{index}, i32 %t
               %own = getelementptr i32, {own}, i32 %t
               %listed = load i32, ptr addrspace(4) %entry
               store i32 %listed, ptr addrspace(3) %own
               %next = load ptr, ptr @link.{}
               %field = getelementptr {{ptr, i32}}, ptr %next, i32 0, i32 1
               %number = load i32, ptr %field
               store i32 %number, {other}
               call void @llvm.nvvm.barrier0()
               %first = load i32, ptr addrspace(3) %own
               %second = load i32, {other}
               %sum = add i32 %first, %second
               %place = getelementptr i32, ptr %out, i32 %t
               store i32 %sum, ptr %place
               ret void
             }}",
            2 + index,
            100 * index,
            index.max(1),
        )
        .unwrap();
    }
    text
}

/// Odd links point forwards and even ones backwards, and all chains end at link 0.
fn towards_the_end(index: usize) -> usize {
    if index % 2 == 1 { (index + 7) % COUNT } else { index - 2 }
}

#[test]
fn a_hundred_processes_write_one_text() {
    let folder = tempfile::tempdir().unwrap();
    let text = tangled_module();
    let expected = compile(&text, "sm_90");
    assert_eq!(run(&expected, &one_group("k5", 2, vec![zeros(2)])), [5 + 12, 500 + 12]);

    for process in 0..100 {
        let input = folder.path().join(format!("{process}.ll"));
        std::fs::write(&input, &text).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command.args(["compile", "--mcpu=sm_90", "-o", "-", "--jobs", &(1 + process % 4).to_string()]);
        let output = command.arg(input).env("PADDING", "x".repeat(37 * process)).output().unwrap();
        assert!(
            output.stdout == expected.as_bytes(),
            "process {process}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn the_command_line_names_and_runs_ptx() {
    let folder = tempfile::tempdir().unwrap();
    let wavelift = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        let output = command.current_dir(&folder).args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let text =
        "define ptx_kernel void @k(ptr %out) \"target-cpu\"=\"sm_86\" { store i32 7, ptr %out\nret void }";
    std::fs::write(folder.path().join("seven.ll"), text).unwrap();
    wavelift("compile seven.ll");
    assert_eq!(wavelift("run seven.ptx --mcpu=sm_86 --grid=1 i32[2]"), "argument 0: i32[2] 7 0\n");
}
