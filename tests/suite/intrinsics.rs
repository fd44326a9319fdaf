//! Each cross-lane, dot-product and matrix intrinsic gives the interpreter's values on the targets
//! that have it, and is refused by name on the others.

mod arithmetic;
mod images;
mod lanes;
mod lds;
mod matrices;
mod sequencer;

use wavelift::Target;
use wavelift_ir::{Intrinsic, MatrixFamily, Number, Product, Type};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, check, compile, describe, results, targets};

const LANES: u32 = 64;
/// Each lane has this many words in each buffer, which is enough for any operand.
const ROW: u32 = 32;

/// Which targets have an intrinsic.
type Has = fn(Target) -> bool;

/// Whether the name of `target`, or of the oldest processor with its instructions, has one of the prefixes.
fn is_among(target: Target, prefixes: &str) -> bool {
    let name = match target.name() {
        "gfx902" | "gfx904" | "gfx909" | "gfx90c" | "gfx9-generic" => "gfx900",
        "gfx9-4-generic" => "gfx942",
        "gfx1013" | "gfx10-1-generic" => "gfx1010",
        name => name,
    };
    prefixes.split(' ').any(|prefix| name.starts_with(prefix))
}

/// The matrix intrinsics of one family.
pub fn products(family: MatrixFamily) -> impl Iterator<Item = (Intrinsic, Product)> {
    let all = Intrinsic::ALL.iter().filter_map(|&each| Some((each, each.matrix_product()?)));
    all.filter(move |(_, product)| product.family == family)
}

/// A buffer of small whole numbers of type `element`, whose products and sums are exact in any order.
fn numbers(element: Type, seed: u32) -> Arg {
    let mut state = seed;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let small = (state >> 16) as usize % 5;
        match element {
            // The low word of such a `double` is zero.
            Type::F64 => ((small as f64 - 2.0).to_bits() >> 32) as u32,
            Type::F32 => (small as f32 - 2.0).to_bits(),
            Type::F16 => [0xc000, 0xbc00, 0, 0x3c00, 0x4000][small],
            Type::BF16 => [0xc000, 0xbf80, 0, 0x3f80, 0x4000][small],
            _ => (state ^ state >> 15) >> (32 - element.bits()),
        }
    };
    if element == Type::F64 {
        return buffer((0..LANES * ROW / 2).flat_map(|_| [0, next()]));
    }
    let word = |_| (0..32).step_by(element.bits() as usize).fold(0, |word, shift| word | next() << shift);
    buffer((0..LANES * ROW).map(word))
}

/// One call of an intrinsic on `%a` and `%b`, of type `factor`, and `%c`, of the type of the result.
struct Call {
    name: &'static str,
    factor: Type,
    result: Type,
    /// With `A`, `B` and `C` for the three typed values.
    arguments: String,
    /// What the bits of the factors, and those of `%c`, hold.
    elements: [Type; 2],
    /// The factors repeat after so many lanes.
    period: u32,
    /// Only this half of each word of the result is defined.
    half: Option<u32>,
}

