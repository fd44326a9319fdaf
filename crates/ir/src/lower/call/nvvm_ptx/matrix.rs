//! The `llvm.nvvm` intrinsics for tensor cores: `mma`, `wmma`, `ldmatrix` and `stmatrix`.
//!
//! A warp holds a matrix together, and each thread's share is a *fragment* of a few registers. Their number follows
//! from the shape and the type, which the name gives.

use super::{Instruction, SPACE, Since};

const WARP_SIZE: usize = 32;

/// The shapes of `mma` for each width and kind of factor.
#[rustfmt::skip]
const DENSE: &[(&[&str], &[&str], Since)] = &[
    (&["f16"],          &["m8n8k4"],                            (70, (6, 4))),
    (&["f16"],          &["m16n8k8"],                           (75, (6, 5))),
    (&["f16"],          &["m16n8k16"],                          (80, (7, 0))),
    (&["bf16"],         &["m16n8k8", "m16n8k16"],               (80, (7, 0))),
    (&["tf32"],         &["m16n8k4", "m16n8k8"],                (80, (7, 0))),
    (&["f64"],          &["m8n8k4"],                            (80, (7, 0))),
    (&["f64"],          &["m16n8k4", "m16n8k8", "m16n8k16"],    (90, (7, 8))),
    (&["s8", "u8"],     &["m8n8k16"],                           (75, (6, 5))),
    (&["s8", "u8"],     &["m16n8k16", "m16n8k32"],              (80, (7, 0))),
    (&["s4", "u4"],     &["m8n8k32"],                           (75, (6, 5))),
    (&["s4", "u4"],     &["m16n8k32", "m16n8k64"],              (80, (7, 0))),
    (&["b1"],           &["m8n8k128"],                          (75, (7, 0))),
    (&["b1"],           &["m16n8k128", "m16n8k256"],            (80, (7, 0))),
    (&["e4m3", "e5m2"], &["m16n8k32"],                          (89, (8, 4))),
    (&["e4m3", "e5m2"], &["m16n8k16"],                          (89, (8, 7))),
];

/// Those of `mma.sp`, whose A is half zeros.
#[rustfmt::skip]
const SPARSE: &[(&[&str], &[&str], Since)] = &[
    (&["f16", "bf16"],  &["m16n8k16", "m16n8k32"],              (80, (7, 1))),
    (&["tf32"],         &["m16n8k8", "m16n8k16"],               (80, (7, 1))),
    (&["s8", "u8"],     &["m16n8k32", "m16n8k64"],              (80, (7, 1))),
    (&["s4", "u4"],     &["m16n8k64", "m16n8k128"],             (80, (7, 1))),
    (&["e4m3", "e5m2"], &["m16n8k64"],                          (89, (8, 4))),
];

/// Those of `wmma`. A row also has the types of its sums.
#[rustfmt::skip]
const OPAQUE: &[(&[&str], &[&str], Since)] = &[
    (&["f16", "f32"],       &["m16n16k16", "m8n32k16", "m32n8k16"], (70, (6, 1))),
    (&["s8", "u8", "s32"],  &["m16n16k16", "m8n32k16", "m32n8k16"], (75, (6, 3))),
    (&["bf16"],             &["m16n16k16", "m8n32k16", "m32n8k16"], (80, (7, 0))),
    (&["tf32", "f32"],      &["m16n16k8"],                          (80, (7, 0))),
    (&["f64"],              &["m8n8k4"],                            (80, (7, 0))),
    (&["s4", "u4", "s32"],  &["m8n8k32"],                           (75, (6, 3))),
    (&["b1", "s32"],        &["m8n8k128"],                          (75, (6, 3))),
];

const AND_POPC: Since = (80, (7, 1));
const ORDERED_METADATA: Since = (80, (8, 5));
const FLOAT8_INTO_HALF: Since = (89, (8, 7));

pub(super) fn find(name: &[&str]) -> Option<Instruction> {
    let mut words = Words(name.get(1..)?);
    let mut operands = Operands::default();
    let (mnemonic, since) = match name[0] {
        "mma" => mma(&mut words, &mut operands)?,
        "wmma" => wmma(&mut words, &mut operands)?,
        "ldmatrix" | "stmatrix" => transfer(name[0], &mut words, &mut operands)?,
        _ => return None,
    };
    let template = format!("{mnemonic} {};", operands.texts.join(", "));
    let signature = format!("{}={}", operands.outputs, operands.inputs);
    words.0.is_empty().then(|| Instruction::new(name, template, signature, since))
}

