//! Programs of any size, each of a shape on which compilers are known to take minutes.
//!
//! A generator makes about as many instructions as it is asked for. The kernel is `@k0`, and its one
//! argument is a buffer of [`WORDS`] words to read, and then one word for each work-item to write.

use std::fmt::Write;
use std::ops::Range;

/// The words of input.
pub const WORDS: usize = 4096;

/// How deep each nest of loops is.
const NEST: usize = 100;

/// Writes a module of about so many instructions.
pub type Generator = fn(usize) -> String;

pub const SHAPES: [(&str, Generator); 11] = [
    ("block", one_block),
    ("blocks", many_blocks),
    ("nests", loop_nests),
    ("switch", huge_switch),
    ("live", live_values),
    ("calls", call_chain),
    ("sites", call_sites),
    ("routines", subroutine_tree),
    ("pointers", function_pointers),
    ("kernels", many_kernels),
    ("tables", kernels_with_tables),
];

/// Shapes that only one family can compile.
pub const ASSEMBLY_SHAPES: [(&str, Generator); 2] = [
    ("amd-asm", |size| inline_assembly(size, r#""v_xor_b32 $0, $1, $2", "=v,v,v""#)),
    ("ptx-asm", |size| inline_assembly(size, r#""xor.b32 $0, $1, $2;", "=r,r,r""#)),
];

/// Adds lines to a `String`.
macro_rules! lines {
    ($text:ident $(, $line:literal)+ $(,)?) => {{
        $(writeln!($text, $line).expect("writing to a string");)+
    }};
}

/// Kernel number `n`, whose `body` goes from `%x0` to the value called `result`.
fn kernel(n: usize, body: &str, result: &str) -> String {
    let mut text = String::new();
    lines!(
        text,
        "define amdgpu_kernel void @k{n}(ptr addrspace(1) %data) {{",
        "b0:",
        "  %x0 = call i32 @llvm.amdgcn.workitem.id.x()",
        "  %own = getelementptr i32, ptr addrspace(1) %data, i32 %x0",
        "{body}  %out = getelementptr i32, ptr addrspace(1) %own, i32 {WORDS}",
        "  store i32 %{result}, ptr addrspace(1) %out",
        "  ret void",
        "}}",
    );
    text
}

/// Loads `%got{n}`, a word that differs from lane to lane, in three instructions.
fn load(text: &mut String, n: usize, from: &str) {
    let last = WORDS - 1;
    lines!(
        text,
        "  %index{n} = and i32 %{from}, {last}",
        "  %at{n} = getelementptr i32, ptr addrspace(1) %data, i32 %index{n}",
        "  %got{n} = load i32, ptr addrspace(1) %at{n}",
    );
}

/// Straight code in which each step uses the two results before it, and one from further back.
fn straight(steps: usize) -> String {
    let mut text = String::new();
    for n in 1..=steps {
        let [last, near, far] = [1, 2, 30].map(|back| n.saturating_sub(back));
        load(&mut text, n, &format!("x{far}"));
        lines!(
            text,
            "  %product{n} = mul i32 %x{near}, %got{n}",
            "  %sum{n} = add i32 %product{n}, {n}",
            "  %x{n} = xor i32 %sum{n}, %x{last}",
        );
    }
    text
}

pub fn one_block(size: usize) -> String {
    kernel(0, &straight(size / 6), &format!("x{}", size / 6))
}

/// A row of divergent loops, each with a divergent branch inside.
fn many_blocks(size: usize) -> String {
    let mut text = String::new();
    let count = size / 15;
    for (last, n) in (0..count).zip(1..) {
        lines!(
            text,
            "  br label %head{n}",
            "head{n}:",
            "  %p{n} = phi i32 [ %x{last}, %b{last} ], [ %x{n}, %tail{n} ]",
            "  %bit{n} = and i32 %p{n}, 16",
            "  %set{n} = icmp ne i32 %bit{n}, 0",
            "  br i1 %set{n}, label %then{n}, label %tail{n}",
            "then{n}:",
        );
        load(&mut text, n, &format!("p{n}"));
        lines!(
            text,
            "  br label %tail{n}",
            "tail{n}:",
            "  %q{n} = phi i32 [ %got{n}, %then{n} ], [ %p{n}, %head{n} ]",
            "  %r{n} = mul i32 %q{n}, 2654435761",
            "  %x{n} = add i32 %r{n}, {n}",
            "  %more{n} = icmp ult i32 %x{n}, 500000000",
            "  br i1 %more{n}, label %head{n}, label %b{n}",
            "b{n}:",
        );
    }
    kernel(0, &text, &format!("x{count}"))
}

/// Nests of divergent loops. The counters of all levels are live in the innermost.
fn loop_nests(size: usize) -> String {
    let mut text = String::new();
    let depth = NEST.min(size / 10);
    let count = size / 10 / depth;
    for (last, n) in (0..count).zip(1..) {
        let mut from = format!("b{last}");
        let mut value = format!("x{last}");
        for level in 0..depth {
            let id = format!("{n}.{level}");
            lines!(
                text,
                "  br label %head{id}",
                "head{id}:",
                "  %i{id} = phi i32 [ 0, %{from} ], [ %next{id}, %tail{id} ]",
                "  %p{id} = phi i32 [ %{value}, %{from} ], [ %q{id}, %tail{id} ]",
            );
            from = format!("head{id}");
            value = format!("p{id}");
        }
        for level in (0..depth).rev() {
            let id = format!("{n}.{level}");
            lines!(
                text,
                "  br label %tail{id}",
                "tail{id}:",
                "  %next{id} = add i32 %i{id}, 1",
                "  %r{id} = mul i32 %{value}, 2654435761",
                "  %q{id} = add i32 %r{id}, %next{id}",
                "  %more{id} = icmp ult i32 %q{id}, 40000000",
                "  br i1 %more{id}, label %head{id}, label %after{id}",
                "after{id}:",
            );
            value = format!("q{id}");
        }
        lines!(text, "  br label %b{n}", "b{n}:", "  %x{n} = xor i32 %{value}, {n}");
    }
    kernel(0, &text, &format!("x{count}"))
}

/// A divergent switch with gaps between its keys. Every fourth case falls through to the next.
fn huge_switch(size: usize) -> String {
    let mut text = String::new();
    let count = size / 4;
    load(&mut text, 0, "x0");
    let range = 3 * count;
    lines!(text, "  %key = urem i32 %got0, {range}", "  switch i32 %key, label %join [");
    for (n, key) in (0..count).zip((0..).step_by(3)) {
        lines!(text, "    i32 {key}, label %case{n}");
    }
    text += "  ]\n";
    let mut inputs = String::from("[ %x0, %b0 ]");
    for n in 0..count {
        let before = n.saturating_sub(1);
        let after = n + 1;
        lines!(text, "case{n}:");
        match n % 4 {
            1 => lines!(text, "  %p{n} = phi i32 [ %got0, %b0 ], [ %y{before}, %case{before} ]"),
            _ => lines!(text, "  %p{n} = xor i32 %got0, {n}"),
        }
        lines!(text, "  %r{n} = mul i32 %p{n}, %x0", "  %y{n} = add i32 %r{n}, {n}");
        if n % 4 == 0 && after < count {
            lines!(text, "  br label %case{after}");
        } else {
            lines!(text, "  br label %join");
            inputs += &format!(", [ %y{n}, %case{n} ]");
        }
    }
    lines!(text, "join:", "  %x1 = phi i32 {inputs}");
    kernel(0, &text, "x1")
}

/// A chain of values that is then used from its far end, so that no order shortens their lives.
fn live_values(size: usize) -> String {
    let mut text = String::new();
    let count = size / 7;
    for (last, n) in (0..count).zip(1..) {
        load(&mut text, n, &format!("x{last}"));
        lines!(text, "  %sum{n} = add i32 %got{n}, {n}", "  %x{n} = xor i32 %sum{n}, %x{last}");
    }
    lines!(text, "  %y{count} = add i32 %x{count}, 1");
    for (n, after) in (0..count).map(|n| (n, n + 1)).rev() {
        lines!(text, "  %z{n} = mul i32 %y{after}, 77", "  %y{n} = xor i32 %z{n}, %x{n}");
    }
    kernel(0, &text, "y0")
}

/// Functions that each call the next, and do some work before and after.
fn call_chain(size: usize) -> String {
    let mut text = kernel(0, "  %x1 = call i32 @f0(i32 %x0, i32 %x0)\n", "x1");
    let count = size / 6;
    for (n, next) in (0..count).zip(1..) {
        lines!(
            text,
            "define internal i32 @f{n}(i32 %a, i32 %b) {{",
            "  %product = mul i32 %a, 2654435761",
            "  %mixed = xor i32 %product, %b",
            "  %result = call i32 @f{next}(i32 %mixed, i32 %a)",
            "  %scaled = mul i32 %result, 77",
            "  %sum = xor i32 %scaled, {n}",
            "  ret i32 %sum",
            "}}",
        );
    }
    lines!(text, "define internal i32 @f{count}(i32 %a, i32 %b) {{", "  ret i32 %a", "}}");
    text
}

/// A binary tree of subroutines. A chain of so many would not fit the stack.
fn subroutine_tree(size: usize) -> String {
    let mut text = kernel(0, "  %x1 = call i32 @f0(i32 %x0, i32 %x0)\n", "x1");
    let inner = size / 8;
    for n in 0..inner {
        let [left, right] = [2 * n + 1, 2 * n + 2];
        lines!(
            text,
            "define internal i32 @f{n}(i32 %a, i32 %b) noinline {{",
            "  %left = call i32 @f{left}(i32 %a, i32 %b)",
            "  %right = call i32 @f{right}(i32 %left, i32 %b)",
            "  %scaled = mul i32 %right, 77",
            "  %sum = xor i32 %scaled, {n}",
            "  ret i32 %sum",
            "}}",
        );
    }
    text + &leaves(inner..2 * inner + 1)
}

/// A subroutine `@f{n}` of three instructions for each of `numbers`.
fn leaves(numbers: Range<usize>) -> String {
    let mut text = String::new();
    for (n, factor) in numbers.zip((3..).step_by(2)) {
        lines!(
            text,
            "define internal i32 @f{n}(i32 %a, i32 %b) noinline {{",
            "  %product = mul i32 %a, {factor}",
            "  %mixed = xor i32 %product, %b",
            "  ret i32 %mixed",
            "}}",
        );
    }
    text
}

/// One block full of calls, with thirty values live across each.
fn call_sites(size: usize) -> String {
    const CALLEES: usize = 16;
    let mut text = String::new();
    let count = size / 2;
    for n in 1..=count {
        let [last, near, far] = [1, 2, 30].map(|back| n.saturating_sub(back));
        let callee = n % CALLEES;
        lines!(
            text,
            "  %result{n} = call i32 @f{callee}(i32 %x{last}, i32 %x{far})",
            "  %x{n} = add i32 %result{n}, %x{near}",
        );
    }
    kernel(0, &text, &format!("x{count}")) + &leaves(0..CALLEES)
}

/// As many calls through a table as the table has functions.
fn function_pointers(size: usize) -> String {
    let mut text = String::new();
    let count = size / 8;
    for (last, n) in (0..count).zip(1..) {
        lines!(
            text,
            "  %index{n} = urem i32 %x{last}, {count}",
            "  %at{n} = getelementptr ptr, ptr addrspace(4) @table, i32 %index{n}",
            "  %callee{n} = load ptr, ptr addrspace(4) %at{n}",
            "  %result{n} = call i32 %callee{n}(i32 %x{last}, i32 {n})",
            "  %x{n} = add i32 %result{n}, %x0",
        );
    }
    let entries = Vec::from_iter((0..count).map(|n| format!("ptr @f{n}"))).join(", ");
    let table = format!("@table = internal addrspace(4) constant [{count} x ptr] [{entries}]\n");
    table + &kernel(0, &text, &format!("x{count}")) + &leaves(0..count)
}

/// [`one_block`], with `statement` in place of each `xor`.
fn inline_assembly(size: usize, statement: &str) -> String {
    let rewrite = |line: &str| match line.split_once(" = xor i32 ") {
        Some((result, operands)) => {
            let operands = operands.replace(", ", ", i32 ");
            format!("{result} = call i32 asm {statement}(i32 {operands})\n")
        }
        None => format!("{line}\n"),
    };
    one_block(size).lines().map(rewrite).collect()
}

/// Kernels of some fifty instructions.
fn many_kernels(size: usize) -> String {
    let body = straight(8);
    (0..size.div_ceil(53)).map(|n| kernel(n, &body, "x8")).collect()
}

/// Small kernels that each have a constant table and a helper of their own.
fn kernels_with_tables(size: usize) -> String {
    let mut text = String::new();
    for n in 0..size / 10 {
        lines!(
            text,
            "@table{n} = internal addrspace(4) constant [2 x i32] [i32 {n}, i32 7]",
            "define internal i32 @look_up{n}(i32 %key) {{",
            "  %index = and i32 %key, 1",
            "  %at = getelementptr i32, ptr addrspace(4) @table{n}, i32 %index",
            "  %entry = load i32, ptr addrspace(4) %at",
            "  ret i32 %entry",
            "}}",
        );
        text += &kernel(n, &format!("  %x1 = call i32 @look_up{n}(i32 %x0)\n"), "x1");
    }
    text
}
