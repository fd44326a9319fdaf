//! Wraps a few lines of IR in a kernel that tries them on many inputs.

use std::fmt::Write;

use wavelift_ir::{Type, read};
use wavelift_sim::{Arg, Launch};

use super::runs::compare_runs;
use super::values::{Random, edges, is_nan};

/// The bytes that hold one operand or result.
const FIELD: usize = 64;
/// Each work-item has this many fields of input and of output. The last of the output is `%r`.
const FIELDS: usize = 3;
const RECORD: usize = FIELD * FIELDS;
const UNWRITTEN: u8 = 0x5a;
const WORKGROUP: usize = 64;
const OPERAND_NAMES: [&str; FIELDS] = ["%a", "%b", "%c"];

/// Lines that compute `%r` from `%a`, `%b` and `%c`, starting in the block `%body`. They may also use
/// `%lane`, the work-item's own `%in` and `%out`, and `%all`, the start of every work-item's output.
pub struct Case {
    result: String,
    operands: Vec<String>,
    body: String,
    guard: String,
    preamble: String,
    ulps: u128,
    attributes: &'static str,
    without_slots: bool,
}

impl Case {
    pub fn new(result: &str, operands: &[&str], body: impl Into<String>) -> Self {
        Self {
            result: result.into(),
            operands: operands.iter().map(|&ty| ty.into()).collect(),
            body: body.into(),
            guard: "%ok = icmp eq i1 true, true".into(),
            preamble: String::new(),
            ulps: 0,
            attributes: "",
            without_slots: false,
        }
    }

    pub fn binary(ty: &str, op: &str) -> Self {
        Self::new(ty, &[ty, ty], format!("%r = {op} {ty} %a, %b"))
    }

    pub fn cast(from: &str, op: &str, to: &str) -> Self {
        Self::new(to, &[from], format!("%r = {op} {from} %a to {to}"))
    }

    pub fn call(result: &str, intrinsic: &str, operands: &[&str]) -> Self {
        let args: Vec<_> =
            operands.iter().zip(OPERAND_NAMES).map(|(ty, name)| format!("{ty} {name}")).collect();
        Self::new(result, operands, format!("%r = call {result} @llvm.{intrinsic}({})", args.join(", ")))
    }

    /// Skips the inputs for which these lines make `%ok` false.
    pub fn when(self, guard: impl Into<String>) -> Self {
        Self { guard: guard.into(), ..self }
    }

    /// Adds globals or functions.
    pub fn after(self, preamble: &str) -> Self {
        Self { preamble: preamble.into(), ..self }
    }

    /// Allows the result to be so many units in the last place off.
    pub fn ulps(self, ulps: u128) -> Self {
        Self { ulps, ..self }
    }

