//! Code objects that the runtime would refuse, or that contradict themselves.

use wavelift_sim::amdgcn::{CodeObject, Options};
use wavelift_sim::{Arg, Launch};

use crate::assemble::{launch, object, run_object};

const BODY: &str = "global_store_b32 v1, v0, s[2:3]";

/// The error after `change` has been applied to the descriptor.
fn refusal(cpu: &str, change: impl Fn(&mut [u8])) -> String {
    let mut file = object(cpu, BODY);
    let sizes = [1024u32, 16, 8, 0].map(u32::to_le_bytes);
    let at = file.windows(16).position(|window| window == sizes.as_flattened()).unwrap();
    change(&mut file[at..at + 64]);
    CodeObject::parse(&file).unwrap_err().to_string()
}

#[test]
fn a_descriptor_must_make_sense_and_agree_with_the_metadata() {
    type Change = fn(&mut [u8]);
    let cases: [(&str, Change, &str); 8] = [
        ("gfx1100", |bytes| bytes[1] = 8, "disagree on the LDS size: 2048 and 1024"),
        ("gfx1100", |bytes| bytes[4] = 32, "disagree on the scratch size"),
        ("gfx1100", |bytes| bytes[8] = 16, "disagree on the argument size"),
        ("gfx1100", |bytes| bytes[57] ^= 4, "disagree on the wave size"),
        ("gfx1100", |bytes| bytes[52] = 5, "needs 16 initial SGPRs"),
        ("gfx950", |bytes| bytes[52] &= !1, "does not enable scratch"),
        ("gfx950", |bytes| bytes[56] |= 2, "requests 4 user SGPRs and counts 2"),
        ("gfx950", |bytes| bytes[16] ^= 4, "entry point"),
    ];
    for (cpu, change, expected) in cases {
        let message = refusal(cpu, change);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_small_file_cannot_put_contents_far_away() {
    let mut file = object("gfx1100", BODY);
    let table = usize::from(file[32]);
    let count = usize::from(file[56]);
    let last_loaded =
        (0..count).map(|index| table + 56 * index).rfind(|&at| file[at..at + 4] == [1, 0, 0, 0]);
    file[last_loaded.unwrap() + 16..][..8].copy_from_slice(&(900_u64 << 20).to_le_bytes());
    let message = CodeObject::parse(&file).unwrap_err().to_string();
    assert!(message.ends_with("it has contents past its first 128 MiB"), "{message}");
}

#[test]
fn a_damaged_file_gets_an_answer_and_never_a_panic() {
    for cpu in ["gfx950", "gfx1100"] {
        let file = object(cpu, BODY);
        assert!((0..file.len()).all(|length| CodeObject::parse(&file[..length]).is_err()));
        for (at, flip) in
            (0..file.len()).filter(|&at| file[at] != 0).flat_map(|at| [(at, 0x01), (at, 0x80), (at, 0xff)])
        {
            let mut damaged = file.clone();
            damaged[at] ^= flip;
            _ = run_object(&damaged, 32);
            _ = CodeObject::parse(&damaged).map(|object| object.disassembly().to_string());
        }
    }
}

#[test]
fn a_launch_must_fit_its_kernel() {
    let object = CodeObject::parse(&object("gfx1100", BODY)).unwrap();
    let buffer = || Arg::Buffer(vec![0; 4]);
    let cases = [
        ("other", 1, vec![buffer()], "no kernel called `other`; the code object has: test"),
        ("test", 1, vec![], "takes 1 arguments, but got 0"),
        ("test", 1, vec![Arg::Bytes(vec![0; 4])], "a value of 4 bytes, but the kernel takes 8"),
        ("test", 512, vec![buffer()], "at most 256 work-items, not 512"),
    ];
    for (kernel, items, args, expected) in cases {
        let mut launch = Launch::new(kernel, &[items], &[items], args).unwrap();
        let message = object.run(&mut launch, &mut Options::default()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_partial_wave_starts_with_only_its_live_lanes() {
    assert_eq!(run_object(&object("gfx1100", BODY), 35).unwrap()[33..37], [33, 34, 135, 136]);
}

#[test]
fn trace_counts_and_disassembly_show_what_ran() {
    let object =
        CodeObject::parse(&object("gfx1100", &format!("v_lshl_or_b32 v2, v9, 16, v0; {BODY}"))).unwrap();
    let mut lines = Vec::new();
    let mut record = |line: &str| lines.push(line.to_owned());
    let mut options = Options::default();
    options.trace = Some(&mut record);
    let counts = object.run(&mut launch(2), &mut options).unwrap();
    assert_eq!(
        counts.to_string(),
        "7 instructions in 1 wave: 2 vector, 1 scalar memory, 1 vector memory, 1 branch, 2 control"
    );
    assert!(lines[4].ends_with("; v2=[????0000 ????0001]"), "{}", lines[4]);
    assert!(object.disassembly().to_string().contains("  v_lshl_or_b32 v2, v9, 16, v0 "));
}
