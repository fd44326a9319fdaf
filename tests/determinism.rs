//! The same input gives the same bytes: in another process, with other threads, and on another machine.
//!
//! Every `.ll` file in the workspace, and some random kernels, are compiled for every target. The
//! snapshot holds a hash of each output, so a change to the generated code means refreshing it:
//! `INSTA_UPDATE=always cargo test --workspace`.

#[allow(dead_code)]
#[path = "suite/random/mod.rs"]
mod random;

use std::fs;
use std::path::Path;
use std::process::Command;

use wavelift::{Family, Target};

/// Adds the name and text of each `.ll` file below `folder`.
fn find_inputs(root: &Path, folder: &str, inputs: &mut Vec<(String, Vec<u8>)>) {
    for entry in fs::read_dir(root.join(folder)).unwrap() {
        let name = format!("{folder}/{}", entry.unwrap().file_name().to_str().unwrap());
        if root.join(&name).is_dir() {
            find_inputs(root, &name, inputs);
        } else if name.ends_with(".ll") {
            let text = fs::read(root.join(&name)).unwrap();
            inputs.push((name, text));
        }
    }
}

/// A processor, the feature for its wave size, and a level of optimisation.
type Flags = (&'static str, &'static str, &'static str);

/// Each processor at each of its wave sizes, and a few at `-O0`. R600 has one size, and no feature for it.
fn targets() -> Vec<Flags> {
    let sizes =
        Target::all().flat_map(|cpu| ["+wavefrontsize32", "+wavefrontsize64"].map(|size| (cpu.name(), size)));
    let r600 = Target::all().filter(|cpu| cpu.family() == Family::R600).map(|cpu| (cpu.name(), ""));
    let all = sizes.filter(|(cpu, size)| Target::parse(cpu, size).is_ok()).chain(r600);
    let unoptimised = ["gfx950", "gfx1100", "cypress", "sm_90"].map(|cpu| (cpu, "", "-O0"));
    all.map(|(cpu, size)| (cpu, size, "-O2")).chain(unoptimised).collect()
}

/// Compiles `0.ll`, `1.ll` and so on in one process. An input that is refused has no object.
fn compile(folder: &Path, count: usize, (cpu, size, level): Flags, jobs: u32) -> Vec<Option<Vec<u8>>> {
    let out = tempfile::tempdir().unwrap();
    let mut inputs: Vec<_> = (0..count).map(|number| folder.join(format!("{number}.ll"))).collect();
    if jobs > 1 {
        inputs.reverse();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
    command.args([
        "compile",
        level,
        "--mcpu",
        cpu,
        "--mattr",
        size,
        "--jobs",
        &jobs.to_string(),
        "--out-dir",
    ]);
    let stderr = command.arg(out.path()).args(inputs).output().unwrap().stderr;
    let complaints = String::from_utf8_lossy(&stderr);
    assert!(!complaints.contains("panicked"), "for {cpu} {size}: {complaints}");
    let extension = Target::parse(cpu, size).unwrap().family().extension();
    (0..count).map(|number| fs::read(out.path().join(format!("{number}.{extension}"))).ok()).collect()
}

/// The 32-bit FNV-1a hash.
fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[test]
fn output_depends_on_the_input_alone() {
    let mut inputs = Vec::new();
    for folder in ["crates", "examples", "tests"] {
        find_inputs(Path::new(env!("CARGO_MANIFEST_DIR")), folder, &mut inputs);
    }
    inputs.sort();
    for (kind, generate) in [("random", random::generate as fn(_) -> _), ("modest", random::generate_modest)]
    {
        let kernels = (0..6).map(|seed| generate(seed).text.replace("@random", &format!("@random{seed}")));
        let apart =
            kernels.enumerate().map(|(seed, text)| text.replace("@shared", &format!("@shared{seed}")));
        inputs.push((format!("six {kind} kernels in one module"), apart.collect::<String>().into()));
    }

    let folder = tempfile::tempdir().unwrap();
    for (number, (_, text)) in inputs.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.ll")), text).unwrap();
    }
    let mut heading = String::new();
    let mut rows = vec![String::new(); inputs.len()];
    for target @ (cpu, size, level) in targets() {
        let [alone, together] = [1, 4].map(|jobs| compile(folder.path(), inputs.len(), target, jobs));
        let lanes = Target::parse(cpu, size).unwrap().wave_size();
        let column = if level == "-O0" { format!("{cpu}{level}") } else { format!("{cpu}/{lanes}") };
        heading += &format!("{column:11}");
        for (number, (name, _)) in inputs.iter().enumerate() {
            assert!(alone[number] == together[number], "{name} compiles in two ways for {target:?}");
            let cell =
                alone[number].as_ref().map_or("refused".into(), |object| format!("{:08x}", hash(object)));
            rows[number] += &format!("{cell:11}");
        }
    }
    let rows = rows.iter().zip(&inputs).map(|(hashes, (name, _))| format!("{hashes}{name}\n"));
    insta::assert_snapshot!(
        "hashes",
        format!("{heading}input\n{}", rows.collect::<String>()),
        "a hash of each object"
    );
}
