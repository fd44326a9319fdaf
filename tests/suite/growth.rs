//! Kernels of the shapes that make compilers slow: they compute the right values, or meet a limit.

#[path = "../../benches/growth/shapes.rs"]
mod shapes;

use wavelift::{Options, Target};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, compile, results, target};
use crate::harness::execute::simulate;

const LANES: u32 = 64;

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| line(n, n + 1) + "\n").collect()
}

/// A kernel whose `body` goes from the lane's number in `%x` to `%result`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k0(ptr addrspace(1) %data) {{
         b0:
           %x = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr i32, ptr addrspace(1) %data, i32 %x
           {body}
           store i32 %result, ptr addrspace(1) %own
           ret void
         }}"
    )
}

fn launch() -> Launch {
    let words = (0..shapes::WORDS as u32 + LANES).map(|n| n.wrapping_mul(0x9e37_79b9) >> 3);
    Launch::new("k0", &[LANES], &[LANES], vec![buffer(words)]).unwrap()
}

/// What the kernel leaves in its buffer, on which the interpreter and the simulator must agree.
fn run(text: &str, cpu: &str) -> Vec<u32> {
    results(text, &launch(), target(cpu))
}

#[track_caller]
fn assert_lanes(body: &str, expected: impl Fn(u32) -> u32) {
    assert_eq!(run(&kernel(body), "gfx1100")[..LANES as usize], Vec::from_iter((0..LANES).map(expected)));
}

