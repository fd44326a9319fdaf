//! Line tables say where code came from, and change none of it.

use std::path::Path;

use wavelift::sim::{Error, Launch, Program, SourceLine};
use wavelift::{Compiler, FileType, Options, Target};

use crate::everywhere::buffer;

/// The store is out of bounds for a buffer of one word. It was inlined from a header.
const KERNEL: &str = r#"define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !3 {
  %x = load i32, ptr addrspace(1) %in, !dbg !5
  %far = getelementptr i32, ptr addrspace(1) %out, i32 1
  %y = mul i32 %x, %x, !dbg !5
  store i32 %y, ptr addrspace(1) %far, align 4, !dbg !6 ; !dbg !5
  ret void, !dbg !5
}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.c", directory: "/home/a")
!2 = !DIFile(filename: "/home/a/in\22c\0A\C3\A9.h", directory: "/elsewhere")
!3 = distinct !DISubprogram(name: "k, line: 9", scope: !1, file: !1, line: 10, spFlags: DISPFlagA | DISPFlagB)
!4 = distinct !DILexicalBlock(scope: !3, file: !2, line: 70)
!5 = !DILocation(line: 11, column: 3, scope: !3)
!6 = !DILocation(line: 77, column: 5, scope: !4, inlinedAt: !5)
"#;
const UNIT: &str = "!llvm.dbg.cu = !{!0}\n";

fn compile(text: &str, cpu: &str, change: impl FnOnce(&mut Options)) -> Vec<u8> {
    let mut options = Options::new(Target::parse(cpu, "").unwrap());
    options.debug_info = true;
    change(&mut options);
    Compiler::new(options).compile("/home/a/k.ll", text).unwrap().bytes
}

fn line_of_fault(object: &[u8]) -> Option<SourceLine> {
    let mut launch = Launch::new("k", &[1], &[1], vec![buffer([0]), buffer([0])]).unwrap();
    match Program::load(object).unwrap().run(&mut launch, &mut Default::default()) {
        Err(Error::Fault(fault)) => fault.site().source.clone(),
        other => panic!("expected a fault, not {other:?}"),
    }
}

#[test]
fn a_fault_has_the_line_of_the_metadata_or_else_of_the_ir() {
    for cpu in ["gfx900", "gfx950", "gfx1100", "gfx1201"] {
        let place = |text: &str| line_of_fault(&compile(text, cpu, |_| ())).unwrap().to_string();
        assert_eq!(place(&format!("{KERNEL}{UNIT}")), "/home/a/in\"c?é.h:77:5");
        assert_eq!(place(KERNEL), "/home/a/k.ll:5");
        assert_eq!(place(&KERNEL.replace('\n', "\r\n")), "/home/a/k.ll:5");
        assert_eq!(line_of_fault(&compile(KERNEL, cpu, |options| options.debug_info = false)), None);
    }
}

#[test]
fn paths_are_remapped() {
    let pairs =
        [("/home", "/no"), ("/home/a", "/src"), ("/other", "/no")].map(|(from, to)| (from.into(), to.into()));
    let object = compile(KERNEL, "gfx1100", |options| options.path_prefixes = pairs.into());
    assert_eq!(line_of_fault(&object).unwrap().path, Path::new("/src/k.ll"));
    assert!(!object.windows(5).any(|bytes| bytes == b"/home"));
}

#[test]
fn the_code_is_the_same() {
    let text = format!("{KERNEL}{UNIT}");
    let [with, without] =
        [true, false].map(|wanted| compile(&text, "gfx1100", |options| options.debug_info = wanted));
    // Behind the file's header, all is the same up to the symbol table, whose place the debug sections take.
    let header = 64;
    let code_end = without.windows(4).rposition(|word| word == 0xbf9f_0000u32.to_le_bytes()).unwrap();
    assert_eq!(with[header..code_end], without[header..code_end]);

    for cpu in ["gfx1100", "sm_90", "cypress"] {
        let [with, without] = [true, false].map(|wanted| {
            let bytes = compile(&text, cpu, |options| {
                (options.file_type, options.debug_info) = (FileType::Assembly, wanted)
            });
            String::from_utf8(bytes).unwrap()
        });
        let is_code = |line: &&str| !line.starts_with("\t.loc ") && !line.starts_with("\t.file ");
        assert!(with.lines().filter(is_code).eq(without.lines()), "{with}");
        let has_lines =
            with.contains("\t.loc 2 77 5\n") && with.contains(r#".file 2 "/home/a/in\042c?\303\251.h""#);
        assert_eq!(has_lines, cpu != "cypress", "{with}");
    }
}
