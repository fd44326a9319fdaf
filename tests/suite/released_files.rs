//! Files that a released version wrote must still open, and compute the same.

use wavelift::Options;
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, results, target};
use crate::harness::execute::simulate;

/// Two workgroups, of which the second is partly out of bounds.
const ITEMS: u32 = 128;
const IN_BOUNDS: u32 = 100;

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/machine/0.1.0/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn word(bits: u32) -> Arg {
    Arg::Bytes(bits.to_le_bytes().into())
}

fn expected(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..ITEMS).map(|index| if index < IN_BOUNDS { value(index) } else { 0 }).collect()
}

fn scale() -> (Launch, Vec<u32>) {
    let x = buffer((0..ITEMS).map(|index| (index as f32).to_bits()));
    let args = vec![buffer([0; ITEMS as usize]), x, word(2.5_f32.to_bits()), word(IN_BOUNDS)];
    (Launch::new("scale", &[ITEMS], &[64], args).unwrap(), expected(|index| (5.0 * index as f32).to_bits()))
}

fn weigh() -> (Launch, Vec<u32>) {
    let args = vec![buffer([0; ITEMS as usize]), buffer(0..ITEMS), word(IN_BOUNDS)];
    let launch = Launch::new("weigh", &[ITEMS], &[64], args).unwrap();
    (launch, expected(|index| [2, 3, 5, 7][index as usize % 4] * index))
}

fn assert_computes(object: &[u8], (launch, expected): (Launch, Vec<u32>), name: &str) {
    let outcome = simulate(object, &launch).unwrap_or_else(|error| panic!("{name}: {error}"));
    let expected: Vec<_> = expected.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_eq!(outcome.buffer(0).unwrap(), expected, "{name}");
}

#[test]
fn machine_ir_resumes_from_every_form() {
    for (name, case) in [
        ("scale.select.mir", scale()),
        ("scale.allocate-vectors.mir", scale()),
        ("weights.schedule.mir", weigh()),
        ("weights.allocate-scalars.mir", weigh()),
        ("weights.lower.mir", weigh()),
        ("weights.relax.mir", weigh()),
    ] {
        let output = wavelift::compile(read(name), &Options::default());
        assert_computes(&output.unwrap_or_else(|error| panic!("{name}: {error}")).bytes, case, name);
    }
}

#[test]
fn printed_ir_compiles() {
    let (launch, expected) = scale();
    let text = String::from_utf8(read("scale.printed.ll")).unwrap();
    assert_eq!(results(&text, &launch, target("gfx1100")), expected);
}

#[test]
fn a_code_object_runs() {
    assert_computes(&read("weights.co"), weigh(), "weights.co");
}
