//! Text in, text out for the passes that make IR legal, and what they refuse.

use std::fmt::Write;

use wavelift_ir::{Error, Function, Module, print_function, read, verify_function};
use wavelift_opt::amdgcn::{AtomicSupport, FloatAtomics, RemoteAtomics, expand};
use wavelift_opt::{
    Context, check_legal, infer_spaces, inline, kernarg_layout, legalise_types, lower_switches, promote,
    split_aggregates,
};

fn kernel_of(text: &str) -> (Module, Function) {
    let module = read(text).unwrap();
    let kernel = module.functions.values().find(|func| func.attributes.kernel).unwrap().clone();
    (module, kernel)
}

fn after(pass: impl FnOnce(&Module, &mut Function), text: &str) -> String {
    let (module, mut kernel) = kernel_of(text);
    pass(&module, &mut kernel);
    verify_function(&module, &kernel).unwrap();
    print_function(&module, &kernel)
}

fn lower(module: &Module, kernel: &mut Function) -> Result<(), Error> {
    inline(module, kernel)?;
    split_aggregates(module, kernel)?;
    promote(kernel);
    wavelift_opt::find_dynamic_slots(kernel);
    infer_spaces(module, kernel);
    legalise_types(module, kernel, Default::default())?;
    lower_switches(kernel);
    expand(kernel, &mut Context::new(&module.globals), AtomicSupport::default());
    check_legal(kernel, |_| false)
}

/// The message of a refusal, and the rest of the line that it points at.
fn refusal(text: &str) -> (String, &str) {
    let (module, mut kernel) = kernel_of(text);
    let error = lower(&module, &mut kernel).unwrap_err();
    (error.message, text[error.loc.offset().unwrap()..].lines().next().unwrap())
}

#[test]
fn inlining_joins_returns_and_hoists_slots() {
    let text = "define i32 @clamp(i32 %x) {
                  %slot = alloca i32
                  %big = icmp sgt i32 %x, 9
                  br i1 %big, label %cut, label %keep
                cut:
                  ret i32 9
                keep:
                  ret i32 %x
                }
                define amdgpu_kernel void @k(ptr %out, i32 %n) {
                  %r = call i32 @clamp(i32 %n)
                  store i32 %r, ptr %out
                  ret void
                }";
    insta::assert_snapshot!(after(|module, kernel| assert!(inline(module, kernel).unwrap() > 0), text));
}

#[test]
fn promotion_places_only_needed_phis() {
    let text = "define amdgpu_kernel void @k(ptr %out, i32 %n) {
                entry:
                  %sums = alloca [2 x float]
                  %indexed = alloca [4 x i32]
                  %second = getelementptr float, ptr %sums, i32 1
                  br label %outer
                outer:
                  store <2 x float> zeroinitializer, ptr %sums
                  br label %inner
                inner:
                  %old = load float, ptr %second
                  %new = fadd float %old, 1.0
                  store float %new, ptr %second
                  %at = getelementptr i32, ptr %indexed, i32 %n
                  %choice = load i32, ptr %at
                  switch i32 %choice, label %inner [i32 0, label %outer  i32 1, label %done]
                done:
                  %bits = load i32, ptr %second
                  store i32 %bits, ptr %out
                  ret void
                }";
    insta::assert_snapshot!(after(|_, kernel| assert!(promote(kernel)), text));
}

#[test]
fn spaces_spread_round_loops_and_stop_where_they_mix() {
    let text = "@tile = addrspace(3) global [64 x float] undef
                define amdgpu_kernel void @k(ptr %out, i32 %n, i1 %which) {
                entry:
                  %tile = addrspacecast ptr addrspace(3) @tile to ptr
                  br label %loop
                loop:
                  %at = phi ptr [%tile, %entry], [%next, %loop]
                  %x = load float, ptr %at
                  %next = getelementptr float, ptr %at, i32 %n
                  %again = fcmp olt float %x, 0.0
                  br i1 %again, label %loop, label %done
                done:
                  %either = select i1 %which, ptr %next, ptr %out
                  store float %x, ptr %either
                  store float %x, ptr %out
                  ret void
                }";
    insta::assert_snapshot!(after(infer_spaces, text));
}

#[test]
fn a_pointer_in_a_struct_argument_stays_global_through_copies() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(4) byref({ptr, i16}) %view) {
                  %first = alloca {ptr, i16}
                  %second = alloca {ptr, i16}
                  %third = alloca {ptr, i16}
                  call void @llvm.memcpy(ptr %first, ptr addrspace(4) %view, i32 16, i1 false)
                  call void @llvm.memcpy(ptr %second, ptr %first, i32 16, i1 false)
                  call void @llvm.memcpy(ptr %third, ptr %second, i32 16, i1 false)
                  %whole = load {ptr, i16}, ptr %third
                  %pointer = extractvalue {ptr, i16} %whole, 0
                  store i32 7, ptr %pointer
                  ret void
                }";
    let lowered = after(|module, kernel| lower(module, kernel).unwrap(), text);
    assert!(lowered.contains("store i32 7, ptr addrspace(1)") && !lowered.contains("alloca"), "{lowered}");
}

