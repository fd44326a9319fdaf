//! Calls that stay calls in PTX, and stacks that grow at run time.

use super::{compile, module, results, try_compile};

#[test]
fn recursion_of_different_depths() {
    let fibonacci = "define i32 @fib(i32 %n) {
          %small = icmp ult i32 %n, 2
          br i1 %small, label %base, label %step
        base: ret i32 %n
        step:
          %n1 = sub i32 %n, 1
          %n2 = sub i32 %n, 2
          %a = call i32 @fib(i32 %n1)
          %b = call i32 @fib(i32 %n2)
          %sum = add i32 %a, %b
          ret i32 %sum
        }";
    assert_eq!(results("%r = call i32 @fib(i32 %id)", fibonacci, "sm_70", 8), [0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn odd_types_and_pointers_to_the_callers_stack() {
    let callee = "define {i8, double, i1} @f.1(ptr %counter, half %h, <3 x i16> %v) noinline {
          %old = atomicrmw add ptr %counter, i32 100 monotonic
          %byte = trunc i32 %old to i8
          %element = extractelement <3 x i16> %v, i32 2
          %d = fpext half %h to double
          %flag = icmp eq i16 %element, 9
          %a = insertvalue {i8, double, i1} undef, i8 %byte, 0
          %b = insertvalue {i8, double, i1} %a, double %d, 1
          %c = insertvalue {i8, double, i1} %b, i1 %flag, 2
          ret {i8, double, i1} %c
        }";
    let body = "%counter = alloca i32
        store i32 %id, ptr %counter
        %s = call {i8, double, i1} @f.1(ptr %counter, half 20.0, <3 x i16> <i16 1, i16 2, i16 9>)
        %byte = extractvalue {i8, double, i1} %s, 0
        %d = extractvalue {i8, double, i1} %s, 1
        %flag = extractvalue {i8, double, i1} %s, 2
        %old = zext i8 %byte to i32
        %n = fptosi double %d to i32
        %new = load i32, ptr %counter
        %partial = add i32 %old, %n
        %sum = add i32 %partial, %new
        %r = select i1 %flag, i32 %sum, i32 0";
    assert!(compile(&module(body, callee), "sm_70").contains("call ($arg"));
    assert_eq!(results(body, callee, "sm_70", 2), [120, 122]);
}

#[test]
fn each_thread_calls_another_function_of_a_table() {
    let functions = "@table = global [2 x ptr] [ptr @double, ptr @own_id]
        define i32 @double(i32 %n) noinline { %r = add i32 %n, %n\nret i32 %r }
        define i32 @own_id(i32 %n) noinline { %r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nret i32 %r }";
    let body = "%index = and i32 %id, 1
        %entry = getelementptr ptr, ptr @table, i32 %index
        %function = load ptr, ptr %entry
        %r = call i32 %function(i32 21)";
    assert_eq!(results(body, functions, "sm_70", 4), [42, 1, 42, 3]);
}

#[test]
fn a_kernel_answers_for_the_shared_memory_of_its_subroutines() {
    let counting = "@count = addrspace(3) global [8 x i32] zeroinitializer
        define i32 @count_threads() noinline {
          %old = atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
          call void @llvm.nvvm.barrier0()
          %all = load i32, ptr addrspace(3) @count
          ret i32 %all
        }";
    let body = "%r = call i32 @count_threads()";
    assert_eq!(results(body, counting, "sm_70", 3), [3, 3, 3]);
    let too_large = module(body, &counting.replace("8 x", "20000 x"));
    assert!(try_compile(&too_large, "sm_70").unwrap_err().contains("more shared memory"));
}

#[test]
fn slots_made_in_a_loop_stay_apart_until_the_stack_is_restored() {
    let body = "br label %start
        start: %top = call ptr @llvm.stacksave.p0()
        br label %push
        push:
          %i = phi i32 [0, %start], [%next, %push]
          %previous = phi ptr [null, %start], [%node, %push]
          %next = add i32 %i, 1
          %node = alloca {ptr, i32}, i32 %next, align 16
          %field = getelementptr i8, ptr %node, i32 8
          store ptr %previous, ptr %node
          store i32 %next, ptr %field
          %more = icmp ult i32 %i, %id
          br i1 %more, label %push, label %sum
        sum:
          %at = phi ptr [%node, %push], [%link, %sum]
          %total = phi i32 [0, %push], [%r, %sum]
          %held = getelementptr i8, ptr %at, i32 8
          %value = load i32, ptr %held
          %r = add i32 %total, %value
          %link = load ptr, ptr %at
          %last = icmp eq ptr %link, null
          br i1 %last, label %done, label %sum
        done: call void @llvm.stackrestore.p0(ptr %top)";
    assert_eq!(results(body, "", "sm_70", 4), [1, 3, 6, 10]);
    assert!(compile(&module(body, ""), "sm_70").starts_with(".version 7.3"));
}

#[test]
fn only_the_drivers_functions_may_be_left_undefined() {
    let refusal = |declaration, call| try_compile(&module(call, declaration), "sm_70").unwrap_err();
    assert!(refusal("declare void @puts()", "call void @puts()").contains("declared but not defined"));
    assert!(
        refusal("declare void @free(i32)", "call void @free(i32 0)").contains("declared but not defined")
    );
}
