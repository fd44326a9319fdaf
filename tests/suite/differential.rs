//! Random programs must compute the same values as read, after the middle end, and as machine code.
//!
//! `WAVELIFT_SEEDS=1000..5000 cargo test --test suite differential` tries more of them.
//! A program that fails is left in `target/tmp/`, with its launch file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use wavelift::{FileType, Options, Target};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::targets;
use crate::harness::execute::{compare, interpret, simulate};
use crate::harness::{LEVELS, flags};
use crate::random::{self, Program};

/// So few that most programs spill.
const FEW_REGISTERS: u32 = 32;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("WAVELIFT_SEEDS") else { return usual };
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.expect("WAVELIFT_SEEDS has the form FIRST..END")
}

/// Runs `check` on each seed's programs, and reports every failure.
fn for_each_program(usual: Range<u64>, check: impl Fn(u64, &Program) -> Result<(), String>) {
    for_each_of([random::generate, random::idioms::generate], usual, check);
}

fn for_each_of<const N: usize>(
    generators: [fn(u64) -> Program; N],
    usual: Range<u64>,
    check: impl Fn(u64, &Program) -> Result<(), String>,
) {
    let programs = seeds(usual).flat_map(|seed| generators.map(|generate| (seed, generate(seed))));
    let failures = programs.filter_map(|(seed, program)| {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(seed, &program)));
        let why = outcome.unwrap_or_else(|_| Err("panicked".into())).err()?;
        Some(format!("{}: {why}", save(seed, &program).display()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{} programs failed:\n{}", failures.len(), failures.join("\n"));
}

fn save(seed: u64, Program { text, launch }: &Program) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{seed}", launch.kernel));
    std::fs::create_dir_all(&folder).unwrap();
    let args = launch.args.iter().enumerate().map(|(index, arg)| match arg {
        Arg::Bytes(bytes) => {
            serde_json::json!({ "bytes": bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>() })
        }
        _ => {
            std::fs::write(folder.join(format!("{index}.in")), launch.buffer(index).unwrap()).unwrap();
            serde_json::json!({ "file": format!("{index}.in"), "save": format!("{index}.out") })
        }
    });
    let grid = launch.grid();
    let workgroup = launch.workgroup();
    let args = args.collect::<Vec<_>>();
    let launches =
        serde_json::json!([{ "kernel": launch.kernel, "grid": grid, "workgroup": workgroup, "args": args }]);
    std::fs::write(folder.join("launch.json"), launches.to_string()).unwrap();
    std::fs::write(folder.join("random.ll"), text).unwrap();
    folder
}

fn compile(program: &Program, mut options: Options) -> Result<Vec<u8>, String> {
    options.verify = true;
    wavelift::compile(&program.text, &options).map(|output| output.bytes).map_err(|error| error.to_string())
}

#[test]
fn the_middle_end_keeps_the_meaning() {
    for_each_program(0..60, |seed, program| {
        let target = targets().cycle().nth(seed as usize % 100).unwrap();
        let expected = interpret(program.text.as_bytes(), &program.launch, target)?;
        let mut options = Options::new(target);
        options.file_type = FileType::Ir;
        let optimised = compile(program, options)?;
        let found =
            interpret(&optimised, &program.launch, target).map_err(|why| format!("once optimised, {why}"))?;
        compare(&expected, &found)
    });
}

/// Compares machine code of each level with the interpreter. It may have at most `registers` of each bank.
fn check_machine_code(program: &Program, target: Target, registers: Option<u32>) -> Result<(), String> {
    let mut options = Options::new(target);
    options.limits.vgprs = registers;
    options.limits.sgprs = registers;
    let expected = interpret(program.text.as_bytes(), &program.launch, target)?;
    for level in LEVELS {
        options.opt_level = level;
        let found = compile(program, options.clone()).and_then(|object| simulate(&object, &program.launch));
        let verdict = found.and_then(|found| compare(&expected, &found));
        verdict.map_err(|why| format!("with {}: {why}", flags(&options)))?;
    }
    Ok(())
}

/// Each seed takes one target, at each wave size in turn, and every third has few registers.
#[test]
fn machine_code_keeps_the_meaning() {
    let targets: Vec<_> = targets().collect();
    for_each_program(0..6 * targets.len() as u64, |seed, program| {
        let round = seed as usize / targets.len();
        check_machine_code(
            program,
            targets[seed as usize % targets.len()],
            (round % 3 == 2).then_some(FEW_REGISTERS),
        )
    });
}

#[test]
fn calls_keep_the_meaning() {
    let targets: Vec<_> = targets().collect();
    for_each_of([random::calls::generate], 0..targets.len() as u64, |seed, program| {
        let round = seed as usize / targets.len();
        let is_tight = (seed as usize % targets.len() + round) % 2 == 1;
        check_machine_code(program, targets[seed as usize % targets.len()], is_tight.then_some(FEW_REGISTERS))
    });
}

#[test]
fn calls_keep_the_meaning_in_ptx() {
    for_each_of([random::calls::generate_for_ptx], 0..24, |seed, program| {
        check_machine_code(program, crate::ptx::targets().cycle().nth(seed as usize % 100).unwrap(), None)
    });
}

/// The chips take turns, and every third program has `-O0`. Every other program is then given ever fewer registers, until it is refused.
#[test]
fn r600_code_keeps_the_meaning() {
    for_each_of([random::generate_modest, random::idioms::generate], 0..60, |seed, program| {
        let target = Target::parse(["cypress", "cayman"][seed as usize % 2], "").unwrap();
        let expected = interpret(program.text.as_bytes(), &program.launch, target)?;
        let mut options = Options::new(target);
        options.verify = true;
        options.opt_level = LEVELS[usize::from(seed % 3 == 2)];
        for _ in 0..if seed % 4 < 2 { 1 } else { 3 } {
            let flags = flags(&options);
            let output = match wavelift::compile(&program.text, &options) {
                Err(error) if options.limits.vgprs.is_some() && error.message().contains("cannot spill") => {
                    break;
                }
                outcome => outcome.map_err(|error| format!("with {flags}: {error}"))?,
            };
            let found = simulate(&output.bytes, &program.launch);
            found
                .and_then(|found| compare(&expected, &found))
                .map_err(|why| format!("with {flags}: {why}"))?;
            options.limits.vgprs = Some(output.kernels[0].vgprs * 7 / 8);
        }
        Ok(())
    });
}

#[test]
fn ptx_keeps_the_meaning() {
    for_each_of([random::generate_for_ptx, random::idioms::generate], 0..48, |seed, program| {
        let target = crate::ptx::targets().cycle().nth(seed as usize % 100).unwrap();
        check_machine_code(program, target, None)
    });
}

#[test]
fn a_signalling_nan_loses_to_a_number() {
    let text = "define amdgpu_kernel void @bounds(ptr addrspace(1) %out, float %x) {
        %is_low = fcmp ult float %x, 2.5
        %selected = select i1 %is_low, float 2.5, float %x
        store float %selected, ptr addrspace(1) %out
        %greater = call float @llvm.maximumnum.f32(float %x, float 2.5)
        %next = getelementptr float, ptr addrspace(1) %out, i32 1
        store float %greater, ptr addrspace(1) %next
        ret void
    }";
    let args = vec![Arg::Buffer(vec![0; 8]), Arg::Bytes(0x7f80_0001_u32.to_le_bytes().into())];
    let program = Program { text: text.into(), launch: Launch::new("bounds", &[1], &[1], args).unwrap() };
    let object = compile(&program, Options::new(targets().next().unwrap())).unwrap();
    let found = simulate(&object, &program.launch).unwrap();
    assert_eq!(found.buffer(0).unwrap(), 2.5_f32.to_le_bytes().repeat(2));
}

#[test]
fn printing_and_reading_keep_the_meaning() {
    for_each_program(0..20, |_, program| {
        let reprint = |text: &str| {
            wavelift_ir::read(text).map(|module| module.to_string()).map_err(|error| error.to_string())
        };
        let printed = reprint(&program.text)?;
        let target = targets().next().unwrap();
        if reprint(&printed)? != printed {
            return Err("printing it twice gives two texts".into());
        }
        let [expected, found] =
            [&program.text, &printed].map(|text| interpret(text.as_bytes(), &program.launch, target));
        compare(&expected?, &found?)
    });
}
