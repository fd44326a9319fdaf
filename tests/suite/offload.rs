//! What a HIP build uses: offload bundles, and the command as a device linker.

use std::process::Command;

use crate::command_line::Folder;

const ASK: &str = "declare i32 @answer()
define amdgpu_kernel void @ask(ptr addrspace(1) %out) {
  %answer = call i32 @answer()
  store i32 %answer, ptr addrspace(1) %out
  ret void
}
";
const ANSWER: &str = "@for_the_host = protected addrspace(1) global i32 7
define i32 @answer() { ret i32 42 }
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("ask.ll", ASK);
    folder.write("answer.ll", ANSWER);
    folder
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn a_bundle_holds_the_object_for_each_processor() {
    let folder = folder();
    let [stats, _] =
        folder.succeed("compile ask.ll --link answer.ll --mcpu=gfx1100 --mcpu=gfx90a:xnack- --stats");
    assert_eq!(stats.lines().count(), 3);
    let bundle = folder.read("ask.hipfb");
    for cpu in ["gfx1100", "gfx90a:xnack-"] {
        folder.succeed(&format!("compile ask.ll --link answer.ll --mcpu={cpu}"));
        let object = folder.read("ask.hsaco");
        assert!((0..bundle.len()).step_by(4096).any(|page| bundle[page..].starts_with(&object)));
        assert!(contains(&bundle, format!("hipv4-amdgcn-amd-amdhsa--{cpu}").as_bytes()));
        assert_eq!(
            folder.succeed(&format!("disasm ask.hipfb --mcpu={cpu}")),
            folder.succeed("disasm ask.hsaco")
        );
    }
    assert_eq!(folder.succeed("run ask.hipfb --mcpu=gfx90a --grid 1 i32[1]")[0], "argument 0: i32[1] 42\n");
    for choice in ["", " --mcpu=gfx942", " --mcpu=gfx90a:xnack+"] {
        assert!(folder.fail(&format!("disasm ask.hipfb{choice}")).contains("gfx1100, gfx90a:xnack-"));
    }
}

#[test]
fn what_no_bundle_can_hold_is_refused() {
    let folder = folder();
    for (flags, words) in [
        ("--mcpu=gfx1100,sm_90", "none for sm_90"),
        ("--mcpu=gfx1100,gfx942,gfx1100", "gfx1100 is named twice"),
        ("--mcpu=gfx1100,gfx942 --filetype=asm", "only code objects"),
    ] {
        assert!(folder.fail(&format!("compile good.ll {flags}")).contains(words));
    }
    assert!(folder.fail("explain good.ll --mcpu=gfx1100,gfx942").contains("several"));
}

#[test]
fn a_damaged_bundle_is_refused() {
    let folder = folder();
    folder.succeed("compile good.ll --mcpu=gfx1100,gfx942");
    let bundle = folder.read("good.hipfb");
    let mut damaged: Vec<_> =
        [24, 30, 60, 4100, bundle.len() - 1].map(|length| bundle[..length].to_vec()).into();
    // The count, and then the first entry's offset, size and length of id.
    for field in [24, 32, 40, 48] {
        let mut copy = bundle.clone();
        copy[field..field + 8].fill(0xff);
        damaged.push(copy);
    }
    for bytes in damaged {
        folder.write("bad.hipfb", bytes);
        assert!(folder.fail("disasm bad.hipfb --mcpu=gfx942").contains("damaged"));
    }
    folder.write("bad.hipfb", "CCOB");
    assert!(folder.fail("disasm bad.hipfb").contains("compressed"));
}

#[test]
fn modules_and_archives_link_into_one_object() {
    let folder = folder();
    let header = format!("{:<48}{:<10}`\n", "answer.ll/", ANSWER.len());
    folder.write("answers.a", format!("!<arch>\n{header}{ANSWER}"));
    folder.succeed("link ask.ll good.ll answers.a --mcpu=gfx942 -o all.hsaco");
    assert_eq!(folder.succeed("run all.hsaco --kernel ask --grid 1 i32[1]")[0], "argument 0: i32[1] 42\n");
    assert!(contains(&folder.read("all.hsaco"), b"good.kd"));
    assert!(contains(&folder.read("all.hsaco"), b"for_the_host"));
    assert!(folder.fail("link good.ll bad.ll --mcpu=gfx942 -o out").contains("bad.ll:2:19"));
    assert!(folder.fail("link good.ll all.hsaco -o out").contains("-foffload-lto"));
    assert!(folder.fail("link ask.ll answer.ll --mcpu=gfx942 -o answer.ll").contains("overwrite"));
}

#[cfg(unix)]
#[test]
fn under_the_name_lld_it_takes_what_clang_passes() {
    let folder = folder();
    // A second run finds its own link there.
    for _ in 0..2 {
        let [flag, _] = folder.succeed("hip-config tools");
        assert!(flag.starts_with("--config=/") && flag.ends_with("/tools/wavelift.cfg\n"));
    }
    let words = "-flavor gnu -m elf64_amdgpu --no-undefined -shared -plugin-opt=-amdgpu-internalize-symbols \
        --lto-partitions=8 -plugin-opt=mcpu=gfx1100 -plugin-opt=O2 --lto-CGO2 -plugin-opt=-mattr=+wavefrontsize64 \
        --whole-archive -o theirs ask.ll answer.ll --no-whole-archive";
    let mut lld = Command::new(folder.path().join("tools/lld"));
    assert!(lld.args(words.split(' ')).current_dir(folder.path()).status().unwrap().success());
    folder.succeed("link ask.ll answer.ll --mcpu=gfx1100 --mattr=+wavefrontsize64 -o ours");
    assert_eq!(folder.read("theirs"), folder.read("ours"));
    assert!(!lld.arg("--wrap=answer").output().unwrap().status.success());

    folder.write("other/lld", "a real linker");
    folder.fail("hip-config other");
    assert_eq!(folder.read("other/lld"), b"a real linker");
}
