//! What bad input is told, and where.

use wavelift_ir::read;

/// Bodies for a kernel with the parameters `%p`, `%n` and `%c`.
const BODIES: &[&str] = &[
    "%a = add i32 %n 1",
    "%a = frobnicate i32 %n",
    "%a = add i64 %n, 1",
    "%a = add i32 %n, 1.5",
    "%a = fadd i32 %n, %n",
    "%a = zext i32 %n to i16",
    "%a = add i32 %missing, 1",
    "%a = add i32 %b, 1\n%b = add i64 1, 1",
    "%a = add i32 %a, 1",
    "%n = add i32 1, 1",
    "%a = store i32 1, ptr %p",
    "br i1 %c, label %x, label %y\nx: %a = add i32 %n, 1\nbr label %y\ny: %b = mul i32 2, %a",
    "br label %nowhere\nx:",
    "x: br label %x\ny:",
    "br label %x\nx: br label %x\nx:",
    "%a = add i32 %n, 1\nx:",
    "w: br i1 %c, label %x, label %y\nx: br label %y\ny: %a = phi i32 [ 1, %x ]",
    "w: br label %y\ny: %a = phi i32 [ 1, %w ], [ 2, %y ]",
    "w: br i1 %c, label %y, label %y\ny: %a = phi i32 [ 1, %w ], [ 2, %w ]",
    "w: br label %y\ny: fence release\n%a = phi i32 [ 1, %w ]",
    "switch i32 %n, label %x [ i32 1, label %x i32 1, label %x ]\nx:",
    "ret i32 1\nx:",
    "%a = call i32 @llvm.sqrt.f32(i32 %n)",
    "%a = call i32 @llvm.amdgcn.ds.swizzle(i32 %n, i32 %n)",
    "%a = call i32 @llvm.abs.i32(i32 %n, i1 %c)",
    "call void asm sideeffect \"s_nop $0\", \"\"()",
    "call void %n()",
    "call void @nobody()",
    "call void @k(ptr %p, i32 %n, i1 %c)",
    "store ptr @llvm.trap, ptr %p",
    "%a = alloca i32, ptr %p",
    "%a = alloca [1000000000 x i32]",
    "%a = load i32, ptr %p, align 3",
    "%a = load atomic i32, ptr %p release, align 4",
    "%a = load i5000, ptr %p",
    "%a = load fp128, ptr %p",
    "%a = load <2000 x i8>, ptr %p",
    "%a = load [100000 x i8], ptr %p",
    "%a = load ptr addrspace(7), ptr %p",
    "%a = getelementptr { i32, i32 }, ptr %p, i32 0, i32 %n",
    "%a = extractvalue { i32 } zeroinitializer, 1",
    "%a = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>",
    "store <2 x i8> <i8 1>, ptr %p",
    "%a = atomicrmw elementwise add ptr %p, i32 %n monotonic",
    "fence syncscope(\"galaxy\") release",
];

const MODULES: &[&[u8]] = &[
    b"BC\xc0\xde\x35\x14",
    b"\xff\xfed\0e\0f\0",
    b"__kernel void k() {}",
    b"target triple = \"x86_64-linux-gnu\"",
    b"target triple = \"amdgpu9.x.y-amd-amdhsa\"",
    b"target datalayout = \"e-po3:32:32\"",
    b"module asm \"nop\"",
    b"define amdgpu_kernel void @k() {\n ret void",
    b"define amdgpu_kernel i32 @k() { ret i32 0 }",
    b"define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,2048\" { ret void }",
    b"declare void @f()\ndeclare void @f()",
    b"%t = type { i8, [2 x %t] }\n@g = global %t zeroinitializer",
    b"@g = addrspace(1) global [99999999999 x i64] zeroinitializer",
    b"@g = addrspace(3) global i32 1",
    b"define ptr addrspace(4) @f() {\n%p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\nret ptr addrspace(4) %p\n}
      !llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdgpu_code_object_version\", i32 400}",
];

/// The message, and the text from the place that it names to the end of the line.
fn refusal(text: &[u8]) -> String {
    let error = read(text).expect_err(&String::from_utf8_lossy(text));
    let rest = error.loc.offset().map_or(&[][..], |offset| &text[offset..]);
    format!("{error}\n    at: {}\n", String::from_utf8_lossy(rest).lines().next().unwrap_or("nothing"))
}

#[test]
fn each_refusal_names_its_place() {
    let kernel =
        |body| format!("define amdgpu_kernel void @k(ptr %p, i32 %n, i1 %c) {{\n{body}\nret void\n}}");
    let bodies = BODIES.iter().map(|body| refusal(kernel(body).as_bytes()));
    insta::assert_snapshot!(bodies.chain(MODULES.iter().map(|text| refusal(text))).collect::<String>());
}

#[test]
fn deep_nesting_is_refused_without_deep_recursion() {
    let depth = 100_000;
    let arrays = format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let sums = format!("@g = global {}i64 1{}", "i64 add (".repeat(depth), ", i64 1)".repeat(depth));
    let link = |n| format!("%t{} = type {{ %t{n} }}\n@g{n} = external global %t{n}\n", n + 1);
    let names = format!("%t0 = type {{}}\n{}", (0..1000).map(link).collect::<String>());
    for text in [arrays, sums, names] {
        assert!(read(text).unwrap_err().message.contains("limit of 64 levels"));
    }
}
