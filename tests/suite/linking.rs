//! Several texts make one module, as in a linker.

use wavelift::sim::{Launch, Program};
use wavelift::{Compiler, Error, ErrorKind, FileType, Options, Output, Target};

use crate::everywhere::buffer;

/// Its attribute group, type and local symbols have namesakes in [`TABLES`].
const MAIN: &str = r#"
%pair = type { i32, i32 }
@scale = external addrspace(4) constant i32
declare i32 @look_up(i32)
define internal i32 @helper(i32 %x) { %y = add i32 %x, 1000  ret i32 %y }
define linkonce_odr i32 @bias() { ret i32 1 }
define amdgpu_kernel void @main(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %found = call i32 @look_up(i32 %id)
  %scale = load i32, ptr addrspace(4) @scale
  %scaled = mul i32 %found, %scale
  %result = call i32 @helper(i32 %scaled)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
"#;

const TABLES: &str = r#"
%pair = type { i64, i32 }
@table = internal addrspace(4) constant [2 x %pair] [%pair { i64 0, i32 5 }, %pair { i64 0, i32 7 }]
@unused = addrspace(1) global [1000000 x i32] zeroinitializer
declare i32 @bias()
define internal i32 @helper(i32 %x) { %b = call i32 @bias()  %y = add i32 %x, %b  ret i32 %y }
define i32 @look_up(i32 %i) #0 {
  %place = getelementptr %pair, ptr addrspace(4) @table, i32 %i, i32 1
  %entry = load i32, ptr addrspace(4) %place
  %result = call i32 @helper(i32 %entry)
  ret i32 %result
}
define void @never_called() { call void asm "s_nop 0", ""()  ret void }
attributes #0 = { "amdgpu-flat-work-group-size"="1,1" }
"#;

const SETTINGS: &str = "@scale = addrspace(4) constant i32 2\ndefine i32 @bias() { ret i32 30 }\n";

fn link(cpu: &str, file_type: FileType, libraries: &[&str]) -> Result<Output, Error> {
    let mut options = Options::new(Target::parse(cpu, "").unwrap());
    options.file_type = file_type;
    let mut compiler = Compiler::new(options);
    libraries.iter().zip(1..).for_each(|(text, number)| compiler.link(&format!("library{number}.ll"), *text));
    compiler.compile("main.ll", MAIN)
}

#[test]
fn each_name_means_its_strongest_definition_in_any_order() {
    let forms = [("gfx1100", FileType::Object), ("cypress", FileType::Object), ("sm_90", FileType::Object)];
    for (cpu, file_type) in forms.into_iter().chain([("gfx1100", FileType::Ir)]) {
        for libraries in [[TABLES, SETTINGS], [SETTINGS, TABLES]] {
            let output = link(cpu, file_type, &libraries).unwrap();
            let mut launch = Launch::new("main", &[2], &[2], vec![buffer([0, 0])]).unwrap();
            Program::load(&output.bytes).unwrap().run(&mut launch, &mut Default::default()).unwrap();
            assert_eq!(launch.args, [buffer([1070, 1074])], "{cpu}");
        }
    }
}

#[test]
fn weak_definitions_rank_as_in_llvm() {
    let main = r#"@shared = common addrspace(1) global i32 0
        define linkonce i32 @"\C3\A9"() { ret i32 111 }
        define amdgpu_kernel void @main() {
          %n = call i32 @"\C3\A9"()
          store i32 %n, ptr addrspace(1) @shared
          ret void
        }"#;
    let mut compiler = Compiler::new(Options::new(Target::parse("gfx1100", "").unwrap()));
    compiler.options_mut().file_type = FileType::Ir;
    compiler.link("a.ll", "@shared = common addrspace(1) global [77 x i8] zeroinitializer");
    compiler.link("b.ll", "define weak i32 @\"\u{e9}\"() { ret i32 222 }");
    let text = String::from_utf8(compiler.compile("main.ll", main).unwrap().bytes).unwrap();
    assert!(text.contains("store i32 222") && text.contains("[77 x i8]"), "{text}");
}

#[test]
fn what_is_not_reached_is_left_out() {
    let text = String::from_utf8(link("gfx1100", FileType::Ir, &[TABLES, SETTINGS]).unwrap().bytes).unwrap();
    assert!(text.contains("table") && !text.contains("unused") && !text.contains("never_called"), "{text}");
}

#[test]
fn a_fault_names_the_library_and_its_line() {
    let twice = link("gfx1100", FileType::Object, &[TABLES, SETTINGS, "\ndefine i32 @bias() { ret i32 0 }"]);
    let twice = twice.unwrap_err();
    assert_eq!(twice.to_string(), "library3.ll:2:12: `@bias` is defined here and in an earlier module");
    assert_eq!(twice.kind(), ErrorKind::Input);

    let broken =
        link("gfx1100", FileType::Object, &[SETTINGS, &TABLES.replace("%x, %b", "%x, %c")]).unwrap_err();
    assert_eq!((broken.library(), broken.position().unwrap().line), (Some("library2.ll"), 6));
    assert!(broken.render("main.ll").contains("library2.ll:6:"));

    let foreign = link("gfx1100", FileType::Object, &["target triple = \"r600--\""]).unwrap_err();
    assert!(foreign.message().contains("what it is linked to is not"), "{foreign}");
}

#[test]
fn one_compiler_serves_many_threads() {
    let mut compiler = Compiler::new(Options::new(Target::parse("gfx950", "").unwrap()));
    compiler.link("tables.ll", TABLES);
    compiler.link("settings.ll", SETTINGS);
    let compile = || compiler.compile("main.ll", MAIN).unwrap().bytes;
    let outputs = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(compile)).map(|thread| thread.join().unwrap())
    });
    assert!(outputs.iter().all(|bytes| *bytes == compile()));
}

#[test]
fn errors_have_kinds() {
    let kind = |text: &str, cpu: &str| {
        let mut options = Options::default();
        options.target = Target::parse(cpu, "").ok();
        wavelift::compile(text, &options).unwrap_err().kind()
    };
    let doubles = "define amdgpu_kernel void @k(ptr addrspace(1) %p, double %x) {
        %y = fmul double %x, %x  store double %y, ptr addrspace(1) %p  ret void }";
    assert_eq!(kind("define", "gfx1100"), ErrorKind::Input);
    assert_eq!(kind(doubles, ""), ErrorKind::Options);
    assert_eq!(kind(doubles, "cypress"), ErrorKind::Target);
}
