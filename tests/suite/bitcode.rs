//! Bitcode goes wherever text does, and the two link together.

use wavelift::sim::{Launch, Program};
use wavelift::{Compiler, ErrorKind, Options};

use crate::everywhere::{buffer, target};
use crate::harness::{self, slips};
use crate::random::Dice;

const LIBRARY: &[u8] = include_bytes!("../../crates/ir/tests/bitcode/inputs/library.bc");
const TYPED: &[u8] = include_bytes!("../../crates/ir/tests/bitcode/inputs/typed.bc");
const NEWEST: &[u8] = include_bytes!("../../crates/ir/tests/bitcode/inputs/newest.bc");
const NEWEST_TEXT: &str = include_str!("../../crates/ir/tests/bitcode/inputs/newest.ll");

/// It calls [`LIBRARY`], which calls back, reads its variable, and loses a weak definition to it.
const MAIN: &str = "
@offset = addrspace(4) constant i32 1000
declare i32 @look_up(i32)
define i32 @doubled(i32 %x) { %y = shl i32 %x, 1  ret i32 %y }
define i32 @factor() { ret i32 5 }
define amdgpu_kernel void @main(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @look_up(i32 %id)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}";

fn with_library() -> Compiler {
    let mut compiler = Compiler::new(Options::new(target("gfx1100")));
    compiler.link("library.bc", LIBRARY);
    compiler
}

#[test]
fn text_and_bitcode_link_in_either_role() {
    let mut with_main = Compiler::new(Options::new(target("gfx1100")));
    with_main.link("main.ll", MAIN);
    for output in [with_library().compile("main.ll", MAIN), with_main.compile("library.bc", LIBRARY)] {
        let mut launch = Launch::new("main", &[4], &[4], vec![buffer([0; 4])]).unwrap();
        Program::load(&output.unwrap().bytes).unwrap().run(&mut launch, &mut Default::default()).unwrap();
        assert_eq!(launch.buffer(0).unwrap(), [1000, 1010, 1040, 1090].map(u32::to_le_bytes).as_flattened());
    }
}

#[test]
fn bitcode_gives_the_bytes_of_its_text() {
    let compiled = |input: &[u8]| wavelift::compile(input, &Options::default()).unwrap().bytes;
    assert_eq!(compiled(NEWEST), compiled(NEWEST_TEXT.as_bytes()));
}

#[test]
fn an_error_in_a_library_names_the_function_and_the_source_line() {
    let main = "declare void @quadruple(ptr)
        define amdgpu_kernel void @k(ptr %p) { call void @quadruple(ptr %p)  ret void }";
    let error = with_library().compile("main.ll", main).unwrap_err();
    assert_eq!(
        (error.kind(), error.library(), error.position()),
        (ErrorKind::Input, Some("library.bc"), None)
    );
    assert_eq!(
        error.message(),
        "in `@quadruple`, instruction 2 (`load`), at library.c:22:7: the type `fp128` is not supported"
    );
}

#[test]
fn a_page_can_be_made_of_bitcode() {
    let page = Compiler::new(Options::default()).explain("newest.bc", NEWEST).unwrap();
    assert!(page.contains("s_endpgm") && page.contains(r#""source":[]"#));
}

#[test]
fn bitcode_with_slips() {
    for (seed, bitcode) in (0..300).zip([TYPED, NEWEST].into_iter().cycle()) {
        let mut damaged = bitcode.to_vec();
        slips::in_bits(&mut damaged, &mut Dice::from(seed));
        assert_eq!(harness::ir::check(&damaged), Ok(()), "with the seed {seed}");
    }
}