    /// Has the kernel flush denormal `float`s.
    pub fn flushing(self) -> Self {
        Self { attributes: r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#, ..self }
    }

    /// Demands that every stack slot is promoted.
    pub fn without_slots(self) -> Self {
        Self { without_slots: true, ..self }
    }

    fn text(&self) -> String {
        let Self { result, body, guard, preamble, attributes, .. } = self;
        let mut loads = String::new();
        for (index, (ty, name)) in self.operands.iter().zip(OPERAND_NAMES).enumerate() {
            let at = format!("{name}.at = getelementptr i8, ptr %in, i32 {}", index * FIELD);
            writeln!(loads, "{at}\n{name} = load {ty}, ptr {name}.at").unwrap();
        }
        format!(
            "{preamble}
             define amdgpu_kernel void @case(ptr %inputs, ptr %all) {attributes} {{
               %lane = call i32 @llvm.amdgcn.workitem.id.x()
               %group = call i32 @llvm.amdgcn.workgroup.id.x()
               %in = getelementptr [{WORKGROUP} x [{RECORD} x i8]], ptr %inputs, i32 %group, i32 %lane
               %out = getelementptr [{WORKGROUP} x [{RECORD} x i8]], ptr %all, i32 %group, i32 %lane
               {loads}
               {guard}
               br i1 %ok, label %body, label %skip
             body:
               {body}
               %r.at = getelementptr i8, ptr %out, i32 {}
               store {result} %r, ptr %r.at
               ret void
             skip:
               ret void
             }}",
            RECORD - FIELD
        )
    }

    /// The types of the result and the operands, as the reader understands them.
    fn types(&self) -> (Type, Vec<Type>) {
        let module =
            read(format!("define {} @f({}) {{ unreachable }}", self.result, self.operands.join(", ")))
                .unwrap();
        let func = module.functions.values().next().unwrap();
        (func.result, func.params.iter().map(|param| param.ty).collect())
    }

    pub fn check(self) {
        let text = self.text();
        let (result, operands) = self.types();
        let inputs = inputs(&operands);
        let buffers = vec![Arg::Buffer(inputs.clone()), Arg::Buffer(vec![UNWRITTEN; inputs.len()])];
        let launch =
            Launch::new("case", &[(inputs.len() / RECORD) as u32], &[WORKGROUP as u32], buffers).unwrap();
        let lowered = compare_runs(&text, &launch, |expected, found, may_flush| {
            assert!(expected.buffer(1) != launch.buffer(1), "the guard lets no input through in\n{text}");
            let [expected, found] = [expected, found].map(|launch| launch.buffer(1).unwrap().chunks(RECORD));
            let mut records =
                inputs.chunks(RECORD).zip(expected.zip(found)).filter(|(input, (expected, found))| {
                    let results = [expected, found].map(|record| (&result, &record[RECORD - FIELD..]));
                    let mut fields = operands.iter().zip(input.chunks(FIELD)).chain(results);
                    !may_flush || !fields.any(|(&ty, field)| has_denormal_float(ty, field))
                });
            let (input, (expected, found)) =
                records.find(|(_, (expected, found))| !self.agree(result, expected, found))?;
            let input: Vec<_> =
                operands.iter().zip(input.chunks(FIELD)).map(|(&ty, field)| lanes(ty, field)).collect();
            let [expected, found] = [expected, found].map(|record| lanes(result, &record[RECORD - FIELD..]));
            Some(format!("`{}` of {input:x?} gives {found:x?}, not {expected:x?}", self.body))
        });
        assert!(!self.without_slots || !wavelift_opt::has_slots(&lowered), "a slot is left in\n{text}");
    }

    /// Any NaN is as good as another.
    fn agree(&self, ty: Type, expected: &[u8], found: &[u8]) -> bool {
        let lane = ty.element();
        let close = |ulps: u128, at: usize| {
            let mut pairs = lanes(ty, &expected[at..]).into_iter().zip(lanes(ty, &found[at..]));
            pairs.all(|(a, b)| {
                if is_nan(lane, a) { is_nan(lane, b) } else { !is_nan(lane, b) && a.abs_diff(b) <= ulps }
            })
        };
        expected == found
            || expected[..RECORD - FIELD] == found[..RECORD - FIELD] && close(self.ulps, RECORD - FIELD)
    }
}

/// Every pairing of edge values for the first two operands, if they are scalars, and then random ones.
fn inputs(operands: &[Type]) -> Vec<u8> {
    const RANDOM_COUNT: usize = 384;
    let edges: Vec<_> = operands.iter().map(|ty| edges(ty.element())).collect();
    let paired = operands.iter().take(2).take_while(|ty| !ty.is_vector()).count();
    let pairings: usize = edges[..paired].iter().map(Vec::len).product();
    let mut bytes = vec![0; (pairings + RANDOM_COUNT).next_multiple_of(WORKGROUP) * RECORD];
    let mut random = Random::new();
    for (item, record) in bytes.chunks_mut(RECORD).enumerate() {
        let mut choice = item;
        for (index, (field, ty)) in record.chunks_mut(FIELD).zip(operands).enumerate() {
            let edges = &edges[index];
            let width = ty.element_bits() as usize;
            for lane in 0..ty.lanes() as usize {
                let is_paired = item < pairings && index < paired;
                let bits =
                    if is_paired { edges[choice % edges.len()] } else { random.lane(ty.element(), edges) };
                for (bit, position) in (lane * width..).take(width).enumerate() {
                    field[position / 8] |= ((bits >> bit & 1) as u8) << (position % 8);
                }
            }
            choice /= edges.len();
        }
    }
    bytes
}

fn lanes(ty: Type, bytes: &[u8]) -> Vec<u128> {
    let width = ty.element_bits() as usize;
    let bit = |position: usize| u128::from(bytes[position / 8] >> (position % 8) & 1);
    let lane =
        |start: usize| (start..start + width).rev().fold(0, |bits, position| bits << 1 | bit(position));
    (0..ty.lanes() as usize).map(|index| lane(index * width)).collect()
}

/// A `bfloat` is the upper half of a `float`, and is computed with as one.
fn has_denormal_float(ty: Type, bytes: &[u8]) -> bool {
    let is_denormal = |bits: u128| f32::from_bits((bits as u32) << (32 - ty.element_bits())).is_subnormal();
    matches!(ty.element(), Type::F32 | Type::BF16) && lanes(ty, bytes).into_iter().any(is_denormal)
}
