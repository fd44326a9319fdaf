//! The functions that the driver gives: compiled as calls, and served by the interpreter.

use wavelift::sim::{Options, Program};
use wavelift_sim::Launch;

use super::{compile, module, one_group, results, zeros};

const DECLARATIONS: &str = r#"declare i32 @vprintf(ptr, ptr)
    declare void @__assertfail(ptr, ptr, i32, ptr, i64)
    declare ptr @malloc(i64)
    declare void @free(ptr)
    @format = private constant [16 x i8] c"%d: %5.2f %s%%\0A\00"
    @word = private addrspace(4) constant [3 x i8] c"ok\00"
    @file = private constant [5 x i8] c"a.cu\00""#;

/// The launch after two threads have run `body`, and the report of any fault.
fn outcome(body: &str) -> (Launch, String) {
    let ptx = compile(&module(body, DECLARATIONS), "sm_70");
    let mut launch = one_group("k", 2, vec![zeros(2)]);
    let run = Program::load(ptx.as_bytes()).unwrap().run(&mut launch, &mut Options::default());
    (launch, run.err().map(|fault| fault.to_string()).unwrap_or_default())
}

#[test]
fn printing() {
    let (launch, fault) = outcome(
        "%list = alloca {i32, double, ptr}
         %all = insertvalue {i32, double, ptr} {i32 0, double 1.5, ptr addrspacecast (ptr addrspace(4) @word to ptr)}, i32 %id, 0
         store {i32, double, ptr} %all, ptr %list
         %count = call i32 @vprintf(ptr @format, ptr %list)
         store i32 %count, ptr %out",
    );
    assert_eq!((launch.printed.stdout.as_str(), fault.as_str()), ("0:  1.50 ok%\n1:  1.50 ok%\n", ""));
    assert_eq!(super::words(&launch)[0], 3);
    assert!(outcome("%count = call i32 @vprintf(ptr @format, ptr null)").1.contains("[out-of-bounds]"));
}

#[test]
fn a_failed_assertion_says_where() {
    let (launch, fault) = outcome(
        "%word = addrspacecast ptr addrspace(4) @word to ptr
         call void @__assertfail(ptr %word, ptr @file, i32 12, ptr %word, i64 1)",
    );
    assert_eq!(
        launch.printed.stderr,
        "a.cu:12: ok: block: [0,0,0], thread: [0,0,0] Assertion `ok` failed.\n"
    );
    assert!(fault.contains("[trap]"), "{fault}");
}

#[test]
fn the_heap() {
    let allocate = "%p = call ptr @malloc(i64 8)\nstore volatile i32 %id, ptr %p\n";
    let sum = "call void @llvm.nvvm.barrier0()
        %own = load volatile i32, ptr %p
        call void @free(ptr %p)
        %huge = call ptr @malloc(i64 -1)
        %is_null = icmp eq ptr %huge, null
        %r = select i1 %is_null, i32 %own, i32 -1";
    assert_eq!(results(&format!("{allocate}{sum}"), DECLARATIONS, "sm_70", 3), [0, 1, 2]);
    for (rest, expected) in [
        ("call void @free(ptr %p)\nstore volatile i32 1, ptr %p", "memory that has been freed"),
        ("call void @free(ptr %p)\ncall void @free(ptr %p)", "[undefined-behavior]"),
        ("%q = getelementptr i64, ptr %p, i32 1\nstore volatile i32 1, ptr %q", "[out-of-bounds]"),
    ] {
        let (_, fault) = outcome(&format!("{allocate}{rest}"));
        assert!(fault.contains(expected), "{fault}");
    }
}
