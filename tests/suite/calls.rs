//! Real calls, function pointers, variadics, and stack slots that are made at run time.

use wavelift::{FileType, Options};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, check_families, compile, listing, results, target};
use crate::harness::execute::simulate;

const LANES: u32 = 64;
const WITH_CALLS: [&str; 6] = ["gfx900", "gfx942", "gfx1010", "gfx1100/64", "gfx1201", "sm_80"];

/// A module whose kernel runs `body`, and stores the `%result` that this makes from `%lane`.
fn module(functions: &str, body: &str) -> String {
    format!(
        "{functions}
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
        entry:
          %lane = call i32 @llvm.wavelift.workitem.id.x()
          {body}
          %mine = getelementptr i32, ptr addrspace(1) %out, i32 %lane
          store i32 %result, ptr addrspace(1) %mine
          ret void
        }}"
    )
}

fn launch() -> Launch {
    Launch::new("k", &[LANES], &[LANES], vec![buffer([0; LANES as usize])]).unwrap()
}

fn each_lane(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..LANES).map(value).collect()
}

fn check_where_calls_are_real(text: &str, expected: impl Fn(u32) -> u32) {
    for name in WITH_CALLS {
        assert_eq!(results(text, &launch(), target(name)), each_lane(&expected), "on {name}");
    }
}

const FIBONACCI: &str = "define internal i32 @fibonacci(i32 %n) {
      %is.small = icmp ult i32 %n, 2
      br i1 %is.small, label %small, label %large
    small:
      ret i32 %n
    large:
      %before = sub i32 %n, 1
      %earlier = sub i32 %n, 2
      %a = call i32 @fibonacci(i32 %before)
      %b = call i32 @fibonacci(i32 %earlier)
      %sum = add i32 %a, %b
      ret i32 %sum
    }";

fn fibonacci_module() -> String {
    module(FIBONACCI, "%n = and i32 %lane, 7  %result = call i32 @fibonacci(i32 %n)")
}

#[test]
fn lanes_recurse_to_different_depths() {
    let text = fibonacci_module();
    check(&text, &launch(), &each_lane(|lane| [0, 1, 1, 2, 3, 5, 8, 13][lane as usize % 8]));
    let code = listing(&text, target("gfx1100"));
    assert!(
        code.contains(".amdhsa_uses_dynamic_stack 1") && code.contains(".uses_dynamic_stack: true"),
        "{code}"
    );
    assert!(compile(&text, target("cypress")).unwrap_err().contains("`@fibonacci`: it is recursive"));
}

#[test]
fn machine_ir_with_calls_resumes_to_the_same_bytes() {
    let target = target("gfx1201");
    let whole = compile(&fibonacci_module(), target).unwrap();
    for pass in ["select", "allocate-vectors", "allocate-scalars", "lower", "hazards"] {
        let mut options = Options::new(target);
        options.stop_after = Some(pass.into());
        let stopped = wavelift::compile(fibonacci_module(), &options).unwrap().bytes;
        assert_eq!(compile(str::from_utf8(&stopped).unwrap(), target).unwrap(), whole, "after {pass}");
    }
}

#[test]
fn a_kernel_has_the_stack_of_its_deepest_chain_of_calls() {
    let function = |name: &str, words: u32, rest: &str| {
        format!(
            "define internal i32 @{name}(i32 %i) noinline {{
              %slot = alloca [{words} x i32], align 64, addrspace(5)
              %at = getelementptr i32, ptr addrspace(5) %slot, i32 %i
              store volatile i32 %i, ptr addrspace(5) %at
              %inner = {rest}
              %back = load volatile i32, ptr addrspace(5) %at
              %address = ptrtoint ptr addrspace(5) %slot to i32
              %misaligned = and i32 %address, 63
              %partial = add i32 %back, %inner
              %sum = add i32 %partial, %misaligned
              ret i32 %sum
            }}"
        )
    };
    let functions =
        function("outer", 100, "call i32 @inner(i32 %i)") + &function("inner", 2000, "mul i32 %i, 3");
    let text = module(&functions, "%result = call i32 @outer(i32 %lane)");
    check_where_calls_are_real(&text, |lane| 5 * lane);
    let output = wavelift::compile(&text, &Options::new(target("gfx942"))).unwrap();
    let [kernel] = &output.kernels[..] else { panic!("a subroutine is no kernel") };
    assert!((8400..8700).contains(&kernel.scratch_bytes), "{kernel:?}");
    assert!(!listing(&text, target("gfx942")).contains("amdhsa_uses_dynamic_stack"));
}

