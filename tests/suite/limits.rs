//! At each limit a kernel compiles, and past it the refusal says what the limit is.

use wavelift::sim::{Arg, Launch, Program};
use wavelift::{ErrorKind, Options, Target};
use wavelift_ir::limits;

const FAMILIES: [&str; 3] = ["gfx1100", "cypress", "sm_90"];
const MIB: usize = 1 << 20;

fn kernel(before: &str, body: &str) -> String {
    format!("{before}\ndefine amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{\n{body}\nret void\n}}\n")
}

fn copy_of(ty: &str) -> String {
    kernel("", &format!("%v = load volatile {ty}, ptr addrspace(1) %p\nstore {ty} %v, ptr addrspace(1) %p"))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Compiles on a thread with the stack that Rust gives one by default.
fn compile(text: &str, cpu: &str) -> Result<(), wavelift::Error> {
    let options = Options::new(Target::parse(cpu, "").unwrap());
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 * MIB);
        thread.spawn_scoped(scope, || wavelift::compile(text, &options).map(drop)).unwrap().join().unwrap()
    })
}

fn refusal(text: &str, cpu: &str) -> String {
    let error = compile(text, cpu).unwrap_err();
    assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    error.message().to_owned()
}

/// The text for `limit` compiles, and that for one more is refused with these words.
#[track_caller]
fn ends_at(limit: usize, words: &str, text: impl Fn(usize) -> String) {
    assert_eq!(compile(&text(limit), "gfx1100"), Ok(()));
    let message = refusal(&text(limit + 1), "gfx1100");
    assert!(message.contains(words), "{message}");
}

#[test]
fn text_and_names() {
    let bare = kernel(";", "").len();
    ends_at(limits::TEXT_BYTES, "limit of 64 MiB", |bytes| {
        kernel(&format!(";{}", "x".repeat(bytes - bare)), "")
    });
    ends_at(limits::NAME_BYTES, "limit of 16 MiB", |bytes| {
        kernel("", "").replace("@k", &format!("@{}", "k".repeat(bytes)))
    });
    ends_at(limits::SYMBOLS, "limit of 262144", |count| {
        kernel(&lines(count - 1, |number| format!("declare void @f{number}()")), "")
    });
}

#[test]
fn parameters() {
    ends_at(limits::PARAMETERS, "limit of 65536", |count| {
        format!("define amdgpu_kernel void @k(i8{}) {{ ret void }}", ", i8".repeat(count - 1))
    });
}

#[test]
fn instructions_and_lanes_of_constants() {
    let splats = "freeze <1024 x i8> splat (i8 1)\n".repeat(limits::INSTRUCTIONS / 1024);
    assert!(refusal(&kernel("", &splats), "gfx1100").contains("limit of 2097152"));
    let header = "machine-ir 1\ntarget gfx1100\nafter lower\nkernel {}\nlowered\nb0:\n";
    let machine_ir = header.to_owned() + &"s_nop\n".repeat(limits::INSTRUCTIONS);
    assert!(refusal(&machine_ir, "gfx1100").contains("limit of 2097152"));
    let one_line = format!("{header}s_nop{}", " 1".repeat(2 * MIB));
    assert!(refusal(&one_line, "gfx1100").contains("limit of 4 MiB"));
}

#[test]
fn kernels_of_machine_ir_share_the_numbers_of_registers() {
    let kernels = "kernel {}\nb0:\n%v1000000 = v_mov_b32 1\ns_endpgm\n".repeat(1000);
    let message = refusal(&format!("machine-ir 1\ntarget gfx1100\nafter select\n{kernels}"), "gfx1100");
    assert!(message.contains("registers must be below"), "{message}");
}

#[test]
fn types() {
    ends_at(limits::INTEGER_BITS as usize, "limit of 4096 bits", |bits| copy_of(&format!("i{bits}")));
    ends_at(limits::VECTOR_ELEMENTS as usize, "1024 elements", |lanes| copy_of(&format!("<{lanes} x i8>")));
    ends_at(4096, "4096 members", |members| copy_of(&format!("[{members} x i8]")));
    assert!(refusal(&copy_of("[65 x <1024 x i8>]"), "gfx1100").contains("limit of 65536"));
}

#[test]
fn globals() {
    let global = |bytes: usize, contents: &str| {
        kernel(&format!("@g = addrspace(1) global {{ i8, [{} x i8] }} {contents}", bytes - 1), "")
    };
    ends_at(limits::DATA_BYTES as usize, "limit of 256 MiB", |bytes| global(bytes, "zeroinitializer"));
    ends_at(limits::STORED_BYTES as usize, "limit of 32 MiB", |bytes| {
        global(bytes, &format!("{{ i8 1, [{} x i8] undef }}", bytes - 1))
    });
}