impl Call {
    fn text(&self) -> String {
        let Self { name, factor, result, period, .. } = self;
        let arguments = self.arguments.replace('A', &format!("{factor} %a"));
        let arguments = arguments.replace('B', &format!("{factor} %b")).replace('C', &format!("{result} %c"));
        let kept = match self.half {
            None => format!("bitcast {result} %result to {result}"),
            Some(half) => {
                let picks: Vec<_> =
                    (0..result.lanes()).map(|lane| format!("i32 {}", lane & !1 | half)).collect();
                let mask = format!("{} <{}>", result.with_element(Type::I32), picks.join(", "));
                format!("shufflevector {result} %result, {result} poison, {mask}")
            }
        };
        format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %as, ptr addrspace(1) %bs, ptr addrspace(1) %cs, i32 %five) {{
               %lane = call i32 @llvm.amdgcn.workitem.id.x()
               %row = urem i32 %lane, {period}
               %a.at = getelementptr [{ROW} x i32], ptr addrspace(1) %as, i32 %row
               %b.at = getelementptr [{ROW} x i32], ptr addrspace(1) %bs, i32 %row
               %c.at = getelementptr [{ROW} x i32], ptr addrspace(1) %cs, i32 %lane
               %out.at = getelementptr [{ROW} x i32], ptr addrspace(1) %out, i32 %lane
               %a = load {factor}, ptr addrspace(1) %a.at
               %b = load {factor}, ptr addrspace(1) %b.at
               %c = load {result}, ptr addrspace(1) %c.at
               %odd = trunc i32 %lane to i1
               %mirror = xor i32 %lane, 21
               %address = shl i32 %mirror, 2
               %result = call {result} @llvm.{name}({arguments})
               %kept = {kept}
               store {result} %kept, ptr addrspace(1) %out.at
               ret void
             }}"
        )
    }

    fn check(&self, target: Target, exists: bool) {
        let text = self.text();
        if !exists {
            let refusal = compile(&text, target).err().unwrap_or_default();
            assert!(refusal.contains(self.name), "on {}: {refusal:?}\n{text}", describe(target));
            return;
        }
        let [factors, sums] = self.elements;
        let mut args = vec![buffer((0..LANES * ROW).map(|_| 0))];
        args.extend([numbers(factors, 1), numbers(factors, 2), numbers(sums, 3)]);
        args.push(Arg::Bytes(5_u32.to_le_bytes().into()));
        let found = results(&text, &Launch::new("k", &[LANES], &[LANES], args).unwrap(), target);
        assert!(found.iter().any(|&word| word != 0), "{text}");
    }
}

fn check_everywhere(name: &'static str, types: [Type; 2], arguments: &str, has: Has) {
    let [factor, result] = types;
    let elements = types.map(|ty| if ty.is_float() && ty.bits() == 32 { ty.element() } else { Type::I32 });
    let call =
        Call { name, factor, result, arguments: arguments.into(), elements, period: LANES, half: None };
    targets().for_each(|target| call.check(target, has(target)));
}

#[test]
fn lanes_exchange_values_of_any_width() {
    let (all, gfx9, rdna): (Has, Has, Has) =
        (|_| true, |target| is_among(target, "gfx9"), |target| is_among(target, "gfx1"));
    let rows: &[(&str, &str, Has)] = &[
        ("amdgcn.readfirstlane", "A", all),
        ("amdgcn.readlane", "A, i32 19", all),
        ("amdgcn.readlane", "A, i32 %five", all),
        ("amdgcn.update.dpp", "A, B, i32 27, i32 15, i32 15, i1 false", all),
        ("amdgcn.update.dpp", "A, B, i32 275, i32 5, i32 14, i1 false", all),
        ("amdgcn.update.dpp", "A, A, i32 258, i32 15, i32 15, i1 true", all),
        ("amdgcn.update.dpp", "A, B, i32 320, i32 15, i32 15, i1 false", all),
        ("amdgcn.update.dpp", "A, B, i32 312, i32 15, i32 15, i1 false", gfx9),
        ("amdgcn.update.dpp", "A, B, i32 323, i32 12, i32 15, i1 false", gfx9),
        ("amdgcn.update.dpp", "A, B, i32 339, i32 15, i32 15, i1 false", |target| {
            !is_among(target, "gfx900 gfx906 gfx908")
        }),
        ("amdgcn.update.dpp", "A, B, i32 357, i32 15, i32 15, i1 false", rdna),
        ("amdgcn.mov.dpp", "A, i32 291, i32 15, i32 15, i1 true", all),
        ("amdgcn.permlane16", "A, B, i32 324508639, i32 %five, i1 false, i1 false", rdna),
        ("amdgcn.permlanex16", "A, B, i32 1985229328, i32 -19088744, i1 true, i1 true", rdna),
        ("amdgcn.permlane64", "A", |target| is_among(target, "gfx11 gfx12")),
    ];
    for &(name, arguments, has) in rows {
        for ty in [Type::I16, Type::F32, Type::I64] {
            check_everywhere(name, [ty; 2], arguments, has);
        }
    }
    for (name, arguments) in [
        ("amdgcn.writelane", "i32 %five, i32 9, A"),
        ("amdgcn.writelane", "i32 1000, i32 %five, A"),
        ("amdgcn.ds.permute", "i32 %address, A"),
        ("amdgcn.ds.bpermute", "i32 %address, A"),
        ("amdgcn.ds.swizzle", "A, i32 5151"),
        ("amdgcn.ds.swizzle", "A, i32 32795"),
        ("amdgcn.mbcnt.lo", "A, B"),
        ("amdgcn.mbcnt.hi", "A, B"),
    ] {
        check_everywhere(name, [Type::I32; 2], arguments, all);
    }
    check_everywhere("amdgcn.ballot", [Type::I64; 2], "i1 %odd", all);
    check_everywhere("amdgcn.ballot", [Type::I32; 2], "i1 %odd", all);
}

