//! Vectors and aggregates.

use super::case::Case;

/// Lanes, and the type of each.
const VECTORS: [(u32, &str); 13] = [
    (1, "i32"),
    (3, "i8"),
    (7, "i8"),
    (16, "i8"),
    (3, "i16"),
    (4, "half"),
    (5, "bfloat"),
    (5, "float"),
    (3, "i64"),
    (2, "i128"),
    (11, "i1"),
    (5, "i24"),
    (3, "i40"),
];

fn each_vector(check: impl Fn(&str, u32, &str)) {
    VECTORS.into_iter().for_each(|(lanes, lane)| check(&format!("<{lanes} x {lane}>"), lanes, lane));
}

#[test]
fn lanes_by_constant_and_variable_index() {
    each_vector(|ty, lanes, lane| {
        for index in ["%index".to_owned(), (lanes - 1).to_string()] {
            let pick = format!("%index = urem i8 %b, {lanes}\n");
            Case::new(lane, &[ty, "i8"], format!("{pick}%r = extractelement {ty} %a, i8 {index}")).check();
            Case::new(
                ty,
                &[ty, "i8", lane],
                format!("{pick}%r = insertelement {ty} %a, {lane} %c, i8 {index}"),
            )
            .check();
        }
    });
}

#[test]
fn shuffles_selects_and_phis() {
    each_vector(|ty, lanes, lane| {
        let mask = format!("<3 x i32> <i32 {}, i32 0, i32 {lanes}>", 2 * lanes - 1);
        let body = format!("%r = shufflevector {ty} %a, {ty} %b, {mask}");
        Case::new(&format!("<3 x {lane}>"), &[ty, ty], body).check();
        for condition in ["i1", &format!("<{lanes} x i1>")] {
            Case::new(ty, &[condition, ty, ty], format!("%r = select {condition} %a, {ty} %b, {ty} %c"))
                .check();
        }
        let body = format!(
            "br i1 %a, label %then, label %join
           then:
             %frozen = freeze {ty} %b
             br label %join
           join:
             %r = phi {ty} [zeroinitializer, %body], [%frozen, %then]"
        );
        Case::new(ty, &["i1", ty], body).check();
    });
}

#[test]
fn arithmetic_and_reductions() {
    each_vector(|ty, lanes, lane| {
        if !lane.starts_with('i') {
            Case::binary(ty, "fmul").check();
            Case::call(lane, "vector.reduce.fadd", &[lane, ty]).check();
            Case::call(lane, "vector.reduce.fmaximum", &[ty]).check();
            return;
        }
        Case::binary(ty, "mul").check();
        Case::binary(ty, "xor").check();
        for name in ["add", "and", "smin", "umax"] {
            Case::call(lane, &format!("vector.reduce.{name}"), &[ty]).check();
        }
        let flags = format!("<{lanes} x i1>");
        let pair = format!("{{{ty}, <{lanes} x i1>}}");
        let body = format!(
            "%pair = call {pair} @llvm.smul.with.overflow({ty} %a, {ty} %b)\n%r = extractvalue {pair} %pair, 1"
        );
        Case::new(&flags, &[ty, ty], body).check();
    });
}

#[test]
fn bit_casts() {
    let families: [&[&str]; 5] = [
        &["i16", "half", "bfloat", "<2 x i8>", "<16 x i1>"],
        &["i24", "<3 x i8>", "<2 x i12>"],
        &["i64", "double", "<2 x float>", "<4 x half>", "<4 x i16>", "<64 x i1>", "<1 x i64>"],
        &["i96", "<3 x i32>", "<4 x i24>", "<2 x i48>"],
        &["i128", "<2 x double>", "<16 x i8>", "<8 x bfloat>"],
    ];
    for family in families {
        for from in family {
            family.iter().for_each(|to| Case::cast(from, "bitcast", to).check());
        }
    }
}

#[test]
fn vectors_of_pointers() {
    let body = "%offsets = and <2 x i8> %a, <i8 7, i8 7>
                %pointers = getelementptr i8, ptr %in, <2 x i8> %offsets
                %second = extractelement <2 x ptr> %pointers, i32 1
                %r = load i8, ptr %second";
    Case::new("i8", &["<2 x i8>"], body).check();
}

#[test]
fn aggregates() {
    let ty = "{i8, [2 x {half, <2 x i16>}], {}, i64}";
    let inner = "{half, <2 x i16>}";
    let body = format!(
        "%loaded = load {ty}, ptr %in
         %member = extractvalue {ty} %loaded, 1, 1
         %changed = insertvalue {inner} %member, <2 x i16> %b, 1
         %whole = insertvalue {ty} %loaded, {inner} %changed, 1, 0
         %chosen = select i1 %c, {ty} %whole, {ty} zeroinitializer
         %odd = trunc i128 %a to i1
         br i1 %odd, label %then, label %join
       then:
         br label %join
       join:
         %joined = phi {ty} [%chosen, %body], [{{i8 1, [2 x {inner}] zeroinitializer, {{}} {{}}, i64 9}}, %then]
         store {ty} %joined, ptr %out
         %r = extractvalue {ty} %joined, 3"
    );
    Case::new("i64", &["i128", "<2 x i16>", "i1"], body).check();
}

/// Only the first 32 work-items run, which share a wave of either size.
#[test]
fn lanes_of_a_wave_exchange_any_type() {
    for ty in ["i16", "half", "float", "i64", "double", "<3 x i16>", "<2 x float>"] {
        Case::new(ty, &[ty], format!("%r = call {ty} @llvm.amdgcn.readlane({ty} %a, i32 5)"))
            .when("%ok = icmp ult i32 %lane, 32")
            .check();
    }
}
