//! Integer operations of every kind of width.

use super::case::Case;

const WIDTHS: [u32; 10] = [1, 5, 8, 16, 24, 32, 48, 64, 100, 128];

fn each_width(from: u32, check: impl Fn(&str, u32)) {
    WIDTHS.into_iter().filter(|&width| width >= from).for_each(|width| check(&format!("i{width}"), width));
}

#[test]
fn arithmetic_and_comparisons() {
    each_width(1, |ty, width| {
        for op in ["add", "sub", "mul", "and", "xor"] {
            Case::binary(ty, op).check();
        }
        for op in ["shl", "lshr", "ashr"] {
            Case::binary(ty, op).when(format!("%ok = icmp ule {ty} %b, {}", width - 1)).check();
        }
        for predicate in ["eq", "ne", "ult", "uge", "slt", "sge", "sgt"] {
            Case::new("i1", &[ty, ty], format!("%r = icmp {predicate} {ty} %a, %b")).check();
        }
    });
}

#[test]
fn shifts_and_rotations_by_constants() {
    each_width(5, |ty, width| {
        for count in [0, 1, width / 2, width / 2 + 1, width - 1] {
            for op in ["shl", "lshr", "ashr"] {
                Case::new(ty, &[ty], format!("%r = {op} {ty} %a, {count}")).check();
            }
            for op in ["fshl", "fshr"] {
                Case::new(
                    ty,
                    &[ty, ty],
                    format!("%r = call {ty} @llvm.{op}({ty} %a, {ty} %b, {ty} {count})"),
                )
                .check();
            }
        }
        Case::new(ty, &[ty, ty], format!("%r = call {ty} @llvm.fshl({ty} %a, {ty} %a, {ty} %b)")).check();
    });
}

#[test]
fn intrinsics() {
    each_width(5, |ty, width| {
        for name in ["smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"] {
            Case::call(ty, name, &[ty, ty]).check();
        }
        for name in ["ushl.sat", "sshl.sat"] {
            Case::call(ty, name, &[ty, ty]).when(format!("%ok = icmp ult {ty} %b, {width}")).check();
        }
        for name in ["abs", "ctlz", "cttz"] {
            Case::new(ty, &[ty], format!("%r = call {ty} @llvm.{name}({ty} %a, i1 false)")).check();
        }
        for name in ["ctpop", "bitreverse"].into_iter().chain((width % 16 == 0).then_some("bswap")) {
            Case::call(ty, name, &[ty]).check();
        }
        for (name, result) in [("ucmp", "i8"), ("scmp", "i32"), ("scmp", "i64")] {
            Case::call(result, name, &[ty, ty]).check();
        }
        for name in ["fshl", "fshr"] {
            Case::call(ty, name, &[ty, ty, ty]).check();
        }
    });
}

#[test]
fn overflow() {
    each_width(1, |ty, _| {
        for name in ["uadd", "sadd", "usub", "ssub", "umul", "smul"] {
            let body = format!(
                "%pair = call {{{ty}, i1}} @llvm.{name}.with.overflow({ty} %a, {ty} %b)
                 %value = extractvalue {{{ty}, i1}} %pair, 0
                 store {ty} %value, ptr %out
                 %r = extractvalue {{{ty}, i1}} %pair, 1"
            );
            Case::new("i1", &[ty, ty], body).check();
        }
    });
}

#[test]
fn casts_between_widths() {
    each_width(1, |narrow, narrow_width| {
        each_width(narrow_width + 1, |wide, _| {
            Case::cast(wide, "trunc", narrow).check();
            Case::cast(narrow, "zext", wide).check();
            Case::cast(narrow, "sext", wide).check();
        });
    });
}

/// Dividing by zero, or the least number by minus one, is undefined.
fn divisible(ty: &str, width: u32, divisor: &str) -> String {
    format!(
        "%nonzero = icmp ne {ty} {divisor}, 0
         %not_minus_one = icmp ne {ty} {divisor}, -1
         %not_least = icmp ne {ty} %a, {}
         %fits = or i1 %not_minus_one, %not_least
         %ok = and i1 %nonzero, %fits",
        i128::MIN >> (128 - width)
    )
}

#[test]
fn division_by_variables() {
    each_width(5, |ty, width| {
        for op in ["udiv", "urem", "sdiv", "srem"] {
            Case::binary(ty, op).when(divisible(ty, width, "%b")).check();
        }
    });
}

#[test]
fn division_by_constants() {
    for width in [16, 32, 64] {
        let ty = &format!("i{width}");
        let least = i128::MIN >> (128 - width);
        for divisor in
            [1, -1, 2, 3, -3, 7, 14, -16, 641, 10_000, least, least + 1, -1 - least, -least / 2 + 1]
        {
            for op in ["udiv", "urem", "sdiv", "srem"] {
                let case = Case::new(ty, &[ty], format!("%r = {op} {ty} %a, {divisor}"));
                case.when(divisible(ty, width, &divisor.to_string())).check();
            }
        }
    }
}

#[test]
fn exact_division() {
    for (ty, op, divisor) in
        [("i32", "udiv", 12), ("i32", "sdiv", -12), ("i64", "sdiv", 56), ("i64", "udiv", 7)]
    {
        let remainder = op.replace("div", "rem");
        let case =
            Case::new(ty, &[ty], format!("%x = sub {ty} %a, %rest\n%r = {op} exact {ty} %x, {divisor}"));
        case.when(format!("%rest = {remainder} {ty} %a, {divisor}\n%ok = icmp eq i1 true, true")).check();
    }
}

/// Known bounds choose shorter sequences, each of which must hold right up to its bound.
#[test]
fn division_of_bounded_operands() {
    for (ty, width) in [("i32", 32), ("i64", 64)] {
        for bits in [4, 10, 16, 21, 22, 24, 31, 32, 33].into_iter().filter(|&bits| bits < width) {
            for (shift, op) in [("lshr", "udiv"), ("lshr", "srem"), ("ashr", "sdiv"), ("ashr", "srem")] {
                let cut = format!("%x = {shift} {ty} %a, {0}\n%y = {shift} {ty} %b, {0}", width - bits);
                for divisor in ["%y", "7", "14", "-49"] {
                    let case = Case::new(ty, &[ty, ty], format!("%r = {op} {ty} %x, {divisor}"));
                    case.when(format!("{cut}\n%ok = icmp ne {ty} {divisor}, 0")).check();
                }
            }
        }
    }
}

#[test]
fn loops_and_switches() {
    each_width(5, |ty, _| {
        let body = format!(
            "br label %loop
           loop:
             %sum = phi {ty} [%a, %body], [%next, %again]
             %trips = phi i8 [0, %body], [%more, %again]
             %more = add i8 %trips, 1
             switch {ty} %sum, label %again [{ty} 2, label %done  {ty} -3, label %done]
           again:
             %next = add {ty} %sum, %b
             %stop = icmp eq i8 %more, 3
             br i1 %stop, label %done, label %loop
           done:
             %r = phi {ty} [-5, %loop], [-5, %loop], [%next, %again]"
        );
        Case::new(ty, &[ty, ty], body).check();
    });
}