#[test]
fn masks_come_from_comparisons_and_go_back_to_lanes() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %real = uitofp i32 %lane to float
          %below = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %lane, i32 9, i32 36)
          %from = call i64 @llvm.amdgcn.fcmp.i64.f32(float %real, float 4.0, i32 3)
          %both = and i64 %below, %from
          %moved = shl i64 %both, 1
          %own = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %moved)
          %word = zext i1 %own to i32
          %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
          store i32 %word, ptr addrspace(1) %at
          call void @llvm.amdgcn.s.waitcnt(i32 0)
          ret void
        }";
    let expected: Vec<_> = (0..LANES).map(|lane| u32::from((5..10).contains(&lane))).collect();
    check(text, &Launch::new("k", &[LANES], &[LANES], vec![buffer([7; LANES as usize])]).unwrap(), &expected);
}

#[test]
fn dot_products() {
    let most: Has = |target| !is_among(target, "gfx900 gfx1010");
    let older: Has = |target| !is_among(target, "gfx900 gfx1010 gfx11 gfx12");
    let newer: Has = |target| is_among(target, "gfx11 gfx12");
    let words = [Type::I32; 2];
    let shorts = [Type::I16.vector(2), Type::I32];
    for clamp in [false, true] {
        let arguments = format!("A, B, C, i1 {clamp}");
        for name in ["amdgcn.sdot4", "amdgcn.udot4", "amdgcn.sdot8", "amdgcn.udot8"] {
            check_everywhere(name, words, &arguments, most);
        }
        check_everywhere("amdgcn.sdot2", shorts, &arguments, older);
        check_everywhere("amdgcn.udot2", shorts, &arguments, older);
        check_everywhere("amdgcn.sudot4", words, &format!("i1 true, A, i1 false, B, C, i1 {clamp}"), newer);
    }
    check_everywhere("amdgcn.sdot4", words, "A, i32 -16909061, i32 %five, i1 false", most);
    check_everywhere("amdgcn.udot2", shorts, "A, <2 x i16> <i16 3, i16 0>, i32 7, i1 false", older);
    let halves = [Type::F16.vector(2), Type::F32];
    check_everywhere("amdgcn.fdot2", halves, "A, B, C, i1 false", most);
    check_everywhere("amdgcn.fdot2", halves, "A, <2 x half> <half 1.0, half 2.0>, float 1.0, i1 false", most);
}

#[test]
fn every_mfma_shape() {
    const ALL: &str = "gfx908 gfx90a gfx942 gfx950";
    for (intrinsic, product) in products(MatrixFamily::Mfma) {
        let [bits, _] = product.factor_bits(LANES);
        let (factor, processors) = match (product.factors[0], bits) {
            // Those of 8-bit floats have tests of their own.
            (Number::Fp8 | Number::Bf8, _) => continue,
            (Number::F64, _) => (Type::F64, "gfx90a gfx942 gfx950"),
            (Number::F32, _) => (Type::F32, ALL),
            (Number::Xf32, _) => (Type::F32.vector(2), "gfx942"),
            (Number::I8, 32) if product.blocks == 1 => (Type::I32, "gfx908 gfx90a"),
            (Number::I8, 32) => (Type::I32, ALL),
            (Number::I8, 64) => (Type::I64, "gfx942 gfx950"),
            (Number::I8, _) => (Type::I32.vector(4), "gfx950"),
            (Number::F16, 64) => (Type::F16.vector(4), ALL),
            (_, 32) => (Type::I16.vector(2), "gfx908 gfx90a"),
            (_, 64) => (Type::I16.vector(4), "gfx90a gfx942 gfx950"),
            (number, _) => (number.ty().vector(8), "gfx950"),
        };
        let name = intrinsic.name();
        let sums = product.sums(LANES);
        let result = if sums == 1 { product.sum.ty() } else { product.sum.ty().vector(sums) };
        let elements = [product.factors[0].ty(), product.sum.ty()];
        for operands in ["A, B, C".into(), format!("A, A, {result} zeroinitializer")] {
            let arguments = format!("{operands}, i32 0, i32 0, i32 0");
            let call = Call { name, factor, result, arguments, elements, period: LANES, half: None };
            // The generic processor has what gfx942 and gfx950 both have.
            let exists = |target: Target| {
                is_among(target, processors)
                    && (target.name() != "gfx9-4-generic" || processors.contains("gfx950"))
            };
            targets().for_each(|target| call.check(target, exists(target)));
        }
    }
}