#[test]
fn a_subroutine_sees_the_launch_and_the_kernels_lds() {
    let functions = "@tile = internal addrspace(3) global [64 x i32] undef
        define internal void @publish() noinline {
          %lane = call i32 @llvm.wavelift.workitem.id.x()
          %size = call i32 @llvm.wavelift.workgroup.size.x()
          %value = mul i32 %lane, %size
          %at = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
          store i32 %value, ptr addrspace(3) %at
          ret void
        }
        define internal void @indirectly() noinline {
          call void @publish()
          call void @llvm.wavelift.barrier()
          ret void
        }";
    let body = "call void @indirectly()
        %other = xor i32 %lane, 63
        %at = getelementptr i32, ptr addrspace(3) @tile, i32 %other
        %result = load i32, ptr addrspace(3) %at";
    check_families(&module(functions, body), &launch(), &each_lane(|lane| (63 - lane) * LANES));
}

#[test]
fn a_caller_sees_what_a_subroutine_has_stored() {
    let functions = "define internal void @set(ptr %place, i32 %value) noinline {
          store i32 %value, ptr %place
          ret void
        }";
    let body = "%slot = alloca i32, addrspace(5)
        store i32 1, ptr addrspace(5) %slot
        %generic = addrspacecast ptr addrspace(5) %slot to ptr
        call void @set(ptr %generic, i32 %lane)
        %first = addrspacecast ptr addrspace(1) %out to ptr
        call void @set(ptr %first, i32 100)
        call void @llvm.wavelift.barrier()
        %a = load i32, ptr addrspace(5) %slot
        %b = load i32, ptr addrspace(1) %out
        call void @llvm.wavelift.barrier()
        %result = add i32 %a, %b";
    check_where_calls_are_real(&module(functions, body), |lane| lane + 100);
}

const OPERATIONS: &str = "@table = addrspace(4) constant [3 x ptr] [ptr @double, ptr @square, ptr @negate]
    define internal i32 @double(i32 %x) { %y = add i32 %x, %x  ret i32 %y }
    define internal i32 @square(i32 %x) noinline { %y = mul i32 %x, %x  ret i32 %y }
    define internal i32 @negate(i32 %x) { %y = sub i32 0, %x  ret i32 %y }";

#[test]
fn lanes_call_through_different_pointers() {
    let body = "%index = urem i32 %lane, 3
        %at = getelementptr ptr, ptr addrspace(4) @table, i32 %index
        %function = load ptr, ptr addrspace(4) %at
        %result = call i32 %function(i32 %lane)";
    let text = module(OPERATIONS, body);
    check_where_calls_are_real(&text, |lane| [2 * lane, lane * lane, lane.wrapping_neg()][lane as usize % 3]);
    assert!(compile(&text, target("cypress")).unwrap_err().contains("a call through a pointer"));
}

#[test]
fn a_pointer_to_no_function_traps() {
    let text =
        module(OPERATIONS, "%function = inttoptr i32 %lane to ptr  %result = call i32 %function(i32 1)");
    let fault = simulate(&compile(&text, target("gfx942")).unwrap(), &launch()).unwrap_err();
    assert!(fault.contains("trap"), "{fault}");
}

#[test]
fn an_address_that_is_never_called_costs_nothing() {
    let functions = "@table = addrspace(1) global ptr @unsupported
        define internal void @unsupported() { call void @llvm.no.such.intrinsic()  ret void }";
    let code = listing(&module(functions, "%result = add i32 %lane, 1"), target("gfx1100"));
    assert!(!code.contains("unsupported"), "{code}");
}

#[test]
fn a_variadic_function_reads_its_arguments_in_order() {
    let functions = "define internal i32 @sum(i32 %first, ...) {
          %list = alloca ptr
          %copy = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          %a = va_arg ptr %list, i32
          call void @llvm.va_copy.p0(ptr %copy, ptr %list)
          %b = va_arg ptr %list, i64
          %c = va_arg ptr %list, i32
          %again = va_arg ptr %copy, i64
          call void @llvm.va_end.p0(ptr %list)
          %both = add i64 %b, %again
          %high = lshr i64 %both, 32
          %narrow = trunc i64 %high to i32
          %ab = add i32 %a, %narrow
          %abc = mul i32 %ab, %c
          %all = add i32 %abc, %first
          ret i32 %all
        }";
    let body = "%result = call i32 (i32, ...) @sum(i32 1000, i32 %lane, i64 21474836480, i32 3)";
    check_where_calls_are_real(&module(functions, body), |lane| (lane + 10) * 3 + 1000);
}