/// What is left of a name.
struct Words<'a>(&'a [&'a str]);

impl<'a> Words<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.0.split_off_first().copied()
    }

    /// The next word, if it is one of `choices`.
    fn one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        if choices.contains(self.0.first()?) { self.next() } else { None }
    }

    /// The same as a modifier with its dot, or nothing.
    fn modifier(&mut self, choices: &[&str]) -> String {
        self.one_of(choices).map_or(String::new(), |word| format!(".{word}"))
    }

    /// `.xor.popc`, `.and.popc` or nothing.
    fn bit_operation(&mut self) -> String {
        self.modifier(&["xor", "and"]) + &self.modifier(&["popc"])
    }

    fn layout(&mut self) -> Option<&'a str> {
        self.one_of(&["row", "col"])
    }

    /// The types of D, A, B and C. A name gives only those that tell its instruction from the others.
    fn product_types(&mut self) -> Option<[&'a str; 4]> {
        let count = self.0.iter().take_while(|word| element_bits(word).is_some()).count();
        Some(match *self.0.split_off(..count)? {
            ["f64"] => ["f64"; 4],
            [a @ ("bf16" | "tf32")] => ["f32", a, a, "f32"],
            [a @ ("s8" | "u8" | "s4" | "u4" | "b1")] => ["s32", a, a, "s32"],
            [a @ ("s8" | "u8"), b @ ("s8" | "u8")] | [a @ ("s4" | "u4"), b @ ("s4" | "u4")] => {
                ["s32", a, b, "s32"]
            }
            [d @ ("f16" | "f32"), c @ ("f16" | "f32")] => [d, "f16", "f16", c],
            [d @ ("f16" | "f32"), a @ ("e4m3" | "e5m2"), b @ ("e4m3" | "e5m2"), c] if c == d => [d, a, b, c],
            _ => return None,
        })
    }
}

fn element_bits(ty: &str) -> Option<usize> {
    Some(match ty {
        "b1" => 1,
        "s4" | "u4" => 4,
        "s8" | "u8" | "e4m3" | "e5m2" => 8,
        "f16" | "bf16" => 16,
        "tf32" | "f32" | "s32" => 32,
        "f64" => 64,
        _ => return None,
    })
}

/// The letters for the registers that hold so many elements of type `ty`.
fn registers(elements: usize, ty: &str) -> Option<String> {
    Some(match ty {
        "f64" => "d".repeat(elements),
        "f32" => "f".repeat(elements),
        _ => "r".repeat(elements * element_bits(ty)? / 32),
    })
}

/// The sizes in a shape such as `m16n8k32`, and where `table` has it for the type `ty`.
fn shape_in(table: &[(&[&str], &[&str], Since)], shape: &str, ty: &str) -> Option<([usize; 3], Since)> {
    let &(.., since) =
        table.iter().find(|(types, shapes, _)| types.contains(&ty) && shapes.contains(&shape))?;
    let sizes: Vec<usize> = shape.split(['m', 'n', 'k']).filter_map(|size| size.parse().ok()).collect();
    Some((sizes.try_into().ok()?, since))
}

fn later(first: Since, second: Since) -> Since {
    (first.0.max(second.0), first.1.max(second.1))
}

/// The operands of an instruction. They are added in the order of its text, with the outputs first.
#[derive(Default)]
struct Operands {
    texts: Vec<String>,
    outputs: String,
    inputs: String,
}

impl Operands {
    /// The `$n` for each of `letters`, if they come next.
    fn names(&self, letters: &str) -> String {
        let first = self.outputs.len() + self.inputs.len();
        (first..first + letters.len()).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ")
    }

    fn write_fragment(&mut self, letters: &str) {
        self.texts.push(format!("{{{}}}", self.names(letters)));
        self.outputs += letters;
    }

    fn read_fragment(&mut self, letters: &str) {
        self.texts.push(format!("{{{}}}", self.names(letters)));
        self.inputs += letters;
    }

    fn read_address(&mut self) {
        self.texts.push(format!("[{}]", self.names("p")));
        self.inputs += "p";
    }

    fn read_scalars(&mut self, letters: &str) {
        self.texts.push(self.names(letters));
        self.inputs += letters;
    }
}

/// Reads a name such as `mma.sp.m16n8k32.row.col.satfinite.s8.u8`.
fn mma(words: &mut Words, operands: &mut Operands) -> Option<(String, Since)> {
    let is_sparse = words.one_of(&["sp"]).is_some();
    let is_ordered =
        is_sparse && words.one_of(&["ordered"]).and_then(|_| words.one_of(&["metadata"])).is_some();
    let bit_operation = words.bit_operation();
    let shape = words.next()?;
    let layouts = [words.layout()?, words.layout()?].join(".");
    let rounding = words.modifier(&["rn", "rz", "rm", "rp"]);
    let saturation = words.modifier(&["satfinite"]);
    let types @ [d, a, b, c] = words.product_types()?;
    let ([m, n, k], mut since) = shape_in(if is_sparse { SPARSE } else { DENSE }, shape, a)?;
    // Volta's shape has four products, each of which takes a quarter of the warp.
    let threads = if (shape, a) == ("m8n8k4", "f16") { WARP_SIZE / 4 } else { WARP_SIZE };
    let is_valid = (layouts == "row.col" || threads < WARP_SIZE)
        && (a == "b1") == bit_operation.ends_with(".popc")
        && (rounding.is_empty() || a == "f64")
        && (saturation.is_empty() || d == "s32");
    if !is_valid {
        return None;
    }
    let extensions = [
        (bit_operation.starts_with(".and"), AND_POPC),
        (is_ordered, ORDERED_METADATA),
        (a.starts_with('e') && d == "f16", FLOAT8_INTO_HALF),
    ];
    for (_, extension) in extensions.into_iter().filter(|&(is_used, _)| is_used) {
        since = later(since, extension);
    }

    operands.write_fragment(&registers(m * n / threads, d)?);
    operands.read_fragment(&registers(m * if is_sparse { k / 2 } else { k } / threads, a)?);
    operands.read_fragment(&registers(k * n / threads, b)?);
    operands.read_fragment(&registers(m * n / threads, c)?);
    if is_sparse {
        operands.read_scalars("rn");
    }
    let name = match (is_sparse, is_ordered) {
        (_, true) => "mma.sp::ordered_metadata",
        (true, _) => "mma.sp",
        _ => "mma",
    };
    let types = types.join(".");
    Some((
        format!("{name}.sync.aligned.{shape}.{layouts}{rounding}{saturation}.{types}{bit_operation}"),
        since,
    ))
}