#[test]
fn every_wmma_at_both_wave_sizes() {
    let rows = [
        (Intrinsic::WmmaF32F16, Type::F16, Type::F32, "A, B, C"),
        (Intrinsic::WmmaF32F16, Type::F16, Type::F32, "A, A, C"),
        (Intrinsic::WmmaF32Bf16, Type::BF16, Type::F32, "A, B, C"),
        (Intrinsic::WmmaF16F16, Type::F16, Type::F16, "A, B, C, i1 false"),
        (Intrinsic::WmmaF16F16, Type::F16, Type::F16, "A, B, C, i1 true"),
        (Intrinsic::WmmaBf16Bf16, Type::BF16, Type::BF16, "A, B, C, i1 false"),
        (Intrinsic::WmmaI32Iu8, Type::I8, Type::I32, "i1 true, A, i1 false, B, C, i1 false"),
        (Intrinsic::WmmaI32Iu8, Type::I8, Type::I32, "i1 false, A, i1 true, B, C, i1 true"),
        (Intrinsic::WmmaI32Iu4, Type::int(4), Type::I32, "i1 true, A, i1 false, B, C, i1 false"),
    ];
    let words = |bits: u32| if bits == 32 { Type::I32 } else { Type::I32.vector(bits / 32) };
    for (intrinsic, element, sum, arguments) in rows {
        for target in targets() {
            // gfx11 repeats the factors in every 16 lanes, and gives each sum a whole word.
            let is_gfx12 = is_among(target, "gfx12");
            let lanes = target.wave_size();
            let (period, sum_bits) = if is_gfx12 { (lanes, sum.bits()) } else { (16, 32) };
            let call = Call {
                name: intrinsic.name(),
                factor: words((256 / period * element.bits()).max(32)),
                result: sum.vector(256 / lanes * sum_bits / sum.bits()),
                arguments: arguments.into(),
                elements: [element, sum],
                period,
                half: (sum_bits > sum.bits()).then(|| arguments.ends_with("true").into()),
            };
            let asks_for_upper_halves = sum == Type::F16 && arguments.ends_with("true");
            call.check(target, is_among(target, if asks_for_upper_halves { "gfx11" } else { "gfx11 gfx12" }));
        }
    }
}

/// A kernel in which each lane runs `body`, which may read `%lane` and the buffer `%in`, and then writes
/// `%result` to its row of the output.
fn per_lane(result: &str, globals: &str, body: &str) -> String {
    format!(
        "{globals}
         define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
         entry:
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %out.at = getelementptr {result}, ptr addrspace(1) %out, i32 %lane
           {body}
           store {result} %result, ptr addrspace(1) %out.at
           ret void
         }}"
    )
}

/// Runs such a kernel in one workgroup, whose lanes write so many `words` each.
fn run(text: &str, target: Target, lanes: u32, words: u32, input: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let args = vec![buffer((0..lanes * words).map(|_| 0)), buffer(input)];
    results(text, &Launch::new("k", &[lanes], &[lanes], args).unwrap(), target)
}

/// The targets among `processors`. All others must refuse `text`, and name the `intrinsic`.
fn only(processors: &str, intrinsic: &str, text: &str) -> Vec<Target> {
    let usual = || targets().filter(|target| !target.name().contains("generic"));
    for target in usual().filter(|&target| !is_among(target, processors)) {
        let refusal = compile(text, target).err().unwrap_or_default();
        assert!(refusal.contains(intrinsic), "on {}: {refusal:?}\n{text}", describe(target));
    }
    usual().filter(|&target| is_among(target, processors)).collect()
}