#[test]
fn the_largest_global_runs() {
    let bytes = limits::DATA_BYTES;
    let body = format!(
        "%last = getelementptr i8, ptr addrspace(1) @g, i64 {}
         %byte = load volatile i8, ptr addrspace(1) %last
         store i8 %byte, ptr addrspace(1) %p",
        bytes - 1
    );
    let text = kernel(&format!("@g = addrspace(1) global [{bytes} x i8] zeroinitializer"), &body);
    let compiled =
        |cpu| wavelift::compile(&text, &Options::new(Target::parse(cpu, "").unwrap())).unwrap().bytes;
    for contents in [text.as_bytes(), &compiled("gfx1100"), &compiled("sm_90")] {
        let mut launch =
            Launch::new("k", &[1], &[1], vec![Arg::Buffer(vec![9]), Arg::Bytes(vec![0; 4])]).unwrap();
        Program::load(contents).unwrap().run(&mut launch, &mut Default::default()).unwrap();
        assert_eq!(launch.buffer(0), Some(&[0][..]));
    }
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let constant = |levels: usize| {
        let ty = |depth: usize| format!("{}i32{}", "[1 x ".repeat(depth), "]".repeat(depth));
        let value = (0..levels).fold("7".to_owned(), |inner, depth| format!("[{} {inner}]", ty(depth)));
        kernel("", &format!("store {} {value}, ptr addrspace(1) %p", ty(levels)))
    };
    let expression = |levels: usize| {
        let sum = format!("{}i32 1{}", "i32 add (".repeat(levels), ", i32 1)".repeat(levels));
        kernel("", &format!("store {sum}, ptr addrspace(1) %p"))
    };
    let limit = limits::NESTING as usize;
    for cpu in FAMILIES {
        for text in [constant, expression] {
            assert_eq!(compile(&text(limit - 1), cpu), Ok(()));
            assert!(refusal(&text(limit + 1), cpu).contains("limit of 64 levels"));
        }
    }
}

#[test]
fn named_types_nest_as_deeply_whichever_is_read_first() {
    for first in [0, 40] {
        ends_at(limits::NESTING as usize, "limit of 64 levels", |levels| {
            let types = lines(levels, |n| format!("%t{} = type {{ %t{n} }}", n + 1)).replace("%t0", "i32");
            let step = |n| format!("%p{n} = getelementptr %t{n}, ptr addrspace(1) %p, i32 %n\n");
            kernel(&types, &(step(first + 1) + &step(levels)))
        });
    }
}

/// No limit bounds these chains, so no pass may follow one by recursion.
#[test]
fn long_chains_fit_the_stack() {
    const LINKS: usize = 20_000;
    let chain = |first: &str, link: &dyn Fn(usize) -> String, last: &str| {
        kernel("", &format!("{first}\n{}{}", lines(LINKS, link), last.replace("LAST", &LINKS.to_string())))
    };
    let store = "store i32 %vLAST, ptr addrspace(1) %p";
    let values = chain("%v0 = add i32 %n, 1", &|n| format!("%v{} = mul i32 %v{n}, %v{n}", n + 1), store);
    let pointers = chain(
        "%v0 = addrspacecast ptr addrspace(1) %p to ptr",
        &|n| format!("%v{} = getelementptr i8, ptr %v{n}, i32 %n", n + 1),
        "store i8 1, ptr %vLAST",
    );
    let phis = chain(
        "b0: %v0 = add i32 %n, 1",
        &|n| format!("br label %b{0}\nb{0}: %v{0} = phi i32 [ %v{n}, %b{n} ]", n + 1),
        store,
    );
    let call = |n| format!("define void @f{n}() {{\ncall void @f{}()\nret void\n}}", n + 1);
    let calls =
        kernel(&format!("{}define void @f2000() {{ ret void }}", lines(2000, call)), "call void @f0()");
    for cpu in FAMILIES {
        for text in [&values, &pointers, &phis, &calls] {
            assert_eq!(compile(text, cpu), Ok(()));
        }
    }
}