/// The registers of a `wmma` fragment of the matrix `a`, `b`, `c` or `d`.
fn opaque_fragment(matrix: &str, [m, n, k]: [usize; 3], ty: &str) -> Option<String> {
    match matrix {
        // Threads hold copies of each other's elements, so that every shape takes as many.
        "a" | "b" if ty == "f16" => registers(16, ty),
        "a" => registers(m * k / WARP_SIZE, ty),
        "b" => registers(k * n / WARP_SIZE, ty),
        _ => registers(m * n / WARP_SIZE, ty),
    }
}

/// Reads a name such as `wmma.m16n16k16.load.a.row.stride.f16` or `wmma.m16n16k16.mma.row.col.f32.f32`.
fn wmma(words: &mut Words, operands: &mut Operands) -> Option<(String, Since)> {
    // `.aligned` may be written from this version on.
    const ALIGNED: Since = (70, (6, 3));
    let shape = words.next()?;
    let action = words.one_of(&["load", "store", "mma"])?;
    if action != "mma" {
        let matrix = words.one_of(if action == "load" { &["a", "b", "c"] } else { &["d"] })?;
        let layout = words.layout()?;
        let has_stride = words.one_of(&["stride"]).is_some();
        let ty = words.next()?;
        let (sizes, since) = shape_in(OPAQUE, shape, ty)?;
        let fragment = opaque_fragment(matrix, sizes, ty)?;
        if action == "load" {
            operands.write_fragment(&fragment);
            operands.read_address();
        } else {
            operands.read_address();
            operands.read_fragment(&fragment);
        }
        if has_stride {
            operands.read_scalars("r");
        }
        return Some((
            format!("wmma.{action}.{matrix}.sync.aligned.{layout}.{shape}{SPACE}.{ty}"),
            later(since, ALIGNED),
        ));
    }
    let bit_operation = words.bit_operation();
    let layouts = [words.layout()?, words.layout()?].join(".");
    let rounding = words.modifier(&["rn", "rz", "rm", "rp"]);
    let types @ [d, a, b, c] = words.product_types()?;
    // PTX has dropped this modifier for floats.
    let saturation = if d == "s32" { words.modifier(&["satfinite"]) } else { String::new() };
    let (sizes, since) = shape_in(OPAQUE, shape, a)?;
    operands.write_fragment(&opaque_fragment("d", sizes, d)?);
    for (matrix, ty) in [("a", a), ("b", b), ("c", c)] {
        operands.read_fragment(&opaque_fragment(matrix, sizes, ty)?);
    }
    let types = if a == "f16" { [d, c].join(".") } else { types.join(".") };
    let since = later(since, if bit_operation.starts_with(".and") { AND_POPC } else { ALIGNED });
    Some((
        format!("wmma.mma{bit_operation}.sync.aligned.{layouts}.{shape}{rounding}.{types}{saturation}"),
        since,
    ))
}

/// Reads a name such as `ldmatrix.sync.aligned.m8n8.x4.trans.b16`.
fn transfer(name: &str, words: &mut Words, operands: &mut Operands) -> Option<(String, Since)> {
    for word in ["sync", "aligned", "m8n8"] {
        words.one_of(&[word])?;
    }
    let count = words.one_of(&["x1", "x2", "x4"])?;
    let transposition = words.modifier(&["trans"]);
    words.one_of(&["b16"])?;
    let fragment = "r".repeat(count[1..].parse().ok()?);
    let since = if name == "ldmatrix" {
        operands.write_fragment(&fragment);
        operands.read_address();
        (75, (6, 5))
    } else {
        operands.read_address();
        operands.read_fragment(&fragment);
        (90, (7, 8))
    };
    Some((format!("{name}.sync.aligned.m8n8.{count}{transposition}{SPACE}.b16"), since))
}