const MIXED_TYPES: &str = "
    define amdgpu_kernel void @k(ptr addrspace(1) %data, i8 %flag, i16 %step) {
    entry:
      %wanted = icmp ne i8 %flag, 0
      br i1 %wanted, label %load, label %join
    load:
      %loaded = load <4 x half>, ptr addrspace(1) %data
      br label %join
    join:
      %halves = phi <4 x half> [%loaded, %load], [zeroinitializer, %entry]
      %last = extractelement <4 x half> %halves, i32 3
      %bits = bitcast half %last to i16
      %shifted = ashr i16 %bits, %step
      store i16 %shifted, ptr addrspace(1) %data
      ret void
    }";

#[test]
fn halves_stay_packed_and_narrow_parameters_are_loaded() {
    insta::assert_snapshot!(after(
        |module, kernel| legalise_types(module, kernel, Default::default()).unwrap(),
        MIXED_TYPES
    ));
}

#[test]
fn legalising_twice_changes_nothing() {
    let (module, mut kernel) = kernel_of(MIXED_TYPES);
    legalise_types(&module, &mut kernel, Default::default()).unwrap();
    let once = (print_function(&module, &kernel), kernel.value_count());
    legalise_types(&module, &mut kernel, Default::default()).unwrap();
    assert_eq!((print_function(&module, &kernel), kernel.value_count()), once);
}

#[test]
fn arguments_are_aligned_to_their_types() {
    let (module, kernel) = kernel_of(
        "define amdgpu_kernel void @k(i8 %a, <3 x i16> %b, ptr addrspace(3) %c,
                                      ptr addrspace(4) byref({i8, i32}) align 16 %d, i1 %e) { ret void }",
    );
    let places: Vec<_> =
        kernarg_layout(&module, &kernel).iter().map(|place| (place.offset, place.size)).collect();
    assert_eq!(places, [(0, 1), (8, 8), (16, 4), (32, 8), (40, 1)]);
}

#[test]
fn expansion_follows_bounds_and_flags() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n, float %x) {
                  %any = udiv i32 %n, 7
                  %byte = and i32 %n, 255
                  %small = udiv i32 %byte, 7
                  %fast = fdiv afn float 2.0, %x
                  %exact = fdiv float 2.0, %x
                  %native = atomicrmw fadd ptr addrspace(1) %out, float %fast monotonic, !amdgpu.no.fine.grained.memory !{}
                  %looped = atomicrmw fadd ptr addrspace(1) %out, float %exact monotonic
                  ret void
                }";
    let support = AtomicSupport {
        global: FloatAtomics::ADD_F32,
        keeps_denormals: true,
        remote: RemoteAtomics::PcieOnly,
        ..AtomicSupport::default()
    };
    insta::assert_snapshot!(after(
        |module, kernel| expand(kernel, &mut Context::new(&module.globals), support),
        text
    ));
}

#[test]
fn calls_that_cannot_be_inlined_are_refused() {
    let kernel = "define amdgpu_kernel void @k() {\ncall void @f()\nret void\n}\n";
    let recursive = "define void @f() {\ncall void @g()\nret void\n}\ndefine void @g() {\ntail call void @f()\nret void\n}";
    let text = format!("{kernel}{recursive}");
    assert_eq!(
        refusal(&text),
        ("cannot inline `@f`: it is recursive, and cannot be called here".into(), "tail call void @f()")
    );
    let text = format!("{kernel}declare void @f()");
    assert_eq!(
        refusal(&text),
        ("cannot inline `@f`: it is declared but not defined".into(), "call void @f()")
    );
}

#[test]
fn exponential_growth_is_refused_before_it_happens() {
    let mut text =
        "define amdgpu_kernel void @k() {\ncall void @f99()\nret void\n}\ndefine void @f0() { ret void }"
            .to_owned();
    for level in 0..99 {
        let call = format!("call void @f{level}()\n");
        writeln!(text, "define void @f{}() {{\n{call}{call}ret void\n}}", level + 1).unwrap();
    }
    assert!(refusal(&text).0.ends_with("would grow by more than 500000 instructions"));
}

#[test]
fn what_has_no_expansion_is_refused_by_name() {
    for (line, message) in [
        ("%r = call double @llvm.exp.f64(double %x)", "`double exp(double)` is not supported"),
        ("%r = load [5000 x i8], ptr %p", "a struct or array value may have at most 4096 members"),
    ] {
        let text = format!("define amdgpu_kernel void @k(ptr %p, double %x) {{\n{line}\nret void\n}}");
        let (said, at) = refusal(&text);
        assert_eq!(said, message);
        assert!(line.ends_with(at), "{at}");
    }
}

#[test]
fn an_escaping_slot_in_a_loop_is_refused() {
    let text = "define amdgpu_kernel void @k(ptr %p) {
                  br label %loop
                loop:
                  %slot = alloca i32
                  store ptr %slot, ptr %p
                  br label %loop
                }";
    assert!(refusal(text).0.starts_with("this processor has no `alloca` in a loop"));
}