#[test]
fn each_trip_of_a_loop_gets_a_new_slot() {
    // The slots form a list, which is summed afterwards.
    let body = "%trips = and i32 %lane, 7
        br label %build
      build:
        %i = phi i32 [ 0, %entry ], [ %next, %build ]
        %previous = phi ptr addrspace(5) [ undef, %entry ], [ %node, %build ]
        %node = alloca { i32, ptr addrspace(5) }, addrspace(5)
        %link = getelementptr i8, ptr addrspace(5) %node, i32 4
        %is.first = icmp eq i32 %i, 0
        %target = select i1 %is.first, ptr addrspace(5) %node, ptr addrspace(5) %previous
        store i32 %i, ptr addrspace(5) %node
        store ptr addrspace(5) %target, ptr addrspace(5) %link
        %next = add i32 %i, 1
        %more = icmp ult i32 %i, %trips
        br i1 %more, label %build, label %walk
      walk:
        %at = phi ptr addrspace(5) [ %node, %build ], [ %onward, %walk ]
        %sum = phi i32 [ 0, %build ], [ %result, %walk ]
        %value = load i32, ptr addrspace(5) %at
        %at.link = getelementptr i8, ptr addrspace(5) %at, i32 4
        %onward = load ptr addrspace(5), ptr addrspace(5) %at.link
        %result = add i32 %sum, %value
        %goes.on = icmp ne i32 %value, 0
        br i1 %goes.on, label %walk, label %done
      done:";
    let text = module("", body);
    check_where_calls_are_real(&text, |lane| (0..=lane % 8).sum());
    assert!(compile(&text, target("cypress")).unwrap_err().contains("`alloca` in a loop"));
}

#[test]
fn a_callee_spares_the_dynamic_slots_of_waiting_lanes() {
    // Odd lanes make a slot and wait, while even ones make calls that save whole-wave registers.
    let body = "%bit = and i32 %lane, 1
        %is.odd = icmp ne i32 %bit, 0
        br i1 %is.odd, label %odd, label %even
      odd:
        %slot = alloca i32, i32 %lane, addrspace(5)
        %bytes = shl i32 %lane, 2
        call void @llvm.memset.p5.i32(ptr addrspace(5) %slot, i8 1, i32 %bytes, i1 true)
        br label %join
      even:
        %n = and i32 %lane, 7
        %number = call i32 @fibonacci(i32 %n)
        br label %join
      join:
        %mine.or.none = phi ptr addrspace(5) [ %slot, %odd ], [ undef, %even ]
        %start = phi i32 [ 0, %odd ], [ %number, %even ]
        br i1 %is.odd, label %sum, label %done
      sum:
        %i = phi i32 [ 0, %join ], [ %next, %sum ]
        %partial = phi i32 [ 0, %join ], [ %total, %sum ]
        %at = getelementptr i32, ptr addrspace(5) %mine.or.none, i32 %i
        %word = load volatile i32, ptr addrspace(5) %at
        %total = add i32 %partial, %word
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, %lane
        br i1 %more, label %sum, label %done
      done:
        %result = phi i32 [ %start, %join ], [ %total, %sum ]";
    let expected =
        |lane: u32| if lane % 2 == 1 { 0x0101_0101 * lane } else { [0, 1, 3, 8][lane as usize % 8 / 2] };
    check_where_calls_are_real(&module(FIBONACCI, body), expected);
}

#[test]
fn a_tree_of_calls_that_would_explode_keeps_some() {
    let mut functions =
        "define internal i32 @level0(i32 %x) { %y = mul i32 %x, %x  %z = add i32 %y, 1  ret i32 %z }\n"
            .to_owned();
    for level in 1..=30 {
        let below = level - 1;
        functions += &format!(
            "define internal i32 @level{level}(i32 %x) {{
              %y = call i32 @level{below}(i32 %x)  %z = call i32 @level{below}(i32 %y)  ret i32 %z }}\n"
        );
    }
    let text = module(&functions, "%result = call i32 @level30(i32 %lane)");
    assert!(compile(&text, target("gfx1100")).unwrap().len() < 200_000);

    let text = module(&functions, "%result = call i32 @level13(i32 %lane)");
    assert!(listing(&text, target("gfx1100")).contains("s_swappc_b64"));
    let expected = each_lane(|lane| (0..1 << 13).fold(lane, |x, _| x.wrapping_mul(x).wrapping_add(1)));
    assert_eq!(results(&text, &launch(), target("gfx1100")), expected);
}

