//! Text in, text out, for the back end's passes.
//!
//! Each file in `tests/passes/` starts with `; after PASS... on CPU... [with FLAG...]`, and says next
//! what to look for in its snapshot.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

#[test]
fn each_pass_gives_its_snapshot() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let mut inputs: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    inputs.sort();
    assert!(!inputs.is_empty());
    for input in inputs {
        let text = std::fs::read_to_string(&input).unwrap();
        let request = text.lines().next().and_then(|line| line.strip_prefix("; after ")).unwrap();
        let (request, flags) = request.split_once(" with ").unwrap_or((request, ""));
        let (passes, processors) = request.split_once(" on ").unwrap();

        let mut listing = String::new();
        for processor in processors.split(' ') {
            let output = Command::new(env!("CARGO_BIN_EXE_wavelift"))
                .args(["compile", "--verify", "-o", "-", "--mcpu", processor])
                .args(passes.split(' ').map(|pass| format!("--print-after={pass}")))
                .args(flags.split_whitespace())
                .arg(&input)
                .output()
                .unwrap();
            let printed = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.success(), "{}: {printed}", input.display());
            writeln!(listing, "; {processor}\n{printed}").unwrap();
        }
        insta::assert_snapshot!(input.file_stem().unwrap().to_str().unwrap(), listing);
    }
}
