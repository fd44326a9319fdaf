//! Files as people save and name them, and outputs that cannot be written.

use std::process::{Command, Stdio};

use crate::command_line::Folder;

const WAVELIFT: &str = env!("CARGO_BIN_EXE_wavelift");

/// Its names need quotes, and hold what would otherwise start a comment.
const KERNEL: &str = r#"@"table; 表" = addrspace(4) constant i32 7
define amdgpu_kernel void @"añadir; uno"(ptr addrspace(1) %"résultat 1") {
"première ligne":
    %"七" = load volatile i32, ptr addrspace(4) @"table; 表"
    store i32 %"七", ptr addrspace(1) %"résultat 1"
    ret void
}
"#;
const LAUNCH: &str = r#"[
    {"kernel": "añadir; uno", "grid": [1], "workgroup": [1],
    "args": [{"u32[1]": 0, "save": "résultat 1.bin"}]}
]
"#;

/// The same text from other editors.
fn savings(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        text.replace("    ", "\t"),
        text.trim_end().into(),
        format!("\u{feff}{text}"),
        text.replacen('\n', &format!("{}\n", " ".repeat(1 << 20)), 2),
        format!("\u{feff}\r\n{}", text.trim_end().replace('\n', " \t\r\n\r\n")),
    ]
}

/// A folder with the kernel as IR, machine IR and a code object, and with its launch file.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("k.ll", KERNEL);
    folder.write("k.json", LAUNCH);
    folder.succeed("compile k.ll --mcpu=gfx1100 --stop-after=select -o k.mir");
    folder.succeed("compile k.ll --mcpu=gfx1100");
    folder
}

#[test]
fn the_way_a_program_is_saved_does_not_change_its_object() {
    let folder = folder();
    for name in ["k.ll", "k.mir"] {
        for text in savings(str::from_utf8(&folder.read(name)).unwrap()) {
            folder.write("saved", text);
            folder.succeed("compile saved --mcpu=gfx1100");
            assert!(folder.read("saved.hsaco") == folder.read("k.hsaco"));
        }
    }
}

#[test]
fn the_way_a_launch_file_is_saved_does_not_change_its_result() {
    let folder = folder();
    for text in savings(LAUNCH) {
        folder.write("saved.json", text);
        folder.write("résultat 1.bin", "");
        folder.succeed("run k.hsaco --launch saved.json");
        assert_eq!(folder.read("résultat 1.bin"), [7, 0, 0, 0]);
    }
}

#[test]
fn an_error_has_the_same_place_whatever_the_line_ends() {
    let folder = Folder::new();
    let faulty = KERNEL.replace("store i32", "store i64");
    let reports = [faulty.clone(), format!("\u{feff}{}", faulty.replace('\n', "\r\n"))].map(|text| {
        folder.write("k.ll", text);
        folder.fail("compile k.ll --mcpu=gfx1100")
    });
    assert!(reports[0].contains("k.ll:5:15") && reports[0] == reports[1], "{reports:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn any_file_name_will_do() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let folder = folder();
    let longest = [b'x'; 255 - ".hsaco".len()];
    let odd: [&[u8]; 6] = [b"a b", b"-mcpu=x", b"v1.2", b"caf\xe9", b"new\nline", b".hidden"];
    for stem in odd.into_iter().chain(["内核".as_bytes(), &longest]) {
        let name = |extension: &str| OsStr::from_bytes(&[stem, extension.as_bytes()].concat()).to_owned();
        std::fs::write(folder.path().join(name(".ll")), KERNEL).unwrap();
        let mut command = Command::new(WAVELIFT);
        command.args(["compile", "--mcpu=gfx1100", "--stats=json", "--"]).arg(name(".ll"));
        let output = command.current_dir(folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(std::fs::read(folder.path().join(name(".hsaco"))).unwrap() == folder.read("k.hsaco"));
    }
}

/// Each subcommand, and each kind of thing that it prints.
const PRINTING: [&str; 10] = [
    "compile k.ll --mcpu=gfx1100 -o -",
    "compile k.ll --mcpu=gfx1100 --stats",
    "explain k.ll --mcpu=gfx1100 -o -",
    "run k.hsaco --grid 1 u32[1]",
    "run k.hsaco --launch k.json --trace",
    "disasm k.hsaco",
    "dfa --mcpu=cypress",
    "targets",
    "completions bash",
    "--help",
];

fn fails_to_print(stdout: impl Fn() -> Stdio) {
    let folder = folder();
    for arguments in PRINTING {
        let mut command = Command::new(WAVELIFT);
        let output = command.args(arguments.split(' ')).current_dir(folder.path()).stdout(stdout()).output();
        let (status, report) = output.map(|output| (output.status, output.stderr)).unwrap();
        let report = String::from_utf8(report).unwrap();
        assert!(report.starts_with("error: cannot write standard output: "), "{arguments}: {report}");
        assert_eq!((status.code(), report.lines().count()), (Some(1), 1), "{arguments}: {report}");
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_an_error() {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;

    // A pipe's other end could live on for a moment in the child of another test.
    fails_to_print(|| {
        let (ours, _) = UnixStream::pair().unwrap();
        ours.shutdown(std::net::Shutdown::Write).unwrap();
        OwnedFd::from(ours).into()
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_an_error() {
    fails_to_print(|| std::fs::File::create("/dev/full").unwrap().into());
}

/// A cap on the size of files makes a write fail halfway, as a disk that fills up does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
    let folder = folder();
    folder.write("old", "from an earlier run");
    let names = folder.list(".");
    for arguments in [
        "compile k.ll --mcpu=gfx1100 -o old",
        "compile good.ll --mcpu=gfx1100",
        "explain k.ll --mcpu=gfx1100 -o old",
        "run k.hsaco --grid 1 u32[1000]=old",
    ] {
        let mut command = Command::new("sh");
        command
            .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", WAVELIFT])
            .args(arguments.split(' '));
        let output = command.current_dir(folder.path()).output().unwrap();
        assert!(output.stderr.starts_with(b"error: cannot write "), "{arguments}: {output:?}");
        assert_eq!(output.status.code(), Some(1));
        assert_eq!((&folder.list("."), &folder.read("old")[..]), (&names, &b"from an earlier run"[..]));
    }
}

#[cfg(unix)]
#[test]
fn an_endless_input_is_refused() {
    let folder = folder();
    for arguments in ["compile /dev/zero -o out", "disasm /dev/zero", "run k.hsaco --launch /dev/zero"] {
        assert!(folder.fail(arguments).contains("longer than the limit of 64 MiB"), "{arguments}");
    }
}
