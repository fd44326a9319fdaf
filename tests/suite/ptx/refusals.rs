//! What PTX cannot do is refused by name, with its line.

use super::try_compile;

/// The refusal of a kernel with this second line.
fn refusal(line: &str, cpu: &str) -> String {
    try_compile(
        &format!("define ptx_kernel void @k(ptr %p, i32 %n, double %x) {{\n{line}\nret void\n}}"),
        cpu,
    )
    .unwrap_err()
}

#[test]
fn instructions_and_intrinsics() {
    for (line, expected) in [
        (
            "%r = call i32 @llvm.nvvm.redux.sync.add(i32 %n, i32 -1)",
            "`i32 llvm.nvvm.redux.sync.add(i32, i32)` is not supported on sm_75",
        ),
        ("%r = call i32 @llvm.amdgcn.readlane(i32 %n, i32 1)\nstore i32 %r, ptr %p", "llvm.amdgcn.readlane"),
        ("%r = call double @llvm.sin.f64(double %x)\nstore double %r, ptr %p", "`double llvm.sin(double)`"),
        ("%r = call double @llvm.log.f64(double %x)\nstore double %r, ptr %p", "`double llvm.log(double)`"),
        ("%r = call double @llvm.exp2.f64(double %x)\nstore double %r, ptr %p", "`double llvm.exp2(double)`"),
        ("%r = call i32 @llvm.nvvm.prmt.f5e(i32 %n, i32 %n, i32 %n)", "intrinsic `@llvm.nvvm.prmt.f5e`"),
        ("call void @llvm.nvvm.cp.async.wait.all()", "is not supported on sm_75, and needs sm_80"),
        ("%r = call double @llvm.nvvm.add.rz.f(double %x, double %x)", "called with the wrong types"),
        ("%r = call i32 @llvm.nvvm.reflect(ptr %p)", "must take one constant string"),
        (
            "%r = call i32 @llvm.nvvm.shfl.down.i32(i32 %n, i32 1, i32 31)",
            "intrinsic `@llvm.nvvm.shfl.down.i32`",
        ),
        ("call void @llvm.nvvm.barrier.cta.sync.all(i32 16)", "llvm.nvvm.barrier.cta.sync.all"),
        ("call void @llvm.nvvm.membar.gl(i32 1)", "called with the wrong types"),
        ("%r = load atomic i32, ptr %p monotonic, align 2", "with alignment 2"),
        ("%r = atomicrmw add ptr %p, i64 1 monotonic, align 4", "with alignment 4"),
        ("%r = atomicrmw nand ptr %p, i64 1 monotonic, align 4", "with alignment 4"),
        ("call void asm \"\", \"v\"(i32 %n)", "the constraint `v` names no kind of register"),
        ("call void asm \"\", \"r\"(double %x)", "a `double` does not fit the constraint `r`"),
        ("call void asm \"\", \"n\"(i32 %n)", "the operand for `n` must be a constant"),
        ("call void asm \"${0:x}\", \"r\"(i32 %n)", "the operand `${0:x}` cannot be written"),
        ("%slot = alloca [600000 x i8]\nstore ptr %slot, ptr %p", "the stack takes 600000 bytes"),
    ] {
        let found = refusal(line, "sm_75");
        assert!(found.starts_with("2:") && found.contains(expected), "{found}");
    }
}

#[test]
fn variables() {
    for (globals, pointer, expected) in [
        ("@a = global ptr @b\n@b = global ptr @a", "ptr", "`@a` holds an address that leads back to itself"),
        ("@a = external global i32", "ptr", "`@a` is declared but not defined"),
        ("@a = addrspace(3) global [49153 x i8] undef", "ptr addrspace(3)", "1 bytes more shared memory"),
    ] {
        let text = format!(
            "{globals}\ndefine ptx_kernel void @k() {{\nstore volatile i8 1, {pointer} @a\nret void\n}}"
        );
        let found = try_compile(&text, "sm_90").unwrap_err();
        assert!(found.starts_with("1:") && found.contains(expected), "{found}");
    }
}

#[test]
fn kernels_and_targets() {
    for (header, cpu, expected) in [
        ("@k()", "gfx1100", "this IR is for `nvptx64`"),
        ("@k([32765 x i8] %large)", "sm_90", "the arguments take 32765 bytes"),
        ("@k({} %empty)", "sm_90", "a parameter of 0 bytes"),
        ("@k() \"nvvm.maxntid\"=\"64,32\"", "sm_90", "from 1 to 1024 work-items"),
        ("@k() \"nvvm.maxntid\"=\"many\"", "sm_90", "a launch bound must be a number"),
        ("@k() \"nvvm.cluster_dim\"=\"2\"", "sm_90", "clusters"),
    ] {
        let found = try_compile(&format!("define ptx_kernel void {header} {{ ret void }}"), cpu).unwrap_err();
        assert!(found.contains(expected), "{found}");
    }
    let mode = wavelift::Target::parse("sm_90", "+wavefrontsize64").unwrap_err();
    assert_eq!(mode.to_string(), "sm_90 does not support `+wavefrontsize64`");
}
