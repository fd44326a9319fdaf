//! Floating-point operations and conversions.

use super::case::Case;

const FLOATS: [&str; 4] = ["half", "bfloat", "float", "double"];
const INTEGERS: [&str; 8] = ["i1", "i8", "i16", "i32", "i48", "i64", "i100", "i128"];

#[test]
fn correctly_rounded_operations() {
    for ty in FLOATS {
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            Case::binary(ty, op).check();
        }
        for name in ["sqrt", "fabs", "floor", "ceil", "trunc", "rint", "round", "canonicalize"] {
            Case::call(ty, name, &[ty]).check();
        }
        for name in ["minimum", "maximum", "copysign"] {
            Case::call(ty, name, &[ty, ty]).check();
        }
        for divisor in ["4.0", "-0.5", "3.0"] {
            Case::new(ty, &[ty], format!("%r = fdiv {ty} %a, {divisor}")).check();
        }
        for exponent in ["i8", "i32", "i64"] {
            Case::call(ty, "ldexp", &[ty, exponent]).check();
        }
        Case::call(ty, "fma", &[ty, ty, ty]).check();
        Case::new(ty, &[ty], format!("%r = fneg {ty} %a")).check();
    }
}

#[test]
fn comparisons_and_classes() {
    for ty in FLOATS {
        for predicate in ["oeq", "one", "olt", "uge", "uno", "une"] {
            Case::new("i1", &[ty, ty], format!("%r = fcmp {predicate} {ty} %a, %b")).check();
        }
        for class in [3, 0x90, 0x108, 0x260] {
            Case::new("i1", &[ty], format!("%r = call i1 @llvm.is.fpclass({ty} %a, i32 {class})")).check();
        }
    }
}

/// `%ok` if the magnitude of `value` is in this range, whose ends are doubles.
fn within(name: &str, ty: &str, value: &str, least: f64, bound: f64) -> String {
    let widen = if ty == "double" { "bitcast" } else { "fpext" };
    format!(
        "%{name}.wide = {widen} {ty} {value} to double
         %{name}.size = call double @llvm.fabs(double %{name}.wide)
         %{name}.low = fcmp oge double %{name}.size, {:#018x}
         %{name}.high = fcmp olt double %{name}.size, {:#018x}
         %{name} = and i1 %{name}.low, %{name}.high\n",
        least.to_bits(),
        bound.to_bits()
    )
}

#[test]
fn fraction_and_exponent() {
    for ty in FLOATS {
        let body = format!(
            "%pair = call {{{ty}, i32}} @llvm.frexp({ty} %a)
             %exponent = extractvalue {{{ty}, i32}} %pair, 1
             store i32 %exponent, ptr %out
             %r = extractvalue {{{ty}, i32}} %pair, 0"
        );
        Case::new(ty, &[ty], body).when(within("ok", ty, "%a", 0.0, f64::INFINITY)).check();
    }
}

#[test]
fn conversions_between_floats() {
    for (narrow, wide) in [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
        Case::cast(FLOATS[narrow], "fpext", FLOATS[wide]).check();
        Case::cast(FLOATS[wide], "fptrunc", FLOATS[narrow]).check();
    }
}

#[test]
fn conversions_with_integers() {
    for float in FLOATS {
        for int in INTEGERS {
            let bound = (1u128 << (int[1..].parse::<u32>().unwrap() - 1)) as f64;
            Case::cast(int, "uitofp", float).check();
            Case::cast(int, "sitofp", float).check();
            Case::call(int, "fptoui.sat", &[float]).check();
            Case::call(int, "fptosi.sat", &[float]).check();
            Case::cast(float, "fptosi", int).when(within("ok", float, "%a", 0.0, bound)).check();
            let body =
                format!("%size = call {float} @llvm.fabs({float} %a)\n%r = fptoui {float} %size to {int}");
            Case::new(int, &[float], body).when(within("ok", float, "%a", 0.0, 2.0 * bound)).check();
        }
    }
}

#[test]
fn loose_division_and_roots() {
    Case::new("float", &["float"; 2], "%r = fdiv float %a, %b, !fpmath !{float 2.5}").ulps(2).check();
    Case::new("float", &["float"], "%r = call float @llvm.sqrt(float %a), !fpmath !{float 3.0}")
        .ulps(1)
        .check();
    for (ty, bound) in [("half", 100.0), ("float", 1e15), ("double", 1e100)] {
        let guard = within("x", ty, "%a", 1.0 / bound, bound) + &within("y", ty, "%b", 1.0 / bound, bound);
        let guard = guard + "%ok = and i1 %x, %y";
        Case::binary(ty, "fdiv afn").when(&guard).ulps(2).check();
        Case::new(ty, &[ty; 2], format!("%r = fdiv arcp {ty} %a, 3.0")).when(&guard).ulps(1).check();
        let body =
            format!("%root = call afn {ty} @llvm.sqrt({ty} %a)\n%r = fdiv afn contract {ty} 1.0, %root");
        Case::new(ty, &[ty; 2], body).when(&guard).ulps(2).check();
    }
}

#[test]
fn kernels_that_flush_denormals() {
    Case::binary("float", "fdiv").flushing().check();
    Case::binary("half", "fdiv").flushing().check();
    for (name, ulps) in [("sqrt", 0), ("exp2", 1), ("log2", 1), ("exp", 2), ("log", 2)] {
        Case::call("float", name, &["float"]).flushing().ulps(ulps).check();
    }
}

#[test]
fn transcendental_functions() {
    for ty in ["half", "bfloat", "float"] {
        for (name, ulps) in [("exp2", 1), ("log2", 1), ("exp", 2), ("exp10", 2), ("log", 2), ("log10", 2)] {
            Case::call(ty, name, &[ty]).ulps(ulps).check();
        }
        for name in ["sin", "cos"] {
            Case::call(ty, name, &[ty]).when(within("ok", ty, "%a", 1e-3, 1.25)).ulps(8).check();
        }
        // The error of the logarithm grows with the exponent of the result.
        Case::call(ty, "pow", &[ty, ty]).ulps(if ty == "float" { 256 } else { 1 }).check();
    }
}

#[test]
fn integer_powers() {
    for ty in ["float", "double"] {
        for exponent in ["0", "1", "5", "-6", "%n"] {
            let body = format!("%n = ashr i32 %b, 28\n%r = call {ty} @llvm.powi({ty} %a, i32 {exponent})");
            Case::new(ty, &[ty, "i32"], body).when(within("ok", ty, "%a", 1e-3, 1e3)).ulps(8).check();
        }
    }
}
