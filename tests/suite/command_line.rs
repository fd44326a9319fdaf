//! `wavelift compile` and `wavelift targets`, as a user calls them.

use std::io::Write;
use std::process::{Command, Output, Stdio};

const GOOD: &str = "@tile = internal addrspace(3) global [64 x i32] undef
define amdgpu_kernel void @good(ptr addrspace(1) %out, i32 %n) {
  %place = getelementptr i32, ptr addrspace(3) @tile, i32 %n
  %old = atomicrmw add ptr addrspace(3) %place, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
";
const BAD: &str = "define amdgpu_kernel void @bad(i32 %n) {\n  %wide = add i64 %n, 1\n  ret void\n}\n";

/// A folder that holds `good.ll` and `bad.ll`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("good.ll", GOOD);
        folder.write("bad.ll", BAD);
        folder
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path().join(name)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn run(&self, arguments: &str, input: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// What a successful run prints on standard output, and on standard error.
    pub fn succeed(&self, arguments: &str) -> [String; 2] {
        let Output { status, stdout, stderr } = self.run(arguments, "");
        let printed = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{}", printed[1]);
        printed
    }

    /// What a failing run complains of.
    pub fn fail(&self, arguments: &str) -> String {
        let output = self.run(arguments, "");
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn files_and_streams_give_the_same_object() {
    let folder = Folder::new();
    assert_eq!(folder.succeed("compile good.ll --mcpu=gfx1100 -o named.o"), ["", ""]);
    folder.succeed("compile good.ll --mcpu=gfx1100");
    let object = folder.read("named.o");
    assert!(object.starts_with(b"\x7fELF"));
    assert_eq!(folder.read("good.hsaco"), object);
    assert_eq!(folder.run("compile - --mcpu=gfx1100 --stats", GOOD).stdout, object);
    assert_eq!(folder.list("."), ["bad.ll", "good.hsaco", "good.ll", "named.o"]);
}

#[test]
fn a_bad_input_is_shown_and_spoils_nothing() {
    let folder = Folder::new();
    folder.write("out/bad.s", "from an earlier run");
    let report = folder.fail("compile bad.ll missing.ll good.ll --mcpu=gfx950 --filetype=asm --out-dir out");
    let expected = "error: `%n` has type `i32`, but `i64` is expected
 --> bad.ll:2:19
  |
2 |   %wide = add i64 %n, 1
  |                   ^^
error: cannot read missing.ll: ";
    assert!(report.starts_with(expected), "{report}");
    assert_eq!(folder.list("out"), ["bad.s", "good.s"]);
    assert_eq!(folder.read("out/bad.s"), b"from an earlier run");
    assert!(String::from_utf8(folder.read("out/good.s")).unwrap().contains("s_endpgm"));
}

#[test]
fn each_kind_of_bad_input_is_explained() {
    let folder = Folder::new();
    let undefined = "define amdgpu_kernel void @k() {\n  call void @f()\n  ret void\n}\ndeclare void @f()";
    let long_line = format!("@\"{}é\" = global i32 oops", "x".repeat(5000));
    for (text, expected) in [
        (&b"BC\xc0\xde"[..], "the bitcode is damaged"),
        (undefined.as_bytes(), "in.ll:2:3"),
        (b"\xef\xbb\xbfdefine void @f(", "in.ll:1:15"),
        (b"attributes #0 =", "found the end of the text"),
        (long_line.as_bytes(), "in.ll:1:5019"),
    ] {
        folder.write("in.ll", text);
        let report = folder.fail("compile in.ll --mcpu=gfx1100");
        assert!(report.contains(expected) && report.len() < 2000, "{report}");
    }
    assert_eq!(folder.list("."), ["bad.ll", "good.ll", "in.ll"]);
}

#[test]
fn outputs_never_collide_or_replace_an_input() {
    let folder = Folder::new();
    folder.write("other/good.ll", GOOD);
    folder.write("good.s", GOOD);
    assert!(folder.fail("compile good.ll other/good.ll --mcpu=gfx1100 --out-dir out").contains("both"));
    assert!(folder.fail("compile good.ll bad.ll --mcpu=gfx1100 -o out").contains("--out-dir"));
    assert!(folder.fail("compile good.ll --mcpu=gfx1100 -o ./good.ll").contains("overwrite"));
    assert!(folder.fail("compile good.s --mcpu=gfx1100 --filetype=asm").contains("overwrite"));
    assert!(folder.fail("compile good.ll --mcpu=gfx1100 -o nowhere/good.o").contains("cannot write"));
    assert_eq!(folder.list("."), ["bad.ll", "good.ll", "good.s", "other"]);
}

#[test]
fn the_target_comes_from_the_flags_or_else_from_the_ir() {
    let folder = Folder::new();
    assert!(folder.fail("compile good.ll --mcpu=gfx1").contains("gfx1100"));
    assert!(
        folder.fail("compile good.ll --mcpu=gfx950 --mattr=+wavefrontsize32").contains("does not support")
    );
    assert!(folder.fail("compile good.ll").contains("no processor is given"));

    let attributes = r#") "target-cpu"="gfx1100" "target-features"="+dpp,+wavefrontsize64" {"#;
    folder.write("own.ll", GOOD.replace(") {", attributes));
    let object = |arguments: &str| folder.run(&format!("compile {arguments} -o -"), "").stdout;
    let [wave32, wave64] =
        ["32", "64"].map(|size| object(&format!("good.ll --mcpu=gfx1100 --mattr=+wavefrontsize{size}")));
    assert_ne!(wave32, wave64);
    assert_eq!(object("own.ll"), wave64);
    assert_eq!(object("own.ll --mcpu=gfx1100"), wave64);
    assert_eq!(object("own.ll --mcpu=gfx1100 --mattr -wavefrontsize64"), wave32);
}

#[test]
fn statistics_come_as_a_table_or_as_json() {
    let folder = Folder::new();
    let [table, _] = folder.succeed("compile --stats good.ll --mcpu=gfx1100");
    assert!(table.contains("occupancy") && table.lines().nth(1).unwrap().contains(" 256 "), "{table}");
    let [json, _] = folder.succeed("compile --stats=json good.ll --mcpu=gfx1100");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let kernel = &json[0]["kernels"][0];
    assert_eq!((&json[0]["target"], &kernel["name"]), (&"gfx1100".into(), &"good".into()));
    assert_eq!((&kernel["lds_bytes"], &kernel["scratch_bytes"]), (&256.into(), &0.into()));
}

#[test]
fn passes_can_be_printed_and_timed() {
    let folder = Folder::new();
    let [_, notes] = folder.succeed("compile good.ll --mcpu=gfx1100 --verify --print-after=inline,typo");
    assert!(notes.starts_with("; after inline\ndefine amdgpu_kernel void @good("), "{notes}");
    assert!(notes.contains("no pass named `typo` ran; these did: read, inline"), "{notes}");
    let [_, times] = folder.succeed("compile good.ll --mcpu=gfx1100 --time-passes");
    assert!(times.contains("\nread ") && times.ends_with("100.0%\n"), "{times}");
}

#[test]
fn every_listed_processor_is_accepted() {
    let folder = Folder::new();
    let [list, _] = folder.succeed("targets");
    let names: Vec<_> = list.lines().skip(1).map(|line| line.split(' ').next().unwrap()).collect();
    assert!(names.contains(&"gfx1100") && names.contains(&"gfx950"));
    for name in names {
        folder.succeed(&format!("compile good.ll --mcpu={name}"));
    }
}

#[test]
fn the_spellings_of_llc_work() {
    let folder = Folder::new();
    folder.succeed("compile good.ll --mcpu=gfx1100 --mattr=+cumode,+wavefrontsize64 -o ours");
    folder.succeed(
        "compile -O3 -mtriple=amdgcn-amd-amdhsa -march amdgcn -mcpu=gfx1100 -mattr=+cumode -mattr +wavefrontsize64 \
         -filetype=obj good.ll -o theirs",
    );
    assert_eq!(folder.read("ours"), folder.read("theirs"));
    for (triple, reason) in [
        ("r600--", "gfx1100 is no processor of"),
        ("amdgcn-amd-amdpal", "only for amdhsa"),
        ("x86_64-linux", "only amdgcn, r600 and nvptx64"),
    ] {
        let Output { status, stderr, .. } =
            folder.run(&format!("compile good.ll -mcpu=gfx1100 -mtriple={triple}"), "");
        assert!(!status.success() && String::from_utf8(stderr).unwrap().contains(reason));
    }
}

#[test]
fn modes_that_are_not_given_come_from_the_ir() {
    let folder = Folder::new();
    let attributes = r#") "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {"#;
    folder.write("wide.ll", GOOD.replacen(") {", attributes, 1));
    for (features, wave) in [("+cumode", 64), ("+wavefrontsize32", 32)] {
        let [text, _] = folder.succeed(&format!("compile wide.ll --mattr={features} --filetype=asm -o -"));
        assert!(text.contains(&format!(".wavefront_size: {wave}")), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn under_the_name_llc_it_compiles_to_assembly() {
    let folder = Folder::new();
    let link = folder.0.path().join("llc");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_wavelift"), &link).unwrap();
    let mut piped = Command::new(&link);
    piped.args(["-mcpu=gfx950", "-stop-after=shrink", "-verify-machineinstrs"]);
    let input = std::fs::File::open(folder.0.path().join("good.ll")).unwrap();
    assert!(piped.stdin(input).output().unwrap().stdout.starts_with(b"machine-ir"));
    let status = Command::new(link).args(["-mcpu=gfx950", "good.ll"]).current_dir(folder.0.path()).status();
    assert!(status.unwrap().success());
    assert!(folder.read("good.s").starts_with(b"\t.amdgcn_target"));
}

#[test]
fn a_fault_quotes_the_line_of_a_linked_library() {
    let folder = Folder::new();
    let caller = "declare void @put(ptr addrspace(1))
        define amdgpu_kernel void @k(ptr addrspace(1) %p) { call void @put(ptr addrspace(1) %p) ret void }";
    folder.write("k.ll", caller);
    folder.write(
        "lib.ll",
        "define void @put(ptr addrspace(1) %p) {\n  store i64 1, ptr addrspace(1) %p\n  ret void\n}",
    );
    folder.succeed("compile k.ll --link lib.ll --mcpu=gfx1100 -g");
    let report = String::from_utf8(folder.run("run k.hsaco --grid 1 i32[1]", "").stderr).unwrap();
    assert!(report.ends_with("lib.ll:2\n         | store i64 1, ptr addrspace(1) %p\n"), "{report}");
    assert!(!folder.run("compile k.ll --link lib.ll --mcpu=gfx1100 -o lib.ll", "").status.success());
}

#[test]
fn explain_writes_a_page_or_nothing() {
    let folder = Folder::new();
    folder.succeed("explain good.ll --mcpu=gfx1100");
    assert!(folder.read("good.html").starts_with(b"<!DOCTYPE html>"));
    assert!(!folder.run("explain bad.ll --mcpu=gfx1100", "").status.success());
    assert_eq!(folder.list(""), ["bad.ll", "good.html", "good.ll"]);
}

#[test]
fn completions_know_the_options() {
    let [script, _] = Folder::new().succeed("completions bash");
    assert!(script.contains("--remap-path-prefix"));
}

#[test]
fn a_saved_buffer_never_replaces_the_launch_file() {
    let folder = Folder::new();
    folder.write("k.ll", "define amdgpu_kernel void @k(ptr %p) { ret void }");
    let launches =
        r#"[{"kernel": "k", "grid": [1], "workgroup": [1], "args": [{"i32[]": 1, "save": "./l.json"}]}]"#;
    folder.write("l.json", launches);
    assert!(folder.fail("run k.ll --launch l.json").contains("overwrite"));
    assert_eq!(folder.read("l.json"), launches.as_bytes());
}

#[test]
fn dynamic_lds_bounds_occupancy_but_reserves_nothing() {
    let folder = Folder::new();
    let stats = |arguments: &str| {
        let [json, _] = folder.succeed(&format!("compile {arguments} --mcpu=gfx942 --stats=json"));
        let kernel = &serde_json::from_str::<serde_json::Value>(&json).unwrap()[0]["kernels"][0];
        ["lds_bytes", "occupancy"].map(|key| kernel[key].as_u64().unwrap())
    };
    assert_eq!(stats("good.ll"), [256, 8]);
    assert_eq!(stats("good.ll --dynamic-lds=65280"), [256, 4]);
    assert!(folder.fail("compile good.ll --mcpu=gfx942 --dynamic-lds=65281").contains("65537 bytes of LDS"));

    folder.succeed("compile good.ll --mcpu=gfx942 --dynamic-lds=65280 --stop-after=select -o good.mir");
    assert_eq!(stats("good.mir"), [256, 4]);
    assert_eq!(stats("good.mir --dynamic-lds=16"), [256, 8]);
}

#[test]
fn products_are_fused_on_request() {
    let folder = Folder::new();
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {
      %square = fmul float %x, %x
      %excess = fsub float %square, 1.0
      store float %excess, ptr addrspace(1) %out
      ret void
    }";
    folder.write("k.ll", text);
    // The square of 1 + 2^-13 is 1 + 2^-12 + 2^-26, and a `float` has no room for the last term.
    for cpu in ["gfx1100", "sm_90"] {
        for (mode, expected) in [("on", 1.0f32 / 4096.0), ("fast", 16385.0 / 67108864.0)] {
            folder.succeed(&format!("compile k.ll --mcpu={cpu} -fp-contract={mode} -o k.out"));
            folder.succeed("run k.out --grid 1 f32[1]=excess.bin f32:1.0001220703125");
            assert_eq!(folder.read("excess.bin"), expected.to_le_bytes());
        }
    }
}