#[test]
fn too_much_lds_is_told_by_how_much() {
    let body =
        "%at = getelementptr i8, ptr addrspace(3) @tile, i32 %n\nstore volatile i8 1, ptr addrspace(3) %at";
    let text = |bytes: u32| kernel(&format!("@tile = addrspace(3) global [{bytes} x i8] undef"), body);
    for (cpu, room) in [("gfx1100", 65536), ("cypress", 32768), ("sm_90", 49152)] {
        assert_eq!(compile(&text(room), cpu), Ok(()));
        let message = refusal(&text(room + 12), cpu);
        assert!(message.contains(" 12 bytes more") && message.contains(&room.to_string()), "{message}");
    }
}

#[test]
fn too_many_registers_are_told_by_how_many() {
    // R600 keeps a word in each channel of a register, and here all 1024 are live at once.
    let body = "%v = load volatile <1024 x i32>, ptr addrspace(1) %p\nstore volatile <1024 x i32> %v, ptr addrspace(1) %p";
    let message = refusal(&kernel("", body), "cypress");
    let excess = message.strip_prefix("this kernel needs at least ").and_then(|rest| rest.split_once(' '));
    let (excess, rest) = excess.expect(&message);
    assert!(excess.parse::<u32>().unwrap() >= 1024 / 4 - 124, "{message}");
    assert!(rest.starts_with("more than the 124 registers"), "{message}");

    let mut options = Options::new(Target::parse("gfx1100", "").unwrap());
    options.limits.vgprs = Some(2);
    let error = wavelift::compile(copy_of("<4 x i32>"), &options).unwrap_err();
    assert!(error.message().contains("at least 2 more than the 2 VGPRs"), "{error}");
}

#[test]
fn too_large_a_stack_is_told_its_size() {
    let text = |bytes: u64| {
        let slot = format!("%slot = alloca [{bytes} x i8], addrspace(5)");
        let at = "%at = getelementptr i8, ptr addrspace(5) %slot, i32 %n";
        kernel("", &format!("{slot}\n{at}\nstore volatile i8 1, ptr addrspace(5) %at"))
    };
    for cpu in FAMILIES {
        assert!(refusal(&text(limits::SLOT_BYTES), cpu).contains("16777216"));
        assert!(refusal(&text(limits::SLOT_BYTES + 1), cpu).contains("16 MiB"));
    }
}

#[test]
fn a_short_text_cannot_grow_without_bound() {
    let slot =
        "%slot = alloca [256 x i8], addrspace(5)\n%at = getelementptr i8, ptr addrspace(5) %slot, i32 %n\n";
    let copy = "call void @llvm.memcpy(ptr addrspace(5) %at, ptr addrspace(1) %p, i32 200, i1 true)\n";
    for cpu in ["cypress", "sm_90"] {
        assert!(
            refusal(&kernel("", &(slot.to_owned() + &copy.repeat(2000))), cpu).contains("limit of 500000")
        );
    }
}

#[test]
fn uniform_values_that_overflow_the_lanes_go_to_the_stack() {
    const COUNT: usize = 1500;
    let phis = lines(COUNT, |n| format!("%v{n} = phi i32 [ {n}, %entry ], [ %v{}, %loop ]", (n + 1) % COUNT));
    let body = format!(
        "entry: %lane = call i32 @llvm.amdgcn.workitem.id.x()
         %own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
         %goal = load i32, ptr addrspace(1) %own
         br label %loop
         loop: {phis}
         %again = icmp ult i32 %v0, %goal
         br i1 %again, label %loop, label %done
         done: store i32 %v1400, ptr addrspace(1) %own"
    );
    let goals = crate::everywhere::buffer([0, 3, 2]);
    let launch = Launch::new("k", &[3], &[3], vec![goals, Arg::Bytes(vec![0; 4])]).unwrap();
    for name in ["gfx900", "gfx942", "gfx1030", "gfx1100/64", "gfx1201"] {
        let mut options = Options::new(crate::everywhere::target(name));
        options.limits.vgprs = Some(12);
        options.verify = true;
        let output = wavelift::compile(kernel("", &body), &options).unwrap();
        assert!(output.kernels[0].scratch_bytes > 0);
        let found = crate::harness::execute::simulate(&output.bytes, &launch).unwrap();
        assert_eq!(found.buffer(0).unwrap(), [1400_u32, 1403, 1402].map(u32::to_le_bytes).concat());
    }
}

#[test]
fn what_no_target_takes_is_a_fault_of_the_input() {
    let undefined = kernel("declare void @f()", "call void @f()");
    for cpu in FAMILIES {
        assert_eq!(compile(&undefined, cpu).unwrap_err().kind(), ErrorKind::Input);
    }
}
