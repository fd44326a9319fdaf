//! Tests of the reader of bitcode. Each input is there as text, and as the bitcode that LLVM made of that.

use wavelift_ir::{Error, Lines, Module, Source, link, read};

macro_rules! input {
    ($name:literal) => {
        (include_bytes!(concat!("inputs/", $name, ".ll")), include_bytes!(concat!("inputs/", $name, ".bc")))
    };
}

type Input = (&'static [u8], &'static [u8]);

const CONSTRUCTS: Input = input!("constructs");
const TYPED: Input = input!("typed");
const NEWEST: Input = input!("newest");
const LIBRARY: Input = input!("library");

fn reprint(file: &[u8]) -> String {
    read(file).unwrap().to_string()
}

/// The message, behind the place that it names.
fn described(file: &[u8], error: &Error) -> String {
    format!("{}: {error}", Source { name: "", text: file }.describe(error.loc.offset().unwrap()))
}

#[test]
fn bitcode_gives_the_module_of_its_text() {
    for (text, bitcode) in [CONSTRUCTS, TYPED, NEWEST] {
        assert_eq!(reprint(bitcode), reprint(text));
    }
}

#[test]
fn what_the_newest_versions_have_added() {
    insta::assert_snapshot!(reprint(NEWEST.1));
}

#[test]
fn the_flag_for_flushing_is_read_and_printed() {
    let module = read(TYPED.1).unwrap();
    assert_eq!(module.reflect_ftz, 1);
    assert_eq!(read(module.to_string()).unwrap().reflect_ftz, 1);
}

#[test]
fn a_wrapper_and_padding_change_nothing() {
    let (_, bitcode) = TYPED;
    let header = [0x0b17_c0de, 0, 20, bitcode.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(reprint(&[header.as_flattened(), bitcode, &[0xff; 12]].concat()), reprint(bitcode));
    assert_eq!(reprint(&[bitcode, &[0; 16]].concat()), reprint(bitcode));
    let cut = [header.as_flattened(), &bitcode[..100]].concat();
    assert_eq!(read(cut).unwrap_err().message, "the bitcode is damaged: its wrapper does not hold bitcode");
}

#[test]
fn bitcode_gives_the_lines_of_its_text() {
    let lines_of = |text| {
        let sources = [Source { name: "input", text }];
        let module = link(&sources).unwrap();
        let kernel = module.functions.values().find(|func| func.attributes.kernel).unwrap();
        let insts = kernel.blocks.values().flat_map(|block| &block.insts);
        let mut lines = Lines::new(&sources, &[]);
        let locs = [kernel.loc].into_iter().chain(insts.map(|&inst| kernel[inst].loc));
        let found: Vec<_> = locs.map(|loc| lines.find(loc).map(|at| (at.file, at.line, at.column))).collect();
        (found, lines.files().map(str::to_owned).collect::<Vec<_>>())
    };
    let (found, files) = lines_of(CONSTRUCTS.1);
    assert_eq!(files, ["work/kernel.cl", "/include/header.h"]);
    let mut distinct: Vec<_> = found.iter().flatten().copied().collect();
    distinct.dedup();
    assert_eq!(distinct, [(0, 10, 0), (0, 11, 5), (0, 13, 9), (1, 70, 2), (0, 13, 9)]);
    assert_eq!((found, files), lines_of(CONSTRUCTS.0));
}

#[test]
fn an_error_names_its_function_its_instruction_and_its_line() {
    let (_, bitcode) = LIBRARY;
    assert_eq!(
        described(bitcode, &read(bitcode).unwrap_err()),
        "in `@quadruple`, instruction 2 (`load`), at library.c:22:7: the type `fp128` is not supported"
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let (_, bitcode) = TYPED;
    for length in (4..bitcode.len() - 4).step_by(4) {
        let message = read(&bitcode[..length]).unwrap_err().message;
        assert!(message.starts_with("the bitcode is damaged: "), "{length}: {message}");
    }
}

/// Flips one bit in each byte, a different one from byte to byte.
#[test]
fn damaged_bitcode_never_panics() {
    let mut outcomes = [0; 2];
    for (_, bitcode) in [CONSTRUCTS, TYPED, NEWEST] {
        for at in 4..bitcode.len() {
            let mut damaged = bitcode.to_vec();
            damaged[at] ^= 1 << (at * 5 % 8);
            let outcome = read(&damaged);
            let report = outcome.as_ref().map_or_else(|error| described(&damaged, error), Module::to_string);
            assert!(!report.contains("internal error"), "{report}");
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "refused and accepted: {outcomes:?}");
}
