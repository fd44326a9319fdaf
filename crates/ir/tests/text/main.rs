//! Tests of the reader, the printer and the verifier.

mod lines;
mod refusals;

use wavelift_ir::{Block, Inst, Op, Type, Value, read, verify_function};

const CLANG: &str = include_str!("inputs/clang.ll");
const LOOSE: &str = include_str!("inputs/loose.ll");

fn reprint(text: impl AsRef<[u8]>) -> String {
    read(text).unwrap().to_string()
}

#[test]
fn text_from_a_compiler() {
    insta::assert_snapshot!(reprint(CLANG));
}

#[test]
fn text_from_a_jit() {
    insta::assert_snapshot!(reprint(LOOSE));
}

#[test]
fn printing_is_a_fixed_point() {
    let internal = "define i64 @f(i32 %a) {
        %b = call i32 @wavelift.pack16(i32 %a, i32 1)
        %c = call i32 @wavelift.umulhi(i32 %a, i32 %b)
        %d = call <2 x i32> @wavelift.vector(i32 %b, i32 %c)
        %e = call i64 @wavelift.pack32(i32 %b, i32 %c)
        %f = call i64 @wavelift.perlane(i64 %e)
        ret i64 %f
    }";
    for printed in [CLANG, LOOSE, internal].map(reprint) {
        assert_eq!(reprint(&printed), printed);
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    for text in [CLANG, LOOSE] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let latin_comment = [b"; caf\xe9\n\n\t\n", text.trim_end().as_bytes()].concat();
        assert_eq!(reprint(windows), reprint(text));
        assert_eq!(reprint(latin_comment), reprint(text));
    }
}

#[test]
fn a_global_becomes_bytes_and_relocations() {
    let module = read(CLANG).unwrap();
    let global = |name: &str| module.globals.iter().find(|(_, global)| global.name == name).unwrap();
    let (table_id, table) = global("table");
    let (_, pointers) = global("two pointers");
    assert_eq!((table.size, table.align), (76, 8));
    assert_eq!(table.data.as_deref(), Some(&[0xfe, 0xff, 0, 0, 0, 0x3c, 0, 0x3c, b'"', b';'][..]));
    assert_eq!(global("bits").1.data.as_deref(), Some(&[0xd1, 0x09][..]));
    let [relocation] = &pointers.relocations[..] else { panic!("{:?}", pointers.relocations) };
    assert_eq!((relocation.offset, relocation.target, relocation.addend), (8, table_id, 4));
    assert!(!pointers.constant, "the host may write it");
}

/// Cuts the text short, drops a piece of it, or moves one, at every few bytes.
#[test]
fn damaged_text_never_panics() {
    let mut accepted = 0;
    for text in [CLANG, LOOSE].map(str::as_bytes) {
        for at in (0..text.len() - 40).step_by(2) {
            let head = &text[..at];
            let tail = &text[at..];
            let elsewhere = &text[at * 31 % (text.len() - 9)..][..9];
            for damaged in [[head, &[], &[]], [head, &[], &tail[1 + at % 13..]], [head, elsewhere, tail]] {
                let damaged = damaged.concat();
                match read(&damaged) {
                    Ok(module) => accepted += usize::from(!module.to_string().is_empty()),
                    Err(error) => {
                        assert!(error.loc.offset().is_some_and(|at| at <= damaged.len()), "{error}")
                    }
                }
            }
        }
    }
    assert!(accepted > 0, "damage to comments and attributes is harmless");
}

#[test]
fn the_verifier_finds_what_a_pass_may_break() {
    let module =
        read("define void @f(i1 %c) { br i1 %c, label %a, label %b\n a: br label %b\n b: ret void }")
            .unwrap();
    let complaint = |damage: fn(&mut wavelift_ir::Function)| {
        let mut func = module.functions.values().next().unwrap().clone();
        damage(&mut func);
        verify_function(&module, &func).unwrap_err().message
    };
    assert!(complaint(|func| func.blocks[Block::from_u32(2)].preds.truncate(1)).contains("disagree"));
    assert!(complaint(|func| func.blocks[Block::from_u32(1)].insts.clear()).contains("terminator"));
    let use_dead_value = |func: &mut wavelift_ir::Function| {
        let dead = func.create(Inst::new(Op::Freeze, Type::I1), &[Value::from_u32(0)]);
        func.set_args(func.terminator(Block::ENTRY), &[dead]);
    };
    assert!(complaint(use_dead_value).contains("does not dominate"));
}

#[test]
fn an_instruction_may_follow_a_call_on_its_line() {
    let lines = "declare void @f()
        define void @g(ptr %p) {
          call void @f() nounwind
          fence seq_cst
          call void @f()
          call void @f()
          store i8 1, ptr %p
          call void @f()
          ret void
        }";
    assert_eq!(reprint(lines.replace("\n          ", " ")), reprint(lines));
}

#[test]
fn statements_may_share_a_line() {
    let lines = r#"source_filename = "k"
        %pair = type { i32, i32 }
        @target = global i32 1
        @second = global ptr @target, align 16
        @third = global %pair zeroinitializer, align 32
        declare void @f() #0
        define void @g() { ret void }
        !0 = !{}
        declare void @h()
        attributes #0 = { nounwind }
        define void @i() { ret void }"#;
    assert_eq!(reprint(lines.replace("\n", " ")), reprint(lines));
}