#[test]
fn a_large_function_that_never_returns_is_not_copied() {
    let stores = "store volatile i32 %code, ptr addrspace(1) %out\n".repeat(1100);
    let functions = format!(
        "define internal void @fail(ptr addrspace(1) %out, i32 %code) {{
           {stores}
           call void @llvm.trap()
           unreachable
         }}"
    );
    let failing_from = |lane: u32| {
        let body = format!(
            "%is.high = icmp uge i32 %lane, {lane}
             br i1 %is.high, label %high, label %next
           high:
             call void @fail(ptr addrspace(1) %out, i32 1)
             unreachable
           next:
             %is.odd.one = icmp eq i32 %lane, 99
             br i1 %is.odd.one, label %odd.one, label %fine
           odd.one:
             call void @fail(ptr addrspace(1) %out, i32 2)
             unreachable
           fine:
             %result = add i32 %lane, 1"
        );
        module(&functions, &body)
    };
    check_where_calls_are_real(&failing_from(LANES), |lane| lane + 1);
    assert!(listing(&failing_from(LANES), target("gfx942")).contains("s_swappc_b64"));
    for name in WITH_CALLS {
        let fault = simulate(&compile(&failing_from(7), target(name)).unwrap(), &launch()).unwrap_err();
        assert!(fault.contains("trap"), "on {name}: {fault}");
    }
}

#[test]
fn a_function_that_ends_its_work_item_is_inlined() {
    let functions = "define internal void @stop_odd(i32 %lane) noinline {
          %is.odd = trunc i32 %lane to i1
          br i1 %is.odd, label %stop, label %go
        stop:
          call void @llvm.amdgcn.endpgm()
          unreachable
        go:
          ret void
        }";
    let text = module(functions, "call void @stop_odd(i32 %lane)  %result = add i32 0, 7");
    check_where_calls_are_real(&text, |lane| if lane % 2 == 1 { 0 } else { 7 });
}

#[test]
fn optimised_ir_with_subroutines_reads_back() {
    let mut options = Options::new(target("gfx1100"));
    options.file_type = FileType::Ir;
    let printed = String::from_utf8(wavelift::compile(fibonacci_module(), &options).unwrap().bytes).unwrap();
    assert_eq!(results(&printed, &launch(), target("gfx1100"))[..8], [0, 1, 1, 2, 3, 5, 8, 13]);
}

/// A function `@leaf` that adds 100 to its argument, and would like as many registers.
fn large_leaf() -> String {
    let loads = (0..100).map(|n| format!("%x{n} = load volatile i32, ptr addrspace(1) @one\n"));
    let sums = (0..100).rev().map(|n| format!("%s{n} = add i32 %s{}, %x{n}\n", n + 1));
    let body: String = loads.chain(sums).collect();
    format!(
        "@one = addrspace(1) global i32 1
        define internal i32 @leaf(i32 %s100) noinline {{
          {body}
          ret i32 %s0
        }}"
    )
}

#[test]
fn uniform_values_that_do_not_fit_above_a_large_leaf_go_to_the_stack() {
    const COUNT: u32 = 700;
    let made = (0..COUNT).map(|n| format!("%u{n} = call i32 asm sideeffect \"\", \"=s,0\"(i32 {n})\n"));
    let sums = (0..COUNT).map(|n| format!("%t{} = add i32 %t{n}, %u{n}\n", n + 1));
    let call = "%t0 = call i32 @leaf(i32 %lane)\n".to_owned();
    let body: String = made.chain([call]).chain(sums).collect();
    let text = module(&large_leaf(), &format!("{body}%result = freeze i32 %t{COUNT}"));
    let mut options = wavelift::Options::new(target("gfx1100"));
    options.verify = true;
    options.limits.vgprs = Some(64);
    let object = wavelift::compile(&text, &options).unwrap().bytes;
    let outcome = crate::harness::execute::simulate(&object, &crate::everywhere::launch(&[0])).unwrap();
    assert_eq!(outcome.buffer(0).unwrap(), (100 + (0..COUNT).sum::<u32>()).to_le_bytes());
}

#[test]
fn a_large_leaf_leaves_its_caller_registers_for_a_scan() {
    let leaf = large_leaf();
    let functions = format!(
        "{leaf}
        @total = addrspace(1) global i64 0
        define internal i32 @caller(i32 %x) noinline {{
          %y = call i32 @leaf(i32 %x)
          %wide = sext i32 %y to i64
          %before = atomicrmw add ptr addrspace(1) @total, i64 %wide syncscope(\"agent\") monotonic
          %narrow = trunc i64 %before to i32
          %sum = add i32 %narrow, %y
          ret i32 %sum
        }}
        attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,64\" \"amdgpu-waves-per-eu\"=\"10,10\" }}"
    );
    let text = module(&functions, "%result = call i32 @caller(i32 %lane)").replace("%out) {", "%out) #0 {");
    assert_eq!(results(&text, &crate::everywhere::launch(&[0]), target("gfx900")), [100]);
}