#[track_caller]
fn assert_refused(body: &str, words: &str) {
    let options = Options::new(Target::parse("gfx1100", "").unwrap());
    let error = wavelift::compile(kernel(body), &options).unwrap_err();
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn each_shape_of_the_benchmark_runs_as_it_is_interpreted() {
    for (name, generate) in shapes::SHAPES {
        for cpu in ["gfx950", "gfx1100", "sm_90"] {
            let outputs = &run(&generate(1500), cpu)[shapes::WORDS..];
            assert!(outputs.iter().any(|&word| word != outputs[0]), "{name} does no real work");
        }
    }
}

#[test]
fn each_shape_with_inline_assembly_computes_what_the_plain_one_does() {
    let expected = run(&shapes::one_block(1500), "gfx1100");
    for ((name, generate), cpu) in shapes::ASSEMBLY_SHAPES.into_iter().zip(["gfx1100", "sm_90"]) {
        let object = compile(&generate(1500), target(cpu)).unwrap();
        let launch = simulate(&object, &launch()).unwrap();
        assert_eq!(
            Arg::Buffer(launch.buffer(0).unwrap().to_vec()),
            buffer(expected.iter().copied()),
            "{name}"
        );
    }
}

#[test]
fn hundreds_of_cases_that_each_make_calls_meet_with_their_own_values() {
    const CASES: usize = 300;
    let helper = "
        define internal i32 @distance(i32 %a, i32 %b) alwaysinline {
          %is_less = icmp ult i32 %a, %b
          br i1 %is_less, label %less, label %more
        less:
          %up = sub i32 %b, %a
          ret i32 %up
        more:
          %down = sub i32 %a, %b
          ret i32 %down
        }";
    let keys = lines(CASES, |n, _| format!("i32 {n}, label %case{n}"));
    let cases = lines(CASES, |n, _| {
        format!(
            "case{n}:
               %first{n} = call i32 @distance(i32 %x, i32 {n})
               %second{n} = call i32 @distance(i32 %first{n}, i32 20)
               br label %join"
        )
    });
    let inputs = lines(CASES, |n, _| format!(", [ %second{n}, %case{n} ]"));
    let body = format!(
        "%key = mul i32 %x, 5
         switch i32 %key, label %join [ {keys} ]
         {cases}
         join:
           %result = phi i32 [ 9999, %b0 ] {inputs}"
    );
    let expected = (0..LANES).map(|x| if 5 * x < CASES as u32 { (4 * x).abs_diff(20) } else { 9999 });
    let expected = Vec::from_iter(expected);
    for cpu in ["gfx1100", "sm_90", "cypress"] {
        assert_eq!(run(&(kernel(&body) + helper), cpu)[..LANES as usize], expected, "on {cpu}");
    }
}

#[test]
fn kernels_read_side_by_side_come_out_the_same() {
    let module = |fault: &str| {
        let kernels = lines(600, |n, _| {
            // Some need a type or a function that no kernel before them did.
            let own = match n % 50 {
                0 => format!(
                    "%copy = load [{0} x i8], ptr addrspace(1) %own\nstore [{0} x i8] %copy, ptr addrspace(1) %data",
                    n / 50 + 1
                ),
                7 => format!(
                    "%called = call i32 @helper{}(i32 %x)\nstore i32 %called, ptr addrspace(1) %data",
                    n % 3
                ),
                9 => "%group = call i32 @llvm.amdgcn.workgroup.id.y()".to_owned(),
                _ if n == 333 || n == 555 => fault.to_owned(),
                _ => String::new(),
            };
            kernel(&format!("{own}\n%result = add i32 %x, {n}")).replace("@k0", &format!("@k{n}"))
        });
        kernels
            + &lines(3, |n, _| {
                format!("define i32 @helper{n}(i32 %x) {{\n%y = xor i32 %x, {n}\nret i32 %y\n}}")
            })
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let misused = "store ptr @llvm.amdgcn.workgroup.id.y, ptr addrspace(1) %data";
    for fault in ["", "%unread = add i32 %nothing, 1", "%unverified = add i32 %result, 1", misused] {
        let [alone, together] = [false, true].map(|parallel| {
            let mut options = Options::new(Target::parse("gfx1100", "").unwrap());
            options.parallel = parallel;
            pool.install(|| wavelift::compile(module(fault), &options)).map(|output| output.bytes)
        });
        assert!(alone == together && alone.is_ok() == fault.is_empty(), "with `{fault}`");
    }
}

#[test]
fn a_chain_of_branches_may_be_longer_than_any_nest() {
    const LINKS: usize = 1500;
    let links = lines(LINKS, |n, next| {
        format!(
            "%other{n} = icmp ne i32 %key, {n}
             br i1 %other{n}, label %b{next}, label %found{n}
             found{n}:
             store i32 0, ptr addrspace(1) %own
             br label %join
             b{next}:"
        )
    });
    let inputs = lines(LINKS, |n, _| format!(", [ {}, %found{n} ]", 3 * n));
    let body = format!(
        "%key = mul i32 %x, 25\n{links} br label %join\njoin: %result = phi i32 [ 1, %b{LINKS} ] {inputs}"
    );
    assert_lanes(&body, |lane| if lane < 60 { 75 * lane } else { 1 });
}

#[test]
fn a_wide_join_gives_each_lane_its_own_input() {
    let cases = lines(600, |n, _| format!("i32 {n}, label %case{n}"));
    let blocks = lines(600, |n, _| format!("case{n}: br label %join"));
    let inputs = lines(600, |n, _| format!(", [ {}, %case{n} ]", n * n));
    let text = kernel(&format!(
        "%key = mul i32 %x, 11
         switch i32 %key, label %join [ {cases} ]
         {blocks} join: %result = phi i32 [ 7, %b0 ] {inputs}"
    ));
    let expected = Vec::from_iter((0..LANES).map(|lane| if lane < 55 { 121 * lane * lane } else { 7 }));
    for cpu in ["gfx1100", "cypress", "sm_90"] {
        assert_eq!(run(&text, cpu)[..LANES as usize], expected, "on {cpu}");
    }
}

#[test]
fn divergence_goes_all_round_a_long_ring_of_phis() {
    let phis = lines(50, |n, next| format!("%p{n} = phi i32 [ 0, %b0 ], [ %p{next}, %ring ]"));
    let body = format!(
        "br label %ring
         ring: {phis} %p50 = phi i32 [ 0, %b0 ], [ %x, %ring ]
         %trip = phi i32 [ 0, %b0 ], [ %next, %ring ]
         %next = add i32 %trip, 1
         %again = icmp ult i32 %next, 61
         br i1 %again, label %ring, label %done
         done: %result = add i32 %p0, 7"
    );
    assert_lanes(&body, |lane| lane + 7);
}

#[test]
fn a_counter_beside_a_long_ring_of_phis_stays_uniform() {
    let phis = lines(90, |n, next| format!("%p{n} = phi i32 [ {n}, %b0 ], [ %p{next}, %ring ]"));
    let text = kernel(&format!(
        "br label %ring
         ring: {phis} %p90 = phi i32 [ 0, %b0 ], [ %result, %ring ]
         %trip = phi i32 [ 0, %b0 ], [ %next, %ring ]
         %descriptor = insertelement <4 x i32> zeroinitializer, i32 %trip, i32 2
         %got = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %descriptor, i32 %x, i32 0, i32 0)
         %result = add i32 %p0, %got
         %next = add i32 %trip, 1
         %again = icmp ult i32 %next, 1001
         br i1 %again, label %ring, label %done
         done:"
    ));
    let options = Options::new(Target::parse("gfx1100", "").unwrap());
    assert_eq!(wavelift::compile(text, &options).map(drop), Ok(()));
}

#[test]
fn cycles_with_several_entries_count_as_loops() {
    let rungs = lines(3000, |n, next| {
        let back = n.saturating_sub(1);
        format!(
            "r{n}: %c{n} = load volatile i1, ptr addrspace(1) %own\nbr i1 %c{n}, label %r{back}, label %r{next}"
        )
    });
    let body = format!(
        "%low = trunc i32 %x to i1\nbr i1 %low, label %r0, label %r2999\n{rungs} r3000: %result = add i32 %x, 1"
    );
    assert_refused(&body, "limit of 1024 levels");
}

#[test]
fn loops_nest_up_to_the_limit() {
    let nest = |depth: usize, innermost: &str| {
        let heads = lines(depth, |n, _| {
            format!("br label %head{n}\nhead{n}: store volatile i32 0, ptr addrspace(1) %own")
        });
        let tails = lines(depth, |n, _| {
            let level = depth - 1 - n;
            format!(
                "%seen{n} = load volatile i32, ptr addrspace(1) %own
                 %again{n} = icmp ne i32 %seen{n}, 0
                 br i1 %again{n}, label %head{level}, label %after{n}
                 after{n}:"
            )
        });
        format!("{heads}{innermost}\n{tails} %result = add i32 %x, 1")
    };
    assert_lanes(&nest(1024, ""), |lane| lane + 1);
    assert_refused(&nest(1025, ""), "limit of 1024 levels");
    let cases = lines(3000, |n, _| format!("i32 {n}, label %after999"));
    assert_refused(&nest(1000, &format!("switch i32 %x, label %stay [ {cases} ]\nstay:")), "2097152 exits");
}

#[test]
fn lanes_cannot_wait_everywhere() {
    let down = lines(1100, |n, next| {
        format!(
            "%c{n} = icmp ne i32 %key, {n}\nstore i32 {n}, ptr addrspace(1) %own\nbr i1 %c{n}, label %b{next}, label %join{n}\nb{next}:"
        )
    });
    let up = lines(1100, |n, _| {
        format!("store i32 {n}, ptr addrspace(1) %own\nbr label %join{0}\njoin{0}:", 1099 - n)
    });
    assert_refused(
        &format!("%key = mul i32 %x, 25\n{down}{up} %result = add i32 %x, 1"),
        "limit of 1024 blocks",
    );
}

#[test]
fn very_many_values_cannot_cross_very_many_blocks() {
    let loads = lines(10_000, |n, _| format!("%v{n} = load volatile i32, ptr addrspace(1) %own"));
    let branches = lines(4000, |n, next| {
        format!(
            "%c{n} = icmp eq i32 %v{n}, 0
             br i1 %c{n}, label %then{n}, label %b{next}
             then{n}: store i32 0, ptr addrspace(1) %own
             br label %b{next}
             b{next}:"
        )
    });
    let stores = lines(10_000, |n, _| format!("store volatile i32 %v{n}, ptr addrspace(1) %own"));
    assert_refused(
        &format!("{loads}{branches}{stores} %result = add i32 %x, 1"),
        "values are live in each of",
    );
}

#[test]
fn wide_divisions_count_as_what_they_become() {
    let divisions = lines(20, |n, next| format!("%v{next} = sdiv <1024 x i64> %v{n}, %v0"));
    let body = format!(
        "%v0 = load <1024 x i64>, ptr addrspace(1) %own
         {divisions} store <1024 x i64> %v20, ptr addrspace(1) %own
         %result = add i32 %x, 1"
    );
    assert_refused(&body, "limit of 500000 instructions");
}
